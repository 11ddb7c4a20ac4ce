//! Finds entries and ranks them: exact names first, then tasks, whole words and their starts, typos, and last fuzzy matches.

mod filter;
mod gpu;
mod names;
mod question;
mod terms;
mod values;
mod words;

use crate::db::{Builtin, EntryId, Family, Guidance, Kind, Mention, Scope, SearchKey, TargetId, TargetSet, db};
use filter::Filter;
pub use names::{Named, mnemonic, resolve};
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
pub use question::Question;
use std::cell::RefCell;
use std::cmp::Reverse;
pub use values::{ValueNotation, WrittenValue, number_tokens};
use words::{Matches, QueryWords, one_edit_apart};

/// An example of each kind of query, for the help and the manual page.
pub const QUERY_FORMS: [(&str, &str); 13] = [
    ("add f32", "Words, in any order, of a name or of what it does"),
    ("popcount", "A concept, or another vendor's word for it"),
    ("mi300x f32 to bf16", "A GPU among the words; a direction"),
    ("ld.global.nc.f32", "A name with its modifiers, its suffix or its old spelling"),
    ("d7074001 00020081", "Machine code, as words or bytes, or pasted from any listing"),
    ("s_waitcnt 0xc07f", "A line of assembly, to see its bits or why it is refused"),
    ("0xc07f", "An immediate, as counters, a delay, a register or a swizzle"),
    ("status 0x12c41", "A register, a descriptor or a number format, or a pasted dump"),
    ("v# stride=16", "The value that these fields make"),
    ("format:vop3", "Only that format; also isa:, category:, reads: and writes:"),
    ("kind:register", "Also format, modifier, layout, directive, term, target, function"),
    ("diff:gfx942", "What differs from this tab to there; change:renamed narrows it"),
    ("__builtin_amdgcn_rcpf", "A builtin, an intrinsic, or a compiler's error about one"),
];

/// No name or concept is longer, and the cap keeps a huge query quick.
const LONGEST_QUERY: usize = 200;
/// The glossary does not take the first places from instructions, unless a term is typed with its underscores.
const GLOSSARY_PLACE: usize = 3;
/// For an instruction that the scope's latest generations have dropped.
const REMOVED: i32 = -30;
/// More than any two scores differ by.
const POINTS_A_GROUP: i32 = 1 << 24;

thread_local! {
    /// Slow to make, for its scratch memory.
    static MATCHER: RefCell<Matcher> = RefCell::new(Matcher::new(Config::DEFAULT));
}

/// How an entry matches, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Fuzzy,
    AllButOneWord,
    WordsWithTypo,
    NameWithTypo,
    Words,
    Task,
    NameWithoutSeparators,
    Name,
}

/// An entry that matches.
struct Ranked {
    /// The lowest comes first. One number sorts faster than the four that it holds.
    order: i64,
    entry: EntryId,
    tier: Tier,
    is_by_alias: bool,
}

