//! Reads the notation of a syntax.

use super::super::opcode::{is_placeholder, type_bits};
use super::{
    Allowance, FormGroup, ModifierSlot, NumberSet, OperandKeyword, OperandOption, OperandRule, PtxGrammar, PtxTerm,
    Restriction, SyntaxClause, SyntaxForm, SyntaxWords, TermKind, ValueRule,
};

type NotationResult<T> = Result<T, String>;

/// Each with whether it excludes its object, and whether it also holds the other way round.
const VERBS: [(&str, bool, bool); 6] = [
    (" needs ", false, false),
    (" need ", false, false),
    (" excludes ", true, false),
    (" exclude ", true, false),
    (" goes with ", false, true),
    (" go with ", false, true),
];

/// The statements of each paragraph, each joined with the indented lines that continue it.
pub fn paragraphs(syntax: &str) -> Vec<Vec<String>> {
    let statements = |paragraph: &str| {
        let mut all: Vec<String> = Vec::new();
        for line in paragraph.lines() {
            let goes_on_with_opcode = line.trim_start().trim_start_matches('{').starts_with('.');
            match all.last_mut().filter(|_| line.starts_with(' ')) {
                Some(open) if goes_on_with_opcode && !open.contains(' ') => *open += line.trim(),
                Some(open) => *open += &format!(" {}", line.trim()),
                None => all.push(line.into()),
            }
        }
        all
    };
    syntax.split("\n\n").map(statements).collect()
}

/// A text with each choice of its optional parts, the fullest first. Other braces enclose a vector.
fn written_out(text: &str) -> Vec<String> {
    let is_optional = |&(at, _): &(usize, &str)| text[at + 1..].starts_with([',', '|', '!', '-', '.', ':']);
    let Some((start, _)) = text.match_indices('{').find(is_optional) else { return vec![text.into()] };
    let end = start + closing(&text[start..]);
    let (before, inside, after) = (&text[..start], &text[start + 1..end], text.get(end + 1..).unwrap_or_default());
    [written_out(&[before, inside, after].concat()), written_out(&[before, after].concat())].concat()
}

/// The place of the brace that closes the one with which a text starts.
pub fn closing(text: &str) -> usize {
    let mut depth = 0;
    let is_last = |letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        depth == 0
    };
    text.find(is_last).unwrap_or(text.len())
}

impl PtxGrammar {
    /// The amendments add their forms, and their other paragraphs go before all that the syntax says. One that starts
    /// with `for:` holds only for the instructions that it names.
    pub fn parse(name: &str, syntax: &str, amendments: &[&str]) -> NotationResult<Self> {
        let is_form = |statement: &String| statement.ends_with(';');
        let applies = |paragraph: &Vec<String>| {
            let names = paragraph.first().and_then(|first| first.strip_prefix("for: "));
            names.is_none_or(|names| names.split(' ').any(|own| own == name))
        };
        let parted = |text: &str| {
            paragraphs(text).into_iter().filter(applies).partition::<Vec<_>, _>(|own| own.iter().any(is_form))
        };
        let ((own, shared), (added, first)) = (parted(syntax), parted(&amendments.join("\n\n")));
        let group = |own: &Vec<String>| {
            let statements: Vec<_> = first.iter().chain([own]).chain(&shared).flatten().map(String::as_str).collect();
            let mut group = GroupReader { statements: &statements }.read()?;
            group.heads.extend(group.heads.is_empty().then(|| name.to_owned()));
            Ok(group)
        };
        if own.is_empty() {
            return Err("there is no form".into());
        }
        Ok(Self { groups: own.iter().chain(&added).map(group).collect::<NotationResult<_>>()? })
    }
}

struct GroupReader<'a> {
    statements: &'a [&'a str],
}

