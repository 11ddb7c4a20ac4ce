//! Immediates and modifiers. The records give their bits; their syntax lives in LLVM's C++, and is restated here.

use super::instruction::Instruction;
use super::records::Record;
use super::registers::size_in_bits;
use super::signature::Operand;
use crate::source::formats::Positions;
use anyhow::{Context, Result, bail};

/// A word that the template spells out.
pub fn word(instruction: &Instruction, word: &str) -> Operand {
    if matches!(word, "off" | "m0") {
        return Operand::new(word, "word");
    }
    let field = instruction.layout.field(&word.trim_end_matches("_en").to_uppercase());
    Operand::new(word, "keyword").at("bits", field.into_iter().flat_map(|field| field.bits.clone()).map(Some))
}

pub fn operands(instruction: &Instruction, variable: &str, class: &Record) -> Result<Vec<Operand>> {
    let chip = instruction.chip;
    let bits = instruction.positions(variable, 64);
    let method = class.text("PrintMethod");
    // A generated printer has the modifier's spelling as its only string.
    let spelling = method.split('"').nth(1).map_or(variable, |name| name.trim_end_matches('\\'));
    let new = |kind| Operand::new(spelling, kind);
    let choice = |table: &str| new("choice").with(format!("table={table}"));
    let operand = match class.name {
        _ if method.starts_with("printCPol") => return cache_policy(instruction),
        "op_sel0" | "op_sel_hi0" | "neg_lo0" | "neg_hi0" => {
            return Ok(array(instruction, class.name.trim_end_matches('0')));
        }
        "InterpAttrChan" => return Ok(Vec::new()),
        "Offset" | "flat_offset" => return Ok(memory_offset(instruction, bits)),
        "SMEMOffset" => return Ok(vec![scalar_offset(instruction, new("immediate"), bits)]),
        "SMEMOffsetMod" | "OptSMEMOffsetMod" => {
            let offset = new("number").with("always").with_if(class.name == "SMEMOffsetMod", "required");
            return Ok(vec![scalar_offset(instruction, offset, bits)]);
        }
        "KImmFP16" | "KImmFP32" | "KImmFP64" => {
            let constant = format!("constant={}", class.name.replace("KImmFP", "f").replace("f32", "b32"));
            return Ok(vec![
                Operand::new("imm", "literal").with(constant).at("bits", instruction.positions("imm", 32)),
            ]);
        }
        "InterpAttr" => new("attribute").at("channel", instruction.positions("attrchan", 2)),
        _ if method.starts_with("printExpSrc") => {
            let index: u8 = variable.trim_start_matches("src").parse()?;
            let packed = instruction.positions(&format!("src{}", index / 2), 8);
            let compressed = instruction.position("compr", 0);
            let source = new("export_source").at("enable", [instruction.position("en", index)]);
            source.at("compressed", [compressed]).at("packed", compressed.map_or(Vec::new(), |_| packed))
        }
        // LLVM takes `clamp` on GCN 1 and 2's VOP3B, which has no bit for it.
        "Clamp0" if instruction.layout.id == "VOP3.sdst" && !is_refused(instruction, "clamp") => {
            return Ok(vec![new("flag").at("bits", bits)]);
        }
        "A16" if bits.is_empty() && instruction.record.name.contains("_a16") => {
            return Ok(vec![word(instruction, "a16")]);
        }
        "D16" if !chip.has("GFX8Insts") => return Ok(Vec::new()),
        "gds" if !chip.has("GDS") => return Ok(Vec::new()),
        "R128A16" if chip.has("R128A16") => Operand::new("a16", "flag"),
        "R128A16" => new("flag"),
        _ if method.contains("printNamedBit") => new("flag"),
        "DppRowMask" | "DppBankMask" => new("number").with("hex").with("always").with("default=15"),
        _ if method.contains("printNamedInt") => {
            let options: Vec<_> =
                method.split([',', ')']).filter_map(|word| word.trim().parse::<bool>().ok()).collect();
            new("number").with_if(options[0], "hex").with_if(options[1], "always")
        }
        "blgp" if chip.has("GFX940Insts") && instruction.name.starts_with("v_mfma_f64") => {
            Operand::new("neg", "array").with("length=3")
        }
        "blgp" | "DppBoundCtrl" | "Dpp16FI" => new("number"),
        "IndexKey8bit" | "IndexKey16bit" | "IndexKey32bit" => Operand::new("index_key", "number"),
        "bitop3_0" => new("number").with("hex_above_10"),
        "Dpp8FI" => {
            return Ok(vec![choice("dpp8_fi").with("default=1").at("bits", instruction.positions(variable, 2))]);
        }
        "dpp8" => new("lane_selects"),
        "dpp_ctrl" => {
            new("dpp_control").with(if has_64_bit_dpp(instruction)? { "table=dpp_64_bit" } else { "table=dpp" })
        }
        "dst_sel" | "src0_sel" | "src1_sel" => choice("sdwa_select").with("always").with("default=6"),
        "dst_unused" => choice("sdwa_unused").with("always").with("default=2"),
        "Dim" => choice("dim").with("always"),
        "MatrixAFMT" | "MatrixBFMT" => choice("matrix_format"),
        "MatrixAScale" | "MatrixBScale" => choice("matrix_scale"),
        "MatrixAScaleFmt" | "MatrixBScaleFmt" => choice("matrix_scale_format"),
        "omod" | "omod0" => new("output_modifier"),
        "FORMAT" => new("buffer_format").with("default=1").with_if(!chip.has("GFX10Insts"), "split"),
        "Swizzle" => new("swizzle").with_if(chip.has("GFX9Insts"), "rotates"),
        "exp_tgt" => new("symbol").with("table=export_target"),
        "InterpSlot" => Operand::new("src0", "symbol").with("table=interpolation_slot"),
        "SWaitCnt" => new("counters").with("table=waitcnt"),
        "DepCtr" => new("counters").with("table=depctr"),
        "WaitEvent" => new("event"),
        "SDelayALU" => new("delay"),
        "hwreg" => new("hardware_register"),
        "SendMsg" => new("message").with_if(chip.has("GFX11Insts"), "wide"),
        "GPRIdxMode" => new("index_mode"),
        "VersionImm" => new("version"),
        "Endpgm" => new("immediate").with("optional"),
        "SOPPBrTarget" => new("immediate").with("branch"),
        "s16imm" | "u16imm" | "smrd_offset_8" | "smrd_literal_offset" => new("immediate").with("hex"),
        "i8imm" | "i16imm" | "i32imm" => new("immediate").with("like_constant"),
        other => bail!("unknown kind of operand {other}"),
    };
    // A modifier without bits is one that this chip or this instruction lacks.
    Ok(if bits.is_empty() { Vec::new() } else { vec![operand.at("bits", bits)] })
}

