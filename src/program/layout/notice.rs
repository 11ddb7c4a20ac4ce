//! What the lines around the code say about it: its target, its kernels, its symbols and what it uses.

use super::parts::Parts;
use super::words::{first_name, first_word, number, strip_start};
use crate::amd::{Wave, statement};
use crate::db::opcode::version_number;
use crate::db::{Resource, Scope, TargetSet};
use crate::nvidia::sass::ControlNotation;
use crate::program::container::CUBIN_KEYS;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice<'a> {
    Target(TargetSet),
    /// It is less exact than a `Target` above it, for it lacks the `a` of `sm_90a`.
    TargetFlag(TargetSet),
    UnknownTarget(String),
    /// The PTX version, 7.4 as 74.
    Ptx(u32),
    /// A label of this name will start a function.
    Declaration(&'a str),
    /// A function starts, and its heading may show which tool wrote the control bits.
    Kernel(&'a str, Option<ControlNotation>),
    /// What follows describes the kernel of this name.
    Descriptor(&'a str),
    Wave(Wave),
    Section {
        holds_code: bool,
    },
    /// A directive that puts numbers into the section.
    Data,
    Include,
    /// A line that only C++ can have.
    HostCode,
    Assignment {
        name: &'a str,
        expression: &'a str,
    },
    Macro(&'a str),
    /// Lines follow that the assembler takes as often as the expression says, or else at least once.
    Repetition(Option<&'a str>),
    /// Lines follow that count if the expression is not 0, or on a condition that is not read.
    Condition(Option<String>),
    /// Lines follow that count if no branch above does and this expression is not 0.
    Otherwise {
        condition: String,
    },
    /// The end of a macro, a repetition or a condition.
    End,
}

/// RGA and CLRX name the generations in their own ways.
const GENERATIONS: [(&str, &str); 10] = [
    ("si", "gcn1"),
    ("ci", "gcn2"),
    ("vi", "gcn3"),
    ("gcn1.0", "gcn1"),
    ("gcn1.1", "gcn2"),
    ("gcn1.2", "gcn3"),
    ("gcn1.4", "gcn5"),
    ("gcn1.4.1", "gfx906"),
    ("gcn1.5", "gfx1010"),
    ("gcn1.5.1", "gfx1011"),
];

impl<'a> Notice<'a> {
    pub fn of(parts: &Parts<'a>) -> Option<Self> {
        let code = parts.code;
        match parts.label.map(str::to_ascii_lowercase).as_deref() {
            Some("function") if !code.is_empty() => return Some(Self::Kernel(code, Some(ControlNotation::Triton))),
            Some("amdhsa.target") => return Some(Self::target(code)),
            _ => {}
        }
        Self::directive(code)
            .or_else(|| Self::heading(code))
            .or_else(|| Self::assignment(code))
            .or_else(|| Self::refusal(code))
    }

    /// The target that a message of `ptxas` is about.
    fn refusal(code: &str) -> Option<Self> {
        // Nearly every directive and comment comes here, and a short word is quick to look for.
        if !code.contains("sm_") {
            return None;
        }
        let (_, rest) = code.split_once("not supported on .target").or(code.split_once("for architecture"))?;
        rest.split([' ', '\'']).find(|word| word.starts_with("sm_")).map(Self::target)
    }

    fn directive(code: &'a str) -> Option<Self> {
        let (directive, rest) = first_name(code.strip_prefix('.')?);
        let rest = rest.trim_ascii_start();
        let name = first_name(rest.trim_start_matches('"')).0;
        let test = |test: &str| Self::Condition(Some(format!("({}) {test}", statement(rest))));
        Some(match directive.to_ascii_lowercase().as_str() {
            "amdgcn_target" | "amd_amdgpu_isa" => Self::target(statement(rest)),
            "target" if strip_start(name, "sm_").is_some() => Self::target(name),
            "gpu" | "arch" => Self::target(name),
            "hsa_code_object_isa" => {
                let mut numbers = rest.split(',').map(|part| number(part.trim_ascii()));
                let (major, minor, stepping) = (numbers.next()??, numbers.next()??, numbers.next()??);
                Self::target(&format!("gfx{major}{minor}{stepping:x}"))
            }
            "headerflags" => {
                let scope: Scope = format!("sm_{}", first_name(rest.split("EF_CUDA_SM").nth(1)?).0).parse().ok()?;
                Self::TargetFlag(scope.targets)
            }
            "version" => Self::Ptx(version_number(name)?),
            "type" if rest.to_ascii_lowercase().contains("function") => Self::Declaration(name),
            "globl" | "global" | "amdgpu_hsa_kernel" => Self::Declaration(name),
            "kernel" => Self::Kernel(name, None),
            "visible" | "weak" | "extern" => {
                Self::directive(rest).filter(|notice| matches!(notice, Self::Kernel(..)))?
            }
            "entry" | "func" => {
                let after_result = rest.strip_prefix('(').map_or(Some(rest), |rest| Some(rest.split_once(')')?.1))?;
                Self::Kernel(first_name(after_result.trim_ascii_start()).0, None)
            }
            "amdhsa_kernel" => Self::Descriptor(name),
            "amdhsa_wavefront_size32" => Self::Wave(if number(name)? == 1 { Wave::W32 } else { Wave::W64 }),
            "text" => Self::Section { holds_code: true },
            "section" => Self::Section { holds_code: strip_start(name, ".text").is_some() },
            "data" | "rodata" | "bss" | "globaldata" => Self::Section { holds_code: false },
            "long" | "int" | "quad" | "byte" | "short" | "dword" => Self::Data,
            "include" | "incbin" => Self::Include,
            "set" | "equ" | "equiv" => {
                let (name, expression) = statement(rest).split_once(',')?;
                Self::Assignment { name: name.trim_ascii(), expression }
            }
            "macro" => Self::Macro(name),
            "rept" | "rep" | "for" | "while" => Self::Repetition(Some(statement(rest))),
            "irp" | "irpc" => Self::Repetition(None),
            "if" | "ifne" => test("!= 0"),
            "ifeq" => test("== 0"),
            "ifgt" => test("> 0"),
            "ifge" => test(">= 0"),
            "iflt" => test("< 0"),
            "ifle" => test("<= 0"),
            // These have a value only if the symbol has one. An undefined symbol may come from another file.
            "ifdef" => test("* 0 + 1"),
            "ifndef" | "ifnotdef" => test("* 0"),
            "else" => Self::Otherwise { condition: "1".into() },
            "endm" | "endmacro" | "endr" | "endif" => Self::End,
            other if other.starts_with("if") => Self::Condition(None),
            "elseif" => Self::Otherwise { condition: statement(rest).into() },
            other if other.starts_with("elseif") => Self::Otherwise { condition: String::new() },
            _ => return None,
        })
    }

    /// The lines that disassemblers and debuggers print between the code.
    fn heading(code: &'a str) -> Option<Self> {
        let (first, rest) = first_word(code);
        let after = |start: &str| strip_start(rest, start).map(str::trim_ascii_start);
        let sm = |text: &'a str| strip_start(text, "sm_").map(|_| Self::target(first_name(text).0));
        let function = |name: &'a str| Self::Kernel(name.trim_end_matches(':'), None);
        if let Some(asic) = strip_start(first, "asic(") {
            return Some(Self::target(asic.trim_end_matches(')')));
        }
        match first.get(..first.len().min(32))?.to_ascii_lowercase().as_str() {
            "code" => sm(after("for ")?),
            "arch" => sm(after("=")?),
            "shader" => (!rest.is_empty() && first_name(rest).0 == rest).then_some(Self::Kernel(rest, None)),
            "function" => after(":").map(function),
            "dump" => after("of assembler code for function ").map(function),
            "disassembly" => after("for function ").map(function),
            "//---------------------" => Some(function(first_name(after(".text.")?).0)),
            "#" => after("Arch:")
                .and_then(sm)
                .or(after("Kernel:").map(|name| Self::Kernel(name, Some(ControlNotation::Maxas)))),
            "wave_size(32)" => Some(Self::Wave(Wave::W32)),
            "wave_size(64)" => Some(Self::Wave(Wave::W64)),
            ";" => Some(Self::Wave(if after("wavefront_size:")? == "32" { Wave::W32 } else { Wave::W64 })),
            "#if" | "#ifdef" | "#ifndef" => Some(Self::Condition(None)),
            "#else" => Some(Self::Otherwise { condition: "1".into() }),
            "#elif" => Some(Self::Otherwise { condition: String::new() }),
            "#endif" => Some(Self::End),
            "#include" if rest.starts_with('<') => Some(Self::HostCode),
            "#include" => Some(Self::Include),
            "__global__" | "__device__" | "__host__" | "template" | "namespace" => Some(Self::HostCode),
            _ => None,
        }
    }

    fn assignment(code: &'a str) -> Option<Self> {
        let (name, rest) = first_name(code);
        let expression = rest.trim_ascii_start().strip_prefix('=').filter(|rest| !rest.starts_with('='))?;
        (!name.is_empty()).then(|| Self::Assignment { name, expression: statement(expression) })
    }

    fn target(name: &str) -> Self {
        let name = name.trim_matches([' ', '\t', '"', '\'']);
        let generation = GENERATIONS.iter().find(|(other, _)| other.eq_ignore_ascii_case(name));
        let scope = generation.map_or(name, |(_, generation)| generation).parse::<Scope>();
        scope
            .map_or_else(|_| Self::UnknownTarget(name.chars().take(100).collect()), |scope| Self::Target(scope.targets))
    }
}

/// The keys under which tools state what a kernel uses, the most exact first.
static RESOURCES: [(Resource, &[&str]); 9] = [
    (
        Resource::Vgprs,
        &["NumVgprs", "vgpr_count", "VGPRs", ".amdhsa_next_free_vgpr", ".vgprsnum", "workitem_vgpr_count"],
    ),
    (Resource::Agprs, &["NumAgprs", "agpr_count"]),
    (Resource::Sgprs, &["TotalNumSgprs", "NumSgprs", "sgpr_count", "SGPRs", ".amdhsa_next_free_sgpr", ".sgprsnum"]),
    (Resource::Registers, &[".sectioninfo", ".maxnreg"]),
    (
        Resource::LdsBytes,
        &[
            "LDSByteSize",
            "group_segment_fixed_size",
            ".amdhsa_group_segment_fixed_size",
            ".localsize",
            "workgroup_group_segment_byte_size",
        ],
    ),
    (Resource::ScratchBytes, &["ScratchSize", "private_segment_fixed_size", ".amdhsa_private_segment_fixed_size"]),
    (Resource::Occupancy, &["Occupancy"]),
    (Resource::CodeBytes, &["codeLenInByte", "Code size"]),
    (Resource::WgpMode, &[".amdhsa_workgroup_processor_mode"]),
];

/// What a line such as `; NumVgprs: 7` or `vgpr_count(7)` is about, how exact its key is (0 is best), the key, and
/// the text from the value on.
pub fn stated_resource(line: &str) -> Option<(Resource, usize, &'static str, &str)> {
    let line = line.trim_start_matches([' ', '\t', ';', '/']);
    let first = *line.as_bytes().first()?;
    let value_of = |key: &str| {
        let rest = strip_start(line, key)?;
        let value = match rest.strip_prefix('(') {
            Some(inside) => inside.trim_end_matches(')'),
            None if rest.is_empty() => rest,
            None => rest.strip_prefix([' ', '\t', ':', '='])?.trim_start_matches([' ', '\t', '=']),
        };
        Some(value.strip_prefix("@\"SHI_REGISTERS=").unwrap_or(value))
    };
    // Every comment and directive comes here, and most differ from a key in their first letter or their length.
    let may_start = |key: &str| {
        key.as_bytes()[0].eq_ignore_ascii_case(&first)
            && line.as_bytes().get(key.len()).is_none_or(|next| !next.is_ascii_alphanumeric())
    };
    let of_cubins = CUBIN_KEYS.iter().map(|(resource, key)| (*resource, std::slice::from_ref(key)));
    for (resource, keys) in RESOURCES.iter().copied().chain(of_cubins) {
        for (rank, &key) in keys.iter().enumerate() {
            if may_start(key)
                && let Some(value) = value_of(key)
            {
                return Some((resource, rank, key, value));
            }
        }
    }
    None
}
