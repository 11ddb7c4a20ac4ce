//! An entry's encodings, each with its example.

use super::generating::FormObject;
use super::{FieldObject, bytes, fields, names};
use crate::db::{self, EntryId, TargetSet};
use crate::page::Context;
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct EncodingObject {
    targets: Vec<&'static str>,
    format: &'static str,
    size: u32,
    opcode: Option<u32>,
    mask: String,
    r#match: String,
    fields: Vec<FieldObject>,
    /// `null` for an instruction that LLVM lacks.
    example: Option<ExampleObject>,
    /// Who lists an instruction that LLVM lacks; for SASS, the evidence.
    #[serde(skip_serializing_if = "str::is_empty")]
    source: &'static str,
}

#[derive(Serialize, PartialEq)]
struct ExampleObject {
    text: String,
    bytes: String,
    /// AMD's modes in which the text means these bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    wave: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    true16: Option<bool>,
    #[serde(flatten)]
    form: FormObject,
}

impl EncodingObject {
    /// One for each example that the targets have: their default modes can give the same bits another text.
    pub(super) fn all(encoding: &'static db::Encoding, targets: TargetSet, context: Context) -> Vec<Self> {
        let examples = TargetSet::group(targets.by_generation().map(|(_, share)| {
            let example = share.representative().and_then(|target| encoding.example(target, context.options));
            (
                example.map(|example| ExampleObject {
                    text: example.text(),
                    bytes: bytes(example.words()),
                    wave: Some(example.dialect.wave as u8),
                    true16: Some(example.dialect.true16),
                    form: FormObject::of_amd(encoding, &example),
                }),
                share,
            )
        }));
        let layout = encoding.layout();
        let with_example = |(example, targets)| {
            let [mask, r#match] = encoding.mask_and_match();
            let field = |field: &'static db::Field| FieldObject {
                name: &field.name,
                hi: (field.low + field.width - 1).into(),
                lo: field.low.into(),
            };
            Self {
                targets: names(targets),
                format: &layout.format,
                size: 32 * u32::from(layout.dwords),
                opcode: encoding.opcode.as_ref().map(|opcode| opcode.to_native().into()),
                mask,
                r#match,
                fields: layout.fields.iter().map(field).collect(),
                example,
                source: &encoding.traits.source,
            }
        };
        examples.into_iter().map(with_example).collect()
    }

    pub(super) fn of_sass(
        id: EntryId,
        family: &'static db::sass::SassFamily,
        form: &'static db::sass::SassForm,
        targets: TargetSet,
    ) -> Self {
        let example = family.example(form);
        let text = example.text();
        let [mask, r#match] = form.mask_and_match(family);
        Self {
            targets: names(*form.targets & targets),
            format: family.format(),
            size: family.size.into(),
            opcode: Some(form.opcode.to_native().into()),
            mask,
            r#match,
            fields: fields(example.fields()).into_iter().map(|field| field.field).collect(),
            example: Some(ExampleObject {
                bytes: bytes(&example.words()),
                wave: None,
                true16: None,
                form: FormObject::of_sass(id, &text),
                text,
            }),
            source: if form.grammar().seen.is_empty() { "nvdisasm" } else { "observed" },
        }
    }
}
