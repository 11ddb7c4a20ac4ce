//! Binds lines of PTX to their operations. What a modifier does is in `data/authored/functions/ptx/`.

mod arguments;
mod binding;
mod statement;
mod types;
mod uses;
mod warp;
mod widths;

use super::datum::Ran;
use super::input::GivenInput;
use super::trace::{Evaluation, FinalValues};
use crate::db::TargetId;
pub use statement::{PtxStatement, line_for};
use warp::{LANES, WarpState};
pub use widths::RegisterWidths;

pub fn run(
    statements: &[PtxStatement],
    declared: &RegisterWidths,
    target: TargetId,
    inputs: &[GivenInput],
) -> Ran<Evaluation> {
    let mut widths = declared.clone();
    for argument in statements.iter().flat_map(|statement| &statement.arguments) {
        // An address may be narrower than the 64 bits that it is read as.
        let bits = if argument.is_address { 0 } else { argument.share.bits() };
        argument.registers().for_each(|name| widths.note_use(name, bits));
    }
    let names: Vec<_> = statements.iter().flat_map(PtxStatement::names).collect();
    let mut warp = WarpState::new(target, inputs, &names, widths)?;
    let steps = statements.iter().map(|statement| statement.run(&mut warp)).collect::<Ran<_>>()?;
    let results = warp.into_results()?;
    Ok(Evaluation::new(target, LANES, steps, || FinalValues { outputs: results.clone(), results }))
}
