//! Runs pseudocode on a wave or warp. It knows no vendor and no instruction: a binding gives it the operands as
//! [`Variable`]s, runs an operation, and takes what was written.
//!
//! Lanes run one after another, each to its end, so an atomic is indivisible. A lane sees its own writes to an operand,
//! and the other lanes' values as they were before the instruction. Lanes that nothing tells apart share one result.

mod expressions;
mod matrices;
mod numbers;
mod places;
mod primitives;

use super::datum::{Datum, Ran, Stop};
use super::formats::FloatRules;
use super::matrix::MatrixOperand;
use super::real::Real;
use super::trace::Trace;
use crate::db::TargetId;
use crate::db::data_type::FloatFormat;
use crate::db::language::{FunctionBody, ListId, NameId, Node, NodeId, PseudocodeText, Subroutine};
use dashu_int::IBig;
use strum::EnumCount;

/// Statements for one instruction, over all its lanes.
const STEP_LIMIT: usize = 2_000_000;
const DEPTH_LIMIT: usize = 24;
const USUAL_VARIABLES: usize = 16;

/// Whatever an operation reaches by an address, such as `LDS[a]` or `VGPR[n]`.
pub trait Spaces {
    fn load(&mut self, space: &'static str, address: u64, lane: usize, bits: usize) -> Ran<IBig>;
    fn store(&mut self, space: &'static str, address: u64, lane: usize, bits: usize, value: &IBig) -> Ran<()>;

    /// Addresses wrap around at this width.
    fn address_bits(&self, _space: &str) -> usize {
        64
    }
}

/// An operand, a modifier or a piece of state.
#[derive(Clone, Default)]
pub struct Variable {
    /// One for each lane, or one for the wave.
    pub values: Vec<Datum>,
    /// What `register_number` gives.
    pub number: Option<u32>,
    /// A function of a value and a type, which each value passes through on its way into the variable.
    pub on_store: Option<&'static str>,
}

impl From<Datum> for Variable {
    fn from(value: Datum) -> Self {
        vec![value].into()
    }
}

impl From<Vec<Datum>> for Variable {
    fn from(values: Vec<Datum>) -> Self {
        Self { values, ..Self::default() }
    }
}

struct BoundVariable {
    name: NameId,
    variable: Variable,
    /// Parallel to its values, or empty until the first is written.
    written: Vec<Option<Datum>>,
    matrix: Option<MatrixOperand>,
}

pub struct Interpreter<'a> {
    pub trace: Trace,
    /// The run is only to show the types that operands are read as, so its matrices have no elements.
    pub is_trial: bool,
    target: TargetId,
    lanes: usize,
    spaces: &'a mut dyn Spaces,
    variables: Vec<BoundVariable>,
    /// The lane that is running, or `None` for the wave as a whole.
    lane: Option<usize>,
    /// The lane whose operands are read, on the left of an `@`.
    visited: Option<usize>,
    /// Whether the operation has asked for a lane's number, for another lane's value or for memory.
    tells_lanes_apart: bool,
    /// The lanes that an operation for the whole wave writes a vector to.
    active: u64,
    /// Those of all unfinished calls, the innermost last.
    locals: Vec<(NameId, Datum)>,
    depth: usize,
    steps: usize,
    rules: [Option<FloatRules>; FloatFormat::COUNT],
    /// The numbers with a point that have been met, since reading one is slow.
    decimals: Vec<(NameId, Real)>,
    /// What `use_denormal_mode` has been given.
    denormal_mode: Option<u64>,
}

impl<'a> Interpreter<'a> {
    pub fn new(target: TargetId, lanes: usize, spaces: &'a mut dyn Spaces) -> Self {
        Self {
            target,
            lanes,
            spaces,
            trace: Trace::default(),
            is_trial: false,
            variables: Vec::with_capacity(USUAL_VARIABLES),
            lane: None,
            visited: None,
            tells_lanes_apart: false,
            active: 0,
            locals: Vec::new(),
            depth: 0,
            steps: 0,
            rules: Default::default(),
            decimals: Vec::new(),
            denormal_mode: None,
        }
    }

    /// Gives a name its values, in place of any that it had. A modifier or an operand that is not bound reads as 0;
    /// state, which is in upper case, stops the run.
    pub fn bind(&mut self, name: &str, variable: impl Into<Variable>) {
        let Some(name) = NameId::find(name) else { return };
        let variable = variable.into();
        self.variables.retain(|bound| bound.name != name);
        self.variables.push(BoundVariable { name, written: Vec::new(), variable, matrix: None });
        self.rules = Default::default();
    }

    /// Takes what has been written to a variable, for each of its values. Empty if it is not bound.
    pub fn take_written(&mut self, name: &str) -> Vec<Option<Datum>> {
        let Some(bound) = self.variables.iter_mut().find(|bound| bound.name.get() == name) else { return Vec::new() };
        bound.written.resize(bound.variable.values.len(), None);
        std::mem::take(&mut bound.written)
    }

    pub fn has_written(&self, name: &str) -> bool {
        self.variables.iter().any(|bound| bound.written.iter().any(Option::is_some) && bound.name.get() == name)
    }

