//! The browser's state and screens, without a terminal.

mod common;

use crossterm::event::{Event, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use isa_tui::page::Context;
use isa_tui::settings::{BINDINGS, Key, Memory, Settings};
use isa_tui::tui::{App, Effect};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

struct Driver {
    app: App,
    size: (u16, u16),
}

impl Driver {
    fn new(architecture: &str, size: (u16, u16)) -> Self {
        let context = Context { scope: architecture.parse().unwrap(), ..Context::default() };
        let mut browser = Self { app: App::new("", context, Settings::default(), Memory::default()), size };
        browser.screen();
        browser
    }

    fn viewing(name: &str, size: (u16, u16)) -> Self {
        Self::viewing_file(&Path::new("tests/cases/listings").join(name), size)
    }

    fn viewing_file(path: &Path, size: (u16, u16)) -> Self {
        let app = App::viewing(path, Default::default(), Settings::default(), Memory::default()).unwrap();
        let mut browser = Self { app, size };
        browser.screen();
        browser
    }

    fn wide(architecture: &str) -> Self {
        Self::new(architecture, (160, 50))
    }

    fn event(&mut self, event: Event) -> Effect {
        let effect = self.app.handle(event);
        self.app.draw(&mut Buffer::empty(Rect::new(0, 0, self.size.0, self.size.1)));
        self.app.work();
        effect
    }

    /// Keys by their names in the settings, separated by spaces. Gives the effect of the last.
    fn press(&mut self, keys: &str) -> Effect {
        let keys = keys.split(' ').map(|name| name.parse::<Key>().unwrap());
        keys.fold(Effect::None, |_, key| self.event(Event::Key(KeyEvent::new(key.code, key.modifiers))))
    }

    fn type_text(&mut self, text: &str) -> &mut Self {
        text.chars().for_each(|letter| _ = self.event(Event::Key(crossterm::event::KeyCode::Char(letter).into())));
        self
    }

    fn click(&mut self, text: &str) {
        let screen = self.screen();
        let (row, line) = screen.lines().enumerate().find(|(_, line)| line.contains(text)).unwrap();
        let column = line[..line.find(text).unwrap()].chars().count() as u16;
        self.event(Event::Mouse(MouseEvent {
            kind: MouseEventKind::Down(MouseButton::Left),
            column,
            row: row as u16,
            modifiers: KeyModifiers::NONE,
        }));
    }

    fn screen(&mut self) -> String {
        let mut buffer = Buffer::empty(Rect::new(0, 0, self.size.0, self.size.1));
        self.app.draw(&mut buffer);
        let line = |cells: &[ratatui::buffer::Cell]| {
            cells.iter().map(|cell| cell.symbol().replace('\u{a0}', " ")).collect::<String>().trim_end().to_owned()
        };
        buffer.content.chunks(usize::from(self.size.0).max(1)).map(line).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    fn shows(&mut self, text: &str) {
        assert!(self.screen().contains(text), "no `{text}` in:\n{}", self.screen());
    }

    #[track_caller]
    fn copies(&mut self, keys: &str, text: &str) {
        assert_eq!(self.press(keys), Effect::Copy(text.into()), "{}", self.screen());
    }
}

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
    browser.shows("▶ buffer_atomic_add");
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

/// Each case is a target, a line, the keys after `L`, and what is then shown.
const LAYOUTS: [(&str, &str, &str, &str); 13] = [
    (
        "sm_80",
        "mma.sync.aligned.m8n8k128.row.col.s32.b1.b1.s32.xor.popc {%r1,%r2}, {%r3}, {%r4}, {%r1,%r2};",
        "g",
        "8×128 b1",
    ),
    ("sm_80", "mma.sync.aligned.m8n8k32.row.col.s32.u4.s4.s32 {%r1,%r2}, {%r3}, {%r4}, {%r1,%r2};", "g", "8×32 s4/u4"),
    (
        "sm_80",
        "mma.sync.aligned.m8n8k32.row.col.s32.u4.s4.s32 {%r1,%r2}, {%r3}, {%r4}, {%r1,%r2};",
        "v",
        "Not this line's",
    ),
    (
        "sm_80",
        "mma.sync.aligned.m8n8k64.row.col.s32.s4.s4.s32 {%r1,%r2}, {%r3}, {%r4}, {%r1,%r2};",
        "",
        "No layout is known",
    ),
    (
        "sm_80",
        "mma.sync.aligned.m16n8k16.row.col.f32.s16.s16.f32 {%r1}, {%r3}, {%r4}, {%r1};",
        "",
        "No layout is known",
    ),
    (
        "sm_80",
        "mma.sp.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%r1}, {%r3}, {%r4}, {%r1}, %r5, 0;",
        "",
        "no matrix layout",
    ),
    (
        "gfx950",
        "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[4:7], v[8:13], v[0:3] cbsz:4 blgp:2",
        "g",
        "16×128 fp4, 4 registers",
    ),
    (
        "gfx950",
        "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[4:7], v[8:13], v[0:3] cbsz:4 blgp:2",
        "tab",
        "128×16 fp6/bf6, 6 registers",
    ),
    ("gfx950", "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[4:11], v[12:19], v[0:3]", "g", "No layout of A is known"),
    (
        "gfx1250",
        "v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:19], v[20:35], v[0:7], v40, v41 matrix_a_fmt:MATRIX_FMT_BF6",
        "g",
        "16×128 fp6/bf6, 12 registers",
    ),
    (
        "gfx942",
        "v_mfma_f32_16x16x4_4b_f16 v[0:15], v[16:17], v[18:19], v[0:15] blgp:3",
        "tab",
        "blgp:3 moves its elements",
    ),
    (
        "gfx1100",
        "v_wmma_f16_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7] op_sel:[0,0,1]",
        "backtab",
        "op_sel:[0,0,1] moves",
    ),
    ("gfx942", "v_mfma_f32_16x16x16_f16 v[0:3], v4, v5, v[0:3]", "", "a line that does not encode"),
];

fn listing_for(target: &str, code: &str) -> String {
    match target.starts_with("sm_") {
        true => format!(".version 8.0\n.target {target}\n.entry k() {{\n{code}\n}}\n"),
        false => format!(".amdgcn_target \"amdgcn-amd-amdhsa--{target}\"\n{code}\n"),
    }
}

/// The folder lasts as long as the viewer needs it.
fn viewing_text(text: &str) -> (Driver, PathBuf, TempDir) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("kernel.s");
    fs::write(&path, text).unwrap();
    (Driver::viewing_file(&path, (160, 50)), path, folder)
}

#[test]
fn the_layout_is_that_of_the_line_in_a_file_or_a_paste() {
    for (target, line, keys, expected) in LAYOUTS {
        let (viewer, _, _folder) = viewing_text(&listing_for(target, line));
        let mut pasted = Driver::wide(target);
        pasted.event(Event::Paste(line.into()));
        for mut browser in [viewer, pasted] {
            browser.press(format!("enter L {keys}").trim());
            browser.shows(expected);
            assert_eq!(browser.screen().contains("lane/reg"), !keys.is_empty(), "{line}");
        }
    }
}

#[test]
fn the_layout_follows_the_wave_size_of_a_line_and_the_words_of_a_query() {
    let lines = ["v[0:7], v[8:15], v[16:23], v[0:7]", "v[0:3], v[8:15], v[16:23], v[0:3]"];
    for (operands, expected) in lines.into_iter().zip(["16×16 f32, 8 registers", "16×16 f32, 4 registers"]) {
        let (mut viewer, _, _folder) =
            viewing_text(&listing_for("gfx1100", &format!("v_wmma_f32_16x16x16_f16 {operands}")));
        viewer.press("L backtab");
        viewer.shows(expected);
    }
    for (query, expected) in [("mma.m8n8k128", "8×128 b1"), ("mma.m8n8k64", "No layout is known")] {
        let mut browser = Driver::wide("sm_80");
        browser.type_text(query).press("enter L");
        browser.shows(expected);
    }
}

#[test]
fn a_changed_file_is_reloaded_at_the_same_place() {
    let kernel = |name: &str, body: &str| format!(".type {name},@function\n{name}:\n{body}s_endpgm\n");
    let first = kernel("first", "s_nop 0\ns_barrier\n");
    let (mut viewer, path, _folder) =
        viewing_text(&(first.clone() + &kernel("second", "s_barrier\nv_mov_b32 v1, 0\ns_barrier\nv_not_b32 v2, v1\n")));
    viewer.type_text("tgfx906").press("enter");
    viewer.type_text("cgfx1201").press("enter } j j");
    viewer.shows("10/12");
    assert!(!viewer.app.watch());

    // Another kernel comes first, and this one has gained lines and changed its registers.
    let second = kernel("second", "s_nop 1\ns_nop 2\ns_barrier\nv_mov_b32 v5, 0\ns_barrier\nv_not_b32 v6, v5\n");
    fs::write(path.with_extension("new"), kernel("zeroth", "s_barrier\n") + &first + &second).unwrap();
    fs::rename(path.with_extension("new"), &path).unwrap();
    assert!(viewer.app.watch() && !viewer.app.watch());
    viewer.shows("The file has changed; r reloads it");
    viewer.press("r");
    ["16/18", "kernel.s  gfx906", "checked against gfx1201", "Reloaded"]
        .into_iter()
        .for_each(|text| viewer.shows(text));
    assert!(!viewer.app.watch() && !viewer.screen().contains("has changed"));

    fs::write(&path, "").unwrap();
    viewer.press("r");
    ["Not reloaded: the file has no instructions", "has changed", "16/18"]
        .into_iter()
        .for_each(|text| viewer.shows(text));
    fs::remove_file(&path).unwrap();
    assert!(viewer.app.watch());
    viewer.shows("The file is gone");
    fs::write(&path, first).unwrap();
    viewer.press("enter f5");
    viewer.shows("second is gone");
}

#[test]
fn a_reloaded_bundle_keeps_its_target_and_its_line() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("bundle");
    fs::copy("tests/cases/listings/bundle.hipfb", &path).unwrap();
    let mut viewer = Driver::viewing_file(&path, (160, 50));
    viewer.type_text("1100").press("enter } j j j");
    let body = |viewer: &mut Driver| viewer.screen().rsplit_once('\n').unwrap().0.to_owned();
    let before = body(&mut viewer);
    viewer.press("r");
    viewer.shows("Reloaded");
    assert_eq!(body(&mut viewer), before);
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
    viewer.shows("By mnemonic");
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
    let mut browser = Driver::new("all", (100, 200));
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
