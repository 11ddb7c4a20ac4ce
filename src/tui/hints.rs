//! The line of hints, made from the table of keys.

use super::canvas::Canvas;
use crate::page::{Role, Span};
use crate::settings::{Action, BINDINGS, Binding, KeyPlace, Keymap};
use ratatui::layout::Rect;
use std::iter::successors;
use unicode_width::UnicodeWidthStr;

/// As many of a place's hints as fit, and always those that hold everywhere. A place without any has its outer one's.
pub fn draw(canvas: &mut Canvas, area: Rect, keymap: &Keymap, place: KeyPlace, is_offered: impl Fn(Action) -> bool) {
    let hints_of = |owner: KeyPlace| -> Vec<[Span; 2]> {
        let is_shown =
            |binding: &&Binding| binding.place == owner && !binding.hint.is_empty() && is_offered(binding.action);
        let shown: Vec<_> = BINDINGS.iter().filter(is_shown).collect();
        let key = |binding: &&Binding| keymap.keys_from(owner, place, binding.action).next();
        let hint = |same: &[&Binding]| {
            let keys: Vec<_> = same.iter().filter_map(key).map(|key| key.to_string()).collect();
            let separator = if keys.iter().all(|key| key.width() == 1) { "" } else { "/" };
            let label = Span::plain(format!(" {}  ", same[0].hint));
            (!keys.is_empty()).then(|| [Span::new(keys.join(separator), Role::Heading), label])
        };
        shown.chunk_by(|first, second| first.hint == second.hint).filter_map(hint).collect()
    };
    let inner = successors(Some(place), |place| place.outer()).take_while(|&place| place != KeyPlace::Everywhere);
    let own = inner.map(hints_of).find(|hints| !hints.is_empty()).unwrap_or_default();
    let common = hints_of(KeyPlace::Everywhere);

    let width = |hint: &[Span; 2]| hint.iter().map(|span| span.width()).sum::<usize>();
    let mut room = (usize::from(area.width) + 2).saturating_sub(common.iter().map(width).sum());
    let fitting = own.iter().take_while(|hint| room.checked_sub(width(hint)).map(|left| room = left).is_some());
    fitting.chain(&common).fold(area, |rest, hint| canvas.spans(rest, hint));
}
