//! Validates `data/` and packs it, with the grammars of `assets/syntaxes/`, for the program to embed.

mod amd;
mod behaviour;
mod builtins;
mod chips;
mod costs;
mod counters;
mod entries;
mod guides;
mod hazards;
mod language;
mod lines;
mod matrices;
mod meanings;
mod moves;
mod nvidia;
mod packings;
mod ptx_operations;
mod sass;
mod sass_operands;
#[allow(dead_code, unused_imports, reason = "the program uses the rest")]
#[path = "../src/db/schema/mod.rs"]
mod schema;
mod search_keys;
#[allow(dead_code, reason = "xtask uses the rest")]
mod source;
mod text;

use anyhow::{Context, Result};
use schema::{NewDatabase, NewGeneration, NewTarget, NewText};
use source::targets::Targets;
use std::path::{Path, PathBuf};
use syntect::parsing::SyntaxSetBuilder;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=data");
    println!("cargo::rerun-if-changed=assets/syntaxes");
    // A test runs this program on data with planted faults.
    println!("cargo::rustc-env=BUILD_SCRIPT={}", std::env::current_exe()?.display());
    link_at_a_fixed_address();
    let out = PathBuf::from(std::env::var_os("OUT_DIR").context("OUT_DIR is not set")?);

    let database = database(Path::new("data"))?;
    std::fs::write(out.join("database.bin"), rkyv::to_bytes::<rkyv::rancor::BoxedError>(&database)?)?;

    let mut syntaxes = SyntaxSetBuilder::new();
    syntaxes.add_from_folder("assets/syntaxes", false)?;
    Ok(syntect::dumps::dump_to_uncompressed_file(&syntaxes.build(), out.join("syntaxes.bin"))?)
}

/// Relocating the program's tables would be a quarter of the time that it takes to answer one question.
fn link_at_a_fixed_address() {
    let setting = |name| std::env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    if setting("OS") == "linux" && setting("ENV") == "gnu" && !setting("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}

fn database(data: &Path) -> Result<NewDatabase> {
    let targets = Targets::read(data)?;
    let amd = amd::read(data, &targets)?;
    let library = language::Library::read(data, &targets)?;
    let mut drafts = entries::read(data, &targets, &amd, library.pages())?;
    behaviour::add(&mut drafts, data, &targets)?;
    let hazards = hazards::read(data, &targets, &amd)?;
    let machines = behaviour::machines(data, &amd)?;
    let chips = chips::read(data, &targets, &drafts)?;
    let counting = counters::read(&mut drafts, data, &targets, &amd)?;
    let purposes = meanings::read(data, &targets, &drafts)?;
    let packings = packings::read(&mut drafts, data, &targets, &amd, &chips.limits)?;
    let instructions = entries::Instructions(&drafts);
    let builtins = builtins::read(data, &targets, &instructions)?;
    let costs = builtins::costs(data, &targets, &instructions)?;
    let mut products = matrices::read(data, &targets, &instructions, amd.wave32)?;
    products.extend(moves::read(&data.join("authored/matrices"), &targets, &instructions)?);
    // An entry's variants otherwise keep the order of their file.
    products.sort_by_key(|product| (product.entry, !product.is_listed));
    let nvidia_costs = costs::read(data, &targets, &instructions)?;
    let (sass, spellable) = sass::read(data, &targets, &drafts)?;
    let lines = lines::read(data, &targets, &drafts, &spellable)?;
    let sass_operands = sass_operands::read(data, &targets, &drafts)?;
    entries::foreign::check(&drafts, &targets, &amd, &lines)?;
    let pseudocode = language::read(data, &targets, &library, &mut drafts, &amd, &sass_operands)?;
    let guides = guides::read(data, &drafts)?;
    builtins::add_keywords(&builtins, &mut drafts);
    let generations = targets.generations.into_iter().map(|generation| NewGeneration {
        id: generation.id,
        family: generation.family,
        label: generation.label,
        name: generation.name,
        manual: generation.manual,
        targets: generation.targets.into(),
    });
    let targets = targets.list.into_iter().map(|target| NewTarget {
        name: target.name,
        generation: target.generation as u8,
        products: target.products,
    });
    let text = |entries::Draft { passages, .. }: &_| NewText { passages: passages.clone() };
    let names = search_keys::names(&drafts);
    let encoding_names = amd.encodings.iter().map(|one| names.partition_point(|name| name.text < one.name) as u32);
    Ok(NewDatabase {
        generations: generations.collect(),
        targets: targets.collect(),
        search_keys: search_keys::keys(&drafts, &guides),
        vocabulary: search_keys::vocabulary(&drafts),
        encoding_names: encoding_names.collect(),
        names,
        texts: drafts.iter().map(text).collect(),
        entries: drafts.into_iter().map(|draft| draft.entry).collect(),
        guides,
        amd,
        subjects: meanings::index(&purposes),
        purposes,
        sass,
        lines,
        sass_operands,
        pseudocode,
        chips,
        machines,
        hazards,
        counting,
        builtins,
        costs,
        products,
        kernel_directives: packings::directives(data, &packings)?,
        nvidia_costs,
        packings,
    })
}

/// Parses each TOML file of a folder, in order of name.
fn read_toml_folder<T: serde::de::DeserializeOwned>(folder: &Path) -> Result<Vec<(PathBuf, T)>> {
    let listing = std::fs::read_dir(folder).with_context(|| folder.display().to_string())?;
    let mut paths = listing.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();
    let parse = |path: PathBuf| {
        let parsed = toml::from_str(&std::fs::read_to_string(&path)?).with_context(|| path.display().to_string())?;
        Ok((path, parsed))
    };
    paths.into_iter().map(parse).collect()
}
