//! Numbers, symbols and LLVM's constant expressions.

use super::cursor::{Parsed, is_word_byte};
use super::{Cursor, Reason, SourceLine, SymbolValues, Unresolved};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Numeral {
    Integer(i64),
    Float(f64),
    /// What it would be if each unknown name were a large number of its own. So `x+3` is still 3 more than `x`.
    Open(i64),
}

/// The value of a constant expression, unless it is malformed or a symbol in it has none.
pub fn evaluate(expression: &str, symbols: SymbolValues) -> Option<i64> {
    let line = SourceLine::new(expression, symbols);
    let mut cursor = Cursor::new(&line);
    let term = cursor.expression(0, 0).ok()?;
    (term.open.is_none() && cursor.peek().is_none()).then_some(term.value)
}

#[derive(Clone, Copy)]
struct Term {
    value: i64,
    open: Option<Unresolved>,
}

impl From<i64> for Term {
    fn from(value: i64) -> Self {
        Self { value, open: None }
    }
}

type Arithmetic = fn(i64, i64) -> Option<i64>;

/// Each operator with its precedence, which is the GNU assembler's and not C's. A comparison that holds is -1. The
/// longer spellings come first.
const OPERATORS: [(&str, u8, Arithmetic); 20] = [
    ("||", 1, |a, b| Some((a != 0 || b != 0).into())),
    ("&&", 2, |a, b| Some((a != 0 && b != 0).into())),
    ("==", 3, |a, b| Some(-i64::from(a == b))),
    ("!=", 3, |a, b| Some(-i64::from(a != b))),
    ("<>", 3, |a, b| Some(-i64::from(a != b))),
    ("<=", 3, |a, b| Some(-i64::from(a <= b))),
    (">=", 3, |a, b| Some(-i64::from(a >= b))),
    ("<<", 6, |a, b| Some(a.wrapping_shl(b as u32))),
    (">>", 6, |a, b| Some((a as u64).wrapping_shr(b as u32) as i64)),
    ("<", 3, |a, b| Some(-i64::from(a < b))),
    (">", 3, |a, b| Some(-i64::from(a > b))),
    ("+", 4, |a, b| Some(a.wrapping_add(b))),
    ("-", 4, |a, b| Some(a.wrapping_sub(b))),
    ("|", 5, |a, b| Some(a | b)),
    ("!", 5, |a, b| Some(a | !b)),
    ("^", 5, |a, b| Some(a ^ b)),
    ("&", 5, |a, b| Some(a & b)),
    ("*", 6, |a, b| Some(a.wrapping_mul(b))),
    ("/", 6, i64::checked_div),
    ("%", 6, i64::checked_rem),
];
type Function = fn(i64, i64) -> i64;
const FUNCTIONS: [(&str, Function); 3] = [("max", i64::max), ("min", i64::min), ("or", |a, b| a | b)];
/// Above every operator's precedence.
const PRIMARY: u8 = 7;
/// Keeps a line of parentheses from using up the stack.
const DEEPEST: u8 = 100;

fn is_name_byte(byte: u8) -> bool {
    is_word_byte(byte) || matches!(byte, b'.' | b'$' | b'@')
}

impl<'a> Cursor<'a> {
    /// Whether digits come next, with or without a sign.
    pub fn starts_numeral(&self) -> bool {
        let unsigned = self.rest().strip_prefix(['-', '+']).map_or(self.rest(), str::trim_start);
        matches!(unsigned.as_bytes(), [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..])
    }

    pub fn starts_expression(&self) -> bool {
        self.peek().is_some_and(|byte| is_name_byte(byte) || b"(~!+-'%\\".contains(&byte))
    }

    /// Whether text that is put in before assembly comes next: a placeholder or a macro's argument.
    pub fn starts_substitution(&self) -> bool {
        matches!(self.peek(), Some(b'%' | b'$' | b'\\')) && self.substitution().is_some()
    }

    fn substitution(&self) -> Option<(usize, Unresolved)> {
        let rest = self.rest();
        let run = |from: usize, fits: fn(u8) -> bool| from + rest.bytes().skip(from).take_while(|&b| fits(b)).count();
        let length = match rest.as_bytes() {
            [b'\\', next, ..] if is_word_byte(*next) => return Some((run(1, is_word_byte), Unresolved::Symbol)),
            [b'%', b'[', ..] | [b'%', b'a'..=b'z', b'[', ..] => rest.find(']')? + 1,
            [b'$', b'{', ..] => rest.find('}')? + 1,
            [b'%' | b'$', b'0'..=b'9', ..] | [b'%', b'a'..=b'z', b'0'..=b'9', ..] => run(2, |b| b.is_ascii_digit()),
            _ => return None,
        };
        Some((length, Unresolved::Placeholder))
    }

