//! Binds AMD's lines to their operations. What a modifier does is in `data/authored/functions/amdgpu/`.

mod binding;
mod inputs;
mod line;
mod operands;
mod sources;
mod uses;
mod wave;

use super::datum::{Ran, Stop};
use super::input::GivenInput;
use super::trace::{Evaluation, Exactness, FinalValues};
use crate::db::Flow;
pub use inputs::line_for;
pub use line::AmdStatement;
pub use uses::uses;
use wave::WaveState;

/// The lines are for one dialect, and there is at least one.
pub fn run(lines: &[AmdStatement], inputs: &[GivenInput]) -> Ran<Evaluation> {
    let dialect = lines[0].encoded.dialect;
    let mut wave = WaveState::new(dialect.target, dialect.wave as usize)?;
    inputs.iter().try_for_each(|input| wave.give(input).map_err(|stop| stop.about(&input.name)))?;
    let mut steps = Vec::new();
    let pc = wave.state("pc");
    for (index, statement) in lines.iter().enumerate() {
        let line = &statement.encoded;
        let (next, mut jumps) = (wave.get(&pc, 0) + 4 * line.words().len(), false);
        let about = |stop| match stop {
            Stop::WrongInput(_) => stop,
            _ => Stop::about(stop, &line.text()),
        };
        // Both halves of a dual-issue pair read before either writes.
        let halves = statement.halves().map_err(about)?;
        let ran = halves.iter().map(|half| half.run(&mut wave)).collect::<Ran<Vec<_>>>().map_err(about)?;
        for (mut step, writes) in ran {
            if line.dialect.lets_pairs_share {
                step.trace
                    .remark(Exactness::Exact, "LLVM's assembler refuses this pair, since both halves read one VGPR");
            }
            jumps |= writes.iter().any(|write| write.registers == pc);
            if jumps && index + 1 < lines.len() {
                step.trace.remark(Exactness::Exact, "the run ends at a jump, so the lines after it have not run");
            }
            writes.into_iter().for_each(|write| wave.commit(write));
            steps.push(step);
        }
        if jumps || line.entry().is_some_and(|entry| entry.flow(&[]) == Flow::End) {
            break;
        }
        wave.set(&pc, 0, &next);
    }
    Ok(Evaluation::new(wave.target, wave.lanes, steps, move || FinalValues {
        outputs: wave.outputs(),
        results: wave.results(),
    }))
}
