//! Finds what an operand, a modifier or a field means in one instruction, and reads its value.

use super::words::ones;
use super::{Dialect, Encoded, Words};
use crate::db::meaning::{BitSlice, PremiseKind, Purpose, Quantity, Reach, Wording};
use crate::db::operand::{Operand, Syntax};
use crate::db::{EntryId, Form, Kind, db};
use crate::english::listed;
use crate::instruction::TruthTable;

/// All that a meaning can depend on. The arguments of some builtins belong to no instruction.
#[derive(Clone, Copy)]
pub(super) struct OperandSite {
    pub dialect: Dialect,
    pub form: Option<&'static Form>,
    pub words: Words,
    pub entry: Option<EntryId>,
}

impl Encoded {
    pub(super) fn site(&self, form: &'static Form) -> OperandSite {
        OperandSite::new(self.dialect, Some(form), self.words)
    }
}

impl Dialect {
    /// The row of meanings for an operand or a modifier of a form.
    pub fn purpose(&self, form: &'static Form, subject: &str) -> Option<&'static Purpose> {
        OperandSite::new(*self, Some(form), Words::default()).purpose(subject)
    }
}

impl OperandSite {
    pub fn new(dialect: Dialect, form: Option<&'static Form>, words: Words) -> Self {
        let entry = form.and_then(|form| EntryId::find(&form.encoding().name, Kind::Instruction, dialect.target));
        Self { dialect, form, words, entry }
    }

    pub fn operand(&self, name: &str) -> Option<&'static Operand> {
        self.form?.signature().operands().find(|operand| operand.name == name && !operand.is_refused)
    }

    pub fn purpose(&self, subject: &str) -> Option<&'static Purpose> {
        let all = &db().subjects;
        let own = all[all.partition_point(|own| own.0.as_str() < subject)..].iter().take_while(|own| own.0 == subject);
        own.map(|own| &db().purposes[usize::from(own.1)]).find(|row| self.is_within(&row.reach))
    }

    /// What a value says, if the table reads it.
    pub fn gloss(&self, subject: &str, value: u32) -> Option<String> {
        let gloss = self.purpose(subject)?.glosses.iter().find(|gloss| {
            (gloss.first.to_native()..=gloss.last.to_native()).contains(&value) && self.is_within(&gloss.reach)
        })?;
        let mut text = String::new();
        for part in gloss.parts.iter() {
            text += &part.0;
            if let Some(quantity) = part.1.as_ref() {
                text += &self.worded(quantity, subject, value)?;
            }
        }
        Some(text)
    }

    fn is_within(&self, reach: &Reach) -> bool {
        let is_named = |entries: &[EntryId]| self.entry.is_some_and(|entry| entries.binary_search(&entry).is_ok());
        reach.targets.contains(self.dialect.target)
            && reach.entries.as_ref().is_none_or(|entries| is_named(entries))
            && (reach.premises.iter())
                .all(|premise| premise.names.iter().any(|name| self.has(premise.kind, name)) == premise.must_hold)
    }

    fn has(&self, kind: PremiseKind, name: &str) -> bool {
        let Some(form) = self.form else { return false };
        match kind {
            PremiseKind::Format => form.encoding().layout().parts.iter().any(|part| part == name),
            PremiseKind::With => self.operand(name).is_some(),
            PremiseKind::Result => form.signature().operands().next().is_some_and(|first| first.data_type == name),
        }
    }

    /// The value and the width of some bits. A modifier that the form lacks is 0.
    fn slice(&self, slice: &BitSlice, subject: &str, own: u32) -> (u32, u8) {
        let fields = self.form.into_iter().flat_map(|form| form.encoding().layout().fields.iter());
        let (value, width) = if slice.source.is_empty() {
            let stored = self.operand(subject).filter(|operand| !matches!(operand.syntax, Syntax::Register(_)));
            (own, stored.map_or(32, |operand| operand.bits.width()))
        } else if let Some(operand) = self.operand(&slice.source) {
            (self.words.get(&operand.bits), operand.bits.width())
        } else {
            let field = fields.into_iter().find(|field| field.name == slice.source);
            field.map_or((0, 1), |field| (self.words.field(field.low, field.width), field.width))
        };
        slice.part.as_ref().map_or((value, width), |part| (value >> part.0 & ones(part.1), part.1))
    }

    fn worded(&self, quantity: &Quantity, subject: &str, own: u32) -> Option<String> {
        let slices = quantity.slices.iter().map(|slice| self.slice(slice, subject, own));
        let (bits, width) =
            slices.fold((0, 0), |(high, sum), (low, width)| (high << width | i64::from(low), sum + width));
        let is_own = quantity.slices.iter().all(|slice| slice.source.is_empty() && slice.part.is_none());
        let is_signed = quantity.is_signed || (is_own && self.operand(subject).is_some_and(is_signed_number));
        let unused = if is_signed { 64 - width } else { 0 };
        let number =
            (bits << unused >> unused) * i64::from(quantity.times.to_native()) + i64::from(quantity.plus.to_native());
        Some(match &quantity.wording {
            Wording::Decimal => grouped(number),
            Wording::Hex => format!("{number:#x}"),
            Wording::Choice(choices) => choices.get(number as usize).or(choices.last())?.to_string(),
            Wording::Flags(names) => {
                let set = names.iter().enumerate().filter(|(bit, _)| number >> bit & 1 == 1);
                all_of(set.map(|(_, name)| name.to_string()).collect())
            }
            Wording::Symbol(table) => match self.dialect.name_of(*table, number as u32) {
                Some(name) => format!("`{name}`"),
                None => format!("unnamed number {number}"),
            },
            Wording::Logic => format!("`{}`", TruthTable(number as u8).simplest()),
            Wording::Counters => self.limits(subject, own)?,
        })
    }

    fn limits(&self, subject: &str, value: u32) -> Option<String> {
        let Syntax::Counters(table) = self.operand(subject)?.syntax else { return None };
        let waiting = self.dialect.symbols(table).filter(|counter| !value & counter.value.to_native() != 0);
        let limits = waiting.map(|counter| {
            let positions = (0..32).rev().filter(|position| counter.value.to_native() >> position & 1 == 1);
            let limit = positions.fold(0, |limit, position| limit << 1 | value >> position & 1);
            let counted = self.purpose(&counter.name).map(|row| format!(" ({})", row.text)).unwrap_or_default();
            format!("`{}`{counted} is {}{limit}", counter.name, if limit == 0 { "" } else { "at most " })
        });
        let limits: Vec<_> = limits.collect();
        Some(if limits.is_empty() {
            "waits for nothing".into()
        } else {
            format!("waits until {}", listed(&limits, " and "))
        })
    }
}

fn is_signed_number(operand: &Operand) -> bool {
    matches!(operand.syntax, Syntax::Immediate(number) | Syntax::Number(number) if number.signed)
}

/// Such as `a, b and c`.
fn all_of(items: Vec<String>) -> String {
    if items.is_empty() { "nothing".into() } else { listed(&items, " and ") }
}

/// Such as `-1,024`.
pub(super) fn grouped(number: impl Into<i128>) -> String {
    match number.into() {
        small @ -999..=999 => small.to_string(),
        large => format!("{},{:03}", grouped(large / 1000), (large % 1000).abs()),
    }
}
