//! Checks a whole program, and accounts for what was left out.

use super::finding::{Finding, Impact};
use super::porting::PortCheck;
use super::timing::Timing;
use crate::db::{Isa, Scope, TargetSet};
use crate::program::{Program, Recurring, RoutineReader, Statement};
use crate::progress::SharedProgress;
use rayon::prelude::*;
use std::ops::Range;

const STRETCH_LINES: usize = 4096;
/// It bounds the findings that wait to be reported.
const STRETCHES_AT_A_TIME: usize = 64;

/// A finding, and where it is.
pub struct PlacedFinding<'a> {
    pub line: usize,
    /// All those of the line, among which the finding's `rank` chooses. A directive's line has none.
    pub statements: &'a [Statement],
    pub finding: Finding,
}

/// How many statements were checked, only in part, or not at all.
#[derive(Default)]
struct Tally {
    checked: usize,
    partial: usize,
    unread: usize,
    foreign: usize,
    disputed: usize,
    targets: TargetSet,
    /// Those that are yet to be reported, in the order of their lines.
    findings: Vec<(usize, Finding)>,
    timing: Timing,
}

impl PortCheck {
    /// Reports the findings in the order of their lines, and then says what was checked and what was not.
    pub fn sweep<E>(
        &self,
        program: &Program,
        mut report: impl FnMut(PlacedFinding) -> Result<(), E>,
    ) -> Result<String, E> {
        let (mut total, progress) = (Tally::default(), SharedProgress::new("checking", program.line_count()));
        for batch in stretches(program).chunks(STRETCHES_AT_A_TIME) {
            for mut tally in on_all_cores(batch, |lines| self.stretch(program, lines, &progress)) {
                for (line, finding) in tally.findings.drain(..) {
                    report(PlacedFinding { line, statements: &program.statements(line), finding })?;
                }
                total.add(tally);
            }
        }
        Ok(total.describe(program))
    }

    fn stretch(&self, program: &Program, lines: Range<usize>, progress: &SharedProgress) -> Tally {
        let mut tally = Tally::default();
        if program.kernels().is_empty() {
            tally.add(self.lines(program, lines.clone(), None, progress));
        }
        program.routines_among(lines).for_each(|routine| tally.add(self.routine(program, routine, progress)));
        tally.findings.sort_by_key(|(line, _)| *line);
        tally
    }

    /// Checks each line, and then the paths through them.
    fn routine(&self, program: &Program, lines: Range<usize>, progress: &SharedProgress) -> Tally {
        let (chips, is_guess) = self.chips(program, lines.start);
        let mut readers = chips.iter().map(|chip| RoutineReader::new(program, lines.clone(), chip, self.options));
        let mut first = readers.next();
        let mut tally = self.lines(program, lines.clone(), first.as_mut(), progress);
        let routines = first.into_iter().chain(readers).map(|reader| reader.finish(program).into());
        tally.timing = self.weigh(Timing::of(routines, is_guess));
        tally.disputed = tally.timing.findings.iter().filter(|(_, one)| one.impact == Impact::Disputed).count();
        tally.findings.append(&mut tally.timing.findings);
        tally
    }

    /// A reader is given the same statements, so that no line is taken apart twice.
    fn lines(
        &self,
        program: &Program,
        lines: Range<usize>,
        mut reader: Option<&mut RoutineReader>,
        progress: &SharedProgress,
    ) -> Tally {
        let piece = |start: usize| start..lines.end.min(start + STRETCH_LINES);
        let (pieces, mut total) = (Vec::from_iter(lines.clone().step_by(STRETCH_LINES).map(piece)), Tally::default());
        let faultless = Recurring::new(program, &lines);
        for batch in pieces.chunks(STRETCHES_AT_A_TIME) {
            let check = |lines: Range<usize>| {
                let (mut tally, mut steps) = (Tally::default(), Vec::with_capacity(lines.len()));
                for line in lines {
                    progress.pass_line(line);
                    let known = faultless.recall(program, line).and(reader.as_ref());
                    if let Some(step) = known.and_then(|reader| reader.repeated_step(program, line)) {
                        tally.checked += 1;
                        steps.push(step);
                        continue;
                    }
                    let (statements, before) = (program.statements(line), tally.remarks());
                    self.line(program, line, &statements, &mut tally);
                    if tally.remarks() == before {
                        faultless.keep(program, line, || ());
                    }
                    steps.extend(statements.iter().filter_map(|statement| reader.as_ref()?.step(program, statement)));
                }
                (tally, steps)
            };
            for ((tally, steps), piece) in on_all_cores(batch, check).into_iter().zip(batch) {
                total.add(tally);
                if let Some(reader) = &mut reader {
                    reader.add(steps, piece.end);
                }
            }
        }
        total
    }

