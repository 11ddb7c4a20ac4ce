//! `eval`: runs lines on given values.

use super::output::Output;
use super::pieces::{InputPiece, answer_lines};
use super::{Failure, Outcome};
use crate::db::data_type::TypeKind;
use crate::eval::{Datum, Evaluation, Exactness, GivenValues, MemoryAccess, NamedValues, Ran, Script, Stop};
use crate::program::{Choice, LineReader};
use serde::Serialize;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;

const PIECE_ROWS: usize = 64;

pub const HELP: &str = "\
Examples:
  isa-tui eval v_med3_f32 nan 1 2
  isa-tui eval -a gfx1100 'v_perm_b32 v0, v1, v2, 0x07060302' v1=0x11223344 v2=0x55667788
  isa-tui eval -a gfx942 'v_add_f32_dpp v0, v1, v1 row_shr:1' 'v_readlane_b32 s0, v0, 15' v1=lane

Hex is raw bits. Any other number, inf or nan is converted to the type that first reads it. `lane` is the
lane's number, and a comma list gives the lanes from 0 up. What is not set is 0, EXEC is full, and MODE is
as a HIP kernel starts. exec=, vcc=, scc=, m0=, mode= and pc= set them; lds[ADDRESS]= and mem[ADDRESS]= take words.";

#[derive(Serialize)]
pub struct EvaluationObject {
    target: &'static str,
    lanes: usize,
    /// Those that ran, under the names of their pages.
    instructions: Vec<&'static str>,
    outputs: BTreeMap<String, Vec<String>>,
    exact: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accesses: Vec<AccessObject>,
}

#[derive(Serialize)]
struct AccessObject {
    space: &'static str,
    lane: Option<usize>,
    /// `None` if it is out of bounds.
    address: Option<String>,
    bytes: usize,
    write: bool,
}

/// Puts a space before each negative value after `eval`, which would else be read as options.
pub fn with_negatives_kept(arguments: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    let mut is_eval = false;
    arguments.map(move |argument| {
        is_eval |= argument == "eval";
        match argument.to_str() {
            Some(text) if is_eval && text.starts_with('-') && text.parse::<GivenValues>().is_ok() => {
                format!(" {text}").into()
            }
            _ => argument,
        }
    })
}

pub fn run(words: &[String], choice: &Choice, out: &mut Output) -> Outcome {
    let words: Vec<_> = words.iter().map(|word| word.replace("\\n", "\n")).collect();
    let call = Script::of_words(&words.iter().map(|word| word.trim()).collect::<Vec<_>>(), choice);
    match call.and_then(|(script, inputs)| script.run(&inputs)) {
        Ok(evaluation) if out.json => Ok(out.object(&object(&evaluation))?),
        Ok(evaluation) => Ok(write(&evaluation, choice, out)?),
        Err(Stop::WrongInput(message)) => Err(Failure::WrongCall(message)),
        Err(stop) if out.json => Ok(out.error(&stop)?),
        Err(stop) => Err(Failure::NoAnswer(stop.to_string())),
    }
}

pub fn each_line(choice: &Choice, out: &mut Output) -> Outcome {
    Ok(answer_lines(LineReader::new(io::stdin()), PIECE_ROWS, out, |rows, out| each_row(rows, choice, out))?)
}

fn each_row(rows: &InputPiece, choice: &Choice, out: &mut Output) -> io::Result<()> {
    // Rows for one piece of code mostly stand together.
    let mut last: Option<(String, Ran<_>)> = None;
    for (_, row) in rows.lines() {
        let (code, inputs) = row.split_once('\t').unwrap_or((row, ""));
        last.take_if(|(known, _)| known != code);
        let (_, call) =
            last.get_or_insert_with(|| (code.into(), Script::of_words(&[&code.replace("\\n", "\n")], choice)));
        let evaluation = call.as_ref().map_err(Stop::clone).and_then(|(script, sources)| {
            let inputs = sources.iter().cloned().map(Ok).chain(inputs.split_whitespace().map(str::parse));
            script.run(&inputs.collect::<Ran<Vec<_>>>()?)
        });
        match evaluation {
            Ok(evaluation) if out.json => out.object(&object(&evaluation))?,
            Ok(evaluation) => out.line(&as_row(&evaluation))?,
            Err(stop) => out.error(&stop)?,
        }
    }
    Ok(())
}

fn hex(output: &NamedValues) -> Vec<String> {
    output.values.iter().filter_map(Datum::hex).collect()
}

fn accesses(evaluation: &Evaluation) -> impl Iterator<Item = &MemoryAccess> {
    evaluation.steps.iter().flat_map(|step| &step.trace.accesses)
}

