//! Compares the database with lists that were made without it.

use super::Tally;
use crate::source::matches;
use crate::tools::{Product, items, read, text};
use anyhow::Result;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

/// The outside list of each target's mnemonics is LLVM 22's. These are the names that LLVM has added or dropped since,
/// each with the targets on which it did.
const CHANGED: [(&str, &str); 3] = [
    ("v_dot4_i32_i8 v_dot8_i32_i4", "gfx11* gfx12*"),
    ("v_wmma_*_16x16x16_* v_wmma_i32_16x16x32_iu4", "gfx125*"),
    ("v_pk_*_f64 v_pk_*_u64 v_wmma_f64_*", "gfx1251"),
];

struct Inventory<'a> {
    folder: &'a Path,
    product: Product,
    /// Every instruction's full page.
    entries: Vec<Value>,
    tally: Tally,
}

pub fn inventory(folder: &Path) -> Result<()> {
    let product = Product::build("dev")?;
    let mut inventory =
        Inventory { folder, entries: product.json(&["list", "--full"])?, product, tally: Tally::default() };
    inventory.mnemonics_by_target()?;
    inventory.names()?;
    inventory.rdna_formats()?;
    inventory.gcn_base_bits()?;
    for (file, target) in [("rdna3.5", "gfx1150"), ("rdna4", "gfx1201"), ("cdna4", "gfx950")] {
        inventory.vendor(file, target)?;
    }
    inventory.copied_text()?;
    inventory.tally.finish()
}

fn hex(value: &Value) -> u128 {
    u128::from_str_radix(text(value).trim_start_matches("0x"), 16).unwrap_or_default()
}

fn is_on(object: &Value, wanted: impl Fn(&str) -> bool) -> bool {
    items(&object["targets"]).any(|target| wanted(text(target)))
}

/// The encodings of each name on the targets that are wanted.
fn encodings(entries: &[Value], wanted: impl Fn(&str) -> bool) -> HashMap<&str, Vec<&Value>> {
    let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
    for entry in entries.iter().filter(|entry| entry["isa"] == "amdgpu" && is_on(entry, &wanted)) {
        by_name
            .entry(text(&entry["name"]))
            .or_default()
            .extend(items(&entry["encodings"]).filter(|encoding| is_on(encoding, &wanted)));
    }
    by_name
}

