//! Labels an instruction's bits, for a diagram to paint.

use super::syntax::ignored_bits;
use super::{Encoded, Invalid, Words};
use crate::bits::{BitKind, FieldValue};
use crate::db::operand::{Constant, Operand, Syntax};
use crate::db::{Encoding, Field, Form, Half, Layout};
use std::ops::Range;

/// An operand or modifier of one instruction.
pub struct PrintedOperand {
    pub form: &'static Form,
    pub operand: &'static Operand,
    /// Where it stands in the text; empty for a modifier that is left out.
    pub place: Range<usize>,
}

impl Operand {
    /// Its type for a reader, which is empty for a modifier or a packed immediate.
    pub fn shown_type(&self) -> &str {
        match self.syntax {
            Syntax::Vcc => "mask",
            Syntax::Literal(Constant::F16) => "f16",
            Syntax::Literal(Constant::F64) => "f64",
            // Only multiply-adds have a literal as an operand of its own.
            Syntax::Literal(_) => "f32",
            _ => &self.data_type,
        }
    }
}

impl Field {
    pub fn contains(&self, position: u8) -> bool {
        (self.low..self.low + self.width).contains(&position)
    }

    pub fn is_opcode(&self) -> bool {
        matches!(self.name.as_str(), "OP" | "OPM" | "OPX" | "OPY")
    }

    pub(super) fn is_opcode_of(&self, form: &Form) -> bool {
        let other_half = form.signature().half.as_ref().map(|half| if *half == Half::X { "OPY" } else { "OPX" });
        self.is_opcode() && other_half != Some(&self.name)
    }
}

impl Encoded {
    /// Its text, and its operands in order.
    pub fn pieces(&self) -> (String, Vec<PrintedOperand>) {
        let mut pieces = Vec::with_capacity(self.form.signature().operands.len());
        (self.text_with(|form, operand, place| pieces.push(PrintedOperand { form, operand, place })), pieces)
    }

    /// Every bit, from the lowest.
    pub fn fields(&self) -> Vec<FieldValue> {
        let (text, pieces) = self.pieces();
        let literal_word = self.form.signature().literal_word;
        let footprints: Vec<Words> = pieces.iter().map(|piece| self.footprint(piece)).collect();
        let fixed = Words::from(self.forms().fold(0, |mask, form| mask | form.encoding().traits.mask));
        // The bits that choose among an encoding's forms.
        let choosing = Words::from(self.form.mask());
        let unusual = Words::from(self.unusual_bits());
        let kind = |position| match () {
            () if fixed.field(position, 1) == 1 => BitKind::Fixed,
            () if position / 32 >= literal_word
                || footprints.iter().chain([&choosing]).any(|bits| bits.field(position, 1) == 1) =>
            {
                BitKind::Variable
            }
            () if unusual.field(position, 1) == 1 => BitKind::Stray,
            () => BitKind::Unused,
        };
        let mut fields = split(Some(self.form.encoding().layout()), self.words(), kind);
        for field in &mut fields {
            let overlaps = |bits: &Words| bits.field(field.low as u8, field.width()) != 0;
            let users = || pieces.iter().zip(&footprints).enumerate().filter(|(_, (_, bits))| overlaps(bits));
            let stores_value = |piece: &PrintedOperand| {
                let mut main = Words::default();
                main.set(&piece.operand.bits, !0);
                overlaps(&main) || field.width() > 4
            };
            let owners: Vec<_> =
                users().filter(|(_, (piece, _))| stores_value(piece)).map(|(index, _)| index).collect();
            let mut meanings: Vec<&str> = if owners.is_empty() {
                // A field such as NEG marks some of the operands.
                let marked =
                    users().filter(|(_, (_, bits))| bits.field(field.low as u8, field.width()) & field.value != 0);
                marked.map(|(_, (piece, _))| piece.operand.name.as_str()).collect()
            } else {
                owners.iter().map(|&index| &text[pieces[index].place.clone()]).filter(|text| !text.is_empty()).collect()
            };
            meanings.dedup();
            field.piece = owners.first().copied();
            field.meaning = match field.name {
                "OP" | "OPX" => self.form.encoding().name.to_string(),
                "OPY" => self.second.map(|form| form.encoding().name.to_string()).unwrap_or_default(),
                "ENCODING" => self.form.encoding().layout().parts[0].to_string(),
                name if name.starts_with("LITERAL") => format!("{:#x}", field.value),
                _ => meanings.join(" "),
            };
        }
        fields
    }

