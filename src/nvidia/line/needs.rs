//! Which targets and PTX versions have what a line uses.

use super::parsed::targets_running;
use super::{ParsedLine, operands, usage};
use crate::db::lines::{Feature, Requirement};
use crate::db::opcode::{has_all, operand_count, version_number};
use crate::db::{EntryId, Facts, Family, Isa, Scope, TargetSet};

/// A part of a line, and where it exists.
pub struct Need {
    pub what: String,
    /// Empty for SASS, and where any PTX version will do.
    pub version: &'static str,
    pub targets: TargetSet,
}

/// How a line fares on the targets in question.
pub struct Verdict {
    pub needs: Vec<Need>,
    /// Those that have all that it needs.
    pub targets: TargetSet,
    /// The earliest that has all that it needs, or empty.
    pub version: &'static str,
    /// Those that the reader chose, or else that the text declares.
    pub asked: Scope,
    /// A sentence for each thing that is missing there, or that no target takes.
    pub missing: Vec<String>,
}

impl Need {
    /// What a PTX instruction needs, and then each set of its modifiers that needs more.
    pub fn all_of(entry: EntryId) -> Vec<Self> {
        Self::of_instruction(entry, |_| true)
    }

    /// What `ptxas` misses when it names a feature.
    pub fn of_feature(feature: &'static Feature) -> Self {
        Self { what: feature.name.to_string(), version: &feature.version, targets: feature.targets }
    }

    fn of_instruction(id: EntryId, applies: impl Fn(&Requirement) -> bool) -> Vec<Self> {
        let entry = id.get();
        let since = if let Facts::Ptx(ptx) = &entry.facts { ptx.since.as_str() } else { "" };
        let mut needs = vec![Self { what: entry.name.to_string(), version: since, targets: *entry.targets }];
        let requirements = usage(id).into_iter().flat_map(|usage| usage.requirements.iter());
        for requirement in requirements.filter(|requirement| applies(requirement)) {
            let part = |modifier: &str| {
                if modifier.contains('-') { format!("{modifier} form") } else { format!(".{modifier}") }
            };
            let what = requirement.modifiers.iter().map(|modifier| part(modifier)).collect::<Vec<_>>().join(" ");
            let need = Self { what, version: &requirement.version, targets: *requirement.targets };
            match need.what.is_empty() {
                // The forms that can still be written may be younger than the name.
                true => needs[0] = Self { what: entry.name.to_string(), version: later(since, need.version), ..need },
                false => needs.push(need),
            }
        }
        needs
    }
}

fn later(first: &'static str, second: &'static str) -> &'static str {
    std::cmp::max_by_key(first, second, |version| version_number(version))
}

impl ParsedLine {
    /// `stated_version` is the PTX version that the text declares.
    pub fn verdict(&self, asked: Scope, stated_version: Option<u32>) -> Verdict {
        let mut verdict = Verdict::new(self.needs(), asked, stated_version);
        if let Some(refusal) = &self.ptx.refusal {
            verdict.missing.insert(0, refusal.clone());
        }
        verdict
    }

    pub fn needs(&self) -> Vec<Need> {
        let count = operand_count(self.operands.len());
        let mut modifiers = [self.modifiers(), vec![&count]].concat();
        modifiers.retain(|modifier| !self.ptx.overlooked.iter().any(|own| own == modifier));
        let applies =
            |requirement: &Requirement| has_all(&modifiers, requirement.modifiers.iter().map(|wanted| wanted.as_str()));
        let mut needs = Need::of_instruction(self.entry, applies);
        if self.isa() == Isa::Sass {
            needs[0].targets = targets_running(self.entry);
        }
        let registers =
            self.operands.iter().filter_map(|operand| operands::register(operand, self.isa())).map(|(_, id)| id.get());
        let scarce: Vec<_> = registers
            .filter(|register| register.isa == Isa::Ptx && !register.targets.covers(needs[0].targets))
            .collect();
        needs.extend(scarce.iter().map(|register| Need {
            what: register.name.to_string(),
            version: "",
            targets: *register.targets,
        }));
        needs
    }
}

impl Verdict {
    /// A scope of several targets has what any of them has: an H100 runs both sm_90 and sm_90a. `stated_version` is
    /// the PTX version that the text declares, 7.4 as 74.
    pub fn new(needs: Vec<Need>, asked: Scope, stated_version: Option<u32>) -> Self {
        let targets = needs.iter().fold(Family::Ptx.targets(), |all, need| all & need.targets);

        let mut missing = Vec::new();
        let is_placed = needs.iter().all(|need| !need.targets.is_empty());
        if !needs.is_empty() && is_placed && !targets.overlaps(asked.targets) {
            let lacking = needs.iter().filter(|need| !need.targets.overlaps(asked.targets));
            missing.extend(lacking.map(|need| format!("{} is not on {asked}; it is on {}", need.what, need.targets)));
            if missing.is_empty() {
                missing.push(format!("its parts are not together on {asked}"));
            }
        }
        if let Some(stated) = stated_version {
            let too_new = needs.iter().filter(|need| version_number(need.version) > Some(stated));
            missing.extend(
                too_new.map(|need| {
                    format!("{} needs PTX {}, not {}.{}", need.what, need.version, stated / 10, stated % 10)
                }),
            );
        }
        let version = needs.iter().fold("", |version, need| later(version, need.version));
        Self { needs, targets, version, asked, missing }
    }
}
