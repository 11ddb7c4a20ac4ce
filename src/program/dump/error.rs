//! Why a line of a dump cannot be read, and what to do about it.

use thiserror::Error;

/// The most that all the `*` of one text may stand for, so that a few lines cannot fill the memory.
pub(super) const MAX_REPEATED_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("{fault}")]
pub struct DumpError {
    /// The line, counted from 1. Where lines that were held back are refused together, it is the first of them.
    pub line: usize,
    pub fault: DumpFault,
}

#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum DumpFault {
    #[error("`{0}` is not a hex number")]
    NotHex(String),
    #[error("`{0}` is too short for an instruction; `explain` reads it as an operand")]
    TooShort(String),
    #[error("the numbers are neither all bytes nor all whole words")]
    MixedWidths,
    #[error("the numbers look {0}, not hex; dump with `xxd`, `od -tx4` or gdb's `x/xw`, or write 0x before hex")]
    OtherNotation(Notation),
    #[error("`{0}` is not a number; write its value")]
    NotInteger(String),
    #[error("`{number}` does not fit in {bits} bits")]
    TooWide { number: String, bits: usize },
    #[error("`{0}` is not read as data; write the values with `.byte` or `.long`")]
    UnreadDirective(String),
    #[error("`{0}` is not a clear escape; write each byte as `\\x` and two hex digits")]
    BadEscape(String),
    #[error("the comment that starts here is never closed; add `*/`")]
    OpenComment,
    #[error("the length of `*` is unknown, as no offset follows it; dump again with `-v`")]
    UnknownRepeat,
    #[error("the length of `...` is unknown; paste the lines that it stands for")]
    UnknownGap,
    #[error("`*` stands for more than {} MiB; dump a smaller part", MAX_REPEATED_BYTES >> 20)]
    LongRepeat,
    #[error("the length is unknown, as the offsets can be octal, decimal or hex; dump again with `od -v -Ax -tx1`")]
    UnknownOffsetRadix,
    #[error("the next offset does not fit this line; paste the dump whole")]
    StrayOffset,
    #[error("the column of text fits no one byte order; dump again with plain `xxd`")]
    NoOrder,
    #[error("the line has no offset, so it may repeat the one above; dump again in one format")]
    SecondFormat,
}

impl DumpFault {
    pub(super) fn at(self, line: usize) -> DumpError {
        DumpError { line, fault: self }
    }
}

/// A way to print data that is easily mistaken for hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum Notation {
    #[error("binary")]
    Binary,
    #[error("octal")]
    Octal,
    #[error("decimal")]
    Decimal,
    #[error("octal or decimal")]
    OctalOrDecimal,
    #[error("like characters and octal")]
    Characters,
}

/// As much of a token as a message can show.
pub(super) fn shown(token: &str) -> String {
    token.chars().take(40).collect()
}
