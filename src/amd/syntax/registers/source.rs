//! Reads what stands in a register operand's place, before it is known whether the operand can have it.

use super::{VCC, scalar_alignment};
use crate::amd::Dialect;
use crate::amd::syntax::constants::Written;
use crate::amd::syntax::cursor::{Parsed, is_word_byte};
use crate::amd::syntax::{Cursor, Numeral, Parser, Reason};
use crate::db::operand::{Operand, Table};
use crate::db::{Symbol, db};

const VCC_HI: u32 = VCC + 1;
const MISALIGNED: Reason =
    Reason::Said("misaligned: a scalar pair starts at a multiple of 2, a longer run at a multiple of 4");

/// What stands in a register operand's place.
#[derive(Clone, Copy)]
pub enum WrittenSource {
    Vector {
        is_agpr: bool,
        first: u32,
        dwords: u32,
        high: Option<bool>,
    },
    Scalar {
        code: u32,
        dwords: u32,
    },
    /// With the sizes that it can have: 1, 2, or both for a source such as `src_scc`.
    Special {
        name: &'static str,
        code: u32,
        single: bool,
        pair: bool,
    },
    Constant(Written),
    /// Registers whose number has no value yet. A placeholder leaves their file and their count open too.
    Open {
        file: Option<NumberedFile>,
        dwords: Option<u32>,
        high: Option<bool>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum NumberedFile {
    Vgpr,
    Agpr,
    /// With the operand code of its first register.
    Scalar(u32),
}

#[derive(Default)]
pub struct SourceModifiers {
    pub neg: bool,
    pub abs: bool,
    pub sext: bool,
}

impl Parser<'_> {
    pub(super) fn modified_source(&mut self, operand: &'static Operand) -> Parsed<(WrittenSource, SourceModifiers)> {
        let has_minus = self.cursor.peek() == Some(b'-');
        let is_negated = has_minus && self.negates_register();
        if has_minus && self.cursor.rest().starts_with("--") && operand.data_type.contains('f') {
            return Err(self.cursor.problem(Reason::Said("two signs are ambiguous; write neg(-1) for the modifier")));
        }
        let cursor = &mut self.cursor;
        let mut modifiers = SourceModifiers::default();
        let mut closers = ["", ""];
        if matches!(cursor.rest_bytes(), [b'-' | b'|' | b'n', ..] | [b'a', b'b', ..] | [b's', b'e', ..]) {
            if cursor.eat_call("sext") {
                (modifiers.sext, closers[1]) = (true, ")");
            } else if cursor.eat_call("neg") {
                (modifiers.neg, closers[1]) = (true, ")");
            } else {
                modifiers.neg = is_negated && cursor.eat("-");
            }
            if cursor.eat_call("abs") {
                (modifiers.abs, closers[0]) = (true, ")");
            } else if cursor.eat("|") {
                (modifiers.abs, closers[0]) = (true, "|");
            }
        }
        let source = self.source_within(operand, closers[0] == "|")?;
        closers.into_iter().filter(|closer| !closer.is_empty()).try_for_each(|closer| self.cursor.expect(closer))?;
        Ok((source, modifiers))
    }

    /// Whether the minus that comes next is a modifier, and not a part of an expression.
    fn negates_register(&self) -> bool {
        if self.cursor.starts_numeral() {
            return false;
        }
        let mut after = self.cursor.clone();
        after.advance(1);
        matches!(after.peek(), Some(b'|' | b'['))
            || after.starts_register(self.dialect)
            || after.eat_call("abs")
            || after.eat_substitution()
    }

    pub fn source(&mut self, operand: &'static Operand) -> Parsed<WrittenSource> {
        self.source_within(operand, false)
    }

    fn source_within(&mut self, operand: &'static Operand, between_bars: bool) -> Parsed<WrittenSource> {
        if let Some((file, prefix, digits)) = self.cursor.peek_numbered(self.dialect) {
            let start = self.cursor.position();
            self.cursor.take(prefix + digits.len());
            return self.numbered(operand, file, digits, start);
        }
        if self.starts_constant() {
            return self.written_constant(between_bars).map(WrittenSource::Constant);
        }
        if self.cursor.eat("[") {
            return self.register_list(operand);
        }
        if let Some(special) = self.cursor.peek_special(self.dialect) {
            self.cursor.word();
            return special.map_err(|reason| self.fail(reason));
        }
        if self.cursor.eat_substitution() {
            return Ok(WrittenSource::Open { file: None, dwords: None, high: self.half() });
        }
        if !self.starts_value() {
            return Err(self.cursor.problem(Reason::Expected(operand)));
        }
        self.written_constant(between_bars).map(WrittenSource::Constant)
    }

    fn numbered(
        &mut self,
        operand: &'static Operand,
        file: NumberedFile,
        digits: &[u8],
        start: usize,
    ) -> Parsed<WrittenSource> {
        let (first, last) = if !digits.is_empty() {
            let number = digits.iter().fold(0, |number, digit| (10 * number + i64::from(digit - b'0')).min(0xffff));
            (number, number)
        } else if self.cursor.eat("[") {
            let first = self.index()?;
            let last = if self.cursor.eat(":") { self.index()? } else { first };
            self.cursor.expect("]").map(|()| (first, last))?
        } else if self.cursor.eat_substitution() {
            (0, 0)
        } else {
            return Err(self.fail(Reason::Expected(operand)));
        };
        let high = if matches!(file, NumberedFile::Scalar(_)) { None } else { self.half() };
        if self.cursor.is_open_since(start) {
            self.cursor.join_open(start);
            let dwords =
                Some(last.wrapping_sub(first)).filter(|more| (0..64).contains(more)).map(|more| more as u32 + 1);
            return Ok(WrittenSource::Open { file: Some(file), dwords, high });
        }
        if last < first {
            return Err(self.fail(Reason::Said("the first register's number is above the last one's")));
        }
        let (first, dwords) = (first as u32, (last - first + 1) as u32);
        let NumberedFile::Scalar(base) = file else {
            return Ok(WrittenSource::Vector { is_agpr: file == NumberedFile::Agpr, first, dwords, high });
        };
        if self.dialect.scalar_files().iter().any(|(_, codes)| codes.start == base && base + first + dwords > codes.end)
        {
            return Err(self.fail(Reason::Said("this target has no such scalar register")));
        }
        if first % scalar_alignment(dwords) != 0 {
            return Err(self.fail(MISALIGNED));
        }
        Ok(WrittenSource::Scalar { code: base + first, dwords })
    }

    fn index(&mut self) -> Parsed<i64> {
        let start = self.cursor.position();
        match self.cursor.numeral()? {
            Numeral::Integer(index @ 0..=0xffff) | Numeral::Open(index) => Ok(index),
            _ => Err(self.cursor.since(start, Reason::Said("no register has this number"))),
        }
    }

    /// Whether `.h` follows, or `.l`.
    fn half(&mut self) -> Option<bool> {
        if self.cursor.peek() != Some(b'.') {
            return None;
        }
        [(".l", false), (".h", true)].into_iter().find(|(half, _)| self.cursor.eat(half)).map(|(_, high)| high)
    }

    /// `[s0, s1]` is `s[0:1]`, and `[exec_lo, exec_hi]` is `exec`.
    fn register_list(&mut self, operand: &'static Operand) -> Parsed<WrittenSource> {
        let member = |parser: &mut Self| match parser.cursor.peek() {
            Some(b'[') => Err(parser.cursor.problem(Reason::Expected(operand))),
            _ => parser.source(operand),
        };
        let mut run = member(self)?;
        while self.cursor.eat(",") {
            let next = member(self)?;
            run =
                self.extended(run, next).ok_or_else(|| self.fail(Reason::Said("the registers must be consecutive")))?;
        }
        self.cursor.expect("]")?;
        match run {
            WrittenSource::Scalar { code, dwords } if code % scalar_alignment(dwords) != 0 => {
                Err(self.fail(MISALIGNED))
            }
            WrittenSource::Constant(_) => Err(self.fail(Reason::Expected(operand))),
            _ => Ok(run),
        }
    }

    fn extended(&self, run: WrittenSource, next: WrittenSource) -> Option<WrittenSource> {
        use WrittenSource::{Open, Scalar, Special, Vector};
        match (run, next) {
            (Open { file, dwords, .. }, Open { .. } | Vector { .. } | Scalar { .. }) => {
                Some(Open { file, dwords: dwords.map(|dwords| dwords + 1), high: None })
            }
            (Vector { dwords, .. } | Scalar { dwords, .. }, Open { file, .. }) => {
                Some(Open { file, dwords: Some(dwords + 1), high: None })
            }
            (
                Vector { is_agpr, first, dwords, high: None },
                Vector { is_agpr: file, first: next, dwords: 1, high: None },
            ) if (file, next) == (is_agpr, first + dwords) => {
                Some(Vector { is_agpr, first, dwords: dwords + 1, high: None })
            }
            (Scalar { code, dwords }, Scalar { code: next, dwords: 1 }) if next == code + dwords => {
                Some(Scalar { code, dwords: dwords + 1 })
            }
            (Scalar { code, dwords }, Special { code: next @ (VCC | VCC_HI), single: true, .. })
                if next == code + dwords =>
            {
                Some(Scalar { code, dwords: dwords + 1 })
            }
            (Special { name, code, .. }, Special { code: next, .. }) if name.ends_with("_lo") && next == code + 1 => {
                Some(Special { name: self.dialect.special_name(code, 2)?, code, single: false, pair: true })
            }
            _ => None,
        }
    }
}

impl<'a> Cursor<'a> {
    pub fn starts_register(&self, dialect: &Dialect) -> bool {
        self.peek_numbered(dialect).is_some() || self.peek_special(dialect).is_some()
    }

