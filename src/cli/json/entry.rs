//! An entry, in brief and with all that its page has.

use super::costs::{CostObject, CyclesObject, NvidiaCostsObject};
use super::encoding::EncodingObject;
use super::generating::{FormObject, LayoutObject, ValueObject};
use super::names;
use crate::checks::hazards::Concern;
use crate::db::{self, EntryId, Facts, Origin, TargetId, Voice};
use crate::nvidia::sass;
use crate::page::Context;
use serde::Serialize;
use std::collections::BTreeMap;
use strum::VariantArray;

#[derive(Serialize)]
pub struct EntryObject {
    name: &'static str,
    isa: &'static str,
    kind: &'static str,
    summary: &'static str,
    aliases: Vec<&'static str>,
    targets: Vec<&'static str>,
}

impl EntryObject {
    pub fn new(id: EntryId) -> Self {
        let entry = id.get();
        let aliases =
            entry.aliases.iter().filter(|alias| alias.origin != Origin::Llvm).map(|alias| alias.name.as_str());
        let mut aliases: Vec<_> = aliases.chain(entry.renames.iter().map(|other| other.get().name.as_str())).collect();
        aliases.sort_unstable();
        aliases.dedup();
        Self {
            name: &entry.name,
            isa: entry.isa.into(),
            kind: entry.kind.into(),
            summary: &entry.summary,
            aliases,
            targets: names(*entry.targets),
        }
    }
}

#[derive(Serialize)]
pub struct FullObject {
    #[serde(flatten)]
    summary: EntryObject,
    description: String,
    cautions: Vec<String>,
    /// What statements rest on, and where sources disagree.
    sources: Vec<String>,
    operation: String,
    builtins: Vec<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    cost: Vec<CostObject>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    cycles: Vec<CyclesObject>,
    #[serde(flatten)]
    nvidia_costs: NvidiaCostsObject,
    counters: Vec<CounterObject>,
    /// For an instruction: the form that its page shows first.
    #[serde(flatten)]
    form: Option<FormObject>,
    hazards: Vec<HazardObject>,
    encodings: Vec<EncodingObject>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    layouts: Vec<LayoutObject>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    values: Vec<ValueObject>,
    #[serde(skip_serializing_if = "Option::is_none")]
    category: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    syntax: Option<&'static str>,
    #[serde(flatten)]
    chip: Option<ChipObject>,
}

/// What the page of a target adds.
#[derive(Serialize)]
struct ChipObject {
    generation: &'static str,
    products: Vec<&'static str>,
    wave_sizes: &'static [u32],
    limits: BTreeMap<&'static str, u32>,
    features: Vec<&'static str>,
}

impl ChipObject {
    fn new(target: TargetId) -> Self {
        let TargetObject { generation, products, .. } = TargetObject::new(target);
        let limits = db::Figure::VARIANTS.iter().filter_map(|&figure| Some((figure.into(), target.figure(figure)?)));
        let features = target.capabilities().filter_map(|(capability, has)| has.map(|_| capability.name.as_str()));
        Self {
            generation,
            products,
            wave_sizes: target.wave_sizes(),
            limits: limits.collect(),
            features: features.collect(),
        }
    }
}

impl FullObject {
    pub fn new(id: EntryId, context: Context) -> Self {
        let entry = id.get();
        let targets = *entry.targets & context.scope.targets;
        let home = id.home(context.scope);
        Self {
            summary: EntryObject::new(id),
            description: id.paragraphs(Voice::Description, home).join("\n"),
            cautions: id.paragraphs(Voice::Caution, home),
            sources: id.paragraphs(Voice::Evidence, home),
            operation: id.operation_text(home),
            builtins: db::Builtin::giving(id, targets).map(|(builtin, _)| builtin.name.as_str()).collect(),
            cost: id.costs(targets).map(|cost| CostObject::new(cost, targets)).collect(),
            cycles: CyclesObject::all(id, targets),
            nvidia_costs: NvidiaCostsObject::new(id, targets),
            counters: home.map_or_else(Vec::new, |target| CounterObject::all(id, target)),
            form: FormObject::of_entry(id, context),
            layouts: home.map_or_else(Vec::new, |target| LayoutObject::all(id, target)),
            values: ValueObject::all(id, targets),
            hazards: home.map_or_else(Vec::new, |target| HazardObject::all(id, target)),
            encodings: entry
                .encodings(targets)
                .flat_map(|encoding| EncodingObject::all(encoding, *encoding.targets & targets, context))
                .chain(
                    sass::forms_of(id, targets)
                        .map(|(family, form)| EncodingObject::of_sass(id, family, form, targets)),
                )
                .collect(),
            category: entry.category(),
            chip: id.as_target().map(ChipObject::new),
            syntax: if let Facts::Ptx(ptx) = &entry.facts { Some(&ptx.syntax) } else { None },
        }
    }
}

/// A rule that can concern an instruction, on the target that stands for the chosen ones.
#[derive(Serialize)]
struct HazardObject {
    rule: &'static str,
    /// Whether the instruction is the rule's first or its second.
    side: &'static str,
    text: String,
    wait_states: Option<u8>,
    fix: String,
    /// It concerns the instruction only as one of a broad class.
    general: bool,
    source: &'static str,
    remark: &'static str,
}

impl HazardObject {
    fn all(id: EntryId, target: TargetId) -> Vec<Self> {
        let object = |concern: &Concern| Self {
            rule: &concern.rule.name,
            side: concern.side.into(),
            text: concern.sentence(),
            wait_states: concern.wait_states(),
            fix: concern.fix(),
            general: concern.is_general(),
            source: concern.rule.source.into(),
            remark: &concern.rule.remark,
        };
        let mut all: Vec<_> = Concern::all(id, target).iter().map(object).collect();
        all.sort_by_key(|object| object.general);
        all
    }
}

/// A counter that an instruction counts on, on the target that stands for the chosen ones.
#[derive(Serialize)]
struct CounterObject {
    name: &'static str,
    target: &'static str,
    bits: u8,
    /// `null` if every line of the instruction counts on it.
    condition: Option<&'static str>,
    until: &'static str,
    guards: &'static str,
    in_order: bool,
    /// The operations among which it keeps its order, if it does.
    queue: &'static str,
    wait: String,
    source: &'static str,
}

impl CounterObject {
    fn all(id: EntryId, target: db::TargetId) -> Vec<Self> {
        let object = |db::CountedAs { class, condition, guards }| {
            let (queue, counter) = (class.queue(), class.queue().counter());
            Self {
                name: &counter.name,
                target: target.name(),
                bits: counter.bits,
                condition: condition.map(|condition| condition.phrase.as_str()),
                until: &class.until,
                guards: guards.into(),
                in_order: queue.is_in_order,
                queue: &queue.label,
                wait: counter.wait_for(if queue.is_in_order { "N" } else { "0" }),
                source: &queue.source,
            }
        };
        id.counted_as(target).into_iter().map(object).collect()
    }
}

#[derive(Serialize)]
pub struct TargetObject {
    name: &'static str,
    generation: &'static str,
    products: Vec<&'static str>,
}

impl TargetObject {
    pub fn new(target: TargetId) -> Self {
        let products = target.get().products.iter().map(|product| product.as_str()).collect();
        Self { name: target.name(), generation: &target.generation().id, products }
    }
}
