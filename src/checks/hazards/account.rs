//! An instruction's hazards in sentences, in which `backticks` mark code.

use super::concern::{Concern, Likelihood, RuleSide};
use super::summary::summary;
use super::wording::{basis, class, count_of, grouped, is_counted, unit};
use crate::amd::Wave;
use crate::db::hazards::{RegisterLink, Remedy, Separation};
use crate::db::{EntryId, TargetId};
use crate::english::listed;
use std::cmp::Reverse;

/// What is particular to the instruction, and then a summary of what it shares with its kind.
pub fn account(id: EntryId, target: TargetId, wave: Option<Wave>) -> Vec<String> {
    let (replays, all): (Vec<_>, Vec<_>) = Concern::all(id, target).into_iter().partition(|one| one.rule.needs_xnack);
    let (general, particular): (Vec<_>, Vec<_>) = all.into_iter().partition(Concern::is_general);
    let (unshown, general): (Vec<_>, Vec<_>) =
        general.into_iter().partition(|one| one.needs_wave64 && wave != Some(Wave::W64));
    let rows = grouped(&particular, |one| (one.rule.name.as_str(), one.side, one.conditions(), one.clause()));
    let mut rows: Vec<_> = rows.into_iter().map(|(_, variants)| variants).collect();
    rows.sort_by_cached_key(|row| (row[0].side == RuleSide::Second, row[0].conditions(), Reverse(row[0].count())));
    let mut sentences = Vec::new();
    for ((side, opening, closing), rows) in grouped(&rows, |row| (row[0].side.word(), opening(row), closing(row))) {
        let clauses = grouped(rows, |row| row[0].clause()).into_iter().map(|(clause, _)| format!("{side} {clause}"));
        sentences.push(format!("{opening} {}{closing}.", clauses.collect::<Vec<_>>().join("; or ")));
    }
    sentences.extend(summary(&general, &particular));
    sentences.extend((!unshown.is_empty()).then(|| "Choose wave64 to see all its rules for that size.".into()));
    let remarks = grouped(&replays, |one| one.rule.remark.as_str()).into_iter().map(|(remark, _)| remark);
    let remarks: Vec<_> = remarks.filter(|remark| !remark.is_empty()).collect();
    sentences.extend((!remarks.is_empty()).then(|| remarks.join(" ")));
    sentences
}

impl Concern {
    /// The whole rule, as the instruction sees it.
    pub fn sentence(&self) -> String {
        let variant = self.rule.variant.as_ref().filter(|_| self.side == RuleSide::Second);
        let variant = variant.map_or(String::new(), |&index| format!(", if that takes {}", class(index).noun));
        format!("{} {} {}{variant}{}.", opening(&[self]), self.side.word(), self.clause(), closing(&[self]))
    }

    /// It is `None` for a rule that wait states do not serve.
    pub fn wait_states(&self) -> Option<u8> {
        (self.rule.remedy == Remedy::Nop).then(|| self.count())
    }

    /// What to add where nothing lies between the two.
    pub fn fix(&self) -> String {
        self.rule.fix_for(self.target, 0).code(str::to_owned)
    }

    /// What the other instruction is and does.
    fn clause(&self) -> String {
        let ((own, other), second) = (self.selectors(), &self.rule.second);
        let noun = match second.same_opcode.as_ref() {
            Some(true) => "the same opcode".into(),
            Some(false) => format!("{} of another opcode", other.noun()),
            None => other.noun().to_owned(),
        };
        let deed = match (other.register_use(), own.register_use().filter(|_| self.is_linked())) {
            (Some(deed), Some(own)) => format!(" {}", deed.done_to(&own.own[self.side as usize])),
            (Some(deed), None) => format!(" {}", deed.done_to(&deed.any)),
            (None, _) => String::new(),
        };
        let link = match (second.link, self.rule.variant.is_some()) {
            (RegisterLink::Chained, _) => ", in exactly the same registers",
            (RegisterLink::Unchained, true) => ", unless the registers and the passes are exactly the same",
            (RegisterLink::Unchained, false) => ", unless the registers are exactly the same",
            _ => "",
        };
        let basis = if self.rule.proviso.is_empty() { basis(self.rule) } else { String::new() };
        format!("{noun}{deed}{link}{basis}")
    }

    /// What must hold of the instruction itself.
    fn conditions(&self) -> Vec<String> {
        let used = self.selectors().0.register_use().filter(|_| !self.is_linked());
        let deed = used.filter(|_| self.likelihood != Likelihood::Certain).map(|used| used.done_to(&used.any));
        self.when.iter().map(|&words| words.into()).chain(deed.map(|deed| format!("if it {deed}"))).collect()
    }
}

/// Such as ``With DPP: 2 wait states (`s_nop 1`)``, for the rules of one row.
fn opening(variants: &[&Concern]) -> String {
    let Concern { rule, side, target, .. } = *variants[0];
    let separation = &rule.separations()[0];
    let counts: Vec<_> = grouped(variants, |one| one.count()).iter().map(|(count, _)| count.to_string()).collect();
    let fix = rule.fix_for(target, 0).code(|code| format!("`{code}`"));
    let need = match () {
        () if counts.len() > 1 => format!("{} {}", listed(&counts, " or "), unit(separation, true)),
        () if is_counted(rule) && unit(separation, true).ends_with('`') => count_of(separation, separation.count),
        () if is_counted(rule) => format!("{} ({fix})", count_of(separation, separation.count)),
        () if rule.remedy == Remedy::Modifier && side == RuleSide::First => format!("{fix} on the load,"),
        () => fix,
    };
    let conditions = variants[0].conditions().join(", ");
    let (initial, rest) = conditions.split_at(conditions.len().min(1));
    let colon = if conditions.is_empty() { "" } else { ": " };
    format!("{}{rest}{colon}{need}", initial.to_uppercase())
}

/// What the count depends on, the proviso, and what else is enough.
fn closing(variants: &[&Concern]) -> String {
    let rule = variants[0].rule;
    if variants.iter().any(|one| one.count() != variants[0].count()) {
        let nouns = variants.iter().filter_map(|one| class(*one.rule.variant.as_ref()?).noun.split_once(' '));
        let (numbers, units): (Vec<_>, Vec<_>) = nouns.map(|(number, unit)| (number.to_owned(), unit)).unzip();
        return format!(", as that takes {} {}", listed(&numbers, " or "), units[0]);
    }
    let is_the_fix = |words: &String| words.split('`').nth(1).is_some_and(|code| rule.fix.contains(code));
    let others = rule.separations().iter().skip(is_counted(rule).into()).map(alternative);
    let others: Vec<_> = others.filter(|words| !is_the_fix(words)).collect();
    let proviso = if rule.proviso.is_empty() { String::new() } else { format!(", {}{}", *rule.proviso, basis(rule)) };
    if others.is_empty() { proviso } else { format!("{proviso}. Also enough between them: {}", others.join("; ")) }
}

fn alternative(separation: &Separation) -> String {
    let Some(selector) = separation.selector.as_ref() else { return count_of(separation, separation.count) };
    let deed = selector.register_use().map_or(String::new(), |used| {
        let registers =
            if selector.link == RegisterLink::Unlinked || used.files.len() == 1 { &used.any } else { "that register" };
        format!(" that {}", used.done_to(registers))
    });
    match separation.count {
        _ if !separation.field.is_empty() => format!("as many {} as that count", unit(separation, true)),
        1 => format!("{}{deed}", selector.noun()),
        count => format!("{}{deed}", count_of(separation, count)),
    }
}
