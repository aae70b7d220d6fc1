#include <objc/objc.h>

#ifdef __cplusplus
extern "C" {
#endif
void cxx_throw(void);
// Returns 'v' for what `cxx_throw` throws, 'o' for an object, and 0 if `body` throws nothing.
char cxx_catch(void (*body)(void));
int cxx_live_values(void);
int cxx_in_flight(void);
#ifdef __cplusplus
}
#endif
