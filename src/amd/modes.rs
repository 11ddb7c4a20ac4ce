//! A file seldom says its wave size, and never whether it is in true16 syntax, so each possibility is tried.

use super::{Dialect, Encoded, Invalid, Options, Refusal, Wave};
use crate::db::{Resource, TargetId};
use std::sync::OnceLock;

/// The dialects of a target that the options leave open, its default first. There is always one.
pub fn dialects(target: TargetId, options: Options) -> impl Iterator<Item = Dialect> + Clone {
    static ALL: [OnceLock<(Vec<Dialect>, bool)>; 128] = [const { OnceLock::new() }; 128];
    let (all, has_only_wave32) = ALL[usize::from(target.0)].get_or_init(|| {
        let default = Dialect::new(target, Options::default());
        let mut all = Vec::new();
        for (wave, true16) in
            [default.wave, Wave::W64].into_iter().flat_map(|wave| [(wave, default.true16), (wave, !default.true16)])
        {
            let dialect = Dialect::new(target, Options { wave: Some(wave), true16: Some(true16) });
            all.extend(Some(dialect).filter(|dialect| !all.contains(dialect)));
        }
        (all, target.limit(Resource::Lanes) == Some(32))
    });
    // An option that the target cannot honour has no effect.
    let wave = options.wave.filter(|&wave| all.iter().any(|dialect| dialect.wave == wave));
    // LLVM reads and writes wave64 code even for a chip that cannot run it, but only when asked to.
    let wave = wave.or(has_only_wave32.then_some(Wave::W32));
    let true16 = options.true16.filter(|&true16| all.iter().any(|dialect| dialect.true16 == true16));
    let suits = move |dialect: &Dialect| {
        wave.is_none_or(|wave| wave == dialect.wave) && true16.is_none_or(|on| on == dialect.true16)
    };
    all.iter().copied().filter(suits)
}

/// Decodes in the first dialect that takes the words, and appends the text. If none does, the first says why.
#[inline]
pub fn decode_in(
    mut dialects: impl Iterator<Item = Dialect>,
    code: &[u32],
    text: &mut String,
) -> Result<Encoded, Invalid> {
    let first = dialects.next().expect("each target has a dialect").decode_into(code, text);
    match first {
        Err(invalid) if invalid.has_known_opcode() => {
            dialects.find_map(|dialect| dialect.decode_into(code, text).ok()).ok_or(invalid)
        }
        result => result,
    }
}

/// Reads a line in the first dialect that takes it. If none does, the one that got the farthest says why.
pub fn first_taking<T>(
    dialects: impl Iterator<Item = Dialect>,
    read: impl Fn(&Dialect) -> Result<T, Refusal>,
) -> Result<T, (Dialect, Refusal)> {
    let mut farthest: Option<(Dialect, Refusal)> = None;
    for dialect in dialects {
        match read(&dialect) {
            Ok(taken) => return Ok(taken),
            Err(refusal) if farthest.as_ref().is_none_or(|(_, best)| refusal.place.start > best.place.start) => {
                farthest = Some((dialect, refusal));
            }
            Err(_) => {}
        }
    }
    Err(farthest.expect("each target has a dialect"))
}

/// The default wave size of a target, if the options leave another one open.
pub fn default_of_two_waves(target: TargetId, options: Options) -> Option<Wave> {
    let mut waves = dialects(target, options).map(|dialect| dialect.wave);
    let first = waves.next()?;
    waves.any(|wave| wave != first).then_some(first)
}
