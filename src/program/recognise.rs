//! Tells instructions from the prose, the logs and the C++ around them.

use super::layout::{Parts, first_name, first_word, is_in_name, is_register, rewritten};
use super::names::{Meanings, meanings_of};
use crate::amd;
use crate::db::lines::Feature;
use crate::db::opcode::{self, missing_feature};
use crate::db::{EntryId, Isa, db};
use crate::nvidia::line::is_operand;
use std::borrow::Cow;

/// The lines over which a PTX statement is followed.
const LONGEST_STATEMENT: usize = 320;

/// What is known of a line besides its code.
#[derive(Clone, Copy, Default)]
pub(super) struct Surroundings {
    /// It has an address or control bits, as only a tool's output has.
    pub is_listed: bool,
    /// It is the whole text.
    pub is_alone: bool,
    /// It is a part of a template of inline assembly.
    pub is_inline: bool,
    /// The text around it is C++.
    pub is_host_code: bool,
    pub has_amd: bool,
    pub has_ptx: bool,
    /// It is in a module of PTX, and no statement goes on into it from above.
    pub starts_ptx: bool,
}

/// An instruction as it is written, with its guard and without its comment.
pub(super) struct Found {
    pub text: String,
    pub isa: Isa,
    /// Empty if it only looks like an instruction.
    pub meanings: Meanings,
    /// What `ptxas` misses, if the text is its complaint.
    pub feature: Option<&'static Feature>,
    /// A semicolon ends it.
    pub is_ended: bool,
}

pub(super) struct Recogniser {
    pub around: Surroundings,
}

