//! What the painter writes, replayed in a terminal emulator.

use crate::pty::Session;
use crate::{PROGRAM, QUIET};
use isa_tui::tui::Painter;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier, Style};
use std::path::Path;
use unicode_width::UnicodeWidthStr;

/// The last two have the same bytes in another order.
const WORDS: [&str; 13] = [
    "a",
    "v_add_f32",
    " ",
    "             ",
    "漢",
    "加法運算",
    "x漢y字",
    "🙂",
    "─│",
    "…",
    "e\u{301}",
    "o\u{301}\u{302}\u{303}",
    "o\u{303}\u{302}\u{301}",
];

/// Draws over what is there, as overlays and selections do, with no regard for the halves of wide characters.
fn scribble(frame: &mut Buffer, random: &mut fastrand::Rng) {
    let (x, y) = (random.u16(..frame.area.width), random.u16(..frame.area.height));
    let colour = [Color::Reset, Color::Indexed(random.u8(..8)), Color::Indexed(random.u8(..))][random.usize(..3)];
    let modifiers = [Modifier::BOLD, Modifier::UNDERLINED, Modifier::REVERSED].into_iter();
    let style = Style::reset().fg(colour).add_modifier(modifiers.filter(|_| random.u8(..4) == 0).collect());
    let area = Rect::new(x, y, random.u16(..30), random.u16(..3)).intersection(frame.area);
    match random.u8(..8) {
        0 => frame.set_style(area, style),
        1 => area.positions().for_each(|place| frame[place].reset()),
        _ => frame.set_string(x, y, WORDS[random.usize(..WORDS.len())], style),
    }
}

#[track_caller]
fn assert_shows(screen: &vt100::Screen, frame: &Buffer, step: usize) {
    for y in 0..frame.area.height {
        let mut x = 0;
        while x < frame.area.width {
            let (wanted, shown) = (&frame[(x, y)], screen.cell(y, x).unwrap());
            let is_wide = wanted.symbol().width() == 2;
            let is_cut = is_wide && frame.cell((x + 1, y)).is_none_or(|next| next.symbol() != " ");
            let (symbol, modifiers) =
                if is_cut { (" ", Modifier::empty()) } else { (wanted.symbol(), wanted.modifier) };
            let place = format!("frame {step}, column {x}, row {y}");
            assert_eq!(if shown.has_contents() { shown.contents() } else { " " }, symbol, "{place}");
            assert!(!shown.is_wide_continuation(), "{place}");
            let marks = (modifiers.contains(Modifier::UNDERLINED), modifiers.contains(Modifier::REVERSED));
            assert_eq!((shown.underline(), shown.inverse()), marks, "{place}");
            // A bare space has no colour and no weight that could be seen.
            if symbol != " " || marks != (false, false) {
                let colour = if let Color::Indexed(index) = wanted.fg {
                    vt100::Color::Idx(index)
                } else {
                    vt100::Color::Default
                };
                assert_eq!((shown.fgcolor(), shown.bold()), (colour, modifiers.contains(Modifier::BOLD)), "{place}");
            }
            assert_eq!(shown.bgcolor(), vt100::Color::Default, "{place}");
            x += if is_wide && !is_cut { 2 } else { 1 };
        }
    }
}

#[test]
fn an_emulator_gets_every_frame_back() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut painter, mut emulator) = (Painter::new(true), vt100::Parser::default());
    let mut base = Buffer::default();
    for step in 0..6000 {
        if step % 100 == 0 {
            // What the last frame left on the screen stays there, for the painter to clear.
            let (columns, rows) = (random.u16(2..=emulator.screen().size().1.get()), random.u16(1..6));
            painter.reset((columns, rows));
            base = Buffer::empty(Rect::new(0, 0, columns, rows));
        }
        (0..random.u8(..6)).for_each(|_| scribble(&mut base, &mut random));
        // Some things cover the frame only once, and then what was beneath them has to come back.
        let mut frame = base.clone();
        (0..random.u8(..3)).for_each(|_| scribble(&mut frame, &mut random));
        let caret =
            random.bool().then(|| Position::new(random.u16(..frame.area.width), random.u16(..frame.area.height)));
        let output = painter.paint(|buffer| {
            buffer.clone_from(&frame);
            caret
        });
        emulator.process(output.as_bytes());
        let screen = emulator.screen();
        assert_shows(screen, &frame, step);
        let (row, column) = screen.cursor_position();
        assert_eq!((!screen.hide_cursor()).then_some(Position::new(column, row)), caret, "frame {step}");
    }
}

#[test]
fn a_menu_over_wide_characters_leaves_them_as_they_were() {
    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("comments.s");
    let comments = format!("; {0}\n;; {0}\n", "行列の積を計算する".repeat(4)).repeat(6);
    std::fs::write(&path, comments + "s_endpgm\n").unwrap();
    let mut session = Session::start(Path::new(PROGRAM), &["view", path.to_str().unwrap()], &[], (130, 30));
    session.wait_for("quit");
    session.settle(QUIET);
    let rows = |session: &Session| -> Vec<_> { session.text().lines().map(|row| row.trim_end().to_owned()).collect() };
    let before = rows(&session);
    session.send("p");
    session.wait_for("Kernels and labels");
    session.send("\x1b");
    session.wait_until("the screen as it was", |session| rows(session) == before);
}
