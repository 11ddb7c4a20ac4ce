//! What is doubtful about an instruction that is valid.

/// What LLVM lets pass without a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Caveat {
    #[strum(to_string = "dmask, d16 and tfe ask for a number of data registers that it cannot have")]
    ImageDataSize,
    #[strum(to_string = "it needs a multisampled dim")]
    NotMultisampled,
    #[strum(to_string = "only other chips of this generation have that register")]
    ForeignRegister,
    #[strum(to_string = "no parameter has that number")]
    NoSuchParameter,
    #[strum(to_string = "this encoding has no bit for one of the modifiers, which is dropped as LLVM drops it")]
    DroppedModifier,
    #[strum(to_string = "LLVM's assembler refuses one of its modifiers on this instruction")]
    RefusedModifier,
    #[strum(
        to_string = "the field cannot hold that source; its low bits, kept as LLVM keeps them, name another register"
    )]
    TruncatedSource,
    #[strum(to_string = "the literal holds only the high half of this f64; its low 32 bits are lost, as in LLVM")]
    LostLowHalf,
    #[strum(to_string = "this text, which is LLVM's, assembles to an inline constant; put the literal in lit()")]
    UnmarkedLiteral,
    #[strum(to_string = "with compr, the second and the fourth source repeat the first and the third, as in LLVM")]
    DroppedSource,
    #[strum(to_string = "the number is too wide for its field, which keeps its low bits, as in LLVM")]
    TruncatedNumber,
    #[strum(to_string = "LLVM's assembler writes other bits for a float here; give LLVM the bits in hex instead")]
    FloatImmediate,
    #[strum(to_string = "LLVM needs registers and modifiers in lower case, and names such as HW_REG_MODE in capitals")]
    OtherCase,
    #[strum(to_string = "LLVM's assembler sets bit 0 for this field, not its own bit; give LLVM the number instead")]
    MisplacedEvent,
}
