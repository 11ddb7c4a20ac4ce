//! A part of a formula: its text, and its value if the line alone gives that.

use crate::db::data_type::DataType;
use crate::db::language::BinaryOperator::{self, *};
use crate::eval::datum::Datum;
use crate::eval::operators;
use crate::instruction::TruthTable;
use dashu_int::IBig;
use dashu_int::ops::UnsignedAbs;

/// Larger numbers are written in hex.
const LARGEST_DECIMAL: u8 = 64;

#[derive(Clone)]
pub struct FormulaTerm {
    pub text: String,
    pub value: Option<Datum>,
    pub data_type: Option<DataType>,
    outermost: Outermost,
}

/// What a term's text would need brackets for.
#[derive(Clone, Copy, PartialEq)]
enum Outermost {
    Nothing,
    Sign,
    Operator(BinaryOperator),
    Choice,
}

fn mark(operator: BinaryOperator) -> &'static str {
    ["**", "*", "/", "%", "+", "-", "<<", ">>", "<", "<=", ">", ">=", "==", "!=", "&", "^", "|", "&&", "||"]
        [operator as usize]
}

/// Brackets are left out only where any reader knows the order.
fn binds_tighter(inner: BinaryOperator, outer: BinaryOperator) -> bool {
    let (is_product, is_sum) = (matches!(inner, Multiply | Divide), matches!(inner, Add | Subtract));
    let compares = |operator| matches!(operator, Less | AtMost | Greater | AtLeast | Equal | Unequal);
    match outer {
        Add | Subtract => is_product,
        And | Or => compares(inner),
        _ => compares(outer) && (is_product || is_sum),
    }
}

impl FormulaTerm {
    pub fn atom(text: String, data_type: Option<DataType>) -> Self {
        Self { text, value: None, data_type, outermost: Outermost::Nothing }
    }

    pub fn known(value: Datum) -> Self {
        let text = match value.whole() {
            Ok(whole) if whole.unsigned_abs() > LARGEST_DECIMAL.into() => format!("{whole:#x}"),
            _ => value.to_string(),
        };
        let outermost = if text.starts_with('-') { Outermost::Sign } else { Outermost::Nothing };
        Self { text, data_type: value.data_type(), value: Some(value), outermost }
    }

    pub fn with_value(self, value: Datum) -> Self {
        Self { data_type: value.data_type(), value: Some(value), ..self }
    }

    pub fn of_type(self, data_type: DataType) -> Self {
        Self { data_type: Some(data_type), ..self }
    }

    pub fn whole(&self) -> Option<&IBig> {
        self.value.as_ref()?.whole().ok()
    }

    /// Whether it holds, if that is known.
    pub fn truth(&self) -> Option<bool> {
        if let Some(Datum::Type(_)) = self.value { Some(true) } else { self.whole().map(|whole| !whole.is_zero()) }
    }

    fn is(&self, number: u8) -> bool {
        self.whole() == Some(&number.into())
    }

    /// Its text, in brackets unless it is a single thing.
    pub fn enclosed(&self) -> String {
        if self.outermost == Outermost::Nothing { self.text.clone() } else { format!("({})", self.text) }
    }

    pub fn after(&self, sign: char) -> Self {
        Self { outermost: Outermost::Sign, ..Self::atom(format!("{sign}{}", self.enclosed()), self.data_type) }
    }

    pub fn call(name: &str, arguments: &[Self]) -> Self {
        let texts: Vec<_> = arguments.iter().map(|argument| argument.text.as_str()).collect();
        Self::atom(format!("{name}({})", texts.join(", ")), None)
    }

    pub fn half(&self, is_high: bool) -> Self {
        match self.value.as_ref().map(Datum::elements).as_deref() {
            Some([low, high]) => Self::known(if is_high { high } else { low }.clone()),
            _ => {
                // An operand that has one half twice gives that for either.
                let text = match self.text.rsplit_once(".H") {
                    Some((_, half)) if half.starts_with(['0', '1']) => {
                        self.text.replace("H0_H0", "lo").replace("H1_H1", "hi")
                    }
                    _ => format!("{}.{}", self.enclosed(), if is_high { "hi" } else { "lo" }),
                };
                let outermost = if text.starts_with('-') { Outermost::Sign } else { Outermost::Nothing };
                Self {
                    outermost,
                    ..Self::atom(text, self.data_type.filter(|own| own.count == 2).map(DataType::element))
                }
            }
        }
    }

