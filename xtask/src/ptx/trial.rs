//! Compares the product's check of PTX lines with `ptxas`, on lines that are one change away from a valid one.

use super::ptx_syntax::{FormGroup, PtxGrammar, SyntaxForm};
use super::ptxas::{Assembler, without};
use super::{Instruction, drawing, mutations};
use crate::source::targets::Targets;
use crate::tools::{Product, read};
use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The share of the lines that `ptxas` refuses which the product must refuse too.
const LEAST_CAUGHT: f64 = 0.95;
/// One valid line in so many goes unchanged to any target.
const MOVED: u8 = 12;

/// Lines by the place of their assembler.
type Cases = BTreeMap<usize, BTreeSet<String>>;

#[derive(clap::Args)]
pub struct TrialArguments {
    /// The newest first: the first that knows a target answers for it
    #[arg(long, required = true)]
    ptxas: Vec<PathBuf>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(long, default_value_t = 5000)]
    cases: usize,
    /// In place of mutated lines, adds every modifier to a line of every form, and looks only for wrong refusals
    #[arg(long)]
    sweep: bool,
    /// The program to try, in place of a fresh build
    #[arg(long)]
    product: Option<PathBuf>,
    /// Each has a heading, and then a target, a line, and yes or no for whether ptxas takes it
    tables: Vec<PathBuf>,
}

/// For the lines that `ptxas` takes and then for those that it refuses: how many there are, and how many the product refuses.
#[derive(Default)]
struct Score([(usize, usize); 2]);

impl Score {
    fn record(&mut self, is_invalid: bool, is_refused: bool) {
        let (all, refused) = &mut self.0[usize::from(is_invalid)];
        (*all, *refused) = (*all + 1, *refused + usize::from(is_refused));
    }

    /// Prints it, and says whether it will do.
    fn report(&self, heading: &str, least_caught: f64) -> bool {
        let [(valid, wronged), (invalid, caught)] = self.0;
        let share = caught as f64 / invalid as f64;
        println!(
            "{heading}: refuses {wronged} of {valid} that ptxas takes, and {caught} of {invalid} that it refuses ({:.1}%)",
            100.0 * share
        );
        wronged == 0 && share >= least_caught
    }
}

pub fn try_lines(arguments: &TrialArguments, data: &Path) -> Result<()> {
    let product = arguments.product.clone().map_or_else(|| Product::build("dev"), |path| Ok(Product(path)))?;
    let assemblers = Assembler::for_each_target(&arguments.ptxas, &[], &Targets::read(data)?, data)?;
    let grammars = Instruction::all(data)?.iter().map(Instruction::grammar).collect::<Result<Vec<_>>>()?;
    let random = &mut Rng::with_seed(arguments.seed);

    let mut is_good = match arguments.sweep {
        true => sweep(&product, &assemblers, &stray_modifiers(&grammars, &assemblers, random)?)?,
        false => {
            let cases = cases(&grammars, &assemblers, arguments.cases, random)?;
            compare(&product, &assemblers, &cases, "mutated lines")?
        }
    };
    for table in &arguments.tables {
        let cases = table_cases(&read(table)?, &assemblers)?;
        is_good &= compare(&product, &assemblers, &cases, &table.display().to_string())?;
    }
    ensure!(is_good, "the product and ptxas differ too much");
    Ok(())
}

/// Prints each difference and the scores, and says whether those will do.
fn compare(product: &Product, assemblers: &[Assembler], cases: &Cases, heading: &str) -> Result<bool> {
    let (mut declared, mut alone) = (Score::default(), Score::default());
    for (&place, lines) in cases {
        let (assembler, lines) = (&assemblers[place], Vec::from_iter(lines.iter().map(String::as_str)));
        let (target, (module, numbers)) = (&assembler.target, assembler.module(&[&lines])?);
        let in_module = product.refusals(target, &module)?;
        let bare = product.refusals(target, &format!(".target {target}\n{}", lines.join("\n")))?;
        let theirs = assembler.refusals(&lines)?;
        for (index, line) in lines.iter().enumerate() {
            let (complaint, ours) = (theirs.get(line), [in_module.get(&numbers[index]), bare.get(&(index + 2))]);
            declared.record(complaint.is_some(), ours[0].is_some());
            alone.record(complaint.is_some(), ours[1].is_some());
            let (fault, message) = match (complaint, ours) {
                (None, [Some(message), _] | [_, Some(message)]) => ("wrongly refused", message),
                (Some(message), [None, _]) => ("missed", message),
                _ => continue,
            };
            println!("{fault}\t{target}\t{line}\t{message}");
        }
    }
    // The type of a register that nothing declares cannot be known, so lines alone have no share to reach.
    Ok(declared.report(&format!("{heading}, in a kernel"), LEAST_CAUGHT)
        & alone.report(&format!("{heading}, without declarations"), 0.0))
}

