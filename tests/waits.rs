//! The check of wait counters: each rule fires without its wait, and just does not with it.

mod common;

use common::{choice, program, run_with};
use isa_tui::checks::{Finding, Gap, Impact, PortCheck, Timing, Waits};
use isa_tui::program::Program;

/// The lines of a case stand between bars.
fn listing(target: &str, code: &str) -> Program {
    program(code.replace(" | ", "\n"), &choice(target)).unwrap()
}

#[track_caller]
fn timing(target: &str, code: &str) -> Timing {
    let program = listing(target, code);
    let mut timing = Timing::default();
    for lines in program.routine_lines() {
        timing.append(PortCheck::default().timing(&program, lines));
    }
    timing.findings.retain(|(_, finding)| finding.impact == Impact::Wait);
    timing
}

#[track_caller]
fn findings(target: &str, code: &str) -> Vec<(usize, Finding)> {
    let timing = timing(target, code);
    assert_eq!(timing.gaps.get(&Gap::Unread), None, "{code}");
    timing.findings
}

#[track_caller]
fn is_clean(target: &str, code: &str) {
    assert_eq!(findings(target, code), [], "{target}: {code}");
}

/// The line after the `@` needs exactly this wait, for the first line: its last count may be no higher.
#[track_caller]
fn needs(target: &str, code: &str, wait: &str) {
    let with = |wait: &str| code.replace('@', &wait.replace(" and ", " | "));
    let found = findings(target, &with("s_nop 0"));
    let [(line, finding)] = &found[..] else { panic!("{target}: {code}: {found:?}") };
    assert_eq!(Some(line - 1), code.split(" | ").position(|line| line == "@"), "{target}: {code}");
    assert!(finding.message.ends_with(&format!(". Add {wait}")), "{target}: {code}: {}", finding.message);
    is_clean(target, &with(wait));
    let (start, end) = wait.split_at(wait.rfind(['(', ' ']).unwrap() + 1);
    let count = end.trim_end_matches(')');
    let looser = format!("{start}{}{}", count.parse::<u8>().unwrap() + 1, &end[count.len()..]);
    assert_eq!(findings(target, &with(&looser)).len(), 1, "{target}: {code}: {looser}");
}

const LOAD: &str = "global_load_dword v2, v[0:1], off";
const OTHER: &str = "global_load_dword v3, v[0:1], off";
const STORE: &str = "global_store_dword v[0:1], v4, off";
const READ: &str = "v_mov_b32 v9, v2";
const WRITE: &str = "v_mov_b32 v2, 0";
const SAMPLE: &str = "image_sample v2, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D";

#[test]
fn a_result_is_waited_for_before_it_is_read_or_overwritten() {
    needs("gfx942", &format!("{LOAD} | {OTHER} | @ | {READ}"), "s_waitcnt vmcnt(1)");
    needs("gfx942", &format!("{LOAD} | @ | {WRITE}"), "s_waitcnt vmcnt(0)");
    needs("gfx1201", &format!("{LOAD} | {OTHER} | @ | {READ}"), "s_wait_loadcnt 1");
    needs("gfx90a", "global_load_dwordx4 a[0:3], v[0:1], off | @ | v_accvgpr_read_b32 v4, a3", "s_waitcnt vmcnt(0)");
    is_clean("gfx90a", "global_load_dwordx4 a[0:3], v[0:1], off | v_accvgpr_read_b32 v3, a4");
    needs("gfx900", "s_load_dwordx2 vcc, s[0:1], 0 | @ | s_cbranch_vccz 0 | s_endpgm", "s_waitcnt lgkmcnt(0)");
    let found = findings("gfx942", &format!("s_nop 0 | {LOAD} | {READ} | {READ}"));
    assert_eq!(found.iter().map(|(line, finding)| (*line, finding.cause)).collect::<Vec<_>>(), [(2, Some(1))]);
}

