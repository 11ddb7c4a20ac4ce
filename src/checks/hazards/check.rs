//! Follows the threats along every path of a routine.

use super::profile::{Halves, Profile, Profiler, field_value};
use super::threat::{self, Threat, Threats};
use super::wording::{basis, count_of, grouped, is_counted};
use crate::checks::{Finding, Fix, Impact};
use crate::db::hazards::RuleSource;
use crate::db::{Flow, db};
use crate::program::{BasicBlock, Routine};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::sync::Arc;

/// What a routine lacks, and what its fillers are for. It is asked with the routine that it was made of.
pub struct Hazards {
    profiler: Profiler,
    /// Each distinct instruction, with the threats that it starts.
    profiles: Vec<(Profile, Vec<Threat>)>,
    /// Each step's place among the profiles.
    places: Vec<Option<usize>>,
    lacks: Vec<Lack>,
    /// The threats that each filler counts against.
    held_off: FxHashMap<usize, Threats>,
}

/// An instruction that comes too soon.
#[derive(Clone, Copy)]
struct Lack {
    step: usize,
    cause: usize,
    threat: Threat,
    registers: Halves,
    lacking: u8,
}

impl Hazards {
    pub fn of(routine: &Routine) -> Self {
        let all = db().hazards.rules.iter().zip(0..);
        let in_force = all.filter(|(rule, _)| rule.targets.contains(routine.target));
        let rules: Vec<_> = in_force.filter(|(rule, _)| !rule.needs_xnack || routine.xnack != Some(false)).collect();
        let mut rules_by_classes = FxHashMap::default();
        let mut started = |profile: &Profile| {
            let fitting = || rules.iter().filter(|(rule, _)| profile.is(&rule.stages[0].selector)).collect::<Vec<_>>();
            let mut threats = Vec::new();
            for (_, index) in rules_by_classes.entry(profile.classes).or_insert_with(fitting) {
                Threat::started(*index, profile).for_each(|threat| threats.push(threat));
            }
            threats
        };
        let (mut profiler, mut profiles, mut known) = (Profiler::new(routine.target), Vec::new(), FxHashMap::default());
        let places = routine.steps.iter().map(|step| {
            let operation = step.operation.as_ref()?;
            *known.entry(Arc::as_ptr(operation)).or_insert_with(|| {
                let profile = profiler.profile(operation)?;
                let threats = started(&profile);
                profiles.push((profile, threats));
                Some(profiles.len() - 1)
            })
        });
        let places = places.collect();
        let mut hazards = Self { profiler, profiles, places, lacks: Vec::new(), held_off: FxHashMap::default() };

        let entry = if is_function(routine) { db().hazards.call } else { db().hazards.start };
        let at_entry = started(&Profile::of_classes(entry.to_native()));
        let enter = |step: usize, threats: &mut Threats| {
            at_entry.iter().filter(|_| step == 0).for_each(|&threat| threat::add(threats, threat, 0));
        };
        let run = |block: &BasicBlock, threats: &mut Threats| {
            enter(block.steps.start, threats);
            let mut lacks = Vec::new();
            for step in block.steps.clone() {
                hazards.note_filler(step, threats);
                lacks.extend(hazards.run(routine, step, threats));
            }
            lacks
        };
        hazards.lacks = routine.graph.examine(run, threat::merge).concat();
        hazards
    }

    /// Each with its line. A fix is taken to be made before the lines after it are judged.
    pub fn findings(&self, routine: &Routine) -> Vec<(usize, Finding)> {
        let finding = |lacks: &[Lack]| {
            let reasons: Vec<_> = lacks.iter().map(|lack| self.reason(routine, lack)).collect();
            // Of lacks with one kind of fix, the first is the greatest.
            let kinds = grouped(lacks, |lack| (lack.threat.rule().remedy, &lack.threat.rule().fix));
            let fixes = kinds.iter().map(|(_, lacks)| lacks[0].fix(routine)).collect();
            let firm = lacks.iter().find(|lack| !lack.threat.rule().is_disputed);
            let impact = if firm.is_some() { Impact::Hazard } else { Impact::Disputed };
            let [line, cause] = [lacks[0].step, firm.unwrap_or(&lacks[0]).cause].map(|step| routine.steps[step].line);
            let finding = Finding::caused(impact, cause, reasons.join(". Also, ")).asking_for(fixes);
            (line, Finding { rank: routine.rank_on_line(lacks[0].step), ..finding })
        };
        self.lacks.chunk_by(|first, second| first.step == second.step).map(finding).collect()
    }

