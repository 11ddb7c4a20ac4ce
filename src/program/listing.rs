//! The statements of a line of text, with the machine code that is printed around them.

use super::dump::is_dump_line;
use super::layout::{Parts, PrintedCode, first_word};
use super::names::{Meaning, Meanings, directive_called, meanings_of};
use super::outline::Dependent;
use super::recognise::{Found, Recogniser, Surroundings, without_comments};
use super::statement::{Statement, StatementKind};
use super::text::NumberedLines;
use super::{Program, Rows};
use crate::amd::{self, Encoded};
use crate::db::operand::MAX_DWORDS;
use crate::db::{EntryId, Isa, TargetSet};
use crate::nvidia::sass::{Control, ControlNotation};

impl Program {
    pub(super) fn statements_in(&self, lines: &NumberedLines, line: usize) -> Vec<Statement> {
        if self.outline.is_inert(line) {
            return Vec::new();
        }
        match self.outline.tables.at(line).and_then(|(_, table)| table.row(lines.line(line))) {
            Some(row) => self.statements_of(lines, line, &Parts { address: row.address, ..Parts::of(&row.code) }),
            None => self.statements_of(lines, line, &Parts::of(lines.line(line))),
        }
    }

    pub(super) fn statements_of(&self, lines: &NumberedLines, line: usize, parts: &Parts) -> Vec<Statement> {
        match self.outline.dependent.get(&line) {
            Some(Dependent::Continuation) => Vec::new(),
            Some(Dependent::Stray) => unread(line, StatementKind::Stray, parts),
            Some(Dependent::Data) => unread(line, StatementKind::Data, parts),
            Some(Dependent::Inline(code)) => {
                let around = Surroundings {
                    is_inline: true,
                    is_listed: false,
                    starts_ptx: false,
                    ..self.surroundings(lines, line, parts)
                };
                let recogniser = Recogniser { around };
                let statements = code.iter().enumerate().flat_map(|(piece, code)| {
                    let found = recogniser.find(Parts::of(code).code, std::iter::empty());
                    found.into_iter().map(move |found| Statement { piece, ..self.statement(line, found) })
                });
                statements.collect()
            }
            None => self.statements_as(lines, line, parts),
        }
    }

    fn surroundings(&self, lines: &NumberedLines, line: usize, parts: &Parts) -> Surroundings {
        let (outline, has_ptx) = (&self.outline, self.outline.ptx_version.around(line).is_some());
        let may_start_ptx = has_ptx && !outline.is_host_code && parts.address.is_none() && parts.code.contains(';');
        Surroundings {
            is_listed: parts.address.is_some() || parts.control.is_some() || parts.printed.is_some(),
            is_alone: lines.is_whole() && lines.count() == 1,
            is_inline: false,
            is_host_code: outline.is_host_code,
            has_amd: outline.isas.contains(&Isa::Amdgpu) || outline.states_amd_at(line),
            has_ptx,
            starts_ptx: may_start_ptx && follows_whole_ptx(lines, line),
        }
    }

    /// The statements of a line's parts, where the lines above do not decide what it is.
    pub(super) fn statements_as(&self, lines: &NumberedLines, line: usize, parts: &Parts) -> Vec<Statement> {
        let (outline, around) = (&self.outline, self.surroundings(lines, line, parts));
        if let Some(definition) = outline.symbols.macro_line(first_word(parts.code).0).filter(|&above| above < line) {
            return unread(line, StatementKind::MacroCall(definition), parts);
        }
        let found = Recogniser { around }.find(parts.code, lines.lines_from(line + 1));
        // The column of text in a dump can spell an instruction.
        let text = lines.line(line).trim_ascii_start();
        if !found.is_empty()
            && parts.printed.is_none()
            && text.starts_with(char::is_numeric)
            && is_dump_line(lines.line(line))
        {
            return Vec::new();
        }
        if has_amd_words(parts) && !parts.continues() && found.iter().all(|found| found.meanings.is_empty()) {
            return vec![self.words_statement(lines, line, parts)];
        }
        let with_code = |found| {
            let mut statement = Statement { address: parts.address, ..self.statement(line, found) };
            match statement.isa {
                Isa::Amdgpu => add_amd_words(&mut statement, lines, parts),
                _ => add_sass_words(&mut statement, lines, parts),
            }
            statement.control = statement.control.or(parts.control.and_then(|column| self.notation().read(column)));
            statement
        };
        found.into_iter().map(with_code).collect()
    }

    fn statement(&self, line: usize, Found { text, isa, meanings, feature, is_ended }: Found) -> Statement {
        let kind = feature.map_or(StatementKind::Assembly, StatementKind::Complaint);
        self.resolved(Statement { is_ended, ..Statement::new(line, isa, kind, text) }, meanings)
    }

