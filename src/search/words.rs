//! Scores an entry by where the query's words occur in its name, keywords and summary.

use super::terms::{QueryTerm, goes_the_same_way, spelling, synonyms};
use crate::db::search::Task;
use crate::db::{EntryId, Part, db, words};
use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

/// For each word of the query, where all of them together are one keyword.
const WHOLE_KEYWORD: i32 = 45;
const PHRASE: i32 = 15;
/// For each word of the name that the query lacks.
const EXTRA_NAME_WORD: i32 = -12;
/// For a name whose family the query is, as `wgmma` is that of `wgmma.fence`.
const OWN_FAMILY: i32 = 60;
const SAME_WAY: i32 = 40;
const OTHER_WAY: i32 = -150;
/// For each entry that a task lists before this one.
const LATER_IN_TASK: i32 = -2;

#[derive(Default)]
pub struct QueryWords {
    terms: Vec<QueryTerm>,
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
    /// The word is one of a task's that the entry does.
    Task,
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
            Self::Task => 150,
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
    /// Where an entry stands in the list of its task.
    places: FxHashMap<EntryId, usize>,
}

/// How well an entry has the query's words.
pub struct WordScore {
    pub points: i32,
    /// Whether a word occurs only in another name of the entry.
    pub is_by_alias: bool,
    /// Whether all the words name tasks that it does.
    pub is_task: bool,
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
fn look_up(term: &QueryTerm, allow_typo: bool) -> Vec<Match> {
    let (word, vocabulary) = (term.word.as_str(), &db().vocabulary);
    let starting = |start| {
        let first = vocabulary.partition_point(|known| known.text.as_str() < start);
        vocabulary[first..].iter().take_while(move |known| known.text.starts_with(start))
    };
    let own = starting(word).map(|known| (known, if known.text == word { Match::WHOLE } else { Match::PREFIX }));
    let synonyms =
        term.others.iter().filter_map(|other| starting(other.as_str()).next().filter(|known| known.text == *other));
    let near = vocabulary.iter().take_while(|_| allow_typo && word.len() >= 3);
    let near = near.filter(|known| one_edit_apart(known.text.as_bytes(), word.as_bytes()));

    let mut best = vec![Match::None; db().entries.len()];
    let others = synonyms.map(|known| (known, Match::WHOLE)).chain(near.map(|known| (known, Match::TYPO)));
    for (known, matches) in own.chain(others) {
        // One letter starts a word of nearly every summary.
        for used in known.uses.iter().filter(|used| word.len() > 1 || matches!(used.1, Part::Name | Part::OtherName)) {
            let best = &mut best[used.0.index()];
            *best = matches[used.1 as usize].min(*best);
        }
    }
    best
}

/// As `str::contains`, which costs more to set up than a name takes to read.
fn has_inside(name: &str, word: &str) -> bool {
    let (name, word) = (name.as_bytes(), word.as_bytes());
    let starts = &name[..(name.len() + 1).saturating_sub(word.len())];
    memchr::memchr_iter(word[0], starts).any(|start| name[start..].starts_with(word))
}

impl Matches<'_> {
    /// `None` if it lacks a word, which for most entries is quick to see.
    #[inline]
    pub fn score_of_all(&self, entry: EntryId) -> Option<WordScore> {
        let may_have = |(term, best): (&QueryTerm, &Vec<Match>)| {
            best[entry.index()] != Match::None || term.may_be_inside(entry.key())
        };
        self.query.terms.iter().zip(&self.best).all(may_have).then(|| self.score(entry, 0))?
    }

    /// `None` if it lacks more than `spare` words.
    pub fn score(&self, entry: EntryId, mut spare: usize) -> Option<WordScore> {
        let (key, terms) = (entry.key(), &self.query.terms);
        let (mut points, mut in_name, mut in_task, mut is_by_alias) = (0, 0, 0, false);
        for (term, best) in terms.iter().zip(&self.best).rev() {
            let is_inside = || term.may_be_inside(key) && has_inside(&key.name, &term.word);
            let found = match best[entry.index()] {
                found if found > Match::InsideName && is_inside() => Match::InsideName,
                found => found,
            };
            match found.points() {
                Some(more) => points += more,
                None => spare = spare.checked_sub(1)?,
            }
            in_name +=
                i32::from(matches!(found, Match::NameWord | Match::NamePrefix | Match::InsideName | Match::NameTypo));
            in_task += usize::from(found == Match::Task);
            is_by_alias |= matches!(found, Match::OtherNameWord | Match::OtherNamePrefix);
        }
        if points == 0 {
            return None;
        }
        points += match self.places.get(&entry) {
            Some(&place) => place as i32 * LATER_IN_TASK,
            None => self.wording(entry, in_name) + i32::from(key.prominence),
        };
        let is_task = in_task == terms.len();
        if !is_task && terms.iter().any(|term| term.is_destination) {
            let way = goes_the_same_way(terms, &entry.get().summary);
            points += way.map_or(0, |is_same| if is_same { SAME_WAY } else { OTHER_WAY });
        }
        Some(WordScore { points, is_by_alias, is_task })
    }

