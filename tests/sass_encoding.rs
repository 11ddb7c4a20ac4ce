//! SASS to bits and back. The expected words and texts are those of `nvdisasm` and of compiled code.

mod common;

use common::{rows, run, run_with};
use isa_tui::db::{Family, Scope, TargetSet};
use isa_tui::nvidia::sass::{SassPlacement, SassReader};

const FORMS: [&str; 2] =
    [include_str!("../data/generated/sass/64/forms.tsv"), include_str!("../data/generated/sass/128/forms.tsv")];

fn encode(target: &str, lines: &str) -> common::Run {
    run_with(&["encode", "-a", target], lines.as_bytes())
}

#[test]
fn the_example_of_each_form_has_its_listed_text() {
    let mut compared = 0;
    for [_, _, _, chips, _, _, _, _, _, example, text] in FORMS.into_iter().flat_map(rows) {
        let chips: TargetSet = chips.split(' ').map(|name| name.parse::<Scope>().unwrap().targets).collect();
        let word = u128::from_str_radix(example, 16).unwrap();
        for reader in SassReader::of_each_chip(chips) {
            let control = isa_tui::nvidia::sass::Control::of_high_half((word >> 64) as u64);
            // The tables have an opcode for more chips than the manual lists it for.
            if let Ok(decoded) = reader.exactly(word & u128::MAX >> (128 - reader.family.size), 0, Some(control)) {
                assert_eq!(decoded.text(), text, "{example} on {}", reader.targets);
                compared += 1;
            }
        }
    }
    assert!(compared > 7000, "{compared}");
}

#[test]
fn what_is_decoded_encodes_to_the_same_text_and_edits_keep_every_bit() {
    let (mut random, mut encoded, mut changed_bits) = (fastrand::Rng::with_seed(18), 0, Vec::new());
    for reader in SassReader::of_each_chip(Family::Sass.targets()) {
        for form in reader.family.forms.iter().filter(|form| form.targets.overlaps(reader.targets)) {
            let example = reader.family.example(form);
            let changed =
                random.u128(..) & random.u128(..) & random.u128(..) & u128::MAX >> (128 - reader.family.size.min(104));
            let decoded = reader.exactly(example.bits ^ changed & !form.mask.to_native(), 0x100, example.control);
            let Some(decoded) = decoded.ok().filter(|decoded| decoded.is_complete()) else { continue };
            let (text, at) =
                (decoded.text(), SassPlacement { address: 0x100, control: decoded.control, descriptor: None });
            let edited = reader.encode(&text, at, Some(&decoded)).unwrap_or_else(|problem| panic!("{text}: {problem}"));
            changed_bits
                .extend((edited.bits != decoded.bits).then(|| format!("{text}: {:x}", edited.bits ^ decoded.bits)));
            if let Ok(fresh) = reader.encode(&text, at, None) {
                assert_eq!(fresh.text(), text, "on {}", reader.targets);
                encoded += 1;
            }
        }
    }
    assert_eq!(changed_bits, [""; 0]);
    assert!(encoded > 3000, "{encoded}");
}

#[test]
fn a_damaged_line_is_encoded_or_refused() {
    let (mut random, mut lines) = (fastrand::Rng::with_seed(18), String::new());
    let junk =
        ["", "-", "0.1", "1e99", "R999", "UR77", "0xffffffffffffffffff", "[", "]", "é", "|", ".", ", ", "+QNAN", "@"];
    for [.., text] in FORMS.into_iter().flat_map(rows::<11>) {
        let start = random.usize(..=text.len());
        let end = text.len().min(start + random.usize(..5));
        lines.extend([&text[..start], junk[random.usize(..junk.len())], &text[end..], "\n"]);
    }
    for target in ["sm_61", "sm_86", "sm_100a"] {
        encode(target, &lines).expect(1, &["error: line", "0x0"]);
    }
}

