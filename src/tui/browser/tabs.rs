//! The row of tabs: families and their generations.

use crate::db::{Family, Scope, TargetSet};
use crate::page::Role;
use crate::tui::canvas::Canvas;
use crate::tui::selection::cycle;
use ratatui::layout::{Position, Rect};
use strum::VariantArray;

#[derive(Clone, Copy)]
enum Tab {
    Family(Family),
    Targets(TargetSet),
}

pub struct Tabs {
    /// Where each family was left.
    scopes: Vec<Scope>,
    pub has_changed: bool,
    /// Where each tab was last drawn.
    areas: Vec<(Rect, Tab)>,
}

impl Tabs {
    pub fn new(start: Scope) -> Self {
        let mut tabs = Self {
            scopes: Family::VARIANTS.iter().map(|&family| family.into()).collect(),
            has_changed: false,
            areas: Vec::new(),
        };
        tabs.note(start);
        Self { has_changed: false, ..tabs }
    }

    /// SASS and PTX share their targets, and All always comes back whole.
    pub fn note(&mut self, scope: Scope) {
        self.has_changed = true;
        let same_targets = |family: Family| family != Family::All && family.targets().covers(scope.targets);
        self.scopes
            .iter_mut()
            .filter(|known| same_targets(known.family))
            .for_each(|known| known.targets = scope.targets);
    }

    /// Where a click leads, if it is on a tab.
    pub fn clicked(&self, at: Position, from: Scope) -> Option<Scope> {
        Some(match self.areas.iter().find(|(area, _)| area.contains(at))?.1 {
            Tab::Family(family) => self.scopes[family as usize],
            Tab::Targets(targets) => within(from, targets),
        })
    }

    pub fn next_family(&self, from: Scope, forward: bool) -> Scope {
        self.scopes[cycle(from.family as usize, self.scopes.len(), forward)]
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, scope: Scope) {
        let families =
            Family::VARIANTS.iter().map(|&family| (<&str>::from(family), family == scope.family, Tab::Family(family)));
        let mut generations = Vec::new();
        if scope.family != Family::All {
            generations.push(("all", scope.generation().is_none(), Tab::Targets(scope.family.targets())));
            generations.extend(scope.family.generations().map(|generation| {
                (generation.label.as_str(), generation.targets.covers(scope.targets), Tab::Targets(generation.targets))
            }));
        }
        self.areas.clear();
        let mut rest = self.draw_row(canvas, area, families, " ");
        if !generations.is_empty() {
            rest = canvas.write(rest, "│", Role::Plain);
            let is_tight = generations.iter().map(|(label, ..)| label.len() + 2).sum::<usize>() > rest.width.into();
            let shortened = |(label, chosen, tab): (&'static str, bool, Tab)| {
                (if is_tight && !chosen { &label[..label.len().min(3)] } else { label }, chosen, tab)
            };
            self.draw_row(canvas, rest, generations.into_iter().map(shortened), if is_tight { "" } else { " " });
        }
    }

    fn draw_row(
        &mut self,
        canvas: &mut Canvas,
        area: Rect,
        tabs: impl Iterator<Item = (&'static str, bool, Tab)>,
        gap: &str,
    ) -> Rect {
        tabs.fold(area, |rest, (label, chosen, tab)| {
            let after = match chosen {
                true => canvas.write(rest, &format!("[{label}]"), Role::Chosen),
                false => canvas.write(rest, &format!(" {label}{gap}"), Role::Plain),
            };
            self.areas.push((Rect { width: rest.width - after.width, ..rest }, tab));
            after
        })
    }
}

/// The family as a whole, then each generation. On All, that is every generation of every family.
pub fn next_generation(from: Scope, forward: bool) -> Scope {
    let stops: Vec<TargetSet> = [from.family.targets()]
        .into_iter()
        .chain(from.family.generations().map(|generation| generation.targets))
        .collect();
    let place = stops.iter().rposition(|stop| stop.covers(from.targets)).unwrap_or(0);
    within(from, stops[cycle(place, stops.len(), forward)])
}

/// Those targets, on the present tab if it has them.
pub fn within(from: Scope, targets: TargetSet) -> Scope {
    if from.family != Family::All && from.family.targets().covers(targets) {
        Scope { targets, ..from }
    } else {
        targets.into()
    }
}

/// Such as `gfx1100 · Radeon RX 7900 XTX`, where the tabs alone do not say what is chosen.
pub fn chip_label(scope: Scope) -> Option<String> {
    let generation = scope.generation()?;
    let target = scope.targets.iter().next()?;
    match target.get().products.first() {
        _ if generation.targets == scope.targets && Scope::chip(target).targets != scope.targets => {
            (scope.family == Family::All).then(|| generation.name.to_string())
        }
        Some(product) => Some(format!("{} · {product}", target.name())),
        None => Some(target.name().into()),
    }
}
