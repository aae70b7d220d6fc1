// More methods for the strings of <arcrt/Base.h>.
#ifndef ARCRT_FOUNDATION_NSSTRING_H
#define ARCRT_FOUNDATION_NSSTRING_H

#include "NSRange.h"

#ifdef __OBJC__
NS_ASSUME_NONNULL_BEGIN

@class NSArray<ObjectType>, NSData;

typedef NS_OPTIONS(NSUInteger, NSStringCompareOptions) {
    NSCaseInsensitiveSearch = 1,
    /// Unit by unit. Otherwise "é" is the same as "e" with a combining accent.
    NSLiteralSearch = 2,
    NSBackwardsSearch = 4,
    /// Only at the start, or at the end if going backwards.
    NSAnchoredSearch = 8,
    /// For `compare:options:`, orders runs of digits by their values.
    NSNumericSearch = 64,
};

typedef NSUInteger NSStringEncoding;
enum : NSStringEncoding {
    NSASCIIStringEncoding = 1,
    NSUTF8StringEncoding = 4,
    NSISOLatin1StringEncoding = 5,
    NSUnicodeStringEncoding = 10,
    /// In data, these two begin with a byte order mark. Without one they are read as big-endian.
    NSUTF16StringEncoding = NSUnicodeStringEncoding,
    NSUTF32StringEncoding = 0x8c000100,
    NSUTF16BigEndianStringEncoding = 0x90000100,
    NSUTF16LittleEndianStringEncoding = 0x94000100,
    NSUTF32BigEndianStringEncoding = 0x98000100,
    NSUTF32LittleEndianStringEncoding = 0x9c000100,
};

/// One kind of substring, with any of the last three.
typedef NS_OPTIONS(NSUInteger, NSStringEnumerationOptions) {
    NSStringEnumerationByLines = 0,
    NSStringEnumerationByParagraphs = 1,
    NSStringEnumerationByComposedCharacterSequences = 2,
    NSStringEnumerationByWords = 3,
    NSStringEnumerationBySentences = 4,
    NSStringEnumerationReverse = 1 << 8,
    /// The block gets nil for the substring.
    NSStringEnumerationSubstringNotRequired = 1 << 9,
    /// Changes nothing, as there are no locales.
    NSStringEnumerationLocalized = 1 << 10,
};

typedef NSString *NSStringTransform;
/// Takes accents off. It is the only transform here, and has no reverse.
FOUNDATION_EXPORT NSStringTransform const NSStringTransformStripCombiningMarks;

@interface NSString (Searching)
- (NSComparisonResult)compare:(NSString *)other;
- (NSComparisonResult)caseInsensitiveCompare:(NSString *)other;
- (NSComparisonResult)compare:(NSString *)other options:(NSStringCompareOptions)options;
- (NSComparisonResult)compare:(NSString *)other
                      options:(NSStringCompareOptions)options
                        range:(NSRange)range;

/// An empty string is found nowhere, not even as a prefix. Prefixes and suffixes are literal.
- (BOOL)hasPrefix:(NSString *)string;
- (BOOL)hasSuffix:(NSString *)string;
- (BOOL)containsString:(NSString *)string;
- (NSString *)commonPrefixWithString:(NSString *)other options:(NSStringCompareOptions)options;
/// {NSNotFound, 0} if there is no match.
- (NSRange)rangeOfString:(NSString *)string;
- (NSRange)rangeOfString:(NSString *)string options:(NSStringCompareOptions)options;
- (NSRange)rangeOfString:(NSString *)string
                 options:(NSStringCompareOptions)options
                   range:(NSRange)range;

- (NSArray<NSString *> *)componentsSeparatedByString:(NSString *)separator;
- (NSString *)stringByReplacingOccurrencesOfString:(NSString *)target
                                        withString:(NSString *)replacement;
- (NSString *)stringByReplacingOccurrencesOfString:(NSString *)target
                                        withString:(NSString *)replacement
                                           options:(NSStringCompareOptions)options
                                             range:(NSRange)range;
@end

@interface NSString (Editing)
- (NSString *)substringFromIndex:(NSUInteger)index;
- (NSString *)substringToIndex:(NSUInteger)index;
- (NSString *)substringWithRange:(NSRange)range;
/// There must be room for the whole length.
- (void)getCharacters:(unichar *)characters;
- (void)getCharacters:(unichar *)characters range:(NSRange)range;
- (NSString *)stringByAppendingFormat:(NSString *)format, ... NS_FORMAT_FUNCTION(1, 2);
- (NSString *)stringByReplacingCharactersInRange:(NSRange)range withString:(NSString *)replacement;
- (NSString *)stringByPaddingToLength:(NSUInteger)length
                           withString:(NSString *)padding
                      startingAtIndex:(NSUInteger)index;
