//! The grammar of one type. `docs/introspection.md` lists its forms.

use super::error::{Cause, Malformed};
use super::placement::{BitField, Record, Shape};
use super::{Cursor, Qualifiers};

/// How many pointers, arrays, records and block signatures may enclose a type.
pub const MAX_DEPTH: usize = 256;

type Parsed<'a, T> = Result<T, Malformed<'a>>;

/// One well-formed type, with its qualifiers.
#[derive(Clone, Copy, Debug)]
pub struct Type<'a> {
    pub start: Cursor<'a>,
    pub end: Cursor<'a>,
    shape: Shape,
}

impl<'a> Type<'a> {
    /// Parses the type at the front of `text`, and reads little or nothing beyond it.
    #[inline(always)]
    pub fn parse(text: Cursor<'a>) -> Parsed<'a, Self> {
        let mut end = text;
        match take_letter(&mut end) {
            Some(shape) => Ok(Self { start: text, end, shape }),
            None => Self::parse_any(text),
        }
    }

    #[inline(never)]
    fn parse_any(text: Cursor<'a>) -> Parsed<'a, Self> {
        let mut parser = Parser::new(text);
        let shape = parser.any(Context::Unnamed)?;
        Ok(Self { start: text, end: parser.text, shape })
    }

    /// Where a signature has an offset in place of a type, clang has left out a vector.
    #[inline(always)]
    pub fn parse_in_signature(text: Cursor<'a>) -> Parsed<'a, Self> {
        if text.peek().is_ascii_digit() {
            return Ok(Self { start: text, end: text, shape: Shape::UNKNOWN });
        }
        Self::parse(text)
    }

    pub fn text(self) -> &'a [u8] {
        self.start.until(self.end)
    }

    pub fn size(self) -> Parsed<'a, usize> {
        self.known_shape().map(|shape| shape.size)
    }

    pub fn alignment(self) -> Parsed<'a, usize> {
        self.known_shape().map(|shape| shape.alignment)
    }

    fn known_shape(self) -> Parsed<'a, Shape> {
        let unknown = Malformed { cause: Cause::UnknownSize, at: self.start };
        if self.shape.is_known { Ok(self.shape) } else { Err(unknown) }
    }
}

/// Takes a type that is one letter, as most are.
#[inline(always)]
fn take_letter(text: &mut Cursor) -> Option<Shape> {
    /// Each such type is aligned to its size. Zero stands for any other letter.
    static SIZES: [u8; 256] = {
        let (mut sizes, mut code) = ([0; _], 0);
        while code < sizes.len() {
            sizes[code] = match (code as u8, Shape::of_number(code as u8)) {
                (b'*' | b'#' | b':' | b'%' | b'@', _) => Shape::POINTER.size as u8,
                (_, Some(shape)) => shape.size as u8,
                _ => 0,
            };
            code += 1;
        }
        sizes
    };
    let mut after = *text;
    let code = after.take();
    let shape = match usize::from(SIZES[usize::from(code)]) {
        0 if code == b'v' => Shape::EMPTY,
        0 => return None,
        _ if code == b'@' && matches!(after.peek(), b'?' | b'"') => return None,
        size => Shape::new(size, size),
    };
    *text = after;
    Some(shape)
}

/// A member of a structure or union, and all that is needed to find the next one.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    /// Where its quoted name begins, or its type if it has none.
    pub start: Cursor<'a>,
    pub type_start: Cursor<'a>,
    pub first_bit: u32,
    pub alignment: u32,
}

/// Walks a record's members for a caller that keeps nothing but the last one.
pub struct Members<'a> {
    parser: Parser<'a>,
    record: Record,
}

impl<'a> Members<'a> {
    pub fn first(record: Cursor<'a>) -> Parsed<'a, Option<Member<'a>>> {
        Type::parse(record)?.size()?;
        let mut members = Self::open(record)?;
        members.parser.record_name()?;
        members.next()
    }

    pub fn after(record: Cursor<'a>, last: Member<'a>) -> Parsed<'a, Option<Member<'a>>> {
        let mut members = Self::open(record)?;
        members.parser.text = last.start;
        members.record.continue_from(last.first_bit.into());
        members.next()?;
        members.next()
    }

