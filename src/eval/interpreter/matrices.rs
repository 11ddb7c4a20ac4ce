//! Gathers matrices from the lanes, computes with them, and spreads them out again.

use super::Interpreter;
use super::expressions::root;
use crate::db::Matrix;
use crate::db::data_type::DataType;
use crate::db::language::{BinaryOperator, Node, NodeId};
use crate::eval::datum::{Datum, MatrixValue, Ran, Stop, word_of};
use crate::eval::matrix::MatrixOperand;
use crate::eval::operators::position;
use crate::eval::real::Factors;
use crate::eval::trace::Exactness;
use std::rc::Rc;

const FLOAT_SUMS: &str = "no source says how the sums of a matrix product are ordered, rounded and flushed; shown is \
                          the true value, rounded once";

fn faulty<T>(reason: &str) -> Ran<T> {
    Err(Stop::Faulty(reason.into()))
}

fn as_matrix(value: &Datum) -> Ran<&MatrixValue> {
    if let Datum::Matrix(matrix) = value { Ok(matrix) } else { faulty("a matrix is needed") }
}

/// All lanes' registers of a matrix. To shift a lane's as one number would copy them all for each element.
struct LaneWords {
    words: Vec<u32>,
    in_a_lane: usize,
}

impl LaneWords {
    /// `values` has one for each lane, or one for the wave.
    fn new(values: &[Datum], lanes: usize) -> Ran<Self> {
        let in_a_lane = values[0].own_type()?.bits().div_ceil(32);
        let mut words = Vec::with_capacity(lanes * in_a_lane);
        for value in values.iter().cycle().take(lanes) {
            let bits = value.bits()?;
            words.extend((0..in_a_lane).map(|index| word_of(bits, index)));
        }
        Ok(Self { words, in_a_lane })
    }

    /// The places of the first and the last word that hold some bits of a lane. No element lies in more than two.
    #[inline(always)]
    fn ends(&self, lane: usize, low: usize, count: usize) -> Ran<[usize; 2]> {
        if low + count > 32 * self.in_a_lane {
            return faulty("a matrix is larger than its registers");
        }
        Ok([low, low + count - 1].map(|bit| lane * self.in_a_lane + bit / 32))
    }

