//! Breaks a page into lines of a given width.

use super::span::blanks;
use super::wrapping::{width_of, wrap};
use super::{Block, Language, Page, Role, Section, Span, Spans, Topic, diagram, highlight};
use std::borrow::Cow;
use unicode_width::UnicodeWidthStr;

const GAP: usize = 2;
/// The lines that a page has below the list at 80x24.
const FIRST_SCREEN: usize = 12;

#[derive(Clone, Debug, Default)]
pub struct PageLine {
    pub spans: Spans,
    /// Highlighting is slow, so it waits until the line is shown.
    pub language: Option<Language>,
}

impl From<Spans> for PageLine {
    fn from(spans: Spans) -> Self {
        Self { spans, language: None }
    }
}

impl PageLine {
    pub fn text(&self) -> String {
        self.spans.iter().map(|span| span.text.replace('\u{a0}', " ")).collect::<String>().trim_end().into()
    }

    pub fn highlighted(&self) -> Cow<'_, [Span]> {
        self.language.map_or(Cow::Borrowed(&self.spans), |language| highlight::line(language, &self.text()).into())
    }
}

impl Page {
    /// Only a diagram or a grid can be wider than `width`.
    pub fn lines(&self, width: usize) -> Vec<PageLine> {
        self.first_lines(width, usize::MAX)
    }

    /// It may stop once it has more than so many lines.
    pub fn first_lines(&self, width: usize, count: usize) -> Vec<PageLine> {
        let width = width.max(20);
        let mut lines = Vec::new();
        let mut above = None;
        for section in self.in_reading_order(width) {
            let follows_closely = matches!(
                (above, section.topic),
                (Some(Topic::Remark), Topic::Line) | (Some(Topic::Line), Topic::Summary)
            );
            if above.replace(section.topic).is_some() && !follows_closely {
                lines.push(PageLine::default());
            }
            lines.extend(section.lines(width, self.is_folded, count.saturating_sub(lines.len()).saturating_add(1)));
            if lines.len() > count {
                break;
            }
        }
        lines
    }

    /// The operation comes before the bits or the grammar, if it leaves their start on the smallest first screen.
    fn in_reading_order(&self, width: usize) -> impl Iterator<Item = &Section> {
        let mut sections: Vec<_> = self.sections.iter().collect();
        let find = |topics: &[Topic]| self.sections.iter().position(|section| topics.contains(&section.topic));
        if let Some((bits, operation)) =
            find(&[Topic::Encoding, Topic::LineEncoding, Topic::Grammar]).zip(find(&[Topic::Operation]))
        {
            let height = |section: &Section| section.lines(width, false, usize::MAX).len() + 1;
            let taken = || match sections[bits].topic {
                // A line has its words at the top.
                Topic::LineEncoding => 0,
                _ => self.sections[..bits].iter().map(height).sum::<usize>(),
            };
            if bits < operation
                && taken() + height(sections[operation]) + sections[bits].opening_height(width) <= FIRST_SCREEN
            {
                sections[bits..=operation].rotate_right(1);
            }
        }
        sections.into_iter().chain(self.later_sections())
    }
}

impl Section {
    /// It may stop after `most` lines.
    fn lines(&self, width: usize, is_folded: bool, most: usize) -> Vec<PageLine> {
        let heading = Some(self.heading()).filter(|heading| !heading.is_empty());
        let mut lines: Vec<_> = heading.iter().flat_map(|heading| wrap(heading, width)).map(PageLine::from).collect();
        for (index, block) in self.blocks.iter().enumerate() {
            if index > 0 && self.topic.is_prose() {
                lines.push(PageLine::default());
            }
            let most = most.saturating_sub(lines.len());
            lines.extend(match block {
                _ if most == 0 => break,
                Block::Diagram(fields) if is_folded => Block::Paragraph(diagram::folded(fields)).lines(width),
                _ => block.first_lines(width, most),
            });
        }
        lines
    }

