//! Code repeats itself, so answers that depend on no program are kept. Each thread has its own, and needs no lock.

use rustc_hash::FxHashMap;
use std::borrow::Borrow;
use std::cell::{Cell, RefCell};
use std::hash::Hash;

/// A file can have no end of different lines, so a memo starts anew when it has so many.
const MOST_ANSWERS: usize = 1 << 16;

/// Answers to questions, each in a setting such as a target.
pub(super) struct Memo<Setting, Question, Answer> {
    answers: RefCell<FxHashMap<Setting, FxHashMap<Question, Answer>>>,
    count: Cell<usize>,
}

impl<Setting: Hash + Eq, Question: Hash + Eq, Answer: Clone> Memo<Setting, Question, Answer> {
    pub fn new() -> Self {
        Self { answers: RefCell::default(), count: Cell::new(0) }
    }

    pub fn recall<Asked: Hash + Eq + ?Sized>(&self, setting: Setting, question: &Asked) -> Option<Answer>
    where
        Question: Borrow<Asked>,
    {
        self.answers.borrow().get(&setting)?.get(question).cloned()
    }

    /// Gives the answer back.
    pub fn keep(&self, setting: Setting, question: Question, answer: Answer) -> Answer {
        let mut answers = self.answers.borrow_mut();
        if self.count.get() == MOST_ANSWERS {
            answers.clear();
        }
        self.count.set(self.count.get() % MOST_ANSWERS + 1);
        answers.entry(setting).or_default().insert(question, answer.clone());
        answer
    }
}
