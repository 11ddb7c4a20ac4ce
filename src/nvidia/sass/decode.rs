//! One instruction: its form, and its text as NVIDIA's tools print it.

use super::Control;
use super::grammar::{TextStep, walk};
use crate::db::sass::{SassFamily, SassForm};
use crate::db::sass_bits::{Asked, SassField, SassMask, ones};
use crate::db::{EntryId, TargetSet, db};
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct SassInstruction {
    pub family: &'static SassFamily,
    pub form: &'static SassForm,
    pub bits: u128,
    pub address: u64,
    /// `None` for a 64-bit instruction that came without the control word of its group.
    pub control: Option<Control>,
    /// The bits whose values no instruction has.
    objection: u128,
}

/// A field's part of an instruction's text.
pub struct FilledHole {
    pub field: &'static SassField,
    pub place: Range<usize>,
}

/// The forms of an opcode on any of some targets.
pub fn forms_of(id: EntryId, targets: TargetSet) -> impl Iterator<Item = (&'static SassFamily, &'static SassForm)> {
    let families = db().sass.families.iter().filter(move |family| family.targets.overlaps(targets));
    let forms = families.flat_map(|family| family.forms.iter().map(move |form| (family, form)));
    forms.filter(move |(_, form)| form.entry == id && form.targets.overlaps(targets))
}

impl SassFamily {
    /// `None` if no opcode has these bits on any of the targets. `control` is that of its group, before Volta.
    pub fn decode(
        &'static self,
        bits: u128,
        address: u64,
        control: Option<Control>,
        targets: TargetSet,
    ) -> Option<SassInstruction> {
        let mut first = None;
        for form in self.forms_with(bits).filter(|form| form.targets.overlaps(targets)) {
            let instruction = self.instruction(form, bits, address, control);
            if instruction.has_text() {
                return Some(instruction);
            }
            first = first.or(Some(instruction));
        }
        first
    }

    fn forms_with(&'static self, bits: u128) -> impl Iterator<Item = &'static SassForm> {
        let mut forms = &self.forms[..];
        if self.size == 128 {
            let opcode = bits as u16 & 0xfff;
            forms = &forms[forms.partition_point(|form| form.opcode < opcode)..];
            forms = &forms[..forms.iter().take_while(|form| form.opcode == opcode).count()];
        }
        forms.iter().filter(move |form| bits & *form.mask == form.value)
    }

    /// A word of a form: from compiled code if any has it.
    pub fn example(&'static self, form: &'static SassForm) -> SassInstruction {
        self.of_word(form, form.grammar().example.into(), 0)
    }

    /// A word has the control bits where a 128-bit instruction has them, whatever its own size.
    pub(super) fn of_word(&'static self, form: &'static SassForm, word: u128, address: u64) -> SassInstruction {
        let bits = word & ones(self.size.into());
        self.instruction(form, bits, address, Some(Control::of_high_half((word >> 64) as u64)))
    }

    fn instruction(
        &'static self,
        form: &'static SassForm,
        bits: u128,
        address: u64,
        control: Option<Control>,
    ) -> SassInstruction {
        let control = if self.size == 128 { Some(Control::of_high_half((bits >> 64) as u64)) } else { control };
        let instruction = SassInstruction { family: self, form, bits, address, control, objection: 0 };
        SassInstruction { objection: form.grammar().objection(instruction.word()), ..instruction }
    }

    pub(super) fn words(&self, bits: u128) -> Vec<u32> {
        (0..self.size / 32).map(|index| (bits >> (32 * index)) as u32).collect()
    }

    /// The name of its format, in JSON.
    pub fn format(&self) -> &'static str {
        if self.size == 64 { "SASS64" } else { "SASS128" }
    }
}

impl SassForm {
    /// As integers in hex.
    pub fn mask_and_match(&self, family: &SassFamily) -> [String; 2] {
        let digits = usize::from(family.size / 4);
        [*self.mask, self.value].map(|bits| format!("0x{:0digits$x}", bits.to_native()))
    }
}

