//! The one reader. It turns any container or text into kernels, blocks and instructions, for every front end.
//!
//! A [`Source`] is sorted into its [`Contents`]. A [`Document`] has the ways to read them, and each way is a
//! [`Program`]: numbered lines with their [`Statement`]s. On a target, a statement is an [`Item`], and a valid item
//! gives an [`Instruction`](crate::instruction::Instruction).

mod blocks;
mod choice;
mod chunks;
mod code;
mod code_lines;
pub mod container;
mod document;
pub mod dump;
mod editing;
mod excerpt;
mod fit;
mod item;
mod items;
mod launch;
mod layout;
mod listing;
mod liveness;
mod loops;
mod memo;
mod moves;
mod names;
mod operation;
mod outline;
mod parts;
mod ptx_names;
mod readings;
mod recognise;
mod recurring;
mod repeats;
mod routine;
mod row;
mod sass_encoding;
mod source;
mod statement;
mod steps;
mod stream;
mod summary;
mod survey;
mod symbols;
mod text;
mod trial;
mod uses;

pub use blocks::{BasicBlock, Exit, FlowGraph};
pub use choice::Choice;
pub use chunks::{ChunkError, Chunks, FIXUPS};
pub use code_lines::assumed_wave;
pub use document::{Document, ReadError, raw_chunk};
pub use excerpt::Excerpt;
pub use item::Item;
pub use launch::StatedLaunch;
pub use liveness::Liveness;
pub use loops::{Loop, Loops};
pub use names::Meaning;
pub use operation::{Operation, Touch};
pub use outline::{Kernel, StatedResource};
pub use parts::IndexedKernel;
pub use readings::{MAX_TRIED_BYTES, Orders, Reading, order_note};
pub use recurring::Recurring;
pub use routine::{Routine, Step};
pub use row::{BareLine, marked_addresses};
pub use sass_encoding::{SassEncoding, encode_sass, is_sass, sass_code};
pub use source::{Contents, Source};
pub use statement::{Statement, StatementKind};
pub use steps::RoutineReader;
pub use stream::{Decoded, Stream};
pub use summary::{StatedDescriptor, Summary};
pub use symbols::Seam;
pub use text::{LineReader, one_line, printable};
pub use trial::{encodings, first_instructions};
pub use uses::RegisterSite;

use crate::amd::Options;
use crate::db::{Isa, Scope, TargetSet};
use code_lines::CodeLines;
use container::Region;
use outline::{Fit, Outline};
use std::borrow::Cow;
use std::sync::Arc;
use text::NumberedLines;

pub const UNCLOSED: &str = "starts a comment, metadata or a condition that is never closed, and the rest is not read";

/// Its lines, kernels, labels and targets are known as far as [`survey`](Self::survey) has come.
pub struct Program {
    rows: Rows,
    /// The targets that the user has chosen, which overrule the file.
    chosen: Option<TargetSet>,
    /// Those that the user has chosen for a file that states none.
    assumed: Option<TargetSet>,
    options: Options,
    outline: Outline,
    fit: Fit,
    /// The addresses at which a dump says that a wave stands.
    marked: Vec<u64>,
}

enum Rows {
    Text(NumberedLines),
    Code(CodeLines),
}

/// Why a line is read for some targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    Chosen,
    Stated,
    /// They take every instruction that has been surveyed.
    Fit,
    /// No target takes every instruction.
    Nearest,
}

impl Program {
    fn new(rows: Rows, chosen: Option<TargetSet>, options: Options) -> Self {
        let (outline, marked) = Default::default();
        Self { rows, chosen, assumed: None, options, outline, fit: Fit::new(options), marked }
    }

    /// Reads text as a listing, whatever it holds.
    pub fn of_lines(lines: LineReader, choice: &Choice) -> Self {
        Self::new(Rows::Text(NumberedLines::new(lines)), choice.chosen(), choice.options)
    }

    /// The same, but a target that the text states overrules the choice.
    pub fn assuming(lines: LineReader, choice: &Choice) -> Self {
        Self { assumed: choice.chosen(), chosen: None, ..Self::of_lines(lines, choice) }
    }

    /// `id` is the target that a container gives the code.
    fn of_code(regions: Arc<[Region]>, targets: TargetSet, id: Option<String>, options: Options) -> Self {
        Self::new(Rows::Code(CodeLines::new(regions, targets, id)), None, options)
    }

    pub fn options(&self) -> Options {
        self.options
    }

    pub fn chosen(&self) -> Option<TargetSet> {
        self.chosen
    }

    /// Reads it anew for other targets or in another syntax. Nothing is surveyed afterwards.
    pub fn choose(&mut self, chosen: Option<TargetSet>, options: Options) {
        (self.chosen, self.options, self.outline, self.fit) = (chosen, options, Outline::default(), Fit::new(options));
        if let Rows::Code(code) = &mut self.rows {
            code.restart();
        }
    }

