//! The screen that looks things up: tabs, a query, the list that answers it, and the selected row's page.

mod list;
mod query;
mod tabs;
mod upcoming;
mod welcome;

use super::canvas::{Canvas, split_columns, split_rows};
use super::environment::Environment;
use super::leftovers;
use super::overlay::{Matching, Menu, MenuItem};
use super::page_view::{PAGE_COLUMNS, PageView};
use super::prompt::{Prompt, Typed};
use super::screen::Screen;
use super::selection::distance;
use super::view::{Gesture, Pick, Reply, View};
use crate::db::{EntryId, Scope};
use crate::page::{Context, Role};
use crate::settings::{Action, KeyPlace, Memory};
use list::List;
use query::{Answer, Arrival, Pasted};
use ratatui::layout::{Margin, Position, Rect};
use tabs::{Tabs, chip_label, next_generation, within};
use upcoming::Upcoming;
use welcome::Welcome;

/// Narrower than this, the list goes above the page.
const SIDE_BY_SIDE_COLUMNS: u16 = 104;

pub struct Browser {
    tabs: Tabs,
    query: Prompt,
    pasted: Option<Pasted>,
    list: List,
    /// The query or the targets have changed since the list was made.
    is_list_stale: bool,
    /// What was selected before a change of tab, to select again wherever it exists.
    followed: Option<EntryId>,
    upcoming: Upcoming,
    page: PageView,
    body: Rect,
}

impl Browser {
    pub fn new(context: Context, environment: &Environment) -> Self {
        Self {
            tabs: Tabs::new(context.scope),
            query: Prompt::default(),
            pasted: None,
            list: List { context, welcome: Welcome::new(environment), is_welcoming: true, ..List::default() },
            is_list_stale: true,
            followed: None,
            upcoming: Upcoming::default(),
            page: PageView::default(),
            body: Rect::ZERO,
        }
    }

    fn scope(&self) -> Scope {
        self.list.context.scope
    }

    fn set_query(&mut self, text: &str) {
        self.query = Prompt::new(text);
        self.query_changed();
    }

    fn query_changed(&mut self) {
        (self.pasted, self.followed, self.is_list_stale) = (None, None, true);
        self.list.is_welcoming = self.query.text().is_empty();
        self.page.reset();
    }

    fn paste(&mut self, text: &str, environment: &mut Environment) -> Reply {
        match Arrival::of(text) {
            Arrival::Words(words) => {
                self.query.paste(&words);
                self.query_changed();
            }
            Arrival::Code(pasted) => {
                self.set_query("");
                (self.pasted, self.list.is_welcoming) = (Some(pasted), false);
            }
            Arrival::Refused(reason) => environment.say(format!("Not pasted: {reason}")),
        }
        Reply::Done
    }

    fn change_scope(&mut self, scope: Scope) {
        let row = self.list.selection.selected;
        if self.followed.is_none() && (row > 0 || !self.query.text().is_empty()) {
            self.followed = self.list.answer.entry(row);
        }
        (self.list.context.scope, self.is_list_stale) = (scope, true);
        self.tabs.note(scope);
        self.page.retarget();
    }

    fn move_by(&mut self, rows: isize) {
        // The welcome stands above the first row of an empty query.
        let is_empty = self.query.text().is_empty() && self.pasted.is_none();
        let rows = if self.list.is_welcoming && rows > 0 { rows - 1 } else { rows };
        self.list.is_welcoming = is_empty && rows < 0 && self.list.selection.selected == 0;
        self.list.selection.move_by(rows, self.list.answer.rows.len());
        self.followed = None;
        self.page.reset();
        if let Some(pane) = self.upcoming.take_by_row(&self.list) {
            self.page.swap_in(pane, &self.list);
        }
        self.settle();
        leftovers::replace(&mut self.upcoming, Upcoming::after_move(&self.list, rows));
    }

    fn act_in_list(&mut self, action: Action, environment: &mut Environment) -> Reply {
        match (distance(action, self.list.area.height.max(1) as isize), action) {
            (Some(rows), _) => self.move_by(rows),
            (_, Action::Confirm) if self.list.is_welcoming => self.page.enter_at_link(),
            (_, Action::Confirm) if self.page.enter() => self.remember_query(&mut environment.memory),
            (_, Action::Cancel) => self.set_query(""),
            _ => return Reply::Ignored,
        }
        Reply::Done
    }

