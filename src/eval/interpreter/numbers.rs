//! Turns bits into numbers and back. Functions of the language say how a machine rounds, flushes and makes NaNs.

use super::Interpreter;
use crate::db::data_type::{DataType, FloatFormat, TypeKind};
use crate::eval::datum::{Datum, Ran, Stop};
use crate::eval::formats::FloatRules;
use crate::eval::real::Real;
use dashu_int::IBig;
use rustc_apfloat::Round;

/// By the constants of the language, from `NEAREST_EVEN` on.
const ROUNDING_MODES: [Round; 5] = [
    Round::NearestTiesToEven,
    Round::TowardPositive,
    Round::TowardNegative,
    Round::TowardZero,
    Round::NearestTiesToAway,
];

pub(super) fn rounding(mode: &Datum) -> Ran<Round> {
    let known = usize::try_from(mode.whole()?).ok().and_then(|index| ROUNDING_MODES.get(index));
    known.copied().ok_or_else(|| Stop::Faulty(format!("{mode} is no rounding mode")))
}

impl Interpreter<'_> {
    /// They are asked for once, so they cannot differ between lanes.
    pub(super) fn rules(&mut self, format: FloatFormat) -> Ran<FloatRules> {
        if let Some(rules) = self.rules[format as usize] {
            return Ok(rules);
        }
        let forced = self.denormal_mode;
        let mut ask = |function| self.call(function, [Datum::Type(DataType::float(format))], None);
        let rules = FloatRules {
            rounding: rounding(&ask("rounding_mode")?)?,
            flushes_inputs: forced.map_or(ask("flushes_inputs")?.to_u64() != 0, |mode| mode & 1 == 0),
            flushes_results: forced.map_or(ask("flushes_results")?.to_u64() != 0, |mode| mode & 2 == 0),
            saturates: ask("saturates")?.to_u64() != 0,
        };
        self.rules[format as usize] = Some(rules);
        Ok(rules)
    }

    /// The number that a value stands for in arithmetic.
    pub(super) fn real(&mut self, value: &Datum) -> Ran<Real> {
        if let Datum::Real(real) = value {
            return Ok(*real);
        }
        let Some(format) = value.data_type().and_then(DataType::format) else { return Ok(value.whole()?.into()) };
        self.real_of_bits(value.to_u64(), format)
    }

    #[inline(always)]
    pub(super) fn real_of_bits(&mut self, bits: u64, format: FloatFormat) -> Ran<Real> {
        if format.is_denormal(bits) && self.rules(format)?.flushes_inputs {
            return Ok(format.decode(bits & format.sign_mask().unwrap_or(0)));
        }
        Ok(format.decode(bits))
    }

    /// A float that has a type changes only its sign bit, whatever it holds.
    pub(super) fn negate(&mut self, value: &Datum) -> Ran<Datum> {
        match value.data_type().and_then(|own| Some((own, own.format()?.sign_mask()?))) {
            Some((own, sign)) => Ok(Datum::new(&(value.to_u64() ^ sign).into(), own)),
            None if value.is_float() => Ok(Datum::Real(self.real(value)?.negated())),
            None => Ok(Datum::Integer(-value.whole()?.clone())),
        }
    }

    /// What `f16(x)` or `i32(x, mode)` gives.
    pub(super) fn convert(&mut self, value: &Datum, to: DataType, mode: Option<&Datum>) -> Ran<Datum> {
        let mode = mode.map(rounding).transpose()?;
        if let Some(format) = to.format() {
            let (real, rules) = (self.real(value)?, self.rules(format)?);
            let bits = format.encode(real, FloatRules { rounding: mode.unwrap_or(rules.rounding), ..rules });
            let result = Datum::Typed(bits.into(), to);
            return if real.is_nan() { self.call("nan_result", [result], self.lane)?.view(to) } else { Ok(result) };
        }
        if to.kind == TypeKind::Raw || to.count > 1 || !value.is_float() {
            return value.view(to);
        }
        let end = IBig::ONE << to.bits().saturating_sub(usize::from(to.is_signed()));
        let lowest = if to.is_signed() { -&end } else { IBig::ZERO };
        Ok(Datum::Typed(self.real(value)?.to_integer(mode.unwrap_or(Round::TowardZero)).clamp(lowest, end - 1), to))
    }

    /// What a place of some type holds after it is given a value. Plain bits, and its own type, go in unchanged.
    pub(super) fn stored(&mut self, value: &Datum, to: DataType) -> Ran<Datum> {
        match value.data_type() {
            Some(own) if own == to || own.kind == TypeKind::Raw || own.count > 1 => value.view(to),
            _ => self.convert(value, to, None),
        }
    }
}
