//! Names an instruction's bits, for a diagram to paint and a table to explain.

use super::grammar::{TextStep, walk, walk_all};
use super::{Control, SassInstruction};
use crate::bits::{BitKind, FieldValue};
use crate::db::sass::{Held, SassChoice, SassPart, SassPlace};
use crate::db::sass_bits::{Asked, SassField, SassMask, SassSyntax};

/// A choice with more values has a page of its own or none.
const MOST_VALUES: usize = 16;
const UNLISTED: &str = "not in the text";

/// A field, with what it is for and the texts that its values give.
pub struct NamedBits {
    pub field: FieldValue,
    pub purpose: &'static str,
    pub values: Vec<(usize, String)>,
}

/// What a bit belongs to.
#[derive(Clone, PartialEq)]
struct Owner {
    name: &'static str,
    kind: BitKind,
    meaning: String,
    piece: Option<usize>,
    purpose: &'static str,
    /// All of its bits, which tells it from a neighbour of the same name.
    bits: u128,
    values: Vec<(usize, String)>,
}

impl Owner {
    fn new((name, purpose): (&'static str, &'static str), bits: u128, meaning: &str) -> Self {
        Self { name, kind: BitKind::Variable, meaning: meaning.into(), piece: None, purpose, bits, values: Vec::new() }
    }
}

impl SassInstruction {
    /// Every bit, from the lowest. The control bits of a 64-bit instruction follow it as bits 64 to 84.
    pub fn fields(&self) -> Vec<FieldValue> {
        self.named_bits().into_iter().map(|named| named.field).collect()
    }

    pub fn named_bits(&self) -> Vec<NamedBits> {
        let (word, owners) = (self.word(), self.owners());
        let unused = Owner { kind: BitKind::Unused, ..Owner::new(("", ""), 0, "") };
        // `nvdisasm` passes over a bit that has no owner. If it is set, it may yet mean something to the chip.
        let unnamed = [unused.clone(), Owner { kind: BitKind::Unknown, ..unused }];
        let owner = |bit: u8| {
            owners.iter().find(|owner| owner.bits >> bit & 1 == 1).unwrap_or(&unnamed[(word >> bit & 1) as usize])
        };
        let mut places: Vec<u8> = (0..self.family.size).collect();
        if self.family.size == 64 && self.control.is_some() {
            places.extend((Control::LOW..Control::LOW + Control::WIDTH).chain(64..96 - Control::WIDTH));
        }
        let bits: Vec<_> =
            (0u16..).zip(places).map(|(shown, bit)| (shown, (word >> bit & 1) as u32, owner(bit))).collect();
        let is_one_field = |low: &(u16, u32, &Owner), high: &(u16, u32, &Owner)| {
            !high.0.is_multiple_of(32) && (low.2.name, low.2.bits) == (high.2.name, high.2.bits)
        };
        let named = |run: &[(u16, u32, &Owner)]| {
            let (low, Owner { name, meaning, piece, purpose, values, bits, .. }) = (run[0].0, run[0].2.clone());
            let (value, kinds) =
                (run.iter().rev().fold(0, |value, bit| value << 1 | bit.1), run.iter().map(|bit| bit.2.kind).collect());
            let values = if bits.count_ones() as usize == run.len() { values } else { Vec::new() };
            NamedBits { field: FieldValue { name, low, value, kinds, meaning, piece }, purpose, values }
        };
        bits.chunk_by(is_one_field).map(named).collect()
    }

