//! Every stack that has been seen, as one tree: a stack is its innermost call and its caller's
//! stack, so stacks share their tails.

use super::rules::{Rule, function_start};
use crate::check::process::settings;
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use crate::sys::options::Variable;
use crate::sys::report::report;
use crate::sys::table::{Map, new_map};
use once_cell::race::OnceBox;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// How far out a call is sought among its own callers.
const LONGEST_RECURSION: usize = 128;

/// The rest of the ids are for the short stacks that come after the limit.
const MOST_FRAMES: usize = (1 << Stack::BITS) / 16 * 15;

/// The default is the empty stack.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Debug)]
pub struct Stack(u32);

struct Node {
    return_address: usize,
    function: usize,
    caller: Stack,
    own: Stack,
    depth: u32,
    site: u32,
    routine: u32,
    is_in_signal_handler: bool,
    /// Zero until it is known. Relaxed: it names an older node, which came with this one.
    asker: AtomicU32,
}

static EMPTY: Node = Node {
    return_address: 0,
    function: 0,
    caller: Stack(0),
    own: Stack(0),
    depth: 0,
    site: 0,
    routine: 0,
    is_in_signal_handler: false,
    asker: AtomicU32::new(0),
};

const CHUNK: usize = 1 << 10;
type Chunk = [OnceLock<Node>; CHUNK];

/// By id. It grows only under the tree's lock, and is read without.
static NODES: [OnceBox<Chunk>; (1 << Stack::BITS) / CHUNK] = [const { OnceBox::new() }; _];

pub struct Tree {
    callees: Map<(Stack, usize), Stack>,
    /// By return address.
    calls: Map<usize, Call>,
    /// Numbers the sites and the routines, each of which is a pair of code addresses.
    pairs: Map<(usize, usize), u32>,
    newest: Stack,
    is_full: bool,
}

impl Forkable for Tree {}

pub static TREE: Lock<Tree> = Lock::new(Tree {
    callees: new_map(),
    calls: new_map(),
    pairs: new_map(),
    newest: Stack(0),
    is_full: false,
});

impl Stack {
    /// How many bits an id takes.
    pub const BITS: u32 = 24;

    /// An id that no stack has reads as the empty stack.
    #[inline(always)]
    pub fn from_id(id: u32) -> Self {
        Self(id)
    }

    /// A caller's is lower than its callees'.
    #[inline(always)]
    pub fn id(self) -> u32 {
        self.0
    }

    #[inline(always)]
    fn node(self) -> &'static Node {
        let chunk = NODES[self.0 as usize / CHUNK % NODES.len()].get();
        chunk.and_then(|chunk| chunk[self.0 as usize % CHUNK].get()).unwrap_or(&EMPTY)
    }

    fn unless_empty(self) -> Option<Self> {
        (self.0 != 0).then_some(self)
    }

    /// Of the innermost frame.
    pub fn return_address(self) -> usize {
        self.node().return_address
    }

    /// Where the innermost frame's function begins.
    pub fn function(self) -> usize {
        self.node().function
    }

    pub fn caller(self) -> Option<Self> {
        self.node().caller.unless_empty()
    }

    /// The stack from the innermost frame of the program's own code outwards.
    pub fn own(self) -> Option<Self> {
        self.node().own.unless_empty()
    }

    pub fn is_own(self) -> bool {
        self.own() == Some(self)
    }

    pub fn is_in_signal_handler(self) -> bool {
        self.node().is_in_signal_handler
    }

    /// Equal for stacks with the same innermost call, and the same innermost call in own code.
    pub fn site(self) -> u32 {
        self.node().site
    }

    /// Equal for stacks whose sites are in the same functions.
    pub fn routine(self) -> u32 {
        self.node().routine
    }

    /// Without the innermost frames that only pass a request on; see `plumbing`.
    pub fn asker(self) -> Self {
        self.known_asker().unwrap_or(self)
    }

    #[inline(always)]
    pub fn known_asker(self) -> Option<Self> {
        Self(self.node().asker.load(Relaxed)).unless_empty()
    }

    pub fn set_asker(self, asker: Self) {
        self.node().asker.store(asker.0, Relaxed);
    }

    /// Itself, then the stack of each caller.
    pub fn outwards(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.unless_empty(), |stack| stack.caller())
    }

    /// Innermost first.
    pub fn return_addresses(self) -> Box<[usize]> {
        self.outwards().map(Self::return_address).collect()
    }

    pub fn depth(self) -> u32 {
        self.node().depth
    }

    /// The longest tail that the two share.
    pub fn common_tail(mut self, mut other: Self) -> Self {
        while self != other {
            let younger = if self > other { &mut self } else { &mut other };
            *younger = younger.node().caller;
        }
        self
    }

    /// Whether the two end in one function with the same callers, at whatever lines.
    pub fn is_same_frame(self, other: Self) -> bool {
        (self.function(), self.caller()) == (other.function(), other.caller())
    }

    /// Whether it was taken inside the innermost call of `outer`.
    pub fn is_within(self, outer: Self) -> bool {
        self.outwards().find(|&stack| stack <= outer) == Some(outer)
    }

    /// This stack with one more frame.
    #[cold]
    #[inline(never)]
    pub(super) fn calling(self, return_address: usize) -> Self {
        let tree = TREE.lock();
        if let Some(&known) = tree.callees.get(&(self, return_address)) {
            return known;
        }
        let known = tree.calls.get(&return_address).copied();
        drop(tree);
        let call = known.unwrap_or_else(|| {
            let call = Call::returning_to(return_address);
            TREE.lock().calls.insert(return_address, call);
            call
        });
        let limit = settings::get().map_or(MOST_FRAMES, |it| it.stack_frames.min(MOST_FRAMES));
        let mut tree = TREE.lock();
        if tree.callees.len() < limit {
            return tree.callee(self, call);
        }
        if !std::mem::replace(&mut tree.is_full, true) {
            report!(
                "the checks have stored their limit of {limit} stack frames. A new stack now keeps \
                 only its innermost frame, and the innermost of the program's own code. {} raises \
                 the limit",
                Variable::CheckStackFrames.name()
            );
        }
        let own = self.own().filter(|_| !call.is_own);
        let caller = own.map_or(Self(0), |own| tree.callee(Self(0), Call::innermost_of(own)));
        tree.callee(caller, call)
    }

    /// Where to go back to if `call` is already twice on this stack. A recursive program would
    /// otherwise have a new stack at almost every call.
    fn recursion_of(self, call: Call) -> Option<Self> {
        let callers = self.outwards().take(LONGEST_RECURSION);
        let mut same = callers.filter(|stack| stack.return_address() == call.return_address);
        let (inner, _) = (same.next()?, same.next()?);
        (call.is_own || inner.own() == self.own()).then_some(inner)
    }
}

