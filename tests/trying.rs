//! The try view, and the sections of a page that come from running a line.

mod common;

use common::driver::Driver;
use common::run;
use crossterm::event::Event;
use isa_tui::db::{EntryId, Scope};
use isa_tui::page::{Context, Page, Topic};

const SMALL: (u16, u16) = (80, 24);

fn explains(target: &str, line: &str, phrases: &[&str]) {
    run(&["explain", "-a", target, line]).expect(0, phrases);
}

fn trying(target: &str, query: &str) -> Driver {
    let mut driver = Driver::new(target, SMALL);
    driver.event(Event::Paste(query.into()));
    driver.press("f8");
    driver
}

/// Each phrase is on the screen, with any spaces between its words.
#[track_caller]
fn shows(driver: &mut Driver, phrases: &[&str]) {
    let screen = driver.screen();
    let flat = screen.replace('│', " ").split_whitespace().collect::<Vec<_>>().join(" ");
    phrases.iter().for_each(|phrase| assert!(flat.contains(phrase), "no `{phrase}` in:\n{screen}"));
}

#[test]
fn a_line_says_which_lane_reads_which() {
    for (control, words) in [
        (
            "row_bcast:15 row_mask:0xa",
            "Lanes 16 to 31 read 15, and 48 to 63 read 47. Lanes 0 to 15 and 32 to 47 are not written.",
        ),
        ("row_bcast:31 row_mask:0xc", "Lanes 32 to 63 read 31."),
        (
            "row_shr:1 bank_mask:0x7",
            "In each group of 16, lanes 1 to 11 read 0 to 10. Lanes 0 and 12 to 15 of each are not",
        ),
        ("row_shl:2 bound_ctrl:1", "lanes 0 to 13 read 2 to 15. Lanes 14 to 15 of each have no source, and get 0."),
        ("row_mirror", "In each group of 16, lanes 0 to 15 read 15 down to 0."),
        ("quad_perm:[2,0,3,1]", "In each group of 4, lanes 0 to 3 read 2, 0, 3, 1."),
        ("wave_ror:1", "Lane 0 reads 63, and 1 to 63 read 0 to 62."),
    ] {
        explains("gfx942", &format!("v_add_f32_dpp v0, v1, v2 {control}"), &[words]);
    }
    explains("gfx942", "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,4)", &["Lane i reads lane i ^ 4."]);
    explains(
        "gfx942",
        "ds_bpermute_b32 v0, v1, v2",
        &["with v1 = 4*lane+4: Lanes 0 to 62 read 1 to 63, and 63 reads 0."],
    );
    explains("gfx1100", "v_permlanex16_b32 v0, v1, s0, s1", &["s0 = 0x76543210", "0 to 15 read 16 to 31"]);
    explains("gfx1100", "v_readlane_b32 s0, v1, 7", &["The wave reads lane 7."]);
    let kept = "Lanes 0 to 27 read 4 to 31. Lanes 28 to 31 keep their own values.";
    explains("sm_90", "shfl.sync.down.b32 %r1, %r2, 4, 31, -1;", &[kept]);
    run(&["show", "-a", "gfx942", "row_bcast"]).expect(0, &["16 to 31 read 15", "32 to 63 read 31"]);
}

#[test]
fn a_byte_permute_says_which_byte_goes_where() {
    let bytes =
        "byte 0 is byte 2 of v2 byte 1 is byte 3 of v1 byte 2 is the sign of byte 1 of v2, in every bit byte 3 is 0xff";
    explains("gfx1100", "v_perm_b32 v0, v1, v2, 0x0d080702", &[bytes]);
    assert!(!run(&["explain", "-a", "gfx942", "v_alignbyte_b32 v0, v1, 0, v1"]).stdout.contains("Which byte"));
    explains("gfx1100", "v_perm_b32 v0, s1, v2, 0x0c040c01", &["byte 1 of v2 byte 1 is 0x00 byte 2 is byte 0 of s1"]);
    explains("gfx942", "v_alignbyte_b32 v0, v1, v2, 3", &["byte 0 is byte 3 of v2 byte 1 is byte 0 of v1"]);
    explains(
        "sm_90",
        "prmt.b32 d, a, b, 0x0c73;",
        &["byte 3 of a byte 1 is byte 3 of b byte 2 is the sign of byte 0 of b"],
    );
}

