//! Text to operand codes.

use super::{APERTURES, FIRST_VGPR, LDS_DIRECT, VCC, scalar_alignment};
use crate::amd::Caveat;
use crate::amd::syntax::constants::{Written, is_inline};
use crate::amd::syntax::cursor::Parsed;
use crate::amd::syntax::parser::Pending;
use crate::amd::syntax::{Numeral, Parser, Reason};
use crate::db::assembler::RuleKind;
use crate::db::operand::{Bit, Constant, Operand, Register, Size, Syntax, Table};
use crate::db::{Form, Symbol, db};

const MISALIGNED: Reason =
    Reason::Said("misaligned: a scalar pair starts at a multiple of 2, a longer run at a multiple of 4");

/// What stands in a register operand's place.
#[derive(Clone, Copy)]
pub enum Source {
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
        file: Option<RegisterFile>,
        dwords: Option<u32>,
        high: Option<bool>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum RegisterFile {
    Vgpr,
    Agpr,
    /// With the operand code of its first register.
    Scalar(u32),
}

#[derive(Default)]
struct SourceModifiers {
    neg: bool,
    abs: bool,
    sext: bool,
}

impl<'a> Parser<'a> {
    pub fn register(&mut self, operand: &'static Operand, register: &Register, index: usize, form: &Form) -> Parsed {
        let (source, mut modifiers) = self.modified_source(operand)?;
        let mismatch = |parser: &Self| parser.fail(Reason::Expected(operand));
        let accepts = &register.accepts;
        let mut dwords = register.size.dwords(self.dialect, &self.words);
        let is_open = matches!(source, Source::Open { .. });
        // The minus of `-%1` belongs to the number where the operand is no float.
        if matches!(source, Source::Open { file: None, .. }) && !operand.data_type.contains('f') {
            modifiers.neg = false;
        }
        let source = self.settled(source, register, dwords);
        let code = match source {
            Source::Vector { first, dwords: written, .. } => {
                if matches!(register.size, Size::Matrix { .. }) {
                    dwords = written;
                    self.pending[index] = Pending::new(&[written]);
                }
                let code = self.vector(operand, register, source, dwords)?;
                if !is_open {
                    self.note_dual_vgprs(form, index, first, written);
                }
                code
            }
            Source::Scalar { code, dwords: written } if accepts.scalar && written == dwords => code,
            Source::Special { name, code, single, pair }
                if register.takes_special(name, code)
                    && (name == "null" || has_size(register, code, [single, pair], dwords)) =>
            {
                code
            }
            Source::Constant(written) if accepts.inline || accepts.literal => {
                let mut bits = self.bits_of(written, register.constant)?;
                if (modifiers.neg || modifiers.abs) && register.neg == Bit::Absent && self.folds_sign(operand, written)
                {
                    let sign = sign_bit(register.constant);
                    bits = (bits & !(sign * u64::from(modifiers.abs))) ^ (sign * u64::from(modifiers.neg));
                    (modifiers.neg, modifiers.abs) = (false, false);
                }
                let code = self
                    .constant_code(register, written, bits)?
                    .ok_or_else(|| self.fail(Reason::NoLiteral(operand)))?;
                if (modifiers.neg || modifiers.abs) && !is_inline(code) && is_integer_for_f64(register, written) {
                    return Err(
                        self.fail(Reason::Said("an integer that stands for an f64 takes no modifier; write a float"))
                    );
                }
                code
            }
            Source::Scalar { code, dwords: 1 | 2 } | Source::Special { code: code @ ..128, .. }
                if register.size == Size::Wave && self.is_mask_of_other_wave(source) =>
            {
                return Err(self.fail(Reason::OtherWave { code }));
            }
            _ => return Err(mismatch(self)),
        };
        self.check_operand(operand, code)?;
        if matches!(source, Source::Scalar { .. } if !is_open)
            || matches!(source, Source::Special { name, code, .. } if name != "null" && code != LDS_DIRECT)
        {
            self.read_scalar(operand, code, dwords)?;
        }

        let is_default_vcc = register.scalar != Bit::Absent && !accepts.vgpr && code == VCC;
        if code < FIRST_VGPR && code >> operand.bits.width() != 0 {
            if !self.allows(RuleKind::Truncates, &operand.name) || !matches!(source, Source::Special { .. }) {
                return Err(mismatch(self));
            }
            self.caveat = Some(Caveat::TruncatedSource);
        }
        if accepts.ignores_sext && std::mem::take(&mut modifiers.sext) {
            self.caveat = Some(Caveat::DroppedModifier);
        }
        self.put(&operand.bits, if is_default_vcc { 0 } else { code })?;
        if register.opposite != Bit::Absent
            && self.cursor.open.is_empty()
            && self.words.is_set(register.opposite) == (code % 2 == 1)
        {
            return Err(self.fail(Reason::Broken("one destination of a pair must be even, and the other odd")));
        }
        let is_scalar = register.scalar != Bit::Absent && code < FIRST_VGPR && !is_default_vcc;
        for (bit, set) in [
            (register.scalar, is_scalar),
            (register.neg, modifiers.neg),
            (register.abs, modifiers.abs),
            (register.sext, modifiers.sext),
        ] {
            match bit {
                _ if !set => {}
                Bit::At(_) => self.put(&bit.into(), 1)?,
                Bit::Absent => {
                    return Err(self.fail(Reason::Said("this operand takes no such modifier in this encoding")));
                }
            }
        }
        Ok(())
    }

