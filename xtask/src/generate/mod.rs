//! Turns LLVM's TableGen records into `data/generated/amd/`.

mod chips;
mod corrections;
mod costs;
mod images;
mod instruction;
mod modifiers;
mod names;
mod records;
mod registers;
mod signature;
mod types;

use crate::source::formats::Formats;
use crate::source::targets::{Set, Targets};
use anyhow::{Context, Result};
use chips::{Chip, Modes};
use corrections::Corrections;
use costs::Costs;
use instruction::{Instruction, split_template};
use names::Names;
use records::Record;
pub use records::Records;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

/// An instruction's encoding in one layout, on one chip.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Encoding<'a> {
    name: &'a str,
    layout: String,
    half: &'a str,
    opcode: u32,
}

/// An encoding's syntactic forms, such as those with and without `offen`.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Forms<'a> {
    signatures: Vec<String>,
    /// How many of the forms read, and write, each piece of machine state.
    state: [BTreeMap<&'a str, usize>; 2],
}

pub fn amd(records: &str, data: &Path) -> Result<()> {
    let records = Records::parse(records);
    let targets = Targets::read(data)?;
    let formats = Formats::read(data, &targets)?;
    let corrections = Corrections::read(data, &targets)?;
    let chips = Chip::all(&records, &targets)?;
    let real: Vec<_> = records.of_class("Instruction").filter(|record| is_real(record)).collect();

    let mut names = Names::default();
    let mut costs = Costs::new(&records)?;
    let mut rows: BTreeMap<(Encoding, Forms), Set> = BTreeMap::new();
    for chip in &chips {
        let mut encodings: BTreeMap<Encoding, Forms> = BTreeMap::new();
        for (record, modes) in records_of(chip, &real, &records)? {
            let context = || format!("{} on {}", record.name, targets.list[chip.target].name);
            for instruction in
                Instruction::read(&records, record, chip, &formats, &corrections).with_context(context)?
            {
                if !instruction.is_writable()? {
                    continue;
                }
                names.add(&instruction);
                costs.add(&instruction, &targets.list[chip.target].name)?;
                let signature = instruction.signature(modes).with_context(context)?;
                let opcode = instruction.opcode().with_context(context)?;
                let encoding = Encoding {
                    name: instruction.name,
                    layout: instruction.layout.id.clone(),
                    half: instruction.half,
                    opcode,
                };
                encodings.entry(encoding).or_default().add(signature, instruction.state());
            }
        }
        for row in encodings {
            *rows.entry(row).or_default() |= 1 << chip.target;
        }
    }

    corrections.ensure_all_used()?;

    let write = |file: &str, header: &str, lines: Vec<String>| {
        let text =
            format!("# {header}\n# Generated from LLVM's records by `cargo xtask generate`.\n{}\n", lines.join("\n"));
        std::fs::write(data.join("generated/amd").join(file), text)
    };
    let (encodings, signatures) = encoding_lines(&rows, &targets);
    write("encodings.tsv", "name\tlayout\topcode\ttargets\treads\twrites\tsignatures", encodings)?;
    write(
        "signatures.txt",
        "The operands and constant bits of each encoding, in terms of its layout's fields.",
        signatures,
    )?;
    write("costs.tsv", "name\ttargets\tunits\tlatencies", costs.lines(&targets))?;
    let aliases = names.aliases(&records, &chips)?;
    let aliases = aliases
        .iter()
        .map(|((name, alias), on)| format!("{alias}\t{name}\t{}\t{}", targets.format(*on), names::origin(alias)));
    write("aliases.tsv", "alias\tname\ttargets\torigin", aliases.collect())?;
    write("renames.tsv", "name\ttargets\tother name\tits targets", names.renames(&targets))?;
    let modes = [("wave32", "GFX10Insts"), ("true16", "True16BitInsts"), ("true16_by_default", "RealTrue16Insts")].map(
        |(mode, feature)| {
            let on = chips.iter().filter(|chip| chip.has(feature)).fold(0, |set, chip| set | 1 << chip.target);
            format!("{mode}\t{}", targets.format(on))
        },
    );
    Ok(write("modes.tsv", "mode\ttargets", modes.into())?)
}

