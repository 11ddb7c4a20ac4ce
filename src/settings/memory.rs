//! What the browser remembers between runs: the last tab, recent queries and bookmarks.

use crate::db::{EntryId, Scope};
use serde::{Deserialize, Serialize};
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const VERSION: u32 = 1;
const RECENT_QUERIES: usize = 50;
/// Another copy holds the lock for one short write, unless it has been stopped in the middle of it.
const LOCK_PATIENCE: Duration = Duration::from_millis(300);
const LOCK_RETRY: Duration = Duration::from_millis(1);
const LONGEST_CHAIN_OF_LINKS: usize = 40;

#[derive(Default)]
pub struct Memory {
    /// `None` where there is no home to keep it in.
    path: Option<PathBuf>,
    stored: Stored,
    /// The changes that the file does not have yet. Each later write tries them again.
    unstored: Vec<Amendment>,
}

enum Amendment {
    Bookmark(Bookmark, bool),
    Query(String),
    Tab(StoredTab),
}

impl Amendment {
    fn apply(&self, stored: &mut Stored) {
        match self {
            Self::Bookmark(bookmark, wanted) => {
                stored.bookmarks.retain(|known| known != bookmark);
                stored.bookmarks.extend(wanted.then(|| bookmark.clone()));
            }
            Self::Query(query) => {
                stored.queries.retain(|known| known != query);
                stored.queries.insert(0, query.clone());
                stored.queries.truncate(RECENT_QUERIES);
            }
            Self::Tab(tab) => stored.tab = Some(tab.clone()),
        }
    }
}

#[derive(Default, Deserialize, Serialize)]
struct Stored {
    version: u32,
    tab: Option<StoredTab>,
    /// The latest first.
    queries: Vec<String>,
    bookmarks: Vec<Bookmark>,
}

#[derive(Clone, Deserialize, Serialize)]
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
        let named = EntryId::named(&name).filter(|entry| <&str>::from(entry.key().isa) == self.isa);
        // Where its page is gone, the name may have become another kind of page, or an alias.
        named.min_by_key(|&entry| (Self::from(entry) != *self, !scope.has(entry)))
    }
}

impl Memory {
    pub fn open() -> Self {
        Self::at(super::folders::memory_file())
    }

    pub fn at(path: Option<PathBuf>) -> Self {
        let mut memory = Self { path, ..Self::default() };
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

    pub fn has_unstored_bookmarks(&self) -> bool {
        self.unstored.iter().any(|amendment| matches!(amendment, Amendment::Bookmark(..)))
    }

    /// After an error the change still holds for this run. `WouldBlock` means that another copy has the lock.
    pub fn set_bookmark(&mut self, bookmark: &Bookmark, wanted: bool) -> io::Result<()> {
        self.amend(Amendment::Bookmark(bookmark.clone(), wanted), LOCK_PATIENCE)
    }

    /// It does not wait for the lock, since no key should be slow for the sake of a query.
    pub fn add_query(&mut self, query: &str) -> io::Result<()> {
        self.amend(Amendment::Query(query.into()), Duration::ZERO)
    }

    /// Tries once more to store what could not be stored before.
    pub fn flush(&mut self) -> io::Result<()> {
        if self.unstored.is_empty() { Ok(()) } else { self.store(LOCK_PATIENCE) }
    }

    pub fn set_tab(&mut self, scope: Scope) -> io::Result<()> {
        let within = match scope.generation() {
            Some(generation) if generation.targets == scope.targets => Some(generation.id.as_str()),
            Some(_) => scope.targets.iter().next().map(|target| target.name()),
            None => None,
        };
        let tab = StoredTab { family: <&str>::from(scope.family).into(), within: within.map(Into::into) };
        self.amend(Amendment::Tab(tab), Duration::ZERO)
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
        let problem = || io::Error::other(format!("{} is damaged or from a later version", path.display()));
        let mut stored = stored.ok_or_else(problem)?;
        for bookmark in &mut stored.bookmarks {
            if let Some(entry) = bookmark.entry(Scope::default()) {
                *bookmark = entry.into();
            }
        }
        Ok(stored)
    }

    fn amend(&mut self, amendment: Amendment, patience: Duration) -> io::Result<()> {
        amendment.apply(&mut self.stored);
        self.unstored.push(amendment);
        self.store(patience)
    }

    /// Applies the changes to what the file holds now, under a lock, so that two running copies lose nothing.
    /// A file that cannot be read is never replaced.
    fn store(&mut self, patience: Duration) -> io::Result<()> {
        let Some(path) = &self.path else { return self.read().map(drop) };
        fs::create_dir_all(path.with_file_name(""))?;
        let _lock = lock(&path.with_extension("lock"), patience)?;
        let mut stored = self.read()?;
        self.unstored.iter().for_each(|amendment| amendment.apply(&mut stored));
        replace(path, &serde_json::to_vec_pretty(&stored)?)?;
        self.stored = stored;
        self.unstored.clear();
        Ok(())
    }
}

/// The lock lasts as long as the file that is given is open.
fn lock(path: &Path, patience: Duration) -> io::Result<File> {
    let (file, deadline) = (File::create(path)?, Instant::now() + patience);
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => std::thread::sleep(LOCK_RETRY),
            Err(TryLockError::WouldBlock) => {
                return Err(io::Error::new(io::ErrorKind::WouldBlock, "another copy holds the lock"));
            }
        }
    }
}

/// Writes a file all at once or not at all. A link stays a link, even one that leads to no file yet.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut path = path.to_owned();
    for _ in 0..LONGEST_CHAIN_OF_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path = path.with_file_name(target);
    }
    let mut draft = path.clone().into_os_string();
    draft.push(".isa-tui-draft");
    let mut file = File::create(&draft)?;
    if let Ok(old) = fs::metadata(&path) {
        file.set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.sync_data()?;
    fs::rename(draft, path)
}
