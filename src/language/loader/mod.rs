//! Loading an image: its selectors, classes, aliases and categories, and then its `+load` methods.
//!
//! Images may come in any order. A category waits for a class of its name. A class's `+load` waits
//! for its superclass's, and a category's for its class's.

pub mod by_name;
pub mod files;
pub mod foreign;
pub mod images;
mod isa_readers;
pub mod sections;
mod twins;

use super::{blocks, exceptions};
use crate::class::method_list::Method;
use crate::class::selectors::{self, known};
use crate::class::{hierarchy, methods, pairs, property, protocol, redefinition, registry};
use crate::dispatch::hooks::Hook;
use crate::memory::pool;
use crate::object::{Class, ClassFlags, Imp, Sel};
use crate::sys::fork::Forkable;
use crate::sys::lock::Lock;
use crate::sys::lock_rules::before_user_code;
use crate::sys::report::report;
use sections::{Category, ObjcSections};
use std::ffi::{CStr, c_void};

type LoadCallback = unsafe extern "C-unwind" fn(Class, *const c_void);
type LoadMethod = unsafe extern "C-unwind" fn(Class, Sel);

#[allow(non_upper_case_globals)]
#[unsafe(no_mangle)]
static _objc_load_callback: Hook<LoadCallback> = Hook::new(None);

pub static WAITING: Lock<Waiting> =
    Lock::new(Waiting { categories: Vec::new(), loads: Vec::new() });

/// Both lists are oldest first.
pub struct Waiting {
    categories: Vec<&'static Category>,
    loads: Vec<Load>,
}

impl Forkable for Waiting {}

/// A class, or a category of it, that is in place and has not had its `+load`.
#[derive(Clone, Copy)]
struct Load {
    class: Class,
    category: Option<&'static Category>,
}

/// `before_load_methods` is given an address in the image, once its classes are in place.
pub fn load(image: &'static ObjcSections, before_load_methods: fn(usize)) {
    let address = std::ptr::from_ref(image).addr();
    let Some(version) = image.take_version() else { return };
    if version != 0 {
        foreign::stop(&files::name_of_file_at(address), "an unknown version of the gnustep");
    }
    foreign::claim(foreign::Abi::Clang, address);
    let handle = files::pin(address);
    blocks::other_runtime::redirect_new_images();
    exceptions::cxx::look_for_library(address);
    isa_readers::note_image(address);
    selectors::register_all(image.selectors.entries());
    protocol::registry::load(image.protocols.entries(), image.protocol_references.entries());

    // An interposed class is listed by two images, and loaded with the first.
    let classes = image.classes.entries().iter().flatten().copied();
    let mut loads: Vec<Load> =
        classes.filter(|class| class.claim_flag(ClassFlags::LISTED)).map(enter_class).collect();
    images::record(address, Some(image));
    for (name, class) in image.aliases.entries().iter().filter_map(|alias| alias.definition()) {
        registry::add_alias(name, class);
    }
    for class in image.strings.entries().iter().filter_map(|string| string.class) {
        if !class.has(ClassFlags::PERMANENT_INSTANCES) {
            class.add_flags(ClassFlags::PERMANENT_INSTANCES);
        }
    }
    let mut by_name = Vec::new();
    for category in image.categories.entries() {
        let Some(name) = category.class_name() else { continue };
        match twins::chosen_by(image, handle, name) {
            Some(class) => loads.push(attach_category(category, class)),
            None => by_name.push(category),
        }
    }
    loads.extend(attach_categories(&by_name, registry::look_up));
    before_load_methods(address);
    run(loads);
}

/// `objc_registerClassPair`. The class gets no `+load`, but categories may be waiting for it.
///
/// Whatever else waits is left to the image that makes it ready, whose `+load` methods may be
/// running now, on this thread or another.
pub fn register_pair(class: Class) {
    if pairs::register(class) {
        let loads = attach_categories(&[], |name| (name == class.name()).then_some(class));
        announce(class, std::ptr::null());
        loads.into_iter().for_each(Load::perform);
    }
}