#[test]
fn a_line_is_taken_as_people_write_it() {
    for line in [
        "[B--2---:R-:W-:-:S07] HMMA.16816.F32 R8, R4, R8, R12 ;",
        "[B--2---:R-:W-:-:S07]   /*0120*/\tHMMA.16816.F32 R8,R4,R8,R12; // the product",
        "04:-:-:-:7 hmma.16816.f32 r8, r4, r8, r12",
        "/*0120*/ HMMA.16816.F32 R8, R4, R8, R12 ; /* 0x000000080408723c */\r\n /* 0x004fee000000180c */",
    ] {
        let encoded = encode("sm_80", line);
        assert_eq!(
            (encoded.status, &*encoded.stdout, &*encoded.stderr),
            (0, "0x000000080408723c 0x004fee000000180c\n", ""),
            "{line}"
        );
    }
    let json = run(&["encode", "-a", "sm_80", "--json", "04:-:-:-:7 HMMA.16816.F32 R8, R4, R8, R12"]).json();
    assert_eq!(json[0]["bytes"], "3c720804080000000c18000000ee4f00");
}

#[test]
fn a_listing_encodes_to_its_own_words() {
    let words = |command| -> Vec<_> {
        let listing = std::fs::read("tests/cases/listings/cuobjdump.txt").unwrap();
        let answers = run_with(&[command, "-a", "sm_80", "--json"], &listing).json();
        answers.iter().map(|answer| answer["bytes"].as_str().unwrap().to_owned()).collect()
    };
    assert!(words("encode").len() > 10);
    assert_eq!(words("encode"), words("decode"));
}

#[test]
fn what_a_line_leaves_open_is_said() {
    encode("sm_90", "FADD R0, R1, R2").expect(0, &["no control bits are given"]);
    encode("sm_80", "LDG.E R0, [R2.64]").expect(0, &["0x0000000402007981", "taken to be in UR4"]);
    encode("sm_80", "[B------:R0:W-:-:S02] STL [R19], R16").expect(0, &["0x0000001013007387 0x0001e40000100800"]);
    let loaded = "ULDC.64 UR6, c[0x0][0x118]\nLDG.E R0, [R2.64]";
    encode("sm_80", loaded).expect(0, &["0x0000000602007981", "taken to be in UR6"]);
    run(&["explain", "-a", "sm_80", "LDG.E R0, [R2.64]"]).expect(0, &["0x0000000402007981", "taken to be in UR4"]);
}

#[test]
fn a_reuse_flag_that_two_bits_can_show_is_the_compilers() {
    let line = "[B--2---:R-:W-:-:S02] SHF.R.U32.HI R20, RZ, 0x8, R21.reuse";
    encode("sm_70", line).expect(0, &["0x00000008ff147819 0x104fe40000011615"]);
    let line = "[B------:R-:W-:-:S02] ISETP.GE.AND P0, PT, R24.reuse, R12.reuse, PT";
    encode("sm_70", line).expect(0, &["0x0000000c1800720c 0x0c0fe40003f06270"]);
}

#[test]
fn a_branch_takes_a_label() {
    let lines = "NOP\n.L_x_0:\nBRA `(.L_x_0)\n";
    encode("sm_80", lines).expect(0, &["0xfffffff000007947"]);
    encode("sm_80", "BRA `(.L_x_9)").expect(1, &["error: line 1", ".L_x_9"]);
}

#[test]
fn a_wrong_line_is_refused_with_its_cause() {
    for (line, cause) in [
        ("FADD R0, R1", "but the line ends"),
        ("FADD.RX R0, R1, R2", "`.RZ`"),
        ("FADD R0, R1, R255", "a register up to R254"),
        ("LDS R0, [R1+0x1000000]", "24 bits"),
        ("DADD R0, R2, 0.1", "lowest 32 bits are 0"),
        ("NOP ; FOO R1", "no encoding of `FOO`"),
        ("[B------:R-:W-:Y:S99] NOP", "no column of control bits"),
        ("FOO R0", "no encoding of `FOO`"),
        ("UTCHMMA gdesc[UR4]", "no encoding of `UTCHMMA`"),
        ("[B------:R-:W-:Y:S04] FADD R0, R1.reuse, R2", "needs the yield bit"),
    ] {
        encode("sm_90", &format!("NOP\n{line}")).expect(1, &["error: line 2", cause]);
    }
}

#[test]
fn registers_that_are_not_aligned_are_remarked_on() {
    encode("sm_90", "DADD R1, R2, R4").expect(0, &["R1 starts several registers"]);
    encode("sm_90", "LDS.128 R6, [R2]").expect(0, &["R6 starts several registers"]);
    let aligned = encode("sm_90", "DADD R6, R2, R4\nLDS.128 R4, [R3]");
    assert!(aligned.status == 0 && !aligned.stderr.contains("starts several"), "{}", aligned.stderr);
}
