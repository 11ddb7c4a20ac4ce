//! An operand as an operation gets it: where its bits are, which of them count, and what its signs do.

use super::warp::{WarpPlace, bits_of};
use crate::db::TargetId;
use crate::db::data_type::{DataType, TypeKind};
use crate::db::language::NameId;
use crate::db::operand::Access;
use crate::db::sass_bits::ones;
use crate::db::sass_operands::{OperandSort, SassRole};
use crate::eval::datum::{Datum, Ran, Stop};
use crate::eval::input::{GivenValue, GivenValues};
use crate::nvidia::roles::{OperandBase, SassOperand};
use dashu_int::IBig;

pub struct SassArgument {
    pub role: &'static SassRole,
    /// As the line has it, without signs and suffixes.
    pub text: String,
    pub source: BitSource,
    pub data_type: DataType,
    /// The lowest bit of each of its elements.
    pub lows: Vec<usize>,
    pub is_negated: bool,
    pub is_inverted: bool,
    pub is_absolute: bool,
}

pub enum BitSource {
    Place(WarpPlace),
    /// An immediate, `RZ` or `PT`. `is_known` is false for a NaN, whose bits a listing does not show.
    Fixed {
        bits: u128,
        is_known: bool,
    },
    /// A special register that a function of its name gives.
    Function(&'static str),
}

fn unread<T>(text: &str, reason: &str) -> Ran<T> {
    Err(Stop::CannotRun(format!("`{text}` {reason}")))
}

impl SassArgument {
    /// `operands` are one, or the two immediates of a packed value. `named` are the suffixes that the operation reads.
    pub fn read(role: &'static SassRole, operands: &[SassOperand], named: &[&str], target: TargetId) -> Ran<Self> {
        let (operand, written) = (&operands[0], operands[0].written);
        let Some(data_type) = operand.data_type.filter(|own| own.bits() <= 128 && operand.count.is_some()) else {
            return unread(written.text, "is not modelled");
        };
        let source = source(role, operands, data_type, target)?;
        let text = match &source {
            BitSource::Place(place) => place.name.clone(),
            _ => operands.iter().map(|own| own.written.text.trim_start_matches('!')).collect::<Vec<_>>().join(", "),
        };
        let (is_negated, is_inverted, is_absolute) = (written.is_negated, written.is_inverted, written.is_absolute);
        let lows = lows(operand, data_type, named)?;
        let argument = Self { role, text, source, data_type, lows, is_negated, is_inverted, is_absolute };
        if argument.has_wrong_sign(written.text.contains('!')) {
            return unread(written.text, "has a sign that this operand does not take");
        }
        Ok(argument)
    }

    /// What stands for a result that the line leaves out.
    pub fn discarded(role: &'static SassRole, data_type: DataType) -> Self {
        let (source, lows) = (BitSource::Fixed { bits: 0, is_known: true }, in_order(data_type));
        Self {
            role,
            text: String::new(),
            source,
            data_type,
            lows,
            is_negated: false,
            is_inverted: false,
            is_absolute: false,
        }
    }

    fn has_wrong_sign(&self, is_logical: bool) -> bool {
        let has_any = self.is_negated || self.is_inverted || self.is_absolute;
        match self.data_type.kind {
            _ if self.is_result() => has_any,
            _ if self.data_type.bits() == 1 => self.is_negated || self.is_absolute || self.is_inverted != is_logical,
            _ if !self.role.takes_signs || is_logical => has_any,
            TypeKind::Float(_) => self.is_inverted,
            TypeKind::Raw => self.is_negated || self.is_absolute,
            _ => self.is_absolute || (self.is_negated && self.is_inverted),
        }
    }

    pub fn name(&self) -> &'static str {
        &self.role.name
    }

    pub fn is_result(&self) -> bool {
        self.role.access == Access::Out
    }

    pub fn place(&self) -> Option<&WarpPlace> {
        if let BitSource::Place(place) = &self.source { Some(place) } else { None }
    }

    /// The type of its whole registers, to which an input is converted. A narrow float fills them.
    pub fn stored_type(&self) -> DataType {
        let Some(place) = self.place().filter(|_| self.role.sort != OperandSort::Predicates) else {
            return self.data_type;
        };
        let (bits, element) = (place.cells.iter().map(|cell| cell.bits).sum::<usize>(), self.data_type.element());
        match element.kind {
            _ if self.role.sort == OperandSort::Word => DataType::new(TypeKind::Unsigned, 64),
            _ if bits == self.data_type.bits() => self.data_type,
            TypeKind::Float(_) if bits.is_multiple_of(element.bits()) => element.times((bits / element.bits()) as u8),
            TypeKind::Signed | TypeKind::Unsigned if self.lows == [0] => DataType::new(element.kind, bits),
            _ => DataType::raw(bits),
        }
    }

    /// Its value before any sign, from the bits of its registers.
    pub fn selected(&self, bits: u128) -> Datum {
        let width = self.data_type.element().bits();
        let element = |(place, low): (usize, &usize)| (bits >> low & ones(width as u32)) << (place * width);
        Datum::new(&self.lows.iter().enumerate().map(element).sum::<u128>().into(), self.data_type)
    }

    /// A value, or an element of one, after the signs. An unsigned `-x` is `~x + 1`, which for 0 carries out.
    pub fn signed(&self, value: &Datum) -> Ran<Datum> {
        let (of_type, mut bits) = (value.own_type()?, value.bits()?.clone());
        let width = of_type.element().bits();
        if let TypeKind::Float(_) = of_type.kind {
            let signs: IBig = (1..=usize::from(of_type.count)).map(|place| IBig::ONE << (place * width - 1)).sum();
            bits = if self.is_absolute { bits & !&signs } else { bits };
            return Ok(Datum::new(&if self.is_negated { bits ^ signs } else { bits }, of_type));
        }
        Ok(match () {
            () if self.is_inverted => Datum::new(&!bits, of_type),
            () if self.is_negated && of_type.is_signed() => Datum::Integer(-bits),
            () if self.is_negated => Datum::Integer((IBig::ONE << width) - bits),
            () => value.clone(),
        })
    }
}

