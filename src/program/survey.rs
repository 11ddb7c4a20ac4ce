//! One pass over a program, a few lines at a time, that fills its outline.

use super::code::{destination_name, region_name};
use super::code_lines::{CodeLine, Decoder};
use super::container::Region;
use super::layout::{
    AsmTemplate, Notice, Parts, ProfileTable, first_word, hex, opens_comment, stated_resource, strip_start,
};
use super::listing::{has_amd_words, words_of};
use super::outline::{Dependent, Kernel, StatedResource};
use super::recognise::{Recogniser, Surroundings};
use super::statement::{Statement, StatementKind};
use super::text::{NumberedLines, one_line};
use super::{Program, Rows};
use crate::amd::{self, VgprMsb};
use crate::db::{Flow, Isa, TargetId};
use crate::nvidia::sass::ControlNotation;
use crate::progress;
use std::ops::Range;

/// How far a template of inline assembly is followed. No other statement reaches as far.
const LOOK_AHEAD: usize = 4096;
/// What opens and what closes a comment or metadata of several lines.
const INERT: [(&str, &str); 4] = [
    ("/*", "*/"),
    (".amdgpu_metadata", ".end_amdgpu_metadata"),
    (".amdgpu_pal_metadata", ".end_amdgpu_pal"),
    (".amd_amdgpu_hsa_metadata", ".end_amd_amdgpu_hsa"),
];

impl Program {
    /// Reads on for at most so many lines, and says whether any are left.
    pub fn survey(&mut self, lines: usize) -> bool {
        let wanted = self.outline.surveyed.saturating_add(lines);
        match &mut self.rows {
            Rows::Text(text) => text.read_to(wanted.saturating_add(LOOK_AHEAD)),
            Rows::Code(code) => code.read_to(wanted, self.options),
        }
        while self.outline.surveyed < wanted.min(self.line_count()) {
            let line = self.outline.surveyed;
            if !self.survey_repeat(line) {
                let statements = if self.is_machine_code() { self.survey_code(line) } else { self.survey_text(line) };
                statements.iter().for_each(|statement| self.note_statement(statement));
            }
            self.outline.surveyed += 1;
            progress::lines_read(self.outline.surveyed);
        }
        !self.is_surveyed()
    }

    pub fn survey_all(&mut self) {
        // In steps, each line is surveyed while it is still in the cache.
        while self.survey(LOOK_AHEAD) {}
    }

    /// Surveys as far as the first kernel of a name, and gives its line.
    pub fn survey_to_kernel(&mut self, name: &str) -> Option<usize> {
        if matches!(&self.rows, Rows::Code(code) if code.regions.iter().all(|region| region_name(region) != name)) {
            return None;
        }
        let mut seen = 0;
        loop {
            let has_more = self.survey(LOOK_AHEAD);
            let found = self.kernels().iter().skip(seen).find(|kernel| kernel.name == name);
            if found.is_some() || !has_more {
                return found.map(|kernel| kernel.line);
            }
            seen = self.kernels().len();
        }
    }

    /// Copies the rest of a text, which a pipe may be slow to give.
    pub fn read_all(&mut self) {
        if let Rows::Text(text) = &mut self.rows {
            text.read_to(usize::MAX);
        }
    }

    /// Whether [`line_count`](Self::line_count) is final.
    pub fn is_read(&self) -> bool {
        match &self.rows {
            Rows::Text(text) => text.is_whole(),
            Rows::Code(code) => code.is_whole(),
        }
    }

    pub fn is_surveyed(&self) -> bool {
        self.is_read() && self.outline.surveyed == self.line_count()
    }

    pub fn surveyed_lines(&self) -> usize {
        self.outline.surveyed
    }

    pub fn first_instruction(&self) -> Option<usize> {
        self.outline.first_instruction
    }

    /// The line that starts a comment, metadata or a false condition which lasts to the end of the file.
    pub fn unclosed(&self) -> Option<usize> {
        let is_open = self.is_surveyed() && (self.outline.closer.is_some() || self.outline.symbols.is_skipping());
        self.outline.inert.last().filter(|lines| is_open && lines.end == self.line_count()).map(|lines| lines.start - 1)
    }

    /// Whether a condition on the target's version leaves a line out there.
    pub fn is_left_out(&self, line: usize, target: TargetId) -> bool {
        self.outline.symbols.is_left_out(line, target)
    }

