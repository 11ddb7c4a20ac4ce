//! The text of an entry as it reads on one target.

use super::{EntryId, Facts, Kind, Passage, TargetId, TargetSet, Voice};

impl EntryId {
    /// Without a target, as for an instruction whose targets are not known, nothing is left out.
    pub fn paragraphs(self, voice: Voice, target: Option<TargetId>) -> Vec<String> {
        let passages = self.text().passages.iter().filter(|passage| passage.voice == voice);
        let passages: Vec<_> =
            passages.filter(|passage| target.is_none_or(|target| passage.targets.contains(target))).collect();
        let paragraphs = passages.chunk_by(|first, second| first.paragraph == second.paragraph);
        paragraphs.map(|paragraph| self.joined(paragraph.iter().copied(), target)).collect()
    }

    /// What the description says only of other targets, by those targets.
    pub fn differences(self, target: TargetId) -> Vec<(TargetSet, String)> {
        let others = self.text().passages.iter();
        let others: Vec<_> =
            others.filter(|passage| passage.voice == Voice::Description && !passage.targets.contains(target)).collect();
        let mut groups: Vec<(TargetSet, String)> = Vec::new();
        for targets in others.iter().map(|passage| *passage.targets) {
            if groups.iter().all(|(known, _)| *known != targets) {
                let same = others.iter().copied().filter(|passage| *passage.targets == targets);
                groups.push((targets, self.joined(same, targets.representative())));
            }
        }
        groups
    }

    /// What a format's page says of one of its fields.
    pub fn field_meaning(self, name: &str, target: TargetId) -> Option<String> {
        let Facts::Format { fields } = &self.get().facts else { return None };
        let passages = fields.iter().find(|field| field.0 == name)?.1.iter();
        Some(self.joined(passages.filter(|passage| passage.targets.contains(target)), Some(target)))
    }

    fn joined<'a>(self, passages: impl Iterator<Item = &'a Passage>, target: Option<TargetId>) -> String {
        let text = passages.map(|passage| passage.text.as_str()).collect::<Vec<_>>().join(" ");
        let Some(target) = target else { return text };
        let pieces = text.split('`').zip([false, true].into_iter().cycle());
        let pieces = pieces.map(|(piece, is_code)| if is_code { self.local_name(piece, target) } else { piece });
        pieces.collect::<Vec<_>>().join("`")
    }

    /// A text may call an instruction by any of its names, and a page has the one that its target knows.
    fn local_name(self, code: &str, target: TargetId) -> &str {
        let is_meant = |other: &Self| {
            (other.key().kind, other.key().isa) == (Kind::Instruction, self.key().isa) && other.key().name == *code
        };
        let meant: Vec<_> = Self::named(code).filter(is_meant).collect();
        if meant.iter().any(|other| other.key().targets.contains(target)) {
            return code;
        }
        let mut renames = meant.iter().flat_map(|other| other.get().renames.iter());
        renames.find(|other| other.key().targets.contains(target)).map_or(code, |other| &other.key().name)
    }
}
