//! Where the system wants the settings and the memory to be.

use directories::ProjectDirs;
use std::path::PathBuf;

fn folders() -> Option<ProjectDirs> {
    ProjectDirs::from("", "", "isa-tui")
}

pub fn settings_file() -> Option<PathBuf> {
    Some(folders()?.config_dir().join("config.toml"))
}

pub fn memory_file() -> Option<PathBuf> {
    let folders = folders()?;
    Some(folders.state_dir().unwrap_or(folders.data_local_dir()).join("memory.json"))
}
