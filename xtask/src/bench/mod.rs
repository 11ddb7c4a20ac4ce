//! Times the release build beside fzf, LLVM and nvdisasm. The two sides of each ratio take turns in one run.

mod commands;
mod editor;
mod keys;

use crate::tools::{Product, items, root, text};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

/// The target of the corpus.
const TARGET: &str = "gfx942";
const INSTRUCTIONS: usize = 1_000_000;
const EVALUATED_ROWS: usize = 10_000;
const LABEL_COLUMNS: usize = 56;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, default_value = "fzf")]
    fzf: PathBuf,
    #[arg(long, default_value = "llvm-mc")]
    llvm_mc: PathBuf,
    #[arg(long, default_value = "llvm-objdump")]
    llvm_objdump: PathBuf,
    /// Without it, SASS is not compared
    #[arg(long)]
    nvdisasm: Option<PathBuf>,
    /// A large cubin; without one, a small one stands in
    #[arg(long)]
    cubin: Option<PathBuf>,
    /// Where the files are written; a tmpfs keeps the disk out of the times
    #[arg(long, default_value = "/dev/shm")]
    scratch: PathBuf,
    /// Times only these parts
    #[arg(long, value_delimiter = ',')]
    only: Vec<BenchPart>,
    /// Code objects for gfx942 to take the corpus from; without any, it is every encoding's example, shuffled
    objects: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum BenchPart {
    Fzf,
    Views,
    Try,
    Server,
    Commands,
}

pub fn all(arguments: &Arguments) -> Result<()> {
    let built = Product::build("release")?;
    // A copy, such as installing makes, starts sooner than the linker's own file, which is cached in smaller pieces.
    let product = Product(built.0.with_extension("installed"));
    std::fs::copy(&built.0, &product.0)?;
    let scratch = tempfile::tempdir_in(&arguments.scratch).with_context(|| arguments.scratch.display().to_string())?;
    let corpus = scratch.path().join("corpus.s");
    // First, while this process is small: the cost of starting a child grows with it, and would count on both sides.
    let wants = |part| arguments.only.is_empty() || arguments.only.contains(&part);
    wants(BenchPart::Fzf).then(|| keys::beside_fzf(&product, &arguments.fzf, scratch.path())).transpose()?;
    wants(BenchPart::Try).then(|| keys::try_view(&product)).transpose()?;
    write_corpus(&product, &arguments.objects, &corpus)?;
    write_other_inputs(&product, arguments, &corpus)?;
    wants(BenchPart::Views).then(|| keys::views(&product, &corpus)).transpose()?;
    wants(BenchPart::Server).then(|| editor::beside_browser(&product, &corpus)).transpose()?;
    wants(BenchPart::Commands).then(|| commands::all(&product, arguments, &corpus)).transpose().map(drop)
}

fn write_corpus(product: &Product, objects: &[PathBuf], path: &Path) -> Result<()> {
    let mut lines = Vec::new();
    for object in objects {
        let listing = product.lines(&["decode", "-f", &object.to_string_lossy()], "")?;
        let code = listing.iter().filter(|line| !line.contains(';')).filter_map(|line| line.split_once("//"));
        lines.extend(code.map(|(text, _)| text.trim_end().to_owned()));
    }
    if objects.is_empty() {
        let entries = product.json(&["list", "--full", "-a", TARGET])?;
        let encodings = entries.iter().flat_map(|entry| items(&entry["encodings"]));
        lines.extend(encodings.map(|encoding| text(&encoding["example"]["text"]).to_owned()));
        lines.retain(|line| !line.is_empty());
        fastrand::Rng::with_seed(1).shuffle(&mut lines);
    }
    let corpus: String = lines.iter().cycle().take(INSTRUCTIONS).flat_map(|line| ["\t", line, "\n"]).collect();
    Ok(std::fs::write(path, corpus)?)
}

/// They go beside the corpus. `large.ptx` and `sass.txt` have 100,000 lines, and `words.txt` the corpus's machine code.
fn write_other_inputs(product: &Product, arguments: &Arguments, corpus: &Path) -> Result<()> {
    let place = |name: &str| corpus.with_file_name(name);
    for case in ["listings/clang.s", "listings/demo.cubin", "listings/demo.ptx", "inputs/cuda-host.o"] {
        let path = root().join("tests/cases").join(case);
        std::fs::copy(&path, corpus.with_file_name(path.file_name().unwrap_or_default()))?;
    }
    let cubin = arguments.cubin.clone().unwrap_or(place("demo.cubin"));
    std::fs::copy(&cubin, place("large.cubin")).with_context(|| cubin.display().to_string())?;
    let ptx = std::fs::read_to_string(place("demo.ptx"))?;
    std::fs::write(place("large.ptx"), ptx.repeat(INSTRUCTIONS / 10 / ptx.lines().count()))?;
    let words = product.lines(&["encode", "-a", TARGET], &std::fs::read_to_string(corpus)?)?;
    std::fs::write(place("words.txt"), words.join("\n"))?;
    let sass = |number| format!("FFMA R{}, R{}, R2, R3;\n", number % 251, number % 241);
    std::fs::write(place("sass.txt"), (0..INSTRUCTIONS / 10).map(sass).collect::<String>())?;
    let row = |number| format!("v_fma_f32 v0, v1, v2, v3\tv1={number} v2=lane v3=0.5\n");
    Ok(std::fs::write(place("rows.tsv"), (0..EVALUATED_ROWS).map(row).collect::<String>())?)
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn heading(what: &str, other: &str) {
    println!("\n{what:LABEL_COLUMNS$} {:>10} {other:>10} {:>7}", "isa-tui", "ratio");
}

/// The ratio is the median of the pairs', which cancels a drift in the machine's load.
fn compare(what: &str, pairs: &[[f64; 2]]) {
    let [ours, theirs] = [0, 1].map(|side| median(pairs.iter().map(|pair| pair[side])));
    println!(
        "{what:LABEL_COLUMNS$} {ours:10.2} {theirs:10.2} {:7.1}",
        median(pairs.iter().map(|[ours, theirs]| theirs / ours))
    );
}