#[test]
fn stores_and_atomics_count_where_the_chip_counts_them() {
    needs("gfx942", &format!("{LOAD} | {STORE} | @ | {READ}"), "s_waitcnt vmcnt(1)");
    needs("gfx1030", &format!("{LOAD} | {STORE} | @ | {READ}"), "s_waitcnt vmcnt(0)");
    for (target, atomic, returns, wait) in [
        ("gfx1030", "buffer_atomic_add v5, off, s[0:3], 0", "glc", "s_waitcnt vmcnt(#)"),
        ("gfx1100", "image_atomic_add v5, v0, s[0:7] dmask:1 dim:SQ_RSRC_IMG_1D unorm", "glc", "s_waitcnt vmcnt(#)"),
        ("gfx1201", "buffer_atomic_add_u32 v5, off, s[0:3], null", "th:TH_ATOMIC_RETURN", "s_wait_loadcnt #"),
    ] {
        needs(target, &format!("{LOAD} | {atomic} | @ | {READ}"), &wait.replace('#', "0"));
        needs(target, &format!("{LOAD} | {atomic} {returns} | @ | {READ}"), &wait.replace('#', "1"));
        needs(target, &format!("{atomic} {returns} | @ | v_mov_b32 v9, v5"), &wait.replace('#', "0"));
        is_clean(target, &format!("{atomic} | v_mov_b32 v5, 0"));
    }
    needs("gfx942", &format!("{LOAD} | global_load_lds_dword v[0:1], off | @ | {READ}"), "s_waitcnt vmcnt(1)");
    needs("gfx1201", &format!("{LOAD} | global_inv | global_wb | @ | {READ}"), "s_wait_loadcnt 1");
    needs("gfx942", &format!("{LOAD} | buffer_inv sc1 | buffer_wbl2 sc1 | @ | {READ}"), "s_waitcnt vmcnt(1)");
    needs(
        "gfx1250",
        &format!("{LOAD} | global_load_async_to_lds_b32 v5, v[0:1], off | @ | {READ}"),
        "s_wait_loadcnt 0",
    );
    needs("gfx1250", &format!("{LOAD} | tensor_load_to_lds s[0:3], s[4:11] | @ | {READ}"), "s_wait_loadcnt 0");
}

#[test]
fn only_a_load_of_the_same_kind_may_overwrite_a_result() {
    is_clean("gfx1100", &format!("{LOAD} | {LOAD}"));
    needs("gfx1201", &format!("{LOAD} | @ | {LOAD}"), "s_wait_loadcnt 0");
    needs("gfx1100", &format!("{LOAD} | @ | {SAMPLE}"), "s_waitcnt vmcnt(0)");
    is_clean("gfx1100", &format!("{SAMPLE} | {SAMPLE}"));
    needs("gfx1150", &format!("{SAMPLE} | @ | {SAMPLE}"), "s_waitcnt vmcnt(0)");
    needs("gfx942", &format!("{LOAD} | @ | ds_read_b32 v2, v0"), "s_waitcnt vmcnt(0)");
    needs("gfx803", "flat_load_dword v2, v[0:1] | @ | flat_load_dword v2, v[0:1]", "s_waitcnt vmcnt(0)");
    is_clean("gfx942", "ds_read_b32 v2, v0 | ds_read_b32 v2, v1");
    needs("gfx942", "s_load_dword s2, s[0:1], 0 | @ | s_load_dword s2, s[0:1], 4", "s_waitcnt lgkmcnt(0)");
}

#[test]
fn samples_and_ray_tests_have_their_own_counters_where_there_are_some() {
    needs("gfx1100", &format!("{SAMPLE} | {OTHER} | @ | {READ}"), "s_waitcnt vmcnt(1)");
    needs("gfx1201", &format!("{SAMPLE} | {OTHER} | @ | {READ}"), "s_wait_samplecnt 0");
    let ray = "image_bvh_intersect_ray v[2:5], [v10, v11, v[12:14], v[15:17], v[18:20]], s[0:3]";
    needs("gfx1201", &format!("{ray} | @ | {READ}"), "s_wait_bvhcnt 0");
    needs("gfx1100", &format!("{ray} | @ | {LOAD}"), "s_waitcnt vmcnt(0)");
    is_clean("gfx1100", &format!("{ray} | {ray}"));
}

