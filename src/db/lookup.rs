//! Follows the database's indices.

use super::operand::{Operand, Table};
use super::*;
use std::sync::OnceLock;

impl Database {
    /// The sorted names, from the first that is not before `start`.
    pub fn names_from(&self, start: &str) -> &[Name] {
        &self.names[self.names.partition_point(|known| known.text.as_str() < start)..]
    }
}

impl EntryId {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..db().entries.len() as u16).map(Self::new)
    }

    /// The entries that have this lower-case name or alias.
    pub fn named(name: &str) -> impl Iterator<Item = Self> {
        db().names_from(name).iter().take_while(move |known| *known.text == name).map(|known| known.entry)
    }

    /// The entries with a lower-case name or alias that starts so.
    pub fn starting_with(start: &str) -> impl Iterator<Item = Self> {
        db().names_from(start).iter().take_while(move |known| known.text.starts_with(start)).map(|known| known.entry)
    }

    /// The entry of one kind that has this lower-case name, or else this alias, on a target.
    pub fn find(name: &str, kind: Kind, target: TargetId) -> Option<Self> {
        Self::first_of(db().names_from(name), name, kind, target)
    }

    /// The same for the name of one of AMD's forms, which needs no search.
    pub fn of_form(form: &Form, target: TargetId) -> Option<Self> {
        let first = db().encoding_names[usize::from(form.encoding.to_native())].to_native();
        Self::first_of(&db().names[first as usize..], &form.encoding().name, Kind::Instruction, target)
    }

    fn first_of(names: &[Name], name: &str, kind: Kind, target: TargetId) -> Option<Self> {
        let named = names.iter().take_while(|known| *known.text == name).map(|known| known.entry);
        let there = named.filter(|entry| entry.key().kind == kind && entry.key().targets.contains(target));
        there.min_by_key(|entry| entry.key().name != name)
    }

    /// The target on which a page shows this entry: within the scope, if it exists there.
    pub fn home(self, scope: Scope) -> Option<TargetId> {
        let targets = *self.key().targets;
        (targets & scope.targets).representative().or_else(|| targets.representative())
    }

    pub fn get(self) -> &'static Entry {
        &db().entries[self.index()]
    }

    pub fn key(self) -> &'static SearchKey {
        &db().search_keys[self.index()]
    }

    pub fn text(self) -> &'static Text {
        &db().texts[self.index()]
    }

    /// The format of an AMD instruction's shortest encoding, on its [`home`](Self::home).
    pub fn format(self, scope: Scope) -> Option<&'static str> {
        let (Facts::Amd { formats, .. }, Some(target)) = (&self.get().facts, self.home(scope)) else { return None };
        formats.iter().find(|format| format.0.contains(target)).map(|format| format.1.as_str())
    }

    /// The entry that stands for this one in a scope: itself, the same operation under another name, or else
    /// whatever has the same name there.
    pub fn counterpart(self, scope: Scope) -> Option<Self> {
        let aliased = Self::named(&self.key().name).filter(|other| other.is_like(self));
        [self].into_iter().chain(self.get().renames.iter().copied()).chain(aliased).find(|id| scope.has(*id))
    }

    /// The other meanings of its name.
    pub fn namesakes(self) -> impl Iterator<Item = Self> {
        let name = &self.key().name;
        Self::named(name).filter(move |&other| other != self && other.is_like(self) && other.key().name == *name)
    }

    fn is_like(self, other: Self) -> bool {
        (self.key().isa, self.key().kind) == (other.key().isa, other.key().kind)
    }

    /// What to use in its place on the latest of those targets that has any advice.
    pub fn advice(self, on: TargetSet) -> Option<&'static Advice> {
        let advice = &self.get().advice;
        let target = (advice.iter().map(|advice| *advice.targets).collect::<TargetSet>() & on).representative()?;
        advice.iter().find(|advice| advice.targets.contains(target))
    }
}

impl Entry {
    /// Its AMD encodings on any of those targets, the shortest first.
    pub fn encodings(&self, on: TargetSet) -> impl Iterator<Item = &'static Encoding> {
        let indices = if let Facts::Amd { encodings, .. } = &self.facts { encodings.as_slice() } else { &[] };
        let on = on & *self.targets;
        indices
            .iter()
            .map(|index| db().amd.encoding(index.to_native()))
            .filter(move |encoding| encoding.targets.overlaps(on))
    }

    /// The group of an NVIDIA instruction.
    pub fn category(&self) -> Option<&str> {
        match &self.facts {
            Facts::Sass { category } => Some(category),
            Facts::Ptx(ptx) => Some(&ptx.category),
            _ => None,
        }
    }
}

/// Such as `use v_fmac_f32 instead: fused, so it rounds once`.
impl std::fmt::Display for Advice {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let names: Vec<_> = self.instead.iter().map(|entry| entry.get().name.as_str()).collect();
        if names.is_empty() {
            write!(formatter, "no replacement: {}", self.note)
        } else {
            write!(formatter, "use {} instead: {}", names.join(", "), self.note)
        }
    }
}

