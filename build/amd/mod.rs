//! Joins AMD's encodings with their layouts and signatures.

mod assembler;
mod index;
mod signatures;
mod symbols;

use crate::schema::TargetSet;
use crate::schema::amd::{Half, NewAmd, NewEncoding, NewField, NewForm, NewLayout, NewSpelling, NewTraits};
use crate::source::formats::{Formats, Layout};
use crate::source::targets::{Set, Targets, members};
use crate::source::{llvm_version, number, read_rows};
use anyhow::{Context, Result, ensure};
use signatures::Signatures;
use std::collections::HashMap;
use std::path::Path;

struct Builder<'a> {
    targets: &'a Targets,
    formats: Formats,
    signatures: Signatures,
    layouts: Vec<(Layout, Set)>,
    encodings: Vec<NewEncoding>,
    patterns: Vec<Pattern>,
}

/// A form, with the bits that it fixes.
struct Pattern {
    form: NewForm,
    mask: u128,
    value: u128,
    /// The bits of its first word that give its format and opcode.
    opcode_mask: u32,
}

pub fn read(data: &Path, targets: &Targets) -> Result<NewAmd> {
    let mut builder = Builder {
        targets,
        formats: Formats::read(data, targets)?,
        signatures: Signatures::read(&data.join("generated/amd/signatures.txt"))?,
        layouts: Vec::new(),
        encodings: Vec::new(),
        patterns: Vec::new(),
    };
    read_rows(&data.join("generated/amd/encodings.tsv"), |row| builder.add(row, ""))?;
    read_rows(&data.join("authored/amd/beyond-llvm.tsv"), |[name, layout, opcode, on, source]| {
        builder.add([name, layout, opcode, on, "", "", ""], source)
    })?;
    let modes =
        read_rows(&data.join("generated/amd/modes.tsv"), |[mode, on]| Ok((mode.to_owned(), targets.parse(on)?)))?;
    let mode = |name| modes.iter().find(|(mode, _)| mode == name).map(|(_, on)| (*on).into()).context("missing mode");

    let signatures = builder.signatures.resolved;
    let generations = targets.generations.iter().filter(|generation| generation.family != "nvidia");
    let indexes =
        generations.map(|generation| index::build(generation, &builder.patterns, &builder.encodings, &signatures));
    let layouts: Vec<_> = builder.layouts.into_iter().map(|(layout, on)| new_layout(layout, on)).collect();
    let mut amd = NewAmd {
        llvm: llvm_version(data)?,
        decode_indexes: indexes.collect::<Result<_>>()?,
        mnemonics: mnemonics(data, targets, &builder.encodings, &layouts)?,
        symbols: symbols::read(data, targets)?,
        rules: Vec::new(),
        equivalents: assembler::equivalents(data, targets)?,
        wave32: mode("wave32")?,
        true16: mode("true16")?,
        true16_by_default: mode("true16_by_default")?,
        encodings: builder.encodings,
        layouts,
        signatures,
    };
    assembler::add_rules(&mut amd, data, targets)?;
    Ok(amd)
}

impl Builder<'_> {
    /// Adds a row as one encoding for each layout that its targets have.
    fn add(&mut self, [name, layout_id, opcode, on, reads, writes, signatures]: [&str; 7], source: &str) -> Result<()> {
        let opcode = (opcode != "?").then(|| number(opcode)).transpose()?;
        for (layout, targets) in self.layouts_on(layout_id, self.targets.parse(on)?)? {
            let first = self.patterns.len();
            for id in signatures.split_whitespace() {
                let index = self.signatures.resolve(id, layout, &self.layouts[layout].0).context(id.to_owned())?;
                let signature = &self.signatures.resolved[usize::from(index)];
                let (mask, value) = identifying_bits(&self.layouts[layout].0, signature.half, opcode)?;
                self.patterns.push(Pattern {
                    form: NewForm { encoding: self.encodings.len().try_into()?, signature: index },
                    mask: signature.mask,
                    value: value | signature.value,
                    opcode_mask: mask as u32,
                });
            }
            let patterns = &self.patterns[first..];
            let (mask, value) = match patterns {
                [] => identifying_bits(&self.layouts[layout].0, None, opcode)?,
                _ => shared_bits(patterns),
            };
            // The program finds a form's value from its encoding and its signature.
            let own = |pattern: &Pattern| self.signatures.resolved[usize::from(pattern.form.signature)].value;
            ensure!(patterns.iter().all(|pattern| pattern.value == value | own(pattern)), "its opcode has two places");
            self.encodings.push(NewEncoding {
                name: name.into(),
                targets: targets.into(),
                opcode: opcode.map(u16::try_from).transpose()?,
                value,
                traits: NewTraits {
                    layout: layout.try_into()?,
                    mask,
                    reads: reads.into(),
                    writes: writes.into(),
                    source: source.into(),
                },
                forms: patterns.iter().map(|pattern| pattern.form).collect(),
            });
        }
        Ok(())
    }

    /// Splits targets by the layout that they give to `id`.
    fn layouts_on(&mut self, id: &str, targets: Set) -> Result<Vec<(usize, Set)>> {
        for target in members(targets) {
            if !self.layouts.iter().any(|(layout, on)| on >> target & 1 == 1 && layout.id == id) {
                let layout = self.formats.layout(id, target)?;
                match self.layouts.iter_mut().find(|(known, _)| *known == layout) {
                    Some((_, on)) => *on |= 1 << target,
                    None => self.layouts.push((layout, 1 << target)),
                }
            }
        }
        let layouts = self.layouts.iter().enumerate().filter(|(_, (layout, on))| on & targets != 0 && layout.id == id);
        Ok(layouts.map(|(index, (_, on))| (index, on & targets)).collect())
    }
}