#[test]
fn what_returns_out_of_order_needs_a_count_of_zero() {
    let scalar = "s_load_dword s2, s[0:1], 0";
    needs("gfx942", &format!("{scalar} | s_load_dword s3, s[0:1], 0 | @ | s_mov_b32 s9, s2"), "s_waitcnt lgkmcnt(0)");
    needs("gfx942", &format!("ds_read_b32 v2, v0 | ds_write_b32 v0, v1 | @ | {READ}"), "s_waitcnt lgkmcnt(1)");
    needs("gfx942", &format!("ds_read_b32 v2, v0 | {scalar} | @ | {READ}"), "s_waitcnt lgkmcnt(0)");
    needs("gfx900", &format!("ds_read_b32 v2, v0 | ds_read_b32 v3, v0 gds | @ | {READ}"), "s_waitcnt lgkmcnt(0)");
    // Whatever the scalar load does, two LDS operations cannot leave the count at 1 unless the first is done.
    is_clean("gfx942", &format!("ds_read_b32 v2, v0 | ds_read_b32 v3, v0 | {scalar} | s_waitcnt lgkmcnt(1) | {READ}"));
    needs("gfx1201", &format!("ds_load_b32 v2, v0 | ds_load_b32 v3, v0 | {scalar} | @ | {READ}"), "s_wait_dscnt 1");
    let answer = "s_sendmsg_rtn_b32 s2, sendmsg(MSG_RTN_GET_DOORBELL)";
    needs(
        "gfx1100",
        &format!("{answer} | s_sendmsg sendmsg(MSG_INTERRUPT) | @ | s_mov_b32 s9, s2"),
        "s_waitcnt lgkmcnt(0)",
    );
}

#[test]
fn a_flat_load_counts_twice() {
    let code = format!("flat_load_dword v2, v[0:1] | flat_load_dword v3, v[0:1] | @ | {READ}");
    needs("gfx803", &code, "s_waitcnt vmcnt(1)");
    needs("gfx942", &code, "s_waitcnt vmcnt(0) lgkmcnt(0)");
    needs("gfx1030", &code, "s_waitcnt vmcnt(1) lgkmcnt(1)");
    needs("gfx1201", &code, "s_wait_loadcnt 1 and s_wait_dscnt 1");
    is_clean("gfx1201", &code.replace('@', "s_wait_loadcnt_dscnt 0x101"));
    assert_eq!(findings("gfx1201", &code.replace('@', "s_wait_loadcnt_dscnt 0x201")).len(), 1);
}

#[test]
fn exports_and_some_stores_keep_their_sources() {
    let (colour, position) = ("exp mrt0 v2, off, off, off", "exp pos0 v3, off, off, off");
    needs("gfx1030", &format!("{colour} | exp mrt1 v3, off, off, off | @ | {WRITE}"), "s_waitcnt expcnt(1)");
    for other in [position, "exp prim v3, off, off, off", "exp param0 v3, off, off, off"] {
        needs("gfx1030", &format!("{colour} | {other} | @ | {WRITE}"), "s_waitcnt expcnt(0)");
        needs("gfx1030", &format!("{other} | @ | v_mov_b32 v3, 0"), "s_waitcnt expcnt(0)");
    }
    needs("gfx1100", &format!("exp dual_src_blend0 v2, off, off, off | @ | {WRITE}"), "s_waitcnt expcnt(0)");
    needs("gfx900", &format!("{colour} | @ | s_mov_b64 exec, 1"), "s_waitcnt expcnt(0)");
    is_clean("gfx900", &format!("{colour} | {READ}"));
    needs("gfx900", &format!("ds_write_b32 v0, v2 gds | @ | {WRITE}"), "s_waitcnt expcnt(0)");
    is_clean("gfx900", &format!("ds_write_b32 v0, v2 gds | s_waitcnt lgkmcnt(0) | {WRITE}"));
    let store = format!("buffer_store_dword v2, off, s[0:3], 0 | @ | {WRITE}");
    needs("gfx600", &store, "s_waitcnt expcnt(0)");
    is_clean("gfx600", &store.replace('@', "s_waitcnt vmcnt(0)"));
    is_clean("gfx700", &store.replace('@', "s_nop 0"));
}

#[test]
fn interpolation_has_its_wait_built_in() {
    let loads = "lds_param_load v2, attr0.x | lds_param_load v3, attr0.y";
    needs("gfx1100", &format!("{loads} | @ | {READ}"), "s_waitcnt expcnt(1)");
    is_clean("gfx1100", &format!("{loads} | v_interp_p10_f32 v5, v2, v0, v2 wait_exp:1"));
    assert_eq!(findings("gfx1100", &format!("{loads} | v_interp_p10_f32 v5, v2, v0, v2 wait_exp:2")).len(), 1);
}