    /// Gives a statement its meanings and its entry.
    pub(super) fn resolved(&self, mut statement: Statement, meanings: Meanings) -> Statement {
        let second = amd::pair_joint(&statement.text).filter(|_| statement.isa == Isa::Amdgpu);
        let second = second.map(|at| first_word(statement.text[at + 2..].trim_ascii_start()).0);
        statement.meanings = [Some(meanings), second.map(|mnemonic| meanings_of(mnemonic, Isa::Amdgpu))];
        let entry = statement.entries(self.targets_of(&statement).0).next().flatten();
        Statement { entry, ..statement }
    }

    /// A line that has words and no known mnemonic, as where a disassembler gave up.
    fn words_statement(&self, lines: &NumberedLines, line: usize, parts: &Parts) -> Statement {
        let (own, words) = (words_of(parts), words_from(lines, line));
        let targets = self.targets_among(line, Isa::Amdgpu.targets()).0;
        let decode =
            |target| amd::dialects(target, self.options_at(line)).find_map(|dialect| dialect.decode(&words).ok());
        let decoded: Vec<Encoded> = targets.iter().filter_map(decode).collect();
        let entries = decoded.iter().filter_map(|encoded| Some((encoded.entry()?, encoded.dialect.target.into())));
        let meanings =
            TargetSet::group(entries).into_iter().map(|(entry, targets)| Meaning { entry, targets, is_native: true });
        let mut statement =
            Statement::new(line, Isa::Amdgpu, StatementKind::MachineCode, amd::statement(parts.code).into());
        (statement.address, statement.words, statement.meanings[0]) = (parts.address, own, Some(meanings.collect()));
        let home = statement.home(targets);
        let Some(encoded) = decoded.iter().find(|encoded| home.contains(encoded.dialect.target)) else {
            return statement;
        };
        if encoded.words().len() > statement.words.len() {
            statement.words = encoded.words().into();
        }
        let meanings = statement.meanings[0].take().unwrap_or_default();
        self.resolved(Statement { text: encoded.text(), ..statement }, meanings)
    }

    /// The words from a line's own on, as far as one instruction can reach.
    pub(super) fn words_from(&self, line: usize) -> Vec<u32> {
        match &self.rows {
            Rows::Text(lines) => words_from(lines, line),
            Rows::Code(code) => code.words_from(line),
        }
    }

    /// Triton puts a tab after its control bits, and maxas spaces.
    pub(super) fn notation(&self) -> ControlNotation {
        let has_tab = || self.outline.first_instruction.is_some_and(|line| self.text(line).trim_start().contains('\t'));
        self.outline
            .notation
            .unwrap_or_else(|| if has_tab() { ControlNotation::Triton } else { ControlNotation::Maxas })
    }

    /// The line of the instruction whose further words stand on this one; or else this one.
    pub fn owner(&self, line: usize) -> usize {
        let Rows::Text(lines) = &self.rows else { return line };
        let parts = |line| Parts::of(lines.line(line));
        if parts(line).lone_word().is_some() {
            let above = (0..line).rev().take(4).find(|&above| !lines.line(above).is_empty());
            let is_wide =
                |&above: &usize| self.statements(above).first().is_some_and(|statement| statement.words.len() == 4);
            return above.filter(is_wide).unwrap_or(line);
        }
        let continues = |&line: &usize| {
            parts(line).continues() || matches!(self.outline.dependent.get(&line), Some(Dependent::Continuation))
        };
        (0..=line).rev().take(MAX_DWORDS).find(|line| !continues(line)).unwrap_or(line)
    }

    /// How often a listing says that a line's instruction comes again, in place of printing it.
    pub fn repeats(&self, line: usize) -> usize {
        let Rows::Text(lines) = &self.rows else { return 0 };
        let below = lines.lines_from(line + 1).take(4).find(|text| !text.is_empty());
        below.filter(|text| text.contains("(then")).and_then(|text| Parts::of(text).repeats()?).unwrap_or(0)
    }

    /// Whose directives and comments a line has.
    pub(super) fn assembler_at(&self, line: usize) -> Isa {
        if self.outline.ptx_version.around(line).is_some() { Isa::Ptx } else { Isa::Amdgpu }
    }

    /// The page of the directive that starts a line.
    pub fn directive(&self, line: usize) -> Option<EntryId> {
        let Rows::Text(lines) = &self.rows else { return None };
        let name = first_word(Parts::of(lines.line(line)).code).0;
        if !name.starts_with('.') || name.len() > 100 || self.outline.is_inert(line) {
            return None;
        }
        let isa = self.assembler_at(line);
        directive_called(name, isa).filter(|_| self.targets_at(line).0.overlaps(isa.targets()))
    }

