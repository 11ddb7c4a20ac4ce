//! One instruction record, read as an encoding on one chip.

use super::chips::Chip;
use super::corrections::{Change, Corrections};
use super::records::{Bit, Record, Records};
use super::registers::size_in_bits;
use crate::source::formats::{Formats, Layout, Positions};
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;

/// A record holds one instruction, or the two halves of a dual-issue pair.
pub struct Instruction<'a> {
    pub records: &'a Records<'a>,
    pub record: &'a Record<'a>,
    pub chip: &'a Chip<'a>,
    pub name: &'a str,
    /// `X`, `Y`, or empty.
    pub half: &'static str,
    /// What follows the name in LLVM's template, such as `$vdst, $src0`.
    pub template: &'a str,
    /// What the template itself appends to the name, such as `_e32`.
    spelled_suffix: &'a str,
    pub bits: Vec<Bit<'a>>,
    pub layout: Layout,
    changes: Vec<&'a Change>,
}

impl<'a> Instruction<'a> {
    pub fn read(
        records: &'a Records<'a>,
        record: &'a Record<'a>,
        chip: &'a Chip<'a>,
        formats: &Formats,
        corrections: &'a Corrections,
    ) -> Result<Vec<Self>> {
        let text = record.text("AsmString");
        let parts = text.split_once("::").map_or(vec![("", text)], |(x, y)| vec![("X", x), ("Y", y)]);
        let mut bits = record.bits("Inst");
        bits.resize(record.text("Size").parse::<usize>()? * 8, Bit::Unset);
        let read_part = |(half, text): (&'static str, &'a str)| {
            let (name, spelled_suffix, template) = split_template(text);
            let layout = choose_layout(record, &bits, half, chip, formats)?;
            let changes = corrections.of(name, chip.target);
            Ok(Self {
                records,
                record,
                chip,
                name,
                half,
                template,
                spelled_suffix,
                bits: bits.clone(),
                layout,
                changes,
            })
        };
        parts.into_iter().map(read_part).collect()
    }

    pub fn opcode(&self) -> Result<u32> {
        self.layout.opcode_bits(self.half).iter().rev().try_fold(0, |opcode, &position| {
            let bit = self.bits[usize::from(position)];
            ensure!(!matches!(bit, Bit::Of(..)), "an operand lies in the opcode field");
            Ok(opcode << 1 | u32::from(bit == Bit::Fixed(true)))
        })
    }

    /// A few records describe an encoding that no line of assembly can have.
    pub fn is_writable(&self) -> Result<bool> {
        let lone_address_in_a_list = self.layout.id.contains("NSA") && self.name == "image_get_resinfo";
        let moves_64_bits =
            self.record.flag("DPP") && self.has_operand("src0") && size_in_bits(self.class_of("src0")?) == 64;
        let lacks_agprs =
            self.record.name.contains("_agpr") && !(self.chip.has("GFX90AInsts") && self.chip.has("MAIInsts"));
        Ok(!lone_address_in_a_list && !lacks_agprs && (!moves_64_bits || self.chip.has("DPALU_DPP")))
    }

    /// The format without its variant and extension.
    pub fn format(&self) -> &str {
        self.layout.id.split(['.', '+']).next().unwrap_or_default()
    }

    /// What LLVM prints after the name to tell this encoding from the instruction's others.
    pub fn suffix(&self) -> Result<&'a str> {
        // LLVM prints no suffix here. Where it cannot decode at all, the text should lead back to the same bits.
        if self.template.is_empty() && self.format() == "VOP3" && !self.chip.has("GFX8Insts") {
            return Ok("_e64");
        }
        let Some(first) = self.template.strip_prefix('$') else { return Ok(self.spelled_suffix) };
        let flag = |name| self.record.flag(name);
        Ok(match self.class_of(identifier(first))?.text("PrintMethod") {
            "printVINTRPDst" if self.chip.has("GFX8Insts") => "_e32",
            "printVOPDst" if flag("VOP3") && flag("DPP") => "_e64_dpp",
            "printVOPDst" if flag("DPP") => "_dpp",
            "printVOPDst" if flag("SDWA") => "_sdwa",
            "printVOPDst" if flag("IsSingle") || !self.half.is_empty() => "",
            "printVOPDst" if flag("VOP3") => "_e64",
            "printVOPDst" => "_e32",
            _ => "",
        })
    }

    fn operands(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.record.named_arguments("OutOperandList").chain(self.record.named_arguments("InOperandList"))
    }

    pub fn has_operand(&self, name: &str) -> bool {
        self.operands().any(|(_, operand)| operand == name)
    }

    pub fn class_of(&self, name: &str) -> Result<&'a Record<'a>> {
        let (class, _) =
            self.operands().find(|(_, operand)| *operand == name).with_context(|| format!("no ${name}"))?;
        self.records.get(class)
    }

    /// Where bit `index` of an operand lies.
    pub fn position(&self, name: &str, index: u8) -> Option<u8> {
        self.bits.iter().position(|bit| *bit == Bit::Of(name, index)).map(|position| position as u8)
    }

    /// Where the low `width` bits of an operand lie, up to the highest that is stored.
    pub fn positions(&self, name: &str, width: u8) -> Positions {
        let mut positions: Positions = (0..width).map(|index| self.position(name, index)).collect();
        positions.truncate(positions.iter().rposition(Option::is_some).map_or(0, |highest| highest + 1));
        positions
    }

    /// An operand's access, where its record has it wrong.
    pub fn corrected_access(&self, name: &str) -> Option<&'static str> {
        self.changes.iter().find_map(|change| match change {
            Change::Access { operand, access } if operand == name => Some(*access),
            _ => None,
        })
    }

    /// An operand's type, where neither its record nor the instruction's name gives it.
    pub fn corrected_type(&self, name: &str) -> Option<&'a str> {
        self.changes.iter().find_map(|change| match change {
            Change::Type { operand, data_type } if operand == name => Some(data_type.as_str()),
            _ => None,
        })
    }

    /// The machine state that it reads, and that it writes, without naming it in a field.
    pub fn state(&self) -> [BTreeSet<&'a str>; 2] {
        if self.half.is_empty() {
            let [reads, mut writes] = ["Uses", "Defs"].map(|list| self.record.list(list).collect::<BTreeSet<_>>());
            // GCN 3's SDWA compares spell VCC in the template only.
            writes.extend(self.template.starts_with(" vcc,").then_some("VCC"));
            let mut state = [reads, writes];
            for change in &self.changes {
                match change {
                    Change::State { is_write, is_added: true, name } => state[usize::from(*is_write)].insert(name),
                    Change::State { is_write, name, .. } => state[usize::from(*is_write)].remove(name.as_str()),
                    Change::Access { .. } | Change::Type { .. } => continue,
                };
            }
            return state;
        }
        // A dual record does not say which half touches what.
        let float = self.name.ends_with("_f32") || self.name.ends_with("_f64");
        let selects = self.name.contains("cndmask") && self.format() == "VOPD";
        [
            [Some("EXEC"), float.then_some("MODE"), selects.then_some("VCC")].into_iter().flatten().collect(),
            BTreeSet::new(),
        ]
    }
}

