//! Compiles many one-line functions at once, and sets aside those that a target refuses.

use crate::tools::run;
use anyhow::{Result, ensure};
use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

/// A fatal error loses a run's work, so runs of the code generator are kept short.
const BATCH: usize = 128;
/// These passes pair, surround or replace the instruction that was selected.
const PASSES_OFF: [&str; 3] =
    ["-amdgpu-enable-vopd=0", "-amdgpu-enable-delay-alu=0", "-amdgpu-atomic-optimizer-strategy=None"];

/// The prototypes use these types, and there is no header to declare them.
const TYPES: [&str; 4] = [
    "-Dint32_t=__INT32_TYPE__",
    "-Duint32_t=__UINT32_TYPE__",
    "-Dint64_t=__INT64_TYPE__",
    "-Duint64_t=__UINT64_TYPE__",
];

/// A function's result type, and what follows its name.
pub struct Function {
    pub result: String,
    pub rest: String,
}

/// A function's lines of output, or the error that it drew.
pub type Compiled = Result<Vec<String>, String>;

pub struct Clang<'a> {
    pub path: &'a Path,
    pub target: &'a str,
    pub wave64: bool,
}

impl Clang<'_> {
    pub fn ir(&self, functions: &[&Function]) -> Result<Vec<Compiled>> {
        self.compile(functions, &["-O0", "-emit-llvm"])
    }

    pub fn assembly(&self, functions: &[&Function]) -> Result<Vec<Compiled>> {
        let options: Vec<_> = PASSES_OFF.iter().flat_map(|pass| ["-mllvm", pass]).chain(["-O1"]).collect();
        let batches = functions.chunks(BATCH).map(|batch| self.compile(batch, &options));
        Ok(batches.collect::<Result<Vec<_>>>()?.concat())
    }

    fn compile(&self, functions: &[&Function], options: &[&str]) -> Result<Vec<Compiled>> {
        if functions.is_empty() {
            return Ok(Vec::new());
        }
        // The code generator loops for ever on a few calls; the signal makes it name the function.
        let mut command = Command::new("prlimit");
        command.args(["--core=0", "--cpu=3:9"]).arg(self.path);
        command.args(["-xc", "-std=c23", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-S", "-o-", "-w", "-"]);
        command.args(TYPES);
        command.args(["-ferror-limit=0", "-fno-crash-diagnostics", &format!("-mcpu={}", self.target)]);
        command.args(options).args(self.wave64.then_some("-mwavefrontsize64")).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let output = run(&mut command, &source(functions))?;
        if output.status.success() {
            let bodies = bodies(&String::from_utf8(output.stdout)?);
            ensure!(bodies.len() == functions.len(), "clang gave {} of {} functions", bodies.len(), functions.len());
            return Ok(bodies.into_values().map(Ok).collect());
        }

        let log = String::from_utf8_lossy(&output.stderr);
        let mut refused = culprits(&log);
        refused.retain(|&index, _| index < functions.len());
        match (refused.is_empty(), functions.len()) {
            (true, 1) => Ok(vec![Err(first_error(&log).into())]),
            (true, count) => {
                let (first, second) = functions.split_at(count / 2);
                Ok([self.compile(first, options)?, self.compile(second, options)?].concat())
            }
            (false, count) => {
                let others: Vec<_> =
                    (0..count).filter(|index| !refused.contains_key(index)).map(|index| functions[index]).collect();
                let mut others = self.compile(&others, options)?.into_iter();
                Ok((0..count).filter_map(|index| refused.remove(&index).map(Err).or_else(|| others.next())).collect())
            }
        }
    }
}

/// Clang skips what follows an error, but for static functions, which it compiles together at the end.
fn source(functions: &[&Function]) -> String {
    let (mut lines, mut table) = (String::new(), String::new());
    for (index, Function { result, rest }) in functions.iter().enumerate() {
        lines += &format!("static {result} probe{index}{rest}\n");
        table += &format!("probe{index}, ");
    }
    format!("{lines}void *probes[] = {{ {table} }};\n")
}

fn number_after(text: &str, marker: &str) -> Option<usize> {
    text.split_once(marker)?.1.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

/// The indented lines of each function, in IR or in assembly.
fn bodies(output: &str) -> BTreeMap<usize, Vec<String>> {
    let (mut bodies, mut open) = (BTreeMap::<usize, Vec<String>>::new(), None);
    for line in output.lines() {
        match open {
            _ if line.starts_with("define ") || line.starts_with("probe") => open = number_after(line, "probe"),
            _ if line == "}" || line.starts_with(".Lfunc_end") => open = None,
            Some(index) if line.starts_with([' ', '\t']) => bodies.entry(index).or_default().push(line.trim().into()),
            _ => {}
        }
    }
    bodies
}

fn first_error(log: &str) -> &str {
    log.lines().find_map(|line| Some(line.split_once("error: ")?.1)).unwrap_or("a crash")
}

/// The front end names a line; a fatal error's stack dump names a function.
fn culprits(log: &str) -> BTreeMap<usize, String> {
    let errors = log.lines().filter(|line| line.contains("error: "));
    let by_line = errors.filter_map(|line| Some((number_after(line, "<stdin>:")?.checked_sub(1)?, first_error(line))));
    let fatal = number_after(log, "on function '@probe").map(|index| (index, first_error(log)));
    by_line.chain(fatal).map(|(index, message)| (index, message.into())).collect()
}
