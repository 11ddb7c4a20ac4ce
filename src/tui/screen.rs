//! A view that fills the terminal: rows of some kind, and the page of the selected one.

use super::environment::Environment;
use super::page_view::PageView;
use super::view::{Pick, Reply, View};
use crate::settings::Memory;
use ratatui::layout::Rect;

pub trait Screen: View {
    /// Does the work that has been waiting. It waits so that a burst of keys does it once.
    fn settle(&mut self);

    fn page_view(&self) -> &PageView;

    /// The area below its header, which overlays cover.
    fn body(&self) -> Rect;

    /// Takes what was picked from a menu that it opened.
    fn pick(&mut self, pick: Pick, environment: &mut Environment) -> Reply;

    /// Does a little of the work that no key is waiting for, and says whether there is more.
    fn work(&mut self) -> bool;

    /// Whether it shows something that can change outside the program.
    fn is_watching(&self) -> bool {
        false
    }

    /// Looks at what it watches, and says whether the frame has to change.
    fn watch(&mut self) -> bool {
        false
    }

    /// Stores what the next run should start with.
    fn remember(&self, _memory: &mut Memory) {}
}
