//! What the constant arguments in a call of a builtin mean: each is read as the operand or modifier that it becomes.

use super::meaning::OperandSite;
use super::words::ones;
use super::{Dialect, Words, evaluate};
use crate::db::meaning::ArgumentFill;
use crate::db::operand::Syntax;
use crate::db::{Builtin, Form, opcode};
use crate::english::listed;
use crate::instruction::{LinePiece, PieceKind};

impl Dialect {
    /// Nothing, unless the text has a call with as many arguments as the builtin takes.
    pub fn explain_call(&self, builtin: &'static Builtin, text: &str) -> Vec<LinePiece> {
        let arguments = arguments(builtin, text).unwrap_or_default();
        if arguments.len() != usize::from(builtin.argument_count) {
            return Vec::new();
        }
        let mut site = OperandSite::new(*self, self.form_for(builtin), Words::default());
        let values: Vec<_> = arguments.iter().map(|argument| constant(argument)).collect();
        for fill in builtin.fills.iter() {
            if let (Some(operand), Some(value)) = (site.operand(&fill.subject), values[usize::from(fill.argument)]) {
                site.words.set(&operand.bits, site.words.get(&operand.bits) | fill.moved(value));
            }
        }
        // Modifiers that share a meaning cannot be read while an argument has left one of them open.
        let is_open = |subject: &str| {
            builtin.fills.iter().any(|fill| *fill.subject == subject && values[usize::from(fill.argument)].is_none())
        };
        let piece = |(place, (text, value)): (usize, (&&str, &Option<i64>))| {
            let fills = builtin.fills.iter().filter(|fill| usize::from(fill.argument) == place);
            let fills: Vec<_> = fills.filter(|fill| site.takes(&fill.subject)).collect();
            let value = value.filter(|_| !fills.iter().any(|fill| is_open(&fill.subject)));
            (!fills.is_empty()).then(|| LinePiece::new(PieceKind::Operand, text, site.argument(&fills, value), None))
        };
        arguments.iter().zip(&values).enumerate().filter_map(piece).collect()
    }

    /// Among the forms of what the builtin gives here, the first with the most of what its arguments fill.
    fn form_for(&self, builtin: &'static Builtin) -> Option<&'static Form> {
        let encodings = builtin.entries(self.target.into()).flat_map(|entry| entry.get().encodings(self.target.into()));
        let filled = |form: &&'static Form| {
            let operands = form.signature().operands();
            operands.filter(|operand| builtin.fills.iter().any(|fill| *fill.subject == operand.name)).count()
        };
        encodings.flat_map(|encoding| encoding.forms()).min_by_key(|form| std::cmp::Reverse(filled(form)))
    }
}

impl OperandSite {
    /// An argument fills an operand of the form, or something that no instruction has.
    fn takes(&self, subject: &str) -> bool {
        self.operand(subject).is_some() || (subject.starts_with("argument:") && self.purpose(subject).is_some())
    }

    fn argument(&self, fills: &[&ArgumentFill], value: Option<i64>) -> String {
        let names: Vec<_> = fills
            .iter()
            .filter(|fill| self.operand(&fill.subject).is_some())
            .map(|fill| format!("`{}`", *fill.subject))
            .collect();
        let label = if names.is_empty() { String::new() } else { format!("{}: ", listed(&names, " and ")) };
        let Some(value) = value else {
            let general =
                if let [fill] = fills { self.setting(&fill.subject, None) } else { "its bits set these".into() };
            return format!("{label}{general}; the value is not known here");
        };
        let (mut readings, mut left) = (Vec::new(), value);
        for fill in fills {
            let stored = self.operand(&fill.subject).filter(|operand| !matches!(operand.syntax, Syntax::Register(_)));
            let own = stored.map_or(value as u32, |operand| self.words.get(&operand.bits));
            let room = stored.map_or(u32::MAX, |operand| operand.bits.mask());
            left &= !(i64::from(room >> fill.to_bit & ones(fill.width)) << fill.from_bit);
            let is_idle = own == 0 && fills.len() > 1 && stored.is_some_and(|operand| operand.syntax == Syntax::Flag);
            let reading = self.setting(&fill.subject, Some(own));
            if !is_idle && !readings.contains(&reading) {
                readings.push(reading);
            }
        }
        if left > 0 {
            readings.push(format!("the bits {left:#x} have no place there"));
        }
        format!("{label}{}", if readings.is_empty() { "none is set".into() } else { readings.join("; ") })
    }
}

impl ArgumentFill {
    fn moved(&self, value: i64) -> u32 {
        (value as u32 >> self.from_bit & ones(self.width)) << self.to_bit
    }
}

/// Those between the brackets that follow the name of the builtin or of its intrinsic.
fn arguments<'a>(builtin: &Builtin, text: &'a str) -> Option<Vec<&'a str>> {
    let mut names = [&builtin.name, &builtin.lowering].into_iter().filter(|name| !name.is_empty());
    let start = names.find_map(|name| text.find(name.as_str()))?;
    let (name, inside) = text[start..].split_once('(')?;
    if name.trim_end().contains(char::is_whitespace) {
        return None;
    }
    let mut depth = 0;
    let end = inside.find(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth < 0
    })?;
    Some(opcode::operands(&inside[..end]))
}

/// A number or a truth value of C or of LLVM's IR, or numbers under `|` and `<<`, which an assembler reads as C does.
fn constant(argument: &str) -> Option<i64> {
    let mut text = argument.trim();
    while let Some((_, rest)) = text.strip_prefix("/*").and_then(|rest| rest.split_once("*/")) {
        text = rest.trim();
    }
    let text = text.split("/*").next()?.trim();
    let is_type = |word: &str| word.strip_prefix('i').is_some_and(|width| width.parse::<u8>().is_ok());
    let text = text.split_once(' ').filter(|(first, _)| is_type(first)).map_or(text, |(_, rest)| rest.trim());
    if let Ok(truth) = text.parse::<bool>() {
        return Some(truth.into());
    }
    let digits = text.replace(['u', 'U', 'l', 'L', '\''], "");
    let is_plain =
        digits.trim_start_matches('-').chars().all(|letter| letter.is_ascii_hexdigit() || "xX|<() ".contains(letter));
    let starts_as_number = text.starts_with(|first: char| first.is_ascii_digit() || "-(".contains(first));
    (is_plain && starts_as_number).then(|| evaluate(&digits, &|_| None))?
}
