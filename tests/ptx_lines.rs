//! Lines of PTX against the syntax of their pages.

mod common;

use common::{rows, run, run_with};
use isa_tui::db::{EntryId, Facts};

/// The kernel that `ptxas` was asked about, and the number of the line on which its body starts.
fn module(target: &str, body: &str) -> (String, usize) {
    let template = include_str!("../data/probes/example.ptx").replace("${version}", "9.4").replace("${number}", "");
    let start = template.lines().position(|line| line.contains("${body}")).unwrap() + 1;
    (template.replace("${target}", target).replace("${body}", body), start)
}

/// Each as its line, its kind and its message.
fn findings(text: &str) -> Vec<String> {
    let all = run_with(&["view", "--json", "--check", "-"], text.as_bytes()).json();
    let word = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    all.iter().map(|one| format!("{} {} {}", one["line"], word(&one["change"]), word(&one["message"]))).collect()
}

#[test]
fn a_line_fares_as_it_does_in_ptxas_and_is_told_what_it_needs() {
    for [target, line, answer, phrase] in rows(include_str!("cases/ptx-lines.tsv")) {
        let (text, start) = module(target, line);
        let result = run_with(&["view", "--check", "-"], text.as_bytes());
        match answer {
            "yes" => result.expect(0, &[]),
            _ => result.expect(1, &[&format!(":{start}: "), phrase]),
        }
    }
}

#[test]
fn every_example_keeps_to_its_syntax() {
    let mut lines = Vec::new();
    for id in EntryId::all() {
        if let Facts::Ptx(ptx) = &id.get().facts {
            lines.extend(ptx.examples.iter().map(|example| example.0.as_str()));
        }
    }
    assert!(lines.len() > 400);
    let mut all = findings(&module("sm_100a", &lines.join("\n")).0);
    all.retain(|finding| !finding.contains(" missing "));
    assert_eq!(all, [""; 0]);
}

#[test]
fn a_pasted_line_names_its_operands_and_says_what_was_not_checked() {
    let explained = |line| run(&["explain", "-a", "sm_90a", line]);
    explained("shfl.sync.up.b32 %r1|%p1, %r2, 1, 0, -1;").expect(0, &["the result p,", "operand membermask"]);
    explained("neg.s32 %r1, %rd2;").expect(0, &["Not checked: the types of %r1, %rd2"]);
    explained("ld.global.v2.f32 {%f1}, [%rd1];").expect(1, &["d takes 2 registers; there is 1"]);
    explained("ld.global.nc").expect(0, &[]);
    explained("ld.param::func.b32 %r1, [retval0];").expect(0, &[]);
    explained("mul.lo.s32 %r1, ...").expect(0, &["Not checked: its operands"]);
    explained("wgmma.fence.sync;").expect(0, &["it needs .aligned", "ptxas may let it pass"]);
}

#[test]
fn what_ptxas_overlooks_is_told_without_failing() {
    let (text, start) = module("sm_90a", "wgmma.fence.sync;");
    assert!(findings(&text)[0].starts_with(&format!("{start} undocumented ")));
}

#[test]
fn a_name_has_the_type_that_its_own_function_gives_it() {
    let function = |name, of_type| format!(".entry {name}() {{\n.reg .{of_type} x;\nneg.s32 x, x;\n}}\n");
    let text = format!(".version 8.0\n.target sm_80\n{}{}", function("first", "s32"), function("second", "s64"));
    assert_eq!(findings(&text), ["9 refused neg.s32: d is .s32, and x is declared as .s64"]);
}

#[test]
fn inline_assembly_is_checked_as_far_as_it_can_be() {
    let check = |template: &str| {
        let source = format!("__global__ void k() {{\n  asm volatile(\"{template}\" : \"=r\"(x) : \"l\"(y));\n}}\n");
        run_with(&["view", "--check", "sm_80", "-"], source.as_bytes())
    };
    check("cp.async.cg.shared.global [%0], [%1], %2;").expect(0, &["in 1 line"]);
    check("ld.global.v4.b32 {%0, %1}, [%2];").expect(1, &["d takes 4 registers; there are 2"]);
}

#[test]
fn a_statement_that_is_no_instruction_is_not_passed_over() {
    for statement in ["/* above */\nfoo;", "#line 3\nfoo;", "exit; /* above */\nfoo;", "/*\n*/ foo.bar;"] {
        let (text, start) = module("sm_90a", statement);
        assert!(findings(&text).concat().starts_with(&format!("{} unread ", start + 1)), "{statement}");
    }
    for statement in ["foo;", "foo bar baz;", "FOO(1);", "%r1 = 3;", "L1: foo;"] {
        let (text, start) = module("sm_90a", statement);
        let [finding] = &findings(&text)[..] else { panic!("{statement}: {:?}", findings(&text)) };
        assert!(finding.starts_with(&format!("{start} unread ")), "{finding}");
    }
    let legal = [
        "call.uni\nfoo;",
        ".local .u32 one,\nother;",
        ".local .u32 pair[2] =\n{\none, other};",
        "mov.b64\n{\n%r1, %r2\n}\n, %rd1;",
        ".reg .b32 x; /* note:\nx = 1;\n*/",
        "mov.b32 %r1, 1; /* first;\nthen the rest; */",
        "mov.b32 %r1, 1; /* x;\n*/ mov.b32 %r2, 1;",
        "mov.b32%r1,1;",
        "@ ! %p1 mov.b32 %r1, 1;",
        "%L1: mov.b32 %r1, 1;",
        "L1: ret;\n%t: .branchtargets L1;",
        "prototype_0 : .callprototype ()_ ();",
    ];
    for statement in legal {
        assert_eq!(findings(&module("sm_90a", statement).0), [""; 0], "{statement}");
    }
}
