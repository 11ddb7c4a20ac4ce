//! A value for each lane as a grid, and a map of lanes in words.

use super::span::blanks;
use super::wrapping::wrap;
use super::{Role, Span, Spans};
use crate::english::listed;
use crate::eval::{LaneMap, LaneSource};
use std::iter::repeat;

/// A gap follows every four lanes.
const QUAD: usize = 4;
/// Words with more clauses than this say less than the grid.
const MOST_RUNS: usize = 4;
pub(super) const UNWRITTEN: &str = "·";

pub struct LaneGrid {
    label: Span,
    lanes: usize,
    /// The lanes of a matrix have a thousand numbers, of which only those on screen are worth writing out.
    cell: Box<dyn Fn(usize) -> Span>,
}

impl LaneGrid {
    pub(super) fn new<T: 'static>(label: Span, values: Vec<T>, cell: impl Fn(usize, &T) -> Span + 'static) -> Self {
        Self { label, lanes: values.len(), cell: Box::new(move |lane| cell(lane, &values[lane])) }
    }

    pub(super) fn of_map(map: &LaneMap) -> Self {
        let cell = |_, source: &LaneSource| match source {
            LaneSource::Lane(from) => Span::plain(from.to_string()),
            LaneSource::Unwritten => Span::new(UNWRITTEN, Role::Comment),
            LaneSource::Zero | LaneSource::Own | LaneSource::Neither => Span::new("-", Role::Comment),
        };
        Self::new(Span::new("lane", Role::Comment), map.lanes.clone(), cell)
    }

    /// A row has a power of two of lanes, and starts with the number of its first. It may stop after `most` lines.
    pub(super) fn lines(&self, width: usize, most: usize) -> Vec<Spans> {
        let margin = self.label.width().max(2);
        let in_a_row = |cell: usize| [16, 8, 4, 2].into_iter().find(|n| margin + n * cell + n.div_ceil(QUAD) <= width);
        let cells = (0..self.lanes).map(&self.cell).map(|cell| in_a_row(cell.width() + 1).map(|_| cell));
        let Some(cells) = cells.collect::<Option<Spans>>() else { return self.lane_by_lane(width, most) };
        let cell = cells.iter().map(|cell| cell.width()).max().unwrap_or(0).max(2) + 1;
        let count = in_a_row(cell).unwrap_or(1);
        let (mut cells, mut lines) = (cells.into_iter(), Vec::new());
        let mut add_line = |start: Span, cells: &mut dyn Iterator<Item = Span>| {
            let mut line = Spans::with_capacity(2 * (1 + count));
            line.extend([blanks(margin - start.width()), start]);
            for (index, own) in cells.enumerate() {
                line.extend([blanks(cell - own.width() + usize::from(index % QUAD == 0)), own]);
            }
            lines.push(line);
        };
        let number = |lane: usize| Span::new(lane.to_string(), Role::Comment);
        add_line(self.label.clone(), &mut (0..count).filter(|_| count > 1).map(number));
        for first in (0..self.lanes).step_by(count) {
            add_line(number(first), &mut cells.by_ref().take(count));
        }
        lines
    }

    /// Values that are too wide to stand side by side are wrapped, since one that is cut off would read as another.
    fn lane_by_lane(&self, width: usize, most: usize) -> Vec<Spans> {
        const MARGIN: usize = 4;
        let lines = (0..self.lanes).flat_map(|lane| {
            let starts = [Span::new(format!("{lane:2}  "), Role::Comment)].into_iter().chain(repeat(blanks(MARGIN)));
            starts
                .zip(wrap(&[(self.cell)(lane)], width - MARGIN))
                .map(|(start, row)| [start].into_iter().chain(row).collect())
        });
        [vec![self.label.clone()]].into_iter().chain(lines).take(most).collect()
    }
}

/// Neighbouring lanes whose sources are the same, or go up or down by one.
struct LaneRun {
    lanes: (usize, usize),
    sources: (usize, usize),
}

