//! Reads dumps: text that holds only numbers. `docs/input.md` lists the layouts.
//!
//! A line belongs to a dump with offsets (`offset_line`, `offset_dump`), to source code that states a type (`source`,
//! `literal`), or to a list of bare numbers (`list`). Whatever could be read in two ways says so or is refused.

mod chunk;
mod digits;
mod error;
mod list;
mod literal;
mod offset_dump;
mod offset_line;
mod output;
mod source;

pub use chunk::{Chunk, Order};
pub use error::{DumpError, DumpFault, Notation};

use digits::{after_0x, is_hex};
use list::NumberList;
use offset_dump::{OffsetDump, in_radix};
use offset_line::{OffsetLine, OffsetStyle, without_od_text};
use output::DumpOutput;
use source::{SourceData, SourceScanner};

/// Turns the lines of a text into bytes.
#[derive(Default)]
pub struct DumpReader {
    line_number: usize,
    /// A first line whose first number may be an offset, and its line number. The next line tells.
    undecided: Option<(String, usize)>,
    dump: Option<OffsetDump>,
    source: SourceScanner,
    list: NumberList,
    output: DumpOutput,
}

impl DumpReader {
    /// Takes each line in turn, and appends its bytes to `out` now or once later lines have settled their layout.
    /// Reading can go on after an error, which may be about an earlier line. Prose gives nothing.
    pub fn line(&mut self, line: &str, out: &mut Vec<Chunk>) -> Result<(), DumpError> {
        self.line_number += 1;
        if self.source.comment_line.is_none()
            && let Some(chunk) = self.list.more_words(line)
        {
            self.output.chunks.push(chunk);
        } else {
            self.read(line);
        }
        self.output.deliver(out)
    }

    /// Gives what was held back. After an error, another call gives the next one if there is any.
    /// Lines that follow are read as a new dump.
    pub fn finish(&mut self, out: &mut Vec<Chunk>) -> Result<(), DumpError> {
        self.close();
        self.output.deliver(out)
    }

    fn read(&mut self, line: &str) {
        if is_fence(line) {
            return self.close();
        }
        let line = unquoted(line);
        let content = line.trim_ascii();
        if content.is_empty() {
            return;
        }
        if let Some((first, number)) = self.undecided.take() {
            self.decide(&first, number, line);
        }
        match content {
            _ if self.source.comment_line.is_some() => self.read_source(line, self.line_number),
            "*" | "..." | "…" | "[...]" => self.omission(content == "*"),
            _ if self.read_offset_line(line) => {}
            _ => self.read_source(line, self.line_number),
        }
    }

    /// Returns whether the line was part of a dump with offsets.
    fn read_offset_line(&mut self, text: &str) -> bool {
        let line = OffsetLine::split(text);
        if let Some(dump) = &mut self.dump {
            match &line {
                Some(line) if dump.is_continued_by(line) && line.style == OffsetStyle::Plain && line.is_lone() => {
                    self.close_dump(Some(line.offset));
                    return true;
                }
                Some(line) if dump.is_continued_by(line) && (line.style != OffsetStyle::Gdb || line.is_evident()) => {
                    if !line.is_lone() {
                        dump.read(line, self.line_number, &mut self.output);
                    }
                    return true;
                }
                _ if dump.is_echoed_by(text) => {
                    self.output.refuse(self.line_number, DumpFault::SecondFormat);
                    return true;
                }
                _ => self.close_dump(None),
            }
        }
        let Some(line) = line else { return false };
        if line.is_evident() {
            self.open_dump(&line, self.line_number);
            return true;
        }
        if !self.list.is_open() && self.source.is_idle() && line.groups().is_ok_and(|groups| !groups.has_0x) {
            self.undecided = Some((text.into(), self.line_number));
            return true;
        }
        false
    }

    /// Reads a line that was held back as the start of a dump if the `next` one starts where it ends.
    fn decide(&mut self, text: &str, number: usize, next: &str) {
        match OffsetLine::split(text) {
            Some(first) if starts_dump(&first, next) => self.open_dump(&first, number),
            _ => self.read_source(text, number),
        }
    }

    fn open_dump(&mut self, first: &OffsetLine, number: usize) {
        self.close();
        self.dump.insert(OffsetDump::new(first)).read(first, number, &mut self.output);
    }

    /// Takes a `*` or a `...`. Only offsets can say how much it stands for.
    fn omission(&mut self, is_repeat: bool) {
        match &mut self.dump {
            Some(dump) if is_repeat => dump.repeat(),
            None if self.list.is_open() || self.source.is_open() => {
                self.list.close(&mut self.output);
                let fault = if is_repeat { DumpFault::UnknownRepeat } else { DumpFault::UnknownGap };
                self.output.refuse(self.line_number, fault);
            }
            _ => {}
        }
    }

