// library: seven.c
int seven(void);
int eight(void) { return seven() + 1; }
