//! Imports point down only.

use std::fs;
use std::path::Path;

/// From the lowest. Modules on one layer do not use each other either.
const LAYERS: &[&[&str]] = &[
    &["db", "bits"],
    &["instruction"],
    &["amd", "nvidia"],
    &["program"],
    &["search", "compare"],
    &["checks"],
    &["page"],
    &["settings"],
    &["cli", "tui"],
];

fn sources(path: &Path) -> Vec<(String, String)> {
    match fs::read_dir(path) {
        Ok(files) => files.flat_map(|file| sources(&file.unwrap().path())).collect(),
        Err(_) => vec![(path.display().to_string(), fs::read_to_string(path).unwrap())],
    }
}

#[test]
fn imports_point_down() {
    let layer_of = |module: &str| LAYERS.iter().position(|layer| layer.contains(&module));
    for folder in fs::read_dir("src").unwrap().map(|file| file.unwrap().path()).filter(|path| path.is_dir()) {
        let module = folder.file_name().unwrap().to_str().unwrap();
        let own = layer_of(module).unwrap_or_else(|| panic!("{module} is on no layer"));
        for (file, text) in sources(&folder) {
            for path in text.split("crate::").skip(1) {
                let used = path.split(|letter: char| !letter.is_alphanumeric()).next().unwrap();
                assert!(used == module || layer_of(used).is_some_and(|layer| layer < own), "{file} uses crate::{used}");
            }
        }
    }
}