    /// The points for having the words together, and few others. `in_name` of them are in its name.
    fn wording(&self, entry: EntryId, in_name: i32) -> i32 {
        let (key, count) = (entry.key(), self.best.len() as i32);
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
        // The first letter of `v_mfma` and `s_barrier` names a unit.
        let family = || key.name.as_bytes().split(|byte| matches!(byte, b'_' | b'.')).find(|word| word.len() > 1);
        let is_word = count == 1 && in_name == 1 && self.query.terms[0].word.len() > 1;
        let is_family = is_word && family() == Some(self.query.terms[0].word.as_bytes());
        let extra = (i32::from(key.name_words) - in_name).max(0) * EXTRA_NAME_WORD;
        let brevity = -(key.name.len() as i32 + i32::from(key.summary_length) / 8) / 4;
        phrase.max().unwrap_or(0) + i32::from(is_family) * OWN_FAMILY + extra + brevity
    }
}

impl QueryWords {
    pub fn new(query: &str) -> Self {
        let typed = words(query);
        let types_put_in = typed
            .split_whitespace()
            .map(|word| synonyms(word).find(|term| term.ends_with(char::is_numeric)).unwrap_or(word));
        let mut phrases = vec![typed.clone(), words(&types_put_in.collect::<Vec<_>>().join(" "))];
        phrases.dedup();
        Self { terms: QueryTerm::all_of(query), phrases: phrases.iter().map(|text| Phrase::new(text)).collect() }
    }

    pub fn count(&self) -> usize {
        self.terms.len()
    }

    pub fn look_up(&self, allow_typo: bool) -> Matches<'_> {
        let mut best: Vec<_> = self.terms.iter().map(|term| look_up(term, allow_typo)).collect();
        let mut tasks: Vec<_> =
            db().guides.tasks.iter().filter_map(|task| Some((task, spelling(task, &self.terms)?))).collect();
        // `atomic add f32` says more than `atomic add`, and `load to lds` more than `load lds`.
        let detail = |task: &Task| (task.words.len() + task.destination.len(), !task.destination.is_empty());
        let most = tasks.iter().map(|(task, _)| detail(task)).max();
        tasks.retain(|(task, _)| Some(detail(task)) == most);
        let mut places = FxHashMap::default();
        for (task, used) in tasks {
            for (place, &entry) in task.entries.iter().enumerate() {
                used.iter().for_each(|&term| best[term][entry.index()] = Match::Task);
                places.entry(entry).or_insert(place);
            }
        }
        Matches { query: self, best, places }
    }

    pub fn all_start_words_of(&self, name: &str) -> bool {
        let occurs = |term: &QueryTerm| {
            let mut parts = name.split(|letter: char| !letter.is_alphanumeric());
            parts.any(|part| {
                part.get(..term.word.len()).is_some_and(|start| start.eq_ignore_ascii_case(&term.word))
                    || term.means(part)
            })
        };
        self.terms.iter().all(occurs)
    }

    /// The bytes of a name that the words match, at the start of one of its words where they can.
    pub fn places_in(&self, name: &str) -> Vec<usize> {
        let (name, mut places) = (name.as_bytes(), Vec::new());
        for word in self.terms.iter().map(|term| term.word.as_bytes()) {
            let starts = 0..(name.len() + 1).saturating_sub(word.len());
            let mut found = starts.filter(|&start| name[start..][..word.len()].eq_ignore_ascii_case(word));
            let starts_word = |&start: &usize| !name[..start].last().is_some_and(u8::is_ascii_alphanumeric);
            if let Some(start) = found.clone().find(starts_word).or_else(|| found.next()) {
                places.extend(start..start + word.len());
            }
        }
        places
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
