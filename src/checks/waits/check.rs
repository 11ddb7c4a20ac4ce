//! Finds the uses of registers that an operation in flight still has.

use super::Waits;
use super::effects::{Claim, Demand};
use super::flights::{Flight, Flights, Tracker};
use crate::checks::{Finding, Fix, Impact};
use crate::db::operand::Access;
use crate::db::{Counter, db};
use crate::instruction::Registers;
use crate::program::{BasicBlock, Operation, Touch};

/// A step that comes too soon.
pub(super) struct Clash {
    step: usize,
    /// The latest operation that it must wait for.
    cause: Flight,
    /// The registers that both have, and what the step does with them. A return does nothing.
    shared: Registers,
    access: Option<Access>,
    fix: Vec<Demand>,
}

impl Waits {
    /// Each with its line. After one, the check goes on as if its fix were there.
    pub fn findings(&self) -> Vec<(usize, Finding)> {
        if !self.routine.target.is_amd() {
            return Vec::new();
        }
        let run = |block: &BasicBlock, flights: &mut Flights| -> Vec<_> {
            block.steps.clone().filter_map(|step| self.pass(flights, step, None)).collect()
        };
        let clashes = self.routine.graph.examine(run, |own, other| self.tracker().merge(own, other));
        clashes.iter().flatten().map(|clash| (self.routine.steps[clash.step].line, self.describe(clash))).collect()
    }

    /// The lines with a result that the check does not wait for on one of its counters.
    pub fn assumed_done(&self) -> Vec<usize> {
        let is_assumed = |claim: &Claim| claim.is_assumed_done && !claim.registers.is_empty();
        let steps = self.routine.steps.iter().zip(&self.schedule.effects);
        let assumed = steps
            .filter(|(_, effects)| effects.claims.iter().any(|&own| is_assumed(&self.schedule.claims[own as usize])));
        assumed.map(|(step, _)| step.line).collect()
    }

