"""arcrt's extension for gdb. Load it with `source`; docs/debugging.md describes it."""

import os
import sys

if "arcrt_gdb" not in sys.modules:
    sys.path.append(os.path.dirname(os.path.realpath(__file__)))
    # Compiled files would be left behind in the folder where it is installed.
    wrote_no_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        from arcrt_gdb import commands, stepping
    finally:
        sys.dont_write_bytecode = wrote_no_bytecode
    commands.register()
    stepping.register()
