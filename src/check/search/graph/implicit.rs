//! The references that no pointer in the program's memory shows: those of associations, of pools,
//! and of the registries that keep what is handed to them.

use super::copy::Original;
use super::objects::Objects;
use crate::check::process::space::Space;
use crate::check::record::application;
use crate::check::record::base;
use crate::check::record::stack::Stack;
use crate::check::record::symbols;
use crate::class::{ivars, lookup, registry, selectors};
use crate::memory::{associations, pool};
use crate::object::{Class, Object};
use crate::sys::{arch, image};
use arcrt_heap_graph::leaks::{DYING, Registration, Registry};
use arcrt_heap_graph::{Builder, Edge, EdgeName, NodeId, NodeKind, Ownership, RootKind, StackId};
use std::cell::LazyCell;
use std::collections::HashMap;
use std::ffi::CStr;
use std::ops::Range;

/// A root that becomes a node with its first edge.
struct Holder {
    kind: RootKind,
    name: String,
    node: Option<NodeId>,
    edges: u32,
}

impl Holder {
    fn new(kind: RootKind, name: impl Into<String>) -> Self {
        Self { kind, name: name.into(), node: None, edges: 0 }
    }

    fn hold(&mut self, graph: &mut Builder, to: NodeId, ownership: Ownership) {
        let from = *self.node.get_or_insert_with(|| graph.add_root(self.kind, &self.name));
        graph.add_edge(from, Edge { to, name: EdgeName::Index(self.edges), ownership });
        self.edges += 1;
    }
}

/// With `by_symbol`, a key that is a global's address is named after that.
pub fn add_associations(graph: &mut Builder, objects: &Objects, by_symbol: bool) {
    let (mut others, mut names) = (HashMap::new(), HashMap::new());
    let by_address = |class: Class| (class.address(), class);
    let classes = LazyCell::new(|| {
        registry::all_linked().into_iter().map(by_address).collect::<HashMap<_, _>>()
    });
    for (owner, key, association) in associations::all() {
        let Some(to) = objects.at(association.value.bits()) else { continue };
        let from = objects.at(owner.bits()).unwrap_or_else(|| {
            *others.entry(owner.bits()).or_insert_with(|| {
                // It may be a constant, or lie in memory that the program has since freed.
                let class = by_symbol.then(|| classes.get(&owner.bits())).flatten();
                let name = class.map_or("a class or a constant".into(), Class::to_string);
                graph.add_root(RootKind::Class, &name)
            })
        });
        let name = *names.entry(key).or_insert_with(|| {
            let symbol = by_symbol.then(|| symbols::variable(key)).flatten();
            graph.name(&symbol.unwrap_or_else(|| format!("{key:#x}")))
        });
        let ownership =
            if association.policy.owns_value() { Ownership::Declared } else { Ownership::Never };
        graph.add_edge(from, Edge { to, name: EdgeName::Association(name), ownership });
    }
}

pub fn add_pools(graph: &mut Builder, objects: &Objects, original: &Original) {
    let mut of_base = Holder::new(RootKind::Pool, "an autorelease pool");
    for pool in objects.list.iter().filter_map(|&object| base::Pool::new(object)) {
        // A thread points only to its innermost pool, and each of those to the next.
        if let Some(parent) = pool.parent().and_then(|parent| objects.at(parent.0.address())) {
            of_base.hold(graph, parent, Ownership::Declared);
        }
        pool.for_each_pending(|object| {
            if let Some(to) = objects.at(object.address()) {
                of_base.hold(graph, to, Ownership::Declared);
            }
        });
    }
    for thread in original.threads.iter().filter(|thread| thread.is_programs) {
        let pointer = thread.pointer;
        if original.space.word(pointer).is_none() {
            continue;
        }
        let mut pools = Holder::new(
            RootKind::Pool,
            format!("an autorelease pool of {}", thread.name(original.id)),
        );
        let hold = |object: Object| {
            _ = objects.at(object.address()).map(|to| pools.hold(graph, to, Ownership::Declared))
        };
        // SAFETY: in the copy no other thread runs.
        unsafe {
            pool::of_thread::for_each_pending(pointer.wrapping_sub(arch::thread_pointer()), hold)
        };
    }
}

