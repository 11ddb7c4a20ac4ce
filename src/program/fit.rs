//! Which targets a program can be for, where it does not say.

use super::Program;
use super::item::Item;
use super::items::spells;
use super::statement::{Statement, StatementKind};
use crate::db::{Isa, TargetSet};
use rustc_hash::FxHasher;
use std::hash::Hasher;

/// It bounds the time and the memory that a file can ask for. Later shapes are judged by their mnemonics alone.
const MOST_SHAPES: usize = 1 << 14;

impl Program {
    /// Keeps the targets that take a statement. What none takes may be in another assembler's syntax, and says nothing.
    pub(super) fn narrow(&mut self, statement: &Statement) {
        let open = self.targets_of(statement).0;
        if statement.entry.is_none() || (open.len() == 1 && !self.fit.is_exact) {
            return;
        }
        let having = |is_native: bool| {
            statement.operations().fold(open, |targets, (_, meanings)| {
                targets
                    & meanings
                        .iter()
                        .filter(|meaning| meaning.is_native || !is_native)
                        .map(|meaning| meaning.targets)
                        .collect()
            })
        };
        // A disassembler prints no alias.
        let is_listed = statement.address.is_some() || !statement.words.is_empty();
        let Some(mut fitting) = [is_listed, false].map(having).into_iter().find(|targets| !targets.is_empty()) else {
            self.fit.is_exact = false;
            return;
        };
        if fitting.len() > 1 && self.fit.shapes.len() < MOST_SHAPES && self.fit.shapes.insert(shape(statement)) {
            let classes = self.classes(statement).into_iter().filter(|class| class.overlaps(fitting));
            let graded: Vec<_> = classes.map(|class| self.grade(statement, class & fitting)).collect();
            let best = graded.iter().map(|(grade, _)| *grade).max();
            fitting = graded.iter().filter(|(grade, _)| Some(*grade) == best).map(|(_, targets)| *targets).collect();
        }
        self.fit.targets = (self.fit.targets - open) | fitting;
    }

    /// How well targets of one class take a statement, and which of them do.
    fn grade(&self, statement: &Statement, class: TargetSet) -> (u8, TargetSet) {
        match self.item(statement, class) {
            Item::Decoded(encoded) if matches!(statement.kind, StatementKind::Assembly) => {
                let written = self.assemble(statement.line, &statement.text, encoded.dialect.target, None);
                let agrees = !written.open().is_empty() || written.text() == encoded.text();
                (if spells(statement, &encoded) { 2 + u8::from(agrees) } else { 0 }, class)
            }
            Item::Sass(read, _) => (u8::from(read.entry() == statement.entry), class),
            Item::Line(_, verdict) if verdict.targets.overlaps(class) => (1, class & verdict.targets),
            item => (item.is_valid().into(), class),
        }
    }
}

/// A hash of a statement in which a number counts only by its size and, in a range of registers, by its alignment.
fn shape(statement: &Statement) -> u64 {
    let mut hasher = FxHasher::default();
    let (mnemonic, operands) = statement.text.split_once([' ', '\t']).unwrap_or((&statement.text, ""));
    hasher.write(mnemonic.as_bytes());
    let (mut first, mut number, mut is_in_range) = (0, 0u64, false);
    for byte in operands.bytes().chain([b' ']) {
        if byte.is_ascii_digit() {
            number = number.wrapping_mul(10).wrapping_add((byte - b'0').into());
            continue;
        }
        hasher.write_u64(
            match byte {
                b':' if is_in_range => number % 2,
                b']' if is_in_range => number.wrapping_sub(first),
                // The number of a register or of an inline constant rarely decides anything.
                _ => (number >> 7).checked_ilog2().map_or(0, |bits| u64::from(bits) + 1),
            } << 8
                | u64::from(byte),
        );
        (first, number, is_in_range) = (number, 0, byte == b'[' || (is_in_range && byte != b']'));
    }
    // The opcode shows the generation.
    hasher.write_u32(statement.words.first().filter(|_| statement.isa == Isa::Amdgpu).map_or(0, |word| word >> 23));
    hasher.finish()
}
