//! Whether an ivar owns the object in it. ARC says so; for other code it takes evidence, since a
//! back-pointer taken for an owner would turn every tree into a cycle.

use crate::check::introspect;
use crate::check::records::{Action, Record};
use crate::check::stack::{self, Stack};
use crate::class::ivars::{Ivar, Ownership};
use crate::class::selectors::{self, known};
use crate::class::{lookup, methods, property};
use crate::object::{Class, ClassFlags};
use std::collections::HashMap;

#[derive(Clone, Copy)]
pub enum Field {
    Owns,
    OwnsNothing,
    /// Owns its object if a strong store put it there or, for an ivar of `declarer`, if that class's
    /// methods have taken a reference.
    Unknown {
        declarer: Option<Class>,
    },
}

#[derive(Default)]
pub struct Judge {
    fields: HashMap<(Class, usize), Field>,
    /// From the code of each of a class's own methods, to whether it is an initialiser.
    methods: HashMap<Class, HashMap<usize, bool>>,
    /// The functions on a stack, from the first that does more than count or allocate.
    callers: HashMap<(Stack, Class), Vec<usize>>,
}

impl Judge {
    pub fn field(&mut self, class: Class, offset: usize) -> Field {
        *self.fields.entry((class, offset)).or_insert_with(|| {
            let Some((declarer, ivar)) = introspect::ivar_at(class, offset) else {
                return Field::Unknown { declarer: None };
            };
            match ivar.ownership() {
                Ownership::Strong => Field::Owns,
                Ownership::Weak | Ownership::Unretained => Field::OwnsNothing,
                Ownership::Unknown if backs_owning_property(declarer, ivar) => Field::Owns,
                Ownership::Unknown => {
                    let holds_object = ivar.types().to_bytes().starts_with(b"@");
                    Field::Unknown { declarer: holds_object.then_some(declarer) }
                }
            }
        })
    }

    /// Whether methods of `holder` have retained the object, or allocated it in an initialiser, more
    /// often than they have given it up.
    pub fn has_taken(&mut self, holder: Class, record: &Record, class: Class) -> bool {
        let own = self.methods.entry(holder).or_insert_with(|| own_methods(holder));
        // For each function on the stack: absent unless it is the holder's, else whether it initialises.
        let mut trace = |stack: Stack| -> Vec<Option<bool>> {
            let functions =
                self.callers.entry((stack, class)).or_insert_with(|| callers(stack, class));
            functions.iter().map(|function| own.get(function).copied()).collect()
        };
        let allocator = trace(record.allocation.stack).first().copied().flatten();
        let is_kept =
            allocator.is_some_and(|initialises| initialises || class.has(ClassFlags::HEAP_BLOCK));
        let mut balance = i32::from(is_kept && record.has_whole_history());
        for event in record.history() {
            let functions = trace(event.moment.stack);
            let is_direct = functions.first().is_some_and(Option::is_some);
            match event.action {
                Action::Retain if is_direct => balance += 1,
                Action::Release if is_direct => balance -= 1,
                // Foundation's takes several calls to arrive.
                Action::Autorelease | Action::Return if functions.iter().any(Option::is_some) => {
                    balance -= 1
                }
                _ => {}
            }
        }
        balance > 0
    }
}

fn backs_owning_property(class: Class, ivar: Ivar) -> bool {
    property::own(class).any(|property| {
        let attributes = || property::attributes::parse(property.attributes());
        attributes().any(|it| it.name == b"V" && it.value == ivar.name().to_bytes())
            && attributes().any(|it| matches!(it.name, b"&" | b"C"))
            && !attributes().any(|it| it.name == b"R")
    })
}

fn own_methods(class: Class) -> HashMap<usize, bool> {
    let initialises = |selector| selectors::name(selector).to_bytes().starts_with(b"init");
    methods::list(class)
        .iter()
        .map(|method| (method.imp() as usize, initialises(method.selector())))
        .collect()
}

fn callers(stack: Stack, class: Class) -> Vec<usize> {
    let counting = [known::RETAIN, known::RELEASE, known::COPY, known::COPY_WITH_ZONE];
    let allocating = [known::ALLOC, known::ALLOC_WITH_ZONE, known::NEW];
    let methods = class.ancestry().flat_map(|class| {
        let wanted = counting.map(|name| (class, name)).into_iter();
        wanted.chain(allocating.map(|name| (class.metaclass(), name)))
    });
    let mut plumbing: Vec<_> = methods
        .filter_map(|(class, name)| Some(lookup::find(class, name)?.imp() as usize))
        .collect();
    // SAFETY: the name is terminated.
    plumbing.push(unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"NSAllocateObject".as_ptr()) }.addr());
    let calls = stack.return_addresses();
    let functions =
        calls.iter().filter(|&&call| !crate::check::symbols::is_linked_runtime(call - 1));
    functions
        .filter_map(|&call| stack::function_start(call))
        .skip_while(|function| plumbing.contains(function))
        .collect()
}