    /// Whether a surveyed line names a half of a register, as only true16 syntax does.
    pub fn names_halves(&self) -> bool {
        self.outline.names_halves
    }

    /// The kernels that have code.
    pub fn kernels(&self) -> &[Kernel] {
        match self.outline.kernels.split_last() {
            Some((last, others)) if last.instructions == 0 => others,
            _ => &self.outline.kernels,
        }
    }

    /// The kernel that a line belongs to, and all its lines. The lines before the first kernel count as its own.
    pub fn kernel_at(&self, line: usize) -> Option<(&Kernel, Range<usize>)> {
        let kernels = self.kernels();
        let index = kernels.partition_point(|kernel| kernel.line <= line).saturating_sub(1);
        let end = kernels.get(index + 1).map_or(self.line_count(), |next| next.line);
        kernels.get(index).map(|kernel| (kernel, kernel.line..end))
    }

    /// What a line says that its kernel uses.
    pub fn resource_on(&self, line: usize) -> Option<StatedResource> {
        let (resource, rank, key, value) = match &self.rows {
            Rows::Text(_) if self.outline.is_inert(line) => return None,
            Rows::Text(text) => {
                let (resource, rank, key, rest) = stated_resource(text.line(line))?;
                let exact = amd::evaluate(amd::statement(rest), &|name| self.outline.symbols.value_at(line, name));
                let word = first_word(rest).0.trim_end_matches('"');
                let leading = || word.parse().ok().or(strip_start(word, "0x").and_then(hex));
                (resource, rank, key, exact.and_then(|value| value.try_into().ok()).or_else(leading)?)
            }
            Rows::Code(code) => {
                let (region, CodeLine::Resource(index)) = code.row(line)? else { return None };
                let (key, value) = region.resources[index as usize];
                let (resource, rank, ..) = stated_resource(key)?;
                (resource, rank, key, value)
            }
        };
        Some(StatedResource { resource, value, key, rank })
    }

    fn survey_code(&mut self, line: usize) -> Vec<Statement> {
        let resource = self.resource_on(line);
        self.outline.note_resource(resource);
        let Rows::Code(code) = &self.rows else { return Vec::new() };
        match code.row(line) {
            Some((region, CodeLine::Start)) => self.outline.start_kernel(&region_name(region), line),
            Some((&Region { wave: Some(wave), .. }, CodeLine::Wave)) => self.outline.note(Notice::Wave(wave), line),
            Some((region, CodeLine::Label(index))) => {
                self.outline.add_label(&one_line(&region.labels[index as usize].1), line)
            }
            Some((_, CodeLine::Destination(offset))) => self.outline.add_label(&destination_name(offset.into()), line),
            // No instruction of SASS changes how those after it are read, so it need not be decoded.
            Some((region, CodeLine::Instruction(offset))) if matches!(code.decoder, Some(Decoder::Sass(_))) => {
                self.outline.note_instruction(Isa::Sass, 1, Some(region.address.wrapping_add(offset.into())), line);
                return Vec::new();
            }
            _ => {}
        }
        Vec::from_iter(self.code_statement(code, line))
    }

    /// Says whether a line is a repeat. Amid other instructions, such a line tells nothing new.
    fn survey_repeat(&mut self, line: usize) -> bool {
        let (Rows::Text(lines), outline) = (&self.rows, &mut self.outline) else { return false };
        let is_amid_instructions = outline.is_amid_source && outline.is_amid_code && outline.suspects.is_empty();
        if !is_amid_instructions || !outline.is_read_alone(line) {
            return false;
        }
        let operations = outline.repeats.note_repeat(lines, line);
        operations.inspect(|&count| outline.note_instruction(Isa::Amdgpu, count, None, line)).is_some()
    }

