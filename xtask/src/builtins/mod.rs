//! Compiles a call of each of clang's AMDGPU builtins for each target, and records what comes out.

mod clang;
mod prototype;

use crate::generate::Records;
use crate::source::targets::{Set, Targets};
use crate::source::{matches, read_rows};
use anyhow::{Result, ensure};
use clang::{Clang, Function};
use prototype::Builtin;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const PREFIX: &str = "__builtin_amdgcn_";

/// Starts of the instructions that only carry arguments and results: moves, waits, the widening of small types, and
/// the loop that makes an operand uniform.
const PLUMBING: &str = "v_mov_b s_mov_b s_movk v_accvgpr_ v_swap_b v_pk_mov v_readfirstlane s_wait s_nop v_nop \
    s_set_vgpr_msb s_setreg_imm32 s_set_pc s_setpc s_clause scratch_load scratch_store v_and_b v_cndmask_b v_cmp_eq_u \
    v_cmp_ne_u v_cmpx_eq_u v_bfe_ v_perm_b32 v_lshrrev_b32 v_lshlrev_b32 v_alignbit v_bfi_ v_or_b32 s_and_ s_xor_ \
    s_cbranch_exec s_cselect s_lshl_b32 s_lshr_b32 s_bfe_ s_or_b32 s_pack_ buffer_load_dword flat_store_b96 \
    s_andn2_wrexec v_cvt_u32_u16 v_lshl_or_b32";

/// Parameters of every probe, for the values in `data/probes/builtins.tsv`.
const POINTERS: [&str; 2] =
    ["__attribute__((address_space(1))) void *global", "__attribute__((address_space(3))) void *local"];
/// The code generator never finishes these on those targets, which have no 16-bit image data.
const ENDLESS: (&str, &str) = ("*_image_*_v4f16_*", "gcn1 gcn2");

/// How clang says that a target lacks a builtin. Any other error is a fault of the call.
const LACKING: [&str; 3] = ["feature", "invalid size value", "cannot be specified on this target"];

/// A row of `data/probes/builtins.tsv`.
struct Arguments {
    pattern: String,
    /// Counted from the end if negative.
    place: isize,
    values: Vec<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    /// One of these instructions, by the constant arguments.
    Gives(BTreeSet<String>),
    /// Several instructions, or none.
    Expands(Vec<String>),
    /// The front end takes the call, and the code generator does not.
    Fails,
}

/// `table` has the records of clang's builtins, and `records` those of the AMDGPU target.
pub fn generate(clang: &Path, table: &str, records: &str, data: &Path) -> Result<()> {
    let targets = Targets::read(data)?;
    let builtins = prototype::read(&Records::parse(table))?;
    let arguments = read_rows(&data.join("probes/builtins.tsv"), |[pattern, place, values]| {
        let values = values.split(' ').map(String::from).collect();
        Ok(Arguments { pattern: pattern.into(), place: place.parse()?, values })
    })?;
    let calls: Vec<_> = builtins.iter().map(|builtin| calls(builtin, &arguments)).collect();

    let old = targets.parse(ENDLESS.1)?;
    let mut intrinsics = BTreeMap::new();
    let mut outcomes: BTreeMap<(usize, Outcome), Set> = BTreeMap::new();
    for (bit, target) in targets.list.iter().enumerate().filter(|(_, target)| target.name.starts_with("gfx")) {
        let is_endless = |name| old >> bit & 1 == 1 && matches(ENDLESS.0, name);
        for wave64 in [false, true] {
            let clang = Clang { path: clang, target: &target.name, wave64 };
            let chosen = builtins.iter().enumerate().filter(|(_, builtin)| {
                builtin.name.starts_with(PREFIX) && builtin.features.contains("wavefrontsize64") == wave64
            });
            let all: Vec<_> =
                chosen.flat_map(|(index, _)| calls[index].iter().map(move |call| (index, call))).collect();
            let (mut accepted, mut faults) = (Vec::new(), Vec::new());
            for (&(index, call), ir) in all.iter().zip(clang.ir(&all.iter().map(|call| call.1).collect::<Vec<_>>())?) {
                match ir {
                    Ok(_) if is_endless(builtins[index].name) => {
                        *outcomes.entry((index, Outcome::Fails)).or_default() |= 1 << bit
                    }
                    Ok(lines) => {
                        intrinsics.entry(index).or_insert_with(|| sole_intrinsic(&lines));
                        accepted.push((index, call));
                    }
                    Err(error) if LACKING.iter().any(|phrase| error.contains(phrase)) => {}
                    Err(error) => faults.push(format!("{}: {error}", builtins[index].name)),
                }
            }
            ensure!(faults.is_empty(), "clang refuses these calls on {}:\n{}", target.name, faults.join("\n"));
            let listings = clang.assembly(&accepted.iter().map(|call| call.1).collect::<Vec<_>>())?;
            let results: Vec<_> = accepted.iter().map(|call| call.0).zip(listings).collect();
            for same in results.chunk_by(|first, second| first.0 == second.0) {
                let listings = same.iter().filter_map(|(_, listing)| listing.as_deref().ok());
                *outcomes.entry((same[0].0, outcome(builtins[same[0].0].name, listings))).or_default() |= 1 << bit;
            }
        }
        println!("{}", target.name);
    }

    let known: BTreeSet<_> = records
        .split("\ndef int_")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once(' ')?.0.replace('_', ".")))
        .collect();
    let prototypes = builtins.iter().enumerate().map(|(index, builtin)| {
        let parameters: Vec<_> = builtin.parameters.iter().map(ToString::to_string).collect();
        let intrinsic = intrinsics.get(&index).cloned().flatten().unwrap_or_default();
        let (stem, types) = intrinsic.split_at(stem_length(&intrinsic, &known));
        let Builtin { name, result, features, .. } = builtin;
        format!("{name}\t{result}\t{}\t{features}\t{stem}\t{types}", parameters.join(", "))
    });
    let results = outcomes.iter().map(|((index, outcome), on)| {
        let (word, names): (_, Vec<_>) = match outcome {
            Outcome::Gives(names) => ("gives", names.iter().map(String::as_str).collect()),
            Outcome::Expands(names) => ("expands", names.iter().map(String::as_str).collect()),
            Outcome::Fails => ("fails", Vec::new()),
        };
        format!("{}\t{}\t{word}\t{}", builtins[*index].name, targets.format(*on), names.join(" "))
    });
    let write = |file: &str, header: &str, lines: Vec<String>| {
        let text = format!("# {header}\n# Generated with clang by `cargo xtask regenerate`.\n{}\n", lines.join("\n"));
        std::fs::write(data.join("generated/amd").join(file), text)
    };
    write("builtins.tsv", "builtin\tresult\tparameters\tfeatures\tintrinsic\tits type suffix", prototypes.collect())?;
    Ok(write("builtin-code.tsv", "builtin\ttargets\toutcome\tinstructions", results.collect())?)
}

