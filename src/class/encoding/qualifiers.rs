//! The letters that may stand before a type.

use super::Cursor;

#[derive(Clone, Copy, Default)]
pub struct Qualifiers {
    /// The `_F_*` bits of `encoding.h`.
    pub flags: u32,
    pub is_atomic: bool,
}

impl Qualifiers {
    #[inline(always)]
    pub fn take(text: &mut Cursor) -> Self {
        let mut found = Self::default();
        loop {
            match text.peek() {
                b'r' | b'n' => found.flags |= 0x01,
                b'o' => found.flags |= 0x02,
                b'N' => found.flags |= 0x03,
                b'O' => found.flags |= 0x04,
                b'R' => found.flags |= 0x08,
                b'V' => found.flags |= 0x10,
                b'|' => found.flags |= 0x20,
                b'A' => found.is_atomic = true,
                _ => return found,
            }
            text.take();
        }
    }
}
