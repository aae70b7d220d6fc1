//! The evidence that a pointer and a retain belong together, from where the one lies and who made
//! the other.

use super::buffers::{Buffers, Pointer};
use super::lookup::{Lookup, Origin, is_in_family};
use super::program::{Call, Class, Code, Ivar, IvarKind, Module};
use crate::{EdgeName, Name, Node, NodeKind, RootKind};

/// How many methods beyond the taker may still be the one that kept the reference.
const NEARBY_METHODS: usize = 3;

/// From the weakest up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// The holder takes references only through its own code, and that did not make the retain.
    Against,
    Nothing,
    /// The pointer is in the program's own plain memory, to which any reference may be handed.
    Handed,
    /// A method of the holder was close by on the stack.
    Nearby,
    /// The pointer is a variable that the code which made the retain can assign.
    Variable,
    /// The holder retains what it points to, whoever made the retain.
    Member,
    /// A method of the holder made the retain.
    Method,
    /// The code that fills this very place made it: its setter, or its collection's.
    Setter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Field {
    pub class: Name,
    /// Empty for the bytes after the ivars.
    pub ivar: Name,
}

/// The function that allocated a pointer's holder, and its module.
type Maker = Option<(u64, Module)>;

/// Where a pointer lies, as far as that bears on the evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Global(Module),
    ThreadLocal,
    Stack,
    Ivar(Field, Maker),
    /// In the storage of one of the platform's collections.
    Storage(Field),
    /// In other plain memory, to which that ivar may lead.
    Memory(Option<Field>, Maker),
    /// In a block that the call at this address copied, or else in an association or the like.
    Capture(Option<u64>),
}

impl Place {
    pub fn of(lookup: &Lookup, buffers: &Buffers, pointer: Pointer) -> Self {
        let graph = lookup.graph;
        let (node, buffer) = (graph.node(pointer.from), buffers.of(pointer.from));
        let entry = buffer.entry.unwrap_or(pointer);
        let field = field_of(graph.node(entry.from), entry.edge(graph).name);
        let maker =
            || lookup.allocation(pointer.from).taker().map(|call| (call.function, call.module));
        match (node.kind, field, pointer.edge(graph).name) {
            (NodeKind::Root(RootKind::Global), _, EdgeName::Offset(offset)) => {
                Self::Global(lookup.program.module_of_global(node.address + u64::from(offset)))
            }
            (NodeKind::Root(RootKind::Stack), ..) => Self::Stack,
            (NodeKind::Root(_), ..) => Self::ThreadLocal,
            (NodeKind::Memory, Some(field), _) if buffer.is_storage => Self::Storage(field),
            (NodeKind::Memory, ..) => Self::Memory(field, maker()),
            (NodeKind::Block, ..) => {
                Self::Capture(lookup.calls(node.stack).next().map(|it| it.address))
            }
            (_, Some(field), _) => Self::Ivar(field, maker()),
            _ => Self::Capture(None),
        }
    }

    pub fn evidence(self, lookup: &Lookup, origin: &Origin, target: &Class) -> Evidence {
        let (graph, program, taker) = (lookup.graph, lookup.program, origin.taker());
        let evidence = match self {
            Self::Global(it @ Module::Platform(_)) if origin.module() != Some(it) => {
                Evidence::Nothing
            }
            Self::Stack if !taker.is_some_and(|it| program.is_running(it)) => Evidence::Nothing,
            Self::Global(_) | Self::ThreadLocal | Self::Stack => Evidence::Variable,
            // A block's copy helper is a frame of its own, unless its retain is a tail call.
            Self::Capture(copy) if origin.calls.take(2).any(|it| Some(it.address) == copy) => {
                Evidence::Nearby
            }
            Self::Capture(_) => Evidence::Nothing,
            Self::Memory(None, maker) => in_memory(maker, origin),
            Self::Ivar(field, _) | Self::Storage(field) | Self::Memory(Some(field), _) => {
                let (class, name) = (&*lookup.class_named(field.class), graph.text(field.ivar));
                let ivar = &*lookup.ivar(field);
                let module = match ivar.declarer.as_str() {
                    "" => class.module,
                    declarer => lookup.class_called(declarer).module,
                };
                let is_plain_ivar = matches!(self, Self::Ivar(..)) && ivar.kind == IvarKind::Object;
                let holder = Holder { lookup, class, name, ivar, module, is_plain_ivar };
                holder.by_its_code(origin, target).max(holder.by_its_kind(self, origin))
            }
        };
        // A thread that could not be read may hold the reference in a register.
        let is_unread = |it: &Call| !it.module.is_platform() && program.may_run_unread(it);
        match evidence {
            Evidence::Against if target.may_count_itself || taker.is_none() => Evidence::Nothing,
            Evidence::Method | Evidence::Member if taker.is_some_and(is_unread) => Evidence::Nearby,
            evidence => evidence,
        }
    }
}

