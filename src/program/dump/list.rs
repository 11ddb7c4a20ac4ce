//! Hex numbers with no offset and no stated type, whose width gives their order.

use super::chunk::{Chunk, Order};
use super::digits::{
    RadixEvidence, after_0x, column_notation, has_letter, hex_word, is_binary, is_hex, is_zero_padded, push_digits,
};
use super::error::{DumpFault, Notation, shown};
use super::output::DumpOutput;

/// Past this, lines that have no hex letter are given out or refused on what they have shown.
const MAX_HELD_BYTES: usize = 16 << 10;

/// How the numbers of a line are read.
#[derive(Clone, Copy, PartialEq, Eq)]
struct ListFormat {
    order: Order,
    alternatives: &'static [Order],
    has_0x: bool,
    /// The digits of the widest number.
    width: usize,
}

/// Consecutive lines of numbers.
#[derive(Default)]
pub struct NumberList {
    format: Option<ListFormat>,
    /// How many bytes the lines in that format have given.
    length: usize,
    radix: RadixEvidence,
    /// Lines that may yet turn out to be decimal.
    held: Vec<Chunk>,
    held_bytes: usize,
    first_held_line: usize,
}

impl NumberList {
    pub fn is_open(&self) -> bool {
        self.format.is_some()
    }

    /// Reads a line that has no comments. All the lines of one array have elements of one size.
    pub fn read(&mut self, text: &str, is_array: bool, number: usize, output: &mut DumpOutput) {
        let Some(census) = NumberCensus::of(text) else {
            match damage(text, self.is_open()) {
                Some(fault) => self.refuse(fault, number, output),
                None if tokens(text).next().is_some() => self.close(output),
                None => {}
            }
            return;
        };
        let radix = census.radix(text, is_array);
        let format = match self.format_of(&census, is_array) {
            Ok(format) => format,
            // A word such as `add` or `faced` is prose.
            Err(_) if !has_digit(text) && !self.is_open() => return,
            Err(_)
                if census.count == 1 && text.trim_ascii().len() <= 6 && !text.starts_with(' ') && !self.is_open() =>
            {
                return self.refuse(DumpFault::TooShort(tokens(text).collect()), number, output);
            }
            Err(fault) => return self.refuse(radix.verdict().err().unwrap_or(fault), number, output),
        };
        if self.format != Some(format) {
            // That numbers of one shape are hex says nothing about numbers of another.
            if self.radix.is_hex {
                self.radix = RadixEvidence::default();
            } else if radix.is_hex {
                self.close(output);
            }
            (self.format, self.length) = (Some(format), 0);
        }
        self.radix.add(radix);

        let chunk = format.read(text, &census);
        self.length += chunk.bytes.len();
        if self.held.is_empty() {
            if self.radix.is_hex {
                return output.chunks.push(chunk);
            }
            self.first_held_line = number;
        }
        self.held_bytes += chunk.bytes.len();
        self.held.push(chunk);
        if self.radix.is_hex || self.held_bytes > MAX_HELD_BYTES {
            self.release(output);
        }
    }

    /// The quick way through a long list: reads a line of whole words if the lines above were surely the same.
    pub fn more_words(&mut self, line: &str) -> Option<Chunk> {
        let format =
            self.format.filter(|format| self.radix.is_hex && format.order == Order::Words && format.width == 8)?;
        let mut bytes = Vec::with_capacity(line.len() / 2);
        for token in line.as_bytes().split(|&byte| byte == b' ' || byte == b',').filter(|token| !token.is_empty()) {
            let digits = if format.has_0x { token.strip_prefix(b"0x")? } else { token };
            bytes.extend_from_slice(&hex_word(digits)?.to_le_bytes());
        }
        self.length += bytes.len();
        (!bytes.is_empty()).then_some(Chunk {
            bytes,
            order: format.order,
            alternatives: format.alternatives,
            address: None,
        })
    }

    pub fn close(&mut self, output: &mut DumpOutput) {
        self.release(output);
        *self = Self::default();
    }

    fn release(&mut self, output: &mut DumpOutput) {
        match self.radix.verdict() {
            Err(fault) if !self.held.is_empty() => output.refuse(self.first_held_line, fault),
            _ => output.chunks.append(&mut self.held),
        }
        self.held.clear();
        self.held_bytes = 0;
    }

