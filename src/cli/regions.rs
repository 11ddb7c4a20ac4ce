//! Lists the regions of a code object on all cores.
//!
//! Each block of code is listed from its first word, though that may lie inside an instruction. Such a listing soon
//! falls in with the true one, and only its lines that start where the true one has got to are used.

use super::disassembly::Disassembly;
use super::output::Output;
use crate::amd::Options;
use crate::db::TargetId;
use crate::program::Stream;
use crate::program::container::Region;
use crate::progress;
use rayon::prelude::*;
use std::io;
use std::ops::Range;

const BLOCK_BYTES: usize = 1 << 14;
/// So many blocks are listed at once. They bound the memory.
const BATCH_BLOCKS: usize = 32;

struct CodeBlock<'a> {
    region: &'a Region,
    /// Its instructions start among these bytes of the region.
    bytes: Range<usize>,
    target: TargetId,
    options: Options,
}

/// The lines of a block that need no remark.
#[derive(Default)]
struct Draft {
    text: Vec<u8>,
    /// For each line, the bytes of its instruction and where its text ends.
    lines: Vec<(Range<usize>, usize)>,
}

pub fn list(regions: &[Region], target: TargetId, listing: &mut Disassembly) -> io::Result<()> {
    let mut blocks = Vec::new();
    for region in regions {
        let (options, length) = (region.options(listing.options), region.code.len());
        let block = |start: usize| CodeBlock { region, bytes: start..length.min(start + BLOCK_BYTES), target, options };
        blocks.extend((0..length).step_by(BLOCK_BYTES).map(block));
    }
    let is_drafted = !listing.out.json
        && !listing.out.has_pieces
        && regions.iter().map(|region| region.code.len()).sum::<usize>() > BLOCK_BYTES;
    let mut offset = 0;
    let mut finish = |block: &CodeBlock, draft: Draft| block.finish(&draft, &mut offset, listing);
    if !is_drafted {
        return blocks.iter().try_for_each(|block| finish(block, Draft::default()));
    }
    draft_in_turn(&blocks, CodeBlock::draft, finish)
}

/// Drafts blocks on all cores, and finishes them in order. One batch is finished while the next is drafted.
pub fn draft_in_turn<B: Sync, D: Send>(
    blocks: &[B],
    draft: impl Fn(&B) -> D + Sync,
    mut finish: impl FnMut(&B, D) -> io::Result<()> + Send,
) -> io::Result<()> {
    if let [only] = blocks {
        return finish(only, draft(only));
    }
    let mut drafted = (&blocks[..0], Vec::new());
    for (index, batch) in blocks.chunks(BATCH_BLOCKS).chain([&blocks[..0]]).enumerate() {
        progress::share("decoding", index, blocks.len().div_ceil(BATCH_BLOCKS));
        let (drafts, written) = rayon::join(
            || batch.par_iter().map(&draft).collect(),
            || drafted.0.iter().zip(drafted.1).try_for_each(|(block, draft)| finish(block, draft)),
        );
        written?;
        drafted = (batch, drafts);
    }
    Ok(())
}

impl Draft {
    /// Where the instructions end that follow on from a line's without a gap, and their text.
    fn run_from(&self, first: usize) -> (usize, &[u8]) {
        let more = self.lines[first..].windows(2).take_while(|pair| pair[0].0.end == pair[1].0.start).count();
        let (start, (bytes, end)) = (self.lines[..first].last().map_or(0, |line| line.1), &self.lines[first + more]);
        (bytes.end, &self.text[start..*end])
    }
}

impl CodeBlock<'_> {
    fn draft(&self) -> Draft {
        let mut out = Output::default();
        out.buffer.reserve(16 * self.bytes.len());
        let (mut listing, mut lines) =
            (Disassembly::new(&mut out, self.options), Vec::with_capacity(self.bytes.len() / 4));
        let (mut stream, mut offset) = (Stream::new(self.target, self.options, self.region.address), self.bytes.start);
        while offset + 4 <= self.bytes.end {
            let (end, is_plain) = stream.at(&self.region.code, offset, |decoded| listing.plain(&decoded));
            if is_plain {
                listing.out.buffer.push(b'\n');
                lines.push((offset..end, listing.out.buffer.len()));
            }
            offset = end;
        }
        Draft { text: out.buffer, lines }
    }

    /// `offset` is where the true listing has got to.
    fn finish(&self, draft: &Draft, offset: &mut usize, listing: &mut Disassembly) -> io::Result<()> {
        let (code, mut stream) = (&self.region.code, Stream::new(self.target, self.options, self.region.address));
        while *offset + 4 <= self.bytes.end {
            let next = draft.lines.partition_point(|(bytes, _)| bytes.start < *offset);
            *offset = if draft.lines.get(next).is_some_and(|(bytes, _)| bytes.start == *offset) {
                let (end, text) = draft.run_from(next);
                listing.out.lines(text).map(|()| end)?
            } else {
                let (end, written) = stream.at(code, *offset, |decoded| listing.decoded(&decoded, self.target));
                written.map(|()| end)?
            };
        }
        if self.bytes.end < code.len() {
            return Ok(());
        }
        listing.cut_off(code.len() - std::mem::take(offset), self.target.into())
    }
}
