//! The lines of `view --json`.

use super::as_map;
use crate::db::{EntryId, TargetId, TargetSet};
use serde::Serialize;

/// An instruction of a listing, or a line on which a check has found something.
#[derive(Serialize)]
pub struct ListingObject<'a> {
    pub file: &'a str,
    pub line: usize,
    text: &'a str,
    /// `null` if it is not a known instruction.
    name: Option<&'static str>,
    pub summary: Option<String>,
    /// Those that the file is read for.
    #[serde(serialize_with = "as_names")]
    targets: TargetSet,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_map")]
    pub counts: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The line of the instruction that this one comes too soon after.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub disputed: bool,
    /// The lines of the operations that a wait completes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waits_for: Option<&'a [usize]>,
}

impl<'a> ListingObject<'a> {
    /// `line` counts from 0.
    pub fn new(file: &'a str, line: usize, text: &'a str, entry: Option<EntryId>, targets: TargetSet) -> Self {
        let (name, summary) = entry.map(|entry| (entry.get().name.as_str(), entry.get().summary.to_string())).unzip();
        Self {
            file,
            line: line + 1,
            text,
            name,
            summary,
            targets,
            note: None,
            counts: Vec::new(),
            change: None,
            message: None,
            cause: None,
            disputed: false,
            waits_for: None,
        }
    }
}

fn as_names<S: serde::Serializer>(targets: &TargetSet, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(targets.iter().map(TargetId::name))
}
