//! The pseudocode as trees, in which equal parts are stored once. `docs/pseudocode.md` has the grammar.

use super::data_type::DataType;
use super::{EntryId, Once, TargetSet};
use rkyv::{Archive, Portable, Serialize};
use std::collections::HashMap;
use strum::EnumString;

#[derive(Archive, Serialize)]
#[rkyv(archived = Pseudocode)]
pub struct NewPseudocode {
    pub nodes: Vec<Node>,
    pub lists: Vec<Vec<NodeId>>,
    /// Every name and every string, sorted.
    pub names: Vec<String>,
    /// The place of each among those.
    pub numbers: HashMap<String, NameId>,
    /// Each as its bytes, the lowest first.
    pub integers: Vec<Vec<u8>>,
    pub scopes: Vec<TargetSet>,
    /// Sorted by name. Two have one name only if their targets differ.
    pub functions: Vec<NewSubroutine>,
    /// One for each entry.
    pub operations: Vec<NewPseudocodeText>,
    /// The modifiers that change no value, such as cache policies.
    pub hints: Vec<NameId>,
}

#[derive(Archive, Serialize)]
#[rkyv(archived = Subroutine)]
pub struct NewSubroutine {
    pub name: NameId,
    pub targets: TargetSet,
    pub parameters: Vec<NameId>,
    pub body: FunctionBody,
}

/// An entry's operation, as it is shown and as it runs. That of a function's page is only shown.
#[derive(Archive, Serialize, Default)]
#[rkyv(archived = PseudocodeText)]
pub struct NewPseudocodeText {
    #[rkyv(with = Once)]
    pub lines: Vec<NewScopedLine>,
    pub body: Option<ListId>,
    /// It runs once, and not in each lane.
    pub is_for_wave: bool,
    /// The operands, modifiers, state and functions that it names, itself or through functions, and on which targets.
    #[rkyv(with = Once)]
    pub uses: Vec<(NameId, ScopeId)>,
    /// The pages of the functions that it names itself.
    #[rkyv(with = Once)]
    pub calls: Vec<(EntryId, ScopeId)>,
    #[rkyv(with = Once)]
    pub comparisons: Vec<NewComparison>,
}

/// Recorded results that an operation has been checked against.
#[derive(Archive, Serialize, Clone, PartialEq, Eq, Hash)]
#[rkyv(archived = Comparison)]
pub struct NewComparison {
    #[rkyv(with = Once)]
    pub targets: TargetSet,
    /// Such as `hardware` or `an emulator`.
    #[rkyv(with = Once)]
    pub kind: String,
    #[rkyv(with = Once)]
    pub source: String,
    /// How many agree, such as `9 of 12`.
    #[rkyv(with = Once)]
    pub runs: String,
}

#[derive(Archive, Serialize, Clone, PartialEq, Eq, Hash)]
#[rkyv(archived = ScopedLine)]
pub struct NewScopedLine {
    pub scope: ScopeId,
    #[rkyv(with = Once)]
    pub text: String,
}

/// Declares indices into the tables of [`Pseudocode`]. The high byte goes first, so that they sort as numbers do.
macro_rules! indices {
    ($($name:ident)*) => {$(
        #[derive(Archive, Serialize, Portable, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[rkyv(as = Self)]
        #[repr(transparent)]
        pub struct $name([u8; 2]);

        impl $name {
            pub fn new(index: u16) -> Self {
                Self(index.to_be_bytes())
            }

            pub fn index(self) -> usize {
                u16::from_be_bytes(self.0).into()
            }
        }
    )*};
}

indices!(NodeId ListId NameId IntegerId ScopeId);

super::operand::in_place! {
    #[repr(u8)]
    pub enum FunctionBody {
        Statements(ListId),
        Primitive(Primitive),
        /// It changes no value, so its arguments are not evaluated.
        Nothing,
        /// It cannot run, for this reason.
        Unmodelled(NameId),
    }

    #[repr(u8)]
    pub enum Node {
        Integer(IntegerId),
        /// A number with a point.
        Decimal(NameId),
        Text(NameId),
        Type(DataType),
        Local(NameId),
        /// An operand, a modifier or a piece of state.
        Variable(NameId),
        Lane,
        /// `LDS[a]`.
        Cell { space: NameId, address: ListId },
        /// `x.f32`.
        View { of: NodeId, as_type: NodeId },
        /// `x.f16[i]`.
        Item { of: NodeId, as_type: NodeId, index: NodeId },
        /// `x.lo` and `x.hi`.
        Half { of: NodeId, is_high: bool },
        /// `x[n]`.
        Index { of: NodeId, index: NodeId },
        /// `x[high:low]`.
        Span { of: NodeId, high: NodeId, low: NodeId },
        /// `x[low +: width]`.
        Slice { of: NodeId, low: NodeId, width: NodeId },
        /// `{a, b}`.
        Join(ListId),
        /// `x@n`.
        InLane { of: NodeId, lane: NodeId },
        Unary(UnaryOperator, NodeId),
        Binary(BinaryOperator, NodeId, NodeId),
        Choice { test: NodeId, yes: NodeId, no: NodeId },
        /// `f16(x)`, or with a rounding mode.
        Convert { to: NodeId, arguments: ListId },
        Call { function: NameId, arguments: ListId },

        // The rest are statements, as a call can be too.
        Let(NameId, NodeId),
        Assign { place: NodeId, value: NodeId },
        If { test: NodeId, yes: ListId, no: ListId },
        For { counter: NameId, from: NodeId, to: NodeId, body: ListId },
        Return(NodeId),
        /// A statement that only some targets have.
        On(ScopeId, NodeId),
    }

    #[repr(u8)]
    pub enum UnaryOperator { Negate, Complement, Not }

    #[repr(u8)]
    pub enum BinaryOperator {
        Power, Multiply, Divide, Remainder, Add, Subtract, ShiftLeft, ShiftRight,
        Less, AtMost, Greater, AtLeast, Equal, Unequal, BitAnd, BitXor, BitOr, And, Or,
    }

    /// The functions that the interpreter itself provides. `data/authored/functions/` says what each does.
    #[derive(EnumString)]
    #[strum(serialize_all = "snake_case")]
    #[repr(u8)]
    pub enum Primitive {
        TypeOf, ElementType, BitCount, ElementCount, IsFloat, IsSigned, MantissaBits, MaxFinite,
        Sext, Zext, Popcount, BitLength,
        Abs, SignBit, Ilogb, Round, Sqrt, Exp2, Log2, Sin, Cos, Tanh, UseDenormalMode,
        Matrix, SparseMatrix, Matmul, ScaleBlocks,
        Has, RegisterNumber, Approximate, Unspecified, Remark, Refuse,
    }
}
