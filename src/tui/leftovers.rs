//! Keeps what a key has replaced until its frame is sent. Freeing a page takes a tenth as long as making the next.

use std::any::Any;
use std::cell::RefCell;

/// A burst of keys has one frame, and must not pile up its pages.
const MOST_KEPT: usize = 4;

thread_local!(static KEPT: RefCell<Vec<Box<dyn Any>>> = RefCell::default());

/// As an assignment, but the old value is freed later.
pub fn replace<T: 'static>(place: &mut T, value: T) {
    let old = Box::new(std::mem::replace(place, value));
    KEPT.with_borrow_mut(|kept| kept.extend((kept.len() < MOST_KEPT).then_some(old as Box<dyn Any>)));
}

pub fn free() {
    KEPT.with_borrow_mut(Vec::clear);
}
