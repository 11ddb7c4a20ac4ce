//! Decides which records a chip has.

use super::records::{Record, Records};
use crate::source::targets::Targets;
use anyhow::{Context, Result, bail, ensure};
use std::collections::HashSet;

pub struct Chip<'a> {
    /// Its row in `targets.tsv`.
    pub target: usize,
    /// Without the `Feature` prefix.
    features: HashSet<&'a str>,
    /// The features that LLVM defines.
    known: HashSet<&'a str>,
}

/// The assembler modes in which a record exists.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Modes {
    pub wave32: bool,
    pub wave64: bool,
    pub with_true16: bool,
    pub without_true16: bool,
    /// The disassembler prints its bits under another name.
    pub only_assembled: bool,
}

/// The features that an assembler's options set, whatever the chip's defaults are.
const MODE_FEATURES: [&str; 3] = ["WavefrontSize32", "WavefrontSize64", "RealTrue16Insts"];

/// Decoder tables, the most specific first, each with the feature that selects it and one that rules it out.
/// Predicates alone would let in other generations' records.
const NAMESPACES: [(&str, &str, &str); 21] = [
    ("GFX13", "GFX13", ""),
    ("GFX1250", "GFX1250Insts", "GFX13"),
    ("GFX12", "GFX12", ""),
    ("GFX12W64", "GFX12", "GFX1250Insts"),
    ("GFX1170", "GFX11_7Insts", ""),
    ("GFX1170W64", "GFX11_7Insts", ""),
    ("GFX11", "GFX11", ""),
    ("GFX11W64", "GFX11", ""),
    ("GFX10_B", "GFX10", ""),
    ("GFX10", "GFX10", ""),
    ("GFX950", "GFX950Insts", ""),
    ("GFX940", "GFX940Insts", ""),
    ("GFX90A", "GFX90AInsts", ""),
    ("GFX9_DL", "GFX9", ""),
    ("GFX9", "GFX9", ""),
    ("GFX80_UNPACKED", "VolcanicIslands", ""),
    ("GFX8", "GCN3Encoding", ""),
    ("GFX7", "SeaIslands", ""),
    ("GFX6", "SouthernIslands", ""),
    ("GFX6GFX7", "", "GFX8Insts"),
    ("AMDGPU", "", ""),
];

impl<'a> Chip<'a> {
    pub fn all(records: &Records<'a>, targets: &Targets) -> Result<Vec<Self>> {
        let amd = targets.list.iter().enumerate().filter(|(_, target)| target.name.starts_with("gfx"));
        let models: Vec<_> = records.of_class("ProcessorModel").collect();
        let missing: Vec<_> = (models.iter().map(|model| model.text("Name")))
            .filter(|name| name.starts_with("gfx") && targets.parse(name).is_err())
            .collect();
        ensure!(missing.is_empty(), "targets.tsv lacks {missing:?}");
        let known = records.of_class("SubtargetFeature").map(|feature| feature.name.trim_start_matches("Feature"));
        let known: HashSet<_> = known.collect();
        ensure!(MODE_FEATURES.iter().all(|mode| known.contains(mode)), "LLVM lacks one of {MODE_FEATURES:?}");
        amd.map(|(index, target)| {
            let model = models.iter().find(|model| model.text("Name") == target.name);
            let mut pending: Vec<_> =
                model.with_context(|| format!("LLVM lacks {}", target.name))?.list("Features").collect();
            let mut features = HashSet::new();
            while let Some(feature) = pending.pop() {
                if features.insert(feature.trim_start_matches("Feature")) {
                    pending.extend(records.get(feature)?.list("Implies"));
                }
            }
            Ok(Self { target: index, features, known: known.clone() })
        })
        .collect()
    }

    /// Asking about a feature that LLVM has renamed stops the generator.
    pub fn has(&self, feature: &str) -> bool {
        assert!(self.known.contains(feature), "LLVM has no feature {feature}");
        self.features.contains(feature)
    }

    /// How specific the record's decoder table is to this chip, 0 being the most; `None` if the chip does not use it.
    pub fn table_rank(&self, record: &Record) -> Result<Option<usize>> {
        let mut namespace = record.text("DecoderNamespace").trim_end_matches("_FAKE16");
        // GCN 1 to 5 share their image records, which LLVM files under the first of them that it can decode.
        if record.text("MIMGEncoding") == "MIMGEncGfx6" && !self.has("GFX8Insts") {
            namespace = "GFX6GFX7";
        }
        let rank = NAMESPACES.iter().position(|(name, ..)| *name == namespace);
        let rank = rank.with_context(|| format!("{} is in the unknown decoder table `{namespace}`", record.name))?;
        let (_, needed, excluded) = NAMESPACES[rank];
        let is_used = (needed.is_empty() || self.has(needed)) && (excluded.is_empty() || !self.has(excluded));
        Ok((is_used || self.borrows(record)).then_some(rank))
    }

