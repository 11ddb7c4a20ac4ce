//! Plain numbers and lists of them.

use super::cursor::Parsed;
use super::{Numeral, Parser, Printer, Reason, Unresolved};
use crate::amd::Caveat;
use crate::amd::words::ones;
use crate::db::assembler::RuleKind;
use crate::db::operand::{Bits, Constant, Number, Operand, Radix, Table};

/// Each number below 1000 in three bytes, with its digits first.
const NUMERALS: &str = {
    const BYTES: [u8; 3000] = {
        let (mut bytes, mut value) = ([0; 3000], 0);
        while value < 1000 {
            let digits = value * [100, 10, 1][digit_count(value) - 1];
            bytes[3 * value] = b'0' + (digits / 100) as u8;
            bytes[3 * value + 1] = b'0' + (digits / 10 % 10) as u8;
            bytes[3 * value + 2] = b'0' + (digits % 10) as u8;
            value += 1;
        }
        bytes
    };
    let Ok(text) = str::from_utf8(&BYTES) else { unreachable!() };
    text
};

const fn digit_count(below_1000: usize) -> usize {
    1 + (below_1000 >= 10) as usize + (below_1000 >= 100) as usize
}

impl Printer<'_> {
    /// Most are register numbers. Three bytes are written and then cut, for a branch on the length often fails.
    #[inline(always)]
    pub(super) fn decimal(&mut self, value: u32) {
        let (start, end) = (3 * value as usize, self.out.len() + digit_count(value as usize));
        let Some(numeral) = NUMERALS.get(start..start + 3) else { return self.out.push_str(&value.to_string()) };
        self.out.push_str(numeral);
        self.out.truncate(end);
    }

    pub(super) fn hex(&mut self, value: u64) {
        self.text("0x");
        for index in (0..=value.checked_ilog2().unwrap_or(0) / 4).rev() {
            self.out.push(char::from(b"0123456789abcdef"[(value >> (4 * index)) as usize & 15] & 0x7f));
        }
    }

    pub(super) fn number(&mut self, number: Number, mut value: u32, width: u8) {
        if number.signed && value >> (width - 1) == 1 {
            self.out.push('-');
            value = value.wrapping_neg() & ones(width);
        }
        match number.radix {
            Radix::Decimal => self.decimal(value),
            Radix::HexAbove10 if value <= 10 => self.decimal(value),
            Radix::Hex | Radix::HexAbove10 => self.hex(value.into()),
            Radix::LikeConstant => self.constant(Constant::B32, value.into()),
        }
    }

    /// `[1,0,3]`: the items of `width` bits each, from the lowest.
    pub(super) fn list(&mut self, value: u32, length: u8, width: u8) {
        for index in 0..length {
            self.out.push(if index == 0 { '[' } else { ',' });
            self.decimal(value >> (index * width) & ones(width));
        }
        self.out.push(']');
    }

    pub(super) fn attribute(&mut self, attribute: u32, channel: u32) {
        self.text("attr");
        self.decimal(attribute);
        self.text([".x", ".y", ".z", ".w"][channel as usize]);
    }
}

