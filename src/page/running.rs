//! The sections of a page that come from running a line: its result, its maps and worked examples.

use super::lanes::{LaneGrid, in_words};
use super::values::{byte_table, cell, cell_of_type, remark, typed};
use super::{Block, Context, Language, Page, Role, Section, Span, Spans, TableRow, Topic, plain};
use crate::amd::{Encoded, Options, Wave};
use crate::db::{EntryId, Facts, Isa, Kind, TargetSet};
use crate::eval::{CORNERS, Datum, Evaluation, Exactness, InputSlot, Script, SlotRole, telling_inputs};
use crate::nvidia::line::ParsedLine;
use crate::nvidia::roles::examples;
use crate::program::{Choice, Item};

/// So many of an instruction's example lines get a map, and so many get worked examples.
const MAPPED_LINES: usize = 4;
const WORKED_LINES: usize = 2;
const MOST_WORKED_SOURCES: usize = 4;

impl Page {
    /// The lines that show what the page is about, the most fitting first, and the targets to run them on.
    pub fn lines_to_try(&self, entry: Option<EntryId>, context: Context) -> (Vec<String>, Choice) {
        let mut choice = Choice { scope: context.scope, options: context.options, ..Choice::default() };
        if let Some((dialect, text)) = self.bits.as_ref().and_then(|bits| bits.dialect.zip(bits.text.clone())) {
            // Wave32 is the default wherever it exists, and asking for it would rule out the other targets.
            let options = Options { wave: Some(dialect.wave).filter(|wave| *wave == Wave::W64), ..choice.options };
            return (vec![text], Choice { scope: TargetSet::from(dialect.target).into(), options, ..choice });
        }
        let Some(entry) = entry else { return (Vec::new(), choice) };
        choice.scope = context.within(*entry.key().targets).scope;
        (self.usable_lines.iter().cloned().chain(entry.samples("line").map(String::from)).collect(), choice)
    }

    /// Whether one of those lines runs. Without `probes`, it goes by the functions that the operation calls, and misses
    /// state that is not modelled.
    pub fn can_be_tried(&self, entry: EntryId, context: Context, probes: bool) -> bool {
        if entry.key().kind != Kind::Instruction {
            return entry.moves_data();
        }
        // What has been compared with recorded results has run before, and a matrix takes too long to try.
        if !probes || !entry.operation().comparisons.is_empty() || self.matrices.is_some() {
            return entry.home(context.scope).is_some_and(|home| entry.can_run(home));
        }
        let runs = |script: Script| {
            let input = |slot: &InputSlot| slot.given(if slot.role == SlotRole::Lanes { "1" } else { &slot.value });
            script
                .slots()
                .and_then(|slots| script.run(&slots.iter().map(input).collect::<Result<Vec<_>, _>>()?))
                .is_ok()
        };
        if let Some(encoded) = self.encoded_line() {
            return runs(Script::of_encoded(encoded));
        }
        let (lines, choice) = self.lines_to_try(Some(entry), context);
        let is_modelled = entry.home(context.scope).is_some_and(|home| entry.can_run(home));
        is_modelled && lines.first().map_or(self.bits.is_none(), |line| Script::read(line, &choice).is_ok_and(runs))
    }

    fn encoded_line(&self) -> Option<Encoded> {
        let bits = self.bits.as_ref().filter(|bits| bits.text.is_some())?;
        bits.dialect?.decode(&bits.words).ok()
    }

    /// The maps of an entry's examples.
    pub(super) fn add_example_maps(&mut self, id: EntryId, context: Context, encoding: usize) {
        // The first encoding is never that of DPP.
        if encoding == 0 && !id.moves_data() {
            return;
        }
        if let Some(encoded) = self.encoded_line() {
            return self.add_maps(Topic::ExampleMap, &Script::of_encoded(encoded), None);
        }
        if id.moves_data() {
            let (lines, choice) = self.lines_to_try(Some(id), context);
            for line in lines.iter().take(MAPPED_LINES) {
                Script::read(line, &choice)
                    .iter()
                    .for_each(|script| self.add_maps(Topic::ExampleMap, script, Some(line)));
            }
        }
    }

    /// The result or the maps of a given line, in place of those of an example.
    pub(super) fn add_run(&mut self, item: &Item, context: Context) {
        self.remove(Topic::ExampleMap);
        if let Some(script) = Script::of_item(item, context.scope.targets) {
            self.add_maps(Topic::LineMap, &script, None);
            self.add_result(&script);
        }
    }

