//! The page of the try view: what one line of a run read, computed and wrote.

use super::lanes::{LaneGrid, UNWRITTEN, in_words};
use super::span::blanks;
use super::values::{byte_table, cell, remark, typed};
use super::wrapping::width_of;
use super::{Block, Language, Page, Role, Span, Spans, TableRow, Topic, plain};
use crate::db::data_type::TypeKind;
use crate::eval::{ByteSource, Datum, Evaluation, MemoryAccess, OperandValues, RanLine, Stop};
use std::borrow::Cow;
use std::collections::HashSet;
use std::iter::{once, repeat};
use std::ops::Range;

const GAP: usize = 4;

/// Which part of a run is looked at, and how.
#[derive(Clone, Default)]
pub struct RunFocus {
    /// The steps of one line.
    pub steps: Range<usize>,
    /// Unless one is chosen, it is the first that has something to show.
    pub lane: Option<usize>,
    /// Whether grids have bits, and not values.
    pub is_hex: bool,
}

impl RunFocus {
    pub fn lane(&self, evaluation: &Evaluation) -> usize {
        let telling = evaluation.steps.get(self.steps.start).and_then(|step| {
            let crossing = step.trace.crossings.iter().find_map(|own| own.to.filter(|to| *to != own.from));
            crossing.or(step.active.filter(|active| *active != 0).map(|active| active.trailing_zeros() as usize))
        });
        self.lane.or(telling).unwrap_or(0).min(evaluation.lanes - 1)
    }
}

impl Page {
    pub fn stopped(stop: &Stop) -> Self {
        let mut page = Self::default();
        page.prepend(format!("{stop}."), Role::Warning);
        page
    }

    /// `bytes` is the map of a line that permutes them.
    pub fn tried(evaluation: &Evaluation, focus: &RunFocus, bytes: Option<&[ByteSource]>, width: usize) -> Self {
        let (mut page, lane) = (Self::default(), focus.lane(evaluation));
        let steps = &evaluation.steps[focus.steps.clone()];
        let grids: Vec<_> = steps.iter().map(|step| grids(step, evaluation.lanes, lane, focus.is_hex)).collect();
        let heading = format!("Lane {lane}");
        let has_lanes = grids.iter().any(|(results, sources)| !results.is_empty() || !sources.is_empty());
        let mut blocks: Vec<_> = steps.iter().flat_map(|step| one_lane(step, lane, width)).collect();
        if blocks.is_empty() {
            blocks.push(Block::Paragraph(plain("It writes no register.")));
        }
        // What an earlier line only approximated is no more exact here.
        let mut remarks = Vec::new();
        for own in evaluation.steps[..focus.steps.end].iter().flat_map(|step| &step.trace.remarks) {
            if !remarks.contains(own) {
                remarks.push(*own);
            }
        }
        blocks.extend(remarks.into_iter().map(remark));
        page.add_captioned(
            Topic::Tried,
            has_lanes.then(|| Span::new(heading, Role::Heading)).into_iter().collect(),
            blocks,
        );
        page.add(Topic::Tried, bytes.map(byte_table));

        for (step, (results, sources)) in steps.iter().zip(grids) {
            let maps = step.lane_maps(evaluation.lanes);
            let words = maps.iter().filter_map(|map| {
                let name = if maps.len() > 1 { format!("Of {}: ", map.operand) } else { String::new() };
                Some(Block::Paragraph(plain(name + &in_words(map)?)))
            });
            let mut words: Vec<_> = words.collect();
            for grid in results.into_iter().chain(sources) {
                page.add(Topic::Tried, words.drain(..).chain([Block::Lanes(grid)]));
            }
            page.add(Topic::Tried, words);
            let operation = Block::Code(Language::Pseudocode, step.entry.operation_text(Some(evaluation.target)));
            page.add(Topic::Operation, [operation]);
        }
        page
    }
}

/// The operands in one lane, results first, with the operation's locals beside them if they fit.
fn one_lane(step: &RanLine, lane: usize, width: usize) -> Vec<Block> {
    let name = |arrow: &'static str, text: String, role| vec![Span::new(arrow, Role::Comment), Span::new(text, role)];
    let mut rows = Vec::new();
    for operand in step.operands.iter().filter(|operand| !operand.written.is_empty()) {
        let value = operand.written[lane % operand.written.len()].as_ref().map(|value| viewed(step, operand, value));
        let cells = value.map_or(vec![plain(UNWRITTEN), plain("not written")], |value| typed(&value));
        rows.push(once(name("out ", operand.text.clone(), Role::Strong)).chain(cells).collect());
    }
    for operand in step.operands.iter().filter(|operand| !operand.read.is_empty() && !is_overwritten_state(operand)) {
        let crossings = step.trace.crossings.iter().filter(|own| own.operand == operand.name);
        let from = match crossings.filter(|own| own.to.is_none_or(|to| to == lane)).collect::<Vec<_>>()[..] {
            [only] => only.from,
            _ => lane,
        };
        // A constant's own text would only repeat its value.
        let is_constant = operand.text.starts_with(|first: char| first == '-' || first.is_ascii_digit());
        let text = if is_constant { operand.name } else { &operand.text };
        let text = if from == lane { text.into() } else { format!("{text}@{from}") };
        let value = viewed(step, operand, &operand.read[from % operand.read.len()]);
        rows.push(once(name("in  ", text, Role::Code)).chain(typed(&value)).collect());
    }
    let accesses = step.trace.accesses.iter().filter(|access| access.lane.is_none_or(|own| own == lane));
    let accesses = accesses.map(|access| {
        let place = access.address.map_or("out of bounds".into(), |address| format!("at {address:#x}"));
        Block::Paragraph(plain(format!(
            "It {} {} bytes of {} {place}.",
            verb(access),
            access.bits.div_ceil(8),
            access.space
        )))
    });
    let local = |(name, values): &(&'static str, Vec<Option<Datum>>)| -> Option<TableRow> {
        let value = values[lane % values.len()].as_ref()?;
        let is_raw = value.data_type().is_some_and(|own| own.kind == TypeKind::Raw && own.bits() > 1);
        let shown = value.hex().filter(|_| is_raw).unwrap_or_else(|| value.to_string());
        Some(vec![vec![Span::new("let ", Role::Comment), Span::plain(*name)], plain(shown)])
    };
    let locals: Vec<_> = step.trace.locals.iter().filter_map(local).collect();
    let tables = [rows, locals].into_iter().filter(|rows| !rows.is_empty()).map(Block::Table).collect();
    let zeroed = (step.trace.zeroed >> lane & 1 == 1)
        .then(|| Block::Paragraph(plain("DPP finds no source for it, and reads 0.")));
    beside(tables, width).into_iter().chain(zeroed).chain(accesses).collect()
}

