//! The sections about a SASS instruction's bits.

use super::builtin::shown_targets;
use super::fields::{bit_range, coloured, encoding_tabs, field_role, halves, only_encoding, value_text};
use super::span::sentence;
use super::{Block, Context, MachineCode, Page, Role, Span, Spans, Topic, plain};
use crate::db::sass_bits::OPERATION;
use crate::db::{EntryId, Family, Scope, TargetSet};
use crate::nvidia::line::{ParsedLine, Verdict};
use crate::nvidia::sass::{NamedBits, SassDraft, SassInstruction, SassReader, SassWords, forms_of};

const UNSEEN: &str = "That it exists there rests on published lists, and is assumed for chips newer than those.";

/// An example of each form, with its label. They are of one chip, whose compiled code shows some if any does.
pub(super) fn shown_forms(id: EntryId, scope: Scope) -> Vec<(String, SassInstruction)> {
    let forms: Vec<_> = forms_of(id, shown_targets(id, scope)).collect();
    let on = |chip: TargetSet| forms.iter().filter(move |(_, form)| form.targets.overlaps(chip));
    let rank = |&chip: &TargetSet| {
        let seen = on(chip).filter(|(_, form)| form.grammar().seen.overlaps(chip)).count();
        (seen > 0, on(chip).next().is_some(), id.home(scope).is_some_and(|home| chip.contains(home)), seen)
    };
    let chip = shown_targets(id, scope).by_chip().max_by_key(rank).unwrap_or_default();
    let mut examples: Vec<_> = on(chip).map(|(family, form)| family.example(form)).collect();
    examples
        .sort_by_key(|example| (example.form.grammar().seen.is_empty(), example.form.opcode.to_native() & OPERATION));
    let labels: Vec<_> = examples.iter().map(SassInstruction::label).collect();
    let numbered = |(index, label): (usize, &String)| match labels[..index].iter().filter(|own| *own == label).count() {
        0 => label.clone(),
        earlier => format!("{label} {}", earlier + 1),
    };
    labels.iter().enumerate().map(numbered).zip(examples).collect()
}

impl Page {
    pub(super) fn add_sass_example(&mut self, id: EntryId, context: Context, index: usize) {
        let forms = shown_forms(id, context.scope);
        let index = index.min(forms.len().saturating_sub(1));
        let Some((_, example)) = forms.get(index) else {
            let note = "Not known here: no source publishes its bits, and nvdisasm lists no word as this opcode.";
            return self.add(Topic::Encoding, [Block::Paragraph(vec![Span::new(note, Role::Warning)])]);
        };
        let caption = encoding_tabs(forms.iter().map(|(label, _)| label.clone()), index);
        let shown = Some(example.targets() & context.scope.targets).filter(|shown| !shown.is_empty());
        let is_compiled = !example.form.grammar().seen.is_empty();
        let caveat = (!is_compiled).then(|| "this example is made up, and its bits are not known to run".into());
        let mut blocks = self.sass_blocks(example, shown.unwrap_or(example.targets()), caveat);
        // An example's control bits matter less than its diagram.
        let control = blocks.remove(1);
        blocks.insert(blocks.len() - 1, control);
        self.add_captioned(Topic::Encoding, caption, blocks);
    }

    /// A decoded word, or what is wrong with it.
    pub(super) fn sass_words(decoded: &SassWords, line: Option<ParsedLine>, targets: TargetSet) -> Self {
        let Some((instruction, id)) = decoded.result.as_ref().ok().zip(decoded.entry()) else {
            let mut page = Self { title: halves(&decoded.words), subtitle: "SASS".into(), ..Self::default() };
            if let Some(line) = &line {
                // The listing's own text can still be explained.
                page = Self::line(line, &Verdict::new(line.needs(), targets.into(), None));
            }
            if let Err(problem) = &decoded.result {
                let start = if line.is_some() { "Its bits are not decoded" } else { "Not an instruction" };
                page.prepend(format!("{start}: {problem}."), Role::Warning);
            }
            page.bits = Some(MachineCode { dialect: None, words: decoded.words.clone(), pattern: None, text: None });
            return page;
        };
        let context = Context { scope: targets.into(), ..Context::default() };
        let caveat = instruction.refused_bits().map(|bits| {
            format!("no instruction is known to have these values in bits {bits}, so the text is not whole")
        });
        let mut page = Self::about(id, context, |page| {
            let blocks = page.sass_blocks(instruction, targets, caveat);
            page.add_captioned(Topic::Encoding, only_encoding(instruction.label()), blocks);
        });
        if let Some(line) = line.filter(|line| line.entry == id) {
            page.usable_lines = vec![line.text.clone()];
            page.add_line_cost(&line, targets.into());
            page.add_pieces(&line.on(targets));
        }
        page
    }

    /// The page of bits that are being edited.
    pub fn sass_draft(draft: &SassDraft, context: Context) -> Self {
        let item = crate::program::Item::Sass(draft.read(), None);
        let mut page = Self::item(&item, Context { scope: draft.reader.targets.into(), ..context });
        page.add(Topic::Bits, (!item.is_valid()).then(|| Block::Diagram(draft.fields())));
        page
    }

