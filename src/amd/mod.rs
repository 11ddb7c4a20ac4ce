//! Decodes and encodes AMD instructions with LLVM's text, from the tables in the database.

mod arguments;
mod caveat;
mod decode;
mod dialect;
mod encode;
mod example;
mod field_uses;
mod fields;
mod meaning;
mod modes;
mod names;
mod operands;
mod pieces;
mod refusal;
mod suffixes;
mod syntax;
mod vocabulary;
mod words;

pub use caveat::Caveat;
pub use decode::{Encoded, Invalid, Rejection};
pub use dialect::{Dialect, Options, Wave};
pub use encode::{Assembled, pair_joint, statement};
pub use field_uses::{FieldOwner, FieldUse};
pub use fields::PrintedOperand;
pub use modes::{decode_in, default_of_two_waves, dialects, first_taking};
pub use names::{instructions_called, starts_like_mnemonic, without_suffix};
pub use operands::VgprMsb;
pub use pieces::NumberedPieces;
pub use refusal::Refusal;
pub use syntax::{SymbolValues, Unresolved, accepts, evaluate, is_modifier, is_required};
pub use words::Words;
