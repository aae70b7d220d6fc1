//! Bringing the runtime up, in two stages.
//!
//! A preloaded arcrt is in every child process of a test harness, so its constructor only
//! *prepares*, in silence. The runtime *starts* when a program first uses Objective-C. Another
//! library's constructor may do that before ours has run, so starting prepares too.

pub mod fork;

use crate::check;
use crate::class::flags;
use crate::language::exceptions::discarding;
use crate::language::{blocks, libdispatch, loader, protocol_class};
use crate::memory::unwinding;
use crate::object::{ClassFlags, abi, tagged};
use crate::sys::{alone, image, options, report, sanitizer};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

/// A stage that runs once. `pthread_once` is used because it recovers from a fork in mid-run.
///
/// A thread in `dlopen` may be waiting for the stage, so its body must not call what waits for a
/// `dlopen`, such as `dlsym` or `dladdr`.
struct Stage(std::cell::UnsafeCell<libc::pthread_once_t>);

// SAFETY: only `pthread_once` touches the cell.
unsafe impl Sync for Stage {}

impl Stage {
    const fn new() -> Self {
        Self(std::cell::UnsafeCell::new(libc::PTHREAD_ONCE_INIT))
    }

    fn run(&self, body: extern "C" fn()) {
        // SAFETY: the cell was initialised with `PTHREAD_ONCE_INIT`.
        unsafe { libc::pthread_once(self.0.get(), body) };
    }
}

// The priority puts it before the program's own constructors when linked statically.
#[used]
#[unsafe(link_section = ".init_array.00099")]
static CONSTRUCTOR: extern "C" fn() = construct;

extern "C" fn construct() {
    prepare();
    loader::files::pin_the_runtime();
    blocks::other_runtime::redirect_new_images();
    libdispatch::hook_new_images();
    check::once_loaded(start);
}

pub fn prepare() {
    extern "C" fn body() {
        if !cfg!(test) {
            report::stop_on_panic();
        }
        blocks::other_runtime::detect();
        alone::prepare();
        image::prepare();
        sanitizer::detect(image::first_definition);
        if sanitizer::is_present() {
            flags::add_to_every_class(ClassFlags::WATCHED);
        }
        tagged::configure();
        unwinding::install_catcher(discarding::run);
        fork::install_handlers();
        check::prepare(fork::before, fork::in_parent);
    }
    static PREPARED: Stage = Stage::new();
    PREPARED.run(body);
}

/// Called by every export through which a program can come by its first class or selector.
#[inline]
pub fn start() {
    extern "C" fn body() {
        prepare();
        options::announce();
        check::start();
        fork::rehearse();
        protocol_class::define();
        if !abi::is_gcc() {
            blocks::classes::register();
        }
    }
    static STARTED: Stage = Stage::new();
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    // Acquire and Release: pair with each other, and pass on what `pthread_once` published.
    if !HAS_STARTED.load(Acquire) {
        std::hint::cold_path();
        STARTED.run(body);
        HAS_STARTED.store(true, Release);
    }
}
