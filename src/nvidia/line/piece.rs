//! A piece of a line, with its meaning.

use crate::db::lines::{Evidence, Modifier};
use crate::db::{EntryId, opcode};
use strum::IntoStaticStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum PieceKind {
    Guard,
    Opcode,
    Modifier,
    Operand,
    /// A modifier of the operand before it.
    Suffix,
}

pub struct LinePiece {
    pub kind: PieceKind,
    pub text: String,
    /// `Backticks` mark code.
    pub meaning: String,
    /// Of modifiers and suffixes, and of operands that are not understood.
    pub evidence: Option<Evidence>,
    /// The page that says more.
    pub entry: Option<EntryId>,
}

impl LinePiece {
    pub(super) fn new(kind: PieceKind, text: &str, meaning: String, entry: Option<EntryId>) -> Self {
        Self { kind, text: text.into(), meaning, evidence: None, entry }
    }

    pub(super) fn modifier(kind: PieceKind, text: &str, known: &[Modifier]) -> Self {
        let found =
            known.iter().find_map(|known| Some((opcode::meaning_of(text, &known.pattern, &known.meaning)?, known)));
        let (meaning, evidence) = match found {
            Some((remark, known)) if known.evidence == Evidence::Unknown => {
                (format!("Unknown meaning. {remark}"), known.evidence)
            }
            Some((meaning, known)) if !known.is_listed => (format!("On related opcodes: {meaning}"), known.evidence),
            Some((meaning, known)) => (meaning, known.evidence),
            None => (format!("Unknown {}", <&str>::from(kind)), Evidence::Unknown),
        };
        Self { evidence: Some(evidence), ..Self::new(kind, &format!(".{text}"), meaning, None) }
    }
}
