//! Work that must be finished even if a `dealloc` throws in the middle of it.

use once_cell::race::OnceBox;

/// Runs a closure, and ends any exception that leaves it.
pub type Catcher = fn(&mut dyn FnMut());

static CATCHER: OnceBox<Catcher> = OnceBox::new();

pub fn install_catcher(catcher: Catcher) {
    CATCHER.get_or_init(|| Box::new(catcher));
}

/// Does `work` on each item until `next` has none. If that throws, the rest is done while the
/// exception passes. Only one exception can travel, so any later ones are dropped.
#[inline(always)]
pub(super) fn finish_each<T>(next: impl FnMut() -> Option<T>, work: impl FnMut(T)) {
    struct Rest<T, N: FnMut() -> Option<T>, W: FnMut(T)>(N, W);
    impl<T, N: FnMut() -> Option<T>, W: FnMut(T)> Drop for Rest<T, N, W> {
        #[cold]
        fn drop(&mut self) {
            let catcher = CATCHER.get().expect("start-up installs it");
            while let Some(item) = self.0() {
                let mut item = Some(item);
                catcher(&mut || item.take().into_iter().for_each(&mut self.1));
            }
        }
    }
    let mut rest = Rest(next, work);
    while let Some(item) = rest.0() {
        rest.1(item);
    }
    std::mem::forget(rest);
}
