//! The browser's state and screens, without a terminal.

mod common;

use common::driver::Driver;
use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use isa_tui::page::Context;
use isa_tui::settings::{BINDINGS, Memory, Settings};
use isa_tui::tui::{App, Effect};

#[test]
fn screens_at_both_sizes() {
    for size in [(80, 24), (160, 50)] {
        let mut browser = Driver::new("gfx1100", size);
        let mut snapshot = |name: &str, text: &str, keys: &str| {
            browser.type_text(text).press(keys);
            insta::assert_snapshot!(format!("{name}_{}x{}", size.0, size.1), browser.screen());
        };
        snapshot("list", "add f32", "home");
        snapshot("page", "", "enter l");
        snapshot("editor", "", "e right up");
        snapshot("copy_menu", "", "c");
    }
}

#[test]
fn the_selection_follows_a_rename_across_tabs() {
    let mut browser = Driver::wide("gfx900");
    browser.type_text("ds b128").press("down");
    browser.shows("▶ ds_write_b128");
    browser.press("tab tab ctrl-g ctrl-g ctrl-g");
    browser.shows("[RDNA]");
    browser.shows("> ds b128");
    browser.shows("▶ ds_store_b128");
    browser.press("tab backtab backtab backtab");
    browser.shows("▶ ds_write_b128");
}

#[test]
fn a_generation_marks_what_only_some_chips_have() {
    let mut browser = Driver::wide("gcn5");
    browser.type_text("v_dot4_i32_i8");
    browser.shows("v_dot4_i32_i8*");
    browser.shows("Here, only on gfx906.");
}

#[test]
fn a_match_on_other_targets_says_where() {
    Driver::wide("gfx1030").type_text("v_mac_f32").shows("v_mac_f32 is not here");
}

#[test]
fn the_other_vendors_name_lists_its_counterpart() {
    let mut browser = Driver::wide("gfx942");
    browser.type_text("PRMT");
    browser.shows("▶ v_perm_b32");
    browser.shows("PRMT is not here; the nearest is v_perm_b32");
}

#[test]
fn a_gpu_in_the_query_outranks_the_tab() {
    let mut browser = Driver::wide("gfx1100");
    browser.type_text("mi300x mfma 16x16x16 f16");
    browser.shows("▶ v_mfma_f32_16x16x16_f16");
    browser.shows("gfx942 · Instinct MI300X");
}

#[test]
fn the_picker_takes_a_product() {
    let mut browser = Driver::wide("all");
    browser.press("ctrl-t");
    browser.type_text("steam d").press("enter");
    browser.shows("gfx1033 · Steam Deck");
}

#[test]
fn copying_follows_the_encoding_and_the_menu() {
    let mut browser = Driver::wide("gfx1100");
    browser.type_text("v_add_f32").copies("ctrl-y", "06000501");
    browser.copies("ctrl-e ctrl-y", "d5030000 02020501");
    browser.copies("ctrl-o a s s e m enter", "v_add_f32_e64 v0, v1, v2");
    browser.copies("ctrl-e ctrl-y", "v_add_f32_dpp v0, v1, v2 row_shr:1 row_mask:0xf bank_mask:0xf");
    assert!(
        matches!(browser.press("ctrl-x"), Effect::Quit { printing: Some(text) } if text.starts_with("v_add_f32_dpp"))
    );
    let mut ptx = Driver::wide("ptx");
    assert!(matches!(ptx.type_text("popc").press("ctrl-y"), Effect::Copy(text) if text.starts_with("popc.")));
}

#[test]
fn links_lead_on_and_back() {
    let mut browser = Driver::wide("gfx1100");
    browser.type_text("v_add_f32").press("enter n enter");
    browser.shows("┌ exec ");
    browser.press("[");
    browser.shows("┌ v_add_f32 ");
    browser.press("]");
    browser.shows("┌ exec ");
}

#[test]
fn an_opcode_map_can_be_walked() {
    let mut browser = Driver::wide("gfx900");
    browser.type_text("sopk").press("enter n right enter");
    browser.shows("┌ s_cmovk_i32 ");
}

#[test]
fn a_paste_fills_the_list_with_its_own_bits() {
    let mut browser = Driver::wide("gfx900");
    browser.event(Event::Paste("\ts_nop 3 ; bf800003\r\tv_add_f32_e32 v9, s8, v7 ; 02120e08\r".into()));
    browser.shows("[2 pasted lines]");
    browser.copies("down ctrl-y", "02120e08");
    browser.shows("SRC0 s8");
    browser.press("backspace");
    browser.shows("┌ Welcome ");
}

