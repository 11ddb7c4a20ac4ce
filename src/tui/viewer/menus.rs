//! The menus that are made from a file: its targets, and its kernels and labels.

use crate::db::Scope;
use crate::listing::{File, Listing};
use crate::tui::overlay::{Matching, Menu, MenuItem};
use crate::tui::view::Pick;

pub fn images(file: &File) -> Menu {
    let ids = file.bundle.as_ref().map_or_else(Vec::new, |bundle| bundle.ids());
    let item = |&id: &&str| MenuItem::of_target(id, id.parse().ok().and_then(Scope::target), Pick::Image(id.into()));
    let selected = ids.iter().position(|id| Some(*id) == file.id.as_deref());
    Menu::new("Targets in this file", ids.iter().map(item).collect(), selected, Matching::Together)
}

/// The kernels and then the labels. It opens on the kernel that has `line`.
pub fn places(listing: &Listing, line: usize) -> Menu {
    let kernels = listing.kernels().iter().map(|kernel| MenuItem {
        label: kernel.title(),
        detail: format!("line {}, {} instructions", kernel.line + 1, kernel.instructions),
        pick: Pick::Line(kernel.line),
    });
    let labels = listing.labels().map(|(line, label)| MenuItem {
        label,
        detail: format!("line {}", line + 1),
        pick: Pick::Line(line),
    });
    let selected = listing.kernels().iter().rposition(|kernel| kernel.line <= line);
    Menu::new("Kernels and labels", kernels.chain(labels).collect(), selected, Matching::Fuzzy)
}
