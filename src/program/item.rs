//! What a statement is on some targets: a valid instruction with all that its vendor knows of it, or why it is none.

use super::stream::Decoded;
use crate::amd::{Assembled, Dialect, Encoded, Invalid, NumberedPieces, Refusal, Unresolved, VgprMsb};
use crate::db::EntryId;
use crate::db::lines::Feature;
use crate::db::operand::Access;
use crate::instruction::{Instruction, Registers};
use crate::nvidia::line::{ParsedLine, Verdict};
use crate::nvidia::sass::SassWords;
use std::sync::Arc;

pub enum Item {
    /// AMD's machine code.
    Decoded(Encoded),
    /// AMD's words that are no instruction. The vector has those that decoding passes over.
    Invalid(Invalid, Vec<u32>),
    /// A line of AMD's assembly.
    Assembled(Arc<Assembled>, Arc<str>),
    Refused {
        dialect: Dialect,
        line: String,
        refusal: Refusal,
    },
    /// SASS machine code, with the text that a listing has beside it.
    Sass(SassWords, Option<ParsedLine>),
    /// SASS or PTX as text.
    Line(ParsedLine, Verdict),
    /// A message in which `ptxas` misses a feature.
    Complaint {
        text: String,
        feature: &'static Feature,
        verdict: Verdict,
    },
    /// A line that is shown as it is, with the reason. A macro's call is no fault, and an unknown name is.
    Unread {
        text: String,
        reason: String,
        is_fault: bool,
    },
}

impl Item {
    pub fn is_valid(&self) -> bool {
        match self {
            Self::Decoded(_) | Self::Assembled(..) => true,
            Self::Invalid(..) | Self::Refused { .. } => false,
            Self::Sass(read, _) => read.result.is_ok(),
            Self::Line(_, verdict) | Self::Complaint { verdict, .. } => verdict.missing.is_empty(),
            Self::Unread { is_fault, .. } => !is_fault,
        }
    }

    /// AMD's words, which may have stand-ins for what is [`open`](Self::open).
    pub fn encoded(&self) -> Option<&Encoded> {
        match self {
            Self::Decoded(encoded) => Some(encoded),
            Self::Assembled(assembled, _) => Some(&assembled.encoded),
            _ => None,
        }
    }

    /// The pieces of a valid AMD instruction.
    pub fn explained(&self) -> NumberedPieces {
        match self {
            Self::Decoded(encoded) => encoded.explained(),
            Self::Assembled(assembled, line) => assembled.explained(line),
            _ => Vec::new(),
        }
    }

    /// The parts of the line that have no value.
    pub fn open(&self) -> Vec<(&str, Unresolved)> {
        let Self::Assembled(assembled, line) = self else { return Vec::new() };
        assembled.open.iter().map(|(place, kind)| (&line[place.clone()], *kind)).collect()
    }

    /// Says which parts of the line have no value, if there are any.
    pub fn lacks_values(&self) -> Option<String> {
        let mut open: Vec<_> = self.open().into_iter().map(|(text, _)| format!("`{text}`")).collect();
        open.dedup();
        let verb = if open.len() == 1 { "has" } else { "have" };
        (!open.is_empty())
            .then(|| format!("{} {verb} no value here, so the line's bits are not known", open.join(", ")))
    }

    /// Why a line of assembly may get other bits from the user's own assembler.
    pub fn caution(&self) -> Option<String> {
        let encoded = self.encoded().filter(|_| matches!(self, Self::Assembled(..)))?;
        let (entry, target) = (encoded.entry()?, encoded.dialect.target);
        Some(format!("{} on {}: {}", entry.get().name, target.name(), entry.caution(target)?))
    }

    /// Its length in bytes, which a label does not change.
    pub fn size(&self) -> Option<u64> {
        let is_settled = self.open().iter().all(|(_, kind)| *kind == Unresolved::Label);
        let words = self.encoded().filter(|_| is_settled).map_or(self.words(), Encoded::words);
        Some(4 * words.len() as u64).filter(|&size| size > 0)
    }