#[test]
fn a_name_wins_over_hex_and_a_refused_line_is_marked() {
    Driver::wide("all").type_text("dadd").shows("┌ DADD ");
    Driver::wide("gfx900").type_text("s_mov_b64 s[1:2], 0").shows("          ^^^^^^");
}

#[test]
fn the_editor_keeps_text_bits_and_hex_together() {
    let mut browser = Driver::wide("gfx1100");
    browser.type_text("v_add_f32").copies("enter e up up y", "06040501");
    browser.shows("v_add_f32_e32 v2, v1, v2");
    browser.copies("right right = s 7 enter y", "06040407");
    browser.copies(", , , space y", "0604040f");
    browser.copies("2 4 2 enter y", "060404f2");
    browser.press("= 9 9 9");
    browser.shows("only 9 bits");
    browser.copies("esc y", "060404f2");
    browser.press("a");
    browser.type_text(" clamp").shows("does not go with this suffix");
    browser.press("ctrl-u");
    browser.type_text("s_endpgm").copies("enter y", "bfb00000");
    browser.shows("┌ s_endpgm ");
}

#[test]
fn the_editor_changes_a_sass_line_and_its_control_bits() {
    let mut browser = Driver::wide("sm_80");
    browser.type_text("0x000000080408723c 0x004fee000000180c").press("enter e = r 1 2");
    browser.copies("enter y", "040c723c 00000008 0000180c 004fee00");
    browser.shows("HMMA.16816.F32 R12, R4, R8, R12");
    browser.press("a ctrl-u");
    browser.type_text("[B--2---:R-:W-:-:S05] HMMA.16816.F32.BF16 R8, R4, R8, R12");
    browser.copies("enter y", "0408723c 00000008 0004180c 004fea00");
    browser.press("a");
    browser.type_text(".X").shows("comes the end of the line");
}

#[test]
fn a_diff_is_filtered_like_the_list() {
    let mut browser = Driver::new("gfx1030", (80, 24));
    browser.press("ctrl-d");
    browser.type_text("7900 xtx").press("enter");
    browser.shows("> diff:gfx1100");
    browser.type_text("ds read b64").shows("▶ renamed    ds_read_b64");
    browser.shows("ds_read_b64 is renamed to ds_load_b64 on gfx1100");
    browser.press("ctrl-u");
    browser.type_text("diff:sm_80").shows("same vendor");
}

#[test]
fn stacked_diagrams_mark_the_fields_that_move() {
    let mut browser = Driver::wide("gfx700");
    browser.type_text("v_fma_f32").press("enter s");
    browser.type_text("gfx900").press("enter");
    browser.shows("On gfx900, wave64");
    browser.shows("moves from 25:17 to 25:16");
    browser.press("s");
    assert!(!browser.screen().contains("moves from"));
}

#[test]
fn a_cursor_reads_off_a_matrix_element() {
    let mut browser = Driver::new("gfx942", (80, 24));
    browser.type_text("v_mfma_f32_16x16x16_f16").press("enter L j j j l l l l l l");
    browser.shows("A[3][6]  lane 19, register 1, bits 15:0");
    browser.press("tab tab tab");
    browser.shows("D[3][6]  lane 6, register 3");
}

#[test]
fn hints_show_the_keys_of_the_settings() {
    let keys = "[keys.everywhere]\nconfirm = ['f4']\n[keys.overlay]\ncancel = ['x']\n[keys.link]\ncancel = ['z']";
    let app = App::new("", Context::default(), Settings::parse(keys).unwrap(), Memory::default());
    let mut browser = Driver { app, size: (160, 50) };
    browser.press("?");
    browser.shows("↑↓ scroll  x close");
    browser.press("x ctrl-t");
    browser.shows("F4 choose  Esc cancel");
    browser.type_text("gfx1100").press("f4");
    browser.type_text("v_add_f32").press("enter n");
    browser.shows("Enter follow  ←↑↓→ other link  z drop");
}

#[test]
fn a_page_made_ahead_is_the_page_of_its_row() {
    let (mut stepping, mut jumping) = (Driver::wide("gfx1100"), Driver::wide("gfx1100"));
    stepping.type_text("add f32").press("down down down ctrl-e down tab down backtab up up");
    jumping.type_text("add f32").press("tab backtab");
    jumping.click(stepping.screen().split("▶ ").nth(1).unwrap().split(' ').next().unwrap());
    assert_eq!(stepping.screen(), jumping.screen());
}

