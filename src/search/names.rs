//! Recognises a name as people write it: in any case, with a suffix or modifiers, or at the head of a line.

use crate::amd::without_suffix;
use crate::db::{Builtin, EntryId, Isa, Kind, Scope, db};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Named {
    pub entry: EntryId,
    /// The name that was given, if the scope calls the entry otherwise.
    pub via: Option<&'static str>,
}

/// The entries that a name stands for in a scope, the likeliest first.
pub fn resolve(written: &str, scope: Scope) -> Vec<Named> {
    let lower = written.to_lowercase();
    let mut found = Vec::new();
    for name in [lower.as_str(), without_suffix(&lower)].into_iter().chain(dotted_names(&lower)) {
        let (inside, outside): (Vec<_>, Vec<_>) = EntryId::named(name).partition(|&entry| scope.has(entry));
        let has_that_name = inside.iter().any(|entry| entry.key().name == name);
        let renamed = outside.iter().filter(|_| !has_that_name).flat_map(|entry| entry.get().renames.iter().copied());
        let spelled_here = |entry: &EntryId| {
            entry.key().name == name
                || entry
                    .get()
                    .aliases
                    .iter()
                    .any(|alias| alias.name.eq_ignore_ascii_case(name) && alias.targets.overlaps(scope.targets))
        };
        // A name such as `fp8` is one layout on some targets and another on the rest.
        let is_borrowed = |entry: &EntryId| !has_that_name && entry.key().kind != Kind::Layout;
        let inside = inside.into_iter().filter(|entry| spelled_here(entry) || is_borrowed(entry));
        for entry in inside.chain(renamed.filter(|&entry| scope.has(entry))) {
            let is_new = !found.iter().any(|named: &Named| {
                named.entry == entry
                    || (name != lower && named.entry.key().isa == entry.key().isa && !spelled_like(named, name))
            });
            if is_new {
                found.push(Named { entry, via: (entry.key().name != name).then(|| stored(name)) });
            }
        }
    }
    for builtin in Builtin::called(written) {
        for entry in builtin.entries(scope.targets).filter(|&entry| scope.has(entry)) {
            if found.iter().all(|named| named.entry != entry) {
                found.push(Named { entry, via: Some(&builtin.name) });
            }
        }
    }
    // `LD.E` is SASS and `ld.global` is PTX.
    let case_differs = |entry: EntryId| (entry.key().isa == Isa::Sass) != written.starts_with(char::is_uppercase);
    found.sort_by_key(|named| {
        (named.entry.key().kind != Kind::Instruction, case_differs(named.entry), named.via.is_some())
    });
    found
}

fn spelled_like(named: &Named, name: &str) -> bool {
    named.via.unwrap_or(&named.entry.key().name) == name
}

fn stored(name: &str) -> &'static str {
    &db().names_from(name)[0].text
}

/// The names whose dotted parts all occur, in order, among those of `written`; the longest first.
fn dotted_names(written: &str) -> Vec<&'static str> {
    let Some((head, _)) = written.split_once('.').filter(|(head, _)| !head.is_empty()) else { return Vec::new() };
    let same_head = db().names_from(head).iter().map(|known| known.text.as_str());
    let mut fitting: Vec<_> = same_head
        .take_while(|name| name.starts_with(head))
        .filter(|name| {
            let mut parts = written.split('.');
            name.split('.').next() == Some(head)
                && name
                    .split('.')
                    .all(|wanted| parts.any(|part| part == wanted || part.split("::").next() == Some(wanted)))
        })
        .collect();
    fitting.sort_by_key(|name| std::cmp::Reverse(name.len()));
    fitting
}

/// The first word of a line that is no address, label or guard, and what follows it.
pub fn mnemonic(line: &str) -> (&str, &str) {
    let mut rest = line.trim_start();
    loop {
        let end = rest.find(|character: char| character.is_whitespace() || character == ';').unwrap_or(rest.len());
        let (word, after) = rest.split_at(end);
        let is_preamble = word.starts_with(['@', '/', '{', '=', '*', '<'])
            || word.starts_with("0x")
            || (word.ends_with(':') && !word.ends_with("::"));
        if !is_preamble || after.trim().is_empty() {
            return (word, after);
        }
        rest = after.trim_start();
    }
}

/// The mnemonic, if the text is a line of assembly and not words to search for, such as `add f32`.
pub(super) fn mnemonic_of_line(text: &str) -> Option<&str> {
    let (word, operands) = mnemonic(text);
    let is_code = !text.starts_with(word)
        || word.contains(['_', '.'])
        || operands.contains([',', ';', '[', '(', '%'])
        || operands.split_whitespace().any(is_register);
    (is_code && !resolve(word, Scope::default()).is_empty()).then_some(word)
}

pub(super) fn is_register(operand: &str) -> bool {
    let digits = operand.trim_start_matches(['v', 's', 'a', 'R', 'P', 'U', 'B']);
    digits.len() < operand.len() && digits.parse::<u8>().is_ok() && !matches!(operand, "s8" | "s16" | "s32" | "s64")
}
