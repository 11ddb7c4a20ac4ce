//! AMD's formats and encodings: the tables that the pages, the decoder and the encoder all read.

use super::assembler::{NewEquivalent, NewSyntaxRule};
use super::operand::{NewOperand, Run};
use super::{Once, TargetSet};
use rkyv::with::{Identity, Map, MapKV};
use rkyv::{Archive, Portable, Serialize};
use std::collections::HashMap;
use strum::{EnumString, IntoStaticStr};

#[derive(Archive, Serialize)]
#[rkyv(archived = Amd)]
pub struct NewAmd {
    /// The major version of the LLVM that the tables come from.
    pub llvm: String,
    pub layouts: Vec<NewLayout>,
    pub encodings: Vec<NewEncoding>,
    pub signatures: Vec<NewSignature>,
    /// By generation.
    pub decode_indexes: Vec<NewDecodeIndex>,
    /// For each name and alias, the encodings that the assembler tries and where it takes that spelling.
    #[rkyv(with = MapKV<Once, Identity>)]
    pub mnemonics: HashMap<String, Vec<NewSpelling>>,
    /// By [`Table`](super::operand::Table).
    pub symbols: Vec<Vec<NewSymbol>>,
    pub rules: Vec<NewSyntaxRule>,
    pub equivalents: Vec<NewEquivalent>,
    pub wave32: TargetSet,
    pub true16: TargetSet,
    pub true16_by_default: TargetSet,
}

#[derive(Archive, Serialize)]
#[rkyv(archived = Layout)]
pub struct NewLayout {
    /// Such as `VOP3` or `VOP3+DPP16`.
    pub format: String,
    /// The names of its base format and its extension, which here includes a literal.
    pub parts: Vec<String>,
    /// Where the instructions that have this layout exist.
    pub targets: TargetSet,
    pub dwords: u8,
    /// The lowest first.
    pub fields: Vec<NewField>,
}

#[derive(Archive, Serialize)]
#[rkyv(archived = Field)]
pub struct NewField {
    /// As in AMD's manual.
    pub name: String,
    pub low: u8,
    pub width: u8,
    /// The value that identifies the format.
    pub value: Option<u32>,
}

/// An instruction in one layout.
#[derive(Archive, Serialize)]
#[rkyv(archived = Encoding)]
pub struct NewEncoding {
    #[rkyv(with = Once)]
    pub name: String,
    #[rkyv(with = Once)]
    pub targets: TargetSet,
    /// `None` where no source gives it.
    pub opcode: Option<u16>,
    /// Of the bits that all its forms share.
    #[rkyv(with = Once)]
    pub value: u128,
    #[rkyv(with = Once)]
    pub traits: NewTraits,
    /// Empty if LLVM lacks it.
    pub forms: Vec<NewForm>,
}

/// What encodings of many instructions have in common.
#[derive(Archive, Serialize, Clone, PartialEq, Eq, Hash)]
#[rkyv(archived = Traits)]
pub struct NewTraits {
    pub layout: u16,
    /// The bits that all its forms share.
    pub mask: u128,
    /// Machine state that no field names. A `?` follows what only some forms touch.
    pub reads: String,
    pub writes: String,
    /// Who says that it exists, if LLVM does not.
    pub source: String,
}

/// An encoding with one syntax: `buffer_load_dword` with `offen` and with `idxen` are two forms.
#[derive(Archive, Serialize, Clone, Copy, PartialEq, Eq, Hash)]
#[rkyv(archived = Form)]
pub struct NewForm {
    pub encoding: u16,
    pub signature: u16,
}

/// An encoding that a name or an alias stands for on some targets.
#[derive(Archive, Serialize, Clone)]
#[rkyv(archived = Spelling)]
pub struct NewSpelling {
    #[rkyv(with = Once)]
    pub targets: TargetSet,
    pub encoding: u16,
    /// The indices of the rules that concern it on any of those targets.
    #[rkyv(with = Once)]
    pub rules: Vec<u8>,
}

/// What forms of many instructions have in common: everything but the name and the opcode.
#[derive(Archive, Serialize)]
#[rkyv(archived = Signature)]
pub struct NewSignature {
    /// Follows the name where it is printed, such as `_e32`.
    #[rkyv(with = Once)]
    pub suffix: String,
    /// The bits that it fixes, with those of the format and the opcode.
    #[rkyv(with = Once)]
    pub mask: u128,
    /// Their values, but for the format and the opcode.
    #[rkyv(with = Once)]
    pub value: u128,
    /// Ignored bits that assemblers set.
    #[rkyv(with = Once)]
    pub usual: u128,
    /// The bits of unused operands in which older assemblers differ from the usual value.
    #[rkyv(with = Once)]
    pub filler: u128,
    /// The bits of its operands, and all past its layout.
    #[rkyv(with = Once)]
    pub footprint: u128,
    /// In the order of the text.
    #[rkyv(with = Map<Once>)]
    pub operands: Vec<NewOperand>,
    pub dwords: u8,
    /// The word in which a literal starts.
    pub literal_word: u8,
    pub half: Option<Half>,
    /// The only wave size that has it.
    pub wave: Option<u8>,
    pub needs_true16: bool,
    /// The assembler takes it only where true16 is off. The decoder falls back on it in either mode.
    pub needs_fake16: bool,
    pub decodes: bool,
    pub encodes: bool,
    /// How many different scalar registers and literals it may read.
    pub scalar_limit: u8,
}

/// One of the two operations of a dual-issue instruction.
#[derive(Archive, Serialize, Portable, Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[rkyv(as = Self)]
#[repr(u8)]
pub enum Half {
    X,
    Y,
}

/// Finds the few forms that an instruction can be from its first word.
#[derive(Archive, Serialize)]
#[rkyv(archived = DecodeIndex)]
pub struct NewDecodeIndex {
    /// By the word's top [`PREFIX_BITS`].
    #[rkyv(with = Map<Once>)]
    pub groups: Vec<NewGroup>,
}

#[derive(Archive, Serialize, Clone, PartialEq, Eq, Hash)]
#[rkyv(archived = Group)]
pub struct NewGroup {
    /// The further bits that choose a slot.
    pub run: Run,
    /// Slot `n` holds `forms[slots[n]..slots[n + 1]]`, in the order in which to try them.
    #[rkyv(with = Once)]
    pub slots: Vec<u16>,
    pub forms: Vec<NewForm>,
}

/// Enough to tell the formats apart.
pub const PREFIX_BITS: u8 = 9;

#[derive(Archive, Serialize)]
#[rkyv(archived = Symbol)]
pub struct NewSymbol {
    pub targets: TargetSet,
    pub value: u32,
    pub name: String,
}