    fn line(&self, program: &Program, line: usize, statements: &[Statement], tally: &mut Tally) {
        tally.findings.extend(self.besides_code(program, line, statements).map(|finding| (line, finding)));
        for (rank, statement) in statements.iter().enumerate() {
            let Some(examined) = self.statement(program, statement) else {
                tally.foreign += 1;
                continue;
            };
            tally.targets = tally.targets | self.to.unwrap_or_else(|| program.targets_of(statement).0);
            tally.partial += usize::from(examined.is_partial);
            *if examined.is_unread() { &mut tally.unread } else { &mut tally.checked } += 1;
            tally.findings.extend(examined.finding.map(|finding| (line, Finding { rank, ..finding })));
        }
    }
}

/// A single share of the work is not worth waking a thread for.
fn on_all_cores<T: Send>(shares: &[Range<usize>], work: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    match shares {
        [only] => vec![work(only.clone())],
        _ => shares.par_iter().cloned().map(&work).collect(),
    }
}

/// All the lines, cut between routines into shares of work for a thread.
fn stretches(program: &Program) -> Vec<Range<usize>> {
    let mut starts = vec![0];
    for routine in program.routine_lines().skip(1) {
        if starts.last().is_some_and(|last| routine.start - last >= STRETCH_LINES) {
            starts.push(routine.start);
        }
    }
    let ends = starts.iter().skip(1).copied().chain([program.line_count()]);
    starts.iter().zip(ends).map(|(&start, end)| start..end).collect()
}

impl Tally {
    /// How much there is to say, besides that lines were checked.
    fn remarks(&self) -> usize {
        self.findings.len() + self.partial + self.foreign
    }

    fn add(&mut self, mut other: Self) {
        self.findings.append(&mut other.findings);
        self.checked += other.checked;
        self.partial += other.partial;
        self.unread += other.unread;
        self.foreign += other.foreign;
        self.disputed += other.disputed;
        self.targets = self.targets | other.targets;
        self.timing.append(other.timing);
    }

    fn describe(&self, program: &Program) -> String {
        let to = self.targets;
        let lines = |count: usize| format!("{count} line{}", if count == 1 { "" } else { "s" });
        let counted = [(self.unread, "that could not be read"), (self.foreign, "of another vendor's code")];
        let mut left_out: Vec<_> = counted
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{} {what}", lines(*count)))
            .collect();
        let lack = if program.isas().contains(&Isa::Ptx) { "a known type" } else { "a value" };
        left_out.extend((self.partial > 0).then(|| format!("the operands without {lack} in {}", lines(self.partial))));
        left_out.extend(self.timing.left_out().chain(self.timing.unruled.iter().map(|what| what.to_string())));
        let checked = program.isas().iter().filter(|isa| isa.targets().overlaps(to));
        left_out.extend(checked.map(|&isa| PortCheck::left_out(isa).into()));
        let disputed = match self.disputed {
            0 => String::new(),
            count => format!("; --skip-disputed would pass {} with a disputed hazard", lines(count)),
        };
        format!("checked {} for {}{disputed}; left out: {}", lines(self.checked), Scope::from(to), left_out.join("; "))
    }
}
