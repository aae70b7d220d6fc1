// with: ../support/tracked.m parts/cxx_side.mm
#include "parts/cxx_side.h"

#include "parts/across_languages.h"

int main(void) { check_both_directions(); }
