//! Scores an entry by where the query's words occur in its name, keywords and summary.

use crate::db::{EntryId, Part, db, words};
use memchr::memmem::Finder;

/// Plain words, and what names and summaries say for them.
const SYNONYMS: [(&str, &str); 22] = [
    ("float", "f32"),
    ("fp32", "f32"),
    ("half", "f16"),
    ("fp16", "f16"),
    ("double", "f64"),
    ("fp64", "f64"),
    ("bfloat16", "bf16"),
    ("int", "i32"),
    ("uint", "u32"),
    ("int8", "i8"),
    ("multiply", "mul"),
    ("subtract", "sub"),
    ("compare", "cmp"),
    ("convert", "cvt"),
    ("move", "mov"),
    ("minimum", "min"),
    ("maximum", "max"),
    ("load", "read"),
    ("read", "load"),
    ("store", "write"),
    ("write", "store"),
    ("packed", "pk"),
];
/// They count only as part of a phrase.
const FILLERS: [&str; 9] = ["a", "an", "the", "to", "of", "in", "from", "with", "into"];

/// For each word of the query, where all of them together are one keyword.
const WHOLE_KEYWORD: i32 = 45;
const PHRASE: i32 = 15;
/// For each word of the name that the query lacks.
const EXTRA_NAME_WORD: i32 = -12;

#[derive(Default)]
pub struct QueryWords {
    words: Vec<String>,
    /// The whole query as typed, and with its synonyms put in.
    phrases: Vec<Phrase>,
}

struct Phrase {
    words: Vec<String>,
    keyword: Finder<'static>,
}

/// How a word occurs in an entry. Of several ways, the first counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    NameWord,
    OtherNameWord,
    NamePrefix,
    KeywordWord,
    SummaryWord,
    OtherNamePrefix,
    InsideName,
    TextPrefix,
    NameTypo,
    KeywordTypo,
    SummaryTypo,
    None,
}

impl Match {
    /// By [`Part`].
    const WHOLE: [Self; 4] = [Self::NameWord, Self::OtherNameWord, Self::KeywordWord, Self::SummaryWord];
    const PREFIX: [Self; 4] = [Self::NamePrefix, Self::OtherNamePrefix, Self::TextPrefix, Self::TextPrefix];
    const TYPO: [Self; 4] = [Self::NameTypo, Self::None, Self::KeywordTypo, Self::SummaryTypo];

    fn points(self) -> Option<i32> {
        Some(match self {
            Self::NameWord => 100,
            Self::OtherNameWord => 70,
            Self::NamePrefix | Self::NameTypo => 60,
            Self::KeywordWord => 45,
            Self::SummaryWord => 40,
            Self::OtherNamePrefix | Self::InsideName | Self::KeywordTypo => 25,
            Self::TextPrefix | Self::SummaryTypo => 20,
            Self::None => return None,
        })
    }
}

/// The query's words, looked up in the vocabulary.
pub struct Matches<'a> {
    query: &'a QueryWords,
    /// By word, and then by entry.
    best: Vec<Vec<Match>>,
}

fn synonym(word: &str) -> Option<&'static str> {
    SYNONYMS.iter().find(|(plain, _)| *plain == word).map(|(_, term)| *term)
}

impl Phrase {
    fn new(text: &str) -> Self {
        let keyword = Finder::new(&format!("|{text}|")).into_owned();
        Self { words: text.split_whitespace().map(String::from).collect(), keyword }
    }

    fn is_in(&self, text: &str) -> bool {
        let Some((first, others)) = self.words.split_first() else { return false };
        // Names and summaries are ASCII.
        let mut rest = text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        while rest.any(|word| word.eq_ignore_ascii_case(first.as_bytes())) {
            let mut next = rest.clone();
            if others.iter().all(|wanted| next.next().is_some_and(|word| word.eq_ignore_ascii_case(wanted.as_bytes())))
            {
                return true;
            }
        }
        false
    }
}

/// How one word occurs in each entry, but for inside a word of its name.
fn look_up(word: &str, allow_typo: bool) -> Vec<Match> {
    let vocabulary = &db().vocabulary;
    let starting = |start| {
        let first = vocabulary.partition_point(|known| known.text.as_str() < start);
        vocabulary[first..].iter().take_while(move |known| known.text.starts_with(start))
    };
    let own = starting(word).map(|known| (known, if known.text == word { Match::WHOLE } else { Match::PREFIX }));
    let synonym = synonym(word).and_then(|term| starting(term).next().filter(|known| known.text == term));
    let near = vocabulary.iter().take_while(|_| allow_typo && word.len() >= 3);
    let near = near.filter(|known| one_edit_apart(known.text.as_bytes(), word.as_bytes()));

    let mut best = vec![Match::None; db().entries.len()];
    let others = synonym.map(|known| (known, Match::WHOLE)).into_iter().chain(near.map(|known| (known, Match::TYPO)));
    for (known, matches) in own.chain(others) {
        // One letter starts a word of nearly every summary.
        for used in known.uses.iter().filter(|used| word.len() > 1 || matches!(used.1, Part::Name | Part::OtherName)) {
            let best = &mut best[used.0.index()];
            *best = matches[used.1 as usize].min(*best);
        }
    }
    best
}

