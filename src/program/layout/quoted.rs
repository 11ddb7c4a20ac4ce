//! Instructions that compilers and their users write in another language than assembly.

use crate::amd::instructions_called;
use crate::db::operand::Table;
use crate::db::{Scope, db};

/// The line of assembly that a builtin's call or a line of LLVM's machine IR stands for.
pub fn rewritten(code: &str) -> Option<String> {
    builtin_call(code).or_else(|| machine_ir(code))
}

/// The builtins of program-control instructions take the raw immediate, as `__builtin_amdgcn_s_waitcnt(0xc07f)` does.
fn builtin_call(code: &str) -> Option<String> {
    let (before, call) = code.split_once("__builtin_amdgcn_")?;
    let (name, rest) = call.split_once('(')?;
    let immediate = rest.split([',', ')']).next()?.trim();
    let entries = instructions_called(name).into_iter();
    let mut encodings = entries.flat_map(|(entry, _)| entry.get().encodings(Scope::amd().targets));
    let takes_immediate = encodings.any(|encoding| encoding.layout().format == "SOPP");
    let is_comment = before.contains("//") || before.starts_with(';');
    (takes_immediate && !is_comment && immediate.starts_with(char::is_numeric)).then(|| format!("{name} {immediate}"))
}

/// LLVM prints a DPP move that a target rejects as machine IR, with bare numbers for its controls.
fn machine_ir(code: &str) -> Option<String> {
    let (destination, operands) = code.split_once("= V_MOV_B32_dpp ")?;
    let vgpr = |operand: &str| {
        let digits = operand.split_once("$vgpr")?.1.split(|digit: char| !digit.is_ascii_digit()).next()?;
        Some(format!("v{digits}"))
    };
    let [_old, source, control, rows, banks, bound, ..] = operands.split(',').map(str::trim).collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let control = match control.parse::<u32>().ok()? {
        lanes @ 0..0x100 => format!("quad_perm:{:?}", [0, 2, 4, 6].map(|shift| lanes >> shift & 3)),
        value => db().amd.table(Table::Dpp).iter().rfind(|symbol| symbol.value == value)?.name.to_string(),
    };
    let bound = if bound == "0" { "" } else { " bound_ctrl:1" };
    Some(format!(
        "v_mov_b32_dpp {}, {} {control} row_mask:{rows} bank_mask:{banks}{bound}",
        vgpr(destination)?,
        vgpr(source)?
    ))
}
