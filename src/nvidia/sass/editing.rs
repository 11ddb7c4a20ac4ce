//! Bits that are being changed, and that need be no instruction meanwhile.

use super::{Control, SassInstruction, SassPlacement, SassProblem, SassReader, SassWords};
use crate::bits::{BitKind, FieldValue};
use crate::db::TargetSet;
use crate::db::sass_bits::{SassMask, ones};

#[derive(Clone, Copy)]
pub struct SassDraft {
    pub reader: SassReader,
    /// With the control bits where a 128-bit instruction has them.
    word: u128,
    address: u64,
    has_control: bool,
}

impl SassDraft {
    pub fn new(instruction: &SassInstruction, targets: TargetSet) -> Self {
        let SassInstruction { family, address, control, .. } = *instruction;
        let targets = Some(instruction.targets() & targets).filter(|own| !own.is_empty());
        let reader = SassReader { family, targets: targets.unwrap_or(*instruction.form.targets) };
        Self { reader, word: instruction.word(), address, has_control: control.is_some() }
    }

    fn control(&self) -> Option<Control> {
        self.has_control.then(|| Control::of_high_half((self.word >> 64) as u64))
    }

    pub fn read(&self) -> SassWords {
        let size = self.reader.family.size;
        let words = self.reader.family.words(self.word);
        SassWords { words, result: self.reader.exactly(self.word & ones(size.into()), self.address, self.control()) }
    }

    pub fn fields(&self) -> Vec<FieldValue> {
        let SassWords { words, result } = self.read();
        let unknown = |(value, index): (u32, u16)| {
            let kinds = vec![BitKind::Unknown; 32];
            FieldValue { name: "", low: 32 * index, value, kinds, meaning: String::new(), piece: None }
        };
        result.map_or_else(|_| words.into_iter().zip(0..).map(unknown).collect(), |instruction| instruction.fields())
    }

    /// Where some bits of a diagram are in the word. Those that only fill its last row are nowhere.
    fn mask(&self, low: u16, width: u8) -> SassMask {
        let bits = ones(width.into()) << low;
        let control = bits >> 64 << Control::LOW & Control::MASK;
        SassMask::new(if self.reader.family.size == 64 && low >= 64 { control } else { bits })
    }

    pub fn flip(&mut self, bit: u16) {
        self.word ^= self.mask(bit, 1).bits();
    }

    pub fn set(&mut self, field: &FieldValue, value: u32) {
        self.word = self.mask(field.low, field.width()).put(self.word, value.into());
    }

    /// What the line does not give stays as it is.
    pub fn with_line(&self, line: &str, control: Option<Control>) -> Result<Self, SassProblem> {
        let at = SassPlacement { address: self.address, control: control.or(self.control()), descriptor: None };
        let instruction = self.reader.encode(line, at, self.read().result.as_ref().ok())?;
        Ok(Self { word: instruction.word(), has_control: at.control.is_some(), ..*self })
    }
}
