//! Places in a SASS instruction: the numbers that they hold and the tests that are made of them.
//! The generator shares this file, so that it writes the notation that the build reads.

use rkyv::{Archive, Portable, Serialize};
use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use strum::{Display, EnumString};

/// Where the control bits of a 128-bit instruction start. The generator keeps those of a 64-bit one there too.
pub const CONTROL_LOW: u32 = 105;
pub const CONTROL: u128 = ((1 << 21) - 1) << CONTROL_LOW;
/// The bits of an opcode that its forms share, whatever their operands are.
pub const OPERATION: u16 = 0x1ff;

/// Some bits of an instruction, written as `16-23,34-81`.
#[derive(Archive, Serialize, Portable, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[rkyv(as = Self)]
#[repr(transparent)]
pub struct SassMask([u8; 16]);

impl SassMask {
    pub const fn new(bits: u128) -> Self {
        Self(bits.to_le_bytes())
    }

    pub const fn bits(self) -> u128 {
        u128::from_le_bytes(self.0)
    }

    pub fn width(self) -> u32 {
        self.bits().count_ones()
    }

    /// Its unbroken stretches, from the lowest.
    pub fn runs(self) -> impl Iterator<Item = Range<u32>> {
        let mut left = self.bits();
        std::iter::from_fn(move || {
            let low = (left != 0).then(|| left.trailing_zeros())?;
            let run = low..low + (left >> low).trailing_ones();
            left &= !(ones(run.end - run.start) << low);
            Some(run)
        })
    }

    /// These bits of a word, packed together.
    pub fn get(self, word: u128) -> u128 {
        let (mut value, mut taken) = (0, 0);
        for run in self.runs() {
            value |= (word >> run.start & ones(run.end - run.start)) << taken;
            taken += run.end - run.start;
        }
        value
    }

    /// The word with the low bits of a value in these places.
    pub fn put(self, word: u128, value: u128) -> u128 {
        let (mut word, mut taken) = (word & !self.bits(), 0);
        for run in self.runs() {
            word |= (value >> taken & ones(run.end - run.start)) << run.start;
            taken += run.end - run.start;
        }
        word
    }
}

/// A number with this many low bits set, from 1 to 128.
pub const fn ones(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

impl fmt::Display for SassMask {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let run = |run: Range<u32>| match run.len() {
            1 => run.start.to_string(),
            _ => format!("{}-{}", run.start, run.end - 1),
        };
        formatter.write_str(&self.runs().map(run).collect::<Vec<_>>().join(","))
    }
}

impl FromStr for SassMask {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let run = |run: &str| {
            let (low, high) = run.split_once('-').unwrap_or((run, run));
            let (low, high) = (low.parse::<u32>().ok()?, high.parse::<u32>().ok()?);
            (low <= high && high < 128).then(|| ones(high - low + 1) << low)
        };
        let bits = text.split(',').try_fold(0, |bits, text| Some(bits | run(text)?));
        bits.map(Self::new).ok_or_else(|| format!("`{text}` is no list of bits"))
    }
}

/// How a number is written.
#[derive(
    Archive, Serialize, Portable, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, Display,
)]
#[rkyv(as = Self)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub enum SassSyntax {
    #[strum(serialize = "R")]
    Register,
    #[strum(serialize = "UR")]
    Uniform,
    #[strum(serialize = "P")]
    Predicate,
    #[strum(serialize = "UP")]
    UniformPredicate,
    #[strum(serialize = "B")]
    Barrier,
    #[strum(serialize = "SB")]
    Scoreboard,
    #[strum(serialize = "hex")]
    Unsigned,
    #[strum(serialize = "int")]
    Signed,
    /// An address, stored as the distance from the next instruction.
    Target,
    F16,
    Bf16,
    F32,
    F64,
}

/// Bits that hold a number, written as `R 16-23`. `<<2` follows if low bits are not stored, `+1` if the text has the
/// next number, `not` if the bits are inverted, and `quiet` if every NaN is listed as `QNAN`.
#[derive(Archive, Serialize, Portable, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[rkyv(as = Self)]
#[repr(C)]
pub struct SassField {
    pub mask: SassMask,
    pub syntax: SassSyntax,
    pub shift: u8,
    pub plus: u8,
    pub is_inverted: bool,
    pub is_quiet: bool,
}

impl fmt::Display for SassField {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.syntax, self.mask)?;
        for (sign, number) in [("<<", self.shift), ("+", self.plus)].into_iter().filter(|(_, number)| *number != 0) {
            write!(formatter, " {sign}{number}")?;
        }
        write!(formatter, "{}{}", if self.is_inverted { " not" } else { "" }, if self.is_quiet { " quiet" } else { "" })
    }
}

impl FromStr for SassField {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = || format!("`{text}` is no field");
        let words: Vec<_> = text.split(' ').collect();
        let [syntax, mask, ref rest @ ..] = words[..] else { return Err(wrong()) };
        let after = |sign| rest.iter().find_map(|word| word.strip_prefix(sign)).map_or(Ok(0), str::parse);
        Ok(Self {
            mask: mask.parse()?,
            syntax: syntax.parse().map_err(|_| wrong())?,
            shift: after("<<").map_err(|_| wrong())?,
            plus: after("+").map_err(|_| wrong())?,
            is_inverted: rest.contains(&"not"),
            is_quiet: rest.contains(&"quiet"),
        })
    }
}

/// A question about some bits, written as `78-79` or `all:24-31`. Its answer is a number.
#[derive(Archive, Serialize, Portable, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[rkyv(as = Self)]
#[repr(C)]
pub struct SassTest {
    pub mask: SassMask,
    pub asks: Asked,
}

#[derive(
    Archive, Serialize, Portable, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, Display,
)]
#[rkyv(as = Self)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub enum Asked {
    Value,
    /// Whether all are set, as for `RZ` and `PT`.
    All,
    /// Whether none is set.
    None,
    /// Whether exactly one is set.
    One,
}

impl SassTest {
    pub fn answer(self, word: u128) -> usize {
        let set = word & self.mask.bits();
        match self.asks {
            Asked::Value => self.mask.get(word) as usize,
            Asked::All => (set == self.mask.bits()).into(),
            Asked::None => (set == 0).into(),
            Asked::One => set.is_power_of_two().into(),
        }
    }

    /// The only value of its bits that gives this answer, if there is just one.
    pub fn only_bits(self, answer: usize) -> Option<u128> {
        match (self.asks, answer) {
            (Asked::Value, _) => Some(self.mask.put(0, answer as u128)),
            (Asked::All, 1) => Some(self.mask.bits()),
            (Asked::None, 1) => Some(0),
            _ => None,
        }
    }
}

impl fmt::Display for SassTest {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.asks {
            Asked::Value => write!(formatter, "{}", self.mask),
            asks => write!(formatter, "{asks}:{}", self.mask),
        }
    }
}

impl FromStr for SassTest {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (asks, mask) = text.split_once(':').unwrap_or(("value", text));
        Ok(Self { mask: mask.parse()?, asks: asks.parse().map_err(|_| format!("`{text}` is no test"))? })
    }
}
