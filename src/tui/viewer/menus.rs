//! The menus that are made from a file: its targets, and its kernels and labels.

use crate::db::Scope;
use crate::program::{Document, Program, Reading};
use crate::tui::overlay::{Matching, Menu, MenuItem};
use crate::tui::view::Pick;

/// The targets of a bundle, or the ways to read a dump.
pub fn readings(document: &Document) -> Menu {
    let item = |(index, reading): (usize, &Reading)| {
        MenuItem::of_target(&reading.label(), Scope::from(reading.targets).target(), Pick::Reading(index))
    };
    let title = if document.reading().id().is_some() { "Targets in this file" } else { "Ways to read this code" };
    Menu::new(
        title,
        document.readings.iter().enumerate().map(item).collect(),
        Some(document.current),
        Matching::Together,
    )
}

/// The kernels and then the labels. It opens on the kernel that has `line`.
pub fn places(program: &Program, line: usize) -> Menu {
    let kernels = program.kernels().iter().map(|kernel| MenuItem {
        label: kernel.title(),
        detail: format!("line {}, {} instructions", kernel.line + 1, kernel.instructions),
        pick: Pick::Line(kernel.line),
    });
    let labels = program.labels().into_iter().map(|(line, label)| MenuItem {
        label: label.into(),
        detail: format!("line {}", line + 1),
        pick: Pick::Line(line),
    });
    let selected = program.kernels().iter().rposition(|kernel| kernel.line <= line);
    Menu::new("Kernels and labels", kernels.chain(labels).collect(), selected, Matching::Fuzzy)
}
