// What a Mac source file may use without importing it by name. arcrt's Foundation includes this
// file, and `pkg-config arcrt-darwin` has the compiler include it. It takes in no header of the C
// library, so a program can still define _GNU_SOURCE after it.
#ifndef ARCRT_MAC_SPELLINGS_H
#define ARCRT_MAC_SPELLINGS_H

#include "Availability.h"
#include "AvailabilityMacros.h"
#include "MacTypes.h"
#include "TargetConditionals.h"

#ifndef __unused
#define __unused __attribute__((__unused__))
#endif
#ifndef __deprecated
#define __deprecated __attribute__((__deprecated__))
#endif
#ifndef __deprecated_msg
#define __deprecated_msg(message) __attribute__((__deprecated__(message)))
#endif
#ifndef __deprecated_enum_msg
#define __deprecated_enum_msg(message) __deprecated_msg(message)
#endif
#ifndef __unavailable
#define __unavailable __attribute__((__unavailable__))
#endif
#ifndef __dead2
#define __dead2 __attribute__((__noreturn__))
#endif
#ifndef __pure2
#define __pure2 __attribute__((__const__))
#endif
#ifndef __printflike
#define __printflike(format, first) __attribute__((__format__(__printf__, format, first)))
#endif

#ifdef __clang__
#ifndef __nullable
#define __nullable _Nullable
#endif
#ifndef __null_unspecified
#define __null_unspecified _Null_unspecified
#endif

// glibc writes `__nonnull ((1, 2))` after a function, and the Mac `id __nonnull` in a type. Both
// become `_Nonnull`, which is an attribute before two opening brackets and stays itself elsewhere.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wreserved-id-macro"
#pragma clang diagnostic ignored "-Wkeyword-macro"
#undef __nonnull
#define __nonnull _Nonnull
#define _Nonnull(...) \
    ARCRT_IF_BRACKETED(ARCRT_NONNULL_ATTRIBUTE, _Nonnull, __VA_ARGS__, )(__VA_ARGS__)
#define ARCRT_IF_BRACKETED(yes, no, first, ...) ARCRT_THIRD(ARCRT_COMMA first, yes, no, )
#define ARCRT_COMMA(...) ,
#define ARCRT_THIRD(...) ARCRT_THIRD_OF(__VA_ARGS__)
#define ARCRT_THIRD_OF(first, second, third, ...) third
#define ARCRT_NONNULL_ATTRIBUTE(numbers) __attribute__((__nonnull__ numbers))
#pragma clang diagnostic pop
#else
#define __nullable
#define __null_unspecified
#endif

#endif
