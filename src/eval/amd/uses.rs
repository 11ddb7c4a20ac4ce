//! The registers and the state that AMD's lines name.

use super::line::{AmdStatement, BoundLine};
use super::wave::{WaveState, is_vector, raw_type};
use crate::amd::Encoded;
use crate::db::data_type::DataType;
use crate::db::operand::Access;
use crate::eval::datum::Ran;
use crate::eval::slots::{InputSlot, SlotRole};
use crate::instruction::Registers;

/// The files to which an input can go.
const FILES: [&str; 9] = ["v", "a", "s", "ttmp", "vcc", "exec", "scc", "m0", "pc"];

/// The lines are for one dialect, and there is at least one.
pub fn uses(lines: &[AmdStatement]) -> Ran<Vec<InputSlot>> {
    let dialect = lines[0].encoded.dialect;
    let wave = WaveState::new(dialect.target, dialect.wave as usize)?;
    let mut all = Vec::new();
    for line in lines {
        let mut own: Vec<_> = line.halves()?.iter().flat_map(|half| half.uses(&line.encoded, &wave)).collect();
        own.sort_by_key(|slot| matches!(slot.role, SlotRole::Kept | SlotRole::Replaced));
        all.extend(own);
    }
    Ok(all)
}

impl BoundLine {
    fn uses(&self, line: &Encoded, wave: &WaveState) -> Vec<InputSlot> {
        let mut all = Vec::new();
        for operand in &self.operands {
            let Some(registers) = operand.registers.as_ref().filter(|own| FILES.contains(&&*own.file)) else {
                continue;
            };
            let role = match operand.is_read() {
                true if self.has_dpp() && operand.name == self.moved_by_dpp() => SlotRole::Moved,
                true => SlotRole::Source,
                false if self.has_dpp() && operand.is_vector() => SlotRole::Kept,
                false => SlotRole::Replaced,
            };
            let slot = InputSlot { is_mask: operand.is_mask, ..slot(wave, registers, operand.data_type, role) };
            all.push(slot.sampled(self.entry, operand.name));
        }
        for (access, registers) in line.implicit_state() {
            let Some(file) = ["vcc", "scc", "m0"].into_iter().find(|file| *file == registers.file) else { continue };
            if self.names(&file.to_uppercase()) {
                let (whole, role) =
                    (wave.state(file), if access == Access::Out { SlotRole::Replaced } else { SlotRole::Source });
                let slot = InputSlot { is_mask: file == "vcc", ..slot(wave, &whole, raw_type(&whole), role) };
                all.push(slot.sampled(self.entry, file));
            }
        }
        let state = |file, role| {
            let registers = wave.state(file);
            let value = wave.values(&registers, raw_type(&registers))[0].hex().unwrap_or_default();
            InputSlot { value, ..slot(wave, &registers, raw_type(&registers), role) }
        };
        all.extend(self.names("PC").then(|| state("pc", SlotRole::Source)));
        if !self.is_for_wave() {
            all.push(state("exec", SlotRole::Lanes));
        } else if self.names("EXEC") {
            all.push(state("exec", SlotRole::Source));
        }
        let has_floats = self.operands.iter().any(|operand| operand.data_type.element().format().is_some());
        all.extend(has_floats.then(|| state("mode", SlotRole::Mode)));
        all
    }
}

fn slot(wave: &WaveState, registers: &Registers, data_type: DataType, role: SlotRole) -> InputSlot {
    let whole = Registers { half: None, ..registers.clone() };
    let part = |number| wave.name(&Registers::new(whole.file.clone(), number, 1));
    let value = match &*whole.file {
        // With any other start, later lines would run in only some lanes.
        "exec" => format!("0x{}", "ffffffff".repeat(whole.numbers.len())),
        // It serves as an index and as an address.
        "m0" => "4".into(),
        _ => String::new(),
    };
    let data_type = if role.is_source() { data_type } else { raw_type(&whole) };
    InputSlot {
        is_per_lane: is_vector(&whole),
        parts: whole.numbers.clone().map(part).collect(),
        value,
        ..InputSlot::new(wave.name(&whole), data_type, role)
    }
}
