//! The bits of each float format, to and from a real number.

use super::real::{FRACTION_BITS, INFINITY, Real, SIGN};
use crate::db::data_type::FloatFormat;
use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, Round};

/// What a machine does with the values of one format.
#[derive(Clone, Copy)]
pub struct FloatRules {
    pub rounding: Round,
    pub flushes_inputs: bool,
    pub flushes_results: bool,
    /// A result that overflows becomes the largest finite value.
    pub saturates: bool,
}

impl FloatRules {
    pub const IEEE: Self =
        Self { rounding: Round::NearestTiesToEven, flushes_inputs: false, flushes_results: false, saturates: false };
}

/// The patterns of a format that are no finite numbers.
#[derive(Clone, Copy, PartialEq)]
enum NonFinite {
    Ieee,
    /// The largest magnitude is a NaN.
    TopNan,
    /// The bits of -0 are a NaN.
    SignNan,
    None,
}

struct FloatShape {
    exponent_bits: u32,
    mantissa_bits: u32,
    bias: i32,
    non_finite: NonFinite,
    has_sign: bool,
    /// Unused bits below the mantissa.
    padding: u32,
}

impl FloatShape {
    fn magnitude_mask(&self) -> u64 {
        (1 << (self.exponent_bits + self.mantissa_bits)) - 1
    }

    fn sign_mask(&self) -> u64 {
        if self.has_sign { self.magnitude_mask() + 1 } else { 0 }
    }

    fn largest(&self) -> u64 {
        match self.non_finite {
            NonFinite::Ieee => self.magnitude_mask() - (1 << self.mantissa_bits),
            NonFinite::TopNan => self.magnitude_mask() - 1,
            NonFinite::SignNan | NonFinite::None => self.magnitude_mask(),
        }
    }

    /// The lowest exponent field of a normal number. A format without a mantissa has no denormals and no zero.
    fn first_normal(&self) -> i32 {
        i32::from(self.mantissa_bits > 0)
    }

    /// The magnitude of a finite quad that is not 0, rounded as if the exponent had no upper limit.
    #[inline]
    fn round(&self, magnitude: u128, mode: Round, flushes: bool) -> u64 {
        let (lowest, own) = (self.first_normal() - self.bias, (magnitude >> FRACTION_BITS) as i32 - Quad::MAX_EXP);
        let exponent = own.max(if flushes { lowest - 1 } else { lowest });
        let dropped = FRACTION_BITS as u32 - self.mantissa_bits;
        let units = if exponent == own && magnitude.trailing_zeros() >= dropped {
            // Nothing is lost, so there is no need to ask the library.
            (magnitude % (1 << FRACTION_BITS) + (1 << FRACTION_BITS)) >> dropped
        } else {
            let scaled = Quad::from_bits(magnitude).scalbn(self.mantissa_bits as i32 - exponent);
            scaled.to_u128_r(64, mode, &mut false).value
        } as i128;
        // The leading bit of `units` adds one to the exponent field, and so does a carry out of the mantissa.
        let bits = (i128::from(exponent + self.bias - 1) << self.mantissa_bits) + units;
        if flushes && bits < 1 << self.mantissa_bits { 0 } else { bits.clamp(0, u64::MAX.into()) as u64 }
    }
}

impl FloatFormat {
    fn shape(self) -> FloatShape {
        let (exponent_bits, mantissa_bits, bias, non_finite) = match self {
            Self::F64 => (11, 52, 1023, NonFinite::Ieee),
            Self::F32 => (8, 23, 127, NonFinite::Ieee),
            Self::Tf32 => (8, 10, 127, NonFinite::Ieee),
            Self::F16 => (5, 10, 15, NonFinite::Ieee),
            Self::Bf16 => (8, 7, 127, NonFinite::Ieee),
            Self::E5m2 => (5, 2, 15, NonFinite::Ieee),
            Self::E4m3 | Self::Ue4m3 => (4, 3, 7, NonFinite::TopNan),
            Self::E5m2fnuz => (5, 2, 16, NonFinite::SignNan),
            Self::E4m3fnuz => (4, 3, 8, NonFinite::SignNan),
            Self::E3m2 => (3, 2, 3, NonFinite::None),
            Self::E2m3 => (2, 3, 1, NonFinite::None),
            Self::E2m1 => (2, 1, 1, NonFinite::None),
            Self::Ue8m0 => (8, 0, 127, NonFinite::TopNan),
            Self::Ue5m3 => (5, 3, 15, NonFinite::TopNan),
        };
        let has_sign = !matches!(self, Self::Ue8m0 | Self::Ue5m3 | Self::Ue4m3);
        let padding = if self == Self::Tf32 { 13 } else { 0 };
        FloatShape { exponent_bits, mantissa_bits, bias, non_finite, has_sign, padding }
    }

