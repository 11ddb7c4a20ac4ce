//! Text as users have it: in any encoding, with any line ends, and with nothing left that a terminal would act on.

use crate::progress;
use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};

const BUFFER_BYTES: usize = 1 << 16;
const MAX_TEXT_BYTES: usize = 2 << 30;
const MAX_LINE_BYTES: u64 = 16 << 20;

/// Text without colour codes or control characters. Tabs and newlines stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_hidden = |character: char| {
        let reorders_or_hides = matches!(character, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
        reorders_or_hides || (character.is_control() && !matches!(character, '\t' | '\n'))
    };
    if text.bytes().fold(true, |is_clean, byte| is_clean & matches!(byte, b' '..=b'~' | b'\t' | b'\n')) {
        return text.into();
    }
    // A terminal sends a pasted newline as a carriage return.
    let text = anstream::adapter::strip_str(text).to_string().replace("\r\n", "\n").replace('\r', "\n");
    text.replace(is_hidden, "").replace('\u{a0}', " ").into()
}

/// [`printable`] text without a line break.
pub fn one_line(text: &str) -> String {
    printable(text).replace('\n', " ").trim_end().into()
}

/// Gives lines of [`printable`] text one at a time.
pub struct LineReader {
    reader: BufReader<Box<dyn Read + Sync>>,
    bytes: Vec<u8>,
    line: String,
    /// Lines to give before any more are read.
    waiting: VecDeque<String>,
    lines_read: usize,
}

impl LineReader {
    pub fn new(reader: impl Read + Sync + 'static) -> Self {
        let decoded = encoding_rs_io::DecodeReaderBytes::new(reader);
        Self::buffering(Box::new(decoded), BUFFER_BYTES)
    }

    pub fn of_text(text: &str) -> Self {
        Self::buffering(Box::new(io::Cursor::new(text.to_owned())), text.len().min(BUFFER_BYTES))
    }

    fn buffering(reader: Box<dyn Read + Sync>, bytes: usize) -> Self {
        let reader = BufReader::with_capacity(bytes, reader);
        Self { reader, bytes: Vec::new(), line: String::new(), waiting: VecDeque::new(), lines_read: 0 }
    }

    pub fn next_line(&mut self) -> io::Result<Option<&str>> {
        if let Some(line) = self.waiting.pop_front() {
            self.line = line;
            return Ok(Some(&self.line));
        }
        self.bytes.clear();
        match (&mut self.reader).take(MAX_LINE_BYTES).read_until(b'\n', &mut self.bytes)? as u64 {
            0 => return Ok(None),
            MAX_LINE_BYTES => return Err(io::Error::other("a line can have at most 16 MiB")),
            _ => {}
        }
        self.lines_read += 1;
        progress::lines_read(self.lines_read);
        let bytes = self.bytes.trim_ascii_end();
        if let Ok(Cow::Borrowed(clean)) = str::from_utf8(bytes).map(printable) {
            return Ok(Some(clean));
        }
        // A lone carriage return ends a line too.
        self.waiting =
            printable(&String::from_utf8_lossy(bytes)).split('\n').map(|line| line.trim_end().into()).collect();
        self.line = self.waiting.pop_front().unwrap_or_default();
        Ok(Some(&self.line))
    }

    /// All the lines that are left, which may have at most `limit` bytes.
    pub fn rest(mut self, limit: usize) -> io::Result<String> {
        let mut text = String::new();
        while let Some(line) = self.next_line()? {
            text = text + line + "\n";
            if text.len() > limit {
                return Err(io::Error::other(format!("the text is longer than the limit of {} MiB", limit >> 20)));
            }
        }
        Ok(text)
    }

    /// Whether the next line can be had without waiting for more input.
    pub fn has_more_at_hand(&self) -> bool {
        !self.reader.buffer().is_empty() || !self.waiting.is_empty()
    }
}

/// The lines that have been read so far, by number. They are a copy, so the file may change meanwhile.
pub(super) struct NumberedLines {
    joined: String,
    ends: Vec<u32>,
    rest: Option<LineReader>,
    /// Why the rest could not be read.
    pub problem: Option<String>,
}

impl NumberedLines {
    pub fn new(lines: LineReader) -> Self {
        Self { joined: String::new(), ends: Vec::new(), rest: Some(lines), problem: None }
    }

    /// Reads on until it has so many lines, or all.
    pub fn read_to(&mut self, count: usize) {
        while self.ends.len() < count
            && let Some(rest) = &mut self.rest
        {
            self.problem = match rest.next_line() {
                Ok(Some(line)) if self.joined.len() + self.ends.len() + line.len() < MAX_TEXT_BYTES => {
                    self.joined.push_str(line);
                    self.ends.push(self.joined.len() as u32);
                    continue;
                }
                Ok(Some(_)) => Some("a listing can have at most 2 GiB".into()),
                Ok(None) => None,
                Err(error) => Some(format!("line {}: {error}", self.ends.len() + 1)),
            };
            self.rest = None;
        }
    }

    pub fn is_whole(&self) -> bool {
        self.rest.is_none()
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// The size of the first lines, with their ends.
    pub fn bytes_before(&self, line: usize) -> usize {
        line + line.checked_sub(1).map_or(0, |above| self.ends[above] as usize)
    }

    /// Counts from 0. Past the end, lines are empty.
    pub fn line(&self, number: usize) -> &str {
        self.ends.get(number).map_or("", |&end| &self.joined[self.bytes_before(number) - number..end as usize])
    }

    /// The lines from one on.
    pub fn lines_from(&self, first: usize) -> impl Iterator<Item = &str> + Clone {
        (first..self.count()).map(|number| self.line(number))
    }

    /// Gives all its lines again, and then those that it has not read.
    pub fn rewound(mut self) -> io::Result<LineReader> {
        if let Some(problem) = self.problem {
            return Err(io::Error::other(problem));
        }
        let mut reader = self.rest.take().unwrap_or_else(|| LineReader::of_text(""));
        reader.waiting = self.lines_from(0).map(String::from).chain(reader.waiting).collect();
        Ok(reader)
    }
}