/// What is being freed, or never can be, is no leak, and neither is what it holds.
pub fn add_uncounted(graph: &mut Builder, objects: &Objects) {
    let mut dying = Holder::new(RootKind::Registry, DYING);
    let mut permanent = Holder::new(RootKind::Registry, "permanent objects");
    for id in (0..objects.list.len() as u32).map(NodeId) {
        match graph.node(id).retain_count {
            0 => dying.hold(graph, id, Ownership::Likely),
            u32::MAX => permanent.hold(graph, id, Ownership::Likely),
            _ if application::was_delegate(graph.node(id).serial) => {
                permanent.hold(graph, id, Ownership::Likely)
            }
            _ => {}
        }
    }
}

/// The notification centre owns a block observer's token with no more than a weak pointer, and
/// nothing need point to a queue that a block waits in. So both are told by their retains.
pub fn add_registries(graph: &mut Builder, objects: &Objects, space: &Space) -> Vec<Registration> {
    let add_observer = registry::look_up(c"NSNotificationCenter").and_then(|class| {
        let selector = selectors::register(c"addObserverForName:object:queue:usingBlock:", None);
        Some(lookup::find(class, selector)?.imp() as usize)
    });
    let [timers, threads, performers] =
        [c"NSTimer", c"NSThread", c"GSTimedPerformer"].map(registry::look_up);
    let perform = performers.and_then(|class| {
        Some(lookup::find(class, selectors::register(c"fire", None))?.imp() as usize)
    });
    let mut libdispatch = Libdispatch::find();
    let mut centre = Holder::new(RootKind::Registry, "a notification centre");
    let mut queues = Holder::new(RootKind::Registry, "libdispatch");
    let mut registrations = Vec::new();
    for (node, &object) in (0..).map(NodeId).zip(&objects.list) {
        let stack = graph.node(node).stack;
        let is_a = |class: Option<Class>| object.class().ancestry().any(|it| Some(it) == class);
        let flag = |name: &CStr| {
            let offset = ivars::find(object.class(), name.into())?.offset();
            Some(space.word(object.address() + offset)? as u8 != 0)
        };
        let mut register =
            |registry, stack| registrations.push(Registration { node, registry, stack });
        if graph.node(node).kind == NodeKind::Block {
            for &(_, retain) in objects.retains_by_libraries(node) {
                let Some(is_handler) = libdispatch.is_handler(retain) else { continue };
                queues.hold(graph, node, Ownership::Likely);
                if is_handler {
                    register(Registry::DispatchSource, retain);
                }
            }
        } else if add_observer.is_some_and(|it| it == Stack::from_id(stack.0).function()) {
            centre.hold(graph, node, Ownership::Retained(stack));
            register(Registry::Observer, stack);
        } else if is_a(timers) {
            // One that fires once lets go of its target by itself.
            if flag(c"_repeats") != Some(false) && flag(c"_invalidated") != Some(true) {
                register(Registry::Timer, stack);
            }
        } else if is_a(threads) {
            if flag(c"_active") == Some(true) && flag(c"_cancelled") != Some(true) {
                register(Registry::Thread, stack);
            }
        } else if is_a(performers)
            && Stack::from_id(stack.0).outwards().any(|it| Some(it.function()) == perform)
        {
            register(Registry::DelayedPerform, stack);
        }
    }
    registrations
}

struct Libdispatch {
    code: Vec<Range<usize>>,
    verdicts: HashMap<StackId, bool>,
}

impl Libdispatch {
    fn find() -> Self {
        let mut code = Vec::new();
        image::for_each(|image| {
            if image.definition("dispatch_source_set_event_handler").is_some() {
                code.extend(image.segments());
            }
        });
        Self { code, verdicts: HashMap::new() }
    }

    /// Absent unless libdispatch made the retain.
    fn is_handler(&mut self, retain: StackId) -> Option<bool> {
        let is_inside =
            |frame: &Stack| self.code.iter().any(|it| it.contains(&frame.return_address()));
        let stack = Some(Stack::from_id(retain.0)).filter(is_inside)?;
        Some(*self.verdicts.entry(retain).or_insert_with(|| {
            let frames = stack.outwards().take_while(is_inside);
            let mut names = frames
                .flat_map(|it| symbols::describe(it.return_address() - 1))
                .flat_map(|it| it.function);
            names.any(|name| {
                name.contains("dispatch_source_set_") || name.contains("dispatch_source_handler_")
            })
        }))
    }
}
