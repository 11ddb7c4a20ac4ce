//! What the browser remembers between runs: the last tab, recent queries and bookmarks.

use crate::db::{EntryId, Scope};
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

const VERSION: u32 = 1;
const RECENT_QUERIES: usize = 50;

#[derive(Default)]
pub struct Memory {
    /// `None` where there is no home to keep it in.
    path: Option<PathBuf>,
    stored: Stored,
}

#[derive(Default, Deserialize, Serialize)]
struct Stored {
    version: u32,
    tab: Option<StoredTab>,
    /// The latest first.
    queries: Vec<String>,
    bookmarks: Vec<Bookmark>,
}

#[derive(Deserialize, Serialize)]
struct StoredTab {
    family: String,
    /// A generation or a target; `None` for the whole family.
    within: Option<String>,
}

/// By name, so that it outlives the data that it was made with.
#[derive(Clone, PartialEq, Eq, Deserialize, Serialize)]
pub struct Bookmark {
    isa: String,
    kind: String,
    name: String,
}

impl From<EntryId> for Bookmark {
    fn from(id: EntryId) -> Self {
        let entry = id.get();
        Self {
            isa: <&str>::from(entry.isa).into(),
            kind: <&str>::from(entry.kind).into(),
            name: entry.name.to_string(),
        }
    }
}

impl Bookmark {
    /// Its entry, within the scope if the name has several. `None` if today's data lacks it.
    pub fn entry(&self, scope: Scope) -> Option<EntryId> {
        let name = self.name.to_lowercase();
        EntryId::named(&name).filter(|&entry| Self::from(entry) == *self).min_by_key(|&entry| !scope.has(entry))
    }
}

impl Memory {
    pub fn open() -> Self {
        Self::at(super::folders::memory_file())
    }

    pub fn at(path: Option<PathBuf>) -> Self {
        let mut memory = Self { path, stored: Stored::default() };
        memory.stored = memory.read().unwrap_or_default();
        memory
    }

    pub fn tab(&self) -> Option<Scope> {
        let tab = self.stored.tab.as_ref()?;
        let whole: Scope = tab.family.parse().ok()?;
        let within = tab
            .within
            .as_ref()
            .and_then(|name| name.parse::<Scope>().ok())
            .filter(|within| whole.targets.covers(within.targets));
        Some(Scope {
            targets: within.map_or(whole.targets, |within| within.target().map_or(within, Scope::chip).targets),
            ..whole
        })
    }

    pub fn queries(&self) -> &[String] {
        &self.stored.queries
    }

    pub fn bookmarks(&self) -> &[Bookmark] {
        &self.stored.bookmarks
    }

    /// An error means that the change holds for this run only.
    pub fn set_bookmark(&mut self, bookmark: &Bookmark, wanted: bool) -> io::Result<()> {
        self.change(|stored| {
            stored.bookmarks.retain(|known| known != bookmark);
            stored.bookmarks.extend(wanted.then(|| bookmark.clone()));
        })
    }

    pub fn add_query(&mut self, query: &str) -> io::Result<()> {
        self.change(|stored| {
            stored.queries.retain(|known| known != query);
            stored.queries.insert(0, query.into());
            stored.queries.truncate(RECENT_QUERIES);
        })
    }

    pub fn set_tab(&mut self, scope: Scope) -> io::Result<()> {
        let within = match scope.generation() {
            Some(generation) if generation.targets == scope.targets => Some(generation.id.as_str()),
            Some(_) => scope.targets.iter().next().map(|target| target.name()),
            None => None,
        };
        self.change(|stored| {
            stored.tab = Some(StoredTab { family: <&str>::from(scope.family).into(), within: within.map(Into::into) })
        })
    }

    fn read(&self) -> io::Result<Stored> {
        let path = self.path.as_ref().ok_or_else(|| io::Error::other("there is no home folder"))?;
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Ok(Stored { version: VERSION, ..Stored::default() });
            }
            bytes => bytes?,
        };
        let stored = serde_json::from_slice::<Stored>(&bytes).ok().filter(|stored| stored.version == VERSION);
        stored.ok_or_else(|| io::Error::other(format!("{} is damaged or from a later version", path.display())))
    }

    /// Applies a change to what the file holds now, under a lock, so that two running copies lose nothing.
    /// A file that cannot be read is never replaced.
    fn change(&mut self, apply: impl Fn(&mut Stored)) -> io::Result<()> {
        apply(&mut self.stored);
        let Some(path) = &self.path else { return self.read().map(drop) };
        fs::create_dir_all(path.with_file_name(""))?;
        let lock = File::create(path.with_extension("lock"))?;
        lock.lock()?;
        let mut stored = self.read()?;
        apply(&mut stored);
        let draft = path.with_extension("new");
        let mut file = File::create(&draft)?;
        file.write_all(&serde_json::to_vec_pretty(&stored)?)?;
        file.sync_data()?;
        fs::rename(draft, path)?;
        self.stored = stored;
        Ok(())
    }
}