    /// An encoding with no bit for `neg` or `abs` changes the constant itself, if another encoding has such a bit.
    fn folds_sign(&self, operand: &Operand, written: Written) -> bool {
        let Some(spelling) = self.spelling else { return false };
        let has_bit = |other: &Operand| {
            other.name == operand.name
                && matches!(other.syntax, Syntax::Register(register) if register.neg != Bit::Absent && register.accepts.inline)
        };
        let mut encodings = db()
            .amd
            .spellings(&spelling.encoding().name)
            .iter()
            .filter(|other| other.targets.contains(self.dialect.target));
        matches!(operand.syntax, Syntax::Register(register) if register.accepts.literal && !is_integer_for_f64(&register, written))
            && encodings.any(|other| other.encoding().forms().any(|form| form.signature().operands().any(has_bit)))
    }

    fn is_mask_of_other_wave(&self, source: Source) -> bool {
        match source {
            Source::Scalar { dwords, .. } => dwords != self.dialect.mask_dwords(),
            Source::Special { single, .. } => single == (self.dialect.mask_dwords() == 2),
            _ => false,
        }
    }

    /// The source itself, or for one that is open, the first registers that suit the operand.
    pub fn settled(&self, source: Source, register: &Register, size: u32) -> Source {
        let Source::Open { file, dwords, high } = source else { return source };
        let accepts = &register.accepts;
        let files = [
            (accepts.vgpr, RegisterFile::Vgpr),
            (accepts.agpr, RegisterFile::Agpr),
            (accepts.scalar, RegisterFile::Scalar(0)),
        ];
        // Where one bit chooses the file of several operands, a placeholder follows the earlier ones.
        let fitting = files.into_iter().find(|&(is_accepted, file)| {
            is_accepted && (file != RegisterFile::Vgpr || !self.words.is_set(register.acc))
        });
        let high = high.or((file.is_none() && accepts.halves).then_some(false));
        let dwords = dwords.unwrap_or(size);
        match file.or(fitting.map(|(_, file)| file)) {
            Some(RegisterFile::Scalar(code)) => Source::Scalar { code, dwords },
            Some(file) => Source::Vector { is_agpr: file == RegisterFile::Agpr, first: 0, dwords, high },
            None => Source::Constant(Written::OPEN),
        }
    }

