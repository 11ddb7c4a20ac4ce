//! Files as users have them, through `explain`, `decode` and `view`.

mod common;

use common::{Run, rows, run_with};
use serde_json::Value;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

#[test]
fn each_file_gives_its_result() {
    for [file, arguments, status, phrases] in rows(include_str!("cases/inputs/results.tsv")) {
        let input = fs::read(format!("tests/cases/inputs/{file}")).unwrap();
        let run = run_with(&arguments.split(' ').collect::<Vec<_>>(), &input);
        let output = run.flat();
        assert_eq!(run.status.to_string(), status, "{file}: {output}");
        for phrase in phrases.split(" | ") {
            let holds = match phrase.split_once(' ') {
                Some(("!", absent)) => !output.contains(absent),
                Some(("=", whole)) => output == whole,
                _ => output.contains(phrase),
            };
            assert!(holds, "{file}, {arguments}: `{phrase}` does not hold for: {output}");
        }
    }
}

/// The instructions of the first reading, with its targets. Of a dual-issue pair, only the first half counts.
fn first_reading(run: &Run) -> (Value, Vec<Value>) {
    let mut objects = run.json();
    objects.dedup_by(|next, first| {
        !next["line"].is_null() && next["text"].as_str().unwrap().starts_with("v_dual") && next["line"] == first["line"]
    });
    let targets = objects.first().map_or(Value::Null, |first| first["targets"].clone());
    let names = objects.iter().take_while(|object| object["targets"] == targets).map(|object| object["name"].clone());
    (targets.clone(), names.collect())
}

#[test]
fn explain_decode_and_view_agree_on_every_file() {
    let files =
        ["inputs", "listings"].into_iter().flat_map(|folder| fs::read_dir(format!("tests/cases/{folder}")).unwrap());
    let mut agreed = 0;
    for path in files.map(|file| file.unwrap().path()) {
        // These describe or make the other files, or hold several programs.
        if ["README.md", "results.tsv", "demo.hip", "layouts.txt"].iter().any(|name| path.ends_with(name)) {
            continue;
        }
        let (input, name) = (fs::read(&path).unwrap(), path.display());
        let [explain, decode, view] =
            ["explain", "decode", "view"].map(|command| run_with(&[command, "--json", "-"], &input));
        if view.stdout.is_empty() {
            assert!(explain.status > 0 && decode.status > 0, "{name}");
            continue;
        }
        // `view` keeps the targets together whose bits differ, so another command may have fewer.
        let (targets, names) = first_reading(&view);
        let agrees = |run| {
            let (own_targets, own_names) = first_reading(run);
            assert_eq!(own_names, names, "{name}");
            assert!(
                own_targets.as_array().unwrap().iter().all(|own| targets.as_array().unwrap().contains(own)),
                "{name}"
            );
        };
        agrees(&explain);
        if decode.stderr.contains("this is assembly") {
            continue;
        }
        agrees(&decode);
        agreed += 1;
    }
    assert!(agreed > 25, "{agreed}");
}

fn check(arguments: &str, text: &str) -> Run {
    let arguments: Vec<_> = ["view", "--check"].into_iter().chain(arguments.split_whitespace()).chain(["-"]).collect();
    run_with(&arguments, text.as_bytes())
}

fn stated(target: &str, code: &str) -> String {
    format!(".amdgcn_target \"amdgcn-amd-amdhsa--{target}\"\n{code}\n")
}

#[test]
fn a_stated_target_is_found_in_every_spelling() {
    for (line, targets) in [
        (".amdgcn_target \"amdgcn-amd-amdhsa-unknown-gfx942\"", "gfx942"),
        (".amdgcn_target \"amdgpu11.00-amd-amdhsa-unknown-gfx1100\"", "gfx1100"),
        (".amdgcn_target \"amdgcn-amd-amdhsa--gfx906+xnack+sram-ecc\"", "gfx906"),
        (".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-\"", "gfx90a"),
        (".hsa_code_object_isa 8,0,3,\"AMD\",\"AMDGPU\"", "gfx803"),
        (".amd_amdgpu_isa \"amdgcn-amd-amdpal--gfx1030\"", "gfx1030"),
        ("  asic(VI)", "GCN 3"),
        (".gpu Bonaire", "gfx704"),
    ] {
        check("", &format!("{line}\ns_endpgm\n")).expect(0, &[&format!("checked 1 line for {targets};")]);
    }
    check("", &stated("gfx1999", "s_endpgm"))
        .expect(0, &["states the target `amdgcn-amd-amdhsa--gfx1999`, which is not known"]);
}