    #[inline(always)]
    fn get(&self, lane: usize, low: usize, count: usize) -> Ran<u64> {
        let [first, last] = self.ends(lane, low, count)?.map(|place| u64::from(self.words[place]));
        Ok((last << 32 | first) >> (low % 32) & u64::MAX >> (64 - count))
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, low: usize, count: usize, bits: u64) -> Ran<()> {
        let changed = ((self.get(lane, low, count)? ^ bits) & u64::MAX >> (64 - count)) << (low % 32);
        let [first, last] = self.ends(lane, low, count)?;
        self.words[first] ^= changed as u32;
        self.words[last] ^= (changed >> 32) as u32;
        Ok(())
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
        let lanes = LaneWords::new(lanes, self.lanes)?;
        let product = operand.product(Some(element))?;
        let fragment = product.fragment(operand.role);
        if fragment.size().map(usize::from) != [rows, columns] || fragment.is_sparse == sparse.is_empty() {
            return faulty("a matrix has another shape than its layout");
        }
        let mut cells = Vec::with_capacity(usize::from(product.blocks) * rows * columns);
        let copies: Vec<_> = fragment.copies().skip(1).map(usize::from).collect();
        for &(cell, lane, mut low) in operand.places(product).iter() {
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
                    cells.push(self.element(0, element)?);
                    continue;
                };
                low += kept * element.bits();
            }
            let bits = lanes.get(lane, low, element.bits())?;
            if copies.iter().any(|copy| lanes.get(lane | copy, low, element.bits()) != Ok(bits)) {
                self.trace.remark(Exactness::Unspecified, "lanes that must hold copies of a matrix differ");
            }
            cells.push(self.element(bits, element)?);
        }
        Ok(Datum::Matrix(Rc::new(MatrixValue { role: operand.role, rows, columns, cells })))
    }

    /// A float is read at once, for a matrix only ever takes part in arithmetic.
    #[inline(always)]
    fn element(&mut self, bits: u64, data_type: DataType) -> Ran<Datum> {
        match data_type.format() {
            Some(format) => self.real_of_bits(bits, format).map(Datum::Real),
            None => Ok(Datum::of_word(bits, data_type)),
        }
    }

    pub(super) fn matmul(&mut self, left: &Datum, right: &Datum) -> Ran<Datum> {
        let (left, right) = (as_matrix(left)?, as_matrix(right)?);
        let (rows, depth, columns) = (left.rows, left.columns, right.columns);
        let blocks = left.cells.len() / (rows * depth);
        if right.rows != depth || right.cells.len() != blocks * depth * columns {
            return faulty("the factors of a matrix product do not fit");
        }
        // The places of the two factors of each term of one element.
        let terms = |(row, first): (usize, usize)| (0..depth).map(move |k| (row * depth + k, first + k * columns));
        // Each element's row on the left, counted through all blocks, and where its column starts on the right.
        let mut elements = Vec::with_capacity(blocks * rows * columns);
        for row in 0..blocks * rows {
            let start = row / rows * depth * columns;
            elements.extend((start..start + columns).map(|first| (row, first)));
        }
        let elements = elements.into_iter();
        let cells = if left.cells.first().is_some_and(Datum::is_float) {
            self.trace.remark(Exactness::Approximate, FLOAT_SUMS);
            let mut reals = |cells: &[Datum]| cells.iter().map(|cell| self.real(cell)).collect::<Ran<Vec<_>>>();
            let (left, right) = (Factors::new(reals(&left.cells)?), Factors::new(reals(&right.cells)?));
            elements.map(|one| Datum::Real(left.sum_of_products(&right, terms(one)))).collect()
        } else {
            let term = |(a, b): (usize, usize)| Ok(left.cells[a].whole()? * right.cells[b].whole()?);
            elements.map(|one| Ok(Datum::Integer(terms(one).map(term).sum::<Ran<_>>()?))).collect::<Ran<_>>()?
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
        let mut cells = Vec::with_capacity(left.cells.len());
        for (left, right) in left.cells.iter().zip(&right.cells) {
            cells.push(match (operator, left, right) {
                (BinaryOperator::Add, Datum::Real(left), Datum::Real(right)) => Datum::Real(left.plus(*right)),
                _ => self.binary(operator, left, right)?,
            });
        }
        Ok(Datum::Matrix(Rc::new(MatrixValue { cells, ..*left })))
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
        let copies: Vec<_> = product.fragment(Matrix::D).copies().map(usize::from).collect();
        let Some(element) = operand.result_element() else { return faulty("D has no type") };
        let before = &self.variables[index].variable.values;
        let (whole, mut lanes) = (before[0].own_type()?, LaneWords::new(before, self.lanes)?);
        // Where no modifier changes them, the sums need only be rounded.
        let format = element.format().filter(|_| self.variables[index].variable.on_store.is_none());
        let rounding = format.map(|format| self.rules(format).map(|rules| (format, rules))).transpose()?;
        for (&(_, lane, low), value) in operand.places(product).iter().zip(&matrix.cells) {
            let bits = match (value, rounding) {
                (Datum::Real(real), Some((format, rules))) if !real.is_nan() => format.encode(*real, rules),
                _ => self.passed(index, value.clone(), element)?.to_u64(),
            };
            copies.iter().try_for_each(|copy| lanes.set(lane | copy, low, element.bits(), bits))?;
        }
        let of_lane = |words: &[u32]| Some(Datum::of_words(words.iter().copied(), whole));
        self.variables[index].written = lanes.words.chunks(lanes.in_a_lane).map(of_lane).collect();
        Ok(())
    }
}