pub fn object(evaluation: &Evaluation) -> EvaluationObject {
    let access = |access: &MemoryAccess| AccessObject {
        space: access.space,
        lane: access.lane,
        address: access.address.map(|address| format!("{address:#x}")),
        bytes: access.bits.div_ceil(8),
        write: access.is_write,
    };
    EvaluationObject {
        target: evaluation.target.name(),
        lanes: evaluation.lanes,
        instructions: evaluation.steps.iter().map(|step| step.entry.get().name.as_str()).collect(),
        outputs: evaluation.outputs().iter().map(|output| (output.name.clone(), hex(output))).collect(),
        exact: evaluation.exactness() == Exactness::Exact,
        notes: evaluation.remarks().iter().map(|remark| remark.text).collect(),
        accesses: accesses(evaluation).map(access).collect(),
    }
}

/// The outputs as inputs are written, and after a tab what is not exact.
fn as_row(evaluation: &Evaluation) -> String {
    let output = |output: &NamedValues| {
        let mut values = hex(output);
        if values.iter().all(|value| *value == values[0]) {
            values.truncate(1);
        }
        format!("{}={}", output.name, values.join(","))
    };
    let outputs = evaluation.outputs().iter().map(output).collect::<Vec<_>>().join(" ");
    match evaluation.exactness() {
        Exactness::Exact => outputs,
        other => format!("{outputs}\t{}", <&str>::from(other)),
    }
}

fn write(evaluation: &Evaluation, choice: &Choice, out: &mut Output) -> io::Result<()> {
    if choice.scope.target().is_none() {
        let line = if let [only] = &evaluation.steps[..] { format!("{}  ", only.text) } else { String::new() };
        out.line(&format!("{line}on {}, with {} lanes", evaluation.target.name(), evaluation.lanes))?;
    }
    for result in evaluation.results() {
        write_lanes(
            &result.name,
            &result.values.iter().map(shown).enumerate().collect::<Vec<_>>(),
            result.values.len(),
            out,
        )?;
    }
    for step in &evaluation.steps {
        write_accesses(&step.trace.accesses, evaluation.lanes, out)?;
    }
    if evaluation.results().is_empty() && accesses(evaluation).next().is_none() {
        out.line("no register is written")?;
    }
    evaluation.remarks().iter().try_for_each(|remark| match remark.exactness {
        Exactness::Exact => out.line(&format!("note: {}", remark.text)),
        other => out.line(&format!("{}: {}", <&str>::from(other), remark.text)),
    })
}

fn shown(value: &Datum) -> String {
    match (value.hex(), value.data_type()) {
        (Some(hex), Some(data_type)) if data_type.kind != TypeKind::Raw => format!("{hex}  {value} ({data_type})"),
        (hex, _) => hex.unwrap_or_default(),
    }
}

fn write_accesses(accesses: &[MemoryAccess], lanes: usize, out: &mut Output) -> io::Result<()> {
    let mut by_kind: BTreeMap<_, BTreeMap<usize, Vec<String>>> = BTreeMap::new();
    for access in accesses {
        let address = access.address.map_or("out of bounds".into(), |address| format!("{address:#x}"));
        let kind = by_kind.entry((access.is_write, access.space, access.bits.div_ceil(8))).or_default();
        kind.entry(access.lane.unwrap_or(0)).or_default().push(address);
    }
    let lanes = if accesses.iter().any(|access| access.lane.is_some()) { lanes } else { 1 };
    for ((is_write, space, bytes), by_lane) in by_kind {
        let heading = format!("{} {bytes} bytes of {space} at", if is_write { "writes" } else { "reads" });
        write_lanes(
            &heading,
            &by_lane.into_iter().map(|(lane, all)| (lane, all.join(", "))).collect::<Vec<_>>(),
            lanes,
            out,
        )?;
    }
    Ok(())
}

/// One line if all lanes agree, and else one for each run of lanes that do.
fn write_lanes(heading: &str, texts: &[(usize, String)], lanes: usize, out: &mut Output) -> io::Result<()> {
    let runs: Vec<_> = texts.chunk_by(|first, second| first.0 + 1 == second.0 && first.1 == second.1).collect();
    if runs.len() == 1 && texts.len() == lanes {
        return out.line(&format!("{heading}  {}", texts[0].1));
    }
    out.line(heading)?;
    runs.iter().try_for_each(|run| {
        let lanes = match run {
            [(first, _), .., (last, _)] => format!("lanes {first}-{last}"),
            _ => format!("lane {}", run[0].0),
        };
        out.line(&format!("  {lanes:11}  {}", run[0].1))
    })
}