/// State such as SCC is listed with what it held before, whether or not the operation read that.
fn is_overwritten_state(operand: &OperandValues) -> bool {
    operand.name == operand.text.to_uppercase() && !operand.written.is_empty()
}

/// Two blocks side by side, if they fit.
fn beside(blocks: Vec<Block>, width: usize) -> Vec<Block> {
    let [left, right] = &blocks[..] else { return blocks };
    let [left, right] = [left, right].map(|block| block.lines(usize::MAX / 2));
    let [start, rest] = [&left, &right].map(|lines| lines.iter().map(|line| width_of(&line.spans)).max().unwrap_or(0));
    if start + GAP + rest > width {
        return blocks;
    }
    let count = left.len().max(right.len());
    let [left, right] = [left, right].map(|lines| lines.into_iter().map(|line| line.spans).chain(repeat(Spans::new())));
    let line = |(mut left, right): (Spans, Spans)| {
        left.push(blanks(start + GAP - width_of(&left)));
        left.extend(right);
        left
    };
    vec![Block::Lines(left.zip(right).take(count).map(line).collect())]
}

/// Those of the results and those of the sources and addresses, as far as they differ between lanes.
fn grids(step: &RanLine, lanes: usize, chosen: usize, is_hex: bool) -> (Vec<LaneGrid>, Vec<LaneGrid>) {
    let span = move |lane: usize, text: Option<String>| {
        let role = if text.is_some() { Role::Plain } else { Role::Comment };
        Span::new(text.map_or(UNWRITTEN.into(), Cow::Owned), if lane == chosen { Role::Chosen } else { role })
    };
    let of_values = |operand: &OperandValues, role, values: Vec<Option<&Datum>>| {
        if values.windows(2).all(|pair| pair[0].map(|own| own.bits().ok()) == pair[1].map(|own| own.bits().ok())) {
            return None;
        }
        let values = values.into_iter().map(|value| Some(viewed(step, operand, value?))).collect();
        let shown = move |lane, value: &Option<Datum>| span(lane, value.as_ref().map(|value| cell(value, is_hex)));
        Some(LaneGrid::new(Span::new(operand.text.clone(), role), values, shown))
    };
    let operands = || step.operands.iter();
    let results =
        operands().filter_map(|own| of_values(own, Role::Strong, own.written.iter().map(Option::as_ref).collect()));
    let mut seen = HashSet::new();
    let sources =
        operands().filter(|own| own.read.first().is_some_and(|first| seen.insert((&own.text, first.data_type()))));
    let sources = sources.filter_map(|own| of_values(own, Role::Code, own.read.iter().map(Some).collect()));
    let address = |lane| {
        let access = step.trace.accesses.iter().find(|access| access.lane == Some(lane))?;
        Some(access.address.map_or("out".into(), |address| format!("{address:#x}")))
    };
    let addresses: Vec<_> = (0..lanes).map(address).collect();
    let (label, differ) = (Span::new("address", Role::Strong), addresses.iter().any(|own| *own != addresses[0]));
    let addresses = differ.then(|| LaneGrid::new(label, addresses, move |lane, text| span(lane, text.clone())));
    (results.chain(addresses).collect(), sources.collect())
}

fn verb(access: &MemoryAccess) -> &'static str {
    if access.is_write { "writes" } else { "reads" }
}

/// Plain bits are shown as the floats that the operation reads in them.
fn viewed(step: &RanLine, operand: &OperandValues, value: &Datum) -> Datum {
    let floats = value.data_type().zip(step.trace.view_of(operand.name)).and_then(|(own, view)| {
        let count = u8::try_from(own.bits() / view.bits()).ok()?;
        let fits = own.kind == TypeKind::Raw && view.format().is_some() && own.bits() % view.bits() == 0;
        value.view(view.times(count)).ok().filter(|_| fits)
    });
    floats.unwrap_or_else(|| value.clone())
}
