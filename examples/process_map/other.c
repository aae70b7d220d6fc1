#include "header.h"

int *in_header_of_other_file(void) {
    return &in_header;
}
