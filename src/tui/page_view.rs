//! The page beside a screen's rows, with the trail of links that led to it, and all that can be done to a page.

use super::canvas::{Canvas, split_rows};
use super::edited::Edited;
use super::editor::Editor;
use super::environment::Environment;
use super::leftovers;
use super::overlay::{MatrixView, Menu, OccupancyView, TriedCode, TryView, comparison_menu, variant_menu};
use super::pane::Pane;
use super::prompt::Typed;
use super::selection::{cycle, distance};
use super::view::{Effect, Gesture, Pick, Reply, WHEEL_LINES};
use crate::db::{EntryId, Kind, Scope, TargetId, TargetSet};
use crate::page::{Anchor, Context, CopyFormat, Page, Role, encoding_labels};
use crate::search::Hit;
use crate::settings::{Action, Bookmark, KeyPlace};
use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;
use std::cell::OnceCell;

/// A diagram, its padding and its border.
pub const PAGE_COLUMNS: u16 = 69;

/// The selected row of a screen, whose page is shown until a link leads away from it.
pub trait Subject {
    fn context(&self) -> Context;

    /// The entry that it is, or is an instance of.
    fn entry(&self) -> Option<EntryId>;

    fn page(&self, encoding: usize) -> Page;

    /// The search hit that it is, if its page depends on nothing else but the context.
    fn plain_hit(&self) -> Option<Hit> {
        None
    }
}

#[derive(Default)]
enum Focus {
    #[default]
    Rows,
    Page,
    Editor(Box<Editor>),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Stale {
    Nothing,
    /// The page changes, and stays scrolled as it is.
    Content,
    #[default]
    Page,
}

#[derive(Default)]
pub struct PageView {
    pane: Pane,
    focus: Focus,
    /// The pages that links have led to, each with how far the one before it was scrolled.
    trail: Vec<(EntryId, usize)>,
    ahead: Vec<EntryId>,
    encoding: usize,
    /// The target whose bits every page shows below its own.
    stacked: Option<TargetId>,
    /// Diagrams take one line.
    is_folded: bool,
    /// Whichever has the focus, the page or the screen's rows, hides the other.
    is_alone: bool,
    stale: Stale,
    /// The entry whose page is shown.
    entry: Option<EntryId>,
    context: Context,
    /// What the page was made of, if it is a hit's own. The best hit often stays while its name is typed.
    made_of: Option<(Hit, Context)>,
    /// Finding out may take a run, so it is done once for a page.
    can_try: OnceCell<bool>,
    /// Where the page was last drawn, inside its border.
    area: Rect,
}

impl PageView {
    pub fn page(&self) -> &Page {
        &self.pane.page
    }

    pub fn editor(&self) -> Option<&Editor> {
        match &self.focus {
            Focus::Editor(editor) => Some(editor),
            Focus::Rows | Focus::Page => None,
        }
    }

    pub fn problem(&self) -> Option<&str> {
        self.editor()?.problem()
    }

    /// Whose keys apply; `None` while the screen's rows have the focus.
    pub fn place(&self) -> Option<KeyPlace> {
        match &self.focus {
            Focus::Rows => None,
            // A page that is about to be made again loses its chosen link.
            Focus::Page if self.pane.link.is_some() && !self.is_stale() => Some(KeyPlace::Link),
            Focus::Page => Some(KeyPlace::Page),
            Focus::Editor(editor) => Some(editor.place()),
        }
    }

    pub fn has_focus(&self) -> bool {
        !matches!(self.focus, Focus::Rows)
    }

