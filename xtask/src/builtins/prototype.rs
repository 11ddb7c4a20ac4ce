//! Reads the records of clang's builtins, whose prototypes are strings such as `int(_ExtVector<4, float> *, bool)`.

use crate::generate::Records;
use anyhow::{Context, Result, ensure};
use regex_lite::Regex;

pub struct Builtin<'a> {
    pub name: &'a str,
    pub result: Type,
    pub parameters: Vec<Type>,
    /// Target features. A comma means "and", and `|` means "or".
    pub features: &'a str,
}

pub struct Type {
    scalar: String,
    /// Of a vector.
    length: Option<u32>,
    is_pointer: bool,
    /// The address space that it points into, if one is stated.
    space: Option<usize>,
    /// The argument must be known at compile time.
    pub is_constant: bool,
}

const ADDRESS_SPACES: [&str; 8] = ["", "global ", "region ", "local ", "constant ", "private ", "", "param "];

const TYPE: &str = r"(?x)
    (?<constant>_Constant\ )?
    (?: _(?:Ext)?Vector<(?<length>\d+),\ (?<element>[\w\ ]+)> | (?<scalar>(?:unsigned\ )?(?:long\ )?\w+) )
    (?<qualifier>\ const|\ volatile)?
    (?:\ address_space<(?<space>[0-7])>)?
    (?<pointer>\ \*)?
    (?:\(\)$ | \( | ,\ \.\.\.\)$ | ,\  | \)$)";

/// In order of name.
pub fn read<'a>(records: &Records<'a>) -> Result<Vec<Builtin<'a>>> {
    let pattern = Regex::new(TYPE)?;
    let builtins = records.of_class("AMDGPUBuiltin").map(|record| {
        let prototype = record.text("Prototype");
        let found: Vec<_> = pattern.captures_iter(prototype).collect();
        let matched: usize = found.iter().map(|parts| parts[0].len()).sum();
        ensure!(matched == prototype.len(), "{} has an unknown type in {prototype}", record.name);
        let mut types = found.iter().map(Type::new).collect::<Result<Vec<_>>>()?;
        Ok(Builtin { name: record.name, result: types.remove(0), parameters: types, features: record.text("Features") })
    });
    builtins.collect()
}

impl Type {
    fn new(parts: &regex_lite::Captures) -> Result<Self> {
        let part = |name| parts.name(name).map(|part| part.as_str());
        let base = part("element").or(part("scalar")).context("a type has no name")?;
        let scalar = format!("{} {base}", part("qualifier").unwrap_or_default());
        Ok(Self {
            scalar: scalar.trim().replace("unsigned int", "unsigned").replace("long int", "long"),
            length: part("length").map(str::parse).transpose()?,
            is_pointer: part("pointer").is_some(),
            space: part("space").map(str::parse).transpose()?,
            is_constant: part("constant").is_some(),
        })
    }

    pub fn is_bool(&self) -> bool {
        self.scalar == "bool" && !self.is_pointer
    }

    /// As clang takes it.
    pub fn code(&self) -> String {
        let value = match self.length {
            Some(length) => format!("__typeof__({} __attribute__((ext_vector_type({length}))))", self.scalar),
            None => self.scalar.clone(),
        };
        match self.space {
            Some(space) => format!("__attribute__((address_space({space}))) {value} *"),
            None if self.is_pointer => format!("{value} *"),
            None => value,
        }
    }
}

/// As a page shows it, such as `global vec<int, 2> *`.
impl std::fmt::Display for Type {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let value = self.length.map_or(self.scalar.clone(), |length| format!("vec<{}, {length}>", self.scalar));
        let constant = if self.is_constant { "constexpr " } else { "" };
        let space = ADDRESS_SPACES[self.space.unwrap_or(0)];
        write!(formatter, "{constant}{space}{value}{}", if self.is_pointer { " *" } else { "" })
    }
}
