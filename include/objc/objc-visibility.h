/* libobjc2's name for part of Availability.h. */
#include "Availability.h"
