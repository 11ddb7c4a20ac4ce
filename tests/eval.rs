//! Running instructions: the command, and every operation on every target.

mod common;

use common::{run, run_with};
use fastrand::Rng;
use isa_tui::amd::{Options, VgprMsb};
use isa_tui::db::{Encoding, EntryId, Isa, Kind, TargetId, TargetSet};
use isa_tui::eval::{GivenInput, Script, Stop};
use isa_tui::program::Choice;
use serde_json::json;
use std::collections::BTreeMap;

#[test]
fn a_line_gives_whole_registers_for_each_lane() {
    let line = "v_perm_b32 v0, v1, v2, 0x07060302";
    let objects = run(&["eval", "-a", "gfx1100", "--json", line, "v1=0x11223344", "v2=0x55667788"]).json();
    assert_eq!(objects[0]["outputs"], json!({ "v0": vec!["0x11225566"; 32] }));
    assert_eq!(objects[0]["exact"], true);
}

#[test]
fn lines_run_in_order_and_numbers_take_the_type_that_reads_them() {
    let lines = ["v_add_f32_dpp v0, v1, v1 row_shr:1", "v_readlane_b32 s0, v0, 15"];
    let ran = run(&["eval", "-a", "gfx942", lines[0], lines[1], "v1=lane"]);
    ran.expect(0, &["lane 15 0x41e80000 29.0 (f32)", "lane 16 0x00000000", "s0 0x41e80000"]);
}

#[test]
fn a_name_takes_values_as_its_sources() {
    run(&["eval", "v_med3_f32", "nan", "1", "2"]).expect(0, &["v0 0x3f800000 1.0 (f32)"]);
    run(&["eval", "v_max_f64", "-inf", "-1.5", "-a", "mi300x"]).expect(0, &["0xbff8000000000000 -1.5 (f64)"]);
    run(&["eval", "v_fmaak_f32 2, 3, 4"]).expect(0, &["10.0 (f32)"]);
    run(&["eval", "v_add_f32", "1"]).expect(2, &["its sources are src0, src1"]);
}

#[test]
fn what_cannot_run_says_why() {
    run(&["eval", "-a", "gfx942", "s_sendmsg sendmsg(MSG_INTERRUPT)"]).expect(1, &["a message goes to hardware"]);
    run(&["eval", "-a", "gfx900", "ds_read_b32 v0, v1 gds"]).expect(1, &["`gds` is not modelled"]);
    run(&["eval", "-a", "gfx942", "v_mov_b32 v0, v1", "nonsense"]).expect(1, &["nonsense"]);
    run(&["eval", "-a", "gfx942", "v_mov_b32 v0, v1", "w1=1"]).expect(2, &["w1: no such register"]);
    run(&["eval", "-a", "gfx942", "v_add_u32 v0, v1, v2", "v1=1.5"]).expect(2, &["v1: 1.5 does not fit u32"]);
    run(&["eval", "-a", "gfx942", "s_mov_b32 s0, s1", "s1=1,2"]).expect(2, &["one value for the whole wave"]);
}

#[test]
fn each_row_starts_afresh_and_a_bad_one_stays_in_place() {
    let rows = b"s_add_u32 s0, s0, s1\\ns_addc_u32 s2, 0, 0\ts0=-1 s1=2\nbad\t\ns_add_u32 s0, s0, s1\t\n";
    let ran = run_with(&["eval", "-a", "gfx942", "--each-line", "--json"], rows);
    let objects = ran.json();
    assert_eq!(objects[0]["outputs"], json!({ "s0": ["0x00000001"], "s2": ["0x00000001"], "scc": ["0x0"] }));
    assert!(objects[1]["error"].is_string());
    assert_eq!((&objects[2]["outputs"]["s0"], ran.status), (&json!(["0x00000000"]), 1));
}

#[test]
fn values_that_would_be_taken_for_a_comment_are_refused() {
    run(&["eval", "-a", "gfx942", "v_add_f32 v0, v1, v2; v1=1.5"]).expect(2, &["v1=1.5: it stands within the code"]);
    run(&["eval", "-a", "sm_90", "add.s32 a, b, c; b=1 c=2"]).expect(2, &["b=1: it stands within the code"]);
    run(&["eval", "-a", "gfx942", "v_mov_b32 v0, v1 ; so v0=v1", "v1=0x7"]).expect(0, &["0x00000007"]);
    let rows = b"v_mov_b32 v0, v1;v1=1\n\"v_mov_b32 v0, v1\",v1=1\n";
    let ran = run_with(&["eval", "-a", "gfx942", "--each-line"], rows);
    assert_eq!(ran.stdout.matches("in a row a tab before it").count(), 2, "{}", ran.stdout);
}

fn amd_instructions() -> impl Iterator<Item = EntryId> {
    EntryId::all().filter(|entry| (entry.key().isa, entry.key().kind) == (Isa::Amdgpu, Kind::Instruction))
}

fn on(target: TargetId) -> Choice {
    Choice { scope: TargetSet::from(target).into(), ..Choice::default() }
}

/// Runs an encoding's example in one lane. `None` if it has no example.
fn try_example(encoding: &'static Encoding, target: TargetId) -> Option<Result<(), Stop>> {
    let line = encoding.example(target, Options::default())?.text();
    let inputs = ["exec=0x1", "s0=0x1", "s1=0x1", "s2=0x1"].map(|input| input.parse().unwrap());
    Some(Script::read(&line, &on(target)).and_then(|script| script.run(&inputs)).map(drop))
}

