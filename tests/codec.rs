//! The AMD decoder and encoder.

mod common;

use isa_tui::amd::{Caveat, Dialect, Options, PrintedOperand, Unresolved, Wave, dialects, evaluate, is_modifier};
use isa_tui::bits::BitKind;
use isa_tui::db::operand::Syntax;
use isa_tui::db::{Scope, TargetId, TargetSet, db};
use isa_tui::page::hex_words;
use proptest::prelude::*;

fn dialect(target: &str) -> Dialect {
    in_mode(target, "")
}

/// `attributes` is LLVM's `-mattr`.
fn in_mode(target: &str, attributes: &str) -> Dialect {
    let wave = attributes.contains("wavefrontsize64").then_some(Wave::W64);
    let true16 = attributes.contains("true16").then(|| attributes.contains("+real"));
    Dialect::new(target.parse::<Scope>().unwrap().target().unwrap(), Options { wave, true16 })
}

fn words(text: &str) -> Vec<u32> {
    text.split(' ').map(|word| u32::from_str_radix(word, 16).unwrap()).collect()
}

#[test]
fn agrees_with_llvm_both_ways() {
    for [target, attributes, bytes, text] in common::rows(include_str!("cases/llvm.tsv")) {
        let dialect = in_mode(target, attributes);
        let code: Vec<_> =
            (0..bytes.len()).step_by(8).map(|start| words(&bytes[start..start + 8])[0].swap_bytes()).collect();
        assert_eq!(dialect.decode(&code).unwrap().text(), text, "{target} {attributes}");
        assert_eq!(dialect.encode(text).unwrap().words(), code, "{target} {attributes} {text}");
    }
}

/// Lines that no disassembler prints, with the words that llvm-mc gives them.
#[test]
fn encodes_lines_as_people_write_them() {
    for [target, line, expected] in common::rows(include_str!("cases/spellings.tsv")) {
        assert_eq!(
            hex_words(dialect(target).encode(line).unwrap_or_else(|refusal| panic!("{line}: {refusal}")).words()),
            expected,
            "{line}"
        );
    }
}

