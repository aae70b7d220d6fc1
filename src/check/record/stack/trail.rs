//! A thread's last stack, as the places of its return addresses. Seeing that those frames are still
//! there takes one comparison each, which is far less than finding them.

use super::tree::Stack;

/// When this many frames in a row are as they were, those further out are taken to be so too.
const COMPARED: usize = 256;
/// Frames are compared so many at a time, so that no branch has to count them.
pub const GROUP: usize = 4;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Frame {
    /// Where its return address is kept.
    pub slot: usize,
    /// The low half of that address, which is enough to tell two calls apart.
    pub call: u32,
    /// The stack that ends here.
    pub stack: Stack,
}

/// Whether `slot` no longer holds the return address whose low half is `call`.
///
/// # Safety
/// It must be readable.
#[inline(always)]
pub unsafe fn has_changed(slot: usize, call: u32) -> bool {
    const { assert!(cfg!(target_endian = "little")) };
    // SAFETY: the caller's promise.
    unsafe { std::ptr::with_exposed_provenance::<u32>(slot).read_unaligned() != call }
}

/// So many frames that never end come first, to fill the outermost group.
const PADDING: usize = GROUP - 1;

pub struct Trail(Vec<Frame>);

impl Default for Trail {
    fn default() -> Self {
        static ZERO: u32 = 0;
        let slot = (&raw const ZERO).expose_provenance();
        Self(vec![Frame { slot, call: 0, stack: Stack::default() }; PADDING])
    }
}

impl Trail {
    /// Outermost first.
    #[inline(always)]
    pub fn frames(&self) -> &[Frame] {
        // SAFETY: the padding is never removed.
        unsafe { self.0.get_unchecked(PADDING..) }
    }

    #[inline(always)]
    pub fn truncate(&mut self, count: usize) {
        self.0.truncate(PADDING + count);
    }

    #[inline(always)]
    pub fn push(&mut self, frame: Frame) {
        self.0.push(frame);
    }

    /// Keeps `kept` frames, and adds the first `count` of `groups`, whose slots count from `origin`.
    #[inline(always)]
    pub fn splice(&mut self, kept: usize, groups: &[[Frame; GROUP]], count: usize, origin: usize) {
        self.truncate(kept);
        self.0.reserve(groups.len() * GROUP);
        let (places, _) = self.0.spare_capacity_mut().as_chunks_mut::<GROUP>();
        for (places, group) in places.iter_mut().zip(groups) {
            for (place, frame) in places.iter_mut().zip(group) {
                place.write(*frame).slot += origin;
            }
        }
        // SAFETY: that many have just been written.
        unsafe { self.0.set_len(self.0.len() + count.min(groups.len() * GROUP)) };
    }

    /// The index of the innermost of the first `count` frames that has ended.
    ///
    /// # Safety
    /// Their slots must be readable.
    #[inline(always)]
    pub unsafe fn innermost_ended(&self, count: usize) -> Option<usize> {
        // SAFETY: the caller's promise.
        let has_ended = |frame: &Frame| unsafe { has_changed(frame.slot, frame.call) };
        let (rest, groups) = self.0[..PADDING + count].as_rchunks::<GROUP>();
        for (index, group) in groups.iter().enumerate().rev().take(COMPARED / GROUP) {
            if let Some(ended) = group.iter().rposition(has_ended) {
                return Some(rest.len() + index * GROUP + ended - PADDING);
            }
        }
        None
    }
}