    /// Whether an action is worth a hint on this page.
    pub fn offers(&self, action: Action) -> bool {
        let page = self.page();
        match action {
            Action::Confirm => !page.sections.is_empty(),
            Action::NextEncoding | Action::PreviousEncoding => page.has_other_encodings(),
            Action::NextLink => self.pane.has_links(),
            Action::Edit => Edited::of(page).is_some(),
            Action::Try => {
                let can_try =
                    |probes| self.entry.is_some_and(|entry| page.can_be_tried(entry, self.context_of(entry), probes));
                // A run for each row would slow the moves in a list by half.
                if self.has_focus() { *self.can_try.get_or_init(|| can_try(true)) } else { can_try(false) }
            }
            Action::Fold => page.has_diagram(),
            Action::Stack => {
                self.stacked.is_some() || page.packed.is_some() || (page.bits.is_some() && self.entry.is_some())
            }
            Action::Copy | Action::CopyMenu => page.bits.is_some() || !page.syntax.is_empty(),
            Action::ShowLayout => page.matrices.as_ref().is_some_and(|matrices| matrices.variant().is_ok()),
            Action::PickVariant => page.matrices.as_ref().is_some_and(|matrices| matrices.products().len() > 1),
            Action::CompareMatrices => page.matrices.is_some(),
            Action::Occupancy => page.workload.is_some(),
            _ => true,
        }
    }

    /// The areas of the screen's rows and of the page, if one of them is to have the whole window.
    pub fn whole_window(&self, body: Rect) -> Option<(Rect, Rect)> {
        self.is_alone.then(|| split_rows(body, if self.has_focus() { 0 } else { body.height }))
    }

    /// Whether the screen keeps its first two rows. The editor needs them for its prompt.
    pub fn leaves_header(&self) -> bool {
        !(self.is_alone && matches!(self.focus, Focus::Page))
    }

    pub fn is_stale(&self) -> bool {
        self.stale != Stale::Nothing
    }

    /// Takes the focus, unless there is no page to read. Says whether it did.
    pub fn enter(&mut self) -> bool {
        let has_page = !self.page().sections.is_empty();
        if has_page {
            self.focus = Focus::Page;
        }
        has_page
    }

    /// Takes the focus, and chooses the first link.
    pub fn enter_at_link(&mut self) {
        self.enter();
        self.pane.next_link(true);
    }

    /// Another row is the subject: forgets what belonged to the last, and gives the focus back to the rows.
    pub fn reset(&mut self) {
        self.trail.clear();
        self.ahead.clear();
        (self.encoding, self.focus, self.stale) = (0, Focus::Rows, Stale::Page);
    }

    /// The same page is wanted for other targets or options, for which edited bits may not hold.
    pub fn retarget(&mut self) {
        if self.editor().is_some() {
            self.focus = Focus::Page;
        }
        (self.encoding, self.stale) = (0, Stale::Page);
    }

    /// The page is to be made again, and to stay scrolled as it is.
    pub fn refresh(&mut self) {
        self.stale = self.stale.max(Stale::Content);
    }

    /// Makes the page, if it is stale.
    pub fn settle(&mut self, subject: &impl Subject) {
        let made_of = self.made_of;
        if self.is_stale() {
            self.note(subject);
        }
        let is_alike = self.pane.is_untouched() && self.page().is_folded == self.is_folded;
        let is_kept = made_of.is_some() && made_of == self.made_of && is_alike;
        match std::mem::replace(&mut self.stale, Stale::Nothing) {
            Stale::Nothing => {}
            Stale::Content => self.pane.replace(self.folded(self.make(subject))),
            Stale::Page if is_kept => {}
            Stale::Page => {
                let pane = Pane::new(self.folded(self.make(subject)));
                leftovers::replace(&mut self.pane, pane);
            }
        }
        if matches!(self.focus, Focus::Page) {
            self.pane.lay_out_whole();
        }
        self.pane.fit(self.area.width.into(), self.area.height.into());
    }

    /// Lays out a row's page before it is needed; `None` where a row's own page is not what would be shown.
    pub fn prepare(&self, page: impl FnOnce() -> Page) -> Option<Pane> {
        let mut pane = Pane::new(self.folded(self.stacked.is_none().then(page)?));
        pane.fit(self.area.width.into(), self.area.height.into());
        pane.warm_up();
        Some(pane)
    }

    /// Shows what was prepared for the row that has just become the subject, unless pages are shown otherwise by now.
    pub fn swap_in(&mut self, prepared: Pane, subject: &impl Subject) {
        if self.shows_own_page() && prepared.page.is_folded == self.is_folded {
            self.note(subject);
            leftovers::replace(&mut self.pane, prepared);
            self.stale = Stale::Nothing;
        }
    }

