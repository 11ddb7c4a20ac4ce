//! Runs `ptxas` on probes, and tells which of them each complaint is about.

use crate::source::targets::{Set, Targets, members};
use crate::tools::run;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

/// `ptxas` gets so many kernels at a time. It reads them all again after each error of syntax.
const BATCH: usize = 64;

/// The messages about each probe, by its index.
pub type Complaints = BTreeMap<usize, Vec<String>>;

/// The tools that answer for one target.
#[derive(Clone)]
pub struct Assembler {
    pub target: String,
    pub set: Set,
    /// The `.version` and the `.target` that the probes declare.
    pub declared: [String; 2],
    ptxas: PathBuf,
    nvdisasm: PathBuf,
    template: String,
    folder: std::rc::Rc<tempfile::TempDir>,
}

impl Assembler {
    /// The first `ptxas` that knows a target answers for it. Only listings need an `nvdisasm` for each.
    pub fn for_each_target(
        ptxas: &[PathBuf],
        nvdisasm: &[PathBuf],
        targets: &Targets,
        data: &Path,
    ) -> Result<Vec<Self>> {
        let template = crate::tools::read(&data.join("probes/example.ptx"))?;
        let folder = std::rc::Rc::new(tempfile::tempdir()?);
        let (mut assemblers, mut left) = (Vec::new(), targets.parse("nvidia")?);
        for (place, ptxas) in ptxas.iter().enumerate() {
            let help = String::from_utf8(run(Command::new(ptxas).arg("--help"), "")?.stdout)?;
            let version = latest_version(ptxas, &folder.path().join("empty.ptx"))?;
            for index in members(left).filter(|&index| help.contains(&format!("'{}'", targets.list[index].name))) {
                let target = targets.list[index].name.clone();
                left &= !(1 << index);
                assemblers.push(Self {
                    declared: [version.clone(), target.clone()],
                    target,
                    set: 1 << index,
                    ptxas: ptxas.clone(),
                    nvdisasm: nvdisasm.get(place).cloned().unwrap_or_default(),
                    template: template.clone(),
                    folder: folder.clone(),
                });
            }
        }
        Ok(assemblers)
    }

    /// A module with a kernel for each list of one-line probes, and the number of the line that each probe is on.
    pub fn module(&self, kernels: &[&[&str]]) -> Result<(String, Vec<usize>)> {
        let template = self.template.replace("${version}", &self.declared[0]).replace("${target}", &self.declared[1]);
        // Before Volta, even to declare such registers is an error.
        let lacks_b128 = self.target.len() == "sm_60".len() && self.target.as_str() < "sm_70";
        let template = if lacks_b128 { template.replace(".reg .b128", "//") } else { template };
        let (head, kernel) = template.split_at(template.rfind(".visible").context("the template has no kernel")?);
        let (before, after) = kernel.split_once("${body}").context("the template has no body")?;
        let (mut text, mut lines, mut probe_lines) = (head.to_owned(), head.lines().count(), Vec::new());
        for (number, probes) in kernels.iter().enumerate() {
            // A local variable makes a stack frame, whose code the line table may give to the probe.
            let has_local = probes.iter().any(|probe| probe.contains("lmem"));
            let before = if has_local { before.into() } else { before.replace(".local", "//") };
            let kernel = [&before.replace("${number}", &number.to_string()), &probes.join("\n"), after].concat();
            probe_lines.extend((lines + before.lines().count()..).take(probes.len()));
            lines += kernel.lines().count();
            text += &kernel;
        }
        Ok((text, probe_lines))
    }

    /// The PTX version that it declares, 7.4 as 74.
    pub fn version(&self) -> u32 {
        super::opcode::version_number(&self.declared[0]).unwrap_or_default()
    }

    /// Whether a module can declare its version together with its target.
    pub fn takes_declared(&self) -> Result<bool> {
        let source = self.folder.path().join("empty.ptx");
        std::fs::write(&source, format!(".version {}\n.target {}\n", self.declared[0], self.declared[1]))?;
        let mut command = Command::new(&self.ptxas);
        Ok(run(command.args(["-arch", &self.target, "-o"]).args([self.cubin(), source]), "")?.status.success())
    }

    /// Assembles such a module. `None` if that succeeds.
    pub fn assemble(&self, kernels: &[&[&str]]) -> Result<Option<Complaints>> {
        let (text, probe_lines) = self.module(kernels)?;
        let source = self.folder.path().join("probe.ptx");
        std::fs::write(&source, text)?;
        let output = run(
            Command::new(&self.ptxas).args(["-lineinfo", "-arch", &self.target, "-o"]).args([self.cubin(), source]),
            "",
        )?;
        let mut complaints = Complaints::new();
        for message in String::from_utf8_lossy(&output.stderr).lines() {
            let place = message.split_once(", line ").and_then(|(_, rest)| rest.split_once("; "));
            if let Some((line, message)) = place.filter(|(_, message)| !message.starts_with(['w', 'i']))
                && let Ok(probe) = probe_lines.binary_search(&line.parse()?)
            {
                complaints.entry(probe).or_default().push(message.into());
            }
        }
        Ok((!output.status.success()).then_some(complaints))
    }

