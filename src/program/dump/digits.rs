//! Hex digits, and how to tell them from the digits of another radix.

use super::error::{DumpFault, Notation};

/// The value of each hex digit, and 0xff for other bytes. A table avoids branches, which random digits mispredict.
static DIGIT_VALUES: [u8; 256] = {
    let (mut values, mut value) = ([0xff; 256], 0);
    while value < 16 {
        values[b"0123456789abcdef"[value] as usize] = value as u8;
        values[b"0123456789ABCDEF"[value] as usize] = value as u8;
        value += 1;
    }
    values
};

/// The value of exactly eight hex digits.
pub fn hex_word(digits: &[u8]) -> Option<u32> {
    let values = <[u8; 8]>::try_from(digits).ok()?.map(|digit| DIGIT_VALUES[usize::from(digit)]);
    (!values.contains(&0xff)).then(|| values.iter().fold(0, |word, &value| word << 4 | u32::from(value)))
}

pub fn is_hex(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| DIGIT_VALUES[usize::from(byte)] < 16)
}

/// Whether the text is hex digits that make whole bytes.
pub fn is_hex_bytes(text: &str) -> bool {
    text.len().is_multiple_of(2) && is_hex(text)
}

pub fn has_letter(digits: &str) -> bool {
    digits.bytes().any(|byte| byte.is_ascii_alphabetic())
}

pub fn is_binary(digits: &str) -> bool {
    digits.len().is_multiple_of(8) && digits.bytes().all(|byte| matches!(byte, b'0' | b'1'))
}

pub fn is_zero_padded(digits: &str) -> bool {
    digits.len() > 1 && digits.starts_with('0')
}

pub fn after_0x(token: &str) -> Option<&str> {
    matches!(token.as_bytes(), [b'0', b'x' | b'X', ..]).then(|| &token[2..])
}

/// Appends hex digits as they are written, after as many zeros as make them `size` bytes.
pub fn push_digits(digits: &str, size: usize, bytes: &mut Vec<u8>) {
    let value = |digit: u8| DIGIT_VALUES[usize::from(digit)];
    bytes.resize(bytes.len() + size - digits.len().div_ceil(2), 0);
    let (odd, pairs) = digits.as_bytes().split_at(digits.len() % 2);
    bytes.extend(odd.iter().map(|&digit| value(digit)));
    bytes.extend(pairs.chunks_exact(2).map(|pair| value(pair[0]) << 4 | value(pair[1])));
}

/// A token between blanks. Tools align their columns, so the blanks say which tool printed it.
#[derive(Clone, Copy)]
pub struct SpacedToken<'a> {
    /// How many blanks precede the token.
    pub gap: usize,
    pub text: &'a str,
    /// The line from this token on.
    pub rest: &'a str,
}

pub fn spaced_tokens(mut line: &str) -> impl Iterator<Item = SpacedToken<'_>> + Clone {
    std::iter::from_fn(move || {
        let rest = line.trim_ascii_start();
        let gap = line.len() - rest.len();
        let text;
        (text, line) = rest.split_at(rest.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(rest.len()));
        (!text.is_empty()).then_some(SpacedToken { gap, text, rest })
    })
}

/// What the lines of a dump say about its radix. One line that can only be hex answers the doubts about the others.
#[derive(Clone, Copy, Default)]
pub struct RadixEvidence {
    pub is_hex: bool,
    pub doubt: Option<Notation>,
}

impl RadixEvidence {
    pub const HEX: Self = Self { is_hex: true, doubt: None };

    pub fn doubting(doubt: Option<Notation>) -> Self {
        Self { is_hex: false, doubt }
    }

    pub fn add(&mut self, other: Self) {
        *self = Self { is_hex: self.is_hex || other.is_hex, doubt: self.doubt.or(other.doubt) };
    }

    pub fn verdict(self) -> Result<(), DumpFault> {
        match self.doubt {
            Some(notation) if !self.is_hex => Err(DumpFault::OtherNotation(notation)),
            _ => Ok(()),
        }
    }
}

/// The notation other than hex in which `od` or `hexdump` would print these columns.
pub fn column_notation(columns: &str) -> Option<Notation> {
    let tokens = spaced_tokens(columns);
    let first = tokens.clone().next()?;
    // A paste can lose or gain indentation, so the first column counts only where it is alone.
    let measured = tokens.clone().nth(1).unwrap_or(first);
    let pitch = measured.gap + measured.text.len();
    let is_aligned = tokens.clone().skip(1).all(|token| token.gap + token.text.len() == pitch);
    let all = |holds: &dyn Fn(&str) -> bool| tokens.clone().all(|token| holds(token.text));

    if !all(&|text| text.bytes().all(|byte| byte.is_ascii_digit())) {
        if all(&|text| text.parse::<f64>().is_ok()) && !all(&is_hex) {
            return Some(Notation::Decimal);
        }
        // A space is printed as an empty column, and `od -a` calls a form feed `ff`.
        let is_in_cells = tokens.clone().all(|token| token.text.len() < 4 && (token.gap + token.text.len()) % 4 == 0);
        let is_characters = is_in_cells && (!all(&is_hex_bytes) || all(&|text| text == "ff"));
        return is_characters.then_some(Notation::Characters);
    }
    let width = first.text.len();
    let is_uniform = all(&|text| text.len() == width);
    let is_padded = tokens.clone().any(|token| is_zero_padded(token.text));
    if is_uniform && matches!(width, 3 | 6 | 11 | 22) && all(&|text| !text.contains(['8', '9'])) {
        return Some(if is_padded { Notation::Octal } else { Notation::OctalOrDecimal });
    }
    if is_padded {
        return match width {
            5 if is_uniform => Some(Notation::Decimal),
            _ => (is_aligned && pitch == 4 && !all(&is_hex_bytes)).then_some(Notation::Characters),
        };
    }
    let is_decimal = match width {
        _ if !is_uniform => all(&|text| text.len() <= 20),
        // Decimal numbers stand to the right of columns that can hold the largest value of their type.
        2 | 4 | 8 | 16 => is_aligned && measured.gap > 1 && matches!(pitch, 4..=7 | 11 | 12 | 21),
        _ => width <= 20,
    };
    is_decimal.then_some(Notation::Decimal)
}

/// The notation in which gdb's `x` would print these numbers. It writes 0x before hex and 0 before octal.
pub fn gdb_notation(numbers: &str) -> Option<Notation> {
    let tokens = numbers.split_ascii_whitespace();
    if tokens.clone().all(is_binary) {
        return Some(Notation::Binary);
    }
    // `x/c` puts each character after its value.
    if !tokens.clone().all(|token| token.parse::<f64>().is_ok()) && !numbers.ends_with('\'') {
        return None;
    }
    Some(if tokens.clone().any(is_zero_padded) { Notation::Octal } else { Notation::Decimal })
}
