//! Machine code as the lines of a program. A line is only a place in the code, and is decoded when it is needed.

use super::container::Region;
use super::layout::first_word;
use super::statement::{Statement, StatementKind};
use super::stream::Stream;
use super::text::one_line;
use super::{Program, Rows};
use crate::amd::{self, Options};
use crate::db::operand::MAX_DWORDS;
use crate::db::{Isa, TargetId, TargetSet};
use crate::nvidia::sass::{SassReader, SassWords};
use std::convert::Infallible;
use std::fmt::Write;
use std::rc::Rc;

pub(super) struct CodeLines {
    regions: Rc<[Region]>,
    /// They all read the code alike.
    pub targets: TargetSet,
    /// The target that a container gives it.
    pub id: Option<String>,
    decoder: Option<Decoder>,
    rows: Vec<(u32, CodeLine)>,
    /// How many of the regions have their rows.
    indexed: usize,
}

#[derive(Clone, Copy)]
enum Decoder {
    Amd(TargetId),
    Sass(SassReader),
}

/// A line of a region's listing. A number is an index into the region's list of such things, or an offset.
#[derive(Clone, Copy)]
pub(super) enum CodeLine {
    Target,
    Blank,
    Start,
    Resource(u32),
    Wave,
    Label(u32),
    Instruction(u32),
}

impl CodeLines {
    pub fn new(regions: Rc<[Region]>, targets: TargetSet, id: Option<String>) -> Self {
        let amd = (targets & Isa::Amdgpu.targets()).representative().map(Decoder::Amd);
        let decoder = amd.or_else(|| SassReader::all(targets).next().map(Decoder::Sass));
        Self { regions, targets, id, decoder, rows: Vec::new(), indexed: 0 }
    }

    pub fn restart(&mut self) {
        (self.rows, self.indexed) = (Vec::new(), 0);
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    pub fn is_whole(&self) -> bool {
        self.indexed == self.regions.len()
    }

    pub fn row(&self, line: usize) -> Option<(&Region, CodeLine)> {
        self.rows.get(line).map(|&(region, row)| (&self.regions[region as usize], row))
    }

    /// Finds the lines of one region after another, until there are so many.
    pub fn read_to(&mut self, count: usize, options: Options) {
        while let Some(region) = self.regions.get(self.indexed).filter(|_| self.rows.len() < count) {
            let mut add = |row| self.rows.push((self.indexed as u32, row));
            if self.id.is_some() {
                [CodeLine::Target, CodeLine::Blank, CodeLine::Start]
                    .into_iter()
                    .skip((self.indexed > 0).into())
                    .for_each(&mut add);
                (0..region.resources.len() as u32).map(CodeLine::Resource).for_each(&mut add);
                region.wave.into_iter().for_each(|_| add(CodeLine::Wave));
            }
            let mut labels = (0..).zip(&region.labels).peekable();
            let mut add_instruction = |offset: u64| {
                while let Some((index, _)) = labels.next_if(|(_, label)| label.0 <= region.address.wrapping_add(offset))
                {
                    add(CodeLine::Label(index));
                }
                add(CodeLine::Instruction(offset as u32));
            };
            match self.decoder {
                Some(Decoder::Amd(target)) => {
                    let stream = Stream::new(target, region_options(region, options), 0);
                    let Ok(_) = stream.whole(&region.code, |decoded| {
                        add_instruction(decoded.address);
                        Ok::<_, Infallible>(())
                    });
                }
                Some(Decoder::Sass(reader)) => {
                    reader.starts(&region.code).for_each(|offset| add_instruction(offset as u64))
                }
                None => {}
            }
            self.indexed += 1;
        }
    }

    pub fn words_from(&self, line: usize) -> Vec<u32> {
        let Some((region, CodeLine::Instruction(offset))) = self.row(line) else { return Vec::new() };
        let words = region.code[offset as usize..].as_chunks().0.iter().take(MAX_DWORDS);
        words.copied().map(u32::from_le_bytes).collect()
    }

    pub fn sass_words(&self, line: usize) -> Option<SassWords> {
        let (Some((region, CodeLine::Instruction(offset))), Some(Decoder::Sass(reader))) =
            (self.row(line), self.decoder)
        else {
            return None;
        };
        Some(reader.read_at(&region.code, region.address, offset as usize))
    }
}

fn region_options(region: &Region, options: Options) -> Options {
    Options { wave: options.wave.or(region.wave), ..options }
}

impl Program {
    pub(super) fn code_statement(&self, code: &CodeLines, line: usize) -> Option<Statement> {
        let (region, CodeLine::Instruction(offset)) = code.row(line)? else { return None };
        let mut statement = Statement::new(line, Isa::Amdgpu, StatementKind::MachineCode, String::new());
        statement.address = Some(region.address.wrapping_add(offset.into()));
        let name = match code.decoder? {
            Decoder::Amd(target) => {
                statement.words = code.words_from(line);
                let dialects = amd::dialects(target, region_options(region, self.options));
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
