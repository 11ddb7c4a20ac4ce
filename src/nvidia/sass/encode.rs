//! Turns a line of SASS into its bits, with the tables that decode them.

use super::matching::{Farthest, Matcher, SPELLED_OUT, Settled};
use super::{Control, SassInstruction, SassProblem, SassReader};
use crate::db::sass::SassForm;
use crate::db::sass_bits::{SassField, SassMask, SassSyntax};
use crate::db::{EntryId, TargetSet};
use crate::english::listed;

/// On Ampere and Ada, listings name the descriptor of global memory only if this bit is set, which compilers leave clear.
const SHOWS_DESCRIPTOR: u128 = 1 << 101;
const USUAL_DESCRIPTOR: u32 = 4;
const LONGEST_LINE: usize = 400;
const CAUTIOUS: &str =
    "no control bits are given, so it stalls long, waits on every scoreboard, and raises 0 and 1 if it needs them";
const EXPECTATIONS_SHOWN: usize = 12;

/// What the text of a line does not say.
#[derive(Clone, Copy, Default)]
pub struct SassPlacement {
    /// Branches are relative to it.
    pub address: u64,
    /// Its reuse flags do not count, since the text has those.
    pub control: Option<Control>,
    /// The uniform register that holds the descriptor of global memory, which Ampere's and Ada's listings leave out.
    pub descriptor: Option<u32>,
}

impl SassReader {
    /// `edited` is the instruction that the line replaces, whose unlisted bits it keeps.
    pub fn encode(
        self,
        line: &str,
        at: SassPlacement,
        edited: Option<&SassInstruction>,
    ) -> Result<SassInstruction, SassProblem> {
        let refuse = |reason: String| Err(SassProblem::Unencodable(reason));
        if line.len() > LONGEST_LINE || !line.is_ascii() {
            return refuse(format!("a line of SASS is ASCII, and at most {LONGEST_LINE} characters long"));
        }
        let (name, line) = with_first_comma(line);
        let entries: Vec<_> = EntryId::named(&name.to_lowercase()).collect();
        let forms = self
            .family
            .forms
            .iter()
            .filter(|form| entries.contains(&form.entry) && form.targets.overlaps(self.targets));
        let forms: Vec<_> = forms.collect();
        if name.starts_with('[') {
            return refuse(format!("`{name}` is no column of control bits, as `[B0-----:R-:W2:Y:S04]` is"));
        } else if forms.is_empty() {
            return refuse(format!("no encoding of `{name}` is known on {}", self.targets));
        }

        let search = |form: &'static SassForm, farthest: Option<&mut Farthest>| {
            let grammar = form.grammar();
            let own = edited.filter(|edited| edited.form.opcode == form.opcode && edited.form.entry == form.entry);
            let usual = own.map(|own| own.bits).or(grammar.usual.as_ref().map(|usual| usual.to_native()));
            let control = at.control.unwrap_or_else(|| Control::safe(form, line.contains(".reuse")));
            let reuse = own.and_then(|own| own.control).map_or(0, |own| own.reuse);
            let control = u128::from(Control { reuse, ..control }.bits()) << Control::LOW;
            let start = usual.unwrap_or(form.value.to_native()) & !Control::MASK | control;
            let next = at.address.wrapping_add((self.family.size / 8).into());
            let mut matcher = Matcher { line: &line, next, grammar, farthest, best: None };
            matcher.search(Settled::new(start, form.mask.to_native() | Control::MASK & !Control::REUSE));
            let (cost, word) = matcher.best?;
            let rarity = (
                usual.is_none(),
                cost / SPELLED_OUT,
                own.is_none(),
                !grammar.seen.overlaps(self.targets),
                grammar.seen.is_empty(),
            );
            let assumes = self.family.of_word(form, word, at.address).hidden_descriptor().is_some();
            Some((rarity, (assumes, cost), form, word))
        };
        match forms.iter().filter_map(|form| search(form, None)).min_by_key(|(rarity, cost, ..)| (*rarity, *cost)) {
            Some(((true, ..), ..)) => refuse(format!(
                "no compiled code has shown this form of {}, so what goes into the bits that its text leaves open is not known",
                forms[0].name()
            )),
            Some((.., form, word)) => {
                let instruction = self.family.of_word(form, word, at.address);
                let number =
                    edited.and_then(SassInstruction::unlisted_descriptor).or(at.descriptor).unwrap_or(USUAL_DESCRIPTOR);
                let word = instruction.hidden_descriptor().map_or(word, |field| field.mask.put(word, number.into()));
                Ok(self.family.of_word(form, word, at.address))
            }
            None => {
                let mut farthest = Farthest::default();
                forms.iter().for_each(|form| _ = search(form, Some(&mut farthest)));
                refuse(farthest.reason(&line, at.control))
            }
        }
    }

    /// A reader for each chip among the targets, the latest first.
    pub fn of_each_chip(targets: TargetSet) -> impl Iterator<Item = Self> {
        let chips = move |reader: Self| {
            let chips: Vec<_> = reader.targets.by_chip().collect();
            chips.into_iter().rev().map(move |targets| Self { targets, ..reader })
        };
        Self::all(targets).flat_map(chips)
    }
}

