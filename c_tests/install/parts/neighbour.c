void neighbour(void);

__attribute__((destructor)) static void visit(void) { neighbour(); }
