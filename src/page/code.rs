//! The pages of pasted or edited code: an instruction with its own bits, or what is wrong with it.

use super::fields::only_encoding;
use super::pieces::{clipped, piece_row};
use super::span::sentence;
use super::{
    Block, Context, Language, MachineCode, Page, Role, Span, Specimen, Topic, encoding_label, hex_words, plain, prose,
};
use crate::amd::{Dialect, Encoded, Invalid, NumberedPieces, Options, Refusal};
use crate::db::{Isa, Scope, TargetSet};
use crate::instruction::PieceKind;
use crate::program::{Item, first_instructions};
use crate::search::{mnemonic, resolve};

/// Texts, each with the targets on which the input means it.
type Readings = Vec<(String, TargetSet)>;

impl Page {
    /// The page of the instruction that starts with some words, or of what is wrong with them.
    pub fn words(dialect: &Dialect, words: &[u32], context: Context) -> Self {
        let item =
            dialect.decode(words).map_or_else(|invalid| Item::Invalid(invalid, invalid.words().into()), Item::Decoded);
        Self::item(&item, context)
    }

    pub fn item(item: &Item, context: Context) -> Self {
        let mut page = Self::of_item(item, context);
        page.add_run(item, context);
        page
    }

    fn of_item(item: &Item, context: Context) -> Self {
        let options = context.options;
        match item {
            Item::Decoded(encoded) => {
                let mut page = Self::encoded(encoded, item.explained(), options);
                page.add_readings(Topic::SameBits, first_instructions(encoded.words(), options));
                page
            }
            Item::Assembled(assembled, line) => {
                let mut page = Self::encoded(&assembled.encoded, item.explained(), options);
                if let Some(lack) = item.lacks_values() {
                    let warning = Span::new(
                        format!("{}. What follows has a stand-in there.", lack.replace('`', "")),
                        Role::Warning,
                    );
                    page.add(
                        Topic::Line,
                        [Block::Code(Language::Assembly, line.to_string()), Block::Paragraph(vec![warning])],
                    );
                    page.bits = None;
                }
                page
            }
            Item::Invalid(invalid, _) => Self::invalid(invalid, options),
            Item::Refused { dialect, line, refusal } => Self::refused(dialect, line, refusal, options),
            Item::Sass(read, _) => Self::sass_words(read, item.parsed_line(), context.scope.targets),
            Item::Line(line, verdict) => {
                let mut page = Self::line(line, verdict);
                if line.isa() == Isa::Sass && item.is_valid() {
                    page.add_sass_encoding(line);
                }
                page
            }
            Item::Complaint { text, feature, verdict } => Self::complaint(text, feature, item.entry(), verdict),
            Item::Unread { text, reason, is_fault } => {
                let mut page =
                    Self { title: clipped(text.split_whitespace().next().unwrap_or_default()), ..Self::default() };
                let reason = Span::new(sentence(reason), if *is_fault { Role::Warning } else { Role::Plain });
                page.add(Topic::Line, [Block::Code(Language::Assembly, text.clone()), Block::Paragraph(vec![reason])]);
                page
            }
        }
    }

    fn encoded(encoded: &Encoded, pieces: NumberedPieces, options: Options) -> Self {
        let Some(id) = encoded.entry() else { return Self::default() };
        let context = Context { scope: TargetSet::from(encoded.dialect.target).into(), options };
        let caption = only_encoding(encoding_label(encoded.form.encoding()));
        let mut page = Self::about(id, context, |page| page.add_instruction(id, encoded, caption));
        page.add(Topic::Pieces, [Block::Table(pieces.into_iter().map(piece_row).collect())]);
        page.add_register_access(encoded, options);
        page.narrow_to(Specimen::Encoded(*encoded));
        page
    }

    fn invalid(invalid: &Invalid, options: Options) -> Self {
        let target = invalid.dialect.target;
        let mut page = Self { title: hex_words(invalid.words()), subtitle: target.name().into(), ..Self::default() };
        page.prepend(format!("Not an instruction on {}: {invalid}.", target.name()), Role::Warning);
        page.add(Topic::Bits, [Block::Diagram(invalid.fields())]);
        page.add_readings(Topic::SameBits, first_instructions(invalid.following(), options));
        if let Some(layout) = invalid.layout {
            page.add_format_fields(&invalid.fields(), layout, target);
        }
        page.bits = Some(MachineCode {
            dialect: Some(invalid.dialect),
            words: invalid.words().into(),
            pattern: None,
            text: None,
        });
        page
    }

