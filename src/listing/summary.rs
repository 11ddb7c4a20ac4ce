//! A kernel at a glance.

use super::{Finding, Kernel, Listing};
use crate::db::{EntryId, Isa, Scope};
use crate::input::{CODE_SIZE, Parts, RESOURCES, stated_number};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// AMD's units, by how the names of their formats start. The first that fits counts.
const UNITS: [(&str, &[&str]); 7] = [
    ("Program control", &["SOPP"]),
    ("Scalar ALU", &["SOP"]),
    ("Scalar memory", &["SMEM", "SMRD"]),
    ("Vector ALU", &["VOP"]),
    ("LDS", &["DS", "LDSDIR", "VDSDIR"]),
    ("Interpolation", &["VINT"]),
    ("Export", &["EXP", "VEXPORT"]),
];
const MATRIX_PREFIXES: [&str; 4] = ["v_mfma_", "v_smfmac_", "v_wmma_", "v_swmmac_"];
/// What fills the room between kernels.
const PADDING: [&str; 3] = ["s_nop", "s_code_end", "NOP"];

pub struct Summary {
    pub kernel: Kernel,
    /// The most frequent first, without the padding at the kernel's end.
    pub mnemonics: Vec<(EntryId, usize)>,
    pub units: Vec<(&'static str, usize)>,
    /// What it is, its number, and the key under which the file states it; or no key, if it was counted.
    pub resources: Vec<(&'static str, u64, Option<&'static str>)>,
    /// What has to change for other targets, and how often.
    pub findings: Vec<(Finding, usize)>,
}

/// What has been counted up to some line.
#[derive(Default)]
struct Counts {
    mnemonics: BTreeMap<EntryId, usize>,
    findings: BTreeMap<Finding, usize>,
    bytes: u64,
    lacks_sizes: bool,
}

impl Listing {
    pub fn summary(&self, line: usize, to: Option<Scope>) -> Option<Summary> {
        let (kernel, lines) = self.kernel_at(line)?;
        let is_padding = |entry: EntryId| PADDING.contains(&entry.get().name.as_str());
        let last = lines.clone().rfind(|&line| {
            let text = self.text.line(line);
            self.statements(line, &Parts::of(&text))
                .iter()
                .filter_map(|found| found.entry)
                .any(|entry| !is_padding(entry))
        });
        let (mut counts, mut stated) = (Counts::default(), BTreeMap::new());
        for number in lines.filter(|&line| !self.outline.is_inert(line)) {
            let text = self.text.line(number);
            let parts = Parts::of(&text);
            let statements = self.statements(number, &parts);
            match statements.first() {
                None => {
                    for &key in RESOURCES.iter().flat_map(|(_, keys)| *keys) {
                        stated_number(&text, key).into_iter().for_each(|value| _ = stated.entry(key).or_insert(value));
                    }
                }
                Some(_) if last.is_some_and(|last| number > last) => continue,
                Some(first) => match self.size(number, first) {
                    // Maxwell and Pascal have a control word before every third instruction.
                    Some(8) if first.isa == Isa::Sass && parts.address.is_some_and(|at| at % 32 == 8) => {
                        counts.bytes += 16
                    }
                    Some(size) => counts.bytes += size,
                    None => counts.lacks_sizes = true,
                },
            }
            for (statement, entry) in statements.iter().filter_map(|statement| Some((statement, statement.entry?))) {
                *counts.mnemonics.entry(entry).or_default() += 1;
                if let Some(finding) = to.and_then(|to| self.finding(number, statement, to)) {
                    *counts.findings.entry(finding).or_default() += 1;
                }
            }
        }

        let resources = RESOURCES.iter().filter_map(|&(label, keys)| {
            let counted = (label == CODE_SIZE && !counts.lacks_sizes).then_some((label, counts.bytes, None));
            keys.iter().find_map(|&key| Some((label, *stated.get(key)?, Some(key)))).or(counted)
        });
        let mut units = BTreeMap::new();
        for (&entry, count) in &counts.mnemonics {
            *units.entry(self.unit(entry, line)).or_default() += count;
        }
        Some(Summary {
            kernel: kernel.clone(),
            resources: resources.collect(),
            units: by_count(units),
            findings: by_count(counts.findings),
            mnemonics: by_count(counts.mnemonics),
        })
    }

    /// For NVIDIA's instructions, the group under which its manuals list them.
    fn unit(&self, id: EntryId, line: usize) -> &'static str {
        let entry = id.get();
        if let Some(category) = entry.category() {
            return category;
        }
        match id.format(self.targets_at(line).0.into()) {
            _ if MATRIX_PREFIXES.iter().any(|prefix| entry.name.starts_with(prefix)) => "Matrix",
            Some(format) => {
                let unit = UNITS.iter().find(|(_, starts)| starts.iter().any(|start| format.starts_with(start)));
                unit.map_or("Vector memory", |unit| unit.0)
            }
            None => "Not known",
        }
    }
}

fn by_count<T>(counts: impl IntoIterator<Item = (T, usize)>) -> Vec<(T, usize)> {
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts
}
