//! Makes an [`Instruction`] of AMD's words: each operand's value comes from its bits, never from its text.

use super::syntax::{FIRST_VGPR, VCC};
use super::{Assembled, Dialect, Encoded, PrintedOperand, Unresolved};
use crate::db::operand::{Access, Operand, Register, Syntax, Table};
use crate::db::{EntryId, Form, Kind, MsbSource, db};
use crate::instruction::{Instruction, RegisterHalf, Registers, TypedOperand, Value};
use std::ops::Range;

/// The two top bits that a mode of the wave adds to the VGPR numbers of each of four operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VgprMsb(pub u8);

impl Encoded {
    /// The entry of its operation, or of the X half of a pair.
    pub fn entry(&self) -> Option<EntryId> {
        self.entry_of(self.form)
    }

    /// The entry of the Y half of a pair.
    pub fn partner(&self) -> Option<EntryId> {
        self.entry_of(self.second?)
    }

    fn entry_of(&self, form: &Form) -> Option<EntryId> {
        EntryId::of_form(form, self.dialect.target)
    }

    /// The bits of the operand or modifier that has this name.
    pub fn stored(&self, name: &str) -> Option<u32> {
        let operand = self.form.signature().operands().find(|operand| operand.name == name)?;
        Some(self.words.get(&operand.bits))
    }

    pub fn takes_register(&self, name: &str) -> bool {
        let mut operands = self.forms().flat_map(|form| form.signature().operands());
        operands.any(|operand| {
            operand.name == name
                && matches!(
                    operand.syntax,
                    Syntax::Register(_) | Syntax::ImageData(_) | Syntax::ImageAddress(_) | Syntax::ExportSource { .. }
                )
        })
    }

    pub fn instruction(&self, msb: VgprMsb) -> Option<Instruction> {
        let (text, pieces) = self.pieces();
        let spans = pieces.iter().map(|piece| piece.place.clone()).collect();
        self.lift(text, &pieces, spans, msb)
    }

    fn lift(
        &self,
        text: String,
        pieces: &[PrintedOperand],
        spans: Vec<Range<usize>>,
        msb: VgprMsb,
    ) -> Option<Instruction> {
        let entry = self.entry()?;
        let (mut operands, mut implicit) =
            (Vec::with_capacity(pieces.iter().filter(|piece| !piece.place.is_empty()).count()), self.implicit_state());
        for (piece, span) in pieces.iter().zip(spans) {
            let (name, access) = (piece.operand.name.as_str(), Some(piece.operand.access));
            let operand = TypedOperand { name, span, access, value: self.value(piece, msb) };
            if operand.span.is_empty() {
                implicit.extend(operand.registers().iter().map(|registers| (piece.operand.access, registers.clone())));
            } else {
                operands.push(operand);
            }
        }
        let (partner, words, flow) = (self.partner(), self.words().into(), entry.flow(&[]));
        Some(Instruction { entry, partner, text, words, operands, implicit, flow, is_guarded: false })
    }

