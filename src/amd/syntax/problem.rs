//! What can be wrong with a line of assembly. Most problems belong to a form that was only tried, so the wording
//! waits until one is reported.

use crate::amd::Dialect;
use crate::db::operand::{Bit, Operand, Register, Size, Syntax, Table};
use crate::db::{EntryId, Scope, TargetSet, db, nearest};
use std::ops::{Range, RangeInclusive};

pub struct Problem {
    pub place: Range<usize>,
    pub reason: Reason,
}

pub enum Reason {
    /// The operand is of another kind or size than the form's.
    Expected(&'static Operand),
    Missing(&'static Operand),
    NoSuchModifier,
    Token(&'static str),
    Range(RangeInclusive<i64>),
    NoSuchSymbol(Table),
    /// With the targets whose assembler takes it.
    NoSuchName(TargetSet),
    Said(&'static str),
    /// Found only when the whole line has been read.
    Mismatch(&'static str),
}

impl Problem {
    /// The farther a form got, and the more exact its complaint, the likelier it is the one that was meant.
    pub fn rank(&self) -> (usize, bool) {
        let reached = if matches!(self.reason, Reason::Mismatch(_)) { usize::MAX } else { self.place.start };
        (reached, !matches!(self.reason, Reason::Expected(_) | Reason::Missing(_) | Reason::NoSuchModifier))
    }
}

impl Reason {
    pub fn describe(&self, dialect: &Dialect, culprit: &str) -> String {
        let target = dialect.target.name();
        match self {
            Self::Expected(operand) => format!("expected {}: {}", operand.name, accepts(operand, dialect)),
            Self::Missing(operand) => format!("{} is missing", operand.name),
            Self::NoSuchModifier => format!("it takes no such operand or modifier on {target}"),
            Self::Token(token) => format!("expected `{token}`"),
            Self::Range(range) => format!("expected an integer from {} to {}", range.start(), range.end()),
            Self::NoSuchSymbol(table) => {
                let same = db().amd.table(*table).iter().filter(|symbol| symbol.name.eq_ignore_ascii_case(culprit));
                match same.map(|symbol| symbol.targets).collect::<TargetSet>() {
                    elsewhere if !elsewhere.is_empty() => format!("not on {target}; it exists on {elsewhere}"),
                    _ => {
                        let names = dialect.symbols(*table).map(|symbol| symbol.name.as_str());
                        format!("no such name; the nearest are {}", nearest(culprit, names, 3).join(", "))
                    }
                }
            }
            Self::NoSuchName(elsewhere) => no_such_name(&culprit.to_ascii_lowercase(), *elsewhere, dialect),
            Self::Said(text) | Self::Mismatch(text) => (*text).into(),
        }
    }
}

fn no_such_name(name: &str, elsewhere: TargetSet, dialect: &Dialect) -> String {
    let (target, scope) = (dialect.target.name(), Scope::from(TargetSet::from(dialect.target)));
    let name =
        ["_dpp", "_sdwa", "_e32", "_e64"].iter().fold(name, |name, suffix| name.strip_suffix(suffix).unwrap_or(name));
    let mut here: Vec<_> = EntryId::named(name)
        .filter_map(|entry| entry.counterpart(scope))
        .map(|entry| entry.get().name.as_str())
        .collect();
    here.dedup();
    match here.as_slice() {
        [same] if *same == name => format!("LLVM {} has no syntax for it", db().amd.llvm),
        [_, ..] => format!("on {target} it is called {}", here.join(" or ")),
        [] if elsewhere.is_empty() => "no such instruction".into(),
        [] => match EntryId::named(name).find_map(|entry| entry.advice(scope.targets)) {
            Some(advice) => format!("not on {target}; {advice}. It exists on {elsewhere}"),
            None => format!("not on {target}; it exists on {elsewhere}"),
        },
    }
}

/// What an operand can be, in words.
pub fn accepts(operand: &Operand, dialect: &Dialect) -> String {
    let example =
        |table| dialect.symbols(table).take(3).map(|symbol| symbol.name.as_str()).collect::<Vec<_>>().join(", ");
    match &operand.syntax {
        Syntax::Register(register) => register_choices(register, dialect),
        Syntax::Vcc => (if dialect.mask_dwords() == 1 { "vcc_lo" } else { "vcc" }).into(),
        Syntax::Word => format!("`{}`", operand.name),
        Syntax::Literal(_) => "literal".into(),
        Syntax::Immediate(number) if number.branch => "signed count of words from the next instruction".into(),
        Syntax::Immediate(number) | Syntax::Number(number) => {
            format!("{}-bit {}integer", operand.bits.width(), if number.signed { "signed " } else { "" })
        }
        Syntax::Counters(table) => {
            dialect.symbols(*table).map(|counter| format!("{}(N)", counter.name)).collect::<Vec<_>>().join(" ")
        }
        Syntax::Symbol(table)
        | Syntax::Choice { table, .. }
        | Syntax::TemporalHint { table, .. }
        | Syntax::DppControl(table) => {
            format!("{} ...", example(*table))
        }
        Syntax::Attribute { .. } => "attrN.x, .y, .z or .w".into(),
        Syntax::Delay => "instid0(DEP) | instskip(SKIP) | instid1(DEP)".into(),
        Syntax::Event => format!("{{ {}: 0 or 1 }}", example(Table::Event)),
        Syntax::HardwareRegister => "hwreg(REGISTER, OFFSET, SIZE)".into(),
        Syntax::Message { .. } => "sendmsg(MESSAGE, ...)".into(),
        Syntax::IndexMode => "gpr_idx(SRC0,SRC1,SRC2,DST)".into(),
        Syntax::Version => "UC_VERSION_*".into(),
        Syntax::ExportSource { .. } => "VGPR, off".into(),
        Syntax::ImageData(data) => format!(
            "{}s, as many as {}, d16 and tfe need",
            if data.register.accepts.agpr { "VGPRs or AGPR" } else { "VGPR" },
            if data.gather { "four components" } else { "dmask" }
        ),
        Syntax::ImageAddress(address) if address.slot_count > 1 => "list of VGPRs".into(),
        Syntax::ImageAddress(_) => "consecutive VGPRs".into(),
        _ => String::new(),
    }
}

fn register_choices(register: &Register, dialect: &Dialect) -> String {
    let accepts = register.accepts;
    let file = |name: &str| match register.size {
        Size::Matrix { dwords, .. } => format!("up to {dwords} {name}s"),
        Size::Dwords(dwords @ 2..) => format!("{dwords} {name}s"),
        Size::Wave if dialect.mask_dwords() == 2 => format!("2 {name}s"),
        _ => name.into(),
    };
    let vgpr = match (accepts.halves, accepts.low128) {
        (true, true) => "half of v0 to v127".into(),
        (true, false) => "half of a VGPR".into(),
        (false, true) => "v0 to v127".into(),
        (false, false) => file("VGPR"),
    };
    let choices = [
        (accepts.vgpr, vgpr),
        (accepts.agpr, file("AGPR")),
        (accepts.scalar, file("SGPR")),
        (accepts.inline, "inline constant".into()),
        (accepts.literal, "literal".into()),
        (register.scalar != Bit::Absent && !accepts.vgpr, "VCC".into()),
    ];
    choices.into_iter().filter(|(accepted, _)| *accepted).map(|(_, text)| text).collect::<Vec<_>>().join(", ")
}
