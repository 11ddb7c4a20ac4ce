//! Reads pasted code on every target of a scope, and groups the targets that agree.

use super::{Excerpt, Group, Hex, HexReader, Item, Order, Stream, assembly, printable, sass};
use crate::amd::{Dialect, Options};
use crate::db::{Family, Scope, TargetSet};
use crate::nvidia::line::Line;
use crate::nvidia::sass::Word;
use std::cmp::Reverse;
use std::convert::Infallible;
use std::hash::{DefaultHasher, Hash, Hasher};

/// A paste is read once for each target.
pub const MAX_PASTE_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub struct Paste {
    content: Content,
    /// The targets that the text itself names.
    stated: Option<TargetSet>,
}

#[derive(Clone)]
enum Content {
    /// Of either vendor.
    Code(Hex),
    /// AMD's.
    Assembly(Vec<String>),
    /// The words of a SASS listing.
    Sass(Vec<Word>),
    Nvidia(Excerpt),
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum PasteError {
    #[error("found no machine code and no instruction")]
    Nothing,
    #[error("more than 1 MiB cannot be read on every target; decode it with one target given")]
    TooLarge,
    #[error("{0} bytes are not a whole number of 32-bit words")]
    PartialWord(usize),
}

impl Paste {
    /// Where a listing has both, its machine code counts and its text does not.
    pub fn read(text: &str) -> Result<Self, PasteError> {
        if text.len() > MAX_PASTE_BYTES {
            return Err(PasteError::TooLarge);
        }
        let text = printable(text);
        let mut reader = sass::WordReader::default();
        let words: Vec<_> = text.lines().filter_map(|line| reader.line(line)).collect();
        if !words.is_empty() {
            return Ok(Self { content: Content::Sass(words), stated: text.lines().find_map(sass::target) });
        }
        let lines: Vec<_> = text.lines().filter_map(assembly::instruction).collect();
        if let Some(excerpt) = lines.is_empty().then(|| Excerpt::read(&text)).flatten() {
            return Ok(Self { content: Content::Nvidia(excerpt), stated: None });
        }
        let mut reader = HexReader::default();
        let code = text.lines().filter_map(|line| reader.line(line)).try_fold(None, |code: Option<Hex>, line| {
            let Some(mut code) = code else { return Ok(Some(line)) };
            code.bytes.extend(line.bytes);
            code.has_fixups |= line.has_fixups;
            if (code.order, code.alternatives) != (line.order, line.alternatives) {
                code.alternatives = &[];
            }
            if code.bytes.len() > MAX_PASTE_BYTES { Err(PasteError::TooLarge) } else { Ok(Some(code)) }
        })?;
        // Compiler output has data directives among its instructions.
        let is_data = |line: &str| line.trim_start().starts_with('.') && !line.contains("//");
        let only_data =
            || text.lines().filter(|line| !is_data(line)).all(|line| HexReader::default().line(line).is_none());
        let stated = text.lines().find_map(assembly::target).map(|scope| scope.targets);
        match code.filter(|code| !code.bytes.is_empty() && (lines.is_empty() || !only_data())) {
            Some(code) => Ok(Self { stated, ..Self::of_code(code)? }),
            None if lines.is_empty() => Err(PasteError::Nothing),
            None => Ok(Self { content: Content::Assembly(lines), stated }),
        }
    }

    pub fn of_code(code: Hex) -> Result<Self, PasteError> {
        match code.bytes.len() {
            length if length % 4 != 0 => Err(PasteError::PartialWord(length)),
            _ => Ok(Self { content: Content::Code(code), stated: None }),
        }
    }

    pub fn of_line(line: &str) -> Self {
        Self { content: Content::Assembly(vec![line.into()]), stated: None }
    }

    /// The instruction that starts `code` on each target that has one there, with the targets that agree.
    pub fn first_instructions(code: &[u32], options: Options) -> Vec<(String, TargetSet)> {
        let texts = Scope::amd()
            .targets
            .iter()
            .filter_map(|target| Some((Dialect::new(target, options).decode(code).ok()?.text(), target.into())));
        TargetSet::group(texts)
    }

    /// How a group read the paste, and which targets it has.
    pub fn caption(&self, group: &Group) -> String {
        let fixups = if self.code().is_some_and(|code| code.has_fixups) { ", with unresolved fixups as 0" } else { "" };
        let is_amd = Scope::amd().targets.covers(group.targets);
        match group.order {
            None => format!("Read as assembly, on {}", group.targets),
            Some(Order::Quads) if !is_amd => format!("Read as SASS in 64-bit values, on {}", group.targets),
            Some(order) if !is_amd => format!("Read as SASS in {order}, on {}", group.targets),
            Some(order) => {
                let doubt = self.doubt().map(|doubt| format!("; {doubt}"));
                format!("Read as {order}{fixups}, on {}{}", group.targets, doubt.unwrap_or_default())
            }
        }
    }

    /// A warning that what AMD's targets take may be half of a SASS instruction.
    pub fn doubt(&self) -> Option<String> {
        sass::half(self.code()?)
    }

    /// Whether it has machine code, and not only text.
    pub fn has_bits(&self) -> bool {
        matches!(self.content, Content::Code(_) | Content::Sass(_))
    }

    /// Whether it is SASS or PTX text, all of whose modifiers are known. `None` for any other paste.
    pub fn has_known_modifiers(&self) -> Option<bool> {
        let Content::Nvidia(excerpt) = &self.content else { return None };
        Some(excerpt.lines.iter().all(|(line, _)| line.has_known_modifiers()))
    }

