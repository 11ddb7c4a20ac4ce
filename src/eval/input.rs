//! The values that a user gives: `v1=0x3f800000`, `a=1.5`, `v2=lane` or `v3=1,2,3`.

use super::datum::{Datum, Ran, Stop};
use super::formats::FloatRules;
use super::real::Real;
use crate::db::data_type::{DataType, FloatFormat, TypeKind};
use dashu_int::ops::BitTest;
use dashu_int::{IBig, UBig};
use rustc_apfloat::Round;
use std::str::FromStr;

/// Enough for the hex digits of the widest type.
const MAX_VALUE_LENGTH: usize = 1100;

#[derive(Clone, Debug)]
pub struct GivenInput {
    pub name: String,
    pub values: GivenValues,
}

/// One value for every lane, or a list from lane 0 up.
#[derive(Clone, Debug)]
pub struct GivenValues(pub Vec<GivenValue>);

#[derive(Clone, Debug)]
pub enum GivenValue {
    /// Hex or binary digits.
    Bits(UBig),
    Whole(IBig),
    /// A number with a point or an exponent, `inf` or `nan`.
    Fraction(Real),
    /// A multiple of the lane's number, and what is added to it.
    Lane {
        times: i64,
        plus: i64,
    },
}

impl FromStr for GivenInput {
    type Err = Stop;

    fn from_str(text: &str) -> Ran<Self> {
        let parts = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
        let (name, values) = parts.ok_or_else(|| Stop::WrongInput("expected NAME=VALUE".into()).about(text))?;
        Ok(Self { name: name.trim().into(), values: values.parse().map_err(|stop: Stop| stop.about(text))? })
    }
}

impl FromStr for GivenValues {
    type Err = Stop;

    fn from_str(text: &str) -> Ran<Self> {
        let value = |text: &str| {
            let expected = "a value is hex bits, a number, `inf`, `nan` or `lane`";
            GivenValue::read(text.trim()).ok_or_else(|| Stop::WrongInput(expected.into()))
        };
        Ok(Self(text.split(',').map(value).collect::<Ran<_>>()?))
    }
}

impl GivenValue {
    fn read(text: &str) -> Option<Self> {
        if text.len() > MAX_VALUE_LENGTH {
            return None;
        }
        let text = text.to_ascii_lowercase().replace('_', "");
        if text.contains("lane") {
            return Self::of_lane(&text.replace(' ', ""));
        }
        let (is_negative, digits) = (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(&text));
        let fraction = |real: Real| Self::Fraction(if is_negative { real.negated() } else { real });
        let is_ptx_float = matches!((digits.get(..2), digits.len()), (Some("0f"), 10) | (Some("0d"), 18));
        let (radix, rest) = match digits.split_at_checked(2) {
            Some(("0b", rest)) => (2, rest),
            Some((prefix, rest)) if prefix == "0x" || is_ptx_float => (16, rest),
            _ => (10, digits),
        };
        let whole = UBig::from_str_radix(rest, radix).ok().filter(|_| !rest.starts_with('+'));
        Some(match (digits, whole) {
            (_, Some(_)) if is_negative && is_ptx_float => return None,
            (_, Some(whole)) if is_negative && whole.is_zero() => fraction(0.0.into()),
            (_, Some(whole)) if is_negative => Self::Whole(-whole),
            (_, Some(whole)) if radix == 10 => Self::Whole(whole.into()),
            (_, Some(bits)) => Self::Bits(bits),
            ("true" | "false", _) if is_negative => return None,
            ("true" | "false", _) => Self::Whole((digits == "true").into()),
            ("inf" | "infinity", _) => fraction(f64::INFINITY.into()),
            ("nan", _) => fraction(Real::parse("nan")?),
            _ if radix == 16 && digits.contains('p') => fraction(Real::parse(digits)?),
            _ => {
                let decimal = digits.strip_suffix('f').unwrap_or(digits);
                let is_number = decimal.starts_with(|first: char| first == '.' || first.is_ascii_digit());
                fraction(Real::parse(decimal).filter(|_| is_number && decimal.parse::<f64>().is_ok())?)
            }
        })
    }

