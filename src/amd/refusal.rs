//! Words a problem with a line, and looks for what to write instead.

use super::suffixes::{split_suffix, takes_suffix};
use super::syntax::{Problem, Reason, SymbolValues, accepts, is_modifier, is_spelled};
use super::{Dialect, Wave};
use crate::db::assembler::Equivalent;
use crate::db::operand::{Operand, Syntax, Table};
use crate::db::{EntryId, Scope, Spelling, TargetSet, db, nearest};
use std::fmt;
use std::ops::Range;

/// Why a line was not encoded.
#[derive(Debug)]
pub struct Refusal {
    /// The bytes of the line that are at fault.
    pub place: Range<usize>,
    /// It starts with the culprit, and names the fix where there is one.
    pub message: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

/// A line with its problem.
pub(super) struct RefusedLine<'a> {
    pub dialect: &'a Dialect,
    pub text: &'a str,
    pub symbols: SymbolValues<'a>,
    pub problem: Problem,
}

/// A longer culprit is cut, so that a message stays a line.
const LONGEST_CULPRIT: usize = 60;

impl RefusedLine<'_> {
    pub fn refusal(&self) -> Refusal {
        let mut shown = self.place();
        if matches!(self.problem.reason, Reason::Range(_)) {
            shown = self.whole_word(shown);
        }
        let culprit = &self.text[shown];
        let mut message = match culprit.char_indices().nth(LONGEST_CULPRIT) {
            _ if culprit.is_empty() => self.cause(),
            Some((end, _)) => format!("`{}...`: {}", &culprit[..end], self.cause()),
            None => format!("`{culprit}`: {}", self.cause()),
        };
        if let Some(fix) = self.fix(self.place()).or_else(|| self.fix_of_mnemonic()) {
            message = format!("{message}; {fix}");
        }
        Refusal { place: self.place(), message }
    }

    fn place(&self) -> Range<usize> {
        self.problem.place.start.min(self.text.len())..self.problem.place.end.min(self.text.len())
    }

    /// Widens a number's place to the modifier or the counter that it is in.
    fn whole_word(&self, place: Range<usize>) -> Range<usize> {
        let separators = [' ', '\t', ','];
        let start = self.text[..place.start].rfind(separators).map_or(0, |at| at + 1);
        start..self.text[place.end..].find(separators).map_or(self.text.len(), |at| place.end + at)
    }

    /// The place of the first mnemonic, without its suffix.
    fn name(&self) -> Range<usize> {
        let start = self.text.len() - self.text.trim_start().len();
        let word = self.text[start..].split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').next();
        start..start + split_suffix(&word.unwrap_or_default().to_ascii_lowercase()).0.len()
    }

    fn cause(&self) -> String {
        let (dialect, culprit) = (self.dialect, self.text[self.place()].to_ascii_lowercase());
        let target = dialect.target.name();
        match &self.problem.reason {
            Reason::Expected(operand) => format!("expected {}: {}", operand.name, accepts(operand, dialect)),
            Reason::Missing(operand) => missing(operand, dialect),
            Reason::NoLiteral(operand) => format!(
                "it is no inline constant, and {} takes no literal in this encoding on {target}; move it to a register first",
                operand.name
            ),
            Reason::OtherWave { code } => other_wave(*code, dialect),
            Reason::NoSuchModifier => self.no_such_modifier(&culprit),
            Reason::Misplaced { after, order } => {
                let names: Vec<_> = order.iter().map(|modifier| modifier.name.as_str()).collect();
                format!("it must come before `{}`; the order is {}", &self.text[after.clone()], names.join(", "))
            }
            Reason::Token(token) => format!("expected `{token}`"),
            Reason::Range(range) => format!("expected an integer from {} to {}", range.start(), range.end()),
            Reason::Odd => format!("vector registers must start at an even number here on {target}"),
            Reason::NoSuchSymbol(table) => no_such_symbol(&culprit, *table, dialect),
            Reason::NoSuchName => no_such_name(split_suffix(&culprit).0, dialect),
            Reason::NoSuchEncoding => no_such_encoding(&culprit, dialect),
            Reason::Said(text) | Reason::Broken(text) | Reason::Mismatch(text) => (*text).into(),
        }
    }

    fn no_such_modifier(&self, culprit: &str) -> String {
        let target = self.dialect.target;
        let word = first_word(culprit);
        let has_it = |spelling: &&Spelling| {
            let mut operands = spelling.encoding().forms().flat_map(|form| form.signature().operands());
            operands.any(|operand| is_modifier(operand) && !operand.is_refused && is_spelled(operand, word))
        };
        let spellings = db().amd.spellings(&self.text[self.name()].to_ascii_lowercase());
        match spellings.iter().filter(has_it).map(|spelling| *spelling.targets).collect::<TargetSet>() {
            on if on.is_empty() => format!("it takes no such operand or modifier on {}", target.name()),
            on if on.contains(target) => "this modifier does not go with this suffix, or with these operands".into(),
            on => format!("it has no such modifier on {}, only on {on}", target.name()),
        }
    }

    /// What `equivalents.tsv` says of the word at a place.
    fn fix(&self, place: Range<usize>) -> Option<String> {
        let whole = self.text[place.clone()].to_ascii_lowercase();
        let is_about = |row: &&Equivalent| {
            row.targets.contains(self.dialect.target)
                && row.words.iter().any(|word| *word == *whole || word == first_word(&whole))
        };
        db().amd.equivalents.iter().filter(is_about).find_map(|row| {
            if row.instead.is_empty() {
                return Some(row.note.to_string());
            }
            let instead = row.instead.iter().find(|instead| self.gets_further(place.clone(), instead))?;
            Some(match row.note.as_str() {
                "" => format!("write `{instead}` instead"),
                note => format!("write `{instead}` instead: {note}"),
            })
        })
    }

    /// A mnemonic that the target has may mean another instruction there, whose operands differ.
    fn fix_of_mnemonic(&self) -> Option<String> {
        let is_about_operands = matches!(
            self.problem.reason,
            Reason::Expected(_) | Reason::Missing(_) | Reason::NoSuchModifier | Reason::NoSuchName
        );
        is_about_operands.then(|| self.fix(self.name()))?
    }

    /// Whether the line is valid with another word at a place, or its next problem lies past the present one.
    fn gets_further(&self, place: Range<usize>, word: &str) -> bool {
        let line = [&self.text[..place.start], word, &self.text[place.end..]].concat();
        let passed = self.place().end.max(place.end) + word.len() - place.len();
        self.dialect
            .read(&line, self.symbols, None)
            .err()
            .is_none_or(|problem| problem.rank().0 >= passed && problem.place.start != place.start)
    }
}