/// Functions that pass their parameters on to the builtin: one for each value of its constant arguments.
fn calls(builtin: &Builtin, arguments: &[Arguments]) -> Vec<Function> {
    // The front end settles these itself, and lets no function return one.
    if builtin.result.code() == "__amdgpu_feature_predicate_t" {
        return Vec::new();
    }
    let (name, count) = (builtin.name.trim_start_matches(PREFIX), builtin.parameters.len());
    let rules: Vec<_> = arguments.iter().filter(|rule| matches(&rule.pattern, name)).collect();
    let values = builtin.parameters.iter().enumerate().map(|(place, parameter)| {
        match rules.iter().find(|rule| rule.place.rem_euclid(count as isize) == place as isize) {
            Some(rule) => rule.values.clone(),
            None if parameter.is_constant && parameter.is_bool() => vec!["0".into(), "1".into()],
            None if parameter.is_constant => vec!["0".into()],
            None => vec![format!("a{place}")],
        }
    });
    let values: Vec<_> = values.collect();
    let declared =
        builtin.parameters.iter().zip(0..).map(|(parameter, place)| format!("{} a{place}", parameter.code()));
    let declared: Vec<_> = declared.chain(POINTERS.map(String::from)).collect();
    let call = |variant: usize| {
        let passed: Vec<_> = values.iter().map(|values| values[variant % values.len()].as_str()).collect();
        let rest = format!("({}) {{ return {}({}); }}", declared.join(", "), builtin.name, passed.join(", "));
        Function { result: builtin.result.code(), rest }
    };
    (0..values.iter().map(Vec::len).max().unwrap_or(1)).map(call).collect()
}

fn sole_intrinsic(ir: &[String]) -> Option<String> {
    let called = ir.iter().filter_map(|line| Some(line[line.find("@llvm.")? + 1..].split_once('(')?.0));
    let called: BTreeSet<_> = called.collect();
    called.first().filter(|_| called.len() == 1).map(|name| name.to_string())
}

/// An overloaded intrinsic's name is followed by its types.
fn stem_length(intrinsic: &str, known: &BTreeSet<String>) -> usize {
    let ends = intrinsic.match_indices('.').map(|(end, _)| end).chain([intrinsic.len()]);
    ends.rev().find(|&end| known.contains(intrinsic[..end].trim_start_matches("llvm."))).unwrap_or(intrinsic.len())
}

fn outcome<'a>(builtin: &str, listings: impl Iterator<Item = &'a [String]>) -> Outcome {
    let mut cores: Vec<_> = listings.map(|listing| core(builtin, listing)).collect();
    let single: BTreeSet<_> = cores.iter().filter(|core| core.len() == 1).flatten().cloned().collect();
    match cores.pop() {
        None => Outcome::Fails,
        Some(core) if single.is_empty() => Outcome::Expands(core),
        Some(_) => Outcome::Gives(single),
    }
}

/// The distinct instructions that do a listing's work. Plumbing counts only where the builtin is named after it.
fn core(builtin: &str, listing: &[String]) -> Vec<String> {
    let (mut plumbing, mut work) = (Vec::new(), Vec::new());
    for word in listing.iter().filter_map(|line| line.split(' ').next()) {
        let name = ["_dpp", "_sdwa", "_e32", "_e64"].iter().fold(word, |name, suffix| name.trim_end_matches(suffix));
        let is_plumbing = !word.ends_with("_dpp") && PLUMBING.split(' ').any(|start| name.starts_with(start));
        // Every function starts with several kinds of wait.
        let verb = if name.starts_with("s_wait") { name } else { name.split('_').nth(1).unwrap_or(name) };
        let list = if is_plumbing { &mut plumbing } else { &mut work };
        let is_instruction = word.starts_with(char::is_alphabetic);
        if is_instruction && (!is_plumbing || builtin.contains(verb)) && !list.iter().any(|known| known == name) {
            list.push(name.to_owned());
        }
    }
    if work.is_empty() { plumbing } else { work }
}
