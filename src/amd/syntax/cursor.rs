//! Reads the tokens of a line of assembly.

use super::{Problem, Reason, SourceLine, Unresolved};
use std::borrow::Cow;
use std::ops::Range;

pub type Parsed<T = ()> = Result<T, Problem>;

/// Reads the line in lower case, and always rests on a token or at the end.
#[derive(Clone)]
pub struct Cursor<'a> {
    line: &'a SourceLine<'a>,
    text: &'a str,
    at: usize,
    /// Where the last token ended.
    behind: usize,
    /// What has been read that has no value.
    pub open: Vec<(Range<usize>, Unresolved)>,
    /// Whether a word has been read that LLVM would not know, for the case of its letters.
    pub has_other_case: bool,
}

/// Every byte of a line is asked about, most more than once, so the answers are a table.
pub fn is_word_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 128 {
            table[byte] = (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a SourceLine<'a>) -> Self {
        let mut cursor =
            Self { line, text: &line.lower_case, at: 0, behind: 0, open: Vec::new(), has_other_case: false };
        cursor.advance(0);
        cursor
    }

    pub fn rest_as_written(&self) -> &'a str {
        &self.line.written[self.at..]
    }

    pub fn starts_with_capital(&self) -> bool {
        self.line.written.as_bytes().get(self.at).is_some_and(u8::is_ascii_uppercase)
    }

    pub fn value_of(&self, symbol: &str) -> Option<i64> {
        (self.line.symbols)(symbol)
    }

    /// Whether the whole line has this many commas before its first modifier with a list.
    pub fn has_commas(&self, count: usize) -> bool {
        self.text
            .split(":[")
            .next()
            .is_some_and(|operands| operands.trim_end_matches(',').matches(',').count() >= count)
    }

    pub fn follows_space(&self) -> bool {
        self.behind < self.at
    }

    pub fn follows(&self, byte: u8) -> bool {
        self.text.as_bytes()[..self.behind].last() == Some(&byte)
    }

    /// Whether anything from `start` on has no value.
    pub fn is_open_since(&self, start: usize) -> bool {
        self.open.last().is_some_and(|(place, _)| place.start >= start)
    }

    /// Makes one whole of all that has no value from `start` on.
    pub fn join_open(&mut self, start: usize) {
        let first = self.open.partition_point(|(place, _)| place.start < start);
        let kind = self.open.drain(first..).map(|(_, kind)| kind).max();
        self.open.extend(kind.map(|kind| (start..self.behind, kind)));
    }

    pub fn position(&self) -> usize {
        self.at
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// Moves past a token and the space and block comments after it.
    #[inline]
    pub fn advance(&mut self, length: usize) {
        self.behind = self.at + length;
        self.at = self.behind;
        self.at += usize::from(self.peek() == Some(b' '));
        if matches!(self.peek(), Some(..=b' ' | b'/' | 0x80..)) {
            self.pass_space();
        }
    }

    #[cold]
    fn pass_space(&mut self) {
        loop {
            self.at += match self.peek() {
                Some(b' ' | b'\t' | b'\r') => 1,
                Some(b'/') if self.rest().starts_with("/*") => {
                    self.rest().find("*/").map_or(self.rest().len(), |end| end + 2)
                }
                // Text copied from a web page has no-break spaces.
                Some(0x80..) => match self.rest().chars().next().filter(|space| space.is_whitespace()) {
                    Some(space) => space.len_utf8(),
                    None => return,
                },
                _ => return,
            };
        }
    }

    /// The same as [`rest`](Self::rest), with no check that it starts at a character.
    pub fn rest_bytes(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    #[inline(always)]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token.bytes().next() && self.rest_bytes().starts_with(token.as_bytes());
        if found {
            self.take(token.len());
        }
        found
    }

    /// Moves past a token that LLVM writes in lower case.
    #[inline]
    pub fn take(&mut self, length: usize) {
        if let Cow::Owned(_) = self.line.lower_case {
            self.has_other_case |= self.rest_as_written().bytes().take(length).any(|byte| byte.is_ascii_uppercase());
        }
        self.advance(length);
    }

    #[inline]
    pub fn expect(&mut self, token: &'static str) -> Parsed {
        if self.eat(token) { Ok(()) } else { Err(self.problem(Reason::Token(token))) }
    }

    /// The letters, digits and underscores that come next.
    pub fn peek_word(&self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.bytes().position(|byte| !is_word_byte(byte)).unwrap_or(rest.len())]
    }

    pub fn word(&mut self) -> &'a str {
        let word = self.peek_word();
        self.take(word.len());
        word
    }

    /// A word that LLVM writes in capitals.
    pub fn capital_word(&mut self) -> &'a str {
        let word = self.peek_word();
        self.has_other_case |= self.rest_as_written().bytes().take(word.len()).any(|byte| byte.is_ascii_lowercase());
        self.advance(word.len());
        word
    }

    /// Takes `name(`.
    pub fn eat_call(&mut self, name: &str) -> bool {
        let is_call = self.rest().strip_prefix(name).is_some_and(|rest| rest.trim_start().starts_with('('));
        is_call && self.eat(name) && self.eat("(")
    }

    pub fn mnemonic(&mut self) -> Parsed<(&'a str, Range<usize>)> {
        let start = self.at;
        let is_directive = self.eat(".");
        let word = self.peek_word();
        self.advance(word.len());
        let reason = match self.peek() {
            Some(b':') if !self.rest().starts_with("::") => "labels are out of scope",
            _ if is_directive => "directives and macros are out of scope",
            Some(b'=') => "it defines a symbol, and is no instruction",
            _ if word.is_empty() => return Err(self.problem(Reason::Said("expected an instruction"))),
            _ => return Ok((word, start..self.behind)),
        };
        Err(self.since(start, Reason::Said(reason)))
    }

    pub fn at_end_of_operation(&self) -> bool {
        matches!(self.rest_bytes(), [] | [b':', b':', ..])
    }

    pub fn end(&self) -> Parsed {
        if self.peek().is_none() { Ok(()) } else { Err(self.problem(Reason::Said("expected the end of the line"))) }
    }

    pub fn text_since(&self, start: usize) -> &'a str {
        &self.text[start..self.behind.max(start)]
    }

    pub fn read_since(&self, start: usize) -> Range<usize> {
        start..self.behind
    }

    /// A problem with the next item.
    pub fn problem(&self, reason: Reason) -> Problem {
        let mut depth = 0;
        let ends = |byte: u8| {
            depth += i32::from(matches!(byte, b'[' | b'(')) - i32::from(matches!(byte, b']' | b')'));
            depth <= 0 && matches!(byte, b',' | b' ' | b'\t')
        };
        let length = self.rest().bytes().position(ends).unwrap_or(self.rest().len());
        Problem { place: self.at..self.at + length, reason }
    }

    /// A problem with what was read from `start` on.
    pub fn since(&self, start: usize, reason: Reason) -> Problem {
        if self.behind > start { Problem { place: start..self.behind, reason } } else { self.problem(reason) }
    }
}
