//! The operands of a SASS line, as pieces and as values.

use super::operands::{self, constant};
use super::{LinePiece, ParsedLine};
use crate::db::lines::Evidence;
use crate::db::operand::Access;
use crate::db::sass_operands::OperandSort;
use crate::db::{Isa, TargetSet};
use crate::instruction::{TypedOperand, Value};
use crate::nvidia::roles::{OperandBase, SassCall, SassOperand};

impl ParsedLine {
    /// The line's operands, each with its role.
    pub fn sass_call(&self) -> SassCall<'_> {
        SassCall::read(self.entry, &self.modifiers(), &self.text, &self.operand_spans(), self.targets)
    }

    /// A warning, if a pair of registers starts at an odd one, or a longer run at no multiple of four.
    pub fn misalignment(&self) -> Option<String> {
        let mut runs = self.sass_call().operands.into_iter().flat_map(|operand| operand.registers);
        let run = runs.find(|run| {
            let alignment = run.numbers.len().next_power_of_two().min(4) as u32;
            matches!(&*run.file, "R" | "UR") && run.numbers.start % alignment != 0
        })?;
        let first = format!("{}{}", run.file, run.numbers.start);
        Some(format!("{first} starts several registers and is not aligned as in compiled code, so a GPU may refuse it"))
    }

    pub(super) fn sass_pieces(&self) -> Vec<LinePiece> {
        let mut all = Vec::new();
        let call = self.sass_call();
        let targets = call.syntax.as_ref().map_or(self.targets, |(syntax, _)| *syntax.targets & self.targets);
        for (operand, remark) in call.operands.iter().zip(self.operand_remarks()) {
            let mut pieces = operands::pieces(operand.written.text, Isa::Sass);
            let kind = Self::kind_of(operand, &pieces[0]);
            let details: Vec<_> = kind.into_iter().chain(Self::launch_data(operand, targets)).chain(remark).collect();
            let meaning = operand.meaning();
            pieces[0].meaning = match details.join("; ") {
                details if details.is_empty() => meaning,
                details if meaning.contains([';', ':']) => format!("{meaning} ({details})"),
                details => format!("{meaning}: {details}"),
            };
            pieces[0].evidence = operand.role.is_none().then_some(Evidence::Unknown);
            all.extend(pieces);
        }
        all
    }

    /// What stands in an operand's place, unless its role says all.
    fn kind_of(operand: &SassOperand, plain: &LinePiece) -> Option<String> {
        let written = operand.written;
        let mut kind = plain.meaning.clone();
        kind.get_mut(..1)?.make_ascii_lowercase();
        let wide: Vec<_> = operand.registers.iter().filter(|run| run.numbers.len() > 1).collect();
        match (written.base, &wide[..]) {
            _ if plain.evidence.is_some() => operand.role.is_none().then_some(kind),
            (OperandBase::Register(_, None), _) if operand.access() == Some(Access::Out) => Some("discarded".into()),
            (OperandBase::Register(file, None), _) if file.holds_predicates() => {
                Some(format!("always {}", !written.is_inverted))
            }
            (OperandBase::Register(_, None), _) if !written.is_inverted && !written.is_negated => Some("zero".into()),
            _ if operand.role.is_some() && operand.count.is_none() && !operand.registers.is_empty() => {
                Some(format!("{kind}; how many registers follow it is not known"))
            }
            (OperandBase::Register(file, _), [run]) => {
                let (first, last) = (run.numbers.start, run.numbers.end - 1);
                let rest = kind.strip_prefix(file.description.as_str()).unwrap_or_default();
                Some(format!(
                    "{} registers, `{file}{first}` to `{file}{last}`{rest}",
                    run.numbers.len(),
                    file = run.file
                ))
            }
            // The role of a descriptor or of a block of uniform registers names them itself.
            (OperandBase::Brackets(_), [_]) if operand.role.is_some_and(|role| role.meaning.contains('{')) => None,
            (OperandBase::Brackets(OperandSort::Address), _) if written.text.contains(".64") => Some(kind),
            (OperandBase::Brackets(_), [run]) => Some(format!(
                "{kind}, which takes `{0}{1}` to `{0}{2}`",
                run.file,
                run.numbers.start,
                run.numbers.end - 1
            )),
            _ => Some(kind),
        }
    }

    /// What a place in constant bank 0 holds, with the targets where they differ.
    fn launch_data(operand: &SassOperand, targets: TargetSet) -> Option<String> {
        let groups = operand.written.launch_data(targets);
        if let [(held, _)] = &groups[..] {
            return Some(
                held.as_ref().map_or("what a launch puts there is not known".into(), |held| format!("it holds {held}")),
            );
        }
        let known = groups.iter().filter_map(|(held, on)| Some(format!("{} on {on}", held.as_ref()?)));
        Some(known.collect::<Vec<_>>())
            .filter(|known| !known.is_empty())
            .map(|known| format!("it holds {}", known.join("; ")))
    }
}

impl SassOperand<'_> {
    pub(super) fn typed(self, is_destination: bool) -> TypedOperand {
        let (name, access, text) = (self.name(), self.access(), self.written.text);
        let value = match self.written.base {
            OperandBase::Immediate => match constant(text).and_then(|constant| constant.bits) {
                Some(address) if is_destination => Value::Location(address),
                Some(bits) => Value::Constant(bits),
                // A float, whose bits depend on the instruction.
                None => Value::Name(text.into()),
            },
            OperandBase::Constant { .. } | OperandBase::Brackets(_) => Value::Memory(self.registers),
            OperandBase::Register(..) => Value::Registers(self.registers),
            OperandBase::Word(_) if !self.registers.is_empty() => Value::Registers(self.registers),
            OperandBase::Word(_) if self.role.is_none() => Value::Unknown,
            OperandBase::Word(_) | OperandBase::Symbol => Value::Name(text.trim_matches(['`', '(', ')', ' ']).into()),
        };
        TypedOperand { name, span: self.span, access, value }
    }
}