    /// Later chips assemble RDNA 3's records for the signed dot products, but do not decode them.
    fn borrows(&self, record: &Record) -> bool {
        self.has("GFX12Insts") && ["V_DOT4_I32_I8_gfx11", "V_DOT8_I32_I4_gfx11"].contains(&record.name)
    }

    /// The mnemonics that its assembler replaces before it looks for a record.
    pub fn replaced_mnemonics(&self, records: &Records<'a>) -> Result<HashSet<&'a str>> {
        let mut replaced = HashSet::new();
        for alias in records.of_class("MnemonicAlias") {
            if alias.text("FromMnemonic") != alias.text("ToMnemonic") && self.modes(alias, records)?.is_some() {
                replaced.insert(alias.text("FromMnemonic"));
            }
        }
        Ok(replaced)
    }

    /// The modes in which all of the record's predicates hold; `None` if there are none.
    pub fn modes(&self, record: &Record, records: &Records) -> Result<Option<Modes>> {
        let conditions = record.list("Predicates").map(|name| Ok(records.get(name)?.text("AssemblerCondDag")));
        let conditions = conditions.collect::<Result<Vec<_>>>()?;
        let only_assembled = record.flag("isAsmParserOnly") || self.borrows(record);
        let mut modes = Modes { only_assembled, ..Modes::default() };
        for (wave32, true16) in [(false, false), (false, true), (true, false), (true, true)] {
            let chosen = MODE_FEATURES.into_iter().zip([wave32, !wave32, true16]);
            let has = |feature: &str| {
                chosen.clone().find(|(mode, _)| *mode == feature).map_or_else(|| self.has(feature), |(_, is_on)| is_on)
            };
            let mut accepted = !wave32 || self.has("GFX10Insts");
            for condition in conditions.iter().filter(|condition| !condition.is_empty()) {
                accepted = accepted && holds(&mut condition.trim_start(), &has)?;
            }
            modes.wave32 |= accepted && wave32;
            modes.wave64 |= accepted && !wave32;
            modes.with_true16 |= accepted && true16;
            modes.without_true16 |= accepted && !true16;
        }
        Ok((modes.wave32 || modes.wave64).then_some(modes))
    }
}

/// Evaluates and consumes one condition, such as `(all_of FeatureA, (not FeatureB))`.
fn holds(condition: &mut &str, has: &impl Fn(&str) -> bool) -> Result<bool> {
    let (word, rest) = condition.split_at(condition.find([' ', ',', ')']).unwrap_or(condition.len()));
    *condition = rest.trim_start_matches([' ', ',']);
    let Some(operator) = word.strip_prefix('(') else { return Ok(has(word.trim_start_matches("Feature"))) };
    let mut values = Vec::new();
    while !condition.starts_with(')') {
        values.push(holds(condition, has)?);
    }
    *condition = condition[1..].trim_start_matches([' ', ',']);
    Ok(match operator {
        "all_of" => !values.contains(&false),
        "any_of" => values.contains(&true),
        "not" => !values.contains(&true),
        _ => bail!("unknown operator {operator}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const RECORDS: &str = "class Instruction {
  string DecoderNamespace = ?;
  string MIMGEncoding = ?;
}
def V_NEW {\t// Instruction
  string DecoderNamespace = \"GFX14\";
}";

    fn chip() -> Chip<'static> {
        Chip { target: 0, features: HashSet::new(), known: HashSet::from(["GFX13"]) }
    }

    #[test]
    fn an_unknown_decoder_table_is_an_error() {
        let error = chip().table_rank(Records::parse(RECORDS).get("V_NEW").unwrap()).unwrap_err();
        assert_eq!(error.to_string(), "V_NEW is in the unknown decoder table `GFX14`");
    }

    #[test]
    #[should_panic(expected = "LLVM has no feature Renamed")]
    fn a_renamed_feature_is_not_read_as_false() {
        assert!(!chip().has("GFX13"));
        chip().has("Renamed");
    }

    #[test]
    #[should_panic(expected = "has the field Renamed")]
    fn a_renamed_field_is_not_read_as_unset() {
        let records = Records::parse(RECORDS);
        assert!(!records.get("V_NEW").unwrap().flag("MIMGEncoding"));
        records.get("V_NEW").unwrap().flag("Renamed");
    }
}
