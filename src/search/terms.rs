//! A query's words, with the other words that pages may use for each, and the tasks that they name.

use crate::db::search::Task;
use crate::db::{SearchKey, db, letters, words};

/// They count only as part of a phrase.
const FILLERS: [&str; 16] = [
    "a",
    "an",
    "the",
    "to",
    "of",
    "in",
    "from",
    "with",
    "into",
    "on",
    "for",
    "how",
    "do",
    "i",
    "instruction",
    "instructions",
];
/// A word that is still being typed names a task from this length on.
const SHORTEST_START: usize = 4;

pub struct QueryTerm {
    pub word: String,
    letters: u64,
    /// Its synonyms, and the word without an ending.
    pub others: Vec<String>,
    /// Whether it follows `to`, as `bf16` does in `f32 to bf16`.
    pub is_destination: bool,
}

impl QueryTerm {
    pub fn all_of(query: &str) -> Vec<Self> {
        let typed = words(&query.replace("->", " to ").replace('→', " to "));
        let all: Vec<_> = typed.split_whitespace().collect();
        let is_prose = query.contains([' ', '>', '→']) && all.iter().any(|word| !FILLERS.contains(word));
        let (mut terms, mut is_destination) = (Vec::<Self>::new(), false);
        for word in all {
            let follows_number = terms.last().is_some_and(|last| last.word.parse::<u8>().is_ok());
            if is_prose && (FILLERS.contains(&word) || (follows_number && matches!(word, "bit" | "bits"))) {
                is_destination = leads_to_destination(word).unwrap_or(is_destination) && !terms.is_empty();
            } else {
                terms.push(Self::new(word, is_destination));
            }
        }
        terms
    }

    fn new(word: &str, is_destination: bool) -> Self {
        let stem = |ending| word.strip_suffix(ending).filter(|stem| stem.len() >= 3 && !stem.ends_with('s'));
        let mut others: Vec<_> = ["s", "ing"].into_iter().filter_map(stem).map(String::from).collect();
        others.extend(stem("ing").map(|stem| format!("{stem}e")));
        let known: Vec<_> = others.iter().map(String::as_str).chain([word]).flat_map(synonyms).collect();
        others.extend(known.into_iter().map(String::from));
        Self { word: word.into(), letters: letters(word), others, is_destination }
    }

    /// Whether it is long enough to count inside a word of a name, and the name has its letters.
    pub fn may_be_inside(&self, key: &SearchKey) -> bool {
        self.word.len() > 2 && self.letters & !key.letters.to_native() == 0
    }

    pub fn means(&self, word: &str) -> bool {
        [&self.word].into_iter().chain(&self.others).any(|own| own.eq_ignore_ascii_case(word))
    }
}

pub fn synonyms(word: &str) -> impl Iterator<Item = &'static str> {
    let all = &db().guides.synonyms;
    let first = all.partition_point(|pair| pair.0.as_str() < word);
    all[first..].iter().take_while(move |pair| pair.0 == word).map(|pair| pair.1.as_str())
}

/// Whether what follows a preposition is a destination or a source. `None` for any other word.
fn leads_to_destination(word: &str) -> Option<bool> {
    match word {
        "to" | "into" => Some(true),
        "from" => Some(false),
        _ => None,
    }
}

/// Whether a summary, such as `Convert f32 to bf16`, goes the way of the terms or against it. `None` if it does not say.
pub fn goes_the_same_way(terms: &[QueryTerm], summary: &str) -> Option<bool> {
    let (mut is_destination, mut agreements) = (false, [None; 2]);
    for word in summary.split(|letter: char| !letter.is_ascii_alphanumeric()) {
        is_destination = leads_to_destination(word).unwrap_or(is_destination);
        for term in terms.iter().filter(|term| term.means(word)) {
            *agreements[usize::from(term.is_destination)].get_or_insert(false) |= term.is_destination == is_destination;
        }
    }
    match agreements {
        [None | Some(true), Some(true)] => Some(true),
        [Some(false), _] | [None, Some(false)] if is_destination => Some(false),
        _ => None,
    }
}

/// The indices of the terms that spell a task, if they do.
pub fn spelling(task: &Task, terms: &[QueryTerm]) -> Option<Vec<usize>> {
    let is_directed = !task.destination.is_empty();
    let wanted = task.words.iter().map(|word| (word, false)).chain(task.destination.iter().map(|word| (word, true)));
    let mut used = Vec::new();
    for (word, is_destination) in wanted {
        let fits = |&index: &usize| {
            let term = &terms[index];
            let is_start = index > 0
                && index + 1 == terms.len()
                && term.word.len() >= SHORTEST_START
                && word.starts_with(&term.word);
            (term.means(word) || is_start) && (!is_directed || term.is_destination == is_destination)
        };
        let index = (0..terms.len()).filter(|index| !used.contains(index)).find(fits)?;
        used.push(index);
    }
    Some(used)
}
