//! A kernel's basic blocks: runs of instructions that are entered only at the top and left only at the bottom.

use super::Program;
use crate::db::Flow;
use std::collections::BTreeSet;
use std::ops::Range;

#[derive(Debug, PartialEq, Eq)]
pub struct BasicBlock {
    /// From its first instruction to just past its last.
    pub lines: Range<usize>,
    /// The first lines of the blocks that can run next, where those are known.
    pub successors: Vec<usize>,
}

/// How a line that has instructions is left.
struct Exit {
    line: usize,
    falls_through: bool,
    ends_block: bool,
    destination: Option<usize>,
}

impl Program {
    /// The blocks among the lines of a kernel. A call returns, and so ends none.
    pub fn blocks(&self, lines: Range<usize>) -> Vec<BasicBlock> {
        let exits: Vec<_> = lines.clone().filter_map(|line| self.exit(line, &lines)).collect();
        let entered: BTreeSet<_> = exits.iter().filter_map(|exit| exit.destination).collect();
        let mut runs = exits.chunk_by(|above, below| !above.ends_block && !entered.contains(&below.line)).peekable();
        let mut blocks = Vec::new();
        while let Some(run) = runs.next() {
            let last = &run[run.len() - 1];
            let next = runs.peek().map(|next| next[0].line).filter(|_| last.falls_through);
            let mut successors: Vec<_> = [next, last.destination].into_iter().flatten().collect();
            successors.dedup();
            blocks.push(BasicBlock { lines: run[0].line..last.line + 1, successors });
        }
        blocks
    }

    fn exit(&self, line: usize, kernel: &Range<usize>) -> Option<Exit> {
        let statement = self.statements(line).pop()?;
        let may_leave = statement.entry.is_some_and(|entry| !entry.get().behaviour.flows.is_empty());
        let instruction = may_leave.then(|| self.instruction(&statement)).flatten();
        let stays = |flow| matches!(flow, Flow::Next | Flow::Mark | Flow::Call | Flow::IndirectCall);
        let Some(instruction) = instruction.filter(|instruction| !stays(instruction.flow)) else {
            return Some(Exit { line, falls_through: true, ends_block: false, destination: None });
        };
        let destination =
            instruction.flow.has_destination().then(|| self.destination(&statement, &instruction)).flatten();
        let destination = destination.map(|line| self.instruction_from(line)).filter(|line| kernel.contains(line));
        Some(Exit { line, falls_through: instruction.falls_through(), ends_block: true, destination })
    }
}
