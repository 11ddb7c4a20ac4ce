//! Checks the lines around the code: directives, and what a kernel says that it uses.

use super::finding::{Finding, Impact, worst};
use super::porting::PortCheck;
use crate::db::{EntryId, Figure, Isa, TargetId};
use crate::program::{Basis, Program, Statement, UNCLOSED};

impl PortCheck {
    /// What is wrong with a line apart from its statements.
    pub(super) fn besides_code(&self, program: &Program, line: usize, statements: &[Statement]) -> Option<Finding> {
        if program.unclosed() == Some(line) {
            return Some(Finding::new(Impact::Unread, format!("this line {UNCLOSED}")));
        }
        statements.is_empty().then(|| self.declaration(program, line))?
    }

    /// A directive that the targets lack, or too much of a resource.
    fn declaration(&self, program: &Program, line: usize) -> Option<Finding> {
        let (own, basis) = program.targets_at(line);
        let to = self.to.unwrap_or(own) & Isa::Amdgpu.targets();
        let directive = program.directive(line).filter(|directive| directive.key().isa == Isa::Amdgpu);
        let stated = program.resource_on(line).filter(|_| own.overlaps(Isa::Amdgpu.targets()));
        let absent = directive.map_or_else(Vec::new, |directive| absent_directives(program, directive, line));
        let examine = |target: TargetId| {
            if program.is_left_out(line, target) {
                return None;
            }
            if let Some(absent) = absent.iter().find(|absent| absent.key().targets.contains(target)) {
                let message = format!("{} needs {} in this descriptor", target.name(), absent.get().name);
                return Some(Finding::new(Impact::Refused, message));
            }
            if let Some(directive) = directive.filter(|directive| !directive.key().targets.contains(target)) {
                let entry = directive.get();
                let message = format!("{} is missing on {}; it is on {}", entry.name, target.name(), *entry.targets);
                return Some(Finding::new(Impact::Missing, message));
            }
            let (stated, most) = stated.and_then(|stated| Some((stated, target.limit(stated.resource)?)))?;
            // Some compilers state the SGPRs that are allocated, which come in whole granules.
            let granule = target.figure(Figure::SgprGranule).filter(|_| stated.key == "sgpr_count");
            let most = most.next_multiple_of(granule.map_or(1, u64::from));
            let (label, value, name) = (stated.resource.label(), stated.value, target.name());
            let message = || format!("{label}: {value} are stated, and {name} has at most {most}");
            (value > most).then(|| Finding::new(Impact::Refused, message()))
        };
        if directive.is_none() && stated.is_none() {
            return None;
        }
        let findings: Vec<_> = to.iter().filter_map(|target| Some((examine(target)?, target.into()))).collect();
        let is_guess = self.to.is_none() && matches!(basis, Basis::Fit | Basis::Nearest);
        if is_guess && findings.len() < to.len() { None } else { worst(findings.into_iter()) }
    }
}

/// The directives that some targets require in the block which a line closes, and that it lacks.
fn absent_directives(program: &Program, closer: EntryId, line: usize) -> Vec<EntryId> {
    const LONGEST_BLOCK: usize = 256;
    let [opener, required @ ..] = &closer.get().behaviour.block[..] else { return Vec::new() };
    let above = (0..line).rev().take(LONGEST_BLOCK).filter_map(|above| program.directive(above));
    let present: Vec<_> = above.take_while(|directive| directive.get().name.as_str() != opener.as_str()).collect();
    let required = required.iter().filter_map(|name| EntryId::named(name).next());
    required.filter(|directive| !present.contains(directive)).collect()
}
