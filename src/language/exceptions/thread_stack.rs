//! A stack that takes one word of thread-local storage.

use crate::sys::tls::ThreadState;
use std::cell::Cell;

pub struct ThreadStack<T> {
    top: Cell<Option<Box<Node<T>>>>,
}

struct Node<T> {
    value: T,
    below: Option<Box<Node<T>>>,
}

// SAFETY: zero is `None`, and `Cell` is not `Sync`.
unsafe impl<T> ThreadState for ThreadStack<T> {}

impl<T> ThreadStack<T> {
    pub fn push(&self, value: T) {
        self.top.set(Some(Box::new(Node { value, below: self.top.take() })));
    }

    pub fn pop(&self) -> Option<T> {
        self.pop_if(|_| true)
    }

    pub fn pop_if(&self, is_wanted: impl FnOnce(&T) -> bool) -> Option<T> {
        let mut top = self.top.take();
        let Some(node) = top.take_if(|node| is_wanted(&node.value)) else {
            self.top.set(top);
            return None;
        };
        self.top.set(node.below);
        Some(node.value)
    }

    /// Visits values from the top until `visit` answers. It must not use the stack itself.
    pub fn find_map<R>(&self, mut visit: impl FnMut(&mut T) -> Option<R>) -> Option<R> {
        let mut top = self.top.take();
        let mut next = top.as_mut();
        let mut answer = None;
        while answer.is_none()
            && let Some(node) = next
        {
            answer = visit(&mut node.value);
            next = node.below.as_mut();
        }
        self.top.set(top);
        answer
    }
}