/// The pattern in sentences. It is `None` if it is too irregular for them.
pub(super) fn in_words(map: &LaneMap) -> Option<String> {
    let all = &map.lanes[..];
    let mut sizes = (1..=all.len().ilog2()).map(|power| 1 << power);
    let group = &all[..sizes.find(|&size| repeats(all, size)).unwrap_or(all.len())];
    let within =
        if group.len() < all.len() { format!("In each group of {}, lanes", group.len()) } else { "Lanes".into() };
    let flips = |mask: usize| all.iter().enumerate().all(|(lane, source)| *source == LaneSource::Lane(lane ^ mask));
    let sources: Option<Vec<_>> =
        group.iter().map(|source| source_lane(*source).map(|from| from.to_string())).collect();
    let (start, lanes) = match source_lane(all[0]) {
        Some(0) if flips(0) => return Some("Each lane reads itself.".into()),
        // A pattern that covers the wave twice is shorter told for all of it.
        _ if runs(all).len() <= 2 && group.len() * 2 >= all.len() => ("Lanes".into(), all),
        Some(mask) if flips(mask) && runs(group).len() > 1 => return Some(format!("Lane i reads lane i ^ {mask}.")),
        _ => (within, group),
    };
    let runs = runs(lanes);
    let reading = match sources {
        Some(sources) if lanes.len() <= 8 && runs.len() > 2 => {
            format!("0 to {} read {}", lanes.len() - 1, sources.join(", "))
        }
        _ if runs.len() > MOST_RUNS || runs.is_empty() => return None,
        _ => listed(&Vec::from_iter(runs.iter().map(LaneRun::clause)), ", and "),
    };
    let starts_with_one = runs[0].lanes.0 == runs[0].lanes.1 && reading.split(' ').nth(1) == Some("reads");
    let mut text = format!("{} {reading}.", if starts_with_one { start.trim_end_matches('s') } else { &start });
    for (kind, one, several) in [
        (LaneSource::Zero, "has no source, and gets 0", "have no source, and get 0"),
        (LaneSource::Own, "keeps its own value", "keep their own values"),
        (LaneSource::Unwritten, "is not written", "are not written"),
    ] {
        let own: Vec<_> = (0..lanes.len()).filter(|&lane| lanes[lane] == kind).collect();
        let ranges = own.chunk_by(|first, second| first + 1 == *second).map(|run| range((run[0], run[run.len() - 1])));
        let each = if lanes.len() < all.len() { " of each" } else { "" };
        match own[..] {
            [] => {}
            [lane] => text += &format!(" Lane {lane}{each} {one}."),
            _ => text += &format!(" Lanes {}{each} {several}.", listed(&Vec::from_iter(ranges), " and ")),
        }
    }
    Some(text)
}

fn source_lane(source: LaneSource) -> Option<usize> {
    if let LaneSource::Lane(from) = source { Some(from) } else { None }
}

/// Whether each group of a size does within itself what the first does.
fn repeats(lanes: &[LaneSource], size: usize) -> bool {
    lanes.iter().enumerate().all(|(lane, source)| match lanes[lane % size] {
        LaneSource::Lane(from) => from < size && *source == LaneSource::Lane(lane - lane % size + from),
        other => *source == other,
    })
}

fn runs(lanes: &[LaneSource]) -> Vec<LaneRun> {
    let mut runs: Vec<LaneRun> = Vec::new();
    for (lane, from) in lanes.iter().enumerate().filter_map(|(lane, source)| Some((lane, source_lane(*source)?))) {
        match runs.last_mut().filter(|run| run.goes_on_with(lane, from)) {
            Some(run) => (run.lanes.1, run.sources.1) = (lane, from),
            None => runs.push(LaneRun { lanes: (lane, lane), sources: (from, from) }),
        }
    }
    runs
}

impl LaneRun {
    fn goes_on_with(&self, lane: usize, from: usize) -> bool {
        let (first, last) = self.sources;
        let keeps_direction = self.lanes.0 == self.lanes.1 || from.cmp(&last) == last.cmp(&first);
        lane == self.lanes.1 + 1 && from.abs_diff(last) <= 1 && keeps_direction
    }

    fn clause(&self) -> String {
        let verb = if self.lanes.0 == self.lanes.1 { "reads" } else { "read" };
        format!("{} {verb} {}", range(self.lanes), range(self.sources))
    }
}

fn range((first, last): (usize, usize)) -> String {
    match first.cmp(&last) {
        std::cmp::Ordering::Less => format!("{first} to {last}"),
        std::cmp::Ordering::Equal => first.to_string(),
        std::cmp::Ordering::Greater => format!("{first} down to {last}"),
    }
}