    /// The bits that an operand uses with the values that it has here.
    fn footprint(&self, piece: &PrintedOperand) -> Words {
        let ignored = ignored_bits(&self.dialect, &self.words, piece.operand);
        Words(std::array::from_fn(|index| piece.operand.footprint[index] & !ignored.0[index]))
    }

    /// The names of the fields that have stray bits; an unnamed one is `reserved`.
    pub fn stray_fields(&self) -> Vec<String> {
        let stray = self.fields().into_iter().filter(|field| field.kinds.contains(&BitKind::Stray));
        let name = |field: &FieldValue| match field.name {
            "" => format!("reserved bits {}:{}", field.high(), field.low),
            name => name.into(),
        };
        stray.map(|field| format!("{} = {:#x}", name(&field), field.value)).collect()
    }

    /// Whether a bit that no operand has is not as an assembler writes it. Much quicker than finding the fields.
    pub fn has_stray_bits(&self) -> bool {
        let used = self.forms().fold(0, |used, form| used | form.mask() | *form.signature().footprint);
        self.unusual_bits() & !used != 0
    }

    /// Where it differs from what every assembler writes in bits that have no use.
    fn unusual_bits(&self) -> u128 {
        let signature = self.form.signature();
        let (differing, filler) = (self.words.head() ^ *signature.usual, signature.filler.to_native());
        // LLVM began to fill the destination, in the first word, years before it filled the sources.
        let fillers = [filler & u128::from(u32::MAX), filler >> 32 << 32];
        fillers.into_iter().filter(|&bits| differing & bits == bits).fold(differing, |rest, bits| rest & !bits)
    }
}

impl Invalid {
    pub fn fields(&self) -> Vec<FieldValue> {
        let identifies = |position| {
            self.layout.is_some_and(|layout| {
                layout.fields.iter().any(|field| field.contains(position) && field.value.is_some())
            })
        };
        split(
            self.layout,
            self.words(),
            |position| if identifies(position) { BitKind::Fixed } else { BitKind::Variable },
        )
    }
}

impl Encoding {
    /// The bits that identify it, with all others zero.
    pub fn template(&self) -> Vec<u32> {
        Words::from(self.value.to_native()).0[..self.layout().dwords.into()].into()
    }

    pub fn template_fields(&self) -> Vec<FieldValue> {
        let fixed = Words::from(self.traits.mask.to_native());
        let kind = |position| if fixed.field(position, 1) == 1 { BitKind::Fixed } else { BitKind::Variable };
        split(Some(self.layout()), &self.template(), kind)
    }
}

impl Layout {
    /// Its fields, with the values that identify it.
    pub fn template_fields(&'static self) -> Vec<FieldValue> {
        let mut words = Words::default();
        self.fields.iter().for_each(|field| {
            words.set_field(field.low, field.width, field.value.as_ref().map_or(0, |value| value.to_native()))
        });
        let kind = |position| match self.fields.iter().find(|field| field.contains(position)) {
            Some(field) if field.value.is_some() => BitKind::Fixed,
            Some(_) => BitKind::Variable,
            None => BitKind::Unused,
        };
        split(Some(self), &words.0[..self.dwords.into()], kind)
    }
}

/// Cuts words into a layout's fields. Words past the layout are a literal.
fn split(layout: Option<&'static Layout>, code: &[u32], kind: impl Fn(u8) -> BitKind) -> Vec<FieldValue> {
    let name_at = |position: u8| match layout {
        Some(layout) if position / 32 >= layout.dwords => match code.len() - usize::from(layout.dwords) {
            1 => "LITERAL",
            _ if position / 32 == layout.dwords => "LITERAL_LO",
            _ => "LITERAL_HI",
        },
        _ => layout
            .and_then(|layout| layout.fields.iter().find(|field| field.contains(position)))
            .map_or("", |field| &field.name),
    };
    let words = Words::at(code);
    let positions: Vec<_> = (0..32 * code.len() as u8).map(|position| (position, name_at(position))).collect();
    let field = |run: &[(u8, &'static str)]| FieldValue {
        name: run[0].1,
        low: run[0].0.into(),
        value: words.field(run[0].0, run.len() as u8),
        kinds: run.iter().map(|&(position, _)| kind(position)).collect(),
        meaning: String::new(),
        piece: None,
    };
    positions.chunk_by(|low, high| low.1 == high.1 && high.0 % 32 != 0).map(field).collect()
}
