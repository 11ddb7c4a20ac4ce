//! Buffer formats and temporal hints.

use super::cursor::Parsed;
use super::{Parser, Printer, Problem, Reason};
use crate::amd::Dialect;
use crate::db::operand::{Bits, Operand, SharedOperand, Syntax, Table};
use std::ops::Range;

const DEFAULT_DATA_FORMAT: u32 = 1;
const BYPASS: u32 = 3;
const SYSTEM_SCOPE: u32 = 3;

/// A hint as it was written. Whether its name is right depends on the scope, which may follow it.
pub struct Hint {
    place: Range<usize>,
    table: Table,
    scope: Bits,
    /// As in the table, where it may include a scope.
    value: u32,
}

impl Dialect {
    fn hint_name(&self, table: Table, hint: u32, scope: u32) -> Option<&'static str> {
        self.name_of(table, 8 * scope + hint).or_else(|| self.name_of(table, hint))
    }
}

impl Printer<'_> {
    pub(super) fn buffer_format(&mut self, value: u32, split: bool) {
        let name = |table, value| self.dialect.name_of(table, value);
        let (data, number) = (value & 15, value >> 4);
        let names = match split {
            true => [
                name(Table::DataFormat, data).filter(|_| data != DEFAULT_DATA_FORMAT),
                name(Table::NumberFormat, number).filter(|_| number != 0),
            ],
            false => [name(Table::UnifiedFormat, value), None],
        };
        if names == [None, None] {
            return self.decimal(value);
        }
        for (index, name) in names.into_iter().flatten().enumerate() {
            self.out.push(if index == 0 { '[' } else { ',' });
            self.text(name);
        }
        self.out.push(']');
    }

    pub(super) fn temporal_hint(&mut self, table: Table, hint: u32, scope: &Bits) {
        match self.dialect.hint_name(table, hint, self.words.get(scope)) {
            Some(name) => self.text(name),
            None => {
                self.text(if table == Table::AtomicHint { "TH_ATOMIC_" } else { "" });
                self.hex(hint.into());
            }
        }
    }
}

impl Parser<'_> {
    pub(super) fn buffer_format(&mut self, split: bool) -> Parsed<u32> {
        if !self.cursor.eat("[") {
            return self.cursor.integer(0..=127);
        }
        let is_split_name = |parser: &Self| {
            ["buf_data_format", "buf_num_format"].iter().any(|prefix| parser.cursor.rest().starts_with(prefix))
        };
        if !split && !is_split_name(self) {
            let value = self.symbol(Table::UnifiedFormat)?;
            return self.cursor.expect("]").map(|()| value);
        }
        let (mut data, mut number) = (None, None);
        loop {
            let (start, word) = (self.cursor.position(), self.cursor.capital_word());
            match (word.strip_prefix("buf_data_format_"), word.strip_prefix("buf_num_format_")) {
                (Some(name), _) if data.is_none() => data = Some(name),
                (_, Some(name)) if number.is_none() => number = Some(name),
                _ => {
                    return Err(self
                        .cursor
                        .since(start, Reason::Said("expected one BUF_DATA_FORMAT_*, one BUF_NUM_FORMAT_*, or both")));
                }
            }
            if !self.cursor.eat(",") {
                break;
            }
        }
        self.cursor.expect("]")?;
        let (data, number) = (data.unwrap_or("8"), number.unwrap_or("unorm"));
        let value = |table, name: String| {
            self.dialect.value_of(table, &name).ok_or_else(|| self.fail(Reason::Said("this target has no such format")))
        };
        match split {
            true => Ok(value(Table::DataFormat, format!("buf_data_format_{data}"))?
                | value(Table::NumberFormat, format!("buf_num_format_{number}"))? << 4),
            false => value(Table::UnifiedFormat, format!("buf_fmt_{data}_{number}")),
        }
    }

    /// The older syntax has the format before `soffset`: `dfmt:4, nfmt:7,` or `format:22,`. Gives the bit of the
    /// modifier that it stands for, or 0.
    pub(super) fn early_buffer_format(&mut self, modifiers: &[SharedOperand]) -> Parsed<u32> {
        let place = modifiers.iter().position(|modifier| matches!(modifier.syntax, Syntax::BufferFormat { .. }));
        let Some(index) = place else { return Ok(0) };
        let is_split = modifiers[index].syntax == Syntax::BufferFormat { split: true };
        let mut value = None;
        self.start = self.cursor.position();
        loop {
            let (shift, most) = match self.cursor.peek_word() {
                "dfmt" if is_split => (0, 15),
                "nfmt" if is_split => (4, 7),
                "format" if !is_split => (0, 127),
                _ => return value.map_or(Ok(0), |value| self.put(&modifiers[index].bits, value).map(|()| 1 << index)),
            };
            self.cursor.word();
            self.cursor.expect(":")?;
            let part = self.cursor.integer(0..=most.into())?;
            value = Some(value.unwrap_or(DEFAULT_DATA_FORMAT) & !(most << shift) | part << shift);
            self.cursor.eat(",");
        }
    }

    pub(super) fn temporal_hint(&mut self, operand: &Operand, hint: &mut Option<Hint>) -> Parsed<u32> {
        let Syntax::TemporalHint { table, scope } = operand.syntax else { return Ok(0) };
        // LLVM takes the default under the name that it has for any kind of access.
        let word = self.cursor.peek_word();
        let tables = [Table::LoadHint, Table::StoreHint, Table::AtomicHint];
        if word == "th_default" || tables.into_iter().any(|table| self.dialect.value_of(table, word) == Some(0)) {
            self.cursor.capital_word();
            return Ok(0);
        }
        let value = self.symbol(table)?;
        if value % 8 > operand.bits.mask() {
            return Err(self.fail(Reason::Said("a scalar load has no such hint")));
        }
        *hint = Some(Hint { place: self.cursor.read_since(self.start), table, scope, value });
        Ok(value % 8)
    }

    pub(super) fn check_temporal_hint(&self, hint: Option<Hint>) -> Parsed {
        let Some(Hint { place, table, scope, value }) = hint else { return Ok(()) };
        let scope = self.words.get(&scope);
        let reason = match table {
            Table::AtomicHint if (value, scope) == (BYPASS, SYSTEM_SCOPE) => {
                "LLVM's assembler takes it for BYPASS at SCOPE_SYS, and refuses it; write TH_ATOMIC_RETURN"
            }
            // An atomic's hints can be written at any scope, though some are printed by name only at the wider ones.
            Table::AtomicHint => return Ok(()),
            _ if self.dialect.hint_name(table, value % 8, scope) == self.dialect.name_of(table, value) => return Ok(()),
            _ => "this hint does not go with this scope: its number means BYPASS at SCOPE_SYS, and only there",
        };
        Err(Problem { place, reason: Reason::Mismatch(reason) })
    }
}
