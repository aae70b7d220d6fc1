/* libobjc2 records its build options here. arcrt has none that a program can see. */
#include "Availability.h"
