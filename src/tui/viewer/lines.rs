//! Draws a listing. Only the lines on screen are looked at.

use super::document::Document;
use crate::input::Parts;
use crate::listing::{Change, Evidence, Listing, Register, Statement};
use crate::nvidia::sass::Control;
use crate::page::{Language, PageLine, Role, Span, Spans};
use crate::tui::canvas::{Canvas, after, row};
use ratatui::layout::{Margin, Rect};
use ratatui::style::Modifier;
use std::collections::HashMap;
use unicode_width::UnicodeWidthChar;

const TAB_COLUMNS: usize = 8;
/// No terminal shows more of a line.
const WIDEST: usize = 512;
const REMEMBERED_LINES: usize = 1024;
const CONTROL_HEADING: &str = "wait   rd wr stall";

/// Says which targets the cursor's line is read for, and why.
pub fn targets_label(document: &Document) -> String {
    let listing = document.listing();
    let (targets, evidence) = listing.targets_at(document.line());
    let read_for = targets.representative().map_or("", |target| target.name());
    match evidence {
        _ if listing.first_instruction().is_none() => "no instructions".into(),
        Evidence::Chosen | Evidence::Stated => document.file.id.clone().unwrap_or(targets.to_string()),
        Evidence::Fit if targets.len() == 1 => format!("fits {targets}"),
        Evidence::Fit => format!("read for {read_for}; fits {targets}"),
        Evidence::Nearest => format!("read for {read_for}; no target has it all"),
    }
}

#[derive(Default)]
pub struct ListingPane {
    /// Where the lines were last drawn, inside their border.
    pub area: Rect,
    /// The texts that were on screen lately, highlighted.
    highlighted: HashMap<String, Spans>,
}

impl ListingPane {
    /// What was `searched` for is marked wherever it occurs.
    pub fn draw(&mut self, canvas: &mut Canvas, frame: Rect, document: &mut Document, searched: &str) {
        let area = if frame.is_empty() { frame } else { canvas.frame(frame, "", Role::Plain) };
        let window = document.cursor.window(area.height.into(), document.file.listing.text.line_count());
        if self.highlighted.len() > REMEMBERED_LINES {
            self.highlighted.clear();
        }
        let own: Vec<_> = document
            .with_statement(|_, statement| Some(Register::all_in(statement.text).collect()))
            .unwrap_or_default();
        let listing = &document.file.listing;
        let barriers = listing.barriers(listing.owner(document.line()));
        let controls: Vec<_> = window.clone().map(|line| listing.sass_words(line)?.control()).collect();
        let (has_controls, digits) =
            (controls.iter().any(Option::is_some), listing.text.line_count().to_string().len());
        if has_controls {
            canvas.write(after(frame.inner(Margin::new(1, 0)), digits as u16 + 4), CONTROL_HEADING, Role::Strong);
        }

        for ((place, number), control) in window.enumerate().zip(controls) {
            let (area, is_selected) = (row(area, place), number == document.cursor.selected);
            let written = listing.text.line(number);
            let statements = listing.statements(number, &Parts::of(&written));
            let finding =
                statements.iter().filter_map(|statement| listing.finding(number, statement, document.port?)).min();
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
                None if canvas.highlights => {
                    _ = canvas.spans(
                        rest,
                        self.highlighted.entry(text.clone()).or_insert_with(|| line().highlighted().into()),
                    )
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
            let (lower, wanted) = (text.to_ascii_lowercase(), searched.to_ascii_lowercase());
            let matches = lower.match_indices(&wanted).take_while(|_| !wanted.is_empty());
            matches
                .for_each(|(start, _)| canvas.emphasise(rest, &text, start..start + wanted.len(), Modifier::REVERSED));
        }
        self.area = area;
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
