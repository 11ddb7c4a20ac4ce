//! What a machine can find wrong with a program.

mod declarations;
mod finding;
mod porting;
mod reassembly;

pub use finding::{Finding, Impact};
pub use porting::{Examined, PortCheck};