    /// The complaint, above the page of the instruction that was meant.
    fn refused(dialect: &Dialect, line: &str, refusal: &Refusal, options: Options) -> Self {
        let name = mnemonic(line).0;
        let scopes = [TargetSet::from(dialect.target).into(), Scope::amd()];
        let named = scopes.into_iter().find_map(|scope| Some((resolve(name, scope).first()?.entry, scope)));
        let mut page = named.map_or_else(Self::default, |(id, scope)| Self::entry(id, Context { scope, options }, 0));
        let message = Span::new(format!("Refused on {}: {refusal}.", dialect.target.name()), Role::Warning);
        page.add(Topic::Line, [Block::Marked(line.into(), refusal.place.clone()), Block::Paragraph(vec![message])]);
        // The bits of the example would pass for those of the line.
        page.bits = None;
        page.narrow_to(Specimen::Unread);
        page.title = name.into();
        page
    }

    pub(super) fn add_readings(&mut self, topic: Topic, readings: Readings) {
        let rejecting = Scope::amd().targets - readings.iter().map(|(_, targets)| *targets).collect();
        let rejected = match rejecting {
            _ if readings.is_empty() => "Not valid on any target".into(),
            _ if rejecting.is_empty() => String::new(),
            _ => format!("Not valid on {rejecting}"),
        };
        self.add(topic, reading_blocks(readings).chain([Block::Paragraph(plain(rejected))]));
    }

    /// A number too short to be an instruction, as each of the 16-bit immediates that pack several values.
    pub fn immediate(value: u16, context: Context) -> Self {
        let mut page = Self { title: format!("{value:#x}"), ..Self::default() };
        page.prepend(
            format!("{value:#x} is {value}: too short for an instruction, so it is read as an operand."),
            Role::Strong,
        );
        let starts = [
            "s_waitcnt ",
            "s_delay_alu ",
            "s_waitcnt_depctr ",
            "s_getreg_b32 s0, ",
            "s_sendmsg ",
            "ds_swizzle_b32 v0, v1 offset:",
        ];
        page.add(
            Topic::AsOperand,
            starts.into_iter().flat_map(|start| operand_blocks(&format!("{start}{value}"), context)),
        );
        page
    }
}

/// Its text, and then its words if they are known.
pub(super) fn with_words(item: &Item) -> String {
    format!("{}   {}", item.text(), hex_words(item.words())).trim_end().into()
}

/// How each of AMD's targets in a scope prints a line that it takes, and what the last piece means there.
fn operand_blocks(line: &str, context: Context) -> Vec<Block> {
    let read = |target| {
        let encoded = Dialect::new(target, context.options).encode(line).ok()?;
        let last =
            encoded.explained().pop().filter(|(_, piece)| piece.kind == PieceKind::Modifier || !line.contains(':'));
        Some(((encoded.text(), last.map(|(_, piece)| piece.meaning).unwrap_or_default()), target.into()))
    };
    let readings = TargetSet::group((context.scope.targets & Scope::amd().targets).iter().filter_map(read));
    let blocks = |((text, meaning), targets): ((String, String), TargetSet)| {
        let separator = if meaning.is_empty() { "" } else { ": " };
        [
            Block::Paragraph(vec![Span::new(text, Role::Code)]),
            Block::Table(vec![vec![plain(""), prose(&format!("on {targets}{separator}{meaning}"))]]),
        ]
    };
    readings.into_iter().flat_map(blocks).collect()
}

fn reading_blocks(readings: Readings) -> impl Iterator<Item = Block> {
    readings.into_iter().flat_map(|(text, targets)| {
        [
            Block::Paragraph(vec![Span::new(text, Role::Code)]),
            Block::Table(vec![vec![plain(""), plain(format!("on {targets}"))]]),
        ]
    })
}
