// Foundation's macros, and the functions that go between names and classes or selectors.
#ifndef ARCRT_FOUNDATION_NSOBJCRUNTIME_H
#define ARCRT_FOUNDATION_NSOBJCRUNTIME_H

#include "../../arcrt/Base.h"
#include "../../darwin/MacSpellings.h"
#include <float.h>

#ifdef __cplusplus
#define FOUNDATION_EXTERN extern "C"
#else
#define FOUNDATION_EXTERN extern
#endif
#define FOUNDATION_EXPORT FOUNDATION_EXTERN
#define FOUNDATION_IMPORT FOUNDATION_EXTERN
#define NS_INLINE static __inline__ __attribute__((always_inline))

// NS_ENUM(Type, Name) follows `typedef`. NS_ENUM(Type) declares constants with no type name.
#define ARCRT_BY_ARGUMENT_COUNT(first, second, macro, ...) macro
#define NS_ENUM(...) \
    ARCRT_BY_ARGUMENT_COUNT(__VA_ARGS__, ARCRT_NAMED_ENUM, ARCRT_UNNAMED_ENUM, )(__VA_ARGS__)
#if defined(__OBJC__) && !defined(__cplusplus)
#define ARCRT_NAMED_ENUM(Type, Name) enum Name : Type Name; enum Name : Type
#define ARCRT_UNNAMED_ENUM(Type) enum : Type
#define NS_OPTIONS(Type, Name) enum Name : Type Name; enum __attribute__((flag_enum)) Name : Type
#elif defined(__cplusplus)
// C++ cannot declare such an enumeration in a typedef, nor assign `a | b` to one.
#define ARCRT_NAMED_ENUM(Type, Name) Type Name##_Integer __attribute__((unused)); enum Name : Type
#define ARCRT_UNNAMED_ENUM(Type) enum : Type
#define NS_OPTIONS(Type, Name) Type Name; enum : Type
#else
#define ARCRT_NAMED_ENUM(Type, Name) Type Name; enum
#define ARCRT_UNNAMED_ENUM(Type) enum
#define NS_OPTIONS(Type, Name) Type Name; enum
#endif
#define NS_CLOSED_ENUM(Type, Name) NS_ENUM(Type, Name)
#define NS_ERROR_ENUM(domain, Name) NS_ENUM(NSInteger, Name)

#ifdef __clang__
#define NS_ASSUME_NONNULL_BEGIN _Pragma("clang assume_nonnull begin")
#define NS_ASSUME_NONNULL_END _Pragma("clang assume_nonnull end")
#else
#define NS_ASSUME_NONNULL_BEGIN
#define NS_ASSUME_NONNULL_END
#endif

#define NS_UNAVAILABLE __attribute__((unavailable))
#define NS_REQUIRES_NIL_TERMINATION __attribute__((sentinel(0, 1)))
#define NS_REQUIRES_SUPER __attribute__((objc_requires_super))
#define NS_RETURNS_RETAINED __attribute__((ns_returns_retained))
#define NS_RETURNS_NOT_RETAINED __attribute__((ns_returns_not_retained))
#define NS_RETURNS_INNER_POINTER __attribute__((objc_returns_inner_pointer))
#define NS_VALID_UNTIL_END_OF_SCOPE __attribute__((objc_precise_lifetime))
#define NS_ROOT_CLASS __attribute__((objc_root_class))
#define NS_FORMAT_ARGUMENT(index) __attribute__((format_arg(index)))
#define NS_WARN_UNUSED_RESULT __attribute__((warn_unused_result))

// These speak to Swift, or only allow an optimisation.
#define NS_NOESCAPE
#define NS_TYPED_ENUM
#define NS_TYPED_EXTENSIBLE_ENUM
#define NS_STRING_ENUM
#define NS_EXTENSIBLE_STRING_ENUM
#define NS_REFINED_FOR_SWIFT
#define NS_SWIFT_NAME(name)
#define NS_SWIFT_UNAVAILABLE(message)
#define NS_SWIFT_NOTHROW
#define NS_SWIFT_SENDABLE

// These name versions of Apple's systems.
#define NS_AVAILABLE(...)
#define NS_CLASS_AVAILABLE(...)
#define NS_DEPRECATED(...)
#define NS_AVAILABLE_MAC(...)
#define NS_AVAILABLE_IOS(...)
#define NS_CLASS_AVAILABLE_MAC(...)
#define NS_CLASS_AVAILABLE_IOS(...)
#define NS_ENUM_AVAILABLE(...)
#define NS_DEPRECATED_MAC(...)
#define NS_DEPRECATED_IOS(...)

#ifndef TRUE
#define TRUE 1
#endif
#ifndef FALSE
#define FALSE 0
#endif

#ifndef CGFLOAT_DEFINED
#define CGFLOAT_DEFINED 1
typedef double CGFloat;
#define CGFLOAT_MIN DBL_MIN
#define CGFLOAT_MAX DBL_MAX
#endif

// Each argument is evaluated once. The counter keeps nested uses from sharing a variable.
#define ARCRT_JOIN(name, number) name##number
#define ARCRT_CHOOSE(a, comparison, b, n)                                                       \
    __extension__({                                                                             \
        __typeof__(a) ARCRT_JOIN(a_, n) = (a);                                                  \
        __typeof__(b) ARCRT_JOIN(b_, n) = (b);                                                  \
        ARCRT_JOIN(a_, n) comparison ARCRT_JOIN(b_, n) ? ARCRT_JOIN(a_, n) : ARCRT_JOIN(b_, n); \
    })
#define ARCRT_MAGNITUDE(a, n)                                           \
    __extension__({                                                     \
        __typeof__(a) ARCRT_JOIN(a_, n) = (a);                          \
        ARCRT_JOIN(a_, n) < 0 ? -ARCRT_JOIN(a_, n) : ARCRT_JOIN(a_, n); \
    })
#ifndef MIN
#define MIN(a, b) ARCRT_CHOOSE(a, <, b, __COUNTER__)
#endif
#ifndef MAX
#define MAX(a, b) ARCRT_CHOOSE(a, >, b, __COUNTER__)
#endif
#ifndef ABS
#define ABS(a) ARCRT_MAGNITUDE(a, __COUNTER__)
#endif

enum { noErr = 0, kNilOptions = 0 };

/// What a search gives for an index when it finds nothing.
enum { NSNotFound = NSIntegerMax };

#ifdef __OBJC__
NS_ASSUME_NONNULL_BEGIN

/// A program may use only this library's categories, which have no symbols. This reference keeps
/// the linker from leaving the library out.
FOUNDATION_EXPORT const char arcrt_foundation_anchor;
__attribute__((used, retain)) static const char *const arcrt_foundation_reference =
    &arcrt_foundation_anchor;

typedef NSComparisonResult (^NSComparator)(id first, id second);

/// Each of these gives nil for nil, and the lookups also for a name that is unknown.
FOUNDATION_EXPORT Class _Nullable NSClassFromString(NSString *_Nullable name);
FOUNDATION_EXPORT Protocol *_Nullable NSProtocolFromString(NSString *_Nullable name);
FOUNDATION_EXPORT SEL _Null_unspecified NSSelectorFromString(NSString *_Nullable name);
FOUNDATION_EXPORT NSString *_Null_unspecified NSStringFromProtocol(Protocol *_Nullable protocol);

NS_ASSUME_NONNULL_END
#endif
#endif