#[test]
fn sources_stay_until_their_address_is_translated() {
    let overwrite = "v_mov_b32 v4, 0";
    needs("gfx1250", &format!("{STORE} | {LOAD} | @ | {overwrite}"), "s_wait_xcnt 1");
    needs("gfx1250", &format!("{STORE} | @ | s_mov_b32 exec_lo, 1"), "s_wait_xcnt 0");
    needs("gfx1250", "s_load_b32 s2, s[0:1], 0 | @ | s_mov_b32 s0, 0", "s_wait_xcnt 0");
    is_clean("gfx1250", "s_load_b32 s2, s[0:1], 0 | s_wait_kmcnt 0 | s_mov_b32 s0, 0");
    is_clean("gfx1250", &format!("s_load_b32 s2, s[0:1], 0 | {STORE} | s_mov_b32 s0, 0"));
    is_clean("gfx1250", &format!("{STORE} | global_load_b32 v4, v[0:1], off"));
    is_clean("gfx1201", &format!("{STORE} | {overwrite}"));
    for implying in ["s_wait_storecnt 0", "s_load_b32 s2, s[0:1], 0", "s_branch 0", "s_set_vgpr_msb 0", "s_wait_idle"] {
        is_clean("gfx1250", &format!("{STORE} | {implying} | {overwrite}"));
    }
    is_clean("gfx1250", &format!("{STORE} | {LOAD} | s_wait_loadcnt 0 | {overwrite}"));
    needs("gfx1250", &format!("{LOAD} | {STORE} | s_wait_loadcnt 0 | @ | {overwrite}"), "s_wait_xcnt 0");
}

#[test]
fn a_barrier_writes_scc_late() {
    let code = "s_barrier_signal_isfirst -1 | @ | s_cselect_b32 s0, 1, 0";
    needs("gfx1201", code, "s_wait_kmcnt 0");
    is_clean("gfx1201", &code.replace('@', "s_barrier_wait -1"));
    needs("gfx1201", "s_load_b32 s2, s[0:1], 0 | s_barrier_wait -1 | @ | s_mov_b32 s9, s2", "s_wait_kmcnt 0");
}

#[test]
fn halves_and_top_bits_tell_registers_apart() {
    let high = "global_load_d16_hi_b16 v2, v[0:1], off";
    is_clean("gfx1201", &format!("{high} | global_load_d16_b16 v2, v[0:1], off"));
    is_clean("gfx1100", &format!("{high} | global_store_b16 v[0:1], v2, off"));
    needs("gfx1100", &format!("{high} | @ | global_store_d16_hi_b16 v[0:1], v2, off"), "s_waitcnt vmcnt(0)");
    needs("gfx1100", &format!("{high} | @ | v_mov_b16 v9.l, v2.l"), "s_waitcnt vmcnt(0)");
    is_clean("gfx1310", &format!("{high} | v_mov_b16 v9.l, v2.l"));
    needs("gfx1310", &format!("{high} | @ | v_mov_b16 v9.l, v2.h"), "s_wait_loadcnt 0");
    needs("gfx900", "global_load_short_d16_hi v2, v[0:1], off | @ | ds_read_u16_d16 v2, v0", "s_waitcnt vmcnt(0)");
    is_clean("gfx1250", &format!("s_set_vgpr_msb 0x40 | {LOAD} | s_set_vgpr_msb 0 | {READ}"));
    needs("gfx1250", &format!("s_set_vgpr_msb 0x40 | {LOAD} | s_set_vgpr_msb 1 | @ | {READ}"), "s_wait_loadcnt 0");
}

#[test]
fn a_counter_is_only_so_wide() {
    let behind = |count| format!("ds_read_b32 v2, v0 | {}@ | {READ}", "ds_write_b32 v0, v1 | ".repeat(count));
    needs("gfx942", &behind(14), "s_waitcnt lgkmcnt(14)");
    assert!(findings("gfx942", &behind(20).replace('@', "s_nop 0"))[0].1.message.ends_with("lgkmcnt(14)"));
    needs("gfx1201", &behind(62), "s_wait_dscnt 62");
    is_clean("gfx1201", &behind(63).replace('@', "s_nop 0"));
}

#[test]
fn other_spellings_of_a_wait_count() {
    for (target, wait) in [
        ("gfx942", "s_waitcnt 0"),
        ("gfx942", "n = 0 | s_waitcnt vmcnt(n)"),
        ("gfx1030", "s_waitcnt_vmcnt null, 0"),
        ("gfx1100", "s_wait_idle"),
        ("gfx1201", "s_waitcnt vmcnt(9)"),
    ] {
        is_clean(target, &format!("{LOAD} | {wait} | {READ}"));
    }
    assert_eq!(findings("gfx1030", &format!("{LOAD} | s_waitcnt_vscnt null, 0 | {READ}")).len(), 1);
}

