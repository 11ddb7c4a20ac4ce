//! The machine code of a line: the words that are printed with it, or else what it assembles to.

use super::{Listing, Statement};
use crate::amd::{Dialect, Encoded, Options, Refusal, Wave, statement};
use crate::db::operand::MAX_DWORDS;
use crate::db::{Isa, TargetId};
use crate::input::{Item, Parts, sass_word};
use crate::nvidia::sass::{Control, Decoded};

/// How far back the setter of a barrier is looked for.
const BARRIER_REACH: usize = 1024;

pub struct LineBits {
    pub item: Item,
    /// They were printed in the listing, and not assembled from it.
    pub is_printed: bool,
    /// A label or a symbol is left to the assembler or the linker, and stands as 0.
    pub has_fixups: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SassWords {
    /// From Volta on.
    Wide { low: u64, high: u64 },
    /// On Maxwell and Pascal, with the control word of its group of three and its slot there.
    Narrow { word: u64, group: Option<(u64, u8)> },
}

impl SassWords {
    pub fn control(self) -> Option<Control> {
        match self {
            Self::Wide { high, .. } => Some(Control::of_high_half(high)),
            Self::Narrow { group, .. } => group.map(|(word, slot)| Control::of_group(word, slot)),
        }
    }
}

/// A scoreboard that an instruction waits on.
#[derive(Debug, PartialEq, Eq)]
pub struct Barrier {
    pub number: u8,
    /// The lines above that have set it since it was last waited on, the nearest first.
    pub setters: Vec<usize>,
}

/// A listing seldom says its wave size, and never whether it is in true16 syntax. The likeliest comes first.
pub fn dialects(target: TargetId, options: Options) -> impl Iterator<Item = Dialect> {
    let first = Dialect::new(target, options);
    let waves = [first.wave, options.wave.unwrap_or(Wave::W64)];
    let halves = [first.true16, options.true16.unwrap_or(!first.true16)];
    let mut seen = vec![first];
    let others = [(0, 1), (1, 0), (1, 1)].into_iter().filter_map(move |(half, wave)| {
        let other = Dialect::new(target, Options { wave: Some(waves[wave]), true16: Some(halves[half]) });
        (!seen.contains(&other)).then(|| seen.push(other)).map(|()| other)
    });
    [first].into_iter().chain(others)
}

/// Also says whether the last operand was a label or a relocation, for which it has put 0.
pub fn encode(dialect: Dialect, text: &str) -> Result<(Encoded, bool), Refusal> {
    dialect.encode(text).map(|instruction| (instruction, false)).or_else(|refusal| {
        let (start, last) = text.rsplit_once([' ', '\t', ',']).unwrap_or_default();
        let filler = match () {
            () if last.contains('@') => "lit(0)",
            () if super::moves::is_amd_branch(text) && !last.starts_with(char::is_numeric) => "0",
            () => return Err(refusal),
        };
        dialect.encode(&format!("{start} {filler}")).map(|instruction| (instruction, true)).or(Err(refusal))
    })
}

impl Listing {
    /// The words that are printed with a line, and whether some of their bytes are left open.
    pub(super) fn amd_words(&self, line: usize) -> (Vec<u32>, bool) {
        let Some(mut code) = Parts::of(&self.text.line(line)).machine_code() else { return (Vec::new(), false) };
        // umr prints each further word on a line of its own.
        for next in (line + 1..).take(MAX_DWORDS).map(|next| self.text.line(next)) {
            let parts = Parts::of(&next);
            let Some(more) = parts.machine_code().filter(|_| parts.code == ";;") else { break };
            code.bytes.extend(more.bytes);
        }
        (code.bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect(), code.has_fixups)
    }

    /// For a line of AMD code, or one that has only words.
    pub fn amd_bits(&self, line: usize) -> Option<LineBits> {
        let (text, target) = (self.text.line(line), self.target_at(line, Isa::Amdgpu)?);
        let parts = Parts::of(&text);
        let (written, address) = (statement(parts.code), parts.address.unwrap_or(0));
        let wave = self.options.wave.or_else(|| self.kernel_at(line)?.0.wave);
        let dialects = || dialects(target, Options { wave, ..self.options });
        let first = dialects().next()?;
        let (words, has_fixups) = self.amd_words(line);
        if words.is_empty() {
            let encoded = dialects().find_map(|dialect| encode(dialect, written).ok());
            let (item, has_fixups) = match encoded.map_or_else(|| encode(first, written), Ok) {
                Ok((instruction, has_fixups)) => (Item::Valid { address, instruction }, has_fixups),
                Err(refusal) => (Item::Refused { dialect: first, line: written.into(), refusal }, false),
            };
            return Some(LineBits { item, is_printed: false, has_fixups });
        }
        let readings = dialects().filter_map(|dialect| dialect.decode(&words).ok());
        let reading = readings.min_by_key(|instruction| !instruction.text().eq_ignore_ascii_case(written));
        let item = match reading.map_or_else(|| first.decode(&words), Ok) {
            Ok(instruction) => Item::Valid { address, instruction },
            Err(invalid) => Item::Invalid { address, invalid, words },
        };
        Some(LineBits { item, is_printed: true, has_fixups })
    }

