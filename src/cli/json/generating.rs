//! The part of an entry's JSON that code is generated from: operands, implicit state, fields and values.

use crate::amd::{Dialect, Encoded, Options, is_modifier, is_required};
use crate::db::operand::{Access, Operand, Run, Table};
use crate::db::packing::{PackedField, Packing};
use crate::db::ptx_syntax::{FilledForm, OperandKeyword, OperandOption, PtxTerm};
use crate::db::{Encoding, EntryId, Facts, Field, Form, Kind, Layout, TargetId, TargetSet, db};
use crate::instruction::{Registers, TypedOperand, Value};
use crate::nvidia::line::{ParsedLine, usage};
use crate::nvidia::ptx::{Strictness, grammar};
use crate::nvidia::roles::SassOperand;
use crate::nvidia::sass::forms_of;
use crate::page::{Context, format_layouts};
use serde::Serialize;

/// What one form takes and touches. What is not known is `null`.
#[derive(Serialize, Default, PartialEq)]
pub struct FormObject {
    operands: Option<Vec<OperandObject>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    modifiers: Vec<OperandObject>,
    reads: Option<Vec<&'static str>>,
    writes: Option<Vec<&'static str>>,
}

#[derive(Serialize, Default, PartialEq)]
struct OperandObject {
    name: String,
    access: Option<&'static str>,
    r#type: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    optional: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    accepts: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    meaning: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bits: Vec<RunObject>,
}

/// Bits of the instruction, and the lowest bit of the value that they hold.
#[derive(Serialize, PartialEq)]
struct RunObject {
    hi: u8,
    lo: u8,
    shift: u8,
}

/// An operand of a given line of SASS. What is not known is `null`.
#[derive(Serialize)]
pub struct RoleObject {
    text: String,
    role: Option<&'static str>,
    access: Option<&'static str>,
    registers: Vec<String>,
}

impl RoleObject {
    pub fn new(operand: &SassOperand) -> Self {
        Self {
            text: operand.written.text.into(),
            role: Some(operand.name()).filter(|name| !name.is_empty()),
            access: operand.access().map(access_word),
            registers: operand.registers.iter().flat_map(Registers::singles).map(|one| one.to_string()).collect(),
        }
    }
}

fn access_word(access: Access) -> &'static str {
    match access {
        Access::In => "in",
        Access::Out => "out",
        Access::InOut => "inout",
    }
}

impl FormObject {
    /// The form that an instruction's page shows first.
    pub fn of_entry(id: EntryId, context: Context) -> Option<Self> {
        let home = id.home(context.scope);
        let known = match &id.get().facts {
            Facts::Amd { .. } => home.and_then(|target| {
                Self::of_encoding(id.get().encodings(target.into()).next()?, target, context.options)
            }),
            Facts::Ptx(_) => Some(Self::of_ptx(id, home)),
            Facts::Sass { .. } => {
                let examples = forms_of(id, home.map(TargetSet::from).unwrap_or_default());
                examples
                    .map(|(family, form)| family.example(form))
                    .min_by_key(|example| (example.form.grammar().seen.is_empty(), example.label() != "registers"))
                    .map(|example| Self::of_sass(id, &example.text()))
            }
            _ => return None,
        };
        Some(known.unwrap_or_default())
    }

    fn of_encoding(encoding: &'static Encoding, target: TargetId, options: Options) -> Option<Self> {
        Some(Self::of_amd(encoding, &encoding.example(target, options)?))
    }

    /// The example of a dual-issue operation has another beside it.
    pub fn of_amd(encoding: &'static Encoding, example: &Encoded) -> Self {
        let form = example.forms().find(|form| std::ptr::eq(form.encoding(), encoding)).unwrap_or(example.form);
        let object = |operand| OperandObject::of_amd(operand, form, &example.dialect);
        let offered = || form.signature().operands().filter(|operand| !operand.is_refused);
        let state = |names: &'static str| names.split_whitespace().map(|name| name.trim_end_matches('?')).collect();
        Self {
            operands: Some(offered().filter(|operand| !is_modifier(operand)).map(object).collect()),
            modifiers: offered().filter(|operand| is_modifier(operand)).map(object).collect(),
            reads: Some(state(&encoding.traits.reads)),
            writes: Some(state(&encoding.traits.writes)),
        }
    }