    /// The entry that describes it; for a dual instruction, its X half.
    pub fn entry(&self) -> Option<EntryId> {
        match self {
            Self::Sass(read, _) => read.entry(),
            Self::Line(line, _) => Some(line.entry),
            Self::Complaint { feature, .. } => match feature.instructions[..] {
                [only] => Some(only),
                _ => None,
            },
            _ => self.encoded()?.entry(),
        }
    }

    /// Its assembly, or else its words as data, or else the line as it was given.
    pub fn text(&self) -> String {
        match self {
            Self::Assembled(assembled, line) if !assembled.open.is_empty() => line.to_string(),
            Self::Assembled(assembled, _) => assembled.encoded.text(),
            Self::Decoded(encoded) => encoded.text(),
            Self::Invalid(_, words) => as_data(words),
            Self::Sass(read, _) => read.text(),
            Self::Line(ParsedLine { text, .. }, _)
            | Self::Refused { line: text, .. }
            | Self::Complaint { text, .. }
            | Self::Unread { text, .. } => text.clone(),
        }
    }

    /// Its machine code, which is empty where that is not known.
    pub fn words(&self) -> &[u32] {
        match self {
            Self::Assembled(assembled, _) if !assembled.open.is_empty() => &[],
            Self::Invalid(_, words) | Self::Sass(SassWords { words, .. }, _) => words,
            _ => self.encoded().map_or(&[], Encoded::words),
        }
    }

    pub fn problem(&self) -> Option<String> {
        match self {
            _ if self.is_valid() => None,
            Self::Decoded(_) | Self::Assembled(..) => None,
            Self::Invalid(invalid, _) => Some(invalid.to_string()),
            Self::Refused { refusal, .. } => Some(refusal.to_string()),
            Self::Sass(read, _) => read.result.as_ref().err().map(ToString::to_string),
            Self::Line(_, verdict) | Self::Complaint { verdict, .. } => Some(verdict.missing.join("; ")),
            Self::Unread { reason, .. } => Some(reason.clone()),
        }
    }

    /// The line of SASS or PTX that it is. A listing's own text has what the decoder may not know.
    pub fn parsed_line(&self) -> Option<ParsedLine> {
        match self {
            Self::Line(line, _) | Self::Sass(_, Some(line)) => Some(line.clone()),
            Self::Sass(read, None) => {
                let instruction = read.result.as_ref().ok().filter(|instruction| instruction.is_complete())?;
                Some(ParsedLine::new(instruction.entry(), &instruction.text()))
            }
            _ => None,
        }
    }

    pub(super) fn instruction(&self, msb: VgprMsb) -> Option<Instruction> {
        match self {
            Self::Decoded(encoded) => encoded.instruction(msb),
            Self::Assembled(assembled, line) => assembled.instruction(line, msb),
            Self::Sass(read, None) if read.result.as_ref().is_ok_and(|instruction| !instruction.is_complete()) => {
                let mut instruction =
                    ParsedLine::new(self.entry()?, read.text().trim_end_matches(" ...")).instruction();
                // With some operands missing, the places of the others say nothing.
                instruction.operands.iter_mut().for_each(|operand| operand.access = None);
                Some(Instruction { words: read.words.clone(), ..instruction })
            }
            _ => {
                let mut instruction = Instruction { words: self.words().into(), ..self.parsed_line()?.instruction() };
                if let Self::Sass(SassWords { result: Ok(decoded), .. }, _) = self {
                    let pair = |first| (Access::In, Registers::new("UR", first, 2));
                    instruction.implicit.extend(decoded.unlisted_descriptor().map(pair));
                }
                Some(instruction)
            }
        }
    }
}

impl From<&Decoded<'_>> for Item {
    fn from(decoded: &Decoded) -> Self {
        match decoded.result {
            Ok(encoded) => Self::Decoded(*encoded),
            Err(invalid) => Self::Invalid(*invalid, decoded.words.into()),
        }
    }
}

pub(super) fn as_data(words: &[u32]) -> String {
    format!(".long {}", words.iter().map(|word| format!("{word:#010x}")).collect::<Vec<_>>().join(", "))
}
