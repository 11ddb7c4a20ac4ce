//! The database's types, shared with the build script.
//!
//! The build script fills each `NewThing`; the program reads it in place as a `Thing`. Types that are the same on
//! both sides have one name.

pub mod amd;
pub mod assembler;
pub mod behaviour;
pub mod builtins;
pub mod costs;
pub mod counters;
pub mod data_type;
pub mod hazards;
pub mod language;
pub mod limits;
pub mod lines;
pub mod matrix;
pub mod meaning;
pub mod opcode;
pub mod operand;
pub mod packing;
pub mod prose;
pub mod ptx_operations;
pub mod ptx_syntax;
pub mod sass;
pub mod sass_bits;
pub mod sass_operands;
pub mod search;
mod shared;
mod target_set;

use rkyv::{Archive, Portable, Serialize};
pub use shared::{Once, Shared};
use strum::{EnumString, IntoStaticStr, VariantArray};
pub use target_set::{TargetId, TargetSet};

#[derive(Archive, Serialize)]
#[rkyv(archived = Database)]
pub struct NewDatabase {
    pub generations: Vec<NewGeneration>,
    pub targets: Vec<NewTarget>,
    /// Sorted by kind, instruction set and name.
    pub entries: Vec<NewEntry>,
    /// One for each entry. They are kept apart so that a search touches little memory.
    pub search_keys: Vec<NewSearchKey>,
    /// One for each entry.
    pub texts: Vec<NewText>,
    /// Sorted.
    pub vocabulary: Vec<NewWord>,
    /// Every name and alias in lower case, sorted.
    pub names: Vec<NewName>,
    /// For each of AMD's encodings, where its name first is among `names`.
    pub encoding_names: Vec<u32>,
    pub guides: search::NewGuides,
    pub amd: amd::NewAmd,
    pub purposes: Vec<meaning::NewPurpose>,
    /// Each subject with the place of a row of `purposes` that has it, sorted.
    pub subjects: Vec<(String, u16)>,
    pub sass: sass::NewSassTables,
    pub lines: lines::NewLines,
    pub sass_operands: sass_operands::NewSassOperandTables,
    pub pseudocode: language::NewPseudocode,
    pub chips: limits::NewChips,
    pub machines: behaviour::NewMachines,
    pub hazards: hazards::NewHazardTables,
    pub counting: counters::NewCounting,
    /// Sorted by name.
    pub builtins: Vec<builtins::NewBuiltin>,
    /// Sorted by entry, as the products are.
    pub costs: Vec<builtins::NewCost>,
    pub products: Vec<matrix::NewProduct>,
    pub nvidia_costs: costs::NewNvidiaCosts,
    /// Sorted by entry.
    pub packings: Vec<packing::NewPacking>,
    pub kernel_directives: Vec<packing::NewKernelDirective>,
}

