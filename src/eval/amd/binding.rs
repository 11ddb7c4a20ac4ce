//! Runs one operation of a line on a wave, and merges its results into registers.

use super::line::BoundLine;
use super::operands::DataOperand;
use super::wave::{RegisterWrite, WaveState, raw_type};
use crate::db::data_type::{DataType, TypeKind};
use crate::eval::datum::{Datum, Ran};
use crate::eval::interpreter::Interpreter;
use crate::eval::trace::{Exactness, MemoryAccess, OperandValues, RanLine, Trace};
use crate::instruction::{RegisterHalf, Registers};
use std::collections::HashMap;

/// The state that operations name, with its registers. Functions that no operation calls read the first five.
const STATE: [(&str, &str); 10] = [
    ("EXEC", "exec"),
    ("VCC", "vcc"),
    ("SCC", "scc"),
    ("M0", "m0"),
    ("MODE", "mode"),
    ("PC", "pc"),
    ("CSP", "csp"),
    ("PRIV", "priv"),
    ("USER_PRIO", "user_prio"),
    ("PREFETCH_LINES", "prefetch_lines"),
];

const SHARED_ADDRESS: &str = "several lanes write to one address; they do so here from the lowest up, and the \
                              hardware's order is not documented";

impl BoundLine {
    pub fn run(&self, wave: &mut WaveState) -> Ran<(RanLine, Vec<RegisterWrite>)> {
        self.settle(wave)?;
        // What an operation lacks altogether says more than a modifier of it does.
        let ran = self.run_settled(wave, false)?;
        self.check_modifiers()?;
        Ok(ran)
    }

    /// Gives the numbers among the inputs their types. Where an operand is just bits, a trial shows how it is read.
    fn settle(&self, wave: &mut WaveState) -> Ran<()> {
        let is_open = |operand: &DataOperand| {
            operand.data_type.kind == TypeKind::Raw
                && operand.registers.as_ref().is_some_and(|own| wave.awaits_type(own))
        };
        let trial = self.operands.iter().any(is_open).then(|| self.run_settled(&mut wave.clone(), true).ok()).flatten();
        let trace = trial.map_or_else(Trace::default, |(step, _)| step.trace);
        let mut operands: Vec<_> = self.operands.iter().collect();
        operands.sort_by_key(|operand| !operand.is_read());
        for operand in operands {
            let (own, Some(registers)) = (operand.data_type, &operand.registers) else { continue };
            // A number is not meant for each byte just because an operation picks bytes from it.
            let counts = |view: &DataType| view.format().is_some() || self.matrix_operand(operand).is_some();
            let view = trace.view_of(operand.name).filter(|view| own.kind == TypeKind::Raw && counts(view));
            let repeated = |view: DataType| view.times((own.bits() / view.bits()).clamp(1, 255) as u8);
            wave.settle(registers, view.map_or(own, repeated))?;
        }
        Ok(())
    }

    fn run_settled(&self, wave: &mut WaveState, is_trial: bool) -> Ran<(RanLine, Vec<RegisterWrite>)> {
        let read = |operand: &DataOperand| {
            // SDWA picks from all the bits of a source, whatever its type.
            let is_picked = self.selection_from(operand).is_some();
            operand.values(wave, if is_picked { DataType::raw(32) } else { operand.data_type })
        };
        let mut before = self.operands.iter().map(read).collect::<Ran<Vec<_>>>()?;
        let whole = |operand| if self.keeps_part_of(operand) { operand.whole_values(wave) } else { Vec::new() };
        let whole: Vec<_> = self.operands.iter().map(whole).collect();
        let values = |(name, file)| {
            let registers = wave.state(file);
            (name, wave.values(&registers, raw_type(&registers)), registers)
        };
        let named = STATE[5..].iter().filter(|(name, _)| self.names(name));
        let state: Vec<_> = STATE[..5].iter().chain(named).copied().map(values).collect();

        let mut machine = Interpreter::new(self.target, self.lanes, wave);
        machine.is_trial = is_trial;
        machine.bind("WAVE_SIZE", Datum::from(self.lanes));
        machine.bind("SIZE", Datum::from(self.bytes));
        state.iter().for_each(|(name, values, _)| machine.bind(name, values.clone()));
        self.modifiers.iter().for_each(|modifier| machine.bind(modifier.name, modifier.value.clone()));
        if self.operands.iter().any(|operand| operand.takes_vector) {
            machine.call("check_vector_mode", [self.names("matrix").into()], None)?;
        }
        let active = self.bind_operands(&mut machine, &mut before, state[0].1[0].to_u64())?;
        machine.run(self.entry.operation(), active, self.is_for_wave())?;

        let (mut operands, mut writes) = (Vec::new(), Vec::new());
        for ((operand, read), whole) in self.operands.iter().zip(before).zip(whole).filter(|_| !is_trial) {
            let mut written = if machine.has_written(operand.name) {
                machine.take_written(operand.name)
            } else {
                self.unwritten(operand)
            };
            let write = self.write(&mut machine, operand, &whole, &written)?;
            // SDWA puts a result somewhere in its register, and only its layout gives a matrix a type.
            let is_placed = self.modifier("dst_sel").is_some_and(|own| !own.is_default);
            if let Some(write) = write.as_ref().filter(|write| is_placed || write.data_type != operand.data_type) {
                let typed = |value: &Option<Datum>| value.as_ref().map(|value| value.view(write.data_type)).transpose();
                written = write.values.iter().map(typed).collect::<Ran<_>>()?;
            }
            writes.extend(write);
            let bare = operand.registers.as_ref().filter(|_| operand.neg || operand.abs || operand.sext);
            let text = bare.map_or_else(|| operand.text.clone(), ToString::to_string);
            operands.push(OperandValues { name: operand.name, text, read, written });
        }
        let has_results = !writes.is_empty();
        for (name, read, registers) in state {
            let mut written = machine.take_written(name);
            if name == "EXEC" && self.has_dpp() && self.names("EXEC") {
                // The lanes that DPP shuts off fail a compare.
                let passed = written[0].as_ref().map_or(0, Datum::to_u64) & active;
                written = vec![Some(Datum::raw(passed, self.lanes))];
            }
            if written.iter().any(Option::is_some) {
                operands.push(OperandValues { name, text: name.to_lowercase(), read, written: written.clone() });
                writes.push(RegisterWrite { data_type: raw_type(&registers), registers, values: written });
            }
        }
        check_accesses(&mut machine, has_results)?;
        let active = (!self.is_for_wave()).then_some(active);
        Ok((RanLine { text: self.text.clone(), entry: self.entry, active, operands, trace: machine.trace }, writes))
    }

