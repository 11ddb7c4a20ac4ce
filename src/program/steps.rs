//! Reads a kernel's lines into the steps of a [`Routine`], a few at a time.

use super::Program;
use super::blocks::{Exit, FlowGraph};
use super::item::Item;
use super::memo::Memo;
use super::operation::Operation;
use super::recurring::Recurring;
use super::routine::{Routine, Step};
use super::statement::{Spot, Statement, StatementKind};
use super::symbols::{Junction, Seam};
use crate::amd::{Dialect, Options, VgprMsb, Words};
use crate::db::operand::MAX_DWORDS;
use crate::db::{Flow, Isa, TargetId};
use crate::instruction::Value;
use std::ops::Range;
use std::sync::Arc;

const LINES_AT_A_TIME: usize = 4096;

pub struct RoutineReader {
    target: TargetId,
    options: Options,
    unread: Range<usize>,
    /// The last comes first.
    junctions: Vec<Junction>,
    list: StepList,
    operations: Recurring<Option<Arc<Operation>>>,
}

/// A statement's step, before it has its place among the others. Any thread can make one.
pub struct LooseStep {
    step: Step,
    spot: Spot,
    /// The place that it names, if it names one and that is known.
    destination: Option<Spot>,
}

struct StepList {
    lines: Range<usize>,
    steps: Vec<Step>,
    /// One for each step.
    spots: Vec<Spot>,
    /// Each step that names a place, with that place if it is known.
    branches: Vec<(usize, Option<Spot>)>,
}

impl Program {
    /// Some lines as they are on a target, which may be another than they are read for. What `options` leave open is
    /// as the file has it.
    pub fn routine(&self, lines: Range<usize>, target: TargetId, options: Options) -> Routine {
        RoutineReader::new(self, lines, target, options).finish(self)
    }

    /// The flow among some lines, for which only the branches need to be read.
    pub fn flow_graph(&self, lines: Range<usize>) -> FlowGraph {
        let mut list = StepList::new(lines.clone());
        let statements = lines.flat_map(|line| self.statements(line));
        statements.for_each(|statement| list.add(LooseStep::new(self, &statement, None)));
        list.finish().1
    }
}

impl RoutineReader {
    pub fn new(program: &Program, lines: Range<usize>, target: TargetId, options: Options) -> Self {
        let mut junctions = program.outline.symbols.junctions(&lines, target);
        junctions.reverse();
        let operations = Recurring::new(program, &lines);
        Self { target, options, unread: lines.clone(), junctions, list: StepList::new(lines), operations }
    }

    /// Reads on for at most so many lines, and says whether any are left.
    pub fn read(&mut self, program: &Program, count: usize) -> bool {
        let lines = self.unread.start..self.unread.end.min(self.unread.start.saturating_add(count));
        let mut steps = Vec::with_capacity(lines.len());
        for line in lines.clone() {
            match self.repeated_step(program, line) {
                Some(step) => steps.push(step),
                None => steps.extend(program.statements(line).iter().filter_map(|one| self.step(program, one))),
            }
        }
        self.add(steps, lines.end);
        !self.unread.is_empty()
    }

    /// `None` for a statement that is not assembled for the target.
    pub fn step(&self, program: &Program, statement: &Statement) -> Option<LooseStep> {
        let is_there =
            statement.isa.targets().contains(self.target) && !program.is_left_out(statement.line, self.target);
        let operation = is_there.then(|| self.operation(program, statement))?;
        self.operations.keep(program, statement.line, || operation.clone());
        Some(LooseStep::new(program, statement, operation))
    }

    /// The step of a line that is like one which has been read.
    pub fn repeated_step(&self, program: &Program, line: usize) -> Option<LooseStep> {
        let operation = self.operations.recall(program, line)?.clone();
        let step = Step { line, operation, control: None, exit: Exit::ONWARD, seam: None };
        Some(LooseStep { step, spot: (line, 0), destination: None })
    }

    /// Takes the steps of the next lines, as far as the line `end`.
    pub fn add(&mut self, steps: Vec<LooseStep>, end: usize) {
        self.unread.start = end;
        for loose in steps {
            while let Some(junction) = self.junctions.pop_if(|junction| junction.spot.0 < loose.step.line) {
                self.list.add_seam(junction);
            }
            self.list.add(loose);
        }
    }

    pub fn finish(mut self, program: &Program) -> Routine {
        while self.read(program, LINES_AT_A_TIME) {}
        if !self.list.steps.is_empty() {
            self.junctions.drain(..).rev().for_each(|junction| self.list.add_seam(junction));
        }
        let xnack = program.xnack_at(self.list.lines.start);
        let (steps, graph) = self.list.finish();
        let encodings = steps.iter().filter_map(|step| step.operation.as_ref()?.encoded);
        let wave = encodings.map(|encoded| encoded.dialect.wave).max_by_key(|&wave| wave as u8);
        Routine { target: self.target, wave, xnack, steps, graph }
    }

