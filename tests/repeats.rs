//! A line that repeats another is not read again, which must never change an answer.

mod common;

use common::{choice, program};
use isa_tui::checks::PortCheck;
use isa_tui::program::{Choice, Program};
use proptest::prelude::*;

const INSTRUCTIONS: [&str; 12] = [
    "s_load_dword s4, s[0:1], 0",
    "s_add_u32 s5, s4, s4",
    "s_waitcnt lgkmcnt(0)",
    "global_load_dword v1, v[2:3], off",
    "v_mov_b32 v[first], v1",
    "v_mov_b32 v1, v0",
    "v_mov_b32_dpp v4, v1 row_shr:1",
    "v_cmp_eq_u32 vcc_lo, v1, v0",
    "s_nop first",
    "s_mov_b32 s6, 1f",
    "v_mac_f32 v1, v2, v3",
    "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v2",
];

/// Each changes how the lines below it are read, or stands between equal lines without doing so.
const OTHERS: [&str; 25] = [
    ".set first, 1",
    ".set first, 300",
    ".if 0",
    ".if elsewhere",
    ".if .amdgcn.gfx_generation_number == 9",
    ".else",
    ".endif",
    ".macro v_mac_f32",
    ".endm",
    ".rept 2",
    ".endr",
    "/*",
    "s_nop 0 /*",
    "*/",
    ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"",
    ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1250\"",
    ".amdhsa_wavefront_size32 0",
    "main:",
    "1:",
    ".long 0",
    "s_cbranch_scc0 1b",
    "s_set_vgpr_msb 1",
    "s_endpgm",
    "stray(1)",
    "; a comment",
];

/// All that the survey and the check say.
fn answers(listing: &Program, to: Option<&str>) -> Vec<String> {
    let check = PortCheck { to: to.map(|name| choice(name).targets()), ..PortCheck::default() };
    let mut all: Vec<_> = listing.kernels().iter().map(|kernel| format!("{kernel:?}")).chain(listing.notes()).collect();
    let account = check.sweep(listing, |placed| {
        all.push(format!("{}: {}", placed.line, placed.finding.message));
        Ok::<_, ()>(())
    });
    all.extend(account);
    all
}

proptest! {
    #![proptest_config(common::seeded(600))]

    #[test]
    fn equal_lines_give_what_they_give_with_different_comments(
        lines in prop::collection::vec(prop_oneof![5 => prop::sample::select(&INSTRUCTIONS), 1 => prop::sample::select(&OTHERS)], 20..120),
        own in prop::sample::select(&[None, Some("gfx942"), Some("gfx1250")]),
        to in prop::sample::select(&[None, Some("gfx1201")]),
    ) {
        let text = |comment: fn(usize) -> usize| {
            let line = |(number, line): (usize, &&str)| match INSTRUCTIONS.contains(line) {
                true => format!("{line} ; line {}\n", comment(number)),
                false => format!("{line}\n"),
            };
            format!("s_nop 0\n{}", lines.iter().enumerate().map(line).collect::<String>())
        };
        let own = own.map_or_else(Choice::default, choice);
        let [equal, different] = [text(|_| 0), text(|number| number)].map(|text| program(text, &own).ok());
        prop_assert_eq!(equal.map(|listing| answers(&listing, to)), different.map(|listing| answers(&listing, to)));
    }
}
