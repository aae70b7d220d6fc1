"""What the strings, numbers and dates of libarcrt-foundation hold, and GNUstep Base's small ones."""

import json
import struct
from collections.abc import Callable

from .memory import address_of, number, read

LONGEST_STRING = 200


def quoted(string: str) -> str:
    return json.dumps(string, ensure_ascii=False)


def signed(bits: int, width: int) -> int:
    return bits - (bits >> (width - 1) << width)


def double(bits: int) -> str:
    return repr(struct.unpack("<d", bits.to_bytes(8, "little"))[0])


def payload(value: int) -> int:
    """The 60 bits that one of Apple's tags carries."""
    return (value ^ number(address_of("objc_debug_taggedpointer_obfuscator"))) >> 4


def tiny_string(value: int) -> str:
    length = min(value >> 3 & 0x1F, 8)
    return quoted("".join(chr(value >> (57 - 7 * index) & 0x7F) for index in range(length)))


def tagged_string(value: int) -> str:
    bits = payload(value)
    return quoted("".join(chr(bits >> (4 + 7 * index) & 0x7F) for index in range(bits & 15)))


def tagged_number(value: int) -> str:
    last_signed_kind, first_real_kind = 4, 10
    bits, kind = divmod(payload(value), 16)
    if kind >= first_real_kind:
        return double(bits << 8)
    return str(signed(bits, 56) if kind <= last_signed_kind else bits)


def tagged_date(value: int) -> str:
    is_negative, magnitude = divmod(payload(value), 1 << 59)
    bits = magnitude and magnitude + ((1023 - 64) << 52)
    return f"{double(is_negative << 63 | bits)} s after 2001"


def stored_string(address: int, length: int, is_wide: bool) -> str:
    units = read(address, min(length, LONGEST_STRING) << is_wide) if length else b""
    string = units.decode("utf-16-le" if is_wide else "utf-8", "replace")
    return quoted(string) + ("..." if length > LONGEST_STRING else "")


def constant_string(value: int) -> str:
    utf16 = 2
    return stored_string(number(value + 24), number(value + 12, 4), number(value + 8, 4) & 3 == utf16)


def heap_string(value: int) -> str:
    return stored_string(value + 32, number(value + 8), bool(number(value + 16, 1)))


def long_string(value: int) -> str:
    return stored_string(number(value + 32), number(value + 8), bool(number(value + 16, 1)))


READERS: dict[str, Callable[[int], str]] = {
    "NSTinyString": tiny_string,
    "GSTinyString": tiny_string,
    "NSTaggedPointerString": tagged_string,
    "NSTaggedPointerNumber": tagged_number,
    "NSTaggedPointerDate": tagged_date,
    "NSSmallInt": lambda value: str(signed(value, 64) >> 3),
    "NSConstantString": constant_string,
    "NSHeapString": heap_string,
    "NSLongString": long_string,
}
