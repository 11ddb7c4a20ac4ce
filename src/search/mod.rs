//! Finds entries and ranks them: exact names first, then whole words and their starts, typos, and last fuzzy matches.

mod filter;
mod names;
mod question;
mod words;

use crate::db::{Builtin, EntryId, Kind, Mention, Scope, SearchKey};
use filter::Filter;
pub use names::{Named, mnemonic, resolve};
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
pub use question::Question;
use std::cell::RefCell;
use std::cmp::Reverse;
use words::{Matches, QueryWords, one_edit_apart};

/// No name or concept is longer, and the cap keeps a huge query quick.
const LONGEST_QUERY: usize = 200;
/// The glossary does not take the first places from instructions.
const GLOSSARY_PLACE: usize = 3;

thread_local! {
    /// Slow to make, for its scratch memory.
    static MATCHER: RefCell<Matcher> = RefCell::new(Matcher::new(Config::DEFAULT));
}

/// How an entry matches, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Fuzzy,
    WordsWithTypo,
    NameWithTypo,
    Words,
    NameWithoutSeparators,
    Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hit {
    pub entry: EntryId,
    /// The alias or the other generation's name that the query gave.
    pub via: Option<&'static str>,
}

#[derive(Default)]
pub struct Results {
    pub hits: Vec<Hit>,
    /// A better match that only targets outside the scope have.
    pub elsewhere: Option<EntryId>,
}

#[derive(Default)]
pub struct Query {
    filters: Vec<Filter>,
    /// Without the filters. Of a line of assembly, the mnemonic alone.
    text: String,
    words: QueryWords,
    /// In lower case, letters and digits only.
    squashed: String,
    pattern: Pattern,
}

impl Query {
    pub fn new(query: &str) -> Self {
        let mention = Mention::find(query).filter(|mention| !mention.builtins.is_empty());
        let query = mention.as_ref().map_or(query, |mention| &mention.name);
        let query: String = query.trim().chars().take(LONGEST_QUERY).collect();
        let (filters, text): (Vec<_>, Vec<_>) =
            query.split_whitespace().partition(|word| Filter::parse(word).is_some());
        let text = text.join(" ");
        let text = names::mnemonic_of_line(&text).unwrap_or(&text).to_owned();
        let bare = Builtin::without_prefix(crate::amd::without_suffix(&text));
        Self {
            filters: filters.into_iter().filter_map(Filter::parse).collect(),
            words: QueryWords::new(bare),
            squashed: crate::db::words(bare).replace(' ', ""),
            pattern: Pattern::new(bare, CaseMatching::Ignore, Normalization::Never, AtomKind::Fuzzy),
            text,
        }
    }

    /// An empty query gives the instructions in their own order.
    pub fn run(&self, scope: Scope) -> Results {
        if self.text.is_empty() {
            let any_kind = self.filters.iter().any(Filter::chooses_kind);
            let listed = self.candidates(scope).filter(|entry| any_kind || entry.key().kind == Kind::Instruction);
            return Results { hits: listed.map(|entry| Hit { entry, via: None }).collect(), elsewhere: None };
        }
        let (hits, best) = self.rank(scope);
        let outside = match best {
            _ if scope == Scope::default() => None,
            Some(Tier::NameWithoutSeparators | Tier::Name) => None,
            Some(Tier::Words) => {
                let same_set = |entry: EntryId| {
                    hits[0].entry.key().isa == entry.key().isa && entry.key().kind == Kind::Instruction
                };
                resolve(&self.text, Scope::default())
                    .into_iter()
                    .map(|named| named.entry)
                    .find(|&entry| same_set(entry))
            }
            _ => match self.rank(Scope::default()) {
                (hits, Some(Tier::Words | Tier::NameWithoutSeparators | Tier::Name)) => Some(hits[0].entry),
                _ => None,
            },
        };
        Results { hits, elsewhere: outside.filter(|&entry| !scope.has(entry)) }
    }

    fn candidates(&self, scope: Scope) -> impl Iterator<Item = EntryId> {
        EntryId::all()
            .filter(move |&entry| scope.has(entry) && self.filters.iter().all(|filter| filter.admits(entry, scope)))
    }

