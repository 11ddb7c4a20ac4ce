//! What a survey has found in a program: its kernels, labels, addresses and targets.

use super::choice::Choice;
use super::layout::{Notice, ProfileTable, strip_start};
use super::ptx_names::PtxNames;
use super::repeats::Repeats;
use super::statement::Spot;
use super::symbols::Symbols;
use crate::amd::{Options, VgprMsb, Wave};
use crate::db::{Isa, Resource, Scope, TargetSet};
use crate::nvidia::sass::ControlNotation;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::ops::Range;

/// A kernel or a function. It ends where the next starts.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// Its symbol, which is empty for code that stands before any name.
    pub name: String,
    pub line: usize,
    pub instructions: usize,
    pub wave: Option<Wave>,
    pub resources: Vec<StatedResource>,
    /// The line of its `.amdhsa_kernel`.
    pub descriptor_line: Option<usize>,
}

/// How much of something a file says that a kernel uses.
#[derive(Clone, Copy, Debug)]
pub struct StatedResource {
    pub resource: Resource,
    pub value: u64,
    pub key: &'static str,
    /// Of the keys for one resource, the lowest is the most exact.
    pub(super) rank: usize,
}

/// A value that changes from line to line.
pub(super) struct Timeline<T>(Vec<(usize, T)>);

impl<T> Default for Timeline<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Timeline<T> {
    pub fn set(&mut self, line: usize, value: T) {
        self.0.push((line, value));
    }

    /// The latest change at or above a line, with its own line.
    pub fn at(&self, line: usize) -> Option<&(usize, T)> {
        self.0[..self.0.partition_point(|change| change.0 <= line)].last()
    }

    /// Lines above the first change have its value too.
    pub fn around(&self, line: usize) -> Option<&T> {
        self.at(line).or(self.0.first()).map(|change| &change.1)
    }
}

/// A line whose meaning depends on the lines above it.
pub(super) enum Dependent {
    /// The lines of inline assembly that start on it.
    Inline(Vec<String>),
    /// Its word belongs to the instruction above.
    Continuation,
    /// It puts numbers among the instructions.
    Data,
    /// It stands among instructions, and is not understood.
    Stray,
}

/// The targets that a program can be for.
pub(super) struct Fit {
    pub targets: TargetSet,
    /// No line has been passed over because none of the targets has its instruction.
    pub is_exact: bool,
    /// Lines that differ only in the numbers of their operands are tried once.
    pub shapes: FxHashSet<u64>,
}

impl Fit {
    pub fn new(options: Options) -> Self {
        Self {
            targets: Choice { options, ..Choice::default() }.targets(),
            is_exact: true,
            shapes: FxHashSet::default(),
        }
    }
}

#[derive(Default)]
pub(super) struct Outline {
    pub surveyed: usize,
    pub kernels: Vec<Kernel>,
    /// The lines of each label and kernel, in order.
    pub labels: FxHashMap<String, Vec<u32>>,
    /// Where each numeric label, and each label of inline assembly, is defined, in order.
    pub local_labels: FxHashMap<String, Vec<Spot>>,
    /// The address and the line of each instruction, in runs in which both rise.
    pub addresses: Vec<Vec<(u64, u32)>>,
    pub first_instruction: Option<usize>,
    pub isas: Vec<Isa>,
    /// `None` where the file names a target that is not known.
    pub stated: Timeline<Option<TargetSet>>,
    pub ptx_version: Timeline<u32>,
    pub ptx_names: PtxNames,
    pub msb: Timeline<VgprMsb>,
    pub tables: Timeline<ProfileTable>,
    pub dependent: BTreeMap<usize, Dependent>,
    pub symbols: Symbols,
    pub repeats: Repeats,
    pub notation: Option<ControlNotation>,
    /// Some control bits mean one thing in Triton's notation and another in maxas's.
    pub notation_matters: bool,
    pub is_host_code: bool,
    /// Some line is surely in true16 syntax.
    pub names_halves: bool,
    /// The first line of each kind that holds something which is not read, and what that is.
    pub unread: BTreeMap<&'static str, (usize, String)>,
    /// Comments, metadata and what a condition leaves out.
    pub inert: Vec<Range<usize>>,
    /// What closes the comment or the metadata that is open.
    pub closer: Option<&'static str>,
    /// Lines that are [`Dependent::Stray`] if another instruction follows.
    pub suspects: Vec<usize>,
    /// Whether the line above was AMD's assembly as a source has it, and more code must follow.
    pub is_amid_source: bool,
    /// The last instruction can be followed by another, and the section is one of code.
    pub is_amid_code: bool,
    declared: FxHashSet<String>,
    /// The section is one of data, in a listing that states its target.
    is_among_variables: bool,
    /// The latest line with a directive that holds numbers, which may be machine code.
    pub data_line: Option<usize>,
    /// The kernel that the last descriptor names.
    described: Option<String>,
    /// The kernels whose descriptors stand above their code.
    announced: FxHashMap<String, Kernel>,
}

