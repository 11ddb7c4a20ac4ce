//! One line of assembly to machine code.

use super::syntax::{Cursor, Parser, Problem, Reason};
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

const SUFFIXES: [&str; 5] = ["_e64_dpp", "_e32", "_e64", "_dpp", "_sdwa"];

/// A line without the comment at its end.
pub fn statement(line: &str) -> &str {
    let bytes = line.as_bytes();
    let starts_comment = |&at: &usize| bytes[at] != b'/' || bytes.get(at + 1) == Some(&b'/');
    let comment = memchr::memchr3_iter(b';', b'/', b'#', bytes).find(starts_comment);
    line[..comment.unwrap_or(line.len())].trim_end()
}

impl Dialect {
    /// Takes one instruction, in any case, with or without a comment.
    pub fn encode(&self, line: &str) -> Result<Encoded, Refusal> {
        let text = statement(line).to_ascii_lowercase();
        self.assemble(&text).map_err(|problem| {
            let place = problem.place.start.min(text.len())..problem.place.end.min(text.len());
            Refusal { message: problem.reason.describe(self, &line[place.clone()]), place }
        })
    }

    fn assemble(&self, text: &str) -> Result<Encoded, Problem> {
        let mut parser = Parser::new(self, Cursor::new(text));
        let is_dual = text.contains("::");
        let mut second = None;
        let form = self.first_that_fits(&mut parser, is_dual.then_some(Half::X), None, |parser, form| {
            if parser.cursor.eat("::") {
                second = Some(self.first_that_fits(parser, Some(Half::Y), Some(form), |parser, other| {
                    parser.check_dual_banks([form, other])
                })?);
            }
            parser.cursor.end()
        })?;
        let caveat = parser.caveat;
        let (words, dwords) = parser.finish();
        Ok(Encoded { dialect: *self, form, second, caveat, words, dwords, added_suffix: "" })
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
