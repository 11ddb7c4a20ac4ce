//! One instruction of a paste or a file, as some targets read it.

use super::{Decoded, Order};
use crate::amd::{Dialect, Encoded, Invalid, Refusal};
use crate::db::{EntryId, Kind, TargetSet};
use crate::nvidia::line::{Line, Verdict};
use crate::nvidia::sass;

/// What some targets make of a paste.
pub struct Group {
    pub targets: TargetSet,
    /// How the digits were read, if it was machine code.
    pub order: Option<Order>,
    pub items: Vec<Item>,
}

pub enum Item {
    Valid {
        address: u64,
        instruction: Encoded,
    },
    Invalid {
        address: u64,
        invalid: Invalid,
        words: Vec<u32>,
    },
    Refused {
        dialect: Dialect,
        line: String,
        refusal: Refusal,
    },
    Sass(sass::Decoded),
    /// SASS or PTX as text.
    Line(Line, Verdict),
}

impl Item {
    pub fn is_valid(&self) -> bool {
        match self {
            Self::Valid { .. } => true,
            Self::Invalid { .. } | Self::Refused { .. } => false,
            Self::Sass(decoded) => decoded.result.is_ok(),
            Self::Line(_, verdict) => verdict.missing.is_empty(),
        }
    }

    /// The entry that describes it; for a dual instruction, its X half.
    pub fn entry(&self) -> Option<EntryId> {
        match self {
            Self::Valid { instruction, .. } => {
                EntryId::find(&instruction.form.encoding().name, Kind::Instruction, instruction.dialect.target)
            }
            Self::Invalid { .. } | Self::Refused { .. } => None,
            Self::Sass(decoded) => decoded.result.as_ref().ok()?.entry(),
            Self::Line(line, _) => line.entry(),
        }
    }

    /// Its assembly, or else its words as data, or else the line as it was given.
    pub fn text(&self) -> String {
        match self {
            Self::Valid { instruction, .. } => instruction.text(),
            Self::Invalid { words, .. } => {
                format!(".long {}", words.iter().map(|word| format!("{word:#010x}")).collect::<Vec<_>>().join(", "))
            }
            Self::Refused { line, .. } => line.clone(),
            Self::Sass(decoded) => decoded.text(),
            Self::Line(line, _) => line.text().into(),
        }
    }

    pub fn problem(&self) -> Option<String> {
        match self {
            Self::Valid { .. } => None,
            Self::Invalid { invalid, .. } => Some(invalid.to_string()),
            Self::Refused { refusal, .. } => Some(refusal.to_string()),
            Self::Sass(decoded) => decoded.result.as_ref().err().map(ToString::to_string),
            Self::Line(_, verdict) => Some(verdict.missing.join("; ")).filter(|problem| !problem.is_empty()),
        }
    }
}

impl Group {
    /// The groups that are valid throughout; if none is, the first, which comes nearest.
    pub fn accepted(mut groups: Vec<Self>) -> Vec<Self> {
        if groups.iter().any(Self::is_valid) {
            groups.retain(Self::is_valid);
        } else {
            groups.truncate(1);
        }
        groups
    }

    pub fn is_valid(&self) -> bool {
        self.items.iter().all(Item::is_valid)
    }
}

impl Decoded<'_> {
    pub fn into_item(self) -> Item {
        match self.result {
            Ok(instruction) => Item::Valid { address: self.address, instruction: *instruction },
            Err(invalid) => Item::Invalid { address: self.address, invalid: *invalid, words: self.words.into() },
        }
    }
}
