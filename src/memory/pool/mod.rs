//! Autorelease pools: pushing, adding and popping.
//!
//! Each thread has one stack of slots. A push adds a boundary, whose address is the pool's token.

pub mod autorelease;
pub mod debug;
mod debugging;
pub mod of_thread;
mod page;
pub mod print;
mod spare;
pub mod stack;
pub mod workers;

use crate::object::Object;
use debugging::Debugging;
use stack::{PoolStack, Position, stack};
use std::ffi::c_void;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct Token(usize);

impl Token {
    /// The outermost pool of a thread that has no page yet.
    const PLACEHOLDER: Self = Self(1);

    #[inline(always)]
    pub fn from_pointer(pointer: *mut c_void) -> Self {
        Self(pointer.addr())
    }

    #[inline(always)]
    pub fn as_pointer(self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.0)
    }
}

// Relaxed: set while a library loads, before any of its tokens exist.
static TOKENS_ARE_POSITIONS: AtomicBool = AtomicBool::new(false);

/// From now on a token may be popped twice, or late: it means "down to here", and nothing if the
/// stack is already lower.
pub fn treat_tokens_as_positions() {
    TOKENS_ARE_POSITIONS.store(true, Relaxed);
}

#[inline(always)]
pub fn push() -> Token {
    match stack().ready_page().and_then(|page| page.add(None)) {
        Some(slot) => Token(slot),
        None => push_slowly(),
    }
}

#[inline(never)]
extern "C-unwind" fn push_slowly() -> Token {
    autorelease::pool_unclaimed();
    let stack = stack();
    stack.open_pools.set(stack.open_pools.get() + 1);
    if Debugging::current().contains(Debugging::PAGE_PER_POOL) {
        stack.prepare_to_grow();
        stack.advance();
    } else if stack.hot.get().is_none() && !stack.has_placeholder.replace(true) {
        stack.has_ever_had_placeholder.set(true);
        return Token::PLACEHOLDER;
    }
    stack.prepare_to_grow();
    Token(stack.add(None))
}

/// Releases everything that was autoreleased since `token`'s push, in inner pools too.
#[inline(always)]
pub fn pop(token: Token) {
    match stack().ready_page() {
        Some(page) if page.top() == Some((token.0, None)) && page.child().is_none() => {
            page.take();
        }
        _ => pop_slowly(token),
    }
}

#[inline(never)]
extern "C-unwind" fn pop_slowly(token: Token) {
    autorelease::pool_unclaimed();
    let stack = stack();
    let are_positions = TOKENS_ARE_POSITIONS.load(Relaxed);
    let stop = match locate(stack, token) {
        Some((position, is_boundary)) if is_boundary || are_positions => position,
        None if are_positions => return,
        _ => debug::invalid_token(token.0),
    };
    let debugging = Debugging::current();
    if debugging.contains(Debugging::HIGH_WATER) {
        debug::report_high_water(stack);
    }
    if stack.has_placeholder.replace(false) {
        stack.open_pools.set(0);
    }
    stack.drain_to(stop);
    stack.trim();
    // A position must keep its page, so that it can be found again.
    if debugging.intersects(Debugging::PAGE_PER_POOL | Debugging::MISSING_POOLS) && !are_positions {
        stack.free_empty_hot_page();
    }
}

/// Ends a queue's work that began with no pool. See [`workers`].
///
/// All that a worker has pooled is younger than such work. Only a placeholder can be older, and that
/// may be popped twice.
pub fn end_work_without_pool() {
    let stack = stack();
    if stack.role.is_worker() {
        stack.has_ever_had_placeholder.set(true);
        pop(Token::PLACEHOLDER);
    }
}

/// Finds `token` on this thread's stack, without following it, and says whether a pool may begin
/// there. The very first slot always may.
fn locate(stack: &PoolStack, token: Token) -> Option<(Position, bool)> {
    if token == Token::PLACEHOLDER {
        return stack.has_ever_had_placeholder.get().then_some((Position::BOTTOM, true));
    }
    stack.hot.get()?.with_parents().find_map(|page| {
        if !page.looks_intact() {
            page.verify();
        }
        let position = Position { depth: page.depth(), index: page.index_of(token.0)? };
        let is_boundary = page.entries().get(position.index) == Some(&None);
        Some((position, is_boundary || position == Position::BOTTOM))
    })
}

/// Whether a pool still begins at `token` on this thread.
pub fn is_open(token: Token) -> bool {
    // Relaxed: see the variable.
    TOKENS_ARE_POSITIONS.load(Relaxed) || locate(stack(), token).is_some_and(|(_, begins)| begins)
}

/// A pool that ends with the scope. An exception leaves it to an outer pop, as `@autoreleasepool`
/// does.
pub fn scoped<R>(body: impl FnOnce() -> R) -> R {
    let token = push();
    let result = body();
    pop(token);
    result
}

/// How many of the releases pending on this thread are of objects that `matches` accepts.
pub fn pending_releases(matches: impl Fn(Object) -> bool) -> usize {
    let mut total = 0;
    for_each_pending(|object| total += usize::from(matches(object)));
    total
}

/// Visits the object of each release pending on this thread. `visit` must not use the pools.
pub fn for_each_pending(mut visit: impl FnMut(Object)) {
    stack().parked.get().map(&mut visit);
    for page in stack().hot.get().into_iter().flat_map(page::Page::with_parents) {
        page.entries().iter().rev().flatten().copied().for_each(&mut visit);
    }
}
