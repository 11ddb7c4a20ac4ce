//! Reads the SASS encodings.

mod names;
mod texts;

use crate::entries::{Draft, id};
use crate::schema::sass::{NewSassFamily, NewSassForm, NewSassGrammar, NewSassPlace, NewSassRefusal, NewSassTables};
use crate::schema::sass_bits::{Asked, CONTROL, OPERATION, SassMask, SassTest};
use crate::schema::{Isa, Kind, TargetSet};
use crate::source::read_rows;
use crate::source::sass::{Family, FormRow, folder};
use crate::source::targets::{Set, Targets};
use anyhow::{Context, Error, Result, ensure};
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use texts::Texts;

/// By mnemonic, each modifier that its forms can have, with the targets on which they can.
pub type Spellable = BTreeMap<String, BTreeMap<String, Set>>;

pub fn read(data: &Path, targets: &Targets, drafts: &[Draft]) -> Result<(NewSassTables, Spellable)> {
    let pages = drafts
        .iter()
        .enumerate()
        .filter(|(_, draft)| (draft.entry.isa, draft.entry.kind) == (Isa::Sass, Kind::Instruction));
    let mut entries: HashMap<&str, Vec<_>> = HashMap::new();
    pages.for_each(|(index, draft)| {
        entries.entry(&draft.entry.name).or_default().push((id(index), draft.entry.targets))
    });

    let sources = Family::read(data, targets)?;
    let family = |family: &Family| {
        let places = places(data, family)?;
        Ok(NewSassFamily { targets: family.targets.into(), size: family.size, places, forms: Vec::new() })
    };
    let mut families = sources.iter().map(family).collect::<Result<Vec<_>>>()?;
    let (mut texts, mut spellable) = (Texts::new(data)?, Spellable::new());
    let (mut grammars, mut refusals) = (Vec::new(), Vec::new());
    for size in [64, 128] {
        texts.read_choices(&folder(data, size))?;
        let refusal_lists = read_refusals(&folder(data, size), &mut refusals)?;
        let mut rows = FormRow::read(data, size, targets)?;
        rows.sort_by_key(|row| (row.mask.count_zeros(), row.value));
        for row in &rows {
            let lists = row.refusals.split_whitespace().map(|name| refusal_lists.get(name).copied());
            let lists = lists.collect::<Option<Vec<u16>>>().context("a form has an unknown refusal")?;
            let (mask, value) = fixed_bits(row, lists.iter().flat_map(|&list| &refusals[usize::from(list)]));
            let text = texts.parse(&row.text).with_context(|| format!("the text of {}", row.name))?;
            for modifier in texts.modifiers(&text) {
                *spellable.entry(row.name.clone()).or_default().entry(modifier).or_default() |= row.chips;
            }

            let pages = entries.get(row.name.as_str()).with_context(|| format!("sass.tsv lacks {}", row.name))?;
            let listed: TargetSet = pages.iter().map(|(_, on)| *on).collect();
            for chip in targets.format(row.seen).split_whitespace().filter(|name| name.starts_with("sm_")) {
                // Some opcodes need the chip's `a` target.
                let has = listed.overlaps(targets.parse(&format!("{chip}*"))?.into());
                ensure!(has, "{} is seen on {chip}, for which sass.tsv lacks it", row.name);
            }
            let opcode = (if size == 64 { row.value >> 48 } else { row.value }) as u16;
            for family in &mut families {
                for &(entry, on) in pages {
                    let (targets, grammar) = (on & family.targets & row.chips.into(), grammars.len().try_into()?);
                    let form = NewSassForm { entry, opcode, mask, value, targets, grammar };
                    family.forms.extend(Some(form).filter(|_| !targets.is_empty()));
                }
            }
            let siblings = || rows.iter().filter(|other| other.name == row.name);
            grammars.push(NewSassGrammar {
                text,
                refusals: lists,
                usual: row.usual.or_else(|| borrowed_bits(row, siblings(), size)).map(|usual| usual & !mask | value),
                has_scoreboards: siblings().any(|other| other.has_scoreboards && other.chips & row.chips != 0),
                seen: row.seen.into(),
                example: row.example,
            });
        }
    }
    let Texts { choices, fields, .. } = texts;
    Ok((NewSassTables { families, grammars, choices, fields, refusals }, spellable))
}

/// A form that no compiled code has shown takes the unlisted bits of the nearest one that some has: the same opcode on
/// another chip, or else the same operation with other kinds of operands, whose bits above those are alike.
fn borrowed_bits<'a>(row: &FormRow, siblings: impl Iterator<Item = &'a FormRow>, size: u8) -> Option<u128> {
    let is_alike =
        |other: &&FormRow| other.value == row.value || size == 128 && (other.value ^ row.value) as u16 & OPERATION == 0;
    let distance = |other: &FormRow| other.chips.trailing_zeros().abs_diff(row.chips.trailing_zeros());
    let seen = siblings.filter(|other| other.usual.is_some()).filter(is_alike);
    let nearest = seen.min_by_key(|other| (other.chips & row.chips == 0, other.value != row.value, distance(other)))?;
    Some(nearest.usual? & if nearest.value == row.value { !0 } else { !0 << 72 })
}

/// The opcode's mask and match, with each bit that is refused whatever the others are.
fn fixed_bits<'a>(row: &FormRow, refusals: impl Iterator<Item = &'a NewSassRefusal>) -> (u128, u128) {
    let single = refusals.filter(|refusal| refusal.others.is_empty() && refusal.mask.width() == 1);
    let single = single.map(|refusal| (refusal.mask.bits() & !CONTROL, refusal.value.bits()));
    single.fold((row.mask, row.value), |(mask, value), (bit, refused)| (mask | bit, value | bit & !refused))
}

/// Adds the lists to `all`, and gives the index of each by its name.
fn read_refusals(folder: &Path, all: &mut Vec<Vec<NewSassRefusal>>) -> Result<HashMap<String, u16>> {
    let refusal = |text: &str| {
        let (mut mask, mut value, mut others) = (0, 0, Vec::new());
        for answer in text.split(' ') {
            let (test, answer) = answer.split_once('=').context("a test has no answer")?;
            match (test.parse().map_err(Error::msg)?, answer.parse()?) {
                (SassTest { mask: bits, asks: Asked::Value }, answer) => {
                    (mask, value) = (bits.bits(), bits.put(0, answer))
                }
                (test, answer) => others.push((test, answer == 1)),
            }
        }
        Ok(NewSassRefusal { mask: SassMask::new(mask), value: SassMask::new(value), others })
    };
    let names = read_rows(&folder.join("refusals.tsv"), |[name, list]| {
        all.push(list.split(';').map(refusal).collect::<Result<_>>()?);
        Ok((name.to_owned(), u16::try_from(all.len() - 1)?))
    })?;
    Ok(names.into_iter().collect())
}

fn places(data: &Path, family: &Family) -> Result<Vec<NewSassPlace>> {
    let places = read_rows(&data.join("authored/sass/places.tsv"), |[name, size, holds, bits, opcodes, meaning]| {
        let (name, opcodes, meaning) = (name.into(), opcodes.into(), meaning.into());
        let place =
            NewSassPlace { name, holds: holds.parse()?, mask: bits.parse().map_err(Error::msg)?, opcodes, meaning };
        Ok((size == family.name || size.parse() == Ok(family.size)).then_some(place))
    })?;
    Ok(places.into_iter().flatten().collect())
}
