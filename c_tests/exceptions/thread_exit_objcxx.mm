// with: ../support/tracked.m
#include "parts/thread_exit.h"
