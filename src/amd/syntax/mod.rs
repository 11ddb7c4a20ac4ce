//! The text of operands and modifiers. Each file holds both directions for its kinds.

mod constants;
mod cursor;
mod expression;
mod images;
mod lanes;
mod line;
mod memory;
mod modifiers;
mod numbers;
mod parser;
mod printer;
mod problem;
mod program;
mod registers;
mod rules;

pub(super) use cursor::Cursor;
use expression::Numeral;
pub use expression::evaluate;
pub(super) use line::SourceLine;
pub use line::{SymbolValues, Unresolved};
pub(super) use modifiers::is_spelled;
pub(super) use parser::Parser;
pub use printer::Fault;
pub(super) use printer::Printer;
pub use problem::accepts;
pub(super) use problem::{Problem, Reason};
pub(super) use registers::{FIRST_VGPR, VCC};

use super::{Dialect, Words};
use crate::db::Form;
use crate::db::operand::{Bit, Number, Operand, Syntax, Table};

/// A modifier follows the operands without a comma.
pub fn is_modifier(operand: &Operand) -> bool {
    use Syntax::*;
    matches!(
        operand.syntax,
        Keyword
            | Flag
            | Number(_)
            | Choice { .. }
            | Array { .. }
            | OutputModifier
            | DppControl(_)
            | LaneSelects
            | Swizzle { .. }
            | BufferFormat { .. }
            | TemporalHint { .. }
    )
}

/// The bits of an operand that mean nothing with the values that `words` has.
pub(super) fn ignored_bits(dialect: &Dialect, words: &Words, operand: &Operand) -> Words {
    let mut ignored = Words::default();
    match &operand.syntax {
        Syntax::Counters(Table::Waitcnt) => {
            ignored.set(
                &operand.bits,
                dialect.symbols(Table::Waitcnt).fold(!0, |rest, counter| rest & !counter.value.to_native()),
            );
        }
        Syntax::Delay => ignored.set(&operand.bits, !program::DELAY_BITS),
        Syntax::ExportSource { enable, compressed, .. } if !words.is_set(*enable) && !words.is_set(*compressed) => {
            ignored.set(&operand.bits, !0);
        }
        Syntax::Register(register)
            if register.scalar != Bit::Absent && !register.accepts.vgpr && !words.is_set(register.scalar) =>
        {
            ignored.set(&operand.bits, !0);
        }
        Syntax::ImageAddress(address) => {
            let used = address.used_slots(words).map_or(0, Iterator::count);
            address.slots[used..address.slot_count.into()].iter().for_each(|&slot| ignored.set_field(slot, 8, !0));
        }
        _ => {}
    }
    ignored
}

/// Whether a line of this form must have the modifier.
pub fn is_required(modifier: &Operand, form: &Form) -> bool {
    let always = matches!(
        modifier.syntax,
        Syntax::Keyword
            | Syntax::DppControl(_)
            | Syntax::LaneSelects
            | Syntax::Choice { table: Table::Dim, .. }
            | Syntax::Number(Number { required: true, .. })
    );
    // An atomic that returns a value has its `glc` among the form's constant bits.
    always || Words::from(form.value()).get(&modifier.bits) & !modifier.default.to_native() != 0
}
