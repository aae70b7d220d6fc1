//! One image: its segments, its symbols, and the slots through which it calls others.

use crate::sys::pages;
use elf::abi;
use elf::dynamic::DynamicTable;
use elf::endian::NativeEndian;
use elf::file::Class::ELF64;
use elf::hash::{GnuHashTable, SysVHashTable};
use elf::relocation::{Rela, RelaIterator};
use elf::string_table::StringTable;
use elf::symbol::{Symbol, SymbolTable};
use libc::{Elf64_Phdr, Elf64_Rela, Elf64_Sym};
use std::ffi::CStr;
use std::mem::offset_of;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The relocations that leave a function's address in the global offset table. The two CPUs'
/// numbers do not overlap among the relocations that a dynamic linker accepts.
const TABLE_RELOCATIONS: [u32; 4] = [
    abi::R_X86_64_JUMP_SLOT,
    abi::R_X86_64_GLOB_DAT,
    abi::R_AARCH64_JUMP_SLOT,
    abi::R_AARCH64_GLOB_DAT,
];

/// Those that leave it in the image's own data.
const DATA_RELOCATIONS: [u32; 2] = [abi::R_X86_64_64, abi::R_AARCH64_ABS64];

/// Those by which code reaches a variable that any image may define.
const VARIABLE_RELOCATIONS: [u32; 4] =
    [abi::R_X86_64_GLOB_DAT, abi::R_X86_64_COPY, abi::R_AARCH64_GLOB_DAT, abi::R_AARCH64_COPY];

/// An image that the dynamic linker keeps mapped for `'a`.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    /// Empty for the executable.
    pub path: &'a CStr,
    /// What is added to an address in the file to give the one in memory.
    pub bias: usize,
    pub(super) headers: &'a [Elf64_Phdr],
    /// How many images the process has loaded so far, closed ones included.
    pub(super) process_loads: usize,
    /// Where the calling thread has its thread-local variables, or zero.
    pub(super) thread_storage: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Rebinding {
    Done,
    /// The image never calls the function, or calls it directly.
    NoSlot,
    /// A slot cannot be made writable.
    Refused,
}

/// The program itself. It takes no lock, so the child of a `fork` may always ask.
pub fn executable() -> Image<'static> {
    // SAFETY: the kernel, or the dynamic linker if that was run by name, says where the program's
    // headers are mapped.
    let headers: &[Elf64_Phdr] = unsafe {
        let first = with_exposed_provenance(libc::getauxval(libc::AT_PHDR) as usize);
        std::slice::from_raw_parts(first, libc::getauxval(libc::AT_PHNUM) as usize)
    };
    let own = headers.iter().find(|header| header.p_type == abi::PT_PHDR);
    let bias = own.map_or(0, |own| headers.as_ptr().addr().wrapping_sub(own.p_vaddr as usize));
    Image { path: c"", bias, headers, process_loads: 0, thread_storage: 0 }
}

impl<'a> Image<'a> {
    pub fn contains(&self, address: usize) -> bool {
        self.segment_at(address).is_some()
    }

    pub fn segments(&self) -> impl Iterator<Item = Range<usize>> {
        self.ranges(abi::PT_LOAD).map(|(_, range)| range)
    }

    /// The segments that have a flag such as `PF_W`.
    pub fn segments_with(&self, flag: u32) -> impl Iterator<Item = Range<usize>> {
        self.ranges(abi::PT_LOAD).filter(move |(it, _)| it.p_flags & flag != 0).map(|(_, it)| it)
    }

    /// From the start of its first segment to the end of its last.
    pub fn extent(&self) -> Range<usize> {
        self.segments().reduce(|first, last| first.start..last.end).unwrap_or_default()
    }

    /// The calling thread's copy of its thread-local variables, if that has been made.
    pub fn thread_storage(&self) -> Range<usize> {
        let size = self.ranges(abi::PT_TLS).next().map_or(0, |(_, range)| range.len());
        if self.thread_storage == 0 {
            0..0
        } else {
            self.thread_storage..self.thread_storage + size
        }
    }

