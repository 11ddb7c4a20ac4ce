//! Writes an instruction's operands. This is the decoder's hot path, so it avoids `std::fmt`.

use super::is_modifier;
use crate::amd::{Caveat, Dialect, Words};
use crate::db::Signature;
use crate::db::operand::{Operand, Syntax, Table};
use std::ops::Range;

/// A value that an operand cannot have.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub value: u32,
    pub reason: &'static str,
}

pub type PrintResult = Result<(), Fault>;

pub struct Printer<'a> {
    pub caveat: Option<Caveat>,
    pub(super) dialect: &'a Dialect,
    pub(super) words: &'a Words,
    pub(super) out: &'a mut String,
    pub(super) literal_word: u8,
    /// How many words of literal the operands so far have read.
    pub(super) literal_dwords: u8,
    needs_comma: bool,
}

impl<'a> Printer<'a> {
    pub fn new(dialect: &'a Dialect, words: &'a Words, signature: &Signature, out: &'a mut String) -> Self {
        Self {
            caveat: None,
            dialect,
            words,
            out,
            literal_word: signature.literal_word,
            literal_dwords: 0,
            needs_comma: false,
        }
    }

    /// The instruction's length, as far as its literal decides it.
    pub fn dwords(&self) -> u8 {
        self.literal_word + self.literal_dwords
    }

    /// Appends an operand with its separator, and gives the operand's place in the text.
    pub fn operand(&mut self, operand: &Operand) -> Result<Range<usize>, Fault> {
        let value = self.words.get(&operand.bits);
        let before = self.out.len();
        if is_modifier(operand) {
            if value == operand.default && !is_always_written(operand) {
                return Ok(before..before);
            }
            if operand.is_refused {
                self.caveat = Some(Caveat::RefusedModifier);
            }
        } else if std::mem::replace(&mut self.needs_comma, true) {
            self.out.push(',');
        }
        self.out.push(' ');
        let start = self.out.len();
        self.value(operand, value)?;
        if self.out.len() == start {
            self.out.truncate(before);
        }
        Ok(start.min(self.out.len())..self.out.len())
    }

    fn value(&mut self, operand: &Operand, value: u32) -> PrintResult {
        match &operand.syntax {
            Syntax::Register(register) => self.register(register, value)?,
            Syntax::Vcc => self.vcc(),
            Syntax::Word | Syntax::Keyword | Syntax::Flag => self.text(&operand.name),
            Syntax::Literal(constant) => self.mandatory_literal(*constant),
            Syntax::Immediate(number) if value == 0 && !number.always => {}
            Syntax::Immediate(number) => self.number(*number, value, operand.bits.width()),
            Syntax::Symbol(Table::InterpolationSlot) if value > 2 => {
                self.caveat = Some(Caveat::NoSuchParameter);
                self.text("invalid_param_");
                self.decimal(value);
            }
            Syntax::Symbol(table) => self.symbol(*table, value)?,
            Syntax::Attribute { channel } => self.attribute(value, self.words.get(channel)),
            Syntax::Counters(table) => self.counters(*table, value),
            Syntax::Delay => self.delay(value)?,
            Syntax::Event => self.event(value),
            Syntax::HardwareRegister => self.hardware_register(value),
            Syntax::Message { wide } => self.message(value, *wide),
            Syntax::IndexMode => self.index_mode(value),
            Syntax::Version => self.version(value),
            Syntax::ExportSource { enable, compressed, packed } => {
                self.export_source(value, *enable, *compressed, packed)
            }
            Syntax::ImageData(data) => self.image_data(data, value)?,
            Syntax::ImageAddress(address) => self.image_address(address)?,
            Syntax::Number(number) => self.named(operand).number(*number, value, operand.bits.width()),
            Syntax::Choice { table, .. } => self.named(operand).symbol(*table, value)?,
            Syntax::Array { length, .. } => self.named(operand).list(value, *length, 1),
            Syntax::OutputModifier => self.symbol(Table::OutputModifier, value)?,
            Syntax::DppControl(table) => self.dpp_control(*table, value)?,
            Syntax::LaneSelects => self.named(operand).list(value, 8, 3),
            Syntax::Swizzle { rotates } => self.named(operand).swizzle(value, *rotates),
            Syntax::BufferFormat { split } => self.named(operand).buffer_format(value, *split),
            Syntax::TemporalHint { table, scope } => self.named(operand).temporal_hint(*table, value, scope),
        }
        Ok(())
    }

    fn named(&mut self, operand: &Operand) -> &mut Self {
        self.text(&operand.name);
        self.out.push(':');
        self
    }

    pub(super) fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    pub(super) fn symbol(&mut self, table: Table, value: u32) -> PrintResult {
        let name =
            self.dialect.name_of(table, value).ok_or(Fault { value, reason: "it means nothing on this target" })?;
        self.text(name);
        Ok(())
    }

    pub(super) fn symbol_or_number(&mut self, table: Table, value: u32) {
        match self.dialect.name_of(table, value) {
            Some(name) => self.text(name),
            None => self.decimal(value),
        }
    }
}

fn is_always_written(operand: &Operand) -> bool {
    match &operand.syntax {
        Syntax::Keyword | Syntax::DppControl(_) | Syntax::LaneSelects => true,
        Syntax::Number(number) => number.always,
        Syntax::Choice { always, .. } | Syntax::Array { always, .. } => *always,
        _ => false,
    }
}