#[test]
fn the_worst_path_counts() {
    let skipping = format!("{LOAD} | s_cbranch_scc0 over | {OTHER} | over: | @ | {READ}");
    needs("gfx942", &skipping, "s_waitcnt vmcnt(0)");
    needs("gfx942", &format!("{LOAD} | s_cbranch_scc0 2 | {OTHER} | @ | {READ}"), "s_waitcnt vmcnt(0)");
    is_clean("gfx942", &format!("s_cbranch_scc0 over | {LOAD} | s_endpgm | over: | {READ}"));
    needs("gfx942", &format!("again: | @ | {READ} | {LOAD} | {OTHER} | s_cbranch_scc0 again"), "s_waitcnt vmcnt(1)");
    needs("gfx942", &format!("{LOAD} | @ | s_setpc_b64 s[30:31]"), "s_waitcnt vmcnt(0)");
    is_clean("gfx942", &format!("{STORE} | s_setpc_b64 s[30:31]"));
}

#[test]
fn nested_loops_are_followed_at_any_depth() {
    let opening: String = (0..2000).map(|depth| format!("l{depth}: | {STORE} | ")).collect();
    let closing: String = (0..2000).rev().map(|depth| format!(" | s_cbranch_scc0 l{depth}")).collect();
    let found = findings("gfx1030", &format!("top: | {READ} | {opening}{LOAD}{closing} | s_branch top"));
    assert_eq!(found.iter().map(|(line, _)| *line).collect::<Vec<_>>(), [1]);
}

#[test]
fn a_symbol_inside_a_disassembled_kernel_does_not_end_it() {
    let code = "0000000000000100 <k>: | global_load_dword v2, v[0:1], off // 000000000100: DC508000 027F0000 | \
                0000000000000108 <inner>: | v_mov_b32_e32 v9, v2 // 000000000108: 7E120302";
    assert_eq!(findings("gfx942", code).len(), 1);
    is_clean("gfx942", &code.replace("108", "200"));
}

#[test]
fn what_cannot_be_followed_is_said_and_raises_no_alarm() {
    for (between, gap) in [
        ("s_swappc_b64 s[30:31], s[4:5]", Gap::Call),
        ("s_setpc_b64 s[4:5]", Gap::IndirectJump),
        ("s_branch elsewhere", Gap::LostBranch),
        ("s_waitcnt vmcnt(unknown)", Gap::HiddenOperand),
        (".macro m | .endm | m", Gap::Unread),
    ] {
        let timing = timing("gfx942", &format!("{LOAD} | {between} | {READ}"));
        assert!(timing.findings.is_empty() && timing.gaps.contains_key(&gap), "{between}: {:?}", timing.gaps);
    }
    let settled = ".if .amdgcn.gfx_generation_number > 9 | s_waitcnt vmcnt(0) | .else | s_nop 0 | .endif";
    is_clean("gfx1030", &format!("{LOAD} | {settled} | {READ}"));
    assert_eq!(findings("gfx942", &format!("{LOAD} | {settled} | {READ}")).len(), 1);
}

#[test]
fn a_flat_address_that_is_taken_not_to_be_in_lds_is_said() {
    let code = "flat_load_dword v2, v[0:1] | flat_load_dword v3, v[0:1] | s_waitcnt vmcnt(1) | v_mov_b32 v9, v2";
    checks("gfx803", code, 0, &["the waits that a flat address needs if it is in LDS (line 1 and 1 more)"]);
    assert!(timing("gfx900", code).gaps.is_empty());
}

#[track_caller]
fn checks(target: &str, code: &str, status: i32, says: &[&str]) {
    run_with(&["view", "--check", target, "-"], code.replace(" | ", "\n").as_bytes()).expect(status, says);
}