    /// Reads a sum such as `4*lane+0x100` or `31-lane`.
    fn of_lane(text: &str) -> Option<Self> {
        let number = |text: &str| match text.strip_prefix("0x") {
            Some(digits) => i64::from_str_radix(digits, 16).ok(),
            None => text.parse().ok(),
        };
        let (mut times, mut plus) = (0_i64, 0_i64);
        for term in text.strip_prefix('-').map_or(text.into(), |rest| format!("0-{rest}")).replace('-', "+-").split('+')
        {
            let (sign, term) = term.strip_prefix('-').map_or((1, term), |rest| (-1, rest));
            let (lanes, mut factors): (Vec<_>, Vec<_>) = term.split('*').partition(|factor| *factor == "lane");
            let product = factors.drain(..).try_fold(sign, |all: i64, factor| all.checked_mul(number(factor)?))?;
            match lanes.len() {
                0 => plus = plus.checked_add(product)?,
                1 => times = times.checked_add(product)?,
                _ => return None,
            }
        }
        Some(Self::Lane { times, plus })
    }

    /// Its value as a type. A number goes into every element of a packed type. Plain bits take a fraction as the
    /// float of their width.
    pub fn as_type(&self, data_type: DataType, lane: usize) -> Ran<Datum> {
        let (element, width) = (data_type.element(), data_type.element().bits());
        let unfit = |shown: String| Stop::WrongInput(format!("{shown} does not fit {data_type}"));
        let bits: IBig = match (self, element.format()) {
            (Self::Bits(bits), _) if bits.bit_len() > data_type.bits() => return Err(unfit(format!("{bits:#x}"))),
            (Self::Bits(bits), _) => return Ok(Datum::new(bits.as_ibig(), data_type)),
            (Self::Lane { times, plus }, _) => {
                return Self::Whole(IBig::from(*times) * lane + *plus).as_type(data_type, lane);
            }
            (Self::Whole(whole), Some(format)) => format.encode(whole.into(), FloatRules::IEEE).into(),
            (Self::Fraction(real), Some(format)) => format.encode(*real, FloatRules::IEEE).into(),
            (Self::Whole(whole), None) if *whole >= IBig::ONE << width || -(whole << 1) > IBig::ONE << width => {
                return Err(unfit(whole.to_string()));
            }
            (Self::Whole(whole), None) => whole.clone(),
            (Self::Fraction(real), None) => {
                let formats = [FloatFormat::F16, FloatFormat::F32, FloatFormat::F64];
                let format = formats.into_iter().find(|format| DataType::raw(format.bits()) == element);
                let whole = real.to_integer(Round::TowardZero);
                return match format {
                    Some(format) => self.as_type(DataType::float(format).times(data_type.count), lane)?.view(data_type),
                    None if element.kind != TypeKind::Raw
                        && real.compare((&whole).into()).is_some_and(|order| order.is_eq()) =>
                    {
                        Self::Whole(whole).as_type(data_type, lane)
                    }
                    None => Err(unfit(Datum::Real(*real).to_string())),
                };
            }
        };
        let bits = super::datum::low_bits(&bits, width);
        Ok(Datum::new(&(1..data_type.count).fold(bits.clone(), |all, _| all << width | &bits), data_type))
    }
}

impl GivenValues {
    /// The value of each of some lanes. Those past the end of a list get 0.
    pub fn as_type(&self, data_type: DataType, lanes: usize) -> Ran<Vec<Datum>> {
        self.check_count(lanes)?;
        if self.is_uniform() {
            return Ok(vec![self.0[0].as_type(data_type, 0)?; lanes]);
        }
        let zero = GivenValue::Bits(UBig::ZERO);
        let value =
            |lane| self.0.get(if self.0.len() == 1 { 0 } else { lane }).unwrap_or(&zero).as_type(data_type, lane);
        (0..lanes).map(value).collect()
    }

    pub fn check_count(&self, lanes: usize) -> Ran<()> {
        if lanes == 1 && !self.is_uniform() {
            return Err(Stop::WrongInput("it has one value for the whole wave".into()));
        }
        if self.0.len() > lanes {
            return Err(Stop::WrongInput(format!("{} values are too many for {lanes} lanes", self.0.len())));
        }
        Ok(())
    }

    pub fn is_uniform(&self) -> bool {
        self.0.len() == 1 && !matches!(self.0[0], GivenValue::Lane { .. })
    }

    /// Whether they mean the same whatever type reads them.
    pub fn are_bits(&self) -> bool {
        self.0.iter().all(|value| matches!(value, GivenValue::Bits(_)))
    }
}
