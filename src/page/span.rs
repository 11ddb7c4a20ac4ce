//! Styled text, from which every page is made.

use crate::db::EntryId;
use std::borrow::Cow;
use unicode_width::UnicodeWidthStr;

pub type Spans = Vec<Span>;
pub(super) type TableRow = Vec<Spans>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub text: Cow<'static, str>,
    pub role: Role,
    pub anchor: Option<Anchor>,
}

/// What a span stands for, to a reader who points at it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Entry(EntryId),
    /// An example of what can be typed.
    Query(&'static str),
    /// One of the page's encodings.
    Encoding(usize),
    /// A bit of the diagram.
    Bit(u16),
    /// The label of the field that starts at this bit.
    Field(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Strong,
    Heading,
    /// Names and values within prose.
    Code,
    Link,
    Warning,
    /// The one of several that is chosen.
    Chosen,
    /// Letters that the query matched.
    Match,
    /// An operand and its field, by its place among the operands.
    Field(u8),
    Keyword,
    Number,
    Register,
    Comment,
}

impl Span {
    pub fn new(text: impl Into<Cow<'static, str>>, role: Role) -> Self {
        Self { text: text.into(), role, anchor: None }
    }

    pub fn plain(text: impl Into<Cow<'static, str>>) -> Self {
        Self::new(text, Role::Plain)
    }

    pub fn link(text: impl Into<Cow<'static, str>>, entry: EntryId) -> Self {
        Self::new(text, Role::Link).leading_to(Some(Anchor::Entry(entry)))
    }

    /// Its columns. Nearly all text is ASCII, which needs no table.
    pub fn width(&self) -> usize {
        if self.text.is_ascii() { self.text.len() } else { self.text.width() }
    }

    pub fn leading_to(self, anchor: Option<Anchor>) -> Self {
        Self { anchor, ..self }
    }
}

/// Prose, in which `backticks` mark code.
pub(super) fn prose(text: &str) -> Spans {
    let roles = [Role::Plain, Role::Code].into_iter().cycle();
    text.split('`').zip(roles).map(|(text, role)| Span::new(text.to_owned(), role)).collect()
}

/// A table cell or a paragraph of one plain span.
pub(super) fn plain(text: impl Into<Cow<'static, str>>) -> Spans {
    vec![Span::plain(text)]
}

pub(super) fn blanks(columns: usize) -> Span {
    const SPACES: &str = "                                ";
    SPACES.get(..columns).map_or_else(|| Span::plain(" ".repeat(columns)), Span::plain)
}

/// A clause with a capital letter and a full stop.
pub(super) fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

pub(super) fn spaced(spans: impl IntoIterator<Item = Span>) -> Spans {
    spans.into_iter().flat_map(|span| [Span::plain("  "), span]).skip(1).collect()
}