    /// Whether the page is the subject's as it first appears.
    fn shows_own_page(&self) -> bool {
        self.trail.is_empty() && self.encoding == 0 && self.stacked.is_none() && self.editor().is_none()
    }

    fn note(&mut self, subject: &impl Subject) {
        (self.context, self.can_try) = (subject.context(), OnceCell::new());
        let linked = self.trail.last().map(|&(entry, _)| entry.counterpart(self.context.scope).unwrap_or(entry));
        self.entry = linked.or_else(|| subject.entry());
        self.made_of = subject.plain_hit().filter(|_| self.shows_own_page()).map(|hit| (hit, self.context));
    }

    /// A link can lead out of the tab.
    fn context_of(&self, entry: EntryId) -> Context {
        if self.context.scope.has(entry) { self.context } else { Context { scope: Scope::default(), ..self.context } }
    }

    /// The editor cannot do without the diagram.
    fn folded(&self, page: Page) -> Page {
        Page { is_folded: self.is_folded && self.editor().is_none(), ..page }
    }

    fn make(&self, subject: &impl Subject) -> Page {
        let of_entry = |entry| Page::entry(entry, self.context_of(entry), self.encoding);
        let can_stack = |entry: EntryId, target| {
            let has_bits = entry.key().kind == Kind::Instruction || !entry.packings().is_empty();
            has_bits && Scope::from(*entry.key().targets).vendors().contains(target)
        };
        match (self.editor(), self.entry, self.stacked) {
            (Some(editor), ..) => editor.page(self.context),
            (_, Some(entry), Some(target)) if can_stack(entry, target) => {
                let mut page = of_entry(entry);
                page.stack(entry, self.context_of(entry), self.encoding, TargetSet::from(target).into());
                // The stacked bits are an example's, but the layout is still that of the selected line.
                if page.matrices.is_some() && self.trail.is_empty() {
                    page.matrices = subject.page(self.encoding).matrices;
                }
                page
            }
            (_, Some(entry), _) if !self.trail.is_empty() => of_entry(entry),
            _ => subject.page(self.encoding),
        }
    }

    pub fn act(&mut self, action: Action, environment: &mut Environment) -> Reply {
        let reply = match self.focus {
            Focus::Rows => Reply::Ignored,
            Focus::Page => self.navigate(action),
            Focus::Editor(_) => self.act_in_editor(action),
        };
        reply.or_else(|| self.act_on_page(action, environment))
    }

    fn navigate(&mut self, action: Action) -> Reply {
        match action {
            Action::LinkAbove | Action::LinkBelow => self.pane.link_across_lines(action == Action::LinkBelow),
            Action::NextLink | Action::PreviousLink => self.pane.next_link(action == Action::NextLink),
            Action::Cancel if self.pane.link.is_some() => self.pane.link = None,
            Action::Cancel if self.trail.is_empty() => self.focus = Focus::Rows,
            Action::Cancel | Action::Back => self.go_back(),
            Action::Confirm => match self.pane.chosen_anchor() {
                Some(Anchor::Entry(entry)) => self.follow(entry),
                Some(Anchor::Query(query)) => return Reply::Picked(Pick::Query(query.into())),
                _ => {}
            },
            Action::Forward => self.ahead.pop().into_iter().for_each(|entry| self.go_to(entry)),
            _ => match distance(action, self.pane.stride()) {
                Some(lines) => self.pane.scroll(lines),
                None => return Reply::Ignored,
            },
        }
        Reply::Done
    }

    fn follow(&mut self, entry: EntryId) {
        self.ahead.clear();
        self.go_to(entry);
    }

    fn go_to(&mut self, entry: EntryId) {
        self.trail.push((entry, self.pane.top));
        (self.encoding, self.focus, self.stale) = (0, Focus::Page, Stale::Page);
    }

    fn go_back(&mut self) {
        if let Some((entry, top)) = self.trail.pop() {
            self.ahead.push(entry);
            self.pane.top = top;
            self.show_encoding(0);
        }
    }

