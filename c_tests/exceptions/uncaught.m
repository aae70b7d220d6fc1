// with: ../support/tracked.m
#include "parts/uncaught.h"