#[test]
fn listings_at_both_sizes() {
    for (name, keys, size) in [("clang.s", "j j j", (80, 24)), ("cuobjdump.txt", "/ f f m a enter", (160, 50))] {
        let mut viewer = Driver::viewing(name, size);
        viewer.press(keys);
        insta::assert_snapshot!(format!("listing_{}x{}", size.0, size.1), viewer.screen());
    }
}

#[test]
fn a_kernel_of_a_bundle_is_found_read_and_checked() {
    let mut viewer = Driver::viewing("bundle.hipfb", (160, 50));
    viewer.type_text("1100").press("enter p");
    viewer.type_text("rdc64").press("enter");
    viewer.shows("demo::reduce<64>(float const*, float*, int)");
    viewer.type_text("/execnz").press("enter l");
    viewer.copies("y", "dc520000 057c0001");
    viewer.copies("h y", "bfa6fff0");
    viewer.type_text("c1201").press("enter");
    viewer.type_text("/s_barrier").press("enter");
    viewer.shows("s_barrier is missing on gfx1201");
    viewer.press("i");
    viewer.shows("1×  s_barrier is missing on gfx1201");
    viewer.press("end");
    viewer.shows("s_barrier            1");
}

#[test]
fn the_mouse_does_what_keys_do() {
    let mut browser = Driver::wide("gfx1100");
    browser.type_text("add f32").click("ds_add_f32");
    browser.shows("┌ ds_add_f32 ");
    browser.click("CDNA");
    browser.shows("[CDNA]");
    browser.click("EXEC");
    browser.shows("┌ exec ");
}

#[test]
fn bookmarks_and_recent_queries_are_recalled() {
    let mut browser = Driver::wide("gfx1100");
    browser.type_text("s_sleep").press("ctrl-s enter esc esc ctrl-r");
    browser.shows("* s_sleep");
    browser.press("down enter");
    browser.shows("> s_sleep");
}

#[test]
fn the_help_names_every_action() {
    let mut browser = Driver::new("all", (100, 260));
    browser.press("?");
    BINDINGS.iter().for_each(|binding| browser.shows(binding.description));
    assert_eq!(browser.press("q"), Effect::None);
    assert_eq!(browser.press("ctrl-c"), Effect::Quit { printing: None });
}

/// `MONKEY_EVENTS` lengthens the run.
#[test]
fn random_keys_pastes_and_sizes_never_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let keys: Vec<_> = BINDINGS.iter().flat_map(|binding| binding.keys.split(' ')).collect();
    let pastes: Vec<_> = include_str!("cases/pastes.txt")
        .split("=== ")
        .chain(["v_add_f32 v0, é, 漢", "0xc07f", "kind:format ", "\x1b[2J\0", "HMMA.16816.F32 R8, R4"])
        .collect();
    let listings = ["clang.s", "bundle.hipfb", "cuobjdump.txt", "nvdisasm.txt", "demo.ptx", "layouts.txt"];
    let mut browser = Driver::wide("all");
    let mut screens = std::collections::HashSet::new();
    for step in 0..std::env::var("MONKEY_EVENTS").map_or(10_000, |count| count.parse().unwrap()) {
        // A fifth of the run is in listings.
        match step % 2500 {
            0 => browser = Driver::wide("all"),
            2000 | 2250 => browser = Driver::viewing(listings[random.usize(..listings.len())], (160, 50)),
            _ => {}
        }
        match random.u8(..100) {
            0..2 => {
                browser.size = if random.bool() {
                    (random.u16(..12), random.u16(..8))
                } else {
                    (random.u16(..200), random.u16(..60))
                }
            }
            2..5 => _ = browser.event(Event::Paste(pastes[random.usize(..pastes.len())].into())),
            5..10 => {
                let kind =
                    [MouseEventKind::Down(MouseButton::Left), MouseEventKind::ScrollDown, MouseEventKind::ScrollUp]
                        [random.usize(..3)];
                browser.event(Event::Mouse(MouseEvent {
                    kind,
                    column: random.u16(..160),
                    row: random.u16(..40),
                    modifiers: KeyModifiers::NONE,
                }));
            }
            10..20 => _ = browser.type_text(["v_", "add", " ", "s", "1", "f32", "漢", ".", ","][random.usize(..9)]),
            20..26 => _ = browser.press(["ctrl-u", "enter e"][random.usize(..2)]),
            _ => _ = browser.press(keys[random.usize(..keys.len())]),
        }
        if step % 20 == 0 {
            let screen = browser.screen();
            assert!(!screen.contains(|letter: char| letter.is_control() && letter != '\n'), "{screen}");
            screens.insert(screen);
        }
    }
    assert!(screens.len() > 100, "the run got stuck");
}

