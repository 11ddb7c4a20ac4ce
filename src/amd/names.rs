//! What a mnemonic stands for on each target.

use crate::db::{EntryId, Isa, Kind, TargetSet};

/// A mnemonic without the suffix that chooses its encoding, in any case.
pub fn without_suffix(mnemonic: &str) -> &str {
    ["_dpp8", "_dpp", "_sdwa", "_e32", "_e64"].iter().fold(mnemonic, |name, suffix| {
        let parts = name.split_at_checked(name.len().saturating_sub(suffix.len()));
        parts.filter(|(_, end)| end.eq_ignore_ascii_case(suffix)).map_or(name, |(start, _)| start)
    })
}

/// Each instruction that has this name or alias, with the targets on which the mnemonic stands for it.
pub fn instructions_called(mnemonic: &str) -> Vec<(EntryId, TargetSet)> {
    let name = without_suffix(mnemonic).to_ascii_lowercase();
    let entries = || EntryId::named(&name).filter(|&entry| is_instruction(entry));
    let is_own_name = |entry: &EntryId| entry.key().name == name;
    let taken: TargetSet = entries().filter(is_own_name).map(|entry| *entry.key().targets).collect();
    let targets_of = |entry: EntryId| {
        if is_own_name(&entry) {
            return *entry.key().targets;
        }
        let aliases = entry.get().aliases.iter().filter(|alias| alias.name.eq_ignore_ascii_case(&name));
        aliases.map(|alias| *alias.targets).collect::<TargetSet>() - taken
    };
    entries().map(|entry| (entry, targets_of(entry))).filter(|(_, targets)| !targets.is_empty()).collect()
}

/// Whether some instruction starts as this word does, up to its first underscore.
pub fn starts_like_mnemonic(word: &str) -> bool {
    let start = word.find('_').map(|end| word[..=end].to_ascii_lowercase());
    start.is_some_and(|start| EntryId::starting_with(&start).any(is_instruction))
}

fn is_instruction(entry: EntryId) -> bool {
    (entry.key().isa, entry.key().kind) == (Isa::Amdgpu, Kind::Instruction)
}
