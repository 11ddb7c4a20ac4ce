//! Reads an instruction's operands as those of one form, and sets their bits.

use super::cursor::Parsed;
use super::memory::Hint;
use super::registers::Ports;
use super::{Cursor, Problem, Reason, is_modifier, is_required};
use crate::amd::{Caveat, Dialect, Words};
use crate::db::operand::{Bits, Operand, SharedOperand, Syntax, Table};
use crate::db::{Form, db};
use std::ops::Range;

/// A register or a list of them, whose size can be checked only when the modifiers are known.
#[derive(Clone, Default)]
pub(super) struct Pending {
    pub place: Range<usize>,
    pub dwords: [u8; 13],
}

impl Pending {
    pub fn new(parser: &Parser, dwords: &[u32]) -> Self {
        let place = parser.cursor.read_since(parser.start);
        Self { place, dwords: std::array::from_fn(|index| dwords.get(index).map_or(0, |&count| count.min(255) as u8)) }
    }
}

#[derive(Clone)]
pub struct Parser<'a> {
    pub cursor: Cursor<'a>,
    pub caveat: Option<Caveat>,
    /// Where each operand stands, if that is wanted.
    pub places: Option<Vec<Range<usize>>>,
    pub(super) dialect: &'a Dialect,
    pub(super) words: Words,
    /// The bits that the form or an operand has set.
    written: Words,
    pub(super) dwords: u8,
    pub(super) literal_word: u8,
    pub(super) literal: Option<(u64, u8)>,
    /// The words of literal that are kept for a symbol, if no other operand needs them.
    pub(super) open_literal: u8,
    /// The modifiers of the current form.
    modifiers: &'static [SharedOperand],
    pub(super) ports: Ports,
    /// For the first three operands that need it, by position.
    pub(super) pending: [Pending; 3],
    /// Where the current operand starts.
    pub(super) start: usize,
}

impl<'a> Parser<'a> {
    pub fn new(dialect: &'a Dialect, cursor: Cursor<'a>, places: Option<Vec<Range<usize>>>) -> Self {
        Self {
            cursor,
            caveat: None,
            places,
            dialect,
            words: Words::default(),
            written: Words::default(),
            dwords: 0,
            literal_word: 0,
            literal: None,
            open_literal: 0,
            modifiers: &[],
            ports: Ports::default(),
            pending: Default::default(),
            start: 0,
        }
    }

    /// The words, and how many there are.
    pub fn finish(&mut self) -> (Words, u8) {
        let (literal, size) = self.literal.unwrap_or_default();
        for index in 0..size {
            self.words.0[usize::from(self.literal_word + index)] = (literal >> (32 * index)) as u32;
        }
        (self.words, self.dwords.max(self.literal_word + size.max(self.open_literal)))
    }

    /// Reads everything after the mnemonic, up to the end or to `::`.
    pub fn form(&mut self, form: &'static Form) -> Parsed {
        let signature = form.signature();
        self.words = Words::from(self.words.head() | form.value() | *signature.usual);
        self.written = Words::from(self.written.head() | form.mask());
        self.dwords = self.dwords.max(signature.dwords);
        self.literal_word = signature.literal_word;
        self.open_ports(form);

        let operands = signature.operands.as_slice();
        let (positional, modifiers) =
            operands.split_at(operands.iter().position(|operand| is_modifier(operand)).unwrap_or(operands.len()));
        self.modifiers = modifiers;
        if let Some(places) = &mut self.places {
            places.resize(places.len() + operands.len(), 0..0);
        }
        let mut given = 0u32;
        for (index, operand) in positional.iter().enumerate() {
            if operand.name == "soffset" {
                let start = self.cursor.position();
                given |= self.early_buffer_format(modifiers)?;
                if given != 0 {
                    self.note_place(modifiers.len() - given.trailing_zeros() as usize, start);
                }
            }
            self.start = self.cursor.position();
            self.operand(operand, index, form)?;
            self.note_place(operands.len() - index, self.start);
            self.cursor.eat(",");
        }
        let mut hint = None;
        while !self.cursor.at_end_of_operation() {
            self.start = self.cursor.position();
            // Only what no comma sets apart can be a modifier, and not an operand too many.
            if self.cursor.starts_substitution() && !self.cursor.follows(b',') && self.cursor.eat_substitution() {
                continue;
            }
            let name = self.cursor.peek_word();
            let index = modifiers.iter().position(|modifier| is_spelled(modifier, name));
            let index = index.ok_or_else(|| self.cursor.problem(Reason::NoSuchModifier))?;
            if given >> index & 1 == 1 {
                return Err(self.cursor.problem(Reason::Said("this modifier is given twice")));
            }
            given |= 1 << index;
            let modifier = &modifiers[index];
            self.modifier(modifier, &mut hint)?;
            if modifier.is_refused && self.words.get(&modifier.bits) != modifier.default {
                return Err(self.cursor.since(self.start, Reason::NoSuchModifier));
            }
            self.note_place(modifiers.len() - index, self.start);
            self.cursor.eat(",");
        }
        for (_, modifier) in modifiers.iter().enumerate().filter(|(index, _)| given >> index & 1 == 0) {
            self.leave_out(modifier, form)?;
        }
        self.check_temporal_hint(hint)?;
        self.check_sizes(positional)
    }

