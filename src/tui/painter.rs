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
const USUAL_BYTES: usize = 1 << 13;
const DEFAULT_COLOUR: u16 = 256;
const SHOWN_ON_SPACE: Modifier = Modifier::UNDERLINED.union(Modifier::REVERSED);
const MODIFIERS: [(Modifier, &str); 3] =
    [(Modifier::BOLD, "1"), (Modifier::UNDERLINED, "4"), (Modifier::REVERSED, "7")];

/// What a cell looks like, in a form that is quick to compare.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Glyph {
    /// Its bytes are [`packed`].
    symbol: u32,
    pen: Pen,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Pen {
    /// One of the 256 indexed colours, or [`DEFAULT_COLOUR`].
    colour: u16,
    modifiers: Modifier,
}

impl Pen {
    const PLAIN: Self = Self { colour: DEFAULT_COLOUR, modifiers: Modifier::empty() };

    fn of(cell: &Cell) -> Self {
        let colour = if let Color::Indexed(index) = cell.fg { index.into() } else { DEFAULT_COLOUR };
        Self { colour, modifiers: cell.modifier }
    }
}

impl Glyph {
    const BLANK: Self = Self { symbol: b' ' as u32, pen: Pen::PLAIN };
    /// A column that the wide character to its left covers.
    const TAIL: Self = Self { symbol: u32::MAX, ..Self::BLANK };

    fn new(symbol: u32, cell: &Cell) -> Self {
        match symbol == Self::BLANK.symbol && !cell.modifier.intersects(SHOWN_ON_SPACE) {
            true => Self::BLANK,
            false => Self { symbol, pen: Pen::of(cell) },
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
    frame: Buffer,
    is_frame_blank: bool,
    out: String,
    /// `None` when it is not known.
    cursor: Option<Position>,
    cursor_is_shown: bool,
    pen: Pen,
}

impl Painter {
    pub fn new(unicode: bool) -> Self {
        Self {
            unicode,
            shown: Vec::new(),
            frame: Buffer::default(),
            is_frame_blank: true,
            out: String::new(),
            cursor: None,
            cursor_is_shown: true,
            pen: Pen::PLAIN,
        }
    }

    /// Makes the next frame a whole one, of so many columns and rows.
    pub fn reset(&mut self, (columns, rows): (u16, u16)) {
        self.frame.resize(Rect::new(0, 0, columns, rows));
        self.shown = vec![Glyph::BLANK; self.frame.content.len()];
        self.out = format!("{ERASE}\x1b[?25h");
        (self.cursor, self.cursor_is_shown, self.pen) = (None, true, Pen::PLAIN);
    }

    /// Gives what has to be sent to the terminal. `draw` gives the place of the text cursor, if there is one.
    pub fn paint(&mut self, draw: impl FnOnce(&mut Buffer) -> Option<Position>) -> String {
        self.get_ready();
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
        (self.frame, self.shown, self.is_frame_blank) = (frame, shown, false);
        std::mem::take(&mut self.out)
    }

    /// Does what it can of the next frame's work, so that no key has to wait for that.
    pub fn get_ready(&mut self) {
        if !std::mem::replace(&mut self.is_frame_blank, true) {
            self.frame.reset();
            self.out.reserve(USUAL_BYTES);
        }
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
                continue;
            }
            let columns = 1 + new[x + 1..].iter().take_while(|&&glyph| glyph == Glyph::TAIL).count();
            let is_certain = match u8::try_from(new[x].symbol) {
                Ok(byte) => self.symbol(char::from(byte).encode_utf8(&mut [0; 2]), columns),
                Err(_) => self.symbol(cells[x].symbol(), columns),
            };
            x += columns;
            self.cursor = (is_certain && x < new.len()).then(|| Position::new(x as u16, y));
        }
    }

    /// Says whether the cursor's place is known afterwards, for terminals disagree on the width of several characters.
    fn symbol(&mut self, symbol: &str, columns: usize) -> bool {
        let mut letters = symbol.chars();
        let first = letters.next().unwrap_or(' ');
        if self.unicode && first != '\u{a0}' {
            self.out.push(first);
            self.out.extend(letters.clone());
        } else {
            self.out.extend(std::iter::repeat_n(ascii(first), columns));
        }
        letters.next().is_none()
    }

    fn move_to(&mut self, place: Position) {
        let _ = match self.cursor.replace(place) {
            Some(cursor) if cursor == place => Ok(()),
            Some(cursor) if cursor.y == place.y && cursor.x + 1 == place.x => self.out.write_str("\x1b[C"),
            Some(cursor) if cursor.y == place.y && cursor.x < place.x => {
                write!(self.out, "\x1b[{}C", place.x - cursor.x)
            }
            _ => write!(self.out, "\x1b[{};{}H", place.y + 1, place.x + 1),
        };
    }

    /// Whether the glyph looks right with the present pen.
    fn suits(&self, glyph: Glyph) -> bool {
        self.pen == glyph.pen || (glyph == Glyph::BLANK && !self.pen.modifiers.intersects(SHOWN_ON_SPACE))
    }

    fn suit(&mut self, glyph: Glyph) {
        if self.suits(glyph) {
            return;
        }
        let (mut old, new) = (std::mem::replace(&mut self.pen, glyph.pen), glyph.pen);
        self.out.push_str("\x1b[");
        if !new.modifiers.contains(old.modifiers) || (new.colour == DEFAULT_COLOUR && old.colour != DEFAULT_COLOUR) {
            old = Pen::PLAIN;
            self.out.push_str(if new == Pen::PLAIN { ";" } else { "0;" });
        }
        let added = MODIFIERS.iter().filter(|(modifier, _)| (new.modifiers - old.modifiers).contains(*modifier));
        self.out.extend(added.flat_map(|(_, code)| [code, ";"]));
        let _ = match new.colour {
            same if same == old.colour => Ok(()),
            index @ 0..8 => write!(self.out, "3{index};"),
            index => write!(self.out, "38;5;{index};"),
        };
        self.out.truncate(self.out.trim_end_matches(';').len());
        self.out.push('m');
    }
}
