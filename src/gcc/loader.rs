//! Loading a module, which is one object file. Nothing marks the last module of an image.
//!
//! A class may come before its superclass, and a category or a constant string before its class.
//! Each waits under the name that it lacks. As in GCC's runtime, no `+load` runs while any class is
//! waiting, and programs depend on that: the classes that a `+load` uses have then arrived.

use super::layout::{Category, CompiledClass, InstanceList, MethodList, Module};
use super::{builtin, convert, shadowed, typed_selectors};
use crate::class::protocol::{self, PROTOCOL_CLASS, Protocol, ProtocolList};
use crate::class::selectors::{self, known};
use crate::class::{deferred, flags, pairs, registry};
use crate::dispatch::hooks;
use crate::language::loader::foreign::{self, Abi};
use crate::language::loader::{announce, files, images};
use crate::memory::observer;
use crate::object::isa::Isa;
use crate::object::{Class, ClassFlags, Imp, Name, Object, Sel, abi};
use crate::sys::fork::Forkable;
use crate::sys::image;
use crate::sys::lock::Lock;
use crate::sys::lock_rules::before_user_code;
use crate::sys::table::{Map, new_map};
use std::ffi::CStr;

pub static PENDING: Lock<Pending> =
    Lock::new(Pending { by_missing_class: new_map(), waiting_classes: 0, arrivals: Vec::new() });

pub struct Pending {
    by_missing_class: Map<&'static CStr, Vec<Item>>,
    waiting_classes: usize,
    /// What is in place and has not had its `+load`, oldest first.
    arrivals: Vec<Arrival>,
}

impl Forkable for Pending {}