impl Ranked {
    /// `current` has the targets of the latest generations.
    fn new(entry: EntryId, tier: Tier, score: i32, current: TargetSet) -> Self {
        let key = entry.key();
        let is_removed = tier != Tier::Name && !key.targets.is_empty() && !key.targets.overlaps(current);
        let goes_first = key.kind == Kind::Instruction || matches!(tier, Tier::Task | Tier::AllButOneWord);
        let group = tier as i32 * 2 + i32::from(goes_first);
        let points = group * POINTS_A_GROUP + score + i32::from(is_removed) * REMOVED;
        Self { order: (-i64::from(points) << u16::BITS) + entry.index() as i64, entry, tier, is_by_alias: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hit {
    pub entry: EntryId,
    /// The alias or the other generation's name that the query gave.
    pub via: Option<&'static str>,
}

pub struct Results {
    /// The scope that was asked for, or that of the GPU which the query names.
    pub scope: Scope,
    pub hits: Vec<Hit>,
    /// A better match that only targets outside the scope have.
    pub elsewhere: Option<EntryId>,
    /// What to use in place of that match.
    pub guidance: Option<Guidance>,
    /// Whether even the best hit lacks a word of the query.
    pub lacks_a_word: bool,
}

#[derive(Default)]
pub struct Query {
    filters: Vec<Filter>,
    gpu: Option<Scope>,
    /// Without the filters and the GPU. Of a line of assembly, the mnemonic alone.
    text: String,
    words: QueryWords,
    /// In lower case, letters and digits only.
    squashed: String,
    letters: u64,
    pattern: Pattern,
}

impl Query {
    pub fn new(query: &str) -> Self {
        let mention = Mention::find(query).filter(|mention| !mention.builtins.is_empty());
        let query = mention.as_ref().map_or(query, |mention| &mention.name);
        let query: String = query.trim().chars().take(LONGEST_QUERY).collect();
        let (filters, mut text): (Vec<_>, Vec<_>) =
            query.split_whitespace().partition(|word| Filter::parse(word).is_some());
        let gpu = gpu::take_gpu(&mut text);
        let text = text.join(" ");
        let text = names::mnemonic_of_line(&text).unwrap_or(&text).to_owned();
        let bare = Builtin::without_prefix(crate::amd::without_suffix(&text));
        Self {
            filters: filters.into_iter().filter_map(Filter::parse).collect(),
            gpu,
            words: QueryWords::new(bare),
            squashed: crate::db::words(bare).replace(' ', ""),
            letters: crate::db::letters(bare),
            pattern: Pattern::new(bare, CaseMatching::Ignore, Normalization::Never, AtomKind::Fuzzy),
            text,
        }
    }

    pub fn names_gpu(&self) -> bool {
        self.gpu.is_some()
    }

    /// An empty query gives the instructions in their own order.
    pub fn run(&self, asked: Scope) -> Results {
        let scope = self.gpu.map_or(asked, |gpu| asked.turned_to(gpu));
        let mut results = Results { scope, hits: Vec::new(), elsewhere: None, guidance: None, lacks_a_word: false };
        if self.text.is_empty() {
            let any_kind = self.filters.iter().any(Filter::chooses_kind);
            let listed = self.candidates(scope).filter(|entry| any_kind || entry.key().kind == Kind::Instruction);
            // A GPU's name alone asks for its page first.
            let chip = self.gpu.filter(|_| self.filters.is_empty()).and_then(Scope::only_chip).map(TargetId::page);
            results.hits.reserve(db().entries.len());
            results.hits.extend(chip.into_iter().chain(listed).map(|entry| Hit { entry, via: None }));
            return results;
        }
        let best;
        (results.hits, best) = self.rank(scope);
        let absent = self.absent_name(scope, &results.hits, best);
        results.elsewhere = absent.or_else(|| self.better_elsewhere(scope, best));
        // Words that merely fit one of the other vendor's instructions ask for no counterpart of it.
        results.guidance = results
            .elsewhere
            .and_then(|entry| Guidance::of(entry, &self.text, scope))
            .filter(|guidance| absent.is_some() || matches!(guidance, Guidance::Replacement(_)));

        if best == Some(Tier::AllButOneWord) {
            // What the words ask for is known, and so is what to use in its place.
            results.lacks_a_word = results.guidance.is_none();
            results.hits.retain(|_| results.lacks_a_word);
        }

        let advised = results.guidance.iter().filter(|_| absent.is_some()).flat_map(Guidance::entries);
        let admitted = |&entry: &EntryId| scope.has(entry) && self.filters.iter().all(|own| own.admits(entry, scope));
        for entry in advised.filter(admitted).collect::<Vec<_>>().into_iter().rev() {
            results.hits.retain(|hit| hit.entry != entry);
            results.hits.insert(0, Hit { entry, via: None });
        }
        results
    }

    /// The instruction that the query names, if the scope lacks it and has no better claim to that word.
    fn absent_name(&self, scope: Scope, hits: &[Hit], best: Option<Tier>) -> Option<EntryId> {
        if scope == Scope::default() {
            return None;
        }
        let entry = resolve(&self.text, Scope::default()).first()?.entry;
        if scope.has(entry) || entry.key().kind != Kind::Instruction {
            return None;
        }
        let Some(first) = hits.first().map(|hit| hit.entry) else { return Some(entry) };
        let is_meant = match best {
            // `shfl` is PTX's name, though SASS has `SHFL`.
            Some(Tier::Name) => {
                first.key().isa != entry.key().isa
                    && *entry.get().name == self.text
                    && entry.advice(scope.targets).is_some()
            }
            Some(Tier::NameWithoutSeparators) => false,
            // `add` and `ld` are names in PTX, but also the starts of words in AMD's.
            Some(Tier::Task | Tier::Words) if first.key().isa != entry.key().isa => {
                !self.words.all_start_words_of(&first.key().name) && !scope.targets.overlaps(*entry.key().targets)
            }
            _ => true,
        };
        is_meant.then_some(entry)
    }

    fn better_elsewhere(&self, scope: Scope, best: Option<Tier>) -> Option<EntryId> {
        if scope == Scope::default() || best >= Some(Tier::Words) {
            return None;
        }
        let (hits, best) = self.rank(Scope::default());
        hits.first().map(|hit| hit.entry).filter(|&entry| best >= Some(Tier::Words) && !scope.has(entry))
    }

    fn candidates(&self, scope: Scope) -> impl Iterator<Item = EntryId> {
        // The functions of the pseudocode would crowd out the instructions that they are named after.
        let wants_functions = self.text.contains('(') || self.filters.iter().any(Filter::chooses_kind);
        EntryId::all()
            .filter(move |&entry| wants_functions || entry.key().kind != Kind::Function)
            .filter(move |&entry| scope.has(entry) && self.filters.iter().all(|filter| filter.admits(entry, scope)))
    }

    /// The matches, the best first, and the tier of the best.
    fn rank(&self, scope: Scope) -> (Vec<Hit>, Option<Tier>) {
        let (named, matches) = (resolve(&self.text, scope), self.words.look_up(false));
        let (current, mut ranked) = (current_targets(scope), Vec::with_capacity(db().entries.len()));
        let mut unmatched = Vec::with_capacity(ranked.capacity());
        for entry in self.candidates(scope) {
            let key = entry.key();
            let found = match named.iter().position(|named| named.entry == entry) {
                Some(place) => Some((Tier::Name, -(place as i32), false)),
                None if self.is_near(key, 0) && letters_of(key).eq(self.squashed.bytes()) => {
                    Some((Tier::NameWithoutSeparators, key.prominence.into(), false))
                }
                None => matches.score_of_all(entry).map(|score| {
                    (if score.is_task { Tier::Task } else { Tier::Words }, score.points, score.is_by_alias)
                }),
            };
            match found {
                Some((tier, score, is_by_alias)) => {
                    ranked.push(Ranked { is_by_alias, ..Ranked::new(entry, tier, score, current) })
                }
                None => unmatched.push(entry),
            }
        }
        let typos = (ranked.is_empty() && self.squashed.len() >= 3).then(|| self.words.look_up(true));
        MATCHER.with_borrow_mut(|matcher| {
            for entry in unmatched {
                let found = typos
                    .as_ref()
                    .and_then(|typos| self.with_typo(entry, typos).or_else(|| self.in_part(entry, &matches)))
                    .or_else(|| self.fuzzy(entry.key(), matcher));
                if let Some((tier, score)) = found {
                    ranked.push(Ranked::new(entry, tier, score, current));
                }
            }
        });

        if ranked.iter().any(|one| one.tier > Tier::AllButOneWord) {
            ranked.retain(|one| one.tier != Tier::AllButOneWord);
        }

        ranked.sort_unstable_by_key(|one| one.order);
        let best = ranked.first().map(|one| one.tier);
        let is_term = |one: &Ranked| one.entry.key().kind == Kind::Term;
        if best == Some(Tier::Name) && is_term(&ranked[0]) && !self.text.contains('_') {
            let is_better = |one: &&Ranked| one.tier >= Tier::Words && !is_term(one);
            let better = ranked[1..].iter().take(GLOSSARY_PLACE).take_while(is_better).count();
            ranked[..=better].rotate_left(1);
        }
        let via = |&Ranked { entry, tier, is_by_alias, .. }: &Ranked| match tier {
            Tier::Name => named.iter().find(|named| named.entry == entry)?.via,
            _ => is_by_alias.then(|| self.alias_of(entry))?,
        };
        (ranked.iter().map(|one| Hit { entry: one.entry, via: via(one) }).collect(), best)
    }

    #[inline]
    fn with_typo(&self, entry: EntryId, matches: &Matches) -> Option<(Tier, i32)> {
        let key = entry.key();
        if self.is_near(key, 1) && one_edit_apart(&letters_of(key).collect::<Vec<_>>(), self.squashed.as_bytes()) {
            // Swapped letters are the likeliest slip, and a name's words rank the rest.
            let sum = |text: &str| text.bytes().filter(u8::is_ascii_alphanumeric).map(u32::from).sum::<u32>();
            let swapped = sum(&key.name) == sum(&self.squashed);
            return Some((Tier::NameWithTypo, i32::from(key.prominence) + 100 * i32::from(swapped)));
        }
        matches.score_of_all(entry).map(|score| (Tier::WordsWithTypo, score.points))
    }

    fn in_part(&self, entry: EntryId, matches: &Matches) -> Option<(Tier, i32)> {
        let is_prose = self.words.count() > 1 && self.text.contains(' ');
        is_prose.then(|| matches.score(entry, 1))?.map(|score| (Tier::AllButOneWord, score.points))
    }

    #[inline]
    fn fuzzy(&self, key: &SearchKey, matcher: &mut Matcher) -> Option<(Tier, i32)> {
        if self.lacking_letters(key) > 0 {
            return None;
        }
        let score = self.pattern.score(Utf32Str::Ascii(key.name.as_bytes()), matcher)?;
        Some((Tier::Fuzzy, 4 * score as i32 + i32::from(key.prominence) - key.name.len() as i32))
    }

    /// Whether so many edits could make a name of the query, by which letters they have and how many.
    fn is_near(&self, key: &SearchKey, edits: usize) -> bool {
        usize::from(key.letter_count).abs_diff(self.squashed.len()) <= edits
            && self.lacking_letters(key) as usize <= edits
    }

    /// How many of the query's letters a name has nowhere.
    fn lacking_letters(&self, key: &SearchKey) -> u32 {
        (self.letters & !key.letters.to_native()).count_ones()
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
        if places.is_empty() && !self.pattern.atoms.is_empty() {
            let mut indices = Vec::new();
            MATCHER.with_borrow_mut(|matcher| {
                self.pattern.indices(Utf32Str::Ascii(name.as_bytes()), matcher, &mut indices)
            });
            places.extend(indices.into_iter().map(|index| index as usize));
        }
        places
    }
}

fn letters_of(key: &SearchKey) -> impl Iterator<Item = u8> {
    key.name.bytes().filter(u8::is_ascii_alphanumeric)
}

/// The scope's targets among the last two published generations of each line that is still made, or else all of them.
fn current_targets(scope: Scope) -> TargetSet {
    if scope.generation().is_some() {
        return scope.targets;
    }
    let latest = |family: Family| {
        let published: Vec<_> = family.generations().filter(|generation| !generation.manual.is_empty()).collect();
        published.into_iter().rev().take(2).map(|generation| generation.targets)
    };
    let current =
        [Family::Cdna, Family::Rdna, Family::Sass].into_iter().flat_map(latest).collect::<TargetSet>() & scope.targets;
    if current.is_empty() { scope.targets } else { current }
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