/// The mask and the value of the bits that give the format and the opcode.
fn identifying_bits(layout: &Layout, half: Option<Half>, opcode: Option<u32>) -> Result<(u128, u128)> {
    let half = half.map_or("", <&str>::from);
    let format = layout.fields.iter().filter_map(|field| Some((field.bits.clone().collect(), field.value?)));
    let (mut mask, mut value) = (0, 0);
    for (positions, number) in format.chain(opcode.map(|opcode| (layout.opcode_bits(half), opcode))) {
        ensure!(number >> positions.len() == 0, "{number} does not fit its field");
        for (bit, position) in positions.into_iter().enumerate() {
            mask |= 1 << position;
            value |= u128::from(number >> bit & 1) << position;
        }
    }
    Ok((mask, value))
}

fn shared_bits(forms: &[Pattern]) -> (u128, u128) {
    let mask = forms.iter().fold(!0, |mask, form| mask & form.mask & !(form.value ^ forms[0].value));
    (mask, forms[0].value & mask)
}

fn new_layout(layout: Layout, targets: Set) -> NewLayout {
    let parts: Vec<_> = layout.id.split('+').filter_map(|part| part.split('.').next()).map(String::from).collect();
    NewLayout {
        // A literal does not make another format.
        format: parts.iter().take_while(|part| !part.starts_with("LITERAL")).cloned().collect::<Vec<_>>().join("+"),
        parts,
        targets: targets.into(),
        dwords: layout.size() / 32,
        fields: (layout.fields.into_iter())
            .map(|field| NewField {
                low: field.bits.start,
                width: field.bits.len() as u8,
                name: field.name,
                value: field.value,
            })
            .collect(),
    }
}

/// The order in which an assembler tries an instruction's encodings, and in which its page shows them.
pub fn preference(encoding: &NewEncoding, layouts: &[NewLayout]) -> (usize, u8) {
    let layout = &layouts[encoding.traits.layout as usize];
    let extension = layout.format.split_once('+').map_or("", |(_, extension)| extension);
    let rank = ["", "NSA", "SDWA", "DPP", "DPP16", "DPP8"].iter().position(|known| *known == extension);
    let long_with_extension = layout.format.starts_with("VOP3") && !extension.is_empty();
    (rank.unwrap_or(0) + if long_with_extension { 10 } else { 0 }, layout.dwords)
}

fn mnemonics(
    data: &Path,
    targets: &Targets,
    encodings: &[NewEncoding],
    layouts: &[NewLayout],
) -> Result<HashMap<String, Vec<NewSpelling>>> {
    let mut mnemonics: HashMap<String, Vec<NewSpelling>> = HashMap::new();
    for (encoding, index) in encodings.iter().zip(0..).filter(|(encoding, _)| !encoding.forms.is_empty()) {
        mnemonics.entry(encoding.name.clone()).or_default().push(NewSpelling {
            targets: encoding.targets,
            encoding: index,
            rules: Vec::new(),
        });
    }
    let real = mnemonics.clone();
    read_rows(&data.join("generated/amd/aliases.tsv"), |[alias, name, on, _]| {
        let on = TargetSet::from(targets.parse(on)?);
        let shared = real
            .get(name)
            .context("no such instruction")?
            .iter()
            .map(|real| NewSpelling { targets: real.targets & on, ..real.clone() });
        mnemonics.entry(alias.into()).or_default().extend(shared.filter(|spelling| !spelling.targets.is_empty()));
        Ok(())
    })?;
    for candidates in mnemonics.values_mut() {
        candidates.sort_by_key(|spelling| preference(&encodings[usize::from(spelling.encoding)], layouts));
    }
    Ok(mnemonics)
}