    /// Refuses a line. If it is in another radix, so are the lines around it that have no hex letter.
    fn refuse(&mut self, fault: DumpFault, number: usize, output: &mut DumpOutput) {
        if let DumpFault::OtherNotation(notation) = fault {
            self.radix.add(RadixEvidence::doubting(Some(notation)));
        }
        self.release(output);
        output.refuse(number, fault);
    }

    /// Chooses the format of a line in the light of the lines above it.
    fn format_of(&self, census: &NumberCensus, is_array: bool) -> Result<ListFormat, DumpFault> {
        let own = census.format();
        let Some(above) = self.format else { return own };
        let size = above.order as usize;
        if above.has_0x && census.has_0x {
            let is_whole_words = census.narrowest == census.widest && (census.count * census.widest).is_multiple_of(8);
            // Printing with `%#x` drops leading zeros, so a small number has the size of its neighbours.
            if census.widest <= 2 * size && (is_array || !(is_whole_words || census.widest > 4)) {
                return Ok(above);
            }
            if census.widest > 2 * size && above.alternatives.is_empty() && (is_array || !self.length.is_multiple_of(4))
            {
                return Err(DumpFault::MixedWidths);
            }
        }
        // The last line of `xxd -p` or `od -An` can be too short to show its format.
        let is_tail = census.count == 1 && !census.has_0x && !above.has_0x && above.order == Order::Bytes;
        if is_tail && census.widest <= above.width && census.widest.is_multiple_of(2) {
            return Ok(above);
        }
        own
    }
}

impl ListFormat {
    fn read(self, text: &str, census: &NumberCensus) -> Chunk {
        let mut bytes = Vec::with_capacity(census.count * self.order as usize);
        for (digits, _) in tokens(text).map(digits_of) {
            let size = if self.order == Order::Bytes { digits.len().div_ceil(2) } else { self.order as usize };
            push_digits(digits, size, &mut bytes);
        }
        self.order.swap(&mut bytes);
        Chunk { bytes, order: self.order, alternatives: self.alternatives, address: None }
    }
}

/// What the numbers of a line have in common.
#[derive(Default)]
struct NumberCensus {
    count: usize,
    narrowest: usize,
    widest: usize,
    /// The bits of all the widths together, which show what divides them all.
    width_bits: usize,
    has_0x: bool,
    has_letter: bool,
    /// Whether a number without 0x starts with a zero.
    is_padded: bool,
    /// Whether a number reads as decimal too, and with another value.
    has_decimal: bool,
}

impl NumberCensus {
    /// `None` unless the line is hex numbers and nothing else.
    fn of(text: &str) -> Option<Self> {
        let mut census = Self { narrowest: usize::MAX, ..Self::default() };
        for (digits, has_0x) in tokens(text).map(digits_of) {
            if !is_hex(digits) {
                return None;
            }
            census.count += 1;
            census.narrowest = census.narrowest.min(digits.len());
            census.widest = census.widest.max(digits.len());
            census.width_bits |= digits.len();
            census.has_0x |= has_0x;
            census.has_letter |= has_letter(digits);
            if !has_0x {
                census.is_padded |= is_zero_padded(digits);
                census.has_decimal |= digits.len() > 1 && !is_zero_padded(digits) && !has_letter(digits);
            }
        }
        (census.count > 0).then_some(census)
    }

