//! Draws lines from the syntax of an instruction, with the names that `data/probes/example.ptx` declares.

use super::opcode::type_bits;
use super::ptx_syntax::{
    FilledForm, FormGroup, OperandKeyword, OperandOption, PtxGrammar, PtxTerm, SyntaxForm, TermKind, ValueRule,
};
use fastrand::Rng;
use std::collections::BTreeSet;

/// Of five optional modifiers, so many are left out.
const SOME_LEFT_OUT: u8 = 2;
const MOST_LEFT_OUT: u8 = 4;

/// Lines of each form, with up to so many pairs of an opcode and a number of operands, and as many again of the plainer
/// ones, which need the least. A pair comes in all its variants, or else its modifiers would be blamed for what one of
/// them needs, such as a second result.
pub fn lines(grammar: &PtxGrammar, most: usize, random: &mut Rng) -> Vec<String> {
    let mut all = Vec::new();
    for (group, form) in grammar.forms() {
        let mut seen = BTreeSet::new();
        let size = form.slots.iter().fold(form.variants.len(), |size, slot| size.saturating_mul(slot.values.len()));
        let draws = [SOME_LEFT_OUT, MOST_LEFT_OUT].into_iter().zip([most, 2 * most]);
        for (left_out, limit) in draws.flat_map(|draw| std::iter::repeat_n(draw, 12 * size.min(most))) {
            let Some((filled, variant)) = fill(group, form, left_out, random) else { continue };
            if seen.len() < limit && seen.insert((filled.values.clone(), variant.len())) {
                let is_alike = |other: &&Vec<_>| other.len() == variant.len() && filled.broken(other).is_none();
                all.extend(form.variants.iter().filter(is_alike).map(|own| write(&filled, own, false, random)));
            }
        }
    }
    all
}

/// `None` if what was drawn breaks a restriction. It also has constants, variables and typed registers.
pub fn varied_line(group: &FormGroup, form: &SyntaxForm, random: &mut Rng) -> Option<String> {
    fill(group, form, SOME_LEFT_OUT, random).map(|(filled, variant)| write(&filled, variant, true, random))
}

/// Modifiers and a variant of the operands, unless they break a restriction.
fn fill<'a>(
    group: &'a FormGroup,
    form: &'a SyntaxForm,
    left_out: u8,
    random: &mut Rng,
) -> Option<(FilledForm<'a>, &'a Vec<PtxTerm>)> {
    let mut values = Vec::new();
    for slot in &form.slots {
        values.push(if slot.is_optional() && random.u8(..5) < left_out {
            slot.values.last()
        } else {
            random.choice(&slot.values)
        }?);
    }
    let (filled, variant) = (FilledForm { group, form, values }, random.choice(&form.variants)?);
    filled.broken(variant).is_none().then_some((filled, variant))
}

fn write(filled: &FilledForm, variant: &[PtxTerm], is_varied: bool, random: &mut Rng) -> String {
    let operands = LineDrawer { filled, variant, is_varied, random }.terms(variant, ", ");
    format!("{} {operands}", filled.words().collect::<Vec<_>>().join(".")).trim_end().to_owned() + ";"
}

struct LineDrawer<'a> {
    filled: &'a FilledForm<'a>,
    variant: &'a [PtxTerm],
    is_varied: bool,
    random: &'a mut Rng,
}