    fn open(mut text: Cursor<'a>) -> Parsed<'a, Self> {
        Qualifiers::take(&mut text);
        let parser = Parser::new(text);
        match text.peek() {
            opener @ (b'{' | b'(') => Ok(Self { parser, record: Record::new(opener == b'(') }),
            _ => parser.expected("a structure or union"),
        }
    }

    fn next(&mut self) -> Parsed<'a, Option<Member<'a>>> {
        let start = self.parser.text;
        if matches!(start.peek(), b'}' | b')') {
            return Ok(None);
        }
        let (type_start, shape) = self.parser.member()?;
        match (self.record.place(shape).try_into(), shape.alignment.try_into()) {
            (Ok(first_bit), Ok(alignment)) => {
                Ok(Some(Member { start, type_start, first_bit, alignment }))
            }
            _ => Err(Malformed { cause: Cause::TooLarge, at: start }),
        }
    }
}

/// Among named members, quoted text after `@` may be the next member's name instead of a class.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Unnamed,
    NamedMember,
}

struct Parser<'a> {
    text: Cursor<'a>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(text: Cursor<'a>) -> Self {
        Self { text, depth: 0 }
    }

    fn fault(&self, cause: Cause) -> Malformed<'a> {
        Malformed { cause, at: self.text }
    }

    fn expected<T>(&self, what: &'static str) -> Parsed<'a, T> {
        Err(self.fault(Cause::Expected(what)))
    }

    fn require(&mut self, byte: u8, what: &'static str) -> Parsed<'a, ()> {
        if self.text.eat(byte) { Ok(()) } else { self.expected(what) }
    }

    fn any(&mut self, context: Context) -> Parsed<'a, Shape> {
        if self.depth > MAX_DEPTH {
            return Err(self.fault(Cause::TooDeep));
        }
        let qualifiers = Qualifiers::take(&mut self.text);
        self.depth += 1;
        let shape = self.unqualified(context)?;
        self.depth -= 1;
        Ok(if qualifiers.is_atomic { shape.atomic() } else { shape })
    }

    /// For the places where clang's empty encoding of a vector can be recognised.
    fn any_or_omitted(&mut self, context: Context) -> Parsed<'a, Shape> {
        let mut after = self.text;
        Qualifiers::take(&mut after);
        if matches!(after.peek(), 0 | b'0'..=b'9' | b']' | b'}' | b')' | b'>' | b'"' | b',') {
            self.text = after;
            return Ok(Shape::UNKNOWN);
        }
        self.any(context)
    }

    fn unqualified(&mut self, context: Context) -> Parsed<'a, Shape> {
        let code = self.text.peek();
        match code {
            b'{' | b'(' => return self.record(),
            b'v' | b'?' | b'*' | b'#' | b':' | b'%' | b'@' | b'^' | b'[' | b'!' | b'b' | b'j' => {}
            _ => return self.number_type("a type"),
        }
        self.text.take();
        match code {
            b'v' | b'?' => Ok(Shape::EMPTY),
            b'@' => self.object_details(context).map(|()| Shape::POINTER),
            b'^' => self.any_or_omitted(context).map(|_| Shape::POINTER),
            b'[' => self.array(),
            b'!' => self.vector(),
            b'b' => self.bit_field(),
            b'j' => {
                let part = self.number_type("the type of a complex number's parts")?;
                Ok(Shape { size: part.size * 2, ..part })
            }
            _ => Ok(Shape::POINTER),
        }
    }

    fn number_type(&mut self, what: &'static str) -> Parsed<'a, Shape> {
        let Some(shape) = Shape::of_number(self.text.peek()) else { return self.expected(what) };
        self.text.take();
        Ok(shape)
    }

    fn count(&mut self, what: &'static str) -> Parsed<'a, usize> {
        if !self.text.peek().is_ascii_digit() {
            return self.expected(what);
        }
        let too_large = self.fault(Cause::TooLarge);
        let mut count = 0usize;
        while self.text.peek().is_ascii_digit() {
            let digit = usize::from(self.text.take() - b'0');
            count = count.checked_mul(10).and_then(|c| c.checked_add(digit)).ok_or(too_large)?;
        }
        Ok(count)
    }

    /// Skips quoted text if it comes next, and says whether it did.
    fn quoted(&mut self) -> Parsed<'a, bool> {
        if !self.text.eat(b'"') {
            return Ok(false);
        }
        self.text.skip_while(|byte| byte != b'"');
        self.require(b'"', "a closing quote").map(|()| true)
    }

    /// What follows `@`: nothing, `"Class<Protocol>"`, `?` or `?<signature>`.
    fn object_details(&mut self, context: Context) -> Parsed<'a, ()> {
        if self.text.eat(b'?') {
            if self.text.eat(b'<') {
                while !self.text.eat(b'>') {
                    self.any(Context::Unnamed)?;
                }
            }
            return Ok(());
        }
        let before = self.text;
        self.quoted()?;
        if context == Context::NamedMember && !matches!(self.text.peek(), b'"' | b'}' | b')') {
            self.text = before;
        }
        Ok(())
    }

    fn array(&mut self) -> Parsed<'a, Shape> {
        let too_large = self.fault(Cause::TooLarge);
        let count = self.count("an array's length")?;
        let element = self.any_or_omitted(Context::Unnamed)?;
        self.require(b']', "']'")?;
        element.repeated(count).ok_or(too_large)
    }

    /// GCC's `![size,alignment type]`.
    fn vector(&mut self) -> Parsed<'a, Shape> {
        self.require(b'[', "a vector's '['")?;
        let too_large = self.fault(Cause::TooLarge);
        let size = self.count("a vector's size")?;
        self.require(b',', "','")?;
        let unaligned = self.fault(Cause::Expected("a power of two"));
        let alignment = self.count("a vector's alignment")?;
        if !alignment.is_power_of_two() {
            return Err(unaligned);
        }
        self.number_type("the type of a vector's elements")?;
        self.require(b']', "']'")?;
        Shape::of_vector(size, alignment).ok_or(too_large)
    }

    /// GNU's `b<position><type><width>`, or NeXT's `b<width>`.
    fn bit_field(&mut self) -> Parsed<'a, Shape> {
        let first = self.count("a bit-field's position or width")?;
        let mut ahead = self.text;
        if let Some(storage) = Shape::of_integer(ahead.take())
            && ahead.peek().is_ascii_digit()
        {
            self.text = ahead;
            let width = self.count("a bit-field's width")?;
            return Ok(Shape::of_bit_field(BitField { position: Some(first), width }, storage));
        }
        let storage = if first <= 32 { Shape::new(4, 4) } else { Shape::new(8, 8) };
        Ok(Shape::of_bit_field(BitField { position: None, width: first }, storage))
    }

    fn record(&mut self) -> Parsed<'a, Shape> {
        let too_large = self.fault(Cause::TooLarge);
        let closer = self.record_name()?;
        let mut record = Record::new(closer == b')');
        while !self.text.eat(closer) {
            if self.text.peek() == 0 {
                return self.expected(if closer == b')' { "')'" } else { "'}'" });
            }
            record.place(self.member()?.1);
        }
        record.shape().ok_or(too_large)
    }

    /// Moves from a record's opening bracket to its first member, and returns the closing bracket.
    fn record_name(&mut self) -> Parsed<'a, u8> {
        let opener = self.text.take();
        let closer = if opener == b'(' { b')' } else { b'}' };
        // The arguments of a C++ template may hold brackets of their own.
        let (mut is_template, mut open) = (false, 0usize);
        loop {
            match self.text.peek() {
                b'<' => is_template = true,
                byte if byte == opener && is_template => open += 1,
                byte if byte == closer && open > 0 => open -= 1,
                byte if byte == closer => return Ok(closer),
                b'=' if open == 0 => {
                    self.text.take();
                    return Ok(closer);
                }
                byte if byte == 0 || byte == opener => return self.expected("'='"),
                _ => {}
            }
            self.text.take();
        }
    }

    /// Returns where the member's type begins, and its shape.
    #[inline(always)]
    fn member(&mut self) -> Parsed<'a, (Cursor<'a>, Shape)> {
        let start = self.text;
        if self.depth <= MAX_DEPTH
            && let Some(shape) = take_letter(&mut self.text)
        {
            return Ok((start, shape));
        }
        let is_named = self.quoted()?;
        let start = self.text;
        let shape = if is_named {
            self.any_or_omitted(Context::NamedMember)?
        } else {
            self.any(Context::Unnamed)?
        };
        Ok((start, shape))
    }
}
