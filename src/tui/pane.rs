//! A page on screen: its lines at the present width, how far it is scrolled, and which link is chosen.

use super::canvas::{Canvas, row};
use super::leftovers;
use crate::page::{Anchor, Page, PageLine, Role};
use ratatui::layout::{Margin, Rect};
use ratatui::style::{Modifier, Style};

#[derive(Default)]
pub struct Pane {
    pub page: Page,
    lines: Vec<PageLine>,
    pub top: usize,
    /// The line and the column at which the chosen link starts.
    pub link: Option<(usize, usize)>,
    /// Until the reader moves in the page, it is laid out only as far as it is shown.
    is_whole: bool,
    width: usize,
    height: usize,
}

impl Pane {
    pub fn new(page: Page) -> Self {
        Self { page, ..Self::default() }
    }

    /// Shows another page at the same place, as when only the encoding changes.
    pub fn replace(&mut self, page: Page) {
        leftovers::replace(self, Self { page, top: self.top, height: self.height, ..Self::default() });
    }

    pub fn fit(&mut self, width: usize, height: usize) {
        if self.width != width || (!self.is_whole && self.height != height) {
            self.link = self.link.filter(|_| self.width == 0);
            self.lines = self.page.first_lines(width, if self.is_whole { usize::MAX } else { self.top + height });
        }
        (self.width, self.height) = (width, height);
        self.move_by(0);
    }

    /// Whether the reader has yet to move in it.
    pub fn is_untouched(&self) -> bool {
        !self.is_whole && self.top == 0 && self.link.is_none()
    }

    pub fn lay_out_whole(&mut self) {
        // A page that has no width yet is laid out when it gets one.
        if !std::mem::replace(&mut self.is_whole, true) && self.width > 0 {
            self.lines = self.page.lines(self.width);
        }
    }

    pub fn scroll(&mut self, lines: isize) {
        self.lay_out_whole();
        self.move_by(lines);
    }

    fn move_by(&mut self, lines: isize) {
        self.top = self.top.saturating_add_signed(lines).min(self.lines.len().saturating_sub(self.height));
        self.link = self.link.filter(|(line, _)| (self.top..self.top + self.height).contains(line));
    }

    /// Highlights the first screen ahead of its drawing, which then finds the lines done.
    pub fn warm_up(&self) {
        self.lines.iter().take(self.height).for_each(|line| drop(line.highlighted()));
    }

    /// A screen, less a line that stays for context.
    pub fn stride(&self) -> isize {
        self.height.max(2) as isize - 1
    }

    /// Every span that stands for something: its line, its columns and its anchor.
    fn anchors(&self) -> impl DoubleEndedIterator<Item = (usize, std::ops::Range<usize>, Anchor)> {
        self.lines.iter().enumerate().flat_map(|(index, line)| {
            let placed = line.spans.iter().scan(0, |column, span| {
                let start = std::mem::replace(column, *column + span.width());
                Some(span.anchor.map(|anchor| (index, start..*column, anchor)))
            });
            placed.flatten().collect::<Vec<_>>()
        })
    }

    fn links(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        self.anchors()
            .filter(|(.., anchor)| matches!(anchor, Anchor::Entry(_) | Anchor::Query(_)))
            .map(|(line, columns, _)| (line, columns.start))
    }

    pub fn anchor_at(&self, line: usize, column: usize) -> Option<Anchor> {
        self.anchors().find(|(at, columns, _)| *at == line && columns.contains(&column)).map(|(.., anchor)| anchor)
    }

    pub fn chosen_anchor(&self) -> Option<Anchor> {
        self.link.and_then(|(line, column)| self.anchor_at(line, column))
    }

    pub fn has_links(&self) -> bool {
        self.links().next().is_some()
    }