#[test]
fn a_line_of_constants_has_a_result_and_no_other_has() {
    explains("gfx942", "s_bfm_b32 s0, 4, 8", &["Result s0 0x00000f00"]);
    explains("gfx942", "v_mul_f32_e64 v0, 0.5, -4.0", &["the default MODE v0 0xc0000000 -2.0 f32"]);
    explains("gfx942", "v_rcp_f32 v0, 4.0", &["0.25 f32 Approximate:"]);
    explains("sm_90", "mul.hi.u32 d, 0x80000000, 6;", &["d 0x00000003"]);
    for line in [
        "s_addc_u32 s0, 1, 2",
        "v_fmac_f32_e64 v0, 1.0, 2.0",
        "s_mov_b32 s0, later",
        "s_getpc_b64 s[0:1]",
        "v_mov_b32_sdwa v0, 1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD",
    ] {
        let text = run(&["explain", "-a", "gfx942", line]).stdout;
        assert!(text.contains("Operation") && !text.contains("\nResult"), "{text}");
    }
}

#[test]
fn arithmetic_has_worked_examples_among_its_closing_sections() {
    let show = |target, name, phrases| run(&["show", "-a", target, name]).expect(0, phrases);
    show("gfx1100", "v_add_f32", &["1.5 2.0 → 3.5", "inf -inf → nan", "-0.0 0.0 → 0.0"]);
    show("gfx1100", "v_rcp_f32", &["-2.5 → -0.4 approximate"]);
    show("gfx1100", "v_mul_hi_u32", &["2147483647 2147483647 → 1073741823"]);
    show("sm_90", "add", &["2147483647 2147483647 → -2"]);
    let entry = EntryId::named("v_add_f32").next().unwrap();
    let page = Page::entry(entry, Context { scope: Scope::amd(), ..Context::default() }, 0);
    assert!(page.sections.iter().all(|section| section.topic != Topic::Worked));
}

#[test]
fn the_result_follows_each_key_and_an_error_loses_nothing() {
    let mut driver = trying("gfx1100", "v_add_f32");
    shows(&mut driver, &["line v_add_f32_e32 v0, v1, v2", "out v0 0x40600000 3.5 f32"]);
    shows(driver.type_text("4"), &["0x40c00000 6.0"]);
    shows(driver.type_text("0"), &["0x42280000 42.0"]);
    shows(driver.type_text("z"), &["No result", "v1=40z: a value is"]);
    shows(driver.press_and("backspace up").type_text(", v9"), &["No result", "v1 40"]);
    driver.press("ctrl-u");
    shows(driver.type_text("v_mul_f32 v0, v1, v2"), &["0x42a00000 80.0"]);
    shows(driver.press_and("f1"), &["In the try view"]);
    driver.copies("esc ctrl-y", "isa-tui eval -a gfx1100 'v_mul_f32 v0, v1, v2' v1=40 v2=2.0");
    shows(driver.press_and("down down down").type_text("0x6"), &["Lane 1", "0 · 80 80 · ·"]);
    shows(driver.press_and("esc"), &["Operation"]);
}

#[test]
fn a_pasted_reduction_is_stepped_through() {
    let line = |shift| format!("v_add_u32_dpp v1, v1, v1 row_shr:{shift} bound_ctrl:1\ns_nop 1\n");
    let mut driver = trying("gfx942", &[1, 2, 4, 8].map(line).concat());
    shows(&mut driver, &["Line 1 of 8", "0 0 1 3 5 7 9 11 13"]);
    shows(driver.press_and("tab tab"), &["Line 3 of 8", "0 0 1 3 6 10 14 18 22"]);
    shows(driver.press_and("tab tab tab tab"), &["0 0 1 3 6 10 15 21 28 36 45 55 66 78 91 105 120"]);
}

#[test]
fn ptx_is_tried_with_its_locals_and_its_active_lanes() {
    let mut driver = trying("sm_90", "shfl.sync.bfly.b32 d, a, 1, 31, -1;");
    shows(&mut driver, &["Lane 0", "in a@1", "let from 1", "0 1 0 3 2 5 4"]);
    shows(driver.press_and("down").type_text("1"), &["Unspecified:"]);
}

