#include "abi_host.h"