/// Whether LLVM's assembler refuses a modifier that its record has, and that its disassembler prints.
pub fn is_refused(instruction: &Instruction, name: &str) -> bool {
    let (chip, record) = (instruction.chip, instruction.record);
    match name {
        "clamp" => record.flag("IntClamp") && !chip.has("IntClamp"),
        "op_sel" | "op_sel_hi" => record.flag("IsDOT") && record.flag("VOP3P") && chip.has("GFX940Insts"),
        "r128" => instruction.name.starts_with("tensor_"),
        "scale_offset" => match instruction.format() {
            "SMEM" => instruction.name.starts_with("s_buffer"),
            "VSCRATCH" => !instruction.has_operand("vaddr"),
            _ => !instruction.has_operand("vaddr") || !instruction.has_operand("saddr"),
        },
        _ => false,
    }
}

fn memory_offset(instruction: &Instruction, mut bits: Positions) -> Vec<Operand> {
    let chip = instruction.chip;
    let signed = matches!(instruction.format(), "GLOBAL" | "SCRATCH" | "VFLAT" | "VGLOBAL" | "VSCRATCH");
    match instruction.format() {
        "FLAT" if !chip.has("FlatInstOffsets") => return Vec::new(),
        // The sign bit must be clear.
        "FLAT" | "VBUFFER" => bits.truncate(bits.len() - 1),
        _ => {}
    }
    vec![Operand::new("offset", "number").with_if(signed, "signed").at("bits", bits)]
}

fn scalar_offset(instruction: &Instruction, operand: Operand, mut bits: Positions) -> Operand {
    let signed = instruction.chip.has("GFX9Insts") && !instruction.name.starts_with("s_buffer");
    if !signed {
        bits.truncate(bits.len() - 1);
    }
    operand.with("hex").with_if(signed, "signed").at("bits", bits)
}

