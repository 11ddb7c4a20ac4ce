//! Works out SASS encodings from what NVIDIA's tools list, and writes `data/generated/sass/`.

pub mod atoms;
pub mod guards;
pub mod learn;
pub mod listing;
mod nvdisasm;
pub mod probes;

use crate::source::read_rows;
use crate::source::sass::Family;
use crate::source::targets::{Set, Targets};
use anyhow::{Context, Result, ensure};
use guards::GuardQuestion;
use learn::{Placed, Sample};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

const OPCODE_MASK: u64 = 0xfff;
const FORMS_HEAD: &str = "# Written by `cargo xtask sass`. Numbers are in hex.
# opcode\tfamily\tmask\tmatch\tguard\tseen on\toperands of every sample\texample's address\tbits\ttext\n";
const TEMPLATES_HEAD: &str = "# Written by `cargo xtask sass`. Numbers are in hex.
# text, with <fields>\tall other bits but the guard and the control bits\tfamilies\n";

/// An opcode's bits in one of its operand forms.
#[derive(Clone)]
struct Pattern {
    name: String,
    mask: u64,
    value: u64,
}

/// By family, name and bits; with the targets on which it was seen.
type Forms = BTreeMap<(usize, String, u64), (Pattern, Set)>;

pub fn generate(listings: &[PathBuf], nvdisasm: &[PathBuf], data: &Path) -> Result<()> {
    let targets = Targets::read(data)?;
    let families = Family::read(data, &targets)?;
    let (samples, forms) = read_samples(listings, &families, &targets, &maxwell_patterns(data)?)?;
    let fields = learn::place(&samples);
    let mut by_form: BTreeMap<_, Vec<Placed>> = BTreeMap::new();
    for (sample, fields) in samples.iter().zip(&fields) {
        by_form.entry((&sample.family.name, &sample.name, sample.opcode)).or_default().push((sample, fields));
    }

    let telling = telling_bits(&by_form);
    let (mut learned, mut questions) = (Vec::new(), Vec::new());
    for ((family, ..), (Pattern { name, mask, value }, seen)) in &forms {
        let family = &families[*family];
        let form = by_form.remove(&(&family.name, name, *value)).unwrap_or_default();
        let (constant, bits) = constant_bits(&form);
        let extra = telling.get(&(family.name.as_str(), name.as_str())).map_or(0, |telling| telling & constant);
        let (mask, value) = (u128::from(*mask) | extra, u128::from(*value) | bits & extra);
        let word = example(&form).map_or(value, |example| example.bits);
        let templates = templates_of(&form, family.outside_templates(true)).into_iter().map(|(bits, _)| bits).collect();
        questions.push(GuardQuestion { family, name, mask, word, templates });
        learned.push((form, value, seen));
    }
    let guards = guards::ask(&questions, nvdisasm, &targets)?;

    let (mut form_rows, mut templates) = (Vec::new(), BTreeMap::<_, Vec<&str>>::new());
    for ((&GuardQuestion { family, name, mask, .. }, (form, value, seen)), guard) in
        questions.iter().zip(learned).zip(guards)
    {
        check_guards(&form, guard)?;
        let outside = family.outside_templates(guard != "none");
        for (bits, text) in templates_of(&form, outside) {
            templates.entry((name, text, bits)).or_default().push(&family.name);
        }
        let example = example(&form).map_or("\t\t".into(), |Sample { address, bits, guard, rest, .. }| {
            let guard = guard.as_ref().map_or(String::new(), |guard| format!("@{guard} "));
            format!("{:x}\t{bits:x}\t{guard}{name}{rest}", address.unwrap_or(0))
        });
        let (seen, operands) = (targets.format(*seen), learn::common_operands(&form));
        form_rows
            .push(format!("{name}\t{}\t{mask:x}\t{value:x}\t{guard}\t{seen}\t{operands}\t{example}\n", family.name));
    }
    form_rows.sort();
    let template_rows =
        templates.iter().map(|((name, text, bits), on)| format!("{name}{text}\t{bits:x}\t{}\n", on.join(" ")));

    let folder = data.join("generated/sass");
    std::fs::create_dir_all(&folder)?;
    std::fs::write(folder.join("forms.tsv"), [FORMS_HEAD, &form_rows.concat()].concat())?;
    Ok(std::fs::write(folder.join("templates.tsv"), [TEMPLATES_HEAD, &template_rows.collect::<String>()].concat())?)
}

/// One target for each chip of a set: its `a` target if it has one, since that accepts the most.
fn chips(targets: &Targets, set: Set) -> Vec<&str> {
    let members = targets.list.iter().enumerate().filter(|(index, _)| set >> index & 1 == 1);
    let names: Vec<_> = members.map(|(_, target)| target.name.as_str()).collect();
    let is_widest = |name: &&str| !name.ends_with('f') && !names.contains(&format!("{name}a").as_str());
    names.iter().copied().filter(is_widest).collect()
}

/// The bits above the operands' usual places that are the same in all samples, and the first sample.
fn constant_bits(form: &[Placed]) -> (u128, u128) {
    let Some((first, _)) = form.first() else { return (0, 0) };
    let fields = form.iter().flat_map(|(_, fields)| fields.iter().flatten()).fold(0, |all, field| all | field.mask());
    let varying = form.iter().fold(fields, |varying, (sample, _)| varying | (sample.bits ^ first.bits));
    (!varying & !first.family.outside_templates(true) & !0 << 56, first.bits)
}

