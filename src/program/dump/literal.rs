//! Integers and strings as C, Rust, Python and assemblers write them.

use super::chunk::Order;
use super::digits::{after_0x, is_hex, is_zero_padded, push_digits};
use super::error::{DumpFault, shown};

/// The stated type of the elements of an array or a directive.
#[derive(Clone, Copy)]
pub struct ElementType {
    pub order: Order,
    /// The radix of a number that starts with a zero, which is 10 in Rust and 8 elsewhere.
    pub padded_radix: u32,
}

impl ElementType {
    /// The bytes of integers between commas.
    pub fn read(self, text: &str) -> Result<Vec<u8>, DumpFault> {
        let mut bytes = Vec::new();
        let bits = 8 * self.order as usize;
        for element in text.split([',', '{', '}', '[', ']']).map(str::trim_ascii) {
            for (index, number) in element.split_ascii_whitespace().enumerate() {
                // Blanks can stand for commas before hex, but `5 -2` is a subtraction.
                let value = self.integer(number).filter(|_| index == 0 || after_0x(number).is_some());
                let value = value.ok_or_else(|| DumpFault::NotInteger(shown(element)))?;
                if !(-1 << (bits - 1)..1 << bits).contains(&value) {
                    return Err(DumpFault::TooWide { number: shown(number), bits });
                }
                bytes.extend_from_slice(&value.to_le_bytes()[..bits / 8]);
            }
        }
        Ok(bytes)
    }

    fn integer(self, text: &str) -> Option<i128> {
        let (sign, text) = text.strip_prefix('-').map_or((1, text), |magnitude| (-1, magnitude));
        let (text, suffix) = text.split_at(text.find(['u', 'U', 'l', 'L', 'i', 'I']).unwrap_or(text.len()));
        let is_suffix =
            matches!(suffix.trim_start_matches(['u', 'U', 'l', 'L', 'i', 'I']), "" | "8" | "16" | "32" | "64");
        let (radix, digits) = match text.as_bytes() {
            [b'0', b'x' | b'X', ..] => (16, &text[2..]),
            [b'0', b'o' | b'O', ..] => (8, &text[2..]),
            [b'0', b'b' | b'B', ..] => (2, &text[2..]),
            [b'0'..=b'9', ..] => (if is_zero_padded(text) { self.padded_radix } else { 10 }, text),
            _ => return None,
        };
        let mut digits = digits.chars().filter(|character| !matches!(character, '_' | '\'')).peekable();
        digits.peek().filter(|_| is_suffix)?;
        let add =
            |value: i128, digit: char| value.checked_mul(radix.into())?.checked_add(digit.to_digit(radix)?.into());
        Some(sign * digits.try_fold(0, add)?)
    }
}

/// Whether the text has an escape such as `\x80`.
pub fn has_hex_escape(text: &str) -> bool {
    text.split('\\').skip(1).any(|after| after.starts_with(['x', 'X']) && after.get(1..3).is_some_and(is_hex))
}

/// The bytes of the strings in a line, or of escapes that have lost their quotes.
pub fn string_bytes(line: &str) -> Result<Vec<u8>, DumpFault> {
    let mut bytes = Vec::new();
    let (mut rest, mut quote, mut is_python) = (line, None, false);
    while let Some(character) = rest.chars().next() {
        let before = &line[..line.len() - rest.len()];
        rest = &rest[character.len_utf8()..];
        match character {
            '\\' if rest.is_empty() => {}
            '\\' => rest = push_escape(rest, is_python, &mut bytes)?,
            _ if quote == Some(character) => quote = None,
            _ if quote.is_some() => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            '"' | '\'' => (quote, is_python) = (Some(character), before.ends_with(['b', 'B'])),
            'b' | 'B' if rest.starts_with(['"', '\'']) => {}
            ' ' | '\t' | ',' | '+' | ')' | ']' | '}' => {}
            _ => return Err(DumpFault::NotHex(shown(&line[before.len()..]))),
        }
    }
    Ok(bytes)
}

/// Reads what follows a backslash, and returns the text after it.
fn push_escape<'a>(text: &'a str, is_python: bool, bytes: &mut Vec<u8>) -> Result<&'a str, DumpFault> {
    let unclear = || DumpFault::BadEscape(format!("\\{}", text.chars().take(4).collect::<String>()));
    if let Some(digits) = text.strip_prefix(['x', 'X']) {
        let (pair, rest) = digits.split_at_checked(2).ok_or_else(unclear)?;
        // C takes a third digit into the escape, and Python does not.
        if !is_hex(pair) || (!is_python && rest.starts_with(|next: char| next.is_ascii_hexdigit())) {
            return Err(unclear());
        }
        push_digits(pair, 1, bytes);
        return Ok(rest);
    }
    let octal_digits = text.bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
    bytes.push(match text.as_bytes()[0] {
        b'0'..=b'7' => u8::from_str_radix(&text[..octal_digits], 8).map_err(|_| unclear())?,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        byte @ (b'\\' | b'\'' | b'"') => byte,
        _ => return Err(unclear()),
    });
    Ok(&text[octal_digits.max(1)..])
}
