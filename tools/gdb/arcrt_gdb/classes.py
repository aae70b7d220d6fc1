"""Classes and ivars, as clang's gnustep-2 ABI lays them out."""

from collections.abc import Iterator
from dataclasses import dataclass

from .memory import address_of, number, text

TAG_MASK = 7
SLOT_MASK = 15
EXTENDED_SLOT = 15

# Offsets in a class.
SUPERCLASS, NAME, INFO, IVARS = 8, 16, 32, 48
IS_METACLASS = 1
# Bounds for what a damaged heap may claim.
DEEPEST, MOST_IVARS = 100, 10_000


@dataclass
class Ivar:
    name: str
    encoding: str
    offset: int
    size: int


def class_of(value: int) -> int:
    """Zero for a tag that no class has."""
    if not value & TAG_MASK:
        return number(value) & number(address_of("objc_debug_isa_class_mask"))
    slot = value & SLOT_MASK
    if slot == EXTENDED_SLOT:
        table = address_of("objc_debug_taggedpointer_ext_classes")
        if extended := number(table + 8 * (value >> 4 & 0xFF)):
            return extended
    return number(address_of("objc_debug_taggedpointer_classes") + 8 * slot)


def name_of(cls: int) -> str:
    return text(number(cls + NAME))


def is_metaclass(cls: int) -> bool:
    return bool(number(cls + INFO) & IS_METACLASS)


def ancestry(cls: int) -> list[int]:
    """From the class itself to its root."""
    line: list[int] = []
    while cls and len(line) < DEEPEST:
        line.append(cls)
        cls = number(cls + SUPERCLASS)
    return line


def ivars_of(cls: int) -> Iterator[Ivar]:
    """The inherited ones come first."""
    for header in filter(None, (number(owner + IVARS) for owner in reversed(ancestry(cls)))):
        count, stride = number(header, 4, signed=True), number(header + 8)
        for index in range(min(count, MOST_IVARS)):
            entry = header + 16 + index * stride
            name, encoding, offset = (number(entry + 8 * word) for word in range(3))
            yield Ivar(text(name), text(encoding), number(offset, 4), number(entry + 24, 4))
