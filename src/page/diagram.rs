//! Draws labelled fields, a word to a row, with bit 31 on the left.
//!
//! Every bit has two columns, so the words line up. Fixed bits stand on a double line, unknown ones on question marks,
//! and unused ones are dots.

use super::fields::{field_role, value_text};
use super::{Anchor, Role, Span, Spans};
use crate::bits::{BitKind, FieldValue};
use std::borrow::Cow;

pub const WIDTH: usize = 65;

/// A row of cells that can be written in any order.
type Strip = Vec<(char, Role, Option<Anchor>)>;

pub fn draw(fields: &[FieldValue], width: usize) -> Vec<Spans> {
    let words = fields.chunk_by(|low, high| low.low / 32 == high.low / 32);
    words.flat_map(|word| draw_word(word, width.max(WIDTH))).map(|row| spans(&row)).collect()
}

/// The fields that are in use, from the lowest bit up, each with its value.
pub fn folded(fields: &[FieldValue]) -> Spans {
    let is_used = |field: &&FieldValue| !field.name.is_empty() && (field.value != 0 || field.piece.is_some());
    let label = |field: &FieldValue| {
        Span::new(format!("{}={}", field.name, value_text(field)), field_role(field))
            .leading_to(Some(Anchor::Field(field.low)))
    };
    let labels = fields.iter().filter(is_used).flat_map(|field| [Span::plain(" "), label(field)]);
    [Span::plain("Folded:")].into_iter().chain(labels).collect()
}

/// The column of a bit's digit.
fn column(bit: u16) -> usize {
    WIDTH - 2 - 2 * usize::from(bit % 32)
}

fn blank_strip() -> Strip {
    Strip::with_capacity(WIDTH)
}

fn write(row: &mut Strip, start: usize, text: &str, role: Role, anchor: Option<Anchor>) {
    for (character, column) in text.chars().zip(start..) {
        if column >= row.len() {
            row.resize(column + 1, (' ', Role::Plain, None));
        }
        row[column] = (character, role, anchor);
    }
}

fn draw_word(fields: &[FieldValue], width: usize) -> Vec<Strip> {
    let (mut top, mut digits, mut bottom) = (blank_strip(), blank_strip(), blank_strip());
    let line = |row: &mut Strip, start, text: &str| write(row, start, text, Role::Plain, None);
    // A value of less than a word starts further right.
    let edge = fields.iter().map(|field| column(field.high()) - 1).min().unwrap_or(0);
    line(&mut top, edge, &format!("┌{}┐", "─".repeat(WIDTH - 2 - edge)));
    line(&mut digits, WIDTH - 1, "│");
    line(&mut bottom, edge, &format!("└{}┘", "─".repeat(WIDTH - 2 - edge)));
    for field in fields {
        let (left, right) = (column(field.high()), column(field.low));
        line(&mut digits, left - 1, "│");
        if left > edge + 1 {
            line(&mut top, left - 1, "┬");
            line(&mut bottom, left - 1, "┴");
        }
        let (high, low, room) = (field.high().to_string(), field.low.to_string(), right - left + 1);
        if high.len() + low.len() < room {
            line(&mut top, left, &high);
        }
        if low.len() <= room {
            line(&mut top, right + 1 - low.len(), &low);
        }
        for (bit, kind) in (field.low..).zip(&field.kinds) {
            let digit = if field.value >> (bit - field.low) & 1 == 1 { "1" } else { "0" };
            let (digit, role) = match kind {
                BitKind::Fixed => (digit, Role::Strong),
                BitKind::Variable => (digit, field_role(field)),
                BitKind::Unused => (if digit == "0" { "·" } else { digit }, Role::Plain),
                BitKind::Unknown => (digit, Role::Plain),
                BitKind::Stray => (digit, Role::Warning),
            };
            write(&mut digits, column(bit), digit, role, Some(Anchor::Bit(bit)));
            // So that a field's digits are one run of colour.
            if bit > field.low {
                write(&mut digits, column(bit) + 1, " ", role, None);
            }
            if *kind == BitKind::Fixed {
                line(&mut bottom, column(bit), if bit > field.low { "══" } else { "═" });
            }
            if *kind == BitKind::Unknown {
                line(&mut bottom, column(bit), "?");
            }
        }
    }
    [top, digits, bottom].into_iter().chain(labels(fields, width)).collect()
}