    /// The bits of a line that came without them, on the latest chip that has them.
    pub(super) fn add_sass_encoding(&mut self, line: &ParsedLine) {
        let mut problem = None;
        for chip in SassReader::of_each_chip(line.targets) {
            match chip.encode(&line.text, line.placement, None) {
                Ok(instruction) => {
                    let targets =
                        instruction.targets() & SassReader::all(line.targets).map(|reader| reader.targets).collect();
                    let caveats = line.misalignment().into_iter().chain(instruction.assumptions(line.placement, None));
                    let blocks = self.sass_blocks(&instruction, targets, caveats);
                    let caption = only_encoding(format!("{} on {targets}", instruction.label()));
                    return self.add_captioned(Topic::LineEncoding, caption, blocks);
                }
                Err(error) => problem = problem.or(Some((chip.targets & line.targets, error))),
            }
        }
        let reason = |(targets, problem)| format!("It is not encoded on {targets}: {problem}.").replace('`', "");
        let reason = problem.filter(|_| !line.operands.is_empty()).map(reason);
        self.add(Topic::LineEncoding, reason.map(|text| Block::Paragraph(vec![Span::new(text, Role::Warning)])));
    }

    /// Adds the table of fields and what can be copied, and gives the line, its control bits, its diagram and notes.
    fn sass_blocks(
        &mut self,
        instruction: &SassInstruction,
        targets: TargetSet,
        caveats: impl IntoIterator<Item = String>,
    ) -> Vec<Block> {
        let (named, words) = (instruction.named_bits(), instruction.words());
        let (text, pieces) = instruction.pieces();
        let mut line = coloured(&text, pieces.iter().map(|piece| piece.place.clone()));
        line.extend([Span::plain("   "), Span::new(halves(&words).replace(' ', "\u{a0}"), Role::Strong)]);
        let control = instruction.control.map(|control| control.to_string());
        let control = control.unwrap_or_else(|| "in the word before each group of three instructions".into());

        // At 80x24 the diagram fills the pane, so what a reader must not miss goes above it.
        let mut blocks = vec![Block::Paragraph(line), Block::Paragraph(plain(format!("Control: {control}.")))];
        let warning = |caveat: String| Block::Paragraph(vec![Span::new(sentence(&caveat), Role::Warning)]);
        blocks.extend(caveats.into_iter().map(warning));
        blocks.push(Block::Diagram(named.iter().map(|named| named.field.clone()).collect()));
        blocks.push(Block::Paragraph(plain(evidence(instruction))));

        self.subtitle = format!("{}; {targets}", self.subtitle);
        let pattern = Some(instruction.form.mask_and_match(instruction.family));
        self.bits =
            Some(MachineCode { dialect: None, words, pattern, text: instruction.is_complete().then_some(text) });
        self.sass_draft = Some(SassDraft::new(instruction, targets));
        self.add(Topic::Fields, [Block::Table(named.iter().filter_map(field_row).collect())]);
        blocks
    }

    /// The opcode's bits on each family.
    pub(super) fn add_sass_opcodes(&mut self, id: EntryId) {
        let forms: Vec<_> = forms_of(id, Family::Sass.targets()).collect();
        let chips = id.get().targets.by_chip().filter_map(|chip| {
            let own = forms.iter().filter(|(_, form)| form.targets.overlaps(chip));
            let mut opcodes: Vec<_> = own.map(|(_, form)| format!("{:#05x}", form.opcode.to_native())).collect();
            opcodes.dedup();
            (!opcodes.is_empty()).then(|| (opcodes.join(" "), chip))
        });
        let mut rows = TargetSet::group(chips);
        let unknown = *id.get().targets - rows.iter().map(|(_, on)| *on).collect();
        rows.extend((!unknown.is_empty()).then(|| ("not known".into(), unknown)));
        let basis = if unknown.is_empty() { "" } else { UNSEEN };
        let row = |(opcodes, on): (String, TargetSet)| {
            Block::Paragraph(vec![Span::new(opcodes, Role::Code), Span::plain(format!("  on {on}"))])
        };
        self.add(Topic::OpcodeBits, rows.into_iter().map(row).chain([Block::Paragraph(plain(basis))]));
    }
}

fn evidence(instruction: &SassInstruction) -> String {
    let compiled = match *instruction.form.grammar().seen {
        on if on.is_empty() => "no compiled code has shown this form".into(),
        on => format!("observed in compiler output for {on}"),
    };
    format!("Evidence: fields learned by listing changed bits with nvdisasm; {compiled}. NVIDIA documents no encoding.")
}

fn field_row(NamedBits { field, purpose, values }: &NamedBits) -> Option<Vec<Spans>> {
    let value = |(value, text): &(usize, String)| format!("{value} {}", if text.is_empty() { "(none)" } else { text });
    let values = if values.len() > 2 { values.iter().map(value).collect() } else { Vec::new() };
    let mut meaning = vec![Span::new(field.meaning.clone(), field_role(field))];
    meaning.push(Span::plain(format!("{}{purpose}", if field.meaning.is_empty() { "" } else { ": " })));
    meaning.extend((!values.is_empty()).then(|| Span::new(format!(". {}", values.join(", ")), Role::Comment)));
    let name = vec![Span::new(field.name, field_role(field))];
    (!field.name.is_empty()).then(|| vec![plain(bit_range(field)), name, plain(value_text(field)), meaning])
}
