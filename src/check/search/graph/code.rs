//! The program's classes and functions, as the search for leaks asks about them.

use super::fields;
use crate::check::process::cpu;
use crate::check::process::settings::{self, Settings};
use crate::check::process::space::Space;
use crate::check::record::stack::{self, Stack};
use crate::check::record::symbols::{self, methods::Methods};
use crate::class::deferred;
use crate::class::selectors::known;
use crate::class::{lookup, registry};
use crate::object::Class;
use crate::object::block::BlockLayout;
use crate::sys::image;
use crate::sys::table::{Map, new_map};
use arcrt_findings::{Frame, is_named_own, is_own_code, is_platform};
use arcrt_heap_graph::leaks::{self, Call, Code, Module, Program};
use arcrt_heap_graph::{Node, StackId};
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ffi::CString;
use std::mem::offset_of;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

/// Foundation's functions whose callers must release or free the result.
const CREATORS: [&str; 11] = [
    "NSAllocateObject",
    "NSCopyObject",
    "NSCreateMapTable",
    "NSCreateMapTableWithZone",
    "NSCopyMapTableWithZone",
    "NSCreateHashTable",
    "NSCreateHashTableWithZone",
    "NSCopyHashTableWithZone",
    "NSZoneMalloc",
    "NSZoneCalloc",
    "NSZoneRealloc",
];

/// Foundation's functions that fill a table, and so count as methods of its class.
const INSERTERS: [(&str, &str); 6] = [
    ("NSMapTable", "NSMapInsert"),
    ("NSMapTable", "NSMapInsertIfAbsent"),
    ("NSMapTable", "NSMapInsertKnownAbsent"),
    ("NSHashTable", "NSHashInsert"),
    ("NSHashTable", "NSHashInsertIfAbsent"),
    ("NSHashTable", "NSHashInsertKnownAbsent"),
];

/// What is known of where the threads are.
pub struct Whereabouts {
    /// The addresses of code that are on their stacks.
    pub on_stacks: Vec<usize>,
    pub has_unread_registers: bool,
}

pub struct LoadedCode<'a> {
    space: &'a Space,
    /// Each segment of each image, and whether it is the user's own.
    modules: Vec<(Range<usize>, Module, bool)>,
    /// Those that have instances, since a class need not be registered under its name.
    classes: HashMap<String, Class>,
    threads: Whereabouts,
    undone: Map<u64, Vec<StackId>>,
    functions: OnceCell<(Arc<Methods>, HashMap<usize, Code>)>,
    /// By return address and function. They are never freed, since the copy is about to end.
    calls: RefCell<Map<(usize, usize), &'static Call>>,
    running: OnceCell<HashMap<usize, Vec<usize>>>,
    /// Whether the function of the call at each address is running.
    answers: RefCell<HashMap<u64, bool>>,
}

impl<'a> LoadedCode<'a> {
    pub fn new(
        space: &'a Space,
        classes: HashMap<String, Class>,
        threads: Whereabouts,
        undone: Map<u64, Vec<StackId>>,
    ) -> Self {
        let mut modules = Vec::new();
        image::for_each(|image| {
            let path = image.path.to_string_lossy();
            let is_installed = ["/usr/lib", "/lib"].iter().any(|folder| path.starts_with(folder));
            let has_classes =
                || ["__objc_load", "__objc_exec_class"].iter().any(|it| image.mentions(it));
            let module = if is_platform(&path) {
                Module::Platform(modules.len())
            } else if is_installed && !is_named_own(&path) && !has_classes() {
                Module::System { hides_pointers: path.contains("/libfontconfig.") }
            } else {
                Module::Program
            };
            modules.extend(image.segments().map(|segment| (segment, module, is_own_code(&path))));
        });
        modules.sort_unstable_by_key(|(segment, ..)| segment.start);
        let (functions, running, answers) = Default::default();
        let calls = RefCell::new(new_map());
        Self { space, modules, classes, threads, undone, functions, calls, running, answers }
    }

    /// With whether it is the user's own.
    fn module_at(&self, address: usize) -> Option<(Module, bool)> {
        let next = self.modules.partition_point(|it| it.0.end <= address);
        let (segment, module, is_own) = self.modules.get(next)?;
        segment.contains(&address).then_some((*module, *is_own))
    }

    /// For the address of a block in the graph.
    pub fn code_of_block(&self, block: u64) -> Option<usize> {
        self.space.word(block as usize + offset_of!(BlockLayout, invoke))
    }

    fn call(&self, address: usize, function: usize) -> Call {
        let (methods, functions) =
            self.functions.get_or_init(|| (Methods::current(), find_foundation_functions()));
        let code = match methods.of(function) {
            [] => functions.get(&function).cloned().unwrap_or_default(),
            all @ [first, ..] => Code::Method {
                classes: all.iter().map(|&it| methods.class_name(it).into()).collect(),
                selector: Rc::from(first.selector.to_string_lossy()),
            },
        };
        let (module, is_own) = self.module_at(address - 1).unwrap_or(UNKNOWN);
        Call { address: address as u64, function: function as u64, module, is_own, code }
    }