    /// The actions that hold wherever the focus is.
    fn act_on_browser(&mut self, action: Action, environment: &mut Environment) -> Reply {
        let scope = self.scope();
        match action {
            Action::NextFamily | Action::PreviousFamily => {
                self.change_scope(self.tabs.next_family(scope, action == Action::NextFamily))
            }
            Action::NextGeneration | Action::PreviousGeneration => {
                self.change_scope(next_generation(scope, action == Action::NextGeneration))
            }
            Action::ToggleWave => {
                self.list.context.options.wave = Some(environment.announce_other_wave(self.list.context.options));
                self.change_scope(scope);
            }
            Action::NextKind => self.set_query(&query::with_next_kind(self.query.text())),
            Action::PickTarget => {
                let pick = |target| Pick::Targets(Scope::chip(target).targets);
                return Reply::open(Menu::targets("Pick a GPU", Scope::default(), scope.targets, pick));
            }
            Action::Diff => {
                return Reply::open(Menu::targets("List what differs on", scope, scope.targets, Pick::Diff));
            }
            Action::Try => {
                let code =
                    self.list.answer.code_around(self.list.selection.selected).filter(|_| !self.list.is_welcoming);
                return self.page.try_out(code, environment);
            }
            Action::Recall => return Reply::open(recall(&environment.memory, scope)),
            _ => return Reply::Ignored,
        }
        Reply::Done
    }

    /// Nothing of worth is lost if this fails, so it fails quietly.
    fn remember_query(&self, memory: &mut Memory) {
        let query = self.query.text().trim();
        if !query.is_empty() && memory.queries().first().is_none_or(|last| last != query) {
            let _ = memory.add_query(query);
        }
    }

    /// Gives the areas of the list and the page. When they are stacked, the page takes both while it has the focus.
    fn split_body(&self) -> (Rect, Rect) {
        let body = self.body;
        if let Some(areas) = self.page.whole_window(body) {
            return areas;
        }
        let (spare, code) = (body.width.saturating_sub(PAGE_COLUMNS), self.list.code_columns.min(1000) as u16);
        if body.width < SIDE_BY_SIDE_COLUMNS || spare < code {
            // A line of code leaves its page the rows that it does not need.
            let needed =
                if self.list.answer.is_code() { self.list.answer.rows.len().min(1000) as u16 + 2 } else { u16::MAX };
            return split_rows(body, if self.page.has_focus() { 0 } else { (body.height / 3).min(needed).max(3) });
        }
        // Either the summaries have room, or the page gets it.
        let width = if body.width >= 150 { spare - 11 } else { (spare - 1).min(42) };
        split_columns(body, width.min((u32::from(body.width) * 11 / 20) as u16).max(code))
    }

    fn draw_query(&self, canvas: &mut Canvas, area: Rect) -> Option<Position> {
        let count = self.list.answer.rows.len();
        let place = if self.list.is_welcoming { 0 } else { count.min(self.list.selection.selected + 1) };
        let mut rest = canvas.write_right(area, &format!("  {place}/{count}"), Role::Plain);
        let named = self.list.answer.gpu.map(|gpu| chip_label(gpu).unwrap_or(gpu.to_string()));
        if let Some(chip) = named.or_else(|| chip_label(self.scope()))
            && chip.len() + self.query.text().len() + 4 < rest.width.into()
        {
            rest = canvas.write_right(rest, &chip, Role::Strong);
        }
        let cursor = self.query.draw(canvas, rest, "> ");
        if let Some(Pasted { lines, .. }) = self.pasted {
            let label = format!("[{lines} pasted line{}]", if lines == 1 { "" } else { "s" });
            canvas.write(rest.inner(Margin::new(2, 0)), &label, Role::Code);
            return None;
        }
        if self.page.has_focus() { None } else { cursor }
    }
}

impl View for Browser {
    fn place(&self) -> KeyPlace {
        self.page.place().unwrap_or(if self.query.text().is_empty() { KeyPlace::EmptyQuery } else { KeyPlace::List })
    }

    fn offers(&self, action: Action) -> bool {
        match action {
            Action::Diff => self.scope().vendors() != Scope::default().targets,
            _ => self.page.offers(action),
        }
    }

