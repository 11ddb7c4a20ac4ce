//! The data types that the table of operands shows.

use super::instruction::Instruction;
use super::registers::size_in_bits;
use anyhow::Result;

/// The type that a reader would give the operand. LLVM knows only widths and floats, and sometimes calls bits a
/// float, so the name goes first and the compiler's float type second. `authored/amd/types.tsv` corrects both.
pub fn data_type(instruction: &Instruction, variable: &str) -> Result<String> {
    let class = instruction.class_of(variable)?;
    let size = size_in_bits(class);
    if ["IsMAI", "IsWMMA", "IsSWMMAC"].iter().any(|flag| instruction.record.flag(flag)) {
        return Ok(if size > 64 { "matrix".into() } else { format!("b{size}") });
    }
    let value_type = value_type(instruction, variable);
    // A register class says nothing of its contents, so the compiler's type goes first.
    let shape = match value_type {
        Some(known) => Shape {
            bits: if matches!(known, "f16" | "bf16" | "i16") { 16 } else { size },
            is_pair: known.starts_with("v2"),
            is_integer: !known.contains('f'),
        },
        None => {
            let operand_type = class.text("OperandType");
            let is_pair = operand_type.contains("V2");
            let bits = if operand_type.ends_with("16") && !is_pair { 16 } else { size };
            Shape { bits, is_pair, is_integer: operand_type.contains("INT") }
        }
    };
    let untyped = format!("b{}", shape.bits);
    if !instruction.format().starts_with(['V', 'S']) || !instruction.format().contains("OP") {
        return Ok(untyped);
    }
    let float = value_type.filter(|known| known.contains('f')).map(|known| match known.strip_prefix('v') {
        Some(vector) => vector.split_at(vector.find(char::is_alphabetic).unwrap_or(0)),
        None => ("", known),
    });
    let float = float.map(|(count, element)| format!("{count}{}{element}", if count.is_empty() { "" } else { "x" }));
    Ok(named_type(instruction, variable.contains("src"), &shape).or(float).unwrap_or(untyped))
}

/// What the record says of an operand's value.
struct Shape {
    bits: u32,
    is_pair: bool,
    is_integer: bool,
}

/// The name's first type for a result and its last for a source, if that agrees with the record.
fn named_type(instruction: &Instruction, is_source: bool, shape: &Shape) -> Option<String> {
    let mut types = instruction.name.split('_').filter_map(|part| {
        let digits = part
            .strip_prefix("bf")
            .or(part.strip_prefix("fp"))
            .or(part.strip_prefix("iu"))
            .or(part.strip_prefix(['b', 'f', 'i', 'u']))?;
        Some((part, digits.parse::<u32>().ok()?))
    });
    let (named, width) = if is_source { types.next_back() } else { types.next() }?;
    if is_source && instruction.format().starts_with('V') && shape.is_integer && named.contains('f') {
        return None;
    }
    let is_packed = if is_source { shape.is_pair } else { instruction.name.contains("_pk") };
    if is_packed && width * 2 == shape.bits {
        return Some(format!("2x{named}"));
    }
    let is_half_result = !is_source && !is_packed && width == 16 && shape.bits == 32;
    (width == shape.bits || is_half_result).then(|| named.into())
}

/// The type of a vector instruction's operand in the compiler's profile, such as `v2f16`.
fn value_type<'a>(instruction: &Instruction<'a>, variable: &str) -> Option<&'a str> {
    let field = match variable {
        "vdst" => "DstVT",
        "src0" => "Src0VT",
        "src1" => "Src1VT",
        "src2" => "Src2VT",
        _ => return None,
    };
    let records = instruction.records;
    // A DPP8 record names no pseudo-instruction, but its DPP16 twin does.
    let record = records.get(&instruction.record.name.replace("_dpp8", "_dpp")).ok()?;
    let profile = records.get(records.pseudo_of(record)?.text("Pfl")).ok()?;
    Some(profile.text(field)).filter(|known| !matches!(*known, "" | "untyped"))
}
