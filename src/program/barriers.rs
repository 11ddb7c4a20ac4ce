//! The lines that set the scoreboards on which a SASS instruction waits.

use super::Program;
use crate::nvidia::sass::Control;

/// How far back the setter of a barrier is looked for.
const REACH: usize = 1024;

/// A scoreboard that an instruction waits on.
#[derive(Debug, PartialEq, Eq)]
pub struct Barrier {
    pub number: u8,
    /// The lines above that have set it since it was last waited on, the nearest first.
    pub setters: Vec<usize>,
}

impl Program {
    pub fn control(&self, line: usize) -> Option<Control> {
        self.statements(line).first()?.control
    }

    /// The search goes up the listing, though a branch can bring other setters.
    pub fn barriers(&self, line: usize) -> Vec<Barrier> {
        let mut open = self.control(line).map_or(0, |control| control.wait_mask);
        let numbers = (0..6).filter(|number| open >> number & 1 == 1);
        let mut barriers: Vec<_> = numbers.map(|number| Barrier { number, setters: Vec::new() }).collect();
        let start = self.kernel_at(line).map_or(0, |(_, lines)| lines.start);
        for above in (start..line).rev().take(REACH) {
            if open == 0 {
                break;
            }
            let Some(control) = self.control(above) else { continue };
            for barrier in barriers.iter_mut().filter(|barrier| open >> barrier.number & 1 == 1) {
                if [control.write_barrier, control.read_barrier].contains(&Some(barrier.number)) {
                    barrier.setters.push(above);
                }
            }
            open &= !control.wait_mask;
        }
        barriers
    }
}
