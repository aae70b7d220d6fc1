//! Reads a function's language-specific data area: its entry in `.gcc_except_table`.

use super::unwinder::Frame;
use crate::sys::report::fatal;

/// A `DW_EH_PE_*` byte: a number format, what the number is relative to, and an indirection bit.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Encoding(u8);

impl Encoding {
    const OMITTED: Self = Self(0xff);
    const FORMAT: u8 = 0x0f;
    const ULEB128: u8 = 0x01;
    const SLEB128: u8 = 0x09;
    const SIGNED: u8 = 0x08;
    const BASE: u8 = 0x70;
    const ABSOLUTE: u8 = 0x00;
    const PC_RELATIVE: u8 = 0x10;
    const INDIRECT: u8 = 0x80;

    fn fixed_size(self) -> usize {
        match self.0 & Self::FORMAT & !Self::SIGNED {
            2 => 2,
            3 => 4,
            0 | 4 => 8,
            _ => self.refuse(),
        }
    }

    fn refuse(self) -> ! {
        fatal!(
            "an exception table uses the pointer encoding {:#04x}, which is not supported",
            self.0
        )
    }
}

/// A position in a table that a compiler wrote, which is trusted to hold whatever is read next.
#[derive(Clone, Copy)]
struct Reader(*const u8);

impl Reader {
    #[inline(always)]
    fn byte(&mut self) -> u8 {
        // SAFETY: the type's promise.
        let byte = unsafe { self.0.read() };
        *self = self.moved_by(1);
        byte
    }

    fn moved_by(self, distance: isize) -> Self {
        Self(self.0.wrapping_offset(distance))
    }

    /// Returns the number and how many bits it was written in.
    #[inline(always)]
    fn leb128(&mut self) -> (usize, u32) {
        let first = self.byte();
        if first < 0x80 {
            return (first.into(), 7);
        }
        let (mut value, mut bits) = (usize::from(first & 0x7f), 7);
        loop {
            let byte = self.byte();
            value |= usize::from(byte & 0x7f).unbounded_shl(bits);
            bits += 7;
            if byte < 0x80 {
                return (value, bits);
            }
        }
    }

    #[inline(always)]
    fn unsigned(&mut self) -> usize {
        self.leb128().0
    }

    #[inline(always)]
    fn signed(&mut self) -> isize {
        let (value, bits) = self.leb128();
        sign_extended(value, bits)
    }

    /// Reads a distance, and returns the position that far past it.
    #[inline(always)]
    fn forward_reference(&mut self) -> Self {
        let distance = self.unsigned();
        self.moved_by(distance as isize)
    }

    #[inline(always)]
    fn number(&mut self, encoding: Encoding) -> usize {
        match encoding.0 & Encoding::FORMAT {
            Encoding::ULEB128 => self.unsigned(),
            Encoding::SLEB128 => self.signed() as usize,
            _ => self.fixed(encoding),
        }
    }

    fn fixed(&mut self, encoding: Encoding) -> usize {
        let size = encoding.fixed_size();
        // SAFETY: the type's promise.
        let value = unsafe {
            match size {
                2 => self.0.cast::<u16>().read_unaligned().into(),
                4 => self.0.cast::<u32>().read_unaligned() as usize,
                _ => self.0.cast::<usize>().read_unaligned(),
            }
        };
        *self = self.moved_by(size as isize);
        let is_signed = encoding.0 & Encoding::SIGNED != 0;
        if is_signed { sign_extended(value, size as u32 * 8) as usize } else { value }
    }

    fn pointer(&mut self, encoding: Encoding) -> *const u8 {
        let base = match encoding.0 & Encoding::BASE {
            Encoding::ABSOLUTE => 0,
            Encoding::PC_RELATIVE => self.0.addr(),
            _ => encoding.refuse(),
        };
        let offset = self.number(encoding);
        if offset == 0 {
            return std::ptr::null();
        }
        let pointer: *const u8 = std::ptr::with_exposed_provenance(base.wrapping_add(offset));
        if encoding.0 & Encoding::INDIRECT == 0 {
            return pointer;
        }
        // SAFETY: an indirect entry gives the address of a pointer in the same image.
        unsafe { pointer.cast::<*const u8>().read() }
    }
}

fn sign_extended(value: usize, bits: u32) -> isize {
    let unused = usize::BITS.saturating_sub(bits);
    (value << unused) as isize >> unused
}

