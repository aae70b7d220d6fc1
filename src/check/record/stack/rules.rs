//! How to step from a return address to its caller: worked out once from `.eh_frame`, then kept
//! in one word.

use super::registers::{FRAME_POINTER, STACK_POINTER, VENDOR};
use super::word_table::{View, WordTable};
use crate::check::process::images;
use crate::check::process::thread::Undisturbed;
use crate::sys::{image, kernel};
use addr2line::gimli::{
    BaseAddresses, CfaRule, EhFrame, EhFrameHdr, EhFrameOffset, EndianSlice, FrameDescriptionEntry,
    NativeEndian, Register, RegisterRule, UnwindContext, UnwindContextStorage, UnwindSection,
    UnwindTableRow,
};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub static RULES: WordTable<()> = WordTable::new(());

/// From the top: the frame's size (24 bits), the flags (8), then how many bytes below its top the
/// return address and the frame pointer are saved (16 each). A frame that counts from the stack
/// pointer is large enough to hold both.
#[derive(Clone, Copy)]
pub struct Rule(pub u64);

impl Rule {
    /// There is no caller, or nothing that says where it is.
    pub const OUTERMOST: u64 = 1 << 32;
    /// A signal frame or a realigned one, which takes the full unwinder.
    pub const UNUSUAL: u64 = 1 << 33;
    /// The frame's size counts from the frame pointer, not the stack pointer.
    pub const FROM_FRAME_POINTER: u64 = 1 << 34;
    pub const IN_RUNTIME: u64 = 1 << 35;
    pub const OWN_CODE: u64 = 1 << 36;
    /// A signal handler returns here.
    pub const SIGNAL: u64 = 1 << 37;
    /// libgcc's, which may hold the lock that a walk by its unwinder would need.
    pub const IN_UNWINDER: u64 = 1 << 38;

    #[inline(always)]
    pub fn has(self, flags: u64) -> bool {
        self.0 & flags != 0
    }

    #[inline(always)]
    pub fn frame_size(self) -> usize {
        (self.0 >> 40) as usize
    }

    #[inline(always)]
    pub fn return_address_depth(self) -> usize {
        (self.0 as u32 >> 16) as usize
    }

    /// Zero if the function leaves the frame pointer alone.
    #[inline(always)]
    pub fn frame_pointer_depth(self) -> usize {
        usize::from(self.0 as u16)
    }

    #[inline(always)]
    pub fn deepest_slot(self) -> usize {
        self.return_address_depth().max(self.frame_pointer_depth())
    }

    pub fn of(return_address: usize) -> Self {
        Self::in_view(RULES.view(), return_address)
    }

    #[inline(always)]
    pub fn in_view(rules: View, return_address: usize) -> Self {
        rules.get(return_address as u64).map_or_else(|| Self::learn(return_address), Self)
    }

    #[cold]
    #[inline(never)]
    fn learn(return_address: usize) -> Self {
        let _undisturbed = Undisturbed::new();
        let call = return_address - 1;
        let step = Description::of(call).map(|it| it.step_at(call).unwrap_or(Self::UNUSUAL));
        // The program's `_start` is in every stack of the main thread, and nobody's own code.
        let place = if step == Some(Self::OUTERMOST) { 0 } else { place_of(call) };
        // On aarch64 the unwinder knows the way out of a signal handler by its instructions.
        let undescribed = if cfg!(target_arch = "aarch64") && kernel::can_read(return_address) {
            Self::UNUSUAL | Self::SIGNAL
        } else {
            Self::OUTERMOST
        };
        Self(RULES.get_or_insert(return_address as u64, |()| step.unwrap_or(undescribed) | place))
    }
}

fn place_of(call: usize) -> u64 {
    if images::is_in_runtime_library(call) {
        return Rule::IN_RUNTIME;
    }
    let Some(image) = images::containing(call) else { return 0 };
    let name = image.library.as_deref().and_then(Path::file_name).unwrap_or_default();
    if name.as_bytes().starts_with(b"libgcc_s.so") {
        return Rule::IN_UNWINDER;
    }
    let is_own =
        image.library.is_none_or(|path| arcrt_findings::is_own_code(&path.to_string_lossy()));
    if is_own { Rule::OWN_CODE } else { 0 }
}

