//! The program's classes and functions, as the search for leaks asks about them.

use super::fields;
use crate::check::process::cpu;
use crate::check::process::ranges::Ranges;
use crate::check::process::space::Space;
use crate::check::record::stack::{self, Stack};
use crate::check::record::symbols::{self, methods::Methods};
use crate::class::selectors::known;
use crate::class::{lookup, registry};
use crate::object::Class;
use crate::object::block::BlockLayout;
use crate::sys::image;
use crate::sys::table::Map;
use arcrt_findings::is_own_code;
use arcrt_heap_graph::leaks::{self, Call, Code, Module, Program};
use arcrt_heap_graph::{Node, StackId};
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ffi::CString;
use std::mem::offset_of;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

/// Foundation's functions whose callers must release the result.
const CREATORS: [&str; 8] = [
    "NSAllocateObject",
    "NSCopyObject",
    "NSCreateMapTable",
    "NSCreateMapTableWithZone",
    "NSCopyMapTableWithZone",
    "NSCreateHashTable",
    "NSCreateHashTableWithZone",
    "NSCopyHashTableWithZone",
];

/// What is known of where the threads are.
pub struct Whereabouts {
    /// The addresses of code that are on their stacks.
    pub on_stacks: Vec<usize>,
    pub has_unread_registers: bool,
    pub has_unread_stacks: bool,
}

pub struct LoadedCode<'a> {
    space: &'a Space,
    /// Each segment of each image.
    modules: Vec<(Range<usize>, Module)>,
    /// Those of the runtime's and Foundation's libraries.
    foundation: Ranges,
    /// Those that have instances, since a class need not be registered under its name.
    classes: HashMap<String, Class>,
    threads: Whereabouts,
    undone: Map<u64, Vec<StackId>>,
    functions: OnceCell<(Arc<Methods>, Vec<usize>)>,
    running: OnceCell<HashMap<usize, Vec<usize>>>,
    /// Keyed by a call, and by a global or else zero.
    answers: RefCell<HashMap<(u64, u64), bool>>,
}

impl<'a> LoadedCode<'a> {
    pub fn new(
        space: &'a Space,
        classes: HashMap<String, Class>,
        threads: Whereabouts,
        undone: Map<u64, Vec<StackId>>,
    ) -> Self {
        let (mut modules, mut foundation) = (Vec::new(), Vec::new());
        image::for_each(|image| {
            let path = image.path.to_string_lossy();
            let is_own = is_own_code(&path);
            if !is_own && ["libobjc", "libarcrt-", "libgnustep-"].iter().any(|it| path.contains(it))
            {
                foundation.extend(image.segments());
            }
            let module = if is_own { Module::Own } else { Module::Library(modules.len()) };
            modules.extend(image.segments().map(|segment| (segment, module)));
        });
        modules.sort_unstable_by_key(|(segment, _)| segment.start);
        let (functions, running, answers) = Default::default();
        Self {
            space,
            modules,
            foundation: foundation.into_iter().collect(),
            classes,
            threads,
            undone,
            functions,
            running,
            answers,
        }
    }

    fn segment_at(&self, address: usize) -> Option<&(Range<usize>, Module)> {
        let next = self.modules.get(self.modules.partition_point(|it| it.0.end <= address))?;
        next.0.contains(&address).then_some(next)
    }

    fn module_at(&self, address: usize) -> Option<Module> {
        self.segment_at(address).map(|(_, module)| *module)
    }

    /// For the address of a block in the graph.
    pub fn code_of_block(&self, block: u64) -> Option<usize> {
        self.space.word(block as usize + offset_of!(BlockLayout, invoke))
    }

    fn class_named(&self, name: &str) -> Option<Class> {
        self.classes.get(name).copied().or_else(|| registry::look_up(&CString::new(name).ok()?))
    }

    fn remembered(&self, key: (u64, u64), find: impl FnOnce() -> bool) -> bool {
        *self.answers.borrow_mut().entry(key).or_insert_with(find)
    }
}

fn find_creators() -> Vec<usize> {
    let mut creators = Vec::new();
    image::for_each(|image| creators.extend(CREATORS.iter().filter_map(|it| image.definition(it))));
    creators
}

impl Program for LoadedCode<'_> {
    fn calls(&self, stack: StackId) -> Vec<Call> {
        let (methods, creators) =
            self.functions.get_or_init(|| (Methods::current(), find_creators()));
        let code = |function| match methods.of(function) {
            [] if creators.contains(&function) => Code::Creator,
            [] => Code::default(),
            all @ [first, ..] => Code::Method {
                classes: all.iter().map(|&it| methods.class_name(it).into()).collect(),
                selector: Rc::from(first.selector.to_string_lossy()),
            },
        };
        let call = |frame: Stack| Call {
            address: frame.return_address() as u64,
            function: frame.function() as u64,
            module: self.module_at(frame.return_address() - 1).unwrap_or_default(),
            code: code(frame.function()),
        };
        Stack::from_id(stack.0).outwards().map(call).collect()
    }

    fn class(&self, name: &str) -> leaks::Class {
        let Some(class) = self.class_named(name) else { return leaks::Class::default() };
        let retain = |class| lookup::find(class, known::RETAIN).map(|method| method.imp() as usize);
        leaks::Class {
            lineage: class.ancestry().map(|class| class.to_string()).collect(),
            // One that was made at run time goes with its superclass.
            module: class
                .ancestry()
                .find_map(|it| self.module_at(it.address()))
                .unwrap_or_default(),
            may_count_itself: class
                .ancestry()
                .last()
                .is_some_and(|root| retain(root) != retain(class)),
        }
    }

    fn ivar(&self, class: &str, name: &str) -> Option<leaks::Ivar> {
        fields::describe(self.class_named(class)?, name)
    }

    fn is_foundations(&self, address: u64) -> bool {
        self.foundation.around(address as usize).is_some()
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
        self.remembered((call.address, 0), || {
            let function =
                symbols::describe(address - 1).into_iter().next().map(|frame| frame.function);
            let mut frames = places.iter().flat_map(|place| symbols::describe(place - 1));
            frames.any(|frame| Some(frame.function) == function)
        })
    }

    fn may_run_unread(&self, call: &Call) -> bool {
        self.threads.has_unread_stacks || self.threads.has_unread_registers && self.is_running(call)
    }

    fn mentions(&self, call: &Call, global: u64) -> bool {
        /// The store follows the retain closely.
        const AFTER_THE_CALL: usize = 128;
        let (address, variable) = (call.address as usize, global as usize);
        let Some(start) = stack::function_start(address) else { return true };
        // Code that indexes an array refers to its start, and that may be through the offset table.
        let is_it = |data: usize| {
            data == variable
                || self
                    .segment_at(variable)
                    .is_some_and(|(it, _)| (it.start..variable).contains(&data))
                    && data.is_multiple_of(cpu::WORD)
                    && symbols::variable(variable)
                        .is_none_or(|it| symbols::variable(data) == Some(it))
        };
        let leads_to_it = |data| is_it(data) || self.space.word(data).is_some_and(is_it);
        self.remembered((call.address, global), || {
            let rest = (address..address + AFTER_THE_CALL)
                .take_while(|&it| stack::function_start(it) == Some(start));
            let code = (start..address)
                .chain(rest)
                .filter_map(|at| Some((at, self.space.word(at)? as u32)));
            let data = code.flat_map(|(at, bytes)| cpu::data_referred_to(at, bytes)).flatten();
            data.filter(|&it| it.is_multiple_of(cpu::WORD) && self.module_at(it).is_some())
                .any(leads_to_it)
        })
    }
}
