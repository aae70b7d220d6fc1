#pragma once

// Each file that includes this gets a variable of its own.
static int in_header = 1;

int *in_header_of_other_file(void);