/// Where the function that holds `return_address` begins.
pub fn function_start(return_address: usize) -> Option<usize> {
    Description::of(return_address - 1)
        .map(|description| description.entry.initial_address() as usize)
}

/// Room for every register that a function saves. The usual rows take 4 KiB each, which is too
/// much for the program's stack. A function that needs more is left to the full unwinder.
struct SmallRows;

impl UnwindContextStorage<usize> for SmallRows {
    type Rules = [(Register, RegisterRule<usize>); 24];
    type Stack = Box<[UnwindTableRow<usize, Self>; 4]>;
}

type Bytes = EndianSlice<'static, NativeEndian>;

/// A function's entry in `.eh_frame`.
struct Description {
    section: EhFrame<Bytes>,
    bases: BaseAddresses,
    entry: FrameDescriptionEntry<Bytes>,
}

impl Description {
    /// libgcc has a function for this, but calls `malloc` under the lock that it takes there.
    fn of(address: usize) -> Option<Self> {
        let (entry, start) = image::with_containing(address, |image| {
            let index = image.unwind_index()?;
            let bases = BaseAddresses::default().set_eh_frame_hdr(index.as_ptr().addr() as u64);
            let index = EhFrameHdr::new(index, NativeEndian).parse(&bases, 8).ok()?;
            let start = index.eh_frame_ptr().direct().ok()? as usize;
            Some((
                index.table()?.lookup(address as u64, &bases).ok()?.direct().ok()? as usize,
                start,
            ))
        })?;
        // SAFETY: an entry begins with its length, and lies in the section, which stays mapped while
        // its code runs.
        let bytes = unsafe {
            let length = std::ptr::with_exposed_provenance::<u32>(entry).read_unaligned() as usize;
            std::slice::from_raw_parts(
                std::ptr::with_exposed_provenance(start),
                entry + 4 + length - start,
            )
        };
        let mut section = EhFrame::new(bytes, NativeEndian);
        section.set_vendor(VENDOR);
        let bases = BaseAddresses::default().set_eh_frame(start as u64);
        let offset = EhFrameOffset(entry - start);
        let entry = section.fde_from_offset(&bases, offset, EhFrame::cie_from_offset).ok()?;
        entry.contains(address as u64).then_some(Self { section, bases, entry })
    }

    fn step_at(&self, address: usize) -> Option<u64> {
        let Self { section, bases, entry } = self;
        if entry.is_signal_trampoline() {
            return Some(Rule::UNUSUAL | Rule::SIGNAL);
        }
        let mut context = UnwindContext::<_, SmallRows>::new_in();
        let row =
            entry.unwind_info_for_address(section, bases, &mut context, address as u64).ok()?;

        let depth =
            |offset: i64| u16::try_from(-offset).ok().filter(|&depth| depth >= 8).map(u64::from);
        let return_address = match row.register(entry.cie().return_address_register())? {
            RegisterRule::Offset(offset) => depth(offset)?,
            RegisterRule::Undefined => return Some(Rule::OUTERMOST),
            _ => return None,
        };
        let frame_pointer = match row.register(FRAME_POINTER) {
            Some(RegisterRule::Offset(offset)) => depth(offset)?,
            None | Some(RegisterRule::SameValue | RegisterRule::Undefined) => 0,
            _ => return None,
        };
        let (base, size) = match *row.cfa() {
            CfaRule::RegisterAndOffset { register: STACK_POINTER, offset } => (0, offset),
            CfaRule::RegisterAndOffset { register: FRAME_POINTER, offset } => {
                (Rule::FROM_FRAME_POINTER, offset)
            }
            _ => return None,
        };
        let size = u64::try_from(size).ok().filter(|&size| size < 1 << 24)?;
        let is_whole = base != 0 || size >= return_address.max(frame_pointer);
        is_whole.then_some(size << 40 | base | return_address << 16 | frame_pointer)
    }
}
