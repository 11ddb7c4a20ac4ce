//! Splits one line of `xxd`, `hexdump`, `od`, `objdump -s`, `readelf -x` or gdb's `x` into an offset, groups of digits
//! and a column of text.

use super::digits::{
    RadixEvidence, after_0x, column_notation, gdb_notation, has_letter, is_binary, is_hex, is_hex_bytes, push_digits,
    spaced_tokens,
};
use super::error::{DumpFault, Notation, shown};

/// How an offset is written, which narrows down the tool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OffsetStyle {
    /// `00000010:` is how `xxd` and many logs write it.
    Colon,
    /// `0x5550 <name+16>:` is how gdb writes it.
    Gdb,
    /// `0x00000010` is how `readelf` writes it.
    Readelf,
    /// `0000020` is how `od`, `hexdump` and `objdump` write it.
    Plain,
}

/// A line whose first token may be an offset.
pub struct OffsetLine<'a> {
    pub style: OffsetStyle,
    pub digits: &'a str,
    /// The offset if its digits are hex.
    pub offset: u64,
    pub is_indented: bool,
    /// What follows the offset, with its blanks.
    pub rest: &'a str,
}

/// The data of a line.
#[derive(Default)]
pub struct DigitGroups {
    /// The bytes in the order in which they are written.
    pub written: Vec<u8>,
    /// How many bytes a whole group has.
    pub size: usize,
    pub has_0x: bool,
    pub radix: RadixEvidence,
    pub text: Option<TextColumn>,
}

/// What a column of text, which is always in memory order, says about the digits beside it.
#[derive(Clone, Copy)]
pub struct TextColumn {
    pub shows_bytes: bool,
    pub shows_values: bool,
    /// `hexdump` puts the text between bars, and `od` between angle brackets.
    pub is_framed: bool,
}

impl TextColumn {
    pub fn fits(self) -> bool {
        self.shows_bytes || self.shows_values
    }
}

impl<'a> OffsetLine<'a> {
    pub fn split(line: &'a str) -> Option<Self> {
        let first = spaced_tokens(line).find(|token| token.text != "=>")?;
        let mut rest = &first.rest[first.text.len()..];
        let number = first.text.strip_suffix(':').unwrap_or(first.text);
        let has_colon = number.len() < first.text.len();
        let (style, digits) = match after_0x(number) {
            Some(digits) if has_colon => (OffsetStyle::Gdb, digits),
            Some(digits) if rest.starts_with(" <") => {
                rest = rest.rsplit_once(">:")?.1;
                (OffsetStyle::Gdb, digits)
            }
            Some(digits) if digits.len() >= 8 => (OffsetStyle::Readelf, digits),
            None if number.len() >= 4 => (if has_colon { OffsetStyle::Colon } else { OffsetStyle::Plain }, number),
            _ => return None,
        };
        if !is_hex(digits) {
            return None;
        }
        Some(Self { style, digits, offset: u64::from_str_radix(digits, 16).ok()?, is_indented: first.gap > 0, rest })
    }

    pub fn is_lone(&self) -> bool {
        self.rest.trim_ascii().is_empty()
    }

    /// The length of the first token after the offset.
    pub fn group_width(&self) -> usize {
        spaced_tokens(self.rest).next().map_or(0, |token| token.text.len())
    }

