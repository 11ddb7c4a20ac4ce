//! The pages of pasted or edited code: an instruction with its own bits, or what is wrong with it.

use super::entry::Row;
use super::line::{CODE, NEEDS, PIECES, SOURCE, TABLE, clipped};
use super::{Bits, Block, Context, Page, Role, Span, encoding_label, hex_words, plain, spaced};
use crate::amd::{Dialect, Encoded, Invalid, Options, PrintedOperand, Refusal, is_modifier};
use crate::db::operand::Syntax;
use crate::db::{EntryId, Kind, Scope, TargetSet};
use crate::input::{Item, Paste};
use crate::search::{mnemonic, resolve};

/// Texts, each with the targets on which the input means it.
type Readings = Vec<(String, TargetSet)>;

const SAME_BITS: &str = "These bits on every target";
const SAME_LINE: &str = "This line on every target";

impl Page {
    /// `line` is the assembly that the item came from, if it did.
    pub fn item(item: &Item, line: Option<&str>, context: Context) -> Self {
        let options = context.options;
        match item {
            Item::Valid { instruction, .. } => {
                item.entry().map_or_else(Self::default, |id| Self::instruction(id, instruction, line, options))
            }
            Item::Invalid { invalid, .. } => Self::invalid(invalid, options),
            Item::Refused { dialect, line, refusal } => Self::refused(dialect, line, refusal, options),
            Item::Sass(decoded) => Self::sass_item(decoded, context.scope.targets),
            Item::Line(line, verdict) => Self::line(line, verdict),
        }
    }

    fn instruction(id: EntryId, instruction: &Encoded, line: Option<&str>, options: Options) -> Self {
        let context = Context { scope: TargetSet::from(instruction.dialect.target).into(), options };
        let heading =
            spaced([Span::new("Encoding", Role::Heading), Span::plain(encoding_label(instruction.form.encoding()))]);
        let mut page = Self::about(id, context, |page| page.add_instruction(id, instruction, heading));
        let reference = page.sections.split_off(2);
        page.add(PIECES, [Block::Table(piece_rows(instruction))]);
        match line {
            Some(line) => page.add_readings(SAME_LINE, encodings_of(line, Scope::amd(), options, with_words)),
            None => page.add_readings(SAME_BITS, Paste::first_instructions(instruction.words(), options)),
        }
        page.sections.extend(reference);
        page
    }

    fn invalid(invalid: &Invalid, options: Options) -> Self {
        let target = invalid.dialect.target;
        let mut page = Self { title: hex_words(invalid.words()), subtitle: target.name().into(), ..Self::default() };
        page.prepend(format!("Not an instruction on {}: {invalid}.", target.name()), Role::Warning);
        page.add("Bits", [Block::Diagram(invalid.fields())]);
        page.add_readings(SAME_BITS, Paste::first_instructions(invalid.following(), options));
        if let Some(layout) = invalid.layout {
            page.add_fields(&invalid.fields(), &layout.parts, target);
        }
        page.bits =
            Some(Bits { dialect: Some(invalid.dialect), words: invalid.words().into(), pattern: None, text: None });
        page
    }

    /// The complaint, above the page of the instruction that was meant.
    fn refused(dialect: &Dialect, line: &str, refusal: &Refusal, options: Options) -> Self {
        let name = mnemonic(line).0;
        let scopes = [TargetSet::from(dialect.target).into(), Scope::amd()];
        let named = scopes.into_iter().find_map(|scope| Some((resolve(name, scope).first()?.entry, scope)));
        let mut page = named.map_or_else(Self::default, |(id, scope)| Self::entry(id, Context { scope, options }, 0));
        let reference = std::mem::take(&mut page.sections);
        let message = Span::new(format!("Refused on {}: {refusal}.", dialect.target.name()), Role::Warning);
        page.add("", [Block::Marked(line.into(), refusal.place.clone()), Block::Paragraph(vec![message])]);
        page.add_readings(SAME_LINE, encodings_of(line, Scope::amd(), options, with_words));
        page.sections.extend(reference);
        page.title = name.into();
        page
    }

    fn add_readings(&mut self, heading: &'static str, readings: Readings) {
        let rejecting = Scope::amd().targets - readings.iter().map(|(_, targets)| *targets).collect();
        let rejected = match rejecting {
            _ if readings.is_empty() => "Not valid on any target".into(),
            _ if rejecting.is_empty() => String::new(),
            _ => format!("Not valid on {rejecting}"),
        };
        self.add(heading, reading_blocks(readings).chain([Block::Paragraph(plain(rejected))]));
    }

