//! An instruction that has been decoded, encoded or explained.

use super::generating::RoleObject;
use super::{FieldWithValue, PieceObject, as_map, bytes, fields, names, pieces};
use crate::amd::Encoded;
use crate::cli::eval::EvaluationObject;
use crate::db::{Isa, Scope, TargetSet};
use crate::nvidia::line::TruthTable;
use crate::nvidia::sass;
use crate::program::{Item, Program, Statement};
use serde::Serialize;

/// A decoded or encoded instruction, or what is wrong with it.
#[derive(Serialize, Default)]
pub struct CodeObject {
    targets: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bytes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fields: Vec<FieldWithValue>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stray_bits: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    caveat: Option<String>,
    /// The line that was refused, and the first and the last column at fault, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    columns: Option<[usize; 2]>,
    /// For SASS: whether the text has all its modifiers and operands.
    #[serde(skip_serializing_if = "Option::is_none")]
    complete: Option<bool>,
    /// For a line of SASS or PTX, and for an AMD line that is explained.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pieces: Vec<PieceObject>,
    /// For a line of SASS.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    operands: Vec<RoleObject>,
    #[serde(skip_serializing_if = "Option::is_none")]
    formula: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    table: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expression: Option<String>,
    /// The targets, and the earliest PTX version, that have all that a line uses.
    #[serde(skip_serializing_if = "Option::is_none")]
    available_on: Option<Vec<&'static str>>,
    #[serde(skip_serializing_if = "str::is_empty")]
    ptx_version: &'static str,
    /// What the lines around it add, or why it is shown as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_map")]
    counts: Vec<(String, String)>,
    /// How the digits were read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<String>,
    /// What other targets make of the same line, where there is one result for each line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<CodeObject>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<FindingObject>,
    /// The fields of a hardware register that it reads or writes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub touches: Vec<&'static str>,
    /// What `eval` gives for a line whose sources are all constants.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<EvaluationObject>,
}

/// A wait or a hazard in pasted lines.
#[derive(Serialize)]
pub struct FindingObject {
    change: &'static str,
    message: String,
    cause: Option<usize>,
}

impl FindingObject {
    pub fn new(finding: &crate::checks::Finding) -> Self {
        Self {
            change: finding.impact.into(),
            message: finding.message.clone(),
            cause: finding.cause.map(|line| line + 1),
        }
    }
}

impl CodeObject {
    pub fn new(item: &Item, targets: TargetSet, address: Option<u64>) -> Self {
        let base = Self {
            targets: names(targets),
            error: item.problem(),
            name: item.entry().map(|entry| entry.get().name.as_str()),
            bytes: Some(bytes(item.words())).filter(|bytes| !bytes.is_empty()),
            ..Self::default()
        };
        match item {
            Item::Decoded(encoded) => Self { offset: address, ..base.with(encoded) },
            Item::Assembled(assembled, _) if assembled.open.is_empty() => {
                Self { offset: address, ..base.with(&assembled.encoded) }
            }
            Item::Assembled(..) => {
                Self { text: Some(item.text()), offset: address, caveat: item.lacks_values(), ..base }
            }
            Item::Invalid(invalid, _) => Self {
                offset: address,
                format: invalid.layout.map(|layout| layout.format.as_str()),
                fields: fields(invalid.fields()),
                ..base
            },
            Item::Refused { line, refusal, .. } => {
                let column = |byte: usize| line[..byte].chars().count();
                let first = column(refusal.place.start) + 1;
                Self { line: Some(line.clone()), columns: Some([first, column(refusal.place.end).max(first)]), ..base }
            }
            Item::Sass(read, _) => {
                let instruction = read.result.as_ref().ok();
                Self {
                    text: instruction.map(sass::SassInstruction::text),
                    offset: address,
                    format: instruction.map(|instruction| instruction.family.format()),
                    fields: instruction.map_or(Vec::new(), |instruction| fields(instruction.fields())),
                    complete: instruction.map(sass::SassInstruction::is_complete),
                    ..base
                }
            }
            Item::Line(_, verdict) | Item::Complaint { verdict, .. } => {
                let line = item.parsed_line();
                Self {
                    text: Some(item.text()),
                    pieces: line.as_ref().map_or_else(Vec::new, |line| pieces(line.pieces())),
                    available_on: Some(names(verdict.targets)),
                    ptx_version: verdict.version,
                    ..base.with_table(line.and_then(|line| line.truth_table()))
                }
            }
            Item::Unread { text, reason, is_fault } => {
                Self { text: Some(text.clone()), note: (!is_fault).then(|| reason.clone()), ..base }
            }
        }
    }

    pub fn of_statement(
        program: &Program,
        statement: &Statement,
        item: &Item,
        within: TargetSet,
        address: Option<u64>,
    ) -> Self {
        let object = Self::new(item, program.targets_within(statement, within), address);
        let remarks = program.remarks(statement, item, within);
        let note = object.note.or((!remarks.is_empty()).then(|| remarks.join("; ")));
        Self { note, counts: program.counts(statement.line), ..object }.with_pieces(item)
    }

    /// A line of SASS or PTX has its pieces already.
    pub fn with_pieces(mut self, item: &Item) -> Self {
        self.pieces.extend(pieces(item.explained().into_iter().map(|(_, piece)| piece).collect()));
        if let Some(line) = item.parsed_line().filter(|line| line.isa() == Isa::Sass) {
            self.operands = line.sass_call().operands.iter().map(RoleObject::new).collect();
            self.formula =
                crate::eval::Script::of_sass(&line).and_then(|script| script.formula()).map(|own| own.written("; "));
        }
        self
    }

    pub fn logic(text: &str, table: TruthTable, scope: Scope) -> Self {
        let all = Isa::Ptx.targets();
        let object = Self { targets: names(scope.targets & all), available_on: Some(names(all)), ..Self::default() };
        Self { text: Some(text.into()), ..object.with_table(Some(table)) }
    }

    fn with_table(self, table: Option<TruthTable>) -> Self {
        Self { table: table.map(|table| table.0), expression: table.map(TruthTable::simplest), ..self }
    }

    pub fn error(message: String, targets: TargetSet) -> Self {
        Self { targets: names(targets), error: Some(message), ..Self::default() }
    }

    pub fn with_error(self, error: Option<String>) -> Self {
        Self { error, ..self }
    }

    fn with(self, instruction: &Encoded) -> Self {
        let encoding = instruction.form.encoding();
        Self {
            text: Some(instruction.text()),
            format: Some(&encoding.layout().format),
            fields: fields(instruction.fields()),
            stray_bits: if instruction.has_stray_bits() { instruction.stray_fields() } else { Vec::new() },
            caveat: instruction.caveat.map(|caveat| caveat.to_string()),
            ..self
        }
    }
}
