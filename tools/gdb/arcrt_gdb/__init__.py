"""What arcrt-gdb.py loads."""
