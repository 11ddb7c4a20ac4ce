//! What a query or a paste is, and the rows and pages that answer it.

use crate::compare::{Diff, Difference};
use crate::db::{Builtin, EntryId, Isa, Kind, Scope, TargetId};
use crate::input::{Group, Paste, PasteError, builtin_in, printable, short_number};
use crate::page::{Context, Page, Role, Specimen};
use crate::search::{Hit, Query, mnemonic, resolve};
use crate::tui::prompt::Prompt;
use crate::tui::selection::cycle;
use std::collections::HashMap;
use strum::VariantArray;

/// In a query, it turns the list into a diff.
const DIFF: &str = "diff:";

#[derive(Clone, Copy)]
pub enum ListRow {
    Entry(Hit),
    /// An instruction of the pasted code, as one group of targets reads it.
    Code {
        group: usize,
        item: usize,
    },
    /// A number that can only be an operand.
    Immediate(u16),
    Builtin(&'static Builtin),
    Difference(Difference),
}

/// Several lines that stand in the query's place.
pub struct Pasted {
    pub lines: usize,
    paste: Paste,
}

/// What becomes of pasted text.
pub enum Arrival {
    /// It goes into the query, as if it were typed.
    Words(String),
    Code(Pasted),
    /// It is not taken, for this reason.
    Refused(String),
}

impl Arrival {
    pub fn of(text: &str) -> Self {
        let paste = Paste::read(text);
        if let Err(error @ PasteError::TooLarge) = paste {
            return Self::Refused(error.to_string());
        }
        let text = printable(text);
        let fits = Prompt::fits(&text);
        if !fits && let Some(mention) = builtin_in(&text) {
            return Self::Words(mention.name);
        }
        match paste {
            Ok(paste) if !fits || (paste.has_bits() && text.trim().contains("  ")) => {
                Self::Code(Pasted { lines: text.trim().lines().count(), paste })
            }
            Err(error @ PasteError::PartialWord(_)) if !fits => Self::Refused(error.to_string()),
            _ => Self::Words(text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default().into()),
        }
    }
}

/// What the list shows of an instruction of pasted code.
pub struct CodeRow {
    /// Where readings differ, the first row of each names a target that has it, and its other rows have an empty label.
    pub label: Option<String>,
    pub text: String,
    pub is_valid: bool,
}

#[derive(Default)]
pub struct Answer {
    pub rows: Vec<ListRow>,
    pub query: Query,
    /// A better match that only other targets have.
    pub elsewhere: Option<EntryId>,
    /// Why it has no rows.
    pub problem: Option<String>,
    code: Option<(Paste, Vec<Group>)>,
    /// The query's first word, which may name a variant of a matrix instruction.
    first_word: String,
}

impl Answer {
    pub fn of_query(text: &str, context: Context) -> Self {
        if let Some((other, rest)) = take_filter(text, DIFF) {
            return Self::of_diff(other, &rest, context.scope)
                .unwrap_or_else(|problem| Self { problem: Some(problem), ..Self::default() });
        }
        let query = Query::new(text);
        let results = query.run(context.scope);
        // A name always wins over hex, and words over a name that only starts like an instruction.
        let is_name = !resolve(text.trim(), Scope::default()).is_empty();
        let names_instruction =
            || resolve(mnemonic(text).0, Scope::default()).iter().any(|named| named.entry.key().isa == Isa::Amdgpu);
        let builtins = builtin_in(text).map_or_else(Vec::new, |mention| mention.builtins);
        let paste = Paste::read(text).ok().filter(|paste| match paste.has_known_modifiers() {
            _ if !builtins.is_empty() => false,
            // A dotted word that is still being typed is not yet a line.
            Some(are_known) => are_known || text.trim().contains(' '),
            None => !is_name && (paste.has_bits() || paste.line(0) != Some(text.trim()) || names_instruction()),
        });
        let mut answer = Self::new(query, paste, context);
        answer.rows.extend(builtins.iter().copied().map(ListRow::Builtin));
        answer.rows.extend(short_number(text.trim()).map(ListRow::Immediate));
        answer.rows.extend(results.hits.into_iter().map(ListRow::Entry));
        answer.elsewhere = results.elsewhere.filter(|_| answer.code.is_none() && builtins.is_empty());
        answer.first_word = text.split_whitespace().next().unwrap_or_default().to_lowercase();
        answer
    }

    /// What differs from the tab to other targets, of the entries that the rest of the query finds on either.
    fn of_diff(other: &str, rest: &str, from: Scope) -> Result<Self, String> {
        let to: Scope = other.parse().map_err(|error| format!("{DIFF}{other}: {error}"))?;
        let diff = Diff::new(from, to)
            .ok_or_else(|| format!("To compare, choose a tab or a GPU of the same vendor as {to}"))?;
        let (change, words) = take_filter(rest, "change:").unwrap_or(("", rest.into()));
        let mut differences = diff.differences();
        differences.retain(|difference| <&str>::from(difference.change).starts_with(change));
        let query = Query::new(&words);
        if !words.trim().is_empty() {
            let hits = query.run(Scope { targets: from.targets | to.targets, ..from }).hits;
            let ranks: HashMap<_, _> = hits.iter().map(|hit| hit.entry).zip(0..).collect();
            let rank = |difference: &Difference| {
                [Some(difference.entry), difference.other].iter().flatten().filter_map(|entry| ranks.get(entry)).min()
            };
            differences.retain(|difference| rank(difference).is_some());
            differences.sort_by_key(rank);
        }
        Ok(Self { rows: differences.into_iter().map(ListRow::Difference).collect(), query, ..Self::default() })
    }