impl LineDrawer<'_> {
    fn varies(&mut self) -> bool {
        self.is_varied && self.random.u8(..4) == 0
    }

    fn terms(&mut self, patterns: &[PtxTerm], separator: &str) -> String {
        patterns.iter().map(|pattern| self.term(pattern)).collect::<Vec<_>>().join(separator)
    }

    fn term(&mut self, pattern: &PtxTerm) -> String {
        match &pattern.kind {
            TermKind::Vector(parts) => format!("{{{}}}", self.terms(parts, ", ")),
            TermKind::Address(parts, None) if parts.len() > 1 => {
                format!("[{}]", self.terms(parts, ", ").replace("+16", ""))
            }
            TermKind::Address(parts, None) => format!("[{}]", self.terms(parts, ", ")),
            TermKind::Address(parts, Some(suffix)) => format!("[{}].{suffix}", self.terms(parts, ", ")),
            TermKind::Pair(parts) => self.terms(parts, "|"),
            TermKind::Name { name, sign, suffix, .. } => {
                let (is_result, options) = self.filled.operand(name, self.variant);
                let is_plain = sign.is_some() || suffix.is_some();
                // Requirements are learnt from the first option, so a syntax starts with the one that needs least.
                let option = &options[if self.is_varied && !is_plain { self.random.usize(..options.len()) } else { 0 }];
                let selectors = suffix.as_ref().and_then(|name| self.filled.group.choice(name));
                let selector = selectors.and_then(|all| self.random.choice(all)).map(|own| format!(".{}", own[0]));
                let text = self.option(name, option, is_result || is_plain);
                format!("{}{text}{}", String::from_iter(*sign), selector.unwrap_or_default())
            }
            _ => pattern.text.clone(),
        }
    }

    fn option(&mut self, name: &str, option: &OperandOption, is_register: bool) -> String {
        let has = |space: &str| self.filled.words().any(|word| word.starts_with(space));
        match option {
            OperandOption::Value(rule) => self.value(rule, is_register),
            OperandOption::Place(rule) => format!("[{}]", self.value(rule, true)),
            OperandOption::Vector(formula, rule) => match self.filled.length(formula) {
                Some(length) => {
                    let elements: Vec<_> = (0..length).map(|_| self.value(rule, true)).collect();
                    format!("{{{}}}", elements.join(", "))
                }
                None => self.value(rule, is_register),
            },
            OperandOption::Numbers(set) => {
                let (first, last, step) =
                    set.runs[if self.is_varied { self.random.usize(..set.runs.len()) } else { 0 }];
                let ends = if first < i64::MIN / 2 { [step, 64 * step] } else { [first, last] };
                ends[usize::from(self.is_varied && self.random.bool())].to_string()
            }
            OperandOption::Keyword(OperandKeyword::Sink) => "_".into(),
            OperandOption::Keyword(OperandKeyword::Address) => {
                // A register in these places needs a later version than a name does, or is refused.
                let names = [
                    ("param::func", "slot"),
                    ("tex", "texture"),
                    ("tld4", "texture"),
                    ("txq", "texture"),
                    ("suld", "surface"),
                    ("sust", "surface"),
                    ("sured", "surface"),
                    ("suq", "surface"),
                ];
                let named =
                    names.into_iter().find(|(word, _)| name == "a" && self.filled.words().any(|own| own == *word));
                let register = format!("rd{}{}", self.random.u8(1..8), if self.varies() { "+16" } else { "" });
                named.filter(|_| !self.is_varied).map_or(register, |(_, own)| own.into())
            }
            OperandOption::Keyword(OperandKeyword::Variable) => {
                let variables = [("global", "gmem"), ("const", "cmem"), ("local", "lmem"), ("param", "arg")];
                variables.into_iter().find(|(space, _)| has(space)).map_or("smem", |(_, name)| name).into()
            }
            OperandOption::Keyword(OperandKeyword::SpecialRegister) => "%tid.x".into(),
            OperandOption::Keyword(OperandKeyword::List) => "(r1)".into(),
            OperandOption::Keyword(OperandKeyword::Label) => {
                let labels = [("list", "targets"), ("function", "callee"), ("prototype", "proto")];
                labels.into_iter().find(|(own, _)| *own == name).map_or("done", |(_, label)| label).into()
            }
        }
    }

    fn value(&mut self, rule: &ValueRule, is_register: bool) -> String {
        let of_type = self.filled.type_of(rule);
        if rule.must_be_constant || (!is_register && !rule.must_be_register && self.varies()) {
            match of_type.as_str() {
                "f32" | "f64" => return "0.5".into(),
                plain if plain.starts_with(['b', 'u', 's']) && plain[1..].parse::<u8>().is_ok() => return "1".into(),
                _ => {}
            }
        }
        let prefix = match (of_type.as_str(), type_bits(&of_type).unwrap_or(32)) {
            ("f32", _) => "f",
            ("f64", _) => "fd",
            (_, 1) => "p",
            (_, ..=8) => "c",
            (_, ..=16) => "h",
            (_, ..=32) => "r",
            (_, ..=64) => "rd",
            _ => "q",
        };
        format!("{prefix}{}", self.random.u8(1..8))
    }
}