fn source(role: &SassRole, operands: &[SassOperand], data_type: DataType, target: TargetId) -> Ran<BitSource> {
    let (operand, text) = (&operands[0], operands[0].written.text);
    let is_special = |word: &str| word.starts_with("SR") && role.sort == OperandSort::Word;
    Ok(match (operand.written.base, &operand.registers[..]) {
        _ if operand.written.has_more() => return unread(text, "is not one operand"),
        (OperandBase::Register(file, None), _) => {
            BitSource::Fixed { bits: file.holds_predicates().into(), is_known: true }
        }
        (OperandBase::Register(file, _), [run]) => {
            let end = if file.holds_predicates() { 7 } else { 255 };
            if run.numbers.end > end || !run.numbers.start.is_multiple_of(run.numbers.len() as u32) {
                return unread(text, &format!("cannot be the first of {} registers", run.numbers.len()));
            }
            BitSource::Place(WarpPlace::of_registers(run))
        }
        (OperandBase::Constant { bank: Some(bank), offset, is_indexed: false }, _) => {
            if !offset.is_multiple_of(data_type.bits().div_ceil(8) as u64) {
                return unread(text, "is not aligned");
            }
            BitSource::Place(WarpPlace::of_constant(bank, offset & !3, data_type.bits().div_ceil(32)))
        }
        (OperandBase::Immediate, _) => {
            let part = if operands.len() > 1 { data_type.element() } else { data_type };
            let parts = operands.iter().map(|own| immediate(own.written.text, part)).collect::<Ran<Vec<_>>>()?;
            let bits = parts.into_iter().reduce(|high, low| high << part.bits() | low).unwrap_or_default();
            BitSource::Fixed { bits, is_known: operands.iter().all(|own| !own.written.text.contains("NAN")) }
        }
        (OperandBase::Word(word), runs) if role.sort == OperandSort::Predicates && word.ends_with("PR") => {
            let mut cells: Vec<_> = runs.iter().flat_map(|run| WarpPlace::of_registers(run).cells).collect();
            cells.iter_mut().zip(runs).for_each(|(cell, run)| cell.low = run.numbers.start as usize);
            BitSource::Place(WarpPlace { name: word.into(), cells })
        }
        (OperandBase::Word(word), _) if is_special(word) => match NameId::find(word) {
            Some(name) if name.function(target).is_some() => BitSource::Function(name.get()),
            _ => BitSource::Place(WarpPlace::named(word)),
        },
        _ => return unread(text, "has no value that is known here"),
    })
}

/// Hex digits are bits. Any other number is converted to the operand's type.
fn immediate(text: &str, of_type: DataType) -> Ran<u128> {
    let number = text.replace("QNAN", "nan").replace("SNAN", "nan");
    let is_float = matches!(of_type.kind, TypeKind::Float(_));
    let values = number.parse::<GivenValues>().map(|values| values.0).unwrap_or_default();
    let whole = if is_float { of_type } else { DataType::new(TypeKind::Unsigned, of_type.bits().max(32)) };
    let value = match &values[..] {
        [GivenValue::Fraction(_)] if !is_float && text != "-0x0" => {
            return unread(text, "is a float, but an integer is needed");
        }
        [GivenValue::Whole(_)] if is_float && text.contains("0x") => return unread(text, "is no float"),
        [value] => value.as_type(whole, 0).map_err(|stop| Stop::CannotRun(stop.to_string()))?,
        _ => return unread(text, "is no plain constant"),
    };
    bits_of(&value)
}

fn in_order(data_type: DataType) -> Vec<usize> {
    (0..usize::from(data_type.count)).map(|place| place * data_type.element().bits()).collect()
}

/// Where the suffixes find each element. One that is not understood would be ignored in silence.
fn lows(operand: &SassOperand, data_type: DataType, named: &[&str]) -> Ran<Vec<usize>> {
    let (mut lows, shape) = (in_order(data_type), (data_type.count, data_type.element().bits()));
    let is_source = operand.access() == Some(Access::In);
    for suffix in operand.written.suffixes().filter(|suffix| !named.contains(suffix)) {
        lows = match (suffix, shape) {
            ("reuse", _) | ("H1_H0", (2, 16)) | ("F32x2" | "HI_LO", (2, 32)) if is_source => continue,
            ("H0_H0", (2, 16)) | ("F32", (2, 32)) if is_source => vec![0, 0],
            ("H1_H1", (2, 16)) if is_source => vec![16, 16],
            ("H0" | "B0", (1, 8 | 16)) if is_source => vec![0],
            ("H1" | "B2", (1, 8 | 16)) if is_source => vec![16],
            ("B1", (1, 8)) if is_source => vec![8],
            ("B3", (1, 8)) if is_source => vec![24],
            ("SIGN", (1, 1)) if operand.role.is_some_and(|role| role.sort == OperandSort::Sign) => vec![31],
            _ => return Err(Stop::CannotRun(format!("`.{suffix}` on `{}` is not modelled", operand.written.text))),
        };
    }
    if let OperandBase::Constant { offset, .. } = operand.written.base {
        lows.iter_mut().for_each(|low| *low += 8 * (offset as usize % 4));
    }
    Ok(lows)
}