fn first_word(text: &str) -> &str {
    text.split([':', '(', '[']).next().unwrap_or(text)
}

fn missing(operand: &Operand, dialect: &Dialect) -> String {
    match accepts(operand, dialect) {
        choices if choices.is_empty() => format!("{} is missing", operand.name),
        _ if matches!(operand.syntax, Syntax::TemporalHint { .. }) => "th:TH_ATOMIC_RETURN is missing".into(),
        choices => format!("{} is missing: {choices}", operand.name),
    }
}

/// `code` is that of a lane mask which has the size of the other wave.
fn other_wave(code: u32, dialect: &Dialect) -> String {
    let instead = dialect.mask_name(code).map(|name| format!(": write `{name}`")).unwrap_or_default();
    match dialect.wave {
        Wave::W32 => format!("a lane mask is one register in wave32{instead}"),
        Wave::W64 => format!("a lane mask is an aligned pair of registers in wave64{instead}"),
    }
}

fn no_such_symbol(culprit: &str, table: Table, dialect: &Dialect) -> String {
    let is_same =
        |name: &str| name.strip_prefix("src_").into_iter().chain([name]).any(|name| name.eq_ignore_ascii_case(culprit));
    let same = db().amd.table(table).iter().filter(|symbol| is_same(&symbol.name));
    match same.map(|symbol| symbol.targets).collect::<TargetSet>() {
        elsewhere if !elsewhere.is_empty() => format!("not on {}; it exists on {elsewhere}", dialect.target.name()),
        _ => {
            let names = dialect.symbols(table).map(|symbol| symbol.name.as_str());
            format!("no such name; the nearest are {}", nearest(culprit, names, 3).join(", "))
        }
    }
}

fn no_such_name(name: &str, dialect: &Dialect) -> String {
    let (target, scope) = (dialect.target.name(), Scope::from(TargetSet::from(dialect.target)));
    let elsewhere: TargetSet = db().amd.spellings(name).iter().map(|spelling| *spelling.targets).collect();
    let mut here: Vec<_> = EntryId::named(name)
        .filter_map(|entry| entry.counterpart(scope))
        .map(|entry| entry.get().name.as_str())
        .collect();
    here.dedup();
    match here.as_slice() {
        [same] if *same == name => format!("LLVM {} has no syntax for it", db().amd.llvm),
        [_, ..] => format!("on {target} it is called {}", here.join(" or ")),
        [] if elsewhere.is_empty() => "no such instruction".into(),
        [] => match EntryId::named(name).find_map(|entry| entry.advice(scope.targets)) {
            Some(advice) => format!("not on {target}; {advice}. It exists on {elsewhere}"),
            None => format!("not on {target}; it exists on {elsewhere}"),
        },
    }
}

fn no_such_encoding(mnemonic: &str, dialect: &Dialect) -> String {
    let (name, suffix) = split_suffix(mnemonic);
    let with = |suffix: &str| -> TargetSet {
        let spellings = db().amd.spellings(name).iter();
        spellings.filter(|row| takes_suffix(row, suffix)).map(|row| *row.targets).collect()
    };
    let start = format!("it has no encoding with that suffix on {}", dialect.target.name());
    match with(suffix) {
        _ if suffix == "_dpp" && with("_e64_dpp").contains(dialect.target) => format!("{start}; write {name}_e64_dpp"),
        elsewhere if elsewhere.is_empty() || elsewhere.contains(dialect.target) => {
            format!("{start}; leave the suffix out")
        }
        elsewhere => format!("{start}, only on {elsewhere}"),
    }
}