    pub fn bits(&self, high: usize, low: usize) -> Self {
        let of_type = DataType::raw((high + 1).saturating_sub(low));
        match self.value.as_ref().and_then(|value| value.bits().ok()) {
            Some(bits) => Self::known(Datum::new(&(bits >> low), of_type)),
            None if high == low => Self::atom(format!("{}[{low}]", self.enclosed()), Some(of_type)),
            None => Self::atom(format!("{}[{high}:{low}]", self.enclosed()), Some(of_type)),
        }
    }

    /// A concatenation, without the zeros at its top. A constant below those keeps its width.
    pub fn joined(mut parts: Vec<Self>) -> Self {
        while parts.len() > 1 && parts[0].is(0) {
            parts.remove(0);
        }
        let text = |part: &Self| part.value.as_ref().and_then(Datum::hex).unwrap_or(part.text.clone());
        match &parts[..] {
            [only] => only.clone(),
            _ => Self::atom(format!("{{{}}}", parts.iter().map(text).collect::<Vec<_>>().join(", ")), None),
        }
    }

    pub fn choice(test: &Self, yes: &Self, no: &Self) -> Self {
        let [test, yes, no] = [test, yes, no]
            .map(|own| if own.outermost == Outermost::Choice { own.enclosed() } else { own.text.clone() });
        Self { outermost: Outermost::Choice, ..Self::atom(format!("{test} ? {yes} : {no}"), None) }
    }

    pub fn binary(operator: BinaryOperator, left: Self, right: Self) -> Self {
        if let Some(value) =
            left.value.as_ref().zip(right.value.as_ref()).and_then(|(left, right)| folded(operator, left, right))
        {
            return Self::known(value);
        }
        match operator {
            Add | Subtract | ShiftLeft | ShiftRight | BitOr | BitXor | Or if right.is(0) => return left,
            Add | BitOr | BitXor | Or if left.is(0) => return right,
            Multiply | Divide | And if right.is(1) => return left,
            Multiply | And if left.is(1) => return right,
            Multiply | BitAnd | And | ShiftLeft | ShiftRight if left.is(0) => return left,
            Multiply | BitAnd | And if right.is(0) => return right,
            Or if right.is(1) => return right,
            Add if right.outermost == Outermost::Sign && right.text.starts_with('-') => {
                return Self::binary(Subtract, left, Self::atom(right.text[1..].into(), None));
            }
            _ => {}
        }
        let side = |term: &Self, is_left: bool| match term.outermost {
            Outermost::Sign => term.text.clone(),
            Outermost::Operator(inner) if binds_tighter(inner, operator) => term.text.clone(),
            Outermost::Operator(Add | Subtract) if is_left && matches!(operator, Add | Subtract) => term.text.clone(),
            Outermost::Operator(inner) if is_left && inner == operator => term.text.clone(),
            _ => term.enclosed(),
        };
        let text = format!("{} {} {}", side(&left, true), mark(operator), side(&right, false));
        Self { outermost: Outermost::Operator(operator), ..Self::atom(text, None) }
    }

    /// The simplest expression of a truth table, without the inputs whose bits are all alike.
    pub fn of_table(table: u8, inputs: [&Self; 3]) -> Self {
        let is_logical = inputs[0].data_type.is_some_and(|own| own.bits() == 1);
        let row_for = |row: u8| {
            inputs.iter().zip([4, 2, 1]).fold(row, |row, (input, bit)| match () {
                () if input.is(0) => row & !bit,
                () if is_logical && input.is(1) => row | bit,
                () => row,
            })
        };
        let table = TruthTable((0..8).map(|row| (table >> row_for(row) & 1) << row).sum());
        let texts = inputs.map(Self::enclosed);
        let text = table.expression([&texts[0], &texts[1], &texts[2]]);
        let text = if is_logical { text.replace("~0", "1").replace('~', "!") } else { text };
        let outermost = if text.contains(' ') { Outermost::Choice } else { Outermost::Nothing };
        Self { outermost, ..Self::atom(text, None) }
    }
}

/// Only integers and types are worked out: a float's result would need the line's rounding.
fn folded(operator: BinaryOperator, left: &Datum, right: &Datum) -> Option<Datum> {
    if let (Datum::Type(left), Datum::Type(right)) = (left, right) {
        return operators::comparison(operator, (left == right).then_some(std::cmp::Ordering::Equal)).ok();
    }
    let (first, second) = (left.whole().ok()?, right.whole().ok()?);
    if operator.is_on_bits() {
        operators::on_bits(operator, left, right)
    } else {
        operators::on_integers(operator, first, second)
    }
    .ok()
}
