//! The data and the address of image instructions, whose sizes depend on their modifiers.

use super::cursor::Parsed;
use super::parser::Pending;
use super::printer::{Fault, PrintResult};
use super::registers::WrittenSource;
use super::{Parser, Printer, Problem, Reason};
use crate::amd::{Caveat, Words};
use crate::db::operand::{
    Access, Bits, ImageAddress, ImageData, Operand, Register, SharedOperand, Size, Sizes, Syntax,
};

/// The coordinates and the gradients of each `dim`.
const DIMENSIONS: [(u32, u32); 8] = [(1, 2), (2, 4), (3, 6), (3, 4), (2, 2), (3, 4), (3, 4), (4, 4)];
const FIRST_MULTISAMPLED_DIMENSION: u32 = 6;

impl Sizes {
    fn has(&self, dwords: u32) -> bool {
        self.0.get(dwords as usize) == Some(&true)
    }
}

impl ImageData {
    pub(in crate::amd) fn dwords(&self, words: &Words) -> u32 {
        let components = if self.gather { 4 } else { words.get(&self.dmask).count_ones().max(1) };
        components.div_ceil(if words.is_set(self.d16) { 2 } else { 1 }) + u32::from(words.is_set(self.tfe))
    }
}

impl ImageAddress {
    fn dwords(&self, words: &Words) -> u32 {
        let parts = &self.parts;
        let (coordinates, gradients) = DIMENSIONS[words.get(&parts.dim) as usize];
        let components = coordinates * u32::from(parts.coordinates) + u32::from(parts.level);
        let packed_gradients = (gradients / 2).next_multiple_of(2);
        u32::from(parts.extra)
            + components.div_ceil(if words.is_set(parts.a16) { 2 } else { 1 })
            + gradients * u32::from(parts.gradients)
            + packed_gradients * u32::from(parts.gradients16)
    }

    fn lacks_samples(&self, words: &Words) -> bool {
        self.parts.multisampled && words.get(&self.parts.dim) < FIRST_MULTISAMPLED_DIMENSION
    }

    /// Each slot that holds registers, with their count. `None` if the slots cannot hold the address.
    pub(in crate::amd) fn used_slots(&self, words: &Words) -> Option<impl Iterator<Item = (u8, u32)> + use<>> {
        let slots = usize::from(self.slot_count);
        let mut widths = self.widths.map(u32::from);
        if widths[0] == 0 {
            let dwords = self.dwords(words) as usize;
            let used = dwords.min(slots);
            widths[..used].fill(1);
            widths[used - 1] += (dwords - used) as u32;
            let fits = (slots == 1 || self.parts.partial || dwords <= slots) && self.sizes.has(dwords as u32);
            if !fits {
                return None;
            }
        }
        Some(self.slots.into_iter().zip(widths).take_while(|(_, width)| *width != 0))
    }
}

impl Printer<'_> {
    pub(super) fn image_data(&mut self, data: &ImageData, first: u32) -> PrintResult {
        let mut dwords = data.dwords(self.words);
        if !data.sizes.has(dwords) || first + dwords > 256 {
            self.caveat = Some(Caveat::ImageDataSize);
            dwords = (1..=4).find(|&size| data.sizes.has(size)).unwrap_or(1);
        }
        self.vector(&data.register, first, dwords)
    }

    pub(super) fn image_address(&mut self, address: &ImageAddress) -> PrintResult {
        let unfit = || Fault { value: address.dwords(self.words), reason: "dim and a16 ask for that many words" };
        let slots: Vec<_> = address.used_slots(self.words).ok_or_else(unfit)?.collect();
        if address.lacks_samples(self.words) {
            self.caveat = Some(Caveat::NotMultisampled);
        }
        for (index, &(slot, dwords)) in slots.iter().enumerate() {
            if slots.len() > 1 {
                self.text(if index == 0 { "[" } else { ", " });
            }
            self.vector(&address.register, self.words.field(slot, 8), dwords)?;
        }
        self.text(if slots.len() > 1 { "]" } else { "" });
        Ok(())
    }
}