    fn act(&mut self, action: Action, environment: &mut Environment) -> Reply {
        let reply = if self.page.has_focus() { Reply::Ignored } else { self.act_in_list(action, environment) };
        let reply = reply.or_else(|| self.page.act(action, environment));
        if action == Action::Bookmark {
            self.list.welcome.bookmarks = environment.memory.bookmarks().into();
        }
        reply.or_else(|| self.act_on_browser(action, environment))
    }

    fn write(&mut self, typed: Typed, environment: &mut Environment) -> Reply {
        self.page.write(typed).or_else(|| match typed {
            Typed::Paste(text) => self.paste(text, environment),
            Typed::Edit(_) if self.page.has_focus() => Reply::Ignored,
            Typed::Edit(_) => {
                if self.query.write(typed) || (typed == Typed::BACKSPACE && self.pasted.is_some()) {
                    self.query_changed();
                }
                Reply::Done
            }
        })
    }

    fn point(&mut self, gesture: Gesture, at: Position, environment: &mut Environment) -> Reply {
        match (gesture, self.tabs.clicked(at, self.scope())) {
            (Gesture::Click, Some(scope)) => self.change_scope(scope),
            _ if !self.list.area.contains(at) => return self.page.point(gesture, at, environment),
            (Gesture::Click, None) => {
                self.list.is_welcoming = false;
                self.move_by(self.list.selection.distance_to(at.y - self.list.area.y))
            }
            (Gesture::Wheel(direction), _) => self.move_by(direction),
        }
        Reply::Done
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect, environment: &Environment) -> Option<Position> {
        let (tabs, rest) = split_rows(area, self.page.leaves_header().into());
        let (query, rest) = split_rows(rest, self.page.leaves_header().into());
        let (notice, body) = split_rows(rest, self.list.answer.notice.is_some().into());
        self.body = body;
        let (list, page) = self.split_body();
        self.tabs.draw(canvas, tabs, self.scope());
        self.list.draw_notice(canvas, notice);
        self.list.draw(canvas, list);
        self.page.draw(canvas, page, environment);
        let query = query.inner(Margin::new(1, 0));
        match self.page.editor() {
            Some(editor) => editor.draw(canvas, query),
            None => self.draw_query(canvas, query),
        }
    }
}

impl Screen for Browser {
    fn settle(&mut self) {
        if std::mem::take(&mut self.is_list_stale) {
            let answer = match &self.pasted {
                Some(pasted) => Answer::of_paste(pasted, self.list.context),
                None => Answer::of_query(self.query.text(), self.list.context),
            };
            self.list.show(answer, self.followed);
            if let Some(pane) = self.upcoming.take_by_hit(&self.list) {
                self.page.swap_in(pane, &self.list);
            }
            leftovers::replace(&mut self.upcoming, Upcoming::after_query(&self.list));
        } else if self.page.is_stale() {
            leftovers::replace(&mut self.upcoming, Upcoming::default());
        }
        self.page.settle(&self.list);
    }

    fn page_view(&self) -> &PageView {
        &self.page
    }

    fn body(&self) -> Rect {
        self.body
    }

    fn pick(&mut self, pick: Pick, environment: &mut Environment) -> Reply {
        match pick {
            Pick::Targets(targets) => self.change_scope(within(self.scope(), targets)),
            Pick::Diff(target) => self.set_query(&query::with_diff(self.query.text(), target)),
            Pick::Query(query) => self.set_query(&query),
            other => return self.page.pick(other, environment),
        }
        Reply::Done
    }

    fn work(&mut self) -> bool {
        self.upcoming.work(&self.list, &self.page)
    }

    fn remember(&self, memory: &mut Memory) {
        self.remember_query(memory);
        if self.tabs.has_changed {
            let _ = memory.set_tab(self.scope());
        }
    }
}

fn recall(memory: &Memory, scope: Scope) -> Menu {
    let bookmarks = memory.bookmarks().iter().filter_map(|bookmark| bookmark.entry(scope)).map(|entry| MenuItem {
        label: format!("* {}", entry.get().name),
        detail: entry.get().summary.to_string(),
        pick: Pick::Entry(entry),
    });
    let query = |query: &String| MenuItem {
        label: Prompt::new(query).text().into(),
        detail: String::new(),
        pick: Pick::Query(query.clone()),
    };
    Menu::new(
        "Bookmarks and recent queries",
        bookmarks.chain(memory.queries().iter().map(query)).collect(),
        None,
        Matching::Together,
    )
}