impl Matches<'_> {
    /// `None` unless every word occurs. Also says whether one occurs only in another name of the entry.
    pub fn score(&self, entry: EntryId) -> Option<(i32, bool)> {
        let key = entry.key();
        let (mut total, mut in_name, mut by_alias) = (0, 0, false);
        for (word, best) in self.query.words.iter().zip(&self.best).rev() {
            let found = match best[entry.index()] {
                found if found > Match::InsideName && word.len() > 2 && key.name.contains(word) => Match::InsideName,
                found => found,
            };
            total += found.points()?;
            in_name +=
                i32::from(matches!(found, Match::NameWord | Match::NamePrefix | Match::InsideName | Match::NameTypo));
            by_alias |= matches!(found, Match::OtherNameWord | Match::OtherNamePrefix);
        }
        let count = self.best.len() as i32;
        let phrase = self.query.phrases.iter().map(|phrase| {
            match (in_name < count).then(|| phrase.keyword.find(key.keywords.as_bytes())).flatten() {
                // An author puts the keyword that fits best first.
                Some(place) => count * WHOLE_KEYWORD + if place == 0 { PHRASE } else { 0 },
                _ if count == 1 => 0,
                _ if phrase.is_in(&key.name) => count * PHRASE / 3,
                _ if phrase.is_in(&entry.get().summary) => count * PHRASE,
                _ => 0,
            }
        });
        let extra = (i32::from(key.name_words) - in_name).max(0) * EXTRA_NAME_WORD;
        let brevity = -(key.name.len() as i32 + i32::from(key.summary_length) / 8) / 4;
        (count > 0).then(|| (total + phrase.max().unwrap_or(0) + extra + i32::from(key.prominence) + brevity, by_alias))
    }
}

impl QueryWords {
    pub fn new(query: &str) -> Self {
        let typed = words(query);
        let all: Vec<_> = typed.split_whitespace().collect();
        let is_prose = query.contains(' ') && all.iter().any(|word| !FILLERS.contains(word));
        let types_put_in =
            all.iter().map(|word| synonym(word).filter(|term| term.ends_with(char::is_numeric)).unwrap_or(word));
        let mut phrases = vec![typed.clone(), words(&types_put_in.collect::<Vec<_>>().join(" "))];
        phrases.dedup();
        Self {
            words: all.iter().filter(|word| !is_prose || !FILLERS.contains(word)).map(|&word| word.into()).collect(),
            phrases: phrases.iter().map(|text| Phrase::new(text)).collect(),
        }
    }

    pub fn look_up(&self, allow_typo: bool) -> Matches<'_> {
        Matches { query: self, best: self.words.iter().map(|word| look_up(word, allow_typo)).collect() }
    }

    pub fn all_start_words_of(&self, name: &str) -> bool {
        let occurs = |word: &String| {
            let mut parts = name.split(|letter: char| !letter.is_alphanumeric());
            parts.any(|part| {
                part.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
                    || synonym(word) == Some(part)
            })
        };
        self.words.iter().all(occurs)
    }

    /// The bytes of a name that the words match, at the start of one of its words where they can.
    pub fn places_in(&self, name: &str) -> Vec<usize> {
        let name = name.to_ascii_lowercase();
        let places = self.words.iter().filter_map(|word| {
            let mut found = name.match_indices(word.as_str()).map(|(start, _)| start);
            let starts_word = |start: &usize| !name[..*start].ends_with(char::is_alphanumeric);
            let start = found.clone().find(starts_word).or_else(|| found.next())?;
            Some(start..start + word.len())
        });
        places.flatten().collect()
    }
}

/// Whether one letter is added, dropped or changed, or two neighbours are swapped.
pub fn one_edit_apart(first: &[u8], second: &[u8]) -> bool {
    if first.len().abs_diff(second.len()) > 1 {
        return false;
    }
    let start = first.iter().zip(second).take_while(|(left, right)| left == right).count();
    let (first, second) = (&first[start..], &second[start..]);
    let end = first.iter().rev().zip(second.iter().rev()).take_while(|(left, right)| left == right).count();
    match (&first[..first.len() - end], &second[..second.len() - end]) {
        ([] | [_], [] | [_]) => true,
        ([a, b], [c, d]) => a == d && b == c,
        _ => false,
    }
}