    /// The operand code of vector registers, having set the bits that choose their file and half.
    pub fn vector(&mut self, operand: &'static Operand, register: &Register, source: Source, size: u32) -> Parsed<u32> {
        let accepts = &register.accepts;
        let (is_agpr, first, high) = match source {
            Source::Vector { is_agpr, first, dwords, high }
                if dwords == size
                    && high.is_some() == accepts.halves
                    && [accepts.vgpr, accepts.agpr][usize::from(is_agpr)] =>
            {
                (is_agpr, first, high == Some(true))
            }
            Source::Vector { is_agpr: false, dwords: 1, high: None, .. }
                if accepts.halves && self.dialect.other_syntax().is_none() =>
            {
                return Err(self.fail(Reason::Said("true16 syntax names the half that is used: add `.l` or `.h`")));
            }
            Source::Vector { is_agpr: false, dwords: 1, high: Some(_), .. }
                if accepts.vgpr && !self.dialect.true16 && self.dialect.other_syntax().is_none() =>
            {
                return Err(self.fail(Reason::Said(
                    "only true16 syntax names halves; leave out `.l`, and select a high half with op_sel or SDWA",
                )));
            }
            _ => return Err(self.fail(Reason::Expected(operand))),
        };
        if register.is_misaligned(first, size) {
            return Err(self.fail(Reason::Odd));
        }
        if let Some(reason) = register.refuses_vector(first, size) {
            return Err(self.fail(Reason::Said(reason)));
        }
        if register.acc != Bit::Absent {
            self.put(&register.acc.into(), is_agpr.into())?;
        }
        if accepts.halves && !accepts.low128 {
            self.put(&register.high.into(), high.into())?;
        }
        Ok(FIRST_VGPR + first + if high && accepts.low128 { 128 } else { 0 })
    }

