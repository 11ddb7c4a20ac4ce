//! Standard output: buffered, and styled only on a terminal.

use crate::page::{Page, Role, Span, Theme, ascii};
use crate::program::printable;
use crate::progress;
use crate::settings::{Settings, locale_is_utf8};
use serde::Serialize;
use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};

const BUFFER_BYTES: usize = 1 << 16;
/// Of a page that goes to a file or a pipe, and the most on a terminal.
const PAGE_WIDTH: usize = 100;
/// No report of progress is longer, so that each covers the last.
const PROGRESS_COLUMNS: usize = 32;

#[derive(Default)]
pub struct Output {
    pub json: bool,
    /// Decoded instructions come with the meaning of each piece.
    pub has_pieces: bool,
    /// Something has been reported in its place, which makes the status 1.
    pub is_negative: bool,
    /// A closed pipe is no reason to stop, since the status depends on what is still to come.
    pub outlives_reader: bool,
    /// Writers append to it, then call [`end_line`](Self::end_line).
    pub buffer: Vec<u8>,
    theme: Option<Theme>,
    unicode: bool,
    is_on_terminal: bool,
    /// A draft writes nothing, and keeps its remarks here.
    kept_remarks: Option<Vec<String>>,
}

impl Output {
    pub fn new(json: bool) -> Self {
        let is_on_terminal = io::stdout().is_terminal();
        let is_styled = is_on_terminal && anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        let theme = is_styled.then(|| Settings::load().unwrap_or_default().theme);
        Self { json, theme, unicode: locale_is_utf8(), is_on_terminal, ..Self::default() }
    }

    /// A part of the output that is made on another thread, to be [appended](Self::append) in its turn.
    pub fn draft(json: bool) -> Self {
        Self { json, kept_remarks: Some(Vec::new()), ..Self::default() }
    }

    pub fn append(&mut self, draft: Self) -> io::Result<()> {
        self.is_negative |= draft.is_negative;
        draft.kept_remarks.iter().flatten().for_each(|text| remark(text));
        self.lines(&draft.buffer)
    }

    /// Writes whole lines. A long text is not copied.
    pub fn lines(&mut self, text: &[u8]) -> io::Result<()> {
        if self.buffer.len() + text.len() < BUFFER_BYTES {
            self.buffer.extend_from_slice(text);
            return Ok(());
        }
        self.flush()?;
        self.write(text)
    }

    pub fn remark(&mut self, text: String) {
        match &mut self.kept_remarks {
            Some(kept) => kept.push(text),
            None => remark(&text),
        }
    }

    pub fn text(&mut self, text: &str) {
        self.buffer.extend_from_slice(text.as_bytes());
    }

    pub fn end_line(&mut self) -> io::Result<()> {
        self.buffer.push(b'\n');
        if self.buffer.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    pub fn line(&mut self, text: &str) -> io::Result<()> {
        self.text(text);
        self.end_line()
    }

    pub fn spans(&mut self, spans: &[Span]) -> io::Result<()> {
        for span in spans {
            let style = self.theme.as_ref().map(|theme| theme.style(span.role)).unwrap_or_default();
            let shown = |letter| if self.unicode && letter != '\u{a0}' { letter } else { ascii(letter) };
            let text: Cow<str> =
                if span.text.is_ascii() { span.text[..].into() } else { span.text.chars().map(shown).collect() };
            write!(self.buffer, "{style}{text}{style:#}")?;
        }
        let end = self.buffer.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1);
        self.buffer.truncate(end);
        self.end_line()
    }

    pub fn object(&mut self, object: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.buffer, object)?;
        self.end_line()
    }

    /// Reports a row that has no answer in its place, and makes the status 1.
    pub fn error(&mut self, error: &impl std::fmt::Display) -> io::Result<()> {
        self.is_negative = true;
        let error = error.to_string();
        if self.json {
            return self.object(&serde_json::json!({ "error": error }));
        }
        self.line(&format!("error: {}", printable(&error)))
    }

    pub fn page(&mut self, page: &Page) -> io::Result<()> {
        let columns = self
            .is_on_terminal
            .then(crossterm::terminal::size)
            .and_then(Result::ok)
            .map(|(columns, _)| usize::from(columns));
        self.spans(&[Span::new(page.title.clone(), Role::Heading), Span::plain(format!("  {}", page.subtitle))])?;
        for line in page.lines(columns.filter(|&columns| columns > 0).unwrap_or(PAGE_WIDTH).min(PAGE_WIDTH)) {
            let spans = if self.theme.is_some() { line.highlighted() } else { line.spans.as_slice().into() };
            self.spans(&spans)?;
        }
        Ok(())
    }

    /// Lower-case hex digits, at least `digits` of them. Quicker than `write!`.
    pub fn hex(&mut self, value: u64, digits: u32) {
        let digits = digits.max(value.checked_ilog2().map_or(0, |bit| bit / 4 + 1)) as usize;
        let spread = |half: u32| {
            // Each nibble goes to a byte of its own, and then becomes its digit.
            let mut nibbles = u64::from(half);
            nibbles = (nibbles | nibbles << 16) & 0x0000_ffff_0000_ffff;
            nibbles = (nibbles | nibbles << 8) & 0x00ff_00ff_00ff_00ff;
            nibbles = (nibbles | nibbles << 4) & 0x0f0f_0f0f_0f0f_0f0f;
            let letters = (nibbles + 0x0606_0606_0606_0606) >> 4 & 0x0101_0101_0101_0101;
            (nibbles + 0x3030_3030_3030_3030 + letters * u64::from(b'a' - b'0' - 10)).to_be_bytes()
        };
        if digits > 8 {
            self.buffer.extend_from_slice(&spread((value >> 32) as u32)[16 - digits..]);
        }
        self.buffer.extend_from_slice(&spread(value as u32));
    }

    /// Such as `f4040002 fa000010`.
    pub fn words(&mut self, words: &[u32]) {
        for (index, &word) in words.iter().enumerate() {
            if index > 0 {
                self.buffer.push(b' ');
            }
            self.hex(word.into(), 8);
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        if self.kept_remarks.is_some() {
            return Ok(());
        }
        let written = self.write(&self.buffer);
        self.buffer.clear();
        written
    }

    fn write(&self, bytes: &[u8]) -> io::Result<()> {
        if self.is_on_terminal && !bytes.is_empty() {
            progress::make_way();
        }
        let mut stdout = io::stdout().lock();
        let written = stdout.write_all(bytes).and_then(|()| stdout.flush());
        written.or_else(|error| {
            if self.outlives_reader && error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }
        })
    }
}

/// A message on standard error.
pub fn remark(text: &str) {
    progress::make_way();
    // If standard error is closed, there is nowhere left to say so.
    let _ = io::stderr().write_all(format!("isa-tui: {}\n", printable(text)).as_bytes());
}

/// Does some work, and shows its progress if standard error is a terminal.
pub fn with_progress<T>(work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() || std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
        return work();
    }
    progress::watch(show_progress, work).0
}

fn show_progress(text: &str) {
    // A job in the background would write over the prompt.
    #[cfg(unix)]
    if rustix::termios::tcgetpgrp(io::stderr()).is_ok_and(|owner| owner != rustix::process::getpgrp()) {
        return;
    }
    // The cursor goes back, so that whatever another program prints starts at the margin.
    let _ = io::stderr().write_all(format!("\r{text:PROGRESS_COLUMNS$}\r").as_bytes());
}
