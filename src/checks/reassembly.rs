//! Assembles a line of AMD's for another target, and says what has changed.

use super::finding::{Finding, Impact};
use super::fix::Fix;
use super::porting::{Examined, PortCheck};
use super::undefined::undefined_name;
use crate::amd::{Dialect, Encoded, Options, Unresolved, Wave, dialects};
use crate::compare::{Fate, Port};
use crate::db::operand::{Operand, Syntax};
use crate::db::{EntryId, TargetId, TargetSet};
use crate::program::{Item, Meaning, Program, Statement, StatementKind};
use std::borrow::Cow;

impl PortCheck {
    pub(super) fn amd(&self, program: &Program, statement: &Statement, own: TargetSet, target: TargetId) -> Examined {
        let as_read = program.item(statement, if self.to.is_none() { target.into() } else { own });
        let (text, before) = source(program, statement, &as_read);
        let has_wave = |wave: &Wave| dialects(target, Options::default()).any(|dialect| dialect.wave == *wave);
        let wave =
            self.options.wave.or_else(|| wave_of(program, statement, &text, before.as_ref()?, own).filter(has_wave));
        let true16 = self.options.true16.or_else(|| syntax_for(program, target, before.as_ref()?, own));
        let assemble = |true16| program.assemble(statement.line, &text, target, Some(Options { wave, true16 }));
        let is_wanted = |dialect: Dialect| dialects(target, Options { wave, true16 }).any(|wanted| wanted == dialect);
        let item = match &as_read {
            Item::Assembled(assembled, _) if self.to.is_none() && is_wanted(assembled.encoded.dialect) => as_read,
            _ => assemble(true16),
        };
        let ports = statement.operations().flat_map(|(_, meanings)| ports(meanings, own, target));
        let finding = match &item {
            Item::Refused { refusal, .. } => {
                let mnemonic = text.split_whitespace().next().unwrap_or_default();
                let edit = refusal.edit.clone().filter(|_| text == statement.text);
                let (reason, edit) = match true16.and_then(|true16| respelled(&assemble(Some(!true16)), true16)) {
                    Some((reason, line)) => (reason, line.map(|line| (0..statement.text.len(), line))),
                    None => (refusal.to_string(), edit),
                };
                let reason = format!("{mnemonic} is refused on {}: {reason}", target.name());
                let is_spelled = statement
                    .operations()
                    .all(|(_, meanings)| meanings.iter().any(|meaning| meaning.targets.contains(target)));
                let ports: Vec<_> = ports.map(|(port, _)| port).collect();
                let renamed = ports.iter().find_map(|&port| renaming(port, statement)).filter(|_| !is_spelled);
                let fix = renamed.or(edit.map(|(place, with)| Fix::replace(place, with)));
                Some(Finding { fixes: Vec::from_iter(fix), ..refused(reason, ports.into_iter(), is_spelled) })
            }
            _ => {
                let changed = before
                    .as_ref()
                    .zip(item.encoded())
                    .and_then(|(before, after)| changed_operand(before, after, &item));
                let caution = item.caution().filter(|_| self.to.is_some() || statement.words.is_empty());
                let caution = caution.map(|caution| Finding::new(Impact::Redefined, caution));
                ports
                    .filter_map(|(port, meaning)| taken(port, meaning, statement, &item))
                    .chain(changed)
                    .chain(caution)
                    .chain(statement.words.is_empty().then(|| undefined_name(program, statement, &item)).flatten())
                    .min()
            }
        };
        Examined { finding, is_partial: item.open().iter().any(|(_, kind)| *kind != Unresolved::Label) }
    }
}

/// The text to assemble, and what it is on the program's own targets.
fn source<'a>(program: &Program, statement: &'a Statement, item: &Item) -> (Cow<'a, str>, Option<Encoded>) {
    let before = item.encoded().copied().filter(|_| item.open().is_empty());
    // The words beside another assembler's syntax give LLVM's text.
    let is_foreign = |encoded: &Encoded| {
        let is_assembly = matches!((statement.kind, item), (StatementKind::Assembly, Item::Decoded(_)));
        let is_refused = || !program.assemble(statement.line, &statement.text, encoded.dialect.target, None).is_valid();
        is_assembly && is_refused() && statement.names_only(&encoded.text())
    };
    (before.filter(is_foreign).map_or(statement.text.as_str().into(), |encoded| encoded.text().into()), before)
}

