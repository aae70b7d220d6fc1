//! Reading the members of a JSON object one by one. Nearly all of a snapshot is flat arrays of
//! numbers, which are read here much faster than `serde_json` reads a stream.

use super::read::ReadError;
use serde_core::de::{DeserializeOwned, IgnoredAny};
use serde_json::error::Category;
use std::io::{BufRead, BufReader, ErrorKind, Read};

pub struct Members<R> {
    input: BufReader<R>,
    has_begun: bool,
}

fn damaged(how: impl Into<String>) -> ReadError {
    ReadError::Damaged(how.into())
}

impl<R: Read> Members<R> {
    pub fn new(file: R) -> Self {
        Self { input: BufReader::with_capacity(1 << 16, file), has_begun: false }
    }

    /// Takes bytes until `take` refuses one, which it returns. Absent at the end of the file.
    fn take_while(&mut self, mut take: impl FnMut(u8) -> bool) -> Result<Option<u8>, ReadError> {
        loop {
            let bytes = match self.input.fill_buf() {
                Ok([]) => return Ok(None),
                Ok(bytes) => bytes,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => return Err(ReadError::Io(error)),
            };
            let taken = bytes.iter().position(|&byte| !take(byte)).unwrap_or(bytes.len());
            let refused = bytes.get(taken).copied();
            self.input.consume(taken);
            if refused.is_some() {
                return Ok(refused);
            }
        }
    }

    fn peek(&mut self) -> Result<u8, ReadError> {
        self.take_while(|byte| byte.is_ascii_whitespace())?.ok_or(ReadError::Truncated)
    }

    fn expect(&mut self, mark: u8) -> Result<(), ReadError> {
        if self.peek()? != mark {
            return Err(damaged(format!("a `{}` is missing", char::from(mark))));
        }
        self.input.consume(1);
        Ok(())
    }

    /// Absent after the last member, which must also end the file.
    pub fn key(&mut self) -> Result<Option<String>, ReadError> {
        if self.has_begun && self.peek()? == b'}' {
            self.input.consume(1);
            return match self.take_while(|byte| byte.is_ascii_whitespace())? {
                None => Ok(None),
                Some(_) => Err(damaged("something follows its end")),
            };
        }
        self.expect(if self.has_begun { b',' } else { b'{' })?;
        self.has_begun = true;
        let key = self.value()?;
        self.expect(b':').map(|()| Some(key))
    }

    /// For anything but a number, since `serde_json` takes a byte beyond the end of that.
    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T, ReadError> {
        let mut json = serde_json::Deserializer::from_reader(&mut self.input);
        T::deserialize(&mut json).map_err(|error| match error.classify() {
            Category::Io => ReadError::Io(error.into()),
            Category::Eof => ReadError::Truncated,
            _ => damaged(format!("{error} of a member")),
        })
    }

    pub fn skip_value(&mut self) -> Result<(), ReadError> {
        match self.peek()? {
            b'-' | b'0'..=b'9' => {
                self.take_while(|byte| b"0123456789+-.eE".contains(&byte)).map(drop)
            }
            _ => self.value::<IgnoredAny>().map(drop),
        }
    }

    /// Passes each row of a flat array to `take`, which returns `None` for one that makes no sense.
    pub fn rows<const WIDTH: usize>(
        &mut self,
        key: &str,
        mut take: impl FnMut([u64; WIDTH]) -> Option<()>,
    ) -> Result<(), ReadError> {
        self.expect(b'[')?;
        let (mut row, mut column, mut count) = ([0; WIDTH], 0, 0);
        // The number so far, whether it has begun, and whether a space has ended it.
        let (mut number, mut has_digits, mut has_ended) = (0u64, false, false);
        let mut fault = None;
        self.take_while(|byte| {
            match byte {
                b'0'..=b'9' if !has_ended => {
                    match number.checked_mul(10).and_then(|it| it.checked_add((byte - b'0').into()))
                    {
                        Some(longer) => (number, has_digits) = (longer, true),
                        None => fault = Some("a number is too large"),
                    }
                }
                b',' | b']' if has_digits => {
                    (row[column], column) = (number, column + 1);
                    (number, has_digits, has_ended) = (0, false, false);
                    if column == WIDTH {
                        match take(row) {
                            Some(()) => (column, count) = (0, count + 1),
                            None => fault = Some("a number is out of range"),
                        }
                    } else if byte == b']' {
                        fault = Some("a number is missing");
                    }
                }
                b']' if (column, count) == (0, 0) => {}
                _ if byte.is_ascii_whitespace() => has_ended = has_digits,
                _ => fault = Some("something is no number"),
            }
            fault.is_none() && byte != b']'
        })?;
        match fault {
            Some(fault) => Err(damaged(format!("{fault} in row {} of \"{key}\"", count + 1))),
            None => self.expect(b']'),
        }
    }
}