    /// The code of a line in a profiler's table, without the other cells.
    pub fn tabulated_code(&self, line: usize) -> Option<String> {
        Some(self.outline.tables.at(line)?.1.row(&self.text(line))?.code).filter(|code| !code.is_empty())
    }

    /// What a profiler's table has beside the instruction on a line, each under its heading.
    pub fn counts(&self, line: usize) -> Vec<(String, String)> {
        let row = self.outline.tables.at(line).and_then(|(_, table)| table.row(&self.text(line)));
        row.map_or_else(Vec::new, |row| row.counts)
    }
}

/// Whether the code above a line is a whole statement, a label or a brace of its own.
fn follows_whole_ptx(lines: &NumberedLines, line: usize) -> bool {
    const MOST_BLANKS: usize = 64;
    let mut codes = (0..line).rev().take(MOST_BLANKS).map(|above| without_comments(lines.line(above)));
    let above =
        codes.find(|code| !code.trim_ascii().is_empty() && !code.trim_ascii().starts_with('#')).unwrap_or_default();
    let (above, opens_body) = (above.trim_ascii(), |start: &str| start.is_empty() || start.trim_ascii().ends_with(')'));
    above.ends_with([';', ':'])
        || above == "}"
        || above.strip_suffix('{').is_some_and(opens_body)
        || first_word(above).0 == ".loc"
}

fn unread(line: usize, kind: StatementKind, parts: &Parts) -> Vec<Statement> {
    vec![Statement::new(line, Isa::Amdgpu, kind, amd::statement(parts.code).into())]
}

pub(super) fn has_amd_words(parts: &Parts) -> bool {
    matches!(parts.printed, Some(PrintedCode::Words(_) | PrintedCode::Bytes(_)))
}

pub(super) fn words_of(parts: &Parts) -> Vec<u32> {
    let bytes = parts.printed.filter(|_| has_amd_words(parts)).map_or_else(Vec::new, PrintedCode::bytes);
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// Takes the words of the lines below for as long as their addresses follow on.
fn words_from(lines: &NumberedLines, line: usize) -> Vec<u32> {
    let start = Parts::of(lines.line(line)).address;
    let mut words = Vec::new();
    for parts in lines.lines_from(line).take(4 * MAX_DWORDS).map(Parts::of).filter(has_amd_words) {
        if words.len() >= MAX_DWORDS || parts.address != start.map(|start| start.wrapping_add(4 * words.len() as u64)) {
            break;
        }
        words.extend(words_of(&parts));
    }
    words
}

fn add_amd_words(statement: &mut Statement, lines: &NumberedLines, parts: &Parts) {
    statement.words = words_of(parts);
    statement.has_fixups = parts.printed.is_some_and(PrintedCode::has_fixups);
    if statement.words.len() == 1 {
        // umr prints each further word on a line of its own.
        let below = lines.lines_from(statement.line + 1).take(4 * MAX_DWORDS).filter(|line| !line.is_empty());
        let further = below.take_while(|line| line.ends_with(";;")).map(Parts::of);
        statement.words.extend(further.flat_map(|parts| words_of(&parts)));
    }
}

fn add_sass_words(statement: &mut Statement, lines: &NumberedLines, parts: &Parts) {
    let is_filler = |parts: &Parts| parts.code.is_empty() && parts.printed.is_none();
    let below =
        || lines.lines_from(statement.line + 1).take(4).map(Parts::of).find(|parts| !is_filler(parts))?.lone_word();
    let quads = match parts.printed {
        Some(PrintedCode::Sass(low)) if parts.address.is_none_or(|address| address % 16 == 0) => [Some(low), below()],
        Some(PrintedCode::Sass(word)) => [Some(word), None],
        // The second of a dual-issue pair has its word below it.
        _ if parts.code.ends_with('}') && parts.address.is_some() => [below(), None],
        _ => return,
    };
    statement.words = quads.iter().flatten().flat_map(|&quad| [quad as u32, (quad >> 32) as u32]).collect();
    // Before Volta, the control bits of three instructions stand in a word above the first.
    let of_group = || {
        let address = parts.address?;
        let slot = (address % 32 / 8).checked_sub(1)? as u8;
        let mut above = (0..=statement.line).rev().take(24).map(|line| Parts::of(lines.line(line)));
        above.find(|parts| parts.address == Some(address & !31 | 8))?;
        Some(Control::of_group(above.find(|parts| !is_filler(parts))?.lone_word()?, slot))
    };
    statement.control = quads[1].map(Control::of_high_half).or_else(of_group);
}