    fn add_maps(&mut self, topic: Topic, script: &Script, line: Option<&String>) {
        let moves_data = |slots: &Vec<InputSlot>| slots.iter().any(|slot| slot.role < SlotRole::Source);
        let Some(slots) = script.slots().ok().filter(moves_data) else { return };
        let (caption, blocks, given) = if let Some(map) = script.byte_map(&slots) {
            (vec![Span::new("Which byte goes where", Role::Heading)], vec![byte_table(&map)], chosen(&slots, |_| true))
        } else {
            let evaluation = telling_inputs(&slots).and_then(|inputs| script.run(&inputs));
            let Some((blocks, given)) = evaluation.ok().and_then(|own| lane_blocks(&own, &slots)) else { return };
            let assumed = Span::new("  with all lanes active", Role::Comment);
            (vec![Span::new("Which lane reads which", Role::Heading), assumed], blocks, given)
        };
        let line = line.map(|line| Block::Code(Language::Assembly, line.clone()));
        let example = (!given.is_empty()).then(|| Block::Paragraph(plain(format!("For example, with {given}:"))));
        let blocks = line.into_iter().chain(example).chain(blocks);
        match self.sections.iter_mut().find(|section| section.topic == topic) {
            // One grid is enough where words say the rest.
            Some(section) => {
                let mut blocks: Vec<_> = blocks.collect();
                if let [.., Block::Paragraph(_), Block::Lanes(_)] = blocks[..] {
                    blocks.pop();
                }
                section.blocks.extend(blocks);
            }
            None => self.add_captioned(topic, caption, blocks),
        }
    }

    /// What a line gives if its sources are all constants.
    fn add_result(&mut self, script: &Script) {
        let Some((evaluation, slots)) = script.constant_result().zip(script.slots().ok()) else { return };
        let (mut rows, mut grids) = (Vec::new(), Vec::new());
        for result in evaluation.results() {
            let name = Span::new(result.name.clone(), Role::Code);
            if result.values.iter().all(|value| value.bits().ok() == result.values[0].bits().ok()) {
                rows.push([vec![vec![name]], typed(&result.values[0])].concat());
            } else {
                let shown = |_, value: &Datum| Span::plain(cell(value, false));
                grids.push(Block::Lanes(LaneGrid::new(name, result.values.clone(), shown)));
            }
        }
        let has = |role| slots.iter().any(|slot| slot.role == role);
        let assumed = [(SlotRole::Lanes, "all lanes active"), (SlotRole::Mode, "the default MODE")];
        let assumed: Vec<_> = assumed.into_iter().filter(|(role, _)| has(*role)).map(|(_, text)| text).collect();
        let caption =
            (!assumed.is_empty()).then(|| Span::new(format!("  with {}", assumed.join(" and ")), Role::Comment));
        let blocks = [Block::Table(rows)].into_iter().chain(grids).chain(evaluation.remarks().into_iter().map(remark));
        self.add_captioned(Topic::Result, caption.into_iter().collect(), blocks);
    }

    pub(super) fn worked_examples(id: EntryId, context: Context) -> Vec<Section> {
        let mut page = Self::default();
        page.add_worked_examples(id, context);
        page.sections
    }

    fn add_worked_examples(&mut self, id: EntryId, context: Context) {
        let Some(home) = id.home(context.scope).filter(|&home| id.can_run(home) && !id.has_samples()) else { return };
        let scripts: Vec<_> = match &id.get().facts {
            Facts::Ptx(ptx) => {
                let choice = Choice { scope: TargetSet::from(home).into(), ..Choice::default() };
                let examples = ptx.examples.iter().filter(|example| example.1.contains(home)).take(WORKED_LINES);
                examples.filter_map(|example| Script::read(&example.0, &choice).ok()).collect()
            }
            Facts::Sass { .. } => {
                let lines = examples(id, home).take(WORKED_LINES);
                lines.filter_map(|line| Script::of_sass(&ParsedLine::new(id, line).on(home.into()))).collect()
            }
            _ if id.key().isa == Isa::Amdgpu => {
                let mut encodings = id.get().encodings(home.into());
                let example: Option<Encoded> = encodings.find_map(|encoding| encoding.example(home, context.options));
                example.map(Script::of_encoded).into_iter().collect()
            }
            _ => return,
        };
        let slots = scripts.first().and_then(|script| script.slots().ok()).unwrap_or_default();
        let lane = if slots.iter().any(|slot| slot.role == SlotRole::Lanes) { ", in lane 0" } else { "" };
        let caption = vec![Span::new(format!("  on {}{lane}", home.name()), Role::Comment)];
        self.add_captioned(Topic::Worked, caption, scripts.iter().filter_map(worked).flatten());
    }
}

/// The values of the sources that steer a map.
fn chosen(slots: &[InputSlot], steers: impl Fn(&InputSlot) -> bool) -> String {
    let steering = slots.iter().filter(|slot| slot.role == SlotRole::Source && steers(slot));
    steering.map(|slot| format!("{} = {}", slot.name, slot.value)).collect::<Vec<_>>().join(" and ")
}

