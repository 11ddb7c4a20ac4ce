//! Listings and binaries, as `view` reads them.

mod common;

use common::{choice, program, run, run_with};
use isa_tui::checks::PortCheck;
use isa_tui::db::Resource;
use isa_tui::page::{CopyFormat, Page};
use isa_tui::program::{Choice, Program, Statement};
use proptest::prelude::*;

const KERNEL: [&str; 6] = ["s_load_dwordx2", "v_add_f32", "s_waitcnt", "s_cmp_eq_u32", "s_cbranch_scc1", "s_endpgm"];
/// With the number of instructions in each, counted with other tools.
const FILES: [(&str, usize); 5] =
    [("clang.s", 43), ("objdump.txt", 159), ("demo.ptx", 16), ("cuobjdump.txt", 32), ("nvdisasm.txt", 24)];

fn path(name: &str) -> String {
    format!("tests/cases/listings/{name}")
}

fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap()
}

fn layouts() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("cases/listings/layouts.txt").split("\n=== ").skip(1).map(|case| case.split_once('\n').unwrap())
}

fn open(bytes: impl Into<Vec<u8>>) -> Program {
    program(bytes, &Choice::default()).unwrap()
}

/// The line and the page of each instruction.
fn instructions(listing: &Program) -> Vec<(usize, &'static str)> {
    let halves = |found: Statement| {
        let names =
            found.entries(listing.targets_of(&found).0).map(|entry| entry.map_or("?", |id| id.get().name.as_str()));
        names.map(|name| (found.line, name)).collect::<Vec<_>>()
    };
    listing.all_statements().flat_map(halves).collect()
}

fn names(listing: &Program) -> Vec<&'static str> {
    instructions(listing).into_iter().map(|(_, name)| name).collect()
}

fn line_with(listing: &Program, text: &str) -> usize {
    listing.search(text, listing.line_count() - 1, true).unwrap()
}

/// The text of the first instruction at the place where a line's branch leads.
fn follow(listing: &Program, line: usize) -> Option<String> {
    let statement = listing.statements(line).pop()?;
    let destination = listing.destination(&statement, &listing.instruction(&statement)?)?;
    Some(listing.text(listing.instruction_from(destination)).into())
}

#[test]
fn every_instruction_of_real_listings_has_its_page() {
    for (name, count) in FILES {
        let names = names(&open(bytes(name)));
        assert_eq!((names.len(), names.contains(&"?")), (count, false), "{name}: {names:?}");
    }
}

#[test]
fn every_layout_gives_its_instructions_their_bits_and_its_branch() {
    assert_eq!(layouts().count(), 7);
    for (name, text) in layouts() {
        let listing = program(text, &choice("gfx900")).unwrap();
        let (lines, names): (Vec<_>, Vec<_>) = instructions(&listing).into_iter().unzip();
        assert_eq!(names, KERNEL, "{name}");
        let words = Page::listing_line(&listing, lines[1], None, None).copy(CopyFormat::Words);
        assert_eq!(words.as_deref(), Some("020204ff 3fc00001"), "{name}");
        assert!(follow(&listing, lines[4]).is_some_and(|line| line.contains("v_add_f32")), "{name}");
    }
}

#[test]
fn files_as_people_have_them_read_as_clean_ones_do() {
    let variants: [fn(&str) -> Vec<u8>; 9] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.replace('\t', "    ").into(),
        |text| text.to_uppercase().into(),
        |text| text.lines().map(|line| format!("\x1b[1;32m{line}\x1b[0m \n\n")).collect::<String>().into(),
        |text| format!("make: Entering directory\nwarning: add a flag\n{text}\nand that is all; exit 0\n").into(),
        |text| [b"// caf\xe9\n", text.as_bytes()].concat(),
    ];
    let files = FILES.map(|(name, _)| (name, String::from_utf8(bytes(name)).unwrap()));
    for (name, text) in layouts().map(|(name, text)| (name, text.to_owned())).chain(files) {
        let clean = names(&open(text.clone()));
        for (index, variant) in variants.iter().enumerate() {
            assert_eq!(names(&open(variant(&text))), clean, "{name}, variant {index}");
        }
    }
}