#[derive(Clone, Copy)]
struct Call {
    return_address: usize,
    function: usize,
    is_own: bool,
    /// A signal handler returns here.
    is_signal: bool,
}

impl Call {
    fn returning_to(return_address: usize) -> Self {
        let rule = Rule::of(return_address);
        let function = function_start(return_address).unwrap_or(return_address);
        Self {
            return_address,
            function,
            is_own: rule.has(Rule::OWN_CODE),
            is_signal: rule.has(Rule::SIGNAL),
        }
    }

    fn innermost_of(stack: Stack) -> Self {
        let &Node { return_address, function, .. } = stack.node();
        Self { return_address, function, is_own: stack.is_own(), is_signal: false }
    }
}

impl Tree {
    fn callee(&mut self, caller: Stack, call: Call) -> Stack {
        if let Some(&known) = self.callees.get(&(caller, call.return_address)) {
            return known;
        }
        let callee = caller.recursion_of(call).unwrap_or_else(|| self.add(caller, call));
        self.callees.insert((caller, call.return_address), callee);
        callee
    }

    fn add(&mut self, caller: Stack, call: Call) -> Stack {
        let new = Stack(self.newest.0 + 1);
        if new.0 >> Stack::BITS != 0 {
            return caller;
        }
        let (own, own_call) = match caller.node().own {
            _ if call.is_own => (new, call),
            own => (own, Call::innermost_of(own)),
        };
        let chunk = NODES[new.0 as usize / CHUNK].get_or_init(|| {
            // Built on the heap, since the program's stack may be small.
            let nodes: Box<[_]> = (0..CHUNK).map(|_| OnceLock::new()).collect();
            nodes.try_into().ok().expect("it has that length")
        });
        self.newest = new;
        chunk[new.0 as usize % CHUNK].get_or_init(|| Node {
            return_address: call.return_address,
            function: call.function,
            caller,
            own,
            depth: caller.depth() + 1,
            site: self.number((call.return_address, own_call.return_address)),
            routine: self.number((call.function, own_call.function)),
            is_in_signal_handler: call.is_signal || caller.is_in_signal_handler(),
            asker: AtomicU32::new(0),
        });
        new
    }

    fn number(&mut self, pair: (usize, usize)) -> u32 {
        let next = self.pairs.len() as u32 + 1;
        *self.pairs.entry(pair).or_insert(next)
    }
}

#[cfg(test)]
impl Stack {
    /// Outermost first. The hundreds of each number are its function, and those from 1000 up are a
    /// library's.
    pub fn made_up(calls: &[usize]) -> Self {
        calls.iter().fold(Self(0), |caller, &call| {
            let (function, is_own) = (call / 100 * 100, call < 1000);
            TREE.lock()
                .callee(caller, Call { return_address: call, function, is_own, is_signal: false })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recursion_is_kept_twice_however_deep_it_goes() {
        let deep = [&[101], &[201, 1101].repeat(500)[..], &[202]].concat();
        assert_eq!(*Stack::made_up(&deep).return_addresses(), [202, 1101, 201, 1101, 201, 101]);
    }

    #[test]
    fn a_library_that_calls_back_never_hides_the_innermost_own_frame() {
        let stack = Stack::made_up(&[101, 1101, 201, 1101, 301, 1101, 1201]);
        assert_eq!(stack.own().map(Stack::return_address), Some(301));
    }
}
