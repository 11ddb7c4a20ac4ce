//! One operation of a line, with its operands and modifiers.

use super::operands::{BoundModifier, DataOperand, source_number};
use crate::amd::Encoded;
use crate::db::operand::Access;
use crate::db::{EntryId, Form, TargetId, db};
use crate::eval::datum::{Ran, Stop};
use std::cell::OnceCell;

/// The modifiers that are applied around the operation. Any other must be one that the operation names, or one that changes no value.
const DPP: [&str; 6] = ["dpp_ctrl", "dpp8", "row_mask", "bank_mask", "bound_ctrl", "fi"];
const SDWA: [&str; 4] = ["src0_sel", "src1_sel", "dst_sel", "dst_unused"];
const MATRIX: [&str; 4] = ["cbsz", "abid", "blgp", "neg"];
pub const PACKED: [&str; 4] = ["op_sel", "op_sel_hi", "neg_lo", "neg_hi"];
pub const OUTPUT: [&str; 2] = ["clamp", "omod"];

/// A line of a script. It is bound when first needed, and only once, though it runs again at each key.
pub struct AmdStatement {
    pub encoded: Encoded,
    halves: OnceCell<Ran<Vec<BoundLine>>>,
}

impl From<Encoded> for AmdStatement {
    fn from(encoded: Encoded) -> Self {
        Self { encoded, halves: OnceCell::new() }
    }
}

impl AmdStatement {
    /// One for a line, or two for a dual-issue pair.
    pub(super) fn halves(&self) -> Ran<&[BoundLine]> {
        self.halves.get_or_init(|| BoundLine::all(&self.encoded)).as_deref().map_err(Stop::clone)
    }
}

pub struct BoundLine {
    pub text: String,
    pub entry: EntryId,
    pub target: TargetId,
    pub lanes: usize,
    /// The length of its machine code.
    pub bytes: usize,
    pub operands: Vec<DataOperand>,
    pub modifiers: Vec<BoundModifier>,
}

impl BoundLine {
    fn all(line: &Encoded) -> Ran<Vec<Self>> {
        let (target, (text, pieces)) = (line.dialect.target, line.pieces());
        let halves = line.forms().zip([line.entry(), line.partner()]);
        let half = |(form, entry): (&Form, Option<EntryId>)| {
            let entry = entry.ok_or_else(|| Stop::CannotRun("it has no page".into()))?;
            let (mut operands, mut modifiers) = (Vec::new(), Vec::new());
            for piece in pieces.iter().filter(|piece| std::ptr::eq(piece.form, form)) {
                let picker = if piece.operand.access == Access::In { "high" } else { "op_sel" };
                match DataOperand::new(line, piece, &text, entry.operation().names(picker, target)) {
                    Some(operand) => operands.push(operand),
                    None => modifiers.extend(BoundModifier::new(line, piece)),
                }
            }
            Ok(Self {
                text: text.clone(),
                entry,
                target,
                lanes: line.dialect.wave as usize,
                bytes: 4 * line.words().len(),
                operands,
                modifiers,
            })
        };
        halves.map(half).collect()
    }

    pub fn names(&self, name: &str) -> bool {
        self.entry.operation().names(name, self.target)
    }

    pub fn modifier(&self, name: &str) -> Option<&BoundModifier> {
        self.modifiers.iter().find(|modifier| modifier.name == name)
    }

    /// The modifier with which SDWA picks a part of a source.
    pub fn selection_from(&self, operand: &DataOperand) -> Option<&BoundModifier> {
        self.modifier(SDWA[..2].get(source_number(operand.name)?)?)
    }

    /// Whether the line sets one of some modifiers, and the operation gives it no meaning of its own.
    pub fn sets(&self, names: &[&str]) -> bool {
        self.modifiers.iter().any(|own| !own.is_default && names.contains(&own.name) && !self.names(own.name))
    }

    pub fn has_dpp(&self) -> bool {
        self.modifier("dpp_ctrl").or(self.modifier("dpp8")).is_some()
    }

    /// The source that DPP takes from another lane.
    pub fn moved_by_dpp(&self) -> &'static str {
        if self.entry.get().behaviour.reverses_dpp.contains(self.target) { "src1" } else { "src0" }
    }

    pub fn is_for_wave(&self) -> bool {
        self.entry.operation().is_for_wave || !self.operands.iter().any(|operand| operand.takes_vector)
    }

    /// A modifier that nothing reads would be ignored in silence.
    pub fn check_modifiers(&self) -> Ran<()> {
        let is_applied = |name: &&str| {
            (self.has_dpp() && DPP.contains(name))
                || MATRIX.contains(name)
                || SDWA.contains(name)
                || PACKED.contains(name)
                || OUTPUT.contains(name)
        };
        let is_hint = |name: &str| db().pseudocode.hints.iter().any(|hint| hint.get() == name);
        let mut set = self.modifiers.iter().filter(|modifier| !modifier.is_default).map(|modifier| modifier.name);
        match set.find(|name| !is_applied(name) && !self.names(name) && !is_hint(name)) {
            Some(name) => Err(Stop::CannotRun(format!("`{name}` is not modelled for this instruction"))),
            None => Ok(()),
        }
    }
}