    /// In reading order, around the end. The first link is looked for from the top of the screen.
    pub fn next_link(&mut self, forward: bool) {
        let next = match (self.link, forward) {
            (Some(link), true) => self.links().find(|other| *other > link).or(self.links().next()),
            (None, true) => self.links().find(|other| other.0 >= self.top).or(self.links().next()),
            (link, false) => self
                .links()
                .rfind(|other| *other < link.unwrap_or((self.top + self.height, 0)))
                .or(self.links().next_back()),
        };
        self.choose(next);
    }

    /// To the nearest link on the next line that has one, as in a grid.
    pub fn link_across_lines(&mut self, down: bool) {
        let Some((line, column)) = self.link else { return };
        let beyond = self.links().filter(|other| if down { other.0 > line } else { other.0 < line });
        let nearest = beyond.min_by_key(|other| (other.0.abs_diff(line), other.1.abs_diff(column)));
        self.choose(nearest);
    }

    fn choose(&mut self, link: Option<(usize, usize)>) {
        self.link = link;
        if let Some((line, _)) = link {
            self.reveal(line);
        }
    }

    fn reveal(&mut self, line: usize) {
        self.top = self.top.clamp((line + 1).saturating_sub(self.height.max(1)), line);
    }

    /// Scrolls so that a bit of the diagram and its label are on screen.
    pub fn reveal_bit(&mut self, bit: u16) {
        let find = |pane: &Self| pane.anchors().find(|(.., anchor)| *anchor == Anchor::Bit(bit)).map(|(line, ..)| line);
        if find(self).is_none_or(|line| line + 3 >= self.lines.len()) {
            self.lay_out_whole();
        }
        if let Some(line) = find(self) {
            self.top = 0;
            self.reveal((line + 3).min(self.lines.len() - 1));
        }
    }

    /// Draws the border with the page's titles and how far it is scrolled, and gives the room inside, to which it fits the page.
    pub fn draw_frame(&mut self, canvas: &mut Canvas, area: Rect, title: &str, role: Role) -> Rect {
        let inside = canvas.frame(area, title, role).inner(Margin::new(1, 0));
        self.fit(inside.width.into(), inside.height.into());
        let edges = area.inner(Margin::new(2, 0));
        if !self.page.subtitle.is_empty() && title.len() + self.page.subtitle.len() + 4 < edges.width.into() {
            canvas.write_right(edges, &format!(" {} ", self.page.subtitle), Role::Plain);
        }
        let below = self.lines.len().saturating_sub(self.top + usize::from(inside.height));
        if below > 0 {
            let label = if self.is_whole { format!(" ↓ {below} more ") } else { " ↓ more ".into() };
            canvas.write_right(row(edges, usize::from(area.height).saturating_sub(1)), &label, Role::Plain);
        }
        inside
    }

    /// Draws the page in its border over whatever is there, and gives the room inside.
    pub fn draw_over(&mut self, canvas: &mut Canvas, area: Rect) -> Rect {
        canvas.clear(area);
        let inside = self.draw_frame(canvas, area, &self.page.title.clone(), Role::Chosen);
        self.draw_lines(canvas, inside, |_| Modifier::empty());
        inside
    }

    /// `emphasis` marks the spans that stand for something.
    pub fn draw_lines(&self, canvas: &mut Canvas, area: Rect, emphasis: impl Fn(Anchor) -> Modifier) {
        for (index, line) in self.lines.iter().enumerate().skip(self.top).take(area.height.into()) {
            let spans = if canvas.highlights { line.highlighted() } else { line.spans.as_slice().into() };
            spans.iter().fold(row(area, index - self.top), |rest, span| {
                let after = canvas.write(rest, &span.text, span.role);
                if let Some(anchor) = span.anchor {
                    let is_chosen = self.link == Some((index, usize::from(rest.x.saturating_sub(area.x))));
                    let modifier = if is_chosen { Modifier::REVERSED } else { emphasis(anchor) };
                    if !modifier.is_empty() {
                        let written = Rect { width: rest.width - after.width, ..rest };
                        canvas.buffer.set_style(written, Style::new().add_modifier(modifier));
                    }
                }
                after
            });
        }
    }
}
