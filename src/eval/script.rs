//! Lines of code for one target, read once and run on any values.

use super::amd::{self, AmdStatement};
use super::datum::{Datum, Ran, Stop};
use super::input::{GivenInput, GivenValues};
use super::ptx::{self, PtxStatement, RegisterWidths};
use super::sass::{self, Formula, SassStatement};
use super::slots::{InputSlot, SlotRole, first_uses};
use super::trace::Evaluation;
use crate::amd::{Encoded, Options, Wave, statement};
use crate::db::{EntryId, Isa, Kind, TargetId, TargetSet};
use crate::nvidia::line::{ParsedLine, instructions_called};
use crate::program::{Choice, Item, LineReader, Program, printable};
use std::ops::Range;

/// Of one run.
const MAX_LINES: usize = 10_000;

pub struct Script {
    pub target: TargetId,
    lines: ScriptLines,
    /// The line of the code that each of them stands on.
    places: Vec<usize>,
}

enum ScriptLines {
    Amd(Vec<AmdStatement>),
    Ptx(Vec<PtxStatement>, RegisterWidths),
    Sass(Vec<SassStatement>),
}

impl Script {
    /// Reads lines in any tool's layout. They run on the chosen target that takes them all and stands for the others.
    pub fn read(code: &str, choice: &Choice) -> Ran<Self> {
        if code.lines().count() > MAX_LINES {
            return Err(Stop::WrongInput(format!("more than {MAX_LINES} lines are too many to run")));
        }
        super::plain::check(code)?;
        let mut program = Program::of_lines(LineReader::of_text(&printable(code)), choice);
        program.survey_all();
        check_all_read(&program)?;
        let statements: Vec<_> = program.all_statements().collect();
        let first = statements.first().ok_or_else(|| Stop::WrongInput("give a line to run".into()))?;
        let targets = program.targets_of(first).0 & choice.targets();
        let other_vendor = || Stop::CannotRun(format!("this is not code that {} runs", choice.scope));
        let items_on = |target: TargetId| {
            statements.iter().map(|line| leniently(program.item(line, target.into()))).collect::<Vec<_>>()
        };
        let mut candidates = by_preference(targets).map(|target| (target, items_on(target))).peekable();
        let takes_all = |(_, items): &(TargetId, Vec<Item>)| items.iter().all(Item::is_valid);
        let likeliest = candidates.next().ok_or_else(other_vendor)?;
        let (target, items) =
            if takes_all(&likeliest) { likeliest } else { candidates.find(takes_all).unwrap_or(likeliest) };
        for (item, line) in items.iter().zip(&statements) {
            let problem = match item {
                Item::Unread { reason, .. } => Some(reason.clone()),
                _ if line.isa != first.isa => Some("it is in another instruction set than the first line".into()),
                _ => item.problem().or(item.lacks_values()),
            };
            if let Some(problem) = problem {
                return Err(Stop::CannotRun(problem).about(&line.text));
            }
        }
        let places = statements.iter().map(|statement| statement.line).collect();
        if first.isa == Isa::Sass {
            let unread = |item: &Item| Stop::CannotRun("not all of its bits are known".into()).about(&item.text());
            let read = |item: &Item| SassStatement::new(item.parsed_line().ok_or_else(|| unread(item))?, target);
            return Ok(Self { target, places, lines: ScriptLines::Sass(items.iter().map(read).collect::<Ran<_>>()?) });
        } else if first.isa == Isa::Ptx {
            let read = |item: &Item| PtxStatement::new(item.parsed_line().ok_or_else(other_vendor)?, target);
            let lines = items.iter().map(read).collect::<Ran<_>>()?;
            return Ok(Self { target, places, lines: ScriptLines::Ptx(lines, RegisterWidths::declared_in(code)) });
        }
        let lines: Vec<Encoded> = items.iter().filter_map(Item::encoded).copied().collect();
        // A line that needs wave64 decides for those that do not care.
        if choice.options.wave.is_none() && lines.iter().any(|line| line.dialect.wave != lines[0].dialect.wave) {
            return Self::read(
                code,
                &Choice { options: Options { wave: Some(Wave::W64), ..choice.options }, ..choice.clone() },
            );
        }
        Ok(Self { target, places, lines: ScriptLines::Amd(lines.into_iter().map(AmdStatement::from).collect()) })
    }

    pub fn of_encoded(encoded: Encoded) -> Self {
        Self { target: encoded.dialect.target, lines: ScriptLines::Amd(vec![encoded.into()]), places: vec![0] }
    }

    /// A line of SASS, on the target that stands for those that it is read for and that has its syntax.
    pub fn of_sass(line: &ParsedLine) -> Option<Self> {
        let target = (*line.sass_call().syntax?.0.targets & line.targets).representative()?;
        let statement = SassStatement::new(line.clone(), target).ok()?;
        Some(Self { target, lines: ScriptLines::Sass(vec![statement]), places: vec![0] })
    }

