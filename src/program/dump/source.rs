//! Finds the data in source code: arrays, strings and an assembler's data directives.

use std::borrow::Cow;

use super::chunk::{Chunk, Order};
use super::error::{DumpFault, shown};
use super::literal::{ElementType, has_hex_escape, string_bytes};

/// What a line of source code holds.
pub enum SourceData<'a> {
    /// The line states its own byte order.
    Typed(Result<Chunk, DumpFault>),
    /// The line may be numbers of no stated type, or prose.
    Untyped { text: &'a str, is_array: bool, ends_array: bool },
}

/// Remembers the comment, array or string that a line leaves open.
#[derive(Default)]
pub struct SourceScanner {
    /// The line on which the open `/*` stands.
    pub comment_line: Option<usize>,
    /// How many brackets of an array are open.
    depth: usize,
    /// The type of the open array, or of one that was declared on the line above.
    element: Option<ElementType>,
    follows_string: bool,
}

impl SourceScanner {
    pub fn is_open(&self) -> bool {
        self.depth > 0 || self.comment_line.is_some()
    }

    /// Whether earlier lines have no bearing on the next.
    pub fn is_idle(&self) -> bool {
        !self.is_open() && self.element.is_none() && !self.follows_string
    }

    pub fn without_comments<'a>(&mut self, line: &'a str, number: usize) -> Cow<'a, str> {
        let may_have_strings = self.follows_string || has_hex_escape(line);
        let (mut code, mut rest) = (String::new(), line);
        loop {
            if self.comment_line.is_some() {
                let Some(end) = rest.as_bytes().windows(2).position(|pair| pair == b"*/") else { return code.into() };
                (rest, self.comment_line) = (&rest[end + 2..], None);
            }
            let (before, comment) = rest.split_at(self.comment_start(rest, may_have_strings));
            let Some(inside) = comment.strip_prefix("/*") else {
                return if code.is_empty() { before.into() } else { (code + before).into() };
            };
            // In prose, `kernels/*` is a path.
            let follows_name = before.ends_with(|last: char| is_identifier(last) || matches!(last, '.' | '*'));
            if self.depth == 0 && follows_name && !inside.contains("*/") {
                return (code + before).into();
            }
            code.extend([before, " "]);
            (rest, self.comment_line) = (inside, Some(number));
        }
    }

    fn comment_start(&self, text: &str, may_have_strings: bool) -> usize {
        let (mut bytes, mut quote, mut brackets) = (text.bytes().enumerate(), None, self.depth);
        while let Some((index, byte)) = bytes.next() {
            let after = || &text[index + 1..];
            match byte {
                b'\\' => drop(bytes.next()),
                _ if quote.is_some() => quote = quote.filter(|&open| open != byte),
                b'"' | b'\'' if may_have_strings => quote = Some(byte),
                b'[' | b'{' => brackets += 1,
                b']' | b'}' => brackets = brackets.saturating_sub(1),
                b'/' if after().starts_with(['/', '*']) => return index,
                // Rust's `[0; 4]` and a preprocessor's branches change the elements, so they stay and are refused.
                b';' if brackets == 0 => return index,
                b'#' if brackets == 0 || !is_preprocessor(after()) => return index,
                _ => {}
            }
        }
        text.len()
    }

    /// Reads a line that has no comments.
    pub fn scan<'a>(&mut self, code: &'a str) -> SourceData<'a> {
        let typed = |bytes: Result<_, _>, order| SourceData::Typed(bytes.map(|bytes| Chunk::certain(bytes, order)));
        if let Some(strings) = self.strings(code) {
            (self.depth, self.element) = (0, None);
            return typed(string_bytes(strings), Order::Bytes);
        }
        let mut data = code;
        if self.depth == 0 {
            if let Some((name, operands)) = directive(code) {
                return match directive_order(&name) {
                    Some(order) => typed(ElementType { order, padded_radix: 8 }.read(operands), order),
                    None => SourceData::Typed(Err(DumpFault::UnreadDirective(shown(&name)))),
                };
            }
            let Some(start) = array_start(code) else {
                let declaration = code.trim_ascii();
                if !declaration.is_empty() {
                    self.element = if declaration.ends_with(['=', ']']) { element_type(declaration) } else { None };
                }
                return SourceData::Untyped { text: code, is_array: false, ends_array: false };
            };
            let declaration;
            (declaration, data) = code.split_at(start);
            if !declaration.trim_ascii().is_empty() {
                let dtype = data.rsplit_once("dtype").and_then(|(_, name)| order_of_type(name));
                self.element = dtype.map(|order| ElementType { order, padded_radix: 8 }).or(element_type(declaration));
            }
        }
        let (data, element) = (self.inside_brackets(data), self.element);
        if self.depth == 0 {
            self.element = None;
        }
        match element {
            Some(element) => typed(element.read(data), element.order),
            None => SourceData::Untyped { text: data, is_array: true, ends_array: self.depth == 0 },
        }
    }

    /// The line from its first string on, if it has bytes as escapes or continues a line that had.
    fn strings<'a>(&mut self, code: &'a str) -> Option<&'a str> {
        if code.trim_ascii().is_empty() {
            return None;
        }
        let follows_string = std::mem::take(&mut self.follows_string);
        let (before, strings) = code.split_at(code.find(['"', '\'', '\\'])?);
        let before = before.strip_suffix(['b', 'B']).unwrap_or(before);
        let lead = before.trim_ascii();
        let is_data = has_hex_escape(strings) || (follows_string && lead.is_empty());
        self.follows_string = is_data && (lead.is_empty() || lead.ends_with(['=', '(', '{', '[', '*']));
        self.follows_string.then(|| &code[before.len()..])
    }

    /// The text up to the bracket that closes the array.
    fn inside_brackets<'a>(&mut self, text: &'a str) -> &'a str {
        for (index, byte) in text.bytes().enumerate() {
            match byte {
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth -= 1,
                _ => continue,
            }
            // More may follow, as in `[0x80, 0x00], [0x06, 0xc0]`.
            if self.depth == 0 {
                let after = text[index + 1..].trim_start_matches([' ', '\t', ',', '+']);
                if !after.starts_with(['{', '[']) {
                    return &text[..index];
                }
            }
        }
        text
    }
}

