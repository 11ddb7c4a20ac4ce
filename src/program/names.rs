//! What each mnemonic of a program stands for. A program repeats a few of them, so each is looked up once.

use crate::amd;
use crate::db::{EntryId, Family, Isa, TargetSet};
use crate::nvidia;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

/// A file of prose has no end of first words.
const MOST_NAMES: usize = 1 << 14;

/// An instruction that a mnemonic stands for on some targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meaning {
    pub entry: EntryId,
    pub targets: TargetSet,
    /// The mnemonic is the instruction's own name, and no alias.
    pub is_native: bool,
}

pub type Meanings = Rc<[Meaning]>;

#[derive(Default)]
pub(super) struct Names([RefCell<FxHashMap<String, Meanings>>; 3]);

impl Names {
    pub fn meanings(&self, mnemonic: &str, isa: Isa) -> Meanings {
        let mut known = self.0[isa as usize].borrow_mut();
        if let Some(meanings) = known.get(mnemonic) {
            return meanings.clone();
        }
        let meanings: Meanings = look_up(mnemonic, isa).into();
        if known.len() < MOST_NAMES {
            known.insert(mnemonic.into(), meanings.clone());
        }
        meanings
    }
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
    meanings.iter().max_by_key(|meaning| {
        let share = (meaning.targets & among).len();
        (share > 0, meaning.is_native, share, meaning.targets.len())
    })
}
