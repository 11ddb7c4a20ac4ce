//! Restates a record's operands and constant bits in terms of the manual's fields. `docs/data.md` has the notation.

use super::chips::Modes;
use super::instruction::{Instruction, identifier};
use super::records::Bit;
use super::{images, modifiers, registers};
use crate::source::formats::Positions;
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeMap;
use std::fmt::Write;

/// One line of a signature.
pub struct Operand {
    name: String,
    kind: &'static str,
    attributes: Vec<String>,
    places: Vec<(&'static str, Positions)>,
}

impl Operand {
    pub fn new(name: &str, kind: &'static str) -> Self {
        Self { name: name.into(), kind, attributes: Vec::new(), places: Vec::new() }
    }

    pub fn with(mut self, attribute: impl Into<String>) -> Self {
        self.attributes.push(attribute.into());
        self
    }

    pub fn with_if(self, condition: bool, attribute: &str) -> Self {
        if condition { self.with(attribute) } else { self }
    }

    /// Adds an attribute whose value is a place in the instruction, unless that place has no bits.
    pub fn at(mut self, key: &'static str, positions: impl IntoIterator<Item = Option<u8>>) -> Self {
        let positions: Positions = positions.into_iter().collect();
        if positions.iter().any(Option::is_some) {
            self.places.push((key, positions));
        }
        self
    }
}

impl Instruction<'_> {
    /// The signature's text, without its name.
    pub fn signature(&self, modes: Modes) -> Result<String> {
        let operands = self.operands_in_order()?;
        let mut text = String::new();
        let waves_differ = modes.wave32 != modes.wave64 && self.chip.has("GFX10Insts");
        let is_store_with_tfe = self.name.starts_with("buffer_store") && self.template.ends_with(" tfe");
        let conditions = [
            (!self.suffix()?.is_empty(), format!("suffix={}", self.suffix()?)),
            (!self.half.is_empty(), format!("half={}", self.half)),
            (waves_differ, format!("wave={}", if modes.wave32 { 32 } else { 64 })),
            (!modes.without_true16, "true16".into()),
            (!modes.with_true16, "fake16".into()),
            (modes.only_assembled, "only=encode".into()),
            (self.record.text("AsmVariantName") == "NonParsable" || is_store_with_tfe, "only=decode".into()),
            (self.name.starts_with("v_"), format!("scalars={}", self.scalar_limit())),
        ];
        for (_, condition) in conditions.iter().filter(|(applies, _)| *applies) {
            write!(text, " {condition}")?;
        }
        let (fixed, usual) = self.constant_bits(&operands);
        let constants = [("fixed", fixed), ("usual", usual), ("filler", self.filler()?)];
        for (keyword, bits) in constants.iter().filter(|(_, bits)| !bits.is_empty()) {
            write!(text, "\n\t{keyword} {}", self.assignments(bits))?;
        }
        for operand in &operands {
            write!(text, "\n\t{} {}", operand.name, operand.kind)?;
            if modifiers::is_refused(self, &operand.name) {
                text += " only=decode";
            }
            for attribute in &operand.attributes {
                write!(text, " {attribute}")?;
            }
            for (key, positions) in &operand.places {
                let outside = positions.iter().flatten().find(|&&position| self.layout.field_at(position).is_none());
                ensure!(outside.is_none(), "{} has bit {outside:?} in no field of {}", operand.name, self.layout.id);
                write!(text, " {key}={}", self.layout.describe(positions))?;
            }
        }
        Ok(text)
    }

    /// How many scalar values a vector instruction may read.
    fn scalar_limit(&self) -> u8 {
        let wide_shift = ["v_lshlrev_b64", "v_lshrrev_b64", "v_ashrrev_i64"].contains(&self.name);
        // M0 as the lane select of v_writelane_b32 does not count.
        if (self.chip.has("GFX10Insts") && !wide_shift) || self.name == "v_writelane_b32" { 2 } else { 1 }
    }

    fn operands_in_order(&self) -> Result<Vec<Operand>> {
        let mut operands = Vec::new();
        let mut rest = self.template;
        while let Some(start) = rest.find(|character: char| character == '$' || character.is_ascii_alphabetic()) {
            let variable = rest[start..].strip_prefix('$');
            let token = variable.unwrap_or(&rest[start..]);
            let name = identifier(token);
            rest = &token[name.len()..];
            match variable {
                Some(_) => operands.extend(self.variable(name).with_context(|| format!("${name}"))?),
                None if name == "vcc" => {}
                None => operands.push(modifiers::word(self, name)),
            }
        }
        // MTBUF's template has the format before the last operand, yet LLVM prints it after.
        if let Some(format) = operands.iter().position(|operand| operand.name == "format") {
            operands.swap(format, format + 1);
        }
        self.add_vcc(&mut operands);
        Ok(operands)
    }

    fn variable(&self, name: &str) -> Result<Vec<Operand>> {
        let class = self.class_of(name)?;
        if let Some(operands) = images::operand(self, name)? {
            Ok(operands)
        } else if class.text("PrintMethod").starts_with("printOperandAnd") {
            Ok(vec![registers::operand(self, name.trim_end_matches("_modifiers"), class.text("PrintMethod"))?])
        } else if registers::is_register(class) {
            Ok(vec![registers::operand(self, name, "")?])
        } else {
            modifiers::operands(self, name, class)
        }
    }