    /// A number too short to be an instruction, as each of the 16-bit immediates that pack several values.
    pub fn immediate(value: u16, context: Context) -> Self {
        let mut page = Self { title: format!("{value:#x}"), ..Self::default() };
        page.prepend(
            format!("{value:#x} is {value}: too short for an instruction, so it is read as an operand."),
            Role::Strong,
        );
        let uses = [
            ("Wait counters", "s_waitcnt "),
            ("ALU delay", "s_delay_alu "),
            ("Dependency counters", "s_waitcnt_depctr "),
            ("Hardware register", "s_getreg_b32 s0, "),
            ("Message", "s_sendmsg "),
            ("Swizzle", "ds_swizzle_b32 v0, v1 offset:"),
        ];
        for (heading, start) in uses {
            page.add(
                heading,
                reading_blocks(encodings_of(&format!("{start}{value}"), context.scope, context.options, Encoded::text)),
            );
        }
        page
    }

    /// Drops the reference that follows the bits of pasted code; and unless `alone`, all but the bits.
    pub fn shorten(&mut self, alone: bool) {
        let kept: &[&str] = if alone {
            &[
                "Encoding",
                "Bits",
                PIECES,
                TABLE,
                NEEDS,
                SOURCE,
                CODE,
                SAME_BITS,
                SAME_LINE,
                "Operation",
                "Description",
                "Operands",
                "Fields",
            ]
        } else {
            &["Encoding", "Bits", PIECES]
        };
        self.closing = None;
        self.sections.retain(|section| section.heading.first().is_none_or(|heading| kept.contains(&&*heading.text)));
    }
}

/// Each operand and modifier that is written, and the name of the second half of a pair.
fn piece_rows(instruction: &Encoded) -> Vec<Row> {
    let (text, pieces) = instruction.pieces();
    let target = instruction.dialect.target;
    let about = |name: &'static str, kind| {
        let entry = EntryId::find(name, kind, target)?;
        Some(vec![Span::link(name, entry), Span::plain(format!(": {}", entry.get().summary))])
    };
    let mut rows = Vec::new();
    let mut second = instruction.second;
    for (index, PrintedOperand { form, operand, place }) in
        pieces.into_iter().enumerate().filter(|(_, piece)| !piece.place.is_empty())
    {
        if second.take_if(|second| std::ptr::eq(*second, form)).is_some() {
            rows.extend(about(&form.encoding().name, Kind::Instruction).map(|spans| vec![plain("::"), spans]));
        }
        let written = &text[place];
        let meaning = match is_modifier(operand) {
            true => about(&operand.name, Kind::Modifier).unwrap_or_else(|| plain(operand.name.as_str())),
            false => {
                let access = ["read", "written", "read and written"][operand.access as usize];
                let data_type =
                    if operand.data_type.is_empty() { String::new() } else { format!(" as {}", operand.data_type) };
                let is_register =
                    matches!(operand.syntax, Syntax::Register(_) | Syntax::ImageData(_) | Syntax::ImageAddress(_));
                plain(if is_register {
                    format!("{}, {access}{data_type}", operand.name)
                } else {
                    operand.name.to_string()
                })
            }
        };
        rows.push(vec![vec![Span::new(clipped(written), Role::Field(index as u8))], meaning]);
    }
    rows
}

fn with_words(instruction: &Encoded) -> String {
    format!("{}   {}", instruction.text(), hex_words(instruction.words()))
}

fn encodings_of(line: &str, scope: Scope, options: Options, describe: fn(&Encoded) -> String) -> Readings {
    let targets = (scope.targets & Scope::amd().targets).iter();
    TargetSet::group(
        targets.filter_map(|target| Some((describe(&Dialect::new(target, options).encode(line).ok()?), target.into()))),
    )
}

fn reading_blocks(readings: Readings) -> impl Iterator<Item = Block> {
    readings.into_iter().flat_map(|(text, targets)| {
        [
            Block::Paragraph(vec![Span::new(text, Role::Code)]),
            Block::Table(vec![vec![plain(""), plain(format!("on {targets}"))]]),
        ]
    })
}
