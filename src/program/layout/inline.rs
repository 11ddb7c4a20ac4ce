//! Inline assembly: the string literals that follow `asm(` in C++, and in the errors that quote it.

use super::parts::Parts;
use super::words::{first_name, first_word};
use crate::amd::starts_like_mnemonic;

/// It parts the templates of two `asm` statements on one line.
const NEXT_TEMPLATE: char = '\x0c';
const PREPROCESSOR: [&str; 7] = ["if", "ifdef", "ifndef", "elif", "else", "endif", "include"];

/// The text that the literals give together, a part for each line of the source.
pub struct AsmTemplate {
    parts: Vec<String>,
    /// The source ends before the literals do.
    pub is_cut_off: bool,
}

/// Where the reading stands at the end of a line.
#[derive(Clone, PartialEq)]
enum Within {
    /// Between `asm` and its bracket, or between literals.
    Call,
    Literal,
    /// A raw literal, which this text closes.
    Raw(String),
    Comment,
    /// A macro's call among the literals, inside so many brackets.
    Macro(usize),
}

impl AsmTemplate {
    /// Reads the template that starts on the first line, after `asm` or with a literal that stands alone.
    pub fn read<'a>(first: &'a str, following: impl Iterator<Item = &'a str>) -> Option<Self> {
        let call = after_keyword(first);
        let start = call.or(Some(Parts::of(first).code).filter(|code| code.starts_with('"')))?;
        let (mut within, mut parts) = (Within::Call, Vec::new());
        for line in [start].into_iter().chain(following) {
            // A compiler quotes the source after a bar, and marks a place in the line below.
            let code = line.trim_start_matches(|digit: char| digit.is_ascii_digit() || digit == ' ');
            let line = code.strip_prefix('|').filter(|_| within == Within::Call).unwrap_or(line);
            let code = line.trim_start();
            let directive = code.strip_prefix('#').map(|rest| first_name(rest.trim_start()).0);
            let directive = directive.filter(|name| within == Within::Call && PREPROCESSOR.contains(name));
            let is_macro = code.contains('"') && is_in_capitals(first_name(code).0);
            if call.is_none() && within == Within::Call && !(code.starts_with('"') || is_macro || directive.is_some()) {
                break;
            }
            let (part, next) = match directive {
                Some("include") => ("\n\\include\n".into(), Some(within)),
                Some(_) => (String::new(), Some(within)),
                None => read_line(line, within),
            };
            parts.push(part);
            match next {
                Some(next) => within = next,
                None => return Some(Self { parts, is_cut_off: false }),
            }
        }
        Some(Self { parts, is_cut_off: call.is_some() })
    }

    /// Whether a line has `asm(`.
    pub fn is_called_in(line: &str) -> bool {
        after_keyword(line).is_some()
    }

    /// For each line of the source, the lines of assembly that start there.
    pub fn code(&self) -> Vec<Vec<String>> {
        let whole = self.parts.concat().replace(NEXT_TEMPLATE, "\n");
        let is_amd = whole.lines().any(|line| starts_like_mnemonic(first_word(Parts::of(line).code).0));
        let mut code = vec![Vec::new(); self.parts.len()];
        let (mut open, mut start, mut is_comment) = (String::new(), 0, false);
        for (index, part) in self.parts.iter().enumerate() {
            for letter in part.replace("%%", "%").replace("%=", "0").chars() {
                if open.trim().is_empty() {
                    start = index;
                }
                if letter == '/' && open.ends_with('/') {
                    is_comment = open.pop().is_some();
                }
                is_comment &= !matches!(letter, '\n' | NEXT_TEMPLATE);
                if is_comment {
                    continue;
                }
                open.push(if letter.is_whitespace() { ' ' } else { letter });
                // PTX ends its statements with a semicolon, which starts a comment in AMD's assembly.
                let is_ended = match letter {
                    '\n' => is_amd || open.trim_end().ends_with(':') || open.trim_start().starts_with('\\'),
                    ';' => !is_amd,
                    _ => letter == NEXT_TEMPLATE,
                };
                if is_ended {
                    code[start].push(std::mem::take(&mut open));
                }
            }
        }
        code[start].push(open);
        code
    }
}

