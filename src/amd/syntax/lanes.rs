//! The controls that move data between lanes: DPP and `ds_swizzle_b32`.

use super::cursor::Parsed;
use super::printer::{Fault, PrintResult};
use super::{Parser, Printer, Reason};
use crate::db::operand::Table;

const QUAD_PERM: u32 = 0x8000;
const ROTATE: u32 = 0xc000;
const FFT: u32 = 0xe000;
/// Each of a swizzle's three masks covers the number of a lane among 32.
const LANES: u32 = 31;

impl Printer<'_> {
    pub(super) fn dpp_control(&mut self, table: Table, value: u32) -> PrintResult {
        match table {
            Table::Dpp if value < 0x100 => {
                self.text("quad_perm:");
                self.list(value, 4, 2);
                Ok(())
            }
            Table::Dpp => self.symbol(table, value),
            _ => self
                .symbol(table, value)
                .map_err(|_| Fault { value, reason: "a 64-bit operation can only broadcast within a row" }),
        }
    }

    pub(super) fn swizzle(&mut self, value: u32, rotates: bool) {
        let (and, or, xor) = (value & LANES, value >> 5 & LANES, value >> 10 & LANES);
        let group = LANES + 1 - and;
        let is_xor = and == LANES && or == 0;
        match value {
            FFT.. if rotates => self.swizzle_macro("FFT", &[and]),
            ROTATE.. if rotates => self.swizzle_macro("ROTATE", &[xor & 1, or]),
            _ if value & 0xff00 == QUAD_PERM => {
                self.swizzle_macro("QUAD_PERM", &[0, 2, 4, 6].map(|shift| value >> shift & 3))
            }
            QUAD_PERM.. => self.decimal(value),
            _ if is_xor && xor.is_power_of_two() => self.swizzle_macro("SWAP", &[xor]),
            _ if is_xor && xor > 0 && (xor + 1).is_power_of_two() => self.swizzle_macro("REVERSE", &[xor + 1]),
            _ if group > 1 && group.is_power_of_two() && or < group && xor == 0 => {
                self.swizzle_macro("BROADCAST", &[group, or])
            }
            _ => {
                self.text("swizzle(BITMASK_PERM,\"");
                for bit in (0..5).rev() {
                    // What the masks make of a 0, and of a 1, in this bit of the lane's number.
                    let (zero, one) = ((or ^ xor) >> bit & 1, ((and | or) ^ xor) >> bit & 1);
                    self.text(["0", "p", "i", "1"][(zero * 2 + one) as usize]);
                }
                self.text("\")");
            }
        }
    }

    fn swizzle_macro(&mut self, mode: &str, arguments: &[u32]) {
        self.text("swizzle(");
        self.text(mode);
        for &argument in arguments {
            self.out.push(',');
            self.decimal(argument);
        }
        self.out.push(')');
    }
}

impl Parser<'_> {
    pub(super) fn dpp_control(&mut self, table: Table, name: &str) -> Parsed<u32> {
        let value = match name {
            _ if !self.cursor.eat(":") => {
                self.dialect.value_of(Table::Dpp, name).ok_or_else(|| self.fail(Reason::NoSuchSymbol(Table::Dpp)))?
            }
            "quad_perm" => self.list(4, 2)?,
            _ => {
                let number = self.cursor.integer(0..=31)?;
                self.numbered_symbol(Table::Dpp, name, number)?
            }
        };
        if table != Table::Dpp && self.dialect.name_of(table, value).is_none() {
            return Err(self.fail(Reason::Said("a 64-bit operation can only broadcast within a row")));
        }
        Ok(value)
    }

    pub(super) fn swizzle(&mut self, rotates: bool) -> Parsed<u32> {
        let had_other_case = self.cursor.has_other_case;
        if !self.cursor.eat_call("swizzle") {
            return self.cursor.integer(0..=0xffff);
        }
        let value = match self.cursor.capital_word() {
            "quad_perm" => (0..4).try_fold(QUAD_PERM, |value, lane| Ok(value | self.argument(3)? << (2 * lane)))?,
            "bitmask_perm" => self.swizzle_masks()?,
            "broadcast" => {
                let group = self.group_size(2, 32)?;
                (LANES + 1 - group) | self.argument(group - 1)? << 5
            }
            "swap" => LANES | self.group_size(1, 16)? << 10,
            "reverse" => LANES | (self.group_size(2, 32)? - 1) << 10,
            "fft" if rotates => FFT | self.argument(LANES)?,
            "rotate" if rotates => ROTATE | self.argument(1)? << 10 | self.argument(LANES)? << 5,
            _ => return Err(self.fail(Reason::Said("this target has no such swizzle mode"))),
        };
        self.cursor.expect(")")?;
        // A line that is in capitals throughout is the manuals' style, but this much alone is a slip.
        if self.cursor.has_other_case && !had_other_case {
            return Err(self.fail(Reason::Said("write `swizzle` in lower case, and its mode in capitals")));
        }
        Ok(value)
    }

    /// A comma, then a number up to `most`.
    pub(super) fn argument(&mut self, most: u32) -> Parsed<u32> {
        self.cursor.expect(",")?;
        self.cursor.integer(0..=most.into())
    }

    fn group_size(&mut self, least: i64, most: i64) -> Parsed<u32> {
        self.cursor.expect(",")?;
        let size = self.cursor.integer(least..=most)?;
        if size.is_power_of_two() {
            Ok(size)
        } else {
            Err(self.fail(Reason::Said("the group size must be a power of two")))
        }
    }

    fn swizzle_masks(&mut self) -> Parsed<u32> {
        self.cursor.expect(",")?;
        self.cursor.expect("\"")?;
        let pattern = self.cursor.word();
        self.cursor.expect("\"")?;
        let masks = pattern.bytes().try_fold(0, |masks, letter| {
            let (and, or, xor) =
                [(0, 0, 0), (0, 1, 0), (1, 0, 0), (1, 0, 1)][b"01pi".iter().position(|&known| known == letter)?];
            Some(masks << 1 | and | or << 5 | xor << 10)
        });
        masks.filter(|_| pattern.len() == 5).ok_or_else(|| self.fail(Reason::Said("expected five of 0, 1, p and i")))
    }
}