/// The mnemonic, and the line as the tables write it.
fn with_first_comma(line: &str) -> (&str, String) {
    let line = line.trim_ascii().trim_end_matches([';', ' ']);
    let (guard, rest) = line.split_once(' ').filter(|_| line.starts_with('@')).unwrap_or(("", line));
    let (opcode, operands) = rest.trim_ascii().split_once(' ').unwrap_or((rest.trim_ascii(), ""));
    let comma = if operands.is_empty() { "" } else { ", " };
    // People write `[R2-0x10]`, and listings `[R2+-0x10]`.
    let mut operands = operands
        .replace(" -", " \0")
        .replace("+-", "+\0")
        .replace("[-", "[\0")
        .replace("e-", "e\0")
        .replace(",-", ",\0");
    if operands.contains('[') && !operands.starts_with('-') {
        operands = operands.replace('-', "+-");
    }
    let line = format!("{guard} {opcode}{comma}{}", operands.replace('\0', "-"));
    (opcode.split('.').next().unwrap_or_default(), line.trim_ascii_start().into())
}

impl Farthest {
    fn reason(&self, line: &str, control: Option<Control>) -> String {
        match self.refused {
            0 => {}
            bits if bits & !Control::MASK != 0 => {
                return format!("these modifiers and operands do not go together (bits {})", SassMask::new(bits));
            }
            bits => return format!("its control bits are not legal for it: {}", Control::named_in(bits, control)),
        }
        let (before, rest) = line.split_at(self.place);
        if rest.to_lowercase().starts_with(".reuse") && control.is_some_and(|control| control.yield_bit == 0) {
            return "`.reuse` needs the yield bit to be 1, which is a `-` in place of the `Y`".into();
        }
        let mut expected: Vec<_> = self.expected.iter().take(EXPECTATIONS_SHOWN).map(String::as_str).collect();
        expected.extend((self.expected.len() > EXPECTATIONS_SHOWN).then_some("others"));
        let list = if expected.is_empty() { "nothing".into() } else { listed(&expected, " or ") };
        let before = before.replacen(',', "", 1);
        let found = if rest.is_empty() { "the line ends".into() } else { format!("there is `{rest}`") };
        format!("after `{}` comes {list}, but {found}", before.trim_ascii_end())
    }
}

impl SassInstruction {
    /// The field of a descriptor that its text leaves out.
    fn hidden_descriptor(&self) -> Option<&'static SassField> {
        if self.family.size == 64 || self.form.grammar().listed_bits(self.bits) & SHOWS_DESCRIPTOR & !self.bits == 0 {
            return None;
        }
        let (text, pieces) = self.family.of_word(self.form, self.word() | SHOWS_DESCRIPTOR, self.address).pieces();
        let descriptor = pieces.into_iter().find(|piece| text[..piece.place.start].ends_with("desc["));
        descriptor.map(|piece| piece.field).filter(|_| !self.text().contains("desc["))
    }

    /// The uniform register of that descriptor.
    pub fn unlisted_descriptor(&self) -> Option<u32> {
        self.hidden_descriptor().map(|field| field.mask.get(self.bits) as u32)
    }

    /// What an encoding rests on besides its line and the instruction that it replaces.
    pub fn assumptions(&self, at: SassPlacement, edited: Option<&Self>) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(field) = self.hidden_descriptor().filter(|_| edited.and_then(Self::hidden_descriptor).is_none()) {
            let basis = if at.descriptor.is_some() { "which a line above loads" } else { "as in most compiled code" };
            let number = field.mask.get(self.bits);
            notes.push(format!(
                "its text leaves out the descriptor of global memory, which is taken to be in UR{number}, {basis}"
            ));
        }
        if edited.is_none() && self.form.grammar().seen.is_empty() {
            notes.push("no compiled code has shown this form, so the bits that its text leaves open are those of a related one".into());
        }
        if at.address == 0 && self.pieces().1.iter().any(|piece| piece.field.syntax == SassSyntax::Target) {
            notes.push("its destination is counted from the address 0".into());
        }
        if edited.is_none() && self.text().contains("NAN") {
            notes.push("its text does not give the payload of the NaN".into());
        }
        match self.control {
            _ if self.family.size == 64 => {
                notes.push("its control bits and reuse flags belong in the word before its group of three".into())
            }
            Some(_) if at.control.is_none() => notes.push(CAUTIOUS.into()),
            _ => {}
        }
        notes
    }
}
