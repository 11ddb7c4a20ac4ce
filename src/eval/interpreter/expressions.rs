//! The value of an expression.

use super::Interpreter;
use crate::db::data_type::{DataType, TypeKind};
use crate::db::language::{BinaryOperator, FunctionBody, ListId, NameId, Node, NodeId, Primitive, UnaryOperator};
use crate::eval::datum::{Datum, Ran, Stop};
use crate::eval::operators;
use crate::eval::real::Real;
use crate::eval::trace::{Crossing, Exactness};
use dashu_int::UBig;
use std::cmp::Ordering;

impl Interpreter<'_> {
    pub(super) fn evaluate(&mut self, node: NodeId) -> Ran<Datum> {
        Ok(match node.get() {
            Node::Integer(integer) => Datum::Integer(match integer.bytes() {
                &[byte] => byte.into(),
                bytes => UBig::from_le_bytes(bytes).into(),
            }),
            Node::Decimal(text) => Datum::Real(self.decimal(text)),
            Node::Text(text) => Datum::Text(text.get()),
            Node::Type(data_type) => Datum::Type(data_type),
            Node::Lane => {
                self.tells_lanes_apart = true;
                Datum::new(&self.current_lane().into(), DataType::new(TypeKind::Unsigned, 32))
            }
            Node::Local(name) => self.locals[self.local(name)?].1.clone(),
            Node::Variable(name) => self.variable(name)?,
            Node::Cell { .. }
            | Node::View { .. }
            | Node::Item { .. }
            | Node::Half { .. }
            | Node::Index { .. }
            | Node::Span { .. }
            | Node::Slice { .. } => self.read(node)?,
            Node::Join(parts) => operators::join(&self.evaluate_all(parts)?)?,
            Node::InLane { of, lane } => self.in_lane(of, lane)?,
            Node::Unary(UnaryOperator::Not, operand) => (!self.test(operand)?).into(),
            Node::Unary(UnaryOperator::Complement, operand) => operators::complement(&self.evaluate(operand)?)?,
            Node::Unary(UnaryOperator::Negate, operand) => {
                let operand = self.evaluate(operand)?;
                self.negate(&operand)?
            }
            Node::Binary(BinaryOperator::And, left, right) => (self.test(left)? && self.test(right)?).into(),
            Node::Binary(BinaryOperator::Or, left, right) => (self.test(left)? || self.test(right)?).into(),
            Node::Binary(operator, left, right) => {
                let (left, right) = (self.evaluate(left)?, self.evaluate(right)?);
                self.binary(operator, &left, &right)?
            }
            Node::Choice { test, yes, no } => {
                let holds = self.test(test)?;
                self.evaluate(if holds { yes } else { no })?
            }
            Node::Convert { to, arguments } => {
                let (to, arguments) = (self.type_named(to)?, self.evaluate_all(arguments)?);
                self.convert(&arguments[0], to, arguments.get(1))?
            }
            Node::Call { function, arguments } => self.call_with(function, arguments)?,
            statement => return Err(Stop::Faulty(format!("{statement:?} has no value"))),
        })
    }

    fn decimal(&mut self, text: NameId) -> Real {
        if let Some((_, known)) = self.decimals.iter().find(|(known, _)| *known == text) {
            return *known;
        }
        let real = Real::parse(text.get()).expect("the build has read it");
        self.decimals.push((text, real));
        real
    }

    fn evaluate_all(&mut self, nodes: ListId) -> Ran<Vec<Datum>> {
        nodes.get().iter().map(|&node| self.evaluate(node)).collect()
    }

    /// A modifier that stands for a type counts as true.
    pub(super) fn test(&mut self, node: NodeId) -> Ran<bool> {
        match self.evaluate(node)? {
            Datum::Type(_) => Ok(true),
            value => Ok(!value.whole()?.is_zero()),
        }
    }

    pub(super) fn type_named(&mut self, node: NodeId) -> Ran<DataType> {
        match (self.evaluate(node)?, node.get()) {
            (Datum::Type(data_type), _) => Ok(data_type),
            (_, Node::Variable(name)) => Err(not_modelled(name)),
            (other, _) => Err(Stop::Faulty(format!("{other} is no type"))),
        }
    }

    pub(super) fn current_lane(&self) -> usize {
        self.visited.or(self.lane).unwrap_or(0)
    }

    /// The build has seen to it that the innermost of a name belongs to the running function.
    pub(super) fn local(&self, name: NameId) -> Ran<usize> {
        let index = self.locals.iter().rposition(|(known, _)| *known == name);
        index.ok_or_else(|| Stop::Faulty(format!("`{}` has no value on this target", name.get())))
    }

    #[inline]
    fn variable(&self, name: NameId) -> Ran<Datum> {
        let Some(bound) = self.variables.iter().find(|bound| bound.name == name) else {
            return if name.get().starts_with(char::is_uppercase) { Err(not_modelled(name)) } else { Ok(false.into()) };
        };
        let is_vector = bound.variable.values.len() > 1;
        let index = if is_vector { self.current_lane() } else { 0 };
        // What lanes write to a value of the whole wave, such as a bit each of a mask, shows only afterwards.
        let sees_writes = self.visited.is_none() && (is_vector || self.lane.is_none());
        let written = bound.written.get(index).and_then(Option::as_ref).filter(|_| sees_writes);
        Ok(written.unwrap_or(&bound.variable.values[index]).clone())
    }

    /// A lane's number, if the wave has that lane.
    pub(super) fn lane_named(&mut self, node: NodeId) -> Ran<Option<usize>> {
        self.tells_lanes_apart = true;
        let lane = usize::try_from(self.evaluate(node)?.whole()?).ok().filter(|lane| *lane < self.lanes);
        if lane.is_none() {
            self.trace.remark(Exactness::Unspecified, "it names a lane that does not exist");
        }
        Ok(lane)
    }

    fn in_lane(&mut self, of: NodeId, lane: NodeId) -> Ran<Datum> {
        let Some(from) = self.lane_named(lane)? else { return self.evaluate(of) };
        let crossing = Crossing { operand: root(of).map_or("", NameId::get), from, to: self.lane };
        // A lane's crossings lie together, so the search for a repeat can stop at the first of another lane's.
        let mut own = self.trace.crossings.iter().rev().take_while(|other| other.to == crossing.to);
        if !own.any(|other| *other == crossing) {
            self.trace.crossings.push(crossing);
        }
        self.evaluate_in(of, from)
    }

    pub(super) fn evaluate_in(&mut self, node: NodeId, lane: usize) -> Ran<Datum> {
        let outer = self.visited.replace(lane);
        let value = self.evaluate(node);
        self.visited = outer;
        value
    }

    fn call_with(&mut self, name: NameId, arguments: ListId) -> Ran<Datum> {
        let function = self.function(name)?;
        let operand = || {
            let name = root(*arguments.get().first()?)?;
            self.variables.iter().find(|bound| bound.name == name)
        };
        match function.body {
            FunctionBody::Nothing | FunctionBody::Unmodelled(_) => self.enter(function, Vec::new()),
            FunctionBody::Primitive(Primitive::Matrix | Primitive::SparseMatrix) => self.gather(arguments.get()),
            FunctionBody::Primitive(Primitive::Has) => Ok(operand().is_some().into()),
            FunctionBody::Primitive(Primitive::RegisterNumber) => {
                let number = operand().and_then(|bound| bound.variable.number);
                Ok((number.ok_or_else(|| Stop::CannotRun("it needs a numbered register".into()))? as usize).into())
            }
            _ => {
                let arguments = self.evaluate_all(arguments)?;
                self.enter(function, arguments)
            }
        }
    }

    pub(super) fn binary(&mut self, operator: BinaryOperator, left: &Datum, right: &Datum) -> Ran<Datum> {
        if operator.is_on_bits() {
            return operators::on_bits(operator, left, right);
        }
        match (left, right) {
            (Datum::Type(first), Datum::Type(second)) => {
                operators::comparison(operator, (first == second).then_some(Ordering::Equal))
            }
            (Datum::Matrix(first), Datum::Matrix(second)) => self.cell_by_cell(operator, first, second),
            (Datum::Type(_), _) | (_, Datum::Type(_)) => operators::comparison(operator, None),
            _ if !left.is_float() && !right.is_float() => {
                operators::on_integers(operator, left.whole()?, right.whole()?)
            }
            _ if [left, right].into_iter().any(is_untyped_register) => {
                Err(Stop::Faulty("a float meets bits that have not been given a type".into()))
            }
            _ => operators::on_reals(operator, self.real(left)?, self.real(right)?),
        }
    }
}

fn is_untyped_register(value: &Datum) -> bool {
    value.data_type().is_some_and(|data_type| data_type.kind == TypeKind::Raw && data_type.bits() >= 16)
}

pub(super) fn not_modelled(name: NameId) -> Stop {
    Stop::CannotRun(format!("it uses `{}`, which is not modelled", name.get()))
}

/// The variable or the space that an expression takes a part of.
pub(super) fn root(node: NodeId) -> Option<NameId> {
    match node.get() {
        Node::Variable(name) | Node::Cell { space: name, .. } => Some(name),
        Node::View { of, .. }
        | Node::Item { of, .. }
        | Node::Half { of, .. }
        | Node::Index { of, .. }
        | Node::Span { of, .. }
        | Node::Slice { of, .. }
        | Node::InLane { of, .. } => root(of),
        _ => None,
    }
}
