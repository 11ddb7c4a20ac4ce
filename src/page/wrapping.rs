//! Breaks styled text into lines.

use super::{Span, Spans};
use std::borrow::Cow;

pub(super) fn width_of(spans: &[Span]) -> usize {
    spans.iter().map(|span| span.width()).sum()
}

pub(super) fn wrap(spans: &[Span], width: usize) -> Vec<Spans> {
    if width_of(spans) <= width {
        return vec![spans.to_vec()];
    }
    let text = spans.iter().map(|span| &*span.text).collect::<Vec<_>>().concat();
    breaks(&text, width).into_iter().map(|bytes| slice(spans, bytes)).collect()
}

/// The bytes of each line. It breaks at spaces, and inside a word only if that is longer than a line.
pub fn breaks(text: &str, width: usize) -> Vec<std::ops::Range<usize>> {
    // Any one character has to fit.
    let width = width.max(2);
    let mut lines = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let mut columns = 0;
        let overflows = |&(_, character): &(usize, char)| {
            columns += unicode_width::UnicodeWidthChar::width(character).unwrap_or(0);
            columns > width
        };
        let limit = match text.as_bytes().get(start..=start + width) {
            Some(line) if line.is_ascii() => Some((width, line[width].into())),
            _ => text[start..].char_indices().find(overflows),
        };
        let end = match limit {
            None => text.len(),
            Some((limit, ' ')) => start + limit,
            Some((limit, _)) => {
                let line = &text[start..start + limit];
                start + line.rfind(' ').filter(|&space| !line[..space].trim_start().is_empty()).unwrap_or(limit)
            }
        };
        lines.push(start..end);
        start = text.len() - text[end..].trim_start_matches(' ').len();
    }
    lines
}

/// The spans that cover some bytes of their joined text.
pub fn slice(spans: &[Span], bytes: std::ops::Range<usize>) -> Spans {
    let mut offset = 0;
    let part = |span: &Span| {
        let start = offset;
        offset += span.text.len();
        let (from, to) = (bytes.start.max(start) - start, bytes.end.min(offset).saturating_sub(start));
        let text = match &span.text {
            _ if from >= to => return None,
            Cow::Borrowed(text) => Cow::Borrowed(&text[from..to]),
            Cow::Owned(text) => Cow::Owned(text[from..to].to_owned()),
        };
        Some(Span { text, ..*span })
    };
    spans.iter().filter_map(part).collect()
}