fn is_real(record: &Record) -> bool {
    let encoded = !record.text("Inst").is_empty() && !record.flag("isPseudo") && !record.flag("isCodeGenOnly");
    // The assembler's own records repeat a decodable one with other operand sizes, but for this second name of
    // v_mul_lo_u32. The `_format` records repeat one with a field ignored.
    encoded
        && (!record.flag("isAsmParserOnly") || record.name == "V_MUL_LO_I32_vi")
        && !record.name.ends_with("_format")
}

/// A chip's records, the true16 ones first. Where two decoder tables have the same syntax, the more specific wins.
fn records_of<'a>(
    chip: &Chip<'a>,
    real: &[&'a Record<'a>],
    records: &Records<'a>,
) -> Result<Vec<(&'a Record<'a>, Modes)>> {
    let mut found = Vec::new();
    let mut best_rank = HashMap::new();
    let replaced = chip.replaced_mnemonics(records)?;
    for &record in real.iter().filter(|record| !replaced.contains(split_template(record.text("AsmString")).0)) {
        let Some(rank) = chip.table_rank(record)? else { continue };
        let Some(modes) = chip.modes(record, records)? else { continue };
        let kind = (record.flag("VOP3"), record.text("Size"), record.name.contains("_agpr"));
        let syntax = (record.text("AsmString"), kind, modes);
        best_rank.entry(syntax).and_modify(|best: &mut usize| *best = rank.min(*best)).or_insert(rank);
        found.push((record, modes, syntax, rank));
    }
    found.retain(|(_, _, syntax, rank)| best_rank[syntax] == *rank);
    found.sort_by_key(|(_, modes, ..)| modes.without_true16);
    Ok(found.into_iter().map(|(record, modes, ..)| (record, modes)).collect())
}

impl<'a> Forms<'a> {
    fn add(&mut self, signature: String, state: [BTreeSet<&'a str>; 2]) {
        if !self.signatures.contains(&signature) {
            self.signatures.push(signature);
            for (counts, names) in self.state.iter_mut().zip(state) {
                names.into_iter().for_each(|name| *counts.entry(name).or_default() += 1);
            }
        }
    }

    /// The reads and the writes, with a `?` on what only some forms touch.
    fn state_columns(&self) -> [String; 2] {
        let name =
            |(name, count): (&&str, &usize)| format!("{name}{}", if *count < self.signatures.len() { "?" } else { "" });
        self.state.each_ref().map(|counts| counts.iter().map(name).collect::<Vec<_>>().join(" "))
    }
}

/// States each signature once, named after the first instruction that has it.
fn encoding_lines(rows: &BTreeMap<(Encoding, Forms), Set>, targets: &Targets) -> (Vec<String>, Vec<String>) {
    let mut ids: HashMap<&str, String> = HashMap::new();
    let mut counts: HashMap<&str, u32> = HashMap::new();
    let (mut encodings, mut definitions) = (Vec::new(), Vec::new());
    for ((Encoding { name, layout, opcode, .. }, forms), on) in rows {
        let [reads, writes] = forms.state_columns();
        let mut used = Vec::new();
        for signature in &forms.signatures {
            let id = ids.entry(signature).or_insert_with(|| {
                let count = counts.entry(name).and_modify(|count| *count += 1).or_insert(1);
                definitions.push(format!("{name}.{count}{signature}"));
                format!("{name}.{count}")
            });
            used.push(id.clone());
        }
        encodings.push(format!(
            "{name}\t{layout}\t{opcode}\t{}\t{reads}\t{writes}\t{}",
            targets.format(*on),
            used.join(" ")
        ));
    }
    (encodings, definitions)
}
