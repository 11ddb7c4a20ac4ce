//! A listing and the two lines above it. Only the lines on screen are looked at.

use super::{Canvas, after, row};
use crate::input::Parts;
use crate::listing::{Change, Evidence, Listing, Register, Statement};
use crate::nvidia::sass::Control;
use crate::page::{Language, PageLine, Role, Span};
use crate::tui::viewer::{Question, Viewer};
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::{Modifier, Style};
use std::ops::Range;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

const TAB_COLUMNS: usize = 8;
/// No terminal shows more of a line.
const WIDEST: usize = 512;
const REMEMBERED_LINES: usize = 1024;
const CONTROL_HEADING: &str = "wait   rd wr stall";

impl Viewer {
    /// The file and its targets, and then the kernel or what is being typed. Gives the place of the text cursor.
    pub(super) fn draw_header(&self, canvas: &mut Canvas, first: Rect, second: Rect) -> Option<Position> {
        let (listing, [first, second]) = (self.listing(), [first, second].map(|area| area.inner(Margin::new(1, 0))));
        let (targets, evidence) = listing.targets_at(self.line());
        let read_for = targets.representative().map_or("", |target| target.name());
        let about = match evidence {
            _ if listing.first_instruction().is_none() => "no instructions".into(),
            Evidence::Chosen | Evidence::Stated => self.file.id.clone().unwrap_or(targets.to_string()),
            Evidence::Fit if targets.len() == 1 => format!("fits {targets}"),
            Evidence::Fit => format!("read for {read_for}; fits {targets}"),
            Evidence::Nearest => format!("read for {read_for}; no target has it all"),
        };
        let name = self.file.name.rsplit(['/', '\\']).next().unwrap_or_default();
        let rest = canvas.write(first, &format!("{name}  "), Role::Strong);
        let rest =
            self.port.map_or(rest, |to| canvas.write_right(rest, &format!("  checked against {to}"), Role::Warning));
        canvas.write_clipped(rest, &about, Role::Code);

        let count = listing.text.line_count();
        let rest = canvas.write_right(second, &format!("  {}/{count}", count.min(self.line() + 1)), Role::Plain);
        match &self.typing {
            Some((Question::Search, prompt)) => canvas.prompt(rest, "/", prompt),
            Some((Question::Place, prompt)) => canvas.prompt(rest, "Line, address, label or +offset: ", prompt),
            None => {
                let title = listing.kernel_at(self.line()).map(|(kernel, _)| kernel.title());
                canvas.write_clipped(rest, &title.unwrap_or_default(), Role::Heading);
                None
            }
        }
    }