#[test]
fn nearly_every_alu_instruction_runs_on_each_target() {
    let mut by_target: BTreeMap<TargetId, (usize, Vec<&str>)> = BTreeMap::new();
    for entry in amd_instructions().map(EntryId::get).filter(|entry| entry.behaviour.unit.ends_with("ALU")) {
        for (_, share) in entry.targets.by_generation() {
            let target = share.iter().next().unwrap();
            let runs =
                entry.encodings(target.into()).find_map(|encoding| try_example(encoding, target)) == Some(Ok(()));
            for target in share.iter() {
                let (count, stopped) = by_target.entry(target).or_default();
                *count += 1;
                stopped.extend((!runs).then_some(entry.name.as_str()));
            }
        }
    }
    assert!(by_target.len() > 50);
    for (target, (count, stopped)) in &by_target {
        println!("{}: {} of {count} run, but not {}", target.name(), count - stopped.len(), stopped.join(" "));
    }
    assert!(by_target.values().all(|(count, stopped)| 100 * stopped.len() <= 2 * count));
}

/// Some types are settled only as an operation runs.
#[test]
fn no_encoding_meets_a_fault_in_its_operation() {
    let mut faults = Vec::new();
    for entry in amd_instructions().map(EntryId::get) {
        for encoding in entry.encodings(*entry.targets) {
            let target = (*encoding.targets & *entry.targets).iter().next().unwrap();
            if let Some(Err(stop)) = try_example(encoding, target) {
                faults.extend(matches!(stop, Stop::Faulty(_)).then(|| stop.to_string()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn any_value(random: &mut Rng) -> String {
    let odd = ["nan", "-inf", "lane", "1e400", "1e-99999999999", "-0", "0x", "", "0x1p-149", "é", "1,2", "-1", "0x0"];
    match random.u8(..8) {
        0 => odd[random.usize(..odd.len())].into(),
        1 => random.i8(..).to_string(),
        2 => format!("{:#x}", random.u32(..) >> random.u32(..32)),
        _ => format!("{:#x}", random.u32(..)),
    }
}

/// Random bits of each encoding give lines with every modifier. `PROPTEST_CASES` lengthens the run.
#[test]
fn any_line_with_any_values_gives_a_result_or_a_message() {
    let (mut random, entries) = (Rng::with_seed(15), amd_instructions().collect::<Vec<_>>());
    let cases = std::env::var("PROPTEST_CASES").map_or(2000, |cases| cases.parse().unwrap());
    let (mut results, mut faults) = (0, Vec::new());
    for _ in 0..cases {
        let entry = entries[random.usize(..entries.len())].get();
        let target = random.choice(entry.targets.iter().collect::<Vec<_>>()).unwrap();
        let encoding = random.choice(entry.encodings(target.into()).collect::<Vec<_>>()).unwrap();
        let Some(mut line) = encoding.example(target, Options::default()) else { continue };
        for _ in 0..12 {
            let (mut words, bit) = (line.words().to_vec(), random.usize(..32 * line.words().len()));
            words[bit / 32] ^= 1 << (bit % 32);
            words.push(random.u32(..));
            line = line.dialect.decode(&words).ok().filter(|other| other.entry() == line.entry()).unwrap_or(line);
        }
        let registers = line.instruction(VgprMsb::default()).unwrap().registers().cloned().collect::<Vec<_>>();
        let numbered = registers.iter().filter(|own| matches!(&*own.file, "v" | "s" | "a"));
        let names = numbered.flat_map(|own| own.numbers.clone().take(4).map(|number| format!("{}{number}", own.file)));
        let names = names.chain(["vcc".into(), "m0".into()]);
        let mut inputs: Vec<_> =
            names.filter_map(|name| format!("{name}={}", any_value(&mut random)).parse().ok()).collect();
        let state = format!("exec={:#x} mode={:#x}", random.u8(..4) << random.u8(..6), random.u32(..) & 0x80_03ff);
        inputs.extend(state.split(' ').map(|input| input.parse::<GivenInput>().unwrap()));
        match Script::read(&line.text(), &on(target)).and_then(|script| script.run(&inputs)) {
            Ok(_) => results += 1,
            Err(Stop::Faulty(fault)) => faults.push(fault),
            Err(stop) => assert!(!stop.to_string().is_empty()),
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(results > cases / 2, "only {results} lines ran");
}

#[test]
fn a_page_leads_to_its_functions_and_says_what_checked_it() {
    run(&["show", "v_max_f32", "-a", "gfx1100"]).expect(0, &["max_by_mode() The larger", "an emulator tinygrad's"]);
    run(&["show", "v_max_legacy_f32", "-a", "gfx700"]).expect(0, &["checked against nothing"]);
    run(&["show", "max_by_mode()", "-a", "gfx1100"]).expect(0, &["def max_by_mode(a, b):", "ieee_mode() Whether"]);
}

#[test]
fn a_page_shows_only_its_own_targets_lines() {
    let operation =
        |target| run(&["show", "ds_bpermute_b32", "--json", "-a", target]).json()[0]["operation"].to_string();
    assert!(operation("gfx1100").contains("let n = 32") && !operation("gfx1100").contains("WAVE_SIZE"));
    assert!(operation("gfx942").contains("let n = WAVE_SIZE") && !operation("gfx942").contains("32"));
}