    fn act_in_editor(&mut self, action: Action) -> Reply {
        let Focus::Editor(editor) = &mut self.focus else { return Reply::Ignored };
        if editor.act(action) {
            self.refresh();
        } else if action == Action::Cancel {
            // The page keeps the edited bits, so that they can still be read and copied.
            self.focus = Focus::Page;
        } else {
            return Reply::Ignored;
        }
        Reply::Done
    }

    /// The actions that hold wherever the focus is.
    fn act_on_page(&mut self, action: Action, environment: &mut Environment) -> Reply {
        match action {
            Action::NextEncoding | Action::PreviousEncoding => {
                let labels = self.entry.map(|entry| encoding_labels(entry, self.context_of(entry).scope));
                let count = labels.map_or(1, |labels| labels.len().max(1));
                self.show_encoding(cycle(self.encoding.min(count - 1), count, action == Action::NextEncoding));
            }
            Action::Search => self.focus = Focus::Rows,
            Action::WholeWindow => self.is_alone = !self.is_alone,
            Action::Fold if !self.offers(action) => environment.say("This page has no diagram to fold"),
            Action::Stack if !self.offers(action) => environment.say("This page has no bits to stack"),
            Action::PickVariant => match self.page().matrices.as_ref().filter(|_| self.offers(action)) {
                Some(matrices) => return Reply::open(variant_menu(matrices, None)),
                None => environment.say("This page has no variants to pick from"),
            },
            Action::CompareMatrices => match comparison_menu(self.page(), self.context) {
                Ok(menu) => return Reply::open(menu),
                Err(reason) => environment.say(reason),
            },
            Action::Fold => {
                self.is_folded = !self.is_folded;
                self.refresh();
            }
            Action::Edit => self.edit(None, environment),
            Action::Occupancy => return Reply::open(OccupancyView::of_page(self.page(), self.context)),
            Action::Bookmark => self.toggle_bookmark(environment),
            Action::ShowLayout => match MatrixView::new(self.page()) {
                Ok(view) => return Reply::open(view),
                Err(reason) => environment.say(reason),
            },
            Action::Stack => match (self.stacked.take(), self.entry) {
                (None, Some(entry)) => {
                    let (like, current) = (Scope::from(*entry.key().targets), self.context.scope.targets);
                    return Reply::open(Menu::targets("Stack the bits of", like, current, Pick::Stack));
                }
                _ => self.stale = Stale::Page,
            },
            Action::CopyMenu => return Reply::open(Menu::copy(self.page(), environment.copy_format)),
            Action::Copy => return self.copy(environment),
            Action::PrintAndQuit => {
                let printing = self.page().copy_or_syntax(environment.copy_format).map(|(_, text)| text);
                return Reply::Effect(Effect::Quit { printing });
            }
            _ => return Reply::Ignored,
        }
        Reply::Done
    }

    /// Opens the try view. `code` has the subject's line and those around it, if the subject is a line.
    pub fn try_out(&self, code: Option<TriedCode>, environment: &mut Environment) -> Reply {
        let context = self.entry.map_or(self.context, |entry| self.context_of(entry));
        let (lines, choice) = self.page().lines_to_try(self.entry, context);
        let alone = |line| TriedCode { lines: vec![line], ..TriedCode::default() };
        let candidates = match code.filter(|_| self.trail.is_empty()) {
            Some(mut code) => {
                // The bits may have been edited, and the line may name symbols that only its file knows.
                let own =
                    self.page().bits.as_ref().filter(|_| self.stacked.is_none()).and_then(|bits| bits.text.clone());
                own.into_iter().for_each(|own| code.lines[code.chosen] = own);
                vec![code]
            }
            None => lines.into_iter().map(alone).collect(),
        };
        let mut first_stop = None;
        for code in candidates {
            match TryView::new(code, &choice) {
                Ok(view) => return Reply::open(view),
                Err(stop) => _ = first_stop.get_or_insert(stop),
            }
        }
        environment.say(first_stop.map_or("This page has nothing to run".into(), |stop| format!("Cannot run {stop}")));
        Reply::Done
    }