    /// The probes that assemble all the way, in one kernel.
    pub fn accepted<'a>(&self, mut probes: Vec<&'a str>) -> Result<Vec<&'a str>> {
        while let Some(complaints) = self.assemble(&[&probes])? {
            ensure!(!probes.is_empty(), "the template does not assemble on {}", self.target);
            match (complaints.is_empty(), probes.split_at(probes.len() / 2)) {
                (false, _) => probes = without(probes, &complaints),
                (true, ([], _)) => return Ok(Vec::new()),
                // An error with no line.
                (true, (first, second)) => {
                    return Ok([self.accepted(first.into())?, self.accepted(second.into())?].concat());
                }
            }
        }
        Ok(probes)
    }

    /// The first complaint about each probe that does not assemble all the way. Each has a kernel to itself, since
    /// some errors depend on the lines around.
    pub fn refusals<'a>(&self, probes: &[&'a str]) -> Result<BTreeMap<&'a str, String>> {
        let mut refusals = BTreeMap::new();
        probes.chunks(BATCH).try_for_each(|batch| self.add_refusals(batch.into(), &mut refusals))?;
        Ok(refusals)
    }

    fn add_refusals<'a>(&self, mut probes: Vec<&'a str>, refusals: &mut BTreeMap<&'a str, String>) -> Result<()> {
        while let Some(complaints) = self.assemble(&probes.chunks(1).collect::<Vec<_>>())? {
            ensure!(!probes.is_empty(), "the template does not assemble on {}", self.target);
            if complaints.is_empty() {
                match probes.split_at(probes.len() / 2) {
                    ([], alone) => refusals.extend([(alone[0], "an error with no line".into())]),
                    (first, second) => {
                        self.add_refusals(first.into(), refusals)?;
                        self.add_refusals(second.into(), refusals)?;
                    }
                }
                break;
            }
            refusals.extend(complaints.iter().map(|(&index, messages)| (probes[index], messages[0].clone())));
            probes = without(probes, &complaints);
        }
        Ok(())
    }

    /// What the front end alone says, which is quick enough for thousands of probes.
    pub fn complaints(&self, probes: &[String]) -> Result<Complaints> {
        let (mut complaints, mut start, mut size) = (Complaints::new(), 0, probes.len());
        while start < probes.len() {
            // An error at the end stops the compilation, and shows that every line before it was read.
            let batch: Vec<_> = probes[start..].iter().take(size).map(String::as_str).chain(["add.unknown;"]).collect();
            let mut found = self.assemble(&[&batch])?.unwrap_or_default();
            // `ptxas` crashes on a few lines, which are found by halving.
            if found.is_empty() && batch.len() > 2 {
                size = (batch.len() - 1) / 2;
                continue;
            }
            if found.is_empty() {
                found.insert(0, vec!["a crash".into()]);
            }
            let last = found.keys().last().copied().unwrap_or_default();
            let read = if found.remove(&(batch.len() - 1)).is_some() { last } else { last + 1 };
            complaints.extend(found.into_iter().map(|(index, messages)| (start + index, messages)));
            // An error of syntax ends the reading, and where there is one there are more.
            (start, size) = (start + read, BATCH.max(4 * read));
        }
        Ok(complaints)
    }

    /// The listing of the module that was last assembled, with its line numbers.
    pub fn listing(&self) -> Result<String> {
        let output = run(Command::new(&self.nvdisasm).args(["-c", "-g"]).arg(self.cubin()), "")?;
        ensure!(output.status.success(), "nvdisasm: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?)
    }

    fn cubin(&self) -> PathBuf {
        self.folder.path().join("probe.cubin")
    }
}

/// `ptxas` names the latest version that it knows when it refuses a later one.
fn latest_version(ptxas: &Path, scratch: &Path) -> Result<String> {
    std::fs::write(scratch, ".version 99.9\n.target sm_75\n")?;
    let refusal = String::from_utf8(run(Command::new(ptxas).arg(scratch), "")?.stderr)?;
    let version = refusal.split("current version is '").nth(1).and_then(|rest| rest.split('\'').next());
    Ok(version.with_context(|| format!("ptxas names no version: {refusal}"))?.into())
}

pub fn without<T>(probes: Vec<T>, complaints: &Complaints) -> Vec<T> {
    probes
        .into_iter()
        .enumerate()
        .filter(|(index, _)| !complaints.contains_key(index))
        .map(|(_, probe)| probe)
        .collect()
}
