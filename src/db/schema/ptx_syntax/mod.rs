//! The syntax of a PTX instruction, which its page shows and its lines are checked against.
//!
//! `docs/ptx-and-lines.md` has the notation. The build script validates it and `cargo xtask` draws lines from it, so
//! this folder stands alone.

mod constant;
mod name;
mod parse;
mod term;

use super::opcode::{is_placeholder, type_bits};
pub use constant::PtxConstant;
pub use name::{is_inline_operand, looks_like_register};
pub use parse::{closing, paragraphs};
pub use term::{PtxTerm, TermKind};

/// Modifiers that go together, without their dots.
pub type SyntaxWords = Vec<String>;

pub struct PtxGrammar {
    /// One for each paragraph that has forms.
    pub groups: Vec<FormGroup>,
}

/// Some forms, with the lines of their own paragraph and then those that all paragraphs share.
#[derive(Default)]
pub struct FormGroup {
    pub forms: Vec<SyntaxForm>,
    /// The values of each placeholder.
    pub choices: Vec<(String, Vec<SyntaxWords>)>,
    /// The first that applies to an operand counts.
    pub operands: Vec<OperandRule>,
    /// What an operand may be besides. All that apply count.
    pub tolerated: Vec<OperandRule>,
    pub restrictions: Vec<Restriction>,
    /// What `ptxas` reads as one name, so that no modifier can come between its parts.
    pub heads: Vec<String>,
    /// Modifiers that may be added to any of the forms.
    pub overlooked: Vec<Allowance>,
    pub repeatable: SyntaxWords,
    /// Operands in whose place anything may stand.
    pub unchecked: Vec<Allowance>,
    /// Within each of these, as among types, the order counts.
    pub ordered: Vec<SyntaxWords>,
}

/// Modifiers or operands about which `ptxas` is lenient, if a condition holds.
pub struct Allowance {
    pub names: SyntaxWords,
    pub condition: Vec<SyntaxClause>,
}

pub struct SyntaxForm {
    pub text: String,
    /// The parts of its name are slots too.
    pub slots: Vec<ModifierSlot>,
    /// Its operands with each choice of the optional parts.
    pub variants: Vec<Vec<PtxTerm>>,
}

pub struct ModifierSlot {
    /// As it is written, such as `{.RND}`.
    pub text: String,
    /// The longest come first. An optional slot has an empty one.
    pub values: Vec<SyntaxWords>,
}

pub struct OperandRule {
    pub names: SyntaxWords,
    pub is_result: bool,
    pub options: Vec<OperandOption>,
    pub condition: Vec<SyntaxClause>,
}

#[derive(Clone)]
pub enum OperandOption {
    Value(ValueRule),
    /// A vector in braces, with a formula for its length.
    Vector(String, ValueRule),
    /// A value in brackets.
    Place(ValueRule),
    Numbers(NumberSet),
    Keyword(OperandKeyword),
}

#[derive(Clone, Copy, PartialEq)]
pub enum OperandKeyword {
    Sink,
    /// A register or a variable, with or without an offset.
    Address,
    Variable,
    SpecialRegister,
    /// A label, a function or a prototype.
    Label,
    /// The results or the arguments of a call.
    List,
}

#[derive(Clone, Default)]
pub struct ValueRule {
    /// A type or a placeholder. If the form has no such placeholder, the last type of the line counts.
    pub of_type: String,
    pub is_doubled: bool,
    pub may_be_wider: bool,
    pub must_be_register: bool,
    pub must_be_constant: bool,
    /// A `_` can stand for it in a vector that is read.
    pub may_be_skipped: bool,
}

#[derive(Clone)]
pub struct NumberSet {
    pub text: String,
    /// The first and the last number of each run, and its step.
    pub runs: Vec<(i64, i64, i64)>,
}

/// If the subject holds, the object must hold too, or else must not.
pub struct Restriction {
    pub subject: Vec<SyntaxClause>,
    pub object: Vec<SyntaxClause>,
    pub is_exclusion: bool,
}