fn enter_class(class: Class) -> Load {
    if let Err(holder) = registry::register(class)
        && !redefinition::replace(holder, class)
    {
        holder.add_flags(ClassFlags::HAS_TWIN);
        report!(
            "class {class} is implemented in both {} and {}. Lookups by name find the first",
            files::name_of_file_at(holder.address()),
            files::name_of_file_at(class.address())
        );
    }
    isa_readers::adapt(class, class.address());
    Load { class, category: None }
}

/// Attaches each waiting or new category whose class `named` gives.
fn attach_categories(
    new: &[&'static Category],
    named: impl Fn(&CStr) -> Option<Class>,
) -> Vec<Load> {
    let mut loads = Vec::new();
    let mut waiting = WAITING.lock();
    waiting.categories.extend(new);
    waiting.categories.retain(|&category| {
        let Some(class) = category.class_name().and_then(&named) else { return true };
        loads.push(attach_category(category, class));
        false
    });
    loads
}

fn attach_category(category: &'static Category, class: Class) -> Load {
    if let Some(list) = category.instance_methods {
        isa_readers::adapt(class, std::ptr::from_ref(category).addr());
        methods::attach(class, list);
    }
    if let Some(list) = category.class_methods {
        methods::attach(class.metaclass(), list);
    }
    if let Some(list) = category.protocols {
        protocol::adoption::attach(class, list);
    }
    if let Some(list) = category.properties {
        property::attach(class, list);
    }
    if let Some(list) = category.class_properties {
        property::attach(class.metaclass(), list);
    }
    Load { class, category: Some(category) }
}

/// Performs the loads that are ready, and any earlier ones that these make ready. No lock is held
/// meanwhile, and a `+load` may itself open a library.
fn run(loads: Vec<Load>) {
    let (classes, categories): (Vec<_>, Vec<_>) =
        loads.into_iter().partition(|load| load.category.is_none());
    for batch in [classes, categories] {
        for load in batch {
            if load.is_ready() { load.perform() } else { WAITING.lock().loads.push(load) }
        }
        while let Some(load) = take_ready_load() {
            load.perform();
        }
    }
}

fn take_ready_load() -> Option<Load> {
    let loads = &mut WAITING.lock().loads;
    loads.iter().position(|load| load.is_ready()).map(|position| loads.remove(position))
}

impl Load {
    fn is_ready(self) -> bool {
        match self.category {
            Some(_) => self.class.has(ClassFlags::LOADED),
            None => self.class.ancestry().all(|it| it.has(ClassFlags::LISTED | ClassFlags::LOADED)),
        }
    }

    fn perform(self) {
        if let Some(category) = self.category {
            let is_load =
                |method: &Method| selectors::have_same_name(method.selector(), known::LOAD);
            let method = category.class_methods.and_then(|list| list.methods().find(is_load));
            call_load(self.class, method.map(Method::imp));
            return announce(self.class, std::ptr::from_ref(category).cast());
        }
        let due = self.class.ancestry().filter(|class| !class.has(ClassFlags::LOADED));
        for class in due.collect::<smallvec::SmallVec<[_; 8]>>().into_iter().rev() {
            if class.claim_flag(ClassFlags::LOADED) {
                call_load(class, hierarchy::own_load_method(class));
                announce(class, std::ptr::null());
            }
        }
    }
}

/// It is called and not sent, so it does not set off `+initialize`.
fn call_load(class: Class, imp: Option<Imp>) {
    let Some(imp) = imp else { return };
    before_user_code();
    // SAFETY: `+load` takes no arguments.
    pool::scoped(|| unsafe { std::mem::transmute::<Imp, LoadMethod>(imp)(class, known::LOAD) });
}

/// Tells the program of a new class, or with a `category` of a new category.
pub fn announce(class: Class, category: *const c_void) {
    if let Some(callback) = _objc_load_callback.get() {
        // SAFETY: the hook has this signature.
        unsafe { callback(class, category) };
    }
}