impl Outline {
    pub fn is_inert(&self, line: usize) -> bool {
        let above = self.inert.partition_point(|lines| lines.start <= line);
        self.inert[..above].last().is_some_and(|lines| lines.contains(&line))
    }

    /// Whether the line that the survey has come to is taken as it stands, and not as a part of something longer.
    pub fn is_read_alone(&self, line: usize) -> bool {
        self.closer.is_none()
            && !self.is_host_code
            && !self.symbols.is_skipping()
            && self.tables.at(line).is_none()
            && self.dependent.last_key_value().is_none_or(|(&last, _)| last < line)
    }

    pub fn states_amd_at(&self, line: usize) -> bool {
        self.stated.at(line).and_then(|stated| stated.1).is_some_and(|on| on.overlaps(Isa::Amdgpu.targets()))
    }

    pub fn note_inert(&mut self, line: usize) {
        match self.inert.last_mut() {
            Some(last) if last.end == line => last.end += 1,
            _ => self.inert.push(line..line + 1),
        }
    }

    pub fn note_unread(&mut self, kind: &'static str, line: usize, what: impl FnOnce() -> String) {
        self.unread.entry(kind).or_insert_with(|| (line, what()));
    }

    pub fn start_kernel(&mut self, name: &str, line: usize) {
        match self.kernels.pop_if(|last| last.instructions == 0) {
            Some(last) if last.name == name => self.kernels.push(last),
            _ => {
                let announced = self.announced.remove(name).unwrap_or_default();
                self.kernels.push(Kernel { name: name.replace('\t', " "), line, ..announced });
            }
        }
        self.add_label(name, line);
        self.set_msb(line, VgprMsb::default());
        self.repeats.forget_above(line);
        self.described = None;
    }

    pub fn set_msb(&mut self, line: usize, msb: VgprMsb) {
        if self.msb_at(line) != msb {
            self.msb.set(line, msb);
            self.repeats.forget_above(line);
        }
    }

    pub fn msb_at(&self, line: usize) -> VgprMsb {
        self.msb.at(line).map_or(VgprMsb::default(), |change| change.1)
    }

