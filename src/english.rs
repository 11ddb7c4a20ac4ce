//! Puts words together.

/// Such as `a, b or c`, where `last_joint` is ` or `.
pub fn listed(items: &[impl AsRef<str>], last_joint: &str) -> String {
    let items: Vec<_> = items.iter().map(AsRef::as_ref).collect();
    match &items[..] {
        [most @ .., last] if !most.is_empty() => [&most.join(", "), last_joint, last].concat(),
        _ => items.concat(),
    }
}
