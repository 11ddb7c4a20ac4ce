//! One instruction: its opcode, its guard, and as much of its text as the samples support.

use super::Control;
use crate::db::sass::{Guard, Samples, SassFamily, SassField, SassForm, SassSyntax, SassText, Template};
use crate::db::{EntryId, Isa, Kind, TargetSet, db};
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct SassInstruction {
    pub family: &'static SassFamily,
    pub form: &'static SassForm,
    /// `None` if no sample had these modifier bits.
    template: Option<&'static Template>,
    pub bits: u128,
    pub address: u64,
    /// `None` for a 64-bit instruction that came without the control word of its group.
    pub control: Option<Control>,
}

/// A field's part of an instruction's text.
pub struct FilledHole {
    pub field: &'static SassField,
    pub place: Range<usize>,
}

/// The forms of an opcode on any of some targets.
pub fn forms_of(id: EntryId, targets: TargetSet) -> impl Iterator<Item = (&'static SassFamily, &'static SassForm)> {
    let entry = id.get();
    let is_opcode = (entry.isa, entry.kind) == (Isa::Sass, Kind::Instruction);
    let families = db().sass.iter().filter(move |family| is_opcode && family.targets.overlaps(targets));
    let forms = families.flat_map(|family| family.forms.iter().map(move |form| (family, form)));
    forms.filter(move |(_, form)| form.name == entry.name && form.targets.overlaps(targets & *entry.targets))
}

impl SassFamily {
    /// `None` if no opcode is known to have these bits on any of the targets.
    pub fn decode(&'static self, bits: u128, address: u64, targets: TargetSet) -> Option<SassInstruction> {
        let is_it = |form: &&SassForm| bits & *form.mask == form.value && form.targets.overlaps(targets);
        Some(self.instruction(self.forms.iter().find(is_it)?, bits, address))
    }

    /// A sample of a form, with the text that NVIDIA's tools gave it.
    pub fn example(&'static self, form: &'static SassForm) -> Option<(SassInstruction, &'static str)> {
        let example = form.samples().example.as_ref()?;
        Some((self.instruction(form, example.bits.into(), example.address.into()), &example.text))
    }

    /// The bits of an opcode that no sample shows, without a guard.
    pub fn bare(&'static self, form: &'static SassForm) -> SassInstruction {
        let always = if form.guard == Guard::None { 0 } else { 7 << self.guard_low };
        self.instruction(form, form.value.to_native() | always, 0)
    }

    fn instruction(&'static self, form: &'static SassForm, bits: u128, address: u64) -> SassInstruction {
        let fits = |template: &&Template| bits & template.mask == template.value && self.holds(&template.text, bits);
        let control = (self.size == 128).then(|| Control::of_high_half((bits >> 64) as u64));
        SassInstruction {
            family: self,
            form,
            template: form.samples().templates.iter().find(fits),
            bits,
            address,
            control,
        }
    }

    fn holds(&self, text: &SassText, bits: u128) -> bool {
        text.holes.iter().all(|hole| !hole.refuses_null || self.fields[usize::from(hole.field)].signed(bits) != -1)
    }

    /// The name of its format, in JSON.
    pub fn format(&self) -> &'static str {
        if self.size == 64 { "SASS64" } else { "SASS128" }
    }
}

impl SassForm {
    fn samples(&self) -> &'static Samples {
        &db().sass_samples[usize::from(self.samples.to_native())]
    }

    /// Its opcode bits as a number: the lowest 12, or the highest 16 of a 64-bit instruction.
    pub fn opcode(&self) -> u32 {
        let value = self.value.to_native();
        (if self.mask.to_native() & 1 == 1 { value & 0xfff } else { value >> 48 }) as u32
    }

    /// Such as `0x823:RIR`: its opcode, and whether each source is a register, a uniform one, an immediate or a constant.
    pub fn label(&'static self, family: &'static SassFamily) -> String {
        let pieces = family.example(self).map_or(Vec::new(), |(example, _)| example.pieces().1);
        let letter = |piece: &FilledHole| match piece.field.syntax {
            _ if matches!(piece.field.name.as_str(), "Rd" | "URd") => None,
            SassSyntax::Register => Some('R'),
            SassSyntax::Uniform => Some('U'),
            SassSyntax::Bank => Some('C'),
            SassSyntax::Unsigned
            | SassSyntax::Signed
            | SassSyntax::F16
            | SassSyntax::Bf16
            | SassSyntax::F32
            | SassSyntax::F64 => Some('I'),
            _ => None,
        };
        let sources: String = pieces.iter().filter_map(letter).collect();
        format!("{:#05x}{}{sources}", self.opcode(), if sources.is_empty() { "" } else { ":" })
    }

    /// As integers in hex.
    pub fn mask_and_match(&self, family: &SassFamily) -> [String; 2] {
        let digits = usize::from(family.size / 4);
        [*self.mask, self.value].map(|bits| format!("0x{:0digits$x}", bits.to_native()))
    }
}

impl SassField {
    fn width(&self) -> u8 {
        self.shift + self.runs.iter().map(|run| run.1).sum::<u8>()
    }

    fn unsigned(&self, bits: u128) -> u128 {
        self.runs.iter().rev().fold(0, |value, run| value << run.1 | bits >> run.0 & ((1 << run.1) - 1)) << self.shift
    }

