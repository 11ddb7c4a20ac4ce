//! The layouts in which tools print code. Each is a small rule that finds the code in a line.

mod inline;
mod notice;
mod parts;
mod quoted;
mod table;
mod words;

pub use inline::AsmTemplate;
pub use notice::{Notice, stated_resource};
pub use parts::{Parts, PrintedCode};
pub use quoted::rewritten;
pub use table::ProfileTable;
pub use words::{first_name, first_word, hex, is_in_name, is_register, number, opens_comment, strip_start};
