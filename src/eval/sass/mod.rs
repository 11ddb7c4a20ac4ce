//! Binds lines of SASS to their operations. What the operands are is in `data/authored/sass/operands.tsv`.

mod argument;
mod binding;
mod formula;
mod plainest;
mod statement;
mod term;
mod warp;

use super::datum::Ran;
use super::input::GivenInput;
use super::trace::{Evaluation, FinalValues};
use crate::db::TargetId;
pub use formula::Formula;
pub use plainest::line_for;
pub use statement::SassStatement;
use warp::{LANES, SassWarp};

pub fn run(statements: &[SassStatement], target: TargetId, inputs: &[GivenInput]) -> Ran<Evaluation> {
    let mut warp = SassWarp::new(inputs)?;
    let steps = statements.iter().map(|statement| statement.run(&mut warp)).collect::<Ran<_>>()?;
    let (outputs, results) = warp.into_results()?;
    Ok(Evaluation::new(target, LANES, steps, || FinalValues { outputs, results }))
}
