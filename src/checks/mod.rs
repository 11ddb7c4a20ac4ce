//! What a machine can find wrong with a program.

mod finding;
mod porting;

pub use finding::{Finding, Impact};
pub use porting::{Examined, PortCheck};
