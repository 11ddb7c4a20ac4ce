//! Reads the output of `llvm-tblgen --print-records`.

use anyhow::{Context, Result};
use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Bound;
use std::rc::Rc;

pub struct Record<'a> {
    pub name: &'a str,
    classes: &'a str,
    body: &'a str,
    declared: Rc<Declarations<'a>>,
    /// Most records are never opened.
    fields: OnceCell<HashMap<&'a str, &'a str>>,
}

/// What LLVM's classes declare. Asking about another name stops the generator, since a field or a class that LLVM has
/// renamed would otherwise read as absent from every record.
struct Declarations<'a> {
    classes: HashSet<&'a str>,
    fields: HashSet<&'a str>,
    /// The names of the bits of `TSFlags`, highest first. A record that copies them leaves the named fields unset.
    flag_names: &'a str,
}

pub struct Records<'a> {
    all: BTreeMap<&'a str, Record<'a>>,
    /// The names of the pseudo-instructions, by their `PseudoInstr`.
    pseudos: OnceCell<HashMap<&'a str, &'a str>>,
}

/// One bit of a `bits<n>` value.
#[derive(Clone, Copy, PartialEq)]
pub enum Bit<'a> {
    Fixed(bool),
    /// A bit of the named variable.
    Of(&'a str, u8),
    Unset,
}

impl<'a> Declarations<'a> {
    fn parse(text: &'a str) -> Self {
        let base_class = text.split_once("\nclass InstSI<").map_or("", |(_, rest)| rest);
        let flag_names =
            base_class.split_once(" TSFlags = ").and_then(|(_, rest)| rest.lines().next()).unwrap_or_default();
        let classes = text.lines().filter_map(|line| line.strip_prefix("class ")?.split(['<', ' ']).next());
        let fields = text.lines().filter_map(|line| line.strip_prefix("  ")?.split_once(" = ")?.0.rsplit(' ').next());
        Self { classes: classes.collect(), fields: fields.collect(), flag_names }
    }
}

impl<'a> Records<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut parts = text.split("\ndef ");
        let declared = Rc::new(Declarations::parse(parts.next().unwrap_or_default()));
        let records = parts.filter_map(|definition| {
            let (header, body) = definition.split_once('\n')?;
            let (name, classes) = header.split_once(" {")?;
            Some((name, Record { name, classes, body, declared: declared.clone(), fields: OnceCell::new() }))
        });
        Self { all: records.collect(), pseudos: OnceCell::new() }
    }

    /// The record that the compiler uses for an encoded one.
    pub fn pseudo_of(&self, record: &Record) -> Option<&Record<'a>> {
        let pseudos = self.pseudos.get_or_init(|| {
            let pseudos = self.of_class("SIMCInstr").filter(|record| record.flag("isPseudo"));
            pseudos.map(|record| (record.text("PseudoInstr"), record.name)).collect()
        });
        self.all.get(pseudos.get(record.text("PseudoInstr"))?)
    }

    pub fn get(&self, name: &str) -> Result<&Record<'a>> {
        self.all.get(name).with_context(|| format!("no record {name}"))
    }

    pub fn starting_with<'s>(&'s self, prefix: &'s str) -> impl Iterator<Item = &'s Record<'a>> {
        let from = (Bound::Included(prefix), Bound::Unbounded);
        self.all
            .range::<str, _>(from)
            .map(|(_, record)| record)
            .take_while(move |record| record.name.starts_with(prefix))
    }

    /// In order of name.
    pub fn of_class(&self, class: &str) -> impl Iterator<Item = &Record<'a>> {
        self.all.values().filter(move |record| record.is_a(class))
    }
}

impl<'a> Record<'a> {
    pub fn is_a(&self, class: &str) -> bool {
        assert!(self.declared.classes.contains(class), "LLVM has no class {class}");
        self.classes.split(' ').any(|parent| parent == class)
    }

    /// A field's value without its quotes; empty if this record lacks it or leaves it unset.
    pub fn text(&self, field: &str) -> &'a str {
        let fields = self.fields.get_or_init(|| {
            let assignments = self.body.lines().filter_map(|line| line.strip_suffix(';')?.split_once(" = "));
            let mut fields: HashMap<_, _> = assignments
                .filter(|(_, value)| !matches!(*value, "?" | "0"))
                .filter_map(|(declaration, value)| Some((declaration.rsplit(' ').next()?, value.trim_matches('"'))))
                .collect();
            let flags = self
                .declared
                .flag_names
                .split([' ', ','])
                .zip(fields.get("TSFlags").copied().unwrap_or("").split([' ', ',']));
            fields.extend(flags.filter(|(_, value)| *value == "1"));
            fields
        });
        fields.get(field).copied().unwrap_or_else(|| {
            assert!(self.declared.fields.contains(field), "no class of LLVM's has the field {field}");
            ""
        })
    }

    pub fn flag(&self, field: &str) -> bool {
        self.text(field) == "1"
    }

    pub fn list(&self, field: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.text(field).trim_matches(['[', ']']).split_terminator(", ")
    }

    /// The `class:$name` pairs of a dag.
    pub fn named_arguments(&self, field: &str) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        self.text(field).split([' ', ',', ')']).filter_map(|argument| argument.split_once(":$"))
    }

    /// A `bits<n>` value, lowest bit first. An expression that TableGen left unresolved counts as unset.
    pub fn bits(&self, field: &str) -> Vec<Bit<'a>> {
        let mut depth = 0;
        let items = self.text(field).split(|character| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            depth == 0 && character == ' '
        });
        let items = items.filter(|item| !matches!(*item, "{" | "}")).map(|item| item.trim_end_matches(','));
        let mut bits: Vec<_> = items
            .map(|item| match (item, item.trim_end_matches('}').split_once('{')) {
                ("0" | "1", _) => Bit::Fixed(item == "1"),
                _ if item.starts_with(['?', '!']) => Bit::Unset,
                (_, Some((name, index))) => index.parse().map_or(Bit::Unset, |index| Bit::Of(name, index)),
                (name, None) => Bit::Of(name, 0),
            })
            .collect();
        bits.reverse();
        bits
    }

    /// A `bits<n>` value that is a constant.
    pub fn number(&self, field: &str) -> u32 {
        self.bits(field).iter().rev().fold(0, |value, bit| value << 1 | u32::from(*bit == Bit::Fixed(true)))
    }
}
