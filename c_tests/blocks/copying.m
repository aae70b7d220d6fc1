// with: ../support/tracked.m
#include "parts/copying.h"

int main(void) { check_copying(); }