    /// Of those that claim a bit, the first has it.
    fn owners(&self) -> Vec<Owner> {
        let (word, grammar, mut owners) = (self.word(), self.form.grammar(), Vec::new());
        for ((name, low, width), phrase) in
            Control::FIELDS.into_iter().zip(self.control.into_iter().flat_map(Control::phrases))
        {
            let bits = ((1 << width) - 1) << (Control::LOW + low);
            owners.push(Owner::new((name, Control::purpose(name).unwrap_or_default()), bits, &phrase));
        }
        let opcode = Owner::new(
            ("opcode", "The operation and the kinds of its operands"),
            self.form.mask.to_native(),
            self.form.name(),
        );
        owners.push(Owner { kind: BitKind::Fixed, ..opcode.clone() });

        let (text, pieces) = self.pieces();
        for (index, piece) in pieces.iter().enumerate() {
            let is_in_address = text[..piece.place.start].rfind('[') > text[..piece.place.start].rfind(']');
            let owner = Owner::new(
                self.place_of(piece.field, is_in_address),
                piece.field.mask.bits(),
                &text[piece.place.clone()],
            );
            owners.push(Owner { piece: Some(index), ..owner });
        }
        // Of the fields that the text leaves out, some are left out for their value, as `PT` is.
        let (mut choices, mut defaults) = (Vec::new(), 0);
        walk(&grammar.text, word, &mut |step| match step {
            TextStep::Choice(choice) if choice.test.asks == Asked::Value => choices.push(choice),
            TextStep::Choice(choice) => defaults |= choice.test.mask.bits(),
            _ => {}
        });
        let hidden = |field: &'static SassField| {
            let mut text = String::new();
            field.print(word, 0, &mut text);
            Owner::new(self.place_of(field, field.width() > 8), field.mask.bits(), &format!("{text}, {UNLISTED}"))
        };
        let (mut all_fields, mut all_choices) = (Vec::new(), Vec::new());
        walk_all(&grammar.text, &mut |step| match step {
            TextStep::Field(field) => all_fields.push(field),
            TextStep::Choice(choice) if choice.test.asks == Asked::Value => all_choices.push(choice),
            _ => {}
        });
        owners.extend(all_fields.iter().copied().filter(|field| field.mask.bits() & !defaults == 0).map(hidden));
        choices.sort_by_key(|choice| choice.breadth);
        owners.extend(choices.into_iter().map(|choice| self.chooser(choice)));
        let unclaimed = |owners: &[Owner]| !owners.iter().fold(0, |all, owner| all | owner.bits);
        let free = unclaimed(&owners);
        owners.extend(all_fields.into_iter().filter(|field| field.mask.bits() & free != 0).map(hidden));
        let unlisted = all_choices.into_iter().filter(|choice| choice.test.mask.bits() & free != 0);
        owners.extend(unlisted.map(|choice| Owner { meaning: UNLISTED.into(), ..self.chooser(choice) }));