    fn survey_text(&mut self, line: usize) -> Vec<Statement> {
        let Rows::Text(lines) = &self.rows else { return Vec::new() };
        let text = lines.line(line);
        if let Some(closer) = self.outline.closer {
            if text.to_ascii_lowercase().contains(closer) {
                self.outline.closer = None;
            }
            let after = text.split_once("*/").map_or("", |(_, after)| Parts::of(after).code);
            if closer == "*/" && !after.is_empty() && !self.outline.is_host_code && !self.outline.symbols.is_skipping()
            {
                self.outline.closer = opens_comment(after, self.assembler_at(line)).then_some(closer);
                self.outline.dependent.insert(line, Dependent::Inline(vec![after.into()]));
                return self.statements(line);
            }
            self.outline.note_inert(line);
            if let Some(notice @ Notice::Target(_)) =
                text.contains("amdhsa.target").then(|| Notice::of(&Parts::of(text))).flatten()
            {
                self.outline.note(notice, line);
            }
            return Vec::new();
        }
        let row = self.outline.tables.at(line).and_then(|(_, table)| table.row(text));
        let parts = match &row {
            Some(row) => Parts { address: row.address, ..Parts::of(&row.code) },
            None => Parts::of(text),
        };
        if self.outline.symbols.is_skipping() {
            self.outline.note_inert(line);
            if let Some(notice) = Notice::of(&parts) {
                self.outline.note(notice, line);
            }
            return Vec::new();
        }
        if let Some(column) = parts.control {
            self.outline.notation = self.outline.notation.or(ControlNotation::shown_by(column));
            self.outline.notation_matters |= ControlNotation::matters_for(column);
        }
        let statements = self.statements_of(lines, line, &parts);
        let isa =
            statements.first().map(|first| first.isa).or(parts.code.starts_with('.').then(|| self.assembler_at(line)));
        self.outline.closer = isa.is_some_and(|isa| opens_comment(parts.code, isa)).then_some("*/");
        let may_declare = parts.code.starts_with(['.', '(']) && !self.outline.states_amd_at(line);
        if may_declare || statements.first().is_some_and(|first| first.isa == Isa::Ptx) {
            self.outline.ptx_names.note(line, parts.code);
        }
        if let Some(number) = parts.number {
            self.outline.add_local_label(number, (line, 0));
        }
        // What follows the colon of a log's `warning:` is no code.
        if let Some(label) = parts.label
            && (!statements.is_empty() || !parts.code.starts_with(char::is_alphanumeric))
        {
            self.outline.note_label(label, parts.is_symbol, line);
            self.outline.is_amid_source |=
                parts.code.is_empty() && !self.outline.is_host_code && self.outline.stated.at(line).is_some();
        }
        if let Some(name) = row.as_ref().and_then(|row| row.kernel.as_ref()) {
            self.outline.start_kernel(name, line);
        }
        if let [only] = &statements[..]
            && parts == (Parts { code: text.trim_ascii_start(), ..Parts::default() })
            && is_plain(only)
            && self.outline.is_read_alone(line)
        {
            self.outline.repeats.note_original(lines, line, only.operations().count());
        }
        if let Some(first) = statements.first() {
            if matches!(first.kind, StatementKind::MachineCode) {
                let continuations = continuations(lines, first, words_of(&parts).len());
                self.outline.dependent.extend(continuations.map(|line| (line, Dependent::Continuation)));
            }
            if !parts.code.starts_with('.')
                && !matches!(first.kind, StatementKind::Complaint(_))
                && (first.isa == Isa::Amdgpu || !text.contains("ptxas"))
            {
                return statements;
            }
        }
        if text.is_empty() || self.outline.dependent.contains_key(&line) {
            return statements;
        }
        let may_be_stray = !parts.code.is_empty() && !parts.code.starts_with(';');
        if self.survey_other(line) {
            return self.statements(line);
        }
        if may_be_stray
            && statements.is_empty()
            && self.outline.is_amid_source
            && self.outline.tables.at(line).is_none()
        {
            let recogniser = Recogniser { around: Surroundings::default() };
            let is_stray = recogniser.is_stray(Parts::of(&self.text(line)).code);
            self.outline.suspects.extend(is_stray.then_some(line));
        }
        statements
    }