    /// Runs an operation in each active lane, or once for the wave.
    pub fn run(&mut self, operation: &PseudocodeText, active: u64, is_for_wave: bool) -> Ran<()> {
        let Some(&body) = operation.body.as_ref() else {
            return Err(Stop::CannotRun("it has no operation, as no source says what it does".into()));
        };
        self.active = active;
        if is_for_wave || operation.is_for_wave {
            self.lane = None;
            return self.block(body).map(drop);
        }
        let lanes: Vec<_> = (0..self.lanes).filter(|lane| active >> lane & 1 == 1).collect();
        let start_alike = self.are_lanes_alike();
        for (rank, &lane) in lanes.iter().enumerate() {
            self.lane = Some(lane);
            self.block(body)?;
            // The first lane may have set a mode, so the second is the one that stands for the others.
            if rank == 1 && start_alike && !self.tells_lanes_apart {
                self.copy_results(lane, &lanes[2..]);
                break;
            }
        }
        Ok(())
    }

    /// Whether every lane has the same values, and none has run yet.
    fn are_lanes_alike(&self) -> bool {
        let is_same = |pair: &[Datum]| match pair {
            [Datum::Typed(one, own), Datum::Typed(other, theirs)] => one == other && own == theirs,
            [Datum::Integer(one), Datum::Integer(other)] => one == other,
            _ => false,
        };
        let is_even = |bound: &BoundVariable| {
            let is_unwritten = bound.written.iter().all(Option::is_none);
            bound.matrix.is_none() && is_unwritten && bound.variable.values.windows(2).all(is_same)
        };
        self.trace.locals.is_empty() && self.variables.iter().all(is_even)
    }

    fn copy_results(&mut self, from: usize, to: &[usize]) {
        let written = self.variables.iter_mut().map(|bound| &mut bound.written);
        let locals = self.trace.locals.iter_mut().map(|(_, values)| values);
        for values in written.chain(locals).filter(|values| values.len() > 1) {
            to.iter().for_each(|&lane| values[lane] = values[from].clone());
        }
    }

    /// Calls a function of the language in a lane, or for the wave.
    pub fn call(&mut self, name: &str, arguments: impl IntoIterator<Item = Datum>, lane: Option<usize>) -> Ran<Datum> {
        let function =
            self.function(NameId::find(name).ok_or_else(|| Stop::Faulty(format!("`{name}` is not defined")))?)?;
        let outer = std::mem::replace(&mut self.lane, lane);
        let result = self.enter(function, arguments.into_iter().collect());
        self.lane = outer;
        result
    }

    fn function(&self, name: NameId) -> Ran<&'static Subroutine> {
        name.function(self.target).ok_or_else(|| Stop::Faulty(format!("`{}` is not defined here", name.get())))
    }

    fn enter(&mut self, function: &Subroutine, mut arguments: Vec<Datum>) -> Ran<Datum> {
        arguments.resize_with(function.parameters.len(), || 0.into());
        let body = match function.body {
            FunctionBody::Statements(body) => body,
            FunctionBody::Primitive(primitive) => return self.primitive(primitive, &arguments),
            FunctionBody::Nothing => return Ok(0.into()),
            FunctionBody::Unmodelled(reason) => return Err(Stop::CannotRun(reason.get().into())),
        };
        if self.depth == DEPTH_LIMIT {
            return Err(Stop::Faulty(format!("`{}` calls itself without end", function.name.get())));
        }
        let known = self.locals.len();
        self.locals.extend(function.parameters.iter().copied().zip(arguments));
        self.depth += 1;
        let returned = self.block(body);
        self.depth -= 1;
        self.locals.truncate(known);
        Ok(returned?.unwrap_or_else(|| 0.into()))
    }

    /// Gives the value of a `return`, if one was reached.
    fn block(&mut self, statements: ListId) -> Ran<Option<Datum>> {
        let (known, mut returned) = (self.locals.len(), None);
        for &statement in statements.get() {
            returned = self.statement(statement)?;
            if returned.is_some() {
                break;
            }
        }
        self.locals.truncate(known);
        Ok(returned)
    }

    fn statement(&mut self, statement: NodeId) -> Ran<Option<Datum>> {
        self.steps += 1;
        if self.steps > STEP_LIMIT {
            return Err(Stop::CannotRun(format!("it has not finished after {STEP_LIMIT} steps")));
        }
        match statement.get() {
            Node::Let(name, value) => {
                let value = self.evaluate(value)?;
                self.record_local(name, &value);
                self.locals.push((name, value));
            }
            Node::Assign { place, value } => {
                let value = self.evaluate(value)?;
                self.assign(place, value)?;
            }
            Node::If { test, yes, no } => {
                let holds = self.test(test)?;
                return self.block(if holds { yes } else { no });
            }
            Node::For { counter, from, to, body } => return self.repeat(counter, from, to, body),
            Node::Return(value) => return self.evaluate(value).map(Some),
            Node::On(scope, inner) if scope.get().contains(self.target) => return self.statement(inner),
            Node::On(..) => {}
            _ => drop(self.evaluate(statement)?),
        }
        Ok(None)
    }

    fn repeat(&mut self, counter: NameId, from: NodeId, to: NodeId, body: ListId) -> Ran<Option<Datum>> {
        let (mut next, end) = (self.evaluate(from)?.whole()?.clone(), self.evaluate(to)?.whole()?.clone());
        while next < end {
            self.locals.push((counter, Datum::Integer(next.clone())));
            let returned = self.block(body)?;
            self.locals.pop();
            if returned.is_some() {
                return Ok(returned);
            }
            next += 1;
        }
        Ok(None)
    }

    fn record_local(&mut self, name: NameId, value: &Datum) {
        if self.depth > 0 {
            return;
        }
        let locals = &mut self.trace.locals;
        let index = locals.iter().position(|(known, _)| *known == name.get()).unwrap_or_else(|| {
            locals.push((name.get(), vec![None; self.lane.map_or(1, |_| self.lanes)]));
            locals.len() - 1
        });
        locals[index].1[self.lane.unwrap_or(0)] = Some(value.clone());
    }
}