/// The wave size of a line, unless it is valid in both and the program does not say.
fn wave_of(program: &Program, statement: &Statement, text: &str, before: &Encoded, own: TargetSet) -> Option<Wave> {
    let Encoded { dialect, .. } = before;
    let other = if dialect.wave == Wave::W32 { Wave::W64 } else { Wave::W32 };
    let stated = program.options_at(statement.line).wave;
    let in_other =
        || program.assemble(statement.line, text, dialect.target, Some(Options { wave: Some(other), true16: None }));
    let has_other = dialects(dialect.target, Options::default()).any(|dialect| dialect.wave == other);
    let is_open =
        || own.len() > 1 || has_other && in_other().encoded().is_some_and(|encoded| encoded.dialect.wave == other);
    stated.or_else(|| (!is_open()).then_some(dialect.wave))
}

/// Whether the assembler wants true16 syntax. A file that names no half of a register may be in either on its own GPU,
/// and so it may elsewhere if a line shows that it is not assembled with the default.
fn syntax_for(program: &Program, target: TargetId, before: &Encoded, own: TargetSet) -> Option<bool> {
    if program.names_halves() {
        return Some(true);
    }
    let by_default = |target| dialects(target, Options::default()).next().is_some_and(|dialect| dialect.true16);
    (!own.contains(target) && before.dialect.true16 == by_default(before.dialect.target)).then(|| by_default(target))
}

/// Why a line that is valid only in the other 16-bit syntax is refused, and the line in this one.
fn respelled(in_other: &Item, true16: bool) -> Option<(String, Option<String>)> {
    let Encoded { dialect, .. } = in_other.encoded()?;
    let wanted = Dialect::new(dialect.target, Options { wave: Some(dialect.wave), true16: Some(true16) });
    let line = wanted.decode(in_other.words()).ok().map(|encoded| encoded.text());
    let advice = line.as_ref().map(|line| format!("write `{line}`, or "));
    let (syntax, sign, switch) = if true16 { ("names", '-', "off") } else { ("does not name", '+', "on") };
    let reason = format!(
        "its assembler {syntax} the half of a VGPR; {}assemble with -mattr={sign}real-true16 and check with --true16 {switch}",
        advice.unwrap_or_default()
    );
    Some((reason, line))
}

/// Puts an operation's name on the other target in place of its own.
fn renaming(port: Port, statement: &Statement) -> Option<Fix> {
    let (old, new) = (&port.entry.get().name, &port.equivalent().filter(|&other| other != port.entry)?.get().name);
    let start = statement.text.to_ascii_lowercase().find(old.as_str())?;
    Some(Fix::replace(start..start + old.len(), new.as_str()))
}

/// What becomes of each thing that a mnemonic can have meant, with that meaning if it is one of several. Most have
/// one meaning, which stays, and for those it is empty.
fn ports(meanings: &[Meaning], own: TargetSet, target: TargetId) -> Vec<(Port, Option<Meaning>)> {
    if matches!(meanings, [only] if only.entry.key().targets.contains(target)) {
        return Vec::new();
    }
    let mut meant = Meaning::distinct(meanings, own);
    if own.contains(target) && meanings.iter().any(|meaning| meaning.targets.contains(target)) {
        // It may be written for this very target or be ported from an earlier one, but hardly from a later one.
        meant.retain(|meaning| meaning.targets.iter().any(|other| other <= target));
    }
    let is_doubtful = meant.len() > 1 || (own.len() > 1 && own.contains(target));
    meant
        .into_iter()
        .map(|meaning| (Port::new(meaning.entry, TargetSet::from(target).into()), is_doubtful.then_some(meaning)))
        .collect()
}

