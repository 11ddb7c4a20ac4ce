//! The 21 bits with which the compiler schedules an instruction. Their layout is the same from Maxwell on.

use crate::db::sass::SassForm;
use crate::db::sass_bits::{CONTROL, CONTROL_LOW};
use std::fmt;
use std::ops::Range;

const NO_BARRIER: u8 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Control {
    /// Cycles before the warp may issue again.
    pub stall: u8,
    /// As stored, since sources differ on which value asks for the switch.
    pub yield_bit: u8,
    /// The scoreboard that stays raised until the result is written.
    pub write_barrier: Option<u8>,
    /// The scoreboard that stays raised until the sources are read.
    pub read_barrier: Option<u8>,
    /// A bit for each scoreboard that it waits on.
    pub wait_mask: u8,
    /// A bit for each source slot whose register is kept for the next instruction.
    pub reuse: u8,
}

impl Control {
    pub const WIDTH: u8 = CONTROL.count_ones() as u8;
    /// Where they start in a 128-bit instruction.
    pub const LOW: u8 = CONTROL_LOW as u8;
    /// Their places in a 128-bit instruction, and those of the reuse flags alone.
    pub const MASK: u128 = CONTROL;
    pub const REUSE: u128 = 0xf << (Self::LOW + 17);
    /// They are legal for every instruction, and change no text.
    pub const PLAIN: Self =
        Self { stall: 1, yield_bit: 1, write_barrier: None, read_barrier: None, wait_mask: 0, reuse: 0 };
    /// The name, the lowest bit and the width of each field.
    pub const FIELDS: [(&str, u8, u8); 6] = [
        ("stall", 0, 4),
        ("yield", 4, 1),
        ("write_barrier", 5, 3),
        ("read_barrier", 8, 3),
        ("wait_mask", 11, 6),
        ("reuse", 17, 4),
    ];

    /// From Volta on: `high` is the second of the two 64-bit values that a listing prints.
    pub fn of_high_half(high: u64) -> Self {
        Self::new(high >> (Self::LOW - 64))
    }

    /// On Maxwell and Pascal: `word` stands before three instructions, and `slot` is 0, 1 or 2.
    pub fn of_group(word: u64, slot: u8) -> Self {
        Self::new(word >> (Self::WIDTH * slot))
    }

    /// For a line that gives none: it waits on every scoreboard, raises those that its form can, and stalls as long as
    /// it may. A reuse flag needs the yield bit, and that allows no more than 11 cycles.
    pub(super) fn safe(form: &SassForm, has_reuse: bool) -> Self {
        let (stall, yield_bit) = if has_reuse { (11, 1) } else { (15, 0) };
        let (grammar, base) = (form.grammar(), Self { stall, yield_bit, wait_mask: 0x3f, ..Self::PLAIN });
        let is_legal = |control: Self| {
            let word = grammar.example.to_native() & !Self::MASK | u128::from(control.bits()) << Self::LOW;
            grammar.refused(word).next().is_none()
        };
        let write_barrier =
            Some(0).filter(|_| grammar.has_scoreboards && is_legal(Self { write_barrier: Some(0), ..base }));
        let read_barrier =
            Some(1).filter(|_| grammar.has_scoreboards && is_legal(Self { read_barrier: Some(1), ..base }));
        Self { write_barrier, read_barrier, ..base }
    }

    /// Those of the fields that have any of some bits of a word.
    pub(super) fn named_in(bits: u128, control: Option<Self>) -> String {
        let phrases = control.map_or(Self::FIELDS.map(|field| field.0.into()), Self::phrases);
        let touched = Self::FIELDS
            .iter()
            .zip(phrases)
            .filter(|((_, low, width), _)| bits >> (Self::LOW + low) & ((1 << width) - 1) != 0);
        touched
            .map(|(field, phrase)| if field.0 == "reuse" { "`.reuse`".into() } else { phrase })
            .collect::<Vec<_>>()
            .join(" with ")
    }

    fn new(bits: u64) -> Self {
        let [stall, yield_bit, write, read, wait_mask, reuse] =
            Self::FIELDS.map(|(_, low, width)| (bits >> low & ((1 << width) - 1)) as u8);
        let barrier = |number| (number != NO_BARRIER).then_some(number);
        Self { stall, yield_bit, write_barrier: barrier(write), read_barrier: barrier(read), wait_mask, reuse }
    }

    /// As stored, from bit 0.
    pub fn bits(self) -> u32 {
        let [write, read] = [self.write_barrier, self.read_barrier].map(|barrier| barrier.unwrap_or(NO_BARRIER));
        let values = [self.stall, self.yield_bit, write, read, self.wait_mask, self.reuse];
        Self::FIELDS.iter().zip(values).map(|((_, low, _), value)| u32::from(value) << low).sum()
    }

    /// What one of the [`FIELDS`](Self::FIELDS) is for.
    pub fn purpose(name: &str) -> Option<&'static str> {
        let purposes = [
            "Cycles before the warp may issue again",
            "A hint to the scheduler on switching to another warp",
            "The scoreboard that stays raised until the result is written; 7 is none",
            "The scoreboard that stays raised until the sources are read; 7 is none",
            "A bit for each scoreboard that must be clear first",
            "A bit for each source slot whose register is kept for the next instruction",
        ];
        Self::FIELDS.iter().zip(purposes).find(|(field, _)| field.0 == name).map(|(_, purpose)| purpose)
    }

    /// Each of the [`FIELDS`](Self::FIELDS) in words.
    pub fn phrases(self) -> [String; 6] {
        std::array::from_fn(|index| self.phrases_of(index..index + 1))
    }

    /// What a column of control bits gives, which is all but the reuse flags.
    pub fn as_column(self) -> String {
        self.phrases_of(0..5)
    }

    pub fn described(self) -> String {
        self.phrases_of(0..6)
    }

    /// A listing has this on every line, so it is put together without formatting.
    fn phrases_of(self, fields: Range<usize>) -> String {
        const NUMBERS: [&str; 16] =
            ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15"];
        let (mut text, number) = (String::with_capacity(128), |number: u8| NUMBERS[usize::from(number)]);
        let barrier = |text: &mut String, kind, own: Option<u8>| match own {
            Some(own) => text.extend([kind, " ", number(own)]),
            None => text.extend(["no ", kind]),
        };
        let members = |text: &mut String, mask: u8, [none, one]: [&str; 2], names: &[&str]| {
            text.extend([if mask == 0 { none } else { one }, if mask.count_ones() > 1 { "s" } else { "" }]);
            names
                .iter()
                .zip(0..6)
                .filter(|(_, bit)| mask >> bit & 1 == 1)
                .for_each(|(name, _)| text.extend([" ", name]));
        };
        for index in fields {
            text += if text.is_empty() { "" } else { ", " };
            match index {
                0 => text.extend(["stall ", number(self.stall)]),
                1 => text.extend(["yield bit ", number(self.yield_bit)]),
                2 => barrier(&mut text, "write barrier", self.write_barrier),
                3 => barrier(&mut text, "read barrier", self.read_barrier),
                4 => members(&mut text, self.wait_mask, ["no wait", "waits on scoreboard"], &NUMBERS),
                _ => members(&mut text, self.reuse, ["no reuse", "reuses slot"], &["a", "b", "c", "d"]),
            }
        }
        text
    }
}

impl fmt::Display for Control {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.described())
    }
}
