//! How the values and the remarks of a run are written.

use super::span::sentence;
use super::{Block, Role, Span, Spans, TableRow, plain, prose};
use crate::db::data_type::TypeKind;
use crate::eval::{ByteSource, Datum, Exactness, RunRemark};

/// A value's bits, and what its type reads in them.
pub(super) fn typed(value: &Datum) -> TableRow {
    let hex = value.hex().unwrap_or_default();
    let of_type = value.data_type().map(|own| Span::new(format!(" {own}"), Role::Comment));
    let reading: Spans = [Span::plain(value.to_string())].into_iter().chain(of_type).collect();
    match value.data_type() {
        // So many digits would leave no room beside them.
        Some(own) if own.bits() > 64 && own.count == 1 => vec![Spans::new(), plain(hex)],
        Some(own) if own.bits() > 64 => vec![Spans::new(), [reading, plain(format!(" {hex}"))].concat()],
        _ => vec![vec![Span::new(hex, Role::Number)], reading],
    }
}

/// A value in few columns. Large plain bits are more telling in hex.
pub(super) fn cell(value: &Datum, is_hex: bool) -> String {
    let is_raw = value.data_type().is_some_and(|own| own.kind == TypeKind::Raw);
    let is_small = || value.bits().is_ok_and(|bits| u16::try_from(bits).is_ok());
    let wants_hex = is_hex || (is_raw && !is_small());
    match wants_hex.then(|| value.hex()).flatten() {
        Some(hex) if is_hex => hex[2..].into(),
        Some(hex) => hex,
        None => {
            let mut text = value.to_string();
            text.truncate(text.strip_suffix(".0").unwrap_or(&text).len());
            text
        }
    }
}

pub(super) fn remark(remark: RunRemark) -> Block {
    let text = prose(&format!("{}.", remark.text));
    Block::Paragraph(match remark.exactness {
        Exactness::Exact => [plain("Note: "), text].concat(),
        other => {
            let word = sentence(other.into()).replace('.', ": ");
            [vec![Span::new(word, Role::Warning)], text].concat()
        }
    })
}

pub(super) fn byte_table(map: &[ByteSource]) -> Block {
    let row = |(place, source): (usize, &ByteSource)| {
        let source = match source {
            ByteSource::Byte(name, byte) => format!("byte {byte} of {name}"),
            ByteSource::Sign(name, byte) => format!("the sign of byte {byte} of {name}, in every bit"),
            ByteSource::Constant(value) => format!("{value:#04x}"),
        };
        vec![plain(format!("byte {place} is")), plain(source)]
    };
    Block::Table(map.iter().enumerate().map(row).collect())
}

/// Plain bits are in hex.
pub(super) fn cell_of_type(value: &Datum) -> String {
    match value.data_type().filter(|own| own.kind == TypeKind::Raw && own.bits() > 1) {
        Some(_) => format!("{:#x}", value.to_u64()),
        None => value.to_string(),
    }
}