    fn read_source(&mut self, line: &str, number: usize) {
        let is_plain = line.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b' ' | b','));
        if is_plain && self.source.is_idle() {
            return self.list.read(line, false, number, &mut self.output);
        }
        let code = self.source.without_comments(without_od_text(line), number);
        if code.contains("0x") && ["] *", "]*", "* [", "*["].iter().any(|product| code.contains(product)) {
            return self.output.refuse(number, DumpFault::NotInteger(error::shown(code.trim_ascii())));
        }
        match self.source.scan(&code) {
            SourceData::Typed(chunk) => {
                self.list.close(&mut self.output);
                match chunk {
                    Ok(chunk) if chunk.bytes.is_empty() => {}
                    Ok(chunk) => self.output.chunks.push(chunk),
                    Err(fault) => self.output.refuse(number, fault),
                }
            }
            SourceData::Untyped { text, is_array, ends_array } => {
                self.list.read(text, is_array, number, &mut self.output);
                if ends_array {
                    self.list.close(&mut self.output);
                }
            }
        }
    }

    fn close_dump(&mut self, end: Option<u64>) {
        if let Some(dump) = self.dump.take() {
            dump.close(end, &mut self.output);
        }
    }

    fn close(&mut self) {
        if let Some((first, number)) = self.undecided.take() {
            self.read_source(&first, number);
        }
        self.close_dump(None);
        self.list.close(&mut self.output);
        if let Some(line) = std::mem::take(&mut self.source).comment_line {
            self.output.refuse(line, DumpFault::OpenComment);
        }
    }
}

/// Whether the `next` line shows that `first` starts with an offset, which alone could as well be a word.
fn starts_dump(first: &OffsetLine, next: &str) -> bool {
    let Ok(groups) = first.groups() else { return false };
    let looks_like_group = first.group_width() == first.digits.len() && first.style == OffsetStyle::Plain;
    if next.trim_ascii() == "*" {
        return !looks_like_group;
    }
    let Some(second) = OffsetLine::split(next).filter(|second| second.style == first.style) else { return false };
    let length = groups.written.len() as u64;
    let step = |radix| in_radix(second.offset, radix)?.checked_sub(in_radix(first.offset, radix)?);
    if looks_like_group {
        return length.is_power_of_two() && step(16) == Some(length);
    }
    let least = if second.is_lone() { length + 1 - length.min(groups.size as u64) } else { length };
    [16, 8, 10].into_iter().filter_map(step).any(|step| (least..=length).contains(&step))
}

/// Whether a line opens or closes a block of Markdown.
fn is_fence(line: &str) -> bool {
    let mark = line.trim_start_matches(['>', ' ', '\t']).strip_prefix("```");
    mark.is_some_and(|language| !language.contains(|character: char| character.is_ascii_digit()))
}

/// Removes the marks of a quotation, and keeps the blanks by which tools align their columns.
fn unquoted(mut line: &str) -> &str {
    while let Some(rest) = line.trim_ascii_start().strip_prefix('>') {
        line = rest.strip_prefix(' ').unwrap_or(rest);
    }
    let content = line.trim_ascii();
    let inside = content.trim_start_matches('`');
    // A column of text can end with a backtick of its own.
    match content.len() - inside.len() {
        0 => line,
        count => inside.strip_suffix(&content[..count]).unwrap_or(inside),
    }
}

/// Whether a line is numbers in the layout of a dump, a list or an array, whether they can be read or not.
/// A data directive such as `.long` is not, as it also stands among assembly.
pub fn is_dump_line(line: &str) -> bool {
    let line = unquoted(line);
    if let Some(line) = OffsetLine::split(line).filter(OffsetLine::is_evident) {
        // What is neither digits nor their text may be assembly.
        return !matches!(line.groups(), Err(DumpFault::NotHex(_)));
    }
    let mut source = SourceScanner::default();
    let code = source.without_comments(without_od_text(line), 1);
    match source.scan(&code) {
        SourceData::Typed(chunk) => !source::is_directive(&code) && chunk.is_ok_and(|chunk| !chunk.bytes.is_empty()),
        SourceData::Untyped { text, .. } => list::is_numbers(text),
    }
}

/// A lone number such as `0xc07f`, which is an operand and not an instruction.
pub fn short_number(text: &str) -> Option<u16> {
    let digits = after_0x(text).filter(|digits| digits.len() <= 4 && is_hex(digits))?;
    u16::from_str_radix(digits, 16).ok()
}
