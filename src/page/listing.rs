//! The pages beside a listing: that of the line under the cursor, and a kernel at a glance.

use super::{Block, Context, Page, Role, Span, Spans, Specimen, Topic, plain};
use crate::db::{Isa, Scope};
use crate::input::{Item, Parts};
use crate::listing::{LineBits, Listing, Statement, Summary};

const BAR_COLUMNS: usize = 20;
const SETTERS_SHOWN: usize = 3;

impl Page {
    /// `to` is the scope of a porting check.
    pub fn listing_line(listing: &Listing, line: usize, to: Option<Scope>) -> Self {
        let line = listing.owner(line);
        let text = listing.text.line(line);
        let parts = Parts::of(&text);
        let statements = listing.statements(line, &parts);
        let context = Context { scope: listing.targets_at(line).0.into(), options: listing.options };
        let Some(first) = statements.first() else {
            let data = listing.amd_bits(line).filter(|bits| bits.is_printed);
            return match (data, listing.directive(line, &parts)) {
                (Some(bits), _) => Self::item(&bits.item, None, context),
                (None, Some(directive)) => Self::entry(directive, context, 0),
                (None, None) => Self::default(),
            };
        };
        let mut page = Self::statement(listing, line, first, context);
        for barrier in listing.barriers(line).iter().rev() {
            let setter = |&above: &usize| {
                let text = listing.text.line(above);
                let code = Parts::of(&text).code.split(';').next().unwrap_or_default().trim();
                format!("line {} ({code})", above + 1)
            };
            let mut setters: Vec<_> = barrier.setters.iter().take(SETTERS_SHOWN).map(setter).collect();
            setters.extend(
                barrier
                    .setters
                    .len()
                    .checked_sub(SETTERS_SHOWN)
                    .filter(|&more| more > 0)
                    .map(|more| format!("{more} more")),
            );
            let setters = if setters.is_empty() { "no line just above".into() } else { setters.join(", ") };
            page.prepend(format!("Waits on scoreboard {}, set by {setters}.", barrier.number), Role::Plain);
        }
        for finding in statements.iter().rev().filter_map(|statement| listing.finding(line, statement, to?)) {
            page.prepend(format!("{}.", finding.message), Role::Warning);
        }
        page
    }

    fn statement(listing: &Listing, line: usize, statement: &Statement, context: Context) -> Self {
        let (item, remark) = match statement.isa {
            Isa::Amdgpu => match listing.amd_bits(line) {
                Some(LineBits { item: Item::Refused { refusal, .. }, .. }) => {
                    (None, format!("The bits below are an example's, for this line does not encode here: {refusal}."))
                }
                Some(LineBits { item, has_fixups: true, .. }) => {
                    (Some(item), "Its label or symbol stands as 0 in the bits.".into())
                }
                bits => (bits.map(|bits| bits.item), String::new()),
            },
            _ => {
                let as_text = || {
                    let parsed = listing.nvidia_line(line, statement)?;
                    let verdict = parsed.verdict(context.scope, Default::default());
                    Some(Item::Line(parsed, verdict))
                };
                (listing.sass_bits(line, statement).map(Item::Sass).or_else(as_text), String::new())
            }
        };
        let (mut page, remark) = match (item, statement.entry) {
            (Some(item), _) => (Self::item(&item, None, context), remark),
            (None, Some(entry)) => {
                let mut page = Self::entry(entry, context, 0);
                page.narrow_to(Specimen::Unread);
                (page, remark)
            }
            (None, None) => (Self::default(), format!("{} is no known instruction.", statement.mnemonic)),
        };
        if !remark.is_empty() {
            page.prepend(remark, Role::Warning);
        }
        page
    }

    pub fn glance(summary: &Summary, to: Option<Scope>) -> Self {
        let mut page = Self { title: "At a glance".into(), ..Self::default() };
        let total: usize = summary.mnemonics.iter().map(|(_, count)| count).sum();
        let resources = summary.resources.iter().map(|&(label, value, key)| {
            vec![
                plain(label),
                plain(value.to_string()),
                plain(key.map_or("counted".into(), |key| format!("stated as {key}"))),
            ]
        });
        let counted = vec![plain("Instructions"), plain(total.to_string()), plain("counted, without the padding")];
        let rows = [counted].into_iter().chain(resources).collect();
        page.add(
            Topic::Summary,
            [Block::Paragraph(vec![Span::new(summary.kernel.title(), Role::Strong)]), Block::Table(rows)],
        );

        if let Some(to) = to {
            let rows = summary
                .findings
                .iter()
                .map(|(finding, count)| vec![plain(format!("{count}×")), plain(finding.message.clone())]);
            let verdict = if summary.findings.is_empty() {
                format!("Every instruction is the same on {to}.")
            } else {
                String::new()
            };
            page.add(Topic::Porting, [Block::Table(rows.collect()), Block::Paragraph(plain(verdict))]);
        }
        page.add(Topic::ByUnit, [bars(summary.units.iter().map(|&(unit, count)| (Span::plain(unit), count)), total)]);
        let mnemonics =
            summary.mnemonics.iter().map(|&(entry, count)| (Span::new(entry.get().name.as_str(), Role::Code), count));
        page.add(Topic::ByMnemonic, [bars(mnemonics, total)]);
        page
    }
}

/// The first row has the highest count.
fn bars(rows: impl Iterator<Item = (Span, usize)>, total: usize) -> Block {
    let mut most = None;
    let row = |(label, count): (Span, usize)| -> Vec<Spans> {
        let length = (count * BAR_COLUMNS).div_ceil(*most.get_or_insert(count));
        let share = format!("{count:>0$} {1:>3}%", total.to_string().len(), (200 * count / total).div_ceil(2));
        vec![vec![label], plain(share), vec![Span::new("█".repeat(length), Role::Field(0))]]
    };
    Block::Table(rows.map(row).collect())
}