        // A bit that has no text can still tell this form from an illegal one.
        let decides = |bit: &u128| self.is_complete() && grammar.refused(word ^ bit).next().is_some();
        let bits = (0..self.family.size).map(|bit| 1 << bit).filter(|bit| bit & free != 0).filter(decides).sum();
        owners.push(Owner { kind: BitKind::Fixed, bits, ..opcode });
        owners.extend(self.idle_places(!unclaimed(&owners)));
        owners
    }

    /// Compilers put `PT` or `RZ` into the places of operands that a form does not have.
    fn idle_places(&self, claimed: u128) -> Vec<Owner> {
        let is_idle =
            |place: &&SassPlace| place.mask.bits() & (claimed | !self.bits) == 0 && place.suits(self.form.name());
        let mut idle: Vec<Owner> = Vec::new();
        for place in self.family.places.iter().filter(is_idle) {
            let meaning = match place.holds {
                Held::Register => "RZ",
                Held::Predicate => "PT",
                Held::Sign if idle.iter().any(|owner| place.name.strip_suffix(".not") == Some(owner.name)) => "!",
                _ => continue,
            };
            idle.push(Owner::new((&place.name, "This form has no such operand"), place.mask.bits(), meaning));
        }
        idle
    }

    fn chooser(&self, choice: &'static SassChoice) -> Owner {
        let (word, mask) = (self.word(), choice.test.mask);
        let text = |word| {
            let mut text = Some(String::new());
            walk(&choice.branches[choice.test.answer(word)], word, &mut |step| match (step, &mut text) {
                (TextStep::Literal(literal), Some(text)) => *text += literal,
                (TextStep::Field(field), Some(text)) => field.print(word, 0, text),
                (TextStep::Unnamed, _) => text = None,
                _ => {}
            });
            text.map(|text| text.trim_matches([',', ' ']).to_owned())
        };
        let values = (0..choice.branches.len()).filter(|_| choice.branches.len() <= MOST_VALUES);
        let values = values.filter_map(|value| Some((value, text(mask.put(word, value as u128))?))).collect();
        let is_sign = |place: &&SassPlace| place.holds == Held::Sign && place.name.ends_with(choice.name.as_str());
        let sign = self.family.places.iter().filter(is_sign).find(|place| place.mask.bits() & mask.bits() != 0);
        let name = sign.map_or(choice.name.as_str(), |place| &place.name);
        Owner { values, ..Owner::new((name, &choice.purpose), mask.bits(), &text(word).unwrap_or_default()) }
    }

    /// The fields of its form that have no bit in common with what its text depends on.
    pub(super) fn hidden_fields(&self) -> Vec<&'static SassField> {
        let (grammar, mut hidden) = (self.form.grammar(), Vec::new());
        let mut taken = grammar.listed_bits(self.word());
        walk_all(&grammar.text, &mut |step| match step {
            TextStep::Field(field) if field.mask.bits() & taken == 0 => {
                taken |= field.mask.bits();
                hidden.push(field);
            }
            _ => {}
        });
        hidden
    }

    /// The name of a field, and what it is for.
    pub(super) fn place_of(&self, field: &SassField, is_in_address: bool) -> (&'static str, &'static str) {
        let (holds, name, purpose) = match field.syntax {
            SassSyntax::Register => (Held::Register, "R", "Register"),
            SassSyntax::Uniform => (Held::Uniform, "UR", "Uniform register"),
            SassSyntax::Predicate => (Held::Predicate, "P", "Predicate"),
            SassSyntax::UniformPredicate => (Held::UniformPredicate, "UP", "Uniform predicate"),
            SassSyntax::Barrier => (Held::Barrier, "B", "Convergence barrier"),
            SassSyntax::Scoreboard => (Held::Barrier, "SB", "Scoreboard"),
            SassSyntax::Unsigned | SassSyntax::Signed if is_in_address => {
                (Held::Offset, "offset", "Number in the address")
            }
            SassSyntax::Unsigned | SassSyntax::Signed => (Held::Integer, "imm", "Immediate"),
            SassSyntax::Target => (Held::Target, "target", "Distance from the next instruction"),
            _ => (Held::Float, "fimm", "Floating-point immediate"),
        };
        let is_register = field.syntax.register_file().is_some();
        let starts_alike = |mask: SassMask| mask.bits().trailing_zeros() == field.mask.bits().trailing_zeros();
        let fits = |place: &&SassPlace| place.mask == field.mask || is_register && starts_alike(place.mask);
        let mut places =
            self.family.places.iter().filter(|place| place.holds == holds && place.suits(self.form.name()));
        places.find(fits).map_or((name, purpose), |place| (&place.name, &place.meaning))
    }

    /// The kinds of its operands in words, such as `immediate b`, to tell the forms of an opcode apart.
    pub fn label(&self) -> String {
        let text = self.text();
        let unguarded = text.split_once(' ').filter(|_| text.starts_with('@')).map_or(&*text, |(_, rest)| rest);
        let operands = unguarded.split_once(' ').unwrap_or_default().1.split(", ");
        let kind = |operand: &str| match operand.trim_start_matches(['-', '+', '~', '!', '|']).as_bytes() {
            [b'P', ..] | [b'U', b'P', ..] => None,
            [b'c', b'[', ..] | [b'c', b'x', b'[', ..] => Some("constant"),
            [b'd', b'e', b's', b'c', ..] => Some("descriptor"),
            [b'[', ..] if operand.contains("UR") => Some("uniform address"),
            [b'[', ..] => Some("address"),
            [b'U', b'R', ..] => Some("uniform"),
            [b'0'..=b'9' | b'I' | b'Q', ..] => Some("immediate"),
            _ => Some("register"),
        };
        let kinds: Vec<_> = operands.filter(|operand| !operand.is_empty()).filter_map(kind).collect();
        let special = kinds.iter().zip(["", " a", " b", " c", " d"]).filter(|(kind, _)| **kind != "register");
        let mut special = special.filter(|(kind, _)| **kind != "uniform" || kinds[0] != "uniform");
        let label = match special.next() {
            Some((kind, slot)) if kinds.len() > 2 && kind.starts_with(['c', 'i', 'u']) && !kind.contains(' ') => {
                format!("{kind}{slot}")
            }
            Some((kind, _)) => (*kind).into(),
            None if kinds.is_empty() => "no operands".into(),
            None => "registers".into(),
        };
        // A modifier that is no choice tells one operation from another.
        let literal =
            |part: &'static SassPart| if let TextStep::Literal(text) = part.step() { Some(text) } else { None };
        let opcode = self.form.grammar().text.iter().find_map(literal).and_then(|text| text.split(',').next());
        opcode.and_then(|opcode| opcode.split_once('.')).map_or(label.clone(), |(_, fixed)| format!("{fixed} {label}"))
    }
}

impl SassPlace {
    fn suits(&self, opcode: &str) -> bool {
        let is_listed = self.opcodes.trim_start_matches('!').split(' ').any(|listed| listed == opcode);
        self.opcodes.is_empty() || is_listed != self.opcodes.starts_with('!')
    }
}
