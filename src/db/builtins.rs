//! Finds builtins and costs.

use super::schema::builtins::{Builtin, Code, Compiled, Cost};
use super::{EntryId, TargetSet, db};

const CLANG_PREFIX: &str = "__builtin_amdgcn_";
const LLVM_PREFIX: &str = "llvm.amdgcn.";

/// The name of a builtin or of an intrinsic, as some text has it.
#[derive(Clone)]
pub struct Mention {
    pub name: String,
    /// Several builtins can share an intrinsic. None, if the name only looks like one.
    pub builtins: Vec<&'static Builtin>,
}

impl Mention {
    /// The first in a text, such as a call or a compiler's error.
    pub fn find(text: &str) -> Option<Self> {
        let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && !matches!(letter, '_' | '.'));
        words.map(|word| word.trim_end_matches('.')).find_map(|word| {
            let builtins = Builtin::called(word);
            let is_meant = !builtins.is_empty() || Builtin::without_prefix(word) != word;
            is_meant.then(|| Self { name: word.into(), builtins })
        })
    }
}

impl Builtin {
    /// By its own name, or by its LLVM intrinsic's, with or without the type suffix.
    pub fn called(name: &str) -> Vec<&'static Self> {
        let all = &db().builtins;
        if !name.starts_with("llvm.") {
            let found = all.binary_search_by(|builtin| builtin.name.as_str().cmp(name));
            return found.into_iter().map(|index| &all[index]).collect();
        }
        let suffix =
            |builtin: &Self| name.strip_prefix(builtin.lowering.as_str()).filter(|_| !builtin.lowering.is_empty());
        let having = |fits: &dyn Fn(&Self, &str) -> bool| -> Vec<_> {
            all.iter().filter(|builtin| suffix(builtin).is_some_and(|suffix| fits(builtin, suffix))).collect()
        };
        let exact = having(&|builtin, suffix| suffix.is_empty() || *builtin.type_suffix == suffix);
        // Pointers and unused operands vary from call to call, and the builtins cover only some overloads.
        let is_type = |part: &str| {
            let scalar = part.trim_start_matches('v').trim_start_matches(char::is_numeric);
            scalar.trim_start_matches(['b', 'f', 'i', 'p']).parse::<u8>().is_ok()
        };
        let is_overload = |builtin: &Self, suffix: &str| {
            !builtin.type_suffix.is_empty()
                && suffix.strip_prefix('.').is_some_and(|types| types.split('.').all(is_type))
        };
        if exact.is_empty() { having(&is_overload) } else { exact }
    }

    /// What tells an AMDGPU builtin or intrinsic from the others; any other text, whole.
    pub fn without_prefix(name: &str) -> &str {
        name.strip_prefix(CLANG_PREFIX).or(name.strip_prefix(LLVM_PREFIX)).unwrap_or(name)
    }

    /// Those that give an entry on any of some targets, each with the targets on which it does.
    pub fn giving(entry: EntryId, on: TargetSet) -> impl Iterator<Item = (&'static Self, TargetSet)> {
        db().builtins.iter().filter_map(move |builtin| {
            let code = builtin.links().filter(|code| code.entries.contains(&entry));
            let targets = code.map(|code| *code.targets & on).collect::<TargetSet>();
            (!targets.is_empty()).then_some((builtin, targets))
        })
    }

    pub fn links(&self) -> impl Iterator<Item = &Code> {
        self.code.iter().filter(|code| code.outcome == Compiled::Gives)
    }

    /// The instructions that it gives on any of some targets.
    pub fn entries(&self, on: TargetSet) -> impl Iterator<Item = EntryId> {
        self.links().filter(move |code| code.targets.overlaps(on)).flat_map(|code| code.entries.iter().copied())
    }

    /// Where a call compiles.
    pub fn targets(&self) -> TargetSet {
        self.code.iter().filter(|code| code.outcome != Compiled::Fails).map(|code| *code.targets).collect()
    }

    pub fn is_cuda(&self) -> bool {
        !self.name.starts_with("__builtin_")
    }

    pub fn signature(&self) -> String {
        let space = if self.result.ends_with('*') { "" } else { " " };
        format!("{}{space}{}({})", self.result, self.name, self.parameters)
    }

    /// The LLVM intrinsic in full, or the PTX.
    pub fn lowered(&self) -> String {
        format!("{}{}", self.lowering, self.type_suffix)
    }
}

impl EntryId {
    /// LLVM's estimates on any of some targets.
    pub fn costs(self, on: TargetSet) -> impl Iterator<Item = &'static Cost> {
        let all = &db().costs;
        let own =
            all[all.partition_point(|cost| cost.entry < self)..].iter().take_while(move |cost| cost.entry == self);
        own.filter(move |cost| cost.targets.overlaps(on))
    }
}