    /// Its `.eh_frame_hdr` section.
    pub fn unwind_index(&self) -> Option<&'a [u8]> {
        self.ranges(abi::PT_GNU_EH_FRAME).next().map(|(_, range)| self.bytes(range))
    }

    /// Whether it was linked without `-z nodelete`.
    pub fn can_be_closed(&self) -> bool {
        self.dynamic_entry(abi::DT_FLAGS_1).unwrap_or(0) & abi::DF_1_NODELETE as usize == 0
    }

    /// The segments that are never writable.
    pub fn constant_segments(&self) -> impl Iterator<Item = Range<usize>> {
        let segments = self.ranges(abi::PT_LOAD);
        segments.filter(|(header, _)| header.p_flags & abi::PF_W == 0).map(|(_, range)| range)
    }

    /// Whether it was linked against the library with this soname.
    pub fn needs(&self, soname: &str) -> bool {
        let Some(names) = self.table(abi::DT_STRTAB).map(StringTable::new) else { return false };
        self.dynamic_entries(abi::DT_NEEDED).any(|at| names.get(at).is_ok_and(|it| it == soname))
    }

    /// Whether it imports or exports the symbol.
    pub fn mentions(&self, name: &str) -> bool {
        self.symbol_index(name).is_some()
    }

    /// The address of a symbol that the image itself defines and exports.
    pub fn definition(&self, name: &str) -> Option<usize> {
        self.defined_symbol(name).map(|(_, symbol)| self.address_of(&symbol))
    }

    /// The same for a function, unless that is chosen at run time by a resolver.
    #[cfg(feature = "checked")]
    pub fn function(&self, name: &str) -> Option<usize> {
        let (_, symbol) = self.defined_symbol(name)?;
        (symbol.st_symtype() == abi::STT_FUNC).then(|| self.address_of(&symbol))
    }

    /// Where a relocated image keeps a variable that it exports. That is in the executable, if the
    /// linker gave that a copy.
    pub fn variable(&self, name: &str) -> Option<usize> {
        let (index, _) = self.defined_symbol(name)?;
        let is_slot =
            |it: &Rela| it.r_sym as usize == index && TABLE_RELOCATIONS.contains(&it.r_type);
        let Some(slot) = self.relocations().find(is_slot) else { return self.definition(name) };
        let slot = self.bias.wrapping_add(slot.r_offset as usize);
        // SAFETY: the dynamic linker has left an address in that word of the image.
        Some(unsafe { *with_exposed_provenance::<usize>(slot) })
    }

    /// The rest of each name that begins with `prefix`, among the variables which the image's code
    /// reaches through the dynamic linker.
    pub fn linked_variables(&self, prefix: &[u8]) -> impl Iterator<Item = &'a [u8]> {
        let tables = self.symbols();
        let uses = self.relocations().filter(|it| VARIABLE_RELOCATIONS.contains(&it.r_type));
        uses.filter_map(move |relocation| {
            let (symbols, names) = tables.as_ref()?;
            let symbol = symbols.get(relocation.r_sym as usize).ok()?;
            names.get_raw(symbol.st_name as usize).ok()?.strip_prefix(prefix)
        })
    }

    /// Makes later look-ups that find one of the image's functions yield its replacement. False if
    /// they still yield the originals.
    ///
    /// # Safety
    /// As for `rebind`.
    pub unsafe fn redefine(&self, replacements: &[(&str, *const ())]) -> bool {
        let Some(table) = self.table(abi::DT_SYMTAB) else { return true };
        let mut words = Vec::new();
        for (name, replacement) in replacements {
            let Some((index, symbol)) = self.defined_symbol(name) else { continue };
            let offset = index * size_of::<Elf64_Sym>();
            let entry = table.as_ptr().expose_provenance() + offset;
            // The dynamic linker would call the replacement as a resolver.
            if symbol.st_symtype() == abi::STT_GNU_IFUNC
                && let Some(mut head) = table[offset..].first_chunk().copied()
            {
                head[offset_of!(Elf64_Sym, st_info)] = symbol.st_bind() << 4 | abi::STT_FUNC;
                words.push((entry, usize::from_ne_bytes(head)));
            }
            let unbiased = replacement.expose_provenance().wrapping_sub(self.bias);
            words.push((entry + offset_of!(Elf64_Sym, st_value), unbiased));
        }
        let slots = || words.iter().map(|&(slot, _)| slot);
        let (Some(first), Some(last)) = (slots().min(), slots().max()) else { return true };
        // SAFETY: the dynamic linker adds the bias back, and so arrives at each replacement. Relaxed: a
        // look-up needs nothing but the word.
        let store =
            || words.iter().for_each(|&(slot, it)| unsafe { word_at(slot) }.store(it, Relaxed));
        if self.while_writable(first, last, store) {
            return true;
        }
        // GNU ld puts the table in the segment of the code on aarch64. The kernel writes there as it
        // does for a debugger, with no page made writable.
        std::fs::File::options().write(true).open("/proc/self/mem").is_ok_and(|memory| {
            words
                .iter()
                .all(|&(slot, it)| memory.write_all_at(&it.to_ne_bytes(), slot as u64).is_ok())
        })
    }

    fn address_of(&self, symbol: &Symbol) -> usize {
        self.bias.wrapping_add(symbol.st_value as usize)
    }

    fn defined_symbol(&self, name: &str) -> Option<(usize, Symbol)> {
        self.hashed_symbol(name).filter(|(_, symbol)| !symbol.is_undefined())
    }

    /// The index by which the image's relocations refer to `name`.
    fn symbol_index(&self, name: &str) -> Option<usize> {
        self.hashed_symbol(name).map(|(index, _)| index).or_else(|| {
            // A GNU hash table leaves out the imports, which come first in the symbol table.
            let hash =
                GnuHashTable::new(NativeEndian, ELF64, self.table(abi::DT_GNU_HASH)?).ok()?;
            let (symbols, names) = self.symbols()?;
            let unhashed = match hash.hdr.table_start_idx {
                // GNU ld says 1 if nothing is exported, however many imports there are.
                1 => self.relocations().map(|it| it.r_sym).max()? + 1,
                count => count,
            };
            symbols.iter().take(unhashed as usize).position(|symbol| {
                names.get_raw(symbol.st_name as _).is_ok_and(|found| found == name.as_bytes())
            })
        })
    }

    fn hashed_symbol(&self, name: &str) -> Option<(usize, Symbol)> {
        let (name, (symbols, names)) = (name.as_bytes(), self.symbols()?);
        let found = match self.table(abi::DT_GNU_HASH) {
            Some(hash) => {
                GnuHashTable::new(NativeEndian, ELF64, hash).ok()?.find(name, &symbols, &names)
            }
            None => SysVHashTable::new(NativeEndian, ELF64, self.table(abi::DT_HASH)?)
                .ok()?
                .find(name, &symbols, &names),
        };
        found.ok()?
    }

    /// Sends the image's calls of the function `name` to `replacement`. A variable that began as
    /// that function follows only if it holds `original`, since the program may have changed it.
    ///
    /// # Safety
    /// `replacement` must be code with the signature and the contract of that function.
    pub unsafe fn rebind(
        &self,
        name: &str,
        original: Option<usize>,
        replacement: *const (),
    ) -> Rebinding {
        let Some(index) = self.symbol_index(name) else { return Rebinding::NoSlot };
        let replacement = replacement.expose_provenance();
        let mut outcome = Rebinding::NoSlot;
        for relocation in
            self.relocations().filter(|it| it.r_sym as usize == index && it.r_addend == 0)
        {
            let is_data = DATA_RELOCATIONS.contains(&relocation.r_type);
            if !is_data && !TABLE_RELOCATIONS.contains(&relocation.r_type) {
                continue;
            }
            let slot = self.bias.wrapping_add(relocation.r_offset as usize);
            let is_variable = is_data && !self.is_read_only(slot);
            // Relaxed: a thread that calls through the slot needs nothing but the address.
            let change = |word: &AtomicUsize| match original {
                _ if !is_variable => word.store(replacement, Relaxed),
                Some(original) => {
                    _ = word.compare_exchange(original, replacement, Relaxed, Relaxed)
                }
                None => {}
            };
            // SAFETY: the slot holds that function, which the caller's can stand in for.
            if !self.while_writable(slot, slot, || change(unsafe { word_at(slot) })) {
                return Rebinding::Refused;
            }
            outcome = Rebinding::Done;
        }
        outcome
    }

    /// At least those that name a symbol.
    fn relocations(&self) -> impl Iterator<Item = Rela> {
        // Most name none, and the linker puts those first.
        let relative = self.dynamic_entry(abi::DT_RELACOUNT).unwrap_or(0) * size_of::<Elf64_Rela>();
        [(abi::DT_RELA, relative, abi::DT_RELASZ), (abi::DT_JMPREL, 0, abi::DT_PLTRELSZ)]
            .into_iter()
            .filter_map(|(table, start, size)| {
                self.table(table)?.get(start..self.dynamic_entry(size)?)
            })
            .flat_map(|table| RelaIterator::new(NativeEndian, ELF64, table))
    }

    /// Runs `action` while the words from `first` to `last`, of one table, can be written. False if they cannot.
    fn while_writable(&self, first: usize, last: usize, action: impl FnOnce()) -> bool {
        let Some(segment) = self.segment_at(first) else { return false };
        if segment.p_flags & abi::PF_X != 0 || !first.is_multiple_of(align_of::<usize>()) {
            return false;
        }
        let is_read_only = self.is_read_only(first);
        let protect = |protection| {
            let start = with_exposed_provenance_mut(page_of(first));
            let size = page_of(last) - page_of(first) + pages::size();
            // SAFETY: the pages hold only data, and stay readable.
            !is_read_only || unsafe { libc::mprotect(start, size, protection) } == 0
        };
        if !protect(libc::PROT_READ | libc::PROT_WRITE) {
            return false;
        }
        action();
        protect(libc::PROT_READ);
        true
    }

    fn is_read_only(&self, address: usize) -> bool {
        // glibc rounds both ends of the range down, and leaves the rest writable.
        self.segment_at(address).is_some_and(|segment| segment.p_flags & abi::PF_W == 0)
            || self
                .ranges(abi::PT_GNU_RELRO)
                .any(|(_, range)| (page_of(range.start)..page_of(range.end)).contains(&address))
    }

    fn ranges(&self, kind: u32) -> impl Iterator<Item = (&'a Elf64_Phdr, Range<usize>)> {
        let bias = self.bias;
        self.headers.iter().filter(move |header| header.p_type == kind).map(move |header| {
            let start = bias.wrapping_add(header.p_vaddr as usize);
            (header, start..start + header.p_memsz as usize)
        })
    }

    fn segment_at(&self, address: usize) -> Option<&'a Elf64_Phdr> {
        self.ranges(abi::PT_LOAD).find(|(_, range)| range.contains(&address)).map(|found| found.0)
    }

    fn bytes(&self, range: Range<usize>) -> &'a [u8] {
        // SAFETY: callers pass part of a mapped segment, and read only the dynamic linker's tables
        // in it, which are changed only when no such slice is in use.
        unsafe { std::slice::from_raw_parts(with_exposed_provenance(range.start), range.len()) }
    }

    fn dynamic_entries(&self, tag: i64) -> impl Iterator<Item = usize> {
        let bytes = self.ranges(abi::PT_DYNAMIC).next().map(|(_, range)| self.bytes(range));
        let entries = DynamicTable::new(NativeEndian, ELF64, bytes.unwrap_or_default()).into_iter();
        let entries = entries.take_while(|it| it.d_tag != abi::DT_NULL);
        entries.filter(move |it| it.d_tag == tag).map(|it| it.d_val() as usize)
    }

    fn dynamic_entry(&self, tag: i64) -> Option<usize> {
        self.dynamic_entries(tag).next()
    }

    /// The bytes from the start of a table to the end of its segment, since not all state a size.
    fn table(&self, tag: i64) -> Option<&'a [u8]> {
        // glibc adds the bias to these entries, except in a read-only dynamic section.
        let entry = self.dynamic_entry(tag)?;
        let start = if self.contains(entry) { entry } else { self.bias.wrapping_add(entry) };
        let (_, segment) = self.ranges(abi::PT_LOAD).find(|(_, range)| range.contains(&start))?;
        Some(self.bytes(start..segment.end))
    }

    fn symbols(&self) -> Option<(SymbolTable<'a, NativeEndian>, StringTable<'a>)> {
        let symbols = SymbolTable::new(NativeEndian, ELF64, self.table(abi::DT_SYMTAB)?);
        Some((symbols, StringTable::new(self.table(abi::DT_STRTAB)?)))
    }
}

/// # Safety
/// The word must be aligned and writable, and whoever reads it must be able to use what is stored.
unsafe fn word_at<'a>(slot: usize) -> &'a AtomicUsize {
    // SAFETY: the caller's promise.
    unsafe { AtomicUsize::from_ptr(with_exposed_provenance_mut(slot)) }
}

fn page_of(address: usize) -> usize {
    address & !(pages::size() - 1)
}