    /// Notes where an operand stands, counting from the form's last.
    fn note_place(&mut self, from_end: usize, start: usize) {
        let (Some(places), place) = (&mut self.places, self.cursor.read_since(start)) else { return };
        let index = places.len() - from_end;
        places[index] = if place.is_empty() { 0..0 } else { place };
    }

    /// Whether a number or an expression comes next, and not a modifier or a register.
    pub(super) fn starts_value(&self) -> bool {
        if self.cursor.starts_numeral() {
            return true;
        }
        let mut after = self.cursor.clone();
        let word = after.word();
        let is_keyword = word == self.cursor.peek_name().to_ascii_lowercase()
            && !word.is_empty()
            && (word == "off"
                || matches!(after.peek(), Some(b':' | b'[')) && !after.at_end_of_operation()
                || after.peek() == Some(b'(') && !matches!(word, "max" | "min" | "or")
                || self.modifiers.iter().any(|modifier| is_spelled(modifier, word))
                    && !self.cursor.starts_defined_symbol());
        self.cursor.starts_expression() && !is_keyword && !self.starts_register()
    }

    fn operand(&mut self, operand: &'static Operand, index: usize, form: &Form) -> Parsed {
        if self.cursor.at_end_of_operation() && operand.syntax != Syntax::Vcc {
            let is_optional =
                matches!(operand.syntax, Syntax::Immediate(number) if !number.always || operand.name == "offset");
            return if is_optional { Ok(()) } else { Err(self.cursor.problem(Reason::Missing(operand))) };
        }
        let value = match &operand.syntax {
            Syntax::Delay => self.delay(&operand.bits)?,
            Syntax::Register(register) => return self.register(operand, register, index, form),
            Syntax::Vcc => return self.vcc(operand),
            Syntax::Word if self.cursor.word() == operand.name => return Ok(()),
            Syntax::Literal(constant) => return self.mandatory_literal(operand, *constant),
            Syntax::Immediate(number) => self.immediate(operand, *number)?,
            Syntax::Symbol(table) => self.symbol(*table)?,
            Syntax::Attribute { channel } => self.attribute(operand, channel)?,
            Syntax::ExportSource { .. } => return self.export_source(operand),
            Syntax::ImageData(data) => return self.image_data(operand, data, index),
            Syntax::ImageAddress(address) => return self.image_address(operand, address, index),
            // Each of the packed immediates can be given as a plain number.
            _ if !matches!(operand.syntax, Syntax::Word | Syntax::Version) && self.starts_value() => {
                self.any_sign(&operand.bits)?
            }
            Syntax::Counters(table) => self.counters(*table)?,
            Syntax::Version => self.version()?,
            Syntax::Event if self.cursor.eat("{") => self.event()?,
            Syntax::HardwareRegister if self.cursor.eat_call("hwreg") => self.hardware_register()?,
            Syntax::Message { wide } if self.cursor.eat_call("sendmsg") => self.message(*wide)?,
            Syntax::IndexMode if self.cursor.eat_call("gpr_idx") => self.index_mode()?,
            _ => return Err(self.fail(Reason::Expected(operand))),
        };
        self.put(&operand.bits, value)
    }

