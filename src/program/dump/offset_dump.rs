//! A dump with offsets. No single line need show its byte order or the radix of its offsets, so lines are held back
//! and these are decided for all of them.

use super::chunk::{Chunk, Order};
use super::digits::RadixEvidence;
use super::error::{DumpFault, MAX_REPEATED_BYTES};
use super::offset_line::{DigitGroups, OffsetLine, OffsetStyle};
use super::output::DumpOutput;

/// So many lines always show the radix of their offsets.
const ENOUGH_LINES: usize = 64;
/// Past this, lines are given out with the doubt that remains.
const MAX_HELD_BYTES: usize = 256 << 10;

struct HeldLine {
    number: usize,
    /// The offset if its digits are hex.
    offset: u64,
    bytes: Vec<u8>,
    /// Whether a `*` follows the line.
    repeats: bool,
}

pub struct OffsetDump {
    style: OffsetStyle,
    offset_width: usize,
    is_indented: bool,
    last_offset: u64,
    /// The radixes that the offsets can still have, the likeliest first.
    offset_radixes: Vec<u64>,
    /// The bytes in a whole group, or 0 before the first line.
    size: usize,
    has_0x: bool,
    radix: RadixEvidence,
    has_unframed_text: bool,
    text_shows_bytes: bool,
    text_shows_values: bool,
    /// The offset on a line of its own with which `od` and `hexdump` end.
    end: Option<u64>,
    /// A fault that holds for every later line too.
    refusal: Option<DumpFault>,
    held: Vec<HeldLine>,
    held_bytes: usize,
}

impl OffsetDump {
    pub fn new(first: &OffsetLine) -> Self {
        Self {
            style: first.style,
            offset_width: first.digits.len(),
            is_indented: first.is_indented,
            last_offset: first.offset,
            offset_radixes: match (first.style, first.digits.len()) {
                (OffsetStyle::Plain, 7..) => vec![16, 8, 10],
                (OffsetStyle::Colon, _) => vec![16, 10],
                _ => vec![16],
            },
            size: 0,
            has_0x: false,
            radix: RadixEvidence::default(),
            has_unframed_text: false,
            text_shows_bytes: false,
            text_shows_values: false,
            end: None,
            refusal: None,
            held: Vec::new(),
            held_bytes: 0,
        }
    }

    /// Whether the offset of the line can be the next one of this dump.
    pub fn is_continued_by(&self, line: &OffsetLine) -> bool {
        if line.style != self.style || line.offset <= self.last_offset {
            return false;
        }
        let has_grown = line.digits.len() > self.offset_width && line.offset / 2 < self.last_offset;
        self.style == OffsetStyle::Gdb || line.digits.len() == self.offset_width || has_grown
    }

    /// Whether a line starts where the numbers do, as when `od` prints the same bytes in a second format.
    pub fn is_echoed_by(&self, line: &str) -> bool {
        let numbers = line.trim_ascii_start();
        self.style == OffsetStyle::Plain && !self.is_indented && line.len() - numbers.len() > self.offset_width
    }

    pub fn read(&mut self, line: &OffsetLine, number: usize, output: &mut DumpOutput) {
        self.last_offset = line.offset;
        match line.groups().and_then(|groups| self.refusal.clone().map_or(Ok(groups), Err)) {
            Ok(groups) => self.hold(line, groups, number, output),
            Err(fault @ DumpFault::OtherNotation(_)) if !self.radix.is_hex => {
                output.refuse(self.held.first().map_or(number, |first| first.number), fault.clone());
                self.held.clear();
                self.refusal = Some(fault);
            }
            Err(fault) => output.refuse(number, self.refusal.clone().unwrap_or(fault)),
        }
    }

    /// Takes a `*`, by which the last line repeats up to the next offset.
    pub fn repeat(&mut self) {
        if let Some(last) = self.held.last_mut() {
            last.repeats = true;
        }
    }

    /// Gives out what is left. `end` is the offset on the closing line, if there is one.
    pub fn close(mut self, end: Option<u64>, output: &mut DumpOutput) {
        self.end = end;
        self.release(self.held.len(), output);
    }

    fn hold(&mut self, line: &OffsetLine, groups: DigitGroups, number: usize, output: &mut DumpOutput) {
        let is_short_group = groups.written.len() < self.size && groups.size >= groups.written.len() && !groups.has_0x;
        if self.size != 0 && (groups.has_0x != self.has_0x || (groups.size != self.size && !is_short_group)) {
            // Decimal numbers change their width, so a doubt about this line is one about those above.
            self.radix.add(RadixEvidence::doubting(groups.radix.doubt));
            std::mem::replace(self, Self::new(line)).close(None, output);
        }
        if self.size == 0 {
            (self.size, self.has_0x) = (groups.size, groups.has_0x);
        }
        self.radix.add(groups.radix);
        if let Some(text) = groups.text {
            self.has_unframed_text |= !text.is_framed && text.fits();
            self.text_shows_bytes |= text.shows_bytes && !text.shows_values;
            self.text_shows_values |= text.shows_values && !text.shows_bytes;
        }
        if self.is_from_hexdump(line) {
            self.offset_radixes = vec![16];
        }
        self.held_bytes += groups.written.len();
        self.held.push(HeldLine { number, offset: line.offset, bytes: groups.written, repeats: false });

        let is_settled = self.radix.is_hex && self.order().is_ok_and(|(_, alternatives)| alternatives.is_empty());
        if (is_settled && self.held.len() > ENOUGH_LINES) || self.held_bytes > MAX_HELD_BYTES {
            // The last line stays, as what follows it can repeat it or trim it.
            self.release(self.held.len() - 1, output);
        }
    }

