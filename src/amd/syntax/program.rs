//! The packed immediates of program-control instructions: counters, delays, hardware registers and messages.

use super::cursor::Parsed;
use super::printer::PrintResult;
use super::{Parser, Printer, Reason};
use crate::amd::words::ones;
use crate::amd::{Caveat, Dialect};
use crate::db::operand::{Operand, Table};

/// The parts of `s_delay_alu`: each one's name, values, lowest bit and width.
const DELAY: [(&str, Table, u8, u8); 3] = [
    ("instid0", Table::DelayDependency, 0, 4),
    ("instskip", Table::DelaySkip, 4, 3),
    ("instid1", Table::DelayDependency, 7, 4),
];
pub const DELAY_BITS: u32 = 0x7ff;

/// The set bits of a counter's mask, which need not be adjacent.
fn bits_of(mask: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)))
        .take_while(|&rest| rest != 0)
        .map(u32::trailing_zeros)
}

impl Dialect {
    fn counter_bits(&self, table: Table) -> u32 {
        self.symbols(table).fold(0, |all, counter| all | counter.value.to_native())
    }

    fn has_operations(&self, message: u32) -> bool {
        self.symbols(Table::MessageOperation).any(|operation| operation.value.to_native() & 15 == message)
    }
}

/// Only the geometry shader's operations, and not its no-op, name a stream.
fn has_stream(operation: &str) -> bool {
    operation.starts_with("GS_OP_") && operation != "GS_OP_NOP"
}

impl Printer<'_> {
    /// A counter at its maximum does not wait, and is left out unless all are.
    pub(super) fn counters(&mut self, table: Table, value: u32) {
        let all = self.dialect.counter_bits(table);
        if table == Table::Depctr && value & !all != 0 {
            return self.hex(value.into());
        }
        let waiting =
            self.dialect.symbols(table).filter(|counter| !value & counter.value.to_native() != 0 || !value & all == 0);
        for (index, counter) in waiting.enumerate() {
            self.text(if index == 0 { "" } else { " " });
            self.text(&counter.name);
            self.out.push('(');
            self.decimal(
                bits_of(counter.value.to_native()).zip(0..).map(|(position, bit)| (value >> position & 1) << bit).sum(),
            );
            self.out.push(')');
        }
    }

    pub(super) fn delay(&mut self, value: u32) -> PrintResult {
        let parts = DELAY.iter().map(|&(name, table, low, width)| (name, table, value >> low & ones(width)));
        for (index, (name, table, part)) in parts.filter(|&(.., part)| part != 0).enumerate() {
            self.text(if index == 0 { "" } else { " | " });
            self.text(name);
            self.out.push('(');
            self.symbol(table, part)?;
            self.out.push(')');
        }
        self.text(if value & DELAY_BITS == 0 { "0" } else { "" });
        Ok(())
    }

    pub(super) fn event(&mut self, value: u32) {
        let Some(field) = self.dialect.symbols(Table::Event).find(|field| value == 0 || field.value == value) else {
            return self.hex(value.into());
        };
        self.text("{ ");
        self.text(&field.name);
        self.text(if value == 0 { ": 0 }" } else { ": 1 }" });
    }

    fn further_arguments(&mut self, arguments: &[u32]) {
        for &argument in arguments {
            self.text(", ");
            self.decimal(argument);
        }
        self.out.push(')');
    }

    pub(super) fn hardware_register(&mut self, value: u32) {
        self.text("hwreg(");
        self.symbol_or_number(Table::Hwreg, value & 63);
        let range = [value >> 6 & 31, (value >> 11) + 1];
        self.further_arguments(if range == [0, 32] { &[] } else { &range });
    }

    pub(super) fn message(&mut self, value: u32, wide: bool) {
        let (message, operation, stream) =
            if wide { (value & 0xff, 0, 0) } else { (value & 15, value >> 4 & 7, value >> 8 & 3) };
        let operation_name = self.dialect.name_of(Table::MessageOperation, message | operation << 4).filter(|_| !wide);
        let is_valid = match operation_name {
            Some(name) => stream == 0 || has_stream(name),
            None => operation == 0 && stream == 0 && !self.dialect.has_operations(message),
        };
        match self.dialect.name_of(Table::Message, message).filter(|_| is_valid) {
            Some(name) => {
                self.text("sendmsg(");
                self.text(name);
                self.text(operation_name.map_or("", |_| ", "));
                self.text(operation_name.unwrap_or_default());
                self.further_arguments(operation_name.is_some_and(has_stream).then_some(stream).as_slice());
            }
            None if value == message | operation << 4 | stream << 8 => {
                self.text("sendmsg(");
                self.decimal(message);
                self.further_arguments(&[operation, stream]);
            }
            None => self.decimal(value),
        }
    }

    pub(super) fn index_mode(&mut self, value: u32) {
        if value > 15 {
            return self.hex(value.into());
        }
        self.text("gpr_idx(");
        for (index, mode) in bits_of(value).enumerate() {
            self.text(if index == 0 { "" } else { "," });
            self.symbol_or_number(Table::IndexMode, mode);
        }
        self.out.push(')');
    }

    pub(super) fn version(&mut self, value: u32) {
        if value & 0x1f00 != 0 {
            return self.hex(value.into());
        }
        let flags = value & !0xff;
        self.text(&"(("[..flags.count_ones().saturating_sub(1) as usize]);
        self.symbol_or_number(Table::Version, value & 0xff);
        for (index, flag) in bits_of(flags).enumerate() {
            self.text(if index == 0 { "|" } else { ")|" });
            self.symbol_or_number(Table::Version, 1 << flag);
        }
    }
}

