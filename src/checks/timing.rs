//! The checks that follow a kernel's paths, for waits and for hazards, on all the chips that it is checked for.

use super::finding::{Finding, Impact, worst};
use super::hazards::{self, Hazards};
use super::porting::PortCheck;
use super::unknowns::Unknowns;
use super::waits::{Waits, hides_count};
use crate::db::{Flow, Isa, TargetId, TargetSet};
use crate::program::{Basis, Excerpt, Program, Routine, Seam, Step};
use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

#[derive(Default)]
pub struct Timing {
    /// In the order of their lines.
    pub findings: Vec<(usize, Finding)>,
    pub gaps: BTreeMap<Gap, BTreeSet<usize>>,
    /// The hazards of these chips for which there is no rule.
    pub unruled: BTreeSet<&'static str>,
}

/// Why a line cannot be followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// The program states no target, and only some of those that fit have a finding here.
    Doubt,
    /// It has a disputed hazard, and the user wants none of those.
    Disputed,
    Unread,
    Seam,
    Call,
    IndirectJump,
    LostBranch,
    HiddenOperand,
    /// It is taken not to reach LDS, as compilers use it for global memory too.
    FlatAddress,
    /// A paste is too long to check between two keys.
    Length,
}

impl PortCheck {
    /// Checks the lines of one kernel.
    pub fn timing(&self, program: &Program, lines: Range<usize>) -> Timing {
        let (chips, is_guess) = self.chips(program, lines.start);
        self.weigh(Timing::of(
            chips.iter().map(|chip| program.routine(lines.clone(), chip, self.options).into()),
            is_guess,
        ))
    }

    /// Leaves out the disputed hazards, if it is to. No other finding depends on their fixes.
    pub(super) fn weigh(&self, mut timing: Timing) -> Timing {
        if self.skips_disputed {
            for (line, _) in timing.findings.extract_if(.., |(_, finding)| finding.impact == Impact::Disputed) {
                timing.gaps.entry(Gap::Disputed).or_default().insert(line);
            }
        }
        timing
    }

    /// AMD's chips that a kernel is checked for, and whether they are a guess. For a guess, each generation has one.
    pub fn chips(&self, program: &Program, start: usize) -> (TargetSet, bool) {
        let (own, basis) = program.targets_at(program.instruction_from(start));
        let chips = self.to.unwrap_or(own) & Isa::Amdgpu.targets();
        if self.to.is_none() && matches!(basis, Basis::Fit | Basis::Nearest) {
            return (chips.one_of_each_generation(), true);
        }
        (chips, false)
    }
}

impl Timing {
    /// The routines are one kernel on each chip. If those are a guess, a finding must hold on all of them.
    pub fn of(routines: impl Iterator<Item = Arc<Routine>>, is_guess: bool) -> Self {
        let (mut timing, mut chips) = (Self::default(), TargetSet::default());
        let mut found: BTreeMap<_, Vec<(Finding, TargetId)>> = BTreeMap::new();
        for routine in routines {
            chips = chips | routine.target.into();
            let of_waits = || {
                let waits = Waits::of(routine.clone());
                (waits.findings(), waits.assumed_done())
            };
            let ((waits, assumed), hazards) =
                side_by_side(routine.steps.len(), of_waits, || Hazards::of(&routine).findings(&routine));
            assumed.into_iter().for_each(|line| _ = timing.gaps.entry(Gap::FlatAddress).or_default().insert(line));
            let unknowns = LazyCell::new(|| Unknowns::of(&routine));
            for (line, finding) in waits.into_iter().chain(hazards) {
                let finding = unknowns.weigh(line, finding);
                found.entry((line, finding.impact)).or_default().push((finding, routine.target));
            }
            timing.unruled.extend(hazards::left_out(&routine));
            for step in &routine.steps {
                if let Some(gap) = Gap::of(step, routine.target) {
                    timing.gaps.entry(gap).or_default().insert(step.line);
                }
            }
        }
        for ((line, _), findings) in found {
            let on: TargetSet = findings.iter().map(|&(_, chip)| TargetSet::from(chip)).collect();
            let first = findings[0].1;
            let (own, others): (Vec<_>, Vec<_>) = findings.into_iter().partition(|(_, chip)| *chip == first);
            if is_guess && on != chips {
                timing.gaps.entry(Gap::Doubt).or_default().insert(line);
                continue;
            }
            for (mut finding, _) in own {
                if on != chips || others.iter().any(|(other, _)| other.message != finding.message) {
                    finding.message = format!("on {}, {}", first.name(), finding.message);
                    let likewise = others.iter().map(|(other, chip)| (other.clone(), TargetSet::from(*chip)));
                    finding = worst([(finding.clone(), first.into())].into_iter().chain(likewise)).unwrap_or(finding);
                }
                timing.findings.push((line, finding));
            }
        }
        timing
    }