fn is_in_capitals(name: &str) -> bool {
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}

fn is_qualifier(word: &str) -> bool {
    matches!(word.trim_matches('_'), "volatile" | "inline" | "goto")
}

/// What follows `asm` and its qualifiers, or a macro such as `ASM_VOLATILE`, unless that is in a comment.
fn after_keyword(line: &str) -> Option<&str> {
    let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let code = &line[..memchr::memmem::find(line.as_bytes(), b"//").unwrap_or(line.len())];
    let keyword = memchr::memmem::find_iter(code.as_bytes(), b"asm").find_map(|at| {
        let before = line[..at].trim_end_matches('_');
        let mut rest = line[at + 3..].trim_start_matches('_');
        if before.ends_with(is_name) || before.ends_with('.') || rest.starts_with(is_name) {
            return None;
        }
        let mut may_go_on = before.trim_end().is_empty();
        while let (word, after) = first_name(rest.trim_start())
            && is_qualifier(word)
        {
            (rest, may_go_on) = (after, true);
        }
        let rest = rest.trim_start();
        (rest.starts_with('(') || (may_go_on && matches!(rest, "" | "\\"))).then_some(rest)
    });
    keyword.or_else(|| Some(first_name(&line[code.find("ASM")?..]).1).filter(|rest| rest.starts_with("(\"")))
}

/// The text that a line adds, and where the next line starts. `None` if the template ends.
fn read_line(mut rest: &str, mut within: Within) -> (String, Option<Within>) {
    let (mut text, mut ends_with_macro) = (String::new(), false);
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match (&within, first) {
            (Within::Literal, '"') => within = Within::Call,
            (Within::Literal, '\\') => {
                let escaped = rest[1..].chars().next();
                length += escaped.map_or(0, char::len_utf8);
                text.extend(escaped.map(|letter| match letter {
                    'n' => '\n',
                    't' | 'r' => ' ',
                    other => other,
                }));
            }
            (Within::Raw(closer), _) if rest.starts_with(closer) => (length, within) = (closer.len(), Within::Call),
            (Within::Literal | Within::Raw(_), _) => text.push(first),
            (Within::Comment, _) if rest.starts_with("*/") => (length, within) = (2, Within::Call),
            (Within::Comment, _) => {}
            (Within::Macro(1), ')') => within = Within::Call,
            (&Within::Macro(depth), _) => {
                within = Within::Macro(depth + usize::from(first == '(') - usize::from(first == ')'))
            }
            (Within::Call, '"') => (within, ends_with_macro) = (Within::Literal, false),
            (Within::Call, '/') if rest.starts_with("//") => break,
            (Within::Call, '/') if rest.starts_with("/*") => (length, within) = (2, Within::Comment),
            (Within::Call, 'R') if rest.starts_with("R\"") && rest.contains('(') => {
                length = rest.find('(').unwrap_or(0) + 1;
                within = Within::Raw(format!("){}\"", &rest[2..length - 1]));
            }
            (Within::Call, '(' | '#' | '\\' | ' ' | '\t') => {}
            // What the preprocessor puts here is not known, as a macro's argument is not.
            (Within::Call, _) if first.is_ascii_alphabetic() || first == '_' => {
                let (name, after) = first_name(rest);
                if is_qualifier(name) {
                    rest = after;
                    continue;
                }
                (text, ends_with_macro) = (text + "\\" + name, true);
                length = name.len() + usize::from(after.starts_with('('));
                within = if after.starts_with('(') { Within::Macro(1) } else { Within::Call };
            }
            (Within::Call, _) => {
                let Some(next) = after_keyword(rest) else { return (text, None) };
                text.push(NEXT_TEMPLATE);
                length = rest.len() - next.len();
            }
        }
        rest = &rest[length..];
    }
    // A macro that ends a line most likely stands for whole instructions.
    if ends_with_macro || matches!(within, Within::Raw(_)) {
        text.push('\n');
    }
    (text, Some(within))
}
