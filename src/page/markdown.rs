//! A page as Markdown.

use super::{Block, Page, Role, Span};

const WIDTH: usize = 100;

impl Page {
    pub(super) fn markdown(&self) -> String {
        let mut parts = vec![format!("# {}", self.title), self.subtitle.clone()];
        for section in self.all_sections() {
            let heading = section.heading();
            if !heading.is_empty() {
                parts.push(format!("## {}", heading.iter().map(|span| &*span.text).collect::<String>()));
            }
            parts.extend(section.blocks.iter().map(|block| match block {
                Block::Paragraph(spans) if spans.iter().all(|span| !matches!(span.role, Role::Field(_))) => {
                    spans.iter().map(inline).collect()
                }
                _ => format!(
                    "```\n{}\n```",
                    block.lines(WIDTH).iter().map(|line| line.text()).collect::<Vec<_>>().join("\n")
                ),
            }));
        }
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n") + "\n"
    }
}

fn inline(span: &Span) -> String {
    match span.role {
        Role::Code | Role::Link => format!("`{}`", span.text),
        _ => span.text.replace('\u{a0}', " ").replace('*', "\\*").replace('<', "\\<"),
    }
}
