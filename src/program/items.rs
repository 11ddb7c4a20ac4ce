//! Gives a statement to a target's assembler or decoder.

use super::chunks::FIXUPS;
use super::item::Item;
use super::memo::Memo;
use super::names::Meaning;
use super::statement::{Statement, StatementKind};
use super::{Program, Rows};
use crate::amd::{self, Assembled, Encoded, Options, VgprMsb};
use crate::db::{Isa, TargetId, TargetSet};
use crate::instruction::Instruction;
use crate::nvidia::line::{Need, ParsedLine, Verdict};
use crate::nvidia::ptx::DeclaredName;
use crate::nvidia::sass::{SassPlacement, SassReader};
use std::cell::Cell;
use std::cmp::Reverse;
use std::sync::Arc;

impl Program {
    /// Those of some targets for which a statement is read; or else all for which it is.
    pub fn targets_within(&self, statement: &Statement, within: TargetSet) -> TargetSet {
        let own = self.targets_of(statement).0;
        if own.overlaps(within) { own & within } else { own }
    }

    /// What a statement is on targets that read it alike. Its machine code counts, and not its text.
    pub fn item(&self, statement: &Statement, within: TargetSet) -> Item {
        let (targets, text) = (self.targets_within(statement, within), || statement.text.clone());
        let unread = |reason, is_fault| Item::Unread { text: text(), reason, is_fault };
        let verdict = |needs| Verdict::new(needs, targets.into(), self.ptx_version(statement.line));
        let amd_target = (statement.home(targets) & Isa::Amdgpu.targets()).representative();
        match (statement.kind, amd_target) {
            (StatementKind::MacroCall(line), _) => {
                unread(format!("a call of the macro on line {}, which is not expanded", line + 1), false)
            }
            (StatementKind::Stray, _) => unread("a line among the instructions that is not understood".into(), true),
            (StatementKind::Data, _) => unread("data among the instructions, which is not decoded".into(), false),
            (StatementKind::Complaint(feature), _) => {
                Item::Complaint { text: text(), feature, verdict: verdict(vec![Need::of_feature(feature)]) }
            }
            (_, Some(target)) => self.amd_item(statement, target),
            (_, None) => {
                self.sass_item(statement, targets).unwrap_or_else(|| match self.parsed_line(statement, targets) {
                    Some(line) => {
                        let verdict = line.verdict(targets.into(), self.ptx_version(statement.line));
                        Item::Line(line, verdict)
                    }
                    None => unread("no such instruction is known".into(), true),
                })
            }
        }
    }

    /// Each thing that a statement is on the targets for which it is read: the valid first, then the commonest.
    pub fn items(&self, statement: &Statement) -> Vec<(Item, TargetSet)> {
        let seen = |targets| {
            let item = self.item(statement, targets);
            let operation = item.entry().map(|entry| entry.get().renames.iter().copied().fold(entry, Ord::min));
            (item.is_valid().then(|| (item.words().to_vec(), item.text(), operation)), targets)
        };
        let groups = TargetSet::group(self.classes(statement).into_iter().map(seen));
        let mut items: Vec<_> =
            groups.into_iter().map(|(_, targets)| (self.item(statement, targets), targets)).collect();
        items.sort_by_key(|(item, targets)| (!item.is_valid(), Reverse(targets.len())));
        items
    }

    /// A statement's targets, parted so that those of each part surely read it alike. The latest come first.
    pub(super) fn classes(&self, statement: &Statement) -> Vec<TargetSet> {
        let targets = self.targets_of(statement).0;
        match (&self.rows, statement.isa) {
            (Rows::Text(_), Isa::Amdgpu) => targets.iter().rev().map(TargetSet::from).collect(),
            (Rows::Text(_), _) if !statement.words.is_empty() => {
                SassReader::all(targets).map(|reader| reader.targets & targets).collect()
            }
            _ => vec![targets],
        }
    }

    /// A statement's operands and effects. Its text counts where that can be read, since only it has the labels.
    pub fn instruction(&self, statement: &Statement) -> Option<Instruction> {
        let (targets, msb) = (self.targets_of(statement).0, self.msb_at(statement.line));
        let target = (statement.home(targets) & Isa::Amdgpu.targets()).representative();
        let written =
            target.filter(|_| matches!(statement.kind, StatementKind::Assembly) && !statement.words.is_empty());
        let written =
            written.and_then(|target| self.assemble(statement.line, &statement.text, target, None).instruction(msb));
        match written {
            Some(instruction) => Some(Instruction { words: statement.words.clone(), ..instruction }),
            None => self.item(statement, targets).instruction(msb),
        }
    }

