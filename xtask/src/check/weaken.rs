//! Takes each wait out of a compiler's listings in turn, raises each of its counts by one, and sees what the check finds.
//!
//! Whether a wait guards a register is judged here from the text alone, without the product: a compiler puts such a
//! wait just before the instruction that needs it.

use super::fillers::FillerTally;
use super::functions::{REACH, functions};
use crate::tools::{Product, read, text};
use anyhow::{Result, ensure};
use regex_lite::Regex;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

const MISSES_SHOWN: usize = 20;

/// A counter's name, and the count that is waited for.
type Counts = BTreeMap<String, u32>;

/// A function with one of its waits changed.
struct Mutant<'a> {
    code: &'a [&'a str],
    wait: usize,
    /// The counter whose count is raised, or `None` if the wait is taken out.
    raised: Option<String>,
    /// Where it starts in the listing that is checked, from 0.
    start: usize,
}

/// `folder` has a folder of listings for each target.
pub fn waits(folder: &Path) -> Result<()> {
    let product = Product::build("dev")?;
    let sorted =
        |folder: &Path| -> Result<BTreeSet<_>> { std::fs::read_dir(folder)?.map(|file| Ok(file?.path())).collect() };
    let mut tally: BTreeMap<&str, usize> = BTreeMap::new();
    let mut fillers = FillerTally::default();
    for folder in sorted(folder)? {
        let target = folder.file_name().unwrap_or_default().to_string_lossy();
        let listing = sorted(&folder)?.iter().map(|file| read(file)).collect::<Result<String>>()?;
        let check = |listing: &str| -> Result<Vec<Value>> {
            let lines = product.lines(&["view", "--json", "-a", &target, "--check", "-"], listing)?;
            lines.iter().map(|line| Ok(serde_json::from_str(line)?)).collect()
        };
        let unchanged = check(&listing)?;
        fillers.add(&listing, &unchanged, check)?;
        let alarms = unchanged.iter().filter(|finding| finding["change"] == "wait");
        *tally.entry("false alarms").or_default() += alarms.inspect(|finding| println!("{target}: {finding}")).count();
        let functions = functions(&listing);
        let (mutants, mutated) = mutants(&functions);
        let mut findings = vec![Vec::new(); mutants.len()];
        for finding in check(&mutated)? {
            let line = finding["line"].as_u64().unwrap_or_default() as usize - 1;
            findings[mutants.partition_point(|mutant| mutant.start <= line).saturating_sub(1)].push(finding);
        }
        for (mutant, findings) in mutants.iter().zip(findings) {
            for kind in mutant.kinds(&findings) {
                let count = tally.entry(kind).or_default();
                *count += 1;
                if *count <= MISSES_SHOWN && (kind.contains("MISSED") || kind.contains("looser")) {
                    let around = &mutant.code[mutant.wait.saturating_sub(6)..(mutant.wait + 3).min(mutant.code.len())];
                    println!("{target}, {kind}, {:?}:\n{}\n", mutant.raised, around.join("\n"));
                }
            }
        }
    }
    tally.iter().for_each(|(kind, count)| println!("{count:>8}  {kind}"));
    let sum = |part: &str| tally.iter().filter(|(kind, _)| kind.contains(part)).map(|(_, count)| count).sum::<usize>();
    let (found, missed) = (sum("guards a register: found"), sum("guards a register: MISSED"));
    println!("found {found} of {} ({:.2}%)", found + missed, 100.0 * found as f64 / (found + missed) as f64);
    fillers.report()?;
    ensure!(sum("false alarms") == 0, "the listings have findings as they are");
    ensure!(sum("stricter") == 0, "a count is stricter than the compiler's");
    ensure!(sum("no known cause") == 0, "a count is looser than the compiler's, for no known cause");
    ensure!(found > 0 && found >= 99 * missed, "fewer than 99% were found");
    Ok(())
}

/// All the mutants, and one listing that has each as a function.
fn mutants<'a>(functions: &'a [Vec<&'a str>]) -> (Vec<Mutant<'a>>, String) {
    let (mut mutants, mut lines) = (Vec::new(), Vec::new());
    for function in functions {
        for (place, counts) in
            function.iter().map(|line| counts(line)).enumerate().filter(|(_, counts)| !counts.is_empty())
        {
            let first = place.saturating_sub(REACH);
            let (code, wait) = (&function[first..(place + REACH).min(function.len())], place - first);
            for raised in [None].into_iter().chain(counts.keys().cloned().map(Some)) {
                lines.push(format!(".type f{0},@function\nf{0}:", mutants.len()));
                let start = lines.len() + mutants.len() + 1;
                lines.extend(code.iter().map(|line| format!("\t{line}")));
                let own = lines.len() - code.len() + wait;
                lines[own] = raised.as_ref().map_or(String::new(), |counter| raise(code[wait], counter));
                mutants.push(Mutant { code, wait, raised, start });
            }
        }
    }
    (mutants, lines.join("\n"))
}

