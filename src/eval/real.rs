//! Real numbers that are not yet rounded to a format.
//!
//! They are IEEE quads, with 113 bits. An inexact result gets its last bit set ("round to odd"), so that rounding it
//! later to 53 bits or fewer gives what rounding the exact result would, in every mode.

use dashu_int::ops::{BitTest, SquareRootRem, UnsignedAbs};
use dashu_int::{IBig, Sign, UBig};
use rustc_apfloat::ieee::{Double, Quad};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};
use std::cmp::Ordering;

pub const FRACTION_BITS: usize = Quad::PRECISION - 1;
const QUIET: u128 = 1 << (FRACTION_BITS - 1);
pub const SIGN: u128 = 1 << 127;
pub const INFINITY: u128 = 0x7fff << FRACTION_BITS;
/// Far outside every format, and far inside a quad.
const MAX_POWER: i32 = 6000;

#[derive(Clone, Copy, Debug)]
pub struct Real {
    /// The quad's bits, the low half first. The library's own type would double the size of every value of a run.
    halves: [u64; 2],
    /// A zero that is the sum of opposites, which is -0 when it is rounded downward.
    pub(super) is_cancelled: bool,
}

impl From<Quad> for Real {
    fn from(value: Quad) -> Self {
        Self::of_bits(value.to_bits())
    }
}

impl From<f64> for Real {
    #[inline]
    fn from(value: f64) -> Self {
        let (bits, shift) = (u128::from(value.to_bits()), FRACTION_BITS - 52);
        if value.is_normal() || value == 0.0 {
            let rebias = if value == 0.0 { 0 } else { ((Quad::MAX_EXP - Double::MAX_EXP) as u128) << FRACTION_BITS };
            return Self::of_bits((bits >> 63 << 127) + ((bits % (1 << 63)) << shift) + rebias);
        }
        let wide: Quad = Double::from_bits(value.to_bits().into()).convert(&mut false).value;
        wide.into()
    }
}

impl From<&IBig> for Real {
    fn from(whole: &IBig) -> Self {
        if let Ok(small) = i32::try_from(whole) {
            return f64::from(small).into();
        }
        let magnitude = whole.unsigned_abs();
        let dropped = magnitude.bit_len().saturating_sub(Quad::PRECISION);
        let is_inexact = magnitude.trailing_zeros().is_some_and(|zeros| zeros < dropped);
        let top = u128::try_from(magnitude >> dropped).unwrap_or_default() | u128::from(is_inexact);
        let value = Quad::from_u128(top).value.scalbn(dropped as i32);
        if whole.sign() == Sign::Negative { -value } else { value }.into()
    }
}

/// Factors of the sums of products in a matrix product.
pub struct Factors {
    reals: Vec<Real>,
    /// The same, if all are so short that the product of two is exact as an f64.
    short: Option<Vec<f64>>,
}

impl Factors {
    pub fn new(reals: Vec<Real>) -> Self {
        Self { short: reals.iter().map(|real| real.as_short()).collect(), reals }
    }

    /// `terms` has the places of the two factors of each.
    pub fn sum_of_products(&self, other: &Self, terms: impl Iterator<Item = (usize, usize)> + Clone) -> Real {
        self.exact_sum(other, terms.clone()).unwrap_or_else(|| {
            terms.map(|(own, theirs)| self.reals[own].times(other.reals[theirs])).fold(Real::from(-0.0), Real::plus)
        })
    }

    fn exact_sum(&self, other: &Self, terms: impl Iterator<Item = (usize, usize)>) -> Option<Real> {
        let (left, right) = (self.short.as_ref()?, other.short.as_ref()?);
        exact_sum(terms.map(|(own, theirs)| left[own] * right[theirs]))
    }
}

/// The host's f64 is many times as fast as a quad, and gives the same as long as nothing is rounded.
fn exact_sum(terms: impl IntoIterator<Item = f64>) -> Option<Real> {
    let (mut sum, mut last, mut is_exact) = (-0.0_f64, [0.0_f64; 2], true);
    for term in terms {
        let next = sum + term;
        is_exact &= (next - sum == term) & (next - term == sum);
        (sum, last) = (next, [sum, term]);
    }
    let is_cancelled = sum == 0.0 && last[0].is_sign_negative() != last[1].is_sign_negative();
    is_exact.then(|| Real { is_cancelled, ..sum.into() })
}