/// Prints the lines that are wrongly refused, and says whether there are none. Only those that the front end of
/// `ptxas` takes and the product refuses are assembled all the way, so it can afford a million.
fn sweep(product: &Product, assemblers: &[Assembler], cases: &Cases) -> Result<bool> {
    let (mut all, mut taken, mut wronged) = (0, 0, 0);
    for (&place, lines) in cases {
        let (assembler, lines) = (&assemblers[place], Vec::from_iter(lines.iter().cloned()));
        let passed = without(lines.iter().map(String::as_str).collect(), &assembler.complaints(&lines)?);
        let (module, numbers) = assembler.module(&[&passed])?;
        let ours = product.refusals(&assembler.target, &module)?;
        let suspects: BTreeMap<_, _> =
            passed.iter().zip(numbers).filter_map(|(&line, number)| Some((line, ours.get(&number)?))).collect();
        let theirs = assembler.refusals(&Vec::from_iter(suspects.keys().copied()))?;
        for (line, message) in suspects.iter().filter(|(line, _)| !theirs.contains_key(*line)) {
            println!("wrongly refused\t{}\t{line}\t{message}", assembler.target);
            wronged += 1;
        }
        (all, taken) = (all + lines.len(), taken + passed.len());
    }
    println!("{all} lines with a stray modifier: {taken} pass the front end of ptxas, {wronged} are wrongly refused");
    Ok(wronged == 0)
}

/// A line of each form with each modifier at its end, for the first and the last assembler that takes it without.
fn stray_modifiers(grammars: &[PtxGrammar], assemblers: &[Assembler], random: &mut Rng) -> Result<Cases> {
    let forms = grammars.iter().flat_map(PtxGrammar::forms);
    let lines: Vec<_> = forms.filter_map(|(group, form)| valid_line(group, form, random)).collect();
    let (modifiers, mut cases) = (all_modifiers(grammars), Cases::new());
    for (line, homes) in lines.iter().zip(homes(&lines, assemblers)?) {
        let (opcode, operands) = line.split_at(line.find([' ', ';']).unwrap_or(line.len()));
        for &place in homes.first().into_iter().chain(homes.last()) {
            cases.entry(place).or_default().extend(modifiers.iter().map(|word| format!("{opcode}.{word}{operands}")));
        }
    }
    Ok(cases)
}

/// In the order of the syntaxes.
fn all_modifiers(grammars: &[PtxGrammar]) -> Vec<&str> {
    let mut seen = BTreeSet::new();
    grammars.iter().flat_map(PtxGrammar::words).map(String::as_str).filter(|word| seen.insert(*word)).collect()
}

fn valid_line(group: &FormGroup, form: &SyntaxForm, random: &mut Rng) -> Option<String> {
    (0..200).find_map(|_| drawing::varied_line(group, form, random))
}

/// For each line, the places of the assemblers that take it.
fn homes(lines: &[String], assemblers: &[Assembler]) -> Result<Vec<Vec<usize>>> {
    let mut homes = vec![Vec::new(); lines.len()];
    for (place, assembler) in assemblers.iter().enumerate() {
        for index in without((0..lines.len()).collect(), &assembler.complaints(lines)?) {
            homes[index].push(place);
        }
    }
    Ok(homes)
}

/// Each line was valid for its assembler before its change, and all instructions are as likely.
fn cases(grammars: &[PtxGrammar], assemblers: &[Assembler], count: usize, random: &mut Rng) -> Result<Cases> {
    let modifiers = all_modifiers(grammars);
    let draw = |grammar: &PtxGrammar, random: &mut Rng| {
        let (group, form) = random.choice(Vec::from_iter(grammar.forms()))?;
        valid_line(group, form, random)
    };
    let mut pairs = Vec::new();
    while pairs.len() < count {
        let grammar = random.choice(grammars).context("there is no instruction")?;
        pairs.extend(draw(grammar, random).zip(draw(grammar, random)));
    }
    let lines: Vec<_> = pairs.iter().map(|pair| pair.0.clone()).collect();
    let homes = homes(&lines, assemblers)?;
    let (mut cases, mut found) = (Cases::new(), 0);
    for ((line, sibling), homes) in pairs.iter().zip(&homes).cycle().take(100 * count) {
        let Some(&home) = random.choice(homes).filter(|_| found < count) else { continue };
        let (place, line) = match random.u8(..MOVED) {
            0 => (random.usize(..assemblers.len()), Some(line.clone())),
            _ => (home, (0..20).find_map(|_| mutations::mutate(line, sibling, &modifiers, random))),
        };
        found += usize::from(line.is_some_and(|line| cases.entry(place).or_default().insert(line)));
    }
    Ok(cases)
}

/// The lines of a table, once `ptxas` is seen to give the answers that it records.
fn table_cases(table: &str, assemblers: &[Assembler]) -> Result<Cases> {
    let mut cases = Cases::new();
    for row in table.lines().skip(1) {
        let [target, line, answer, ..] = row.split('\t').collect::<Vec<_>>()[..] else {
            bail!("too few columns: {row}")
        };
        let place = assemblers.iter().position(|own| own.target == target).context("no ptxas knows the target")?;
        ensure!(assemblers[place].refusals(&[line])?.is_empty() == (answer == "yes"), "ptxas answers otherwise: {row}");
        cases.entry(place).or_default().insert(line.into());
    }
    Ok(cases)
}
