//! Reading a flat JSON array of numbers a row at a time.

use serde_core::de::{DeserializeSeed, Deserializer, Error, SeqAccess, Visitor};
use std::fmt;

/// Passes each row to a function, which returns `None` for one that makes no sense.
pub struct Rows<Take, const WIDTH: usize>(pub Take);

impl<'de, Take: FnMut([u64; WIDTH]) -> Option<()>, const WIDTH: usize> Visitor<'de>
    for Rows<Take, WIDTH>
{
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an array of numbers")
    }

    fn visit_seq<Numbers: SeqAccess<'de>>(
        mut self,
        mut numbers: Numbers,
    ) -> Result<(), Numbers::Error> {
        let (mut row, mut column) = ([0; WIDTH], 0);
        let mut next = numbers.next_element()?;
        while let Some(number) = next {
            // Read ahead, so that a number that the file's end has cut short is not called wrong.
            next = numbers.next_element()?;
            row[column] = number;
            column = (column + 1) % WIDTH;
            if column == 0 && self.0(row).is_none() {
                return Err(Error::custom("a number is out of range"));
            }
        }
        if column == 0 { Ok(()) } else { Err(Error::custom("a row is incomplete")) }
    }
}

impl<'de, Take: FnMut([u64; WIDTH]) -> Option<()>, const WIDTH: usize> DeserializeSeed<'de>
    for Rows<Take, WIDTH>
{
    type Value = ();

    fn deserialize<Json: Deserializer<'de>>(self, json: Json) -> Result<(), Json::Error> {
        json.deserialize_seq(self)
    }
}
