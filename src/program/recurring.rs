//! What has been found for some lines, and so holds for all that [repeat](super::repeats) them.

use super::Program;
use std::ops::Range;
use std::sync::OnceLock;

/// Any thread can add to it.
pub struct Recurring<T> {
    first_place: usize,
    found: Vec<OnceLock<T>>,
}

impl<T> Recurring<T> {
    pub fn new(program: &Program, lines: &Range<usize>) -> Self {
        let places = program.outline.repeats.places_among(lines);
        Self { first_place: places.start, found: places.map(|_| OnceLock::new()).collect() }
    }

    pub fn recall(&self, program: &Program, line: usize) -> Option<&T> {
        self.slot(program, line)?.get()
    }

    pub fn keep(&self, program: &Program, line: usize, found: impl FnOnce() -> T) {
        if let Some(slot) = self.slot(program, line) {
            slot.get_or_init(found);
        }
    }

    fn slot(&self, program: &Program, line: usize) -> Option<&OnceLock<T>> {
        self.found.get(program.outline.repeats.place_of(line)?.checked_sub(self.first_place)?)
    }
}
