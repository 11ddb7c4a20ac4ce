//! The pages that the next key likely asks for, which are made between keys.

use super::list::List;
use crate::page::Context;
use crate::search::Hit;
use crate::tui::page_view::{PageView, Subject};
use crate::tui::pane::Pane;

/// After a letter, the reader moves to one of so many rows below the first, or the next letter lifts it to the top.
const RUNNERS_UP: usize = 3;

#[derive(Default)]
pub struct Upcoming {
    /// The row that is made first comes last.
    wanted: Vec<usize>,
    ready: Vec<PreparedPage>,
}

struct PreparedPage {
    row: usize,
    /// With this, it also serves the next query's list.
    made_of: Option<(Hit, Context)>,
    pane: Pane,
}

impl Upcoming {
    pub fn after_query(list: &List) -> Self {
        let rows = (1..=RUNNERS_UP).rev().map(|below| list.selection.selected + below);
        let wanted = rows.filter(|&row| !list.is_welcoming && list.answer.plain_hit(row).is_some()).collect();
        Self { wanted, ready: Vec::new() }
    }

    /// A reader who has moved by one row likely does so again.
    pub fn after_move(list: &List, rows: isize) -> Self {
        let next = (rows.abs() == 1).then(|| list.selection.selected.saturating_add_signed(rows));
        Self { wanted: Vec::from_iter(next), ready: Vec::new() }
    }

    /// Makes one page, and says whether more are wanted.
    pub fn work(&mut self, list: &List, view: &PageView) -> bool {
        if let Some(row) = self.wanted.pop()
            && let Some(pane) = view.prepare(|| list.answer.page(row, list.context, 0))
        {
            let made_of = list.answer.plain_hit(row).map(|hit| (hit, list.context()));
            self.ready.push(PreparedPage { row, made_of, pane });
        }
        !self.wanted.is_empty()
    }

    /// The page of the selected row, if the list is the one that it was made for.
    pub fn take_by_row(&mut self, list: &List) -> Option<Pane> {
        self.take(|page| page.row == list.selection.selected && !list.is_welcoming)
    }

    /// The page of the selected row of another list.
    pub fn take_by_hit(&mut self, list: &List) -> Option<Pane> {
        let wanted = (list.plain_hit()?, list.context());
        self.take(|page| page.made_of == Some(wanted))
    }

    fn take(&mut self, fits: impl Fn(&PreparedPage) -> bool) -> Option<Pane> {
        Some(self.ready.swap_remove(self.ready.iter().position(fits)?).pane)
    }
}
