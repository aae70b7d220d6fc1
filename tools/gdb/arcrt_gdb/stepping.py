"""Makes `step` enter the method of a message, and pass over the runtime.

gdb steps over a message send, which has no lines. So for the length of a `step`, breakpoints that
never stop watch the sends jump to their methods, and each puts a real one in its method.
"""

import os
from collections.abc import Callable, Iterator

import gdb

from . import sends


def is_runtime(address: int) -> bool:
    """The runtime's libraries, or its Rust code in a program that links it statically."""
    library = os.path.basename(gdb.solib_name(address) or "")
    source = gdb.find_pc_line(address).symtab
    return library.startswith(("libobjc.so", "libarcrt-")) or bool(source and source.filename.endswith(".rs"))


def real_frames() -> Iterator[gdb.Frame]:
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame:
        if frame.type() not in (gdb.INLINE_FRAME, gdb.TAILCALL_FRAME):
            yield frame
        frame = frame.older()


class Trap(gdb.Breakpoint):
    """Stops the thread that is stepping, if `action` says so."""

    def __init__(self, address: int, action: Callable[[], bool]) -> None:
        super().__init__(f"*{address:#x}", internal=True)
        self.silent = True
        self.thread = gdb.selected_thread().global_num
        self.action = action

    def stop(self) -> bool:
        return self.action()


class Step:
    def __init__(self) -> None:
        frames = real_frames()
        # After a tail call, the stepping frame's caller is the sender.
        self.senders = [next(frames), next(frames, None)]
        self.watches = [self.watch(way) for way in sends.exits()]
        self.others: list[Trap] = []

    def watch(self, way: sends.Exit) -> Trap:
        return Trap(way.address, lambda: self.follow(way))

    def follow(self, way: sends.Exit) -> bool:
        frames = real_frames()
        method = way.target(next(frames))
        sender = next((frame for frame in frames if not is_runtime(frame.pc())), None)
        if sender not in self.senders:
            # A library without lines may send millions, so the watch rests until it returns.
            if waiting := next((frame for frame in frames if frame in self.senders), None):
                self.set_watching(False)
                self.others.append(Trap(waiting.pc(), lambda: self.set_watching(True)))
        elif gdb.find_pc_line(method).symtab and not is_runtime(method):
            self.others.append(Trap(sends.past_prologue(method), lambda: True))
        return False

    def set_watching(self, is_on: bool) -> bool:
        for watch in self.watches:
            watch.enabled = is_on
        return False

    def end(self) -> None:
        for trap in self.watches + self.others:
            if trap.is_valid():
                trap.delete()


class BeforeStep(gdb.Command):
    """Prepare for the next `step` to enter a method. hook-step calls this."""

    step: Step | None = None
    skip_number = ""

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.end(None)
        try:
            if is_runtime(gdb.newest_frame().pc()):
                return
            self.step = Step()
        except gdb.error:
            # There is no process, or it is not on arcrt. `step` does as it always does.
            return
        gdb.execute("skip -gfile *.rs", to_string=True)
        self.skip_number = gdb.execute("info skip", to_string=True).splitlines()[-1].split()[0]

    def end(self, event: object) -> None:
        if not self.step:
            return
        is_ours = isinstance(event, gdb.BreakpointEvent) and all(
            isinstance(breakpoint, Trap) for breakpoint in event.breakpoints
        )
        self.step.end()
        self.step = None
        gdb.execute(f"skip delete {self.skip_number}", to_string=True)
        if is_ours:
            gdb.execute("frame")


def register() -> None:
    command = BeforeStep("objc-before-step", gdb.COMMAND_RUNNING)
    gdb.events.stop.connect(command.end)
    gdb.events.exited.connect(command.end)
    # Nothing here may fail: an error while gdb auto-loads this would abandon the `run` under way.
    if "hook-step" in gdb.execute("complete hook-step", to_string=True).split():
        print("arcrt: add objc-before-step to your hook-step, for `step` to enter methods.")
    else:
        gdb.execute("define hook-step\nobjc-before-step\nend")
