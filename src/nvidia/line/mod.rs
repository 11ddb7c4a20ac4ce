//! A line of SASS or PTX, piece by piece, and what it needs of its target.

mod logic;
mod needs;
mod notes;
mod operands;
mod statement;

pub use logic::TruthTable;
pub use needs::{Need, Verdict};
pub use statement::{Piece, PieceKind, Statement};

use crate::db::lines::{Evidence, Feature, Lowering, Usage};
use crate::db::{EntryId, TargetSet, db};

/// Something that a line of text holds.
#[derive(Clone)]
pub enum Line {
    Statement(Statement),
    /// A message in which `ptxas` misses a feature.
    Complaint {
        text: String,
        feature: &'static Feature,
    },
    /// A logic expression, or the table of one.
    Logic {
        text: String,
        table: TruthTable,
    },
}

/// What the text around a line declares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Declared {
    pub target: Option<TargetSet>,
    /// The PTX version, 7.4 as 74.
    pub version: Option<u32>,
}

impl Line {
    pub fn text(&self) -> &str {
        match self {
            Self::Statement(statement) => &statement.text,
            Self::Complaint { text, .. } | Self::Logic { text, .. } => text,
        }
    }

    pub fn truth_table(&self) -> Option<TruthTable> {
        match self {
            Self::Statement(statement) => statement.truth_table(),
            Self::Logic { table, .. } => Some(*table),
            Self::Complaint { .. } => None,
        }
    }

    pub fn has_known_modifiers(&self) -> bool {
        let Self::Statement(statement) = self else { return true };
        statement.modifier_pieces().iter().all(|piece| piece.evidence != Some(Evidence::Unknown))
    }

    /// The instruction that the line is about, if that is just one.
    pub fn entry(&self) -> Option<EntryId> {
        match self {
            Self::Statement(statement) => Some(statement.entry),
            Self::Complaint { feature, .. } => {
                feature.instructions.first().copied().filter(|_| feature.instructions.len() == 1)
            }
            Self::Logic { .. } => None,
        }
    }
}

/// How a SASS or PTX instruction is written and compiled.
pub fn usage(entry: EntryId) -> Option<&'static Usage> {
    let all = &db().lines.instructions;
    all.binary_search_by_key(&entry, |usage| usage.entry).ok().map(|index| &all[index])
}

/// What a PTX instruction compiles to, or what compiles to a SASS instruction.
pub fn lowerings(entry: EntryId) -> impl Iterator<Item = &'static Lowering> {
    let indices = usage(entry).into_iter().flat_map(|usage| usage.lowerings.iter());
    indices.map(|index| &db().lines.lowerings[usize::from(index.to_native())])
}