    fn signed(&self, bits: u128) -> i128 {
        (self.unsigned(bits) as i128) << (128 - self.width()) >> (128 - self.width())
    }

    /// `next` is the address of the next instruction.
    fn text(&self, bits: u128, next: u64) -> String {
        let (unsigned, signed) = (self.unsigned(bits), self.signed(bits));
        let register =
            |prefix, null| if signed == -1 { format!("{prefix}{null}") } else { format!("{prefix}{unsigned}") };
        let hex = |number: i128| format!("{}{:#x}", if number < 0 { "-" } else { "" }, number.abs());
        let flag = |symbol: &str| symbol.repeat(unsigned as usize);
        match self.syntax {
            SassSyntax::Register => register("R", 'Z'),
            SassSyntax::Uniform => register("UR", 'Z'),
            SassSyntax::Predicate => register("P", 'T'),
            SassSyntax::UniformPredicate => register("UP", 'T'),
            SassSyntax::Barrier => format!("B{unsigned}"),
            SassSyntax::Bank | SassSyntax::Unsigned => format!("{unsigned:#x}"),
            SassSyntax::Constant | SassSyntax::Offset | SassSyntax::Signed => hex(signed),
            SassSyntax::Target => hex(signed + i128::from(next)),
            SassSyntax::F16 => float(half::f16::from_bits(unsigned as u16).to_f32()),
            SassSyntax::Bf16 => float(half::bf16::from_bits(unsigned as u16).to_f32()),
            SassSyntax::F32 => float(f32::from_bits(unsigned as u32)),
            SassSyntax::F64 => float(f64::from_bits(unsigned as u64)),
            SassSyntax::Negate => flag("-"),
            SassSyntax::Absolute => flag("|"),
            SassSyntax::Not => flag("!"),
        }
    }
}

/// With the fewest digits that give the same number.
fn float(number: impl Into<f64> + std::fmt::Debug + Copy) -> String {
    let wide: f64 = number.into();
    let sign = if wide.is_sign_negative() { '-' } else { '+' };
    match () {
        () if wide.is_nan() => format!("{sign}{}NAN", if wide.to_bits() >> 51 & 1 == 1 { 'Q' } else { 'S' }),
        () if wide.is_infinite() => format!("{sign}INF"),
        () => format!("{number:?}").trim_end_matches(".0").into(),
    }
}

impl SassInstruction {
    /// Whether its text has all its modifiers and operands.
    pub fn is_complete(&self) -> bool {
        self.template.is_some()
    }

    pub(super) fn with(self, control: Option<Control>) -> Self {
        Self { control, ..self }
    }

    pub fn words(&self) -> Vec<u32> {
        (0..self.family.size / 32).map(|index| (self.bits >> (32 * index)) as u32).collect()
    }

    /// The page of its opcode.
    pub fn entry(&self) -> Option<EntryId> {
        let is_it = |id: &EntryId| id.get().isa == Isa::Sass && id.get().name == self.form.name;
        EntryId::named(&self.form.name.to_lowercase())
            .filter(is_it)
            .find(|id| id.get().targets.overlaps(*self.form.targets))
    }

    /// The predicate of its guard, and whether that is inverted. `None` if the opcode has no guard.
    pub(super) fn guard(&self) -> Option<(String, bool)> {
        let prefix = match self.form.guard {
            Guard::None => return None,
            Guard::Predicate => "P",
            Guard::Uniform => "UP",
        };
        let bits = self.bits >> self.family.guard_low;
        Some((if bits & 7 == 7 { format!("{prefix}T") } else { format!("{prefix}{}", bits & 7) }, bits & 8 != 0))
    }

    /// It ends in `...` unless it [is complete](Self::is_complete).
    pub fn text(&self) -> String {
        self.pieces().0
    }

    pub fn pieces(&self) -> (String, Vec<FilledHole>) {
        let guard = self.guard().filter(|(predicate, is_inverted)| *is_inverted || !predicate.ends_with('T'));
        let guard =
            guard.map(|(predicate, is_inverted)| format!("@{}{predicate} ", if is_inverted { "!" } else { "" }));
        let (mut text, mut pieces) = (guard.unwrap_or_default() + &self.form.name, Vec::new());
        if let Some(template) = self.template {
            self.fill(&template.text, &mut text, &mut pieces);
        } else {
            for operand in self.form.samples().common.iter().filter(|operand| self.family.holds(operand, self.bits)) {
                text += if pieces.is_empty() { " " } else { ", " };
                self.fill(operand, &mut text, &mut pieces);
            }
            text += " ...";
        }
        (text, pieces)
    }

    fn fill(&self, SassText { literal, holes }: &SassText, text: &mut String, pieces: &mut Vec<FilledHole>) {
        let mut end = 0;
        for hole in holes.iter() {
            *text += &literal[end..hole.offset.into()];
            end = hole.offset.into();
            let (field, start) = (&self.family.fields[usize::from(hole.field)], text.len());
            let is_offset = matches!(field.syntax, SassSyntax::Offset | SassSyntax::Constant) && text.ends_with('+');
            if is_offset && field.unsigned(self.bits) == 0 {
                // Listings leave out `+0x0`.
                text.pop();
            } else {
                *text += &field.text(self.bits, self.address.wrapping_add((self.family.size / 8).into()));
            }
            pieces.push(FilledHole { field, place: start.min(text.len())..text.len() });
        }
        *text += &literal[end..];
    }
}
