//! Reads the modifiers that follow the operands.

use super::cursor::Parsed;
use super::memory::Hint;
use super::{Parser, Problem, Reason, is_required};
use crate::amd::Caveat;
use crate::db::Form;
use crate::db::assembler::RuleKind;
use crate::db::operand::{Operand, SharedOperand, Syntax, Table};
use std::ops::Range;

impl Parser<'_> {
    /// Reads up to the end or to `::`. `given` has a bit for each modifier that stood among the operands.
    pub(super) fn modifiers(&mut self, form: &Form, mut given: u32) -> Parsed {
        let modifiers = self.modifiers;
        let (mut hint, mut latest, mut misplaced) = (None, None, None);
        while !self.cursor.at_end_of_operation() {
            self.start = self.cursor.position();
            // Only what no comma sets apart can be a modifier, and not an operand too many.
            if self.cursor.starts_substitution() && !self.cursor.follows(b',') && self.cursor.eat_substitution() {
                continue;
            }
            let Some(index) = self.peek_modifier() else {
                if self.idle_modifier()? == RuleKind::Drops {
                    // It stands where the cache bits do.
                    let is_cache_bit = |modifier: &SharedOperand| self.allows(RuleKind::Unordered, &modifier.name);
                    let place = self.cursor.read_since(self.start);
                    latest = modifiers.iter().position(is_cache_bit).map(|index| (index, place)).or(latest);
                }
                continue;
            };
            if given >> index & 1 == 1 {
                return Err(self.cursor.problem(Reason::Said("this modifier is given twice")));
            }
            given |= 1 << index;
            let modifier = &modifiers[index];
            self.modifier(modifier, &mut hint)?;
            if modifier.is_refused && self.words.get(&modifier.bits) != modifier.default {
                return Err(self.fail(Reason::NoSuchModifier));
            }
            misplaced = misplaced.or_else(|| self.misplaced(index, latest.as_ref()?));
            if latest.as_ref().is_none_or(|(latest, _)| index > *latest) {
                latest = Some((index, self.cursor.read_since(self.start)));
            }
            self.note_place(modifiers.len() - index, self.start);
            self.cursor.eat(",");
        }
        for (_, modifier) in modifiers.iter().enumerate().filter(|(index, _)| given >> index & 1 == 0) {
            if is_required(modifier, form) {
                return Err(self.cursor.problem(Reason::Missing(modifier)));
            }
            self.leave_out(modifier);
        }
        self.check_temporal_hint(hint)?;
        misplaced.map_or(Ok(()), Err)
    }

    /// The index of the modifier whose name comes next.
    pub(super) fn peek_modifier(&self) -> Option<usize> {
        let name = self.cursor.peek_word();
        let find = |name: &str| self.modifiers.iter().position(|modifier| is_spelled(modifier, name));
        find(name)
            .or_else(|| find(self.rule(RuleKind::AlsoSpelled).filter(|rule| rule.is_about(name))?.subjects.last()?))
    }

    /// LLVM takes modifiers only in the order in which it prints them, but for those that are one operand to it.
    fn misplaced(&self, index: usize, (latest, place): &(usize, Range<usize>)) -> Option<Problem> {
        let is_free = |index: usize| self.allows(RuleKind::Unordered, &self.modifiers[index].name);
        let is_wrong = index < *latest && !(is_free(index) && is_free(*latest));
        is_wrong.then(|| self.fail(Reason::Misplaced { after: place.clone(), order: self.modifiers }))
    }

    /// Takes a modifier that the form lacks, if the assembler passes over it.
    fn idle_modifier(&mut self) -> Parsed<RuleKind> {
        let name = self.cursor.peek_word();
        let rule =
            self.rules().find(|rule| matches!(rule.kind, RuleKind::Ignores | RuleKind::Drops) && rule.is_about(name));
        let rule = rule.ok_or_else(|| self.cursor.problem(Reason::NoSuchModifier))?;
        self.cursor.word();
        if self.cursor.eat(":") && self.cursor.integer(0..=0).is_err() {
            return Err(self.fail(if rule.reason.is_empty() {
                Reason::NoSuchModifier
            } else {
                Reason::Broken(&rule.reason)
            }));
        }
        if rule.kind == RuleKind::Drops {
            self.caveat = Some(Caveat::DroppedModifier);
        }
        Ok(rule.kind)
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
                    Syntax::Number(number) => match self.number(*number, &operand.bits)? {
                        0 => self.allows(RuleKind::ZeroSets, name).into(),
                        value => value,
                    },
                    Syntax::Choice { table, .. } => self.choice(*table)?,
                    Syntax::Array { .. } => return self.array(operand),
                    Syntax::LaneSelects => self.list(8, 3)?,
                    Syntax::Swizzle { rotates } => self.swizzle(*rotates)?,
                    Syntax::BufferFormat { split } => self.buffer_format(*split)?,
                    _ => self.temporal_hint(operand, hint)?,
                }
            }
        };
        self.check_operand(operand, value)?;
        self.put(&operand.bits, value)
    }

    /// A name from the table, or its number.
    fn choice(&mut self, table: Table) -> Parsed<u32> {
        let last = || self.dialect.symbols(table).map(|symbol| symbol.value.to_native()).max().unwrap_or(0);
        match table {
            Table::Dpp8Fi => Ok(self.cursor.integer(0..=1)? + 1),
            Table::Dim => self.symbol(table),
            _ if self.cursor.starts_numeral() => self.cursor.integer(0..=last().into()),
            _ => self.symbol(table),
        }
    }

    /// Gives a modifier its default, in the bits that nothing else has set.
    pub(super) fn leave_out(&mut self, operand: &Operand) {
        let written = self.written.get(&operand.bits);
        self.words.set(&operand.bits, self.words.get(&operand.bits) & written | operand.default.to_native() & !written);
    }
}

pub fn is_spelled(modifier: &Operand, name: &str) -> bool {
    match modifier.syntax {
        Syntax::OutputModifier => matches!(name, "mul" | "div"),
        Syntax::DppControl(_) => {
            name == "quad_perm" || name.starts_with("wave_") || (name.starts_with("row_") && name != "row_mask")
        }
        Syntax::Flag => modifier.name == name || name.strip_prefix("no") == Some(&modifier.name),
        _ => modifier.name == name,
    }
}
