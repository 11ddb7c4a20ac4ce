//! Holds the operands of a line against those of a form, and gives them their names.

use super::declared::{DeclaredName, constant_needed, holds, is_integer};
use super::modifiers::any_of;
use crate::db::opcode::type_bits;
use crate::db::ptx_syntax::{
    FilledForm, OperandKeyword, OperandOption, PtxConstant, PtxTerm, TermKind, ValueRule, dotted, is_inline_operand,
    looks_like_register,
};

const ELEMENTS: [&str; 8] = ["x", "y", "z", "w", "r", "g", "b", "a"];
const SPACES: [&str; 5] = ["global", "shared", "local", "const", "param"];

/// What the text around a line says of a name.
pub type NameLookup<'a> = &'a dyn Fn(&str) -> Option<DeclaredName>;

/// An operand, or a part of one, under the name that the syntax has for it.
#[derive(Clone)]
pub struct NamedOperand<'a> {
    pub name: &'a str,
    /// The operand of the line that it is, or is a part of.
    pub place: usize,
    pub term: PtxTerm,
    pub is_result: bool,
    pub is_address: bool,
    /// It names a place in the code, or is the list of a call.
    pub is_label: bool,
    pub takes_minus: bool,
    /// The type of each element, and their number.
    pub of_type: String,
    pub length: usize,
    /// Such as `4 registers of type .b32`.
    pub kind: String,
}

/// Why an operand does not fit. That of the option which it comes nearest to is told.
struct Misfit {
    has_shape: bool,
    /// It follows the operand's name.
    reason: String,
}

type Fitted = Result<(), Misfit>;

fn misfit(reason: String) -> Fitted {
    Err(Misfit { has_shape: true, reason })
}

fn misshapen() -> Fitted {
    Err(Misfit { has_shape: false, reason: String::new() })
}

pub struct OperandBinder<'a, 'line> {
    pub filled: &'line FilledForm<'a>,
    pub variant: &'a [PtxTerm],
    pub lookup: NameLookup<'line>,
    /// It lets pass what `ptxas` does whatever the instruction: with a sum, with the elements of a vector, and with
    /// `.unified` after the second operand.
    pub is_lenient: bool,
    pub named: Vec<NamedOperand<'a>>,
}

