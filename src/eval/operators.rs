//! The operators on integers and on real numbers. Arithmetic is exact, and only the operators on bits keep a width.

use super::datum::{Datum, Ran, Stop, low_bits};
use super::real::Real;
use crate::db::data_type::DataType;
use crate::db::language::BinaryOperator;
use dashu_int::IBig;
use dashu_int::ops::BitTest;
use std::cmp::Ordering;

/// A count of bits, or a bit's number.
#[inline]
pub fn position(value: &Datum) -> Ran<usize> {
    let small = usize::try_from(value.whole()?).ok().filter(|small| *small <= DataType::MAX_BITS);
    small.ok_or_else(|| Stop::CannotRun(format!("{value} is out of range as a number of bits")))
}

/// The type that an operator on bits gives to a result from this operand.
fn bit_type(operand: &Datum) -> Option<DataType> {
    let data_type = operand.data_type()?;
    Some(if data_type.count == 1 && data_type.format().is_none() { data_type } else { DataType::raw(data_type.bits()) })
}

pub fn complement(operand: &Datum) -> Ran<Datum> {
    let flipped = !operand.bits()?;
    Ok(bit_type(operand).map_or_else(|| Datum::Integer(flipped.clone()), |data_type| Datum::new(&flipped, data_type)))
}

pub fn join(parts: &[Datum]) -> Ran<Datum> {
    let (mut bits, mut width) = (IBig::ZERO, 0);
    for part in parts {
        let count = part.own_type()?.bits();
        (bits, width) = (bits << count | low_bits(part.bits()?, count), width + count);
    }
    Ok(Datum::Typed(bits, DataType::raw(position(&width.into())?)))
}

impl BinaryOperator {
    pub(super) fn is_on_bits(self) -> bool {
        matches!(self, Self::BitAnd | Self::BitOr | Self::BitXor | Self::ShiftLeft | Self::ShiftRight)
    }
}

pub fn on_bits(operator: BinaryOperator, left: &Datum, right: &Datum) -> Ran<Datum> {
    let wider = || [left, right].into_iter().filter_map(bit_type).max_by_key(|data_type| data_type.bits());
    let (value, data_type) = match operator {
        BinaryOperator::BitAnd => (left.bits()? & right.bits()?, wider()),
        BinaryOperator::BitOr => (left.bits()? | right.bits()?, wider()),
        BinaryOperator::BitXor => (left.bits()? ^ right.bits()?, wider()),
        BinaryOperator::ShiftLeft => (left.bits()? << position(right)?, None),
        BinaryOperator::ShiftRight => (left.bits()? >> position(right)?, bit_type(left)),
        _ => return comparison(operator, None),
    };
    let typed = data_type.map(|data_type| Datum::new(&value, data_type)).filter(|typed| typed.bits() == Ok(&value));
    Ok(typed.unwrap_or(Datum::Integer(value)))
}

pub fn on_integers(operator: BinaryOperator, left: &IBig, right: &IBig) -> Ran<Datum> {
    Ok(Datum::Integer(match operator {
        BinaryOperator::Add => left + right,
        BinaryOperator::Subtract => left - right,
        BinaryOperator::Multiply => left * right,
        BinaryOperator::Divide | BinaryOperator::Remainder if right.is_zero() => {
            return Err(Stop::CannotRun("it divides by 0, and no source says what that gives".into()));
        }
        BinaryOperator::Divide => left / right,
        BinaryOperator::Remainder => left % right,
        BinaryOperator::Power => match usize::try_from(right) {
            Ok(power) if power.saturating_mul(left.bit_len()) <= DataType::MAX_BITS => left.pow(power),
            _ if *left == IBig::from(2) => return Ok(Datum::Real(Real::power_of_two(right))),
            _ => return Err(Stop::Faulty(format!("{left} ** {right} is no small integer"))),
        },
        _ => return comparison(operator, Some(left.cmp(right))),
    }))
}

pub fn on_reals(operator: BinaryOperator, left: Real, right: Real) -> Ran<Datum> {
    Ok(Datum::Real(match operator {
        BinaryOperator::Add => left.plus(right),
        BinaryOperator::Subtract => left.minus(right),
        BinaryOperator::Multiply => left.times(right),
        BinaryOperator::Divide => left.over(right),
        BinaryOperator::Remainder => left.remainder(right),
        _ => return comparison(operator, left.compare(right)),
    }))
}

/// Two values have no order if one is a NaN, or if they are different types.
pub fn comparison(operator: BinaryOperator, order: Option<Ordering>) -> Ran<Datum> {
    Ok(Datum::from(match operator {
        BinaryOperator::Less => order.is_some_and(Ordering::is_lt),
        BinaryOperator::AtMost => order.is_some_and(Ordering::is_le),
        BinaryOperator::Greater => order.is_some_and(Ordering::is_gt),
        BinaryOperator::AtLeast => order.is_some_and(Ordering::is_ge),
        BinaryOperator::Equal => order.is_some_and(Ordering::is_eq),
        BinaryOperator::Unequal => !order.is_some_and(Ordering::is_eq),
        _ => return Err(Stop::Faulty(format!("{operator:?} does not take these operands"))),
    }))
}
