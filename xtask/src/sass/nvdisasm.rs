//! Has `nvdisasm` list words that the project makes itself.

use super::listing;
pub use super::sass_bits::{CONTROL, CONTROL_LOW};
use crate::tools::run;
use anyhow::{Result, bail};
use rayon::prelude::*;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The control bits of an instruction that stalls for one cycle and uses no scoreboard.
pub const PLAIN_CONTROL: u128 = 0x7f1 << CONTROL_LOW;
/// The yield bit and the reuse flags. Before Volta, whether the others are legal depends on the next instruction.
const SHOWN_CONTROL: u128 = 1 << 109 | 0xf << 122;
const MAXWELL_NOP: u128 = 0x50b0_0000_0007_0f00 | PLAIN_CONTROL;
/// Starting the tool takes as long as listing half this many words.
const SMALLEST_BATCH: usize = 40_000;
const LARGEST_BATCH: usize = 150_000;

pub struct Nvdisasm<'a> {
    path: &'a Path,
    /// The chip as `--binary` spells it.
    chip: String,
    /// The bits in an instruction.
    size: u8,
    is_quiet: bool,
}

/// A word's text, which for a branch depends on where the word stood.
#[derive(Clone)]
pub struct Printed {
    pub text: String,
    /// The address of the next instruction.
    pub next: u64,
    /// The tool lists every NaN below 64 bits as `QNAN`, as those of CUDA 12 do.
    pub is_quiet: bool,
}

impl<'a> Nvdisasm<'a> {
    /// The first of `paths` that knows the chip.
    pub fn for_chip(paths: &'a [PathBuf], target: &str, size: u8) -> Result<Self> {
        let chip = target.replace("sm_", "SM");
        for path in paths {
            let help = String::from_utf8(run(Command::new(path).arg("--help"), "")?.stdout)?;
            if help.contains(&format!("'{chip}'")) {
                let version = String::from_utf8(run(Command::new(path).arg("--version"), "")?.stdout)?;
                return Ok(Self { path, chip, size, is_quiet: version.contains("release 12.") });
            }
        }
        bail!("no nvdisasm knows {target}")
    }

    /// The text of each word, or `None` if the tool refuses it or has no name for one of its values.
    pub fn list(&self, words: &[u128]) -> Result<Vec<Option<Printed>>> {
        let size = words.len().div_ceil(2).clamp(SMALLEST_BATCH, LARGEST_BATCH);
        let batches: Result<Vec<_>> = words.par_chunks(size).map(|words| self.list_batch(words)).collect();
        Ok(batches?.concat())
    }

    fn list_batch(&self, words: &[u128]) -> Result<Vec<Option<Printed>>> {
        let file = tempfile::NamedTempFile::new()?;
        let (mut left, mut answers) = (Vec::from_iter(0..words.len()), vec![None; words.len()]);
        while !left.is_empty() {
            std::fs::write(&file, self.code(&left.iter().map(|&index| words[index]).collect::<Vec<_>>()))?;
            let options = ["--binary", &self.chip, "--no-dataflow"];
            let output = run(Command::new(self.path).args(options).arg(file.path()), "")?;
            if output.status.success() {
                for (address, text) in String::from_utf8_lossy(&output.stdout).lines().filter_map(listed) {
                    let is_named = !["INVALID", "???"].iter().any(|sign| text.contains(sign));
                    if let Some(&index) = left.get(self.index(address)).filter(|_| is_named) {
                        let next = address as u64 + u64::from(self.size / 8);
                        answers[index] = Some(Printed { text, next, is_quiet: self.is_quiet });
                    }
                }
                break;
            }
            // One illegal word stops the whole listing, but the errors give the address of each.
            let errors = String::from_utf8_lossy(&output.stderr);
            let address = |error: &str| usize::from_str_radix(error.split_once("at address 0x")?.1.trim(), 16).ok();
            let refused: HashSet<_> = errors.lines().filter_map(address).map(|address| self.index(address)).collect();
            let before = left.len();
            left = (0..before).filter(|place| !refused.contains(place)).map(|place| left[place]).collect();
            if left.len() == before {
                // A few words make it fail with no address, and are found by halving.
                for half in left.chunks(before.div_ceil(2)).filter(|_| before > 1) {
                    let listed = self.list_batch(&half.iter().map(|&index| words[index]).collect::<Vec<_>>())?;
                    half.iter().zip(listed).for_each(|(&index, printed)| answers[index] = printed);
                }
                break;
            }
        }
        Ok(answers)
    }

    /// The place among the words of the one at an address.
    pub fn index(&self, address: usize) -> usize {
        if self.size == 64 { (address / 8 - address / 32).saturating_sub(1) } else { address / 16 }
    }

    pub fn code(&self, words: &[u128]) -> Vec<u8> {
        if self.size == 128 {
            return words.iter().flat_map(|word| word.to_le_bytes()).collect();
        }
        let group = |words: &[u128]| {
            let words = [0, 1, 2].map(|index| *words.get(index).unwrap_or(&MAXWELL_NOP));
            let control = words.map(|word| (word & SHOWN_CONTROL | PLAIN_CONTROL & !SHOWN_CONTROL) >> CONTROL_LOW);
            let control = control[0] | control[1] << 21 | control[2] << 42;
            [control, words[0], words[1], words[2]].map(|word| word as u64)
        };
        words.chunks(3).flat_map(group).flat_map(u64::to_le_bytes).collect()
    }
}

/// The address and the text on a line. `nvdisasm` passes over some words in silence.
fn listed(line: &str) -> Option<(usize, String)> {
    let (address, text) = line.trim().strip_prefix("/*")?.split_once("*/")?;
    Some((usize::from_str_radix(address, 16).ok()?, listing::tidy(text)))
}
