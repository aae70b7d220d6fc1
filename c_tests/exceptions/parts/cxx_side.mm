// cflags: -std=c++17
#include "cxx_side.h"
#include <exception>

static int live_values;

struct Value {
    Value() { live_values++; }
    Value(const Value &) { live_values++; }
    ~Value() { live_values--; }
};

void cxx_throw(void) { throw Value(); }
int cxx_live_values(void) { return live_values; }
int cxx_in_flight(void) { return std::uncaught_exceptions(); }

char cxx_catch(void (*body)(void)) {
    try {
        body();
    } catch (const std::exception &) {
        return 'e';
    } catch (const Value &) {
        return live_values == 1 ? 'v' : '?';
    } catch (id) {
        return 'o';
    }
    return 0;
}
