//! Compares the porting check with `llvm-mc`, for every pair of the targets that have listings.

use super::Tally;
use super::llvm::Mode;
use crate::tools::{Product, read};
use anyhow::Result;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;

/// `folder` has a folder of listings for each target, in that target's default wave size.
pub fn porting(llvm_mc: &Path, folder: &Path) -> Result<()> {
    let product = Product::build("dev")?;
    let names = |folder: &Path| -> Result<BTreeSet<String>> {
        fs::read_dir(folder)?.map(|file| Ok(file?.file_name().to_string_lossy().into_owned())).collect()
    };
    let (targets, mut tally) = (names(folder)?, Tally::default());
    for from in &targets {
        let files = names(&folder.join(from))?.into_iter().map(|name| read(&folder.join(from).join(name)));
        let listing = files.collect::<Result<String>>()?;
        let is_instruction =
            |line: &&str| line.strip_prefix('\t').is_some_and(|code| code.starts_with(char::is_lowercase));
        let distinct = Vec::from_iter(listing.lines().filter(is_instruction).collect::<BTreeSet<_>>());
        for to in &targets {
            // Another GPU keeps the wave size if it has it.
            let keeps_wave64 = !from.starts_with("gfx1") && !to.starts_with("gfx125");
            let mode = Mode { target: to, attributes: if keeps_wave64 { "+wavefrontsize64" } else { "" } };
            let answers: HashMap<_, _> =
                distinct.iter().copied().zip(mode.llvm_assemble(llvm_mc, &distinct)?).collect();
            let findings = product.refusals(to, &listing)?;
            for (number, line) in (1..).zip(listing.lines()).filter(|(_, line)| is_instruction(line)) {
                let finding = findings.get(&number);
                let stops = finding.is_some();
                let heading =
                    if answers[line].is_ok() { "taken by LLVM, and passed" } else { "refused by LLVM, and stopped" };
                tally.record(heading, stops == answers[line].is_err(), || {
                    format!("{from} to {to}:{line}\n  {:?}\n  {finding:?}", answers[line])
                });
            }
        }
    }
    tally.finish()
}
