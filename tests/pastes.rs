//! Pasted machine code, in the layouts that tools print.

mod common;

use common::{choice, items};
use isa_tui::program::dump::Order;
use isa_tui::program::{Choice, Excerpt, Item, ReadError};
use proptest::prelude::*;

/// The program in every paste: c0060080 00000008, 020204ff 3fc00001, bf8c0f70, bf810000 on gfx900.
const PROGRAM: [&str; 4] =
    ["s_load_dwordx2 s[2:3], s[0:1], 0x8", "v_add_f32_e32 v1, 0x3fc00001, v2", "s_waitcnt vmcnt(0)", "s_endpgm"];

fn excerpts(text: &str, choice: &Choice) -> Result<Vec<Excerpt>, ReadError> {
    common::document(text, choice)?.into_excerpts()
}

fn readings(text: &str, architecture: &str) -> Vec<(Option<Order>, Vec<String>)> {
    let excerpts = excerpts(text, &choice(architecture)).unwrap_or_else(|error| panic!("{error}:\n{text}"));
    excerpts.iter().map(|excerpt| (excerpt.order, items(excerpt).iter().map(Item::text).collect())).collect()
}

fn layouts() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("cases/pastes.txt").split("\n=== ").skip(1).map(|case| case.split_once('\n').unwrap())
}

#[test]
fn every_layout_gives_the_program() {
    assert!(layouts().count() > 20);
    for (name, text) in layouts() {
        assert_eq!(readings(text, "gfx900")[0].1, PROGRAM, "{name}");
    }
}

#[test]
fn layouts_survive_what_editors_and_terminals_do_to_them() {
    let variants: [fn(&str) -> String; 6] = [
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| format!("\u{feff}{text}"),
        |text| text.lines().map(|line| format!("\x1b[32m{line}\x1b[0m  \n\n")).collect(),
        |text| text.to_uppercase(),
        |text| format!("Here is what I get:\n```\n{text}\n```\nAny idea?"),
    ];
    for ((name, text), (index, variant)) in
        layouts().flat_map(|layout| variants.iter().enumerate().map(move |variant| (layout, variant)))
    {
        assert_eq!(readings(&variant(text), "gfx900")[0].1, PROGRAM, "{name}, variant {index}");
    }
}

#[test]
fn decode_reads_every_layout_that_has_code() {
    for (name, text) in layouts().filter(|(name, _)| !name.contains("no code")) {
        let run = common::run_with(&["decode", "-a", "gfx900", "--json"], text.as_bytes());
        let texts: Vec<_> =
            run.json().iter().map(|result| result["text"].as_str().unwrap_or("an error").to_owned()).collect();
        assert_eq!(texts, PROGRAM, "{name}");
    }
}

#[test]
fn both_byte_orders_are_shown_where_both_are_valid() {
    let orders = |text| readings(text, "gfx900").into_iter().map(|(order, _)| order.unwrap()).collect::<Vec<_>>();
    assert_eq!(orders("01050002"), [Order::Words, Order::Bytes]);
    assert_eq!(orders("0x01050002"), [Order::Words]);
    assert_eq!(orders("700f8cbf"), [Order::Bytes]);
    assert_eq!(readings("0x2040501", "gfx900")[0].1, ["v_add_f32_e32 v2, v1, v2"]);
    assert!(readings("00000008c0060080", "gfx900").contains(&(Some(Order::Quads), vec![PROGRAM[0].into()])));
}

#[test]
fn a_dump_that_leaves_out_repeated_lines_is_filled_in() {
    let dump = "000000 bf800000 bf800000 bf800000 bf800000\n*\n000040 bf810000\n000044\n";
    assert_eq!(readings(dump, "gfx900")[0].1, [vec!["s_nop 0"; 16], vec!["s_endpgm"]].concat());
}

#[test]
fn targets_that_agree_are_grouped() {
    let groups = excerpts("0x06000501", &choice("amd")).unwrap();
    let groups: Vec<_> =
        groups.iter().map(|group| format!("{} on {}", items(group)[0].text(), group.targets)).collect();
    let expected = [
        "v_add_f32_e32 v0, v1, v2 on GCN 1, 2; CDNA 5; RDNA 1, 2, 3, 3.5, 4m, 4, 5",
        "v_subrev_f32_e32 v0, v1, v2 on GCN 3, 5; CDNA 1, 2, 3, 4",
    ];
    assert_eq!(groups, expected);
}

#[test]
fn the_text_can_name_its_target() {
    let text = "\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx942:xnack-\"\n\ts_nop 0\n";
    let excerpts = excerpts(text, &Choice::default()).unwrap();
    assert_eq!(excerpts.iter().map(|excerpt| excerpt.targets.to_string()).collect::<Vec<_>>(), ["gfx942"]);
}

#[test]
fn what_is_not_code_says_so() {
    let error = |text: &str| excerpts(text, &Choice::default()).err().unwrap();
    assert!(matches!(error("fused multiply add"), ReadError::Nothing));
    assert!(matches!(error("0x01 0x05 0x00"), ReadError::PartialWord(3)));
    assert!(matches!(error(&"bf800000\n".repeat(300_000)), ReadError::TooLarge));
}

proptest! {
    #![proptest_config(common::seeded(3000))]

    #[test]
    fn a_damaged_paste_gives_code_or_an_error(layout in 0..layouts().count(), place in any::<proptest::sample::Index>(), cut in 0..30usize, junk in "[-*|:;,.=/{}<> \n\\[\\]0-9a-fxé]{0,6}") {
        let mut text = layouts().nth(layout).unwrap().1.to_owned();
        let start = place.index(text.len());
        text.replace_range(start..text.len().min(start + cut), &junk);
        if let Ok(excerpts) = excerpts(&text, &choice("gfx900")) {
            prop_assert!(excerpts.iter().all(|excerpt| !items(excerpt).is_empty()));
        }
    }
}