impl Parser<'_> {
    pub(super) fn number(&mut self, number: Number, bits: &Bits) -> Parsed<u32> {
        let count = 1 << bits.width();
        self.cursor.integer(if number.signed { -count / 2..=count / 2 - 1 } else { 0..=count - 1 })
    }

    /// An integer that fits the bits as either signed or unsigned.
    pub(super) fn any_sign(&mut self, operand: &Operand) -> Parsed<u32> {
        let count = 1 << operand.bits.width();
        let range = -count / 2..=count - 1;
        match self.cursor.numeral()? {
            Numeral::Open(_) => Ok(0),
            Numeral::Integer(value) if range.contains(&value) => Ok(value as u32),
            Numeral::Integer(value) if self.allows(RuleKind::Truncates, &operand.name) => {
                self.caveat = Some(Caveat::TruncatedNumber);
                Ok(value as u32)
            }
            _ => Err(self.fail(Reason::Range(range))),
        }
    }

    pub(super) fn immediate(&mut self, operand: &'static Operand, number: Number) -> Parsed<u32> {
        if operand.name == "offset" {
            // A scalar load has another form for an offset in a register.
            return if self.starts_value() {
                self.number(number, &operand.bits)
            } else {
                Err(self.fail(Reason::Expected(operand)))
            };
        }
        let is_literal = operand.bits.width() == 32;
        if !(self.starts_value() || is_literal && self.starts_constant()) {
            return Err(self.fail(Reason::Expected(operand)));
        }
        if is_literal {
            let written = self.written_constant(false)?;
            if matches!(written.numeral, Numeral::Float(_)) {
                self.caveat = Some(Caveat::FloatImmediate);
            }
            return self.bits_of(written, Constant::B32).map(|bits| bits as u32);
        }
        let value = self.any_sign(operand)?;
        if let Some((place, kind @ Unresolved::Symbol)) = self.cursor.open.last_mut()
            && number.branch
            && place.start == self.start
        {
            *kind = Unresolved::Label;
        }
        Ok(value)
    }

    pub(super) fn list(&mut self, length: u8, width: u8) -> Parsed<u32> {
        let mut value = 0;
        for index in 0..length {
            self.cursor.expect(if index == 0 { "[" } else { "," })?;
            value |= self.cursor.integer(0..=ones(width).into())? << (index * width);
        }
        self.cursor.expect("]").map(|()| value)
    }

    /// `op_sel:[0,1]`. Items that are left out are 0.
    pub(super) fn array(&mut self, operand: &Operand) -> Parsed {
        self.cursor.expect("[")?;
        let mut value = 0;
        for index in 0..4 {
            value |= self.cursor.integer(0..=1)? << index;
            if index == 3 || !self.cursor.eat(",") {
                break;
            }
        }
        self.cursor.expect("]")?;
        self.check_operand(operand, value)?;
        // LLVM cannot tell a list of zeros from none, and so lets `.h` overrule it.
        if value == 0 && operand.default == 0 {
            self.leave_out(operand);
            return Ok(());
        }
        if value & !operand.default.to_native() & !operand.bits.mask() != 0 {
            self.caveat = Some(Caveat::DroppedModifier);
        }
        self.put(&operand.bits, value)
    }

    pub(super) fn attribute(&mut self, operand: &'static Operand, channel: &Bits) -> Parsed<u32> {
        if self.cursor.eat_substitution() {
            return Ok(0);
        }
        let number = self.cursor.word().strip_prefix("attr").and_then(|number| number.parse().ok());
        let index = self
            .cursor
            .eat(".")
            .then(|| self.cursor.word())
            .and_then(|name| ["x", "y", "z", "w"].iter().position(|known| *known == name));
        match number.zip(index) {
            Some((number @ 0..=32, index)) => self.put(channel, index as u32).map(|()| number),
            Some(_) => Err(self.fail(Reason::Range(0..=32))),
            None => Err(self.fail(Reason::Expected(operand))),
        }
    }

    pub(super) fn output_modifier(&mut self, name: &str) -> Parsed<u32> {
        self.cursor.expect(":")?;
        match self.cursor.integer(1..=4)? {
            1 => Ok(0),
            factor => self.numbered_symbol(Table::OutputModifier, name, factor),
        }
    }

    /// A symbol such as `row_shl:1`, however its number was written.
    pub(super) fn numbered_symbol(&self, table: Table, name: &str, number: u32) -> Parsed<u32> {
        let is_named = |symbol: &str| {
            let own = symbol.strip_prefix(name).and_then(|rest| rest.strip_prefix(':')?.parse::<u32>().ok());
            own.is_some_and(|own| own == number || self.cursor.is_open_since(self.start))
        };
        let symbol = self.dialect.symbols(table).find(|symbol| is_named(&symbol.name));
        symbol.map(|symbol| symbol.value.to_native()).ok_or_else(|| self.fail(Reason::NoSuchSymbol(table)))
    }
}