/// A label stands under its field if it fits. The others reach to the right or to the left of a leader line, each
/// on the first row where it crosses no other.
fn labels(fields: &[FieldValue], width: usize) -> Vec<Strip> {
    let named = fields.iter().filter(|field| !field.name.is_empty());
    let mut waiting: Vec<_> = named.map(|field| (field, label(field))).collect();
    let mut rows = Vec::new();
    while !waiting.is_empty() {
        let mut row = blank_strip();
        waiting.iter().for_each(|(field, _)| write(&mut row, middle(field), "│", field_role(field), None));
        let mut place = |(field, label): &(&FieldValue, String), start: fn(usize, usize) -> Option<usize>| {
            let Some(start) = start(middle(field), label.len()).filter(|start| start + label.len() <= width) else {
                return false;
            };
            let mut around = row.iter().enumerate().take(start + label.len() + 1).skip(start.saturating_sub(1));
            let is_free = around.all(|(column, cell)| cell.0 == ' ' || column == middle(field));
            if is_free {
                write(&mut row, start, label, field_role(field), Some(Anchor::Field(field.low)));
            }
            is_free
        };
        let fits_inside = |(field, label): &(&FieldValue, String)| label.len() <= room(field);
        waiting.retain(|field| !(fits_inside(field) && place(field, |middle, length| Some(middle - length / 2))));
        waiting.retain(|field| !place(field, |middle, _| Some(middle)));
        waiting.retain(|field| !place(field, |middle, length| (middle + 1).checked_sub(length)));
        waiting.retain(|field| !place(field, |middle, length| middle.checked_sub(length / 2)));
        // Where leaders hem every label in, the first gives way.
        if !row.iter().any(|cell| cell.2.is_some()) {
            let (field, label) = waiting.remove(0);
            write(&mut row, middle(field), &label, field_role(field), Some(Anchor::Field(field.low)));
        }
        rows.push(row);
    }
    rows
}

fn room(field: &FieldValue) -> usize {
    2 * usize::from(field.width()) - 1
}

fn middle(field: &FieldValue) -> usize {
    column(field.high()) + room(field) / 2
}

/// The field's name, with its opcode or its meaning if there is room.
fn label(field: &FieldValue) -> String {
    let is_opcode = matches!(field.name, "OP" | "OPX" | "OPY") && field.kinds[0] == BitKind::Fixed;
    let name = match field.name.strip_prefix("SRC").and_then(|rest| rest.split_once('_')) {
        // SDWA and DPP have a crowd of these: SRC0_NEG becomes NEG0.
        Some((source, what)) => format!("{what}{source}"),
        None if field.name == "ENCODING" && room(field) < field.name.len() => "ENC".into(),
        None => field.name.into(),
    };
    let full = format!("{name} {}", if is_opcode { field.value.to_string() } else { field.meaning.clone() });
    if full.len() <= room(field) { full.trim_end().into() } else { name }
}

fn spans(row: &Strip) -> Spans {
    let runs = row.chunk_by(|left, right| (left.1, left.2) == (right.1, right.2));
    let text = |run: &[(char, _, _)]| match run {
        // Most runs are a bit or the gap after it.
        [('0', ..)] => Cow::from("0"),
        [('1', ..)] => "1".into(),
        [(' ', ..)] => " ".into(),
        [('·', ..)] => "·".into(),
        _ => run.iter().map(|cell| cell.0).collect(),
    };
    runs.map(|run| Span::new(text(run), run[0].1).leading_to(run[0].2)).collect()
}
