//! Encodes the lines of a listing or a source of SASS, each with what the lines around it say.

use super::layout::Parts;
use super::{Choice, LineReader, Program};
use crate::db::{Isa, TargetSet};
use crate::nvidia::line::{ParsedLine, instructions_called};
use crate::nvidia::sass::{Control, ControlNotation, SassInstruction, SassPlacement, SassProblem, SassReader};
use std::collections::HashMap;

/// Ampere and Ada load the descriptor of global memory so, and their listings do not name it again.
const DESCRIPTOR_LOAD: (&str, &str) = ("ULDC.64 UR", ", c[0x0][0x118]");

/// A line's bits on some targets.
pub struct SassEncoding {
    /// From 0.
    pub line: usize,
    pub targets: TargetSet,
    pub address: u64,
    pub result: Result<SassInstruction, SassProblem>,
    /// What the bits rest on besides the line.
    pub assumptions: Vec<String>,
}

struct SassSourceLine {
    number: usize,
    code: String,
    address: Option<u64>,
    control: Option<Control>,
    /// Those that a listing prints beside it. They supply what its text leaves open.
    words: Vec<u32>,
}

/// A line without what stands around its instruction, and its column of control bits.
pub fn sass_code(line: &str) -> (&str, Option<Control>) {
    let parts = Parts::of(line);
    let control = |column| ControlNotation::shown_by(column).unwrap_or(ControlNotation::Maxas).read(column);
    (instructions_in(line, &parts).next().unwrap_or_default(), parts.control.and_then(control))
}

/// A semicolon ends an instruction, and starts no comment.
fn instructions_in<'a>(line: &'a str, parts: &Parts<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let before = |text: &'a str, marks: &[&str]| {
        &text[..marks.iter().filter_map(|mark| text.find(mark)).min().unwrap_or(text.len())]
    };
    // A column of control bits with a mistake in it stays, to be refused.
    let is_damaged = parts.control.is_none() && line.trim_ascii_start().starts_with("[B");
    let code = before(if is_damaged { line } else { parts.code }, &["//", "/*", "#"]);
    let bare = move |text| {
        let text = before(text, &[" &", " ?", "(*"]).trim_ascii();
        // A brace can close a pair that issues together.
        if text.contains('{') { text } else { text.trim_end_matches(['}', ' ']) }
    };
    code.split(';').map(bare).filter(|text| !text.is_empty())
}

pub fn is_sass(line: &str) -> bool {
    let opcode = sass_code(line).0.split_whitespace().find(|word| !word.starts_with('@')).unwrap_or_default();
    opcode.starts_with(char::is_uppercase) && !instructions_called(opcode, Isa::Sass).is_empty()
}

/// Gives, for each instruction in turn, the encodings that differ among the chosen chips; or else why it has none.
pub fn encode_sass<E>(
    lines: LineReader,
    choice: &Choice,
    mut emit: impl FnMut(SassEncoding) -> Result<(), E>,
) -> Result<Option<String>, E> {
    let mut program = Program::of_lines(lines, choice);
    program.survey_all();
    let (source, labels) = source_lines(&program);
    let mut descriptor = None;
    let mut chips: Vec<_> =
        SassReader::of_each_chip(choice.targets()).map(|chip| (chip, addresses(&source, chip))).collect();
    chips.retain(|(chip, _)| chip.targets.overlaps(choice.targets()));
    for (index, line) in source.iter().enumerate() {
        let encode = |(chip, addresses): &(SassReader, Vec<u64>)| {
            let address_of = |name: &str| {
                // Functions that are listed together can have the same labels, so the nearest is taken.
                let places = labels.get(name)?.iter().filter(|&&place| place < addresses.len());
                Some(addresses[*places.min_by_key(|place| place.abs_diff(index))?])
            };
            let listed = listed_instruction(line, *chip, addresses[index]);
            let control = line.control.or(listed.and_then(|listed| listed.control));
            let at = SassPlacement { address: addresses[index], control, descriptor };
            let result = chip.encode(&with_address(&line.code, address_of), at, listed.as_ref());
            let targets = chip.targets & choice.targets();
            let assumptions = result.as_ref().map_or(Vec::new(), |own| {
                let misalignment = ParsedLine::new(own.entry(), &line.code).on(targets).misalignment();
                misalignment.into_iter().chain(own.assumptions(at, listed.as_ref())).collect()
            });
            SassEncoding { line: line.number, targets, address: at.address, result, assumptions }
        };
        merged(chips.iter().map(encode)).into_iter().try_for_each(&mut emit)?;
        let loaded = line.code.strip_prefix(DESCRIPTOR_LOAD.0).and_then(|rest| rest.strip_suffix(DESCRIPTOR_LOAD.1));
        descriptor = loaded.and_then(|number| number.parse().ok()).or(descriptor);
    }
    Ok(program.problem().map(String::from))
}

