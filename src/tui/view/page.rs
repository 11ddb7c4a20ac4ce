//! A page in its frame.

use super::{Canvas, row};
use crate::page::{Anchor, Role};
use crate::settings::Bookmark;
use crate::tui::App;
use crate::tui::app::Focus;
use crate::tui::pane::Pane;
use ratatui::layout::{Margin, Rect};
use ratatui::style::{Modifier, Style};

impl App {
    pub(super) fn draw_page(&mut self, canvas: &mut Canvas, area: Rect) {
        let is_bookmarked = self.entry().is_some_and(|entry| self.memory.bookmarks().contains(&Bookmark::from(entry)));
        let title = format!("{}{}", self.pane.page.title, if is_bookmarked { " *" } else { "" });
        let role = if matches!(self.focus, Focus::List) { Role::Strong } else { Role::Chosen };
        self.regions.page = canvas.pane_frame(area, &title, role, &mut self.pane);

        let mut cursor = None;
        if let Focus::Editor(editor) = &self.focus {
            self.pane.reveal_bit(editor.bit);
            cursor = Some((editor.bit, editor.field()));
        }
        canvas.pane(self.regions.page, &self.pane, self.highlights, |target| match (&cursor, target) {
            (Some((bit, _)), Anchor::Bit(at)) if at == *bit => Modifier::REVERSED,
            (Some((_, field)), Anchor::Bit(at)) if (field.low..=field.high()).contains(&at) => {
                Modifier::UNDERLINED | Modifier::BOLD
            }
            (Some((_, field)), Anchor::Field(low)) if low == field.low => Modifier::REVERSED,
            _ => Modifier::empty(),
        });
    }
}

impl Canvas<'_> {
    /// Draws the border with the page's titles and how far it is scrolled, and fits the page to the room inside.
    pub(super) fn pane_frame(&mut self, area: Rect, title: &str, role: Role, pane: &mut Pane) -> Rect {
        let inside = self.frame(area, title, role).inner(Margin::new(1, 0));
        pane.fit(inside.width.into(), inside.height.into());
        let edges = area.inner(Margin::new(2, 0));
        if !pane.page.subtitle.is_empty() && title.len() + pane.page.subtitle.len() + 4 < edges.width.into() {
            self.write_right(edges, &format!(" {} ", pane.page.subtitle), Role::Plain);
        }
        let below = pane.lines.len().saturating_sub(pane.top + usize::from(inside.height));
        if below > 0 {
            let label = if pane.is_whole { format!(" ↓ {below} more ") } else { " ↓ more ".into() };
            self.write_right(row(edges, usize::from(area.height).saturating_sub(1)), &label, Role::Plain);
        }
        inside
    }

    /// `emphasis` marks the spans that stand for something.
    pub(super) fn pane(&mut self, area: Rect, pane: &Pane, highlights: bool, emphasis: impl Fn(Anchor) -> Modifier) {
        for (index, line) in pane.lines.iter().enumerate().skip(pane.top).take(area.height.into()) {
            let spans = if highlights { line.highlighted() } else { line.spans.as_slice().into() };
            spans.iter().fold(row(area, index - pane.top), |rest, span| {
                let after = self.write(rest, &span.text, span.role);
                if let Some(target) = span.anchor {
                    let is_chosen = pane.link == Some((index, usize::from(rest.x.saturating_sub(area.x))));
                    let modifier = if is_chosen { Modifier::REVERSED } else { emphasis(target) };
                    self.buffer.set_style(
                        Rect { width: rest.width - after.width, ..rest },
                        Style::new().add_modifier(modifier),
                    );
                }
                after
            });
        }
    }
}
