#define PLUGIN 1
#include "own_copy.h"
