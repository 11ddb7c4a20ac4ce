//! A kernel on one target, as its instructions in order and the graph of its flow.

use super::Program;
use super::blocks::{Exit, FlowGraph};
use super::operation::Operation;
use super::statement::Statement;
use super::symbols::Seam;
use crate::amd::Wave;
use crate::db::{Flow, Isa, TargetId};
use crate::nvidia::sass::Control;
use std::ops::Range;
use std::sync::Arc;

pub struct Routine {
    pub target: TargetId,
    /// The size that is chosen or stated, or else the one that its lines need. NVIDIA's code has none.
    pub wave: Option<Wave>,
    /// Whether XNACK is on, if the stated target says so.
    pub xnack: Option<bool>,
    pub steps: Vec<Step>,
    pub graph: FlowGraph,
}

pub struct Step {
    pub line: usize,
    /// `None` for the call of a macro, for data, and for a line that the target does not take.
    pub operation: Option<Arc<Operation>>,
    pub control: Option<Control>,
    pub exit: Exit,
    pub seam: Option<Seam>,
}

impl Program {
    /// The lines of each routine: a kernel, with the symbols inside it that a disassembler prints like kernels.
    pub fn routine_lines(&self) -> impl Iterator<Item = Range<usize>> {
        self.routines_among(0..self.line_count())
    }

    /// The same for some of the lines, which must not cut a routine.
    pub fn routines_among(&self, lines: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first = (!self.kernels().is_empty()).then(|| self.routine_lines_at(lines.start));
        std::iter::successors(first, move |above| (above.end < lines.end).then(|| self.routine_lines_at(above.end)))
    }

    pub fn routine_lines_at(&self, line: usize) -> Range<usize> {
        let (above, below) = self.kernels().split_at(self.kernels().partition_point(|kernel| kernel.line <= line));
        let start = above.iter().rev().find(|kernel| !self.is_inner_symbol(kernel.line)).or(above.first());
        let end = below.iter().find(|kernel| !self.is_inner_symbol(kernel.line));
        start.map_or(0, |kernel| kernel.line)..end.map_or(self.line_count(), |kernel| kernel.line)
    }

    /// A kernel is aligned, and a function follows the end of another.
    fn is_inner_symbol(&self, line: usize) -> bool {
        const KERNEL_ALIGNMENT: u64 = 256;
        let first = |line| self.statements(line).into_iter().next();
        let is_unaligned = |statement: Statement| {
            statement.isa == Isa::Amdgpu && statement.address.is_some_and(|address| address % KERNEL_ALIGNMENT != 0)
        };
        let goes_on = |statement: Statement| statement.entry.is_some_and(|entry| entry.flow(&[]) != Flow::Indirect);
        !self.is_machine_code()
            && !self.outline.addresses.is_empty()
            && first(self.instruction_from(line)).is_some_and(is_unaligned)
            && (0..line).rev().take(4).find_map(first).is_some_and(goes_on)
    }
}

impl Step {
    /// Whether it is no instruction, and only says which lines may be assembled next.
    pub fn is_fork(&self) -> bool {
        matches!(self.seam, Some(Seam::Fork | Seam::Repetition))
    }
}

impl Routine {
    /// How many instructions come before a step on its line.
    pub fn rank_on_line(&self, step: usize) -> usize {
        let above = self.steps[..step].iter().rev().take_while(|other| other.line == self.steps[step].line);
        above.filter(|other| other.seam.is_none()).count()
    }

    /// The first step on a line.
    pub fn step_on(&self, line: usize) -> Option<usize> {
        let step = self.steps.partition_point(|step| step.line < line);
        self.steps.get(step).is_some_and(|step| step.line == line).then_some(step)
    }
}