impl Recogniser {
    /// The instructions in a line's code. A PTX statement can go on in the lines that follow.
    pub fn find<'a>(&self, code: &str, following: impl Iterator<Item = &'a str>) -> Vec<Found> {
        if code.is_empty() || code.starts_with([';', '#']) || (code.starts_with('.') && !code.ends_with([';', '}'])) {
            return Vec::new();
        }
        if let Some(found) = self.known_amd(code) {
            return vec![found];
        }
        let found = self.nvidia(code, following);
        if !found.is_empty() {
            return found;
        }
        let quoted = || self.known_amd(&rewritten(code)?);
        Vec::from_iter(
            self.unknown_amd(code).or_else(quoted).or_else(|| self.complaint(code)).or_else(|| self.spliced(code)),
        )
    }

    fn found(&self, text: &str, mnemonic: &str, isa: Isa) -> Found {
        Found { text: text.into(), isa, meanings: meanings_of(mnemonic, isa), feature: None, is_ended: false }
    }

    fn known_amd(&self, code: &str) -> Option<Found> {
        let (text, mnemonic, operands) = amd_parts(code)?;
        // An export has the only mnemonic that prose can start with too.
        let is_word = !mnemonic.contains('_') && operands.matches(',').count() < 3;
        Some(self.found(text, mnemonic, Isa::Amdgpu)).filter(|found| !is_word && !found.meanings.is_empty())
    }

    /// A misspelt or a newer instruction, or a macro from another file.
    fn unknown_amd(&self, code: &str) -> Option<Found> {
        let (text, mnemonic, operands) = amd_parts(code)?;
        let around = self.around;
        if around.is_host_code && !around.is_inline {
            return None;
        }
        let is_list = operands.contains(',') && operands.split(',').all(|operand| !operand.trim().contains(' '));
        let is_macro = mnemonic.contains('\\') || (mnemonic.contains('_') && (is_list || around.is_inline));
        let is_code = amd::starts_like_mnemonic(mnemonic) || (around.has_amd && (is_register(operands) || is_macro));
        is_code.then(|| self.found(text, mnemonic, Isa::Amdgpu))
    }

    /// Inline assembly whose name the preprocessor completes.
    fn spliced(&self, code: &str) -> Option<Found> {
        let name = code.split_ascii_whitespace().find(|word| !word.starts_with('@'))?;
        let isa = if self.around.has_amd && !code.trim_end().ends_with(';') { Isa::Amdgpu } else { Isa::Ptx };
        (self.around.is_inline && name.contains('\\')).then(|| self.found(code.trim_end_matches([';', ' ']), "", isa))
    }

    /// Whether a line that is no known instruction, label or directive would be code to an assembler, and not prose.
    pub fn is_stray(&self, code: &str) -> bool {
        let text = amd::statement(code);
        let (name, rest) = first_name(text);
        let mut words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        match name.as_bytes() {
            _ if text.starts_with('#') || text.starts_with("/*") => false,
            [b'.', ..] => {
                amd::starts_like_mnemonic(&name[1..])
                    || rest.split(',').filter(|operand| is_register(operand.trim_ascii())).count() > 1
            }
            [first, ..] if !first.is_ascii_digit() && (rest.is_empty() || rest.starts_with('(')) => {
                !name.ends_with('.')
            }
            _ => words.any(|word| word.contains('_') && !meanings_of(word, Isa::Amdgpu).is_empty()),
        }
    }

    fn nvidia<'a>(&self, code: &str, following: impl Iterator<Item = &'a str>) -> Vec<Found> {
        if self.around.is_host_code && !self.around.is_inline {
            return Vec::new();
        }
        let mut code = without_comments(code);
        if !code.trim_end().ends_with([';', '}']) || (code.contains('{') && !code.contains(';')) {
            code += &self.rest_of_ptx(code.rsplit(';').next().unwrap_or_default(), following).unwrap_or_default();
        }
        let pieces = code.split_inclusive(';').filter_map(|piece| {
            // The first statement of a body may share the line of its `.entry`.
            let body = if piece.trim_start().starts_with('.') { piece.split_once('{')?.1 } else { piece };
            Some(Parts::of(body).code).filter(|code| !code.is_empty() && !code.starts_with('.'))
        });
        let read = |piece| {
            let respaced = || self.nvidia_statement(&with_usual_spaces(piece));
            self.nvidia_statement(&with_modifiers_joined(piece)).or_else(|| self.around.starts_ptx.then(respaced)?)
        };
        let pieces: Vec<_> = pieces.map(|piece| (piece, read(piece))).collect();
        let isa = match &pieces[..] {
            [(_, Some(first)), ..] => Some(first.isa),
            // A slip at the start of a line must not hide the instructions after it.
            [(first, None), later @ ..] if nvidia_parts(first).is_some_and(|(.., operands)| !is_prose(operands)) => {
                let mut found = later.iter().filter_map(|(_, found)| found.as_ref());
                found.find(|found| found.is_ended && !found.meanings.is_empty()).map(|found| found.isa)
            }
            _ => None,
        };
        let is_whole = self.around.starts_ptx && code.trim_end().ends_with(';');
        let isa = isa.or(pieces.first().filter(|(first, _)| is_whole && could_be_statement(first)).map(|_| Isa::Ptx));
        let Some(isa) = isa else { return Vec::new() };
        // What a semicolon ends among instructions is meant as one. What follows the last may be a comment.
        let unknown = |piece: &str| {
            let text = piece.strip_suffix(';').map(str::trim_ascii).filter(|text| !text.is_empty())?;
            Some(Found { is_ended: true, ..self.found(text, "", isa) })
        };
        pieces.into_iter().filter_map(|(piece, found)| found.or_else(|| unknown(piece))).collect()
    }

    /// The lines up to the semicolon that an open PTX statement lacks, unless another statement starts before it.
    fn rest_of_ptx<'a>(&self, open: &str, following: impl Iterator<Item = &'a str>) -> Option<String> {
        let starts_statement = |code: &str| {
            nvidia_parts(code).is_some_and(|(_, mnemonic, operands)| {
                !is_prose(operands) && !meanings_of(mnemonic, Isa::Ptx).is_empty()
            })
        };
        if self.around.is_listed || !starts_statement(Parts::of(open).code) {
            return None;
        }
        let mut rest = String::new();
        for line in following.take(LONGEST_STATEMENT) {
            if starts_statement(Parts::of(line).code) || line.len() > 1 << 14 {
                return None;
            }
            let code = without_comments(line);
            rest = rest + " " + code.split_inclusive(';').next().unwrap_or_default().trim();
            if rest.ends_with(';') {
                return Some(rest);
            }
        }
        None
    }

    fn nvidia_statement(&self, piece: &str) -> Option<Found> {
        let around = self.around;
        let (text, mnemonic, operands) = nvidia_parts(piece)?;
        let (is_ended, is_dotted) =
            (piece.trim_end_matches('`').ends_with(';'), mnemonic.trim_end_matches('.').contains('.'));
        let is_upper = mnemonic.starts_with(char::is_uppercase);
        let is_ptx = operands.contains('%') || around.is_inline || (!around.is_listed && (around.has_ptx || !is_upper));
        let found = self.found(text, mnemonic, if is_ptx { Isa::Ptx } else { Isa::Sass });

        let operands = opcode::operands(operands);
        let has_operand = operands.iter().any(|operand| is_operand(operand));
        let is_code = if found.meanings.is_empty() && is_ptx {
            let starts_name = || EntryId::starting_with(&format!("{mnemonic}.")).any(|id| id.key().isa == Isa::Ptx);
            is_ended
                && (around.has_ptx || around.is_inline)
                && (is_dotted || (!around.is_inline && (has_operand || starts_name())))
        } else if found.meanings.is_empty() {
            is_upper && [is_ended, around.is_listed, has_operand].into_iter().filter(|&holds| holds).count() > 1
        } else if around.is_inline {
            // The host's own assembly has `mov` and `add` too.
            is_dotted || text.starts_with('@') || (is_ended && !has_operand)
        } else {
            let is_name = || EntryId::named(&mnemonic.to_lowercase()).next().is_some() && operands.is_empty();
            let is_dotted_code = is_dotted && (operands.len() > 1 || around.has_ptx || (around.is_alone && !is_name()));
            is_ended || around.is_listed || text.starts_with('@') || has_operand || is_dotted_code
        };
        (is_code && !operands.iter().copied().any(is_prose)).then_some(Found { is_ended, ..found })
    }

    /// A message in which `ptxas` misses a feature or an instruction.
    fn complaint(&self, code: &str) -> Option<Found> {
        let name = missing_feature(code)?;
        let features = &db().lines.features;
        match features.binary_search_by(|feature| feature.name.as_str().cmp(name)) {
            Ok(index) => Some(Found { feature: Some(&features[index]), ..self.found(code, "", Isa::Ptx) }),
            Err(_) => Some(self.found(name, name, Isa::Ptx)).filter(|found| !found.meanings.is_empty()),
        }
    }
}

