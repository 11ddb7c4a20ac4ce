//! Writes styled text on a frame, and cuts areas out of it.

use crate::page::{Role, Span, Theme};
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Margin, Rect};
use ratatui::style::{Color, Modifier, Style};
use std::ops::Range;
use std::sync::LazyLock;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// A cell is several times as quick to copy from here as to make of a character.
static PRINTABLE: LazyLock<Vec<Cell>> = LazyLock::new(|| (' '..='~').map(Cell::from).collect());

/// A buffer to write styled text on.
pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: &'a Theme,
    /// Whether code is highlighted.
    pub highlights: bool,
}

impl Canvas<'_> {
    fn style(&self, role: Role) -> Style {
        let style = self.theme.style(role);
        let has = |effect| style.get_effects().contains(effect);
        let mut modifiers = Modifier::empty();
        modifiers.set(Modifier::BOLD, has(anstyle::Effects::BOLD));
        modifiers.set(Modifier::UNDERLINED, has(anstyle::Effects::UNDERLINE));
        modifiers.set(Modifier::REVERSED, has(anstyle::Effects::INVERT));
        let colour = match style.get_fg_color() {
            Some(anstyle::Color::Ansi(colour)) => Color::Indexed(colour as u8),
            Some(anstyle::Color::Ansi256(colour)) => Color::Indexed(colour.0),
            _ => Color::Reset,
        };
        Style::new().fg(colour).add_modifier(modifiers)
    }

    /// Writes on the first row of an area, and gives what is left of that row.
    pub fn write(&mut self, area: Rect, text: &str, role: Role) -> Rect {
        let area = area.intersection(self.buffer.area);
        if area.is_empty() {
            return area;
        }
        let (style, start) = (self.style(role), self.buffer.index_of(area.x, area.y));
        // Finding graphemes would take a fifth of a key's time, and nearly all text has none of several characters.
        let is_narrow = |letter: char| matches!(letter, ' '..='~' | '─'..='╿') || letter.width() == Some(1);
        let end = if text.chars().all(is_narrow) {
            let cells = self.buffer.content[start..][..area.width.into()].iter_mut();
            area.x + cells.zip(text.chars()).map(|(cell, letter)| set(cell, letter, style)).count() as u16
        } else {
            self.buffer.set_stringn(area.x, area.y, text, area.width.into(), style).0
        };
        Rect { x: end, width: area.right() - end, ..area }
    }

    pub fn spans(&mut self, area: Rect, spans: &[Span]) -> Rect {
        spans.iter().fold(area, |rest, span| self.write(rest, &span.text, span.role))
    }

    /// Writes at the end of a row if there is room, and gives what is left before it.
    pub fn write_right(&mut self, area: Rect, text: &str, role: Role) -> Rect {
        let Some(width) = area.width.checked_sub(text.width() as u16) else { return area };
        self.write(Rect { x: area.x + width, width: area.width - width, ..area }, text, role);
        Rect { width, ..area }
    }

    /// Ends with an ellipsis if it does not fit.
    pub fn write_clipped(&mut self, area: Rect, text: &str, role: Role) {
        self.write(area, text, role);
        if text.width() > area.width.into() {
            self.write_right(area, "…", role);
        }
    }

    /// Draws a border with a title, and gives the room inside it.
    pub fn frame(&mut self, area: Rect, title: &str, role: Role) -> Rect {
        // Rendering a `Block` would also style every cell inside it.
        let rule = "─".repeat(area.width.saturating_sub(2).into());
        let last = usize::from(area.height).saturating_sub(1);
        for line in (1..last).map(|index| row(area, index)).filter(|line| !line.is_empty()) {
            for x in [line.x, line.right() - 1] {
                self.buffer.cell_mut((x, line.y)).into_iter().for_each(|cell| *cell = const { Cell::new("│") });
            }
        }
        self.write(row(area, last), &format!("└{rule}┘"), Role::Plain);
        self.write(area, &format!("┌{rule}┐"), Role::Plain);
        if !title.is_empty() {
            self.write(area.inner(Margin::new(1, 0)), &format!(" {title} "), role);
        }
        area.inner(Margin::new(1, 1))
    }

    /// Marks some bytes of a text that was written at the start of an area.
    pub fn emphasise(&mut self, area: Rect, text: &str, bytes: Range<usize>, modifier: Modifier) {
        let rest = after(area, text[..bytes.start].width() as u16);
        let marked = Rect { width: rest.width.min(text[bytes].width() as u16), ..rest };
        self.buffer.set_style(marked, Style::new().add_modifier(modifier));
    }

    pub fn clear(&mut self, area: Rect) {
        area.intersection(self.buffer.area).positions().for_each(|place| self.buffer[place].reset());
    }

    /// Reverse video, without the colours, which reverse would turn into backgrounds.
    pub fn select(&mut self, area: Rect) {
        self.buffer.set_style(area, Style::new().fg(Color::Reset).add_modifier(Modifier::REVERSED));
    }
}

fn set(cell: &mut Cell, letter: char, style: Style) {
    let (modifier, place) = (cell.modifier | style.add_modifier, (letter as usize).wrapping_sub(' ' as usize));
    match letter {
        ' '..='~' => *cell = PRINTABLE[place].clone(),
        '─' => *cell = const { Cell::new("─") },
        _ => _ = cell.set_char(letter),
    }
    (cell.fg, cell.modifier) = (style.fg.unwrap_or_default(), modifier);
}

pub fn row(area: Rect, index: usize) -> Rect {
    Rect { y: area.y.saturating_add(index as u16), height: 1, ..area }.intersection(area)
}

/// The middle of an area, no wider than prose can be read in.
pub fn centred(area: Rect) -> Rect {
    const WIDEST: u16 = 96;
    area.inner(Margin::new(area.width.saturating_sub(WIDEST) / 2, 0))
}

/// An area without its first columns.
pub fn after(area: Rect, columns: u16) -> Rect {
    let columns = columns.min(area.width);
    Rect { x: area.x + columns, width: area.width - columns, ..area }
}

/// The first `columns` of an area, and the rest.
pub fn split_columns(area: Rect, columns: u16) -> (Rect, Rect) {
    (Rect { width: columns.min(area.width), ..area }, after(area, columns))
}

/// The first `rows` of an area, and the rest.
pub fn split_rows(area: Rect, rows: u16) -> (Rect, Rect) {
    let rows = rows.min(area.height);
    (Rect { height: rows, ..area }, Rect { y: area.y + rows, height: area.height - rows, ..area })
}
