// Sets of Unicode characters, and the methods of strings that take one.
#ifndef ARCRT_FOUNDATION_NSCHARACTERSET_H
#define ARCRT_FOUNDATION_NSCHARACTERSET_H

#include "NSString.h"

#ifdef __OBJC__
NS_ASSUME_NONNULL_BEGIN

/// A subclass may supply its own members by overriding `characterIsMember:`, and for those beyond
/// U+FFFF `longCharacterIsMember:`.
@interface NSCharacterSet : NSObject <NSCopying, NSMutableCopying>
+ (instancetype)characterSetWithCharactersInString:(NSString *)string;
/// A range of code points.
+ (instancetype)characterSetWithRange:(NSRange)range;

/// The standard sets, with their general categories. Asked of the mutable class, each is a new set.
/// L, M and N.
+ (instancetype)alphanumericCharacterSet;
/// Lt.
+ (instancetype)capitalizedLetterCharacterSet;
/// Cc and Cf.
+ (instancetype)controlCharacterSet;
/// Nd.
+ (instancetype)decimalDigitCharacterSet;
/// Cn: what Unicode has not assigned.
+ (instancetype)illegalCharacterSet;
/// L and M.
+ (instancetype)letterCharacterSet;
/// Ll.
+ (instancetype)lowercaseLetterCharacterSet;
/// U+000A to U+000D, U+0085, U+2028 and U+2029.
+ (instancetype)newlineCharacterSet;
/// M.
+ (instancetype)nonBaseCharacterSet;
/// P.
+ (instancetype)punctuationCharacterSet;
/// S.
+ (instancetype)symbolCharacterSet;
/// Lu and Lt.
+ (instancetype)uppercaseLetterCharacterSet;
/// Zs and the tab.
+ (instancetype)whitespaceCharacterSet;
+ (instancetype)whitespaceAndNewlineCharacterSet;

- (BOOL)characterIsMember:(unichar)character;
- (BOOL)longCharacterIsMember:(UTF32Char)character;
- (BOOL)isSupersetOfSet:(NSCharacterSet *)other;
@property(readonly, copy) NSCharacterSet *invertedSet;
@end

@interface NSMutableCharacterSet : NSCharacterSet
- (void)addCharactersInRange:(NSRange)range;
- (void)removeCharactersInRange:(NSRange)range;
- (void)addCharactersInString:(NSString *)string;
- (void)removeCharactersInString:(NSString *)string;
- (void)formUnionWithCharacterSet:(NSCharacterSet *)other;
- (void)formIntersectionWithCharacterSet:(NSCharacterSet *)other;
- (void)invert;
@end

/// These take a surrogate pair as one character.
@interface NSString (CharacterSets)
/// {NSNotFound, 0} if there is none. The options may be backwards and anchored.
- (NSRange)rangeOfCharacterFromSet:(NSCharacterSet *)set;
- (NSRange)rangeOfCharacterFromSet:(NSCharacterSet *)set options:(NSStringCompareOptions)options;
- (NSRange)rangeOfCharacterFromSet:(NSCharacterSet *)set
                           options:(NSStringCompareOptions)options
                             range:(NSRange)range;
- (NSString *)stringByTrimmingCharactersInSet:(NSCharacterSet *)set;
- (NSArray<NSString *> *)componentsSeparatedByCharactersInSet:(NSCharacterSet *)separators;
@end

NS_ASSUME_NONNULL_END
#endif
#endif
