//! What has to change in a program for some targets.

use super::finding::{Finding, Impact, worst};
use crate::amd::Options;
use crate::compare::{Fate, Port};
use crate::db::{Isa, Scope, TargetSet};
use crate::nvidia::line::{Need, ParsedLine, Verdict};
use crate::program::{Basis, Item, Program, Statement, StatementKind};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PortCheck {
    /// `None` stands for the targets that the program is read for.
    pub to: Option<TargetSet>,
    /// Without a wave size, another GPU keeps the program's if it has it.
    pub options: Options,
    pub skips_disputed: bool,
}

/// The result for one statement.
#[derive(Default)]
pub struct Examined {
    pub finding: Option<Finding>,
    /// It has a symbol without a value or an operand of inline assembly, which may stand for anything.
    pub is_partial: bool,
}

impl Examined {
    pub fn is_unread(&self) -> bool {
        self.finding.as_ref().is_some_and(|finding| finding.impact == Impact::Unread)
    }
}

impl PortCheck {
    /// What it does not look at in an instruction set.
    pub fn left_out(isa: Isa) -> &'static str {
        match isa {
            Isa::Sass => "the operands, modifiers and control bits of SASS",
            Isa::Ptx => {
                "the directives of PTX, whether its names are declared, and what ptxas finds only in a whole kernel"
            }
            Isa::Amdgpu | Isa::Common => {
                "races in memory, as waits are checked for registers only; the registers that a kernel starts with; \
                 which paths an input can take"
            }
        }
    }

    /// All that a line has to change, the worst first.
    pub fn findings(&self, program: &Program, line: usize) -> Vec<Finding> {
        let statements = program.statements(line);
        let examined = statements.iter().filter_map(|statement| self.statement(program, statement)?.finding);
        let mut findings: Vec<_> = examined.chain(self.besides_code(program, line, &statements)).collect();
        findings.sort();
        findings
    }

    /// Each finding among some lines with how often it occurs: the worst first, and then the most frequent.
    pub fn tally(&self, program: &Program, lines: Range<usize>) -> Vec<(Finding, usize)> {
        let mut counts = BTreeMap::new();
        lines
            .flat_map(|line| self.findings(program, line))
            .for_each(|finding| *counts.entry(Finding { fixes: Vec::new(), ..finding }).or_default() += 1);
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|(finding, count): &(Finding, usize)| (finding.impact, Reverse(*count)));
        counts
    }

    /// `None` if the statement is another vendor's than the targets'.
    pub fn statement(&self, program: &Program, statement: &Statement) -> Option<Examined> {
        let (own, basis) = program.targets_of(statement);
        let to = self.to.map_or(own, |to| to & statement.isa.targets());
        if to.is_empty() {
            return None;
        }
        let to: TargetSet = to.iter().filter(|&target| !program.is_left_out(statement.line, target)).collect();
        if to.is_empty() || is_zero_padding(program, statement) {
            return Some(Examined::default());
        }
        if let Some(reason) = unread(program, statement, own) {
            return Some(Examined { finding: Some(Finding::new(Impact::Unread, reason)), is_partial: false });
        }
        let examine = |chip: TargetSet| match chip.iter().next().filter(|target| target.is_amd()) {
            Some(target) => self.amd(program, statement, own, target),
            None => {
                let emulated = || self.to.and_then(|_| emulated(program, statement, own, chip));
                let Examined { finding, is_partial } = nvidia(program, statement, chip).unwrap_or_default();
                Examined { finding: finding.or_else(emulated), is_partial }
            }
        };
        // The targets that fit are a guess, so it is enough that one of them takes the line.
        let is_guess = self.to.is_none() && matches!(basis, Basis::Fit | Basis::Nearest);
        if to.len() == 1 && !is_guess {
            return Some(examine(to));
        }
        let mut results = Vec::new();
        for chip in to.by_chip() {
            let examined = examine(chip);
            if is_guess && examined.finding.as_ref().is_none_or(|finding| !finding.impact.is_failure()) {
                return Some(Examined { finding: None, ..examined });
            }
            results.push((examined, chip));
        }
        let is_partial = results.iter().any(|(examined, _)| examined.is_partial);
        Some(Examined {
            finding: worst(results.into_iter().filter_map(|(examined, chip)| Some((examined.finding?, chip)))),
            is_partial,
        })
    }
}

/// Why a statement cannot be checked.
fn unread(program: &Program, statement: &Statement, own: TargetSet) -> Option<String> {
    let unknown = statement.operations().find(|(_, meanings)| meanings.is_empty())?.0;
    let name = unknown.split_whitespace().find(|word| !word.starts_with('@')).unwrap_or_default();
    let reason = match (statement.kind, program.item(statement, own)) {
        (StatementKind::Complaint(_), _) => return None,
        (StatementKind::Assembly, _) => "no such instruction is known".into(),
        (_, Item::Unread { reason, .. }) => format!("it is {reason}"),
        (_, item) => item.problem().unwrap_or_default(),
    };
    Some(format!("{name} is not checked: {reason}"))
}

/// SASS is judged by its opcode, and PTX by its modifiers and operands too. A chip has what any of its targets has.
fn nvidia(program: &Program, statement: &Statement, chip: TargetSet) -> Option<Examined> {
    let (to, version) = (Scope { targets: chip, ..statement.isa.scope() }, program.ptx_version(statement.line));
    if let StatementKind::Complaint(feature) = statement.kind {
        let missing = Verdict::new(vec![Need::of_feature(feature)], to, version).missing;
        return Some(Examined { finding: Some(Finding::new(Impact::Missing, missing.first()?)), is_partial: false });
    }
    let line = program.parsed_line(statement, chip)?;
    Some(Examined { finding: nvidia_line(&line, to, version), is_partial: line.ptx.unchecked.is_some() })
}

fn nvidia_line(line: &ParsedLine, to: Scope, version: Option<u32>) -> Option<Finding> {
    let needs = line.needs();
    if !needs[0].targets.is_empty() && !needs[0].targets.overlaps(to.targets) {
        let port = Port::new(line.entry, to);
        return Some(Finding::new(Impact::Missing, Port { fate: Fate::Missing, ..port }.to_string()));
    }
    let missing = Verdict::new(needs, to, version).missing.into_iter().next();
    let problems =
        [(Impact::Refused, &line.ptx.refusal), (Impact::Missing, &missing), (Impact::Undocumented, &line.ptx.doubt)];
    problems
        .into_iter()
        .find_map(|(impact, text)| Some(Finding::new(impact, format!("{}: {}", line.opcode, text.as_ref()?))))
}

/// Only a change is reported: nothing is lost where the line was emulated already.
fn emulated(program: &Program, statement: &Statement, own: TargetSet, chip: TargetSet) -> Option<Finding> {
    let line = program.parsed_line(statement, chip)?;
    let emulation = line.emulations(chip).next()?;
    let before: TargetSet = line.emulations(own).map(|emulation| emulation.targets).collect();
    let message = format!("{} is emulated on {}: {}", line.opcode, Scope::from(chip), emulation.code);
    (!before.covers(own)).then(|| Finding::new(Impact::Emulated, message))
}

/// Older linkers fill the room after a kernel with zero words, which decode as an instruction that never runs.
fn is_zero_padding(program: &Program, statement: &Statement) -> bool {
    let is_zero = |statement: &Statement| statement.words == [0];
    let ends_code = |above: &Statement| {
        is_zero(above) || program.instruction(above).is_some_and(|instruction| !instruction.falls_through())
    };
    is_zero(statement) && statement.line > 0 && program.statements(statement.line - 1).last().is_some_and(ends_code)
}
