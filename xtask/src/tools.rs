//! Runs the product and other programs.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// A freshly built `isa-tui`.
pub struct Product(pub PathBuf);

impl Product {
    /// `profile` is `release` where speed is measured, and otherwise `dev`.
    pub fn build(profile: &str) -> Result<Self> {
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.current_dir(root()).args([
            "build",
            "--quiet",
            "--message-format=json-render-diagnostics",
            "--profile",
            profile,
        ]);
        let output = cargo.stderr(Stdio::inherit()).output()?;
        ensure!(output.status.success(), "the product does not build");
        let executable =
            json_lines(&output.stdout)?.iter().rev().find_map(|message| Some(message["executable"].as_str()?.into()));
        executable.map(Self).context("cargo named no executable")
    }

    pub fn lines(&self, arguments: &[&str], input: &str) -> Result<Vec<String>> {
        let output = run(Command::new(&self.0).args(arguments), input)?;
        ensure!(
            matches!(output.status.code(), Some(0 | 1)),
            "isa-tui {arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8(output.stdout)?.lines().map(String::from).collect())
    }

    /// Why the check for a target stops at each line of a listing, by its number. A wait or a hazard stops none.
    pub fn refusals(&self, target: &str, listing: &str) -> Result<BTreeMap<usize, String>> {
        let findings =
            json_lines(self.lines(&["view", "--json", "--check", target, "-"], listing)?.join("\n").as_bytes())?;
        let stops = findings.iter().filter(|one| matches!(text(&one["change"]), "missing" | "refused" | "unread"));
        Ok(stops.map(|one| (one["line"].as_u64().unwrap_or_default() as usize, text(&one["message"]).into())).collect())
    }

    pub fn json(&self, arguments: &[&str]) -> Result<Vec<Value>> {
        json_lines(self.lines(&[arguments, &["--json"]].concat(), "")?.join("\n").as_bytes())
    }
}

fn json_lines(bytes: &[u8]) -> Result<Vec<Value>> {
    Ok(serde_json::Deserializer::from_slice(bytes).into_iter().collect::<Result<_, _>>()?)
}

pub fn run(command: &mut Command, input: &str) -> Result<Output> {
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let mut stdin = child.stdin.take().context("no standard input")?;
    std::thread::scope(|scope| {
        // A program that stops reading early shows that in its output.
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        Ok(child.wait_with_output()?)
    })
}

/// A text file, unpacked if its name ends in `.gz`, or by `xz` if it ends in `.xz`.
pub fn read(path: &Path) -> Result<String> {
    if path.extension().is_some_and(|extension| extension == "xz") {
        let output = run(Command::new("xz").arg("-dc").arg(path), "")?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        return Ok(String::from_utf8(output.stdout)?);
    }
    let file = std::fs::File::open(path).with_context(|| path.display().to_string())?;
    let mut text = String::new();
    match path.extension().is_some_and(|extension| extension == "gz") {
        true => flate2::read::GzDecoder::new(file).read_to_string(&mut text)?,
        false => (&file).read_to_string(&mut text)?,
    };
    Ok(text)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
