//! The commands, their JSON and their exit statuses.

mod common;

use common::{run, run_with};
use serde_json::json;
use std::io::Read;
use std::process::{Command, Stdio};

#[test]
fn list_names_what_the_target_uses() {
    let names = |target| {
        run(&["list", "--json", "-a", target])
            .json()
            .iter()
            .map(|row| row["name"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let (old, new) = (names("gfx900"), names("gfx1100"));
    assert!(old.contains(&"ds_read_b32".into()) && !old.contains(&"ds_load_b32".into()));
    assert!(new.contains(&"ds_load_b32".into()) && !new.contains(&"ds_read_b32".into()));
    let hopper = names("sm_90a");
    assert!(
        hopper.contains(&"HGMMA".into())
            && hopper.contains(&"wgmma.fence".into())
            && !names("sm_120").contains(&"wgmma.fence".into())
    );
}

#[test]
fn show_gives_the_primary_encoding_first() {
    let entries = run(&["--json", "show", "V_ADD_F32_e64", "--arch", "RX 7900 XTX"]).json();
    let primary = &entries[0]["encodings"][0];
    assert_eq!(entries.len(), 1);
    assert_eq!([&primary["format"], &primary["size"], &primary["opcode"]], [&json!("VOP2"), &json!(32), &json!(3)]);
    assert_eq!(
        [&primary["mask"], &primary["match"], &primary["example"]["bytes"]],
        ["0xfe000000", "0x06000000", "01050006"]
    );
    assert_eq!(primary["fields"][0], json!({"name": "SRC0", "hi": 8, "lo": 0}));
}

#[test]
fn a_name_with_two_meanings_has_two_entries() {
    let entries = run(&["show", "v_add_u32", "--json", "-a", "gcn"]).json();
    let on = |target: &str| {
        entries.iter().position(|entry| entry["targets"].as_array().unwrap().contains(&json!(target))).unwrap()
    };
    assert_ne!(entries[on("gfx803")]["operation"], entries[on("gfx900")]["operation"]);
}

#[test]
fn what_is_not_found_gets_the_nearest_or_the_targets_that_have_it() {
    run(&["show", "v_ad_f32"]).expect(1, &["v_add_f32"]);
    run(&["show", "v_mac_f32", "-a", "gfx1030"]).expect(1, &["not on gfx1030", "gfx906"]);
    run(&["search", "qqqzzz"]).expect(1, &["nothing matches"]);
    run(&["list", "-a", "rnda3"]).expect(2, &["rdna3"]);
    run(&["decode", "-f", "no/such/file"]).expect(2, &["no/such/file"]);
    run(&["encode", "-a", "gfx900", "--wave", "32", "s_nop 0"]).expect(2, &["only wave64"]);
}

#[test]
fn other_spellings_lead_to_the_instruction_and_say_whose_they_are() {
    run(&["show", "v_fma_f16_gfx9", "-a", "gfx900"]).expect(0, &["v_fma_f16 ", "from inside LLVM"]);
    run(&["show", "v_addc_co_u32", "-a", "gfx1010"]).expect(0, &["v_add_co_ci_u32", "its name on other targets"]);
    run(&["show", "image_load_by2", "-a", "gfx1030"]).expect(0, &["Template", "LLVM 23 lacks it"]);
}

#[test]
fn without_a_terminal_it_prints_matches() {
    assert_eq!(run(&["-a", "gfx1100", "add", "f32"]).stdout, run(&["search", "add f32", "-a", "gfx1100"]).stdout);
    assert_eq!(run(&["search", "add", "-n", "3"]).stdout.lines().count(), 3);
    run(&["targets"]).expect(0, &["gfx1033 RDNA 2 Steam Deck"]);
}

#[test]
fn decode_reports_a_bad_word_in_place_and_goes_on() {
    let listing = run(&["decode", "-a", "gfx1030", "be800086", "bf810000"]);
    listing.expect(
        1,
        &["no SOP1 instruction has OP 0", "`s_mov_b32 s0, 6` on GCN 3, 5", "s_endpgm // 00000004: bf810000"],
    );
    run(&["decode", "be800086"]).expect(0, &["; GCN 3, 5; CDNA 1, 2, 3, 4, 5; RDNA 3, 3.5, 4m, 4 s_mov_b32 s0, 6"]);
    run_with(&["decode", "-a", "gfx900"], b"bf800000\nbf80zz00\nbf810000\n")
        .expect(1, &["s_nop 0", "line 2", "s_endpgm"]);
}

#[test]
fn each_line_gives_exactly_one_result() {
    let input = b"bf810000\n\nnonsense\n020204ff\nbf800000 bf800000\n0x01,0x05,0x00,0x02\n";
    for architecture in ["gfx900", "all"] {
        let results = run_with(&["decode", "--each-line", "--json", "-a", architecture], input).json();
        let failed: Vec<_> = results.iter().map(|result| result.get("error").is_some()).collect();
        assert_eq!(failed, [false, true, true, true, true, false]);
    }
}

#[test]
fn decode_tells_raw_code_from_text() {
    run_with(&["decode", "-a", "gfx900", "-f", "-"], &[0, 0, 0x81, 0xbf]).expect(0, &["s_endpgm"]);
    run_with(&["decode", "-a", "gfx900"], &[0, 0, 0x81, 0xbf, 1, 5]).expect(1, &["s_endpgm", "only 2 of its 4 bytes"]);
    let utf16: Vec<u8> = "\u{feff}bf810000\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    run_with(&["decode", "-a", "gfx900"], &utf16).expect(0, &["s_endpgm"]);
}

#[test]
fn a_code_object_gives_its_target_and_each_kernels_wave_size() {
    let listing = run(&["decode", "-f", "tests/cases/two-waves.o"]);
    listing.expect(0, &["v_cmp_eq_u32_e32 vcc_lo, v0, v1 // 00000000", "v_cmp_eq_u32_e32 vcc, v0, v1 // 00000008"]);
    let object = include_bytes!("cases/two-waves.o");
    assert_eq!(run_with(&["decode"], object).stdout, listing.stdout);
    run_with(&["decode"], &object[..100]).expect(2, &["damaged"]);
}

#[test]
fn encode_gives_a_result_for_each_instruction() {
    let listing = run_with(&["encode", "-a", "gfx900"], b"s_nop 0\r\n; comment\n\ns_mov_b64 s[1:2], 0\ns_endpgm");
    assert_eq!(listing.stdout.lines().count(), 3);
    listing.expect(1, &["bf800000 error: line 4, column 11", ">>s[1:2]<<", "bf810000"]);
    let result = &run(&["encode", "--json", "-a", "gfx1100", "v_add_f32 v0, v1, v2"]).json()[0];
    assert_eq!(
        [&result["name"], &result["text"], &result["bytes"]],
        ["v_add_f32", "v_add_f32_e32 v0, v1, v2", "01050006"]
    );
    assert_eq!(result["fields"][0], json!({"name": "SRC0", "hi": 8, "lo": 0, "value": 257, "meaning": "v1"}));
}

#[test]
fn explain_takes_whatever_is_pasted() {
    run(&["explain", "-a", "gfx1030", "0xd761000b", "0x42d4001"])
        .expect(0, &["32-bit words", "SRC2 = 0x10b", "writes d761000b 02014001"]);
    run(&["explain", "-a", "gfx90a", "__builtin_amdgcn_s_waitcnt(0xc07f)"])
        .expect(0, &["s_waitcnt lgkmcnt(0)", "vmcnt(48) lgkmcnt(7)"]);
    run(&["explain", "0x499"]).expect(0, &["instid0(SALU_CYCLE_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)"]);
    let machine_ir = "$vgpr1 = V_MOV_B32_dpp undef $vgpr1(tied-def 0), killed $vgpr0, 323, 12, 15, 0, implicit $exec";
    run(&["explain", "-a", "gfx1030", machine_ir]).expect(1, &["row_bcast:31", "not on gfx1030", "7e0202fa cf014300"]);
    run(&["explain", "-a", "gfx1030", "7e0802fa ff014203", "--json"])
        .expect(1, &["\"format\":\"VOP1+DPP16\"", "dpp_ctrl"]);
    run(&["explain", "fadd"]).expect(0, &["FADD"]);
}

#[test]
fn users_text_never_acts_as_an_escape_sequence() {
    let hostile = "v_add_f32 \x1b]52;c;AAAA\x07v0, \u{9b}2J\x08";
    for command in ["show", "search", "encode", "explain", "decode", "--arch"] {
        let answer = run(&[command, hostile]);
        assert!(
            !(answer.stdout + &answer.stderr).contains(|letter: char| letter.is_control() && letter != '\n'),
            "{command}"
        );
    }
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_isa-tui"));
    let mut child = command.args(["list", "--full"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &[][..]));
}

#[test]
fn the_help_the_manual_and_the_completions_cover_every_command_and_option() {
    let mut program = <isa_tui::cli::Arguments as clap::CommandFactory>::command().disable_help_subcommand(true);
    program.build();
    assert!(program.find_subcommand("decode").unwrap().get_arguments().any(|own| own.get_id() == "each_line"));
    let manual = run(&["man"]).stdout.replace("\\-", "-").replace("\\(aq", "'").replace("\\e", "\\");
    let scripts = ["bash", "zsh", "fish"].map(|shell| run(&["completions", shell]).stdout);
    for command in program.get_subcommands() {
        let name = command.get_name();
        assert!(command.get_about().is_some() && manual.contains(&format!(".SS isa-tui {name}\n")), "{name}");
        for argument in
            command.get_arguments().filter(|own| !own.is_hide_set() && own.get_id() != "help" && !own.is_global_set())
        {
            let help = argument.get_help().unwrap_or_else(|| panic!("{name} {argument:?} has no help")).to_string();
            assert!(manual.contains(&help), "{help}");
            let words = [name, argument.get_long().unwrap_or(name)];
            assert!(scripts.iter().all(|script| words.iter().all(|word| script.contains(word))), "{words:?}");
        }
    }
    for binding in isa_tui::settings::BINDINGS {
        assert!(manual.contains(&format!("{}\\fR\n\\&{}\n", binding.keys, binding.description)), "{}", binding.keys);
    }
    for value in ["gfx1100", "hopper", "compute_pgm_rsrc1"] {
        assert!(scripts.iter().all(|script| script.contains(value)), "{value}");
    }
}

#[test]
fn the_script_for_bash_has_a_case_for_each_command_that_it_recognises() {
    let script = run(&["completions", "bash"]).stdout;
    let states: Vec<_> = script.split("cmd=\"").skip(2).filter_map(|rest| rest.split('"').next()).collect();
    assert!(states.len() > 15 && script.contains("-o default isa-tui\n"));
    for state in states {
        assert!(script.contains(&format!(" {state})\n")), "{state}");
    }
}

#[test]
fn a_long_input_is_answered_in_order_with_its_own_line_numbers() {
    let line = |number: u32| if number == 9000 { "s_nonsense\n".into() } else { format!("s_movk_i32 s0, {number}\n") };
    let answer = run_with(&["encode", "-a", "gfx942"], (1..=30_000).map(line).collect::<String>().as_bytes());
    assert_eq!((answer.status, answer.stdout.lines().count()), (1, 30_000));
    for (number, answer) in (1..).zip(answer.stdout.lines()) {
        let expected = if number == 9000 { "error: line 9000,".into() } else { format!("b000{number:04x}") };
        assert!(answer.starts_with(&expected), "{answer} for {expected}");
    }
}