    /// Notes what a line says about the code around it. Says whether the line's own statements are known only now.
    fn survey_other(&mut self, line: usize) -> bool {
        let resource = self.resource_on(line);
        self.outline.note_resource(resource);
        let Rows::Text(lines) = &self.rows else { return false };
        let (text, outline) = (lines.line(line), &mut self.outline);
        let parts = Parts::of(text);
        let block = INERT.iter().find(|(opener, _)| strip_start(parts.code, opener).is_some());
        outline.closer = block.map(|(_, closer)| *closer).or(outline.closer);
        if !has_amd_words(&parts)
            && let Some(notice) = Notice::of(&parts)
        {
            outline.note(notice, line);
            if !AsmTemplate::is_called_in(text) {
                return true;
            }
        }
        if parts.code.starts_with([';', '.']) || parts.code.starts_with("//") {
            return false;
        }
        let is_in_table = outline.tables.at(line).is_some();
        if let Some(table) = ProfileTable::starting_at(text).filter(|table| table.has_headings() || !is_in_table) {
            if let Some(name) = table.row(text).and_then(|row| row.kernel) {
                outline.start_kernel(&name, line);
            }
            outline.tables.set(line + usize::from(table.has_headings()), table);
            return true;
        }
        let following = lines.lines_from(line + 1).take(LOOK_AHEAD);
        let Some(template) = (!is_in_table).then(|| AsmTemplate::read(text, following)).flatten() else { return false };
        outline.is_host_code |= AsmTemplate::is_called_in(text);
        if template.is_cut_off && lines.count() > line + LOOK_AHEAD {
            outline.note_unread("template", line, || {
                format!("starts inline assembly of over {LOOK_AHEAD} lines, whose rest is not read")
            });
        }
        let code = template.code();
        outline.symbols.end_template(line + code.len().saturating_sub(1));
        for (line, pieces) in (line..).zip(&code) {
            for (piece, parts) in pieces.iter().map(|piece| Parts::of(piece)).enumerate() {
                parts
                    .number
                    .into_iter()
                    .chain(parts.label)
                    .for_each(|name| outline.add_local_label(name, (line, piece)));
            }
        }
        outline.dependent.extend((line..).zip(code.into_iter().map(Dependent::Inline)));
        true
    }

    fn note_statement(&mut self, statement: &Statement) {
        let line = statement.line;
        if let Some(entry) = statement.entry {
            let is_source = statement.isa == Isa::Amdgpu && statement.address.is_none() && statement.words.is_empty();
            let suspects = std::mem::take(&mut self.outline.suspects);
            if is_source {
                self.outline.dependent.extend(suspects.into_iter().map(|line| (line, Dependent::Stray)));
            }
            self.outline.is_amid_source = is_source && !self.outline.is_host_code && entry.flow(&[]) != Flow::End;
        }
        if !matches!(statement.kind, StatementKind::Data) {
            self.outline.note_instruction(statement.isa, statement.operations().count(), statement.address, line);
        }
        // What a condition guards may be meant for another target.
        if matches!(self.rows, Rows::Text(_)) && !self.outline.symbols.is_uncertain() {
            self.narrow(statement);
            let text = statement.text.as_bytes();
            let is_half = |dot: usize| {
                dot > 0
                    && text[dot - 1].is_ascii_digit()
                    && matches!(text[dot + 1..], [b'l' | b'h'] | [b'l' | b'h', b',' | b' ', ..])
            };
            self.outline.names_halves |= !self.outline.is_host_code && memchr::memchr_iter(b'.', text).any(is_half);
        }
        let Some(entry) = statement.entry else { return };
        let goes_on = entry.flow(&[]).falls_through();
        self.outline.is_amid_code = goes_on && entry.key().isa == Isa::Amdgpu;
        if !goes_on {
            // Compilers clear the top bits before each jump.
            self.outline.set_msb(line + 1, VgprMsb::default());
        } else if !entry.get().behaviour.vgpr_msb.is_empty() {
            let item = self.item(statement, self.targets_of(statement).0);
            if let Some(msb) = item.encoded().and_then(|encoded| encoded.msb_after(self.msb_at(line))) {
                self.outline.set_msb(line + 1, msb);
            }
        }
    }
}

/// Whether it is a known instruction of AMD's that has no say in where the code goes on, or in how that is read.
fn is_plain(statement: &Statement) -> bool {
    let behaviour = statement.entry.map(|entry| &entry.get().behaviour);
    matches!((statement.isa, statement.kind), (Isa::Amdgpu, StatementKind::Assembly))
        && behaviour.is_some_and(|behaviour| behaviour.flows.is_empty() && behaviour.vgpr_msb.is_empty())
}

/// The lines below a statement of machine code whose words it has taken.
fn continuations(lines: &NumberedLines, statement: &Statement, own_words: usize) -> impl Iterator<Item = usize> {
    let mut missing = statement.words.len().saturating_sub(own_words);
    let below = (statement.line + 1..lines.count()).map(|line| (line, words_of(&Parts::of(lines.line(line))).len()));
    let taken = below.map_while(move |(line, words)| {
        let is_needed = missing > 0;
        missing = missing.saturating_sub(words);
        is_needed.then_some((line, words))
    });
    taken.filter(|(_, words)| *words > 0).map(|(line, _)| line)
}
