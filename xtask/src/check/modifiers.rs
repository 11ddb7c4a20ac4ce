//! Finds modifiers that the pages offer and the encoder takes, though LLVM's assembler refuses them.

use super::Tally;
use super::llvm::Mode;
use super::mutations::with_modifier;
use crate::tools::{Product, items, read, root, text};
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::Path;

/// Adds each modifier in turn to each example. Of the lines that the encoder takes, LLVM must take every one.
pub fn modifiers(llvm_mc: &Path) -> Result<()> {
    let (product, spellings) = (Product::build("dev")?, spellings()?);
    let mut tally = Tally::default();
    for row in product.json(&["targets", "-a", "amd"])? {
        let (target, generation) = (text(&row["name"]), text(&row["generation"]));
        let entries = product.json(&["list", "--full", "-a", target])?;
        let examples = entries.iter().flat_map(|entry| items(&entry["encodings"]));
        let examples = examples.filter_map(|encoding| encoding["example"]["text"].as_str());
        let with_each = |example| spellings.iter().flat_map(move |modifier| with_modifier(example, modifier));
        let lines: Vec<_> = examples.flat_map(with_each).collect();
        let lines: Vec<_> = lines.iter().map(String::as_str).collect();

        let mode = Mode { target, attributes: "" };
        let mut codes = mode.encode(&product, &lines)?;
        codes.retain(|code| code.bytes().all(|digit| digit.is_ascii_hexdigit()));
        // Decoding leaves out what changes nothing, so that only the modifiers with bits are asked about.
        let taken = mode.decode(&product, &codes.iter().map(String::as_str).collect::<Vec<_>>())?;
        let taken: Vec<_> = taken.iter().map(String::as_str).collect();
        // The product reads either 16-bit syntax, and some instructions exist only in the one that is not the default.
        let in_true16 = Mode { target, attributes: "+real-true16" };
        for (line, assembled) in taken.iter().zip(mode.llvm_assemble(llvm_mc, &taken)?) {
            let is_taken =
                assembled.is_ok() || (line.contains(".l") && in_true16.llvm_assemble(llvm_mc, &[line])?[0].is_ok());
            tally.record(generation, is_taken, || format!("{target}: {line}: {assembled:?}"));
        }
    }
    tally.finish()
}

/// Each flag, number and list of the signatures, with a value.
fn spellings() -> Result<BTreeSet<String>> {
    let spelling = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [name, "flag", ..] => Some(name.into()),
        [name, "number", ..] => Some(format!("{name}:1")),
        [name, "array", ..] => Some(format!("{name}:[1]")),
        [_, "output_modifier", ..] => Some("mul:2".into()),
        _ => None,
    };
    Ok(read(&root().join("data/generated/amd/signatures.txt"))?.lines().filter_map(spelling).collect())
}
