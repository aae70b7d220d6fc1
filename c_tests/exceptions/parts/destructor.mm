struct Scope {
    int *destroyed;
    ~Scope() { ++*destroyed; }
};

extern "C" void call_with_destructor(void (*body)(void), int *destroyed) {
    Scope scope = {destroyed};
    body();
}