    /// Whether the line alone shows that its first token is an offset, and not data or the start of other text.
    pub fn is_evident(&self) -> bool {
        let mut tokens = self.rest.split_ascii_whitespace();
        let Some(first) = tokens.next() else { return false };
        let is_number =
            is_hex_bytes(first) || first.trim_start_matches('-').starts_with(|next: char| next.is_ascii_digit());
        let is_damaged = tokens.next().is_some_and(|second| second.len() == first.len() && is_hex_bytes(second));
        let is_padded = self.digits.starts_with('0');
        // No word is padded to five, six or seven digits.
        let is_od = is_padded && matches!(self.digits.len(), 5..=7);
        let has_text = |may_be_framed: bool| {
            let text = self.groups().ok().and_then(|groups| groups.text);
            text.is_some_and(|text| text.fits() && (may_be_framed || !text.is_framed))
        };
        match self.style {
            OffsetStyle::Gdb => is_number || is_damaged,
            OffsetStyle::Colon => (is_number || is_damaged) && (is_padded || self.groups().is_ok()),
            OffsetStyle::Readelf => is_hex_bytes(first) && has_text(false),
            OffsetStyle::Plain if first.len() == self.digits.len() && (self.is_indented || !is_od) => has_text(false),
            OffsetStyle::Plain if is_od => is_number || is_damaged || column_notation(self.columns()).is_some(),
            OffsetStyle::Plain => (is_padded && self.digits.ends_with('0') && is_hex_bytes(first)) || has_text(true),
        }
    }

    pub fn groups(&self) -> Result<DigitGroups, DumpFault> {
        if after_0x(self.rest.trim_ascii_start()).is_some() {
            return prefixed_groups(self.rest);
        }
        let doubt = match self.style {
            OffsetStyle::Gdb => gdb_notation(self.rest),
            OffsetStyle::Plain => column_notation(self.columns()),
            OffsetStyle::Colon | OffsetStyle::Readelf => None,
        };
        let mut groups = self.bare_groups().map_err(|fault| doubt.map_or(fault, DumpFault::OtherNotation))?;
        if doubt == Some(Notation::Characters) && groups.text.is_none() {
            groups.radix.is_hex = false;
        }
        groups.radix.doubt = groups.radix.doubt.or(doubt);
        Ok(groups)
    }

    fn columns(&self) -> &'a str {
        without_od_text(self.rest)
    }

    /// Takes groups for as long as they keep their width and spacing. Text can look like hex, so any change in the
    /// spacing is first tried as the start of the text.
    fn bare_groups(&self) -> Result<DigitGroups, DumpFault> {
        let mut tokens = spaced_tokens(self.rest.trim_ascii_end());
        let first = tokens.next().ok_or(DumpFault::MixedWidths)?;
        if !is_hex_bytes(first.text) {
            return Err(refusal(first.text));
        }
        let width = first.text.len();
        let mut groups = DigitGroups { size: width / 2, ..DigitGroups::default() };
        let (mut is_all_binary, mut is_hex) = (is_binary(first.text), has_letter(first.text));
        push_digits(first.text, groups.size, &mut groups.written);

        for token in tokens {
            let count = groups.written.len();
            // `readelf` leaves just one blank between a full line and its text.
            let is_full = !count.is_multiple_of(groups.size) || (self.style == OffsetStyle::Readelf && count >= 16);
            let is_group = !is_full && is_hex_bytes(token.text) && token.text.len() <= width;
            let is_whole = is_group && token.text.len() == width;
            if !(is_whole && (token.gap == 1 || token.gap == first.gap)) {
                let text = groups.compare(token.rest);
                // `hexdump -C` has a wider gap after eight bytes, and `xxd -e` aligns a short group to the right.
                let is_in_place = if is_whole {
                    width == 2 && token.gap == 2 && count.is_multiple_of(8)
                } else {
                    is_group && (token.gap == 1 || token.gap + token.text.len() == width + 1)
                };
                if text.fits() || !is_in_place {
                    if !text.fits() && is_all_binary && self.style == OffsetStyle::Colon {
                        return Err(DumpFault::OtherNotation(Notation::Binary));
                    }
                    let is_damage = token.gap == 1 || is_whole || !is_remark(token.rest, count);
                    if !text.fits() && !text.is_framed && is_damage {
                        return Err(refusal(token.text));
                    }
                    groups.text = Some(text);
                    break;
                }
            }
            if is_whole {
                is_all_binary &= is_binary(token.text);
                is_hex |= has_letter(token.text);
            } else if self.style == OffsetStyle::Plain && groups.size != 4 {
                // Of the tools with such offsets only `objdump` prints a short group, and its groups are words.
                return Err(DumpFault::MixedWidths);
            }
            push_digits(token.text, token.text.len() / 2, &mut groups.written);
        }

        // A line can be one short group of `xxd -e`, whose blanks then give the size of a whole one.
        let padded = first.gap + width - 1;
        if self.style == OffsetStyle::Colon && groups.written.len() == groups.size && padded.is_power_of_two() {
            groups.size = padded / 2;
        }
        is_hex |= groups.text.is_some_and(TextColumn::fits) || (self.style == OffsetStyle::Colon && !is_all_binary);
        let may_be_binary = is_all_binary && self.style == OffsetStyle::Colon;
        groups.radix = RadixEvidence { is_hex, doubt: may_be_binary.then_some(Notation::Binary) };
        Ok(groups)
    }
}

