//! Gathers matrices from the lanes, computes with them, and spreads them out again.

use super::Interpreter;
use super::expressions::root;
use crate::db::Matrix;
use crate::db::data_type::DataType;
use crate::db::language::{BinaryOperator, Node, NodeId};
use crate::eval::datum::{Datum, MatrixValue, Ran, Stop, low_bits};
use crate::eval::matrix::MatrixOperand;
use crate::eval::operators::position;
use crate::eval::real::Factors;
use crate::eval::trace::Exactness;
use dashu_int::UBig;
use dashu_int::ops::UnsignedAbs;
use std::rc::Rc;

const FLOAT_SUMS: &str = "no source says how the sums of a matrix product are ordered, rounded and flushed; shown is \
                          the true value, rounded once";

fn faulty<T>(reason: &str) -> Ran<T> {
    Err(Stop::Faulty(reason.into()))
}

fn as_matrix(value: &Datum) -> Ran<&MatrixValue> {
    if let Datum::Matrix(matrix) = value { Ok(matrix) } else { faulty("a matrix is needed") }
}

/// One lane's registers of a matrix. To shift them as one number would copy them all for each element.
struct LaneBytes(Vec<u8>);

impl LaneBytes {
    /// An element has at most 64 bits, so it lies within so many bytes.
    const WINDOW: usize = size_of::<u128>();

    fn new(value: &Datum) -> Ran<Self> {
        let width = value.own_type()?.bits();
        let mut bytes = low_bits(value.bits()?, width).unsigned_abs().to_le_bytes().into_vec();
        bytes.resize(width / 8 + Self::WINDOW, 0);
        Ok(Self(bytes))
    }

    fn window(&self, low: usize) -> u128 {
        self.0.get(low / 8..).and_then(<[u8]>::first_chunk).map_or(0, |bytes| u128::from_le_bytes(*bytes))
    }

    fn get(&self, low: usize, count: usize) -> u64 {
        (self.window(low) >> (low % 8) & ((1 << count) - 1)) as u64
    }

    fn set(&mut self, low: usize, count: usize, bits: u64) {
        let changed = (u128::from(self.get(low, count) ^ bits) & ((1 << count) - 1)) << (low % 8);
        let window = self.window(low) ^ changed;
        if let Some(bytes) = self.0.get_mut(low / 8..).and_then(<[u8]>::first_chunk_mut) {
            *bytes = window.to_le_bytes();
        }
    }
}

