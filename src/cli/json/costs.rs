//! What an instruction costs.

use super::names;
use crate::db::{self, EntryId, TargetSet};
use crate::nvidia::cost;
use serde::Serialize;

/// The compiler's estimate.
#[derive(Serialize)]
pub(super) struct CostObject {
    targets: Vec<&'static str>,
    units: Vec<&'static str>,
    latencies: Vec<u16>,
}

impl CostObject {
    pub(super) fn new(cost: &'static db::Cost, on: TargetSet) -> Self {
        let latencies = cost.latencies.iter().map(|latency| latency.to_native()).collect();
        Self { targets: names(*cost.targets & on), units: cost.units.split(' ').collect(), latencies }
    }
}

#[derive(Serialize)]
pub(super) struct NvidiaCostsObject {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    timings: Vec<TimingObject>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    throughputs: Vec<ThroughputObject>,
}

#[derive(Serialize)]
struct TimingObject {
    sass: &'static str,
    latency: Option<f32>,
    throughput: Option<f32>,
    condition: &'static str,
}

#[derive(Serialize)]
struct ThroughputObject {
    operation: &'static str,
    threads: u8,
    targets: Vec<&'static str>,
}

impl NvidiaCostsObject {
    pub(super) fn new(id: EntryId, on: TargetSet) -> Self {
        let timings = cost::measurements(id, on).into_iter().map(|timing| TimingObject {
            sass: &timing.sass,
            latency: timing.latency.as_ref().map(|figure| figure.to_native()),
            throughput: timing.throughput.as_ref().map(|figure| figure.to_native()),
            condition: &timing.condition,
        });
        let throughputs = cost::throughputs(id, on).map(|(kind, threads, on)| ThroughputObject {
            operation: &kind.operation,
            threads,
            targets: names(on),
        });
        Self { timings: timings.collect(), throughputs: throughputs.collect() }
    }
}

/// AMD's figure for a matrix instruction.
#[derive(Serialize)]
pub(super) struct CyclesObject {
    targets: Vec<&'static str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    variant: &'static str,
    cycles: u16,
}

impl CyclesObject {
    pub(super) fn all(id: EntryId, on: TargetSet) -> Vec<Self> {
        let row = |((variant, cycles), targets)| Self { targets: names(targets), variant, cycles };
        id.cycles(on).into_iter().map(row).collect()
    }
}
