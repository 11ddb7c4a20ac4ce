//! Writes a frame as the difference from the last one.
//!
//! ratatui's own backend asks the terminal questions and spells every move and style in full. A slow link feels
//! each byte, so this sends short styles, relative moves and erased runs.

use crate::page::ascii;
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier};
use std::fmt::Write as _;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use unicode_width::UnicodeWidthStr;

/// Blanks the screen and puts the cursor home. It takes two steps, because GNU screen keeps a screen that is erased in
/// one in its scrollback.
pub const ERASE: &str = "\x1b[m\x1b[2H\x1b[J\x1b[H\x1b[K";
/// Beyond this, erasing is shorter than writing spaces.
const SHORT_RUN: usize = 8;
const SHOWN_ON_SPACE: Modifier = Modifier::UNDERLINED.union(Modifier::REVERSED);
const MODIFIERS: [(Modifier, &str); 3] =
    [(Modifier::BOLD, "1"), (Modifier::UNDERLINED, "4"), (Modifier::REVERSED, "7")];

/// What a cell looks like, in a form that is quick to compare.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Glyph {
    /// Its bytes are [`packed`].
    symbol: u32,
    colour: Color,
    modifiers: Modifier,
}

impl Glyph {
    const BLANK: Self = Self { symbol: b' ' as u32, colour: Color::Reset, modifiers: Modifier::empty() };
    /// A column that the wide character to its left covers.
    const TAIL: Self = Self { symbol: u32::MAX, ..Self::BLANK };

    fn new(symbol: u32, cell: &Cell) -> Self {
        match symbol == Self::BLANK.symbol && !cell.modifier.intersects(SHOWN_ON_SPACE) {
            true => Self::BLANK,
            false => Self { symbol, colour: cell.fg, modifiers: cell.modifier },
        }
    }

    /// What a terminal can show of a row. A wide character that is partly covered or cut off becomes a blank.
    fn of_row(cells: &[Cell], glyphs: &mut Vec<Self>) {
        glyphs.clear();
        let mut wide = Vec::new();
        glyphs.extend(cells.iter().enumerate().map(|(x, cell)| match *cell.symbol().as_bytes() {
            [byte] => Self::new(byte.into(), cell),
            // Box drawing is nearly all of the rest, and this spares it the look-up of its width.
            [0xe2, second @ (0x94 | 0x95), third] => Self::new(u32::from_be_bytes([0, 0xe2, second, third]), cell),
            ref bytes => {
                wide.extend((columns(cell) > 1).then_some(x));
                Self::new(packed(bytes), cell)
            }
        }));
        for x in wide {
            let tail = x + 1..x + columns(&cells[x]);
            match cells.get(tail.clone()) {
                Some(covered) if covered.iter().all(|cell| cell.symbol() == " ") => glyphs[tail].fill(Self::TAIL),
                _ => glyphs[x] = Self::BLANK,
            }
        }
    }
}

/// Up to four bytes as they are, and more as a hash that starts as no UTF-8 does.
fn packed(bytes: &[u8]) -> u32 {
    if bytes.len() > 4 {
        return 0xf800_0000 | BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes) as u32 >> 6;
    }
    bytes.iter().fold(0, |symbol, &byte| symbol << 8 | u32::from(byte))
}

fn columns(cell: &Cell) -> usize {
    if cell.symbol().len() == 1 { 1 } else { cell.symbol().width().max(1) }
}

pub struct Painter {
    unicode: bool,
    shown: Vec<Glyph>,
    /// Blank between frames.
    frame: Buffer,
    out: String,
    /// `None` when it is not known.
    cursor: Option<Position>,
    cursor_is_shown: bool,
    style: (Color, Modifier),
}

impl Painter {
    pub fn new(unicode: bool) -> Self {
        Self {
            unicode,
            shown: Vec::new(),
            frame: Buffer::default(),
            out: String::new(),
            cursor: None,
            cursor_is_shown: true,
            style: Default::default(),
        }
    }

    /// Makes the next frame a whole one, of so many columns and rows.
    pub fn reset(&mut self, (columns, rows): (u16, u16)) {
        self.frame.resize(Rect::new(0, 0, columns, rows));
        self.shown = vec![Glyph::BLANK; self.frame.content.len()];
        self.out = format!("{ERASE}\x1b[?25h");
        (self.cursor, self.cursor_is_shown, self.style) = (None, true, Default::default());
    }