    /// Assembles a text with the symbols of a line. Without `options`, they are those of the line's kernel.
    pub fn assemble(&self, line: usize, text: &str, target: TargetId, options: Option<Options>) -> Item {
        type WithText = (Arc<Assembled>, Arc<str>);
        thread_local!(static KNOWN: Memo<(u8, Options), Arc<str>, WithText> = Memo::new());
        let options = options.unwrap_or_else(|| self.options_at(line));
        let setting = (target.0, options);
        if let Some((assembled, text)) = KNOWN.with(|known| known.recall(setting, text)) {
            return Item::Assembled(assembled, text);
        }
        let has_asked = Cell::new(false);
        let symbols = |name: &str| {
            has_asked.set(true);
            self.outline.symbols.value_at(line, name)
        };
        match amd::first_taking(amd::dialects(target, options), |dialect| dialect.assemble(text, &symbols)) {
            Ok(assembled) => {
                let (assembled, text) = (Arc::new(assembled), Arc::<str>::from(text));
                // A symbol may have another value on another line.
                if !has_asked.get() {
                    KNOWN.with(|known| known.keep(setting, text.clone(), (assembled.clone(), text.clone())));
                }
                Item::Assembled(assembled, text)
            }
            Err((dialect, refusal)) => Item::Refused { dialect, line: text.into(), refusal },
        }
    }

    pub fn ptx_version(&self, line: usize) -> Option<u32> {
        self.outline.ptx_version.at(line).map(|version| version.1)
    }

    /// What a text of PTX declares a name to be in the function that has a line.
    pub fn declared_at(&self, line: usize, name: &str) -> Option<DeclaredName> {
        self.outline.ptx_names.get(line, name).filter(|_| self.knows_names_at(line))
    }

    /// The preprocessor may declare anything in inline assembly.
    fn knows_names_at(&self, line: usize) -> bool {
        !self.outline.is_host_code && line < self.outline.surveyed
    }

    /// A statement of SASS or PTX, taken apart.
    pub fn parsed_line(&self, statement: &Statement, targets: TargetSet) -> Option<ParsedLine> {
        if statement.isa == Isa::Amdgpu {
            return None;
        }
        let entry = statement.entries(targets).next().flatten()?;
        if statement.isa == Isa::Ptx {
            let is_in_body =
                self.knows_names_at(statement.line) && self.outline.ptx_names.function_at(statement.line) > 0;
            let declared = |name: &str| self.declared_at(statement.line, name);
            return Some(ParsedLine::new(entry, &statement.text).checked(statement.is_ended, is_in_body, &declared));
        }
        let placement =
            SassPlacement { address: statement.address.unwrap_or(0), control: statement.control, descriptor: None };
        Some(ParsedLine { placement, ..ParsedLine::new(entry, statement.text.trim_end_matches(" ...")).on(targets) })
    }

    /// The top bits of VGPR numbers on a line. They are followed down the listing, and not along branches.
    pub(super) fn msb_at(&self, line: usize) -> VgprMsb {
        self.outline.msb_at(line)
    }

    /// Says which VGPRs a statement uses, if a line above has given them other top bits than its text shows.
    pub fn extended_registers(&self, statement: &Statement) -> Option<String> {
        let (line, _) = self.outline.msb.at(statement.line).filter(|(_, msb)| *msb != VgprMsb::default())?;
        let instruction = self.instruction(statement)?;
        let is_extended = instruction.registers().any(|registers| registers.numbers.start > 255);
        let vectors = instruction.registers().filter(|registers| registers.file == "v").map(ToString::to_string);
        is_extended.then(|| {
            format!("uses {}, with the top bits that line {line} sets", vectors.collect::<Vec<_>>().join(", "))
        })
    }

    /// What the lines around a statement add to its item.
    pub fn remarks(&self, statement: &Statement, item: &Item, within: TargetSet) -> Vec<String> {
        let targets = self.targets_within(statement, within);
        let distinct = statement.operations().map(|(_, meanings)| Meaning::distinct(meanings, targets));
        let meanings = distinct.filter(|distinct| distinct.len() > 1).flatten();
        let mut remarks: Vec<_> =
            meanings.map(|meaning| format!("on {}: {}", meaning.targets, meaning.entry.get().summary)).collect();
        let disagrees = match (statement.kind, item) {
            (StatementKind::Assembly, Item::Decoded(encoded)) => {
                let written = self.assemble(statement.line, &statement.text, encoded.dialect.target, None);
                let is_other = written.words().len() == encoded.words().len() && written.text() != encoded.text();
                !spells(statement, encoded)
                    || is_other
                    || (!written.is_valid() && !statement.names_only(&encoded.text()))
            }
            (StatementKind::Assembly, Item::Sass(read, _)) => {
                read.entry().is_some_and(|entry| Some(entry) != statement.entry)
            }
            _ => false,
        };
        remarks.extend(
            disagrees
                .then(|| format!("the line says `{}`, which is not what its bits are on {targets}", statement.text)),
        );
        remarks.extend((statement.has_fixups && item.open().is_empty()).then(|| FIXUPS.into()));
        if statement.words.is_empty() {
            remarks.extend(statement.control.map(|control| format!("control: {}", control.as_column())));
        }
        remarks.extend(self.extended_registers(statement).into_iter().chain(item.caution()));
        if let Item::Line(line, _) = item {
            remarks.extend(line.ptx.doubt.clone());
        }
        remarks.extend(self.code_note(statement));
        remarks
    }