/// LLVM has one operand for all the cache bits. Each becomes a modifier, named after the field that it lands in.
fn cache_policy(instruction: &Instruction) -> Result<Vec<Operand>> {
    let (record, layout) = (instruction.record, &instruction.layout);
    let flag = |position: Option<u8>| {
        let name = layout.field_at(position?).filter(|field| field.bits.len() == 1)?.name.to_lowercase();
        Some(Operand::new(&name, "flag").at("bits", [position]))
    };
    let bit = |index| instruction.position("cpol", index);
    let Some(hint) = layout.field("TH") else {
        // An atomic that returns the old value is a record of its own, with that bit constant.
        let returns = layout.field("GLC").or(layout.field("SC0")).filter(|_| record.flag("IsAtomicRet"));
        let positions = [bit(0).or(returns.map(|field| field.bits.start)), bit(1), bit(2), bit(4)];
        return Ok(positions.into_iter().filter_map(flag).collect());
    };
    let stores = record.flag("mayStore") && (!record.flag("mayLoad") || instruction.name.contains("store"));
    let table = match (record.flag("IsAtomicRet") || record.flag("IsAtomicNoRet"), stores) {
        (true, _) => "table=atomic_hint",
        (_, true) => "table=store_hint",
        _ => "table=load_hint",
    };
    let scope = || layout.field("SCOPE").map(|field| field.bits.clone().map(Some)).context("no SCOPE field");
    let hint =
        Operand::new("th", "temporal_hint").with(table).at("bits", hint.bits.clone().map(Some)).at("scope", scope()?);
    let scope = Operand::new("scope", "choice").with("table=scope").at("bits", scope()?);
    let non_volatile = flag(bit(5).filter(|_| instruction.chip.has("GFX1250Insts")));
    Ok([flag(bit(11)), Some(hint), Some(scope), non_volatile].into_iter().flatten().collect())
}

/// `op_sel` and its kin: a bit for each source, which LLVM keeps in the sources' modifiers.
fn array(instruction: &Instruction, name: &str) -> Vec<Operand> {
    let record = instruction.record;
    let index = match name {
        "neg_lo" => 0,
        "neg_hi" => 1,
        "op_sel" => 2,
        _ => 3,
    };
    let bit = |source: usize, index| instruction.position(&format!("src{source}_modifiers"), index);
    let sources =
        (0..3).rev().find(|source| instruction.has_operand(&format!("src{source}"))).map_or(0, |last| last + 1);
    let sources = if record.flag("IsWMMA") || record.flag("IsSWMMAC") { 3 } else { sources };
    let mut bits: Positions = (0..sources).map(|source| bit(source, index)).collect();
    if name == "op_sel" {
        if instruction.name.starts_with("v_permlane") {
            bits.truncate(2);
        } else if record.flag("VOP3_OPSEL")
            || (instruction.chip.has("GFX12") && instruction.name.starts_with("v_cvt_pk_f32_"))
        {
            let has_destination = instruction.has_operand("vdst") || instruction.has_operand("sdst");
            bits.extend(has_destination.then(|| bit(0, 3)));
        }
    }
    if bits.iter().all(Option::is_none) {
        return Vec::new();
    }
    let operand = Operand::new(name, "array").with(format!("length={}", bits.len()));
    let all_set = format!("default={}", (1 << bits.len()) - 1);
    // A scaled MFMA is printed as if it were packed, so its zeros are always shown, but it is not read so.
    let is_scaled = record.text("AsmMatchConverter") == "cvtScaledMFMA";
    let attribute = if is_scaled { "always" } else { &all_set };
    vec![operand.with_if(name == "op_sel_hi" && record.flag("IsPacked"), attribute).at("bits", bits)]
}

/// The double-precision unit has fewer DPP controls.
fn has_64_bit_dpp(instruction: &Instruction) -> Result<bool> {
    let mut wide = instruction.chip.has("GFX1250Insts")
        && ["v_mul_lo_u32", "v_mul_hi_u32", "v_mul_hi_i32", "v_mad_u32"].contains(&instruction.name);
    for name in ["vdst", "src0", "src1", "src2"].into_iter().filter(|name| instruction.has_operand(name)) {
        wide |= size_in_bits(instruction.class_of(name)?) == 64;
    }
    Ok(wide && instruction.chip.has("DPALU_DPP"))
}
