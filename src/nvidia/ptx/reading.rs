//! What becomes of one statement: its operands by name, or why `ptxas` refuses it, and what could not be checked.

use super::check::{Accepted, check};
use super::declared::DeclaredName;
use super::modifiers::{conflict, spelled_forms};
use super::operands::{NameLookup, NamedOperand};
use super::{Strictness, grammar};
use crate::db::EntryId;
use crate::db::ptx_syntax::{PtxTerm, TermKind};

/// More names that are not declared are only counted.
const MOST_NAMED: usize = 4;
/// What stands for any number of operands: a macro of the preprocessor, an ellipsis, a format string's escape.
const GAPS: [&str; 4] = ["\\", "...", "…", "{{"];

/// A statement in its parts.
pub struct WrittenPtx<'a> {
    pub entry: EntryId,
    pub guard: Option<&'a str>,
    pub opcode: &'a str,
    pub operands: &'a str,
    /// It has its semicolon.
    pub is_ended: bool,
    /// It stands in the body of a function, where the semicolon is needed.
    pub is_in_body: bool,
}

#[derive(Clone, Default)]
pub struct PtxReading {
    pub operands: Vec<NamedOperand<'static>>,
    /// Why `ptxas` refuses it on every target.
    pub refusal: Option<String>,
    /// How it departs from the syntax in a way that `ptxas` lets pass.
    pub doubt: Option<String>,
    /// The modifiers that `ptxas` ignores, which therefore need no target.
    pub overlooked: Vec<String>,
    /// What of it was not checked.
    pub unchecked: Option<String>,
}

impl PtxReading {
    pub fn new(written: &WrittenPtx, lookup: NameLookup) -> Self {
        let Some(documented) = grammar(written.entry, Strictness::Documented) else { return Self::default() };
        let lenient = || grammar(written.entry, Strictness::Lenient).unwrap_or(documented);
        let (opcode, text) = (written.opcode, written.operands);
        // A name alone may be the start of an opcode, or a question about its modifiers.
        if text.is_empty() && !written.is_ended && spelled_forms(lenient(), opcode).is_err() {
            let unchecked = Some("its operands, and the modifiers that it still lacks".into());
            return Self { refusal: conflict(documented, opcode), unchecked, ..Self::default() };
        }
        let is_open = text.matches(['{', '[', '(']).count() > text.matches(['}', ']', ')']).count();
        let is_cut = !written.is_ended && (text.is_empty() || text.ends_with(',') || is_open);
        let terms = (!is_cut && !GAPS.iter().any(|gap| text.contains(gap))).then(|| PtxTerm::list(text));
        let mut reading = match check(documented, false, opcode, terms.as_deref(), lookup) {
            Ok(Accepted { operands, .. }) => Self { operands, ..Self::default() },
            Err(problem) => match check(lenient(), true, opcode, terms.as_deref(), lookup) {
                Ok(Accepted { words, operands }) => Self {
                    operands,
                    overlooked: opcode.split('.').filter(|word| !words.contains(word)).map(String::from).collect(),
                    doubt: Some(format!("by the syntax {problem}, though ptxas may let it pass")),
                    ..Self::default()
                },
                Err(_) => return Self { refusal: Some(problem), ..Self::default() },
            },
        };
        let lacks_end = written.is_in_body && !written.is_ended && terms.is_some();
        reading.refusal = written.guard.and_then(|guard| guard_problem(guard, lookup));
        reading.refusal = reading.refusal.or(lacks_end.then(|| "it lacks its semicolon".into()));
        reading.unchecked =
            if terms.is_some() { undeclared(&reading.operands, lookup) } else { Some("its operands".into()) };
        reading
    }
}

fn guard_problem(guard: &str, lookup: NameLookup) -> Option<String> {
    let terms = PtxTerm::list(guard);
    let is_predicate = match &terms[..] {
        [PtxTerm { kind: TermKind::Name { name, sign: None | Some('!'), .. }, .. }] => match lookup(name) {
            Some(DeclaredName::Register(own, _)) => own == "pred",
            declared => matches!(declared, None | Some(DeclaredName::SpecialRegister)),
        },
        _ => GAPS.iter().any(|gap| guard.contains(gap)),
    };
    (!is_predicate).then(|| format!("its guard must be a predicate register, not {guard}"))
}

fn undeclared(operands: &[NamedOperand], lookup: NameLookup) -> Option<String> {
    let terms = operands.iter().filter(|operand| !operand.is_label).map(|operand| &operand.term);
    let mut names = Vec::new();
    for name in terms.flat_map(|term| [term].into_iter().chain(term.parts())).filter_map(PtxTerm::name) {
        if !names.contains(&name) && lookup(name).is_none() {
            names.push(name);
        }
    }
    match names[..] {
        [] => None,
        [only] => Some(format!("the type of {only}, whose declaration is not known")),
        _ if names.len() > MOST_NAMED => {
            Some(format!("the types of {} names whose declarations are not known", names.len()))
        }
        _ => Some(format!("the types of {}, whose declarations are not known", names.join(", "))),
    }
}