impl GroupReader<'_> {
    fn read(&self) -> NotationResult<FormGroup> {
        let mut group = FormGroup::default();
        let is_waived =
            |statement: &str| self.statements.iter().any(|own| own.strip_prefix("waived: ") == Some(statement));
        for statement in self.statements.iter().filter(|statement| !is_waived(statement)) {
            self.add(statement, &mut group).map_err(|problem| format!("{problem} in `{statement}`"))?;
        }
        Ok(group)
    }

    fn add(&self, statement: &str, group: &mut FormGroup) -> NotationResult<()> {
        if statement.ends_with(';') {
            group.forms.push(self.form(statement)?);
        } else if let Some((names, _)) = statement.split_once(" = ") {
            for name in names.split(", ").filter_map(|name| name.strip_prefix('.')) {
                group.choices.push((name.into(), self.values(&format!(".{name}"))?));
            }
        } else if let Some((subject, rest)) = statement.split_once(": ") {
            let (list, condition) = rest.split_at(rest.find(" with").unwrap_or(rest.len()));
            let words = || self.list(list).map(|values| values.concat());
            let allowance = |names| self.condition(condition).map(|condition| Allowance { names, condition });
            match subject {
                "starts with" => group.heads.extend(rest.split(' ').map(String::from)),
                "overlooked" => group.overlooked.push(allowance(words()?)?),
                "for" | "optional" | "waived" => {}
                "repeatable" => group.repeatable.extend(words()?),
                "unchecked" => group.unchecked.push(allowance(list.split(", ").map(String::from).collect())?),
                "keep their order" => group.ordered.push(words()?),
                _ => match subject.strip_suffix(" also") {
                    Some(names) => group.tolerated.push(self.operand_rule(names, rest)?),
                    None => group.operands.push(self.operand_rule(subject, rest)?),
                },
            }
        } else {
            let split = |&(verb, excludes, is_mutual)| Some((statement.split_once::<&str>(verb)?, excludes, is_mutual));
            let ((subject, object), is_exclusion, is_mutual) = VERBS.iter().find_map(split).ok_or("no verb")?;
            let (subject, object) = (self.condition(subject)?, self.condition(object)?);
            let converse = Restriction { subject: object.clone(), object: subject.clone(), is_exclusion };
            group.restrictions.push(Restriction { subject, object, is_exclusion });
            group.restrictions.extend(is_mutual.then_some(converse));
        }
        Ok(())
    }

    fn definition(&self, name: &str) -> Option<&str> {
        let mut all = self.statements.iter().filter_map(|statement| statement.split_once(" = "));
        all.find(|(names, _)| names.split(", ").any(|own| own == name)).map(|(_, values)| values)
    }

    fn list(&self, patterns: &str) -> NotationResult<Vec<SyntaxWords>> {
        Ok(patterns.split(' ').map(|pattern| self.values(pattern)).collect::<NotationResult<Vec<_>>>()?.concat())
    }

    /// All that a pattern such as `.relaxed.SCOPE` or `.shared{::cta}` stands for.
    fn values(&self, pattern: &str) -> NotationResult<Vec<SyntaxWords>> {
        let mut all = Vec::new();
        for text in written_out(pattern) {
            let mut values = vec![SyntaxWords::new()];
            for word in text.split('.').filter(|word| !word.is_empty()) {
                let ends = match self.definition(&format!(".{word}")) {
                    Some(patterns) => self.list(patterns)?,
                    None if is_placeholder(word) => return Err(format!(".{word} is not defined")),
                    None => self.numbered(word)?.into_iter().map(|word| vec![word]).collect(),
                };
                values = values.iter().flat_map(|start| ends.iter().map(|end| [&start[..], end].concat())).collect();
            }
            all.extend(values);
        }
        Ok(all)
    }

    /// A word with each value of the capitals in it that stand for numbers.
    fn numbered(&self, word: &str) -> NotationResult<SyntaxWords> {
        let mut capitals = word.matches(char::is_uppercase);
        let Some((letter, set)) = capitals.find_map(|letter| Some((letter, self.definition(letter)?))) else {
            return Ok(vec![word.into()]);
        };
        let runs = numbers(set)?.runs.into_iter();
        let all = runs.flat_map(|(first, last, step)| (first..=last).step_by(step as usize));
        let words = all.map(|number| self.numbered(&word.replace(letter, &number.to_string())));
        Ok(words.collect::<NotationResult<Vec<_>>>()?.concat())
    }

    fn form(&self, text: &str) -> NotationResult<SyntaxForm> {
        let body = text.trim_end_matches(';').trim_start_matches("{@p} ");
        let (mut opcode, operands) = body.split_once(' ').unwrap_or((body, ""));
        let mut slots = Vec::new();
        while !opcode.is_empty() {
            let starts_slot = |&at: &usize| opcode[at..].starts_with("{.") || opcode[at..].starts_with('.');
            let next = || (1..opcode.len()).find(starts_slot).unwrap_or(opcode.len());
            let (own, rest) = opcode.split_at(if opcode.starts_with('{') { closing(opcode) + 1 } else { next() });
            let mut values = self.values(own)?;
            let lists = self.statements.iter().filter_map(|statement| statement.strip_prefix("optional: "));
            values.extend(lists.flat_map(|list| list.split(' ')).any(|slot| slot == own).then(SyntaxWords::new));
            values.sort_by_key(|value| std::cmp::Reverse(value.len()));
            slots.push(ModifierSlot { text: own.into(), values });
            opcode = rest;
        }
        let variants: Vec<_> = written_out(operands).iter().rev().map(|text| PtxTerm::list(text)).collect();
        if variants.iter().flatten().any(|term| term.any(&|part| matches!(part.kind, TermKind::Malformed))) {
            return Err("an operand is malformed".into());
        }
        Ok(SyntaxForm { text: text.into(), slots, variants })
    }

    fn condition(&self, text: &str) -> NotationResult<Vec<SyntaxClause>> {
        let clause = |text: &str| {
            let is_negated = text.starts_with("out ");
            let text = text.trim_start_matches("out ").trim();
            let (atoms, slot) =
                text.split_once(" as .").map_or((text, None), |(atoms, slot)| (atoms, Some(slot.into())));
            let (patterns, operands): (Vec<_>, Vec<_>) = atoms.split(' ').partition(|atom| atom.starts_with('.'));
            let values = if patterns.is_empty() { Vec::new() } else { self.list(&patterns.join(" "))? };
            Ok(SyntaxClause { is_negated, values, operands: operands.into_iter().map(String::from).collect(), slot })
        };
        text.split(" with").filter(|part| !part.is_empty()).map(clause).collect()
    }

    fn operand_rule(&self, names: &str, text: &str) -> NotationResult<OperandRule> {
        let (text, condition) = text.split_at(text.find(" with").unwrap_or(text.len()));
        let options = text.trim_start_matches("result ").replace(" or wider", "+");
        Ok(OperandRule {
            names: names.split(", ").map(String::from).collect(),
            is_result: text.starts_with("result "),
            options: options.split(" or ").map(option).collect::<NotationResult<_>>()?,
            condition: self.condition(condition)?,
        })
    }
}