impl TargetId {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..db().targets.len() as u8).map(Self)
    }

    pub fn get(self) -> &'static Target {
        &db().targets[usize::from(self.0)]
    }

    pub fn name(self) -> &'static str {
        &self.get().name
    }

    pub fn generation(self) -> &'static Generation {
        &db().generations[usize::from(self.get().generation)]
    }

    pub fn is_amd(self) -> bool {
        self.generation().family != "nvidia"
    }

    /// Itself, with NVIDIA's plain, `a` and `f` targets of its number. Every line of SASS asks, so it is worked out once.
    fn same_chip(self) -> TargetSet {
        static CHIPS: [OnceLock<TargetSet>; u128::BITS as usize] = [const { OnceLock::new() }; u128::BITS as usize];
        let number = |target: Self| target.name().trim_end_matches(['a', 'f']);
        *CHIPS[usize::from(self.0)].get_or_init(|| match self.is_amd() {
            true => self.into(),
            false => Self::all().filter(|&other| number(other) == number(self)).collect(),
        })
    }
}

impl TargetSet {
    /// The generations that it touches, each with its share.
    pub fn by_generation(self) -> impl DoubleEndedIterator<Item = (&'static Generation, TargetSet)> {
        db().generations
            .iter()
            .map(move |generation| (generation, generation.targets & self))
            .filter(|(_, share)| !share.is_empty())
    }

    pub fn one_of_each_generation(self) -> Self {
        self.by_generation().filter_map(|(_, targets)| targets.iter().next()).map(Self::from).collect()
    }

    /// Its targets, with the plain, the `a` and the `f` target of one NVIDIA chip together.
    pub fn by_chip(self) -> impl Iterator<Item = Self> {
        let mut left = self;
        std::iter::from_fn(move || {
            let chip = left.iter().next()?.same_chip() & left;
            left = left - chip;
            Some(chip)
        })
    }

    /// Each distinct value with all the targets that have it, in the order of first appearance.
    pub fn group<T: PartialEq>(values: impl IntoIterator<Item = (T, Self)>) -> Vec<(T, Self)> {
        let mut groups: Vec<(T, Self)> = Vec::new();
        for (value, targets) in values {
            match groups.iter_mut().find(|(known, _)| *known == value) {
                Some((_, all)) => *all = *all | targets,
                None => groups.push((value, targets)),
            }
        }
        groups
    }

    /// The target that stands for the set on a page: the first of its latest generation, if possible one with a manual.
    pub fn representative(self) -> Option<TargetId> {
        if self.len() == 1 {
            return self.iter().next();
        }
        self.by_generation().max_by_key(|(generation, _)| !generation.manual.is_empty())?.1.iter().next()
    }
}

/// Such as `GCN 3, 5; gfx908; RDNA 1, 2`.
impl std::fmt::Display for TargetSet {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (mut separator, mut family) = ("", "");
        for (generation, share) in self.by_generation() {
            if share != generation.targets {
                let names: Vec<_> = share.iter().map(TargetId::name).collect();
                write!(formatter, "{separator}{}", names.join(", "))?;
                family = "";
            } else if generation.family == family {
                write!(formatter, ", {}", generation.label)?;
            } else {
                write!(formatter, "{separator}{}", generation.name)?;
                family = &generation.family;
            }
            separator = "; ";
        }
        Ok(())
    }
}

impl Amd {
    pub fn encoding(&self, index: u16) -> &Encoding {
        &self.encodings[usize::from(index)]
    }

    /// The encodings that a name or an alias stands for, in the order in which an assembler tries them.
    pub fn spellings(&self, name: &str) -> &[Spelling] {
        self.mnemonics.get_with(name, |name, known| **known == *name).map_or(&[], |spellings| spellings)
    }

    pub fn table(&self, table: Table) -> &[Symbol] {
        &self.symbols[table as usize]
    }
}

impl Encoding {
    pub fn layout(&self) -> &'static Layout {
        &db().amd.layouts[self.traits.layout.to_native() as usize]
    }

    pub fn forms(&self) -> impl Iterator<Item = &Form> {
        self.forms.iter()
    }
}

impl Spelling {
    pub fn encoding(&self) -> &'static Encoding {
        db().amd.encoding(self.encoding.to_native())
    }
}

impl Signature {
    pub fn operands(&self) -> impl ExactSizeIterator<Item = &Operand> + Clone {
        self.operands.iter().map(|operand| &**operand)
    }
}

impl Form {
    /// The bits that it fixes.
    pub fn mask(&self) -> u128 {
        self.signature().mask.to_native()
    }

    pub fn value(&self) -> u128 {
        self.encoding().value.to_native() | self.signature().value.to_native()
    }

    /// As printed, such as `v_add_f32_e32`.
    pub fn mnemonic(&self) -> String {
        format!("{}{}", self.encoding().name, self.signature().suffix)
    }

    pub fn encoding(&self) -> &'static Encoding {
        db().amd.encoding(self.encoding.to_native())
    }

    pub fn signature(&self) -> &'static Signature {
        &db().amd.signatures[self.signature.to_native() as usize]
    }
}