    pub fn pick(&mut self, pick: Pick, environment: &mut Environment) -> Reply {
        match pick {
            Pick::Stack(target) => (self.stacked, self.stale) = (Some(target), Stale::Page),
            Pick::Entry(entry) => self.follow(entry),
            Pick::Variant(product) => {
                return MatrixView::of_variant(self.page(), product).map_or(Reply::Done, Reply::open);
            }
            Pick::Copy(format) => {
                environment.copy_format = format;
                return self.copy(environment);
            }
            _ => return Reply::Ignored,
        }
        Reply::Done
    }

    /// Only the editor takes text.
    pub fn write(&mut self, typed: Typed) -> Reply {
        let Focus::Editor(editor) = &mut self.focus else { return Reply::Ignored };
        editor.write(typed);
        self.refresh();
        Reply::Done
    }

    pub fn point(&mut self, gesture: Gesture, at: Position, environment: &mut Environment) -> Reply {
        match gesture {
            Gesture::Wheel(direction) => self.pane.scroll(direction * WHEEL_LINES),
            Gesture::Click if self.area.contains(at) => {
                match self.pane.anchor_at(self.pane.top + usize::from(at.y - self.area.y), (at.x - self.area.x).into())
                {
                    Some(Anchor::Entry(entry)) => self.follow(entry),
                    Some(Anchor::Query(query)) => return Reply::Picked(Pick::Query(query.into())),
                    Some(Anchor::Encoding(index)) => self.show_encoding(index),
                    Some(Anchor::Bit(bit) | Anchor::Field(bit)) => self.edit(Some(bit), environment),
                    None => {}
                }
            }
            Gesture::Click => return Reply::Ignored,
        }
        Reply::Done
    }

    fn show_encoding(&mut self, index: usize) {
        self.encoding = index;
        self.refresh();
    }

    /// Opens the editor, on a bit if one was pointed at.
    fn edit(&mut self, bit: Option<u16>, environment: &mut Environment) {
        let Some(mut editor) = Editor::new(self.page()) else {
            return environment.say("This page has no bits that can be edited");
        };
        editor.bit = bit.unwrap_or(editor.bit);
        self.focus = Focus::Editor(Box::new(editor));
        self.refresh();
    }

    fn copy(&self, environment: &mut Environment) -> Reply {
        let Some((format, text)) = self.page().copy_or_syntax(environment.copy_format) else {
            environment.say("Nothing to copy");
            return Reply::Done;
        };
        let shown =
            if format == CopyFormat::Markdown || text.contains('\n') { String::new() } else { format!(": {text}") };
        // No terminal says whether it took the text.
        environment.say(format!("Sent the {} to the clipboard{shown}", format.label()));
        Reply::Effect(Effect::Copy(text))
    }

    fn toggle_bookmark(&self, environment: &mut Environment) {
        let Some(entry) = self.entry else { return };
        let bookmark = Bookmark::from(entry);
        let wanted = !environment.memory.bookmarks().contains(&bookmark);
        let change = format!("{} {}", if wanted { "Bookmarked" } else { "Dropped the bookmark of" }, entry.get().name);
        match environment.memory.set_bookmark(&bookmark, wanted) {
            Ok(()) => environment.say(change),
            Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => {
                environment.say(format!("{change}, but not stored yet: {error}"))
            }
            Err(error) => environment.say(format!("{change}, for this run only: {error}")),
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, frame: Rect, environment: &Environment) {
        if frame.is_empty() {
            self.area.height = 0;
            return;
        }
        let is_bookmarked = self.entry.is_some_and(|entry| environment.memory.bookmarks().contains(&entry.into()));
        let title = format!("{}{}", self.page().title, if is_bookmarked { " *" } else { "" });
        let role = if self.has_focus() { Role::Chosen } else { Role::Strong };
        self.area = self.pane.draw_frame(canvas, frame, &title, role);
        if let Focus::Editor(editor) = &self.focus {
            self.pane.reveal_bit(editor.bit);
            self.pane.draw_lines(canvas, self.area, editor.emphasis());
        } else {
            self.pane.draw_lines(canvas, self.area, |_| Modifier::empty());
        }
    }
}
