//! How to step from a return address to its caller: worked out once from `.eh_frame`, then kept
//! in one word.

use super::registers::{FRAME_POINTER, STACK_POINTER, VENDOR};
use super::word_table::{View, WordTable};
use crate::check::process::cpu::{self, WORD};
use crate::check::process::images;
use crate::check::process::thread::Undisturbed;
use crate::sys::image;
use addr2line::gimli::{
    BaseAddresses, CfaRule, EhFrame, EhFrameHdr, EhFrameOffset, EndianSlice, FrameDescriptionEntry,
    NativeEndian, Operation, Register, RegisterRule, UnwindContext, UnwindContextStorage,
    UnwindSection, UnwindTableRow,
};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub static RULES: WordTable<()> = WordTable::new(());

/// From the top: the frame's size (24 bits), the flags (8), then how many words below its top the
/// return address and the frame pointer are saved (16 each). A frame that counts from the stack
/// pointer is large enough to hold both.
#[derive(Clone, Copy)]
pub struct Rule(pub u64);

impl Rule {
    /// There is no caller, or nothing that says where it is.
    pub const OUTERMOST: u64 = 1 << 32;
    /// gcc has realigned its stack. The caller's stack pointer is kept that size below the frame pointer.
    pub const REALIGNED: u64 = 1 << 33;
    /// The frame's size counts from the frame pointer, not the stack pointer.
    pub const FROM_FRAME_POINTER: u64 = 1 << 34;
    pub const IN_RUNTIME: u64 = 1 << 35;
    pub const OWN_CODE: u64 = 1 << 36;
    /// A signal handler returns here.
    pub const SIGNAL: u64 = 1 << 37;
    pub const IN_UNWINDER: u64 = 1 << 38;
    /// The return address is still in its register, so no call is made from here.
    pub const UNSAVED: u64 = 1 << 39;
    /// The frames that a quick step cannot leave.
    pub const UNUSUAL: u64 = Self::REALIGNED | Self::SIGNAL | Self::UNSAVED;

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
        (self.0 as u32 >> 16) as usize * WORD
    }

    /// Zero if the function leaves the frame pointer alone.
    #[inline(always)]
    pub fn frame_pointer_depth(self) -> usize {
        usize::from(self.0 as u16) * WORD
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
        let step = match cpu::leaves_a_handler(return_address) {
            true => Some(Self::SIGNAL),
            false => Description::of(call).and_then(|it| it.step_at(call)),
        };
        // The program's `_start` is in every stack of the main thread, and nobody's own code.
        let place = if step == Some(Self::OUTERMOST) { 0 } else { place_of(call) };
        let rule = step.unwrap_or(Self::OUTERMOST) | place;
        Self(RULES.get_or_insert(return_address as u64, |()| rule))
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

/// The usual rows take 4 KiB each of the program's stack, which may be a signal handler's small one.
struct SmallRows;

impl UnwindContextStorage<usize> for SmallRows {
    type Rules = Vec<(Register, RegisterRule<usize>)>;
    type Stack = Vec<UnwindTableRow<usize, Self>>;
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
        let mut context = UnwindContext::<_, SmallRows>::new_in();
        let row =
            entry.unwind_info_for_address(section, bases, &mut context, address as u64).ok()?;

        let (base, size) = match *row.cfa() {
            CfaRule::RegisterAndOffset { register: STACK_POINTER, offset } => (0, offset),
            CfaRule::RegisterAndOffset { register: FRAME_POINTER, offset } => {
                (Rule::FROM_FRAME_POINTER, offset)
            }
            // Code that switches stacks may have this mark too, but not with an expression.
            CfaRule::Expression(_) if entry.is_signal_trampoline() => return Some(Rule::SIGNAL),
            CfaRule::Expression(expression) => {
                let mut operations =
                    expression.get(section).ok()?.operations(entry.cie().encoding());
                let mut next = || operations.next().ok().flatten();
                match (next()?, next()?, next()) {
                    (
                        Operation::RegisterOffset { register: FRAME_POINTER, offset, .. },
                        Operation::Deref { .. },
                        None,
                    ) => (Rule::REALIGNED, -offset),
                    _ => return None,
                }
            }
            CfaRule::RegisterAndOffset { .. } => return None,
        };
        let size = u64::try_from(size).ok().filter(|&size| size < 1 << 24)?;
        if base == Rule::REALIGNED {
            return Some(size << 40 | base);
        }
        // Zero for a register that has its own value, as it does once an epilogue has popped it.
        let depth = |register| match row.register(register) {
            Some(RegisterRule::Offset(offset)) if base == 0 && -offset > size as i64 => Some(0),
            Some(RegisterRule::Offset(offset)) => {
                u16::try_from(-offset / WORD as i64).ok().filter(|&it| it > 0).map(u64::from)
            }
            None | Some(RegisterRule::SameValue | RegisterRule::Undefined) => Some(0),
            _ => None,
        };
        let link = entry.cie().return_address_register();
        match depth(link)? {
            _ if row.register(link) == Some(RegisterRule::Undefined) => Some(Rule::OUTERMOST),
            0 => (base == 0).then_some(size << 40 | Rule::UNSAVED),
            words => Some(size << 40 | base | words << 16 | depth(FRAME_POINTER)?),
        }
    }
}