impl Real {
    pub(super) fn of_bits(bits: u128) -> Self {
        Self { halves: [bits as u64, (bits >> 64) as u64], is_cancelled: false }
    }

    pub(super) fn bits(self) -> u128 {
        u128::from(self.halves[1]) << 64 | u128::from(self.halves[0])
    }

    fn quad(self) -> Quad {
        Quad::from_bits(self.bits())
    }

    /// Reads decimal or C's hex notation, `inf` or `nan`.
    pub fn parse(text: &str) -> Option<Self> {
        Quad::from_str_r(text, Round::TowardZero).ok().map(Self::rounded_to_odd)
    }

    pub fn power_of_two(exponent: &IBig) -> Self {
        let exponent = exponent.clone().clamp((-MAX_POWER).into(), MAX_POWER.into());
        Quad::from_u128(1).value.scalbn(exponent.try_into().unwrap_or_default()).into()
    }

    fn rounded_to_odd(truncated: StatusAnd<Quad>) -> Self {
        if truncated.status.contains(Status::INEXACT) {
            return Quad::from_bits(truncated.value.to_bits() | 1).into();
        }
        truncated.value.into()
    }

    /// The first NaN among the operands passes through, made quiet. A new NaN has its sign set.
    fn operate(self, other: Self, operation: impl FnOnce(Quad, Quad, Round) -> StatusAnd<Quad>) -> Self {
        if let Some(nan) = [self, other].into_iter().find(|operand| operand.is_nan()) {
            return Self::of_bits(nan.bits() | QUIET);
        }
        let result = operation(self.quad(), other.quad(), Round::TowardZero);
        if result.value.is_nan() { (-Quad::NAN).into() } else { Self::rounded_to_odd(result) }
    }

    #[inline]
    pub fn plus(self, other: Self) -> Self {
        let terms = self.as_f64_of(f64::MANTISSA_DIGITS).zip(other.as_f64_of(f64::MANTISSA_DIGITS));
        terms.and_then(|terms| exact_sum(<[_; 2]>::from(terms))).unwrap_or_else(|| self.plus_as_quads(other))
    }

    fn plus_as_quads(self, other: Self) -> Self {
        let sum = self.operate(other, Quad::add_r);
        Self { is_cancelled: sum.quad().is_zero() && self.is_negative() != other.is_negative(), ..sum }
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(if other.is_nan() { other } else { other.negated() })
    }

    pub fn times(self, other: Self) -> Self {
        match self.as_short().zip(other.as_short()) {
            Some((first, second)) => (first * second).into(),
            None => self.operate(other, Quad::mul_r),
        }
    }

    pub fn over(self, other: Self) -> Self {
        self.operate(other, Quad::div_r)
    }

    pub fn remainder(self, other: Self) -> Self {
        self.operate(other, |first, second, _| first.c_fmod(second))
    }

    pub fn negated(self) -> Self {
        Self::of_bits(self.bits() ^ SIGN)
    }

    pub fn round(self, mode: Round) -> Self {
        self.operate(self, |value, _, _| Status::OK.and(value.round_to_integral(mode).value))
    }

    pub fn sqrt(self) -> Self {
        self.operate(self, |value, _, _| {
            if value.is_zero() || value.is_pos_infinity() {
                return Status::OK.and(value);
            }
            if value.is_negative() {
                return Status::OK.and(Quad::NAN);
            }
            // The library has no square root, so this takes that of a whole number of twice the bits.
            let exponent = value.ilogb() - FRACTION_BITS as i32;
            let whole = UBig::from(value.scalbn(-exponent).to_u128(128).value);
            let shift = FRACTION_BITS + exponent.rem_euclid(2) as usize;
            let (root, rest) = (whole << shift).sqrt_rem();
            let root = Quad::from_u128(root.try_into().unwrap_or_default()).value.scalbn((exponent - shift as i32) / 2);
            if rest.is_zero() { Status::OK } else { Status::INEXACT }.and(root)
        })
    }

