//! The themes of `assets/themes/`.

use crate::page::Theme;
use anstyle::{Ansi256Color, Color};
use serde::Deserialize;

#[derive(Clone, Copy, Default, Deserialize, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ThemeName {
    #[default]
    Terminal,
    Dark,
    Light,
    ColourBlind,
}

/// Colours are numbers of the 256-colour palette, which more terminals have than true colour.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ThemePalette {
    heading: u8,
    code: u8,
    link: u8,
    warning: u8,
    matched: u8,
    keyword: u8,
    number: u8,
    register: u8,
    comment: u8,
    fields: Vec<u8>,
}

impl ThemeName {
    pub fn theme(self) -> Theme {
        let text = match self {
            Self::Terminal => return Theme::terminal(),
            Self::Dark => include_str!("../../assets/themes/dark.toml"),
            Self::Light => include_str!("../../assets/themes/light.toml"),
            Self::ColourBlind => include_str!("../../assets/themes/colour_blind.toml"),
        };
        let palette: ThemePalette = toml::from_str(text).expect("a test loads every theme");
        let colour = |index| Color::from(Ansi256Color(index));
        Theme {
            heading: Some(colour(palette.heading)),
            code: Some(colour(palette.code)),
            link: Some(colour(palette.link)),
            warning: Some(colour(palette.warning)),
            matched: Some(colour(palette.matched)),
            keyword: Some(colour(palette.keyword)),
            number: Some(colour(palette.number)),
            register: Some(colour(palette.register)),
            comment: Some(colour(palette.comment)),
            fields: palette.fields.into_iter().map(colour).collect(),
        }
    }
}