    /// The matches, the best first, and the tier of the best.
    fn rank(&self, scope: Scope) -> (Vec<Hit>, Option<Tier>) {
        let (named, matches) = (resolve(&self.text, scope), self.words.look_up(false));
        let mut ranked = Vec::new();
        let mut unmatched = Vec::new();
        for entry in self.candidates(scope) {
            let key = entry.key();
            let exact = named.iter().position(|named| named.entry == entry);
            let found = match exact {
                Some(place) => Some((Tier::Name, -(place as i32), named[place].via)),
                None if names::equals_squashed(&key.name, &self.squashed) => {
                    Some((Tier::NameWithoutSeparators, key.prominence.into(), None))
                }
                None => matches
                    .score(entry)
                    .map(|(score, by_alias)| (Tier::Words, score, by_alias.then(|| self.alias_of(entry)).flatten())),
            };
            match found {
                Some((tier, score, via)) => ranked.push((tier, score, Hit { entry, via })),
                None => unmatched.push(entry),
            }
        }
        let typos = (ranked.is_empty() && self.squashed.len() >= 3).then(|| self.words.look_up(true));
        MATCHER.with_borrow_mut(|matcher| {
            for entry in unmatched {
                let found = typos
                    .as_ref()
                    .and_then(|typos| self.with_typo(entry, typos))
                    .or_else(|| self.fuzzy(entry.key(), matcher));
                ranked.extend(found.map(|(tier, score)| (tier, score, Hit { entry, via: None })));
            }
        });

        ranked.sort_by_cached_key(|&(tier, score, hit)| {
            Reverse((tier, hit.entry.key().kind == Kind::Instruction, score))
        });
        let best = ranked.first().map(|&(tier, ..)| tier);
        let is_term = |hit: &Hit| hit.entry.key().kind == Kind::Term;
        if let Some((Tier::Name, _, hit)) = ranked.first()
            && is_term(hit)
        {
            let better = ranked[1..]
                .iter()
                .take(GLOSSARY_PLACE)
                .take_while(|(tier, _, hit)| *tier >= Tier::Words && !is_term(hit))
                .count();
            ranked[..=better].rotate_left(1);
        }
        (ranked.into_iter().map(|(.., hit)| hit).collect(), best)
    }

    fn with_typo(&self, entry: EntryId, matches: &Matches) -> Option<(Tier, i32)> {
        let key = entry.key();
        let letters = key.name.bytes().filter(u8::is_ascii_alphanumeric);
        let near = letters.clone().count().abs_diff(self.squashed.len()) <= 1;
        if near && one_edit_apart(&letters.collect::<Vec<_>>(), self.squashed.as_bytes()) {
            // Swapped letters are the likeliest slip, and a name's words rank the rest.
            let sum = |text: &str| text.bytes().filter(u8::is_ascii_alphanumeric).map(u32::from).sum::<u32>();
            let swapped = sum(&key.name) == sum(&self.squashed);
            return Some((Tier::NameWithTypo, i32::from(key.prominence) + 100 * i32::from(swapped)));
        }
        matches.score(entry).map(|(score, _)| (Tier::WordsWithTypo, score))
    }

    fn fuzzy(&self, key: &SearchKey, matcher: &mut Matcher) -> Option<(Tier, i32)> {
        let score = self.pattern.score(Utf32Str::Ascii(key.name.as_bytes()), matcher)?;
        Some((Tier::Fuzzy, 4 * score as i32 + i32::from(key.prominence) - key.name.len() as i32))
    }

    fn alias_of(&self, entry: EntryId) -> Option<&'static str> {
        let entry = entry.get();
        let mut names =
            entry.aliases.iter().map(|alias| &alias.name).chain(entry.renames.iter().map(|other| &other.get().name));
        names.find(|name| self.words.all_start_words_of(name)).map(|name| name.as_str())
    }

    /// The bytes of a name that the query matches.
    pub fn highlights(&self, name: &str) -> Vec<usize> {
        let mut places = self.words.places_in(name);
        if places.is_empty() {
            let mut indices = Vec::new();
            MATCHER.with_borrow_mut(|matcher| {
                self.pattern.indices(Utf32Str::Ascii(name.as_bytes()), matcher, &mut indices)
            });
            places.extend(indices.into_iter().map(|index| index as usize));
        }
        places
    }
}

/// The indices of the texts that match a query fuzzily, the best first.
pub fn fuzzy_order<'a>(query: &str, texts: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Never, AtomKind::Fuzzy);
    let mut buffer = Vec::new();
    let mut scored: Vec<_> = MATCHER.with_borrow_mut(|matcher| {
        let score = |(index, text)| Some((Reverse(pattern.score(Utf32Str::new(text, &mut buffer), matcher)?), index));
        texts.enumerate().filter_map(score).collect()
    });
    scored.sort_unstable();
    scored.into_iter().map(|(_, index)| index).collect()
}
