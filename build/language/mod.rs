//! Parses, checks and packs every operation, and the functions that they call.

mod library;
mod pages;
mod parser;
mod sorts;
mod tokens;
mod trees;

use crate::entries::Draft;
use crate::schema::amd::NewAmd;
use crate::schema::data_type::DataType;
use crate::schema::language::{
    FunctionBody, ListId, NameId, NewPseudocode, NewPseudocodeText, NewScopedLine, NewSubroutine,
};
use crate::schema::sass_operands::NewSassOperandTables;
use crate::schema::{EntryId, Isa, NewEntry, NewFacts, TargetSet};
use crate::source::targets::Targets;
use anyhow::{Context, Result, ensure};
use library::Definition;
pub use library::Library;
use parser::CodeParser;
use sorts::TypeCheck;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use tokens::CodeLine;
use trees::Trees;

/// The first line of an operation that does not run in each lane.
const ONCE: [&str; 3] = ["once", "per", "wave"];

/// Names, with the targets on which some code has them.
type Uses = BTreeMap<String, TargetSet>;
/// The names of operands and modifiers, each with its type if all forms agree on one.
type Operands<'a> = HashMap<&'a str, Option<DataType>>;

struct Packer<'a> {
    library: &'a Library,
    trees: Trees,
    /// The page of each definition.
    pages: Vec<EntryId>,
    /// What each definition names itself.
    function_uses: Vec<Uses>,
}

pub fn read(
    data: &Path,
    targets: &Targets,
    library: &Library,
    drafts: &mut [Draft],
    amd: &NewAmd,
    sass: &NewSassOperandTables,
) -> Result<NewPseudocode> {
    let all_nvidia = targets.parse("nvidia")?.into();
    let lines = |Draft { entry, text, .. }: &Draft| {
        // A PTX instruction can be newer than every target.
        let all = if entry.targets.is_empty() { all_nvidia } else { entry.targets };
        // `as FADD` stands for that instruction's operation.
        let mut code = &text.operation;
        if let Some(name) = code.strip_prefix("as ") {
            let is_meant = |other: &&Draft| (other.entry.isa, other.entry.name.as_str()) == (entry.isa, name);
            code = &drafts.iter().find(is_meant).with_context(|| format!("{}: no {name}", text.origin))?.text.operation;
        }
        tokens::lines(code, all, targets).with_context(|| text.origin.clone())
    };
    let operations = drafts.iter().map(lines).collect::<Result<Vec<_>>>()?;
    let all_lines = operations.iter().flatten().chain(library.definitions.iter().flat_map(|function| &function.lines));
    let tokens = all_lines.flat_map(|line| &line.tokens).chain(&library.hints).chain(&library.state);
    let names: BTreeSet<_> =
        tokens.flat_map(|token| [token.trim_matches('"'), token.trim_matches(['"', '.'])]).collect();
    let trees = Trees { names: names.into_iter().map(String::from).collect(), ..Trees::default() };
    let mut packer = Packer { library, trees, pages: library.entries(drafts), function_uses: Vec::new() };
    let (functions, mut packed) = packer.all(drafts, &operations, amd, sass)?;

    for (text, comparisons) in packed.iter_mut().zip(pages::comparisons(data, targets, drafts)?) {
        text.comparisons = comparisons;
    }
    for (index, definition) in library.definitions.iter().enumerate() {
        let page = packer.pages[index].index();
        packed[page] = packer.shown(&definition.lines, &packer.function_uses[index].clone());
        // A function that only some targets call is theirs, so that its page shows their lines.
        let name = packer.trees.name(&definition.name);
        let uses = packed.iter().flat_map(|text| &text.uses).filter(|used| used.0 == name);
        let callers =
            uses.map(|used| packer.trees.scopes.items[used.1.index()]).collect::<TargetSet>() & definition.targets;
        if definition.isa == Isa::Amdgpu && !callers.is_empty() {
            drafts[page].entry.targets = callers;
        }
    }
    let trees = packer.trees;
    Ok(NewPseudocode {
        hints: library.hints.iter().map(|name| trees.name(name)).collect(),
        nodes: trees.nodes.items,
        lists: trees.lists.items,
        numbers: trees.names.iter().cloned().zip((0..).map(NameId::new)).collect(),
        names: trees.names,
        integers: trees.integers.items,
        scopes: trees.scopes.items,
        functions,
        operations: packed,
    })
}

fn operands<'a>(entry: &'a NewEntry, amd: &'a NewAmd) -> Operands<'a> {
    let mut all = Operands::new();
    match &entry.facts {
        NewFacts::Amd { encodings, .. } => {
            let forms = encodings.iter().flat_map(|&index| &amd.encodings[index as usize].forms);
            for operand in forms.flat_map(|form| &amd.signatures[usize::from(form.signature)].operands) {
                let own = DataType::parse(&operand.data_type);
                all.entry(&operand.name).and_modify(|known| *known = known.filter(|_| *known == own)).or_insert(own);
            }
        }
        NewFacts::Ptx(ptx) => {
            all.extend(
                ptx.syntax.split(|letter: char| !letter.is_alphanumeric() && letter != '_').map(|name| (name, None)),
            );
        }
        _ => {}
    }
    all
}

