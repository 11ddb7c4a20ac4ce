//! What the viewer makes of the user's own file: the layout of a line, and a reload.

mod common;

use common::driver::Driver;
use crossterm::event::Event;
use std::fs;
use std::path::PathBuf;
use tempfile::TempDir;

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