    /// State that only some forms of an encoding touch counts as touched.
    pub fn implicit_state(&self) -> Vec<(Access, Registers)> {
        let traits = self.forms().map(|form| &form.encoding().traits);
        let lists = traits.flat_map(|traits| [(Access::In, &traits.reads), (Access::Out, &traits.writes)]);
        let state = |name: &'static str| {
            let name = name.trim_end_matches('?');
            let page = EntryId::find(&name.to_lowercase(), Kind::Register, self.dialect.target);
            let name = page.map_or(name, |page| &page.get().name);
            let is_pair = self.dialect.value_of(Table::ScalarPair, name).is_some();
            let is_mask = matches!(name, "exec" | "vcc");
            Registers::new(name, 0, if is_mask { self.dialect.mask_dwords() } else { 1 + u32::from(is_pair) })
        };
        lists.flat_map(|(access, names)| names.split_whitespace().map(move |name| (access, state(name)))).collect()
    }

    pub fn value(&self, piece: &PrintedOperand, msb: VgprMsb) -> Value {
        let (operand, words) = (piece.operand, &self.words);
        let stored = words.get(&operand.bits);
        let vectors = |register: &Register, first, count| self.vectors(register, first, count, msb.base(piece));
        match &operand.syntax {
            Syntax::Register(register) => {
                let count = register.size.dwords(&self.dialect, words);
                match register.code(words, stored) {
                    code @ FIRST_VGPR.. => Value::Registers(vec![vectors(register, code - FIRST_VGPR, count)]),
                    code => match register.constant_of(code, self.literal(piece.form)) {
                        Some(bits) => Value::Constant(bits),
                        None => Value::Registers(self.dialect.scalars(code, count).into_iter().collect()),
                    },
                }
            }
            Syntax::Vcc => {
                Value::Registers(self.dialect.scalars(VCC, self.dialect.mask_dwords()).into_iter().collect())
            }
            Syntax::Literal(_) => Value::Constant(self.literal(piece.form)),
            Syntax::Immediate(number) if number.branch => Value::Distance(4 + 4 * i64::from(stored as i16)),
            Syntax::Immediate(number) if number.signed => {
                let unused = 64 - operand.bits.width();
                Value::Constant((i64::from(stored) << unused >> unused) as u64)
            }
            Syntax::Immediate(_) => Value::Constant(stored.into()),
            Syntax::ExportSource { enable, compressed, packed } if words.is_set(*enable) => {
                let first = if words.is_set(*compressed) { words.get(packed) } else { stored };
                Value::Registers(vec![Registers::new("v", first, 1)])
            }
            Syntax::ImageData(data) => Value::Registers(vec![vectors(&data.register, stored, data.dwords(words))]),
            Syntax::ImageAddress(address) => {
                let slots = address.used_slots(words).into_iter().flatten();
                Value::Registers(
                    slots.map(|(slot, count)| vectors(&address.register, words.field(slot, 8), count)).collect(),
                )
            }
            _ => Value::Setting(&operand.name, stored),
        }
    }

    pub(super) fn literal(&self, form: &Form) -> u64 {
        let words = self.words().iter().skip(form.signature().literal_word.into());
        words.rev().fold(0, |value, &word| value << 32 | u64::from(word))
    }

    fn vectors(&self, register: &Register, stored: u32, count: u32, base: u32) -> Registers {
        let (file, first, is_high) = register.vector_place(&self.words, stored);
        let half = if is_high { RegisterHalf::High } else { RegisterHalf::Low };
        Registers { half: register.accepts.halves.then_some(half), ..Registers::new(file, base + first, count) }
    }

    /// The top bits of VGPR numbers after this instruction, if it sets them.
    pub fn msb_after(&self, before: VgprMsb) -> Option<VgprMsb> {
        /// Where MODE keeps them, with the destination's pair lowest and not highest.
        const IN_MODE: u32 = 12;
        let source = self.entry()?.msb_source(self.dialect.target)?;
        let mut values = self.form.signature().operands().map(|operand| self.words.get(&operand.bits));
        let first = values.next()?;
        if source == MsbSource::Operand {
            return Some(VgprMsb(first as u8));
        }
        let (register, offset, size) = (first & 63, first >> 6 & 31, (first >> 11) + 1);
        if Some(register) != self.dialect.value_of(Table::Hwreg, "hw_reg_mode") {
            return None;
        }
        let mut mode = values.next()?;
        if source == MsbSource::Mode {
            let written = (u32::MAX >> (32 - size)) << offset;
            mode = mode << offset & written | u32::from(before.0.rotate_left(2)) << IN_MODE & !written;
        }
        Some(VgprMsb(((mode >> IN_MODE) as u8).rotate_right(2)))
    }
}

impl Assembled {
    /// `line` is what was assembled. Without a value for each of its symbols, the instruction has no words.
    pub fn instruction(&self, line: &str, msb: VgprMsb) -> Option<Instruction> {
        let mut instruction = self.encoded.lift(line.into(), &self.encoded.pieces().1, self.places.clone(), msb)?;
        for (place, unresolved) in &self.open {
            instruction.words.clear();
            for operand in instruction.operands.iter_mut().filter(|operand| operand.span.contains(&place.start)) {
                let name = line[place.clone()].split('@').next().unwrap_or_default();
                operand.value =
                    if *unresolved == Unresolved::Placeholder { Value::Unknown } else { Value::Name(name.into()) };
            }
        }
        Some(instruction)
    }
}

impl VgprMsb {
    /// What it adds to the number of an operand's VGPR.
    fn base(self, piece: &PrintedOperand) -> u32 {
        let format = &piece.form.encoding().layout().format;
        let mut pairs = db().machines.msb_pairs.iter();
        let Some(row) =
            pairs.find(|row| self.0 != 0 && row.operand == piece.operand.name && row.formats.contains(format))
        else {
            return 0;
        };
        let mut earlier = piece.form.signature().operands().take_while(|other| !std::ptr::eq(*other, piece.operand));
        let follows_literal = earlier.any(|other: &Operand| matches!(other.syntax, Syntax::Literal(_)));
        256 * u32::from(self.0 >> (2 * (row.pair + u8::from(follows_literal))) & 3)
    }
}

impl Dialect {
    /// The registers that a scalar operand code names. `null` names none.
    fn scalars(&self, code: u32, count: u32) -> Option<Registers> {
        if let Some((file, codes)) = self.scalar_files().into_iter().find(|(_, codes)| codes.contains(&code)) {
            return Some(Registers::new(file, code - codes.start, count));
        }
        let single = self.name_of(Table::ScalarOperand, code).filter(|name| *name != "null")?;
        match (single.strip_suffix("_lo"), single.strip_suffix("_hi")) {
            (Some(pair), _) => Some(Registers::new(pair, 0, count)),
            (_, Some(pair)) => Some(Registers::new(pair, 1, 1)),
            _ => Some(Registers::new(single.trim_start_matches("src_"), 0, 1)),
        }
    }
}
