#define PLUGIN 2
#include "own_copy.h"
