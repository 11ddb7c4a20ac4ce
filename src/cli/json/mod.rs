//! The objects of `--json`. They are a contract, so they are apart from the types inside.

mod code;
mod costs;
mod encoding;
mod entry;
mod generating;
mod listing;

pub use code::{CodeObject, FindingObject};
pub use entry::{EntryObject, FullObject, TargetObject};
pub use listing::ListingObject;

use crate::bits::FieldValue;
use crate::db::{TargetId, TargetSet};
use crate::nvidia::line::LinePiece;
use crate::page::Page;
use serde::Serialize;

pub fn names(targets: TargetSet) -> Vec<&'static str> {
    targets.iter().map(TargetId::name).collect()
}

fn bytes(words: &[u32]) -> String {
    words.iter().map(|word| format!("{:08x}", word.swap_bytes())).collect()
}

#[derive(Serialize)]
struct FieldObject {
    name: &'static str,
    hi: u16,
    lo: u16,
}

#[derive(Serialize)]
struct FieldWithValue {
    #[serde(flatten)]
    field: FieldObject,
    value: u32,
    meaning: String,
}

fn fields(fields: Vec<FieldValue>) -> Vec<FieldWithValue> {
    let convert = |field: FieldValue| FieldWithValue {
        field: FieldObject { name: field.name, hi: field.high(), lo: field.low },
        value: field.value,
        meaning: field.meaning,
    };
    fields.into_iter().filter(|field| !field.name.is_empty()).map(convert).collect()
}

#[derive(Serialize)]
pub struct PieceObject {
    kind: &'static str,
    text: String,
    meaning: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<&'static str>,
}

pub fn pieces(pieces: Vec<LinePiece>) -> Vec<PieceObject> {
    let convert = |piece: LinePiece| PieceObject {
        kind: piece.kind.into(),
        text: piece.text,
        meaning: piece.meaning.replace('`', ""),
        evidence: piece.evidence.map(Into::into),
    };
    pieces.into_iter().map(convert).collect()
}

/// An explanation that is only text.
#[derive(Serialize)]
pub struct NoteObject {
    text: String,
}

impl NoteObject {
    pub fn new(page: &Page) -> Self {
        Self { text: page.lines(usize::from(u16::MAX)).iter().map(|line| line.text() + "\n").collect() }
    }
}

fn as_map<S: serde::Serializer>(pairs: &[(String, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}
