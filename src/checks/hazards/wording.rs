//! Puts the parts of a rule in words, in which `backticks` mark code.

use super::profile::longest_nop;
use crate::checks::fix::Fix;
use crate::db::hazards::{HazardClass, HazardRule, RegisterUse, Remedy, RuleSource, Selector, Separation};
use crate::db::{TargetId, db};

impl HazardRule {
    /// The instruction that the second comes too soon after.
    pub(super) fn first(&self) -> &Selector {
        &self.stages[usize::from(self.cause)].selector
    }

    /// What is enough before the second instruction.
    pub(super) fn separations(&self) -> &[Separation] {
        self.stages.last().map_or(&[], |stage| &stage.separations)
    }

    /// What makes up the first separation when `there` of it has come.
    pub(super) fn fix_for(&self, target: TargetId, there: u8) -> Fix {
        let (separation, fix) = (&self.separations()[0], self.fix.as_str());
        let lacking = separation.count - there;
        match self.remedy {
            Remedy::Nop => {
                let longest = longest_nop(target);
                let lengths = (0..lacking).step_by(longest.into()).map(|done| (lacking - done).min(longest));
                Fix::Insert(lengths.map(|length| format!("{fix} {}", length - 1)).collect())
            }
            Remedy::Repeat => Fix::Insert(vec![fix.into(); lacking.into()]),
            Remedy::Insert => Fix::Insert(vec![fix.into()]),
            Remedy::Modifier if separation.field.is_empty() => Fix::Modifier(fix.into()),
            Remedy::Modifier => Fix::Modifier(format!("{fix}:{there}")),
        }
    }
}

impl Selector {
    pub(super) fn register_use(&self) -> Option<&'static RegisterUse> {
        self.register_use.as_ref().map(|&index| &db().hazards.uses[usize::from(index)])
    }

    pub(super) fn is_broad(&self) -> bool {
        class(self.nouns[1]).is_broad
    }

    pub(super) fn noun(&self) -> &'static str {
        &class(self.nouns[1]).noun
    }
}

impl RegisterUse {
    pub(super) fn done_to(&self, registers: &str) -> String {
        self.verb.replace("{}", registers)
    }
}

pub(super) fn class(index: u8) -> &'static HazardClass {
    &db().hazards.classes[usize::from(index)]
}

/// Marks a rule that AMD's manuals do not have, and says what speaks against a disputed one.
pub(super) fn basis(rule: &HazardRule) -> String {
    match (rule.source == RuleSource::Llvm, rule.is_disputed) {
        (false, false) => String::new(),
        (true, false) => " (LLVM's rule)".into(),
        (false, true) => format!(" (disputed: {})", *rule.remark),
        (true, true) => format!(" (LLVM's rule, disputed: {})", *rule.remark),
    }
}

/// Whether its fix makes up a count.
pub(super) fn is_counted(rule: &HazardRule) -> bool {
    matches!(rule.remedy, Remedy::Nop | Remedy::Repeat)
}

/// Such as `2 wait states` or `1 VALU instruction`.
pub(super) fn count_of(separation: &Separation, count: u8) -> String {
    format!("{count} {}", unit(separation, count > 1))
}

/// What a separation counts.
pub(super) fn unit(separation: &Separation, is_plural: bool) -> String {
    let noun = separation.selector.as_ref().map_or("wait state", Selector::noun).trim_start_matches("a ");
    let ending = if is_plural && !noun.ends_with('`') { "s" } else { "" };
    let (head, tail) = noun.split_at(noun.find(" that ").unwrap_or(noun.len()));
    format!("{head}{ending}{}", if is_plural { tail.replace(" is ", " are ") } else { tail.into() })
}

/// The items that share each key, in the order in which the keys first appear.
pub(super) fn grouped<T: Copy, K: PartialEq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(T) -> K,
) -> Vec<(K, Vec<T>)> {
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    for item in items {
        let key = key(item);
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, group)) => group.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups
}
