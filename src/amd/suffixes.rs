//! The suffixes with which a mnemonic asks for an encoding.

use crate::db::assembler::RuleKind;
use crate::db::{Spelling, db};

const SUFFIXES: [&str; 5] = ["_e64_dpp", "_e32", "_e64", "_dpp", "_sdwa"];

/// Splits `v_add_f32_e64` into the name and the suffix that asks for an encoding.
pub fn split_suffix(mnemonic: &str) -> (&str, &str) {
    mnemonic.split_at(SUFFIXES.iter().find_map(|suffix| mnemonic.strip_suffix(suffix)).unwrap_or(mnemonic).len())
}

pub fn takes_suffix(spelling: &Spelling, suffix: &str) -> bool {
    let format = &spelling.encoding().layout().format;
    let counts_as_short = |&index: &u8| db().amd.rules[usize::from(index)].kind == RuleKind::CountsAsShort;
    let long = (format.starts_with("VOP3") || format == "VINTERP") && !spelling.rules.iter().any(counts_as_short);
    let (dpp, sdwa) = (format.contains("+DPP"), format.ends_with("+SDWA"));
    match suffix {
        "_e32" => !long && !dpp && !sdwa,
        "_e64" => long && !dpp,
        "_dpp" => !long && dpp,
        "_e64_dpp" => long && dpp,
        _ => sdwa,
    }
}
