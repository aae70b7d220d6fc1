/* The attributes and qualifiers that the other headers use. */
#ifndef ARCRT_OBJC_AVAILABILITY_H
#define ARCRT_OBJC_AVAILABILITY_H

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

#ifdef __cplusplus
#define OBJC_BEGIN_DECLS extern "C" {
#define OBJC_END_DECLS }
#define OBJC_EXTERN extern "C"
#else
#define OBJC_BEGIN_DECLS
#define OBJC_END_DECLS
#define OBJC_EXTERN extern
#endif

#define OBJC_NORETURN __attribute__((__noreturn__))

/* Binds a function to a symbol of another name. */
#define OBJC_SYMBOL(name) __asm__(#name)

/* Ownership, for code that is compiled both with and without ARC. */
#if __has_feature(objc_arc)
#define OBJC_STRONG __strong
#define OBJC_WEAK __weak
#define OBJC_UNRETAINED __unsafe_unretained
#else
#define OBJC_STRONG
#define OBJC_WEAK
#define OBJC_UNRETAINED
#ifndef __unsafe_unretained
#define __unsafe_unretained
#endif
#endif

#if defined(__OBJC__) && defined(__clang__)
#define OBJC_RETURNS_RETAINED __attribute__((__ns_returns_retained__))
#else
#define OBJC_RETURNS_RETAINED
#endif

/* For sources that were written against Apple's headers or libobjc2's. */
#ifndef OBJC_ROOT_CLASS
#define OBJC_ROOT_CLASS __attribute__((objc_root_class))
#endif
#ifndef OBJC_EXPORT
#define OBJC_EXPORT OBJC_EXTERN
#endif
#define OBJC_PUBLIC
#define OBJC_NONPORTABLE
#define OBJC_DEPRECATED

#endif
