//! What a query or a paste is, and the rows and pages that answer it.

use crate::checks::Timing;
use crate::compare::{Diff, Difference};
use crate::db::{Builtin, EntryId, Guidance, Kind, Scope, TargetId};
use crate::nvidia::line::TruthTable;
use crate::packed::{PackedError, PackedReadings, offers};
use crate::page::{Context, Page, Role, Specimen};
use crate::program::{
    Choice, Contents, Document, Excerpt, Item, MAX_TRIED_BYTES, Orders, ReadError, marked_addresses, printable,
};
use crate::search::{Hit, Query, Question, Results, WrittenValue};
use crate::tui::overlay::{MOST_TRIED_LINES, TriedCode};
use crate::tui::prompt::Prompt;
use crate::tui::selection::cycle;
use std::cell::OnceCell;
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
    /// A byte of constant bank 0.
    BankZero(u16),
    /// One of the values that the text names, or that a bare number could be.
    Value(usize),
    Logic(TruthTable),
    Builtin(&'static Builtin),
    /// One of the differences, which are too large for a list of thousands of rows.
    Difference(usize),
}

/// Several lines that stand in the query's place.
pub struct Pasted {
    pub lines: usize,
    text: String,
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
        if text.len() > MAX_TRIED_BYTES {
            return Self::Refused(ReadError::TooLarge.to_string());
        }
        let text = printable(text);
        let fits = Prompt::fits(&text);
        // The prompt would close up the gaps between the columns of a dump.
        if fits && !text.trim().contains("  ") {
            return Self::Words(text.trim_matches('\n').into());
        }
        match Question::read(&text, &Choice::default()) {
            Question::Builtin(mention) if !fits => Self::Words(mention.name),
            Question::Code(contents) if !fits || contents.has_machine_code() => {
                Self::Code(Pasted { lines: text.trim().lines().count(), text: text.into() })
            }
            Question::Values(..) if !fits => {
                Self::Code(Pasted { lines: text.trim().lines().count(), text: text.into() })
            }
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
    /// A wait or wait states are lacking before it.
    pub is_too_soon: bool,
    pub address: Option<u64>,
    pub is_pc: bool,
}

#[derive(Default)]
pub struct Answer {
    pub rows: Vec<ListRow>,
    pub query: Query,
    /// A better match that only other targets have.
    pub elsewhere: Option<EntryId>,
    /// What stands above the list: where that match is, or that the rows lack a word.
    pub notice: Option<String>,
    /// The entries that the notice advises, whose pages repeat it in full.
    advised: Vec<EntryId>,
    /// The targets that the query names, which take the place of the tab's.
    pub gpu: Option<Scope>,
    /// Why it has no rows.
    pub problem: Option<String>,
    /// The readings of the code that the query is.
    excerpts: Vec<Excerpt>,
    /// The waits and hazards of each, once it is shown.
    timings: Vec<OnceCell<Timing>>,
    pub differences: Vec<Difference>,
    values: Vec<Result<PackedReadings, PackedError>>,
    /// Whether those are what a bare number could be.
    has_offers: bool,
    /// What was passed over or assumed in reading that code.
    notes: Vec<String>,
    /// It is `None` unless the code was pasted, and then has the addresses that are marked as a wave's PC.
    marked: Option<Vec<u64>>,
    text: String,
    /// The query's first word, which may name a variant of a matrix instruction.
    first_word: String,
}

impl Answer {
    pub fn of_query(text: &str, context: Context) -> Self {
        if let Some((other, rest)) = take_filter(text, DIFF) {
            return Self::of_diff(other, &rest, context.scope)
                .unwrap_or_else(|problem| Self { problem: Some(problem), ..Self::default() });
        }
        if text.is_empty() {
            let hits = Query::default().run(context.scope).hits;
            return Self { rows: hits.into_iter().map(ListRow::Entry).collect(), ..Self::default() };
        }
        let query = Query::new(text);
        let results = query.run(context.scope);
        let gpu = (results.scope != context.scope).then_some(results.scope);
        let mut answer = Self { text: text.trim().into(), gpu, ..Self::default() };
        match Question::read(text, &choice(context)) {
            _ if query.names_gpu() => {}
            Question::Builtin(mention) => answer.rows.extend(mention.builtins.into_iter().map(ListRow::Builtin)),
            Question::Immediate(value) => answer.rows.push(ListRow::Immediate(value)),
            Question::BankZero(offset) => answer.rows.insert(0, ListRow::BankZero(offset)),
            Question::Logic(table) => answer.rows.push(ListRow::Logic(table)),
            question @ Question::Code(_) if !question.is_tentative(text) => answer.add_code(question, text, context),
            question @ Question::Values(..) => answer.add_code(question, text, context),
            _ => {}
        }
        answer.add_offers(text, context);
        if answer.rows.is_empty() {
            (answer.elsewhere, answer.notice) = (results.elsewhere, notice(&results));
            answer.advised = results.guidance.iter().flat_map(Guidance::entries).collect();
        }
        answer.query = query;
        answer.rows.extend(results.hits.into_iter().map(ListRow::Entry));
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
        Ok(Self {
            rows: (0..differences.len()).map(ListRow::Difference).collect(),
            differences,
            query,
            ..Self::default()
        })
    }

