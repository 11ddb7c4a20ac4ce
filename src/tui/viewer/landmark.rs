//! Finds a line again in a newer version of its listing, where lines may have come, gone and changed.

use crate::program::{Kernel, Program};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

/// A line is known by so many of its neighbours on each side.
const NEIGHBOURS: usize = 8;

/// The hashes of a line's first word and of all its code; `None` for a line without either.
type Fingerprint = Option<[u64; 2]>;

pub struct Landmark {
    /// Its kernel, and how many of the same name come before that.
    kernel: Option<(Kernel, usize)>,
    /// How far it lies from the start of its kernel, or else of the file.
    offset: isize,
    /// The line is in the middle of these.
    around: Vec<Fingerprint>,
}

impl Landmark {
    /// The listing must be surveyed.
    pub fn new(program: &Program, line: usize) -> Self {
        let (kernel, lines) = program.kernel_at(line).unzip();
        let own = lines.map_or(0..program.line_count(), |lines| lines.start.min(line)..lines.end);
        let with_rank = |kernel: &Kernel| {
            let earlier =
                program.kernels().iter().filter(|other| other.line < kernel.line && other.name == kernel.name);
            (kernel.clone(), earlier.count())
        };
        let offset = line as isize - kernel.map_or(0, |kernel| kernel.line) as isize;
        Self { kernel: kernel.map(with_rank), offset, around: fingerprints(program, line..line + 1, &own) }
    }

    pub fn title(&self) -> String {
        self.kernel.as_ref().map_or("the line".into(), |(kernel, _)| kernel.title())
    }

    /// The line of the same kernel that is most like it, and of those the nearest. `None` if the kernel is gone.
    pub fn find(&self, program: &Program) -> Option<usize> {
        let mut lines = 0..program.line_count();
        if let Some((kernel, rank)) = &self.kernel {
            let namesakes = program.kernels().iter().filter(|other| other.name == kernel.name);
            lines = program.kernel_at(namesakes.take(rank + 1).last()?.line)?.1;
        }
        let expected = lines.start.saturating_add_signed(self.offset);
        // The lines above the first kernel count as its own.
        if self.offset < 0 {
            lines.start = 0;
        }
        let all = fingerprints(program, lines.clone(), &lines);
        let candidates = lines.zip(all.windows(self.around.len()));
        candidates
            .min_by_key(|&(line, around)| (std::cmp::Reverse(self.likeness(around)), line.abs_diff(expected)))
            .map(|(line, _)| line)
    }

    /// A compiler keeps an instruction's name more often than its registers, so the name alone counts too.
    fn likeness(&self, around: &[Fingerprint]) -> usize {
        let score = |(index, pair): (usize, (&Fingerprint, &Fingerprint))| {
            let (Some(own), Some(other)) = pair else { return 0 };
            // The farther a neighbour is, the likelier it is that a line has come or gone in between.
            let weight = if index == NEIGHBOURS { 8 * NEIGHBOURS } else { NEIGHBOURS + 1 - index.abs_diff(NEIGHBOURS) };
            weight * (usize::from(own[0] == other[0]) + usize::from(own[1] == other[1]))
        };
        self.around.iter().zip(around).enumerate().map(score).sum()
    }
}

/// Covers some lines and their neighbours on each side. A neighbour outside the `kernel` has no fingerprint.
fn fingerprints(program: &Program, lines: Range<usize>, kernel: &Range<usize>) -> Vec<Fingerprint> {
    let hash = |text: &str| BuildHasherDefault::<DefaultHasher>::default().hash_one(text);
    let fingerprint = |shifted: usize| {
        let line = shifted.checked_sub(NEIGHBOURS).filter(|line| kernel.contains(line))?;
        // A statement's text lacks the address, which any change above it moves.
        let text = program.statements(line).pop().map_or_else(|| program.text(line), |statement| statement.text.into());
        let code = text.split_once(" <").map_or(&*text, |(_, symbol)| symbol).trim();
        Some([hash(code.split_whitespace().next()?), hash(code)])
    };
    (lines.start..lines.end + 2 * NEIGHBOURS).map(fingerprint).collect()
}