    /// What a single line of SASS computes, in terms of its own operands.
    pub fn formula(&self) -> Option<Formula> {
        let ScriptLines::Sass(lines) = &self.lines else { return None };
        lines.first()?.formula()
    }

    /// A line that has been read already for some targets, if it is whole and can run.
    pub fn of_item(item: &Item, targets: TargetSet) -> Option<Self> {
        let script = match item {
            Item::Line(line, verdict) if line.entry.key().isa == Isa::Ptx => {
                let target = (verdict.targets & targets).representative()?;
                let statement = PtxStatement::new(line.clone(), target).ok()?;
                Self { target, lines: ScriptLines::Ptx(vec![statement], RegisterWidths::default()), places: vec![0] }
            }
            Item::Line(..) | Item::Sass(..) => Self::of_sass(&item.parsed_line()?.on(targets))?,
            _ => Self::of_encoded(*item.encoded()?),
        };
        (item.is_valid() && item.lacks_values().is_none() && item.entry()?.can_run(script.target)).then_some(script)
    }

    /// The registers and the state that its lines name, each with a telling value.
    pub fn slots(&self) -> Ran<Vec<InputSlot>> {
        Ok(first_uses(match &self.lines {
            ScriptLines::Amd(lines) => amd::uses(lines)?,
            ScriptLines::Ptx(lines, _) => lines.iter().flat_map(|line| line.uses(self.target)).collect(),
            ScriptLines::Sass(lines) => lines.iter().flat_map(SassStatement::uses).collect(),
        }))
    }

    /// The steps of a run that belong to a line of the code.
    pub fn steps_of(&self, line: usize) -> Range<usize> {
        let steps = |index: usize| match &self.lines {
            ScriptLines::Amd(lines) => lines[index].encoded.forms().count(),
            ScriptLines::Ptx(..) | ScriptLines::Sass(_) => 1,
        };
        let before = |line| (0..self.places.partition_point(|place| *place < line)).map(steps).sum();
        before(line)..before(line + 1)
    }

    /// Makes a line of an instruction's name, with the inputs that give its sources some values in order.
    pub fn of_name(name: &str, values: &[&str], choice: &Choice) -> Ran<(Self, Vec<GivenInput>)> {
        // `POPC` is SASS, and `popc` is PTX.
        let in_sass = instructions_called(name, Isa::Sass).into_iter().find(|_| name.starts_with(char::is_uppercase));
        if let Some((entry, _)) = in_sass {
            let line = ParsedLine::new(entry, name).on(choice.targets());
            let (code, inputs) = sass::line_for(&line, values).map_err(|stop| stop.about(name))?;
            return Ok((Self::read(&code, choice)?, inputs));
        }
        if let Some(&(entry, _)) = instructions_called(name, Isa::Ptx).first() {
            let (code, inputs) =
                ptx::line_for(&ParsedLine::new(entry, name), values).map_err(|stop| stop.about(name))?;
            return Ok((Self::read(&code, choice)?, inputs));
        }
        let is_instruction = |entry: &EntryId| (entry.key().kind, entry.key().isa) == (Kind::Instruction, Isa::Amdgpu);
        let bare = crate::amd::without_suffix(name).to_lowercase();
        let mut entries: Vec<_> = EntryId::named(&bare).filter(is_instruction).collect();
        // The instruction of that name goes before one that only takes it as an alias.
        let is_own = |entry: &EntryId| entry.get().name.as_str() == bare && choice.scope.has(*entry);
        if entries.iter().any(is_own) {
            entries.retain(is_own);
        }
        let targets = entries.iter().map(|entry| *entry.key().targets).collect::<TargetSet>() & choice.targets();
        let entry_on = |target| Some((target, *entries.iter().find(|entry| entry.key().targets.contains(target))?));
        let found = targets.representative().and_then(entry_on);
        let unknown = || Stop::CannotRun(format!("no such instruction is known on {}", choice.scope)).about(name);
        let (target, entry) = found.ok_or_else(unknown)?;
        let (code, inputs) = amd::line_for(entry, target, choice.options, values).map_err(|stop| stop.about(name))?;
        Ok((Self::read(&code, &Choice { scope: TargetSet::from(target).into(), ..choice.clone() })?, inputs))
    }

    /// Reads the words of a call: lines, or a name and its values, and `NAME=VALUE` anywhere among them.
    pub fn of_words(words: &[&str], choice: &Choice) -> Ran<(Self, Vec<GivenInput>)> {
        let is_input =
            |word: &&str| word.split_once('=').is_some_and(|(name, _)| !name.trim().contains(char::is_whitespace));
        let (inputs, code): (Vec<&str>, Vec<&str>) = words.iter().copied().partition(is_input);
        let inputs =
            inputs.iter().flat_map(|words| words.split_whitespace()).map(str::parse).collect::<Ran<Vec<_>>>()?;
        code.iter().try_for_each(|lines| check_no_values_within(lines))?;
        let as_lines = Self::read(&code.join("\n"), choice);
        let call: Vec<_> =
            code.iter().flat_map(|words| words.split_whitespace()).map(|word| word.trim_end_matches(',')).collect();
        match (as_lines, &call[..]) {
            (Err(_), [name, values @ ..])
                if !values.is_empty() && values.iter().all(|value| value.parse::<GivenValues>().is_ok()) =>
            {
                let (script, sources) = Self::of_name(name, values, choice)?;
                Ok((script, [sources, inputs].concat()))
            }
            (as_lines, _) => Ok((as_lines?, inputs)),
        }
    }