    pub fn of_paste(pasted: &Pasted, context: Context) -> Self {
        let mut answer = Self { marked: Some(marked_addresses(&pasted.text)), ..Self::default() };
        answer.add_code(Question::read(&pasted.text, &choice(context)), &pasted.text, context);
        answer.add_offers(&pasted.text, context);
        answer
    }

    fn add_offers(&mut self, text: &str, context: Context) {
        let offers = offers(text, context.scope, context.options);
        self.has_offers = !offers.is_empty();
        self.add_values(offers.into_iter().map(Ok));
    }

    fn add_values(&mut self, values: impl Iterator<Item = Result<PackedReadings, PackedError>>) {
        let first = self.values.len();
        self.values.extend(values);
        self.rows.extend((first..self.values.len()).map(ListRow::Value));
    }

    /// The code of a dump comes first, and tells which targets its values can be from.
    fn add_dump(&mut self, values: &[WrittenValue], listing: Option<Contents>, text: &str, context: Context) {
        if let Some(listing) = listing {
            self.add_code(Question::Code(listing), text, context);
        }
        let Context { scope, options } = context.within(self.excerpts.iter().map(|code| code.targets).collect());
        self.add_values(values.iter().map(|value| PackedReadings::read(value, scope, options)));
    }

    /// What the list shows of a value: its name, and its fields or what is wrong with it.
    pub fn value_row(&self, index: usize) -> Result<(String, String), String> {
        let value = self.values[index].as_ref().map_err(PackedError::to_string)?.likeliest();
        let name = value.title().trim_start_matches("hw_reg_").to_owned();
        Ok((if self.has_offers { format!("as {name}") } else { name }, value.text()))
    }

    fn add_code(&mut self, question: Question, text: &str, context: Context) {
        let contents = match question {
            Question::Code(contents) => contents,
            Question::Values(values, listing) => return self.add_dump(&values, listing, text, context),
            _ => return,
        };
        let document = match Document::new(contents, &choice(context), Orders::All) {
            // One vendor's code is still worth reading on the other's tab.
            Err(ReadError::OtherVendor(_) | ReadError::PartialValue(_)) if context.scope != Scope::default() => {
                let context = Context { scope: Scope::default(), ..context };
                return self.add_code(Question::read(text, &choice(context)), text, context);
            }
            document => document,
        };
        match document.and_then(|document| Ok((document.all_notes(), document.into_excerpts()?))) {
            Ok(read) => (self.notes, self.excerpts) = read,
            Err(error) => self.problem = Some(format!("Not read: {error}")),
        }
        self.timings.resize_with(self.excerpts.len(), OnceCell::new);
        for (group, excerpt) in self.excerpts.iter().enumerate() {
            self.rows.extend((0..excerpt.statement_count()).map(|item| ListRow::Code { group, item }));
        }
    }

