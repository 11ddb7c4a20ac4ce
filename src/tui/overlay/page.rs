//! A page to read and close: the help, or a kernel at a glance.

use crate::page::Page;
use crate::settings::{Action, KeyPlace};
use crate::tui::canvas::{Canvas, centred};
use crate::tui::environment::Environment;
use crate::tui::pane::Pane;
use crate::tui::selection::distance;
use crate::tui::view::{Gesture, Reply, View, WHEEL_LINES};
use ratatui::layout::{Position, Rect};

pub struct PageOverlay {
    pane: Pane,
    /// Where the page was last drawn, inside its border.
    area: Rect,
}

impl PageOverlay {
    pub fn new(page: Page) -> Self {
        Self { pane: Pane::new(page), area: Rect::ZERO }
    }
}

impl View for PageOverlay {
    fn place(&self) -> KeyPlace {
        KeyPlace::Overlay
    }

    fn act(&mut self, action: Action, _: &mut Environment) -> Reply {
        if matches!(action, Action::Cancel | Action::Confirm | Action::Help | Action::Search) {
            return Reply::Close;
        }
        let Some(lines) = distance(action, self.pane.stride()) else { return Reply::Ignored };
        self.pane.scroll(lines);
        Reply::Done
    }

    fn point(&mut self, gesture: Gesture, at: Position, _: &mut Environment) -> Reply {
        match gesture {
            Gesture::Wheel(direction) => self.pane.scroll(direction * WHEEL_LINES),
            Gesture::Click if self.area.contains(at) => {}
            Gesture::Click => return Reply::Close,
        }
        Reply::Done
    }

    fn draw(&mut self, canvas: &mut Canvas, body: Rect, _: &Environment) -> Option<Position> {
        self.area = self.pane.draw_over(canvas, centred(body));
        None
    }
}