    /// What a statement's machine code is, whatever its text says. `None` if it has none.
    pub fn decoded(&self, statement: &Statement, within: TargetSet) -> Option<Item> {
        match (!statement.words.is_empty()).then(|| self.item(statement, within))? {
            Item::Assembled(..) if !statement.has_fixups => None,
            Item::Assembled(assembled, _) => {
                let result = assembled.encoded.dialect.decode(&statement.words);
                Some(result.map_or_else(|invalid| Item::Invalid(invalid, statement.words.clone()), Item::Decoded))
            }
            item => Some(item),
        }
    }

    /// Whether the words beside the text can be decoded without it: the surveyed ones are AMD's machine code and no
    /// comments, and only the text could show another wave size.
    pub fn can_stream(&self, target: TargetId) -> bool {
        let statements = (0..self.surveyed_lines()).flat_map(|line| self.statements(line));
        let mut coded =
            statements.filter(|statement| statement.isa == Isa::Amdgpu && !statement.words.is_empty()).peekable();
        amd::default_of_two_waves(target, self.options).is_none()
            && coded.peek().is_some()
            && coded.all(|statement| self.decoded(&statement, target.into()).is_some())
    }

    fn amd_item(&self, statement: &Statement, target: TargetId) -> Item {
        let written = || self.assemble(statement.line, &statement.text, target, None);
        if statement.words.is_empty() {
            return written();
        }
        let is_assembly = matches!(statement.kind, StatementKind::Assembly);
        let words = if is_assembly { statement.words.clone() } else { self.words_from(statement.line) };
        let dialects = amd::dialects(target, self.options_at(statement.line));
        // The text beside the words shows their wave size.
        let decoded = dialects.clone().filter_map(|dialect| dialect.decode(&words).ok());
        let as_written =
            decoded.take_while(|_| is_assembly).find(|encoded| encoded.text().eq_ignore_ascii_case(&statement.text));
        let result = as_written.map_or_else(|| amd::decode_in(dialects, &words, &mut String::new()), Ok);
        // A number in a comment is no machine code, unless it fits the line or has an address.
        let is_comment =
            is_assembly && statement.address.is_none() && !result.is_ok_and(|encoded| spells(statement, &encoded));
        if let Some(item) = (is_comment || statement.has_fixups).then(written).filter(Item::is_valid) {
            return item;
        }
        match result {
            Ok(encoded) if encoded.words().len() < statement.words.len() => Item::Unread {
                text: statement.text.clone(),
                reason: format!(
                    "on {}, only the first of its words are an instruction: {}",
                    target.name(),
                    encoded.text()
                ),
                is_fault: true,
            },
            Ok(encoded) => Item::Decoded(encoded),
            Err(invalid) => Item::Invalid(invalid, statement.words.clone()),
        }
    }

    /// `None` unless the statement has words.
    fn sass_item(&self, statement: &Statement, targets: TargetSet) -> Option<Item> {
        if let Rows::Code(code) = &self.rows {
            return Some(Item::Sass(code.sass_words(statement.line)?, None));
        }
        let pairs = statement.words.as_chunks().0.iter();
        let quads: Vec<_> = pairs.map(|&[low, high]| u64::from(high) << 32 | u64::from(low)).collect();
        if quads.is_empty() {
            return None;
        }
        let reads = SassReader::all(targets)
            .map(|reader| reader.read(&quads, statement.address.unwrap_or(0), statement.control));
        let read = reads.min_by_key(|read| Reverse((read.entry() == statement.entry, read.weight())))?;
        Some(Item::Sass(read, self.parsed_line(statement, targets)))
    }
}

/// Whether a statement's mnemonic stands for the operation that its words have.
pub(super) fn spells(statement: &Statement, encoded: &Encoded) -> bool {
    let Some(entry) = encoded.entry() else { return false };
    let (_, meanings) = statement.operations().next().unwrap_or_default();
    meanings.iter().any(|meaning| meaning.entry == entry || entry.get().renames.contains(&meaning.entry))
}
