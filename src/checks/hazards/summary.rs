//! The rules that an instruction shares with its kind, in brief. The other instruction's page has them in full.

use super::concern::{Concern, RuleSide};
use super::wording::{class, grouped, is_counted, unit};
use crate::db::hazards::{Remedy, RuleSource, Selector};
use crate::english::listed;

/// A sentence for the rules about a shared register, and one for the rest.
pub(super) fn summary(general: &[Concern], particular: &[Concern]) -> impl Iterator<Item = String> {
    let telling = general.iter().filter(|one| one.is_telling() && !particular.iter().any(|other| other.covers(one)));
    let mut telling: Vec<_> = telling.collect();
    telling.sort_by_key(|concern| (!concern.is_linked(), concern.side == RuleSide::Second));
    grouped(telling, Concern::is_linked).into_iter().map(|(is_linked, concerns)| {
        let kinds = grouped(concerns, |concern| (concern.need(), concern.circumstances()));
        let parts = kinds.into_iter().map(|((need, circumstances), concerns)| {
            let others: Vec<_> = grouped(concerns, Concern::other).into_iter().map(with_counts).collect();
            format!("{need} {}{circumstances}", listed(&others, " or "))
        });
        let opening = if is_linked { "Where they share a register, it can need" } else { "It can need" };
        format!("{opening} {}.", parts.collect::<Vec<_>>().join("; and "))
    })
}

fn with_counts((other, concerns): (String, Vec<&Concern>)) -> String {
    let counts = concerns.iter().filter(|concern| is_counted(concern.rule)).map(|concern| concern.count());
    let range = counts.clone().min().zip(counts.max());
    let range = range.map(|(least, most)| if least == most { most.to_string() } else { format!("{least} to {most}") });
    let basis = concerns.iter().all(|concern| concern.rule.source == RuleSource::Llvm).then(|| "LLVM's rule".into());
    let notes: Vec<_> = range.into_iter().chain(basis).collect();
    if notes.is_empty() { other } else { format!("{other} ({})", notes.join(", ")) }
}

impl Concern {
    /// A rule that asks nothing of this instruction but to be there is left to the other's page, and a rule with a
    /// proviso to the page of the instruction that the fix goes before.
    fn is_telling(&self) -> bool {
        let (own, other) = self.selectors();
        let is_bystander = own.register_use.is_none() && !other.is_broad();
        !is_bystander && (self.rule.proviso.is_empty() || self.side == RuleSide::Second)
    }

    /// Whether it asks at least as much of a broad class after this instruction's vector result.
    fn covers(&self, general: &Self) -> bool {
        let is_about_result = |concern: &Self| {
            let used = concern.selectors().0.register_use();
            concern.side == RuleSide::First && used.is_some_and(|used| !used.reads && used.has_file("v"))
        };
        let is_as_long = self.rule.has_fix_of(general.rule) && self.count() >= general.count();
        let holds_as_often = self.when.is_empty() || self.rule.variant.is_some();
        is_about_result(self) && is_about_result(general) && self.rule.second.is_broad() && is_as_long && holds_as_often
    }

    /// Such as `wait states before`.
    fn need(&self) -> String {
        let unit = unit(&self.rule.separations()[0], true);
        let what = match self.rule.remedy {
            Remedy::Nop => unit,
            Remedy::Repeat if !unit.ends_with('`') => format!("`{}` or other {unit}", *self.rule.fix),
            _ => format!("`{}`", *self.rule.fix),
        };
        format!("{what} {}", self.side.word())
    }

    fn circumstances(&self) -> String {
        let own = special_deed(self.selectors().0).filter(|_| !self.is_linked()).map(|deed| format!("if it {deed}"));
        let words = self.when.iter().copied().chain(own.as_deref()).chain([self.rule.proviso.as_str()]);
        words.filter(|words| !words.is_empty()).map(|words| format!(", {words}")).collect()
    }

    fn other(&self) -> String {
        let other = self.selectors().1;
        let deed = special_deed(other).map_or(String::new(), |deed| format!(" that {deed}"));
        format!("{}{deed}", class(other.nouns[0]).noun)
    }
}

/// What it does with a register that is not a vector register.
fn special_deed(selector: &Selector) -> Option<String> {
    selector.register_use().filter(|used| !used.has_file("v")).map(|used| used.done_to(&used.any))
}