/// It holds if a line has any of the modifiers or of the operands.
#[derive(Clone)]
pub struct SyntaxClause {
    pub is_negated: bool,
    pub values: Vec<SyntaxWords>,
    pub operands: SyntaxWords,
    /// The placeholder that the modifier must stand for.
    pub slot: Option<String>,
}

/// A form with a value for each of its slots.
#[derive(Clone)]
pub struct FilledForm<'a> {
    pub group: &'a FormGroup,
    pub form: &'a SyntaxForm,
    pub values: Vec<&'a SyntaxWords>,
}

impl PtxGrammar {
    pub fn forms(&self) -> impl Iterator<Item = (&FormGroup, &SyntaxForm)> {
        self.groups.iter().flat_map(|group| group.forms.iter().map(move |form| (group, form)))
    }

    /// The parts of its name and its modifiers, with repeats.
    pub fn words(&self) -> impl Iterator<Item = &String> {
        self.forms().flat_map(|(_, form)| &form.slots).flat_map(|slot| slot.values.iter().flatten())
    }
}

impl FormGroup {
    pub fn choice(&self, name: &str) -> Option<&[SyntaxWords]> {
        self.choices.iter().find(|choice| choice.0 == name).map(|choice| &choice.1[..])
    }
}

impl ModifierSlot {
    /// Its modifiers. One that has a number for a capital is given once, with a `#`.
    pub fn patterns(&self) -> Vec<String> {
        let (word, values) = (self.text.trim_matches(['{', '.', '}']), self.values.concat());
        let is_numbered = !word.contains(['.', '{']) && !is_placeholder(word) && values.len() > 1;
        if is_numbered { vec![word.replace(char::is_uppercase, "#")] } else { values }
    }

    pub fn is_optional(&self) -> bool {
        self.values.last().is_some_and(Vec::is_empty)
    }
}

impl NumberSet {
    pub fn contains(&self, number: i64) -> bool {
        self.runs.iter().any(|&(first, last, step)| (first..=last).contains(&number) && number % step == first % step)
    }
}

