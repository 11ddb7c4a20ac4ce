//! Runs the real binary without a terminal.
#![allow(dead_code, reason = "each test file uses a part")]

pub mod driver;

use isa_tui::program::{Choice, Document, Excerpt, Item, Orders, Program, ReadError, Source};
use serde_json::Value;
use std::io::Write;
use std::process::{Command, Stdio};

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(arguments: &[&str]) -> Run {
    run_with(arguments, b"")
}

pub fn run_with(arguments: &[&str], input: &[u8]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_isa-tui"));
    command
        .args(arguments)
        .env("LC_ALL", "C.UTF-8")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().expect("it exits"), stdout: text(output.stdout), stderr: text(output.stderr) }
}

impl Run {
    pub fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The output as one line, so that a test does not depend on where it wraps.
    pub fn flat(&self) -> String {
        self.stdout.split_whitespace().chain(self.stderr.split_whitespace()).collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub fn expect(&self, status: i32, phrases: &[&str]) {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        for phrase in phrases {
            assert!(self.flat().contains(phrase), "no `{phrase}` in:\n{}{}", self.stdout, self.stderr);
        }
    }
}

pub fn choice(architecture: &str) -> Choice {
    architecture.parse().unwrap()
}

pub fn document(bytes: impl Into<Vec<u8>>, choice: &Choice) -> Result<Document, ReadError> {
    Document::new(Source::of_bytes(bytes)?.contents(choice)?, choice, Orders::All)
}

/// The first reading of a file, surveyed.
pub fn program(bytes: impl Into<Vec<u8>>, choice: &Choice) -> Result<Program, ReadError> {
    let mut program = document(bytes, choice)?.program;
    program.survey_all();
    Ok(program)
}

pub fn items(excerpt: &Excerpt) -> Vec<Item> {
    excerpt.program().all_statements().map(|statement| excerpt.program().item(&statement, excerpt.targets)).collect()
}

/// The rows of a file of `tests/cases/`.
pub fn rows<const COLUMNS: usize>(text: &str) -> Vec<[&str; COLUMNS]> {
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    let rows: Vec<_> = lines.map(|line| line.split('\t').collect::<Vec<_>>().try_into().unwrap()).collect();
    assert!(!rows.is_empty());
    rows
}

/// A seeded run of a property test, which `PROPTEST_CASES` can lengthen.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let mut config = proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = cases;
    }
    config
}
