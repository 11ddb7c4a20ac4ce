//! Collects what the parts of the reader find.

use std::collections::VecDeque;

use super::chunk::Chunk;
use super::error::{DumpError, DumpFault};

#[derive(Default)]
pub struct DumpOutput {
    pub chunks: Vec<Chunk>,
    /// One line can both end a faulty dump and be faulty itself, so errors wait their turn.
    errors: VecDeque<DumpError>,
    /// How many bytes `*` has stood for so far.
    pub repeated_bytes: u64,
}

impl DumpOutput {
    pub fn refuse(&mut self, line: usize, fault: DumpFault) {
        self.errors.push_back(fault.at(line));
    }

    /// Hands over all the chunks and the oldest error.
    pub fn deliver(&mut self, out: &mut Vec<Chunk>) -> Result<(), DumpError> {
        out.append(&mut self.chunks);
        self.errors.pop_front().map_or(Ok(()), Err)
    }
}