    /// What it gives, if its sources are all constants. A result that keeps a part of its register is not known.
    pub fn constant_result(&self) -> Option<Evaluation> {
        let slots = self.slots().ok().filter(|slots| slots.iter().all(|slot| !slot.role.is_source()))?;
        let run = |old: fn(&InputSlot) -> String| {
            let destinations = slots.iter().filter(|slot| matches!(slot.role, SlotRole::Kept | SlotRole::Replaced));
            let inputs = destinations.filter(|slot| slot.name != "exec").map(|slot| slot.given(&old(slot)));
            self.run(&inputs.collect::<Ran<Vec<_>>>().ok()?).ok()
        };
        let bits = |evaluation: &Evaluation| -> Vec<_> {
            evaluation.results().iter().flat_map(|result| &result.values).map(Datum::to_u64).collect()
        };
        let evaluation = run(|_| "0x0".into()).filter(Evaluation::is_plain)?;
        (bits(&evaluation) == bits(&run(InputSlot::all_ones)?)).then_some(evaluation)
    }

    /// Runs the lines in order, from a fresh state with these inputs.
    pub fn run(&self, inputs: &[GivenInput]) -> Ran<Evaluation> {
        match &self.lines {
            ScriptLines::Amd(lines) => amd::run(lines, inputs),
            ScriptLines::Ptx(lines, declared) => ptx::run(lines, declared, self.target, inputs),
            ScriptLines::Sass(lines) => sass::run(lines, self.target, inputs),
        }
    }
}

/// Values after a semicolon or a quotation mark, as a spreadsheet writes a row, would be passed over as a comment.
fn check_no_values_within(code: &str) -> Ran<()> {
    let rests = code.lines().flat_map(|line| line.split([';', '"']).skip(1));
    let mut firsts = rests.filter_map(|rest| rest.trim_start_matches(',').split_whitespace().next());
    let reason = "it stands within the code; a value needs an argument of its own, or in a row a tab before it";
    firsts
        .find(|word| word.parse::<GivenInput>().is_ok())
        .map_or(Ok(()), |value| Err(Stop::WrongInput(reason.into()).about(value)))
}

/// Refuses text that looks like code and is no part of a statement, which would else be left out in silence.
fn check_all_read(program: &Program) -> Ran<()> {
    let is_code = |text: &str| !text.is_empty() && !text.ends_with(':') && !text.starts_with(['.', '{', '}', '/']);
    // A statement of PTX goes on to its semicolon, on whichever line that is.
    let mut wrapped = None;
    for line in 0..program.line_count() {
        let text = program.text(line);
        let code = text.split("//").next().unwrap_or_default().trim();
        let mut statements = program.statements(program.owner(line));
        let count = statements.len();
        if let Some(last) = statements.pop() {
            // In SASS a semicolon ends an instruction, and starts no comment.
            if last.isa == Isa::Sass && code.split(';').filter(|part| is_code(part.trim())).count() > count {
                return Err(Stop::CannotRun("no such instruction is known".into()).about(text.trim()));
            }
            let is_whole = code.ends_with([';', '}']) && code.contains(';') || code.ends_with(&last.text);
            wrapped = (last.isa == Isa::Ptx && !is_whole).then_some(last.text);
            continue;
        }
        let (start, end) = code.split_once(';').unzip();
        let goes_on = wrapped.as_ref().is_some_and(|whole| whole.contains(start.unwrap_or(code).trim()));
        let unread = if goes_on { end.unwrap_or_default() } else { statement(&text) };
        if is_code(unread.trim()) {
            return Err(Stop::CannotRun("no such instruction is known".into()).about(text.trim()));
        }
        wrapped.take_if(|_| end.is_some());
    }
    Ok(())
}

/// The targets of a set, each the one that stands for those that are left.
fn by_preference(mut left: TargetSet) -> impl Iterator<Item = TargetId> {
    std::iter::from_fn(move || {
        let target = left.representative()?;
        left = left - target.into();
        Some(target)
    })
}

/// The assembler refuses a dual-issue pair whose halves read one VGPR on some targets, where the hardware runs it.
fn leniently(item: Item) -> Item {
    let Item::Refused { dialect, line, .. } = &item else { return item };
    let mut lenient = *dialect;
    lenient.lets_pairs_share = true;
    lenient.encode(line).map_or(item, Item::Decoded)
}
