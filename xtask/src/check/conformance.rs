//! Compares the product with answers that LLVM has given, and LLVM with the product's examples.

use super::Tally;
use super::faults::{Answers, Excused};
use super::llvm::{Mode, normalise};
use crate::source::read_rows;
use crate::source::targets::Targets;
use crate::tools::{Product, items, read, root, text};
use anyhow::{Context, Result, ensure};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The share of the written lines, and of the refused ones, on which the product must agree with LLVM.
const LEAST_AGREEMENT: f64 = 0.9995;

pub fn conformance(vectors: &Path) -> Result<()> {
    let check = Conformance::new()?;
    let mut tally = Tally::default();
    for target in &check.targets.list {
        let path = vectors.join(format!("{}.tsv.gz", target.name));
        if path.exists() {
            check.printed_lines(&target.name, &read(&path)?, &mut tally)?;
        }
    }
    let mut shares = Vec::new();
    for (file, is_refused) in [("spellings.tsv.gz", false), ("refused.tsv.gz", true)] {
        let rows = read(&vectors.join(file))?;
        let excused = check.written_lines(file, &rows, is_refused, &mut tally)?;
        shares.push((file, 1.0 - excused as f64 / rows.lines().count() as f64));
    }
    tally.finish()?;
    for (file, share) in shares {
        ensure!(share >= LEAST_AGREEMENT, "only {:.3}% of {file} agree", 100.0 * share);
    }
    Ok(())
}

struct Conformance {
    product: Product,
    targets: Targets,
    true16_by_default: u128,
}

fn columns(row: &str) -> Result<[&str; 4]> {
    row.split('\t').collect::<Vec<_>>().try_into().ok().context("a row has four columns")
}

impl Conformance {
    fn new() -> Result<Self> {
        let data = root().join("data");
        let targets = Targets::read(&data)?;
        let modes = read_rows(&data.join("generated/amd/modes.tsv"), |[mode, on]| {
            Ok((mode == "true16_by_default", targets.parse(on)?))
        })?;
        let (_, true16_by_default) =
            modes.into_iter().find(|(is_wanted, _)| *is_wanted).context("no default of true16")?;
        Ok(Self { product: Product::build("dev")?, targets, true16_by_default })
    }

    fn is_on(&self, target: &str, others: &str) -> Result<bool> {
        Ok(self.targets.parse(target)? & self.targets.parse(others)? != 0)
    }

    /// What the product makes of each line, in each mode that `-mattr` stands for.
    ///
    /// Where `-mattr` chooses no wave size or no 16-bit syntax, LLVM takes only its default and the product either,
    /// so the default is spelled out. CDNA 5 has wave32 built in, so `+wavefrontsize64` alone gives LLVM both sizes.
    fn encode(&self, Mode { target, attributes }: Mode, lines: &[&str]) -> Result<Vec<Vec<String>>> {
        let mut attributes: Vec<_> = attributes.split_terminator(',').collect();
        if !attributes.iter().any(|attribute| attribute.ends_with("real-true16"))
            && self.is_on(target, "cdna5 rdna")?
            && !self.is_on(target, "rdna1 rdna2")?
        {
            let is_default = self.targets.parse(target)? & self.true16_by_default != 0;
            attributes.push(if is_default { "+real-true16" } else { "-real-true16" });
        }
        if !attributes.iter().any(|attribute| attribute.starts_with("+wavefrontsize")) && self.is_on(target, "rdna")? {
            attributes.push("+wavefrontsize32");
        }
        let mut modes = vec![attributes.join(",")];
        if self.is_on(target, "cdna5")?
            && attributes.contains(&"+wavefrontsize64")
            && !attributes.contains(&"-wavefrontsize32")
        {
            modes.push(modes[0].replace("+wavefrontsize64", "+wavefrontsize32"));
        }
        let mut results = vec![Vec::new(); lines.len()];
        for attributes in &modes {
            let codes = Mode { target, attributes }.encode(&self.product, lines)?;
            results.iter_mut().zip(codes).for_each(|(results, code)| results.push(code));
        }
        Ok(results)
    }

