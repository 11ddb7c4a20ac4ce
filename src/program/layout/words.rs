//! Words and numbers, as every layout has them.

use crate::db::Isa;

pub fn is_in_name(byte: u8) -> bool {
    // Branches on the kind of each letter would often be mispredicted.
    byte.is_ascii_alphanumeric() | (byte == b'_') | (byte == b'.') | (byte == b'$')
}

/// The name that starts a text, and the rest.
pub fn first_name(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(|&byte| is_in_name(byte)).count())
}

/// The text up to the first space, and what follows the spaces.
pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

/// Reads hex digits, perhaps after `0x`.
pub fn hex(text: &str) -> Option<u64> {
    let digits = strip_start(text, "0x").unwrap_or(text);
    u64::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

/// Reads a decimal number, or a hex one after `0x`.
pub fn number(text: &str) -> Option<u64> {
    if strip_start(text, "0x").is_some() { hex(text) } else { text.parse().ok() }
}

/// What follows `start`, which may be in any case.
#[inline]
pub fn strip_start<'a>(text: &'a str, start: &str) -> Option<&'a str> {
    text.split_at_checked(start.len()).filter(|(head, _)| head.eq_ignore_ascii_case(start)).map(|(_, rest)| rest)
}

/// Whether a text starts as one of AMD's numbered registers does.
pub fn is_register(text: &str) -> bool {
    text.strip_prefix(['v', 's', 'a'])
        .is_some_and(|rest| rest.starts_with(|next: char| next == '[' || next.is_ascii_digit()))
}

/// Whether some code ends in a block comment that goes on below. In SASS that is only a listing which is cut off.
pub fn opens_comment(code: &str, isa: Isa) -> bool {
    let mut rest = code.as_bytes();
    if isa == Isa::Sass || memchr::memchr(b'*', rest).is_none() {
        return false;
    }
    loop {
        rest = match rest {
            [] | [b'"', ..] | [b'/', b'/', ..] => return false,
            [b';' | b'#', ..] if isa == Isa::Amdgpu => return false,
            [b'/', b'*', inside @ ..] => match memchr::memmem::find(inside, b"*/") {
                Some(end) => &inside[end + 2..],
                None => return true,
            },
            [_, after @ ..] => after,
        };
    }
}
