//! Register operands: the rules that printing and parsing share.

mod parse;
mod ports;
mod print;

use crate::amd::{Dialect, Words};
use crate::db::operand::{Register, Size, Table};
pub(super) use parse::Source;
pub(super) use ports::Ports;

pub(in crate::amd) const VCC: u32 = 106;
const LDS_DIRECT: u32 = 254;
pub(in crate::amd) const FIRST_VGPR: u32 = 256;

impl Size {
    pub(in crate::amd) fn dwords(&self, dialect: &Dialect, words: &Words) -> u32 {
        match self {
            Self::Dwords(dwords) => (*dwords).into(),
            Self::Wave => dialect.mask_dwords(),
            // The element formats are two of 8 bits, two of 6 bits and one of 4 bits.
            Self::Matrix { dwords, element } => {
                u32::from(*dwords) * [8, 8, 6, 6, 4, 8, 8, 8][words.get(element) as usize] / 8
            }
        }
    }
}

impl Register {
    /// Why it cannot have these vector registers, if it cannot.
    fn refuses_vector(&self, first: u32, dwords: u32) -> Option<&'static str> {
        match () {
            () if first > 255 || (first + dwords > 256 && !self.accepts.past_255) => {
                Some("the vector registers end at 255")
            }
            () if self.accepts.low128 && first > 127 => Some("this encoding reaches only v0 to v127"),
            () if self.accepts.even && first % 2 == 1 && (dwords > 1 || self.size == Size::Dwords(1)) => {
                Some("vector registers must start at an even number here")
            }
            () => None,
        }
    }

    /// Whether it takes a register that has a name, not a number.
    fn takes_special(&self, name: &str, code: u32) -> bool {
        let accepts = &self.accepts;
        match name {
            "null" => (accepts.scalar || accepts.inline) && !accepts.no_null,
            "m0" => accepts.scalar && !accepts.no_m0,
            "exec_lo" | "exec" => accepts.scalar && !accepts.no_exec_lo,
            "exec_hi" => accepts.scalar && !accepts.no_exec_hi,
            _ if code == LDS_DIRECT => accepts.lds_direct,
            _ => accepts.scalar || (accepts.inline && code > 231),
        }
    }
}

fn scalar_alignment(dwords: u32) -> u32 {
    dwords.next_power_of_two().min(4)
}

impl Dialect {
    fn special_name(&self, code: u32, dwords: u32) -> Option<&'static str> {
        let table = if dwords == 1 { Table::ScalarOperand } else { Table::ScalarPair };
        self.name_of(table, code).filter(|name| dwords <= 2 || *name == "null")
    }
}