    /// The line of the instruction whose further words stand on this one; or else this one.
    pub fn owner(&self, line: usize) -> usize {
        let has_own_code = |&line: &usize| Parts::of(&self.text.line(line)).code != ";;";
        match line.checked_sub(1).filter(|_| self.lone_word(line).is_some()) {
            Some(above) if matches!(self.sass_words(above), Some(SassWords::Wide { .. })) => above,
            _ => (0..=line).rev().take(MAX_DWORDS).find(has_own_code).unwrap_or(line),
        }
    }

    /// The value of a line of SASS that has nothing else.
    fn lone_word(&self, line: usize) -> Option<u64> {
        let text = self.text.line(line);
        sass_word(&text).filter(|_| text.trim_start().len() <= "/* 0x0123456789abcdef */".len())
    }

    pub fn sass_words(&self, line: usize) -> Option<SassWords> {
        let text = self.text.line(line);
        let (address, own) = (Parts::of(&text).address?, sass_word(&text));
        let is_filler =
            |&other: &usize| self.lone_word(other).is_none() && Parts::of(&self.text.line(other)).code.is_empty();
        let next = (line + 1..line + 5).find(|next| !is_filler(next));
        let word = match (own, next.and_then(|next| self.lone_word(next))) {
            (Some(low), Some(high)) if address % 16 == 0 => return Some(SassWords::Wide { low, high }),
            (Some(word), _) => word,
            // The second of a dual-issue pair has its word below it.
            (None, below) => below.filter(|_| text.ends_with('}'))?,
        };
        let group = || {
            let slot = (address % 32 / 8).checked_sub(1)? as u8;
            let starts_group = |&above: &usize| Parts::of(&self.text.line(above)).address == Some(address & !31 | 8);
            let first = (0..=line).rev().take(16).find(starts_group)?;
            Some((self.lone_word((0..first).rev().take(8).find(|above| !is_filler(above))?)?, slot))
        };
        Some(SassWords::Narrow { word, group: group() })
    }

    pub fn sass_bits(&self, line: usize, statement: &Statement) -> Option<Decoded> {
        let words = self.sass_words(line)?;
        let (bits, size) = match words {
            SassWords::Wide { low, high } => (u128::from(high) << 64 | u128::from(low), 128),
            SassWords::Narrow { word, .. } => (word.into(), 64),
        };
        let address = Parts::of(&self.text.line(line)).address?;
        let decoded = Decoded::single(bits, size, address, words.control(), self.targets_at(line).0)?;
        // The bits of an unknown target may be read as another opcode.
        let agrees = decoded.result.as_ref().is_ok_and(|instruction| instruction.entry() == statement.entry);
        agrees.then(|| Decoded { line: Some(statement.text.into()), ..decoded })
    }

    /// In the order of the listing: a branch can bring other setters.
    pub fn barriers(&self, line: usize) -> Vec<Barrier> {
        let control = |line| self.sass_words(line)?.control();
        let mut open = control(line).map_or(0, |control| control.wait_mask);
        let numbers = (0..6).filter(|number| open >> number & 1 == 1);
        let mut barriers: Vec<_> = numbers.map(|number| Barrier { number, setters: Vec::new() }).collect();
        let start = self.kernel_at(line).map_or(0, |(_, lines)| lines.start);
        for above in (start..line).rev().take(BARRIER_REACH) {
            if open == 0 {
                break;
            }
            let Some(control) = control(above) else { continue };
            for barrier in barriers.iter_mut().filter(|barrier| open >> barrier.number & 1 == 1) {
                if [control.write_barrier, control.read_barrier].contains(&Some(barrier.number)) {
                    barrier.setters.push(above);
                }
            }
            open &= !control.wait_mask;
        }
        barriers
    }

    /// Of the instruction on a line, if its words are printed.
    pub(super) fn size(&self, line: usize, statement: &Statement) -> Option<u64> {
        match statement.isa {
            Isa::Amdgpu => Some(4 * self.amd_words(line).0.len() as u64).filter(|&size| size > 0),
            _ => self.sass_words(line).map(|words| if matches!(words, SassWords::Wide { .. }) { 16 } else { 8 }),
        }
    }
}