    /// Pasted lines name no target, so a finding on any chip that reads them counts. A long paste gets fewer chips.
    pub fn of_excerpt(excerpt: &Excerpt) -> Self {
        const MOST_STEPS: usize = 20_000;
        let (all, mut timing) = (excerpt.targets & Isa::Amdgpu.targets(), Self::default());
        let choices =
            [all, all.one_of_each_generation(), all.representative().map(TargetSet::from).unwrap_or_default()];
        let is_quick = |chips: &TargetSet| chips.len() * excerpt.statement_count() <= MOST_STEPS;
        let Some(chips) = choices.into_iter().find(is_quick) else {
            timing.gaps.entry(Gap::Length).or_default().insert(0);
            return timing;
        };
        if excerpt.statement_count() > 1 {
            let program = excerpt.program();
            for lines in program.routine_lines() {
                timing.append(Self::of(
                    chips.iter().map(|chip| program.routine(lines.clone(), chip, program.options()).into()),
                    false,
                ));
            }
        }
        timing
    }

    pub fn append(&mut self, mut other: Self) {
        self.findings.append(&mut other.findings);
        self.unruled.append(&mut other.unruled);
        other.gaps.into_iter().for_each(|(gap, lines)| self.gaps.entry(gap).or_default().extend(lines));
    }

    pub fn on_line(&self, line: usize) -> impl Iterator<Item = &Finding> {
        let later = &self.findings[self.findings.partition_point(|(own, _)| *own < line)..];
        later.iter().take_while(move |(own, _)| *own == line).map(|(_, finding)| finding)
    }

    /// A phrase for each kind of thing that was not followed, with its first line.
    pub fn left_out(&self) -> impl Iterator<Item = String> {
        self.gaps.iter().filter_map(|(gap, lines)| {
            let more = if lines.len() > 1 { format!(" and {} more", lines.len() - 1) } else { String::new() };
            Some(format!("{} (line {}{more})", gap.describe(), lines.first()? + 1))
        })
    }
}

/// Does two jobs on so many lines, on two threads if that is worth waking one.
fn side_by_side<First: Send, Second: Send>(
    lines: usize,
    first: impl FnOnce() -> First + Send,
    second: impl FnOnce() -> Second + Send,
) -> (First, Second) {
    const FEWEST_LINES: usize = 20_000;
    if lines < FEWEST_LINES { (first(), second()) } else { rayon::join(first, second) }
}

impl Gap {
    pub fn of(step: &Step, target: TargetId) -> Option<Self> {
        let Some(operation) = &step.operation else {
            return match step.seam {
                Some(Seam::Fork | Seam::Repetition) => None,
                Some(Seam::Template) => Some(Self::Seam),
                None => Some(Self::Unread),
            };
        };
        let entry = operation.instruction.entry;
        match step.exit.flow {
            Flow::Call | Flow::IndirectCall => Some(Self::Call),
            Flow::Indirect | Flow::IndirectBranch if !operation.is_return() => Some(Self::IndirectJump),
            Flow::Jump | Flow::Branch if step.exit.destination.is_none() => Some(Self::LostBranch),
            _ if operation.is_partial || entry.get().behaviour.is_indexed => Some(Self::HiddenOperand),
            _ => (hides_count(operation, target) || hazards::hides_length(operation)).then_some(Self::HiddenOperand),
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Doubt => "findings that hold on only some of the targets that fit, among which -a chooses",
            Self::Disputed => "disputed hazards",
            Self::Unread => "waits and hazards across lines that are not read or are refused",
            Self::Seam => "waits and hazards across the ends of asm statements",
            Self::Call => "waits and hazards across calls",
            Self::IndirectJump => "the paths through indirect jumps",
            Self::LostBranch => "the paths through branches whose destination is not in their kernel",
            Self::HiddenOperand => "registers and counts that a line does not show",
            Self::FlatAddress => "the waits that a flat address needs if it is in LDS",
            Self::Length => "the waits and hazards of so long a paste, which `view --check` checks",
        }
    }
}