#[test]
fn the_target_is_what_the_file_states_or_else_what_fits() {
    let targets = |listing: Program| listing.targets_at(listing.first_instruction().unwrap()).0.to_string();
    let expected = [("clang.s", "gfx900"), ("demo.co", "gfx1100"), ("cuobjdump.txt", "sm_80"), ("demo.ptx", "sm_61")];
    for (name, target) in expected.into_iter().chain([("nvdisasm.txt", "sm_61"), ("objdump.txt", "RDNA 3, 3.5, 4m")]) {
        assert_eq!(targets(open(bytes(name))), target, "{name}");
    }
}

#[test]
fn a_code_object_lists_as_llvm_objdump_lists_it() {
    let code = |name| names(&open(bytes(name)));
    assert_eq!(code("demo.co"), code("objdump.txt"));
    let listing = open(bytes("demo.co"));
    let titles: Vec<_> = listing.kernels().iter().map(|kernel| kernel.title()).collect();
    assert_eq!(titles, ["demo::scale(float, float*)", "demo::reduce<64>(float const*, float*, int)"]);
}

#[test]
fn places_are_found_by_line_address_label_and_offset() {
    let listing = open(bytes("objdump.txt"));
    let at = |place| listing.locate(place, 0).map(|line| listing.text(line).into_owned());
    for place in ["14", "0x1928", "PC=0x192a", "000000001928", "+40", "_ZN4demo5scaleEfPf+0x28"] {
        assert!(at(place).unwrap().contains("v_mul_f32"), "{place}: {:?}", at(place));
    }
    assert!(at("0x99999").unwrap_err().contains("No instruction is at 0x99999"));
    assert!(at("99999").unwrap_err().contains("The last line is"));
}

#[test]
fn branches_lead_to_their_destinations() {
    for (name, branch, destination) in [
        ("clang.s", "s_cbranch_execnz", "global_load_dword v5"),
        ("demo.co", "s_cbranch_execnz", "global_load_b32 v5"),
        ("objdump.txt", "s_cbranch_execz", "s_delay_alu instid0(SALU_CYCLE_1)"),
        ("demo.ptx", "bra $", "mul.wide.u32"),
        ("cuobjdump.txt", "@!P0 BRA", "MOV R3, 0x4"),
        ("nvdisasm.txt", "@!P0 BRA", "SHR.U32"),
    ] {
        let listing = open(bytes(name));
        assert!(follow(&listing, line_with(&listing, branch)).is_some_and(|line| line.contains(destination)), "{name}");
    }
}

#[test]
fn a_wait_names_the_instruction_that_set_its_barrier() {
    for name in ["cuobjdump.txt", "nvdisasm.txt"] {
        let listing = open(bytes(name));
        let (line, target) = (line_with(&listing, "FFMA"), listing.targets_at(0).0.representative().unwrap());
        let routine = std::sync::Arc::new(listing.routine(listing.routine_lines_at(line), target, listing.options()));
        let ledger = isa_tui::checks::Waits::of(routine.clone()).ledger();
        let done = &ledger.of_step(routine.step_on(line).unwrap()).unwrap().completes;
        let setters: Vec<_> = done.iter().map(|one| routine.steps[one.step as usize].line).collect();
        assert_eq!(setters, [line_with(&listing, "LDG.E")], "{name}");
        assert!(routine.steps.iter().all(|step| step.control.is_some()));
    }
}

#[test]
fn a_kernel_at_a_glance() {
    for (name, instructions, code_bytes) in [("clang.s", 34, 168), ("demo.co", 35, 0xc0)] {
        let listing = open(bytes(name));
        let summary = listing.summary(line_with(&listing, "s_barrier")).unwrap();
        let stated = |label| summary.resources.iter().find(|resource| resource.0 == label).map(|resource| resource.1);
        assert_eq!(summary.mnemonics.iter().map(|(_, count)| count).sum::<usize>(), instructions, "{name}");
        assert_eq!(
            [Resource::Vgprs, Resource::LdsBytes, Resource::CodeBytes].map(stated),
            [6, 256, code_bytes].map(Some),
            "{name}"
        );
        assert!(summary.units.contains(&("LDS", 2)) && summary.units.contains(&("Vector memory", 2)), "{name}");
    }
}