    /// The heading, the example, and a diagram as far as its first digits.
    fn opening_height(&self, width: usize) -> usize {
        let examples = self.blocks.iter().map_while(|block| match block {
            Block::Paragraph(spans) => Some(wrap(spans, width).len()),
            _ => None,
        });
        wrap(&self.heading(), width).len() + examples.sum::<usize>() + 2
    }
}

impl Block {
    pub(super) fn lines(&self, width: usize) -> Vec<PageLine> {
        self.first_lines(width, usize::MAX)
    }

    /// It may stop after `most` lines.
    fn first_lines(&self, width: usize, most: usize) -> Vec<PageLine> {
        let rows = match self {
            Self::Paragraph(spans) => wrap(spans, width),
            Self::Code(language, text) => {
                let rows = text.lines().flat_map(|line| hanging(line, width));
                return rows.map(|spans| PageLine { spans, language: Some(*language) }).collect();
            }
            Self::Marked(text, place) => marked(text, place, width),
            Self::Table(rows) => table(rows, width, most),
            Self::Grid(cells) => {
                let cell_width = cells.iter().map(|cell| width_of(cell)).max().unwrap_or(0) + GAP;
                let row = |cells: &[Spans]| cells.iter().flat_map(|cell| padded(cell, cell_width)).collect();
                cells.chunks(((width + GAP) / cell_width).max(1)).map(row).collect()
            }
            Self::Lines(lines) => lines.clone(),
            Self::Elements(grid) => grid.lines(width),
            Self::Lanes(grid) => grid.lines(width, most),
            Self::Diagram(fields) => diagram::draw(fields, width),
        };
        rows.into_iter().map(PageLine::from).collect()
    }
}

fn padded(spans: &[Span], width: usize) -> Spans {
    [spans, &[blanks(width.saturating_sub(width_of(spans)))]].concat()
}

/// A line of code, whose continuations are indented.
fn hanging(line: &str, width: usize) -> Vec<Spans> {
    if line.width() <= width {
        return vec![vec![Span::plain(line.to_owned())]];
    }
    let mut rows = wrap(&[Span::plain(line.to_owned())], width - 4);
    rows.iter_mut().skip(1).for_each(|row| row.insert(0, Span::plain("    ")));
    rows
}

/// The part of a line around a place, and carets under the place.
fn marked(text: &str, place: &std::ops::Range<usize>, width: usize) -> Vec<Spans> {
    let text = text.replace('\t', " ");
    let (before, culprit) = (&text[..place.start], &text[place.clone()]);
    let skipped =
        (before.chars().count() + culprit.chars().count() + 1).saturating_sub(width).min(before.chars().count());
    let before: String = before.chars().skip(skipped).collect();
    let carets = format!("{}{}", " ".repeat(before.width()), "^".repeat(culprit.width().clamp(1, width)));
    let shown = before.chars().chain(text[place.start..].chars()).take(width);
    vec![vec![Span::new(shown.collect::<String>(), Role::Code)], vec![Span::new(carets, Role::Warning)]]
}

fn table(rows: &[Vec<Spans>], width: usize, most: usize) -> Vec<Spans> {
    let leading = rows.iter().map(|row| row.len().saturating_sub(1)).max().unwrap_or(0);
    let column_width = |column| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell: &Spans| width_of(cell)).max().unwrap_or(0) + GAP
    };
    let widths: Vec<_> = (0..leading).map(column_width).collect();
    let indent = widths.iter().sum::<usize>();
    // Where the last column would be a sliver, it goes below the others.
    let (indent, stacked) = if indent + 16 > width { (GAP, true) } else { (indent, false) };
    let mut lines = Vec::new();
    for (last, cells) in rows.iter().filter_map(|row| row.split_last()).take(most) {
        let mut start: Spans = cells.iter().zip(&widths).flat_map(|(cell, &width)| padded(cell, width)).collect();
        if stacked {
            lines.extend(wrap(&std::mem::take(&mut start), width));
        }
        for row in wrap(last, width - indent) {
            let gap = blanks(indent.saturating_sub(width_of(&start)));
            lines.push(start.drain(..).chain([gap]).chain(row).collect());
        }
    }
    lines
}