    pub fn of_paste(pasted: &Pasted, context: Context) -> Self {
        Self::new(Query::default(), Some(pasted.paste.clone()), context)
    }

    fn new(query: Query, paste: Option<Paste>, context: Context) -> Self {
        let code = paste.map(|paste| {
            // One vendor's code is still worth reading on the other's tab.
            let targets = Some(paste.targets(context.scope))
                .filter(|targets| !targets.is_empty())
                .unwrap_or_else(|| paste.targets(Scope::default()));
            let groups = paste.best_readings(targets, context.options);
            (paste, groups)
        });
        let groups = code.iter().flat_map(|(_, groups)| groups).enumerate();
        let rows = groups
            .flat_map(|(group, reading)| (0..reading.items.len()).map(move |item| ListRow::Code { group, item }))
            .collect();
        Self { rows, query, code, ..Self::default() }
    }

    pub fn code_row(&self, group: usize, item: usize) -> CodeRow {
        let groups = self.groups();
        let (targets, instruction) = (groups[group].targets, &groups[group].items[item]);
        let label = match targets.representative() {
            Some(target) if item == 0 => format!("{}{}", target.name(), if targets.len() > 1 { "+" } else { "" }),
            _ => String::new(),
        };
        CodeRow {
            label: (groups.len() > 1).then_some(label),
            text: instruction.text(),
            is_valid: instruction.is_valid(),
        }
    }

    fn groups(&self) -> &[Group] {
        self.code.as_ref().map_or(&[], |(_, groups)| groups)
    }

    /// The entry that a row is, or is an instance of.
    pub fn entry(&self, row: usize) -> Option<EntryId> {
        match *self.rows.get(row)? {
            ListRow::Entry(hit) => Some(hit.entry),
            ListRow::Difference(difference) => Some(difference.entry),
            ListRow::Code { group, item } => self.groups()[group].items[item].entry(),
            ListRow::Immediate(_) | ListRow::Builtin(_) => None,
        }
    }

    /// The row of an entry, or of what stands for it here. Pasted code has none, so that it keeps the selection.
    pub fn row_of(&self, entry: EntryId, scope: Scope) -> Option<usize> {
        if self.code.is_some() {
            return None;
        }
        let wanted = entry.counterpart(scope)?;
        self.rows.iter().position(|row| matches!(row, ListRow::Entry(hit) if hit.entry == wanted))
    }

    pub fn page(&self, row: usize, context: Context, encoding: usize) -> Page {
        match (self.rows.get(row).copied(), &self.code) {
            (Some(ListRow::Entry(hit)), _) => {
                let mut page = Page::named(hit.entry, hit.via, context, encoding);
                if self.first_word.contains('.') {
                    page.narrow_to(Specimen::Named(self.first_word.clone()));
                }
                page
            }
            (Some(ListRow::Builtin(builtin)), _) => Page::builtin(builtin, context),
            (Some(ListRow::Difference(difference)), _) => Page::difference(&difference, context, encoding),
            (Some(ListRow::Immediate(value)), _) => Page::immediate(value, context),
            (Some(ListRow::Code { group, item }), Some((paste, groups))) => {
                let group = &groups[group];
                let context = Context { scope: group.targets.into(), ..context };
                let mut page = Page::item(&group.items[item], paste.line(item), context);
                if paste.has_known_modifiers().is_none() {
                    page.prepend(paste.caption(group), Role::Plain);
                }
                page
            }
            _ => self.elsewhere.map_or_else(Page::default, |entry| {
                Page::entry(entry, Context { scope: Scope::default(), ..context }, encoding)
            }),
        }
    }
}

/// The query, made to list what differs on a target.
pub fn with_diff(text: &str, target: TargetId) -> String {
    let rest = take_filter(text, DIFF).map_or(text.into(), |(_, rest)| rest);
    format!("{DIFF}{} {rest}", target.name())
}

/// The query, made to list the next kind of page. The filter is part of it, where it can be seen and edited.
pub fn with_next_kind(text: &str) -> String {
    let filtered = text.strip_prefix("kind:").map(|rest| rest.split_once(' ').unwrap_or((rest, "")));
    let (kind, words) =
        filtered.map_or((Kind::Instruction, text), |(kind, words)| (kind.parse().unwrap_or(Kind::Instruction), words));
    match Kind::VARIANTS[cycle(kind as usize, Kind::VARIANTS.len(), true)] {
        Kind::Instruction => words.into(),
        kind => format!("kind:{} {words}", <&str>::from(kind)),
    }
}

/// The value of a word such as `diff:gfx942`, and the text without that word.
fn take_filter<'a>(text: &'a str, name: &str) -> Option<(&'a str, String)> {
    let value = text.split(' ').find_map(|word| word.strip_prefix(name))?;
    Some((value, text.split(' ').filter(|word| !word.starts_with(name)).collect::<Vec<_>>().join(" ")))
}