/// The counts of the waits in a text. One instruction packs two into its bytes.
fn counts(text: &str) -> Counts {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\w+cnt)\((\d+)\)").unwrap());
    static SINGLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"s_wait(?:cnt)?_([a-z]+cnt)(_dscnt)? (?:null, )?(?:0x([0-9a-f]+)|(\d+))").unwrap()
    });
    if !text.contains("s_wait") || text.contains("depctr") {
        return Counts::new();
    }
    let mut counts: Counts =
        NAMED.captures_iter(text).map(|found| (found[1].into(), found[2].parse().unwrap_or(0))).collect();
    for found in SINGLE.captures_iter(text) {
        let value = found.get(3).map_or_else(|| found[4].parse(), |digits| u32::from_str_radix(digits.as_str(), 16));
        let value = value.unwrap_or(0);
        match found.get(2) {
            Some(_) => counts.extend([(found[1].into(), value >> 8), ("dscnt".into(), value & 0xff)]),
            None => counts.extend([(found[1].into(), value)]),
        }
    }
    counts
}

fn raise(line: &str, counter: &str) -> String {
    let counts = counts(line);
    let count = |name: &str| counts[name] + u32::from(name == counter);
    let start = line.rsplit_once(' ').unwrap_or_default().0;
    match counts.keys().find(|name| *name != "dscnt") {
        _ if line.contains('(') => {
            line.replace(&format!("{counter}({})", counts[counter]), &format!("{counter}({})", count(counter)))
        }
        Some(other) if counts.len() == 2 => format!("{start} {}", count(other) << 8 | count("dscnt")),
        _ => format!("{start} {}", count(counter)),
    }
}

/// Each register that a text names.
fn registers(text: &str) -> BTreeSet<(char, u32)> {
    static RUN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b([vsa])(?:(\d+)\b|\[(\d+):(\d+)\])").unwrap());
    let runs = RUN.captures_iter(text).flat_map(|found| {
        let number =
            |group| found.get(group).or(found.get(2)).and_then(|digits| digits.as_str().parse().ok()).unwrap_or(0);
        let file = found[1].chars().next().unwrap_or_default();
        (number(3)..=number(4)).map(move |number| (file, number))
    });
    runs.collect()
}

fn starts_with_any(line: &str, starts: &str) -> bool {
    starts.split(' ').any(|start| line.starts_with(start))
}

/// The registers that a line keeps in use on a counter, and whether they are its results.
fn held(line: &str, counter: &str) -> Option<(BTreeSet<(char, u32)>, bool)> {
    let name = line.split(' ').next().unwrap_or_default();
    let is_vector = starts_with_any(name, "buffer_ tbuffer_ global_ scratch_ flat_ image_ cluster_");
    let is_sample = starts_with_any(name, "image_sample image_gather image_msaa image_get_lod");
    let is_scalar = starts_with_any(name, "s_load s_buffer_load s_mem s_sendmsg_rtn s_get_barrier");
    let is_direct = name.ends_with("param_load") || name.ends_with("direct_load");
    let is_lds = starts_with_any(name, "ds_ flat_") && !is_direct;
    let is_on_counter = match counter {
        "vmcnt" => is_vector,
        "loadcnt" => is_vector && !is_sample && !name.contains("bvh"),
        "samplecnt" => is_sample,
        "bvhcnt" => name.starts_with("image_bvh"),
        "lgkmcnt" => is_lds || is_scalar,
        "dscnt" => is_lds,
        "kmcnt" => is_scalar,
        "expcnt" if name.starts_with("exp") || line.ends_with(" gds") => return Some((registers(line), false)),
        "expcnt" => is_direct,
        "xcnt" => return (is_vector || is_scalar).then(|| (registers(line), false)),
        _ => false,
    };
    let has_word = |words: &str| words.split(' ').any(|word| line.contains(word));
    let returns = name.contains("atomic") && has_word("glc sc0 _RETURN");
    let loads = has_word("load read _rtn permute swizzle append consume sample gather bvh _get_ s_mem")
        && !has_word("_lds")
        && !line.ends_with(" lds");
    (is_on_counter && (returns || loads)).then(|| (registers(line.split(',').next().unwrap_or_default()), true))
}

