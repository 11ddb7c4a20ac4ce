//! The rows that a query or a paste gives, and which of them is selected.

use crate::compare::{Diff, Difference};
use crate::db::{Builtin, EntryId, Isa, Scope};
use crate::input::{Group, Paste, builtin_in, short_number};
use crate::page::{Context, Page, Role};
use crate::search::{Hit, Query, mnemonic, resolve};
use std::collections::HashMap;

/// In a query, it turns the list into a diff.
pub const DIFF: &str = "diff:";

#[derive(Clone, Copy)]
pub enum Row {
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

/// A selection among some rows, and the first row that is on screen.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    pub selected: usize,
    top: usize,
    height: usize,
}

impl Cursor {
    pub fn move_by(&mut self, rows: isize, count: usize) {
        self.selected = self.selected.saturating_add_signed(rows).min(count.saturating_sub(1));
    }

    /// Selects a row that may be far away. If it is off screen, it comes up with a few rows above it.
    pub fn jump_to(&mut self, row: usize) {
        const CONTEXT: usize = 3;
        if row < self.top || row > self.selected.max(self.top + self.height.saturating_sub(1)) {
            self.top = row.saturating_sub(CONTEXT);
        }
        self.selected = row;
    }

    /// The rows to show in a box of this height, scrolled just enough to have the selected one.
    pub fn window(&mut self, height: usize, count: usize) -> std::ops::Range<usize> {
        self.height = height;
        self.top = self
            .top
            .clamp((self.selected + 1).saturating_sub(height.max(1)), self.selected)
            .min(count.saturating_sub(height));
        self.top..count.min(self.top + height)
    }

    pub fn top(self) -> usize {
        self.top
    }
}

#[derive(Default)]
pub struct List {
    pub rows: Vec<Row>,
    pub cursor: Cursor,
    pub query: Query,
    /// A better match that only other targets have.
    pub elsewhere: Option<EntryId>,
    /// Why it has no rows.
    pub problem: Option<String>,
    code: Option<(Paste, Vec<Group>)>,
}

impl List {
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
        let mut list = Self::new(query, paste, context);
        list.rows.extend(builtins.iter().copied().map(Row::Builtin));
        list.rows.extend(short_number(text.trim()).map(Row::Immediate));
        list.rows.extend(results.hits.into_iter().map(Row::Entry));
        list.elsewhere = results.elsewhere.filter(|_| list.code.is_none() && builtins.is_empty());
        list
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
        Ok(Self { rows: differences.into_iter().map(Row::Difference).collect(), query, ..Self::default() })
    }

    pub fn of_paste(paste: Paste, context: Context) -> Self {
        Self::new(Query::default(), Some(paste), context)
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
            .flat_map(|(group, reading)| (0..reading.items.len()).map(move |item| Row::Code { group, item }))
            .collect();
        Self { rows, cursor: Cursor::default(), query, elsewhere: None, problem: None, code }
    }

    pub fn selected(&self) -> Option<Row> {
        self.rows.get(self.cursor.selected).copied()
    }

    pub fn group(&self, index: usize) -> &Group {
        &self.code.as_ref().expect("only pasted code has groups").1[index]
    }

    pub fn has_several_readings(&self) -> bool {
        self.code.as_ref().is_some_and(|(_, groups)| groups.len() > 1)
    }

    /// The entry that the selected row is, or is an instance of.
    pub fn entry(&self) -> Option<EntryId> {
        match self.selected()? {
            Row::Entry(hit) => Some(hit.entry),
            Row::Difference(difference) => Some(difference.entry),
            Row::Code { group, item } => self.group(group).items[item].entry(),
            Row::Immediate(_) | Row::Builtin(_) => None,
        }
    }

    /// Selects an entry, or what stands for it here. Pasted code keeps its place at the top.
    pub fn select(&mut self, entry: EntryId, scope: Scope) {
        let wanted = entry.counterpart(scope).filter(|_| self.code.is_none());
        let place = self.rows.iter().position(|row| matches!(row, Row::Entry(hit) if Some(hit.entry) == wanted));
        self.cursor.selected = place.unwrap_or(0);
    }

    pub fn page(&self, row: usize, context: Context, encoding: usize) -> Page {
        match (self.rows.get(row).copied(), &self.code) {
            (Some(Row::Entry(hit)), _) => Page::named(hit.entry, hit.via, context, encoding),
            (Some(Row::Builtin(builtin)), _) => Page::builtin(builtin, context),
            (Some(Row::Difference(difference)), _) => Page::difference(&difference, context, encoding),
            (Some(Row::Immediate(value)), _) => Page::immediate(value, context),
            (Some(Row::Code { group, item }), Some((paste, groups))) => {
                let mut page = Page::item(
                    &groups[group].items[item],
                    paste.line(item),
                    Context { scope: groups[group].targets.into(), ..context },
                );
                if paste.has_known_modifiers().is_none() {
                    page.prepend(paste.caption(&groups[group]), Role::Plain);
                }
                page
            }
            _ => self.elsewhere.map_or_else(Page::default, |entry| {
                Page::entry(entry, Context { scope: Scope::default(), ..context }, encoding)
            }),
        }
    }
}

/// The value of a word such as `diff:gfx942`, and the text without that word.
pub fn take_filter<'a>(text: &'a str, name: &str) -> Option<(&'a str, String)> {
    let value = text.split(' ').find_map(|word| word.strip_prefix(name))?;
    Some((value, text.split(' ').filter(|word| !word.starts_with(name)).collect::<Vec<_>>().join(" ")))
}