#[test]
fn numeric_labels_are_the_next_or_the_previous_of_their_number() {
    let wait = "s_waitcnt vmcnt(0)";
    needs("gfx942", &format!("1: | {LOAD} | s_cbranch_scc0 1f | {wait} | 1: | @ | {READ} | 1: | s_endpgm"), wait);
    is_clean("gfx942", &format!("1: {READ} | 1: {LOAD} | s_cbranch_scc0 1b | s_branch 1f | {READ} | 1: s_endpgm"));
    needs("gfx942", &format!("10: | @ | {READ} | {LOAD} | s_cbranch_scc0 10b | 10: | s_endpgm"), wait);
    needs("gfx942", &format!("{LOAD} | s_branch 1f | .macro m | 1: | .endm | {wait} | 1: | @ | {READ}"), wait);
    assert_eq!(findings("gfx942", &format!("1:{READ} | {LOAD} | s_cbranch_scc0 1b")).len(), 1);
    checks(
        "gfx942",
        "v_mov_b32 v1, 0 | s_branch 1f | s_nop 7 | 1: | v_mov_b32_dpp v2, v1 row_shr:1",
        1,
        &["wait state"],
    );
    for between in [r"\n", "\\n\"\n\""] {
        for (label, name) in [("1", "1f"), ("over%=", "over%=")] {
            let inline = |lines: [&str; 5]| format!("asm(\"{}\");", lines.join(between));
            let (branch, label) = (format!("s_cbranch_scc0 {name}"), format!("{label}:"));
            assert_eq!(findings("gfx942", &inline([LOAD, &branch, wait, &label, READ])).len(), 1, "{label}");
            is_clean("gfx942", &inline([LOAD, &branch, &label, wait, READ]));
        }
    }
    let program = listing("gfx942", "1: | s_nop 0 | 1: | s_branch 1b | s_branch 1f | 1: | s_endpgm");
    let destination = |line| {
        let branch = &program.statements(line)[0];
        program.destination(branch, &program.instruction(branch).unwrap())
    };
    assert_eq!([destination(3), destination(4)], [Some(2), Some(5)]);
}

#[test]
fn any_arm_of_an_unknown_condition_may_be_assembled() {
    let wait = "s_waitcnt vmcnt(0)";
    for between in [
        ".ifdef D | s_nop 0 | .endif",
        ".ifdef D | W | .endif",
        ".ifdef D | W | .else | s_nop 0 | .endif",
        ".if A | W | .elseif B | W | .endif",
        ".if A | .if B | W | .endif | .else | W | .endif",
        "#ifdef D | s_nop 0 | #else | W | #endif",
        ".macro m | W | .endm",
    ] {
        needs("gfx942", &format!("{LOAD} | {} | @ | {READ}", between.replace('W', wait)), wait);
    }
    is_clean("gfx942", &format!("{LOAD} | .if A | {wait} | .elseif B | {wait} | .else | {wait} | .endif | {READ}"));
    is_clean("gfx942", &format!("{LOAD} | #if A | {wait} | #else | {wait} | #endif | {READ}"));
    is_clean("gfx942", &format!(".ifdef D | {LOAD} | .else | {READ} | .endif | s_endpgm"));
    checks(
        "gfx942",
        "v_mov_b32 v1, 0 | .ifdef D | s_nop 7 | .endif | v_mov_b32_dpp v2, v1 row_shr:1",
        1,
        &["wait state"],
    );
}

#[test]
fn a_repetition_is_followed_into_its_next_round_and_past_its_end() {
    let (wait, dpp) = ("s_waitcnt vmcnt(0)", "v_mov_b32_dpp v3, v2 row_shr:1");
    needs("gfx942", &format!("{LOAD} | .rept 1 | s_nop 0 | .endr | @ | {READ}"), wait);
    needs("gfx942", &format!(".rept 2 | {LOAD} | .endr | @ | {READ}"), wait);
    needs("gfx942", &format!(".rept 2 | @ | {READ} | {LOAD} | .endr"), wait);
    needs("gfx942", &format!("{LOAD} | .rept 0 | {wait} | .endr | @ | {READ}"), wait);
    for code in [format!(".rept 2 | {WRITE} | .endr | {dpp}"), format!(".irp n, 1, 2 | {dpp} | {WRITE} | .endr")] {
        checks("gfx942", &code, 1, &["v2 is written by v_mov_b32", "Add s_nop 1"]);
    }
    for code in [
        format!(".rept 1 | {READ} | {LOAD} | .endr"),
        format!("{LOAD} | .rept 2 | {OTHER} | .endr | {wait} | {READ}"),
        format!("{WRITE} | .rept 2 | s_nop 1 | .endr | {dpp}"),
    ] {
        checks("gfx942", &code, 0, &[]);
    }
}

