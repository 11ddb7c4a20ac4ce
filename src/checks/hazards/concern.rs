//! The rules that can concern an instruction, whatever its operands are.

use super::profile::HWREG;
use crate::db::hazards::{ClassMember, ClassSet, HazardRule, RegisterLink, RegisterUse, Selector, TestSubject};
use crate::db::operand::{Access, Operand, Size, Syntax};
use crate::db::{Encoding, EntryId, TargetId, db};

/// The part that an instruction has in a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum RuleSide {
    First,
    Second,
}

pub struct Concern {
    pub rule: &'static HazardRule,
    pub side: RuleSide,
    pub(super) target: TargetId,
    /// What a line must be like, if not every line is concerned.
    pub(super) when: Vec<&'static str>,
    pub(super) likelihood: Likelihood,
    pub(super) needs_wave64: bool,
}

/// How an instruction comes by a use of a register.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likelihood {
    /// One of its scalar operands could name M0.
    Incidental,
    Usual,
    Certain,
}

impl RuleSide {
    /// Where the instruction stands to the other.
    pub(super) fn word(self) -> &'static str {
        if self == Self::First { "before" } else { "after" }
    }
}

impl Concern {
    pub fn all(id: EntryId, target: TargetId) -> Vec<Self> {
        let encodings: Vec<_> =
            id.get().encodings(target.into()).filter_map(|one| Some((one, members(one, target)?))).collect();
        let rules = db().hazards.rules.iter().filter(|rule| rule.targets.contains(target));
        let sides = rules.flat_map(|rule| [(rule, RuleSide::First), (rule, RuleSide::Second)]);
        let concern = |(rule, side): (&'static HazardRule, _)| {
            let selector = if side == RuleSide::First { rule.first() } else { &rule.second };
            let fits = encodings.iter().filter_map(|(encoding, members)| {
                let conditional = conditions(selector, members)?;
                let likelihood = selector.register_use().map_or(Some(Likelihood::Certain), |used| used.by(encoding))?;
                let mut when: Vec<_> = conditional.iter().map(|member| member.when.as_str()).collect();
                when.dedup();
                let mut tests = conditional.iter().flat_map(|member| member.tests.iter());
                let needs_wave64 = tests.any(|test| matches!(test.subject, TestSubject::Wave));
                Some(Self { rule, side, target, when, likelihood, needs_wave64 })
            });
            fits.min_by_key(|concern| (concern.when.len(), concern.likelihood))
        };
        sides.filter_map(concern).collect()
    }

    /// The instruction's own selector, and the other instruction's.
    pub(super) fn selectors(&self) -> (&'static Selector, &'static Selector) {
        match self.side {
            RuleSide::First => (self.rule.first(), &self.rule.second),
            RuleSide::Second => (&self.rule.second, self.rule.first()),
        }
    }

    /// Whether it concerns the instruction only as one of a broad class, or depends on which of its own kind came first.
    pub fn is_general(&self) -> bool {
        let (own, other) = self.selectors();
        let follows_own_kind =
            self.side == RuleSide::Second && other.nouns[0] == own.nouns[0] && other.nouns[1] != other.nouns[0];
        let is_common_use = own.register_use().is_none_or(|used| used.is_broad);
        follows_own_kind || (own.is_broad() && (is_common_use || self.likelihood == Likelihood::Incidental))
    }

    pub(super) fn count(&self) -> u8 {
        self.rule.separations()[0].count
    }

    /// Whether it is about a register that both instructions use.
    pub(super) fn is_linked(&self) -> bool {
        let (own, other) = self.selectors();
        own.register_use.is_some() && other.register_use.is_some() && self.rule.second.link != RegisterLink::Unlinked
    }
}

/// An encoding's memberships on a target, and all the classes that they are in.
type Memberships = (Vec<&'static ClassMember>, ClassSet);

fn members(encoding: &Encoding, target: TargetId) -> Option<Memberships> {
    let all = &db().hazards.memberships[usize::from(encoding.forms.first()?.encoding.to_native())];
    let members: Vec<_> = all.iter().filter(|member| member.targets.contains(target)).collect();
    let classes = members.iter().fold(0, |classes, member| classes | 1 << member.class);
    Some((members, classes))
}

/// If an encoding can fit a selector's classes, its memberships that hold only on some lines.
fn conditions(selector: &Selector, (members, possible): &Memberships) -> Option<Vec<&'static ClassMember>> {
    let members = || members.iter().copied();
    let is_among = |member: &ClassMember, classes: u128| classes >> member.class & 1 == 1;
    let (required, forbidden) = (selector.required.to_native(), selector.forbidden.to_native());
    if possible & required != required || members().any(|member| is_among(member, forbidden) && member.tests.is_empty())
    {
        return None;
    }
    let is_always = |class| members().any(|member| member.class == class && member.when.is_empty());
    Some(members().filter(|member| is_among(member, required) && !is_always(member.class)).collect())
}

impl RegisterUse {
    fn by(&self, encoding: &Encoding) -> Option<Likelihood> {
        let implicit = [(Access::In, &encoding.traits.reads), (Access::Out, &encoding.traits.writes)];
        let is_implicit = implicit.into_iter().any(|(access, names)| {
            self.fits("", access)
                && names.split(' ').any(|name| self.files.iter().any(|file| file.eq_ignore_ascii_case(name)))
        });
        let operands = encoding.forms().flat_map(|form| form.signature().operands());
        let named = operands.filter_map(|operand| self.by_operand(operand));
        named.chain(is_implicit.then_some(Likelihood::Certain)).max()
    }

    fn by_operand(&self, operand: &Operand) -> Option<Likelihood> {
        let has = |file, is_taken: bool| is_taken && self.has_file(file);
        let register = match operand.syntax {
            Syntax::HardwareRegister => return self.has_file(HWREG).then_some(Likelihood::Certain),
            _ if !self.fits(&operand.name, operand.access) || self.number.is_some() => return None,
            Syntax::Vcc => return self.has_file("vcc").then_some(Likelihood::Usual),
            Syntax::ExportSource { .. } => return self.has_file("v").then_some(Likelihood::Usual),
            Syntax::ImageData(data) => data.register,
            Syntax::ImageAddress(address) => address.register,
            Syntax::Register(register) => register,
            _ => return None,
        };
        let (accepts, is_mask) = (register.accepts, register.size == Size::Wave);
        if has("s", accepts.scalar && !accepts.vgpr && !accepts.inline) {
            return Some(Likelihood::Certain);
        }
        if has("v", accepts.vgpr) || has("a", accepts.agpr) || has("s", accepts.scalar) || has("vcc", is_mask) {
            return Some(Likelihood::Usual);
        }
        has("m0", accepts.scalar && !accepts.no_m0 && register.size == Size::Dwords(1))
            .then_some(Likelihood::Incidental)
    }
}
