//! The help, as a page made from the table of keys.

use crate::page::{Block, Page, Role, Section, Span, Topic};
use crate::settings::{BINDINGS, Keymap, Mode};

const QUERIES: [(&str, &str); 11] = [
    ("add f32", "Words, in any order, of a name or of what it does"),
    ("popcount", "A concept, or another vendor's word for it"),
    ("ld.global.nc.f32", "A name with its modifiers, its suffix or its old spelling"),
    ("d7074001 00020081", "Machine code, as words or bytes, or pasted from any listing"),
    ("s_waitcnt 0xc07f", "A line of assembly, to see its bits or why it is refused"),
    ("0xc07f", "An immediate, as counters, a delay, a register or a swizzle"),
    ("format:vop3", "Only that format; also isa:, category:, reads: and writes:"),
    ("kind:register", "Also format, modifier, directive and term"),
    ("diff:gfx942", "What differs from this tab to there; change:renamed narrows it"),
    ("__builtin_amdgcn_rcpf", "A builtin, an intrinsic, or a compiler's error about one"),
    ("*", "Beside a row: only some chips of this tab have it"),
];

pub fn page(keymap: &Keymap, first: Mode) -> Page {
    let row =
        |key: String, description: &'static str| vec![vec![Span::new(key, Role::Code)], vec![Span::plain(description)]];
    let section = |topic, caption, rows| Section { topic, caption, blocks: vec![Block::Table(rows)] };
    let keys = |(mode, heading)| {
        let rows = BINDINGS.iter().filter(|binding| binding.mode == mode).map(|binding| {
            row(
                keymap.keys(mode, binding.action).map(|key| key.to_string()).collect::<Vec<_>>().join(" "),
                binding.description,
            )
        });
        section(Topic::Keys, vec![Span::new(heading, Role::Heading)], rows.collect())
    };
    let mut modes = [
        (Mode::List, "In the list"),
        (Mode::Everywhere, "Everywhere"),
        (Mode::Page, "In a page"),
        (Mode::Editor, "In the bit editor"),
        (Mode::Listing, "In a listing"),
        (Mode::Matrix, "In a matrix layout"),
    ];
    modes.sort_by_key(|(mode, _)| *mode != first);
    let mut sections: Vec<_> = modes.map(keys).into();
    sections.insert(
        usize::from(first != Mode::List),
        section(Topic::Queries, Vec::new(), QUERIES.map(|(query, meaning)| row(query.into(), meaning)).into()),
    );
    let legend = "Fixed bits stand on a double line, unused ones are dots, and an operand has the colour of its field.";
    sections.push(Section {
        topic: Topic::Diagrams,
        caption: Vec::new(),
        blocks: vec![Block::Paragraph(vec![Span::plain(legend)])],
    });
    Page { title: "Help".into(), sections, ..Page::default() }
}