    /// Applies a function of f64 values, for what the hardware only approximates.
    pub fn approximate(self, function: fn(f64) -> f64) -> Self {
        self.operate(self, |_, _, _| Status::OK.and(Self::from(function(self.to_f64())).quad()))
    }

    /// Its value, if it is so short that the product of two such is exact as an f64.
    fn as_short(self) -> Option<f64> {
        self.as_f64_of(f32::MANTISSA_DIGITS)
    }

    /// Its value, if so many bits hold it and it is far from the ends of an f64's range.
    #[inline]
    fn as_f64_of(self, digits: u32) -> Option<f64> {
        let bits = self.bits();
        let (sign, power) = ((bits >> 127) as u64, (bits >> FRACTION_BITS & 0x7fff) as i32 - Quad::MAX_EXP);
        if bits << 1 == 0 {
            return Some(f64::from_bits(sign << 63));
        }
        let fits = (bits.trailing_zeros() + digits) as usize > FRACTION_BITS && power.abs() < 400;
        fits.then(|| f64::from_bits(sign << 63 | ((power + 1023) as u64) << 52 | (bits << 16 >> 76) as u64))
    }

    pub fn to_f64(self) -> f64 {
        if let Some(short) = self.as_short() {
            return short;
        }
        let narrow: Double = self.quad().convert(&mut false).value;
        f64::from_bits(narrow.to_bits() as u64)
    }

    /// A NaN gives 0, and what lies beyond 128 bits the nearest that fits them.
    pub fn to_integer(self, mode: Round) -> IBig {
        if self.is_nan() {
            return IBig::ZERO;
        }
        let mode = if self.is_negative() { -mode } else { mode };
        let magnitude = IBig::from(self.quad().abs().to_u128_r(128, mode, &mut false).value);
        if self.is_negative() { -magnitude } else { magnitude }
    }

    /// The power of two of its leading bit, if it has one.
    pub fn ilogb(self) -> Option<i32> {
        self.quad().is_finite_non_zero().then(|| self.quad().ilogb())
    }

    pub fn is_nan(self) -> bool {
        self.bits() & !SIGN > INFINITY
    }

    pub fn is_negative(self) -> bool {
        self.bits() & SIGN != 0
    }

    pub fn compare(self, other: Self) -> Option<Ordering> {
        self.quad().partial_cmp(&other.quad())
    }
}

#[test]
fn the_short_cuts_give_what_quads_give() {
    let (mut random, mut taken) = (fastrand::Rng::with_seed(1), 0);
    let seen = |real: Real| (real.bits(), real.is_cancelled);
    for case in 0..4000 {
        let number = |_| match case % 4 {
            0 => [0.0, -0.0, 1.0, -1.0][random.usize(..4)],
            1 => half::f16::from_bits(random.u16(..)).to_f64(),
            2 => f32::from_bits(random.u32(..)).into(),
            _ => (random.i64(..) >> random.u8(8..64)) as f64,
        };
        let quad = |number: f64| -> Quad { Double::from_bits(number.to_bits().into()).convert(&mut false).value };
        let reals: Vec<Real> = (0..6).map(number).map(|number| quad(number).into()).collect();
        let products = (0..3).map(|k| reals[k].operate(reals[k + 3], Quad::mul_r));
        assert_eq!(seen(reals[0].plus(reals[1])), seen(reals[0].plus_as_quads(reals[1])));
        assert_eq!(Some(seen(reals[0].times(reals[3]))), products.clone().next().map(seen));
        let wanted = products.fold(Real::from(-0.0), Real::plus_as_quads);
        let factors = Factors::new(reals);
        let Some(got) = factors.exact_sum(&factors, (0..3).map(|k| (k, k + 3))) else { continue };
        assert_eq!(seen(got), seen(wanted));
        taken += 1;
    }
    assert!(taken > 1500, "{taken}");
}
