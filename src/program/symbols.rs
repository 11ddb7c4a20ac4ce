//! The symbols, macros and conditions of a source in AMD's assembly. Macros are not expanded, so a symbol has a value
//! only where no expansion could change it.

use super::layout::Notice;
use crate::amd::evaluate;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(super) struct Symbols {
    /// The line of each assignment, and the value from there on.
    assignments: FxHashMap<String, Vec<(usize, Option<i64>)>>,
    /// The symbols that a macro or a repetition assigns.
    changing: FxHashSet<String>,
    /// The line on which each macro is defined.
    macros: FxHashMap<String, usize>,
    /// The lines on which the outermost macros start and end, in turns.
    bodies: Vec<usize>,
    open: Vec<Nesting>,
}

#[derive(Clone, Copy, PartialEq)]
enum Nesting {
    Macro,
    Repetition,
    /// Whether its lines count, if that is known.
    Condition(Option<bool>),
    /// An earlier branch of the condition was taken.
    Passed,
}

impl Symbols {
    pub fn value_at(&self, line: usize, name: &str) -> Option<i64> {
        let all = self.assignments.get(name).filter(|_| !self.changing.contains(name))?;
        if let [(_, only)] = all[..] {
            return only;
        }
        // A macro's body runs wherever it is called.
        let is_in_macro = self.bodies.partition_point(|&edge| edge <= line) % 2 == 1;
        let above = &all[..all.partition_point(|assignment| assignment.0 < line)];
        above.last().filter(|_| !is_in_macro)?.1
    }

    /// The line that defines a macro of this name.
    pub fn macro_line(&self, name: &str) -> Option<usize> {
        if self.macros.is_empty() { None } else { self.macros.get(name).copied() }
    }

    /// Whether a condition that is known leaves out the lines that come next.
    pub fn is_skipping(&self) -> bool {
        self.open.iter().any(|nesting| matches!(nesting, Nesting::Condition(Some(false)) | Nesting::Passed))
    }

    pub fn note(&mut self, notice: &Notice, line: usize) {
        /// No real source nests deeper, and each line looks at all levels.
        const DEEPEST: usize = 64;
        let is_in_macro = self.open.contains(&Nesting::Macro);
        let value = |expression: &str| evaluate(expression.trim(), &|name| self.value_at(line, name));
        match *notice {
            Notice::Macro(_) | Notice::Repetition | Notice::Condition(_) if self.open.len() == DEEPEST => {}
            Notice::Assignment { .. } if self.is_skipping() => {}
            Notice::Assignment { name, .. } if is_in_macro || self.open.contains(&Nesting::Repetition) => {
                self.changing.insert(name.into());
            }
            Notice::Assignment { name, expression } => {
                let value = value(expression).filter(|_| !self.open.contains(&Nesting::Condition(None)));
                self.assignments.entry(name.into()).or_default().push((line, value));
            }
            Notice::Macro(name) => {
                if !self.is_skipping() {
                    self.macros.insert(name.into(), line);
                }
                self.bodies.extend((!is_in_macro).then_some(line));
                self.open.push(Nesting::Macro);
            }
            Notice::Repetition => self.open.push(Nesting::Repetition),
            Notice::Condition(expression) => {
                // In a macro or a repetition, a later line may still change a symbol of the condition.
                let is_settled = !is_in_macro && !self.open.contains(&Nesting::Repetition);
                let holds = expression.filter(|_| is_settled).and_then(value).map(|value| value != 0);
                self.open.push(Nesting::Condition(holds));
            }
            Notice::Otherwise { has_condition } => {
                if let Some(nesting @ &mut Nesting::Condition(Some(held))) = self.open.last_mut() {
                    *nesting =
                        if held { Nesting::Passed } else { Nesting::Condition((!has_condition).then_some(true)) };
                }
            }
            Notice::End => {
                let ends_outermost = self.open.pop() == Some(Nesting::Macro) && !self.open.contains(&Nesting::Macro);
                self.bodies.extend(ends_outermost.then_some(line));
            }
            _ => {}
        }
    }
}