impl<'a> OperandBinder<'a, '_> {
    pub fn bind(&mut self, place: usize, pattern: &'a PtxTerm, term: &PtxTerm) -> Result<(), String> {
        if self.filled.is_allowed(&self.filled.group.unchecked, pattern.name().unwrap_or(&pattern.text)) {
            return Ok(());
        }
        if let TermKind::Address(parts, Some(suffix)) = &term.kind
            && (self.is_lenient && place == 1 && suffix == "unified")
        {
            return self.bind(
                place,
                pattern,
                &PtxTerm { kind: TermKind::Address(parts.clone(), None), ..term.clone() },
            );
        }
        let unlike = || Err(format!("operand {} must be {}, not {}", place + 1, pattern.text, term.text));
        match (&pattern.kind, &term.kind) {
            (TermKind::Name { .. }, _) => return self.bind_name(place, pattern, term),
            (TermKind::Sink, TermKind::Sink) => {}
            (TermKind::Constant(wanted), _) if self.constant(term).is_some_and(|own| may_equal(own, *wanted)) => {}
            // An element of an array is an address too.
            (TermKind::Address(parts, None), TermKind::Name { is_indexed: true, .. }) if parts.len() == 1 => {
                return self.bind(place, &parts[0], term);
            }
            (TermKind::Address(_, wanted), TermKind::Address(_, own)) if wanted != own => return unlike(),
            (TermKind::Address(..), TermKind::Address(parts, _)) if parts.len() > 1 && !parts.iter().all(is_plain) => {
                return Err(format!("{} can have only names and vectors, and no offsets or constants", term.text));
            }
            (TermKind::Pair(_), TermKind::Pair(parts)) if parts.iter().all(is_sink) => {
                return Err("only one of two results can be discarded".into());
            }
            (TermKind::Address(..), TermKind::Address(..))
            | (TermKind::Vector(_), TermKind::Vector(_))
            | (TermKind::Pair(_), TermKind::Pair(_))
                if pattern.parts().len() == term.parts().len() => {}
            _ => return unlike(),
        }
        pattern.parts().iter().zip(term.parts()).try_for_each(|(pattern, term)| self.bind(place, pattern, term))
    }

    fn bind_name(&mut self, place: usize, pattern: &'a PtxTerm, term: &PtxTerm) -> Result<(), String> {
        let name = pattern.name().unwrap_or_default();
        let (is_result, options) = self.filled.operand(name, self.variant);
        // The operands of a matrix product go by the names of its matrices.
        let is_matrix = self.filled.shape().is_some() && matches!(name, "a" | "b" | "c" | "d");
        let title = if is_matrix { name.to_uppercase() } else { name.into() };
        let bare = self.without_marks(pattern, term).map_err(|reason| format!("{title} {reason}"))?;
        let mut nearest = None;
        for option in &options {
            match self.fit(option, &bare, is_result) {
                Ok(()) => {
                    // A number, a sink or a special register has the type of the register that can stand there.
                    let is_untyped = matches!(option, OperandOption::Numbers(_) | OperandOption::Keyword(_));
                    let typed = if is_untyped { &options[0] } else { option };
                    let (of_type, length) = self.typing(typed);
                    let is = |keyword| matches!(option, OperandOption::Keyword(own) if *own == keyword);
                    self.named.push(NamedOperand {
                        name,
                        place,
                        term: term.clone(),
                        is_result,
                        is_address: is(OperandKeyword::Address),
                        is_label: is(OperandKeyword::Label) || is(OperandKeyword::List),
                        takes_minus: pattern.text.starts_with('-'),
                        of_type,
                        length,
                        kind: self.described(option, is_result),
                    });
                    return Ok(());
                }
                Err(misfit) => nearest = nearest.or(misfit.has_shape.then_some(misfit.reason)),
            }
        }
        let kinds = || any_of(options.iter().map(|option| self.described(option, is_result)));
        Err(format!("{title} {}", nearest.unwrap_or_else(|| format!("takes {}, not {}", kinds(), term.text))))
    }

    /// Adds the second result of the form, as one that is discarded, if the line leaves it out.
    pub fn add_omitted_result(&mut self) {
        let mut firsts = self.filled.form.variants.iter().filter_map(|variant| variant.first());
        let Some(pair) = firsts.find(|first| matches!(first.kind, TermKind::Pair(_))) else { return };
        let name = pair.parts()[1].name().unwrap_or_default();
        if let Some(first) = self.named.first().filter(|_| self.named.iter().all(|own| own.name != name)) {
            let term = PtxTerm { text: String::new(), kind: TermKind::Sink };
            self.named.insert(1, NamedOperand { name, term, of_type: "pred".into(), length: 1, ..first.clone() });
        }
    }

    fn typing(&self, option: &OperandOption) -> (String, usize) {
        match option {
            OperandOption::Value(rule) | OperandOption::Place(rule) => (self.filled.type_of(rule), 1),
            OperandOption::Vector(formula, rule) => {
                (self.filled.type_of(rule), self.filled.length(formula).unwrap_or(1))
            }
            OperandOption::Keyword(OperandKeyword::Address) => ("u64".into(), 1),
            _ => ("u32".into(), 1),
        }
    }

    /// A term without the minus and the selector that its pattern has.
    fn without_marks(&self, pattern: &PtxTerm, term: &PtxTerm) -> Result<PtxTerm, String> {
        let mut bare = term.clone();
        let TermKind::Name { sign: wanted_sign, suffix: selector, .. } = &pattern.kind else { return Ok(bare) };
        let (mut no_sign, mut no_suffix) = (None, None);
        let (sign, suffix) = match &mut bare.kind {
            TermKind::Name { sign, suffix, .. } => (sign, suffix),
            _ => (&mut no_sign, &mut no_suffix),
        };
        if *wanted_sign == Some('-') && sign.take() != Some('-') {
            return Err("must be negated".into());
        }
        let Some(values) = selector.as_ref().and_then(|name| self.filled.group.choice(name)) else { return Ok(bare) };
        match suffix.take() {
            Some(own) if values.iter().any(|value| value[0] == own) => Ok(bare),
            _ => Err(format!("takes the selector {}", any_of(values.iter().map(|value| dotted(value))))),
        }
    }

    fn described(&self, option: &OperandOption, is_result: bool) -> String {
        let typed = |rule: &ValueRule| {
            format!("of type .{}{}", self.filled.type_of(rule), if rule.may_be_wider { " or wider" } else { "" })
        };
        let single = |rule: &ValueRule| match (rule.must_be_constant, is_result || rule.must_be_register) {
            (true, _) => format!("a constant {}", typed(rule)),
            (_, true) => format!("a register {}", typed(rule)),
            _ => format!("a value {}", typed(rule)),
        };
        match option {
            OperandOption::Value(rule) => single(rule),
            OperandOption::Vector(formula, rule) => match self.filled.length(formula) {
                Some(length) => format!("{} {} in braces", registers(length), typed(rule)),
                None => single(rule),
            },
            OperandOption::Place(rule) => format!("an address {} in brackets", typed(rule)),
            OperandOption::Numbers(set) => format!("a constant ({})", set.text),
            OperandOption::Keyword(OperandKeyword::Sink) => "_".into(),
            OperandOption::Keyword(OperandKeyword::Address) => "an address".into(),
            OperandOption::Keyword(OperandKeyword::Variable) => "a variable".into(),
            OperandOption::Keyword(OperandKeyword::SpecialRegister) => "a special register".into(),
            OperandOption::Keyword(OperandKeyword::Label) => "a name".into(),
            OperandOption::Keyword(OperandKeyword::List) => "a list in round brackets".into(),
        }
    }

    fn fit(&self, option: &OperandOption, term: &PtxTerm, is_result: bool) -> Fitted {
        match (option, &term.kind) {
            (OperandOption::Value(rule), _) => self.fit_value(rule, term, is_result),
            (OperandOption::Vector(formula, rule), _) => match (self.filled.length(formula), &term.kind) {
                (length, TermKind::Vector(parts)) => self.fit_vector(length.unwrap_or(1), rule, parts, is_result),
                (Some(length), _) => self.fit_vector_register(length, rule, term),
                (None, _) => self.fit_value(rule, term, is_result),
            },
            (OperandOption::Place(rule), TermKind::Address(parts, None)) if parts.len() == 1 => {
                self.fit_value(&ValueRule { must_be_register: true, ..rule.clone() }, &parts[0], false)
            }
            (OperandOption::Place(_), _) => misshapen(),
            (OperandOption::Numbers(set), _) => match self.constant(term) {
                Some(PtxConstant::Unknown) => Ok(()),
                Some(PtxConstant::Integer(number)) if set.contains(number) => Ok(()),
                Some(_) => misfit(format!("must be {}, not {}", set.text.replace("multiple", "a multiple"), term.text)),
                None => misshapen(),
            },
            (OperandOption::Keyword(keyword), _) => self.fit_keyword(*keyword, term),
        }
    }

    /// A name that nothing declares may be a macro, unless it looks like a register.
    fn constant(&self, term: &PtxTerm) -> Option<PtxConstant> {
        match &term.kind {
            TermKind::Constant(constant) => Some(*constant),
            TermKind::Name { name, .. } if self.is_open(name) => Some(PtxConstant::Unknown),
            _ => None,
        }
    }

    fn is_open(&self, name: &str) -> bool {
        !looks_like_register(name) && (self.lookup)(name).is_none()
    }

    fn fit_keyword(&self, keyword: OperandKeyword, term: &PtxTerm) -> Fitted {
        let declared = term.name().and_then(self.lookup);
        let spaces = || {
            self.filled
                .words()
                .filter_map(|word| SPACES.into_iter().find(|space| word.split("::").next() == Some(space)))
        };
        let fits = match (keyword, &term.kind, &declared) {
            (OperandKeyword::Sink, TermKind::Sink, _) | (OperandKeyword::List, TermKind::List(_), _) => true,
            (OperandKeyword::List, TermKind::Constant(_), _) => term.text.starts_with('('),
            (OperandKeyword::Address, TermKind::Constant(PtxConstant::Unknown), _) => true,
            (OperandKeyword::Address, TermKind::Constant(PtxConstant::Integer(_)), _) => {
                spaces().any(|space| space == "local")
            }
            (_, TermKind::Name { sign: Some(_), .. }, _) => false,
            (OperandKeyword::Address | OperandKeyword::Variable, _, Some(DeclaredName::Variable(own))) => {
                // A generic address can be that of any variable that can be written.
                let is_generic = spaces().next().is_none() && (keyword == OperandKeyword::Variable || own != "param");
                if !is_generic && !spaces().any(|space| space == own) {
                    return misfit(format!("cannot be {}, which is in .{own}", term.text));
                }
                true
            }
            (OperandKeyword::Address, TermKind::Name { suffix, .. }, Some(DeclaredName::Register(own, length))) => {
                is_integer(own) && own != "b128" && length.is_some() == suffix.is_some()
            }
            (OperandKeyword::Address, TermKind::Name { .. }, Some(DeclaredName::SpecialRegister) | None) => true,
            (OperandKeyword::Variable | OperandKeyword::Label, TermKind::Name { suffix: None, .. }, None) => true,
            (OperandKeyword::SpecialRegister, _, Some(DeclaredName::SpecialRegister)) => true,
            _ => false,
        };
        if fits { Ok(()) } else { misshapen() }
    }

    fn fit_value(&self, rule: &ValueRule, term: &PtxTerm, is_result: bool) -> Fitted {
        let wanted = self.filled.type_of(rule);
        let TermKind::Name { name, sign, suffix, offset, is_indexed } = &term.kind else {
            return match term.kind {
                TermKind::Constant(constant) if !is_result && !rule.must_be_register => {
                    constant_needed(constant, &wanted)
                        .map_or(Ok(()), |needed| misfit(format!("is .{wanted}, and takes {needed}, not {}", term.text)))
                }
                _ => misshapen(),
            };
        };
        let may_be_constant = self.is_open(name) && !is_result && !rule.must_be_register;
        let is_sign_right = match sign {
            Some('!') => wanted == "pred" && !is_result,
            // The compiler or the preprocessor may put a number there.
            Some(_) => may_be_constant && (is_inline_operand(name) || !name.contains(char::is_lowercase)),
            None => true,
        };
        if !is_sign_right {
            return misfit(format!("cannot be negated, as in {}", term.text));
        }
        if (rule.must_be_constant && !may_be_constant) || (is_result && offset.is_some()) || *is_indexed {
            return misshapen();
        }
        let is_element = suffix.as_deref().is_some_and(|suffix| ELEMENTS.contains(&suffix));
        match (self.lookup)(name) {
            Some(DeclaredName::SpecialRegister) if offset.is_none() => {
                misfit(format!("cannot be {}: mov reads special registers", term.text))
            }
            Some(DeclaredName::Variable(_)) if offset.is_none() => misshapen(),
            Some(DeclaredName::Register(_, length)) if length.is_some() != is_element => misshapen(),
            _ if suffix.is_some() && (!is_element || looks_like_register(name) && (self.lookup)(name).is_none()) => {
                misfit(format!("takes no selector, as in {}", term.text))
            }
            Some(DeclaredName::Register(..)) if self.is_lenient && offset.is_some() => Ok(()),
            Some(DeclaredName::Register(own, _)) => type_fit(&own, &wanted, rule, &term.text),
            _ => Ok(()),
        }
    }

    fn fit_vector_register(&self, length: usize, rule: &ValueRule, term: &PtxTerm) -> Fitted {
        let TermKind::Name { name, sign: None, suffix: None, offset: None, is_indexed: false } = &term.kind else {
            return misshapen();
        };
        match (self.lookup)(name) {
            Some(DeclaredName::Register(own, Some(count))) if count == length => {
                type_fit(&own, &self.filled.type_of(rule), rule, name)
            }
            None if length > 1 && length <= 4 && self.is_open(name) && !is_inline_operand(name) => Ok(()),
            // The manual's examples have a name for a whole fragment, and a macro may stand for one.
            None if self.is_open(name) && !name.contains(char::is_lowercase) && !is_inline_operand(name) => Ok(()),
            _ => misshapen(),
        }
    }

    /// `ptxas` gives a vector one type, which is untyped bits if its elements differ.
    fn fit_vector(&self, length: usize, rule: &ValueRule, parts: &[PtxTerm], is_result: bool) -> Fitted {
        if parts.len() != length {
            let verb = if parts.len() == 1 { "is" } else { "are" };
            return misfit(format!("takes {}; there {verb} {}", registers(length), parts.len()));
        }
        let wanted = self.filled.type_of(rule);
        let mut types: Vec<(String, &str)> = Vec::new();
        for part in parts {
            match (&part.kind, part.name().and_then(self.lookup)) {
                (TermKind::Sink, _) if is_result || rule.may_be_skipped => {}
                (TermKind::Constant(_), _) if !is_result && !rule.must_be_register => {}
                (TermKind::Name { .. }, Some(DeclaredName::SpecialRegister)) if !is_result || self.is_lenient => {}
                (
                    TermKind::Name { sign: None, offset: None, suffix, .. },
                    Some(DeclaredName::Register(own, length)),
                ) if length.is_some() == suffix.is_some() && !rule.must_be_constant => {
                    types.push((own, &part.text));
                }
                (TermKind::Name { .. }, None) if self.fit_value(rule, part, is_result).is_ok() => {}
                _ => return misfit(format!("cannot have {} among its elements", part.text)),
            }
        }
        if parts.iter().all(is_sink) {
            return misfit("needs at least one register".into());
        }
        if !self.is_lenient && parts.iter().all(|part| matches!(part.kind, TermKind::Constant(_))) {
            let results: Vec<_> = parts.iter().map(|part| self.fit_value(rule, part, false)).collect();
            return results.into_iter().reduce(Result::or).unwrap_or(Ok(()));
        }
        let size = |name: &str| if name == "pred" { 32 } else { type_bits(name).unwrap_or_default() };
        let Some((first, text)) = types.first() else { return Ok(()) };
        if let Some((_, other)) = types.iter().find(|(own, _)| size(own) != size(first)) {
            return misfit(format!("has elements of two sizes, {text} and {other}"));
        }
        let is_uniform = types.len() == parts.len() && types.iter().all(|(own, _)| own == first);
        let untyped = format!("b{}", size(first));
        if (!is_uniform || (self.is_lenient && first == "pred")) && holds(&untyped, &wanted, rule.may_be_wider) {
            Ok(())
        } else {
            type_fit(first, &wanted, rule, text)
        }
    }
}

fn type_fit(own: &str, wanted: &str, rule: &ValueRule, text: &str) -> Fitted {
    if holds(own, wanted, rule.may_be_wider) {
        return Ok(());
    }
    misfit(format!("is .{wanted}, and {text} is declared as .{own}"))
}

fn is_plain(term: &PtxTerm) -> bool {
    matches!(term.kind, TermKind::Name { offset: None, .. } | TermKind::Vector(_))
}

fn is_sink(term: &PtxTerm) -> bool {
    matches!(term.kind, TermKind::Sink)
}

fn may_equal(own: PtxConstant, wanted: PtxConstant) -> bool {
    own == wanted || own == PtxConstant::Unknown
}

fn registers(count: usize) -> String {
    format!("{count} register{}", if count == 1 { "" } else { "s" })
}