    /// The type of an operand of SASS is its register file, or its kind.
    pub fn of_sass(id: EntryId, example: &str) -> Self {
        let line = ParsedLine::new(id, example);
        let operands = line.instruction().operands.into_iter().skip(usize::from(line.guard.is_some()));
        let object = |((operand, place), meant): ((TypedOperand, usize), SassOperand)| OperandObject {
            name: if operand.name.is_empty() { format!("op{place}") } else { operand.name.into() },
            access: operand.access.map(access_word),
            r#type: match &operand.value {
                Value::Registers(runs) => runs.first().map(|run| run.file.to_string()),
                Value::Memory(_) => Some("address".into()),
                _ if meant.written.is_immediate() && !matches!(operand.value, Value::Location(_)) => {
                    Some("constant".into())
                }
                Value::Distance(_) | Value::Location(_) | Value::Name(_) => Some("label".into()),
                Value::Constant(_) | Value::Setting(..) | Value::Unknown => None,
            },
            optional: meant.role.is_some_and(|role| role.is_optional),
            meaning: meant.meaning().replace('`', ""),
            ..OperandObject::default()
        };
        let operands = operands.zip(0..).zip(line.sass_call().operands);
        Self { operands: Some(operands.map(object).collect()), ..Self::default() }
    }

    /// The first form of the syntax has the operands. A type such as `.TYPE` is one that a line names.
    fn of_ptx(id: EntryId, target: Option<TargetId>) -> Self {
        let operation = id.operation_text(target);
        let assignments = || operation.lines().map(|line| line.split_once(" = ").unwrap_or(("", line)));
        let has = |code: &str, name: &str| code.split(|letter: char| !is_in_name(letter)).any(|word| word == name);
        let is_read = |name: &str| assignments().any(|(_, value)| has(value, name));
        let is_read_first = |name: &str| {
            let mut assignments = assignments().filter(|(place, _)| !place.is_empty());
            assignments
                .find(|(place, value)| has(place, name) || has(value, name))
                .is_some_and(|(_, value)| has(value, name))
        };
        let is_modelled = usage(id).is_some_and(|usage| !usage.forms.is_empty());
        let mut operands = Vec::new();
        if let Some((group, form)) = grammar(id, Strictness::Documented).and_then(|grammar| grammar.forms().next()) {
            let filled =
                FilledForm { group, form, values: form.slots.iter().filter_map(|slot| slot.values.last()).collect() };
            let (plainest, fullest) = (&form.variants[0], &form.variants[form.variants.len() - 1]);
            let terms = fullest.iter().flat_map(|term| [term].into_iter().chain(term.parts()));
            for name in terms.filter_map(PtxTerm::name) {
                let (is_result, options) = filled.operand(name, fullest);
                let r#type = match &options[0] {
                    OperandOption::Value(rule) | OperandOption::Vector(_, rule) => Some(filled.written_type(rule)),
                    OperandOption::Keyword(OperandKeyword::Address) | OperandOption::Place(_) => Some("address".into()),
                    OperandOption::Numbers(_) => Some("constant".into()),
                    OperandOption::Keyword(_) => None,
                };
                operands.push(OperandObject {
                    name: name.into(),
                    // An operation that does not run, and starts by reading its result, may accumulate.
                    access: if is_result { (is_modelled || !is_read_first(name)).then_some("out") } else { Some("in") },
                    r#type,
                    optional: !plainest.iter().any(|term| term.mentions(name)),
                    ..OperandObject::default()
                });
            }
        }
        let is_carry_written = assignments().any(|(place, _)| has(place, "CF"));
        Self {
            operands: Some(operands),
            reads: Some(Vec::from_iter(is_read("CF").then_some("CF"))),
            writes: Some(Vec::from_iter(is_carry_written.then_some("CF"))),
            ..Self::default()
        }
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