#[test]
fn a_line_of_a_listing_is_tried_and_its_next_is_added() {
    let file = std::env::temp_dir().join(format!("isa-tui-try-{}.s", std::process::id()));
    std::fs::write(&file, ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\ns_mul_i32 s0, s1, 6\ns_lshl_b32 s0, s0, 1\n")
        .unwrap();
    let mut driver = Driver::viewing_file(&file, SMALL);
    shows(driver.press_and("g j T").type_text("5"), &["out s0 0x0000001e"]);
    shows(driver.press_and("up enter"), &["Line 2 of 2", "out s0 0x0000003c"]);
    std::fs::remove_file(file).unwrap();
}

#[test]
fn the_key_is_offered_only_where_something_runs() {
    for (query, is_offered) in [
        ("v_add_f32", true),
        ("row_shr", true),
        ("s_nop", true),
        ("image_sample", false),
        ("image_atomic_add", false),
        ("s_trap", false),
        ("vop3", false),
    ] {
        let mut driver = Driver::wide("gfx1100");
        assert_eq!(driver.type_text(query).press_and("enter").screen().contains("t try"), is_offered, "{query}");
        assert_eq!(driver.press_and("f8").screen().contains("┌ Try"), is_offered, "{query}");
    }
}

#[test]
fn a_value_can_be_a_sum_with_the_lane() {
    let last = |value: &str| {
        let run = run(&["eval", "--json", "-a", "gfx1100", "v_mov_b32 v0, v1", &format!("v1={value}")]);
        (run.status == 0).then(|| run.json()[0]["outputs"]["v0"][31].as_str().unwrap().to_owned())
    };
    assert_eq!(last("0x100+4*lane-1").unwrap(), "0x0000017b");
    assert_eq!(last("-lane").unwrap(), "0xffffffe1");
    assert_eq!([last("lane*lane"), last("lane+"), last("lane^1")], [None, None, None]);
}

#[test]
fn any_keys_at_any_size_leave_the_view_standing() {
    let keys =
        ["down", "down", "up", "enter", "backspace", "ctrl-u", "tab", "left", "x", "7", ",", "-", "f2", "pagedown"];
    let mut seed = 1_u64;
    for (size, query) in
        [((80, 24), "v_add_f32_dpp v0, v1, v2 row_shr:1"), ((21, 7), "ds_add_rtn_u32"), ((2, 2), "s_bfe_u32")]
    {
        let mut driver = trying("gfx1100", query);
        driver.size = size;
        for _ in 0..150 {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            driver.press(keys[(seed >> 33) as usize % keys.len()]);
        }
        driver.size = SMALL;
        driver.shows("┌ Try");
    }
}

#[test]
fn a_worked_example_runs_on_the_bits_that_it_shows() {
    common::run(&["show", "-a", "gfx950", "v_cvt_scalef32_f32_bf8"]).expect(0, &["0x1 1.0 → 1.5258789e-5"]);
    common::run(&["show", "-a", "gfx1201", "v_dot4_f32_fp8_fp8"]).expect(0, &["0xffffffff 0x1 -0.0 → nan"]);
}

#[test]
fn the_map_of_bytes_follows_the_selector() {
    let mut driver = trying("gfx942", "v_perm_b32 v0, v1, v2, v3");
    driver.size = (100, 60);
    driver.press_and("down down").type_text("0x0c0c0c04");
    shows(&mut driver, &["byte 0 is byte 0 of v1"]);
    driver.press_and("backspace").type_text("1");
    shows(&mut driver, &["byte 0 is byte 1 of v2"]);
}

#[test]
fn a_lane_s_matrix_is_wrapped_and_never_cut_off() {
    let mut driver = trying("gfx942", "v_mfma_f32_32x32x8_f16");
    driver.type_text("lane+1").size = (80, 60);
    let first = "272.0, 288.0, 304.0, 320.0, 400.0, 416.0, 432.0, 448.0, 528.0, 544.0, 560.0, 576.0, 656.0, 672.0";
    shows(&mut driver, &[&format!("0 ({first}, 688.0, 704.0) 1 (272.0")]);
    driver.press(&["pagedown"; 20].join(" "));
    shows(&mut driver, &["(64.0, 64.0, 64.0, 64.0)"]);
}

#[test]
fn a_register_that_is_read_twice_has_one_grid() {
    let mut driver = trying("gfx942", "v_add_f32 v0, v1, v1");
    driver.type_text("lane").size = (100, 60);
    assert_eq!(driver.screen().lines().filter(|line| line.contains("│ v1 ") && line.contains(" 15")).count(), 1);
}
