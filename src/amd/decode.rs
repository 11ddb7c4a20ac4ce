//! Machine code to text.

use super::syntax::{Fault, Printer};
use super::{Caveat, Dialect, Words};
use crate::db::operand::Operand;
use crate::db::{Form, Half, Layout, PREFIX_BITS, db};
use std::fmt;
use std::ops::Range;

/// Words that are valid in a dialect.
#[derive(Clone, Copy)]
pub struct Encoded {
    pub dialect: Dialect,
    pub form: &'static Form,
    /// The Y half of a dual-issue instruction, whose X half is `form`.
    pub second: Option<&'static Form>,
    /// Why it is doubtful, though LLVM takes it.
    pub caveat: Option<Caveat>,
    pub(super) words: Words,
    pub(super) dwords: u8,
    /// LLVM prints `v_nop` for each of its encodings, but an example must lead back to its own bits.
    pub(super) added_suffix: &'static str,
}

/// Words that are no instruction in a dialect.
#[derive(Clone, Copy)]
pub struct Invalid {
    pub dialect: Dialect,
    /// The format that they are in, if any.
    pub layout: Option<&'static Layout>,
    pub rejection: Rejection,
    pub(super) words: Words,
    /// How many of `words` there were.
    available: u8,
}

#[derive(Clone, Copy)]
pub enum Rejection {
    NoFormat,
    NoOpcode,
    /// The code ends inside the instruction.
    CutOff {
        missing: u8,
    },
    /// The opcode is the form's, but a bit that the form fixes differs.
    ConstantBits(&'static Form),
    /// The opcode needs the other wave size.
    OtherWave(&'static Form),
    Operand(&'static Form, &'static Operand, Fault),
}

impl Dialect {
    /// Decodes the instruction at the start of `code`, and appends its text. On failure `text` stays as it was.
    pub fn decode_into(&self, code: &[u32], text: &mut String) -> Result<Encoded, Invalid> {
        let words = Words::at(code);
        let head = words.head();
        let candidates = self.candidates(words.0[0]);
        let matching = || candidates.clone().filter(|form| head & form.mask() == form.value() && self.has(form));
        let start = text.len();
        let mut rejection = None;
        for form in matching() {
            let second = match form.signature().half.as_ref() {
                None => None,
                Some(Half::Y) => continue,
                Some(Half::X) => match matching().find(|form| form.signature().half.as_ref() == Some(&Half::Y)) {
                    None => continue,
                    second => second,
                },
            };
            let mut instruction =
                Encoded { dialect: *self, form, second, caveat: None, words, dwords: 0, added_suffix: "" };
            let printed = instruction.print(text, |_, _, _| ());
            let failure = match (printed, usize::from(instruction.dwords).saturating_sub(code.len())) {
                (Ok(()), 0) => return Ok(instruction),
                (Err(rejection), 0) => rejection,
                (_, missing) => Rejection::CutOff { missing: missing as u8 },
            };
            text.truncate(start);
            rejection = rejection.or(Some(failure));
        }
        Err(self.diagnose(code, rejection))
    }

    pub fn decode(&self, code: &[u32]) -> Result<Encoded, Invalid> {
        self.decode_into(code, &mut String::new())
    }

    /// The forms of this generation that have the word's format and opcode, and a few more.
    #[inline(always)]
    fn candidates(&self, word: u32) -> impl Iterator<Item = &'static Form> + Clone + use<> {
        let index = &db().amd.decode_indexes[usize::from(self.target.get().generation)];
        let group = &index.groups[(word >> (32 - PREFIX_BITS)) as usize];
        let slot = Words::at(&[word]).field(group.run.low, group.run.width) as usize;
        group.forms[group.slots[slot].to_native().into()..group.slots[slot + 1].to_native().into()].iter()
    }

    #[cold]
    fn diagnose(&self, code: &[u32], rejection: Option<Rejection>) -> Invalid {
        let words = Words::at(code);
        let is_present = |low: u8| usize::from(low / 32) < code.len();
        let identifying_bits = |layout: &Layout| {
            let mut constants = layout.fields.iter().filter(|field| is_present(field.low));
            constants.try_fold(0, |count, field| match field.value.as_ref() {
                Some(value) => (*value == words.field(field.low, field.width)).then_some(count + field.width),
                None => Some(count),
            })
        };
        let has_opcode = |form: &&Form| {
            let layout = form.encoding().layout();
            let mut opcode = layout.fields.iter().filter(|field| is_present(field.low) && field.is_opcode_of(form));
            let expected = Words::from(form.value());
            identifying_bits(layout).is_some()
                && opcode.all(|field| expected.field(field.low, field.width) == words.field(field.low, field.width))
        };
        let distance = |form: &&Form| ((words.head() ^ form.value()) & form.mask()).count_ones();
        let known =
            self.candidates(words.0[0]).filter(|form| form.encoding().targets.contains(self.target)).filter(has_opcode);
        // Of a dual-issue pair, one half may match and the other not.
        let nearest = known
            .filter(|form| distance(form) > 0 || !self.has(form))
            .min_by_key(|form| (distance(form), form.signature().dwords));
        let layouts =
            db().amd.layouts.iter().filter(|layout| layout.targets.contains(self.target) && layout.parts.len() == 1);
        let by_format = layouts
            .rev()
            .filter(|layout| identifying_bits(layout).is_some())
            .max_by_key(|layout| identifying_bits(layout));

        let (layout, rejection) = match (rejection, nearest) {
            (Some(rejection @ Rejection::Operand(form, ..)), _) => (Some(form.encoding().layout()), rejection),
            (Some(rejection), _) => (by_format, rejection),
            (None, Some(form)) => {
                let rejection = match usize::from(form.signature().dwords).saturating_sub(code.len()) {
                    0 if distance(&form) == 0 => Rejection::OtherWave(form),
                    0 => Rejection::ConstantBits(form),
                    missing => Rejection::CutOff { missing: missing as u8 },
                };
                (Some(form.encoding().layout()), rejection)
            }
            (None, None) => (by_format, if by_format.is_some() { Rejection::NoOpcode } else { Rejection::NoFormat }),
        };
        Invalid { dialect: *self, layout, rejection, words, available: code.len().min(words.0.len()) as u8 }
    }
}

impl Encoded {
    pub fn words(&self) -> &[u32] {
        &self.words.0[..self.dwords.into()]
    }