#[derive(
    Archive,
    Serialize,
    Portable,
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[rkyv(as = Self)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub enum Isa {
    Amdgpu,
    Sass,
    Ptx,
    /// The glossary, which spans the others.
    Common,
}

#[derive(
    Archive,
    Serialize,
    Portable,
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[rkyv(as = Self)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub enum Kind {
    Instruction,
    Format,
    Register,
    Modifier,
    /// A descriptor, a packed constant or a number format.
    Layout,
    Directive,
    Term,
    Target,
    /// One that the pseudocode calls.
    Function,
}

#[derive(Archive, Serialize)]
#[rkyv(archived = Generation)]
pub struct NewGeneration {
    /// Such as `rdna3.5`.
    pub id: String,
    /// `gcn`, `cdna`, `rdna` or `nvidia`.
    pub family: String,
    /// On its tab, such as `3.5`.
    pub label: String,
    /// Such as `RDNA 3.5`.
    pub name: String,
    /// An address, or empty if the vendor has published none.
    pub manual: String,
    pub targets: TargetSet,
}

#[derive(Archive, Serialize)]
#[rkyv(archived = Target)]
pub struct NewTarget {
    pub name: String,
    pub generation: u8,
    /// The best known first.
    pub products: Vec<String>,
}

#[derive(Archive, Serialize, Portable, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[rkyv(as = Self)]
#[repr(transparent)]
pub struct EntryId([u8; 2]);

impl EntryId {
    /// The high byte goes first, so that ids sort as their entries do.
    pub fn new(index: u16) -> Self {
        Self(index.to_be_bytes())
    }

    pub fn index(self) -> usize {
        u16::from_be_bytes(self.0).into()
    }
}

/// A name with one meaning on a set of targets: `v_add_u32` on GCN 3 and on GCN 5 are two entries.
#[derive(Archive, Serialize)]
#[rkyv(archived = Entry)]
pub struct NewEntry {
    #[rkyv(with = Once)]
    pub name: String,
    pub isa: Isa,
    pub kind: Kind,
    /// Empty for a PTX instruction that is newer than the tools which settle availability.
    #[rkyv(with = Once)]
    pub targets: TargetSet,
    pub summary: String,
    #[rkyv(with = Once)]
    pub aliases: Vec<NewAlias>,
    /// The same operation under its names on other targets.
    #[rkyv(with = Once)]
    pub renames: Vec<EntryId>,
    /// What to use on targets that have it under no name.
    #[rkyv(with = Once)]
    pub advice: Vec<NewAdvice>,
    #[rkyv(with = Once)]
    pub related: Vec<EntryId>,
    #[rkyv(with = Once)]
    pub behaviour: behaviour::NewBehaviour,
    pub facts: NewFacts,
}

#[derive(Archive, Serialize, Clone)]
#[rkyv(archived = Text)]
pub struct NewText {
    #[rkyv(with = Once)]
    pub passages: Vec<prose::NewPassage>,
}

#[derive(Archive, Serialize)]
#[rkyv(archived = Facts)]
pub enum NewFacts {
    Amd {
        /// Indices into the AMD encodings, the shortest first.
        encodings: Vec<u16>,
        /// On each target, the format of the first of them.
        #[rkyv(with = Once)]
        formats: Vec<(TargetSet, String)>,
    },
    Sass {
        category: String,
    },
    /// PTX has no encoding.
    Ptx(Box<NewPtx>),
    /// The meaning of each field, by name.
    Format {
        #[rkyv(with = Once)]
        fields: Vec<(String, Vec<prose::NewPassage>)>,
    },
    /// A page that lists a table of AMD's symbols.
    Symbols(operand::Table),
    None,
}

#[derive(Archive, Serialize)]
#[rkyv(archived = Ptx)]
pub struct NewPtx {
    pub category: String,
    /// The PTX version that introduced the name.
    pub since: String,
    /// Its place in the manual.
    pub anchor: String,
    pub syntax: String,
    /// What else `ptxas` lets pass, as amendments to the syntax.
    pub leniency: String,
    /// Each with the targets on which `ptxas` accepts it.
    pub examples: Vec<(String, TargetSet)>,
}

#[derive(Archive, Serialize, Clone, PartialEq, Eq, Hash)]
#[rkyv(archived = Advice)]
pub struct NewAdvice {
    #[rkyv(with = Once)]
    pub targets: TargetSet,
    /// Empty if nothing there replaces the instruction.
    pub instead: Vec<EntryId>,
    /// How the replacement differs, or why there is none: a clause without its full stop.
    #[rkyv(with = Once)]
    pub note: String,
}

#[derive(Archive, Serialize, Clone, PartialEq, Eq, Hash)]
#[rkyv(archived = Alias)]
pub struct NewAlias {
    #[rkyv(with = Once)]
    pub name: String,
    #[rkyv(with = Once)]
    pub targets: TargetSet,
    pub origin: Origin,
}

/// Who uses an alias.
#[derive(Archive, Serialize, Portable, Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString)]
#[rkyv(as = Self)]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub enum Origin {
    /// LLVM's assembler accepts it.
    Assembler,
    /// A name from inside the compiler.
    Llvm,
    Amd,
    Clrx,
    Other,
}

#[derive(Archive, Serialize)]
#[rkyv(archived = SearchKey)]
pub struct NewSearchKey {
    #[rkyv(with = Once)]
    pub targets: TargetSet,
    pub isa: Isa,
    pub kind: Kind,
    /// Breaks ties in favour of what people look up most.
    pub prominence: u8,
    /// In lower case. It is a copy, so that a search reads the names from one place.
    pub name: String,
    /// The [`letters`] of the name. Most names lack one of a query's, which is quick to see.
    pub letters: u64,
    /// How many letters and digits it has, which rules out most of the other names without a look at them.
    pub letter_count: u8,
    /// How many [`words`] the name has.
    pub name_words: u8,
    /// Each keyword as [`words`], with `|` around each.
    #[rkyv(with = Once)]
    pub keywords: String,
    /// Of the summary as [`words`].
    pub summary_length: u8,
}

#[derive(Archive, Serialize, PartialEq, Eq, PartialOrd, Ord)]
#[rkyv(archived = Name)]
pub struct NewName {
    #[rkyv(with = Once)]
    pub text: String,
    pub entry: EntryId,
}

/// One of the [`words`] of any entry, and everywhere that it occurs.
#[derive(Archive, Serialize)]
#[rkyv(archived = Word)]
pub struct NewWord {
    pub text: String,
    pub uses: Vec<(EntryId, Part)>,
}

#[derive(Archive, Serialize, Portable, Clone, Copy, Debug, PartialEq, Eq)]
#[rkyv(as = Self)]
#[repr(u8)]
pub enum Part {
    Name,
    /// An alias, or its name on other targets.
    OtherName,
    Keyword,
    Summary,
}

/// The runs of letters and digits, in lower case, with a space around each: a search for a whole word or for the
/// start of one is then a search for a substring.
pub fn words(text: &str) -> String {
    let words = text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".into(), |joined, word| joined + &word.to_lowercase() + " ")
}

/// A bit for each ASCII letter, in either case, and for each digit that a text has.
pub fn letters(text: &str) -> u64 {
    text.chars().filter_map(|letter| letter.to_digit(36)).fold(0, |set, digit| set | 1 << digit)
}