impl<'a> FilledForm<'a> {
    pub fn words(&self) -> impl DoubleEndedIterator<Item = &'a str> {
        self.values.iter().flat_map(|value| value.iter().map(String::as_str))
    }

    /// What a placeholder stands for. `None` if the form has no such slot.
    fn value_of(&self, placeholder: &str) -> Option<&'a SyntaxWords> {
        let place = self.form.slots.iter().position(|slot| slot.text.trim_matches(['{', '.', '}']) == placeholder);
        place.map(|place| self.values[place])
    }

    /// The modifiers or the operand by which a line meets a clause, if the clause were not negated.
    pub fn witness(&self, clause: &SyntaxClause, operands: &[PtxTerm]) -> Option<String> {
        let has = |word: &String| match &clause.slot {
            Some(slot) => self.value_of(slot).is_some_and(|value| value.contains(word)),
            None => self.words().any(|own| own == word),
        };
        let value = clause.values.iter().find(|value| value.iter().all(has));
        let operand = || clause.operands.iter().find(|name| operands.iter().any(|term| term.mentions(name)));
        value.map(|value| dotted(value)).or_else(|| operand().cloned())
    }

    pub fn meets(&self, condition: &[SyntaxClause], operands: &[PtxTerm]) -> bool {
        condition.iter().all(|clause| self.witness(clause, operands).is_some() != clause.is_negated)
    }

    pub fn is_allowed(&self, allowances: &[Allowance], name: &str) -> bool {
        allowances.iter().any(|own| own.names.iter().any(|own| own == name) && self.meets(&own.condition, &[]))
    }

    /// The first restriction that it breaks with a variant of its operands.
    pub fn broken(&self, operands: &[PtxTerm]) -> Option<&'a Restriction> {
        let is_broken = |rule: &&Restriction| {
            self.meets(&rule.subject, operands) && self.meets(&rule.object, operands) == rule.is_exclusion
        };
        self.group.restrictions.iter().find(is_broken)
    }

    /// Whether an operand of a variant is written, and what may stand there.
    pub fn operand(&self, name: &str, operands: &[PtxTerm]) -> (bool, Vec<OperandOption>) {
        let applies =
            |rule: &&OperandRule| rule.names.iter().any(|own| own == name) && self.meets(&rule.condition, operands);
        let rule = self.group.operands.iter().find(applies);
        let is_address = |term: &PtxTerm| matches!(term.kind, TermKind::Address(..)) && term.mentions(name);
        let leads = operands.first().is_some_and(|first| !is_address(first) && first.mentions(name));
        let is_result = rule.is_some_and(|rule| rule.is_result) || (leads && matches!(name, "d" | "p" | "q"));
        let mut options = match rule {
            Some(rule) => rule.options.clone(),
            None if operands.iter().any(is_address) => vec![OperandOption::Keyword(OperandKeyword::Address)],
            None => vec![OperandOption::Value(ValueRule::default())],
        };
        options.extend(self.group.tolerated.iter().filter(applies).flat_map(|rule| rule.options.clone()));
        (is_result, options)
    }

    /// Such as `f32`.
    pub fn type_of(&self, rule: &ValueRule) -> String {
        let is_type = |word: &&str| type_bits(word).is_some();
        let named = match self.value_of(&rule.of_type) {
            Some(value) => value.iter().map(String::as_str).rfind(is_type),
            None if is_type(&rule.of_type.as_str()) => Some(rule.of_type.as_str()),
            None => self.words().rfind(is_type),
        };
        let named = named.unwrap_or("u32");
        match type_bits(named).filter(|_| rule.is_doubled) {
            Some(bits) => format!("{}{}", &named[..1], 2 * bits),
            None => named.into(),
        }
    }

    /// A placeholder such as `.TYPE`, if one chooses the type; or else the type.
    pub fn written_type(&self, rule: &ValueRule) -> String {
        let has_type = |slot: &&ModifierSlot| slot.values[0].iter().any(|word| type_bits(word).is_some());
        match self.form.slots.iter().rfind(has_type) {
            _ if type_bits(&rule.of_type).is_some() => rule.of_type.clone(),
            _ if self.value_of(&rule.of_type).is_some() => format!(".{}", rule.of_type),
            Some(slot) if slot.values.len() > 1 => slot.text.clone(),
            _ => self.type_of(rule),
        }
    }

    /// Works out a formula from left to right, rounding up. `None` if it names a slot that is left empty.
    pub fn length(&self, formula: &str) -> Option<usize> {
        let (mut length, mut operator) = (0_usize, '+');
        for part in formula.split_inclusive(['+', '-', '*', '/']) {
            let number = self.number(part.trim_end_matches(['+', '-', '*', '/']))?;
            length = match operator {
                '+' => length + number,
                '-' => length.saturating_sub(number),
                '*' => length * number,
                _ => length.div_ceil(number),
            };
            operator = part.chars().last()?;
        }
        Some(length)
    }

    /// A number as it is, a size of the shape, or the number in the modifier that a placeholder stands for.
    fn number(&self, name: &str) -> Option<usize> {
        let numbers =
            |word: &'a str| word.split(|letter: char| !letter.is_ascii_digit()).filter_map(|part| part.parse().ok());
        match ["M", "N", "K"].iter().position(|size| *size == name) {
            Some(place) => numbers(self.shape()?).nth(place),
            None => name.parse().ok().or_else(|| numbers(self.value_of(name)?.first()?).next()),
        }
    }

    /// Such as `m16n8k16`.
    pub fn shape(&self) -> Option<&'a str> {
        self.words().find(|word| word.strip_prefix('m').is_some_and(|rest| rest.starts_with(char::is_numeric)))
    }
}

pub fn dotted(words: &[impl AsRef<str>]) -> String {
    words.iter().flat_map(|word| [".", word.as_ref()]).collect()
}