    /// Its one form, or the two halves.
    pub fn forms(&self) -> impl Iterator<Item = &'static Form> + use<> {
        [Some(self.form), self.second].into_iter().flatten()
    }

    pub fn text(&self) -> String {
        self.text_with(|_, _, _| ())
    }

    /// Its text, telling `visit` where each operand stands in it.
    pub(super) fn text_with(mut self, visit: impl FnMut(&'static Form, &'static Operand, Range<usize>)) -> String {
        let mut text = String::with_capacity(64);
        let printed = self.print(&mut text, visit);
        debug_assert!(printed.is_ok(), "{:08x?} was taken for {text} on {}", self.words(), self.dialect.target.name());
        text
    }

    /// Also finds the length, since only the operands say whether a literal follows.
    #[inline(always)]
    pub(super) fn print(
        &mut self,
        text: &mut String,
        mut visit: impl FnMut(&'static Form, &'static Operand, Range<usize>),
    ) -> Result<(), Rejection> {
        for (index, form) in self.forms().enumerate() {
            let signature = form.signature();
            self.dwords = self.dwords.max(signature.dwords);
            if index > 0 {
                text.push_str(" :: ");
            }
            text.push_str(&form.encoding().name);
            for suffix in [signature.suffix.as_str(), self.added_suffix] {
                if !suffix.is_empty() {
                    text.push_str(suffix);
                }
            }
            let mut printer = Printer::new(&self.dialect, &self.words, signature, text);
            for operand in signature.operands() {
                let place = printer.operand(operand).map_err(|fault| Rejection::Operand(form, operand, fault))?;
                visit(form, operand, place);
            }
            self.dwords = self.dwords.max(printer.dwords());
            self.caveat = self.caveat.or(printer.caveat);
        }
        Ok(())
    }
}

impl Invalid {
    /// As many words as its format has, or as there were.
    pub fn words(&self) -> &[u32] {
        &self.words.0[..self.available.min(self.layout.map_or(1, |layout| layout.dwords)).into()]
    }

    pub fn has_known_opcode(&self) -> bool {
        !matches!(self.rejection, Rejection::NoFormat | Rejection::NoOpcode)
    }

    /// With the words after them, which another target may read as part of the instruction.
    pub fn following(&self) -> &[u32] {
        &self.words.0[..self.available.into()]
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let format = self.layout.map_or("instruction", |layout| &layout.format);
        let fields = self.layout.into_iter().flat_map(|layout| layout.fields.iter());
        match self.rejection {
            Rejection::NoFormat => write!(formatter, "no format starts with these bits"),
            Rejection::NoOpcode => {
                write!(formatter, "no {format} instruction has")?;
                let opcodes = fields.filter(|field| field.is_opcode() && field.low / 32 < self.available);
                opcodes.into_iter().try_for_each(|field| {
                    write!(formatter, " {} {}", field.name, self.words.field(field.low, field.width))
                })
            }
            Rejection::CutOff { missing: 1 } => write!(formatter, "cut off: this {format} needs 1 more word"),
            Rejection::CutOff { missing } => write!(formatter, "cut off: this {format} needs {missing} more words"),
            Rejection::OtherWave(form) => {
                write!(formatter, "{} does not exist in wave{}", form.mnemonic(), self.dialect.wave as u8)
            }
            Rejection::ConstantBits(form) => {
                let position = ((self.words.head() ^ form.value()) & form.mask()).trailing_zeros() as u8;
                let place =
                    fields.into_iter().find(|field| field.contains(position)).map_or("reserved", |field| &field.name);
                write!(
                    formatter,
                    "{} needs bit {position} ({place}) to be {}",
                    form.mnemonic(),
                    form.value() >> position & 1
                )
            }
            Rejection::Operand(form, operand, Fault { value, reason }) => {
                write!(formatter, "{} cannot have {value:#x} as {}: {reason}", form.mnemonic(), operand.name)
            }
        }
    }
}

impl fmt::Debug for Invalid {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
