//! Finds the forms that an opcode's modifiers spell, or says what keeps it from the nearest.

use crate::db::opcode::type_bits;
use crate::db::ptx_syntax::{FilledForm, FormGroup, ModifierSlot, PtxGrammar, SyntaxForm, SyntaxWords, dotted};
use crate::english::listed;

/// A longer list of what would do is cut short.
const MOST_LISTED: usize = 12;

/// Never empty.
pub fn spelled_forms<'a>(grammar: &'a PtxGrammar, opcode: &str) -> Result<Vec<FilledForm<'a>>, String> {
    let written: Vec<_> = opcode.split('.').collect();
    let mut filled = Vec::new();
    for group in &grammar.groups {
        let words = distinct(group, &written);
        for form in &group.forms {
            fill(&mut FilledForm { group, form, values: Vec::new() }, &words, &mut filled);
        }
    }
    let Some(first) = filled.first() else { return Err(nearest(grammar, &written, true).problem(grammar)) };
    let heads = first.group.heads.iter().filter(|head| head.split('.').all(|part| written.contains(&part)));
    match heads.max_by_key(|head| head.len()) {
        Some(head) if !written.starts_with(&head.split('.').collect::<Vec<_>>()) => {
            Err(format!("it must start with {head}"))
        }
        _ => Ok(filled),
    }
}

/// What is wrong with an opcode that may be only the start of one.
pub fn conflict(grammar: &PtxGrammar, opcode: &str) -> Option<String> {
    let nearest = nearest(grammar, &opcode.split('.').collect::<Vec<_>>(), false);
    let is_foreign = |word: &&str| !nearest.form.slots.iter().any(|slot| has(slot, word));
    nearest.extra.iter().any(is_foreign).then(|| nearest.problem(grammar))
}

/// Without the repeats that `ptxas` overlooks.
fn distinct<'a>(group: &FormGroup, written: &[&'a str]) -> Vec<&'a str> {
    let is_repeat =
        |place: usize| is_among(&group.repeatable, written[place]) && written[..place].contains(&written[place]);
    (0..written.len()).filter(|&place| !is_repeat(place)).map(|place| written[place]).collect()
}

fn is_among(words: &[String], word: &str) -> bool {
    words.iter().any(|own| own == word)
}

fn has(slot: &ModifierSlot, word: &str) -> bool {
    slot.values.iter().any(|value| is_among(value, word))
}

/// Finds values for the slots that a form still lacks, and says whether there were any.
fn fill<'a>(partial: &mut FilledForm<'a>, words: &[&str], filled: &mut Vec<FilledForm<'a>>) -> bool {
    let (group, form) = (partial.group, partial.form);
    let Some(slot) = form.slots.get(partial.values.len()) else {
        let is_whole = words.iter().all(|word| partial.is_allowed(&group.overlooked, word));
        filled.extend(is_whole.then(|| partial.clone()));
        return is_whole;
    };
    let is_overlooked = |word: &str| group.overlooked.iter().any(|own| is_among(&own.names, word));
    let keep_order = |first: &str, second: &str| {
        [first, second].iter().all(|word| type_bits(word).is_some() && !is_overlooked(word))
            || group.ordered.iter().any(|class| is_among(class, first) && is_among(class, second))
    };
    let mut is_found = false;
    for value in &slot.values {
        let Some(rest) = without(words, value, &keep_order) else { continue };
        partial.values.push(value);
        is_found |= fill(partial, &rest, filled);
        partial.values.pop();
        // A modifier that is overlooked breaks no restriction, so the form is also tried without it.
        if is_found && !value.iter().any(|word| is_overlooked(word)) {
            break;
        }
    }
    is_found
}

/// The words that a value leaves. `None` if one of its own is absent, or comes after one that must follow it.
fn without<'a>(
    words: &[&'a str],
    value: &SyntaxWords,
    keep_order: &dyn Fn(&str, &str) -> bool,
) -> Option<Vec<&'a str>> {
    if !value.iter().all(|word| words.contains(&word.as_str())) {
        return None;
    }
    let mut rest = words.to_vec();
    for word in value {
        let place = rest.iter().position(|own| own == word)?;
        if rest[..place].iter().any(|earlier| keep_order(word, earlier)) {
            return None;
        }
        rest.remove(place);
    }
    Some(rest)
}