/// Some mnemonics share their opcode bits, as `FADD` and `FHADD` do. By family and name, the bits that tell them apart.
fn telling_bits<'a>(
    forms: &BTreeMap<(&'a String, &'a String, u64), Vec<Placed>>,
) -> BTreeMap<(&'a str, &'a str), u128> {
    let mut telling = BTreeMap::new();
    for (&(family, name, opcode), form) in forms {
        let rivals = forms.iter().filter(|(key, _)| (key.0, key.2) == (family, opcode) && key.1 != name);
        for (_, rival) in rivals {
            let ((own, own_bits), (other, other_bits)) = (constant_bits(form), constant_bits(rival));
            *telling.entry((family.as_str(), name.as_str())).or_default() |= own & other & (own_bits ^ other_bits);
        }
    }
    telling
}

/// Those with the most bits first.
fn maxwell_patterns(data: &Path) -> Result<Vec<Pattern>> {
    let rows = read_rows(&data.join("authored/sass/maxwell-opcodes.tsv"), |[name, patterns]| {
        let bits = |digits: String| Ok::<_, anyhow::Error>(u64::from_str_radix(&digits, 2)? << 48);
        let pattern = |digits: &str| {
            let (mask, value) = (bits(digits.replace('0', "1").replace('-', "0"))?, bits(digits.replace('-', "0"))?);
            Ok(Pattern { name: name.into(), mask, value })
        };
        patterns.split(' ').map(pattern).collect::<Result<Vec<_>>>()
    })?;
    let mut patterns = rows.concat();
    patterns.sort_by_key(|pattern| pattern.mask.count_zeros());
    Ok(patterns)
}

fn read_samples<'a>(
    listings: &[PathBuf],
    families: &'a [Family],
    targets: &Targets,
    maxwell: &[Pattern],
) -> Result<(Vec<Sample<'a>>, Forms)> {
    let (mut samples, mut forms, mut known) = (Vec::new(), Forms::new(), HashSet::new());
    for index in Family::named(families, "64")? {
        forms
            .extend(maxwell.iter().map(|pattern| ((index, pattern.name.clone(), pattern.value), (pattern.clone(), 0))));
    }
    for path in listings {
        let add = |listing::Listed { target, address, bits, text }| {
            // What an `a` target shows is known of its chip.
            let target = targets.parse(target.trim_end_matches(['a', 'f']))?;
            let index = families.iter().position(|family| family.targets & target != 0).context("no family")?;
            let family = &families[index];
            // A label or a relocation says nothing of the bits, and some published samples are cut short.
            let is_usable = !text.contains('(') && text.contains('{') == text.contains('}');
            if !is_usable || !known.insert((target, bits & !family.outside_templates(false), address.is_some())) {
                return Ok(());
            }
            let (guard, name, rest) = listing::split(&text);
            let pattern = if family.size == 64 {
                let pattern = maxwell.iter().find(|pattern| bits as u64 & pattern.mask == pattern.value);
                pattern.filter(|pattern| pattern.name == name).with_context(|| format!("{bits:x} is `{text}`"))?.clone()
            } else {
                Pattern { name: name.into(), mask: OPCODE_MASK, value: bits as u64 & OPCODE_MASK }
            };
            let opcode = pattern.value;
            forms.entry((index, name.into(), opcode)).or_insert((pattern, 0)).1 |= address.map_or(0, |_| target);
            let (guard, atoms) = (guard.map(String::from), atoms::atoms(rest));
            samples.push(Sample { family, opcode, name: name.into(), bits, address, guard, rest: rest.into(), atoms });
            Ok(())
        };
        listing::parse(&crate::tools::read(path)?, add).with_context(|| path.display().to_string())?;
    }
    Ok((samples, forms))
}

/// Fails if a sample contradicts the kind of guard that `nvdisasm` gave its form.
fn check_guards(form: &[Placed], kind: &str) -> Result<()> {
    for (Sample { family, name, bits, guard, .. }, _) in form {
        let is_telling = guard.is_some() || bits >> family.guard_low() & 0xf != 7;
        let own = guards::kind_of(guard.as_deref());
        ensure!(!is_telling || own == kind, "the guard of {name} is {kind}, but {own} in the sample {bits:x}");
    }
    Ok(())
}

/// Where the same bits have two texts, compiled code outranks a published sample; otherwise neither is kept.
fn templates_of(form: &[Placed], outside: u128) -> Vec<(u128, String)> {
    let flags = learn::flags(form);
    let mut texts: BTreeMap<_, [BTreeSet<String>; 2]> = BTreeMap::new();
    for &(sample, fields) in form {
        if let Some(template) = learn::template((sample, fields), &flags) {
            let key = (sample.bits & !template.holes & !outside, template.holes);
            texts.entry(key).or_default()[usize::from(sample.address.is_none())].insert(template.text);
        }
    }
    let only = |((bits, _), ranks): (_, [BTreeSet<String>; 2])| {
        let mut best = ranks.into_iter().find(|texts| !texts.is_empty()).filter(|texts| texts.len() == 1)?;
        Some((bits, best.pop_first()?))
    };
    texts.into_iter().filter_map(only).collect()
}

/// Compiled code, without a guard, with the most distinct operands, and then the shortest.
fn example<'a>(form: &[Placed<'a>]) -> Option<&'a Sample<'a>> {
    let rank = |(sample, fields): &&Placed| {
        let told = sample.atoms.iter().zip(*fields).filter(|(atom, field)| field.is_some() && atom.is_telling());
        let distinct: BTreeSet<_> = told.map(|(atom, _)| &sample.rest[atom.place.clone()]).collect();
        let plainness = std::cmp::Reverse((
            sample.guard.is_some(),
            sample.rest.matches(['.', '-', '|']).count(),
            sample.rest.len(),
        ));
        (sample.address.is_some(), distinct.len(), plainness, sample.bits)
    };
    form.iter().max_by_key(rank).map(|(sample, _)| *sample)
}