    /// The tab's context, or that of the GPU which the query names.
    pub fn context(&self, of_tab: Context) -> Context {
        Context { scope: self.gpu.unwrap_or(of_tab.scope), ..of_tab }
    }

    /// The query as it was typed.
    pub fn text(&self) -> &str {
        &self.text
    }

    fn item(&self, group: usize, index: usize) -> Option<Item> {
        let excerpt = &self.excerpts[group];
        Some(excerpt.program().item(&excerpt.statement(index)?, excerpt.targets))
    }

    /// The pasted lines that can run, from before a row to after it.
    pub fn code_around(&self, row: usize) -> Option<TriedCode> {
        let ListRow::Code { group, item } = *self.rows.get(row)? else { return None };
        let targets = self.excerpts[group].targets;
        let own = self.item(group, item)?;
        // An opcode without operands is tried through an example.
        if own.parsed_line().is_some_and(|line| line.operands.is_empty()) {
            return None;
        }
        let line = |index| TriedCode::line(&self.item(group, index)?, targets);
        let mut lines: Vec<_> = (0..item).rev().map_while(line).take(MOST_TRIED_LINES / 4).collect();
        lines.reverse();
        let chosen = lines.len();
        lines.push(TriedCode::line(&own, targets).unwrap_or_else(|| own.text()));
        lines.extend((item + 1..).map_while(line).take(MOST_TRIED_LINES / 4));
        Some(TriedCode { lines, chosen, following: Vec::new() })
    }

    fn timing(&self, group: usize) -> &Timing {
        self.timings[group].get_or_init(|| Timing::of_excerpt(&self.excerpts[group]))
    }

    pub fn code_row(&self, group: usize, item: usize) -> CodeRow {
        let (targets, instruction) = (self.excerpts[group].targets, self.item(group, item));
        let label = match targets.representative() {
            Some(target) if item == 0 => format!("{}{}", target.name(), if targets.len() > 1 { "+" } else { "" }),
            _ => String::new(),
        };
        let address = self.address(group, item);
        let line = self.excerpts[group].statement(item).map(|statement| statement.line);
        CodeRow {
            address,
            is_pc: self.is_pc(address),
            label: (self.excerpts.len() > 1).then_some(label),
            text: instruction.as_ref().map(Item::text).unwrap_or_default(),
            is_too_soon: line.is_some_and(|line| self.timing(group).on_line(line).next().is_some()),
            is_valid: instruction.is_some_and(|item| item.is_valid()),
        }
    }

    fn address(&self, group: usize, item: usize) -> Option<u64> {
        self.marked.as_ref()?;
        self.excerpts[group].statement(item)?.address
    }

    fn is_pc(&self, address: Option<u64>) -> bool {
        self.marked.iter().flatten().any(|&marked| Some(marked) == address)
    }

    /// The first row at which a pasted dump says that a wave stands.
    pub fn pc_row(&self) -> Option<usize> {
        self.marked.as_ref().filter(|marked| !marked.is_empty())?;
        self.rows
            .iter()
            .position(|row| matches!(*row, ListRow::Code { group: 0, item } if self.is_pc(self.address(0, item))))
    }

    pub fn is_pasted(&self) -> bool {
        self.marked.is_some()
    }

    pub fn is_code(&self) -> bool {
        !self.excerpts.is_empty()
    }

