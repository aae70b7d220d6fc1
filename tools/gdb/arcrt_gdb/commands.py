"""`objc-describe`, `po`, and the way in which pointers to objects are printed."""

import gdb

from . import objects
from .memory import address_of, evaluate


def bits_of(expression: str) -> int:
    if not expression:
        raise gdb.GdbError("Give an expression whose value is an object.")
    try:
        return int(gdb.parse_and_eval(expression)) % (1 << 64)
    except gdb.error as error:
        raise gdb.GdbError(str(error)) from None


class Describe(gdb.Command):
    """Show an object's classes, retain count and ivars, without running the program.
    Usage: objc-describe EXPRESSION"""

    def invoke(self, argument: str, from_tty: bool) -> None:
        try:
            print(objects.describe(bits_of(argument)))
        except gdb.error as error:
            raise gdb.GdbError(f"Cannot describe it: {error}") from None


class PrintObject(gdb.Command):
    """Ask an object to describe itself, or if the program cannot run, do as objc-describe does.
    Usage: po EXPRESSION"""

    # gdb's own command refuses a tagged pointer, since there is no memory at its address.
    def invoke(self, argument: str, from_tty: bool) -> None:
        value = bits_of(argument)
        try:
            if not objects.brief(value).endswith("object>"):
                call = f"((const char *(*)(unsigned long))_NSPrintForDebugger)({value:#x})"
                print(evaluate(call).string("utf-8", "replace"))
                return
        except gdb.error as error:
            print(f"It cannot describe itself: {error}")
        gdb.execute(f"objc-describe {value:#x}")


def is_object_type(target: gdb.Type) -> bool:
    target = target.strip_typedefs()
    if target.code != gdb.TYPE_CODE_STRUCT:
        return False
    if target.name in ("objc_object", "NSObject", "NSProxy"):
        return True
    first = next(iter(target.fields()), None)
    if first is None or first.type is None:
        return False
    return is_object_type(first.type) if first.is_base_class else first.name == "isa"


class Printer:
    def __init__(self, text: str) -> None:
        self.text = text

    def to_string(self) -> str:
        return self.text


def printer_for(value: gdb.Value) -> Printer | None:
    pointer = value.type.strip_typedefs()
    if pointer.code != gdb.TYPE_CODE_PTR or not is_object_type(pointer.target()):
        return None
    try:
        address_of("objc_debug_isa_class_mask")
        return Printer(objects.brief(int(value) % (1 << 64)))
    except gdb.error:
        # The value is optimised out, or the program is not on arcrt.
        return None


def register() -> None:
    Describe("objc-describe", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)
    PrintObject("po", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)
    gdb.pretty_printers.append(printer_for)