    fn modifier(&mut self, operand: &'static Operand, hint: &mut Option<Hint>) -> Parsed {
        let name = self.cursor.word();
        let value = match &operand.syntax {
            Syntax::Keyword => return Ok(()),
            Syntax::Flag if operand.bits.width() == 0 => {
                self.caveat = Some(Caveat::DroppedModifier);
                0
            }
            Syntax::Flag => u32::from(name.len() == operand.name.len()),
            Syntax::OutputModifier => self.output_modifier(name)?,
            Syntax::DppControl(table) => self.dpp_control(*table, name)?,
            syntax => {
                self.cursor.expect(":")?;
                match syntax {
                    // Both `bound_ctrl:0` and `bound_ctrl:1` set the bit, for history's sake.
                    Syntax::Number(_) if name == "bound_ctrl" => self.cursor.integer(0..=1)? | 1,
                    Syntax::Number(number) => self.number(*number, &operand.bits)?,
                    Syntax::Choice { table, .. } => self.symbol(*table)?,
                    Syntax::Array { length } => return self.array(operand, *length),
                    Syntax::LaneSelects => self.list(8, 3)?,
                    Syntax::Swizzle { rotates } => self.swizzle(*rotates)?,
                    Syntax::BufferFormat { split } => self.buffer_format(*split)?,
                    _ => self.temporal_hint(operand, hint)?,
                }
            }
        };
        self.put(&operand.bits, value)
    }

    fn leave_out(&mut self, operand: &'static Operand, form: &Form) -> Parsed {
        let default = operand.default.to_native();
        if is_required(operand, form) {
            return Err(self.cursor.problem(Reason::Missing(operand)));
        }
        let written = self.written.get(&operand.bits);
        self.words.set(&operand.bits, self.words.get(&operand.bits) & written | default & !written);
        Ok(())
    }

    /// Sets bits, unless the form or an earlier operand has set them otherwise.
    pub(super) fn put(&mut self, bits: &Bits, value: u32) -> Parsed {
        if (self.words.get(bits) ^ value) & self.written.get(bits) != 0 {
            return Err(self.fail(Reason::Said("it contradicts the instruction's other operands")));
        }
        self.words.set(bits, value);
        self.written.set(bits, !0);
        Ok(())
    }

    /// A name from a table. Its common prefix, such as `SQ_RSRC_IMG_`, may be left out.
    pub(super) fn symbol(&mut self, table: Table) -> Parsed<u32> {
        let start = self.cursor.position();
        if self.cursor.eat_substitution() {
            let first = self.dialect.symbols(table).next().map(|symbol| symbol.value.to_native());
            return first.ok_or_else(|| self.cursor.since(start, Reason::NoSuchSymbol(table)));
        }
        let name = self.cursor.word();
        let value = self.dialect.value_of(table, name);
        let value = value.or_else(|| self.dialect.value_of(table, &format!("sq_rsrc_img_{name}")));
        value.ok_or_else(|| self.cursor.since(start, Reason::NoSuchSymbol(table)))
    }

    pub(super) fn symbol_or_number(&mut self, table: Table, most: u32) -> Parsed<u32> {
        if self.starts_name_from(table) { self.symbol(table) } else { self.cursor.integer(0..=most.into()) }
    }

    /// Whether the next word is meant as a name from the table: it is no defined symbol, and it starts as one of them
    /// does. So a slip in a name is not taken for a symbol that is defined elsewhere.
    pub(super) fn starts_name_from(&self, table: Table) -> bool {
        let word = self.cursor.peek_word();
        let stem = |name: &'static str| name.split('_').next().unwrap_or(name);
        let starts_alike = |name| word.split('_').next().is_some_and(|start| start.eq_ignore_ascii_case(stem(name)));
        db().amd.table(table).iter().any(|symbol| starts_alike(&symbol.name))
            && (self.dialect.value_of(table, word).is_some() || !self.cursor.starts_defined_symbol())
    }

    /// A problem with the current operand.
    pub(super) fn fail(&self, reason: Reason) -> Problem {
        self.cursor.since(self.start, reason)
    }
}

fn is_spelled(modifier: &Operand, name: &str) -> bool {
    match modifier.syntax {
        Syntax::OutputModifier => matches!(name, "mul" | "div"),
        Syntax::DppControl(_) => {
            name == "quad_perm" || name.starts_with("wave_") || (name.starts_with("row_") && name != "row_mask")
        }
        Syntax::Flag => modifier.name == name || name.strip_prefix("no") == Some(&modifier.name),
        _ => modifier.name == name,
    }
}
