//! The guard of a SASS word is a predicate, a uniform predicate or absent, as its form says and its name does not.

mod common;

use common::run;

/// A target, a word, and the guard and mnemonic that `nvdisasm --binary` gives it (13.5, and 12.9 before `sm_75`).
const LISTED: &[(&str, &str, &str)] = &[
    ("sm_100a", "0x000000061bff55b2 0x008ee20008000100", "@UP5 SYNCS"),
    ("sm_100a", "0x0000000406ff55b2 0x000fe20008000100", "@UP5 SYNCS"),
    ("sm_100a", "0x00000002ffff59a7 0x000fe2000800000b", "@P5 SYNCS"),
    ("sm_100a", "0x000000040004a9ee 0x000fe200080e0000", "@!UP2 LDTM"),
    ("sm_100a", "0x00000004000009ed 0x000fe200080c0004", "@UP0 STTM"),
    ("sm_100a", "0x00000000070932ca 0x000fe200000e0000", "@P3 R2UR"),
    ("sm_100a", "0x000000000004f9c3 0x000fe20000005000", "@!UPT S2UR"),
    ("sm_107a", "0x00000004000419ee 0x000fe200080e0000", "@UP1 LDTM"),
    ("sm_107a", "0x000000040000f9ed 0x000fe200080c0004", "@!UPT STTM"),
    ("sm_120a", "0x00f6000604ff25b2 0x000fe20008000100", "@UP2 SYNCS"),
    ("sm_120a", "0x00007800ff0767ac 0x000fe20008000800", "@UP6 LDCU"),
    ("sm_90a", "0x01561006043f45b2 0x000fe20008000100", "@UP4 SYNCS"),
    ("sm_90a", "0x0000000000051886 0x000fe200038e0100", "@P1 VOTEU"),
    ("sm_90a", "0x0000221c060083b4 0x000fe20008009831", "@!UP0 UTMALDG"),
    ("sm_86", "0x00000000090623c4 0x000fe20000004000", "@P2 REDUX"),
    ("sm_86", "0x0000000d0006c882 0x000fe20000000000", "@!UP4 UMOV"),
    ("sm_75", "0x00000000000509c3 0x000fe20000002600", "@UP0 S2UR"),
    ("sm_75", "0x000000000408b3c2 0x000fe200000e0000", "@!P3 R2UR"),
    ("sm_70", "0x0000006000006945 0x000fe20003800000", "@P6 BSSY"),
    ("sm_61", "0xe3a00000001500c0", "BPT"),
    ("sm_61", "0xe29000000c090000", "SSY"),
    ("sm_61", "0xe30000000009000f", "@!P1 EXIT"),
];

#[test]
fn guards_are_those_that_nvdisasm_prints() {
    for (target, word, listed) in LISTED {
        let decoded = run(&["decode", "-a", target, word]);
        decoded.expect(0, &[]);
        let rest = decoded.stdout.strip_prefix(listed);
        assert!(rest.is_some_and(|rest| rest.starts_with(['.', ' '])), "{listed} on {target}: {}", decoded.stdout);
    }
}