impl Mutant<'_> {
    /// The instructions below the wait that do something, with their places.
    fn below(&self) -> impl Iterator<Item = (usize, &str)> {
        let below = self.code.iter().copied().enumerate().skip(self.wait + 1);
        below.filter(|(_, line)| !starts_with_any(line, ".L s_wait s_nop s_delay_alu s_clause v_nop"))
    }

    fn above(&self) -> impl Iterator<Item = &str> {
        self.code[..self.wait].iter().rev().copied()
    }

    /// The operation above, not yet waited for with 0, whose register the next instruction needs.
    fn guarded(&self, counter: &str) -> Option<&str> {
        let (_, next) = self.below().next()?;
        let unwaited = self
            .above()
            .take_while(|line| counts(line).get(counter) != Some(&0) && !starts_with_any(line, "s_swap s_call"));
        unwaited.into_iter().find(|line| {
            held(line, counter).is_some_and(|(held, is_result)| match is_result {
                true => {
                    next.ends_with("pc_b64 s[30:31]")
                        || next.ends_with("pc_i64 s[30:31]")
                        || !held.is_disjoint(&registers(next))
                }
                false => {
                    next.contains("exec")
                        || next.starts_with("v_cmpx")
                        || !held.is_disjoint(&registers(next.split(',').next().unwrap_or_default()))
                }
            })
        })
    }

    /// What else than the next instruction's registers may have decided a count of 0.
    fn why_looser(&self) -> &'static str {
        let (above, below) = (self.above().next().unwrap_or_default(), self.code.get(self.wait + 1));
        match self.code[self.wait] {
            "s_waitcnt vmcnt(0)" if below.is_some_and(|line| line.starts_with(".L")) => {
                "count looser than llc's, which waits ahead of a loop for all of it"
            }
            "s_waitcnt vmcnt(0)" if above.contains("_store_") && above.ends_with("sc0 sc1") => {
                "count looser than llc's, which also waits for a volatile store"
            }
            "s_waitcnt vmcnt(0) lgkmcnt(0)" if above.starts_with("flat_") => {
                "count looser than llc's, which knows that a flat address may be in LDS"
            }
            _ => "count looser than llc's, for no known cause",
        }
    }

    fn kinds(&self, findings: &[Value]) -> Vec<&'static str> {
        let own = counts(self.code[self.wait]);
        if let Some(first) = findings.iter().find(|finding| finding["change"] == "wait") {
            let is_next = self.below().next().is_some_and(|(place, _)| first["line"] == self.start + place + 1);
            let asked = counts(text(&first["message"]));
            let compared = asked.iter().filter(|_| is_next && self.raised.is_none());
            let compared =
                compared.filter_map(|(counter, count)| Some(count.cmp(own.get(counter)?))).map(|order| match order {
                    std::cmp::Ordering::Equal => "count asked for at the next instruction: equal to llc's",
                    std::cmp::Ordering::Greater => self.why_looser(),
                    std::cmp::Ordering::Less => "count asked for at the next instruction: stricter than llc's",
                });
            let kind = if self.raised.is_some() {
                "raised, guards a register: found"
            } else {
                "taken out, guards a register: found"
            };
            return compared.chain([kind]).collect();
        }
        if findings.iter().any(|finding| matches!(text(&finding["change"]), "missing" | "refused" | "unread")) {
            return vec!["left out: the function has a line that the assembler refuses"];
        }
        let changed = own.keys().filter(|counter| self.raised.as_ref().is_none_or(|raised| raised == *counter));
        if changed.clone().any(|counter| self.guarded(counter).is_some()) {
            return vec![if self.raised.is_some() {
                "raised, guards a register: MISSED"
            } else {
                "taken out, guards a register: MISSED"
            }];
        }
        let is_memory = |line: &&str| {
            ["vmcnt", "lgkmcnt", "xcnt"].iter().any(|counter| held(line, counter).is_some())
                || starts_with_any(line, "ds_ exp")
        };
        let (next, last) =
            (self.below().next().map(|(_, line)| line), self.above().find(|line| !starts_with_any(line, "s_wait .L")));
        let is_fence = |line: &str| {
            starts_with_any(line, "buffer_wb buffer_inv buffer_gl global_inv global_wb s_barrier s_dcache")
        };
        vec![match next {
            _ if !self.above().any(|line| is_memory(&line) && !starts_with_any(line, "global_wb global_prefetch")) => {
                "no register: at a function's entry"
            }
            _ if changed
                .clone()
                .all(|counter| ["vscnt", "storecnt", "asynccnt", "tensorcnt"].contains(&counter.as_str())) =>
            {
                "no register: stores and copies"
            }
            None => "no register: at the end of a shader part",
            Some(next) if is_fence(next) || last.is_some_and(is_fence) => {
                "no register: at a barrier or a cache operation"
            }
            Some(next) if starts_with_any(next, "s_setpc s_set_pc s_endpgm") => {
                "no register: before a return or the end"
            }
            Some(next) if is_memory(&next) || last.as_ref().is_some_and(is_memory) => {
                "no register: orders volatile, atomic or LDS accesses"
            }
            Some(_) => "no register: other",
        }]
    }
}
