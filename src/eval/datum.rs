//! The values of the pseudocode.

use super::real::Real;
use crate::db::Matrix;
use crate::db::data_type::{DataType, FloatFormat, TypeKind};
use dashu_int::ops::BitTest;
use dashu_int::{IBig, Sign, UBig, Word};
use smallvec::SmallVec;
use std::fmt;
use std::rc::Rc;

/// Why a run gave no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    /// What the user gave cannot be used.
    #[error("{0}")]
    WrongInput(String),
    /// A line is no valid instruction, or does what is not modelled.
    #[error("{0}")]
    CannotRun(String),
    /// The pseudocode itself is wrong.
    #[error("{0}; this is a fault in isa-tui's pseudocode")]
    Faulty(String),
}

pub type Ran<T> = Result<T, Stop>;

impl Stop {
    /// Says which line or value it is about.
    pub(super) fn about(self, subject: &str) -> Self {
        let subject: String = subject.chars().take(120).collect();
        match self {
            Self::WrongInput(reason) => Self::WrongInput(format!("{subject}: {reason}")),
            Self::CannotRun(reason) => Self::CannotRun(format!("{subject}: {reason}")),
            Self::Faulty(reason) => Self::Faulty(format!("{subject}: {reason}")),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Datum {
    /// Bits of a type. The number is their value for an integer type, and else the bits themselves.
    Typed(IBig, DataType),
    /// The exact result of integer arithmetic, which has no width.
    Integer(IBig),
    Real(Real),
    Matrix(Rc<MatrixValue>),
    Type(DataType),
    Text(&'static str),
}

/// One matrix, or several of one shape that an instruction works on at once.
#[derive(Clone, Debug)]
pub struct MatrixValue {
    pub role: Matrix,
    pub rows: usize,
    pub columns: usize,
    /// Block by block, and row by row.
    pub cells: Vec<Datum>,
}

/// The low bits of a number in two's complement.
pub fn low_bits(value: &IBig, count: usize) -> IBig {
    match i128::try_from(value) {
        Ok(small) if count < 127 => (small & ((1 << count) - 1)).into(),
        _ if value.sign() == Sign::Positive && value.bit_len() <= count => value.clone(),
        _ => value & IBig::from(UBig::ones(count)),
    }
}

/// One of the 32-bit words of a number in two's complement, counted from the lowest.
#[inline]
pub fn word_of(value: &IBig, index: usize) -> u32 {
    const IN_A_LIMB: usize = size_of::<Word>() / 4;
    let word =
        |limbs: &[Word]| limbs.get(index / IN_A_LIMB).map_or(0, |limb| (limb >> (index % IN_A_LIMB * 32)) as u32);
    match value.as_sign_words() {
        (Sign::Positive, limbs) => word(limbs),
        (Sign::Negative, _) => !word((!value).as_sign_words().1),
    }
}

/// The number that some 32-bit words make, the lowest first.
pub fn joined(words: impl Iterator<Item = u32>) -> IBig {
    let bytes: SmallVec<[_; 32]> = words.map(u32::to_le_bytes).collect();
    UBig::from_le_bytes(bytes.as_flattened()).into()
}

/// A number with some of its bits replaced by the low bits of another.
pub fn with_bits(whole: &IBig, low: usize, count: usize, part: &IBig) -> IBig {
    if let (..=64, Ok(whole), Ok(part)) = (low + count, u64::try_from(whole), i128::try_from(part)) {
        let (whole, mask) = (u128::from(whole), ((1 << count) - 1) << low);
        return (whole & !mask | (part as u128) << low & mask).into();
    }
    whole ^ (low_bits(&((whole >> low) ^ part), count) << low)
}

impl From<bool> for Datum {
    fn from(is_true: bool) -> Self {
        Self::Typed(is_true.into(), DataType::raw(1))
    }
}

impl From<usize> for Datum {
    fn from(number: usize) -> Self {
        Self::Integer(number.into())
    }
}

impl Datum {
    /// Reads the low bits of a number as a type.
    #[inline]
    pub fn new(bits: &IBig, data_type: DataType) -> Self {
        let width = data_type.bits();
        // Nearly all values are small, and the host's own integers are several times as fast.
        if let (1..=64, Ok(small)) = (width, i128::try_from(bits)) {
            return Self::of_word(small as u64, data_type);
        }
        let bits = low_bits(bits, width);
        let is_negative = data_type.is_signed() && width > 0 && bits.bit(width - 1);
        Self::Typed(if is_negative { bits - (IBig::ONE << width) } else { bits }, data_type)
    }

    /// The same for a type of 1 to 64 bits.
    #[inline]
    pub(super) fn of_word(bits: u64, data_type: DataType) -> Self {
        let spare = 64 - data_type.bits();
        let top = bits << spare;
        Self::Typed(if data_type.is_signed() { (top as i64 >> spare).into() } else { (top >> spare).into() }, data_type)
    }

    /// The same for 32-bit words, the lowest first.
    pub(super) fn of_words(words: impl Iterator<Item = u32>, data_type: DataType) -> Self {
        match joined(words) {
            bits if bits.bit_len() <= data_type.bits() && !data_type.is_signed() => Self::Typed(bits, data_type),
            bits => Self::new(&bits, data_type),
        }
    }

    pub fn raw(bits: u64, width: usize) -> Self {
        Self::new(&bits.into(), DataType::raw(width))
    }

    pub fn data_type(&self) -> Option<DataType> {
        match self {
            Self::Typed(_, data_type) => Some(*data_type),
            _ => None,
        }
    }

    /// Its bits in two's complement, which go on upward with its sign.
    #[inline]
    pub fn bits(&self) -> Ran<&IBig> {
        match self {
            Self::Typed(bits, _) | Self::Integer(bits) => Ok(bits),
            _ => Err(Stop::Faulty(format!("{self} has no bits until it is converted to a type"))),
        }
    }

    /// Its low 64 bits, or 0 if it has none.
    #[inline]
    pub fn to_u64(&self) -> u64 {
        let (Self::Typed(bits, _) | Self::Integer(bits)) = self else { return 0 };
        u64::try_from(bits).or_else(|_| low_bits(bits, 64).try_into()).unwrap_or_default()
    }

    pub fn view(&self, data_type: DataType) -> Ran<Self> {
        Ok(Self::new(self.bits()?, data_type))
    }

    /// Its type, or the type that it is.
    pub(super) fn own_type(&self) -> Ran<DataType> {
        match self {
            Self::Typed(_, data_type) | Self::Type(data_type) => Ok(*data_type),
            _ => Err(Stop::Faulty(format!("{self} is the result of arithmetic, which has no type"))),
        }
    }

    #[inline]
    pub(super) fn is_float(&self) -> bool {
        match self {
            Self::Typed(_, data_type) | Self::Type(data_type) => data_type.format().is_some(),
            other => matches!(other, Self::Real(_)),
        }
    }

    /// Its value, if it is a single integer.
    #[inline]
    pub(super) fn whole(&self) -> Ran<&IBig> {
        match self {
            Self::Integer(value) => Ok(value),
            Self::Typed(value, data_type) if data_type.count == 1 && data_type.format().is_none() => Ok(value),
            _ => Err(Stop::Faulty(format!("{self} is no integer"))),
        }
    }

    /// Its elements from the low bits up, which is just itself unless it is packed.
    pub fn elements(&self) -> Vec<Self> {
        let Self::Typed(bits, data_type) = self else { return vec![self.clone()] };
        let element = data_type.element();
        let at = |index: usize| match element.bits() {
            32 => Self::of_word(word_of(bits, index).into(), element),
            width => Self::new(&(bits >> (index * width)), element),
        };
        (0..usize::from(data_type.count)).map(at).collect()
    }

    /// Its bits with all the digits of its width, if it has a type.
    pub fn hex(&self) -> Option<String> {
        let Self::Typed(bits, data_type) = self else { return None };
        let (bits, digits) = (low_bits(bits, data_type.bits()), data_type.bits().div_ceil(4));
        let nibble = |index: usize| {
            char::from(b"0123456789abcdef"[(word_of(&bits, index / 8) >> (index % 8 * 4) & 15) as usize])
        };
        let mut text = String::with_capacity(2 + digits) + "0x";
        text.extend((0..digits).rev().map(nibble));
        Some(text)
    }
}

/// Writes it as its type reads it: `-3`, `1.5`, `nan` or `(1.0, 2.0)`.
impl fmt::Display for Datum {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (number, is_narrow) = match self {
            Self::Typed(_, data_type) if data_type.count > 1 => {
                for (index, element) in self.elements().iter().enumerate() {
                    formatter.write_str(if index == 0 { "(" } else { ", " })?;
                    fmt::Display::fmt(element, formatter)?;
                }
                return formatter.write_str(")");
            }
            Self::Typed(_, DataType { kind: TypeKind::Float(format), .. }) => {
                (format.number(self.to_u64()), *format != FloatFormat::F64)
            }
            Self::Real(real) => (real.to_f64(), false),
            Self::Typed(value, _) | Self::Integer(value) => return write!(formatter, "{value}"),
            Self::Type(data_type) => return write!(formatter, "{data_type}"),
            Self::Matrix(matrix) => return write!(formatter, "a {}x{} matrix", matrix.rows, matrix.columns),
            Self::Text(text) => return formatter.write_str(text),
        };
        match number {
            value if value.is_nan() => formatter.write_str("nan"),
            // Telling values are small whole numbers, and those need no search for their shortest digits.
            value if value.to_bits() == f64::from(value as i16).to_bits() => {
                fmt::Display::fmt(&(value as i16), formatter).and_then(|()| formatter.write_str(".0"))
            }
            value if is_narrow => write!(formatter, "{:?}", value as f32),
            value => write!(formatter, "{value:?}"),
        }
    }
}