    /// `hexdump` always counts in hex. Unlike `od`, it pads a short line, and its options space the columns widely.
    fn is_from_hexdump(&self, line: &OffsetLine) -> bool {
        let is_padded = line.rest.len() == 40 && line.rest.ends_with("     ");
        let is_spaced = line.rest.starts_with("    ") && !line.rest.starts_with("     ");
        let has_bars = line.rest.trim_ascii_end().ends_with('|');
        (self.size == 2 && (is_padded || is_spaced)) || (self.size == 1 && has_bars)
    }

    /// The likeliest order of the groups, and the other if nothing rules it out.
    fn order(&self) -> Result<(Order, &'static [Order]), DumpFault> {
        let values = Order::of_size(self.size);
        if self.text_shows_values {
            return Ok((values.filter(|_| !self.text_shows_bytes).ok_or(DumpFault::NoOrder)?, &[]));
        }
        let values = values.unwrap_or(Order::Bytes);
        let is_plain = self.style == OffsetStyle::Plain;
        let is_objdump = self.style == OffsetStyle::Readelf || (is_plain && self.has_unframed_text);
        let is_od = is_plain && matches!(self.offset_width, 6 | 7) && (!self.is_indented || self.end.is_some());
        Ok(match values {
            _ if self.text_shows_bytes || is_objdump => (Order::Bytes, &[]),
            _ if self.has_0x || is_od || values == Order::Bytes => (values, &[]),
            _ if is_plain || values == Order::Words => (values, &[Order::Bytes]),
            _ => (Order::Bytes, values.alone()),
        })
    }

    /// Gives out the first `count` lines that are held, or refuses them together.
    fn release(&mut self, count: usize, output: &mut DumpOutput) {
        let Some(first) = self.held.first().map(|line| line.number) else { return };
        if let Err(fault) = self.try_release(count, output) {
            output.refuse(first, fault);
        }
        self.held.drain(..count);
        self.held_bytes = 0;
    }

    fn try_release(&mut self, count: usize, output: &mut DumpOutput) -> Result<(), DumpFault> {
        self.radix.verdict()?;
        let (order, alternatives) = self.order()?;
        self.held[..count].iter_mut().for_each(|line| order.swap(&mut line.bytes));
        self.narrow_offset_radixes(count);

        for index in 0..count {
            let (radix, length) = (self.offset_radixes[0], self.length(index));
            let line = &mut self.held[index];
            let mut bytes = std::mem::take(&mut line.bytes);
            let fault = match length {
                Ok(length) if length <= bytes.len() as u64 => {
                    bytes.truncate(length as usize);
                    None
                }
                Ok(length) if length > MAX_REPEATED_BYTES - output.repeated_bytes => Some(DumpFault::LongRepeat),
                Ok(length) => {
                    output.repeated_bytes += length;
                    bytes = bytes.repeat(length as usize / bytes.len());
                    None
                }
                Err(fault) => Some(fault),
            };
            output.chunks.push(Chunk { bytes, order, alternatives, address: in_radix(line.offset, radix) });
            if let Some(fault) = fault {
                output.refuse(line.number, fault);
            }
        }
        Ok(())
    }

    /// Keeps the radixes in which the most lines end at the next offset.
    fn narrow_offset_radixes(&mut self, count: usize) {
        // Only `od` prints such groups after seven digits, and it pads hex offsets to six.
        let is_od =
            self.style == OffsetStyle::Plain && self.offset_width == 7 && self.size > 2 && !self.has_unframed_text;
        let cost = |radix: u64| {
            let is_impossible = self.held.iter().any(|line| in_radix(line.offset, radix).is_none());
            let misfits = (0..count).filter(|&index| self.length_in(radix, index).is_none()).count();
            (is_impossible, misfits, is_od && radix == 16)
        };
        let least = self.offset_radixes.iter().map(|&radix| cost(radix)).min();
        self.offset_radixes = self.offset_radixes.iter().copied().filter(|&radix| Some(cost(radix)) == least).collect();
    }

    /// How many bytes a line stands for, with its repeats and without its padding.
    fn length(&self, index: usize) -> Result<u64, DumpFault> {
        let line = &self.held[index];
        let is_last = index + 1 == self.held.len();
        if !(line.repeats || is_last && self.end.is_some()) {
            return Ok(line.bytes.len() as u64);
        }
        if is_last && self.end.is_none() {
            return Err(DumpFault::UnknownRepeat);
        }
        let length = self.length_in(self.offset_radixes[0], index);
        if self.offset_radixes.iter().any(|&radix| self.length_in(radix, index) != length) {
            return Err(DumpFault::UnknownOffsetRadix);
        }
        length.ok_or(DumpFault::StrayOffset)
    }

    /// The distance from a line to the next offset, if the line can fill it.
    fn length_in(&self, radix: u64, index: usize) -> Option<u64> {
        let (line, next) = (&self.held[index], self.held.get(index + 1));
        let next_offset = next.map(|next| next.offset).or(self.end)?;
        let step = in_radix(next_offset, radix)?.checked_sub(in_radix(line.offset, radix)?)?;
        let length = line.bytes.len() as u64;
        let fits = if line.repeats {
            step > length && step.is_multiple_of(length)
        } else if next.is_none() && step < length {
            // The tools fill the last group with zeros.
            length - step < self.size as u64 && line.bytes[step as usize..].iter().all(|&byte| byte == 0)
        } else {
            step == length
        };
        fits.then_some(step)
    }
}

/// Reads the hex digits of `offset` in another radix, if it has them all.
pub fn in_radix(offset: u64, radix: u64) -> Option<u64> {
    let mut digits = (0..16).rev().map(|place| offset >> (4 * place) & 0xf);
    digits.try_fold(0, |value, digit| (digit < radix).then(|| value * radix + digit))
}