    pub(super) fn mantissa_bits(self) -> u32 {
        self.shape().mantissa_bits
    }

    pub fn max_finite(self) -> u64 {
        self.shape().largest() << self.shape().padding
    }

    /// The bits of the step from one value to the next.
    pub fn lowest_bit(self) -> u64 {
        1 << self.shape().padding
    }

    pub fn smallest_normal(self) -> u64 {
        let shape = self.shape();
        (shape.first_normal() as u64) << (shape.mantissa_bits + shape.padding)
    }

    pub fn has_sign(self) -> bool {
        self.shape().has_sign
    }

    /// An f64 holds every value of every format.
    pub fn number(self, bits: u64) -> f64 {
        self.decode(bits).to_f64()
    }

    /// The bits of a decimal number, `inf` or `nan`, rounded to nearest even.
    pub fn nearest(self, text: &str) -> Option<u64> {
        let real = match text.parse::<f64>().ok()? {
            number if number.is_finite() && number != 0.0 => Real::parse(text)?,
            number => number.into(),
        };
        Some(self.encode(real, FloatRules::IEEE))
    }

    /// The bit whose change negates any value and does nothing else, if there is one.
    pub(super) fn sign_mask(self) -> Option<u64> {
        let shape = self.shape();
        (shape.has_sign && shape.non_finite != NonFinite::SignNan).then(|| shape.sign_mask() << shape.padding)
    }

    #[inline]
    pub fn is_denormal(self, bits: u64) -> bool {
        let shape = self.shape();
        (1..1 << shape.mantissa_bits).contains(&(bits >> shape.padding & shape.magnitude_mask()))
    }

    #[inline]
    pub(super) fn decode(self, bits: u64) -> Real {
        let shape = self.shape();
        let (magnitude, sign) =
            (bits >> shape.padding & shape.magnitude_mask(), bits >> shape.padding & shape.sign_mask());
        let (field, mantissa) = ((magnitude >> shape.mantissa_bits) as i32, magnitude % (1 << shape.mantissa_bits));
        let fraction = u128::from(mantissa) << (FRACTION_BITS - shape.mantissa_bits as usize);
        let bits = match shape.non_finite {
            NonFinite::Ieee if magnitude > shape.largest() => INFINITY | fraction,
            NonFinite::TopNan if magnitude > shape.largest() => Quad::NAN.to_bits(),
            NonFinite::SignNan if magnitude == 0 && sign != 0 => Quad::NAN.to_bits(),
            _ if field >= shape.first_normal() => {
                ((field - shape.bias + Quad::MAX_EXP) as u128) << FRACTION_BITS | fraction
            }
            _ if mantissa == 0 => 0,
            _ => Quad::from_u128(mantissa.into()).value.scalbn(1 - shape.bias - shape.mantissa_bits as i32).to_bits(),
        };
        Real::of_bits(if sign == 0 { bits } else { bits | SIGN })
    }

    /// A NaN keeps its sign and the top of its payload, and is quiet. What the format lacks becomes a NaN if it has
    /// one, and else its largest value.
    #[inline]
    pub(super) fn encode(self, real: Real, rules: FloatRules) -> u64 {
        let (shape, value) = (self.shape(), real.bits() & !SIGN);
        let is_negative = real.is_negative() || (real.is_cancelled && rules.rounding == Round::TowardNegative);
        let mode = if is_negative { -rules.rounding } else { rules.rounding };
        let beyond = shape.largest() + u64::from(shape.non_finite != NonFinite::None);
        let magnitude = if real.is_nan() && shape.non_finite == NonFinite::Ieee {
            let payload = (value % (1 << FRACTION_BITS)) >> (FRACTION_BITS - shape.mantissa_bits as usize);
            beyond | payload as u64 | 1 << (shape.mantissa_bits - 1)
        } else if value >= INFINITY {
            beyond
        } else if value == 0 {
            0
        } else {
            let stays_finite = rules.saturates || matches!(mode, Round::TowardZero | Round::TowardNegative);
            let limit = if stays_finite { shape.largest() } else { beyond };
            shape.round(value, mode, rules.flushes_results).min(limit)
        };
        let has_sign = is_negative && (magnitude != 0 || shape.non_finite != NonFinite::SignNan);
        (magnitude | if has_sign { shape.sign_mask() } else { 0 }) << shape.padding
    }
}
