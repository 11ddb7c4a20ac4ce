//! An instruction as a value, whichever vendor's it is and whether it came from text or from bits.

mod logic;
mod piece;

pub use logic::{TruthTable, number};
pub use piece::{LinePiece, PieceKind};

use crate::db::operand::Access;
use crate::db::{EntryId, Flow, db};
use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub entry: EntryId,
    /// The second operation of a dual-issue pair.
    pub partner: Option<EntryId>,
    /// The line that it was read from, or the text of its bits.
    pub text: String,
    /// Its machine code, which is empty where that is not known.
    pub words: Vec<u32>,
    /// The guard, the operands and the modifiers, in the order of the text.
    pub operands: Vec<TypedOperand>,
    /// The state that it touches and no operand names.
    pub implicit: Vec<(Access, Registers)>,
    pub flow: Flow,
    /// Whether a predicate decides that it runs.
    pub is_guarded: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypedOperand {
    /// AMD's name for it, such as `src2`, or its role in SASS, such as `carry_in`. It is empty if it has none.
    pub name: &'static str,
    /// Where it stands in the instruction's text.
    pub span: Range<usize>,
    /// What becomes of its registers, where that is known.
    pub access: Option<Access>,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// One run of registers, or several in a list.
    Registers(Vec<Registers>),
    /// A place in memory, with the registers that give it.
    Memory(Vec<Registers>),
    /// The bits of a constant.
    Constant(u64),
    /// A modifier or a packed immediate, with the bits that it stores.
    Setting(&'static str, u32),
    /// A place in the code, in bytes from the start of this instruction.
    Distance(i64),
    /// A place in the code, by its address.
    Location(u64),
    /// A label, a variable, or a symbol that has no value.
    Name(String),
    /// An operand of inline assembly, or one that is not understood.
    Unknown,
}

/// A run of registers in one file. A register that has a name, such as `vcc` or `%r1`, is a file to itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Registers {
    pub file: Cow<'static, str>,
    pub numbers: Range<u32>,
    /// The 16 bits that are meant, if it is not the whole register.
    pub half: Option<RegisterHalf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegisterHalf {
    Low,
    High,
}

impl Instruction {
    /// Whether the next instruction can run after this one.
    pub fn falls_through(&self) -> bool {
        self.is_guarded || self.flow.falls_through()
    }

    /// Where it leads if it stands at this address, unless it names the place.
    pub fn destination_address(&self, own: u64) -> Option<u64> {
        self.operands.iter().find_map(|operand| match operand.value {
            Value::Distance(bytes) => own.checked_add_signed(bytes),
            Value::Location(address) => Some(address),
            _ => None,
        })
    }

    /// All the registers that its operands name.
    pub fn registers(&self) -> impl Iterator<Item = &Registers> {
        self.operands.iter().flat_map(TypedOperand::registers)
    }
}

impl TypedOperand {
    pub fn registers(&self) -> &[Registers] {
        match &self.value {
            Value::Registers(runs) | Value::Memory(runs) => runs,
            _ => &[],
        }
    }
}

impl Registers {
    pub fn new(file: impl Into<Cow<'static, str>>, first: u32, count: u32) -> Self {
        Self { file: file.into(), numbers: first..first + count, half: None }
    }

    /// Each of its registers alone.
    pub fn singles(&self) -> impl Iterator<Item = Self> {
        self.numbers.clone().map(|number| Self { numbers: number..number + 1, ..self.clone() })
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let are_other_halves = self.half.zip(other.half).is_some_and(|(own, other)| own != other);
        self.shares_numbers(other) && self.file == other.file && !are_other_halves
    }

    /// Whether they would overlap if they were whole registers of one file.
    pub fn shares_numbers(&self, other: &Self) -> bool {
        self.numbers.start < other.numbers.end && other.numbers.start < self.numbers.end
    }

    /// Bit 0 stands for the low half of each of its registers, and bit 1 for the high half.
    pub fn half_bits(&self) -> u8 {
        self.half.map_or(0b11, |half| 1 << half as u8)
    }

    /// The part that both have.
    pub fn shared(&self, other: &Self) -> Option<Self> {
        let numbers = self.numbers.start.max(other.numbers.start)..self.numbers.end.min(other.numbers.end);
        self.overlaps(other).then(|| Self { file: self.file.clone(), numbers, half: self.half.or(other.half) })
    }

    /// Whether its file has numbers, as `v` and `UR` have, and is not a register such as `vcc`.
    pub fn is_numbered(&self) -> bool {
        let is_sass = || db().machines.register_files.iter().any(|file| file.prefix == *self.file);
        matches!(&*self.file, "v" | "a" | "s" | "ttmp") || is_sass()
    }
}

/// Writes numbered registers as `v1`, `v1.h` or `v[2:3]`, and others by their names.
impl fmt::Display for Registers {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { file, numbers, half } = self;
        match half {
            _ if !self.is_numbered() && numbers.start == 0 => write!(formatter, "{file}"),
            _ if !self.is_numbered() => write!(formatter, "{file}_hi"),
            Some(RegisterHalf::Low) => write!(formatter, "{file}{}.l", numbers.start),
            Some(RegisterHalf::High) => write!(formatter, "{file}{}.h", numbers.start),
            None if numbers.len() == 1 => write!(formatter, "{file}{}", numbers.start),
            None => write!(formatter, "{file}[{}:{}]", numbers.start, numbers.end - 1),
        }
    }
}