    /// Takes a placeholder or a macro's argument that is not part of an expression.
    pub fn eat_substitution(&mut self) -> bool {
        let Some((length, kind)) = self.substitution() else { return false };
        let mut after = self.clone();
        after.advance(length);
        if after.operator().is_some_and(|(spelling, ..)| *spelling != "|") {
            return false;
        }
        after.open.push((after.read_since(self.position()), kind));
        *self = after;
        true
    }

    /// The name that comes next, as it is written.
    pub fn peek_name(&self) -> &'a str {
        let rest = self.rest_as_written();
        &rest[..rest.bytes().position(|byte| !is_name_byte(byte)).unwrap_or(rest.len())]
    }

    pub fn starts_function(&self) -> bool {
        FUNCTIONS.iter().any(|(name, _)| *name == self.peek_word())
    }

    pub fn starts_defined_symbol(&self) -> bool {
        self.value_of(self.peek_name()).is_some()
    }

    /// A negative number comes back in two's complement. What has no value is the number in the range nearest to 0.
    pub fn integer(&mut self, range: RangeInclusive<i64>) -> Parsed<u32> {
        let start = self.position();
        match self.numeral()? {
            Numeral::Integer(value) if range.contains(&value) => Ok(value as u32),
            Numeral::Open(_) => Ok(0.clamp(*range.start(), *range.end()) as u32),
            _ => Err(self.since(start, Reason::Range(range))),
        }
    }

    /// A float, or an expression.
    pub fn numeral(&mut self) -> Parsed<Numeral> {
        self.numeral_above(0)
    }

    /// The same, but with no operator outside parentheses, as between the bars of `|x|`.
    pub fn primary_numeral(&mut self) -> Parsed<Numeral> {
        self.numeral_above(PRIMARY)
    }

    fn numeral_above(&mut self, precedence: u8) -> Parsed<Numeral> {
        if let Some(value) = self.plain_decimal() {
            return Ok(Numeral::Integer(value));
        }
        let start = self.position();
        if self.starts_numeral() && is_float(self.rest().trim_start_matches(['-', '+', ' ', '\t'])) {
            let sign = if self.eat("-") { -1.0 } else { 1.0 };
            self.eat("+");
            return Ok(Numeral::Float(sign * f64::from_bits(self.digits()?.value as u64)));
        }
        let term = self.expression(precedence, 0)?;
        let Some(kind) = term.open else { return Ok(Numeral::Integer(term.value)) };
        self.open.push((self.read_since(start), kind));
        Ok(Numeral::Open(term.value))
    }

    /// Most numbers are a few decimal digits that no operator can follow.
    fn plain_decimal(&mut self) -> Option<i64> {
        let bytes = self.rest_bytes();
        let (digits, after) = bytes.split_at(bytes.iter().take(9).take_while(|byte| byte.is_ascii_digit()).count());
        if !matches!(
            (digits, after),
            ([_] | [b'1'..=b'9', ..], [] | [b',' | b':' | b']' | b')', ..] | [b' ', b'a'..=b'z', ..])
        ) {
            return None;
        }
        self.advance(digits.len());
        Some(digits.iter().fold(0, |value, digit| 10 * value + i64::from(digit - b'0')))
    }

    fn operator(&self) -> Option<&'static (&'static str, u8, Arithmetic)> {
        if matches!(self.peek()?, b',' | b']' | b')' | b':' | b'a'..=b'z') {
            return None;
        }
        // In `0 %2`, a placeholder follows a number. In `n%2` and `n % 2` there is none.
        if self.follows_space() && self.starts_substitution() {
            return None;
        }
        OPERATORS.iter().find(|(spelling, ..)| self.rest().starts_with(spelling))
    }

    fn expression(&mut self, above: u8, depth: u8) -> Parsed<Term> {
        let start = self.position();
        let mut left = self.primary(depth)?;
        while let Some(&(spelling, precedence, operation)) = self.operator().filter(|operator| operator.1 > above) {
            self.advance(spelling.len());
            let right = self.expression(precedence, depth + 1)?;
            let open = left.open.max(right.open);
            let value = operation(left.value, right.value).or(open.map(|_| 0));
            left = Term { value: value.ok_or_else(|| self.since(start, Reason::Said("it divides by zero")))?, open };
        }
        Ok(left)
    }

    fn primary(&mut self, depth: u8) -> Parsed<Term> {
        if depth > DEEPEST {
            return Err(self.problem(Reason::Said("the expression is nested too deeply")));
        }
        let operation: fn(i64) -> i64 = match self.rest().as_bytes() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => return self.digits(),
            [b'(', ..] => {
                self.advance(1);
                let term = self.expression(0, depth + 1)?;
                return self.expect(")").map(|()| term);
            }
            [b'\'', 0..0x80, b'\'', ..] => {
                let character = self.rest_as_written().as_bytes()[1];
                self.advance(3);
                return Ok(i64::from(character).into());
            }
            [b'-', ..] => i64::wrapping_neg,
            [b'+', ..] => |value| value,
            [b'~', ..] => |value| !value,
            [b'!', ..] => |value| (value == 0).into(),
            _ => return self.named(depth),
        };
        self.advance(1);
        self.primary(depth + 1).map(|term| Term { value: operation(term.value), ..term })
    }

    fn named(&mut self, depth: u8) -> Parsed<Term> {
        if let Some((length, kind)) = self.substitution() {
            return Ok(self.unknown(length, kind));
        }
        if let Some((_, function)) = FUNCTIONS.iter().find(|(name, _)| self.eat_call(name)) {
            let mut result = self.expression(0, depth + 1)?;
            while self.eat(",") {
                let next = self.expression(0, depth + 1)?;
                result = Term { value: function(result.value, next.value), open: result.open.max(next.open) };
            }
            return self.expect(")").map(|()| result);
        }
        let name = self.peek_name();
        if name.is_empty() || name.starts_with('@') {
            return Err(self.problem(Reason::Said("expected a number")));
        }
        // A macro's argument or inline assembly's unique number may be a part of the name.
        let pasted = &self.rest()[name.len()..];
        if pasted.starts_with(['\\', '{']) || pasted.starts_with("%=") {
            let length = pasted.find([',', ' ', '\t', ']', '+', '-']).unwrap_or(pasted.len());
            return Ok(self.unknown(name.len() + length, Unresolved::Symbol));
        }
        match self.value_of(name) {
            Some(value) => {
                self.advance(name.len());
                Ok(value.into())
            }
            None => Ok(self.unknown(name.len(), Unresolved::Symbol)),
        }
    }

    fn unknown(&mut self, length: usize, kind: Unresolved) -> Term {
        let mut hasher = DefaultHasher::new();
        self.rest_as_written()[..length].hash(&mut hasher);
        self.advance(length);
        Term { value: (hasher.finish() >> 32 << 8) as i64, open: Some(kind) }
    }

    /// A number without a sign. A float gives the bits of its f64.
    fn digits(&mut self) -> Parsed<Term> {
        let (start, rest) = (self.position(), self.rest());
        let bytes = rest.as_bytes();
        let exponent = if rest.starts_with("0x") { b'p' } else { b'e' };
        let continues = |at: usize| match bytes[at] {
            b'+' | b'-' => bytes[at - 1] == exponent,
            byte => is_word_byte(byte) || byte == b'.',
        };
        let digits = &rest[..(0..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())];
        // `1b` and `1f` are the nearest labels `1:` before and after.
        if digits.strip_suffix(['b', 'f']).is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit())) {
            return Ok(self.unknown(digits.len(), Unresolved::Symbol));
        }
        self.advance(digits.len());
        let integer = |digits: &str, radix| u64::from_str_radix(digits.trim_end_matches(['u', 'l']), radix).ok();
        let bits = match digits.as_bytes() {
            [b'0', b'x', ..] if is_float(digits) => hexadecimal_float(&digits[2..]).map(f64::to_bits),
            _ if is_float(digits) => digits.parse().ok().map(f64::to_bits),
            [b'0', b'x', ..] => integer(&digits[2..], 16),
            [b'0', b'b', ..] => integer(&digits[2..], 2),
            [b'0', ..] => integer(digits, 8),
            _ => integer(digits, 10),
        };
        let bits = bits.ok_or_else(|| self.since(start, Reason::Said("not a number that fits 64 bits")))?;
        Ok((bits as i64).into())
    }
}

/// Whether the number that starts the text has a point or an exponent.
fn is_float(text: &str) -> bool {
    match text.strip_prefix("0x") {
        Some(digits) => matches!(digits.bytes().find(|byte| !byte.is_ascii_hexdigit()), Some(b'.' | b'p')),
        None => matches!(text.bytes().find(|byte| !byte.is_ascii_digit()), Some(b'.' | b'e')),
    }
}

/// `1.8p3` is 12.
fn hexadecimal_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let significand = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * fraction.len() as i32;
    // The scale is applied in two steps, since it may lie outside the range of an f64 though the result does not.
    Some(significand as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}
