//! Checks a statement against the syntax of its instruction.

use super::declared::DeclaredName;
use super::modifiers::{any_of, spelled_forms};
use super::operands::{NameLookup, NamedOperand, OperandBinder};
use crate::db::ptx_syntax::{FilledForm, PtxGrammar, PtxTerm, Restriction, SyntaxClause, TermKind, dotted};

/// How far a statement agrees with a variant of a form. The problem of the one that gets the farthest is told.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Agreement {
    /// Its modifiers break a restriction, whatever its operands are.
    None,
    Modifiers,
    /// It has as many operands as a variant that its modifiers do not allow.
    Count,
    /// So many of its operands fit, and the next has this much in common with its pattern.
    Operands(usize, u8),
}

/// A statement that keeps to a form.
pub struct Accepted<'a> {
    /// The words of its opcode, but for those that are overlooked.
    pub words: Vec<&'a str>,
    pub operands: Vec<NamedOperand<'a>>,
}

/// How a statement is read, or else what is wrong with it. Without `terms`, only the modifiers count.
pub fn check<'a>(
    grammar: &'a PtxGrammar,
    is_lenient: bool,
    opcode: &str,
    terms: Option<&[PtxTerm]>,
    lookup: NameLookup,
) -> Result<Accepted<'a>, String> {
    let forms = spelled_forms(grammar, opcode)?;
    terms.into_iter().flatten().try_for_each(|term| well_formed(term, lookup))?;
    let variants = || forms.iter().flat_map(|filled| filled.form.variants.iter().map(move |variant| (filled, variant)));
    let mut nearest: Option<(Agreement, String)> = None;
    for (filled, variant) in variants() {
        let has_count = terms.is_some_and(|terms| terms.len() == variant.len());
        let accepted = |operands| Ok(Accepted { words: filled.words().collect(), operands });
        let problem = match (filled.broken(variant), terms) {
            (Some(rule), _) => {
                let is_about_operands =
                    rule.subject.iter().chain(&rule.object).any(|clause| !clause.operands.is_empty());
                let agreement = if has_count && is_about_operands { Agreement::Count } else { Agreement::None };
                (agreement, breach(filled, rule, variant))
            }
            (None, None) => return accepted(Vec::new()),
            (None, Some(terms)) if has_count => {
                match bind(OperandBinder { filled, variant, lookup, is_lenient, named: Vec::new() }, terms) {
                    Ok(named) => return accepted(named),
                    Err(problem) => problem,
                }
            }
            (None, Some(_)) => (Agreement::Modifiers, String::new()),
        };
        if nearest.as_ref().is_none_or(|nearest| problem.0 > nearest.0) {
            nearest = Some(problem);
        }
    }
    match nearest {
        Some((agreement, problem)) if agreement != Agreement::Modifiers => Err(problem),
        _ => {
            let allowed = variants().filter(|(filled, variant)| filled.broken(variant).is_none());
            Err(wrong_count(allowed.map(|(_, variant)| &variant[..]).collect(), terms.map_or(0, <[_]>::len)))
        }
    }
}

fn well_formed(term: &PtxTerm, lookup: NameLookup) -> Result<(), String> {
    match (&term.kind, term.name().and_then(lookup)) {
        (TermKind::Malformed, _) if term.text.is_empty() => Err("it has a comma too many".into()),
        (TermKind::Malformed, _) if term.text.contains(['+', '-']) => {
            Err(format!("{} is no operand: only a constant can be added to a name, as in a+4 or a+-4", term.text))
        }
        (TermKind::Malformed, _) => Err(format!("{} is no operand", term.text)),
        (_, Some(DeclaredName::Beyond(declared))) => {
            Err(format!("{} is not declared: there is only {declared}", term.text))
        }
        _ => term.parts().iter().try_for_each(|part| well_formed(part, lookup)),
    }
}

fn bind<'a>(
    mut binder: OperandBinder<'a, '_>,
    terms: &[PtxTerm],
) -> Result<Vec<NamedOperand<'a>>, (Agreement, String)> {
    for (place, (pattern, term)) in binder.variant.iter().zip(terms).enumerate() {
        binder
            .bind(place, pattern, term)
            .map_err(|problem| (Agreement::Operands(place, likeness(pattern, term)), problem))?;
    }
    binder.add_omitted_result();
    Ok(binder.named)
}

fn likeness(pattern: &PtxTerm, term: &PtxTerm) -> u8 {
    let marks = |term: &PtxTerm| ['|', '[', '.', '-'].map(|mark| term.text.contains(mark));
    let alike = marks(pattern).into_iter().zip(marks(term)).filter(|(wanted, own)| wanted == own).count();
    alike as u8 + u8::from(pattern.parts().len() == term.parts().len())
}

fn wrong_count(mut variants: Vec<&[PtxTerm]>, count: usize) -> String {
    variants.sort_by_key(|variant| variant.len());
    let counts = any_of(variants.iter().map(|variant| variant.len().to_string()));
    let nearest = variants.iter().min_by_key(|variant| variant.len().abs_diff(count)).copied().unwrap_or_default();
    let names = nearest.iter().map(|term| term.text.as_str()).collect::<Vec<_>>().join(", ");
    let there = if count == 1 { "there is 1".into() } else { format!("there are {count}") };
    match counts.as_str() {
        "0" => format!("it takes no operands; {there}"),
        "1" => format!("it takes 1 operand ({names}); {there}"),
        _ => format!("it takes {counts} operands ({names}); {there}"),
    }
}

/// A restriction, with the line's own modifiers in place of the lists that they are in.
fn breach(filled: &FilledForm, rule: &Restriction, variant: &[PtxTerm]) -> String {
    let clause = |(place, clause): (usize, &SyntaxClause)| {
        let all = || {
            let operands = clause.operands.iter().map(|name| format!("the operand {name}"));
            any_of(clause.values.iter().map(|value| dotted(value)).chain(operands))
        };
        let joint = if clause.is_negated {
            " without "
        } else if place > 0 {
            " with "
        } else {
            ""
        };
        let own = filled
            .witness(clause, variant)
            .map(|own| if own.starts_with('.') { own } else { format!("the operand {own}") });
        let role = clause.slot.as_ref().map(|slot| format!(" as .{slot}")).unwrap_or_default();
        format!("{joint}{}{role}", own.unwrap_or_else(all))
    };
    let [subject, object] =
        [&rule.subject, &rule.object].map(|side| side.iter().enumerate().map(clause).collect::<String>());
    format!("{subject} {} {object}", if rule.is_exclusion { "does not go with" } else { "needs" })
}
