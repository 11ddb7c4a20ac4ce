//! The wheel and clicks. Each does something that a key does too.

use super::tabs::within;
use super::{App, Effect, Focus, Overlay};
use crate::page::Anchor;
use crate::tui::view::Tab;
use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

const WHEEL_LINES: isize = 3;

impl App {
    pub(super) fn point(&mut self, event: MouseEvent) -> Effect {
        self.settle();
        let place = Position::new(event.column, event.row);
        match event.kind {
            MouseEventKind::ScrollUp => self.wheel(place, -1),
            MouseEventKind::ScrollDown => self.wheel(place, 1),
            MouseEventKind::Down(MouseButton::Left) if self.overlay.is_some() => return self.click_overlay(place),
            MouseEventKind::Down(MouseButton::Left) => self.click(place),
            _ => {}
        }
        Effect::None
    }

    fn wheel(&mut self, place: Position, direction: isize) {
        match &mut self.overlay {
            Some(Overlay::Page(pane)) => pane.scroll(direction * WHEEL_LINES),
            Some(Overlay::Menu(menu)) => menu.move_by(direction),
            Some(Overlay::Matrix(view)) => view.move_by(direction as i16, 0),
            None if self.regions.list.contains(place) => {
                self.focus = Focus::List;
                self.move_in_list(direction);
            }
            None => self.pane.scroll(direction * WHEEL_LINES),
        }
    }

    fn click_overlay(&mut self, place: Position) -> Effect {
        let area = self.regions.overlay;
        match &mut self.overlay {
            _ if !area.contains(place) => self.overlay = None,
            Some(Overlay::Menu(menu)) => {
                let item = menu.items().nth(menu.cursor.top() + usize::from(place.y - area.y));
                if let Some(choice) = item.map(|item| item.choice.clone()) {
                    return self.choose(choice);
                }
            }
            _ => {}
        }
        Effect::None
    }

    fn click(&mut self, place: Position) {
        let (list, page) = (self.regions.list, self.regions.page);
        if let Some(&(_, tab)) = self.regions.tabs.iter().find(|(area, _)| area.contains(place)) {
            self.change_scope(match tab {
                Tab::Family(family) => self.tabs.family(family),
                Tab::Targets(targets) => within(self.context.scope, targets),
            });
        } else if list.contains(place) {
            let cursor = self.viewer.as_ref().map_or(self.list.cursor, |viewer| viewer.cursor);
            let row = cursor.top() + usize::from(place.y - list.y);
            self.focus = Focus::List;
            self.move_in_list(row as isize - cursor.selected as isize);
        } else if page.contains(place) {
            match self.pane.target_at(self.pane.top + usize::from(place.y - page.y), usize::from(place.x - page.x)) {
                Some(Anchor::Entry(entry)) => self.follow(entry),
                Some(Anchor::Encoding(index)) => self.show_encoding(index),
                Some(Anchor::Bit(bit) | Anchor::Field(bit)) => self.edit(Some(bit)),
                None => {}
            }
        }
    }
}