    /// The lines that have been read so far.
    pub fn line_count(&self) -> usize {
        match &self.rows {
            Rows::Text(lines) => lines.count(),
            Rows::Code(code) => code.count(),
        }
    }

    /// A line as the file has it, or as machine code is listed. Past the end, lines are empty.
    pub fn text(&self, line: usize) -> Cow<'_, str> {
        match &self.rows {
            Rows::Text(lines) => lines.line(line).into(),
            Rows::Code(code) => self.listed(code, line).into(),
        }
    }

    /// The instructions that start on a line.
    pub fn statements(&self, line: usize) -> Vec<Statement> {
        match &self.rows {
            Rows::Text(lines) => self.statements_in(lines, line),
            Rows::Code(code) => Vec::from_iter(self.code_statement(code, line)),
        }
    }

    pub fn all_statements(&self) -> impl Iterator<Item = Statement> {
        (0..self.line_count()).flat_map(|line| self.statements(line))
    }

    /// The targets for which a line is read: those of the vendors whose code the program has.
    pub fn targets_at(&self, line: usize) -> (TargetSet, Basis) {
        let vendors: TargetSet = self.outline.isas.iter().map(|isa| isa.targets()).collect();
        self.targets_among(line, if vendors.is_empty() { Isa::Common.targets() } else { vendors })
    }

    pub fn targets_of(&self, statement: &Statement) -> (TargetSet, Basis) {
        self.targets_among(statement.line, statement.isa.targets())
    }

    fn xnack_at(&self, line: usize) -> Option<bool> {
        let stated = match &self.rows {
            Rows::Code(code) => code.id.as_deref()?.into(),
            Rows::Text(_) => self.text(self.outline.stated.at(line)?.0),
        };
        [(":xnack+", true), (":xnack-", false)]
            .into_iter()
            .find(|(feature, _)| stated.contains(feature))
            .map(|(_, on)| on)
    }

    fn targets_among(&self, line: usize, vendor: TargetSet) -> (TargetSet, Basis) {
        let stated = match &self.rows {
            Rows::Code(code) => return (code.targets, if code.id.is_some() { Basis::Stated } else { Basis::Fit }),
            Rows::Text(_) => self.outline.stated.around(line).copied().flatten(),
        };
        let of_vendor = |targets: Option<TargetSet>| Some(targets? & vendor).filter(|targets| !targets.is_empty());
        let (offered, basis) =
            match (of_vendor(self.chosen.or(self.assumed.filter(|_| stated.is_none()))), of_vendor(stated)) {
                (Some(chosen), Some(stated)) if chosen.overlaps(stated) => (chosen & stated, Basis::Chosen),
                (Some(chosen), _) => (chosen, Basis::Chosen),
                (None, Some(stated)) => (stated, Basis::Stated),
                (None, None) => (vendor, if self.fit.is_exact { Basis::Fit } else { Basis::Nearest }),
            };
        (if offered.overlaps(self.fit.targets) { offered & self.fit.targets } else { offered }, basis)
    }

    /// Whether its lines are made from machine code, and are not the file's own.
    pub fn is_machine_code(&self) -> bool {
        matches!(self.rows, Rows::Code(_))
    }

    /// The instruction sets that it has code of.
    pub fn isas(&self) -> &[Isa] {
        &self.outline.isas
    }

    /// Whether some of the targets run a kind of code that it holds.
    pub fn runs_on(&self, targets: TargetSet) -> bool {
        self.outline.isas.iter().any(|isa| isa.targets().overlaps(targets))
    }

    /// Why the text could not be read to its end.
    pub fn problem(&self) -> Option<&str> {
        let Rows::Text(lines) = &self.rows else { return None };
        lines.problem.as_deref()
    }

    /// What was not read, and what had to be assumed.
    pub fn notes(&self) -> Vec<String> {
        let unread = self.outline.unread.values().map(|(line, what)| format!("line {} {what}", line + 1));
        let assumes_notation = self.outline.notation.is_none() && self.outline.notation_matters;
        let notation = assumes_notation.then(|| format!("the control bits are taken to be in {}", self.notation()));
        let unclosed = self.unclosed().map(|line| format!("line {} {UNCLOSED}", line + 1));
        let overridden = self.chosen.zip(self.outline.stated.around(0).copied().flatten());
        let overridden = overridden.filter(|&(chosen, stated)| !chosen.overlaps(stated) && self.runs_on(chosen)).map(
            |(chosen, stated)| {
                format!("it is read for {} as chosen, though it states {}", Scope::from(chosen), Scope::from(stated))
            },
        );
        let wave = match &self.rows {
            Rows::Code(code) if code.id.is_some() => assumed_wave(&code.regions, code.targets, self.options),
            _ => None,
        };
        unread.chain(wave).chain(notation).chain(unclosed).chain(overridden).collect()
    }
}
