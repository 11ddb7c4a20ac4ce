//! The statements and the listing of machine code.

use super::code_lines::{CodeLine, CodeLines, Decoder};
use super::container::Region;
use super::layout::first_word;
use super::statement::{Statement, StatementKind};
use super::text::one_line;
use super::{Program, Rows};
use crate::amd::{self, Options};
use crate::db::Isa;
use std::fmt::Write;

impl Program {
    pub(super) fn code_statement(&self, code: &CodeLines, line: usize) -> Option<Statement> {
        let (region, CodeLine::Instruction(offset)) = code.row(line)? else { return None };
        let mut statement = Statement::new(line, Isa::Amdgpu, StatementKind::MachineCode, String::new());
        statement.address = Some(region.address.wrapping_add(offset.into()));
        let name = match code.decoder? {
            Decoder::Amd(target) => {
                statement.words = code.words_from(line);
                let dialects = amd::dialects(target, region.options(self.options));
                let result = amd::decode_in(dialects, &statement.words, &mut statement.text);
                statement.words.truncate(super::stream::length(&result, statement.words.len()));
                if result.is_err() {
                    statement.text = super::item::as_data(&statement.words);
                }
                result.ok().map(|_| first_word(&statement.text).0)
            }
            Decoder::Sass(_) => {
                let read = code.sass_words(line)?;
                let instruction = read.result.as_ref().ok().copied();
                (statement.isa, statement.text, statement.words) = (Isa::Sass, read.text(), read.words);
                statement.control = instruction.and_then(|instruction| instruction.control);
                instruction.map(|instruction| instruction.form.name.as_str())
            }
        };
        let meanings = self.names.meanings(name.unwrap_or_default(), statement.isa);
        Some(self.resolved(statement, meanings))
    }

    /// A line in `llvm-objdump`'s layout.
    pub(super) fn listed(&self, code: &CodeLines, line: usize) -> String {
        let Some((region, row)) = code.row(line) else { return String::new() };
        match (row, code.decoder) {
            (CodeLine::Target, Some(Decoder::Sass(_))) => {
                format!("\t.target {}", code.id.as_deref().unwrap_or_default())
            }
            (CodeLine::Target, _) => {
                format!("\t.amdgcn_target \"amdgcn-amd-amdhsa--{}\"", one_line(code.id.as_deref().unwrap_or_default()))
            }
            (CodeLine::Blank, _) => String::new(),
            (CodeLine::Start, _) => format!("{:016x} <{}>:", region.address, region_name(region)),
            (CodeLine::Resource(index), _) => {
                format!("\t; {}: {}", region.resources[index as usize].0, region.resources[index as usize].1)
            }
            (CodeLine::Wave, _) => format!("\t; wavefront_size: {}", region.wave.map_or(0, |wave| wave as u8)),
            (CodeLine::Label(index), _) => format!("{}:", one_line(&region.labels[index as usize].1)),
            (CodeLine::Instruction(_), _) => {
                let Some(statement) = self.code_statement(code, line) else { return String::new() };
                let mut text = format!("\t{:48} // {:08x}:", statement.text, statement.address.unwrap_or(0));
                statement.words.iter().for_each(|word| _ = write!(text, " {word:08x}"));
                let _ = self.label_reached(region, &statement).map(|label| write!(text, " <{}>", one_line(label)));
                text
            }
        }
    }

    /// The label of its region that a branch leads to.
    fn label_reached<'a>(&self, region: &'a Region, statement: &Statement) -> Option<&'a str> {
        if region.labels.is_empty() || !statement.entry?.flow(&[]).has_destination() {
            return None;
        }
        let address = self.instruction(statement)?.destination_address(statement.address?)?;
        let index = region.labels.binary_search_by_key(&address, |label| label.0).ok()?;
        Some(&region.labels[index].1)
    }

    /// The user's options, with the wave size of the line's kernel where the user has chosen none.
    pub fn options_at(&self, line: usize) -> Options {
        let stated = match &self.rows {
            Rows::Code(code) => code.row(line).and_then(|(region, _)| region.wave),
            Rows::Text(_) => self.outline.kernel_index(line).and_then(|index| self.outline.kernels[index].wave),
        };
        Options { wave: self.options.wave.or(stated), ..self.options }
    }
}

pub(super) fn region_name(region: &Region) -> String {
    if region.name.is_empty() { ".text".into() } else { one_line(&region.name) }
}