    pub fn code(&self) -> Option<&Hex> {
        match &self.content {
            Content::Code(code) => Some(code),
            _ => None,
        }
    }

    /// The line of assembly that gave an item.
    pub fn line(&self, index: usize) -> Option<&str> {
        match &self.content {
            Content::Assembly(lines) => lines.get(index).map(String::as_str),
            _ => None,
        }
    }

    /// The targets of a scope that run its vendor's code, narrowed to those that the text names if there are any.
    pub fn targets(&self, scope: Scope) -> TargetSet {
        let able = match self.content {
            Content::Code(ref code) if code.bytes.len() % 8 == 0 => scope.targets,
            Content::Code(_) | Content::Assembly(_) => scope.targets & Scope::amd().targets,
            Content::Sass(_) | Content::Nvidia(_) => scope.targets & Family::Sass.targets(),
        };
        self.stated.map(|stated| stated & able).filter(|both| !both.is_empty()).unwrap_or(able)
    }

    /// The [`accepted`](Group::accepted) readings in every byte order that the digits allow, the likeliest first.
    /// One that fails in the likeliest order stays if its opcodes are known: another order may be valid by chance.
    pub fn best_readings(&self, targets: TargetSet, options: Options) -> Vec<Group> {
        let (Some(code), amd) = (self.code(), targets & Scope::amd().targets) else {
            return Group::accepted(self.readings(targets, options));
        };
        let mut groups = Group::accepted(self.amd_readings(amd, options));
        for &order in code.alternatives {
            let other =
                Self { content: Content::Code(Hex { bytes: code.reordered(order), order, ..*code }), stated: None };
            groups.extend(other.amd_readings(amd, options).into_iter().filter(Group::is_valid));
        }
        let groups = sass::join(code, groups, targets - amd);
        let first_fault = groups.first().and_then(|group| group.items.iter().find(|item| !item.is_valid()));
        let is_near_miss = matches!(first_fault, Some(Item::Invalid { invalid, .. }) if invalid.has_known_opcode());
        if is_near_miss { groups } else { Group::accepted(groups) }
    }

    /// Each target's reading in the likeliest byte order, the likeliest first.
    pub fn readings(&self, targets: TargetSet, options: Options) -> Vec<Group> {
        let amd = targets & Scope::amd().targets;
        match &self.content {
            Content::Code(code) => sass::join(code, self.amd_readings(amd, options), targets - amd),
            Content::Assembly(_) => self.amd_readings(amd, options),
            Content::Sass(words) => sass::groups(words, 0, targets),
            Content::Nvidia(excerpt) => {
                let item =
                    |(line, declared): &(Line, _)| Item::Line(line.clone(), line.verdict(targets.into(), *declared));
                vec![Group { targets, order: None, items: excerpt.lines.iter().map(item).collect() }]
            }
        }
    }

    /// The least faulty first, and then the latest.
    fn amd_readings(&self, targets: TargetSet, options: Options) -> Vec<Group> {
        let mut groups: Vec<(u64, Group)> = Vec::new();
        for target in targets.iter().rev() {
            let (items, fingerprint) = self.items(Dialect::new(target, options));
            match groups.iter_mut().find(|(known, _)| *known == fingerprint) {
                Some((_, group)) => {
                    group.targets = group.targets | target.into();
                    // A page shows the first chip of the latest generation.
                    if group.targets.representative() == Some(target) {
                        group.items = items;
                    }
                }
                None => groups.push((
                    fingerprint,
                    Group { targets: target.into(), order: self.code().map(|code| code.order), items },
                )),
            }
        }
        let mut groups: Vec<_> = groups.into_iter().map(|(_, group)| group).collect();
        groups.sort_by_key(|group| {
            (group.items.iter().filter(|item| !item.is_valid()).count(), Reverse(group.items.iter().any(has_format)))
        });
        groups
    }

    /// The items, and a hash of what a reader would see of them.
    fn items(&self, dialect: Dialect) -> (Vec<Item>, u64) {
        let (mut items, mut hasher) = (Vec::new(), DefaultHasher::new());
        match &self.content {
            Content::Code(code) => {
                let mut keep = |decoded: super::Decoded| {
                    decoded.text.hash(&mut hasher);
                    let item = decoded.into_item();
                    item.problem().hash(&mut hasher);
                    items.push(item);
                    Ok::<_, Infallible>(())
                };
                let mut stream = Stream::new(dialect, code.address.unwrap_or(0));
                let Ok(_) = stream.push(&code.bytes, &mut keep).and_then(|()| stream.finish(&mut keep));
            }
            Content::Assembly(lines) => {
                let mut address = 0;
                for line in lines {
                    items.push(match dialect.encode(line) {
                        Ok(instruction) => {
                            (instruction.words(), instruction.text()).hash(&mut hasher);
                            let start = address;
                            address += 4 * instruction.words().len() as u64;
                            Item::Valid { address: start, instruction }
                        }
                        Err(refusal) => {
                            (&refusal.place, refusal.message.replace(dialect.target.name(), "")).hash(&mut hasher);
                            Item::Refused { dialect, line: line.clone(), refusal }
                        }
                    });
                }
            }
            Content::Sass(_) | Content::Nvidia(_) => {}
        }
        (items, hasher.finish())
    }
}

/// Whether the target at least knows the format or the name, which makes its complaint the more useful one.
fn has_format(item: &Item) -> bool {
    match item {
        Item::Invalid { invalid, .. } => invalid.layout.is_some(),
        Item::Refused { refusal, .. } => refusal.place.start > 0,
        _ => true,
    }
}