@end

@interface NSString (Unicode)
/// These may change the length: the upper case of "ß" is "SS".
@property(readonly, copy) NSString *uppercaseString;
@property(readonly, copy) NSString *lowercaseString;
/// Words are what white space separates.
@property(readonly, copy) NSString *capitalizedString;

/// Unicode's normal forms D, C, KD and KC.
@property(readonly, copy) NSString *decomposedStringWithCanonicalMapping;
@property(readonly, copy) NSString *precomposedStringWithCanonicalMapping;
@property(readonly, copy) NSString *decomposedStringWithCompatibilityMapping;
@property(readonly, copy) NSString *precomposedStringWithCompatibilityMapping;
/// nil if the transform cannot be applied.
- (nullable NSString *)stringByApplyingTransform:(NSStringTransform)transform
                                         reverse:(BOOL)isReverse;

/// A composed character is what a reader takes for one, such as a letter with its accents, or a
/// flag.
- (NSRange)rangeOfComposedCharacterSequenceAtIndex:(NSUInteger)index;
- (NSRange)rangeOfComposedCharacterSequencesForRange:(NSRange)range;
/// The enclosing ranges cover the whole range, line endings and spaces included. The block may
/// change a mutable string within the enclosing range that it was given.
- (void)enumerateSubstringsInRange:(NSRange)range
                           options:(NSStringEnumerationOptions)options
                        usingBlock:(void (^)(NSString *_Nullable substring, NSRange range,
                                             NSRange enclosingRange, BOOL *stop))block;
- (void)enumerateLinesUsingBlock:(void (^)(NSString *line, BOOL *stop))block;
@end

@interface NSString (Numbers)
/// The decimal number at the start, after any spaces, or 0. Integers stop at their type's limits.
@property(readonly) int intValue;
@property(readonly) NSInteger integerValue;
@property(readonly) long long longLongValue;
@property(readonly) float floatValue;
@property(readonly) double doubleValue;
/// Whether it starts with Y, y, T, t or a whole number other than 0.
@property(readonly) BOOL boolValue;
@end

@interface NSString (Encodings)
/// These give nil, NULL or 0 for what is not valid in the encoding.
+ (nullable instancetype)stringWithCString:(const char *)bytes encoding:(NSStringEncoding)encoding;
- (nullable instancetype)initWithCString:(const char *)bytes encoding:(NSStringEncoding)encoding;
- (nullable instancetype)initWithBytes:(const void *)bytes
                                length:(NSUInteger)length
                              encoding:(NSStringEncoding)encoding;
/// Copies the bytes all the same. It frees them only if it succeeds.
- (nullable instancetype)initWithBytesNoCopy:(void *)bytes
                                      length:(NSUInteger)length
                                    encoding:(NSStringEncoding)encoding
                                freeWhenDone:(BOOL)frees;
- (nullable instancetype)initWithData:(NSData *)data encoding:(NSStringEncoding)encoding;
- (nullable NSData *)dataUsingEncoding:(NSStringEncoding)encoding;
/// If lossy, a character that the encoding lacks becomes "?", or in UTF-8 U+FFFD.
- (nullable NSData *)dataUsingEncoding:(NSStringEncoding)encoding
                  allowLossyConversion:(BOOL)isLossy;
- (nullable const char *)cStringUsingEncoding:(NSStringEncoding)encoding NS_RETURNS_INNER_POINTER;
/// NO also if the bytes and their closing zero need more than `size`.
- (BOOL)getCString:(char *)bytes maxLength:(NSUInteger)size encoding:(NSStringEncoding)encoding;
- (NSUInteger)lengthOfBytesUsingEncoding:(NSStringEncoding)encoding;
- (NSUInteger)maximumLengthOfBytesUsingEncoding:(NSStringEncoding)encoding;
- (BOOL)canBeConvertedToEncoding:(NSStringEncoding)encoding;
@end

@interface NSMutableString (Searching)
/// Returns the number of matches.
- (NSUInteger)replaceOccurrencesOfString:(NSString *)target
                              withString:(NSString *)replacement
                                 options:(NSStringCompareOptions)options
                                   range:(NSRange)range;
@end

@interface NSMutableString (Editing)
- (void)insertString:(NSString *)string atIndex:(NSUInteger)index;
- (void)deleteCharactersInRange:(NSRange)range;
@end

NS_ASSUME_NONNULL_END
#endif
#endif