impl OperandObject {
    fn of_amd(operand: &'static Operand, form: &'static Form, dialect: &Dialect) -> Self {
        let run = |run: &Run| RunObject { hi: run.low + run.width - 1, lo: run.low, shift: run.shift };
        let meaning = dialect.purpose(form, &operand.name).map(|purpose| purpose.text.replace('`', ""));
        Self {
            name: operand.name.to_string(),
            access: Some(access_word(operand.access)),
            r#type: Some(operand.shown_type().to_owned()).filter(|shown| !shown.is_empty()),
            optional: is_modifier(operand) && !is_required(operand, form),
            accepts: dialect.choices(operand, form).replace('`', ""),
            meaning: meaning.unwrap_or_default(),
            bits: operand.bits.runs().map(run).collect(),
        }
    }
}

/// One arrangement of a format's fields, on the target that stands for the chosen ones.
#[derive(Serialize)]
pub struct LayoutObject {
    target: &'static str,
    format: &'static str,
    size: u32,
    fields: Vec<LayoutFieldObject>,
}

#[derive(Serialize)]
struct LayoutFieldObject {
    name: &'static str,
    hi: u16,
    lo: u16,
    /// The value that identifies the format.
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    meaning: Option<String>,
}

impl LayoutObject {
    pub fn all(id: EntryId, target: TargetId) -> Vec<Self> {
        let field = |field: &'static Field| LayoutFieldObject {
            name: &field.name,
            hi: (field.low + field.width - 1).into(),
            lo: field.low.into(),
            value: field.value.as_ref().map(|value| value.to_native()),
            meaning: id.field_meaning(&field.name, target).map(|meaning| meaning.replace('`', "")),
        };
        let layouts = if id.key().kind == Kind::Format { format_layouts(id, target) } else { Vec::new() };
        let object = |layout: &'static Layout| Self {
            target: target.name(),
            format: &layout.format,
            size: 32 * u32::from(layout.dwords),
            fields: layout.fields.iter().map(field).collect(),
        };
        let packed = id.packings_on(target).map(|packing| Self::of_packing(packing, target));
        layouts.into_iter().map(object).chain(packed).collect()
    }

    /// A field that is split over several runs has an object for each.
    fn of_packing(packing: &'static Packing, target: TargetId) -> Self {
        let runs = |field: &'static PackedField| {
            field.runs().map(move |run| LayoutFieldObject {
                name: &field.name,
                hi: run.end - 1,
                lo: run.start,
                value: field.is_required.then(|| field.default.to_native()),
                meaning: Some(field.meaning.replace('`', "")),
            })
        };
        let fields = packing.fields.iter().flat_map(runs).collect();
        Self { target: target.name(), format: &packing.entry.get().name, size: packing.bits().into(), fields }
    }
}

/// A name for a number: a register's operand code or hardware ID, or a value of a modifier.
#[derive(Serialize)]
pub struct ValueObject {
    name: &'static str,
    value: u32,
    targets: Vec<&'static str>,
}

impl ValueObject {
    /// The table that a page lists, or else a register's own names.
    pub fn all(id: EntryId, on: TargetSet) -> Vec<Self> {
        let entry = id.get();
        let is_own = |name: &str| {
            let mut own =
                [entry.name.as_str()].into_iter().chain(entry.aliases.iter().map(|alias| alias.name.as_str()));
            entry.kind == Kind::Register && own.any(|own| own.eq_ignore_ascii_case(name))
        };
        let symbols: Vec<_> = match &entry.facts {
            Facts::Symbols(table) => db().amd.table(*table).iter().collect(),
            _ => {
                let tables = [Table::Hwreg, Table::ScalarPair, Table::ScalarOperand];
                tables
                    .into_iter()
                    .flat_map(|table| db().amd.table(table))
                    .filter(|symbol| is_own(&symbol.name))
                    .collect()
            }
        };
        let shares =
            symbols.into_iter().map(|symbol| ((symbol.name.as_str(), symbol.value.to_native()), symbol.targets & on));
        let groups = TargetSet::group(shares.filter(|(_, share)| !share.is_empty()));
        groups
            .into_iter()
            .map(|((name, value), targets)| Self { name, value, targets: targets.iter().map(TargetId::name).collect() })
            .collect()
    }
}