    /// Gives the room inside its frame.
    pub(super) fn draw_lines(&mut self, canvas: &mut Canvas, frame: Rect, highlights: bool) -> Rect {
        let area = if frame.is_empty() { frame } else { canvas.frame(frame, "", Role::Plain) };
        let window = self.cursor.window(area.height.into(), self.file.listing.text.line_count());
        if self.highlighted.len() > REMEMBERED_LINES {
            self.highlighted.clear();
        }
        let own: Vec<_> =
            self.with_statement(|_, statement| Some(Register::all_in(statement.text).collect())).unwrap_or_default();
        let listing = &self.file.listing;
        let barriers = listing.barriers(listing.owner(self.line()));
        let controls: Vec<_> = window.clone().map(|line| listing.sass_words(line)?.control()).collect();
        let (has_controls, digits) =
            (controls.iter().any(Option::is_some), listing.text.line_count().to_string().len());
        if has_controls {
            canvas.write(after(frame.inner(Margin::new(1, 0)), digits as u16 + 4), CONTROL_HEADING, Role::Strong);
        }

        for ((place, number), control) in window.enumerate().zip(controls) {
            let (area, is_selected) = (row(area, place), number == self.cursor.selected);
            let written = listing.text.line(number);
            let statements = listing.statements(number, &Parts::of(&written));
            let finding =
                statements.iter().filter_map(|statement| listing.finding(number, statement, self.port?)).min();
            let barrier = barriers.iter().find(|barrier| barrier.setters.contains(&number));
            let mark = match (finding.as_ref().map(|finding| finding.change), barrier) {
                (Some(Change::Missing), _) => "x".into(),
                (Some(Change::Redefined), _) => "!".into(),
                (Some(Change::Renamed), _) => "~".into(),
                (None, barrier) => barrier.map_or(" ".into(), |barrier| barrier.number.to_string()),
            };
            let mut rest = canvas.write(
                area,
                &format!("{}{:digits$}", if is_selected { '▶' } else { ' ' }, number + 1),
                Role::Plain,
            );
            rest = canvas.write(rest, &format!(" {mark} "), Role::Warning);
            if has_controls {
                rest = canvas.write(
                    rest,
                    &format!("{:1$} ", control.map(column).unwrap_or_default(), CONTROL_HEADING.len() - 3),
                    Role::Code,
                );
            }

            let text = shown(listing, number, &written, &statements);
            let line = || PageLine { spans: vec![Span::plain(text.clone())], language: Some(Language::Assembly) };
            match &finding {
                Some(finding) => {
                    let after_code = canvas.write(rest, text.split(" //").next().unwrap_or_default(), Role::Warning);
                    canvas.write_clipped(after_code, &format!("  {}", finding.message), Role::Plain);
                }
                None if highlights => {
                    _ = canvas
                        .spans(rest, self.highlighted.entry(number).or_insert_with(|| line().highlighted().into()))
                }
                None => _ = canvas.write(rest, &text, Role::Plain),
            }
            if is_selected {
                canvas.select(area);
                continue;
            }
            let uses = Register::all_in(&text)
                .filter(|(_, used)| !statements.is_empty() && own.iter().any(|(_, own)| used.overlaps(own)));
            uses.for_each(|(bytes, _)| canvas.emphasise(rest, &text, bytes, Modifier::BOLD | Modifier::UNDERLINED));
            let (lower, wanted) = (text.to_ascii_lowercase(), self.searched.to_ascii_lowercase());
            let matches = lower.match_indices(&wanted).take_while(|_| !wanted.is_empty());
            matches
                .for_each(|(start, _)| canvas.emphasise(rest, &text, start..start + wanted.len(), Modifier::REVERSED));
        }
        area
    }
}

impl Canvas<'_> {
    /// Marks some bytes of a text that was written at the start of an area.
    fn emphasise(&mut self, area: Rect, text: &str, bytes: Range<usize>, modifier: Modifier) {
        let rest = after(area, text[..bytes.start].width() as u16);
        let marked = Rect { width: rest.width.min(text[bytes].width() as u16), ..rest };
        self.buffer.set_style(marked, Style::new().add_modifier(modifier));
    }
}

/// Such as `--2--- -  0  7`.
fn column(control: Control) -> String {
    let digit = |number: u8| char::from(b'0' + number);
    let waits: String =
        (0..6).map(|number| if control.wait_mask >> number & 1 == 1 { digit(number) } else { '-' }).collect();
    let [read, write] = [control.read_barrier, control.write_barrier].map(|barrier| barrier.map_or('-', digit));
    format!("{waits} {read}  {write}  {}", control.stall)
}

/// Code loses the padding that tools put in it, which would push it off screen. Any other line keeps its columns.
fn shown(listing: &Listing, number: usize, text: &str, statements: &[Statement]) -> String {
    let is_code = !statements.is_empty() || listing.owner(number) != number;
    let (mut shown, mut columns) = (String::new(), 0);
    for character in text.chars().take(4 * WIDEST) {
        let spaces = match character {
            ' ' | '\t' if is_code && shown.ends_with("  ") => 0,
            '\t' if is_code => 2 - usize::from(!shown.is_empty()),
            '\t' => TAB_COLUMNS - columns % TAB_COLUMNS,
            _ => {
                shown.push(character);
                columns += character.width().unwrap_or(0);
                0
            }
        };
        shown.extend(std::iter::repeat_n(' ', spaces));
        columns += spaces;
        if columns >= WIDEST {
            break;
        }
    }
    shown
}
