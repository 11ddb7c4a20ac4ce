//! One line of assembly to machine code.

use super::syntax::{Cursor, Parser, Problem, Reason, SourceLine, SymbolValues, Unresolved};
use super::{Dialect, Encoded};
use crate::db::{Form, Half, Spelling, TargetSet, db};
use std::fmt;
use std::ops::Range;

/// Why a line was not encoded.
#[derive(Debug)]
pub struct Refusal {
    /// The bytes of the line that are at fault.
    pub place: Range<usize>,
    pub message: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

/// A line that is valid, for some values of what it leaves open.
pub struct Assembled {
    pub encoded: Encoded,
    /// Where each operand and modifier stands in the line as written, parallel to `encoded.pieces().1`. The place of
    /// one that is left out is empty.
    pub places: Vec<Range<usize>>,
    /// What has no value yet, so that the bits are not the whole truth, with its place in the line.
    pub open: Vec<(Range<usize>, Unresolved)>,
}

const SUFFIXES: [&str; 5] = ["_e64_dpp", "_e32", "_e64", "_dpp", "_sdwa"];

/// A line without the comment at its end.
pub fn statement(line: &str) -> &str {
    let bytes = line.as_bytes();
    let starts_comment = |&at: &usize| bytes[at] != b'/' || bytes.get(at + 1) == Some(&b'/');
    let comment = memchr::memchr3_iter(b';', b'/', b'#', bytes).find(starts_comment);
    line[..comment.unwrap_or(line.len())].trim_end()
}

impl Dialect {
    /// Takes one instruction, in any case, with or without a comment. Everything in it must have a value.
    pub fn encode(&self, line: &str) -> Result<Encoded, Refusal> {
        let Assembled { encoded, open, .. } = self.read(line, &|_| None, None)?;
        let Some((place, kind)) = open.into_iter().next() else { return Ok(encoded) };
        let why = match kind {
            Unresolved::Label => "a branch needs its label's distance, as a count of words",
            Unresolved::Symbol => "it is no register or number, and no symbol is defined",
            Unresolved::Placeholder => "the compiler has yet to choose this operand",
        };
        Err(Refusal { message: format!("`{}` has no value: {why}", &line[place.clone()]), place })
    }

    /// Takes one instruction of a program, in which what has no value stands for whatever fits.
    pub fn assemble(&self, line: &str, symbols: SymbolValues) -> Result<Assembled, Refusal> {
        self.read(line, symbols, Some(Vec::new()))
    }

    fn read(&self, line: &str, symbols: SymbolValues, places: Option<Vec<Range<usize>>>) -> Result<Assembled, Refusal> {
        let text = statement(line);
        let source = SourceLine::new(text, symbols);
        self.instruction(Parser::new(self, Cursor::new(&source), places)).map_err(|problem| {
            let place = problem.place.start.min(text.len())..problem.place.end.min(text.len());
            Refusal { message: problem.reason.describe(self, &line[place.clone()]), place }
        })
    }

    fn instruction(&self, mut parser: Parser) -> Result<Assembled, Problem> {
        let is_dual = parser.cursor.rest().contains("::");
        let mut second = None;
        let form = self.first_that_fits(&mut parser, is_dual.then_some(Half::X), None, |parser, form| {
            if parser.cursor.eat("::") {
                second = Some(self.first_that_fits(parser, Some(Half::Y), Some(form), |parser, other| {
                    parser.check_dual_banks([form, other])
                })?);
            }
            parser.cursor.end()
        })?;
        let (words, dwords) = parser.finish();
        let encoded = Encoded { dialect: *self, form, second, caveat: parser.caveat, words, dwords, added_suffix: "" };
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
        let name = SUFFIXES.iter().find_map(|suffix| written.strip_suffix(suffix)).unwrap_or(written);
        let suffix = &written[name.len()..];
        let encodings = db().amd.spellings(name);
        let here = || encodings.iter().filter(|row| row.targets.contains(self.target)).map(Spelling::encoding);
        let same_format = |format: &str| partner.is_none_or(|partner| partner.encoding().layout().format == format);
        let suited = here().filter(|encoding| {
            takes_suffix(&encoding.layout().format, suffix) && same_format(&encoding.layout().format)
        });

        let start = parser.clone();
        let mut best: Option<Problem> = None;
        for form in suited.flat_map(|encoding| encoding.forms()) {
            let signature = form.signature();
            if !signature.encodes || signature.half.as_ref() != half.as_ref() || !self.has(form) {
                continue;
            }
            match parser.form(form).and_then(|()| rest(parser, form)) {
                Ok(()) => return Ok(form),
                Err(problem) if best.as_ref().is_none_or(|best| problem.rank() > best.rank()) => best = Some(problem),
                Err(_) => {}
            }
            parser.clone_from(&start);
        }
        Err(best.unwrap_or_else(|| {
            let mut forms = here().flat_map(|encoding| encoding.forms()).peekable();
            let reason = match forms.peek().map(|form| form.signature().half.is_some()) {
                None => Reason::NoSuchName(encodings.iter().map(|row| *row.targets).collect::<TargetSet>()),
                Some(true) if half.is_none() => Reason::Said("a dual instruction has two halves, joined by `::`"),
                Some(false) if half.is_some() => Reason::Said("only v_dual instructions can be joined by `::`"),
                Some(_) if !forms.any(|form| self.has(form)) => Reason::Said("this wave size has no such instruction"),
                Some(true) => Reason::Said("it cannot be this half of the pair"),
                Some(false) => Reason::Said("it has no encoding with that suffix here"),
            };
            Problem { place, reason }
        }))
    }
}

fn takes_suffix(format: &str, suffix: &str) -> bool {
    let long = format.starts_with("VOP3");
    let (dpp, sdwa) = (format.contains("+DPP"), format.ends_with("+SDWA"));
    match suffix {
        "" => true,
        "_e32" => !long && !dpp && !sdwa,
        "_e64" => long,
        "_dpp" => dpp,
        "_e64_dpp" => long && dpp,
        _ => sdwa,
    }
}
