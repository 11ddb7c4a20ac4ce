//! Reads and writes the parts of values and of memory.

use super::Interpreter;
use super::expressions::{not_modelled, root};
use crate::db::data_type::{DataType, TypeKind};
use crate::db::language::{ListId, NameId, Node, NodeId};
use crate::eval::datum::{Datum, Ran, Stop, with_bits};
use crate::eval::operators::position;
use crate::eval::trace::{Crossing, MemoryAccess};
use dashu_int::IBig;

/// What an address without a type holds.
const WORD_BITS: usize = 32;

/// Some bits of an expression, or of memory.
struct Portion {
    /// The expression, which takes no part of another.
    whole: NodeId,
    /// `None` for memory.
    value: Option<Datum>,
    low: usize,
    data_type: Option<DataType>,
}

impl Interpreter<'_> {
    fn portion(&mut self, node: NodeId) -> Ran<Portion> {
        let (Node::View { of, .. }
        | Node::Item { of, .. }
        | Node::Half { of, .. }
        | Node::Index { of, .. }
        | Node::Span { of, .. }
        | Node::Slice { of, .. }) = node.get()
        else {
            let value = if matches!(node.get(), Node::Cell { .. }) { None } else { Some(self.evaluate(node)?) };
            return Ok(Portion { whole: node, data_type: value.as_ref().and_then(Datum::data_type), value, low: 0 });
        };
        let outer = self.portion(of)?;
        let (low, data_type) = match node.get() {
            Node::View { as_type, .. } => (0, self.view(of, as_type)?),
            Node::Item { as_type, index, .. } => {
                let element = self.view(of, as_type)?;
                self.item(outer.data_type, element, index)?
            }
            Node::Half { is_high, .. } => {
                let pair = outer.data_type.ok_or_else(|| Stop::Faulty("only what has a type has halves".into()))?;
                let half = if pair.count == 2 { pair.element() } else { DataType::raw(pair.bits() / 2) };
                (usize::from(is_high) * half.bits(), half)
            }
            Node::Index { index, .. } => match outer.data_type.filter(|vector| vector.count > 1) {
                Some(vector) => self.item(Some(vector), vector.element(), index)?,
                None => (self.position(index)?, DataType::raw(1)),
            },
            Node::Span { high, low, .. } => {
                let (high, low) = (self.position(high)?, self.position(low)?);
                (low, DataType::raw((high + 1).saturating_sub(low)))
            }
            Node::Slice { low, width, .. } => (self.position(low)?, DataType::raw(self.position(width)?)),
            _ => (0, DataType::raw(0)),
        };
        Ok(Portion { low: outer.low + low, data_type: Some(data_type), ..outer })
    }

    pub(super) fn position(&mut self, node: NodeId) -> Ran<usize> {
        position(&self.evaluate(node)?)
    }

    pub(super) fn view(&mut self, of: NodeId, as_type: NodeId) -> Ran<DataType> {
        let data_type = self.type_named(as_type)?;
        if data_type.kind != TypeKind::Raw
            && let Some(name) = root(of).map(NameId::get).filter(|name| self.trace.view_of(name).is_none())
        {
            self.trace.views.push((name, data_type));
        }
        Ok(data_type)
    }

    fn item(&mut self, array: Option<DataType>, element: DataType, index: NodeId) -> Ran<(usize, DataType)> {
        let index = self.position(index)?;
        match array {
            Some(array) if (index + 1) * element.bits() > array.bits() => {
                Err(Stop::Faulty(format!("{array} has no {element} at index {index}")))
            }
            _ => Ok((index * element.bits(), element)),
        }
    }

    pub(super) fn read(&mut self, node: NodeId) -> Ran<Datum> {
        let Portion { whole, value, low, data_type } = self.portion(node)?;
        let data_type = data_type.unwrap_or(DataType::raw(WORD_BITS));
        let bits = match (value, whole.get()) {
            (Some(value), _) if low == 0 => return value.view(data_type),
            (Some(value), _) => value.bits()? >> low,
            (None, Node::Cell { space, address }) => {
                let (bits, lane) = (low + data_type.bits(), self.current_lane());
                let Some(address) = self.access(space, address, bits, false)? else {
                    return Ok(Datum::new(&IBig::ZERO, data_type));
                };
                self.spaces.load(space.get(), address, lane, bits)? >> low
            }
            _ => IBig::ZERO,
        };
        Ok(Datum::new(&bits, data_type))
    }

    /// Records an access, and gives its address. One below 0 is out of bounds.
    fn access(&mut self, space: NameId, address: ListId, bits: usize, is_write: bool) -> Ran<Option<u64>> {
        self.tells_lanes_apart = true;
        let &[address] = address.get() else { return Err(not_modelled(space)) };
        let address = self.evaluate(address)?;
        let address = (*address.whole()? >= IBig::ZERO)
            .then(|| address.to_u64() & u64::MAX >> (64 - self.spaces.address_bits(space.get())));
        let access = MemoryAccess { space: space.get(), lane: self.visited.or(self.lane), address, bits, is_write };
        if self.visited.is_none() || !self.trace.accesses.contains(&access) {
            self.trace.accesses.push(access);
        }
        Ok(address)
    }

    pub(super) fn assign(&mut self, place: NodeId, value: Datum) -> Ran<()> {
        if let Node::Local(name) = place.get() {
            return self.set_local(name, value);
        }
        if let Datum::Matrix(matrix) = &value {
            return self.scatter(place, matrix);
        }
        let Portion { whole, value: old, low, data_type } = self.portion(place)?;
        let data_type = data_type.unwrap_or(DataType::raw(WORD_BITS));
        let merge = |old: &Datum, part: &Datum| {
            if low == 0 && old.data_type() == Some(data_type) {
                return part.view(data_type);
            }
            let bits = with_bits(old.bits()?, low, data_type.bits(), part.bits()?);
            Ok(old.data_type().map_or_else(|| Datum::Integer(bits.clone()), |own| Datum::new(&bits, own)))
        };
        match (whole.get(), old) {
            (Node::Local(name), Some(old)) => {
                let part = self.stored(&value, data_type)?;
                self.set_local(name, merge(&old, &part)?)
            }
            (Node::Cell { space, address }, _) => {
                let (part, bits, lane) = (self.stored(&value, data_type)?, low + data_type.bits(), self.current_lane());
                let Some(address) = self.access(space, address, bits, true)? else { return Ok(()) };
                let old = if low == 0 { IBig::ZERO } else { self.spaces.load(space.get(), address, lane, bits)? };
                self.spaces.store(space.get(), address, lane, bits, merge(&Datum::Integer(old), &part)?.bits()?)
            }
            (Node::Variable(_) | Node::InLane { .. }, _) => {
                let name = root(whole).ok_or_else(|| Stop::Faulty("only an operand has lanes".into()))?;
                let index = self.variables.iter().position(|bound| bound.name == name);
                let index = index.ok_or_else(|| {
                    Stop::CannotRun(format!("this form has no `{}`, and is not modelled", name.get()))
                })?;
                let part = self.passed(index, value, data_type)?;
                let lanes = self.lanes_written(whole, index)?;
                let bound = &mut self.variables[index];
                bound.written.resize_with(bound.variable.values.len(), || None);
                let reached =
                    lanes.trailing_zeros() as usize..bound.written.len().min(64 - lanes.leading_zeros() as usize);
                for slot in reached.filter(|slot| lanes >> slot & 1 == 1) {
                    let old = bound.written[slot].as_ref().unwrap_or(&bound.variable.values[slot]);
                    bound.written[slot] = Some(merge(old, &part)?);
                }
                Ok(())
            }
            _ => Err(Stop::CannotRun("what it writes to is not modelled".into())),
        }
    }

    fn set_local(&mut self, name: NameId, value: Datum) -> Ran<()> {
        self.record_local(name, &value);
        let index = self.local(name)?;
        self.locals[index].1 = value;
        Ok(())
    }

    /// A value on its way into a variable, as the type of the part that takes it.
    pub(super) fn passed(&mut self, index: usize, mut value: Datum, data_type: DataType) -> Ran<Datum> {
        if let Some(function) = self.variables[index].variable.on_store {
            let is_kept = data_type.kind == TypeKind::Raw && value.is_float();
            let seen = value.data_type().filter(|_| is_kept).unwrap_or(data_type);
            value = self.call(function, [value, Datum::Type(seen)], self.lane)?;
        }
        self.stored(&value, data_type)
    }

    /// The values of a variable that a write reaches, as a mask.
    fn lanes_written(&mut self, whole: NodeId, index: usize) -> Ran<u64> {
        if self.variables[index].variable.values.len() == 1 {
            return Ok(1);
        }
        let Node::InLane { lane, .. } = whole.get() else { return Ok(self.lane.map_or(self.active, |lane| 1 << lane)) };
        // Finding the old value has recorded a read, which this is not.
        self.trace.crossings.retain(|Crossing { operand, .. }| *operand != self.variables[index].name.get());
        Ok(self.lane_named(lane)?.map_or(0, |lane| 1 << lane))
    }
}
