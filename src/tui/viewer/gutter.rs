//! The columns beside a listing: SASS control bits, or the counts of a profiler.

use crate::nvidia::sass::Control;
use crate::program::Program;
use std::ops::Range;

const CONTROL_HEADING: &str = "wait   rd wr stall";
/// The page has all the counts, so the gutter leaves the code its room.
const COUNT_COLUMNS: usize = 3;
const WIDEST_HEADING: usize = 8;

#[derive(Default)]
pub struct Gutter {
    pub heading: String,
    /// A text of one width for each line.
    pub cells: Vec<String>,
}

impl Gutter {
    pub fn new(program: &Program, lines: Range<usize>, controls: &[Option<Control>]) -> Self {
        if controls.iter().any(Option::is_some) {
            let cell = |control: &Option<Control>| {
                format!("{:1$} ", control.map(column).unwrap_or_default(), CONTROL_HEADING.len() - 3)
            };
            return Self { heading: CONTROL_HEADING.into(), cells: controls.iter().map(cell).collect() };
        }
        let rows: Vec<_> = lines.map(|line| program.counts(line)).collect();
        let mut gutter = Self { heading: String::new(), cells: vec![String::new(); rows.len()] };
        for (heading, _) in rows.iter().max_by_key(|row| row.len()).into_iter().flatten().take(COUNT_COLUMNS) {
            let counts =
                rows.iter().map(|row| row.iter().find(|(other, _)| other == heading).map_or("", |(_, count)| count));
            let short: String = heading.chars().take(WIDEST_HEADING).collect();
            let width = counts.clone().map(str::len).fold(short.len(), usize::max);
            gutter.heading += &format!("{short:>width$} ");
            gutter.cells.iter_mut().zip(counts).for_each(|(cell, count)| *cell += &format!("{count:>width$} "));
        }
        gutter
    }
}

/// Such as `--2--- -  0  7`.
fn column(control: Control) -> String {
    let digit = |number: u8| char::from(b'0' + number);
    let waits: String =
        (0..6).map(|number| if control.wait_mask >> number & 1 == 1 { digit(number) } else { '-' }).collect();
    let [read, write] = [control.read_barrier, control.write_barrier].map(|barrier| barrier.map_or('-', digit));
    format!("{waits} {read}  {write}  {}", control.stall)
}