fn is_preprocessor(after_hash: &str) -> bool {
    ["if", "else", "elif", "include", "embed"].iter().any(|name| after_hash.starts_with(name))
}

pub fn is_directive(code: &str) -> bool {
    directive(code).is_some()
}

/// The name and the operands of a directive that emits data, which may follow a label.
fn directive(code: &str) -> Option<(String, &str)> {
    let code =
        code.split_once(':').filter(|(label, _)| !label.trim_ascii().contains(' ')).map_or(code, |(_, rest)| rest);
    let (name, operands) = code.trim_ascii().strip_prefix('.')?.split_once([' ', '\t'])?;
    let name = format!(".{}", name.to_ascii_lowercase());
    // The size of `.word` depends on the assembler.
    let is_unread = [".word", ".octa", ".fill", ".zero", ".space", ".skip", ".float", ".rept", ".macro"]
        .contains(&name.as_str())
        || name.starts_with(".if");
    (is_unread || directive_order(&name).is_some()).then_some((name, operands))
}

fn directive_order(name: &str) -> Option<Order> {
    match name {
        ".byte" => Some(Order::Bytes),
        ".short" | ".hword" | ".2byte" => Some(Order::Halves),
        ".long" | ".int" | ".dword" | ".4byte" => Some(Order::Words),
        ".quad" | ".8byte" => Some(Order::Quads),
        _ => None,
    }
}

/// The place of the bracket that opens an array's elements, and not a block, an index or a type.
fn array_start(code: &str) -> Option<usize> {
    let assignment = code.find('=').unwrap_or(code.len());
    let is_declaration = code[..assignment].contains(['[', '<']) || assignment < code.len();
    let is_start = |&(index, bracket): &(usize, &str)| {
        let (before, after) = (code[..index].trim_ascii_end(), &code[index + 1..]);
        if bracket == "{" {
            return before.is_empty() || (is_declaration && !before.ends_with(')'));
        }
        if before.is_empty() {
            // A log's `[12.5] text` and a Markdown link are not arrays.
            let rest = after.split_once(']').map_or("", |(_, rest)| rest.trim_ascii_start());
            return !rest.starts_with(|next: char| next.is_alphanumeric() || next == '(');
        }
        !after.starts_with(']')
            && (before.ends_with(['(', '!']) || (index > assignment && before.ends_with(['=', '&'])))
    };
    code.match_indices(['{', '[']).find(is_start).map(|(index, _)| index)
}

/// The type in what precedes an array's elements. The name is left out, as `bytes` can hold words.
fn element_type(declaration: &str) -> Option<ElementType> {
    let (left, constructor) = declaration.split_once('=').unwrap_or((declaration, ""));
    if let Some((_, rust_type)) = left.split_once(": ") {
        return Some(ElementType { order: order_of_type(rust_type)?, padded_radix: 10 });
    }
    let left = left.trim_ascii_end();
    let named = if left.ends_with(']') { left.split('[').next()? } else { left };
    let c_type = named.trim_ascii_end().trim_end_matches(is_identifier);
    let order = order_of_type(if left.ends_with('(') { left } else { c_type }).or(order_of_type(constructor))?;
    Some(ElementType { order, padded_radix: 8 })
}

fn order_of_type(text: &str) -> Option<Order> {
    let text = text.to_ascii_lowercase();
    let names = text.split(|character| !is_identifier(character));
    let sized = names.clone().find_map(order_of_sized_name);
    match names.clone().filter(|&name| name == "long").count() {
        _ if sized.is_some() => sized,
        0 => names.clone().any(|name| matches!(name, "int" | "uint" | "unsigned")).then_some(Order::Words),
        // The size of a single `long` depends on the platform.
        1 => None,
        _ => Some(Order::Quads),
    }
}

/// The order of a type such as `uint32_t`, `__le16`, `uchar` or `Uint8Array`, given in lower case.
fn order_of_sized_name(name: &str) -> Option<Order> {
    let name = name.trim_start_matches('_').trim_end_matches("_t").trim_end_matches("array");
    match name {
        "char" | "uchar" | "byte" | "bytes" => Some(Order::Bytes),
        "short" | "ushort" => Some(Order::Halves),
        "dword" => Some(Order::Words),
        _ => {
            let bits = ["uint", "int", "le", "u", "i", "s"].iter().find_map(|sign| name.strip_prefix(sign))?;
            Order::of_size(bits.parse::<usize>().ok()? / 8).filter(|&order| order != Order::Wide)
        }
    }
}

fn is_identifier(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
