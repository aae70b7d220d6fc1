// with: ../support/tracked.m
#include "parts/foreign.h"

int main() {
    check_passing_through();
    CHECK_FATAL(uncaught_after_finally, "foreign exception", "TEST");
}
