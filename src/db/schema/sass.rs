//! What is known of SASS machine code.

use super::{Once, TargetSet};
use rkyv::{Archive, Portable, Serialize};
use strum::EnumString;

/// Chips that share their encodings.
#[derive(Archive, Serialize)]
#[rkyv(archived = SassFamily)]
pub struct NewSassFamily {
    pub targets: TargetSet,
    /// The bits in an instruction: 64 or 128.
    pub size: u8,
    pub guard_low: u8,
    pub fields: Vec<NewSassField>,
    /// Those with the most opcode bits first, and then by their bits.
    pub forms: Vec<NewSassForm>,
}

/// A place for an operand.
#[derive(Archive, Serialize)]
#[rkyv(archived = SassField)]
pub struct NewSassField {
    pub name: String,
    pub syntax: SassSyntax,
    /// The lowest bit and the width of each run, from the value's lowest.
    pub runs: Vec<(u8, u8)>,
    /// The value's low bits that are not stored.
    pub shift: u8,
    /// By the community; otherwise it was found in compiler output.
    pub is_published: bool,
    pub meaning: String,
}

#[derive(Archive, Serialize, Portable, Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[rkyv(as = Self)]
#[strum(serialize_all = "snake_case")]
#[repr(u8)]
pub enum SassSyntax {
    Register,
    Uniform,
    Predicate,
    UniformPredicate,
    Barrier,
    Bank,
    Constant,
    Offset,
    Unsigned,
    Signed,
    F16,
    Bf16,
    F32,
    F64,
    Target,
    Negate,
    Absolute,
    Not,
}

#[derive(Archive, Serialize, Portable, Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[rkyv(as = Self)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub enum Guard {
    None,
    Predicate,
    Uniform,
}

/// An opcode with one choice of register, immediate and constant operands.
#[derive(Archive, Serialize)]
#[rkyv(archived = SassForm)]
pub struct NewSassForm {
    #[rkyv(with = Once)]
    pub name: String,
    #[rkyv(with = Once)]
    pub mask: u128,
    pub value: u128,
    pub guard: Guard,
    #[rkyv(with = Once)]
    pub targets: TargetSet,
    /// Where compiled code showed it. Empty if only the community has published it.
    #[rkyv(with = Once)]
    pub seen: TargetSet,
    /// An index into the database's samples.
    pub samples: u16,
}

/// What compiled code has shown of a form.
#[derive(Archive, Serialize, Clone)]
#[rkyv(archived = Samples)]
pub struct NewSamples {
    /// The operands that all have.
    pub common: Vec<NewSassText>,
    /// Those with the most fixed bits first.
    pub templates: Vec<NewTemplate>,
    pub example: Option<NewSassExample>,
}

/// The modifiers and operands that words with these bits were seen to have.
#[derive(Archive, Serialize, Clone)]
#[rkyv(archived = Template)]
pub struct NewTemplate {
    pub mask: u128,
    pub value: u128,
    pub text: NewSassText,
}

#[derive(Archive, Serialize, Clone)]
#[rkyv(archived = SassText)]
pub struct NewSassText {
    pub literal: String,
    pub holes: Vec<Hole>,
}

/// Where a field's value goes into a text.
#[derive(Archive, Serialize, Portable, Clone, Copy, Debug)]
#[rkyv(as = Self)]
#[repr(C)]
pub struct Hole {
    pub offset: u8,
    /// An index into the family's fields.
    pub field: u8,
    /// Listings may leave out a `PT` or an `RZ` here, so the text does not hold for one.
    pub refuses_null: bool,
}

#[derive(Archive, Serialize, Clone)]
#[rkyv(archived = SassExample)]
pub struct NewSassExample {
    pub address: u64,
    pub bits: u128,
    /// As NVIDIA's tools list it.
    pub text: String,
}
