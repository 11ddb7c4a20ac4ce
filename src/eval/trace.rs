//! What running lines gives: their results, and a record of how each came about.

use super::datum::Datum;
use crate::db::data_type::DataType;
use crate::db::{EntryId, Flow, TargetId};
use std::cell::LazyCell;

pub struct Evaluation {
    pub target: TargetId,
    /// Of the wave or warp.
    pub lanes: usize,
    /// One for each line that ran, and two for a dual-issue pair.
    pub steps: Vec<RanLine>,
    /// It is gathered when first asked for, since the try view shows only the steps.
    written: LazyCell<FinalValues, Box<dyn FnOnce() -> FinalValues>>,
}

pub(super) struct FinalValues {
    pub outputs: Vec<NamedValues>,
    pub results: Vec<NamedValues>,
}

/// One value for each lane, or one for the wave.
#[derive(Clone)]
pub struct NamedValues {
    pub name: String,
    pub values: Vec<Datum>,
}

pub struct RanLine {
    pub text: String,
    pub entry: EntryId,
    /// The lanes in which the operation ran, or `None` if it ran once for the wave.
    pub active: Option<u64>,
    /// Its register operands, and then the state that it wrote.
    pub operands: Vec<OperandValues>,
    pub trace: Trace,
}

pub struct OperandValues {
    /// As the operation names it, such as `src0`.
    pub name: &'static str,
    /// As the line names it, such as `v1`.
    pub text: String,
    /// What its registers held, before any modifier: for each lane, or one for the wave. Empty if it is only written.
    pub read: Vec<Datum>,
    /// The same for what was stored. `None` where a lane wrote nothing, and empty if it is only read.
    pub written: Vec<Option<Datum>>,
}

#[derive(Default)]
pub struct Trace {
    /// The operation's own locals, with the last value of each in each lane.
    pub locals: Vec<(&'static str, Vec<Option<Datum>>)>,
    pub crossings: Vec<Crossing>,
    /// The lanes for which DPP finds no source, and reads 0.
    pub zeroed: u64,
    pub accesses: Vec<MemoryAccess>,
    pub remarks: Vec<RunRemark>,
    /// The first type that the operation read each operand as, where it names one.
    pub views: Vec<(&'static str, DataType)>,
}

/// A value that went from one lane to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crossing {
    pub operand: &'static str,
    pub from: usize,
    /// `None` if the wave as a whole read it.
    pub to: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryAccess {
    /// As the operation names it, such as `LDS`.
    pub space: &'static str,
    /// `None` if the wave as a whole made it.
    pub lane: Option<usize>,
    /// `None` if it was out of bounds, and so read 0 or was dropped.
    pub address: Option<u64>,
    pub bits: usize,
    pub is_write: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RunRemark {
    pub exactness: Exactness,
    /// A clause without its full stop.
    pub text: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Exactness {
    Exact,
    /// The hardware's result is near the one given.
    Approximate,
    /// No source says what the hardware gives.
    Unspecified,
}

impl Trace {
    pub(super) fn remark(&mut self, exactness: Exactness, text: &'static str) {
        let remark = RunRemark { exactness, text };
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }

    pub fn view_of(&self, operand: &str) -> Option<DataType> {
        self.views.iter().find(|(name, _)| *name == operand).map(|(_, data_type)| *data_type)
    }
}

impl Evaluation {
    pub(super) fn new(
        target: TargetId,
        lanes: usize,
        steps: Vec<RanLine>,
        written: impl FnOnce() -> FinalValues + 'static,
    ) -> Self {
        Self { target, lanes, steps, written: LazyCell::new(Box::new(written)) }
    }

    /// Each register that was written, with its whole final bits.
    pub fn outputs(&self) -> &[NamedValues] {
        &self.written.outputs
    }

    /// The same, cut and typed as the lines' destinations are.
    pub fn results(&self) -> &[NamedValues] {
        &self.written.results
    }

    /// Those of all lines, each once.
    pub fn remarks(&self) -> Vec<RunRemark> {
        let mut all = Trace::default();
        self.steps
            .iter()
            .flat_map(|step| &step.trace.remarks)
            .for_each(|remark| all.remark(remark.exactness, remark.text));
        all.remarks
    }

    /// Whether it only computes results in registers.
    pub fn is_plain(&self) -> bool {
        let is_plain = |step: &RanLine| {
            step.trace.accesses.is_empty() && step.trace.crossings.is_empty() && step.entry.flow(&[]) == Flow::Next
        };
        !self.results().is_empty() && self.steps.iter().all(is_plain)
    }

    pub fn exactness(&self) -> Exactness {
        self.remarks().iter().map(|remark| remark.exactness).max().unwrap_or(Exactness::Exact)
    }
}