    /// The names of the rules that the routine breaks.
    pub fn broken_rules(&self) -> impl Iterator<Item = &'static str> {
        self.lacks.iter().map(|lack| lack.threat.rule().name.as_str())
    }

    /// The lines that would come too soon without a filler such as `s_nop`, the most pressing first, each with the
    /// reason. It is `None` for a step that is no filler.
    pub fn served_by(&self, routine: &Routine, filler: usize) -> Option<Vec<(usize, String)>> {
        let mut paths = vec![(filler, self.held_off.get(&filler)?.clone())];
        let (mut lacks, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some((start, mut threats)) = paths.pop() {
            let block = &routine.graph.blocks[routine.graph.block_of(start)];
            for step in (start..block.steps.end).filter(|&step| step != filler && !routine.steps[step].is_fork()) {
                match self.profile(step) {
                    Some(profile) if !threats.is_empty() => {
                        lacks.extend(self.lacks_at(routine, step, profile, &threats));
                        pass(step, profile, &mut threats);
                    }
                    _ => {
                        threats.clear();
                        break;
                    }
                }
            }
            for &next in &block.successors {
                let new: Threats = threats.iter().copied().filter(|(threat, _)| seen.insert((next, *threat))).collect();
                paths.extend((!new.is_empty()).then(|| (routine.graph.blocks[next].steps.start, new)));
            }
        }
        lacks.sort_by_key(|lack| (Reverse(lack.lacking), lack.threat.rule().needs_xnack, lack.step));
        let mut causes = FxHashSet::default();
        lacks.retain(|lack| causes.insert(lack.cause));
        let describe = |lack: &Lack| {
            let without = if is_counted(lack.threat.rule()) { " without this" } else { "" };
            let reason = format!("{}{}{without}", self.origin(routine, lack), lack.need());
            (routine.steps[lack.step].line, reason + &lack.basis())
        };
        Some(lacks.iter().map(describe).collect())
    }

    fn profile(&self, step: usize) -> Option<&Profile> {
        Some(&self.profiles[self.places[step]?].0)
    }

    /// Takes the threats through a step, and gives the worst lack there for each kind of fix.
    fn run(&self, routine: &Routine, step: usize, threats: &mut Threats) -> Vec<Lack> {
        let Some((profile, started)) = self.places[step].map(|place| &self.profiles[place]) else {
            if !routine.steps[step].is_fork() {
                threats.clear();
            }
            return Vec::new();
        };
        let mut lacks = Vec::new();
        let is_certain = |lack: &Lack| !lack.threat.rule().needs_xnack || routine.xnack == Some(true);
        let gravity = |lack: &Lack| {
            let rule = lack.threat.rule();
            (lack.lacking, !rule.is_disputed, rule.source != RuleSource::Llvm, lack.cause)
        };
        while let Some(worst) = self.lacks_at(routine, step, profile, threats).filter(is_certain).max_by_key(gravity) {
            // A user may ignore a disputed lack, so its fix counts only for other disputed ones.
            let fixed = worst.threat.rule();
            let is_spared = |threat: &Threat| fixed.is_disputed && !threat.rule().is_disputed;
            threats.retain_mut(|(threat, _)| is_spared(threat) || threat.outlasts_fix(fixed, worst.lacking));
            lacks.push(worst);
        }
        pass(step, profile, threats);
        if !started.is_empty() {
            threats.retain_mut(|(older, _)| started.iter().all(|newer| older.outlasts_newer(newer)));
        }
        for &threat in started {
            threat::add(threats, threat, step);
            if threat.may_advance_at_once() {
                threat.advanced_by(profile).for_each(|(next, _)| threat::add(threats, next, step));
            }
        }
        lacks
    }

    fn lacks_at(
        &self,
        routine: &Routine,
        step: usize,
        profile: &Profile,
        threats: &Threats,
    ) -> impl Iterator<Item = Lack> {
        threats.iter().filter_map(move |&(threat, cause)| {
            let registers = threat.struck_by(profile)?;
            let separation = &threat.separations()[0];
            let own = || field_value(&routine.steps[step].operation.as_ref()?.encoded?, &separation.field);
            let needed = own().map_or(separation.count, |count| count as u8);
            let lacking = needed.saturating_sub(threat.counts[0]);
            (lacking > 0).then_some(Lack { step, cause, threat, registers, lacking })
        })
    }

    fn note_filler(&mut self, step: usize, threats: &Threats) {
        let is_filler = |profile: &&Profile| profile.classes & db().hazards.filler.to_native() != 0;
        let Some(profile) = self.profile(step).filter(is_filler) else { return };
        let is_affected = |&(threat, _): &(Threat, usize)| {
            let mut after = threat;
            !after.outlasts(profile) || after != threat
        };
        self.held_off.insert(step, threats.iter().copied().filter(is_affected).collect());
    }

    fn reason(&self, routine: &Routine, lack: &Lack) -> String {
        format!("{}{}{}", self.origin(routine, lack), lack.need(), lack.basis())
    }

    /// Such as `a0 is written by v_mfma_f32_4x4x1f32 on line 7; `.
    fn origin(&self, routine: &Routine, lack: &Lack) -> String {
        let (rule, cause) = (lack.threat.rule(), &routine.steps[lack.cause]);
        let name = cause.operation.as_ref().map_or("", |operation| operation.name());
        let start = match rule.first().register_use() {
            None => "it follows".into(),
            Some(used) if used.reads && used.writes => format!("{} is used by", self.profiler.name(lack.registers)),
            Some(used) if used.writes => format!("{} is written by", self.profiler.name(lack.registers)),
            Some(_) => format!("{} is read by", self.profiler.name(lack.registers)),
        };
        format!("{start} {name} on line {}; ", cause.line + 1)
    }
}

