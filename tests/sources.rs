//! Assembly as people write it. A check must stop at `v_mac_f32` for gfx942, and at `griddepcontrol` for sm_80.

mod common;

use common::{Run, run_with};

fn check(target: &str, text: &str) -> Run {
    run_with(&["view", "--check", target, "-"], text.as_bytes())
}

fn between_instructions(lines: &str) -> String {
    format!("s_nop 0\n{lines}\ns_endpgm\n")
}

#[test]
fn no_line_among_instructions_is_passed_over() {
    for (lines, phrase) in [
        ("+ v_mac_f32 v0, v1, v2", "missing"),
        ("L_\\x\\()_\\@: v_mac_f32 v0, v1, v2", "missing"),
        ("#ifdef X\n.set A, 1\n#else\n.set A, 0\n#endif\n.if A\nv_mac_f32 v0, v1, v2\n.endif", "missing"),
        ("v_\\op\\()_f32 v0, v1, v2", "not checked"),
        ("k.s-12-\tv_mac_f32 v0, v1, v2", "not checked"),
        ("again : v_mac_f32 v0, v1, v2", "not checked"),
        ("init_wave", "not checked"),
        ("MFMA(0, 1, 2)", "not checked"),
        (".v_u32_div v1, v2", "not checked"),
        (".if 0", "never closed"),
        ("/* a comment", "never closed"),
    ] {
        check("gfx942", &between_instructions(lines)).expect(1, &[phrase]);
    }
    let harmless =
        ".p2align 6\n.size s1, 4\n# a comment on v_mac_f32\n; v_mac_f32\nlabel:\nand then I tried this:\n```";
    check("gfx942", &between_instructions(harmless)).expect(0, &["checked 2 lines"]);
}

#[test]
fn a_condition_counts_where_its_value_is_known() {
    let portable = between_instructions(
        ".if .amdgcn.gfx_generation_number >= 10\ns_clause 1\n.elseif .amdgcn.gfx_generation_minor == 0\nv_mac_f32 v0, v1, v2\n\
         .else\nv_mov_b64 v[0:1], 0\n.endif\n.set A, 1\n.ifndef A\nv_bad\n.endif\n.ifeq A\nv_bad\n.elseif A\n.else\nv_bad\n.endif",
    );
    for target in ["gfx906", "gfx942", "gfx1030"] {
        check(target, &portable).expect(0, &[]);
    }
    check("gfx803", &portable.replace(">= 10", ">= 8")).expect(1, &["3: s_clause is missing"]);
    check("gfx942", &portable.replace("s_endpgm", "v_mac_f32 v0, v1, v2")).expect(1, &["missing"]);
}

#[test]
fn no_part_of_inline_assembly_is_passed_over() {
    for (target, source, phrase) in [
        ("gfx942", r#"if (a) asm volatile("s_nop 0"); else asm volatile("v_mac_f32 v0, v1, v2");"#, "missing"),
        ("gfx942", r#"asm("L%=: v_mac_f32 v0, v1, v2");"#, "missing"),
        ("gfx942", "asm\nvolatile(\"v_mac_f32 v0, v1, v2\");", "missing"),
        ("gfx942", r#"ASM_VOLATILE("v_mac_f32 v0, v1, v2");"#, "missing"),
        (
            "gfx942",
            "asm(\"s_nop 0\\n\"\n#if A\n\"s_nop 1\\n\"\n#endif\n\"v_mac_f32 v0, v1, v2\");",
            "6: v_mac_f32 is missing",
        ),
        ("gfx942", "asm(\n#include \"body.inc\"\n: \"+v\"(a));", "not checked"),
        ("gfx942", "\"s_nop 0\\n\"\nMFMA_ \" a[0:3], v[0:1] \\n\"\n\"s_nop 0\\n\"", "not checked"),
        (
            "sm_80",
            "asm(\"mov.u32 %0, 1;\\n\"\n#if A\n\"griddepcontrol.wait;\\n\"\n#endif\n);",
            "4: griddepcontrol is missing",
        ),
        ("sm_80", "asm(\"again_%=:\\n\"\n\"griddepcontrol.wait;\\n\");", "3: griddepcontrol is missing"),
        ("sm_80", r#"asm("wgmma.mma_async.sync.aligned.m64n" #N "k16.f32.f16.f16 {%0};");"#, "not checked"),
    ] {
        let first = if target == "sm_80" { "asm(\"mov.u32 %0, 0;\");" } else { "asm(\"s_nop 0\");" };
        check(target, &format!("{first}\n{source}\n")).expect(1, &[phrase]);
    }
}

#[test]
fn a_descriptor_is_checked_for_what_it_lacks_and_asks() {
    let kernel = |sgprs| {
        let descriptor =
            format!(".amdhsa_kernel k\n.amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr {sgprs}\n.end_amdhsa_kernel");
        format!("k:\ns_endpgm\n{descriptor}\n")
    };
    check("gfx906", &kernel(8)).expect(0, &[]);
    check("gfx90a", &kernel(8)).expect(1, &["6: gfx90a needs .amdhsa_accum_offset"]);
    check("gfx906", &kernel(110)).expect(1, &["110 are stated"]);
}

#[test]
fn an_edited_line_is_not_taken_for_the_words_beside_it() {
    let line = |text: &str, words: &str| format!(".amdgcn_target \"gfx942\"\n{text} // 000000001000: {words}\n");
    check("gfx942", &line("v_add_f64 v[1:2], v[2:3], v[2:3]", "D2800000 00020502")).expect(1, &["refused"]);
    check("gfx942", &line("buffer_load_dword v0, off, s[0:3], 0 glc", "E0500000 80000000")).expect(1, &["refused"]);
    run_with(&["explain"], line("v_add_f32 v0, v1, v3", "02000501").as_bytes()).expect(0, &["not what its bits are"]);
}

#[test]
fn decode_takes_only_machine_code_and_the_wave_size_that_the_text_shows() {
    let decode = |target, text: &str| run_with(&["decode", "-a", target], text.as_bytes());
    decode("gfx942", "v_mov_b32 v0, 1.0 ; 3f800000\n").expect(1, &["no machine code"]);
    let commented = "s_nop 0 // 000000001000: BF800000\n// v_mov_b32 v0, v1 // 000000001004: 7E000301\n";
    assert_eq!(decode("gfx942", commented).stdout.lines().count(), 1);
    decode("gfx1030", "v_cmp_eq_u32_e32 vcc, v0, v1 // 000000001000: 7D840300\n").expect(0, &["vcc, v0"]);
    decode("gfx942", "code = [0xbf800000] * 4 + [0xbf810000]\n").expect(1, &["is not a number"]);
    decode("gfx942", ".if 0\n.long 0xbf800000\n.endif\n.long 0xbf810000\n").expect(1, &["`.if` is not read"]);
    let stated = ".amdgcn_target \"gfx1030\"\nv_add_f32_e32 v0, v1, v2 // 000000001000: 06000501\n";
    decode("gfx942", stated).expect(0, &["read for gfx942 as chosen, though it states gfx1030"]);
    let dump = " 0000 000080bf 000081bf 000080bf 000080bf  ................\n 0010 4c442032 332e312e 342e2020 20202020  LD 23.1.4.      \n";
    assert!(decode("gfx942", dump).stdout.starts_with("s_nop 0"));
}
