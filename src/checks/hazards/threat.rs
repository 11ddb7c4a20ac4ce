//! The one engine for all rules. A threat is a rule whose first instructions have run, and it lasts until enough
//! has come after them.

use super::profile::{Halves, Profile};
use crate::db::hazards::{COUNTED, HazardRule, RegisterLink, Remedy, Selector, Separation};
use crate::db::{EntryId, db};

/// Threats that are equal behave alike from here on, whatever their cause.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Threat {
    rule: u16,
    /// The latest stage of the rule that has run.
    stage: u8,
    /// How much of each separation has come since.
    pub counts: [u8; COUNTED],
    pub registers: Halves,
    /// Those of an earlier stage, for a rule about two registers.
    others: Halves,
    /// It is kept only for a rule that compares opcodes.
    opcode: Option<EntryId>,
}

/// Each with the step that caused it.
pub(super) type Threats = Vec<(Threat, usize)>;

impl Threat {
    /// Those that an instruction starts under a rule.
    pub fn started(rule: u16, profile: &Profile) -> impl Iterator<Item = Self> {
        let none = Halves::default();
        let mut blank = Self { rule, stage: 0, counts: [0; COUNTED], registers: none, others: none, opcode: None };
        blank.opcode = profile.entry.filter(|_| blank.rule().second.same_opcode.is_some());
        let first = &blank.rule().stages[0].selector;
        let widened = move |run: Halves| if blank.is_about_pairs() { run.in_whole_pairs() } else { run };
        blank.met_by(first, profile).map(move |registers| blank.about(widened(registers)))
    }

    fn about(self, registers: Halves) -> Self {
        Self { registers, ..self }
    }

    /// Whether its next stage asks only for a pair among its registers. A kernel gathers many such threats.
    fn is_about_pairs(&self) -> bool {
        let next = self.rule().stages.get(usize::from(self.stage) + 1);
        next.is_some_and(|next| next.selector.link == RegisterLink::Paired)
    }

    /// One threat that stands for both, if there is one.
    #[inline]
    fn joined_with(self, other: Self) -> Option<Self> {
        if self.rule != other.rule || self.about(other.registers) != other {
            return None;
        }
        if !self.is_about_pairs() {
            return (self == other).then_some(self);
        }
        Some(self.about(self.registers.joined_with(other.registers)?))
    }