    pub(super) fn tracker(&self) -> Tracker<'_> {
        Tracker { schedule: &self.schedule, keeps_steps_apart: false }
    }

    pub(super) fn tops(&self) -> &[Flights] {
        let run = |block: &BasicBlock, flights: &mut Flights| {
            block.steps.clone().for_each(|step| _ = self.pass(flights, step, None))
        };
        self.tops.get_or_init(|| self.routine.graph.forward(run, |own, other| self.tracker().merge(own, other)))
    }

    /// Takes the flights through a step, whose wait on one counter may be replaced.
    pub(super) fn pass(&self, flights: &mut Flights, step: usize, instead: Option<Demand>) -> Option<Clash> {
        let tracker = self.tracker();
        for &demand in &self.schedule.effects[step].demands {
            tracker.wait(flights, instead.filter(|other| other.counter == demand.counter).unwrap_or(demand));
        }
        let clash = self.clash(tracker, flights, step);
        tracker.issue(flights, step);
        clash
    }

    /// Also makes the waits that the step lacks.
    fn clash(&self, tracker: Tracker, flights: &mut Flights, step: usize) -> Option<Clash> {
        let (schedule, effects) = (&self.schedule, &self.schedule.effects[step]);
        let operation = self.routine.steps[step].operation.as_ref()?;
        if effects.returns {
            effects.implied.iter().for_each(|&demand| tracker.wait(flights, demand));
        }
        let mut found: Option<Clash> = None;
        // A wait for a result may free some sources too, so results come first.
        loop {
            let meetings = flights.all.iter().filter_map(|flight| {
                let claim = flight.claim(schedule);
                let touch = claim.sieve.overlaps(effects.sieve).then(|| self.meeting(claim, operation, step)).flatten();
                let shared =
                    touch.or_else(|| Some((claim.registers.first().filter(|_| effects.returns)?.clone(), None)))?;
                Some((*flight, shared))
            });
            let urgency = |flight: &Flight| (!flight.claim(schedule).is_result, flight.count(schedule), !flight.step);
            let Some((cause, (shared, access))) = meetings.min_by_key(|(flight, _)| urgency(flight)) else {
                return found;
            };
            let (claim, counter) = (cause.claim(schedule), schedule.pace(cause.claim(schedule)).counter);
            // Like LLVM, it asks for 0 while the counter also has another kind of operation.
            let mut others = flights.all.iter().map(|flight| flight.claim(schedule));
            let is_mixed =
                others.any(|other| schedule.pace(other).counter == counter && other.queues[0] != claim.queues[0]);
            let demand = Demand { counter, queue: None, count: if is_mixed { 0 } else { cause.count(schedule) } };
            tracker.wait(flights, demand);
            // An instruction that keeps the order of a source's reader makes this wait by itself.
            if claim.is_result || !self.keeps_order(claim, step) {
                found.get_or_insert(Clash { step, cause, shared, access, fix: Vec::new() }).fix.push(demand);
            }
        }
    }

    /// The registers of a claim that a step must not touch yet, and how it does.
    fn meeting(&self, claim: &Claim, operation: &Operation, step: usize) -> Option<(Registers, Option<Access>)> {
        let (counting, target) = (&db().counting, self.routine.target);
        let is_memory = !self.schedule.effects[step].claims.is_empty();
        let parts_halves = if is_memory { counting.halves_apart_for_memory } else { counting.halves_apart };
        let is_barred = |touch: &&Touch| match touch.access {
            Access::In => claim.is_result,
            Access::Out => !claim.is_result || !self.keeps_order(claim, step),
            Access::InOut => true,
        };
        let is_near = |touch: &&Touch| claim.registers.iter().any(|run| run.shares_numbers(&touch.registers));
        let meetings = operation.may_touch().filter(is_near).filter(is_barred).flat_map(|touch| {
            let half = touch.registers.half.filter(|_| parts_halves.contains(target));
            let used = Registers { half, ..touch.registers.clone() };
            claim.registers.iter().filter_map(move |run| Some((run.shared(&used)?, Some(touch.access))))
        });
        meetings.min_by_key(|(_, access)| *access == Some(Access::Out))
    }

    /// Whether a step's writes cannot overtake a claim.
    fn keeps_order(&self, claim: &Claim, step: usize) -> bool {
        let own = self.schedule.effects[step].claims.iter().map(|&number| &self.schedule.claims[number as usize]);
        let mut alike = own.filter(|own| own.is_result == claim.is_result).peekable();
        !claim.keeps_order.is_empty() && alike.peek().is_some() && alike.all(|own| own.keeps_order == claim.keeps_order)
    }

    fn describe(&self, Clash { step, cause, shared, access, fix }: &Clash) -> Finding {
        let source = &self.routine.steps[cause.step as usize];
        let name = source.operation.as_ref().map_or("", |operation| operation.name());
        let round = if cause.step as usize >= *step { ", from the round before," } else { "" };
        let work = if cause.claim(&self.schedule).is_result { "may still write it" } else { "may still need it" };
        let deed = match access {
            None => format!("the function returns with {shared} in use:"),
            Some(Access::Out) => format!("{shared} is overwritten while"),
            Some(_) if cause.claim(&self.schedule).is_result => format!("{shared} is read while"),
            Some(_) => format!("{shared} is changed while"),
        };
        let message = format!("{deed} the {name} on line {}{round} {work}", source.line + 1);
        let finding = Finding::caused(Impact::Wait, source.line, message).asking_for(vec![Fix::Insert(spelled(fix))]);
        Finding { rank: self.routine.rank_on_line(*step), ..finding }
    }
}

/// The lines that make some waits. Counts that have a name can share a line.
fn spelled(demands: &[Demand]) -> Vec<String> {
    let mut demands = demands.to_vec();
    demands.sort_by_key(|demand| (demand.counter, demand.count));
    demands.dedup_by_key(|demand| demand.counter);
    let mut lines: Vec<String> = Vec::new();
    for demand in demands {
        let line = Counter::numbered(demand.counter).wait_for(demand.count);
        match (line.split_once(' ').filter(|_| line.ends_with(')')), lines.last_mut()) {
            (Some((mnemonic, count)), Some(last)) if last.split(' ').next() == Some(mnemonic) => {
                *last += &format!(" {count}")
            }
            _ => lines.push(line),
        }
    }
    lines
}
