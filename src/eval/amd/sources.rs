//! Gives the sources of a line their modifiers, each through the function of the language that defines it.

use super::line::{BoundLine, OUTPUT, PACKED};
use super::operands::{DataOperand, source_number};
use crate::db::Matrix;
use crate::db::data_type::DataType;
use crate::eval::datum::{Datum, Ran};
use crate::eval::interpreter::{Interpreter, Variable};
use crate::eval::matrix::MatrixOperand;
use crate::eval::trace::Crossing;
use crate::memo::Memo;
use dashu_int::IBig;

/// Each lane that runs under DPP, with the lane that it reads.
type DppRoutes = Vec<(usize, Option<usize>)>;
/// The target, the lanes, EXEC and the modifiers.
type DppSetting = (u8, usize, u64, Vec<(&'static str, u64)>);

thread_local!(static ROUTES: Memo<DppSetting, Ran<DppRoutes>> = Memo::default());

impl BoundLine {
    /// Binds the operands, whose registers hold these values, and leaves the values of those that are read. Gives the
    /// lanes that DPP leaves active.
    pub fn bind_operands(&self, machine: &mut Interpreter, held: &mut [Vec<Datum>], mut active: u64) -> Ran<u64> {
        for (operand, held) in self.operands.iter().zip(held) {
            let mut values = if operand.is_read() { held.clone() } else { std::mem::take(held) };
            if self.has_dpp() && operand.name == self.moved_by_dpp() {
                values.resize(self.lanes, values[0].clone());
                active = self.through_dpp(machine, held, &mut values, active)?;
            }
            let matrix = self.matrix_operand(operand);
            match &matrix {
                _ if operand.is_mask && !operand.is_read() => values = vec![Datum::new(&IBig::ZERO, operand.data_type)],
                _ if operand.is_mask || operand.name.ends_with("dst") => {}
                Some(matrix) => self.modify_matrix(machine, operand, matrix, &mut values)?,
                None => self.modify_source(machine, operand, &mut values)?,
            }
            let numbered = operand.registers.as_ref().filter(|own| matches!(&*own.file, "v" | "s"));
            let on_store = (operand.name == "vdst" && self.sets(&OUTPUT)).then_some("modified_result");
            machine.bind(operand.name, Variable { values, number: numbered.map(|own| own.numbers.start), on_store });
            matrix.into_iter().for_each(|matrix| machine.bind_matrix(operand.name, matrix));
        }
        Ok(active)
    }

    fn modify_source(&self, machine: &mut Interpreter, operand: &DataOperand, values: &mut [Datum]) -> Ran<()> {
        let mut apply = |function, arguments: &[Datum]| each(machine, function, values, arguments, operand.data_type);
        if !operand.is_vector() && operand.name.starts_with("scale_src") {
            return apply("scalar_scales", &[operand.registers.is_none().into()]);
        }
        let Some(n) = source_number(operand.name) else { return Ok(()) };
        if let Some(select) = self.selection_from(operand) {
            apply("sdwa_source", &[select.value.clone(), operand.sext.into()])?;
        }
        if !operand.is_vector() && operand.data_type.count == 2 {
            apply("scalar_pair", &[n.into(), operand.registers.is_none().into()])?;
        }
        if self.modifier("neg_lo").is_some() && self.sets(&PACKED) && !self.names("op_sel") && !self.names("neg_lo") {
            apply("packed_source", &[n.into()])?;
        }
        if operand.neg || operand.abs {
            apply("signed_source", &[n.into(), operand.neg.into(), operand.abs.into()])?;
        }
        Ok(())
    }

    pub fn matrix_operand(&self, operand: &DataOperand) -> Option<MatrixOperand> {
        let products =
            self.entry.products(self.target.into()).filter(|product| usize::from(product.wave) == self.lanes);
        let (role, products) = (operand.matrix_role()?, products.collect::<Vec<_>>());
        let first = products.first()?;
        // The third source of a sparse product holds positions.
        if operand.name == "src2" && first.fragment(Matrix::A).is_sparse {
            return None;
        }
        let fragment = first.fragment(role);
        let is_high = role == Matrix::C && self.modifier("op_sel").is_some_and(|own| own.value.to_u64() & 4 != 0);
        let offset = if is_high { fragment.pitch - fragment.item_bits } else { 0 }.into();
        Some(MatrixOperand { role, products, offset })
    }

    fn modify_matrix(
        &self,
        machine: &mut Interpreter,
        operand: &DataOperand,
        matrix: &MatrixOperand,
        values: &mut Vec<Datum>,
    ) -> Ran<()> {
        let (product, n) = (matrix.products[0], matrix.role as usize);
        let (fragment, whole) = (product.fragment(matrix.role), operand.data_type);
        let width = usize::from(fragment.item_bits >> u8::from(fragment.is_sparse));
        if operand.registers.is_none() {
            each(machine, "constant_matrix", values, &[width.into()], whole)?;
        }
        if self.sets(&["neg", "neg_lo", "neg_hi"]) && !self.names("neg_lo") {
            each(machine, "signed_matrix", values, &[n.into(), width.into()], whole)?;
        }
        if self.sets(&["cbsz", "abid", "blgp"]) && values.len() > 1 {
            let arguments = [n.into(), usize::from(product.blocks).into(), width.into()];
            let read = |lane| {
                Ok(values[machine.call("matrix_lane", arguments.clone(), Some(lane))?.to_u64() as usize % self.lanes]
                    .clone())
            };
            *values = (0..self.lanes).map(read).collect::<Ran<_>>()?;
        }
        Ok(())
    }
}

/// Replaces each value by what a function makes of it and of some more arguments.
fn each(machine: &mut Interpreter, function: &str, values: &mut [Datum], more: &[Datum], to: DataType) -> Ran<()> {
    for value in values {
        *value = machine.call(function, std::iter::once(value.clone()).chain(more.iter().cloned()), None)?.view(to)?;
    }
    Ok(())
}

impl BoundLine {
    /// Gives each lane the value that DPP makes it read, and says which lanes still run.
    fn through_dpp(&self, machine: &mut Interpreter, before: &[Datum], values: &mut [Datum], exec: u64) -> Ran<u64> {
        let controls = self.modifiers.iter().map(|modifier| (modifier.name, modifier.value.to_u64())).collect();
        let key = (self.target.0, self.lanes, exec, controls);
        let routes = ROUTES.with(|known| known.get_or(key, || routes(machine, self.lanes, exec)))?;
        let (operand, mut active) = (self.moved_by_dpp(), 0);
        machine.trace.crossings.reserve(routes.len());
        for (lane, from) in routes {
            active |= 1 << lane;
            machine.trace.crossings.extend(from.map(|from| Crossing { operand, from, to: Some(lane) }));
            machine.trace.zeroed |= u64::from(from.is_none()) << lane;
            values[lane] = match from {
                Some(from) => before[from % before.len()].clone(),
                None => Datum::new(&IBig::ZERO, before[0].own_type()?),
            };
        }
        Ok(active)
    }
}

fn routes(machine: &mut Interpreter, lanes: usize, exec: u64) -> Ran<DppRoutes> {
    let mut routes = Vec::new();
    for lane in (0..lanes).filter(|lane| exec >> lane & 1 == 1) {
        let source = machine.call("dpp_source", [], Some(lane))?;
        let from = usize::try_from(source.whole()?).ok();
        if machine.call("dpp_runs", [source], Some(lane))?.to_u64() != 0 {
            routes.push((lane, from));
        }
    }
    Ok(routes)
}
