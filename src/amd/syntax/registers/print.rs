//! Operand codes to text.

use super::{FIRST_VGPR, VCC, scalar_alignment};
use crate::amd::syntax::constants::{LITERAL, LITERAL64, is_inline};
use crate::amd::syntax::printer::{Fault, PrintResult, Printer};
use crate::amd::{Caveat, Dialect, Words};
use crate::db::operand::{Bit, Bits, Register};

impl Register {
    /// The operand code that the value of its field stands for.
    #[inline]
    pub(in crate::amd) fn code(&self, words: &Words, value: u32) -> u32 {
        match self.scalar {
            Bit::At(_) if words.is_set(self.scalar) => value,
            Bit::At(_) if self.accepts.vgpr => FIRST_VGPR + value,
            Bit::At(_) => VCC,
            Bit::Absent if self.opposite != Bit::Absent => FIRST_VGPR + value + u32::from(!words.is_set(self.opposite)),
            Bit::Absent if self.implies_vector => FIRST_VGPR + value,
            Bit::Absent => value,
        }
    }

    /// The file and the number of a vector register as it is stored, and whether its high half is meant.
    #[inline]
    pub(in crate::amd) fn vector_place(&self, words: &Words, stored: u32) -> (&'static str, u32, bool) {
        let file = if !self.accepts.vgpr || words.is_set(self.acc) { "a" } else { "v" };
        if self.accepts.halves && self.accepts.low128 {
            (file, stored & 127, stored > 127)
        } else {
            (file, stored, words.is_set(self.high))
        }
    }
}

impl Printer<'_> {
    pub fn register(&mut self, register: &Register, value: u32) -> PrintResult {
        let words = self.words;
        let code = register.code(words, value);
        let (neg, abs, sext) = (words.is_set(register.neg), words.is_set(register.abs), words.is_set(register.sext));
        if !(neg || abs || sext) {
            return self.source(register, code);
        }
        // `-1` would be another constant than `neg(1)`.
        let is_constant = is_inline(code) || code == LITERAL;
        let (open, close) = match (neg, abs) {
            (true, true) => ("-|", "|"),
            (false, true) => ("|", "|"),
            (true, false) if is_constant => ("neg(", ")"),
            (true, false) => ("-", ""),
            (false, false) => ("sext(", ")"),
        };
        self.text(open);
        self.source(register, code)?;
        self.text(close);
        Ok(())
    }

    fn source(&mut self, register: &Register, code: u32) -> PrintResult {
        let accepts = &register.accepts;
        let dwords = register.size.dwords(self.dialect, self.words);
        let fault = |reason| Err(Fault { value: code, reason });
        match code {
            FIRST_VGPR.. => return self.vector(register, code - FIRST_VGPR, dwords),
            LITERAL if accepts.literal => self.literal(register, code),
            LITERAL64 if accepts.literal64 => self.literal(register, code),
            LITERAL => return fault("it takes no literal"),
            _ if is_inline(code) => {
                return if accepts.inline {
                    self.inline_constant(register.constant, code)
                } else {
                    fault("it takes no constant")
                };
            }
            _ => match self.dialect.scalar_files().into_iter().find(|(_, codes)| codes.contains(&code)) {
                Some(_) if !accepts.scalar => return fault("it takes no scalar register"),
                Some(_) if !code.is_multiple_of(scalar_alignment(dwords)) => {
                    return fault("the scalar registers are misaligned");
                }
                Some((_, codes)) if code + dwords > codes.end => {
                    if codes.end != VCC || code + dwords > VCC + 2 {
                        return fault("the registers run past the last one");
                    }
                    self.sgprs_and_vcc(code, dwords);
                }
                Some((prefix, codes)) => self.numbered(prefix, code - codes.start, dwords),
                None => match self.dialect.special_name(code, dwords).or_else(|| self.sibling_register(code, dwords)) {
                    Some(name) if register.takes_special(name, code) => self.text(name),
                    Some(_) => return fault("it does not take that special register"),
                    None => return fault("no operand of its size has that code on this target"),
                },
            },
        }
        Ok(())
    }

    /// Where VCC follows the last SGPR, a run of registers may end in it.
    #[cold]
    fn sgprs_and_vcc(&mut self, first: u32, dwords: u32) {
        for code in first..first + dwords {
            self.text(if code == first { "[" } else { "," });
            self.text(self.dialect.special_name(code, 1).unwrap_or_default());
        }
        self.text("]");
    }

    /// A special register that another chip of the generation has.
    #[cold]
    fn sibling_register(&mut self, code: u32, dwords: u32) -> Option<&'static str> {
        let mut siblings = self.dialect.target.generation().targets.iter();
        let name = siblings.find_map(|target| Dialect::new(target, Default::default()).special_name(code, dwords))?;
        self.caveat = Some(Caveat::ForeignRegister);
        Some(name)
    }

    pub fn vector(&mut self, register: &Register, stored: u32, dwords: u32) -> PrintResult {
        let accepts = &register.accepts;
        let value = FIRST_VGPR + stored;
        if !accepts.vgpr && !accepts.agpr {
            return Err(Fault { value, reason: "it takes no vector register" });
        }
        let (file, first, high) = register.vector_place(self.words, stored);
        if let Some(reason) = register.refuses_vector(first, dwords) {
            return Err(Fault { value, reason });
        }
        self.numbered(file, first, dwords);
        if accepts.halves {
            self.text(if high { ".h" } else { ".l" });
        }
        Ok(())
    }

    /// `v1` or `v[2:3]`.
    #[inline]
    fn numbered(&mut self, prefix: &str, first: u32, dwords: u32) {
        prefix.chars().for_each(|letter| self.out.push(letter));
        if dwords == 1 {
            return self.decimal(first);
        }
        self.out.push('[');
        self.decimal(first);
        self.out.push(':');
        self.decimal(first + dwords - 1);
        self.out.push(']');
    }

    pub fn vcc(&mut self) {
        self.text(self.dialect.special_name(VCC, self.dialect.mask_dwords()).unwrap_or_default());
    }

    pub fn export_source(&mut self, value: u32, enable: Bit, compressed: Bit, packed: &Bits) {
        if self.words.is_set(enable) {
            self.numbered("v", if self.words.is_set(compressed) { self.words.get(packed) } else { value }, 1);
        } else {
            self.text("off");
        }
    }
}