    /// The entry that a row is, or is an instance of.
    pub fn entry(&self, row: usize) -> Option<EntryId> {
        match *self.rows.get(row)? {
            ListRow::Entry(hit) => Some(hit.entry),
            ListRow::Difference(index) => Some(self.differences[index].entry),
            ListRow::Code { group, item } => self.item(group, item)?.entry(),
            ListRow::Value(index) => Some(self.values[index].as_ref().ok()?.likeliest().entry),
            ListRow::Immediate(_) | ListRow::BankZero(_) | ListRow::Logic(_) | ListRow::Builtin(_) => None,
        }
    }

    /// The row of an entry, or of what stands for it here. Code and values have none, so that they keep the selection.
    pub fn row_of(&self, entry: EntryId, scope: Scope) -> Option<usize> {
        if !self.excerpts.is_empty() || !self.values.is_empty() {
            return None;
        }
        let wanted = entry.counterpart(scope)?;
        self.rows.iter().position(|row| matches!(row, ListRow::Entry(hit) if hit.entry == wanted))
    }

    /// The hit in a row, unless the query adds something to its page.
    pub fn plain_hit(&self, row: usize) -> Option<Hit> {
        let ListRow::Entry(hit) = *self.rows.get(row)? else { return None };
        (!self.advised.contains(&hit.entry) && !self.first_word.contains('.')).then_some(hit)
    }

    pub fn page(&self, row: usize, context: Context, encoding: usize) -> Page {
        let context = self.context(context);
        match self.rows.get(row).copied() {
            Some(ListRow::Entry(hit)) => {
                let mut page = Page::named(hit.entry, hit.via, context, encoding);
                if let Some(notice) = self.notice.as_ref().filter(|_| self.advised.contains(&hit.entry)) {
                    page.prepend(format!("{notice}."), Role::Warning);
                } else if self.first_word.contains('.') {
                    page.narrow_to(Specimen::Named(self.first_word.clone()));
                }
                page
            }
            Some(ListRow::Builtin(builtin)) => Page::builtin(builtin, &self.text, context),
            Some(ListRow::Difference(index)) => Page::difference(&self.differences[index], context, encoding),
            Some(ListRow::Immediate(value)) => Page::immediate(value, context),
            Some(ListRow::BankZero(offset)) => Page::bank_zero(offset, context),
            Some(ListRow::Value(index)) => match &self.values[index] {
                Ok(readings) => Page::packed(readings),
                Err(error) => Page::unread_value(error),
            },
            Some(ListRow::Logic(table)) => Page::logic(&self.text, table),
            Some(ListRow::Code { group, item }) => {
                let excerpt = &self.excerpts[group];
                let Some(statement) = excerpt.statement(item) else { return Page::default() };
                let mut page = Page::statement(excerpt.program(), &statement, excerpt.targets, true);
                page.add_timing(self.timing(group), statement.line, item == 0);
                self.notes.iter().for_each(|note| page.prepend(format!("Note: {note}."), Role::Warning));
                excerpt.caption().into_iter().for_each(|caption| page.prepend(caption, Role::Plain));
                page
            }
            None => self.elsewhere.map_or_else(Page::default, |entry| {
                let mut page = Page::entry(entry, Context { scope: Scope::default(), ..context }, encoding);
                self.notice.iter().for_each(|notice| page.prepend(format!("{notice}."), Role::Warning));
                page
            }),
        }
    }
}

fn notice(results: &Results) -> Option<String> {
    let Some(entry) = results.elsewhere.map(EntryId::get) else {
        return results.lacks_a_word.then(|| "Nothing has all these words; each row lacks one".into());
    };
    Some(match &results.guidance {
        Some(guidance) => format!("{} is not here; {guidance}", entry.name),
        None if results.scope.targets.overlaps(*entry.targets) => {
            format!("{} is not here, but on {}", entry.name, <&str>::from(entry.isa).to_uppercase())
        }
        None => format!("{} is not here, but on {}", entry.name, *entry.targets),
    })
}

fn choice(context: Context) -> Choice {
    Choice { scope: context.scope, features: Vec::new(), options: context.options }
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