    pub fn rule(&self) -> &'static HazardRule {
        &db().hazards.rules[usize::from(self.rule)]
    }

    pub fn separations(&self) -> &'static [Separation] {
        &self.rule().stages[usize::from(self.stage)].separations
    }

    /// Whether only the rule's second instruction is still to come.
    pub fn is_armed(&self) -> bool {
        usize::from(self.stage) + 1 == self.rule().stages.len()
    }

    pub fn may_advance_at_once(&self) -> bool {
        self.rule().stages[usize::from(self.stage)].may_be_next
    }

    /// If the instruction is the rule's second, the registers that it is about.
    #[inline]
    pub fn struck_by(&self, profile: &Profile) -> Option<Halves> {
        let second = &self.rule().second;
        if !profile.is(second) || !self.is_armed() {
            return None;
        }
        let shared = self.met_by(second, profile).next()?.shared_with(self.registers);
        Some(if shared.is_empty() { self.registers } else { shared })
    }

    /// What it becomes if the instruction is the rule's next stage, and whether that is now its cause.
    pub fn advanced_by(self, profile: &Profile) -> impl Iterator<Item = (Self, bool)> {
        let next = Self { stage: self.stage + 1, counts: [0; COUNTED], ..self };
        let is_cause = next.stage <= self.rule().cause;
        let selector = self.rule().stages.get(usize::from(next.stage)).map(|stage| &stage.selector);
        selector.into_iter().flat_map(move |selector| {
            self.met_by(selector, profile).map(move |registers| match selector.link {
                _ if registers.is_empty() => (next, is_cause),
                RegisterLink::Unlinked => (next, is_cause),
                RegisterLink::Another => (Self { others: self.registers, ..next.about(registers) }, is_cause),
                _ => (next.about(registers), is_cause),
            })
        })
    }

    /// Counts an instruction towards the separations, and says whether the threat is still there.
    pub fn outlasts(&mut self, profile: &Profile) -> bool {
        for (index, separation) in self.separations().iter().enumerate() {
            let amount = match separation.selector.as_ref() {
                None => profile.wait_states,
                Some(selector) if selector.link == RegisterLink::Replacing => {
                    self.registers = self.met_by(selector, profile).fold(self.registers, Halves::without);
                    self.registers.is_empty().into()
                }
                Some(selector) => (profile.is(selector) && self.met_by(selector, profile).next().is_some()).into(),
            };
            if amount >= separation.count - self.counts.get(index).unwrap_or(&0) {
                return false;
            }
            if amount > 0 {
                self.counts[index] += amount;
            }
        }
        true
    }

    /// Gives up the registers that a newer threat of the same rule stands for, and says whether any are left.
    pub fn outlasts_newer(&mut self, newer: &Self) -> bool {
        if self.rule != newer.rule || !newer.is_armed() || !self.registers.overlaps(newer.registers) {
            return true;
        }
        self.registers = self.registers.without(newer.registers);
        !self.registers.is_empty()
    }

    /// Whether it is still there once a rule's fix has been added for a shortfall.
    pub fn outlasts_fix(&mut self, fixed: &HazardRule, lacking: u8) -> bool {
        if !self.is_armed() || !self.rule().has_fix_of(fixed) {
            return true;
        }
        self.counts[0] += lacking;
        match fixed.remedy {
            Remedy::Nop | Remedy::Repeat => self.counts[0] < self.separations()[0].count,
            Remedy::Insert | Remedy::Modifier => false,
        }
    }

    /// The runs of registers by which an instruction fits a selector. One without a use fits by an empty run.
    fn met_by(self, selector: &'static Selector, profile: &Profile) -> impl Iterator<Item = Halves> {
        let has_opcode = selector.same_opcode.as_ref().is_none_or(|&same| same == (profile.entry == self.opcode));
        let fits = profile.is(selector) && has_opcode;
        let register_use = selector.register_use.as_ref();
        let bare = (fits && register_use.is_none()).then(Halves::default);
        let used = register_use.filter(|_| fits).map(|&register_use| profile.registers(register_use));
        let linked = used.into_iter().flat_map(move |all| {
            let has_others = all.clone().any(|one| one.overlaps(self.others));
            all.filter(move |&one| self.is_linked(selector.link, one, has_others, profile))
        });
        bare.into_iter().chain(linked)
    }

    fn is_linked(&self, link: RegisterLink, registers: Halves, has_others: bool, profile: &Profile) -> bool {
        let overlaps = registers.overlaps(self.registers);
        let is_alike = self.rule().variant.as_ref().is_none_or(|class| profile.classes >> class & 1 == 1);
        let is_chained = registers == self.registers && is_alike;
        match link {
            _ if self.registers.is_empty() => true,
            RegisterLink::Unlinked => true,
            RegisterLink::Overlapping => overlaps || has_others,
            RegisterLink::Chained => is_chained,
            RegisterLink::Unchained => overlaps && !is_chained,
            RegisterLink::Paired | RegisterLink::Replacing => overlaps,
            RegisterLink::Another => !overlaps,
            RegisterLink::Both => overlaps && has_others,
        }
    }
}

impl HazardRule {
    pub(super) fn has_fix_of(&self, other: &Self) -> bool {
        self.remedy == other.remedy && self.fix == other.fix
    }
}

/// Adds a threat in place of those that it can stand for.
pub(super) fn add(threats: &mut Threats, mut threat: Threat, cause: usize) {
    threats.retain(|(known, _)| known.joined_with(threat).map(|both| threat = both).is_none());
    threats.push((threat, cause));
}

/// Adds the threats of another path, and says whether any were new.
pub(super) fn merge(into: &mut Threats, from: &Threats) -> bool {
    let mut has_grown = false;
    for &(threat, cause) in from {
        if !into.iter().any(|&(known, _)| known.joined_with(threat) == Some(known)) {
            add(into, threat, cause);
            has_grown = true;
        }
    }
    has_grown
}
