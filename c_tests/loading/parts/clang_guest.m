#include "abi_guest.h"