#[test]
fn refusals_mark_the_place_and_name_the_cause() {
    let mut wrong = Vec::new();
    for [target, line, culprit, message] in common::rows(include_str!("cases/refusals.tsv")) {
        let refusal = dialect(target).encode(line).err().unwrap_or_else(|| panic!("{target} takes {line}"));
        if &line[refusal.place.clone()] != culprit || !refusal.message.contains(message) {
            wrong.push(format!("{line}: `{}`: {refusal}", &line[refusal.place.clone()]));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// The bits are LLVM's, but for `export_ready` and a float in an immediate, where LLVM's are wrong.
#[test]
fn what_llvm_lets_pass_has_a_caveat() {
    let cases = [
        ("gfx900", "v_add_f64 v[0:1], 0.5, v[2:3]", None),
        ("gfx1030", "v_add_f64 v[0:1], 0.1, v[2:3]", Some(Caveat::LostLowHalf)),
        ("gfx1030", "v_add_f64 v[0:1], 1.5, v[2:3]", None),
        ("gfx900", "v_ceil_f64 v[0:1], -|0.1|", Some(Caveat::LostLowHalf)),
        ("gfx1250", "v_ceil_f64 v[0:1], 0.1", None),
        ("gfx1250", "v_ceil_f64 v[0:1], lit(0.1)", Some(Caveat::LostLowHalf)),
        ("gfx1250", "v_fma_f64 v[0:1], 0.1, v[2:3], v[4:5]", Some(Caveat::LostLowHalf)),
        ("gfx90a", "global_atomic_add_f32 v0, v2, s[0:1] scc", Some(Caveat::DroppedModifier)),
        ("gfx900", "exp mrt0 v0, v1, v2, v2 compr", Some(Caveat::DroppedSource)),
        ("gfx900", "exp mrt0 v0, v0, v2, v2 compr", None),
        ("gfx1201", "s_sendmsg_rtn_b32 s0, 0x1234", Some(Caveat::TruncatedNumber)),
        ("gfx1201", "s_wait_event { export_ready: 1 }", Some(Caveat::MisplacedEvent)),
        ("gfx900", "s_setreg_imm32_b32 hwreg(HW_REG_MODE), 1.0", Some(Caveat::FloatImmediate)),
        ("gfx900", "V_MOV_B32 v0, v1", None),
        ("gfx900", "v_mov_b32 V0, v1", Some(Caveat::OtherCase)),
        ("gfx900", "v_mov_b32 v0, v1 dst_sel:word_1", Some(Caveat::OtherCase)),
        ("gfx900", "s_mov_b32 s0, 0XAB", None),
        ("gfx1030", "image_load v0, v0, s[0:7] dmask:1 dim:1D", None),
    ];
    for (target, line, caveat) in cases {
        let encoded = dialect(target).encode(line).unwrap_or_else(|refusal| panic!("{line}: {refusal}"));
        assert_eq!(encoded.caveat, caveat, "{target} {line}");
    }
}

#[test]
fn a_chosen_16_bit_syntax_refuses_the_other() {
    let (halves, whole) = ("v_add_f16 v0.l, v1.l, v2.l", "v_add_f16 v0, v1, v2");
    for target in ["gfx1100", "gfx1201", "gfx1310"] {
        for (line, own, other) in [(halves, "+real-true16", "-real-true16"), (whole, "-real-true16", "+real-true16")] {
            let encoded = dialect(target).encode(line).unwrap();
            assert_eq!(encoded.dialect.true16, line == halves);
            assert_eq!(in_mode(target, own).encode(line).unwrap().words(), encoded.words());
            assert!(in_mode(target, other).encode(line).err().unwrap().message.contains("true16"));
        }
    }
}

#[test]
fn cdna_5_is_read_as_wave64_only_on_request() {
    let target = dialect("gfx1250").target;
    assert!(dialects(target, Options::default()).all(|dialect| dialect.wave == Wave::W32));
    assert!(dialects(target, Options { wave: Some(Wave::W64), true16: None }).all(|dialect| dialect.wave == Wave::W64));
}

#[test]
fn each_mnemonic_to_write_instead_exists_there() {
    for row in db().amd.equivalents.iter() {
        for instead in row.instead.iter().filter(|instead| instead.starts_with("v_")) {
            let spellings = db().amd.spellings(instead);
            let on: TargetSet = spellings.iter().map(|spelling| *spelling.targets).collect();
            assert!(on.covers(row.targets), "{instead} is not on {}", row.targets - on);
        }
    }
}

fn symbols(name: &str) -> Option<i64> {
    [("acc", 16), ("n", 3), ("N", 2), ("M0", 64)].into_iter().find(|(known, _)| *known == name).map(|(_, value)| value)
}

#[test]
fn expressions_have_llvms_precedence() {
    let cases = [("1+2*3", 7), ("1+2<<3", 17), ("1+3&2", 3), ("n>N", -1), ("-1>>60", 15), ("7%n", 1), ("!n||~0", 1)];
    for (expression, value) in cases.into_iter().chain([("max(n, 010, 0b11)", 8), ("10-4-3", 3), ("'A'", 65)]) {
        assert_eq!(evaluate(expression, &symbols), Some(value), "{expression}");
    }
    for expression in ["", "x", "1+", "1 2", "(1", "1/0", &"(".repeat(100_000), &"-".repeat(100_000)] {
        assert_eq!(evaluate(expression, &symbols), None, "{expression}");
    }
}

#[test]
fn symbols_have_their_values() {
    let cases = [
        (
            "v_mfma_f32_32x32x8_f16 a[acc:acc+15], v[N:n], v[0:1], 0",
            "v_mfma_f32_32x32x8_f16 a[16:31], v[2:3], v[0:1], 0",
        ),
        ("ds_read_b32 v0, v1 offset:4*n ; a comment", "ds_read_b32 v0, v1 offset:12"),
        ("s_waitcnt vmcnt(N-1)", "s_waitcnt vmcnt(1)"),
        ("s_mov_b32 m0, M0", "s_mov_b32 m0, 64"),
        ("s_mov_b32 s0, -acc", "s_mov_b32 s0, -16"),
        ("v_add_f32 v0, -|n|, v1", "v_add_f32_e32 v0, 0x80000003, v1"),
        ("s_load_dword s0, s[2:3], acc glc", "s_load_dword s0, s[2:3], 0x10 glc"),
        ("s_getreg_b32 s0, hwreg(N, n, acc)", "s_getreg_b32 s0, hwreg(HW_REG_STATUS, 3, 16)"),
    ];
    for (line, text) in cases {
        let assembled =
            dialect("gfx942").assemble(line, &symbols).unwrap_or_else(|refusal| panic!("{line}: {refusal}"));
        assert_eq!((assembled.encoded.text().as_str(), assembled.open.len()), (text, 0));
    }
}

#[test]
fn what_has_no_value_stands_for_whatever_fits() {
    use Unresolved::{Label, Placeholder, Symbol};
    let cases: [(_, _, &[_]); 14] = [
        ("s_cbranch_scc1 .LBB0_1", 1, &[(".LBB0_1", Label)]),
        ("s_branch 1b", 1, &[("1b", Label)]),
        ("s_branch loop_%=", 1, &[("loop_%=", Label)]),
        ("s_add_u32 s0, s0, table@rel32@lo+4", 2, &[("table@rel32@lo+4", Symbol)]),
        ("v_fma_f32 v0, s0, scale, v1", 2, &[("scale", Symbol)]),
        ("global_load_dwordx4 v[x+1:x+4], v[y:z], off", 2, &[("v[x+1:x+4]", Symbol), ("v[y:z]", Symbol)]),
        ("v_mov_b32 v\\to, \\from row_shr:k", 2, &[("v\\to", Symbol), ("\\from", Symbol), ("k", Symbol)]),
        ("ds_read_b128 %0, %[at] offset:%2", 2, &[("%0", Placeholder), ("%[at]", Placeholder), ("%2", Placeholder)]),
        ("v_add_f32 $0, -${1}, v2", 2, &[("$0", Placeholder), ("${1}", Placeholder)]),
        ("s_mov_b64 %0, -%1", 1, &[("%0", Placeholder), ("%1", Placeholder)]),
        ("v_cmp_eq_f32_e32 %0, v1, v2", 1, &[("%0", Placeholder)]),
        ("s_add_u32 s0, s0, v0@rel32@lo+4", 2, &[("v0@rel32@lo+4", Symbol)]),
        ("s_waitcnt vmcnt(%0)", 1, &[("%0", Placeholder)]),
        ("v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], %3", 2, &[("%3", Placeholder)]),
    ];
    for (line, dwords, open) in cases {
        let assembled =
            dialect("gfx942").assemble(line, &symbols).unwrap_or_else(|refusal| panic!("{line}: {refusal}"));
        let found: Vec<_> = assembled.open.iter().map(|(place, kind)| (&line[place.clone()], *kind)).collect();
        assert_eq!((assembled.encoded.words().len(), found.as_slice()), (dwords, open), "{line}");
        assert!(dialect("gfx942").decode(assembled.encoded.words()).is_ok(), "{line}");
    }
    let wrong =
        ["global_load_dwordx4 v[x:x+2], %1, off", "v_mov_b32 x, v0", "v_mov_b32 %0, %1, %2", "s_mov_b32 v[x], 0"];
    for line in wrong.into_iter().chain([
        "global_load_dword %0, %1, off glc",
        "v_fma_f32 v0, v1, v2, x@abs32@lo",
        "s_mov_b64 s[0:1], x@abs64",
    ]) {
        assert!(dialect("gfx942").assemble(line, &symbols).is_err(), "{line}");
    }
}

#[test]
fn each_operand_has_its_place_in_the_line() {
    let places = |target, line: &'static str| -> Vec<_> {
        let assembled = dialect(target).assemble(line, &symbols).unwrap();
        assert_eq!(assembled.places.len(), assembled.encoded.pieces().1.len());
        assembled.places.into_iter().map(|place| &line[place]).filter(|text| !text.is_empty()).collect()
    };
    assert_eq!(
        places("gfx900", "  v_add_f32 v0,-|v[n]| , 2*N clamp mul:2"),
        ["v0", "-|v[n]|", "2*N", "clamp", "mul:2"]
    );
    assert_eq!(places("gfx900", "v_cmp_eq_f32 v0, v1"), ["v0", "v1"]);
    assert_eq!(places("gfx1100", "v_dual_mov_b32 v0, 1 :: v_dual_mov_b32 v1, s2"), ["v0", "1", "v1", "s2"]);
}

#[test]
fn invalid_words_say_why() {
    let cases = [
        ("gfx1030", "100204ff", "needs 1 more word"),
        ("gfx1030", "d54b0003", "needs 1 more word"),
        ("gfx1201", "c4050000", "needs 2 more words"),
        ("gfx1030", "be800086", "no SOP1 instruction has OP 0"),
        ("gfx1030", "7e0802fa ff014203", "0x142 as dpp_ctrl"),
        ("gfx900", "d1cb0000 03fe0501 00000000", "takes no literal"),
        ("gfx900", "be810100", "misaligned"),
        ("gfx900", "fc000000", "no format"),
        ("gfx900", "d8000000 01000000", "bit 56 (VDST) to be 0"),
    ];
    for (target, code, reason) in cases {
        let problem =
            dialect(target).decode(&words(code)).err().unwrap_or_else(|| panic!("{code} is valid")).to_string();
        assert!(problem.contains(reason), "{code}: {problem}");
    }
    let in_wave64 = in_mode("gfx1100", "+wavefrontsize64").decode(&words("c8d00501 00020104")).err().unwrap();
    assert!(in_wave64.to_string().contains("wave64"), "{in_wave64}");
}

#[test]
fn stray_bits_are_pointed_out() {
    let instruction = dialect("gfx1030").decode(&words("d761000b 042d4001")).unwrap();
    assert_eq!(
        (instruction.text().as_str(), instruction.stray_fields()),
        ("v_writelane_b32 v11, s1, 32", vec!["SRC2 = 0x10b".into()])
    );
    assert!(instruction.has_stray_bits());
    assert_eq!(dialect("gfx1030").decode(&words("d4f1006a 0202230f")).unwrap().stray_fields(), ["VDST = 0x6a"]);
}

#[test]
fn what_older_compilers_left_in_unused_operands_is_not_stray() {
    let todays_then_older = [
        ("gfx1030", ["d761000b 02014001", "d761000b 00014001"]),
        ("gfx1030", ["d4f1007e 0202230f", "d4f1007e 0002230f"]),
        ("gfx1030", ["d4f1007e 0202230f", "d4f10000 0002230f"]),
        ("gfx1250", ["cc350000 02020501", "cc350000 04020501"]),
    ];
    for (target, codes) in todays_then_older {
        for code in codes {
            let instruction = dialect(target).decode(&words(code)).unwrap();
            assert!(!instruction.has_stray_bits() && instruction.stray_fields().is_empty(), "{code}");
            assert_eq!(hex_words(dialect(target).encode(&instruction.text()).unwrap().words()), codes[0]);
        }
    }
}

#[test]
fn a_modifier_that_cannot_be_written_is_decoded_with_a_doubt() {
    let instruction = dialect("gfx1250").decode(&words("ec05007c 00010000 00000000")).unwrap();
    assert_eq!(instruction.text(), "flat_load_b32 v0, v[0:1] scale_offset");
    assert_eq!(instruction.caveat, Some(Caveat::RefusedModifier));
    assert_eq!(dialect("gfx1250").decode(&words("ec050000 00010000 00000000")).unwrap().caveat, None);
}

#[test]
fn a_small_f64_literal_is_told_from_an_inline_constant() {
    let decoded =
        |target| dialect(target).decode(dialect(target).encode("v_rcp_f64 v[0:1], lit(2)").unwrap().words()).unwrap();
    assert_eq!(decoded("gfx700").text(), "v_rcp_f64_e32 v[0:1], lit(0x2)");
    assert_eq!(decoded("gfx900").text(), "v_rcp_f64_e32 v[0:1], 0x2");
    assert_eq!(decoded("gfx900").caveat, Some(Caveat::UnmarkedLiteral));
}

#[test]
fn one_immediate_means_different_things() {
    for (target, text) in [("gfx803", "lgkmcnt(0)"), ("gfx90a", "lgkmcnt(0)"), ("gfx1100", "vmcnt(48) lgkmcnt(7)")] {
        assert_eq!(dialect(target).encode("s_waitcnt 0xc07f").unwrap().text(), format!("s_waitcnt {text}"));
    }
}

#[test]
fn a_raw_immediate_that_encodes_also_decodes() {
    let starts = ["s_waitcnt ", "s_delay_alu ", "s_waitcnt_depctr ", "s_getreg_b32 s0, ", "s_sendmsg ", "s_version "];
    for target in Scope::amd().targets.by_generation().filter_map(|(_, share)| share.representative()) {
        let dialect = Dialect::new(target, Options::default());
        for start in starts.into_iter().chain(["s_set_gpr_idx_mode ", "ds_swizzle_b32 v0, v1 offset:"]) {
            for encoded in (0..=0xffff).step_by(7).filter_map(|value| dialect.encode(&format!("{start}{value}")).ok()) {
                assert_eq!(dialect.decode(encoded.words()).unwrap().text(), encoded.text());
            }
        }
    }
}

#[test]
fn every_encoding_has_an_example_that_round_trips() {
    for encoding in db().amd.encodings.iter().filter(|encoding| !encoding.forms.is_empty()) {
        for (_, share) in encoding.targets.by_generation() {
            let target = share.representative().unwrap();
            let example = encoding
                .example(target, Options::default())
                .unwrap_or_else(|| panic!("{} on {}", encoding.name, target.name()));
            let text = example.text();
            assert_eq!(example.dialect.encode(&text).unwrap().words(), example.words(), "{text}");
            assert_eq!(example.dialect.decode(example.words()).unwrap().words(), example.words(), "{text}");
            let head = example.words().iter().take(4).rev().fold(0, |head, &word| head << 32 | u128::from(word));
            assert_eq!(head & encoding.traits.mask, *encoding.value, "{text}");
            assert!(example.fields().iter().all(|field| !field.kinds.contains(&BitKind::Stray)), "{text}");
        }
    }
}

fn any_dialect() -> impl Strategy<Value = Dialect> {
    let targets: Vec<TargetId> = Scope::amd().targets.iter().collect();
    (proptest::sample::select(targets), any::<bool>(), any::<bool>()).prop_map(|(target, wide, true16)| {
        Dialect::new(target, Options { wave: wide.then_some(Wave::W64), true16: Some(true16) })
    })
}

/// Random words are mostly invalid, so these keep some form's constant bits.
fn near_an_instruction() -> impl Strategy<Value = (Dialect, [u32; 5])> {
    let forms: Vec<_> = db().amd.encodings.iter().flat_map(|encoding| encoding.forms()).collect();
    (0..forms.len(), any::<[u32; 5]>(), any::<[u32; 5]>()).prop_map(move |(index, noise, keep)| {
        let form = forms[index];
        let word = |bits: u128, index: usize| bits.unbounded_shr(32 * index as u32) as u32;
        let (mask, value) = (form.mask(), form.value());
        let dialect = Dialect::new(form.encoding().targets.representative().unwrap(), Options::default());
        (dialect, std::array::from_fn(|index| noise[index] & keep[index] & !word(mask, index) | word(value, index)))
    })
}

proptest! {
    #![proptest_config(common::seeded(30_000))]

    #[test]
    fn any_words_decode_into_fields_that_cover_them(dialect in any_dialect(), code in proptest::collection::vec(any::<u32>(), 1..7)) {
        let (fields, length) = match dialect.decode(&code) {
            Ok(instruction) => (instruction.fields(), instruction.words().len()),
            Err(invalid) => {
                prop_assert!(!invalid.to_string().is_empty());
                (invalid.fields(), invalid.words().len())
            }
        };
        prop_assert!(length <= code.len());
        prop_assert_eq!(fields.iter().map(|field| usize::from(field.width())).sum::<usize>(), 32 * length);
    }

    /// The encoder refuses some of what the decoder shows, such as too many scalar sources. What it takes, it
    /// must give a lasting text.
    #[test]
    fn text_round_trips((dialect, code) in near_an_instruction()) {
        if let Some(encoded) = dialect.decode(&code).ok().and_then(|decoded| dialect.encode(&decoded.text()).ok()) {
            let again = dialect.decode(encoded.words()).unwrap();
            prop_assert_eq!(again.words(), encoded.words());
            prop_assert_eq!(dialect.encode(&again.text()).unwrap().text(), again.text());
        }
    }

    /// Whichever operand or modifier's number is left open, the line stays valid and has a text.
    #[test]
    fn any_operand_can_be_a_placeholder((dialect, code) in near_an_instruction(), which in any::<proptest::sample::Index>()) {
        let Some(encoded) = dialect.decode(&code).ok().and_then(|decoded| dialect.encode(&decoded.text()).ok()) else { return Ok(()) };
        let (mut line, pieces) = encoded.pieces();
        let is_replaceable = |piece: &&PrintedOperand| {
            use Syntax::{ImageData, Immediate, Literal, Number, Register};
            !piece.place.is_empty() && matches!(piece.operand.syntax, Register(_) | Immediate(_) | Literal(_) | Number(_) | ImageData(_))
        };
        let pieces: Vec<_> = pieces.iter().filter(is_replaceable).collect();
        if !pieces.is_empty() {
            let piece = which.get(&pieces);
            let name = if is_modifier(piece.operand) { piece.operand.name.len() + 1 } else { 0 };
            line.replace_range(piece.place.start + name..piece.place.end, "%0");
            let assembled = dialect.assemble(&line, &|_| None);
            prop_assert!(assembled.is_ok(), "{} {}: {}", dialect.target.name(), line, assembled.err().unwrap());
            prop_assert!(!assembled.unwrap().encoded.text().is_empty());
        }
    }

    #[test]
    fn a_damaged_line_is_encoded_or_refused((dialect, code) in near_an_instruction(), place in any::<proptest::sample::Index>(), cut in 0..4usize, junk in "[-|:,.() \\[\\]0-9a-z_é%$\\\\'{}@*A]{0,4}") {
        if let Ok(mut line) = dialect.decode(&code).map(|decoded| decoded.text()) {
            let start = place.index(line.len());
            line.replace_range(start..line.len().min(start + cut), &junk);
            match dialect.assemble(&line, &|_| None) {
                Ok(assembled) => prop_assert!(assembled.encoded.dialect.decode(assembled.encoded.words()).is_ok(), "{}", line),
                Err(refusal) => prop_assert!(line.get(refusal.place).is_some()),
            }
        }
    }
}
