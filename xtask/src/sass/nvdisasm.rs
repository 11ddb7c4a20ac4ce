//! Has `nvdisasm` list words that the project makes itself.

use super::listing;
use crate::tools::run;
use anyhow::{Result, bail, ensure};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The control bits of an instruction that stalls for one cycle and uses no scoreboard.
const PLAIN_CONTROL: u64 = 0x7f1;
const MAXWELL_NOP: u128 = 0x50b0_0000_0007_0f00;

pub struct Nvdisasm<'a> {
    path: &'a Path,
    /// The chip as `--binary` spells it.
    chip: String,
    /// The bits in an instruction.
    size: u8,
}

impl<'a> Nvdisasm<'a> {
    /// The first of `paths` that knows the chip.
    pub fn for_chip(paths: &'a [PathBuf], target: &str, size: u8) -> Result<Self> {
        let chip = target.replace("sm_", "SM");
        for path in paths {
            let help = String::from_utf8(run(Command::new(path).arg("--help"), "")?.stdout)?;
            if help.contains(&format!("'{chip}'")) {
                return Ok(Self { path, chip, size });
            }
        }
        bail!("no nvdisasm knows {target}")
    }

    /// The text of each word that it accepts. The words come without control bits.
    pub fn list(&self, mut words: Vec<u128>) -> Result<HashMap<u128, String>> {
        let file = tempfile::NamedTempFile::new()?;
        loop {
            std::fs::write(&file, self.code(&words))?;
            let options = ["--binary", &self.chip, "--no-dataflow"];
            let output = run(Command::new(self.path).args(options).arg(file.path()), "")?;
            if output.status.success() {
                let mut texts = texts(&String::from_utf8(output.stdout)?);
                let listed = |(index, word)| Some((word, texts.remove(&self.address(index))?));
                return Ok(words.into_iter().enumerate().filter_map(listed).collect());
            }
            // One illegal word stops the whole listing, but the errors give the address of each.
            let errors = String::from_utf8_lossy(&output.stderr);
            let address = |error: &str| usize::from_str_radix(error.split_once("at address 0x")?.1.trim(), 16).ok();
            let refused: BTreeSet<_> = errors.lines().filter_map(address).collect();
            let before = words.len();
            let kept = words.into_iter().enumerate().filter(|(index, _)| !refused.contains(&self.address(*index)));
            words = kept.map(|(_, word)| word).collect();
            ensure!(words.len() < before, "nvdisasm fails on {}: {errors}", self.chip);
        }
    }

    fn address(&self, index: usize) -> usize {
        if self.size == 64 { 8 * (index + index / 3 + 1) } else { 16 * index }
    }

    fn code(&self, words: &[u128]) -> Vec<u8> {
        if self.size == 128 {
            return words.iter().flat_map(|word| (word | u128::from(PLAIN_CONTROL) << 105).to_le_bytes()).collect();
        }
        let group = |words: &[u128]| {
            let word = |index| *words.get(index).unwrap_or(&MAXWELL_NOP) as u64;
            [PLAIN_CONTROL << 42 | PLAIN_CONTROL << 21 | PLAIN_CONTROL, word(0), word(1), word(2)]
        };
        words.chunks(3).flat_map(group).flat_map(u64::to_le_bytes).collect()
    }
}

/// By address. `nvdisasm` passes over some words in silence.
fn texts(output: &str) -> HashMap<usize, String> {
    let entry = |line: &str| {
        let (address, text) = line.trim().strip_prefix("/*")?.split_once("*/")?;
        Some((usize::from_str_radix(address, 16).ok()?, listing::tidy(text)))
    };
    output.lines().filter_map(entry).collect()
}
