//! Where a listing came from, and whether the file there is still the one that was read.

use crate::program::Choice;
use crate::program::Document;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

/// What tells one version of a file from another without reading it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Stamp {
    bytes: u64,
    modified: Option<SystemTime>,
    /// The inode and its time of change, which a copy that keeps the other time cannot keep.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    /// `None` unless a regular file is there.
    fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        Some(Self {
            bytes: file.len(),
            modified: file.modified().ok(),
            #[cfg(unix)]
            inode: (file.ino(), file.ctime(), file.ctime_nsec()),
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    Current,
    Changed,
    Gone,
}

pub struct FileOrigin {
    path: PathBuf,
    choice: Choice,
    /// The version that is shown; `None` for a pipe, which can be read only once.
    read: Option<Stamp>,
    pub freshness: Freshness,
}

impl FileOrigin {
    pub fn open(path: &Path, choice: Choice) -> io::Result<(Self, Document)> {
        // The stamp is taken first, so that a change during the reading is noticed too.
        let read = if path == Path::new("-") { None } else { Stamp::of(path) };
        let file = Document::open(path, &choice)
            .map_err(|error| io::Error::other(format!("{}: {error}", Document::name_of(path))))?;
        Ok((Self { path: path.into(), choice, read, freshness: Freshness::Current }, file))
    }

    /// The file's name, without its folder.
    pub fn name(&self) -> String {
        Document::name_of(self.path.file_name().map_or(self.path.as_path(), Path::new))
    }

    pub fn is_file(&self) -> bool {
        self.read.is_some()
    }

    /// Looks at the file, and says whether its freshness is another than before.
    pub fn check(&mut self) -> bool {
        let freshness = match Stamp::of(&self.path) {
            now if now == self.read || !self.is_file() => Freshness::Current,
            Some(_) => Freshness::Changed,
            None => Freshness::Gone,
        };
        std::mem::replace(&mut self.freshness, freshness) != freshness
    }

    /// Reads what is there now. An error says why that cannot be done.
    pub fn reopen(&self) -> Result<(Self, Document), String> {
        if !self.is_file() {
            return Err("a pipe can be read only once".into());
        }
        if Stamp::of(&self.path).is_none() {
            return Err("the file is gone".into());
        }
        Self::open(&self.path, self.choice.clone()).map_err(|error| error.to_string())
    }
}
