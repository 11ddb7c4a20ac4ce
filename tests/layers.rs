//! The shape of the library: imports point down only and form no circle, and each type has a name of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// From the lowest. Modules on one layer do not use each other either.
const LAYERS: &[&[&str]] = &[
    &["db", "bits", "english", "memo", "progress"],
    &["instruction", "occupancy"],
    &["amd", "nvidia"],
    &["program"],
    &["search", "compare"],
    &["checks", "eval"],
    &["packed"],
    &["page"],
    &["settings"],
    &["cli", "lsp", "tui"],
];

type ModulePath = Vec<String>;

/// The code of each module below a folder, without its comments.
fn modules(folder: &Path, above: &[String]) -> BTreeMap<ModulePath, String> {
    let mut all = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let module = [above, &[name.into()][..usize::from(name != "mod")]].concat();
        if path.is_dir() {
            all.extend(modules(&path, &module));
        } else if !above.is_empty() {
            let text = fs::read_to_string(path).unwrap();
            all.insert(
                module,
                text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n"),
            );
        }
    }
    all
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Adds each path of the tree that starts a text, as `a::{b, c::D}` has two, and gives the rest of the text.
fn read_paths<'a>(text: &'a str, mut path: ModulePath, found: &mut Vec<ModulePath>) -> &'a str {
    let text = text.trim_start();
    if let Some(mut rest) = text.strip_prefix('{') {
        while !rest.trim_start().starts_with('}') {
            let after = read_paths(rest, path.clone(), found);
            rest = after[after.find([',', '}']).unwrap()..].trim_start_matches(',');
        }
        return &rest.trim_start()[1..];
    }
    let rest = text.trim_start_matches(is_in_name);
    match &text[..text.len() - rest.len()] {
        "crate" => path.clear(),
        "super" => drop(path.pop()),
        "self" => {}
        name => path.push(name.into()),
    }
    let Some(rest) = rest.strip_prefix("::") else {
        found.push(path);
        return rest;
    };
    read_paths(rest, path, found)
}

/// The paths that a module's code names, and then those that it only passes on.
fn paths(module: &[String], code: &str) -> [Vec<ModulePath>; 2] {
    let [mut used, mut passed] = [Vec::new(), Vec::new()];
    let mut rest = code;
    while let Some(at) = ["use ", "crate::", "super::"].iter().filter_map(|start| rest.find(start)).min() {
        let is_passed = rest[..at].ends_with("pub ") || rest[..at].ends_with("pub(super) ");
        rest = read_paths(
            rest[at..].trim_start_matches("use "),
            module.into(),
            if is_passed { &mut passed } else { &mut used },
        );
    }
    used.extend(
        passed
            .iter()
            .filter(|path| {
                code.split(|letter| !is_in_name(letter))
                    .filter(|word| Some(*word) == path.last().map(String::as_str))
                    .count()
                    > 1
            })
            .cloned(),
    );
    [used, passed]
}

/// For each file, the other files that define what it names.
fn imports() -> BTreeMap<ModulePath, BTreeSet<ModulePath>> {
    let all: BTreeMap<_, _> = modules(Path::new("src"), &[])
        .into_iter()
        .map(|(module, code)| (module.clone(), paths(&module, &code)))
        .collect();
    let home = |path: &ModulePath| {
        let mut path = path;
        loop {
            let length = (1..=path.len()).rfind(|&length| all.contains_key(&path[..length]))?;
            let is_local = |other: &&ModulePath| other.len() > length + 1 && all.contains_key(&other[..length + 1]);
            match all[&path[..length]].iter().flatten().filter(is_local).find(|other| other.last() == path.get(length))
            {
                Some(defined) => path = defined,
                None => return Some(path[..length].to_vec()),
            }
        }
    };
    all.iter()
        .map(|(module, [used, _])| {
            (module.clone(), used.iter().filter_map(home).filter(|other| other != module).collect())
        })
        .collect()
}

#[test]
fn imports_point_down() {
    let layer_of = |module: &str| {
        LAYERS.iter().position(|layer| layer.contains(&module)).unwrap_or_else(|| panic!("{module} is on no layer"))
    };
    let imports = imports();
    assert!(imports.values().flatten().count() > 500);
    for (module, used) in imports.iter().flat_map(|(module, all)| all.iter().map(move |used| (module, used))) {
        assert!(used[0] == module[0] || layer_of(&used[0]) < layer_of(&module[0]), "{module:?} uses {used:?}");
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut left = imports();
    // A file that imports none of those left, or that none of them imports, is in no circle.
    while let Some(free) = left.iter().find(|(module, used)| {
        !used.iter().any(|other| left.contains_key(other)) || !left.values().any(|used| used.contains(*module))
    }) {
        left.remove(&free.0.clone());
    }
    assert_eq!(left.keys().map(|module| module.join("/")).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn no_two_types_share_a_name() {
    let mut homes: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (module, code) in modules(Path::new("src"), &[]) {
        for start in ["struct ", "enum ", "trait ", "\ntype ", "pub type ", "archived = "] {
            let names = code.split(start).skip(1).filter_map(|rest| rest.split(|letter| !is_in_name(letter)).next());
            names
                .filter(|name| name.starts_with(char::is_uppercase))
                .for_each(|name| homes.entry(name.into()).or_default().push(module.join("/")));
        }
    }
    assert!(homes.len() > 200);
    homes.retain(|_, modules| modules.len() > 1);
    assert_eq!(homes, BTreeMap::new());
}