    fn operation(&self, program: &Program, statement: &Statement) -> Option<Arc<Operation>> {
        if statement.isa != Isa::Amdgpu {
            return Some(Operation::new(program.instruction(statement)?, None).into());
        }
        if !matches!(statement.kind, StatementKind::Assembly | StatementKind::MachineCode) {
            return None;
        }
        let item = if !statement.words.is_empty() && program.targets_of(statement).0.contains(self.target) {
            program.item(statement, self.target.into())
        } else {
            let (chosen, stated) = (self.options, program.options_at(statement.line));
            let options = Options { wave: chosen.wave.or(stated.wave), true16: chosen.true16.or(stated.true16) };
            program.assemble(statement.line, &statement.text, self.target, Some(options))
        };
        let (encoded, msb @ VgprMsb(top_bits)) = (*item.encoded()?, program.msb_at(statement.line));
        if matches!(&item, Item::Assembled(assembled, _) if !assembled.open.is_empty()) {
            let mut operation = Operation::new(item.instruction(msb)?, Some(encoded));
            // Each call of a macro says that it is not checked, so its body need not.
            if program.outline.symbols.macro_around(statement.line).is_some() {
                operation.hidden.clear();
            }
            return Some(operation.into());
        }
        thread_local!(static KNOWN: Memo<[u8; 4], [u32; MAX_DWORDS], Arc<Operation>> = Memo::new());
        let Dialect { target, wave, true16, .. } = encoded.dialect;
        let (setting, words) = ([target.0, wave as u8, true16.into(), top_bits], Words::at(encoded.words()).0);
        KNOWN.with(|known| {
            let new = || Some(Operation::new(encoded.instruction(msb)?, Some(encoded)));
            known.recall(setting, &words).or_else(|| Some(known.keep(setting, words, new()?.into())))
        })
    }
}

impl LooseStep {
    fn new(program: &Program, statement: &Statement, operation: Option<Arc<Operation>>) -> Self {
        let may_leave = statement.entry.is_some_and(|entry| !entry.get().behaviour.flows.is_empty());
        let (mut exit, mut destination) = (Exit::ONWARD, None);
        if let Some(instruction) = may_leave.then(|| program.instruction(statement)).flatten() {
            (exit.flow, exit.falls_through) = (instruction.flow, instruction.falls_through());
            if exit.flow.has_destination() {
                let local = program.local_destination(statement, &instruction);
                destination = local.or_else(|| Some((program.destination(statement, &instruction)?, 0)));
            }
        }
        let step = Step { line: statement.line, operation, control: statement.control, exit, seam: None };
        Self { step, spot: (statement.line, statement.piece), destination }
    }
}

impl StepList {
    fn new(lines: Range<usize>) -> Self {
        Self { lines, steps: Vec::new(), spots: Vec::new(), branches: Vec::new() }
    }

    fn add_seam(&mut self, Junction { spot, seam, falls_through, destination }: Junction) {
        let flow = match (seam, falls_through) {
            (Seam::Fork | Seam::Repetition, true) => Flow::Branch,
            (Seam::Fork, false) => Flow::Jump,
            _ if self.steps.is_empty() => return,
            _ => Flow::Next,
        };
        self.branches.push((self.steps.len(), destination));
        self.spots.push(spot);
        let exit = Exit { flow, falls_through, destination: None };
        self.steps.push(Step { line: spot.0, operation: None, control: None, exit, seam: Some(seam) });
    }

    fn add(&mut self, LooseStep { step, spot, destination }: LooseStep) {
        self.branches.extend(step.exit.flow.has_destination().then_some((self.steps.len(), destination)));
        self.steps.push(step);
        self.spots.push(spot);
    }

    fn finish(self) -> (Vec<Step>, FlowGraph) {
        let Self { lines, mut steps, spots, branches } = self;
        for (step, spot) in branches {
            let destination = match spot {
                Some(spot) => lines.contains(&spot.0).then(|| spots.partition_point(|&other| other < spot)),
                None => by_distance(&steps, step),
            };
            steps[step].exit.destination = destination.filter(|&destination| destination < steps.len());
        }
        let graph = FlowGraph::new(&steps.iter().map(|step| step.exit).collect::<Vec<_>>());
        (steps, graph)
    }
}

/// Where a branch with a number in place of a label leads, by the sizes that the lines between assemble to.
fn by_distance(steps: &[Step], branch: usize) -> Option<usize> {
    let operands = &steps[branch].operation.as_ref()?.instruction.operands;
    let mut left = operands.iter().find_map(|operand| match operand.value {
        Value::Distance(bytes) => Some(bytes),
        _ => None,
    })?;
    let size = |step: usize| Some(4 * steps.get(step)?.operation.as_ref()?.encoded?.words().len() as i64);
    let mut step = branch;
    while left < 0 {
        step = step.checked_sub(1)?;
        left += size(step)?;
    }
    while left > 0 {
        left -= size(step)?;
        step += 1;
    }
    (left == 0).then_some(step)
}
