//! A terminal browser for GPU instruction sets. `docs/architecture.md` describes the layers.

pub mod amd;
pub mod bits;
pub mod checks;
pub mod cli;
pub mod compare;
pub mod db;
mod english;
pub mod eval;
pub mod instruction;
pub mod lsp;
mod memo;
pub mod nvidia;
pub mod occupancy;
pub mod packed;
pub mod page;
pub mod program;
pub mod progress;
pub mod search;
pub mod settings;
pub mod tui;