    /// LLVM's registers are in lower case, so `A0` and `M0` are symbols if they are defined.
    fn is_hidden_by_symbol(&self) -> bool {
        self.starts_with_capital() && self.starts_defined_symbol()
    }

    /// The file of the numbered register that comes next, the length of its prefix, and its digits, which `v[0:1]` lacks.
    #[inline]
    fn peek_numbered(&self, dialect: &Dialect) -> Option<(NumberedFile, usize, &'a [u8])> {
        let rest = self.rest_bytes();
        let [(_, sgprs), (_, ttmps)] = dialect.scalar_files();
        let (file, prefix) = match rest {
            [b'v', ..] => (NumberedFile::Vgpr, 1),
            [b's', ..] => (NumberedFile::Scalar(sgprs.start), 1),
            [b'a', b'c', b'c', ..] => (NumberedFile::Agpr, 3),
            [b'a', ..] => (NumberedFile::Agpr, 1),
            [b't', b't', b'm', b'p', ..] => (NumberedFile::Scalar(ttmps.start), 4),
            _ => return None,
        };
        let end = prefix + rest[prefix..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let is_register = match rest.get(end) {
            next if end > prefix => next.is_none_or(|&next| !is_word_byte(next) && next != b'@'),
            Some(b'[' | b'%' | b'$' | b'\\') => true,
            _ => self.rest()[end..].trim_start().starts_with('['),
        };
        (is_register && !self.is_hidden_by_symbol()).then(|| (file, prefix, &rest[prefix..end]))
    }

    /// The register whose name comes next, or why this target lacks it. `None` if no target has that name.
    fn peek_special(&self, dialect: &Dialect) -> Option<Result<WrittenSource, Reason>> {
        let word = self.peek_word();
        let is_name = word.starts_with(|letter: char| letter.is_ascii_alphabetic());
        if !is_name || word == "off" || word.len() < self.peek_name().len() || self.is_hidden_by_symbol() {
            return None;
        }
        let is_named = |symbol: &&Symbol| match symbol.name.len().wrapping_sub(word.len()) {
            0 => symbol.name == word,
            4 => symbol.name.strip_prefix("src_") == Some(word),
            _ => false,
        };
        // The numbered registers, which start at code 0, and the constants follow those with names.
        let named = |table| db().amd.table(table).iter().take_while(|symbol| symbol.value != 0).filter(is_named);
        let find = |table| named(table).find(|symbol| symbol.targets.contains(dialect.target));
        let (single, pair) = (find(Table::ScalarOperand), find(Table::ScalarPair));
        let Some(symbol) = single.or(pair) else {
            let elsewhere =
                [Table::ScalarOperand, Table::ScalarPair].into_iter().find(|&table| named(table).next().is_some());
            return elsewhere.map(|table| Err(Reason::NoSuchSymbol(table)));
        };
        let code = symbol.value.to_native();
        Some(Ok(WrittenSource::Special { name: &symbol.name, code, single: single.is_some(), pair: pair.is_some() }))
    }
}
