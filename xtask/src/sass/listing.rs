//! Reads instructions, with their bits and NVIDIA's text for them.

use crate::tools::run;
use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::Command;

pub struct Listed {
    pub target: String,
    /// `None` for a row of a table of samples.
    pub address: Option<u64>,
    pub bits: u128,
    /// Without `.reuse`, which the control bits hold.
    pub text: String,
}

/// The output of `cuobjdump -sass`, which needs the `nvdisasm` beside it.
pub fn of_cubin(cuobjdump: &Path, cubin: &Path) -> Result<String> {
    let folder = cuobjdump.parent().context("cuobjdump has no folder")?;
    let output = run(Command::new(cuobjdump).arg("-sass").arg(cubin).env("PATH", folder), "")?;
    ensure!(output.status.success(), "{}: {}", cubin.display(), String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// Reads `cuobjdump -sass`, or rows of a target, bits in hex and text, with tabs between.
pub fn parse(listing: &str, mut emit: impl FnMut(Listed) -> Result<()>) -> Result<()> {
    let (mut lines, mut target, mut has_groups) = (listing.lines(), "", false);
    let word = |line: &str| u64::from_str_radix(line.rsplit_once("/* 0x")?.1.get(..16)?, 16).ok();
    while let Some(line) = lines.next() {
        if line.starts_with("sm_")
            && let [target, bits, text] = line.split('\t').collect::<Vec<_>>()[..]
        {
            let bits = u128::from_str_radix(bits, 16)?;
            emit(Listed { target: target.into(), address: None, bits, text: tidy(text) })?;
        } else if let Some(name) = line.trim().strip_prefix("code for ") {
            (target, has_groups) = (name, false);
        } else if let Some(low) = word(line) {
            let Some((address, text)) = line.trim().strip_prefix("/*").and_then(|rest| rest.split_once("*/")) else {
                continue;
            };
            let Ok(address) = u64::from_str_radix(address, 16) else {
                // A control word, as Maxwell and Pascal have.
                has_groups = true;
                continue;
            };
            let high = if has_groups { 0 } else { lines.next().and_then(word).context("a lone half")? };
            let (bits, text) = (u128::from(high) << 64 | u128::from(low), text.split("/*").next().unwrap_or(text));
            emit(Listed { target: target.into(), address: Some(address), bits, text: tidy(text) })?;
        }
    }
    Ok(())
}

pub fn tidy(text: &str) -> String {
    let text = text.trim_start_matches([' ', '{']).split(';').next().unwrap_or_default().trim_end();
    // The braces around a pair that issues together are not those of `DEPBAR {1,2}`.
    let text = if text.contains('{') { text } else { text.trim_end_matches('}') };
    let words: Vec<_> = text.split_whitespace().collect();
    words.join(" ").replace(".reuse", "").replace("] [", "][").replace(" ,", ",")
}

/// The guard, if any; the mnemonic without its modifiers; and the rest.
pub fn split(text: &str) -> (Option<&str>, &str, &str) {
    let guarded = text.strip_prefix('@').and_then(|rest| rest.split_once(' '));
    let (guard, rest) = guarded.map_or((None, text), |(guard, rest)| (Some(guard), rest));
    let (name, rest) = rest.split_at(rest.find(['.', ' ']).unwrap_or(rest.len()));
    (guard, name, rest)
}