impl Packer<'_> {
    /// The functions and the operations, or else all their faults.
    fn all(
        &mut self,
        drafts: &[Draft],
        operations: &[Vec<CodeLine>],
        amd: &NewAmd,
        sass: &NewSassOperandTables,
    ) -> Result<(Vec<NewSubroutine>, Vec<NewPseudocodeText>)> {
        let mut operands: Vec<_> = drafts.iter().map(|draft| operands(&draft.entry, amd)).collect();
        for (entry, syntax) in &sass.syntaxes {
            operands[entry.index()].extend(syntax.roles.iter().map(|role| (role.name.as_str(), None)));
        }
        let mut by_isa: HashMap<Isa, Operands> = HashMap::new();
        for (draft, own) in drafts.iter().zip(&operands) {
            by_isa.entry(draft.entry.isa).or_default().extend(own.keys().map(|name| (*name, None)));
        }
        let mut problems = BTreeSet::new();
        let mut report = |origin: &str, error: anyhow::Error| problems.insert(format!("{origin}: {error:#}"));
        let (mut functions, mut packed) = (Vec::new(), Vec::new());
        for definition in &self.library.definitions {
            let function = self.function(definition, &by_isa[&definition.isa]);
            functions.extend(function.map_err(|error| report(&definition.origin, error)));
        }
        for ((Draft { entry, text, .. }, lines), own) in drafts.iter().zip(operations).zip(&operands) {
            // Nothing is known of the operands of an instruction that LLVM lacks.
            let known = if own.is_empty() { &by_isa[&entry.isa] } else { own };
            packed.extend(self.operation(lines, entry.isa, known).map_err(|error| report(&text.origin, error)));
        }
        ensure!(problems.is_empty(), "{}", Vec::from_iter(problems).join("\n"));
        Ok((functions, packed))
    }

    fn parse(
        &mut self,
        lines: &[CodeLine],
        parameters: &[String],
        isa: Isa,
        operands: &Operands,
    ) -> Result<(ListId, Uses)> {
        let is_operand =
            |name: &str| operands.contains_key(name) || (matches!(isa, Isa::Ptx | Isa::Sass) && name.starts_with('.'));
        let mut parser = CodeParser::new(&mut self.trees, self.library, &is_operand);
        let body = parser.body(lines, parameters)?;
        let uses = parser.uses.into_iter().map(|(name, on)| (name.into(), on)).collect();
        TypeCheck::run(&self.trees, operands, body)?;
        Ok((body, uses))
    }

    fn function(&mut self, definition: &Definition, operands: &Operands) -> Result<NewSubroutine> {
        let (parameters, index) = (definition.parameters.as_deref().unwrap_or_default(), self.function_uses.len());
        self.function_uses.push(Uses::new());
        let body = match definition.body_tokens()[..] {
            ["primitive"] => FunctionBody::Primitive(definition.name.parse().context("no such primitive")?),
            ["pass"] => FunctionBody::Nothing,
            ["unmodelled", reason] => FunctionBody::Unmodelled(self.trees.name(reason.trim_matches('"'))),
            _ => {
                let (body, uses) = self.parse(&definition.lines[1..], parameters, definition.isa, operands)?;
                self.function_uses[index] = uses;
                FunctionBody::Statements(body)
            }
        };
        let parameters = parameters.iter().map(|name| self.trees.name(name)).collect();
        Ok(NewSubroutine { name: self.trees.name(&definition.name), targets: definition.targets, parameters, body })
    }

    fn operation(&mut self, lines: &[CodeLine], isa: Isa, operands: &Operands) -> Result<NewPseudocodeText> {
        let Some(first) = lines.first() else { return Ok(NewPseudocodeText::default()) };
        let is_for_wave = first.tokens == ONCE;
        let (body, own) = self.parse(&lines[usize::from(is_for_wave)..], &[], isa, operands)?;
        let mut uses = Uses::new();
        self.follow(&own, (!0).into(), &mut uses);
        Ok(NewPseudocodeText {
            body: Some(body),
            is_for_wave: is_for_wave || uses.contains_key("matrix"),
            uses: uses.iter().map(|(name, on)| (self.trees.name(name), self.trees.scope(*on))).collect(),
            ..self.shown(lines, &own)
        })
    }

    /// What a page shows of some code, which has these names.
    fn shown(&mut self, lines: &[CodeLine], names: &Uses) -> NewPseudocodeText {
        let mut text = NewPseudocodeText::default();
        for line in lines {
            text.lines.push(NewScopedLine { scope: self.trees.scope(line.targets), text: line.text.clone() });
        }
        for (name, on) in names {
            // A modifier can share its name with a function, as `clamp` does.
            let is_called = lines.iter().any(|line| line.tokens.windows(2).any(|pair| pair == [name, "("]));
            let is_meant = |own: &Definition| own.targets.overlaps(*on) && (is_called || own.parameters.is_none());
            for index in self.library.named(name).filter(|&index| is_meant(&self.library.definitions[index])) {
                text.calls.push((self.pages[index], self.trees.scope(*on)));
            }
        }
        text
    }

    /// Adds some names, and all that the functions among them name in turn.
    fn follow(&self, names: &Uses, within: TargetSet, all: &mut Uses) {
        for (name, on) in names.iter().map(|(name, on)| (name, *on & within)) {
            let known = all.entry(name.clone()).or_default();
            if !known.covers(on) {
                *known = *known | on;
                self.library.named(name).for_each(|index| self.follow(&self.function_uses[index], on, all));
            }
        }
    }
}
