//! One line of assembly to machine code.

use super::refusal::RefusedLine;
use super::suffixes::{split_suffix, takes_suffix};
use super::syntax::{Cursor, Parser, Problem, Reason, SourceLine, SymbolValues, Unresolved};
use super::{Caveat, Dialect, Encoded, Refusal, Wave};
use crate::db::assembler::RuleKind;
use crate::db::operand::Table;
use crate::db::{Form, Half, Spelling, db};
use std::ops::Range;

/// A line that is valid, for some values of what it leaves open.
#[derive(Clone)]
pub struct Assembled {
    pub encoded: Encoded,
    /// Where each operand and modifier stands in the line as written, parallel to `encoded.pieces().1`. The place of
    /// one that is left out is empty.
    pub places: Vec<Range<usize>>,
    /// What has no value yet, so that the bits are not the whole truth, with its place in the line.
    pub open: Vec<(Range<usize>, Unresolved)>,
}

type Places = Option<Vec<Range<usize>>>;

/// A line without the comment at its end.
pub fn statement(line: &str) -> &str {
    let bytes = line.as_bytes();
    let starts_comment = |&at: &usize| bytes[at] != b'/' || bytes.get(at + 1) == Some(&b'/');
    let comment = memchr::memchr3_iter(b';', b'/', b'#', bytes).find(starts_comment);
    line[..comment.unwrap_or(line.len())].trim_end()
}

/// Where a text has `::`. A search for the two would take longer to set up than a line takes to read.
pub fn pair_joint(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b':', bytes).find(|colon| bytes.get(colon + 1) == Some(&b':'))
}

impl Dialect {
    /// Takes one instruction, in any case, with or without a comment. Everything in it must have a value.
    pub fn encode(&self, line: &str) -> Result<Encoded, Refusal> {
        let Assembled { encoded, open, .. } = self.read_or_refuse(line, &|_| None, None)?;
        let Some((place, kind)) = open.into_iter().next() else { return Ok(encoded) };
        let why = match kind {
            Unresolved::Label => "a branch needs its label's distance, as a count of words",
            Unresolved::Symbol => "it is no register or number, and no symbol is defined",
            Unresolved::Placeholder => "the compiler has yet to choose this operand",
        };
        Err(Refusal { message: format!("`{}` has no value: {why}", &line[place.clone()]), place, edit: None })
    }

    /// Takes one instruction of a program, in which what has no value stands for whatever fits.
    pub fn assemble(&self, line: &str, symbols: SymbolValues) -> Result<Assembled, Refusal> {
        self.read_or_refuse(line, symbols, Some(Vec::new()))
    }

    fn read_or_refuse(&self, line: &str, symbols: SymbolValues, places: Places) -> Result<Assembled, Refusal> {
        let text = statement(line);
        self.read(text, symbols, places)
            .map_err(|problem| RefusedLine { dialect: self, text, symbols, problem }.refusal())
    }

    pub(super) fn read(&self, text: &str, symbols: SymbolValues, places: Places) -> Result<Assembled, Problem> {
        // LLVM defines the names of microcode versions as symbols.
        let symbols = |name: &str| symbols(name).or_else(|| self.value_of(Table::Version, name).map(i64::from));
        let source = SourceLine::new(text, &symbols);
        self.instruction(Parser::new(self, Cursor::new(&source), places))
    }

