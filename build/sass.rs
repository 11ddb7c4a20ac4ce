//! Reads the SASS encodings.

use crate::schema::TargetSet;
use crate::schema::sass::{
    Guard, Hole, NewSamples, NewSassExample, NewSassFamily, NewSassField, NewSassForm, NewSassText, NewTemplate,
};
use crate::source::read_rows;
use crate::source::sass::{Family, Field};
use crate::source::targets::Targets;
use anyhow::{Context, Result, ensure};
use std::path::Path;

pub fn read(data: &Path, targets: &Targets) -> Result<(Vec<NewSassFamily>, Vec<NewSamples>)> {
    let families = Family::read(data, targets)?;
    let available = crate::nvidia::sass(data, targets)?;
    let mut forms: Vec<Vec<NewSassForm>> = families.iter().map(|_| Vec::new()).collect();
    let mut samples = Vec::new();
    let hex = |digits: &str| u128::from_str_radix(digits, 16);

    read_rows(&data.join("generated/sass/forms.tsv"), |row| {
        let [name, family, mask, value, guard, seen, common, address, bits, text] = row;
        let index = Family::named(&families, family)?[0];
        let on = available.get(name).context("sass.tsv lacks the opcode")?.0 & families[index].targets.into();
        for chip in seen.split_whitespace() {
            // Some opcodes need the chip's `a` target.
            let has = |name: &str| targets.parse(name).is_ok_and(|set| on.overlaps(set.into()));
            ensure!(has(chip) || has(&format!("{chip}a")), "{name} is seen on {chip}, for which sass.tsv lacks it");
        }
        let seen = TargetSet::from(targets.parse(seen)?);
        let common = common.split_terminator(", ").map(|operand| Ok(parse_text(operand, &families[index])?.0));
        let example = || {
            Ok::<_, anyhow::Error>(NewSassExample {
                address: hex(address)? as u64,
                bits: hex(bits)?,
                text: text.into(),
            })
        };
        let form = NewSassForm {
            name: name.into(),
            mask: hex(mask)?,
            value: hex(value)?,
            guard: guard.parse()?,
            targets: on,
            seen,
            samples: samples.len().try_into()?,
        };
        samples.push(NewSamples {
            common: common.collect::<Result<_>>()?,
            templates: Vec::new(),
            example: (!text.is_empty()).then(example).transpose()?,
        });
        let clashes = |other: &NewSassForm| other.value == form.value && other.targets.overlaps(on);
        ensure!(!forms[index].iter().any(clashes), "another opcode has the bits of {name}");
        forms[index].push(form);
        Ok(())
    })?;

    read_rows(&data.join("generated/sass/templates.tsv"), |[text, bits, on]| {
        let (value, (name, rest)) = (hex(bits)?, text.split_at(text.find(['.', ' ']).unwrap_or(text.len())));
        for index in Family::named(&families, on)? {
            let is_its = |form: &&NewSassForm| form.name == name && value & form.mask == form.value;
            let form = forms[index].iter().find(is_its).context("no form has these bits")?;
            let (text, holes) = parse_text(rest, &families[index])?;
            let mask = !holes & !families[index].outside_templates(form.guard != Guard::None);
            ensure!(value & !mask == 0 && mask & form.mask == form.mask, "a bit has two uses");
            samples[usize::from(form.samples)].templates.push(NewTemplate { mask, value, text });
        }
        Ok(())
    })?;

    samples.iter_mut().for_each(|samples| samples.templates.sort_by_key(|template| template.mask.count_zeros()));
    let pack = |(family, mut forms): (&Family, Vec<NewSassForm>)| {
        forms.retain(|form| !form.targets.is_empty());
        forms.sort_by_key(|form| (form.mask.count_zeros(), form.value));
        let fields = family.fields.iter().map(field).collect::<Result<_>>()?;
        Ok(NewSassFamily {
            targets: family.targets.into(),
            size: family.size,
            guard_low: family.guard_low(),
            fields,
            forms,
        })
    };
    Ok((families.iter().zip(forms).map(pack).collect::<Result<_>>()?, samples))
}

fn field(field: &Field) -> Result<NewSassField> {
    let Field { name, runs, shift, is_published, meaning, .. } = field.clone();
    let syntax = field.syntax.parse().with_context(|| format!("{name} has an unknown syntax"))?;
    Ok(NewSassField { name, syntax, runs, shift, is_published, meaning })
}

/// Also gives the bits of its `<fields>`.
fn parse_text(text: &str, family: &Family) -> Result<(NewSassText, u128)> {
    let mut pieces = text.split('<');
    let (mut literal, mut holes, mut bits) = (pieces.next().unwrap_or_default().to_owned(), Vec::new(), 0);
    for piece in pieces {
        let (name, rest) = piece.split_once('>').context("a < is not closed")?;
        let index = family.fields.iter().position(|field| field.name == name).context("unknown field")?;
        let syntax = family.fields[index].syntax.as_str();
        let is_address = literal.rfind('[') > literal.rfind(']') && matches!(syntax, "register" | "uniform");
        let refuses_null = is_address || syntax.ends_with("predicate");
        holes.push(Hole { offset: literal.len().try_into()?, field: index.try_into()?, refuses_null });
        bits |= family.fields[index].mask();
        literal += rest;
    }
    Ok((NewSassText { literal, holes }, bits))
}