#[test]
fn what_rests_on_an_unknown_is_no_all_clear_and_no_alarm() {
    let dpp = "v_mov_b32_dpp v3, v2 row_shr:1";
    let changing = "n = 0 | .rept 2 | n = n + 1 | .endr";
    for (code, reason) in [
        (format!("{LOAD} | .rept 2 | {OTHER} | .endr | s_waitcnt vmcnt(2) | {READ}"), "repetition that ends on line 4"),
        (format!("{LOAD} | .rept N | s_waitcnt 0 | .endr | {READ}"), "repetition that ends on line 4"),
        (format!("{WRITE} | .rept 2 | s_nop 0 | .endr | {dpp}"), "repetition that ends on line 4"),
        (format!("{changing} | {LOAD} | s_waitcnt vmcnt(n) | {READ}"), "count on line 6"),
        (format!("{changing} | {WRITE} | s_nop n | {dpp}"), "count on line 6"),
        (format!("{changing} | global_load_dword v[n], v[0:1], off | {READ}"), "register on line 5"),
        (format!("{changing} | {WRITE} | v_mov_b32_dpp v3, v[n] row_shr:1"), "register on line 6"),
        (format!(r".irp r, 2, 3 | ds_read_b32 v\r, v0 | .endr | {READ}"), "register on line 2"),
        (r#"asm("ds_read_b32 %0, %1\n s_waitcnt lgkmcnt(%2)\n v_mov_b32 %1, %0");"#.into(), "count on line 1"),
    ] {
        checks("gfx942", &code, 1, &["could not be checked", reason]);
    }
    checks("gfx942", &format!("{changing} | {LOAD} | s_waitcnt vmcnt(n) | s_waitcnt 0 | {READ}"), 0, &[]);
}

#[test]
fn a_count_of_sgprs_may_be_rounded_up_to_whole_granules() {
    let stating = |count| format!(".type k,@function | k: | s_endpgm | sgpr_count({count})");
    checks("gfx942", &stating(112), 0, &[]);
    checks("gfx942", &stating(113), 1, &["113 are stated, and gfx942 has at most 112"]);
}

#[test]
fn an_undefined_name_passes_only_where_the_linker_can_supply_it() {
    for target in ["gfx942", "gfx1100"] {
        for (line, name) in [
            ("s_waitcnt vmcnt(N)", "`N`"),
            ("s_waitcnt N", "`N`"),
            ("n = 1 | s_nop n+M", "`M`"),
            ("v_add_f32 v0,v1,vv2", "`vv2`"),
            ("v_mov_b32 v0, v[x]", "`x`"),
            ("global_load_dword v1, v[2:3], off offset:x", "`x`"),
            ("s_branch 1f", "`1f`"),
        ] {
            checks(target, &format!("{line} | s_endpgm"), 1, &[name, "is not checked"]);
        }
        for line in [
            "s_mov_b32 s0, table+4",
            "v_add_f32 v0, scale, v1",
            "s_add_u32 s0, s0, table@rel32@lo+4",
            "s_branch elsewhere",
            "i = 0 | .rept 2 | v_mov_b32 v[i], 0 | i = i + 1 | .endr",
            ".macro m n | s_nop \\n | .endm",
            r#"asm("s_waitcnt vmcnt(%0)\n v_add_f32 %1, %2, %3");"#,
        ] {
            checks(target, &format!("{line} | s_endpgm"), 0, &[]);
        }
    }
    checks("gfx1100", "v_add3_u32 v0, v1, table, v2", 0, &[]);
}

#[test]
fn operands_of_inline_assembly_are_registers_within_their_statement() {
    let load = r"global_load_dword %0, %1, off";
    assert_eq!(findings("gfx942", &format!(r#"asm("{load}\n v_mov_b32 %2, %0" : "=v"(a));"#)).len(), 1);
    is_clean("gfx942", &format!(r#"asm("{load}" : "=v"(a)); | asm("v_mov_b32 %0, 1" : "=v"(b));"#));
}

#[test]
fn a_wait_says_what_it_completes_and_how_loose_it_could_be() {
    let third = "global_load_dword v4, v[0:1], off";
    let code = format!("{LOAD} | {OTHER} | {third} | s_waitcnt vmcnt(1) lgkmcnt(0) | {READ}");
    let routine = listing("gfx942", &code).routine(0..5, choice("gfx942").scope.target().unwrap(), Default::default());
    let slack =
        Waits::of(routine.into()).slack(3).into_iter().map(|slack| (slack.counter.name.as_str(), slack.loosest));
    assert_eq!(slack.collect::<Vec<_>>(), [("vmcnt", Some(2)), ("lgkmcnt", None)]);

    let waits_for = |code: &str| {
        let objects = run_with(&["view", "--json", "-a", "gfx942", "-"], code.replace(" | ", "\n").as_bytes()).json();
        objects.iter().filter_map(|object| object.get("waits_for")).map(ToString::to_string).collect::<Vec<_>>()
    };
    assert_eq!(waits_for(&format!("{code} | s_waitcnt vmcnt(0) | s_waitcnt 0")), ["[1,2]", "[3]", "[]"]);
    assert_eq!(waits_for(&format!("{OTHER} | again: | {LOAD} | s_waitcnt vmcnt(1) | s_branch again")), ["[1,3]"]);
}

#[test]
fn the_command_reports_a_wait_on_another_target_and_in_a_paste() {
    let code = format!("{LOAD}\n{STORE}\ns_waitcnt vmcnt(1)\n{READ}\ns_swappc_b64 s[30:31], s[4:5]");
    let own = run_with(&["view", "-a", "gfx906", "--check", "-"], code.as_bytes());
    own.expect(0, &["across calls (line 5)", "races in memory"]);
    let ported = run_with(&["view", "-a", "gfx906", "--json", "--check", "gfx1030", "-"], code.as_bytes());
    let finding = &ported.json()[0];
    assert_eq!((ported.status, &finding["change"], &finding["line"]), (1, &"wait".into(), &4.into()));
    assert_eq!(finding["cause"], 1);
    run_with(&["view", "--check", "-"], code.as_bytes()).expect(0, &["only some of the targets that fit"]);
    run_with(&["explain", "-a", "gfx1030"], code.as_bytes()).expect(0, &["v2 is read while", "Add s_waitcnt vmcnt(0)"]);
}

#[test]
fn a_long_file_has_all_its_findings_in_order() {
    let faults = format!("{LOAD}\n{READ}\nv_mac_f32 v5, v6, v7\n");
    let kernel =
        |(number, rounds)| format!(".type k{number},@function\nk{number}:\n{}s_endpgm\n", faults.repeat(rounds));
    // The threads share both many short kernels and a single long one.
    let code: String = [vec![1; 1500], vec![7000], vec![2; 500]].concat().into_iter().enumerate().map(kernel).collect();
    let change = |line| [(READ, "wait"), ("v_mac_f32 v5, v6, v7", "missing")].into_iter().find(|fault| fault.0 == line);
    let planted: Vec<_> =
        (1..).zip(code.lines()).filter_map(|(number, line)| Some((number, change(line)?.1))).collect();
    let run = run_with(&["view", "-a", "gfx942", "--json", "--check", "-"], code.as_bytes());
    let found = run.json();
    assert!(found.iter().map(|one| (one["line"].as_u64().unwrap(), one["change"].as_str().unwrap())).eq(planted));
    run.expect(1, &["checked 30501 lines"]);
}

#[test]
fn equal_lines_differ_where_their_symbols_do() {
    let with = |count| format!(".set left, {count} | {LOAD} | {OTHER} | s_waitcnt vmcnt(left) | {READ}");
    let found = findings("gfx942", &[with(1), with(2), with(1)].join(" | "));
    assert_eq!(found.iter().map(|(line, _)| *line).collect::<Vec<_>>(), [9]);
}

#[test]
fn a_page_has_the_counters_of_its_chip_alone() {
    let page = |target, name| run_with(&["show", "-a", target, name], b"");
    page("gfx942", "global_store_dword").expect(0, &["vmcnt 6 bits It counts until the data is written"]);
    page("gfx1030", "global_store_dword").expect(0, &["s_waitcnt_vscnt null, N"]);
    page("gfx1201", "s_load_b32").expect(0, &["only s_wait_kmcnt 0 covers it"]);
    assert!(!page("gfx942", "ds_read_b32").flat().contains("With gds, it counts"));
    let counters = &run_with(&["show", "--json", "-a", "gfx1250", "flat_load_b32"], b"").json()[0]["counters"];
    let names: Vec<_> = counters.as_array().unwrap().iter().map(|counter| &counter["name"]).collect();
    assert_eq!(names, ["loadcnt", "dscnt", "xcnt"]);
}
