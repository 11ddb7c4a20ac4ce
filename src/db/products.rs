//! The target of a product, from a part of its name or from all that a driver prints.

use super::{Family, Scope, TargetId, TargetSet, UnknownArchitecture, words};

type ProductMatch = Option<Result<Scope, UnknownArchitecture>>;

/// The first words of products' names that people and drivers leave out.
const BRANDS: [&str; 5] = ["Radeon ", "Instinct ", "GeForce ", "Tesla ", "Quadro "];
const AMD_WORDS: [&str; 7] = ["amd", "ati", "radeon", "instinct", "firepro", "ryzen", "radv"];
const NVIDIA_WORDS: [&str; 6] = ["nvidia", "geforce", "tesla", "quadro", "rtx", "gtx"];

fn products() -> impl Iterator<Item = (TargetId, &'static str)> {
    TargetId::all().flat_map(|target| target.get().products.iter().map(move |product| (target, product.as_str())))
}

/// A product by the end of its name, such as `7900xtx`, or else by a part, such as `mi300`.
pub fn by_part(text: &str) -> ProductMatch {
    let wanted = squash(text);
    let model = wanted.trim_start_matches("amd").trim_start_matches("nvidia");
    let allowed = vendor_in(&words(text));
    let find = |fits: &dyn Fn(&str) -> bool| {
        let has_tail = |product: &str| {
            let product = words(product);
            product.match_indices(' ').any(|(start, _)| fits(&product[start..].replace(' ', "")))
        };
        decide(products().filter(|&(target, product)| allowed.contains(target) && has_tail(product)).collect())
    };
    let is_part = |tail: &str| {
        model.len() > 3 && tail.strip_prefix(model).is_some_and(|rest| !rest.starts_with(char::is_numeric))
    };
    // The chip `Vega 20` is also the end of another product's name.
    let whole = decide(products().filter(|(_, product)| product.eq_ignore_ascii_case(text)).collect());
    whole.or_else(|| find(&|tail| model.len() > 1 && tail == model)).or_else(|| find(&is_part))
}

/// A product by all of its name or by its last words, such as `7900xtx`. The letters after its number may be left out.
pub fn by_model(word: &str) -> Option<Scope> {
    const SHORTEST_NUMBER: usize = 4;
    let wanted = squash(word);
    let digits = wanted.bytes().filter(u8::is_ascii_digit).count();
    let is_distinct = digits > 0 && wanted.len() >= if digits == wanted.len() { SHORTEST_NUMBER } else { 3 };
    let is_called = |product: &str| {
        before_tail(product, &wanted).is_some_and(|start| {
            start.is_empty() || (start.ends_with(' ') && (is_distinct || (digits > 0 && BRANDS.contains(&start))))
        })
    };
    let is_numbered = |product: &str| is_called(product.trim_end_matches(|letter: char| !letter.is_ascii_digit()));
    let find = |fits: &dyn Fn(&str) -> bool| decide(products().filter(|(_, product)| fits(product)).collect());
    find(&is_called).or_else(|| is_distinct.then(|| find(&is_numbered))?)?.ok()
}

/// What comes before the end of a product's name that has these letters and digits.
fn before_tail<'a>(product: &'a str, squashed: &str) -> Option<&'a str> {
    let mut letters = product.bytes().enumerate().rev().filter(|(_, letter)| letter.is_ascii_alphanumeric());
    let mut start = None;
    for wanted in squashed.bytes().rev() {
        start = Some(letters.next().filter(|(_, letter)| letter.eq_ignore_ascii_case(&wanted))?.0);
    }
    Some(&product[..start?])
}

/// The longest product that whole words of the text spell, as in `NVIDIA A100-SXM4-80GB`.
pub fn within(text: &str) -> ProductMatch {
    const MAX_BYTES: usize = 256;
    if text.len() > MAX_BYTES {
        return None;
    }
    let spaced = words(&text.replace("(tm)", " ").replace("(r)", " "));
    let all: Vec<_> = spaced.split_whitespace().collect();
    // An `RTX 4000 SFF Ada` is not Turing's `RTX 4000`.
    let generation = Family::Sass.generations().find(|generation| all.contains(&generation.id.as_str()));
    let allowed = generation.map_or(vendor_in(&spaced), |generation| generation.targets);

    let mut found = Vec::new();
    for (target, product) in products().filter(|&(target, _)| allowed.contains(target)) {
        let model = BRANDS.iter().find_map(|brand| product.strip_prefix(brand));
        let spells = |name: &String| {
            // A `Radeon Vega 10` is not the chip `Vega 10`, nor an `RTX 3050 A` an `RTX 3050`.
            let may_start = |&start: &usize| model.is_some() || !matches!(all[..start], [.., "radeon" | "rx"]);
            let mut rests = (0..all.len()).filter(may_start).filter_map(|start| after(name, &all[start..]));
            rests.any(|rest| !rest.first().is_some_and(|word| word.len() == 1 && word.starts_with(char::is_alphabetic)))
        };
        let name = [Some(product), model].into_iter().flatten().map(squash).find(spells);
        found.extend(name.map(|name| (name.len(), (target, product))));
    }
    let longest = found.iter().map(|&(length, _)| length).max();
    let named = decide(found.into_iter().filter(|&(length, _)| Some(length) == longest).map(|(_, one)| one).collect());
    let is_nvidia = NVIDIA_WORDS.iter().any(|word| all.contains(word));
    named.or(generation.filter(|_| is_nvidia).map(|generation| Ok(generation.targets.into())))
}

/// The words that are left when the first ones spell a name.
fn after<'a>(mut name: &str, mut words: &'a [&'a str]) -> Option<&'a [&'a str]> {
    while !name.is_empty() {
        name = name.strip_prefix(words.split_off_first()?)?;
    }
    Some(words)
}

/// The targets of the vendor that some words name, since AMD's `A10` is not NVIDIA's. All, if they name none.
fn vendor_in(spaced: &str) -> TargetSet {
    let has_any = |names: &[&str]| spaced.split(' ').any(|word| names.contains(&word));
    match (has_any(&AMD_WORDS), has_any(&NVIDIA_WORDS)) {
        (true, false) => Scope::amd().targets,
        (false, true) => Family::Sass.targets(),
        _ => Family::All.targets(),
    }
}

fn decide(mut found: Vec<(TargetId, &str)>) -> ProductMatch {
    found.dedup_by_key(|&mut (target, _)| target);
    match found.as_slice() {
        [] => None,
        [(target, _)] => Some(Ok(Scope::chip(*target))),
        several => {
            let choices = several.iter().map(|(target, product)| format!("{product} ({})", target.name()));
            Some(Err(UnknownArchitecture::Ambiguous(choices.collect())))
        }
    }
}

/// The letters and digits of a name.
pub(super) fn squash(name: &str) -> String {
    words(name).replace(' ', "")
}