impl Inventory<'_> {
    fn json(&self, file: &str) -> Result<Value> {
        Ok(serde_json::from_str(&read(&self.folder.join(file))?)?)
    }

    fn rows(&self, file: &str) -> Result<Vec<Vec<String>>> {
        Ok(read(&self.folder.join("inventory").join(file))?
            .lines()
            .skip(1)
            .map(|line| line.split('\t').map(String::from).collect())
            .collect())
    }

    /// An instruction that LLVM lacks must name the source that has it.
    fn mnemonics_by_target(&mut self) -> Result<()> {
        for (target, expected) in self.json("amd/mnemonics-by-target.json.gz")?.as_object().into_iter().flatten() {
            let ours = encodings(&self.entries, |name| name == target);
            let from_llvm =
                ours.iter().filter(|(_, encodings)| encodings.iter().any(|encoding| encoding.get("source").is_none()));
            let (ours, expected): (BTreeSet<_>, BTreeSet<_>) =
                (from_llvm.map(|(name, _)| *name).collect(), items(expected).map(text).collect());
            let fits = |patterns: &str, name| patterns.split(' ').any(|pattern| matches(pattern, name));
            let is_changed = |name| CHANGED.iter().any(|(names, on)| fits(on, target) && fits(names, name));
            let differs = |name| ours.contains(name) != expected.contains(name);
            let wrong: Vec<_> = ours.union(&expected).filter(|&&name| differs(name) != is_changed(name)).collect();
            self.tally.record("targets with LLVM's list", wrong.is_empty(), || format!("{target}: {wrong:?}"));
        }
        Ok(())
    }

    fn names(&mut self) -> Result<()> {
        let mut names = BTreeSet::new();
        for file in ["sass-names.tsv", "rdna1-rdna2-formats.tsv", "clrx-names.tsv"] {
            names.extend(self.rows(file)?.into_iter().map(|mut row| row.swap_remove(0)));
        }
        names.extend(
            self.rows("amdgpu-index.tsv")?
                .iter()
                .flat_map(|row| row[..2].iter().flat_map(|cell| cell.split([' ', ','])).map(String::from)),
        );
        for name in names.iter().filter(|name| !name.is_empty()) {
            self.tally.record("names that resolve", !self.product.json(&["show", name])?.is_empty(), || name.clone());
        }
        Ok(())
    }

    fn rdna_formats(&mut self) -> Result<()> {
        let rows = self.rows("rdna1-rdna2-formats.tsv")?;
        let ours = encodings(&self.entries, |target| target.starts_with("gfx10"));
        for row in rows {
            let Some(primary) = ours.get(row[0].as_str()).map(|encodings| &encodings[0]["format"]) else { continue };
            self.tally.record("RDNA 1 and 2 primary formats", *primary == row[1], || {
                format!("{}: {primary}, not {}", row[0], row[1])
            });
        }
        Ok(())
    }

    /// The records are named after the compiler's operation, which is the mnemonic on some generation.
    fn gcn_base_bits(&mut self) -> Result<()> {
        let rows = self.rows("gcn-base-bits.tsv")?;
        let by_suffix = [
            ("_si", "gfx600 gfx700"),
            ("_ci", "gfx700"),
            ("_vi", "gfx803 gfx810 gfx900 gfx906"),
            ("_gfx9", "gfx900"),
            ("_gfx80", "gfx803"),
            ("", "gfx600 gfx700 gfx803 gfx900 gfx906"),
        ];
        let by_suffix = by_suffix.map(|(suffix, targets)| {
            (suffix, encodings(&self.entries, |target| targets.split(' ').any(|wanted| wanted == target)))
        });
        let other_names: HashMap<_, Vec<_>> = self.entries.iter().fold(HashMap::new(), |mut names, entry| {
            names.entry(text(&entry["name"])).or_default().extend(items(&entry["aliases"]).map(text));
            names
        });
        for row in rows {
            let record = row[0].to_lowercase();
            let Some((_, ours)) = by_suffix.iter().find(|(suffix, _)| record.ends_with(suffix)) else { continue };
            let prefixes =
                [record.as_str()].into_iter().chain(record.rmatch_indices('_').map(|(end, _)| &record[..end]));
            let Some((name, others)) = prefixes.into_iter().find_map(|name| other_names.get_key_value(name)) else {
                println!("LLVM lacks the name of {}", row[0]);
                continue;
            };
            let bits = hex(&row[1].as_str().into());
            // The old table has the constant bits only, so an operand that is now constant reads as 0 there.
            let agrees = |encoding: &&Value| {
                let identifying = items(&encoding["fields"])
                    .filter(|field| matches!(text(&field["name"]), "OP" | "OPM" | "ENCODING" | "SEG"));
                let mask = identifying
                    .flat_map(|field| field["lo"].as_u64().unwrap_or(0)..=field["hi"].as_u64().unwrap_or(0))
                    .fold(0, |mask, bit| mask | 1 << bit);
                (bits ^ hex(&encoding["match"])) & mask == 0
            };
            let candidates: Vec<_> =
                others.iter().chain([name]).filter_map(|name| ours.get(name)).flatten().copied().collect();
            if candidates.is_empty() {
                println!("LLVM lacks {} there", row[0]);
            } else {
                let heading = "GCN base bits";
                let passed = candidates.iter().any(agrees) || self.decodes_as_sibling(&record, bits)?;
                self.tally.record(heading, passed, || format!("{} {}", row[0], row[1]));
            }
        }
        Ok(())
    }

    /// Some records spell their mnemonic with its words in another order, as in `BUFFER_LOAD_FORMAT_D16_X`.
    fn decodes_as_sibling(&self, record: &str, bits: u128) -> Result<bool> {
        let words = [format!("{:08x}", bits as u32), format!("{:08x}", (bits >> 32) as u32)];
        let decoded = self.product.json(&["decode", "-a", "gcn", &words[0], &words[1]])?;
        let has_words_of =
            |name: &str| name.split('_').all(|word| record.split('_').any(|part| part == word) || word == "legacy");
        Ok(decoded.iter().any(|result| result["offset"] == 0 && result["name"].as_str().is_some_and(has_words_of)))
    }

    /// AMD's opcodes, field positions and operand types.
    fn vendor(&mut self, file: &str, target: &str) -> Result<()> {
        let vendor = self.json(&format!("amd/vendor/{file}.json"))?;
        let ours = encodings(&self.entries, |name| name == target);
        let mut layouts = BTreeMap::new();
        for (format, opcodes) in vendor["opcodes"].as_object().into_iter().flatten() {
            let base = format.trim_end_matches("SD");
            for (name, opcode) in opcodes.as_object().into_iter().flatten() {
                let name = name.to_lowercase();
                let encodings = ours.get(name.trim_end_matches("_e32").trim_end_matches("_e64")).into_iter().flatten();
                let same: Vec<_> =
                    encodings.filter(|encoding| text(&encoding["format"]).split('+').next() == Some(base)).collect();
                for encoding in same {
                    self.tally.record("AMD's opcodes", encoding["opcode"] == *opcode, || {
                        format!("{target} {name} {format}: {}, not {opcode}", encoding["opcode"])
                    });
                    layouts.insert((format, encoding["fields"].to_string()), *encoding);
                }
            }
        }
        for ((format, _), encoding) in layouts {
            let theirs = vendor["formats_hi_lo"].as_object().into_iter().flatten();
            let related = theirs.filter(|(name, layout)| {
                *name == format
                    || layout["base"] == **format
                    || name.starts_with(&format!("{}_DPP", &format[..format.len().min(4)]))
            });
            let places: Vec<_> = related
                .flat_map(|(_, layout)| layout["fields"].as_object().into_iter().flatten())
                .map(|(name, field)| (name, &field[1], &field[2]))
                .collect();
            // AMD's file has no layout for the words of extra addresses.
            let is_extra_address =
                |field: &&Value| encoding["format"] == "MIMG+NSA" && field["lo"].as_u64() >= Some(64);
            for field in items(&encoding["fields"]).filter(|field| !is_extra_address(field)) {
                let spelled = |name: &str| name.to_lowercase().replace('_', "").replace("dppctrl", "dpp");
                let mut same_name = places.iter().filter(|(name, ..)| spelled(name) == spelled(text(&field["name"])));
                let agrees = same_name.any(|(_, high, low)| (*high, *low) == (&field["hi"], &field["lo"]));
                self.tally.record("AMD's field names and places", agrees, || {
                    format!("{target} {}: {field}", encoding["format"])
                });
            }
        }
        Ok(())
    }

    /// No summary or description shares a run of twelve words with any text in the folder.
    fn copied_text(&mut self) -> Result<()> {
        let runs = |text: &str| {
            let words: Vec<_> = text
                .split(|character: char| !character.is_alphanumeric() && character != '_')
                .filter(|word| !word.is_empty())
                .collect();
            words.windows(12).map(|run| run.join(" ").to_lowercase()).collect::<Vec<_>>()
        };
        let mut sources = BTreeSet::new();
        let mut pending = vec![self.folder.to_owned()];
        while let Some(path) = pending.pop() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if path.is_dir() {
                pending.extend(std::fs::read_dir(&path)?.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?);
            } else if [".md", ".rst", ".tsv", "descriptions.json.gz"].iter().any(|ending| name.ends_with(ending)) {
                sources.extend(runs(&read(&path)?));
            }
        }
        for kind in ["instruction", "format", "register", "modifier", "directive", "term"] {
            for entry in self.product.json(&["list", "--full", "--kind", kind])? {
                let copied = ["summary", "description"]
                    .iter()
                    .flat_map(|key| runs(text(&entry[key])))
                    .find(|run| sources.contains(run));
                self.tally
                    .record("texts in their own words", copied.is_none(), || format!("{}: {copied:?}", entry["name"]));
            }
        }
        Ok(())
    }
}