/// How an opcode differs from a form.
struct NearForm<'a> {
    form: &'a SyntaxForm,
    /// The words that each slot has found.
    found: Vec<&'a [String]>,
    unfilled: Vec<&'a ModifierSlot>,
    extra: Vec<&'a str>,
}

fn nearest<'a>(grammar: &'a PtxGrammar, written: &[&'a str], is_whole: bool) -> NearForm<'a> {
    let compare = |(_, form): (&FormGroup, &'a SyntaxForm)| {
        let mut near = NearForm { form, found: Vec::new(), unfilled: Vec::new(), extra: written.into() };
        for slot in &form.slots {
            let fitting =
                slot.values.iter().filter_map(|value| Some((value, without(&near.extra, value, &|_, _| false)?)));
            let place =
                |value: &SyntaxWords| near.extra.iter().position(|word| value.first().is_some_and(|own| own == word));
            match fitting.min_by_key(|(value, rest)| (rest.len(), place(value))) {
                Some((value, rest)) => {
                    near.found.push(value);
                    near.extra = rest;
                }
                None => {
                    near.found.push(&[]);
                    near.unfilled.push(slot);
                }
            }
        }
        near
    };
    let distance = |near: &NearForm| {
        let (extra, unfilled) = (near.extra.len(), if is_whole { near.unfilled.len() } else { 0 });
        (extra.max(unfilled), extra, unfilled)
    };
    grammar.forms().map(compare).min_by_key(distance).expect("the build has seen to it that a syntax has a form")
}

impl NearForm<'_> {
    fn problem(&self, grammar: &PtxGrammar) -> String {
        let wanted = self.unfilled.first().map(|slot| any_of(slot.values.iter().map(|value| dotted(value))));
        if let Some(unknown) = self.extra.iter().find(|word| !grammar.words().any(|known| known == *word)) {
            let hint = wanted.map(|wanted| format!(", and it needs {wanted}")).unwrap_or_default();
            return format!("it has no modifier .{unknown}{hint}");
        }
        let Some(&extra) = self.extra.first() else {
            return match wanted {
                Some(wanted) => format!("it needs {wanted}"),
                None => format!("its modifiers must come in this order: {}", self.found.concat().join(".")),
            };
        };
        let home = self.form.slots.iter().zip(&self.found).find(|(slot, _)| has(slot, extra));
        match (home, wanted) {
            (Some((slot, [])), _) => {
                let whole = slot.values.iter().filter(|value| is_among(value, extra));
                let others = |value: &SyntaxWords| {
                    dotted(&value.iter().filter(|word| !self.extra.contains(&word.as_str())).collect::<Vec<_>>())
                };
                format!(".{extra} needs {}", any_of(whole.map(others)))
            }
            (_, Some(wanted)) => format!("with its other modifiers it takes {wanted}, not .{extra}"),
            (Some((_, found)), None) if is_among(found, extra) => format!("it has one .{extra} too many"),
            (Some((_, found)), None) => format!(".{extra} does not go with {}", dotted(found)),
            (None, None) => format!(".{extra} does not go with {}", self.rivals(grammar, extra)),
        }
    }

    /// A modifier that no form has together with another.
    fn rivals(&self, grammar: &PtxGrammar, extra: &str) -> String {
        let is_in = |form: &SyntaxForm, word: &str| form.slots.iter().any(|slot| has(slot, word));
        let mut found = self.found.iter().copied().flatten();
        let rival = found.find(|word| !grammar.forms().any(|(_, form)| is_in(form, extra) && is_in(form, word)));
        rival.map_or("its other modifiers".into(), |rival| format!(".{rival}"))
    }
}

/// Such as `.rn, .rz or .rm`.
pub fn any_of(items: impl Iterator<Item = String>) -> String {
    let mut all: Vec<String> = Vec::new();
    for item in items {
        if !all.contains(&item) {
            all.push(item);
        }
    }
    if all.len() > MOST_LISTED + 1 {
        all.splice(MOST_LISTED / 2..all.len() - 1, ["…".into()]);
    }
    listed(&all, " or ")
}
