//! The registers and the memory of one wave.

use crate::db::TargetId;
use crate::db::data_type::DataType;
use crate::eval::datum::{Datum, Ran, Stop, joined, low_bits, with_bits, word_of};
use crate::eval::input::GivenInput;
use crate::eval::interpreter::{Interpreter, Spaces};
use crate::eval::trace::NamedValues;
use crate::instruction::{RegisterHalf, Registers};
use dashu_int::{IBig, UBig};
use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

/// The number of MODE among the hardware registers.
const MODE_ID: u64 = 1;
/// More registers than any file has.
pub const REGISTER_LIMIT: u32 = 1024;

/// A space, the lane whose own memory it is or else 0, and an address.
type ByteKey = (&'static str, usize, u64);

#[derive(Clone)]
pub struct WaveState {
    pub target: TargetId,
    pub lanes: usize,
    /// By file and number, with a word for each lane or one for the wave. What is absent is 0.
    words: BTreeMap<(Cow<'static, str>, u32), Vec<u32>>,
    bytes: HashMap<ByteKey, u8>,
    /// Inputs that are numbers, until a line says what type they have.
    pub(super) pending: Vec<(Registers, GivenInput)>,
    /// The destinations so far, but for those that a later one has replaced.
    destinations: Vec<(Registers, DataType)>,
}

/// What a line leaves in some registers.
pub struct RegisterWrite {
    /// All their bits are written, whichever half is the result.
    pub registers: Registers,
    pub data_type: DataType,
    /// `None` for a lane that writes nothing.
    pub values: Vec<Option<Datum>>,
}

impl WaveState {
    pub fn new(target: TargetId, lanes: usize) -> Ran<Self> {
        let (words, bytes, pending, destinations) = Default::default();
        let mut wave = Self { target, lanes, words, bytes, pending, destinations };
        let mode = Interpreter::new(target, lanes, &mut wave).call("initial_mode", [], None)?;
        wave.set(&wave.state("mode"), 0, mode.bits()?);
        wave.set(&wave.state("exec"), 0, &IBig::NEG_ONE);
        Ok(wave)
    }

    /// A register that has a name. A mask is as wide as the wave.
    pub fn state(&self, name: &'static str) -> Registers {
        let words = match name {
            "exec" | "vcc" => self.lanes as u32 / 32,
            "pc" => 2,
            _ => 1,
        };
        Registers::new(name, 0, words)
    }

    /// How many values each of some registers holds.
    pub fn slots(&self, registers: &Registers) -> usize {
        if is_vector(registers) { self.lanes } else { 1 }
    }

    /// All the bits of some registers, whichever half they name.
    pub fn get(&self, registers: &Registers, slot: usize) -> IBig {
        joined(words_in(&self.columns(registers), slot))
    }

    /// The words of each of some registers, the lowest first.
    fn columns(&self, registers: &Registers) -> Vec<&[u32]> {
        let column = |number| self.words.get(&(registers.file.clone(), number)).map_or(&[][..], Vec::as_slice);
        registers.numbers.clone().map(column).collect()
    }

    pub fn set(&mut self, registers: &Registers, slot: usize, bits: &IBig) {
        self.set_slots(registers, [(slot, bits)].into_iter());
    }

    fn set_slots<'a>(&mut self, registers: &Registers, values: impl Iterator<Item = (usize, &'a IBig)> + Clone) {
        let slots = self.slots(registers);
        for (index, number) in registers.numbers.clone().enumerate() {
            let words = self.words.entry((registers.file.clone(), number)).or_insert_with(|| vec![0; slots]);
            for (slot, bits) in values.clone() {
                words[slot] = word_of(bits, index);
            }
        }
    }

    /// The half that some registers name, or else their low bits, as a type.
    pub fn values(&self, registers: &Registers, data_type: DataType) -> Vec<Datum> {
        let (columns, shift) = (self.columns(registers), half_shift(registers));
        let value = |slot| match (&columns[..], data_type.bits()) {
            ([words], 1..=64) => Datum::of_word(words.get(slot).map_or(0, |word| word >> shift).into(), data_type),
            _ if shift == 0 => Datum::of_words(words_in(&columns, slot), data_type),
            _ => Datum::new(&(joined(words_in(&columns, slot)) >> shift), data_type),
        };
        // A register that has never been written is 0 in all lanes.
        if columns.iter().all(|words| words.is_empty()) {
            return vec![value(0); self.slots(registers)];
        }
        (0..self.slots(registers)).map(value).collect()
    }

    /// Replaces the half that some registers name, or else their low bits.
    pub fn set_values(&mut self, registers: &Registers, values: &[Datum]) -> Ran<()> {
        let whole = 32 * registers.numbers.len();
        if registers.half.is_none()
            && values.iter().all(|value| value.data_type().is_some_and(|own| own.bits() == whole))
        {
            self.set_slots(registers, values.iter().map_while(|value| value.bits().ok()).enumerate());
            return Ok(());
        }
        let (columns, shift) = (self.columns(registers), half_shift(registers));
        let merged = |(slot, value): (usize, &Datum)| {
            Ok(with_bits(&joined(words_in(&columns, slot)), shift, value.own_type()?.bits(), value.bits()?))
        };
        let merged = values.iter().enumerate().map(merged).collect::<Ran<Vec<_>>>()?;
        self.set_slots(registers, merged.iter().enumerate());
        Ok(())
    }

    pub fn commit(&mut self, RegisterWrite { registers, data_type, values }: RegisterWrite) {
        let written = values.iter().enumerate().filter_map(|(slot, value)| Some((slot, value.as_ref()?.bits().ok()?)));
        self.set_slots(&registers, written);
        let is_replaced = |old: &Registers| {
            let covers = registers.numbers.start <= old.numbers.start && old.numbers.end <= registers.numbers.end;
            registers.overlaps(old) && covers && (registers.half.is_none() || old.half.is_some())
        };
        self.destinations.retain(|(old, _)| !is_replaced(old));
        self.destinations.push((registers, data_type));
    }

    pub fn results(&self) -> Vec<NamedValues> {
        let result = |(registers, data_type): &(Registers, DataType)| NamedValues {
            name: self.name(registers),
            values: self.values(registers, *data_type),
        };
        self.destinations.iter().map(result).collect()
    }

    pub fn outputs(&self) -> Vec<NamedValues> {
        let mut all = BTreeMap::new();
        for (registers, _) in &self.destinations {
            for number in registers.numbers.clone() {
                let named = ["exec", "vcc", "pc"].map(|name| self.state(name));
                let named = named.into_iter().find(|own| own.file == registers.file && own.numbers.contains(&number));
                let whole = named.unwrap_or_else(|| Registers::new(registers.file.clone(), number, 1));
                all.insert((whole.file.clone(), whole.numbers.start), whole);
            }
        }
        let output =
            |whole: &Registers| NamedValues { name: self.name(whole), values: self.values(whole, raw_type(whole)) };
        all.values().map(output).collect()
    }

    /// As an input or an output names some registers.
    pub fn name(&self, registers: &Registers) -> String {
        match (&*registers.file, registers.numbers.start) {
            ("v" | "a" | "s" | "ttmp", _) => registers.to_string(),
            (file, 1) => format!("{file}_hi"),
            (file @ ("exec" | "vcc"), _) if registers.numbers.len() * 32 < self.lanes => format!("{file}_lo"),
            (file, _) => file.into(),
        }
    }

    /// The registers behind an address, or `None` for memory.
    fn registers_at(&mut self, space: &str, address: u64, bits: usize) -> Ran<Option<Registers>> {
        let file = match space {
            "MEM" | "LDS" | "SCRATCH" => return Ok(None),
            "HWREG" if address == MODE_ID => return Ok(Some(self.state("mode"))),
            "HWREG" => return Err(Stop::CannotRun("of the hardware registers, only MODE is modelled".into())),
            "VGPR" => "v",
            "SGPR" => "s",
            _ => return Err(Stop::CannotRun(format!("it uses `{space}`, which is not modelled"))),
        };
        let first = u32::try_from(address).ok().filter(|first| *first < if file == "v" { 256 } else { 102 });
        let first =
            first.ok_or_else(|| Stop::CannotRun(format!("{file}{address} is outside the modelled registers")))?;
        let registers = Registers::new(file, first, bits.div_ceil(32) as u32);
        self.settle(&registers, raw_type(&registers))?;
        Ok(Some(registers))
    }
}