    fn instruction(&self, mut parser: Parser) -> Result<Assembled, Problem> {
        let is_dual = pair_joint(parser.cursor.rest()).is_some();
        // A pair prefers the long encoding's bit for `neg` to a changed constant, as that is how such bits are printed.
        if is_dual && parser.may_fold_signs {
            let mut strict = parser.clone();
            strict.may_fold_signs = false;
            if let Ok(assembled) = self.instruction(strict) {
                return Ok(assembled);
            }
        }
        let mut second = None;
        let form = self.first_that_fits(&mut parser, is_dual.then_some(Half::X), None, |parser, form| {
            if parser.cursor.eat("::") {
                second = Some(self.first_that_fits(parser, Some(Half::Y), Some(form), |parser, other| {
                    parser.check_pair([form, other])
                })?);
            }
            parser.cursor.end()
        })?;
        let (words, dwords) = parser.finish();
        let dialect = if self.writes(form) { *self } else { self.other_syntax().unwrap_or(*self) };
        let caveat = parser.caveat.or(parser.cursor.has_other_case.then_some(Caveat::OtherCase));
        let encoded = Encoded { dialect, form, second, caveat, words, dwords, added_suffix: "" };
        Ok(Assembled { encoded, places: parser.places.unwrap_or_default(), open: parser.cursor.open })
    }

    /// Parses a mnemonic and its operands as each of its forms in turn, then lets `rest` finish the line.
    /// If none fits, the problem is that of the form which got the farthest.
    fn first_that_fits<'a>(
        &self,
        parser: &mut Parser<'a>,
        half: Option<Half>,
        partner: Option<&Form>,
        mut rest: impl FnMut(&mut Parser<'a>, &'static Form) -> Result<(), Problem>,
    ) -> Result<&'static Form, Problem> {
        let (written, place) = parser.cursor.mnemonic()?;
        let (name, suffix) = split_suffix(written);
        let here = || db().amd.spellings(name).iter().filter(|spelling| spelling.targets.contains(self.target));
        let suited = here().filter(|spelling| {
            let format = &spelling.encoding().layout().format;
            // LLVM looks for a suffix only on the first word of a line.
            (suffix.is_empty() || partner.is_none() && takes_suffix(spelling, suffix))
                && partner.is_none_or(|partner| partner.encoding().layout().format == *format)
        });

        let start = parser.clone();
        let mut best: Option<Problem> = None;
        for spelling in suited {
            for form in spelling.encoding().forms() {
                let signature = form.signature();
                if !signature.encodes || signature.half.as_ref() != half.as_ref() || !self.reads(spelling, form) {
                    continue;
                }
                match parser.form(spelling, form).and_then(|()| rest(parser, form)) {
                    Ok(()) => return Ok(form),
                    Err(problem) if best.as_ref().is_none_or(|best| problem.rank() > best.rank()) => {
                        best = Some(problem)
                    }
                    Err(_) => {}
                }
                parser.clone_from(&start);
            }
        }
        Err(best.unwrap_or_else(|| {
            let forms = || here().flat_map(|spelling| spelling.encoding().forms());
            let reason = match forms().next().map(|form| form.signature().half.is_some()) {
                None => Reason::NoSuchName,
                Some(true) if half.is_none() => Reason::Said("a dual instruction has two halves, joined by `::`"),
                Some(false) if half.is_some() => Reason::Said("only v_dual instructions can be joined by `::`"),
                Some(true) if self.wave == Wave::W64 => {
                    Reason::Said("dual issue needs wave32; write the halves as two instructions")
                }
                Some(_) if !forms().any(|form| self.has_in_some_syntax(form)) => {
                    Reason::Said("this wave size has no such instruction")
                }
                Some(true) if !suffix.is_empty() => Reason::NoSuchEncoding,
                Some(true) => Reason::Said("it cannot be this half of the pair"),
                Some(false) if !forms().any(|form| self.writes(form)) => {
                    Reason::Said("it exists only in the other 16-bit syntax; see --true16")
                }
                Some(false) => Reason::NoSuchEncoding,
            };
            Problem { place, reason }
        }))
    }

    fn reads(&self, spelling: &'static Spelling, form: &Form) -> bool {
        self.has_in_some_syntax(form)
            && (self.writes(form)
                || self.other_syntax().is_some()
                || self.rules(spelling).any(|rule| rule.kind == RuleKind::EitherSyntax))
    }
}