fn field_of(holder: &Node, edge: EdgeName) -> Option<Field> {
    let ivar = match edge {
        EdgeName::Ivar(name) => name,
        EdgeName::Offset(_) => Name::EMPTY,
        _ => return None,
    };
    (holder.kind == NodeKind::Object).then_some(Field { class: holder.name, ivar })
}

/// Going only by who allocated the memory.
fn in_memory(maker: Maker, origin: &Origin) -> Evidence {
    let Some(taker) = origin.taker() else { return Evidence::Nothing };
    match maker {
        Some((function, _)) if function == taker.function => Evidence::Variable,
        Some((_, module)) if module.is_platform() && module != taker.module => Evidence::Against,
        _ if taker.module.is_platform() => Evidence::Nothing,
        _ => Evidence::Handed,
    }
}

/// An object's class, and the ivar that is the pointer or leads to it.
struct Holder<'a> {
    lookup: &'a Lookup<'a>,
    class: &'a Class,
    name: &'a str,
    ivar: &'a Ivar,
    /// That of the class which declares the ivar.
    module: Module,
    /// The pointer is the ivar itself, and that has an object type.
    is_plain_ivar: bool,
}

impl Holder<'_> {
    /// For a retain that the holder's methods made, or the functions that they called.
    fn by_its_code(&self, origin: &Origin, target: &Class) -> Evidence {
        let up_to_taker = origin.calls.enumerate().take(origin.taker + 1);
        let by_method =
            up_to_taker.map(|(at, call)| self.by_method(call, at == origin.taker, origin, target));
        let is_helper = |call: &&Call| call.code == Code::Function && call.module == self.module;
        let mut outwards = origin.from_taker;
        let is_through_helpers = outwards.next().is_some_and(|it| is_helper(&it))
            && outwards.find(|it| !is_helper(it)).is_some_and(|it| self.selector_of(it).is_some());
        let by_helper = match is_through_helpers {
            true if self.module.is_platform() && !self.is_plain_ivar => Evidence::Setter,
            true if !origin.is_allocation => Evidence::Member,
            _ => Evidence::Against,
        };
        by_method.fold(by_helper, Evidence::max)
    }

    fn by_method(&self, call: &Call, is_taker: bool, origin: &Origin, target: &Class) -> Evidence {
        let Some(selector) = self.selector_of(call) else { return Evidence::Against };
        let is_in = |family| is_in_family(selector, family);
        let may_be_receiver = call.classes().iter().any(|class| target.is_kind_of(class));
        if !is_taker && may_be_receiver && !is_in("init") && (origin.is_allocation || is_in("new"))
        {
            // It is the target's own `new` or `copy`.
            return Evidence::Against;
        }
        let plain = |text: &str| text.replace('_', "").to_lowercase();
        let is_setter = !origin.is_allocation
            && !self.name.is_empty()
            && ["set", "init", "add"].into_iter().any(is_in)
            && plain(selector).split(':').any(|keyword| keyword.ends_with(&plain(self.name)));
        let fills_storage =
            !self.is_plain_ivar && self.module.is_platform() && call.module == self.module;
        let may_retain_self = may_be_receiver && !origin.is_allocation && !selector.contains(':');
        let is_declarers = call.classes().contains(&self.ivar.declarer);
        if is_setter || fills_storage {
            Evidence::Setter
        } else if self.ivar.has_setter && (may_retain_self || !is_declarers) {
            // It would have used the setter.
            Evidence::Nearby
        } else {
            Evidence::Method
        }
    }

    /// For a retain that other code made.
    fn by_its_kind(&self, place: Place, origin: &Origin) -> Evidence {
        let collection = self.class.collection();
        let retains_elements = collection.is_some_and(|it| it.always_retains)
            && !self.is_plain_ivar
            && !(matches!(place, Place::Memory(..)) && self.module.is_platform());
        if retains_elements || self.ivar.kind == IvarKind::Member {
            return Evidence::Member;
        }
        // An application's delegate is meant to live as long as the process.
        if self.name == "_delegate" && self.class.is_kind_of("NSApplication") {
            return Evidence::Variable;
        }
        if self.module.is_platform() && self.class.is_kind_of("NSNotificationCenter") {
            return Evidence::Against;
        }
        let Some(taker) = origin.taker() else { return Evidence::Nothing };
        let is_from_outside = self.module.is_platform() && !taker.module.is_platform();
        let methods = origin.from_taker.filter(|it| it.selector().is_some());
        // When the platform calls the program back, its methods are nearby and have no part in it.
        let is_nearby = !is_from_outside
            && methods.take(1 + NEARBY_METHODS).any(|it| self.selector_of(it).is_some());
        let holds_any_bytes = self.class.is_kind_of("NSData") || self.class.is_kind_of("NSValue");
        match place {
            // A table's retain may have lost the table's frame to a tail call.
            Place::Storage(_) if taker.is_helper() && taker.module == self.module => {
                Evidence::Nothing
            }
            Place::Storage(_) => Evidence::Against,
            Place::Memory(..) if holds_any_bytes => in_memory(None, origin),
            Place::Memory(_, maker) => match in_memory(maker.or(Some((0, self.module))), origin) {
                Evidence::Against if is_nearby => Evidence::Nothing,
                evidence if is_nearby => evidence.max(Evidence::Nearby),
                evidence => evidence,
            },
            _ if self.ivar.kind == IvarKind::Context => in_memory(None, origin),
            _ if is_from_outside => Evidence::Against,
            _ if self.ivar.has_setter && self.is_plain_ivar => {
                let may_bypass_setter = is_nearby || taker.module.is_platform();
                if may_bypass_setter { Evidence::Nothing } else { Evidence::Against }
            }
            // The function that made the holder filled it too, as a cache does with its entries.
            Place::Ivar(_, Some((maker, _))) if maker == taker.function => {
                let is_sure = taker.module.is_platform() && !origin.is_allocation;
                if is_sure { Evidence::Member } else { Evidence::Nearby }
            }
            _ if is_nearby => Evidence::Nearby,
            _ if self.is_plain_ivar => Evidence::Nothing,
            _ => in_memory(None, origin),
        }
    }

    /// The call's selector, if it is a method that can reach this ivar.
    fn selector_of<'c>(&self, call: &'c Call) -> Option<&'c str> {
        let selector =
            call.selector().filter(|it| *it != "retain" && !is_in_family(it, "alloc"))?;
        let lineage = &self.class.lineage;
        let declarer = lineage.iter().position(|class| *class == self.ivar.declarer);
        let heirs = &lineage[..declarer.map_or(lineage.len().saturating_sub(1), |at| at + 1)];
        // A cluster's classes build each other's storage, and an instance may change its class.
        let is_sibling = |class: &String| {
            !self.is_plain_ivar
                && self.module.is_platform()
                && self.class.family().is_some()
                && self.lookup.class_called(class).family() == self.class.family()
        };
        call.classes()
            .iter()
            .any(|class| heirs.contains(class) || is_sibling(class))
            .then_some(selector)
    }
}