#[test]
fn the_smallest_first_screen_has_the_operation_and_the_bits_or_a_lines_meaning() {
    let mut browser = Driver::new("gfx942", (80, 24));
    browser.type_text("v_fma_f32");
    ["Fused multiply-add f32", "Operation", "d1cb0000 040e0501", "│1 1 0 1 0 0│"]
        .into_iter()
        .for_each(|text| browser.shows(text));
    // A long operation follows the bits.
    for name in ["v_div_scale_f32", "v_perm_b32", "buffer_atomic_cmpswap", "v_mfma_f32_16x16x16_f16"] {
        browser.press_and("ctrl-u").type_text(name).shows("│ │1 1 ");
    }
    browser.press_and("ctrl-u").type_text("ds_read2st64_b64 v[0:3], v4 offset0:2");
    ["d8f00002 00000004", "Piece by piece", "│ offset0:2 "].into_iter().for_each(|text| browser.shows(text));
    Driver::viewing("clang.s", (80, 24)).shows("│ s[4:5] ");
    Driver::viewing("cuobjdump.txt", (80, 24)).shows("│ c[0x0][0x28] ");
}

#[test]
fn a_folded_diagram_stays_folded_but_for_the_editor() {
    let mut browser = Driver::new("gfx942", (80, 24));
    browser.type_text("v_add_f32").press("f4");
    browser.shows("Folded: SRC0=0x101 VSRC1=2 VDST=0 OP=1");
    browser.press_and("down down").shows("Folded:");
    browser.press_and("enter e").shows("═");
    browser.press_and("esc h z").shows("═");
}

#[test]
fn chords_with_alt_edit_the_query() {
    let mut browser = Driver::wide("gfx942");
    browser.type_text("one two three").press_and("alt-b alt-b alt-d").shows("> one three");
    browser.press_and("alt-b alt-f alt-backspace").shows("> three");
    // Any other is Esc and then a quick letter.
    browser.press_and("alt-v").shows("> v ");
}

#[test]
fn a_key_of_the_settings_wins_over_a_newer_default() {
    let keys = "[keys.everywhere]\nnext_family = ['z']\n[keys.page]\nfold = ['w']";
    let app = App::new("v_add_f32", Context::default(), Settings::parse(keys).unwrap(), Memory::default());
    let mut browser = Driver { app, size: (160, 50) };
    browser.press_and("enter w").shows("Folded:");
    let app = App::new(
        "v_add_f32",
        Context::default(),
        Settings::parse(keys.split("[keys.page]").next().unwrap()).unwrap(),
        Memory::default(),
    );
    Driver { app, size: (160, 50) }.press_and("enter z").shows("[GCN]");
}

#[test]
fn a_page_that_is_kept_or_made_ahead_is_the_one_that_would_be_made() {
    for query in ["fmaf32", "v_add_co_u32", "ld.global.nc", "popcount", "v_mac_f32", "hmma sm_90"] {
        let mut typing = Driver::wide("all");
        for (end, letter) in query.char_indices() {
            typing.type_text(&letter.to_string()).rest();
            let mut pasting = Driver::wide("all");
            pasting.app.handle(Event::Paste(query[..=end].into()));
            assert_eq!(typing.screen(), pasting.screen(), "{}", &query[..=end]);
        }
    }

    let (mut random, mut resting, mut hurried) =
        (fastrand::Rng::with_seed(1), Driver::wide("all"), Driver::wide("all"));
    let keys = ["f", "m", "a", "v", "_", "3", "2", "backspace", "ctrl-u", "down", "up", "tab", "ctrl-e", "enter z /"];
    for step in 0..1500 {
        // The keys of a burst come with no frame between them.
        for key in (0..random.usize(1..3)).flat_map(|_| keys[random.usize(..keys.len())].split(' ')) {
            let isa_tui::settings::Key { code, modifiers } = key.parse().unwrap();
            for driver in [&mut resting, &mut hurried] {
                driver.app.handle(Event::Key(crossterm::event::KeyEvent::new(code, modifiers)));
            }
        }
        assert_eq!(resting.screen(), hurried.screen(), "step {step}");
        resting.rest();
    }
}
