//! The list of rows and which of them is selected. Only the rows on screen are looked at.

use super::query::{Answer, CodeRow, ListRow};
use super::welcome::Welcome;
use crate::compare::Change;
use crate::db::EntryId;
use crate::page::{Context, Page, Role, tag};
use crate::search::Hit;
use crate::tui::addresses::address_column;
use crate::tui::canvas::{Canvas, after, row};
use crate::tui::page_view::Subject;
use crate::tui::selection::Selection;
use ratatui::layout::{Margin, Rect};
use std::ops::Range;
use unicode_width::UnicodeWidthStr;

const NAME_COLUMNS: u16 = 28;
const TAG_COLUMNS: u16 = 10;
/// So many rows tell how wide pasted code is.
const SAMPLE_ROWS: usize = 32;

#[derive(Default)]
pub struct List {
    pub answer: Answer,
    pub selection: Selection,
    pub context: Context,
    pub welcome: Welcome,
    /// No row is selected, and the page is the welcome.
    pub is_welcoming: bool,
    /// The width that pasted code needs, with the border.
    pub code_columns: usize,
    /// Where the rows were last drawn, inside their border.
    pub area: Rect,
}

impl Subject for List {
    fn context(&self) -> Context {
        self.answer.context(self.context)
    }

    fn entry(&self) -> Option<EntryId> {
        if self.is_welcoming {
            return None;
        }
        if self.answer.rows.is_empty() { self.answer.elsewhere } else { self.answer.entry(self.selection.selected) }
    }

    fn page(&self, encoding: usize) -> Page {
        if self.is_welcoming {
            return self.welcome.page(self.context.scope);
        }
        self.answer.page(self.selection.selected, self.context, encoding)
    }

    fn plain_hit(&self) -> Option<Hit> {
        self.answer.plain_hit(self.selection.selected).filter(|_| !self.is_welcoming)
    }
}

impl List {
    /// Shows another answer, with the row of an entry selected if it has one.
    pub fn show(&mut self, answer: Answer, wanted: Option<EntryId>) {
        self.selection = Selection::default();
        let row = wanted.and_then(|entry| answer.row_of(entry, answer.context(self.context).scope));
        self.selection.selected = row.or_else(|| answer.pc_row()).unwrap_or(0);
        self.answer = answer;
        let sample = if self.answer.is_pasted() {
            self.code_rows(0..self.answer.rows.len().min(SAMPLE_ROWS))
        } else {
            Vec::new()
        };
        self.code_columns =
            sample.iter().flatten().map(|(start, row)| start.len() + row.text.width() + 4).max().unwrap_or(0);
    }

    /// For each row that is code, what stands before it and the code.
    fn code_rows(&self, rows: Range<usize>) -> Vec<Option<(String, CodeRow)>> {
        let code = |row: &ListRow| match *row {
            ListRow::Code { group, item } => Some(self.answer.code_row(group, item)),
            _ => None,
        };
        let rows: Vec<_> = self.answer.rows[rows].iter().map(code).collect();
        let place = |row: &Option<CodeRow>| row.as_ref().map_or((None, false), |row| (row.address, row.is_pc));
        let addresses = address_column(&rows.iter().map(place).collect::<Vec<_>>());
        let with_start = |(row, address): (Option<CodeRow>, String)| {
            let label = row.as_ref()?.label.as_ref().map(|label| format!("{label:8} ")).unwrap_or_default();
            Some((label + &address, row?))
        };
        rows.into_iter().zip(addresses).map(with_start).collect()
    }

