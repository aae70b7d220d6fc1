"""Reading the program's memory, which works on a core file too."""

import gdb


def evaluate(expression: str) -> gdb.Value:
    """Evaluates it as C, whatever the language of the selected frame."""
    language = gdb.parameter("language")
    gdb.execute("set language c", to_string=True)
    try:
        return gdb.parse_and_eval(expression)
    finally:
        gdb.execute(f"set language {language}", to_string=True)


def address_of(symbol: str) -> int:
    return int(evaluate(f"(unsigned long)&{symbol}"))


def read(address: int, size: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, size))


def number(address: int, size: int = 8, signed: bool = False) -> int:
    return int.from_bytes(read(address, size), "little", signed=signed)


def text(address: int) -> str:
    return evaluate(f"(const char *){address:#x}").string("utf-8", "replace")
