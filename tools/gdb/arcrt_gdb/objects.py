"""Describing an object without running any of the program's code."""

import struct

import gdb

from . import classes, values
from .memory import number, read

DEAD_CLASS = "_ArcrtZombie"
# Bits of an isa.
PACKED, DEALLOCATING, HAS_SIDE_COUNT, COUNT_SHIFT = 1, 1 << 54, 1 << 55, 56


def label(value: int) -> str:
    """Its class, and its value if it is a string, a number or a date."""
    cls = classes.class_of(value)
    if not cls:
        return "not an object"
    name = classes.name_of(cls)
    if name == DEAD_CLASS:
        return "dead object"
    if classes.is_metaclass(cls):
        return f"class {name}"
    return f"{name} {values.READERS[name](value)}" if name in values.READERS else name


def brief(value: int) -> str:
    try:
        return f"{value:#x} <{label(value)}>" if value else "nil"
    except (gdb.MemoryError, OverflowError):
        return f"{value:#x} <not an object>"


def count(isa: int) -> str:
    if isa & DEALLOCATING:
        return "deallocating"
    more = ", and more in a side table" if isa & HAS_SIDE_COUNT else ""
    return f"retain count {isa >> COUNT_SHIFT}{more}"


def ivar_value(address: int, ivar: classes.Ivar) -> str:
    code = ivar.encoding.lstrip("rnNoORVA")[:1]
    if code in ("@", "#"):
        return brief(number(address))
    if code in ("^", "*", ":"):
        return hex(number(address))
    if code in ("f", "d"):
        return repr(struct.unpack(code, read(address, ivar.size))[0])
    if code and code in "csilqCSILQB":
        return str(number(address, ivar.size, signed=code.islower()))
    return f"{ivar.encoding} at {address:#x}"


def describe(value: int) -> str:
    heading = brief(value)
    if not value or value & classes.TAG_MASK or heading.endswith("object>"):
        return heading
    isa, cls = number(value), classes.class_of(value)
    if classes.is_metaclass(cls):
        return heading
    lines = [heading, " : ".join(map(classes.name_of, classes.ancestry(cls)))]
    if isa & PACKED:
        lines.append(count(isa))
    # What lies at offset 0 is the isa.
    ivars = (ivar for ivar in classes.ivars_of(cls) if ivar.offset)
    lines += (f"{ivar.name} = {ivar_value(value + ivar.offset, ivar)}" for ivar in ivars)
    return "\n  ".join(lines)