impl Parser<'_> {
    /// Reads vector registers of any size into `bits`, and gives their count.
    fn any_vectors(&mut self, operand: &'static Operand, register: &Register, bits: &Bits) -> Parsed<u32> {
        let source = self.source(operand)?;
        let source = self.settled(source, register, 1);
        let WrittenSource::Vector { dwords, .. } = source else { return Err(self.fail(Reason::Expected(operand))) };
        let code = self.vector(operand, register, source, dwords)?;
        self.put(bits, code).map(|()| dwords)
    }

    pub(super) fn image_data(&mut self, operand: &'static Operand, data: &ImageData, index: usize) -> Parsed {
        let dwords = self.any_vectors(operand, &data.register, &operand.bits)?;
        self.pending[index] = Pending::new(&[dwords]);
        Ok(())
    }

    pub(super) fn image_address(&mut self, operand: &'static Operand, address: &ImageAddress, index: usize) -> Parsed {
        // Before `dim` there were no separate addresses, and a list is of consecutive registers.
        let has_lists = address.parts.dim.width() != 0 || !address.sizes.0.contains(&true);
        let is_list = has_lists && self.cursor.eat("[");
        let mut widths = Vec::new();
        for &slot in &address.slots[..address.slot_count.into()] {
            widths.push(self.any_vectors(operand, &address.register, &Bits::run(slot, 8))?);
            if !is_list || self.cursor.peek() == Some(b']') || !self.cursor.eat(",") {
                break;
            }
        }
        if is_list && !self.cursor.eat("]") {
            return Err(self.cursor.problem(Reason::Said("too many addresses for this instruction")));
        }
        self.pending[index] = Pending::new(&widths);
        Ok(())
    }

    /// Checks the registers whose count depends on modifiers, now that those are known.
    pub(super) fn check_sizes(&self, operands: &[SharedOperand]) -> Parsed {
        let is_open = !self.cursor.open.is_empty();
        for (index, (operand, Pending(dwords))) in operands.iter().zip(&self.pending).enumerate() {
            let written = || dwords.iter().map(|&count| u32::from(count)).take_while(|&count| count != 0);
            let first = u32::from(dwords[0]);
            let complaint = match &operand.syntax {
                Syntax::ImageAddress(address) if is_open && address.used_slots(&self.words).is_some() => continue,
                Syntax::Register(_) | Syntax::ImageData(_) if is_open => continue,
                Syntax::Register(Register { size: size @ Size::Matrix { .. }, .. })
                    if first != size.dwords(self.dialect, &self.words) =>
                {
                    "the number of registers does not match the matrix's element format"
                }
                Syntax::ImageData(data) if first != data.dwords(&self.words) || !data.sizes.has(first) => {
                    match data.gather {
                        true => "the number of registers does not match four components, d16 and tfe",
                        false => "the number of registers does not match dmask, d16 and tfe",
                    }
                }
                Syntax::ImageData(data) if data.gather && self.words.get(&data.dmask).count_ones() != 1 => {
                    "a gather's dmask has exactly one bit"
                }
                Syntax::ImageData(data)
                    if operand.access == Access::InOut && !matches!(self.words.get(&data.dmask), 1 | 3 | 15) =>
                {
                    "an atomic's dmask is 0x1, 0x3 or 0xf"
                }
                Syntax::ImageAddress(address) if address.lacks_samples(&self.words) => "it needs a multisampled dim",
                // Without `dim`, any size that the instruction has will do.
                Syntax::ImageAddress(address) if address.parts.dim.width() == 0 && address.sizes.has(first) => continue,
                Syntax::ImageAddress(address)
                    if address
                        .used_slots(&self.words)
                        .is_none_or(|slots| !slots.map(|(_, width)| width).eq(written())) =>
                {
                    // Addresses of 5 to 7 words once had to be padded to 8.
                    if address.slot_count == 1 && first == 8 && (5..8).contains(&address.dwords(&self.words)) {
                        continue;
                    }
                    "the number of addresses does not match dim and a16"
                }
                _ => continue,
            };
            return Err(Problem { place: self.place_of(index), reason: Reason::Mismatch(complaint) });
        }
        Ok(())
    }
}