impl DigitGroups {
    fn compare(&self, text: &str) -> TextColumn {
        let plain = self.compare_unframed(text, false);
        let inside = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        match inside('|', '|').or(inside('>', '<')) {
            Some(inside) if !plain.fits() => self.compare_unframed(inside, true),
            _ => plain,
        }
    }

    fn compare_unframed(&self, text: &str, is_framed: bool) -> TextColumn {
        // No tool puts text beside more than 256 bytes, and the limit keeps a long line from taking quadratic time.
        let is_possible = text.len() <= self.written.len() && self.written.len() <= 256;
        let values = self.written.chunks(self.size).flat_map(|group| group.iter().rev());
        TextColumn {
            shows_bytes: is_possible && shows(text, self.written.iter()),
            shows_values: is_possible && shows(text, values),
            is_framed,
        }
    }
}

/// Whether the text is that of the bytes. Spaces at its ends are lost among the blanks around the column.
fn shows<'a>(text: &str, bytes: impl Iterator<Item = &'a u8>) -> bool {
    let mut expected =
        bytes.map(|&byte| if matches!(byte, b' '..=b'~') { byte } else { b'.' }).skip_while(|&byte| byte == b' ');
    text.trim_ascii().bytes().all(|shown| expected.next().is_some_and(|byte| byte.eq_ignore_ascii_case(&shown)))
        && expected.all(|byte| byte == b' ')
}

/// Whether what follows `count` bytes is a comment, or their text in another character set or after an edit.
fn is_remark(text: &str, count: usize) -> bool {
    let is_comment = ["//", "/*", "#", ";", "<-"].iter().any(|start| text.starts_with(start));
    is_comment || text.chars().count() == count || text.contains("..") || (text.len() <= count && text.contains('.'))
}

fn refusal(token: &str) -> DumpFault {
    if is_hex(token) { DumpFault::MixedWidths } else { DumpFault::NotHex(shown(token)) }
}

/// Removes the `>text<` that `od` can put after its columns.
pub fn without_od_text(line: &str) -> &str {
    if line.trim_ascii_end().ends_with('<') {
        line.split_once("  >").map_or(line, |(columns, _)| columns)
    } else {
        line
    }
}

/// Reads numbers that start with 0x, which are values in every tool.
fn prefixed_groups(text: &str) -> Result<DigitGroups, DumpFault> {
    let tokens = text.split([' ', '\t', ',']).filter(|token| !token.is_empty());
    let mut width = 0;
    for token in tokens.clone() {
        let digits = after_0x(token).filter(|digits| is_hex(digits));
        width = width.max(digits.ok_or_else(|| DumpFault::NotHex(shown(token)))?.len());
    }
    if !matches!(width, 2 | 4 | 7 | 8 | 16) {
        return Err(DumpFault::MixedWidths);
    }
    let size = width.div_ceil(2);
    let mut groups = DigitGroups { size, has_0x: true, radix: RadixEvidence::HEX, ..DigitGroups::default() };
    tokens.for_each(|token| push_digits(&token[2..], size, &mut groups.written));
    Ok(groups)
}