/// The finding for a line that the assembler refuses.
fn refused(reason: String, ports: impl Iterator<Item = Port>, is_spelled: bool) -> Finding {
    let changed = ports.filter(|port| port.fate != Fate::Same).min_by_key(|port| port.fate != Fate::Missing);
    match changed {
        Some(port) if port.fate == Fate::Missing && !is_spelled => Finding::new(Impact::Missing, port.to_string()),
        Some(port) if !is_spelled => Finding::new(Impact::Refused, format!("{port}, and the old name is refused")),
        Some(port) if !matches!(port.fate, Fate::Renamed(_)) => {
            Finding::new(Impact::Refused, format!("{reason}. {port}"))
        }
        _ => Finding::new(Impact::Refused, reason),
    }
}

/// The finding for a line that the assembler takes.
fn taken(port: Port, meaning: Option<Meaning>, statement: &Statement, item: &Item) -> Option<Finding> {
    let is_own_name = |entry: EntryId| {
        statement
            .operations()
            .any(|(_, meanings)| meanings.iter().any(|meaning| meaning.entry == entry && meaning.is_native))
    };
    let name = &port.entry.get().name;
    let (impact, message) = match port.fate {
        Fate::Same => return None,
        // It is written in the other target's spelling already.
        Fate::Renamed(other) if is_own_name(other) => return None,
        Fate::Renamed(_) => {
            let fixes = Vec::from_iter(renaming(port, statement));
            return Some(Finding { fixes, ..Finding::new(Impact::Renamed, port.to_string()) });
        }
        Fate::Redefined { .. } => (Impact::Redefined, port.to_string()),
        Fate::Missing => {
            let advice = port.advice().map(|advice| format!("; {advice}")).unwrap_or_default();
            (Impact::Redefined, format!("{name} is taken for {} on {}{advice}", item.entry()?.get().name, port.to))
        }
    };
    let doubt = meaning.map(|meaning| format!(" (this applies if it was written for {})", meaning.targets));
    Some(Finding::new(impact, message + &doubt.unwrap_or_default()))
}

/// An operand that is written alike and means something else: a bare number for a packed immediate, or a modifier
/// that the assembler now stores otherwise or drops.
fn changed_operand(before: &Encoded, after: &Encoded, item: &Item) -> Option<Finding> {
    let Item::Assembled(assembled, line) = item else { return None };
    let target = after.dialect.target.name();
    if let Some(caveat) = after.caveat {
        return Some(Finding::new(Impact::Redefined, format!("{} on {target}: {caveat}", after.form.encoding().name)));
    }
    let is_packed = |operand: &Operand| {
        matches!(
            operand.syntax,
            Syntax::Counters(_)
                | Syntax::HardwareRegister
                | Syntax::Message { .. }
                | Syntax::BufferFormat { .. }
                | Syntax::Number(_)
        )
    };
    let is_unchanged = before.dialect == after.dialect && before.words() == after.words();
    if is_unchanged || !after.form.signature().operands.iter().any(|operand| is_packed(operand)) {
        return None;
    }
    let ((old_text, old), (new_text, new)) = (before.pieces(), after.pieces());
    new.iter().zip(&assembled.places).find_map(|(piece, place)| {
        let written = &line[place.clone()];
        let is_bare = written.rsplit(':').next()?.starts_with(|first: char| first.is_ascii_digit());
        let same = old
            .iter()
            .find(|other| other.operand.name == piece.operand.name)
            .filter(|_| is_bare && is_packed(piece.operand))?;
        let [was, is] = [&old_text[same.place.clone()], &new_text[piece.place.clone()]]
            .map(|text| if text.is_empty() { "nothing" } else { text });
        let is_zero_left_out =
            written.ends_with(":0") && [was, is].iter().all(|text| *text == "nothing" || text.ends_with(":0"));
        let message = format!("`{written}` means {is} on {target}, and {was} on {}", before.dialect.target.name());
        (was != is && !is_zero_left_out).then(|| Finding::new(Impact::Redefined, message))
    })
}