    fn modified_source(&mut self, operand: &'static Operand) -> Parsed<(Source, SourceModifiers)> {
        let is_negated = self.cursor.peek() == Some(b'-') && self.negates_register();
        if self.cursor.rest().starts_with("--") && operand.data_type.contains('f') {
            return Err(self.cursor.problem(Reason::Said("two signs are ambiguous; write neg(-1) for the modifier")));
        }
        let cursor = &mut self.cursor;
        let mut modifiers = SourceModifiers::default();
        let mut closers = ["", ""];
        if matches!(cursor.peek(), Some(b'-' | b'|' | b'n' | b'a' | b's')) {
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
        let mut after = self.clone();
        after.cursor.advance(1);
        matches!(after.cursor.peek(), Some(b'|' | b'['))
            || after.starts_register()
            || after.cursor.eat_call("abs")
            || after.cursor.eat_substitution()
    }

    pub fn source(&mut self, operand: &'static Operand) -> Parsed<Source> {
        self.source_within(operand, false)
    }

    fn source_within(&mut self, operand: &'static Operand, between_bars: bool) -> Parsed<Source> {
        if let Some((file, digits)) = self.peek_numbered() {
            return self.numbered(operand, file, digits);
        }
        if self.starts_constant() {
            return self.written_constant(between_bars).map(Source::Constant);
        }
        if self.cursor.eat("[") {
            return self.register_list(operand);
        }
        if let Some(special) = self.peek_special() {
            self.cursor.word();
            return special.map_err(|reason| self.fail(reason));
        }
        if self.cursor.eat_substitution() {
            return Ok(Source::Open { file: None, dwords: None, high: self.half() });
        }
        if !self.starts_value() {
            return Err(self.cursor.problem(Reason::Expected(operand)));
        }
        self.written_constant(between_bars).map(Source::Constant)
    }

    pub fn starts_register(&self) -> bool {
        self.peek_numbered().is_some() || self.peek_special().is_some()
    }

    /// LLVM's registers are in lower case, so `A0` and `M0` are symbols if they are defined.
    fn is_hidden_by_symbol(&self) -> bool {
        self.cursor.rest_as_written().starts_with(|letter: char| letter.is_ascii_uppercase())
            && self.cursor.starts_defined_symbol()
    }

    /// The file of the numbered register that comes next, and its digits, which `v[0:1]` lacks.
    fn peek_numbered(&self) -> Option<(RegisterFile, &'a str)> {
        let word = self.cursor.peek_word();
        let (prefix, digits) = word.split_at(word.bytes().position(|byte| byte.is_ascii_digit()).unwrap_or(word.len()));
        let file = match prefix {
            "v" => RegisterFile::Vgpr,
            "a" | "acc" => RegisterFile::Agpr,
            _ => {
                RegisterFile::Scalar(self.dialect.scalar_files().into_iter().find(|(name, _)| *name == prefix)?.1.start)
            }
        };
        let after = &self.cursor.rest()[word.len()..];
        let is_register = match digits {
            "" => after.trim_start().starts_with('[') || after.starts_with(['%', '$', '\\']),
            _ => digits.bytes().all(|byte| byte.is_ascii_digit()) && !after.starts_with('@'),
        };
        (is_register && !self.is_hidden_by_symbol()).then_some((file, digits))
    }

    fn numbered(&mut self, operand: &'static Operand, file: RegisterFile, digits: &str) -> Parsed<Source> {
        let start = self.cursor.position();
        self.cursor.word();
        let (first, last) = if !digits.is_empty() {
            let number = digits.parse().unwrap_or(0xffff).min(0xffff);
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
        let high = if matches!(file, RegisterFile::Scalar(_)) { None } else { self.half() };
        if self.cursor.is_open_since(start) {
            self.cursor.join_open(start);
            let dwords =
                Some(last.wrapping_sub(first)).filter(|more| (0..64).contains(more)).map(|more| more as u32 + 1);
            return Ok(Source::Open { file: Some(file), dwords, high });
        }
        if last < first {
            return Err(self.fail(Reason::Said("the first register's number is above the last one's")));
        }
        let (first, dwords) = (first as u32, (last - first + 1) as u32);
        let RegisterFile::Scalar(base) = file else {
            return Ok(Source::Vector { is_agpr: file == RegisterFile::Agpr, first, dwords, high });
        };
        if self.dialect.scalar_files().iter().any(|(_, codes)| codes.start == base && base + first + dwords > codes.end)
        {
            return Err(self.fail(Reason::Said("this target has no such scalar register")));
        }
        if first % scalar_alignment(dwords) != 0 {
            return Err(self.fail(MISALIGNED));
        }
        Ok(Source::Scalar { code: base + first, dwords })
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
        [(".l", false), (".h", true)].into_iter().find(|(half, _)| self.cursor.eat(half)).map(|(_, high)| high)
    }

    /// `[s0, s1]` is `s[0:1]`, and `[exec_lo, exec_hi]` is `exec`.
    fn register_list(&mut self, operand: &'static Operand) -> Parsed<Source> {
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
            Source::Scalar { code, dwords } if code % scalar_alignment(dwords) != 0 => Err(self.fail(MISALIGNED)),
            Source::Constant(_) => Err(self.fail(Reason::Expected(operand))),
            _ => Ok(run),
        }
    }

    fn extended(&self, run: Source, next: Source) -> Option<Source> {
        use Source::{Scalar, Special, Vector};
        match (run, next) {
            (Source::Open { file, dwords, .. }, Source::Open { .. }) => {
                Some(Source::Open { file, dwords: dwords.map(|dwords| dwords + 1), high: None })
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
            (Scalar { code, dwords }, Special { code: next @ (VCC | 107), single: true, .. })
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

    /// The register whose name comes next, or why this target lacks it. `None` if no target has that name.
    fn peek_special(&self) -> Option<Result<Source, Reason>> {
        let word = self.cursor.peek_word();
        let is_name = word.starts_with(|letter: char| letter.is_ascii_alphabetic());
        if !is_name || word.len() < self.cursor.peek_name().len() || self.is_hidden_by_symbol() {
            return None;
        }
        let is_named = |symbol: &&Symbol| symbol.name == word || symbol.name.strip_prefix("src_") == Some(word);
        let find = |table| self.dialect.symbols(table).take_while(|symbol| symbol.name != "s0").find(is_named);
        let pair = find(Table::ScalarPair);
        let single = if word == "vcc" { None } else { find(Table::ScalarOperand) };
        let Some(symbol) = single.or(pair) else {
            let has_it = |table: &Table| db().amd.table(*table).iter().any(|symbol| is_named(&symbol));
            return [Table::ScalarOperand, Table::ScalarPair]
                .into_iter()
                .find(has_it)
                .map(|table| Err(Reason::NoSuchSymbol(table)));
        };
        let code = symbol.value.to_native();
        Some(Ok(Source::Special { name: &symbol.name, code, single: single.is_some(), pair: pair.is_some() }))
    }

    pub fn vcc(&mut self, operand: &'static Operand, form: &Form) -> Parsed {
        let word = self.cursor.peek_word();
        // In `v_cmp_eq_u32 vcc_lo, v0`, VCC is the first source.
        let is_source = std::ptr::eq(operand, &*form.signature().operands[0]) && !self.has_all_operands(form);
        let is_named = match word {
            _ if is_source => false,
            _ if Some(word) == self.dialect.special_name(VCC, self.dialect.mask_dwords()) => {
                !self.cursor.word().is_empty()
            }
            "vcc" | "vcc_lo" => return Err(self.cursor.problem(Reason::OtherWave { code: VCC })),
            _ => self.cursor.starts_substitution() && self.has_all_operands(form) && self.cursor.eat_substitution(),
        };
        let was_named = *self.names_vcc.get_or_insert(is_named);
        match is_named {
            true if was_named => Ok(()),
            false if !was_named && self.allows(RuleKind::Optional, &operand.name) => Ok(()),
            true => Err(self.fail(Reason::Said("name VCC both as the carry out and as the carry in, or as neither"))),
            false if self.cursor.at_end_of_operation() => Err(self.cursor.problem(Reason::Missing(operand))),
            false => Err(self.cursor.problem(Reason::Expected(operand))),
        }
    }

    /// Whether the line has enough commas for VCC to be among its operands.
    fn has_all_operands(&self, form: &Form) -> bool {
        let operands = form.signature().operands.len() - self.modifiers.len();
        self.cursor.has_commas(operands - 1)
    }

    pub fn export_source(&mut self, operand: &'static Operand) -> Parsed {
        let Syntax::ExportSource { enable, compressed, packed } = operand.syntax else { return Ok(()) };
        let first = match self.cursor.peek_word() {
            "off" => None,
            _ => Some(self.exported_vgpr(operand)?),
        };
        if first.is_none() {
            self.cursor.word();
        }
        let is_compressed =
            compressed != Bit::Absent && self.cursor.rest().split([' ', '\t', ',']).any(|word| word == "compr");
        // A compressed export has two registers, each named twice. LLVM reads only the first of each pair.
        if let Bit::At(position) = enable
            && is_compressed
            && position % 2 == 1
        {
            let earlier = self.words.is_set(Bit::At(position - 1)).then(|| self.words.get(&packed));
            self.caveat = self.caveat.or((earlier != first).then_some(Caveat::DroppedSource));
            return self.put(&enable.into(), earlier.is_some().into());
        }
        let Some(first) = first else { return Ok(()) };
        self.put(&enable.into(), 1)?;
        self.put(if is_compressed { &packed } else { &operand.bits }, first)
    }

    fn exported_vgpr(&mut self, operand: &'static Operand) -> Parsed<u32> {
        match self.source(operand)? {
            Source::Vector { is_agpr: false, first: first @ 0..256, dwords: 1, high: None } => Ok(first),
            Source::Open { file: None | Some(RegisterFile::Vgpr), dwords: None | Some(1), high: None } => Ok(0),
            _ => Err(self.fail(Reason::Expected(operand))),
        }
    }
}

/// `sizes` says whether the special register can be one word, and two.
fn has_size(register: &Register, code: u32, sizes: [bool; 2], dwords: u32) -> bool {
    let takes_constants = register.accepts.inline || register.accepts.literal || register.size == Size::Wave;
    match code {
        _ if code < *APERTURES.start() || code == LDS_DIRECT => sizes.get(dwords as usize - 1) == Some(&true),
        _ => takes_constants || dwords == if APERTURES.contains(&code) { 2 } else { 1 },
    }
}

fn is_integer_for_f64(register: &Register, written: Written) -> bool {
    register.constant == Constant::F64 && matches!(written.numeral, Numeral::Integer(_))
}

fn sign_bit(constant: Constant) -> u64 {
    match constant {
        Constant::F16 | Constant::Bf16 => 1 << 15,
        Constant::F64 => 1 << 63,
        _ => 1 << 31,
    }
}
