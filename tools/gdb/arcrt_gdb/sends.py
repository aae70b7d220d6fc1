"""Finding the jumps by which the message sends leave for a method, by reading their code."""

import re
from dataclasses import dataclass

import gdb

from .memory import address_of, number

SENDS = ["objc_msgSend", "objc_msgSend_stret", "objc_msgSend_fpret", "objc_msgSendSuper"]
BRANCH = re.compile(r"(?:notrack |bnd )?(?P<name>j\w+|b|b\.\w+|br|[ct]bn?z|ret\w?)(?:\s+|$)(?P<operand>[^<#/]*)")
ENDS_A_PATH = {"jmp", "jmpq", "b", "br", "ret", "retq"}
REGISTER = re.compile(r"\b(r\d+|r[a-d]x|x\d+)\b")
NUMBER = re.compile(r"0x[0-9a-f]+")


@dataclass
class Exit:
    address: int
    register: str
    # Present if the target is in memory, this far past what the register points to.
    offset: int | None

    def target(self, frame: gdb.Frame) -> int:
        base = int(frame.read_register(self.register))
        return base if self.offset is None else number(base + self.offset)


def decode(address: int) -> tuple[re.Match[str] | None, int]:
    """The instruction if it is a branch, and the address of the next."""
    [instruction] = gdb.selected_inferior().architecture().disassemble(address)
    return BRANCH.match(instruction["asm"]), address + instruction["length"]


def exits() -> list[Exit]:
    found, seen = [], set()
    pending = [address_of(name) for name in SENDS]
    while pending:
        address = pending.pop()
        if address in seen:
            continue
        seen.add(address)
        branch, following = decode(address)
        if not branch or branch["name"] not in ENDS_A_PATH:
            pending.append(following)
        if not branch or "rip" in branch["operand"]:
            continue
        operand = branch["operand"]
        register, numbers = REGISTER.search(operand), NUMBER.findall(operand)
        if register and branch["name"] in ENDS_A_PATH:
            offset = int(numbers[0], 16) if numbers else 0
            found.append(Exit(address, register[0], offset if set("([") & set(operand) else None))
        elif numbers:
            pending.append(int(numbers[-1], 16))
    return found


def past_prologue(function: int) -> int:
    """Where the function's second line begins, if it is sure to get there."""
    address, last = function, gdb.find_pc_line(function).last or function
    while address <= last:
        branch, address = decode(address)
        if branch:
            return function
    return address