    fn format(&self) -> Result<ListFormat, DumpFault> {
        let is_uniform = self.narrowest == self.widest;
        let (order, alternatives): (_, &[_]) = match self.widest {
            _ if self.has_0x && self.has_decimal => return Err(DumpFault::OtherNotation(Notation::Decimal)),
            1..=2 if self.has_0x || self.narrowest == 2 => (Order::Bytes, &[]),
            4 if self.count > 1 && is_uniform && self.has_0x => (Order::Halves, &[]),
            4 if self.count > 1 && is_uniform => (Order::Bytes, &[Order::Halves]),
            5..=8 if self.has_0x => (Order::Words, &[]),
            8 if is_uniform => (Order::Words, &[Order::Bytes]),
            // Seven digits with a zero in front are an offset that has lost its dump.
            7 if self.is_padded => return Err(DumpFault::MixedWidths),
            7..=8 if self.narrowest >= 5 => (Order::Words, &[]),
            9..=16 if self.has_0x => (Order::Quads, &[]),
            16 if is_uniform => (Order::Bytes, &[Order::Quads, Order::Words]),
            32 if is_uniform && self.has_0x => (Order::Bytes, &[Order::Words, Order::Wide]),
            10.. if self.width_bits.is_multiple_of(8) => (Order::Bytes, &[Order::Words]),
            10.. if self.width_bits.is_multiple_of(2) => (Order::Bytes, &[]),
            _ => return Err(DumpFault::MixedWidths),
        };
        Ok(ListFormat { order, alternatives, has_0x: self.has_0x, width: self.widest })
    }

    fn radix(&self, text: &str, is_array: bool) -> RadixEvidence {
        if self.has_0x || self.has_letter {
            return RadixEvidence::HEX;
        }
        if self.count * self.widest >= 32 && text.contains('1') && tokens(text).all(is_binary) {
            return RadixEvidence::doubting(Some(Notation::Binary));
        }
        // No tool prints a number so long in octal or decimal.
        if self.widest > 22 {
            return RadixEvidence::HEX;
        }
        if is_array || text.contains(',') {
            let may_be_decimal = !self.is_padded && (self.has_decimal || self.widest == 1);
            return RadixEvidence::doubting(may_be_decimal.then_some(Notation::Decimal));
        }
        if self.count == 1 && self.widest == 8 && text.len() < 11 {
            return RadixEvidence::default();
        }
        RadixEvidence::doubting(column_notation(text))
    }
}

fn tokens(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    let is_separator = |byte| matches!(byte, 0..=b' ' | b',' | b'[' | b']' | b'{' | b'}' | b'(' | b')' | b'"' | b'\'');
    std::iter::from_fn(move || {
        text = &text[text.bytes().position(|byte| !is_separator(byte))?..];
        let token;
        (token, text) = text.split_at(text.bytes().position(is_separator).unwrap_or(text.len()));
        Some(token)
    })
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// The digits of a token, and whether 0x stood before them.
fn digits_of(token: &str) -> (&str, bool) {
    after_0x(token).map_or((token, false), |digits| (digits.trim_end_matches(['u', 'l', 'U', 'L']), true))
}

/// Whether a line is numbers alone, in hex or as a tool prints another notation. A name or an operand is not.
pub fn is_numbers(text: &str) -> bool {
    match NumberCensus::of(text) {
        Some(census) => census.format().is_ok() || (has_digit(text) && (census.count > 1 || census.widest > 6)),
        None => matches!(damage(text, false), Some(DumpFault::OtherNotation(_))),
    }
}

/// Why a line that is not all hex cannot be passed over as prose.
fn damage(text: &str, follows_numbers: bool) -> Option<DumpFault> {
    let tokens = tokens(text);
    let first = tokens.clone().next()?;
    let count = tokens.clone().count();
    let is_in_columns = count > 1 || (text.starts_with(' ') && first.len() > 3);
    if is_in_columns && let Some(notation) = column_notation(text) {
        return Some(DumpFault::OtherNotation(notation));
    }
    let numbers = tokens.clone().filter(|token| is_hex(digits_of(token).0) && has_digit(token));
    let is_mostly_numbers = 2 * numbers.clone().count() > count;
    let digits: usize = numbers.map(str::len).sum();
    let is_mostly_hex = first.len() >= 8 && 4 * first.bytes().filter(u8::is_ascii_hexdigit).count() >= 3 * first.len();
    let starts_as_number = after_0x(first).is_some() || (is_mostly_hex && has_digit(first) && !first.contains('-'));
    let is_damaged = if text.contains([':', '=', '$']) {
        // A log can put anything before the lines of a dump.
        is_mostly_numbers && digits >= 32
    } else {
        starts_as_number || (is_mostly_numbers && (follows_numbers || digits >= 16 || is_hex(first)))
    };
    let culprit = tokens.clone().find(|token| !is_hex(digits_of(token).0))?;
    is_damaged.then(|| DumpFault::NotHex(shown(culprit)))
}
