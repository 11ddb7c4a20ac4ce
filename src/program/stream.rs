//! Decodes AMD's machine code as it arrives, holding only the instruction that is incomplete.

use crate::amd::{self, Dialect, Encoded, Invalid, Options, Rejection};
use crate::db::TargetId;
use crate::db::operand::MAX_DWORDS;

pub struct Stream {
    dialects: Vec<Dialect>,
    /// The address of the first word that is held.
    address: u64,
    words: Vec<u32>,
    /// The bytes that make no whole word yet.
    bytes: Vec<u8>,
    text: String,
}

pub struct Decoded<'a> {
    pub address: u64,
    pub result: Result<&'a Encoded, &'a Invalid>,
    /// Empty if it is invalid.
    pub text: &'a str,
    /// What was consumed. After an invalid word, decoding resumes at the next.
    pub words: &'a [u32],
}

/// How many of the `available` words a result of decoding consumes.
pub(super) fn length(result: &Result<Encoded, Invalid>, available: usize) -> usize {
    match result {
        Ok(encoded) => encoded.words().len(),
        Err(Invalid { rejection: Rejection::CutOff { .. }, .. }) => available,
        Err(_) => 1,
    }
}

impl Stream {
    pub fn new(target: TargetId, options: Options, address: u64) -> Self {
        let dialects = amd::dialects(target, options).collect();
        Self { dialects, address, words: Vec::new(), bytes: Vec::new(), text: String::new() }
    }

    /// The address at which the next bytes go.
    pub fn end(&self) -> u64 {
        self.address.wrapping_add((4 * self.words.len() + self.bytes.len()) as u64)
    }

    pub fn push<E>(&mut self, bytes: &[u8], mut emit: impl FnMut(Decoded) -> Result<(), E>) -> Result<(), E> {
        for chunk in bytes.chunks(1 << 14) {
            self.bytes.extend_from_slice(chunk);
            let (words, rest) = self.bytes.as_chunks();
            self.words.extend(words.iter().copied().map(u32::from_le_bytes));
            self.bytes.drain(..self.bytes.len() - rest.len());
            self.drain(MAX_DWORDS, &mut emit)?;
        }
        Ok(())
    }

    /// Decodes what is held, and goes on at another address. Gives the number of bytes that made no whole word.
    pub fn restart<E>(&mut self, address: u64, mut emit: impl FnMut(Decoded) -> Result<(), E>) -> Result<usize, E> {
        self.drain(1, &mut emit)?;
        self.address = address;
        Ok(std::mem::take(&mut self.bytes).len())
    }

    /// Decodes all the whole words of some code.
    pub fn whole<E>(mut self, code: &[u8], mut emit: impl FnMut(Decoded) -> Result<(), E>) -> Result<(), E> {
        let mut offset = 0;
        while offset + 4 <= code.len() {
            let (next, emitted) = self.at(code, offset, &mut emit);
            offset = emitted.map(|()| next)?;
        }
        Ok(())
    }

    /// Decodes the one instruction at an offset of code that is all at hand, and gives the offset after it.
    #[inline]
    pub fn at<T>(&mut self, code: &[u8], offset: usize, emit: impl FnOnce(Decoded) -> T) -> (usize, T) {
        let (mut words, available) = ([0; MAX_DWORDS], code[offset..].as_chunks().0);
        words.iter_mut().zip(available).for_each(|(word, bytes)| *word = u32::from_le_bytes(*bytes));
        let words = &words[..available.len().min(MAX_DWORDS)];
        self.text.clear();
        let result = amd::decode_in(self.dialects.iter().copied(), words, &mut self.text);
        let (words, address) = (&words[..length(&result, words.len())], self.address.wrapping_add(offset as u64));
        (offset + 4 * words.len(), emit(Decoded { address, result: result.as_ref(), text: &self.text, words }))
    }

    /// Decodes while at least `least` words are held.
    fn drain<E>(&mut self, least: usize, emit: &mut impl FnMut(Decoded) -> Result<(), E>) -> Result<(), E> {
        let mut code = self.words.as_slice();
        while code.len() >= least {
            self.text.clear();
            let result = amd::decode_in(self.dialects.iter().copied(), code, &mut self.text);
            let (words, rest) = code.split_at(length(&result, code.len()));
            emit(Decoded { address: self.address, result: result.as_ref(), text: &self.text, words })?;
            self.address = self.address.wrapping_add(4 * words.len() as u64);
            code = rest;
        }
        self.words.drain(..self.words.len() - code.len());
        Ok(())
    }
}