enum Item {
    Class(&'static CompiledClass, Option<Imp>),
    Category(&'static Category, Option<Imp>),
    Instances(&'static InstanceList),
}

struct Arrival {
    class: Class,
    category: Option<&'static Category>,
    load: Option<Imp>,
}

/// `start` starts the runtime, which must first know its ABI.
pub fn load(module: &'static Module, start: fn()) {
    let address = module.address();
    if module.version != Module::VERSION {
        let abi = if module.version < Module::VERSION { "GCC's oldest" } else { "the gnustep-1.x" };
        foreign::stop(&files::name_of_file_at(address), abi);
    }
    if images::containing(address).is_none_or(|image| !image.is_gccs()) && !admit(address, start) {
        return;
    }
    // `sel_registerName` gives the first `@selector` of its name, and programs compare them by `==`.
    selectors::register_each(module.selectors().filter(|selector| !selector.is_typed()));
    // Those of sends cannot wait for their first use, which may be in a signal handler.
    selectors::register_each(module.selectors());
    let arrivals = {
        let mut pending = PENDING.lock();
        pending.add_contents(module);
        if pending.waiting_classes == 0 {
            std::mem::take(&mut pending.arrivals)
        } else {
            Vec::new()
        }
    };
    typed_selectors::note(module);
    greet(arrivals);
}

/// Takes in the image at `address`. False if it is GCC's own runtime, which a program that was
/// linked against it still loads. That stays idle, since its calls and classes are all replaced.
fn admit(address: usize, start: fn()) -> bool {
    if foreign::claim(Abi::Gcc, address) {
        abi::switch_to_gcc();
        flags::add_to_every_class(ClassFlags::RAW_ISA);
        deferred::complete_with(convert::complete);
        hooks::clear_default_forwarder();
        start();
        builtin::define();
    }
    if files::find(|file| file.contains(address) && foreign::is_gccs_runtime(file)).is_some() {
        return false;
    }
    files::pin(address);
    images::record(address, None);
    image::for_each(|file| {
        if file.contains(address) {
            shadowed::restore_in(file);
            if let Some(observer) = observer::of_lives() {
                observer.loading_image(file);
            }
        }
    });
    true
}

/// `objc_registerClassPair`. Only the categories that were waiting for the class are announced.
pub fn register_pair(class: Class) {
    if pairs::register(class) {
        let mut pending = PENDING.lock();
        let earlier = pending.arrivals.len();
        pending.release_waiters(class);
        let arrivals = pending.arrivals.split_off(earlier);
        drop(pending);
        greet(arrivals);
    }
}

impl Pending {
    fn add_contents(&mut self, module: &'static Module) {
        for class in module.classes() {
            register_protocols(class.protocols);
            let item = Item::Class(class, load_method(class.metaclass().method_lists().next()));
            // SAFETY: this is the first sight of the class.
            match unsafe { class.superclass_name() } {
                Some(name) => {
                    self.waiting_classes += 1;
                    self.add(item, name);
                }
                None => self.place(item, None),
            }
        }
        for category in module.categories() {
            // clang lists a module's protocols in a category of a class that never comes.
            register_protocols(category.protocols);
            let item = Item::Category(category, load_method(category.class_methods));
            self.add(item, category.class_name);
        }
        for list in module.instance_lists() {
            self.add(Item::Instances(list), list.class_name);
        }
    }

    fn add(&mut self, item: Item, needed: Name<'static>) {
        match registry::look_up(needed.measured()) {
            Some(class) => self.place(item, Some(class)),
            None => self.by_missing_class.entry(needed.measured()).or_default().push(item),
        }
    }

    /// `needed` is absent only for a root class.
    fn place(&mut self, item: Item, needed: Option<Class>) {
        if let Some(class) = self.place_alone(item, needed) {
            self.release_waiters(class);
        }
    }

    /// Returns the class, if the item is one and has got its name.
    fn place_alone(&mut self, item: Item, needed: Option<Class>) -> Option<Class> {
        match item {
            Item::Class(compiled, load) => {
                self.waiting_classes -= usize::from(needed.is_some());
                let class = convert::class(compiled, needed);
                // GCC's runtime passes over a second class of one name, in silence.
                registry::register_unlinked(class).ok()?;
                images::note_class(class);
                self.arrivals.push(Arrival { class, category: None, load });
                return Some(class);
            }
            Item::Category(category, load) => {
                convert::attach(category, needed?);
                self.arrivals.push(Arrival { class: needed?, category: Some(category), load });
            }
            Item::Instances(list) => give_class(list, needed?),
        }
        None
    }

    fn release_waiters(&mut self, class: Class) {
        if self.by_missing_class.is_empty() {
            return;
        }
        let mut new_classes = vec![class];
        while let Some(class) = new_classes.pop() {
            // Newest first, as in GCC's runtime. It decides which of two categories' methods wins.
            let waiters = self.by_missing_class.remove(class.name()).unwrap_or_default();
            for item in waiters.into_iter().rev() {
                new_classes.extend(self.place_alone(item, Some(class)));
            }
        }
    }
}

fn load_method(list: Option<&MethodList>) -> Option<Imp> {
    let mut methods = list?.methods().iter();
    let is_load = |selector| selectors::compiled_name(selector) == Some(c"load".into());
    methods.find(|method| is_load(Sel::new(&method.selector))).map(|method| method.imp)
}

fn register_protocols(list: Option<ProtocolList>) {
    if let Some(list) = list {
        protocol::registry::load_with_adopted(list.protocols());
    }
}

fn give_class(list: &InstanceList, class: Class) {
    if class == PROTOCOL_CLASS {
        // SAFETY: each is a protocol of a pinned image.
        let protocols =
            list.instances().map(|it| unsafe { Protocol::from_ptr(it.as_ptr().cast()) });
        return protocol::registry::load_with_adopted(protocols.flatten());
    }
    class.add_flags(ClassFlags::PERMANENT_INSTANCES);
    for instance in list.instances() {
        // SAFETY: it is an object but for its first word, which this sets.
        unsafe { Object::from_memory(instance) }.isa().store(Isa::raw(class));
    }
}

/// Runs the `+load` of each class, then of its categories, then of its subclasses. No lock is held
/// meanwhile, and a `+load` may itself open a library.
fn greet(arrivals: Vec<Arrival>) {
    type Load = unsafe extern "C-unwind" fn(Class, Sel);
    let mut loads: Vec<_> = arrivals.iter().filter_map(|it| Some((it.class, it.load?))).collect();
    loads.sort_by_cached_key(|(class, _)| class.ancestry().count());
    if let Some(observer) = observer::of_lives() {
        let classes = arrivals.iter().filter(|arrival| arrival.category.is_none());
        classes.for_each(|arrival| observer.loading_class(arrival.class));
    }
    before_user_code();
    for (class, imp) in loads {
        // SAFETY: `+load` takes no arguments. It is called and not sent, so `+initialize` waits.
        unsafe { std::mem::transmute::<Imp, Load>(imp)(class, known::LOAD) };
    }
    for Arrival { class, category, .. } in arrivals {
        announce(class, category.map_or(std::ptr::null(), |it| std::ptr::from_ref(it).cast()));
    }
}