impl Interpreter<'_> {
    /// Says that a variable holds a matrix.
    pub fn bind_matrix(&mut self, name: &str, operand: MatrixOperand) {
        if let Some(bound) = self.variables.iter_mut().find(|bound| bound.name.get() == name) {
            bound.matrix = Some(operand);
        }
    }

    /// `matrix(x.TYPE, rows, columns)`, or `sparse_matrix(x.TYPE, positions, set, rows, columns)`.
    pub(super) fn gather(&mut self, arguments: &[NodeId]) -> Ran<Datum> {
        let (Node::View { of, as_type }, &[_, ref sparse @ .., rows, columns]) = (arguments[0].get(), arguments) else {
            return faulty("a matrix is made of an operand with a type");
        };
        let (element, rows, columns) = (self.view(of, as_type)?, self.position(rows)?, self.position(columns)?);
        let bound = self.variables.iter().find(|bound| Some(bound.name) == root(of));
        let Some((operand, lanes)) = bound.and_then(|bound| Some((bound.matrix.clone()?, &bound.variable.values)))
        else {
            return Err(Stop::CannotRun("no layout is known for these matrices".into()));
        };
        if self.is_trial {
            return Ok(Datum::Matrix(Rc::new(MatrixValue { role: operand.role, rows, columns, cells: Vec::new() })));
        }
        let lanes = lanes.iter().map(LaneBytes::new).collect::<Ran<Vec<_>>>()?;
        let product = operand.product(Some(element))?;
        let fragment = product.fragment(operand.role);
        if fragment.size().map(usize::from) != [rows, columns] || fragment.is_sparse == sparse.is_empty() {
            return faulty("a matrix has another shape than its layout");
        }
        let mut cells = Vec::with_capacity(usize::from(product.blocks) * rows * columns);
        let copies = fragment.copies().map(usize::from);
        for &(cell, lane, mut low) in operand.places(product).iter() {
            let read = |lane: usize, low| lanes[lane % lanes.len()].get(low, element.bits());
            if let &[positions, set] = sparse {
                // Each item is a pair, and has two positions of two bits each.
                let first = 4 * ((self.position(set)? << fragment.items.len()) + low / usize::from(fragment.pitch));
                let positions = self.evaluate_in(positions, lane)?;
                let width = positions.own_type()?.bits();
                let pair = Datum::new(&(positions.bits()? >> (first % width)), DataType::raw(4)).to_u64();
                if pair % 4 >= pair / 4 {
                    self.trace.remark(Exactness::Unspecified, "the two positions of a sparse pair do not increase");
                }
                let Some(kept) = [pair % 4, pair / 4].iter().position(|at| *at == u64::from(cell.column % 4)) else {
                    cells.push(Datum::of_word(0, element));
                    continue;
                };
                low += kept * element.bits();
            }
            let bits = read(lane, low);
            if copies.clone().skip(1).any(|copy| read(lane | copy, low) != bits) {
                self.trace.remark(Exactness::Unspecified, "lanes that must hold copies of a matrix differ");
            }
            cells.push(Datum::of_word(bits, element));
        }
        Ok(Datum::Matrix(Rc::new(MatrixValue { role: operand.role, rows, columns, cells })))
    }

    pub(super) fn matmul(&mut self, left: &Datum, right: &Datum) -> Ran<Datum> {
        let (left, right) = (as_matrix(left)?, as_matrix(right)?);
        let (rows, depth, columns) = (left.rows, left.columns, right.columns);
        let blocks = left.cells.len() / (rows * depth);
        if right.rows != depth || right.cells.len() != blocks * depth * columns {
            return faulty("the factors of a matrix product do not fit");
        }
        // The places of the two factors of each term of one element.
        let terms = |index: usize| {
            let (block, row, column) = (index / (rows * columns), index / columns % rows, index % columns);
            (0..depth).map(move |k| ((block * rows + row) * depth + k, (block * depth + k) * columns + column))
        };
        let elements = 0..blocks * rows * columns;
        let cells = if left.cells.first().is_some_and(Datum::is_float) {
            self.trace.remark(Exactness::Approximate, FLOAT_SUMS);
            let mut reals = |cells: &[Datum]| cells.iter().map(|cell| self.real(cell)).collect::<Ran<Vec<_>>>();
            let (left, right) = (Factors::new(reals(&left.cells)?), Factors::new(reals(&right.cells)?));
            elements.map(|index| Datum::Real(left.sum_of_products(&right, terms(index)))).collect()
        } else {
            let term = |(a, b): (usize, usize)| Ok(left.cells[a].whole()? * right.cells[b].whole()?);
            elements.map(|index| Ok(Datum::Integer(terms(index).map(term).sum::<Ran<_>>()?))).collect::<Ran<_>>()?
        };
        Ok(Datum::Matrix(Rc::new(MatrixValue { role: Matrix::D, rows, columns, cells })))
    }

    /// `scale_blocks(m, runs, scales, t)`.
    pub(super) fn scale_blocks(&mut self, arguments: &[Datum]) -> Ran<Datum> {
        let (mut matrix, runs) = (as_matrix(&arguments[0])?.clone(), position(&arguments[1])?);
        let (scales, scale_type) = (arguments[2].bits()?, arguments[3].own_type()?);
        for (index, cell) in matrix.cells.iter_mut().enumerate() {
            let (row, column) = (index / matrix.columns, index % matrix.columns);
            let (line, k, depth) =
                if matrix.role == Matrix::A { (row, column, matrix.columns) } else { (column, row, matrix.rows) };
            let scale = Datum::new(&(scales >> ((line * runs + k * runs / depth) * scale_type.bits())), scale_type);
            *cell = self.binary(BinaryOperator::Multiply, cell, &scale)?;
        }
        Ok(Datum::Matrix(Rc::new(matrix)))
    }

    pub(super) fn cell_by_cell(
        &mut self,
        operator: BinaryOperator,
        left: &MatrixValue,
        right: &MatrixValue,
    ) -> Ran<Datum> {
        if (left.columns, left.cells.len()) != (right.columns, right.cells.len()) {
            return faulty("two matrices have different shapes");
        }
        let cells = left.cells.iter().zip(&right.cells).map(|(left, right)| self.binary(operator, left, right));
        Ok(Datum::Matrix(Rc::new(MatrixValue { cells: cells.collect::<Ran<_>>()?, ..*left })))
    }

    /// Stores a matrix in all the lanes of a variable, as D.
    pub(super) fn scatter(&mut self, place: NodeId, matrix: &MatrixValue) -> Ran<()> {
        if self.is_trial {
            return Ok(());
        }
        let index = self.variables.iter().position(|bound| Some(bound.name) == root(place));
        let Some((index, operand)) = index.and_then(|index| Some((index, self.variables[index].matrix.clone()?)))
        else {
            return faulty("only a matrix operand takes a matrix");
        };
        let operand = MatrixOperand { role: Matrix::D, ..operand };
        let product = operand.product(None)?;
        let copies = product.fragment(Matrix::D).copies().map(usize::from);
        let Some(element) = operand.result_element() else { return faulty("D has no type") };
        let before = &self.variables[index].variable.values;
        let (whole, mut lanes) = (before[0].own_type()?, before.iter().map(LaneBytes::new).collect::<Ran<Vec<_>>>()?);
        for (&(_, lane, low), value) in operand.places(product).iter().zip(&matrix.cells) {
            let bits = self.passed(index, value.clone(), element)?.to_u64();
            copies.clone().for_each(|copy| lanes[lane | copy].set(low, element.bits(), bits));
        }
        self.variables[index].written =
            lanes.iter().map(|own| Some(Datum::new(UBig::from_le_bytes(&own.0).as_ibig(), whole))).collect();
        Ok(())
    }
}