/// The maps of a run, and the values on which they depend.
fn lane_blocks(evaluation: &Evaluation, slots: &[InputSlot]) -> Option<(Vec<Block>, String)> {
    let step = evaluation.steps.first()?;
    let maps = step.lane_maps(evaluation.lanes);
    let mut blocks = Vec::new();
    for map in &maps {
        let name = if maps.len() > 1 { format!("Of {}: ", map.operand) } else { String::new() };
        blocks.extend(in_words(map).map(|words| Block::Paragraph(plain(name + &words))));
        blocks.push(Block::Lanes(LaneGrid::of_map(map)));
    }
    if let [only] = step.trace.crossings[..]
        && only.to.is_none()
    {
        blocks.push(Block::Paragraph(plain(format!("The wave reads lane {}.", only.from))));
    }
    blocks.first()?;
    let inexact = evaluation.remarks().into_iter().filter(|remark| remark.exactness == Exactness::Unspecified);
    blocks.extend(inexact.map(remark));
    // Under DPP the line alone says which lane is read, and the other sources are only computed with.
    let is_data = |name: &String| {
        maps.iter().any(|map| map.operand == *name)
            || step.operands.iter().any(|own| own.text == *name && !own.written.is_empty() && !own.read.is_empty())
    };
    let steers = |slot: &InputSlot| step.entry.moves_data() && !is_data(&slot.name);
    Some((blocks, chosen(slots, steers)))
}

/// A line, and a table of what it gives in its first lane for some values.
fn worked(script: &Script) -> Option<Vec<Block>> {
    let slots = script.slots().ok()?;
    let sources: Vec<_> = slots.iter().filter(|slot| slot.role.is_source()).collect();
    if !(1..=MOST_WORKED_SOURCES).contains(&sources.len()) || sources.iter().any(|slot| slot.data_type.bits() > 64) {
        return None;
    }
    let mut cases = vec![sources.iter().map(|slot| slot.value.clone()).collect::<Vec<_>>()];
    for case in 0..CORNERS {
        let values = sources.iter().enumerate().map(|(place, slot)| slot.corner(case, place)).collect();
        if !cases.contains(&values) {
            cases.push(values);
        }
    }
    let run = |values: &Vec<String>| {
        let read = sources.iter().zip(values).map(|(slot, value)| slot.given(value)?.values.as_type(slot.data_type, 1));
        let read: Vec<_> = read.collect::<Result<_, _>>().ok()?;
        // The run gets the very bits that are shown, for it could take a number as another type than the slot's.
        let bits = sources.iter().zip(&read).map(|(slot, value)| slot.given(&value[0].hex().unwrap_or_default()));
        let one_lane = slots.iter().filter(|slot| slot.role == SlotRole::Lanes).map(|slot| slot.given("1"));
        let inputs = bits.chain(one_lane).collect::<Result<Vec<_>, _>>().ok()?;
        let evaluation = script.run(&inputs).ok().filter(Evaluation::is_plain)?;
        evaluation.results().iter().all(|result| result.values[0].bits().is_ok()).then_some((read, evaluation))
    };
    let runs: Vec<_> = cases.iter().filter_map(run).collect();
    let (_, first) = runs.first()?;
    let names = sources.iter().map(|slot| &slot.name).chain(first.results().iter().map(|result| &result.name));
    let mut head: TableRow = names.map(|name| vec![Span::new(name.clone(), Role::Code)]).collect();
    head.insert(sources.len(), Spans::new());
    head.push(Spans::new());
    let row = |(read, evaluation): &(Vec<Vec<Datum>>, Evaluation)| -> TableRow {
        let result = |name: &String| {
            let own = evaluation.results().iter().find(|result| result.name == *name);
            vec![Span::new(own.map_or("not written".into(), |own| cell_of_type(&own.values[0])), Role::Strong)]
        };
        let mark = match evaluation.exactness() {
            Exactness::Exact => Spans::new(),
            other => vec![Span::new(<&str>::from(other), Role::Warning)],
        };
        let (read, results) = (read.iter().map(|value| plain(cell_of_type(&value[0]))), first.results().iter());
        read.chain([plain("→")]).chain(results.map(|own| result(&own.name))).chain([mark]).collect()
    };
    // The mark is the only cell that may be empty, so the rows are laid out here, where none is stacked for it.
    let rows = Block::Table([head].into_iter().chain(runs.iter().map(row)).collect());
    let rows = rows.lines(usize::MAX / 2).into_iter().map(|line| Block::Paragraph(trimmed(line.spans)));
    Some([Block::Code(Language::Assembly, first.steps[0].text.clone())].into_iter().chain(rows).collect())
}

fn trimmed(mut spans: Spans) -> Spans {
    while spans.pop_if(|span| span.text.trim().is_empty()).is_some() {}
    spans
}
