//! The results of instructions, against values that do not come from the interpreter.

mod common;

use common::choice;
use fastrand::Rng;
use half::{bf16, f16};
use isa_tui::db::{EntryId, Kind, Matrix};
use isa_tui::eval::{Datum, Evaluation, Exactness, GivenInput, Script};

fn run(target: &str, code: &str, inputs: &str) -> Evaluation {
    let inputs: Vec<GivenInput> = inputs.split_whitespace().map(|input| input.parse().unwrap()).collect();
    Script::read(code, &choice(target)).and_then(|script| script.run(&inputs)).unwrap_or_else(|stop| panic!("{stop}"))
}

fn output(evaluation: &Evaluation, name: &str, lane: usize) -> u64 {
    evaluation.outputs().iter().find(|output| output.name == name).expect(name).values[lane].to_u64()
}

fn list(values: impl IntoIterator<Item = impl std::fmt::LowerHex>) -> String {
    values.into_iter().map(|value| format!("{value:#x}")).collect::<Vec<_>>().join(",")
}

#[test]
fn cases_from_the_manuals() {
    let mut wrong = Vec::new();
    for row in include_str!("cases/results.tsv").lines().filter(|row| !row.starts_with('#')) {
        let [target, code, inputs, outputs] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let evaluation = run(target, &code.replace("\\n", "\n"), inputs);
        for (place, wanted) in outputs.split(' ').filter_map(|output| output.split_once("=0x")) {
            let (name, lane) = place.split_once('@').unwrap_or((place, "0"));
            let got = output(&evaluation, name, lane.parse().unwrap());
            wrong.extend((Ok(got) != u64::from_str_radix(wanted, 16)).then(|| format!("{row}: {place} is {got:#x}")));
        }
        let exactness = <&str>::from(evaluation.exactness());
        let is_as_said = outputs.split(' ').find(|word| !word.contains('=')).unwrap_or("exact") == exactness;
        wrong.extend((!is_as_said).then(|| format!("{row}: it is {exactness}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Bits of a float with this many bits in all and in its mantissa, often at the edge of its range.
fn float_bits(random: &mut Rng, width: u32, mantissa: u32) -> u64 {
    let top = (1 << (width - 1 - mantissa)) - 1;
    let exponent = [0, 1, top - 1, top, top / 2, top / 2 + 1, random.u64(..top), random.u64(..top)][random.usize(..8)];
    let fraction = [0, 1, u64::MAX, random.u64(..), random.u64(..), random.u64(..)][random.usize(..6)];
    u64::from(random.bool()) << (width - 1) | exponent << mantissa | fraction >> (64 - mantissa) | fraction & 1
}

/// Runs code on three sources in `v[2:7]`, and compares `v[0:1]` with what the host computes from them. The types
/// are those of the sources and of the result, each as its bits in all and in its mantissa.
fn compare_with_host(code: &str, from: (u32, u32), to: (u32, u32), host: impl Fn([u64; 3]) -> u64) {
    let mut random = Rng::with_seed(1);
    for _ in 0..4 {
        let lanes: Vec<[u64; 3]> = (0..64).map(|_| [(); 3].map(|()| float_bits(&mut random, from.0, from.1))).collect();
        let source = |n: usize| format!("v[{}:{}]={}", 2 * n + 2, 2 * n + 3, list(lanes.iter().map(|lane| lane[n])));
        let evaluation = run("gfx950", code, &[0, 1, 2].map(source).join(" "));
        for (lane, sources) in lanes.iter().enumerate() {
            let high = if to.0 == 64 { output(&evaluation, "v1", lane) } else { 0 };
            let (got, wanted) = (high << 32 | output(&evaluation, "v0", lane), host(*sources));
            let is_nan = |bits: u64| bits << (65 - to.0) > u64::MAX << (65 - to.0 + to.1);
            assert!(
                got == wanted || (is_nan(got) && is_nan(wanted)),
                "{code} of {sources:x?}: {got:#x}, not {wanted:#x}"
            );
        }
    }
}

const HALF: (u32, u32) = (16, 10);
const SINGLE: (u32, u32) = (32, 23);
const DOUBLE: (u32, u32) = (64, 52);

fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

#[test]
fn floats_are_rounded_as_the_host_rounds_them() {
    let singles = |code, host: fn([f32; 3]) -> f32| {
        compare_with_host(code, SINGLE, SINGLE, |sources| host(sources.map(single)).to_bits().into());
    };
    singles("v_add_f32 v0, v2, v4", |[a, b, _]| a + b);
    singles("v_mul_f32 v0, v2, v4", |[a, b, _]| a * b);
    singles("v_fma_f32 v0, v2, v4, v6", |[a, b, c]| a.mul_add(b, c));
    singles("v_rndne_f32 v0, v2", |[a, ..]| a.round_ties_even());
    singles("v_floor_f32 v0, v2", |[a, ..]| a.floor());
    let doubles = |code, host: fn([f64; 3]) -> f64| {
        compare_with_host(code, DOUBLE, DOUBLE, |sources| host(sources.map(f64::from_bits)).to_bits());
    };
    doubles("v_add_f64 v[0:1], v[2:3], -v[4:5]", |[a, b, _]| a - b);
    doubles("v_fma_f64 v[0:1], v[2:3], v[4:5], v[6:7]", |[a, b, c]| a.mul_add(b, c));
    doubles("v_sqrt_f64 v[0:1], v[2:3]", |[a, ..]| a.sqrt());
    doubles("v_rcp_f64 v[0:1], v[2:3]", |[a, ..]| 1.0 / a);
    compare_with_host("v_cvt_f32_f64 v0, v[2:3]", DOUBLE, SINGLE, |[a, ..]| {
        (f64::from_bits(a) as f32).to_bits().into()
    });
    compare_with_host("v_cvt_f16_f32 v0, v2", SINGLE, HALF, |[a, ..]| f16::from_f32(single(a)).to_bits().into());
    compare_with_host("v_cvt_pk_bf16_f32 v0, v2, 0", SINGLE, (16, 7), |[a, ..]| {
        bf16::from_f32(single(a)).to_bits().into()
    });
    compare_with_host("v_mul_f16 v0, v2, v4", HALF, HALF, |[a, b, _]| {
        f16::from_f32(f16::from_bits(a as u16).to_f32() * f16::from_bits(b as u16).to_f32()).to_bits().into()
    });
}

/// The four instructions that help with a division are right only if the whole sequence divides.
#[test]
fn the_sequence_of_a_division_divides() {
    let code = "v_div_scale_f32 v10, s[0:1], v4, v4, v2
        v_rcp_f32 v11, v10
        v_div_scale_f32 v12, vcc, v2, v4, v2
        v_fma_f32 v13, -v10, v11, 1.0
        v_fma_f32 v11, v13, v11, v11
        v_mul_f32 v13, v12, v11
        v_fma_f32 v14, -v10, v13, v12
        v_fma_f32 v13, v14, v11, v13
        v_fma_f32 v10, -v10, v13, v12
        v_div_fmas_f32 v10, v10, v11, v13
        v_div_fixup_f32 v0, v10, v4, v2";
    compare_with_host(code, SINGLE, SINGLE, |[a, b, _]| (single(a) / single(b)).to_bits().into());
}

#[test]
fn a_matrix_product_follows_its_layout() {
    let cases = [
        ("gfx942", "v_mfma_i32_16x16x4_4b_i8 v[32:47], v0, v8, v[16:31]"),
        ("gfx1201", "v_wmma_i32_16x16x16_iu8 v[32:39], v[0:1], v[8:9], v[16:23]"),
    ];
    let mut random = Rng::with_seed(2);
    for (target, code) in cases {
        let script = Script::read(code, &choice(target)).unwrap();
        let entry = EntryId::find(code.split(' ').next().unwrap(), Kind::Instruction, script.target).unwrap();
        let lanes = script.run(&[]).unwrap().lanes;
        let product = entry.products(script.target.into()).find(|product| usize::from(product.wave) == lanes).unwrap();
        let words: Vec<Vec<u32>> =
            (0..32).map(|_| (0..lanes).map(|_| random.u32(..) & 0x3f3f_3f3f).collect()).collect();
        let inputs: Vec<_> = words.iter().enumerate().map(|(n, lanes)| format!("v{n}={}", list(lanes))).collect();
        let evaluation = run(target, code, &inputs.join(" "));
        let element = |matrix, at| {
            let place = product.fragment(matrix).place(at);
            let word = words[8 * matrix as usize + usize::from(place.register)][usize::from(place.lane)];
            u64::from(word << (31 - place.high) >> (31 - place.high + place.low))
        };
        for at in product.elements(Matrix::D) {
            let term = |k| {
                let (mut left, mut right) = (at, at);
                (left.column, right.row) = (k, k);
                element(Matrix::A, left) * element(Matrix::B, right)
            };
            let wanted = (0..product.shape[2].to_native()).map(term).sum::<u64>() + element(Matrix::C, at);
            let place = product.fragment(Matrix::D).place(at);
            assert_eq!(output(&evaluation, &format!("v{}", 32 + place.register), place.lane.into()), wanted, "{code}");
        }
    }
}

/// `cargo xtask folding` records the table.
#[test]
fn results_are_those_of_llvms_constant_folder() {
    let (rows, mut wrong) = (common::rows(include_str!("cases/folded.tsv")), Vec::new());
    for same in rows.chunk_by(|first, second| first[..2] == second[..2]) {
        let script = Script::read(&same[0][1].replace("\\n", "\n"), &choice(same[0][0])).unwrap();
        for [target, code, inputs, wanted] in same {
            let one_lane = if target.starts_with("gfx") { "exec=1" } else { "ACTIVE=1" };
            let given = inputs.split(' ').chain([one_lane]).map(|input| input.parse().unwrap());
            let evaluation = script.run(&given.collect::<Vec<_>>()).unwrap();
            let result = evaluation.results().last().unwrap().values[0].elements().remove(0);
            let got = if result.to_string() == "nan" { "nan".into() } else { format!("{:#x}", bits_of(&result)) };
            wrong.extend((got != *wanted).then(|| format!("{target} {code} {inputs}: {got}, not {wanted}")));
        }
    }
    assert!(wrong.is_empty() && rows.len() > 4000, "of {}:\n{}", rows.len(), wrong.join("\n"));
}

/// `cargo xtask record` made the table on a GPU.
#[test]
fn results_are_those_of_an_h200() {
    let (rows, mut wrong, mut equal) = (common::rows(include_str!("cases/recorded.tsv")), Vec::new(), 0);
    for same in rows.chunk_by(|first, second| first[0] == second[0]) {
        let script = Script::read(same[0][0], &choice("sm_90")).unwrap();
        for [code, inputs, wanted] in same {
            let one_lane = Some("ACTIVE=1").filter(|_| !code.contains(".sync"));
            let given = inputs.split_whitespace().chain(one_lane).map(|input| input.parse().unwrap());
            let evaluation = script.run(&given.collect::<Vec<_>>()).unwrap();
            let is_equal = wanted.split(' ').map(|output| output.split_once('=').unwrap()).all(|(name, lanes)| {
                let got = &evaluation.results().iter().find(|result| result.name == name).unwrap().values;
                lanes.split(',').zip(got.iter().cycle()).all(|(wanted, got)| wanted == format!("{:#x}", bits_of(got)))
            });
            // The sums of these matrix products are exact in any order, so only a NaN's bits may differ.
            let is_excused = evaluation.exactness() == Exactness::Unspecified;
            wrong.extend((!is_equal && !is_excused).then(|| format!("{code} {inputs}: not {wanted}")));
            equal += usize::from(is_equal);
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(equal > 3000 && equal * 100 > rows.len() * 99, "{equal} of {}", rows.len());
}

fn bits_of(value: &Datum) -> u64 {
    value.to_u64() & u64::MAX >> (64 - value.data_type().unwrap().bits())
}