/// The instructions, and for each label those that it stands before.
fn source_lines(program: &Program) -> (Vec<SassSourceLine>, HashMap<String, Vec<usize>>) {
    // A tool's listing has headings, whereas all in a source is meant as code.
    let is_listing = program.all_statements().any(|statement| statement.address.is_some());
    let (mut source, mut labels) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for number in 0..program.line_count() {
        let (text, statements) = (program.text(number), program.statements(number));
        let parts = Parts::of(&text);
        parts.label.into_iter().for_each(|label| labels.entry(label.into()).or_default().push(source.len()));
        let is_heading = is_listing && statements.is_empty() && parts.address.is_none();
        if parts.code.starts_with('.') || is_heading {
            continue;
        }
        let control = parts.control.and_then(|column| program.notation().read(column));
        for (index, code) in instructions_in(&text, &parts).enumerate() {
            let (code, is_first) = (code.split_whitespace().collect::<Vec<_>>().join(" "), index == 0);
            let statement = statements.first().filter(|_| is_first);
            source.push(SassSourceLine {
                number,
                code,
                address: parts.address.filter(|_| is_first),
                control: control.filter(|_| is_first).or(statement.and_then(|statement| statement.control)),
                words: statement.map_or(Vec::new(), |statement| statement.words.clone()),
            });
        }
    }
    (source, labels)
}

/// Lines without an address follow the one above. Before Volta, a control word stands before every third.
fn addresses(source: &[SassSourceLine], chip: SassReader) -> Vec<u64> {
    let (size, mut next) = (u64::from(chip.family.size / 8), 0u64);
    let address = |stated: Option<u64>| {
        let address = stated.unwrap_or(if size == 8 && next.is_multiple_of(32) { next + 8 } else { next });
        next = address.wrapping_add(size);
        address
    };
    source.iter().map(|line| line.address).chain([None]).map(address).collect()
}

fn listed_instruction(line: &SassSourceLine, chip: SassReader, address: u64) -> Option<SassInstruction> {
    let bits = line.words.iter().rev().take(4).fold(0, |bits, &word| bits << 32 | u128::from(word));
    let is_whole = 32 * line.words.len() == usize::from(chip.family.size);
    chip.exactly(bits, address, line.control).ok().filter(|_| is_whole)
}

/// Puts its address in place of a label at the end of a line, which `nvdisasm` writes as `` `(.L_x_1) ``.
fn with_address(code: &str, address_of: impl Fn(&str) -> Option<u64>) -> String {
    let (start, last) = code.rsplit_once(' ').unwrap_or_default();
    address_of(last.trim_matches(['`', '(', ')'])).map_or(code.into(), |address| format!("{start} {address:#x}"))
}

/// Joins those with the same bits. If there are none, the first with the commonest reason stands for all.
fn merged(encodings: impl Iterator<Item = SassEncoding>) -> Vec<SassEncoding> {
    let mut merged: Vec<SassEncoding> = Vec::new();
    for encoding in encodings {
        let outcome = |own: &SassEncoding| own.result.as_ref().map(|own| own.bits).map_err(ToString::to_string);
        match merged.iter_mut().find(|known| outcome(known) == outcome(&encoding)) {
            Some(known) => known.targets = known.targets | encoding.targets,
            None => merged.push(encoding),
        }
    }
    merged.sort_by_key(|encoding| std::cmp::Reverse(encoding.targets.len()));
    super::trial::accepted(merged, |encoding| encoding.result.is_ok())
}
