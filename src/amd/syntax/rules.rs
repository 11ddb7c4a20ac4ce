//! Applies the rules of `rules.tsv` and the limits of the read ports to the form that is being read.

use super::constants::{LITERAL, is_inline};
use super::cursor::Parsed;
use super::problem::{accepts, register_choices};
use super::registers::{FIRST_VGPR, Ports};
use super::{Numeral, Parser, Problem, Reason};
use crate::amd::Dialect;
use crate::db::assembler::{RuleKind, SyntaxRule};
use crate::db::operand::{Access, Operand, Syntax, Table};
use crate::db::{Form, Spelling, db};

impl Dialect {
    /// The rules that hold for a spelling on this target.
    pub(in crate::amd) fn rules(
        &self,
        spelling: &'static Spelling,
    ) -> impl Iterator<Item = &'static SyntaxRule> + use<> {
        let (target, ignored) = (self.target, self.lets_pairs_share.then_some(RuleKind::UnsharedVgpr));
        let rules = spelling.rules.iter().map(|&index| &db().amd.rules[usize::from(index)]);
        rules.filter(move |rule| rule.targets.contains(target) && Some(rule.kind) != ignored)
    }

    /// The rules about an operand, under its form's own name.
    fn rules_about(&self, operand: &Operand, form: &Form) -> impl Iterator<Item = &'static SyntaxRule> {
        let mut spellings = db().amd.spellings(&form.encoding().name).iter();
        let own =
            spellings.find(|spelling| spelling.encoding == form.encoding && spelling.targets.contains(self.target));
        own.map(|spelling| self.rules(spelling)).into_iter().flatten().filter(|rule| rule.is_about(&operand.name))
    }

    /// Whether the hardware needs a flag that the assembler lets a line leave out.
    pub fn needs(&self, flag: &Operand, form: &Form) -> bool {
        matches!(flag.syntax, Syntax::Flag | Syntax::Keyword)
            && self.rules_about(flag, form).any(|rule| rule.kind == RuleKind::Needs)
    }

    /// What an operand can be in words, less what the rules and the rest of its form leave no room for.
    pub fn choices(&self, operand: &Operand, form: &Form) -> String {
        let Syntax::Register(mut register) = operand.syntax else { return accepts(operand, self) };
        let (kinds, mut proviso) = (&mut register.accepts, "");
        for rule in self.rules_about(operand, form) {
            match rule.kind {
                RuleKind::Only => return format!("{}, though the assembler takes more", rule.reason),
                RuleKind::Equals => {
                    return self.name_of(Table::ScalarOperand, rule.number.into()).unwrap_or_default().into();
                }
                RuleKind::Vgpr => (kinds.scalar, kinds.inline, kinds.literal) = (false, false, false),
                RuleKind::NoConstant => (kinds.inline, kinds.literal) = (false, false),
                RuleKind::NoScalar => kinds.scalar = false,
                RuleKind::LowHalfOfScalar => proviso = "; SGPRs need 0 in op_sel and op_sel_hi",
                _ => {}
            }
        }
        if operand.access == Access::In && (kinds.vgpr || kinds.inline) {
            let others = || form.signature().operands().filter(|other| !std::ptr::eq(*other, operand));
            let has_literal = others().any(|other| matches!(other.syntax, Syntax::Literal(_)));
            let has_room = Ports::have_room(form, self, others());
            kinds.scalar &= has_room;
            kinds.literal &= has_room && !has_literal;
        }
        register_choices(&register, self) + proviso
    }
}

impl SyntaxRule {
    pub(super) fn is_about(&self, word: &str) -> bool {
        self.subjects.iter().any(|subject| subject == word)
    }
}

fn is_constant(code: u32) -> bool {
    is_inline(code) || code == LITERAL
}