impl Lack {
    fn need(&self) -> String {
        let (rule, there) = (self.threat.rule(), self.threat.counts[0]);
        let verb = |count| if count == 1 { "is" } else { "are" };
        if !is_counted(rule) {
            let means = match self.threat.separations() {
                [only] => only.selector.as_ref().filter(|selector| selector.is_broad()),
                _ => None,
            };
            let means = means.map(|selector| format!("by {} ", selector.noun().replace('`', ""))).unwrap_or_default();
            return format!("the two must be separated {means}{}", *rule.proviso).trim_end().into();
        }
        let separation = &self.threat.separations()[0];
        let needed = count_of(separation, separation.count).replace('`', "");
        format!("{needed} {} needed and {there} {} there", verb(separation.count), verb(there))
    }

    fn basis(&self) -> String {
        if self.threat.rule().needs_xnack { " (for a replay under XNACK)".into() } else { basis(self.threat.rule()) }
    }

    fn fix(&self, routine: &Routine) -> Fix {
        self.threat.rule().fix_for(routine.target, self.threat.counts[0])
    }
}

/// Moves the threats that there are past an instruction.
fn pass(step: usize, profile: &Profile, threats: &mut Threats) {
    let mut advanced = Vec::new();
    threats.retain_mut(|(threat, cause)| {
        if !threat.is_armed() {
            let next = threat.advanced_by(profile);
            advanced.extend(next.map(|(next, is_cause)| (next, if is_cause { step } else { *cause })));
        }
        threat.outlasts(profile)
    });
    advanced.into_iter().for_each(|(threat, cause)| threat::add(threats, threat, cause));
}

/// Whether it returns to a caller, and never ends the wave.
fn is_function(routine: &Routine) -> bool {
    let returns =
        routine.steps.iter().filter_map(|step| step.operation.as_ref()).any(|operation| operation.is_return());
    returns && routine.steps.iter().all(|step| step.exit.flow != Flow::End)
}
