//! Where the roots are: the parts of memory in which a pointer needs no holder.

use super::copy::Original;
use super::glibc;
use crate::check::faults::pools;
use crate::check::process::cpu::WORD;
use crate::check::process::ranges::Ranges;
use crate::check::process::space::{self, Kind, Mapping, Space};
use crate::check::process::threads::{Layout, Thread};
use crate::check::record::stack;
use crate::memory::pool;
use crate::sys::{arch, image};
use arcrt_heap_graph::RootKind;
use std::ops::Range;

pub struct Root {
    pub kind: RootKind,
    pub name: String,
    pub memory: Vec<Range<usize>>,
    /// Values that are in no memory of ours, such as registers.
    pub words: Vec<usize>,
}

pub struct Roots {
    pub list: Vec<Root>,
    /// Memory that is a root, or holds only stale pointers, and so is no plain memory to follow.
    pub accounted_for: Ranges,
}

/// `tables` are the runtime's statics that list objects without owning them.
pub fn find(original: &Original, tables: &Ranges) -> Roots {
    let space = &original.space;
    let (mut list, mut accounted_for) = (Vec::new(), original.own_memory.clone());
    let writable = Ranges::from_iter(space.writable.iter().map(|mapping| mapping.range.clone()));
    image::for_each(|image| {
        let path = image.path.to_string_lossy();
        let file = path.rsplit('/').next().filter(|name| !name.is_empty()).unwrap_or("the program");
        for data in image.segments().flat_map(|segment| writable.within(segment)) {
            accounted_for.push(data.clone());
            let stale = match file.starts_with("libc.so") {
                true => &glibc::last_remainder(space, data.clone()),
                false => tables,
            };
            let (name, memory) = (format!("a global of {file}"), stale.gaps(data).collect());
            list.push(Root { kind: RootKind::Global, name, memory, words: Vec::new() });
        }
    });
    for thread in &original.threads {
        let name = thread.name(original.id);
        let block = thread.pointer.map(|pointer| original.layout.block(pointer));
        let (stack, unused) = stack_of(original, thread, block.as_ref());
        accounted_for.extend([stack.clone(), unused, block.clone().unwrap_or_default()]);
        if !thread.is_programs {
            continue;
        }
        let words = thread.registers.iter().flatten().copied().collect();
        list.push(Root {
            kind: RootKind::Stack,
            name: format!("the stack of {name}"),
            memory: vec![stack],
            words,
        });
        if let Some((block, pointer)) = block.zip(thread.pointer) {
            let distance = pointer.wrapping_sub(arch::thread_pointer());
            let slots =
                [stack::thread_slot(), pools::thread_slot()].map(|it| it.wrapping_add(distance));
            let own = slots
                .into_iter()
                .map(|slot| slot..slot + WORD)
                .chain([pool::of_thread::state(distance)]);
            let own = Ranges::from_iter(own);
            let (name, memory) = (format!("a thread-local of {name}"), own.gaps(block).collect());
            list.push(Root { kind: RootKind::ThreadLocal, name, memory, words: Vec::new() });
        }
    }
    accounted_for.extend(
        space.writable.iter().filter_map(|it| stack_of_ended_thread(space, &original.layout, it)),
    );
    list.push(Root {
        kind: RootKind::Registry,
        name: "an epoll instance".into(),
        memory: Vec::new(),
        words: epoll_data(),
    });
    Roots { list, accounted_for: accounted_for.into_iter().collect() }
}

/// The part of a thread's stack that is in use, and the part below that.
fn stack_of(
    original: &Original,
    thread: &Thread,
    block: Option<&Range<usize>>,
) -> (Range<usize>, Range<usize>) {
    let space = &original.space;
    let at_stack_pointer = thread.stack_pointer.and_then(|pointer| space.mapping_at(pointer));
    // glibc puts a thread's block at the top of its stack. The main thread's is elsewhere, and so
    // may be the stack of one that has forked and is now the main thread.
    let at_block =
        block.and_then(|block| space.mapping_at(block.start).map(|it| (it, block.start)));
    let own = at_block.filter(|(mapping, _)| {
        thread.id != original.id || at_stack_pointer.is_some_and(|it| it.range == mapping.range)
    });
    let main = || {
        space
            .writable
            .iter()
            .find(|it| it.kind == Kind::MainStack)
            .filter(|_| thread.id == original.id)
    };
    // valgrind does not name the main thread's stack.
    let unnamed = at_stack_pointer.filter(|it| it.kind != Kind::Heap && thread.registers.is_some());
    let in_main = at_stack_pointer.filter(|it| it.kind == Kind::MainStack);
    let whole = |mapping: &'_ Mapping| (mapping.clone(), mapping.range.end);
    let found =
        own.map(|(it, top)| (it.clone(), top)).or(in_main.or(unnamed).or_else(main).map(whole));
    let Some((mapping, top)) = found else { return Default::default() };
    // Elsewhere it runs on a coroutine's stack, to which its registers lead.
    let in_use =
        thread.stack_pointer.filter(|pointer| (mapping.range.start..top).contains(pointer));
    let is_only_stack = mapping.has_guard || mapping.kind == Kind::MainStack;
    let bottom = in_use.unwrap_or(mapping.range.start);
    (bottom..top, if is_only_stack { mapping.range.start..bottom } else { 0..0 })
}

/// glibc keeps such stacks for later threads. The descriptor at the top is left out of the range,
/// since it holds the thread's result until that is fetched.
fn stack_of_ended_thread(
    space: &Space,
    layout: &Layout,
    mapping: &Mapping,
) -> Option<Range<usize>> {
    let (list, id) =
        layout.list_and_id.filter(|_| mapping.has_guard && mapping.kind == Kind::Anonymous)?;
    let mut descriptor = None;
    // An empty list of robust mutexes points to itself, and so does the word before it.
    space.for_each_word(mapping.range.end - space.page..mapping.range.end, |address, value| {
        if value == address && space.word(address - WORD) == Some(address) {
            descriptor = Some(address - list);
        }
    });
    let has_ended = space.word(descriptor? + id)? as i32 <= 0;
    has_ended.then_some(mapping.range.start..descriptor?)
}

/// A server may leave its only pointer to a connection with the kernel.
fn epoll_data() -> Vec<usize> {
    let is_epoll = |file: &usize| {
        let link = std::fs::read_link(format!("/proc/thread-self/fd/{file}"));
        link.is_ok_and(|link| link.as_os_str() == "anon_inode:[eventpoll]")
    };
    let mut data = Vec::new();
    for file in (0..space::status("FDSize:").unwrap_or(0)).filter(is_epoll) {
        let text =
            std::fs::read_to_string(format!("/proc/thread-self/fdinfo/{file}")).unwrap_or_default();
        let values = text.split("data:").skip(1).filter_map(|rest| rest.split_whitespace().next());
        data.extend(values.filter_map(|value| usize::from_str_radix(value, 16).ok()));
    }
    data
}