#[test]
fn without_a_terminal_each_statement_gets_its_summary() {
    let printed = run_with(
        &["view", "-"],
        b"mystery \x1b]0;title\x07text\n\tv_dual_mov_b32 v4, 0 :: v_dual_mul_f32 v3, v1, v0\n",
    );
    printed.expect(0, &["mystery text v_dual_mov_b32", "v1, v0 ; Copy", "| Multiply"]);
    assert!(!printed.stdout.contains(['\x1b', '\x07']));
}

#[test]
fn the_porting_check_fails_for_what_the_assembler_refuses() {
    let check = |target, name| run(&["view", "--check", target, &path(name)]);
    check("gfx1201", "clang.s").expect(1, &["s_barrier is missing on gfx1201; use s_barrier_signal"]);
    check("gfx1030", "clang.s")
        .expect(1, &["v_addc_co_u32 is renamed to v_add_co_ci_u32 on gfx1030, and the old name is refused"]);
    check("sm_86", "nvdisasm.txt").expect(1, &["nvdisasm.txt:21: SSY is missing on sm_86"]);
    check("sm_80", "clang.s").expect(2, &["another vendor"]);
    assert_eq!(check("gfx906", "clang.s").stdout, "");
    run_with(&["view", "--check", "gfx900", "-"], b".amdgcn_target \"gfx803\"\nv_add_u32 v0, vcc, v1, v2\n")
        .expect(1, &["<stdin>:2: v_add_u32 is refused on gfx900", "v_add_co_u32"]);
    run_with(&["view", "--check", "sm_75", "-"], b".version 8.0\nmax.NaN.f32 %f1, %f2, %f3;\n")
        .expect(1, &["<stdin>:2: max.NaN.f32: .NaN is not on sm_75"]);
}

/// A bundle of `demo.co` alone.
#[test]
fn a_slip_on_a_line_hides_none_of_its_instructions() {
    let check = |text: &str| run_with(&["view", "--check", "sm_80", "-"], text.as_bytes());
    let hgmma = "HGMMA.64x8x16.F32 R24, gdesc[UR4], RZ;";
    for line in [format!("FADD R0, R1, R2; bogus; {hgmma}"), format!("bogus; {hgmma}")] {
        check(&line).expect(1, &["bogus is not checked", "HGMMA is missing"]);
    }
    check(".version 8.0\n.target sm_80\nadd.s32 %r0, %r1, %r2; bogus; elect.sync %r1|%p1, -1;")
        .expect(1, &["bogus is not checked", "elect.sync"]);
    check("FADD R0, R1, R2; the sum").expect(0, &["checked 1 line"]);
}

#[test]
fn the_variables_of_a_listing_are_not_read_as_machine_code() {
    let listing = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n.data\nx:\n.long 37\n";
    run_with(&["view", "--check", "-"], listing.as_bytes()).expect(2, &["found no instruction"]);
}

fn plain_bundle() -> Vec<u8> {
    let (id, object) = (b"hipv4-amdgcn-amd-amdhsa--gfx1100", bytes("demo.co"));
    let numbers = [1, 128, object.len(), id.len()].map(|number| (number as u64).to_le_bytes());
    let mut bundle = [b"__CLANG_OFFLOAD_BUNDLE__", numbers.as_flattened(), id].concat();
    bundle.resize(128, 0);
    [bundle, object].concat()
}

#[test]
fn a_bundle_offers_its_targets() {
    let (bundle, alone) = (path("bundle.hipfb"), names(&open(bytes("demo.co"))));
    assert_eq!(names(&open(plain_bundle())), alone);
    assert_eq!(names(&program(bytes("bundle.hipfb"), &choice("rdna3")).unwrap()), alone);
    run(&["view", &bundle]).expect(0, &["amdhsa--gfx900", "amdhsa--gfx1100"]);
    run(&["view", "-a", "gfx942", &bundle]).expect(2, &["no code for gfx942, only for gfx900, gfx1100"]);
}

