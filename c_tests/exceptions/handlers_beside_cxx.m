// With a C++ library in the process, objects travel as C++ exceptions.
// with: ../support/tracked.m parts/cxx_side.mm
#include "parts/handlers.h"