    pub fn draw_notice(&self, canvas: &mut Canvas, area: Rect) {
        if let Some(notice) = &self.answer.notice {
            canvas.write_clipped(area.inner(Margin::new(1, 0)), notice, Role::Warning);
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let area = if area.is_empty() { area } else { canvas.frame(area, "", Role::Plain) };
        self.area = area;
        if self.answer.rows.is_empty() {
            canvas.write_clipped(
                after(area, 2),
                self.answer.problem.as_deref().unwrap_or("Nothing matches"),
                Role::Plain,
            );
        }
        let window = self.selection.window(area.height.into(), self.answer.rows.len());
        let code = self.code_rows(window.clone());
        for (line, index) in window.enumerate() {
            let (area, is_selected) = (row(area, line), index == self.selection.selected && !self.is_welcoming);
            let rest = canvas.write(area, if is_selected { "▶ " } else { "  " }, Role::Plain);
            match self.answer.rows[index] {
                ListRow::Entry(hit) => self.draw_hit(canvas, rest, hit),
                ListRow::Difference(index) => {
                    let difference = self.answer.differences[index];
                    let role = if difference.change <= Change::Narrowed { Role::Warning } else { Role::Code };
                    let name = canvas.write(rest, &format!("{:11}", <&str>::from(difference.change)), role);
                    let after_name = self.draw_name(canvas, name, &difference.entry.get().name);
                    let column = NAME_COLUMNS.max(name.width - after_name.width + 1);
                    canvas.write_clipped(after(name, column), &difference.to_string(), Role::Plain);
                }
                ListRow::Builtin(builtin) => canvas.write_clipped(rest, &builtin.name, Role::Code),
                ListRow::Value(index) => match self.answer.value_row(index) {
                    Ok((name, text)) => {
                        let rest = canvas.write(rest, &format!("{name}  "), Role::Code);
                        canvas.write_clipped(rest, &text, Role::Plain);
                    }
                    Err(problem) => canvas.write_clipped(rest, &problem, Role::Warning),
                },
                ListRow::Logic(_) => canvas.write_clipped(rest, self.answer.text(), Role::Plain),
                ListRow::BankZero(offset) => canvas.write_clipped(rest, &format!("c[0x0][{offset:#x}]"), Role::Plain),
                ListRow::Immediate(value) => {
                    canvas.write_clipped(rest, &format!("{value:#x} as an operand"), Role::Plain)
                }
                ListRow::Code { .. } => {
                    let Some((start, CodeRow { text, is_valid, is_too_soon, .. })) = &code[line] else { continue };
                    let rest = canvas.write(rest, start, Role::Code);
                    let rest = canvas.write(rest, if *is_too_soon { "! " } else { "" }, Role::Warning);
                    canvas.write_clipped(
                        rest,
                        text,
                        if *is_valid && !is_too_soon { Role::Plain } else { Role::Warning },
                    );
                }
            }
            if is_selected {
                canvas.select(area);
            }
        }
    }

    /// With the letters that the query matches. Gives what is left of the row.
    fn draw_name(&self, canvas: &mut Canvas, area: Rect, name: &str) -> Rect {
        let rest = canvas.write(area, name, Role::Plain);
        for run in self.answer.query.highlights(name).chunk_by(|left, right| left + 1 == *right) {
            canvas.write(after(area, run[0] as u16), &name[run[0]..][..run.len()], Role::Match);
        }
        rest
    }

    fn draw_hit(&self, canvas: &mut Canvas, area: Rect, Hit { entry: id, via }: Hit) {
        let (entry, scope) = (id.get(), self.context().scope);
        let mut rest = self.draw_name(canvas, area, &entry.name);
        if scope.generation().is_some() && !entry.targets.covers(scope.targets) {
            rest = canvas.write(rest, "*", Role::Warning);
        }
        if let Some(name) = via {
            return canvas.write_clipped(rest, &format!("  via {name}"), Role::Code);
        }
        let tag = tag(id, scope);
        // A long name pushes its tag along, and drops it if there is no room.
        let column = NAME_COLUMNS.min(area.width.saturating_sub(TAG_COLUMNS - 1)).max(area.width - rest.width + 1);
        if usize::from(after(area, column).width) >= tag.len() {
            canvas.write(after(area, column), tag, Role::Code);
        }
        if area.width >= NAME_COLUMNS + TAG_COLUMNS + 20 {
            canvas.write_clipped(
                after(area, (NAME_COLUMNS + TAG_COLUMNS).max(column + tag.len() as u16 + 1)),
                &entry.summary,
                Role::Plain,
            );
        }
    }
}
