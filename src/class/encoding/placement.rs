//! C's rules for sizes, alignments and the places of members.

/// The largest object that C allows.
const MAX_SIZE: usize = isize::MAX as usize;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct BitField {
    /// From the start of the record. NeXT's form leaves it out.
    pub position: Option<usize>,
    pub width: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Shape {
    pub size: usize,
    /// A power of two.
    pub alignment: usize,
    /// False if a part is one that clang does not encode, which makes the size meaningless.
    pub is_known: bool,
    pub bit_field: Option<BitField>,
}

impl Shape {
    /// Of `void`, a function, and a record whose members are not given.
    pub const EMPTY: Self = Self::new(0, 1);
    pub const UNKNOWN: Self = Self { is_known: false, ..Self::EMPTY };
    pub const POINTER: Self = Self::new(8, 8);

    pub const fn new(size: usize, alignment: usize) -> Self {
        Self { size, alignment, is_known: true, bit_field: None }
    }

    pub const fn of_integer(code: u8) -> Option<Self> {
        let size = match code {
            b'c' | b'C' | b'B' => 1,
            b's' | b'S' => 2,
            b'i' | b'I' => 4,
            b'l' | b'L' | b'q' | b'Q' => 8,
            b't' | b'T' => 16,
            _ => return None,
        };
        Some(Self::new(size, size))
    }

    pub const fn of_number(code: u8) -> Option<Self> {
        match code {
            b'f' => Some(Self::new(4, 4)),
            b'd' => Some(Self::new(8, 8)),
            b'D' => Some(Self::new(16, 16)),
            b' ' => Some(Self::UNKNOWN),
            _ => Self::of_integer(code),
        }
    }

    pub fn of_bit_field(field: BitField, storage: Self) -> Self {
        // Only on aarch64 does a field of no width align its record.
        let aligns = field.width > 0 || cfg!(target_arch = "aarch64");
        let alignment = if aligns { storage.alignment } else { 1 };
        Self { bit_field: Some(field), ..Self::new(field.width.div_ceil(8), alignment) }
    }

    pub fn of_vector(size: usize, alignment: usize) -> Option<Self> {
        (size.max(alignment) <= MAX_SIZE).then_some(Self::new(size, alignment))
    }

    pub fn repeated(self, count: usize) -> Option<Self> {
        let size = self.size.checked_mul(count).filter(|&size| size <= MAX_SIZE)?;
        Some(Self { size, bit_field: None, ..self })
    }

    /// clang widens an atomic type of up to 16 bytes to a power of two, and aligns it to that.
    pub fn atomic(self) -> Self {
        if !(1..=16).contains(&self.size) || self.bit_field.is_some() {
            return self;
        }
        let size = self.size.next_power_of_two();
        Self { size, alignment: size, ..self }
    }
}

/// A structure or union that is being laid out.
#[derive(Clone, Copy)]
pub struct Record {
    is_union: bool,
    bits: u128,
    alignment: usize,
    is_known: bool,
}

impl Record {
    pub fn new(is_union: bool) -> Self {
        Self { is_union, bits: 0, alignment: 1, is_known: true }
    }

    pub fn continue_from(&mut self, bit: u128) {
        self.bits = bit;
    }

    /// Adds a member, and returns the bit at which it starts.
    #[inline(always)]
    pub fn place(&mut self, member: Shape) -> u128 {
        let free = if self.is_union { 0 } else { self.bits };
        let unit = member.alignment as u128 * 8;
        let (start, length) = match member.bit_field {
            None => (align_up(free, unit), member.size as u128 * 8),
            Some(BitField { width, .. }) if self.is_union => (0, width as u128),
            // A C++ base class's members are listed in line, with positions from its own start.
            Some(BitField { position: Some(position), width }) => {
                (free.max(position as u128), width as u128)
            }
            Some(BitField { position: None, width: 0 }) => (align_up(free, u32::BITS.into()), 0),
            Some(BitField { position: None, width }) => {
                let straddles = free % unit + width as u128 > unit;
                (if straddles { align_up(free, unit) } else { free }, width as u128)
            }
        };
        self.bits = self.bits.max(start + length);
        self.alignment = self.alignment.max(member.alignment);
        self.is_known &= member.is_known;
        start
    }

    /// Absent if the record is too large.
    pub fn shape(self) -> Option<Shape> {
        let size = align_up(self.bits, self.alignment as u128 * 8) / 8;
        let size = usize::try_from(size).ok().filter(|&size| size <= MAX_SIZE)?;
        Some(Shape { is_known: self.is_known, ..Shape::new(size, self.alignment) })
    }
}

fn align_up(bit: u128, power_of_two: u128) -> u128 {
    (bit + power_of_two - 1) & !(power_of_two - 1)
}