    pub fn note(&mut self, notice: Notice, line: usize) {
        self.repeats.forget_above(line);
        if !self.is_host_code {
            self.symbols.note(&notice, line);
        }
        if self.symbols.is_skipping() {
            return;
        }
        let stated = self.stated.at(line).and_then(|stated| stated.1);
        match notice {
            Notice::TargetFlag(flag) if stated.is_some_and(|stated| is_same_chip(flag, stated)) => {}
            Notice::Target(_) if self.symbols.is_uncertain() => {
                self.note_unread("target", line, || {
                    "states a target under a condition whose value is not known".into()
                });
            }
            Notice::Target(targets) | Notice::TargetFlag(targets) => self.stated.set(line, Some(targets)),
            Notice::UnknownTarget(name) => {
                self.stated.set(line, None);
                self.note_unread("target", line, || format!("states the target `{name}`, which is not known"));
            }
            Notice::Ptx(version) => self.ptx_version.set(line, version),
            Notice::Declaration(name) => _ = self.declared.insert(name.into()),
            Notice::Kernel(name, notation) => {
                self.notation = self.notation.or(notation);
                self.declared.insert(name.into());
                self.start_kernel(name, line);
            }
            Notice::Descriptor(name) => {
                self.described = Some(name.into());
                self.described_kernel().into_iter().for_each(|kernel| kernel.descriptor_line = Some(line));
            }
            Notice::Wave(wave) => {
                if let Some(kernel) = self.described_kernel() {
                    kernel.wave = Some(wave);
                }
            }
            Notice::Section { holds_code } => {
                self.is_amid_code &= holds_code;
                self.is_among_variables = !holds_code && self.stated.at(line).is_some();
            }
            Notice::Data => {
                self.data_line = (!self.is_among_variables).then_some(line);
                self.dependent.extend(self.is_amid_code.then_some((line, Dependent::Data)));
            }
            Notice::Include if !self.is_host_code => {
                self.note_unread("include", line, || "includes another file, which is not read".into());
            }
            Notice::HostCode => {
                self.is_host_code = true;
                self.unread.remove("include");
            }
            _ => {}
        }
    }

    pub fn note_resource(&mut self, stated: Option<StatedResource>) {
        if let Some(stated) = stated
            && let Some(kernel) = self.described_kernel()
            && kernel.resources.iter().all(|known| known.key != stated.key)
        {
            kernel.resources.push(stated);
        }
    }

    /// The kernel that the open descriptor names, or else the latest.
    fn described_kernel(&mut self) -> Option<&mut Kernel> {
        let Some(name) = &self.described else { return self.kernels.last_mut() };
        match self.labels.get(name).and_then(|lines| self.kernel_index(*lines.last()? as usize)) {
            Some(index) => self.kernels.get_mut(index),
            None => Some(self.announced.entry(name.clone()).or_default()),
        }
    }

    /// The kernel that starts last at or above a line.
    pub fn kernel_index(&self, line: usize) -> Option<usize> {
        self.kernels.partition_point(|kernel| kernel.line <= line).checked_sub(1)
    }

    pub fn note_label(&mut self, name: &str, is_symbol: bool, line: usize) {
        let is_numbered = |start| strip_start(name, start).is_some_and(|rest| rest.starts_with(char::is_numeric));
        let is_local =
            name.starts_with(['.', '$']) || name.starts_with("label_") || is_numbered("L") || is_numbered("BB");
        // RADV and radeonsi give their shaders no names of their own.
        if (is_symbol && !is_local) || self.declared.contains(name) || matches!(name, "BB0" | "main") {
            self.start_kernel(name, line);
        } else {
            self.add_label(name, line);
        }
    }

    pub fn add_label(&mut self, name: &str, line: usize) {
        if !name.is_empty() {
            self.labels.entry(name.into()).or_default().push(line as u32);
        }
    }

    pub fn add_local_label(&mut self, name: &str, spot: Spot) {
        self.local_labels.entry(name.into()).or_default().push(spot);
    }

    pub fn note_instruction(&mut self, isa: Isa, operations: usize, address: Option<u64>, line: usize) {
        if self.kernels.is_empty() {
            self.start_kernel("", 0);
        }
        if let Some(kernel) = self.kernels.last_mut() {
            kernel.instructions += operations;
        }
        self.first_instruction.get_or_insert(line);
        if !self.isas.contains(&isa) {
            self.isas.push(isa);
        }
        let Some(address) = address else { return };
        match self.addresses.last_mut() {
            Some(run) if run.last().is_some_and(|last| last.0 <= address) => run.push((address, line as u32)),
            _ => self.addresses.push(vec![(address, line as u32)]),
        }
    }
}

fn is_same_chip(flag: TargetSet, stated: TargetSet) -> bool {
    flag.iter().any(|target| Scope::chip(target).targets.covers(stated))
}
