//! Prepares what the search reads.

use crate::entries::{Draft, id};
use crate::schema::search::NewGuides;
use crate::schema::{EntryId, Isa, Kind, NewEntry, NewName, NewSearchKey, NewWord, Origin, Part, letters, words};
use std::collections::{BTreeMap, HashSet};

pub fn keys(drafts: &[Draft], guides: &NewGuides) -> Vec<NewSearchKey> {
    // What a row of the counterparts names is the usual member of its family.
    let named = guides.analogies.iter().flat_map(|row| &row.nearest).map(|named| named.entry);
    let usual: HashSet<_> =
        named.flat_map(|own| drafts[own.index()].entry.renames.iter().copied().chain([own])).collect();
    let key = |(index, Draft { entry, text, .. }): (usize, &Draft)| NewSearchKey {
        targets: entry.targets,
        isa: entry.isa,
        kind: entry.kind,
        prominence: prominence(entry, usual.contains(&id(index))),
        name: entry.name.to_lowercase(),
        letters: letters(&entry.name),
        letter_count: entry.name.bytes().filter(u8::is_ascii_alphanumeric).count() as u8,
        name_words: words(&entry.name).split_whitespace().count() as u8,
        keywords: text.keywords.split(',').fold("|".into(), |all, keyword| all + &words(keyword) + "|"),
        summary_length: words(&entry.summary).len() as u8,
    };
    drafts.iter().enumerate().map(key).collect()
}

pub fn vocabulary(drafts: &[Draft]) -> Vec<NewWord> {
    let mut all: BTreeMap<String, Vec<(EntryId, Part)>> = BTreeMap::new();
    for (index, Draft { entry, text, .. }) in drafts.iter().enumerate() {
        let aliases = entry.aliases.iter().filter(|alias| alias.origin != Origin::Llvm).map(|alias| &alias.name);
        let renames = entry.renames.iter().map(|id| &drafts[id.index()].entry.name);
        let other_names = aliases.chain(renames).map(|name| (name, Part::OtherName));
        let own = [(&entry.name, Part::Name), (&text.keywords, Part::Keyword), (&entry.summary, Part::Summary)];
        for (text, part) in other_names.chain(own) {
            for word in words(text).split_whitespace() {
                let uses = all.entry(word.into()).or_default();
                uses.extend(Some((id(index), part)).filter(|new| uses.last() != Some(new)));
            }
        }
    }
    all.into_iter().map(|(text, uses)| NewWord { text, uses }).collect()
}

/// Kernels are mostly instructions that every generation has, on vectors of 32-bit values, and floats above all.
fn prominence(entry: &NewEntry, is_usual: bool) -> u8 {
    let name = entry.name.as_str();
    let sized =
        name.rsplit('_').next().is_some_and(|last| ["8", "16", "64", "96"].iter().any(|size| last.ends_with(size)));
    let points = [
        (entry.kind == Kind::Instruction, 16),
        (is_usual, 10),
        (!sized, 8),
        (entry.isa == Isa::Amdgpu && (name.starts_with("v_") || name.starts_with("global_")), 4),
        (entry.targets.len() > 20, 2),
        (name.ends_with("f32") || name.ends_with("u32") || name.ends_with("b32"), 1),
    ];
    points.iter().filter(|(earned, _)| *earned).map(|(_, points)| points).sum()
}

pub fn names(drafts: &[Draft]) -> Vec<NewName> {
    let mut names = Vec::new();
    for (index, Draft { entry, .. }) in drafts.iter().enumerate() {
        let spellings = entry.aliases.iter().map(|alias| &alias.name).chain([&entry.name]);
        names.extend(spellings.map(|name| NewName { text: name.to_lowercase(), entry: id(index) }));
    }
    names.sort();
    names.dedup();
    names
}
