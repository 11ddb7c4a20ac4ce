//! What each mnemonic and directive of a program stands for. A program repeats a few of them, so each is looked up once.

use super::memo::Memo;
use crate::amd;
use crate::db::{EntryId, Family, Isa, Kind, TargetSet};
use crate::nvidia;
use std::rc::Rc;

/// An instruction that a mnemonic stands for on some targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meaning {
    pub entry: EntryId,
    pub targets: TargetSet,
    /// The mnemonic is the instruction's own name, and no alias.
    pub is_native: bool,
}

pub type Meanings = Rc<[Meaning]>;

pub(super) fn meanings_of(mnemonic: &str, isa: Isa) -> Meanings {
    thread_local!(static KNOWN: Memo<u8, String, Meanings> = Memo::new());
    KNOWN.with(|known| {
        let new = || known.keep(isa as u8, mnemonic.into(), look_up(mnemonic, isa).into());
        known.recall(isa as u8, mnemonic).unwrap_or_else(new)
    })
}

pub(super) fn directive_called(name: &str, isa: Isa) -> Option<EntryId> {
    thread_local!(static KNOWN: Memo<u8, String, Option<EntryId>> = Memo::new());
    let is_meant = |entry: &EntryId| (entry.key().isa, entry.key().kind) == (isa, Kind::Directive);
    KNOWN.with(|known| {
        let new = || known.keep(isa as u8, name.into(), EntryId::named(&name.to_lowercase()).find(is_meant));
        known.recall(isa as u8, name).unwrap_or_else(new)
    })
}

fn look_up(mnemonic: &str, isa: Isa) -> Vec<Meaning> {
    if isa == Isa::Amdgpu {
        let name = amd::without_suffix(mnemonic);
        let meaning = |(entry, targets): (EntryId, _)| Meaning {
            entry,
            targets,
            is_native: entry.key().name.eq_ignore_ascii_case(name),
        };
        return amd::instructions_called(mnemonic).into_iter().map(meaning).collect();
    }
    // An instruction that is newer than the tools which settle availability may be on any target.
    let placed = |targets: TargetSet| if targets.is_empty() { Family::Ptx.targets() } else { targets };
    let meaning = |(entry, targets)| Meaning { entry, targets: placed(targets), is_native: true };
    nvidia::line::instructions_called(mnemonic, isa).into_iter().map(meaning).collect()
}

/// The meaning that holds on the most of some targets, where a name counts before an alias.
pub(super) fn commonest(meanings: &[Meaning], among: TargetSet) -> Option<&Meaning> {
    if let [only] = meanings {
        return Some(only);
    }
    meanings.iter().max_by_key(|meaning| {
        let share = (meaning.targets & among).len();
        (share > 0, meaning.is_native, share, meaning.targets.len())
    })
}