    /// Each row has `-mattr`, the text, the bytes, and the directions in which it holds: `asm`, `dis` or `asm+dis`.
    fn printed_lines(&self, target: &str, file: &str, tally: &mut Tally) -> Result<()> {
        let generation =
            self.targets.generations.iter().find(|generation| self.is_on(target, &generation.id).unwrap_or(false));
        let generation = generation.context("a target has a generation")?.id.as_str();
        let mut by_mode: BTreeMap<&str, Vec<[&str; 3]>> = BTreeMap::new();
        for row in file.lines() {
            let [attributes, text, code, directions] = columns(row)?;
            by_mode.entry(attributes).or_default().push([text, code, directions]);
        }
        let mut misfiled = 0;
        for (attributes, rows) in by_mode {
            let mode = Mode { target, attributes };
            let column = |index: usize| rows.iter().map(|row| row[index]).collect::<Vec<_>>();
            let (decoded, encoded) = (mode.decode(&self.product, &column(1))?, self.encode(mode, &column(0))?);
            // LLVM cannot decode these, so the text must at least lead back to the bytes.
            let round_trips = matches!(generation, "gcn1" | "gcn2");
            let texts: Vec<_> = decoded.iter().map(|text| text.trim_start_matches(';')).collect();
            let again = if round_trips { mode.encode(&self.product, &texts)? } else { Vec::new() };
            for (index, [text, code, directions]) in rows.into_iter().enumerate() {
                let is_misfiled = directions.contains("dis") && lacks_lit64(text, &decoded[index]);
                misfiled += usize::from(is_misfiled);
                let passed = (!directions.contains("dis") || decoded[index] == normalise(text) || is_misfiled)
                    && (!directions.contains("asm") || first_valid(&encoded[index]) == code)
                    && (!round_trips || again[index] == code);
                tally.record(generation, passed, || {
                    format!(
                        "{target} {attributes} {directions}\n  {text}  {code}\n  {}  {}",
                        decoded[index], encoded[index][0]
                    )
                });
            }
        }
        if misfiled > 0 {
            println!(
                "{target}: {misfiled} rows lack the lit64() that llvm-mc prints for their bytes, and agree but for that"
            );
        }
        Ok(())
    }

    /// Each row has the target, `-mattr`, the line, and LLVM's bytes or its complaint. Gives the number of lines on
    /// which the product differs because LLVM is at fault.
    fn written_lines(&self, name: &str, file: &str, is_refused: bool, tally: &mut Tally) -> Result<usize> {
        let mut by_mode: BTreeMap<_, (Vec<_>, Vec<_>)> = BTreeMap::new();
        for row in file.lines() {
            let [target, attributes, line, answer] = columns(row)?;
            let (lines, answers) = by_mode.entry((target, attributes)).or_default();
            lines.push(line);
            answers.push(answer);
        }
        let mut excused = Excused::default();
        for ((target, attributes), (lines, theirs)) in by_mode {
            let ours = self.encode(Mode { target, attributes }, &lines)?;
            for ((line, theirs), ours) in lines.into_iter().zip(theirs).zip(&ours) {
                let answers = Answers::new(line, if is_refused { Err(theirs) } else { Ok(theirs) }, first_valid(ours));
                excused.record(tally, name, &format!("{target} {attributes}"), &answers);
            }
        }
        Ok(excused.finish())
    }
}

/// The rows file a disassembly under the bytes that LLVM would write for it. For a 32-bit literal with its top bit set
/// in a 64-bit operand, those have a 64-bit literal, which LLVM itself reads as `lit64()`.
fn lacks_lit64(text: &str, decoded: &str) -> bool {
    let Some((before, rest)) = decoded.split_once("lit64(0x") else { return false };
    let Some((digits, after)) = rest.split_once(')') else { return false };
    u32::from_str_radix(digits, 16).is_ok_and(|value| value >> 31 == 1) && text == format!("{before}0x{digits}{after}")
}

fn first_valid(results: &[String]) -> &str {
    results.iter().find(|result| !result.starts_with("error")).unwrap_or(&results[0])
}

pub fn examples(llvm_mc: &Path) -> Result<()> {
    let product = Product::build("dev")?;
    let mut tally = Tally::default();
    for row in product.json(&["targets", "-a", "amd"])? {
        let (target, generation) = (text(&row["name"]), text(&row["generation"]));
        let mut by_mode: BTreeMap<String, BTreeSet<(String, String)>> = BTreeMap::new();
        for options in [
            &[][..],
            &["--true16=on"],
            &["--true16=off", if generation == "cdna5" { "--wave=32" } else { "--wave=64" }],
        ] {
            for entry in product.json(&[&["list", "--full", "-a", target], options].concat())? {
                for encoding in items(&entry["encodings"]).filter(|encoding| encoding.get("source").is_none()) {
                    let example = &encoding["example"];
                    let true16 = if example["true16"] == true { '+' } else { '-' };
                    let examples =
                        by_mode.entry(format!("+wavefrontsize{},{true16}real-true16", example["wave"])).or_default();
                    ensure!(example.is_object(), "{} {} has no example on {target}", entry["name"], encoding["format"]);
                    examples.insert((text(&example["text"]).into(), text(&example["bytes"]).into()));
                }
            }
        }
        for (attributes, examples) in &by_mode {
            let texts: Vec<_> = examples.iter().map(|(text, _)| text.as_str()).collect();
            for ((text, code), assembled) in
                examples.iter().zip(Mode { target, attributes }.llvm_assemble(llvm_mc, &texts)?)
            {
                let describe = || format!("{target} {attributes}: {text} is {code}, but LLVM gives {assembled:?}");
                tally.record(generation, assembled.as_ref() == Ok(code), describe);
            }
        }
    }
    tally.finish()
}
