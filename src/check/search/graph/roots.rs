//! Where the roots are: the parts of memory in which a pointer needs no holder.

use super::copy::Original;
use crate::check::process::ranges::Ranges;
use crate::check::process::{images, next, space, threads};
use crate::language::blocks::trampolines;
use crate::sys::image;
use arcrt_heap_graph::RootKind;
use std::ops::Range;

pub struct Root {
    pub kind: RootKind,
    pub name: String,
    pub memory: Vec<Range<usize>>,
    /// Values that are in no memory of the program's, such as registers.
    pub words: Vec<usize>,
    /// An allocator's own pointers lead between blocks, or to where there once was a gap.
    pub counts_only_starts: bool,
}

impl Root {
    fn new(kind: RootKind, name: impl Into<String>) -> Self {
        Self {
            kind,
            name: name.into(),
            memory: Vec::new(),
            words: Vec::new(),
            counts_only_starts: false,
        }
    }
}

/// The runtime's own memory is none. What the runtime holds, it lists here and in `implicit`.
pub fn find(original: &Original) -> Vec<Root> {
    let mut roots = Vec::new();
    image::for_each(|image| {
        if !images::is_in_runtime_library(image.extent().start) {
            let path = image.path.to_string_lossy();
            let file =
                path.rsplit('/').next().filter(|name| !name.is_empty()).unwrap_or("the program");
            roots.push(Root {
                memory: image.segments_with(elf::abi::PF_W).collect(),
                counts_only_starts: image.contains(next::allocator()),
                ..Root::new(RootKind::Global, format!("a global of {file}"))
            });
        }
    });
    for thread in original.threads.iter().filter(|thread| thread.is_programs) {
        let (name, storage) = (thread.name(original.id), thread.storage());
        // The C library puts a thread's storage at the top of its stack.
        let stack = Ranges::from_iter([storage.clone()]).gaps(thread.stack_in_use()).collect();
        let words =
            thread.registers.iter().flatten().copied().chain(thread.stack_pointer).collect();
        roots.push(Root {
            memory: stack,
            words,
            ..Root::new(RootKind::Stack, format!("the stack of {name}"))
        });
        roots.push(Root {
            memory: Ranges::from_iter([thread.storage_of_the_runtime()]).gaps(storage).collect(),
            ..Root::new(RootKind::ThreadLocal, format!("a thread-local of {name}"))
        });
    }
    let registry = |name, words| Root { words, ..Root::new(RootKind::Registry, name) };
    roots.extend([
        registry("an epoll instance", epoll_data()),
        registry("a thread's argument or result", threads::values_in_passing()),
        registry("a signal stack", threads::signal_stacks()),
        registry("a method made from a block", trampolines::blocks()),
    ]);
    roots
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