    /// The short encodings name VCC as an operand though they have no field for it.
    fn add_vcc(&self, operands: &mut Vec<Operand>) {
        if !matches!(self.format(), "VOP2" | "VOPC") {
            return;
        }
        let after =
            |operands: &[Operand], name| operands.iter().position(|operand| operand.name == name).map(|at| at + 1);
        let [reads, writes] = self.state();
        if writes.contains("VCC") && after(operands, "sdst").is_none() {
            operands.insert(after(operands, "vdst").unwrap_or(0), Operand::new("sdst", "vcc").with("out"));
        }
        if let Some(at) = after(operands, "src1").filter(|_| reads.contains("VCC")) {
            operands.insert(at, Operand::new("src2", "vcc"));
        }
    }

    /// The bits that must have a value, beyond the format's and the opcode's, and those that are ignored yet
    /// written as 1.
    fn constant_bits(&self, operands: &[Operand]) -> (BTreeMap<u8, bool>, BTreeMap<u8, bool>) {
        let places = operands.iter().flat_map(|operand| &operand.places);
        let used: Vec<u8> = places.flat_map(|(_, positions)| positions).flatten().copied().collect();
        let opcode = self.layout.opcode_bits(self.half);
        let other_half = match self.half {
            "X" => 'Y',
            "Y" => 'X',
            _ => ' ',
        };
        let (mut fixed, mut usual) = (BTreeMap::new(), BTreeMap::new());
        for (position, bit) in (0..self.layout.size()).zip(&self.bits) {
            let field = self.layout.field_at(position);
            let name = field.map_or("", |field| &field.name);
            let index = field.map_or(0, |field| position - field.bits.start);
            if opcode.contains(&position)
                || field.is_some_and(|field| field.value.is_some())
                || name.contains(other_half)
            {
                continue;
            }
            let free = !used.contains(&position);
            match *bit {
                // LLVM has a second, decode-only record that ignores this field.
                Bit::Fixed(set) if name == "FORMAT" && self.format() == "VBUFFER" => usual.insert(position, set),
                Bit::Fixed(set) => fixed.insert(position, set),
                // SRC0 is 0xe9, or 0xea with `fi`.
                Bit::Of("fi", _) if free => fixed.insert(position, 0xe8 >> index & 1 == 1),
                // A modifier that this chip lacks.
                Bit::Of("cpol" | "offset", _) | Bit::Of(_, 9) if free => fixed.insert(position, false),
                _ if free && self.implies_op_sel_hi(name) => usual.insert(position, true),
                _ => None,
            };
        }
        if let Some(words) = self.layout.id.strip_prefix("MIMG+NSA.").and_then(|words| words.parse::<u8>().ok()) {
            let field = self.layout.field("NSA").into_iter().flat_map(|field| field.bits.clone());
            fixed.extend(field.zip(0..).map(|(position, index)| (position, words >> index & 1 == 1)));
        }
        (fixed, usual)
    }

    /// The bits of unused operands that older assemblers wrote the other way. They make a source the constant 0.
    fn filler(&self) -> Result<BTreeMap<u8, bool>> {
        let method = self.record.text("PostEncoderMethod");
        let used = match method.strip_prefix("postEncodeVOP3<") {
            Some(arguments) => arguments.trim_end_matches('>'),
            None if method == "postEncodeVOPCX" => "1,1,0",
            None if method.is_empty() => "1,1,1",
            None => bail!("unknown last step of encoding {method}"),
        };
        let unused = used.split(',').zip([39, 48, 57]).filter(|(used, _)| matches!(used.trim(), "0" | "false"));
        let mut filler: BTreeMap<_, _> = unused.map(|(_, position)| (position, true)).collect();
        // A compare that writes only EXEC has EXEC_LO, 0x7e, as its destination.
        filler.extend((1..7).filter(|_| method == "postEncodeVOPCX").map(|position| (position, true)));
        // LLVM once wrote `v0` in the unused source of the instruction that loads a WMMA's scales.
        filler.extend(self.has_operand("matrix_a_scale").then_some((58, false)));
        Ok(if self.chip.has("GFX10Insts") { filler } else { BTreeMap::new() })
    }

    fn implies_op_sel_hi(&self, field: &str) -> bool {
        let repurposed = ["matrix_b_fmt", "matrix_b_scale", "matrix_b_reuse"].iter().any(|name| self.has_operand(name));
        self.format() == "VOP3P" && field.starts_with("OPSEL_HI") && !repurposed
    }

    /// Such as `OFFEN=1 ABS[2]=0`.
    fn assignments(&self, bits: &BTreeMap<u8, bool>) -> String {
        let bits: Vec<_> = bits.iter().map(|(&position, &set)| (position, set)).collect();
        let runs = bits.chunk_by(|(low, _), (high, _)| {
            low + 1 == *high && high % 32 != 0 && self.layout.field_at(*low) == self.layout.field_at(*high)
        });
        let assignment = |run: &[(u8, bool)]| {
            let place = self.layout.describe(&run.iter().map(|&(position, _)| Some(position)).collect::<Vec<_>>());
            match run.iter().rev().fold(0, |value, &(_, set)| value << 1 | u32::from(set)) {
                value @ 0..=9 => format!("{place}={value}"),
                value => format!("{place}={value:#x}"),
            }
        };
        runs.map(assignment).collect::<Vec<_>>().join(" ")
    }
}