impl Parser<'_> {
    pub(super) fn rules(&self) -> impl Iterator<Item = &'static SyntaxRule> + use<> {
        self.spelling.map(|spelling| self.dialect.rules(spelling)).into_iter().flatten()
    }

    pub(super) fn rule(&self, kind: RuleKind) -> Option<&'static SyntaxRule> {
        self.rules().find(|rule| rule.kind == kind)
    }

    pub(super) fn allows(&self, kind: RuleKind, subject: &str) -> bool {
        self.rules().any(|rule| rule.kind == kind && rule.is_about(subject))
    }

    /// Checks the operand that has just been read. A register's value is its operand code.
    #[inline]
    pub(super) fn check_operand(&self, operand: &Operand, value: u32) -> Parsed {
        if self.spelling.is_none_or(|spelling| spelling.rules.is_empty()) {
            return Ok(());
        }
        let breaks = |rule: &&SyntaxRule| match rule.kind {
            RuleKind::Vgpr => value < FIRST_VGPR,
            RuleKind::NoConstant => is_constant(value),
            RuleKind::NoScalar => value < FIRST_VGPR && !is_constant(value),
            RuleKind::Equals => value != rule.number,
            RuleKind::Clear => value & rule.number != 0,
            RuleKind::Unsigned => (value as i32) < 0,
            RuleKind::Stored => value & 7 & !operand.bits.mask() != 0,
            _ => false,
        };
        match self.rules().filter(breaks).find(|rule| rule.is_about(&operand.name)) {
            Some(rule) if !self.cursor.is_open_since(self.start) => Err(self.fail(Reason::Broken(&rule.reason))),
            _ => Ok(()),
        }
    }

    /// The number that is written, with its sign extended where a rule wants an inline integer.
    pub(super) fn inline_integer(&self, operand: &Operand, numeral: Numeral) -> Parsed<Numeral> {
        let rule = self.rule(RuleKind::InlineInteger).filter(|rule| rule.is_about(&operand.name));
        let (Some(rule), Numeral::Integer(value)) = (rule, numeral) else { return Ok(numeral) };
        let count = 1 << rule.number.to_native();
        match if (count / 2..count).contains(&value) { value - count } else { value } {
            value @ -16..=64 => Ok(Numeral::Integer(value)),
            _ => Err(self.fail(Reason::Said(&rule.reason))),
        }
    }

    /// Checks what depends on several operands. A line that leaves something open may yet meet these rules.
    pub(super) fn check_line(&self, form: &Form) -> Parsed {
        for rule in self.rules().filter(|_| self.cursor.open.is_empty()) {
            let breaks: fn(&Self, &Form, usize, &Operand) -> bool = match rule.kind {
                RuleKind::NoPartialOverlap => Self::overlaps_result,
                RuleKind::LowHalfOfScalar => Self::reads_high_scalar,
                RuleKind::ScaleFormats => |parser, form, _, _| !parser.has_fitting_scales(form),
                RuleKind::OneScalar => |parser, _, _, operand| {
                    let lane = parser.dialect.name_of(Table::ScalarOperand, parser.words.get(&operand.bits));
                    parser.ports.scalars_read() > 1 && lane != Some("m0")
                },
                RuleKind::NeedsResult => |parser, form, _, hint| {
                    parser.words.get(&hint.bits) & 1 == 1
                        && form.signature().operands().all(|operand| operand.access == Access::In)
                },
                _ => continue,
            };
            let mut subjects = form.signature().operands().enumerate().filter(|(_, own)| rule.is_about(&own.name));
            if let Some((index, _)) = subjects.find(|&(index, operand)| breaks(self, form, index, operand)) {
                return Err(Problem { place: self.place_of(index), reason: Reason::Mismatch(&rule.reason) });
            }
        }
        Ok(())
    }

    pub(super) fn check_scalar_limit(&self) -> Parsed {
        self.ports.overload().map_or(Ok(()), |reason| Err(self.fail(Reason::Broken(reason))))
    }

    /// Checks a dual instruction when its second half has been read.
    pub fn check_pair(&self, halves: [&Form; 2]) -> Parsed {
        self.check_scalar_limit()?;
        match self.ports.clash(halves, |kind| self.rule(kind).map(|rule| rule.reason.as_str())) {
            Some((index, reason)) => Err(Problem { place: self.place_of(index), reason: Reason::Mismatch(reason) }),
            None => Ok(()),
        }
    }

    fn value_of(&self, form: &Form, name: &str) -> u32 {
        let operand = form.signature().operands().find(|operand| operand.name == name);
        operand.map_or(0, |operand| self.words.get(&operand.bits))
    }

    fn overlaps_result(&self, form: &Form, _: usize, source: &Operand) -> bool {
        let Syntax::Register(register) = source.syntax else { return false };
        let (code, dwords) = (self.words.get(&source.bits), register.size.dwords(self.dialect, &self.words));
        let distance = code.abs_diff(FIRST_VGPR + self.value_of(form, "vdst"));
        code >= FIRST_VGPR && dwords > 4 && (1..dwords).contains(&distance)
    }

    fn reads_high_scalar(&self, form: &Form, index: usize, source: &Operand) -> bool {
        let code = self.words.get(&source.bits);
        let selects = self.value_of(form, "op_sel") | self.value_of(form, "op_sel_hi");
        let name = self.dialect.name_of(Table::ScalarOperand, code);
        let is_exempt = name.is_some_and(|name| name == "null" || name.starts_with("ttmp"));
        // The destination comes before the sources.
        code < FIRST_VGPR && !is_constant(code) && !is_exempt && selects >> (index - 1) & 1 == 1
    }

    fn has_fitting_scales(&self, form: &Form) -> bool {
        let fp4 = self.dialect.value_of(Table::MatrixFormat, "MATRIX_FMT_FP4");
        let [a, b] = ["matrix_a_fmt", "matrix_b_fmt"].map(|name| Some(self.value_of(form, name)) == fp4);
        let [a_scale, b_scale] = ["matrix_a_scale_fmt", "matrix_b_scale_fmt"].map(|name| self.value_of(form, name));
        (a || a_scale == 0) && (b || b_scale == 0) && (!(a && b) || a_scale == b_scale)
    }
}