    fn class_named(&self, name: &str) -> Option<Class> {
        self.classes.get(name).copied().or_else(|| registry::look_up(&CString::new(name).ok()?))
    }
}

fn find_foundation_functions() -> HashMap<usize, Code> {
    let mut functions = HashMap::new();
    image::for_each(|image| {
        functions
            .extend(CREATORS.iter().filter_map(|it| Some((image.definition(it)?, Code::Creator))));
        for (class, name) in INSERTERS {
            let code = || Code::Method { classes: [class.into()].into(), selector: name.into() };
            functions.extend(image.definition(name).map(|function| (function, code())));
        }
    });
    functions
}

/// That of code which has been unloaded, or was made at run time.
const UNKNOWN: (Module, bool) = (Module::Program, true);

impl Program for LoadedCode<'_> {
    fn split(&self, stack: StackId) -> Option<(&Call, StackId)> {
        let frame = Stack::from_id(stack.0).outwards().next()?;
        let key @ (address, function) = (frame.return_address(), frame.function());
        let describe = || &*Box::leak(Box::new(self.call(address, function)));
        let call = *self.calls.borrow_mut().entry(key).or_insert_with(describe);
        Some((call, StackId(frame.caller().unwrap_or_default().id())))
    }

    fn class(&self, name: &str) -> leaks::Class {
        let Some(class) = self.class_named(name) else { return leaks::Class::default() };
        let retain = |class| lookup::find(class, known::RETAIN).map(|method| method.imp() as usize);
        // One that was made at run time goes with its superclass.
        let module = class.ancestry().find_map(|it| self.module_at(deferred::compiled_address(it)));
        let (module, is_own) = module.unwrap_or(UNKNOWN);
        leaks::Class {
            lineage: class.ancestry().map(|class| class.to_string()).collect(),
            module,
            is_own,
            may_count_itself: class
                .ancestry()
                .last()
                .is_some_and(|root| retain(root) != retain(class)),
        }
    }

    fn ivar(&self, class: &str, name: &str) -> Option<leaks::Ivar> {
        fields::describe(self.class_named(class)?, name)
    }

    fn module_of_global(&self, address: u64) -> Module {
        self.module_at(address as usize).unwrap_or(UNKNOWN).0
    }

    fn has_ledgers(&self) -> bool {
        settings::get().is_some_and(Settings::keeps_ledgers)
    }

    fn line(&self, call: &Call) -> String {
        let frames = symbols::describe(call.address as usize - 1);
        Frame::site(&frames).map(Frame::to_string).unwrap_or_default()
    }

    fn undone_retains(&self, object: &Node) -> &[StackId] {
        self.undone.get(&object.address).map_or(&[], Vec::as_slice)
    }

    fn is_cancelled(&self, source: &Node) -> bool {
        /// libdispatch's take more, and keep their flags within that.
        const LEAST_SIZE: u64 = 96;
        let mut test = None;
        image::for_each(|image| test = test.or(image.definition("dispatch_source_testcancel")));
        // SAFETY: that is its signature, and it only reads the flags.
        test.filter(|_| source.size >= LEAST_SIZE).is_some_and(|test| unsafe {
            std::mem::transmute::<usize, extern "C" fn(u64) -> isize>(test)(source.address) != 0
        })
    }

    fn is_running(&self, call: &Call) -> bool {
        let running = self.running.get_or_init(|| {
            let mut running = HashMap::<_, Vec<_>>::new();
            // A pointer to a function is no return address, but a call that never returns may be
            // the last thing before the next function.
            let is_return = |&&it: &&usize| {
                stack::function_start(it + 1) != Some(it)
                    || self.space.word(it - cpu::WORD).is_some_and(cpu::ends_in_call)
            };
            for &address in self.threads.on_stacks.iter().filter(is_return) {
                stack::function_start(address)
                    .inspect(|&it| running.entry(it).or_default().push(address));
            }
            running
        });
        let address = call.address as usize;
        let Some(places) = stack::function_start(address).and_then(|it| running.get(&it)) else {
            return false;
        };
        // The call may be in an inlined function, which has since ended.
        *self.answers.borrow_mut().entry(call.address).or_insert_with(|| {
            let function =
                symbols::describe(address - 1).into_iter().next().map(|frame| frame.function);
            let mut frames = places.iter().flat_map(|place| symbols::describe(place - 1));
            frames.any(|frame| Some(frame.function) == function)
        })
    }

    fn may_run_unread(&self, call: &Call) -> bool {
        self.threads.has_unread_registers && self.is_running(call)
    }
}
