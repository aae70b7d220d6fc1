//! Listing a thread's pools.

use super::page::{CAPACITY, Page};
use super::stack::stack;
use crate::sys::report::report;
use crate::sys::thread;

pub fn print() {
    super::autorelease::pool_unclaimed();
    let hot = stack().hot.get();
    let cold = hot.and_then(|hot| hot.with_parents().inspect(|page| page.verify()).last());
    let pages = || std::iter::successors(cold, |page| page.child());
    report!("##############");
    report!("AUTORELEASE POOLS for thread {:#x}", thread::handle());
    report!("{} releases pending.", pages().map(Page::used).sum::<usize>());
    if stack().has_placeholder.get() {
        report!("[0x1]  ................  PAGE (placeholder)");
        report!("[0x1]  ################  POOL (placeholder)");
    }
    for page in pages() {
        let label = |applies, text| if applies { text } else { "" };
        report!(
            "[{:#x}]  ................  PAGE{}{}{}",
            page.address(),
            label(page.used() == CAPACITY, " (full)"),
            label(Some(page) == hot, " (hot)"),
            label(Some(page) == cold, " (cold)")
        );
        for (index, entry) in page.entries().iter().enumerate() {
            let slot = page.slot_address(index);
            match entry {
                Some(object) => {
                    report!("[{slot:#x}]  {:#16x}  {}", object.address(), object.class().visible());
                }
                None => report!("[{slot:#x}]  ################  POOL {slot:#x}"),
            }
        }
    }
    report!("##############");
}
