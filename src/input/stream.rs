//! Decodes machine code as it arrives, holding only the instruction that is incomplete.

use crate::amd::{Dialect, Encoded, Invalid, Rejection};
use crate::db::operand::MAX_DWORDS;

pub struct Stream {
    dialect: Dialect,
    /// Of the first word that is held.
    address: u64,
    words: Vec<u32>,
    /// Fewer than four.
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

impl Stream {
    pub fn new(dialect: Dialect, address: u64) -> Self {
        Self { dialect, address, words: Vec::new(), bytes: Vec::new(), text: String::new() }
    }

    /// An empty stream that starts where this one's bytes end.
    pub fn restarted(&self) -> Self {
        Self::new(self.dialect, self.address.wrapping_add(4 * self.words.len() as u64))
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

    /// Decodes what is left, and gives the number of bytes that make no whole word.
    pub fn finish<E>(mut self, mut emit: impl FnMut(Decoded) -> Result<(), E>) -> Result<usize, E> {
        self.drain(1, &mut emit).map(|()| self.bytes.len())
    }

    /// Decodes while at least `least` words are held.
    fn drain<E>(&mut self, least: usize, emit: &mut impl FnMut(Decoded) -> Result<(), E>) -> Result<(), E> {
        let mut code = self.words.as_slice();
        while code.len() >= least {
            self.text.clear();
            let result = self.dialect.decode_into(code, &mut self.text);
            let length = match &result {
                Ok(instruction) => instruction.words().len(),
                Err(Invalid { rejection: Rejection::CutOff { .. }, .. }) => code.len(),
                Err(_) => 1,
            };
            let (words, rest) = code.split_at(length);
            emit(Decoded { address: self.address, result: result.as_ref(), text: &self.text, words })?;
            self.address = self.address.wrapping_add(4 * length as u64);
            code = rest;
        }
        self.words.drain(..self.words.len() - code.len());
        Ok(())
    }
}