/// One thing that a landing pad is prepared to do.
pub enum Clause {
    Cleanup,
    /// `type_entry` says what it catches, in the language's own terms; null catches everything.
    Catch {
        selector: isize,
        type_entry: *const u8,
    },
    /// A C++ exception specification.
    Filter,
}

/// Where a frame continues if its current call throws. It yields its clauses, innermost first.
pub struct CallSite {
    pub landing_pad: usize,
    next: Next,
    types_end: Reader,
    type_encoding: Encoding,
}

enum Next {
    OnlyCleanup,
    Record(Reader),
    End,
}

impl CallSite {
    /// Absent if the frame has nothing to run.
    pub fn of(frame: Frame) -> Option<Self> {
        let table = frame.language_data();
        if table.is_null() {
            return None;
        }
        Self::find(Reader(table), frame.function_start(), frame.call_address())
    }

    fn find(mut reader: Reader, function: usize, call: usize) -> Option<Self> {
        let pads_start = match Encoding(reader.byte()) {
            Encoding::OMITTED => function,
            encoding => reader.pointer(encoding).addr(),
        };
        let type_encoding = Encoding(reader.byte());
        let types_end =
            if type_encoding == Encoding::OMITTED { reader } else { reader.forward_reference() };
        let site_encoding = Encoding(reader.byte());
        let records = reader.forward_reference();
        while reader.0 < records.0 {
            let (start, length) = (reader.number(site_encoding), reader.number(site_encoding));
            let pad = reader.number(site_encoding);
            let next = match reader.unsigned() {
                0 => Next::OnlyCleanup,
                record => Next::Record(records.moved_by(record as isize - 1)),
            };
            if (start..start + length).contains(&(call - function)) {
                let landing_pad = pads_start + pad;
                return (pad != 0).then_some(Self { landing_pad, next, types_end, type_encoding });
            }
        }
        None
    }

    fn type_entry(&self, selector: isize) -> *const u8 {
        let size = self.type_encoding.fixed_size() as isize;
        self.types_end.moved_by(-selector * size).pointer(self.type_encoding)
    }
}

impl Iterator for CallSite {
    type Item = Clause;

    #[inline(always)]
    fn next(&mut self) -> Option<Clause> {
        let mut record = match std::mem::replace(&mut self.next, Next::End) {
            Next::OnlyCleanup => return Some(Clause::Cleanup),
            Next::Record(record) => record,
            Next::End => return None,
        };
        let selector = record.signed();
        let link = record;
        let distance = record.signed();
        if distance != 0 {
            self.next = Next::Record(link.moved_by(distance));
        }
        Some(match selector {
            0 => Clause::Cleanup,
            1.. => Clause::Catch { selector, type_entry: self.type_entry(selector) },
            _ => Clause::Filter,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_in_every_format() {
        let cases: [(u8, &[u8], isize); 7] = [
            (0x01, &[0xe5, 0x8e, 0x26], 624_485),
            (0x09, &[0xc0, 0xbb, 0x78], -123_456),
            (0x02, &[0xfe, 0xff], 0xfffe),
            (0x0a, &[0xfe, 0xff], -2),
            (0x03, &[1, 0, 0, 0x80], 0x8000_0001),
            (0x0b, &[0xfc, 0xff, 0xff, 0xff], -4),
            (0x0c, &[0xff; 8], -1),
        ];
        for (encoding, bytes, expected) in cases {
            let mut reader = Reader(bytes.as_ptr());
            assert_eq!(reader.number(Encoding(encoding)) as isize, expected);
            assert_eq!(reader.0, bytes.as_ptr_range().end);
        }
    }

    #[test]
    fn a_call_finds_its_own_landing_pad_and_clauses() {
        #[rustfmt::skip]
        let table = [
            0xff, 0x03, 22, 0x01, 12,
            0, 8, 0, 0,   8, 8, 40, 0,   16, 8, 50, 3,
            0, 0,   1, 0x7d,
            0x34, 0x12, 0, 0,
        ];
        let at = |offset: usize| CallSite::find(Reader(table.as_ptr()), 1000, 1000 + offset);
        assert!(at(7).is_none() && at(24).is_none());
        assert_eq!((at(15).unwrap().landing_pad, at(16).unwrap().landing_pad), (1040, 1050));
        assert!(matches!(at(8).unwrap().collect::<Vec<_>>()[..], [Clause::Cleanup]));
        assert!(matches!(
            at(23).unwrap().collect::<Vec<_>>()[..],
            [Clause::Catch { selector: 1, type_entry }, Clause::Cleanup] if type_entry.addr() == 0x1234
        ));
    }
}
