// cflags: -x c
_Thread_local int own_variable;