impl Parser<'_> {
    pub(super) fn counters(&mut self, table: Table) -> Parsed<u32> {
        let (mut value, mut given) = (self.dialect.counter_bits(table), 0);
        loop {
            let start = self.cursor.position();
            let word = self.cursor.word();
            let name = word.strip_suffix("_sat").filter(|_| table == Table::Waitcnt).unwrap_or(word);
            let mask = self
                .dialect
                .value_of(table, name)
                .ok_or_else(|| self.cursor.since(start, Reason::NoSuchSymbol(table)))?;
            if table == Table::Depctr && given & mask != 0 {
                return Err(self.cursor.since(start, Reason::Said("this counter is given twice")));
            }
            given |= mask;
            let most = ones(mask.count_ones() as u8);
            self.cursor.expect("(")?;
            let count = self.cursor.integer(0..=if name == word { most.into() } else { u32::MAX.into() })?.min(most);
            self.cursor.expect(")")?;
            value = bits_of(mask)
                .zip(0..)
                .fold(value & !mask, |value, (position, bit)| value | (count >> bit & 1) << position);
            if !self.cursor.eat("&") && !self.cursor.eat(",") && self.cursor.peek().is_none() {
                return Ok(value);
            }
        }
    }

    pub(super) fn delay(&mut self, operand: &Operand) -> Parsed<u32> {
        if self.starts_value() {
            let value = self.any_sign(operand)?;
            let is_named = |&(_, table, low, width)| self.dialect.name_of(table, value >> low & ones(width)).is_some();
            let unnamed = self.fail(Reason::Said("instid0, instskip or instid1 has a value that means nothing"));
            return if DELAY.iter().all(is_named) { Ok(value) } else { Err(unnamed) };
        }
        let mut value = 0;
        loop {
            let part = DELAY.iter().find(|(name, ..)| self.cursor.eat_call(name));
            let &(_, table, low, _) =
                part.ok_or_else(|| self.cursor.problem(Reason::Said("expected instid0, instskip or instid1")))?;
            value |= self.symbol(table)? << low;
            self.cursor.expect(")")?;
            if !self.cursor.eat("|") {
                return Ok(value);
            }
        }
    }

    /// LLVM puts the field's value in bit 0 whatever its place, and so writes a wait that does not wait.
    pub(super) fn event(&mut self) -> Parsed<u32> {
        if self.cursor.eat("}") {
            return Ok(0);
        }
        let mask = self.symbol(Table::Event)?;
        self.cursor.expect(":")?;
        let value = mask * self.cursor.integer(0..=1)?;
        if value > 1 {
            self.caveat = Some(Caveat::MisplacedEvent);
        }
        self.cursor.expect("}").map(|()| value)
    }

    pub(super) fn hardware_register(&mut self) -> Parsed<u32> {
        let register = self.symbol_or_number(Table::Hwreg, 63)?;
        let (mut offset, mut size) = (0, 32);
        if self.cursor.peek() == Some(b',') {
            offset = self.argument(31)?;
            self.cursor.expect(",")?;
            size = self.cursor.integer(1..=32)?;
        }
        self.cursor.expect(")").map(|()| register | offset << 6 | (size - 1) << 11)
    }

    /// `{id: 1, offset: 4, size: 4}`, in any order and with any left out.
    pub(super) fn hardware_register_fields(&mut self) -> Parsed<u32> {
        let mut fields = [("id", 0..=63, None), ("offset", 0..=31, None), ("size", 1..=32, None)];
        while !self.cursor.eat("}") {
            if fields.iter().any(|(.., value)| value.is_some()) {
                self.cursor.expect(",")?;
            }
            let field = fields.iter_mut().find(|(name, _, value)| *name == self.cursor.peek_word() && value.is_none());
            let (_, range, value) =
                field.ok_or_else(|| self.cursor.problem(Reason::Said("expected id, offset or size, each once")))?;
            self.cursor.word();
            self.cursor.expect(":")?;
            *value = Some(self.cursor.integer(range.clone())?);
        }
        let [register, offset, size] = fields.map(|(.., value)| value);
        Ok(register.unwrap_or(0) | offset.unwrap_or(0) << 6 | (size.unwrap_or(32) - 1) << 11)
    }

    pub(super) fn message(&mut self, wide: bool) -> Parsed<u32> {
        let is_named = self.starts_name_from(Table::Message);
        let message = self.symbol_or_number(Table::Message, if wide { 0xff } else { 15 })?;
        let (mut operation, mut stream) = (None, None);
        if self.cursor.eat(",") {
            operation = Some(self.operation(message)?);
            stream = if self.cursor.peek() == Some(b',') { Some(self.argument(3)?) } else { None };
        }
        self.cursor.expect(")")?;
        let is_valid = match operation {
            Some(operation) => self
                .dialect
                .name_of(Table::MessageOperation, operation)
                .is_some_and(|name| stream.is_none() || has_stream(name)),
            None => !self.dialect.has_operations(message),
        };
        if is_named && !is_valid && !self.cursor.is_open_since(self.start) {
            return Err(self.fail(Reason::Said("the operation or the stream does not suit this message")));
        }
        Ok(operation.unwrap_or(message) | stream.unwrap_or(0) << 8)
    }

    /// An operation's bits, with those of its message.
    fn operation(&mut self, message: u32) -> Parsed<u32> {
        if !self.starts_name_from(Table::MessageOperation) {
            return Ok(message | self.cursor.integer(0..=7)? << 4);
        }
        let (start, word) = (self.cursor.position(), self.cursor.peek_word());
        let operation = self.symbol(Table::MessageOperation)? & !15 | message;
        match self.dialect.name_of(Table::MessageOperation, operation) {
            Some(name) if name.eq_ignore_ascii_case(word) => Ok(operation),
            _ if self.cursor.is_open_since(self.start) => Ok(operation),
            _ => Err(self.cursor.since(start, Reason::Said("it is another message's operation"))),
        }
    }

    pub(super) fn index_mode(&mut self) -> Parsed<u32> {
        let mut value = 0;
        while !self.cursor.eat(")") {
            if value != 0 {
                self.cursor.expect(",")?;
            }
            let start = self.cursor.position();
            let mode = 1 << self.symbol(Table::IndexMode)?;
            if value & mode != 0 {
                return Err(self.cursor.since(start, Reason::Said("this mode is given twice")));
            }
            value |= mode;
        }
        Ok(value)
    }
}
