//! The settings file: reading it, and writing its template.

use super::themes::ThemeName;
use super::{Action, BINDINGS, KeyPlace, Keymap, folders};
use crate::db::Scope;
use crate::page::{CopyFormat, Theme};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::env;
use std::fmt::Write;
use std::path::PathBuf;
use strum::VariantArray;
use toml::Spanned;

pub struct Settings {
    pub architecture: Option<Scope>,
    pub theme: Theme,
    pub copy_format: CopyFormat,
    pub mouse: bool,
    pub keymap: Keymap,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields)]
struct SettingsFile {
    architecture: Option<Spanned<String>>,
    #[serde(default)]
    theme: ThemeName,
    #[serde(default)]
    copy_format: CopyFormat,
    mouse: Option<bool>,
    #[serde(default)]
    keys: BTreeMap<KeyPlace, BTreeMap<Action, Vec<Spanned<String>>>>,
}

/// A mistake in the settings file.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {message}")]
pub struct Mistake {
    place: String,
    message: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self::from_file(SettingsFile::default()).expect("the defaults have no mistake")
    }
}

impl Settings {
    pub fn path() -> Option<PathBuf> {
        folders::settings_file()
    }

    /// The defaults, if there is no file.
    pub fn load() -> Result<Self, Mistake> {
        let Some(path) = Self::path().filter(|path| path.exists()) else { return Ok(Self::default()) };
        let text = std::fs::File::open(&path).and_then(|file| crate::program::LineReader::new(file).rest(1 << 20));
        let text = text.map_err(|error| Mistake { place: path.display().to_string(), message: error.to_string() })?;
        Self::parse(&text).map_err(|(line, message)| Mistake { place: format!("{}:{line}", path.display()), message })
    }

    /// A mistake comes with its line.
    pub fn parse(text: &str) -> Result<Self, (usize, String)> {
        let line = |offset: usize| text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        let file = toml::from_str(text)
            .map_err(|error| (line(error.span().map_or(0, |span| span.start)), error.message().into()))?;
        Self::from_file(file).map_err(|(offset, message)| (line(offset), message))
    }

    fn from_file(file: SettingsFile) -> Result<Self, (usize, String)> {
        fn parse<T: std::str::FromStr<Err: ToString>>(text: &Spanned<String>) -> Result<T, (usize, String)> {
            text.get_ref().parse().map_err(|error: T::Err| (text.span().start, error.to_string()))
        }
        let mut changes = Vec::new();
        for (&place, actions) in &file.keys {
            for (&action, keys) in actions {
                changes.push((place, action, keys.iter().map(parse).collect::<Result<_, _>>()?));
            }
        }
        let colourless = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        Ok(Self {
            architecture: file.architecture.as_ref().map(parse).transpose()?,
            theme: if colourless { Theme::default() } else { file.theme.theme() },
            copy_format: file.copy_format,
            mouse: file.mouse.unwrap_or(true),
            keymap: Keymap::new(&changes),
        })
    }

    /// A settings file in which every default is a comment.
    pub fn template() -> String {
        let quoted = |names: Vec<&str>| names.iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(", ");
        let mut text = format!(
            "## What the browser opens on, as for --arch. Without it, the tab that was last chosen.\n\
             # architecture = \"all\"\n\n\
             ## {}\n# theme = \"terminal\"\n\n\
             ## What the copy key sends: {}\n# copy_format = \"words\"\n\n\
             ## With the mouse on, most terminals select text while Shift is held.\n# mouse = true\n\n\
             ## A list replaces an action's keys in that place; an empty one leaves it none.\n",
            quoted(ThemeName::VARIANTS.iter().map(Into::into).collect()),
            quoted(CopyFormat::VARIANTS.iter().map(Into::into).collect()),
        );
        for bindings in BINDINGS.chunk_by(|first, second| first.place == second.place) {
            let _ = write!(text, "\n# [keys.{}]\n", <&str>::from(bindings[0].place));
            for binding in bindings {
                let keys = quoted(binding.keys.split(' ').collect());
                let _ = writeln!(text, "# {} = [{keys}]  # {}", <&str>::from(binding.action), binding.description);
            }
        }
        text
    }
}