#[test]
fn a_damaged_or_foreign_binary_names_its_cause() {
    let mut enormous = bytes("bundle.hipfb");
    enormous[16..24].copy_from_slice(&(3u64 << 30).to_le_bytes());
    let mut foreign = bytes("demo.co");
    foreign[18] = 62;
    for (bytes, cause) in [
        (bytes("demo.co")[..500].to_vec(), "damaged"),
        (bytes("bundle.hipfb")[..500].to_vec(), "cut off"),
        (plain_bundle()[..500].to_vec(), "cut off"),
        (enormous, "limit of 2 GiB"),
        (foreign, "for another machine"),
        ([0x89, 0, 1, 2].repeat(9), "no text"),
    ] {
        run_with(&["view", "-"], &bytes).expect(2, &[cause]);
    }
}

/// Asks everything of a few lines, and sees that no control character comes out.
fn exercise(bytes: Vec<u8>, near: usize) {
    let Ok(listing) = program(bytes, &Choice::default()) else { return };
    let to = choice("gfx1201").targets();
    let check = PortCheck { to: Some(to), ..Default::default() };
    for line in (near % listing.line_count().max(1)..).take(4) {
        let porting = Some((to, check.tally(&listing, line..line + 1)));
        let glance = listing.summary(line).map(|summary| Page::glance(&summary, None, porting));
        for page in glance.into_iter().chain([Page::listing_line(&listing, line, Some(check), None)]) {
            assert_eq!(
                page.lines(76).iter().map(|line| line.text()).find(|text| text.contains(char::is_control)),
                None
            );
        }
        let text = listing.text(line);
        assert!(!text.contains(|letter: char| letter.is_control() && letter != '\t'));
        assert!(follow(&listing, line).is_none_or(|text| !text.contains('\x1b')));
    }
}

proptest! {
    #![proptest_config(common::seeded(400))]

    #[test]
    fn a_damaged_listing_is_still_read(which in 0..12usize, place in any::<prop::sample::Index>(), cut in 0..30usize, junk in "[-+*@!%|:;,.=/{}<>\"`() \n\\[\\]0-9a-fxRPvsé\x1b]{0,8}") {
        let mut text = FILES.get(which).map_or_else(|| layouts().nth(which - 5).unwrap().1.into(), |file| bytes(file.0));
        let start = place.index(text.len());
        let near = text[..start].iter().filter(|&&byte| byte == b'\n').count().saturating_sub(1);
        text.splice(start..text.len().min(start + cut), junk.bytes());
        exercise(text, near);
    }

    #[test]
    fn a_damaged_binary_is_read_or_refused(which in 0..6usize, changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..12), near in 0..300usize) {
        let mut file = ["demo.co", "bundle.hipfb", "demo.cubin", "../inputs/unlinked.cubin", "../inputs/lz4-concat.fatbin"]
            .get(which).map_or_else(plain_bundle, |name| bytes(name));
        for (place, byte) in changes {
            *place.get_mut(&mut file) = byte;
        }
        exercise(file, near);
    }
}

#[test]
fn a_comment_of_several_lines_may_start_and_end_beside_code() {
    let check = |middle: &str| {
        let text = format!("s_load_dword s4, s[0:1], 0 {middle}\ns_add_u32 s5, s4, s4\ns_endpgm\n");
        run_with(&["view", "-a", "gfx942", "--check", "-"], text.as_bytes())
    };
    check("/* not now:\ns_waitcnt lgkmcnt(0)\n*/").expect(1, &["s4 is read while"]);
    check("\n.p2align 2 /* not now:\ns_waitcnt lgkmcnt(0)\n*/").expect(1, &["s4 is read while"]);
    check("\n/* now:\n*/ s_waitcnt lgkmcnt(0)").expect(0, &["checked 4 lines"]);
    check("\ns_waitcnt lgkmcnt(0)\n/* and then\n*/ s_load_dword s4, s[0:1], 0").expect(1, &["s4 is read while"]);
    check("/* a; b */\ns_waitcnt lgkmcnt(0)").expect(0, &["checked 4 lines"]);
    check("/* never closed\ns_waitcnt lgkmcnt(0)").expect(1, &["<stdin>:1: this line starts a comment"]);
    check("; as in src/*.s\ns_waitcnt lgkmcnt(0)").expect(0, &["checked 4 lines"]);
    check("/* see http://host/ */\ns_waitcnt lgkmcnt(0)").expect(0, &["checked 4 lines"]);
}