    /// What stands for an operand that no lane wrote to. A mask is still cleared, and a vector is still a result.
    fn unwritten(&self, operand: &DataOperand) -> Vec<Option<Datum>> {
        match () {
            () if operand.is_mask && !operand.is_read() => vec![Some(Datum::raw(0, self.lanes))],
            () if operand.is_vector() && operand.is_written() && !self.names("VGPR") => vec![None; self.lanes],
            () => Vec::new(),
        }
    }

    /// Whether a result would go into only a part of an operand's register.
    fn keeps_part_of(&self, operand: &DataOperand) -> bool {
        let is_half = operand.registers.as_ref().is_some_and(|registers| registers.half.is_some());
        operand.is_vector() && (is_half || self.modifier("dst_sel").is_some())
    }

    /// The whole registers of an operand, in each lane that has written to it. `old` has them if a part is kept.
    fn write(
        &self,
        machine: &mut Interpreter,
        operand: &DataOperand,
        old: &[Datum],
        written: &[Option<Datum>],
    ) -> Ran<Option<RegisterWrite>> {
        let Some(registers) = operand.registers.clone().filter(|_| !written.is_empty()) else { return Ok(None) };
        let placed = self.modifier("dst_sel").filter(|_| operand.is_vector());
        let mut merge = |(lane, new): (usize, &Option<Datum>)| -> Ran<_> {
            let Some(new) = new else { return Ok(None) };
            Ok(Some(match old.get(lane).cloned() {
                Some(old) if placed.is_some() => machine.call("sdwa_result", [old, new.clone()], None)?,
                Some(old) => {
                    let is_high = registers.half == Some(RegisterHalf::High);
                    machine.call("half_result", [old, new.clone(), is_high.into()], None)?
                }
                None => new.view(DataType::raw(operand.data_type.bits()))?,
            }))
        };
        let mut values = Vec::with_capacity(written.len());
        for lane in written.iter().enumerate() {
            values.push(merge(lane)?);
        }
        if placed.is_some_and(|select| !select.is_default) {
            let registers = Registers { half: None, ..registers };
            return Ok(Some(RegisterWrite { data_type: raw_type(&registers), registers, values }));
        }
        let data_type =
            self.matrix_operand(operand).and_then(|matrix| matrix.result_type()).unwrap_or(operand.data_type);
        Ok(Some(RegisterWrite { registers, data_type, values }))
    }
}

/// Remarks on what the hardware might do otherwise with the addresses that were used.
fn check_accesses(machine: &mut Interpreter, has_results: bool) -> Ran<()> {
    let mut writers = HashMap::new();
    for MemoryAccess { space, lane, address, bits, is_write } in machine.trace.accesses.clone() {
        let Some(address) = address.filter(|_| matches!(space, "MEM" | "LDS" | "SCRATCH")) else { continue };
        machine.call("check_access", [(space == "LDS").into(), Datum::raw(address, 64), (bits / 8).into()], None)?;
        if is_write && space != "SCRATCH" && writers.insert((space, address), lane).is_some_and(|other| other != lane) {
            machine.trace.remark(if has_results { Exactness::Unspecified } else { Exactness::Exact }, SHARED_ADDRESS);
        }
    }
    Ok(())
}