impl SassInstruction {
    /// Its bits, with the control bits where a 128-bit instruction has them.
    pub fn word(&self) -> u128 {
        let control = self.control.unwrap_or(Control::PLAIN).bits();
        if self.family.size == 128 { self.bits } else { self.bits | u128::from(control) << Control::LOW }
    }

    /// Whether `nvdisasm` takes it, so that its text is whole.
    pub fn is_complete(&self) -> bool {
        self.objection == 0
    }

    /// Illegal control bits leave the modifiers and the operands as they are.
    pub(super) fn has_text(&self) -> bool {
        self.objection & !Control::MASK == 0
    }

    /// The bits whose values no instruction has, alone or together.
    pub fn refused_bits(&self) -> Option<SassMask> {
        (!self.is_complete()).then(|| SassMask::new(self.objection))
    }

    /// Whether a compiler would write it so: random bits seldom pass for that.
    pub(super) fn is_usual(&self) -> bool {
        let grammar = self.form.grammar();
        let Some(usual) = grammar.usual.as_ref().filter(|_| self.is_complete()) else { return false };
        // Nearly any 64 bits have a text, so there the modifiers must be close to the commonest.
        let distance = || {
            let mut modifiers = 0;
            walk(&grammar.text, self.bits, &mut |step| match step {
                TextStep::Choice(choice) if choice.test.asks == Asked::Value => modifiers |= choice.test.mask.bits(),
                _ => {}
            });
            ((self.bits ^ grammar.example.to_native()) & modifiers & !Control::MASK).count_ones()
        };
        if self.family.size == 64 && (grammar.seen.is_empty() || distance() > 1) {
            return false;
        }
        let hidden: u128 = self.hidden_fields().iter().fold(0, |bits, field| bits | field.mask.bits());
        (self.bits ^ usual.to_native()) & !(grammar.listed_bits(self.word()) | hidden | Control::MASK) == 0
    }

    /// The targets on which its bits have this text. Chips of one family differ in some forms.
    pub fn targets(&self) -> TargetSet {
        let text = std::cell::LazyCell::new(|| self.text());
        let is_alike = |&form: &&'static SassForm| {
            std::ptr::eq(form, self.form)
                || self.family.instruction(form, self.bits, self.address, self.control).text() == *text
        };
        self.family.forms_with(self.bits).filter(is_alike).map(|form| *form.targets).collect()
    }

    pub fn words(&self) -> Vec<u32> {
        self.family.words(self.bits)
    }

    /// The page of its opcode.
    pub fn entry(&self) -> EntryId {
        self.form.entry
    }

    /// It ends in `...` unless it [is complete](Self::is_complete).
    pub fn text(&self) -> String {
        self.print(|_| {})
    }

    pub fn pieces(&self) -> (String, Vec<FilledHole>) {
        let mut pieces = Vec::new();
        (self.print(|piece| pieces.push(piece)), pieces)
    }

    fn print(&self, mut note: impl FnMut(FilledHole)) -> String {
        let (word, next) = (self.word(), self.address.wrapping_add((self.family.size / 8).into()));
        let (mut text, mut has_operand, mut parts) = (String::with_capacity(64), false, &self.form.grammar().text[..]);
        if !self.has_text() {
            // Bits that are not understood can change any operand, so only the guard is sure.
            parts = &parts[..usize::from(matches!(parts[0].step(), TextStep::Choice(_)))];
        }
        walk(parts, word, &mut |step| match step {
            TextStep::Literal(literal) => match literal.split_once(',').filter(|_| !has_operand) {
                Some((before, after)) => {
                    text.extend([before, after]);
                    has_operand = true;
                }
                None => text += literal,
            },
            TextStep::Field(field) => {
                let start = text.len();
                field.print(word, next, &mut text);
                note(FilledHole { field, place: start..text.len() });
            }
            TextStep::Choice(_) | TextStep::Unnamed => {}
        });
        if !self.is_complete() {
            text.extend([if self.has_text() { "" } else { self.form.name() }, " ..."]);
        }
        text
    }
}
