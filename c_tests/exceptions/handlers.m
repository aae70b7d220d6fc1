// with: ../support/tracked.m
#include "parts/handlers.h"
