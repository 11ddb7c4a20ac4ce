//! The operands that have no operand code: VCC in a short encoding, and the sources of an export.

use super::VCC;
use super::source::{NumberedFile, WrittenSource};
use crate::amd::Caveat;
use crate::amd::syntax::cursor::Parsed;
use crate::amd::syntax::{Parser, Reason};
use crate::db::Form;
use crate::db::assembler::RuleKind;
use crate::db::operand::{Bit, Operand, Syntax};

impl Parser<'_> {
    pub fn vcc(&mut self, operand: &'static Operand, form: &Form) -> Parsed {
        let word = self.cursor.peek_word();
        // In `v_cmp_eq_u32 vcc_lo, v0`, VCC is the first source.
        let is_source = std::ptr::eq(operand, &*form.signature().operands[0]) && !self.has_all_operands(form);
        let is_named = match word {
            _ if is_source => false,
            _ if Some(word) == self.dialect.special_name(VCC, self.dialect.mask_dwords()) => {
                self.cursor.word();
                true
            }
            "vcc" | "vcc_lo" => return Err(self.cursor.problem(Reason::OtherWave { code: VCC })),
            _ => self.cursor.starts_substitution() && self.has_all_operands(form) && self.cursor.eat_substitution(),
        };
        let was_named = *self.names_vcc.get_or_insert(is_named);
        match is_named {
            true if was_named => Ok(()),
            false if !was_named && self.allows(RuleKind::Optional, &operand.name) && !self.has_all_operands(form) => {
                Ok(())
            }
            true => Err(self.fail(Reason::Said("name VCC both as the carry out and as the carry in, or as neither"))),
            false if self.cursor.at_end_of_operation() => Err(self.cursor.problem(Reason::Missing(operand))),
            false => Err(self.cursor.problem(Reason::Expected(operand))),
        }
    }

    /// Whether the line has enough commas for VCC to be among its operands.
    fn has_all_operands(&self, form: &Form) -> bool {
        let operands = form.signature().operands.len() - self.modifiers.len();
        self.cursor.has_commas(operands - 1)
    }

    pub fn export_source(&mut self, operand: &'static Operand) -> Parsed {
        let Syntax::ExportSource { enable, compressed, packed } = operand.syntax else { return Ok(()) };
        let first = match self.cursor.peek_word() {
            "off" => None,
            _ => Some(self.exported_vgpr(operand)?),
        };
        if first.is_none() {
            self.cursor.word();
        }
        let is_compressed =
            compressed != Bit::Absent && self.cursor.rest().split([' ', '\t', ',']).any(|word| word == "compr");
        // A compressed export has two registers, each named twice. LLVM reads only the first of each pair.
        if let Bit::At(position) = enable
            && is_compressed
            && position % 2 == 1
        {
            let earlier = self.words.is_set(Bit::At(position - 1)).then(|| self.words.get(&packed));
            self.caveat = self.caveat.or((earlier != first).then_some(Caveat::DroppedSource));
            return self.put(&enable.into(), earlier.is_some().into());
        }
        let Some(first) = first else { return Ok(()) };
        self.put(&enable.into(), 1)?;
        self.put(if is_compressed { &packed } else { &operand.bits }, first)
    }

    fn exported_vgpr(&mut self, operand: &'static Operand) -> Parsed<u32> {
        match self.source(operand)? {
            WrittenSource::Vector { is_agpr: false, first: first @ 0..256, dwords: 1, high: None } => Ok(first),
            WrittenSource::Open { file: None | Some(NumberedFile::Vgpr), dwords: None | Some(1), high: None } => Ok(0),
            _ => Err(self.fail(Reason::Expected(operand))),
        }
    }
}
