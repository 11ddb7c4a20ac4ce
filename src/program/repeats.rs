//! Unrolled code has the same few lines again and again, and each need be read only once.
//!
//! Only plain lines count: AMD's assembly with no label, address or machine code, which neither branches nor sets a
//! mode. A line repeats another if their texts are equal and nothing between them changes how a line is read.

use super::text::NumberedLines;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use std::ops::Range;

/// A file can have no end of different lines, so the search for repeats starts anew after so many.
const MOST_TEXTS: usize = 1 << 16;
const NOT_PLAIN: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Repeats {
    /// The plain lines that repeat no other.
    originals: Vec<u32>,
    /// For each line, the place of its original among those.
    places: Vec<u32>,
    /// The originals, by the hashes of their texts.
    known: FxHashMap<u32, Original>,
    /// The lines above this one may have been read otherwise.
    horizon: usize,
}

#[derive(Clone, Copy)]
struct Original {
    line: u32,
    place: u32,
    operations: u8,
}

impl Repeats {
    /// Notes that a line changes how those below it are read.
    pub fn forget_above(&mut self, line: usize) {
        self.horizon = self.horizon.max(line);
    }

    pub fn note_original(&mut self, lines: &NumberedLines, line: usize, operations: usize) {
        if self.known.len() == MOST_TEXTS {
            self.known.clear();
        }
        let original = Original { line: line as u32, place: self.originals.len() as u32, operations: operations as u8 };
        self.known.insert(hash(lines.line(line)), original);
        self.originals.push(original.line);
        self.assign(line, original);
    }

    /// If a line is a repeat, notes that and gives the number of its operations.
    pub fn note_repeat(&mut self, lines: &NumberedLines, line: usize) -> Option<usize> {
        let text = lines.line(line);
        let original = *self.known.get(&hash(text))?;
        if (original.line as usize) < self.horizon || lines.line(original.line as usize) != text {
            return None;
        }
        self.assign(line, original);
        Some(original.operations.into())
    }

    /// The places of the originals among some lines.
    pub fn places_among(&self, lines: &Range<usize>) -> Range<usize> {
        let above = |end| self.originals.partition_point(|&line| (line as usize) < end);
        above(lines.start)..above(lines.end)
    }

    /// The place of a plain line's original.
    pub fn place_of(&self, line: usize) -> Option<usize> {
        self.places.get(line).filter(|&&place| place != NOT_PLAIN).map(|&place| place as usize)
    }

    fn assign(&mut self, line: usize, original: Original) {
        self.places.resize(line, NOT_PLAIN);
        self.places.push(original.place);
    }
}

fn hash(text: &str) -> u32 {
    FxBuildHasher.hash_one(text) as u32
}
