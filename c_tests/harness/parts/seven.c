// cflags: -DSEVEN=7
int seven(void) { return SEVEN; }