fn option(text: &str) -> NotationResult<OperandOption> {
    let within = |open, close| text.strip_prefix(open).and_then(|rest: &str| rest.strip_suffix(close));
    if let Some((length, element)) = within('{', '}').and_then(|inside| inside.split_once(" of ")) {
        return Ok(OperandOption::Vector(length.into(), value(element)?));
    }
    if let Some(inside) = within('[', ']') {
        return value(inside).map(OperandOption::Place);
    }
    Ok(OperandOption::Keyword(match text {
        "_" => OperandKeyword::Sink,
        "address" => OperandKeyword::Address,
        "variable" => OperandKeyword::Variable,
        "special register" => OperandKeyword::SpecialRegister,
        "label" => OperandKeyword::Label,
        "list" => OperandKeyword::List,
        _ if text.contains('.') => return value(text).map(OperandOption::Value),
        _ => return numbers(text).map(OperandOption::Numbers),
    }))
}

fn value(text: &str) -> NotationResult<ValueRule> {
    let mut rule = ValueRule { may_be_wider: text.ends_with('+'), ..ValueRule::default() };
    for word in text.trim_end_matches('+').split(' ') {
        match (word, word.strip_prefix('.')) {
            ("register", _) => rule.must_be_register = true,
            ("constant", _) => rule.must_be_constant = true,
            ("skippable", _) => rule.may_be_skipped = true,
            ("double", _) => rule.is_doubled = true,
            (_, Some(name)) if is_placeholder(name) || type_bits(name).is_some() => rule.of_type = name.into(),
            _ => return Err(format!("`{word}` is no type")),
        }
    }
    Ok(rule)
}

/// Such as `4, 8, 16`, `24 to 256 by 8` or `multiple of 16`.
fn numbers(text: &str) -> NotationResult<NumberSet> {
    let run = |text: &str| {
        let number = |word: &str| word.parse::<i64>().map_err(|_| format!("`{word}` is no number"));
        match text.split(' ').collect::<Vec<_>>()[..] {
            ["multiple", "of", step] => Ok((i64::MIN / number(step)? * number(step)?, i64::MAX, number(step)?)),
            [first, "to", last, "by", step] => Ok((number(first)?, number(last)?, number(step)?)),
            [first, "to", last] => Ok((number(first)?, number(last)?, 1)),
            _ => Ok((number(text)?, number(text)?, 1)),
        }
    };
    Ok(NumberSet { text: text.into(), runs: text.split(", ").map(run).collect::<NotationResult<_>>()? })
}