#[test]
fn a_finding_names_its_fix_or_what_changed() {
    for (from, to, line, status, phrase) in [
        ("gfx942", "gfx90a", "global_load_dword v1, v[2:3], off nt", 1, "slc"),
        ("gfx90a", "gfx942", "global_load_dword v1, v[2:3], off glc", 1, "sc0"),
        ("gfx803", "gfx900", "v_add_u32 v0, vcc, v1, v2", 1, "v_add_co_u32"),
        ("gfx1030", "gfx1100", "v_add_f16 v0, v1, v2", 1, "write `v_add_f16_e32 v0.l, v1.l, v2.l`"),
        ("gfx942", "gfx950", "v_cvt_f32_fp8 v0, v1", 0, "OCP there, not FNUZ"),
        (
            "gfx950",
            "gfx942",
            ".amdhsa_group_segment_fixed_size 131072\ns_endpgm",
            1,
            "131072 are stated, and gfx942 has at most 65536",
        ),
        ("gfx90a", "gfx1100", ".amdhsa_accum_offset 8\ns_endpgm", 1, ".amdhsa_accum_offset is missing on gfx1100"),
        ("gfx1030", "gfx1100", "v_add_f64 v[0:1], 0.1, v[2:3]", 0, "2: v_add_f64 on gfx1100: "),
        ("gfx90a", "gfx1250", "v_cmp_eq_u32 vcc, v0, v1", 1, "is refused on gfx1250"),
        ("gfx90a", "gfx942", "v_frobnicate_b32 v0, v1", 1, "no such instruction is known"),
    ] {
        check(to, &stated(from, line)).expect(status, &[phrase]);
    }
    common::run(&["explain", "-a", "gfx90a", "global_load_dword v1, v[2:3], off nt"]).expect(1, &["slc"]);
    common::run(&["explain", "-a", "gfx900", "v_add_u32 v0, vcc, v1, v2"]).expect(1, &["v_add_co_u32"]);
}

#[test]
fn another_gpu_keeps_the_wave_size_and_a_syntax_that_is_not_the_default() {
    let wave64 = stated("gfx90a", "v_cmp_eq_u32 vcc, v0, v1");
    assert_eq!([check("gfx1100", &wave64).status, check("gfx1100 --wave 32", &wave64).status], [0, 1]);
    let whole_registers = |target| stated(target, "v_add_f16 v0, v1, v2");
    assert_eq!(check("gfx1101", &whole_registers("gfx1100")).status, 0);
    check("", &(whole_registers("gfx1100") + "v_add_f16 v0.l, v1.l, v2.h")).expect(1, &["2: v_add_f16 is refused"]);
    assert_eq!(check("gfx1100 --true16 off", &whole_registers("gfx1030")).status, 0);
}

#[test]
fn the_status_of_a_check_is_that_of_the_whole_file_when_its_reader_leaves() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("late.s");
    fs::write(
        &path,
        stated("gfx1030", &("s_load_dword s0, s[2:3], 0\n".repeat(20_000) + "v_mul_lo_i32 v0, v1, v2 glc")),
    )
    .unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_isa-tui"));
    let mut child = command
        .args(["view", "--check", "gfx1100"])
        .arg(path)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(first.contains("renamed"), "{first}");
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_profile_that_a_spreadsheet_has_saved_reads_as_the_original_does() {
    let read = |text: &str| run_with(&["view", "--json", "-"], text.as_bytes()).json();
    let (att, nsight) = (include_str!("cases/inputs/att.csv"), include_str!("cases/inputs/nsight.csv"));
    assert_eq!(read(&att.replace(",6400,", ",\"6,400\",").replace(",6408,", ",6408.0,")), read(att));
    for delimiter in ["\"\t\"", "\";\""] {
        assert_eq!(read(&nsight.replace("\",\"", delimiter)), read(nsight));
    }
    assert_eq!(common::program(nsight, &Default::default()).unwrap().kernels()[0].name, "scale(float *)");
}

#[test]
fn a_large_code_object_decodes_as_its_raw_code_does() {
    // A literal that is itself the first word of an instruction leads a block's draft astray.
    let pieces: [&[u32]; 5] =
        [&[0xbf80_0000], &[0x7e00_02ff, 0x7e00_02ff], &[0xd1cb_0000, 0x040e_0501], &[0x7e00_0280], &[u32::MAX]];
    let mut state = 1u32;
    let words = (0..60_000).flat_map(|_| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        pieces[if state >> 20 == 0 { 4 } else { [0, 1, 1, 1, 1, 1, 2, 3][(state >> 29) as usize] }]
    });
    let code: Vec<_> = words.flat_map(|word| word.to_le_bytes()).chain([0xff, 2, 0, 0x7e, 7]).collect();
    let mut object = fs::read("tests/cases/inputs/true16-gfx1201.o").unwrap();
    let number = |at: usize| u64::from_le_bytes(object[at..at + 8].try_into().unwrap()) as usize;
    let is_code = |&header: &usize| number(header + 8) & 4 != 0;
    let header = (number(0x28)..).step_by(64).find(is_code).unwrap();
    let place = [object.len(), code.len()].map(|number| (number as u64).to_le_bytes());
    object[header + 24..header + 40].copy_from_slice(place.as_flattened());
    object.extend(&code);
    let [listed, streamed] = [object, code].map(|input| run_with(&["decode", "-a", "gfx900"], &input).stdout);
    assert!(listed == streamed && listed.lines().count() > 60_000 && listed.contains("cut off"));
}
