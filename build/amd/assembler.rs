//! Reads the assembler's rules, and gives each to the spellings that it concerns.

use crate::schema::TargetSet;
use crate::schema::amd::{NewAmd, NewSpelling};
use crate::schema::assembler::{NewEquivalent, NewSyntaxRule, RuleKind};
use crate::source::targets::Targets;
use crate::source::{matches, number, read_rows};
use anyhow::{Result, ensure};
use std::path::Path;

pub fn add_rules(amd: &mut NewAmd, data: &Path, targets: &Targets) -> Result<()> {
    let NewAmd { mnemonics, encodings, layouts, signatures, rules, .. } = amd;
    read_rows(&data.join("authored/amd/rules.tsv"), |[names, formats, on, rule, subjects, reason]| {
        let (kind, argument) = rule.split_once(' ').unwrap_or((rule, "0"));
        let rule = NewSyntaxRule {
            kind: kind.parse()?,
            number: number(argument)?,
            targets: targets.parse(on)?.into(),
            subjects: words(subjects),
            reason: reason.into(),
        };
        let names_operands = !rule.subjects.is_empty() && !matches!(rule.kind, RuleKind::Ignores | RuleKind::Drops);
        let concerns = |written: &str, spelling: &NewSpelling| {
            let encoding = &encodings[usize::from(spelling.encoding)];
            let mut operands = encoding.forms.iter().flat_map(|form| &signatures[usize::from(form.signature)].operands);
            spelling.targets.overlaps(rule.targets)
                && selects(names, [written, &encoding.name])
                && selects(formats, [&layouts[usize::from(encoding.traits.layout)].format])
                && (!names_operands || operands.any(|operand| rule.subjects.contains(&operand.name)))
        };
        let mut reached = TargetSet::default();
        for (written, spellings) in mnemonics.iter_mut() {
            for spelling in spellings.iter_mut().filter(|spelling| concerns(written, spelling)) {
                spelling.rules.push(rules.len().try_into()?);
                reached = reached | spelling.targets;
            }
        }
        ensure!(!reached.is_empty(), "it concerns no instruction");
        rules.push(rule);
        Ok(())
    })?;
    Ok(())
}

/// Whether some name fits a pattern, and none fits a pattern that starts with `!`.
fn selects<const COUNT: usize>(patterns: &str, names: [&str; COUNT]) -> bool {
    let fits = |pattern: &str| names.iter().any(|name| matches(pattern, name));
    patterns.split(' ').any(fits) && !patterns.split(' ').filter_map(|pattern| pattern.strip_prefix('!')).any(fits)
}

pub fn equivalents(data: &Path, targets: &Targets) -> Result<Vec<NewEquivalent>> {
    read_rows(&data.join("authored/amd/equivalents.tsv"), |[written, on, instead, note]| {
        let targets = targets.parse(on)?.into();
        Ok(NewEquivalent { words: words(written), targets, instead: words(instead), note: note.into() })
    })
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}
