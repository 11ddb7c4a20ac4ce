//! Regenerates all of `data/generated/amd/` from a copy of LLVM, and compares it with what is committed.

use crate::source::llvm_version;
use crate::tools::{read, root, run};
use crate::{builtins, generate};
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;

const GENERATED: &str = "data/generated/amd";

pub fn all(llvm: &Path, data: &Path) -> Result<()> {
    let version = llvm_version(data)?;
    let (tblgen, clang) = (tool(llvm, "llvm-tblgen", &version)?, tool(llvm, "clang", &version)?);
    let tree = if llvm.join("src/llvm").is_dir() { llvm.join("src") } else { llvm.into() };
    let records = |source: &str, includes: &[&str]| {
        let out = tempfile::NamedTempFile::new()?;
        let mut command = Command::new(&tblgen);
        command.arg("--print-records").arg(tree.join(source)).arg("-o").arg(out.path());
        for folder in includes {
            command.arg("-I").arg(tree.join(folder));
        }
        ensure!(command.status()?.success(), "llvm-tblgen fails on {source}");
        read(out.path())
    };
    let target = records("llvm/lib/Target/AMDGPU/AMDGPU.td", &["llvm/include", "llvm/lib/Target/AMDGPU"])?;
    generate::amd(&target, data)?;
    let table = records("clang/include/clang/Basic/BuiltinsAMDGPU.td", &["clang/include"])?;
    builtins::generate(&clang, &table, &target, data)?;

    let mut git = Command::new("git");
    let status = run(git.current_dir(root()).args(["status", "--short", GENERATED]), "")?;
    ensure!(status.status.success(), "git cannot say what is committed: {}", String::from_utf8_lossy(&status.stderr));
    let changed = String::from_utf8(status.stdout)?;
    ensure!(changed.is_empty(), "the result differs from what is committed; `git diff` shows how:\n{changed}");
    println!("{GENERATED} is what LLVM {version} gives");
    Ok(())
}

/// A program of the right version, from the folder's `bin` or else from the path.
fn tool(llvm: &Path, name: &str, version: &str) -> Result<PathBuf> {
    let numbered = format!("{name}-{version}");
    let in_folder = [&numbered, name].map(|name| llvm.join("bin").join(name)).into_iter().find(|path| path.exists());
    let path = in_folder.unwrap_or(numbered.into());
    let banner = String::from_utf8(run(Command::new(&path).arg("--version"), "")?.stdout)?;
    ensure!(banner.contains(&format!("version {version}.")), "{} is not of LLVM {version}:\n{banner}", path.display());
    Ok(path)
}
