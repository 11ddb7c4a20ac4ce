//! Finds the kind of each form's guard, by setting the guard's bits in its words and reading what `nvdisasm` prints.
//!
//! Neither the name nor the samples tell: `SYNCS` has forms of both kinds, and compilers never guard some forms.

use super::nvdisasm::Nvdisasm;
use super::{FORMS_HEAD, chips, listing};
use crate::source::read_rows;
use crate::source::sass::Family;
use crate::source::targets::Targets;
use anyhow::{Result, bail, ensure};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The guard that is put in each word. Any would do but 7, which listings leave out.
const PREDICATE: u128 = 5;

/// A form whose guard is to be found.
pub struct GuardQuestion<'a> {
    pub family: &'a Family,
    pub name: &'a str,
    pub mask: u128,
    /// Its example, or its opcode's bits alone if it has none.
    pub word: u128,
    pub templates: Vec<u128>,
}

impl GuardQuestion<'_> {
    /// Its word, its templates, and its word with each other bit flipped, in case the kind depends on that bit.
    fn guarded_words(&self) -> Vec<u128> {
        let inside = !self.family.outside_templates(true) & u128::MAX >> (128 - self.family.size);
        let flips = (0..128).map(|bit| 1 << bit).filter(|flip| flip & inside & !self.mask != 0);
        let words = flips.map(|flip| self.word ^ flip).chain([self.word]).chain(self.templates.iter().copied());
        words.map(|word| word & inside | PREDICATE << self.family.guard_low()).collect()
    }
}

/// The kind of a guard as a listing has it, or of its absence from a word whose guard bits are not `PT`.
pub fn kind_of(guard: Option<&str>) -> &'static str {
    match guard {
        None => "none",
        Some(guard) if guard.contains("UP") => "uniform",
        Some(_) => "predicate",
    }
}

/// The kind for each question. All the words on all the family's chips must agree, and at least one must be listed.
pub fn ask(questions: &[GuardQuestion], nvdisasm: &[PathBuf], targets: &Targets) -> Result<Vec<&'static str>> {
    let mut by_family: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, question) in questions.iter().enumerate() {
        by_family.entry(&question.family.name).or_default().push((index, question.guarded_words()));
    }
    // For each question, the kinds that were listed, each with the first word that showed it.
    let mut evidence = vec![BTreeMap::new(); questions.len()];
    for asked in by_family.values() {
        let family = questions[asked[0].0].family;
        let (words, mut count) = (BTreeSet::from_iter(asked.iter().flat_map(|(_, words)| words).copied()), 0);
        for chip in chips(targets, family.targets) {
            let texts = Nvdisasm::for_chip(nvdisasm, chip, family.size)?.list(words.iter().copied().collect())?;
            for (index, words) in asked {
                for (word, text) in words.iter().filter_map(|word| texts.get_key_value(word)) {
                    let (guard, name, _) = listing::split(text);
                    // A flipped bit can make another instruction.
                    if name == questions[*index].name {
                        evidence[*index].entry(kind_of(guard)).or_insert_with(|| format!("{word:x} on {chip}"));
                        count += 1;
                    }
                }
            }
        }
        println!("{}: {} forms, {count} guarded words listed", family.name, asked.len());
    }
    questions.iter().zip(&evidence).map(|(question, kinds)| only_kind(question, kinds)).collect()
}

fn only_kind(question: &GuardQuestion, kinds: &BTreeMap<&'static str, String>) -> Result<&'static str> {
    let GuardQuestion { family, name, word, .. } = question;
    match Vec::from_iter(kinds.keys())[..] {
        [kind] => Ok(kind),
        [] => bail!("nvdisasm lists no word of {name} ({word:x}) on {}, so its guard is not known", family.name),
        _ => bail!("{name} has guards of several kinds: {kinds:?}"),
    }
}

/// Compares the committed forms with `nvdisasm`, which needs none of the listings that they were learned from.
pub fn settle(nvdisasm: &[PathBuf], should_write: bool, data: &Path) -> Result<()> {
    let targets = Targets::read(data)?;
    let families = Family::read(data, &targets)?;
    let hex = |digits: &str| u128::from_str_radix(digits, 16);
    let templates = read_rows(&data.join("generated/sass/templates.tsv"), |[text, bits, on]| {
        Ok((listing::split(text).1.to_owned(), hex(bits)?, Family::named(&families, on)?))
    })?;
    let path = data.join("generated/sass/forms.tsv");
    let mut rows = read_rows(&path, |row: [&str; 10]| Ok(row.map(String::from)))?;

    let mut questions = Vec::new();
    for [name, family, mask, value, .., example, _] in &rows {
        let (index, mask, value) = (Family::named(&families, family)?[0], hex(mask)?, hex(value)?);
        let own = templates.iter().filter(|(of, bits, on)| of == name && bits & mask == value && on.contains(&index));
        let templates = own.map(|(_, bits, _)| *bits).collect();
        let word = if example.is_empty() { value } else { hex(example)? };
        questions.push(GuardQuestion { family: &families[index], name, mask, word, templates });
    }
    let kinds = ask(&questions, nvdisasm, &targets)?;

    let mut differences = 0;
    for ([name, family, _, value, guard, ..], kind) in rows.iter_mut().zip(kinds) {
        if guard != kind {
            println!("{name} {value} on {family}: the table has {guard}, and nvdisasm {kind}");
            // The templates of a form without a guard hold those bits, and only its samples can give them.
            ensure!(!should_write || (guard != "none" && kind != "none"), "{name} must be learned again");
            *guard = kind.into();
            differences += 1;
        }
    }
    println!("{} forms, {differences} differences", rows.len());
    if should_write {
        let rows: String = rows.iter().map(|row| row.join("\t") + "\n").collect();
        return Ok(std::fs::write(path, [FORMS_HEAD, &rows].concat())?);
    }
    ensure!(differences == 0, "the guards differ; --write corrects them");
    Ok(())
}