    /// Gives what has to be sent to the terminal. `draw` gives the place of the text cursor, if there is one.
    pub fn paint(&mut self, draw: impl FnOnce(&mut Buffer) -> Option<Position>) -> String {
        let (mut frame, mut shown) = (std::mem::take(&mut self.frame), std::mem::take(&mut self.shown));
        let caret = draw(&mut frame);
        let (width, mut new) = (usize::from(frame.area.width).max(1), Vec::new());
        for (y, (old, cells)) in (0..).zip(shown.chunks_mut(width).zip(frame.content.chunks(width))) {
            Glyph::of_row(cells, &mut new);
            self.row(y, old, &new, cells);
            old.copy_from_slice(&new);
        }
        if let Some(caret) = caret {
            self.move_to(caret);
        }
        if std::mem::replace(&mut self.cursor_is_shown, caret.is_some()) != caret.is_some() {
            self.out.push_str(if caret.is_some() { "\x1b[?25h" } else { "\x1b[?25l" });
        }
        frame.reset();
        (self.frame, self.shown) = (frame, shown);
        std::mem::take(&mut self.out)
    }

    fn row(&mut self, y: u16, old: &[Glyph], new: &[Glyph], cells: &[Cell]) {
        let differs = |x: usize| old[x] != new[x];
        let mut x = 0;
        while let Some(same) = old[x..].iter().zip(&new[x..]).position(|(old, new)| old != new) {
            let start = x + same;
            // Writing over a few unchanged cells is shorter than moving past them.
            let bridged = same <= 3
                && self.cursor == Some(Position::new(x as u16, y))
                && new[x..start].iter().all(|&glyph| self.suits(glyph) && glyph.symbol < 0x80);
            x = if bridged { x } else { start };
            self.move_to(Position::new(x as u16, y));
            let blanks = new[x..].iter().take_while(|&&glyph| glyph == Glyph::BLANK).count();
            let stale = (x..x + blanks).rfind(|&x| differs(x)).map_or(0, |last| last + 1 - x);
            self.suit(new[x]);
            if stale > SHORT_RUN {
                let _ = write!(self.out, "\x1b[{stale}X");
                x += blanks;
            } else {
                let cell = if new[x] == Glyph::BLANK { &Cell::EMPTY } else { &cells[x] };
                // Terminals disagree on the width of a symbol that has several characters.
                let is_certain = new[x].symbol < 0x80 || cell.symbol().chars().count() == 1;
                x += self.cell(cell);
                self.cursor = (is_certain && x < new.len()).then(|| Position::new(x as u16, y));
            }
        }
    }

    /// Writes a cell, and gives the number of columns that it takes.
    fn cell(&mut self, cell: &Cell) -> usize {
        let columns = columns(cell);
        match cell.symbol().chars().next() {
            Some(first) if !self.unicode || first == '\u{a0}' => {
                self.out.extend(std::iter::repeat_n(ascii(first), columns))
            }
            _ => self.out.push_str(cell.symbol()),
        }
        columns
    }

    fn move_to(&mut self, place: Position) {
        let _ = match self.cursor.replace(place) {
            Some(cursor) if cursor == place => Ok(()),
            Some(cursor) if cursor.y == place.y && cursor.x < place.x => {
                write!(self.out, "\x1b[{}C", place.x - cursor.x)
            }
            _ => write!(self.out, "\x1b[{};{}H", place.y + 1, place.x + 1),
        };
    }

    /// Whether the glyph looks right in the present style.
    fn suits(&self, glyph: Glyph) -> bool {
        self.style == (glyph.colour, glyph.modifiers)
            || (glyph == Glyph::BLANK && !self.style.1.intersects(SHOWN_ON_SPACE))
    }

    fn suit(&mut self, glyph: Glyph) {
        if self.suits(glyph) {
            return;
        }
        let (mut colour, mut modifiers) = std::mem::replace(&mut self.style, (glyph.colour, glyph.modifiers));
        self.out.push_str("\x1b[");
        if !glyph.modifiers.contains(modifiers) || (glyph.colour == Color::Reset && colour != Color::Reset) {
            (colour, modifiers) = Default::default();
            self.out.push_str(if self.style == Default::default() { ";" } else { "0;" });
        }
        let added = MODIFIERS.iter().filter(|(modifier, _)| (glyph.modifiers - modifiers).contains(*modifier));
        self.out.extend(added.flat_map(|(_, code)| [code, ";"]));
        let _ = match glyph.colour {
            same if same == colour => Ok(()),
            Color::Indexed(index @ 0..8) => write!(self.out, "3{index};"),
            Color::Indexed(index) => write!(self.out, "38;5;{index};"),
            _ => Ok(()),
        };
        self.out.truncate(self.out.trim_end_matches(';').len());
        self.out.push('m');
    }
}