impl Spaces for WaveState {
    fn load(&mut self, space: &'static str, address: u64, lane: usize, bits: usize) -> Ran<IBig> {
        if let Some(registers) = self.registers_at(space, address, bits)? {
            return Ok(self.get(&registers, lane % self.slots(&registers)));
        }
        let byte = |index| self.bytes.get(&byte_key(space, lane, address, index)).copied().unwrap_or(0);
        Ok(UBig::from_le_bytes(&(0..bits.div_ceil(8) as u64).map(byte).collect::<Vec<_>>()).into())
    }

    fn store(&mut self, space: &'static str, address: u64, lane: usize, bits: usize, value: &IBig) -> Ran<()> {
        if let Some(registers) = self.registers_at(space, address, bits)? {
            let (slot, data_type) = (lane % self.slots(&registers), raw_type(&registers));
            let mut values = vec![None; slot + 1];
            values[slot] = Some(Datum::Integer(with_bits(&self.get(&registers, slot), 0, bits, value)));
            self.commit(RegisterWrite { registers, data_type, values });
            return Ok(());
        }
        for index in 0..bits.div_ceil(8) {
            let byte = low_bits(&(value >> (8 * index)), 8).try_into().unwrap_or_default();
            self.bytes.insert(byte_key(space, lane, address, index as u64), byte);
        }
        Ok(())
    }

    fn address_bits(&self, space: &str) -> usize {
        if space == "MEM" { 64 } else { 32 }
    }
}

/// One lane's words of some registers.
fn words_in(columns: &[&[u32]], slot: usize) -> impl Iterator<Item = u32> {
    columns.iter().map(move |words| words.get(slot).copied().unwrap_or(0))
}

fn byte_key(space: &'static str, lane: usize, address: u64, index: u64) -> ByteKey {
    (space, if space == "SCRATCH" { lane } else { 0 }, address.wrapping_add(index))
}

pub fn is_vector(registers: &Registers) -> bool {
    matches!(&*registers.file, "v" | "a")
}

/// The type of all the bits of some registers.
pub fn raw_type(registers: &Registers) -> DataType {
    DataType::raw(if registers.file == "scc" { 1 } else { 32 * registers.numbers.len() })
}

fn half_shift(registers: &Registers) -> usize {
    if registers.half == Some(RegisterHalf::High) { 16 } else { 0 }
}