/// The text, the mnemonic and the operands of a line that has the form of AMD's assembly.
fn amd_parts(code: &str) -> Option<(&str, &str, &str)> {
    let text = amd::statement(code).trim_end_matches('`');
    let (mnemonic, operands) = first_word(text);
    let is_built = mnemonic.contains('\\');
    let is_name = mnemonic.bytes().all(|byte| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\') || (is_built && matches!(byte, b'(' | b')' | b'@'))
    });
    (is_name && !mnemonic.is_empty() && !is_assignment(operands)).then_some((text, mnemonic, operands))
}

/// The text, the opcode and the operands of a statement that has the form of SASS or PTX.
fn nvidia_parts(piece: &str) -> Option<(&str, &str, &str)> {
    let mut text = piece.trim_end_matches([';', ' ', '\t', '`']);
    if !text.contains('{') {
        // A brace closes a pair that is issued together.
        text = text.trim_end_matches(['}', ' ', '\t']);
    }
    let body = if text.starts_with('@') { first_word(text).1 } else { text };
    let (mnemonic, rest) = body.split_at(body.bytes().take_while(|&byte| is_in_name(byte) || byte == b':').count());
    let is_apart =
        rest.is_empty() || rest.starts_with([' ', '\t']) || (mnemonic.contains('.') && rest.starts_with(['{', '[']));
    let operands = rest.trim_ascii_start();
    let is_opcode = mnemonic.starts_with(|first: char| first.is_ascii_alphabetic()) && !mnemonic.ends_with(':');
    (is_opcode && is_apart && !is_assignment(operands)).then_some((text, mnemonic, operands))
}