/// Splits `v_cmp_eq_f32{_e64} $src0` into the name, the suffix and the rest.
pub fn split_template(text: &str) -> (&str, &str, &str) {
    let text = text.trim_start();
    let word = identifier(text);
    let rest = &text[word.len()..];
    if let Some((suffix, rest)) = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        return (word, suffix, rest);
    }
    let name = ["_e64_dpp", "_e32", "_e64", "_dpp", "_sdwa"].iter().find_map(|suffix| word.strip_suffix(suffix));
    let (name, suffix) = word.split_at(name.unwrap_or(word).len());
    (name, suffix, rest)
}

pub fn identifier(text: &str) -> &str {
    text.split(|character: char| !character.is_ascii_alphanumeric() && character != '_').next().unwrap_or_default()
}

/// Finds the format by the bits that identify it, so a record that fits none of the manuals' layouts is an error.
fn choose_layout(record: &Record, bits: &[Bit], half: &str, chip: &Chip, formats: &Formats) -> Result<Layout> {
    let holds =
        |variable: &str, position: usize| matches!(bits.get(position), Some(Bit::Of(name, _)) if *name == variable);
    let identifying = |layout: &Layout| {
        let fixed = layout.fields.iter().filter_map(|field| Some((field.bits.clone(), field.value?)));
        let mut wanted =
            fixed.flat_map(|(range, value)| range.zip(0..).map(move |(at, bit)| (at, value >> bit & 1 == 1)));
        wanted
            .try_fold(0, |count, (at, set)| (bits.get(usize::from(at)) == Some(&Bit::Fixed(set))).then_some(count + 1))
    };
    let bases = formats.on(chip.target).filter(|layout| !layout.id.contains(['+', '.']));
    let base = bases.max_by_key(|layout| identifying(layout)).filter(|layout| identifying(layout).is_some());
    let base = base.context("no format has its bits")?;

    let variant = match base.id.as_str() {
        "VOP3" if holds("sdst", 8) => ".sdst",
        "VOP3P" if holds("cbsz", 8) => ".matrix",
        _ => "",
    };
    let addresses = record.named_arguments("InOperandList").filter(|(_, name)| name.starts_with("vaddr")).count();
    let other_half_has_literal = !half.is_empty()
        && !record
            .text("AsmString")
            .split("::")
            .any(|text| text.contains("$imm") && text.contains(&format!("vdst{half}")));
    let extension = match (bits.len() - usize::from(base.size())) / 32 {
        _ if base.id == "MIMG" && addresses > 1 => &format!("+NSA.{}", (addresses - 1).div_ceil(4)),
        0 => "",
        _ if other_half_has_literal => "",
        _ if record.flag("SDWA") => {
            if holds("sdst", 40) || (base.id == "VOPC" && chip.has("SDWASdst")) {
                "+SDWA.sdst"
            } else {
                "+SDWA"
            }
        }
        _ if record.text("AsmString").contains("$dpp8") => "+DPP8",
        _ if record.flag("DPP") => {
            if chip.has("GFX10Insts") {
                "+DPP16"
            } else {
                "+DPP"
            }
        }
        1 => "+LITERAL",
        _ => "+LITERAL64",
    };
    formats.layout(&format!("{}{variant}{extension}", base.id), chip.target)
}