/// PTX may have spaces between the modifiers of an opcode, as in `ld.param .u64`.
fn with_modifiers_joined(piece: &str) -> Cow<'_, str> {
    let body = if piece.starts_with('@') { first_word(piece).1 } else { piece };
    let (opcode, rest) = first_word(body);
    let is_modifier = |word: &&str| {
        word.strip_prefix('.').is_some_and(|rest| {
            rest.contains(char::is_alphabetic) && word.trim_end_matches(';').parse::<f64>().is_err()
        })
    };
    let modifiers: Vec<_> =
        rest.split_ascii_whitespace().take_while(|word| is_modifier(word) && !word.contains(',')).collect();
    if modifiers.is_empty() || !opcode.starts_with(char::is_lowercase) {
        return piece.into();
    }
    let operands = modifiers.iter().fold(rest, |rest, _| first_word(rest).1);
    format!("{}{opcode}{} {operands}", &piece[..piece.len() - body.len()], modifiers.concat())
        .trim_end()
        .to_owned()
        .into()
}

/// PTX takes a label that starts with `%`, spaces in a guard, and none after an opcode.
fn with_usual_spaces(piece: &str) -> String {
    let (first, rest) = first_word(piece);
    let piece = if first.starts_with('%') && first.ends_with(':') { rest } else { piece };
    let (signs, rest) = piece.split_at(piece.len() - piece.trim_start_matches(['@', '!', ' ', '\t']).len());
    let (guard, body) = if signs.is_empty() { ("", rest) } else { first_word(rest) };
    let (opcode, operands) = body.split_at(body.bytes().take_while(|&byte| is_in_name(byte) || byte == b':').count());
    format!("{}{guard} {opcode} {}", signs.replace([' ', '\t'], ""), operands.trim_start()).trim().into()
}

/// It is neither a directive with a label, nor the rest of a list in braces.
fn could_be_statement(piece: &str) -> bool {
    let is_labelled = piece.split_once(':').is_some_and(|(_, rest)| rest.trim_start().starts_with('.'));
    piece.starts_with(|first: char| first.is_alphabetic() || "@%_".contains(first))
        && !piece.contains('}')
        && !is_labelled
}

fn is_prose(operand: &str) -> bool {
    operand.contains(' ') && operand.chars().all(|letter| letter.is_alphabetic() || " .'".contains(letter))
}

/// Whether the text after a name makes it a variable or a key.
fn is_assignment(rest: &str) -> bool {
    matches!(
        rest.as_bytes(),
        [b'=' | b',', ..] | [b':', b' ', ..] | [b'+' | b'-' | b'*' | b'/' | b'|' | b'&', b'=', ..]
    )
}

pub(super) fn without_comments(code: &str) -> String {
    let mut code = code.to_owned();
    for (open, close) in [("/*", "*/"), ("(*", "*)")] {
        if let Some((start, rest)) = code.split_once(open) {
            let kept = rest.split(open).map(|part| part.split_once(close).map_or("", |(_, after)| after));
            code = kept.fold(start.into(), |all: String, after| all + " " + after);
        }
    }
    code.truncate(code.find("//").unwrap_or(code.len()));
    code
}
