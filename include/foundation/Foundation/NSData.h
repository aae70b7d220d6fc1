// Bytes as objects.
#ifndef ARCRT_FOUNDATION_NSDATA_H
#define ARCRT_FOUNDATION_NSDATA_H

#include "NSRange.h"

#ifdef __OBJC__
NS_ASSUME_NONNULL_BEGIN

typedef NS_OPTIONS(NSUInteger, NSDataSearchOptions) {
    NSDataSearchBackwards = 1,
    /// Only at the start, or at the end if going backwards.
    NSDataSearchAnchored = 2,
};

/// Without a line length there is one line. With neither ending, lines end with both.
typedef NS_OPTIONS(NSUInteger, NSDataBase64EncodingOptions) {
    NSDataBase64Encoding64CharacterLineLength = 1,
    NSDataBase64Encoding76CharacterLineLength = 2,
    NSDataBase64EncodingEndLineWithCarriageReturn = 16,
    NSDataBase64EncodingEndLineWithLineFeed = 32,
};

typedef NS_OPTIONS(NSUInteger, NSDataBase64DecodingOptions) {
    /// Line endings are among those.
    NSDataBase64DecodingIgnoreUnknownCharacters = 1,
};

/// A subclass may supply its own contents by overriding `length` and `bytes`.
@interface NSData : NSObject <NSCopying, NSMutableCopying>
+ (instancetype)data;
+ (instancetype)dataWithBytes:(nullable const void *)bytes length:(NSUInteger)length;
+ (instancetype)dataWithData:(nullable NSData *)data;
- (instancetype)initWithBytes:(nullable const void *)bytes length:(NSUInteger)length;
- (instancetype)initWithData:(nullable NSData *)data;

/// These use the bytes where they are, and give them to `free` in the end unless told otherwise.
/// Mutable data copies them, and is done with them at once.
+ (instancetype)dataWithBytesNoCopy:(void *)bytes length:(NSUInteger)length;
+ (instancetype)dataWithBytesNoCopy:(void *)bytes
                             length:(NSUInteger)length
                       freeWhenDone:(BOOL)frees;
- (instancetype)initWithBytesNoCopy:(void *)bytes length:(NSUInteger)length;
- (instancetype)initWithBytesNoCopy:(void *)bytes
                             length:(NSUInteger)length
                       freeWhenDone:(BOOL)frees;
- (instancetype)initWithBytesNoCopy:(void *)bytes
                             length:(NSUInteger)length
                        deallocator:(nullable void (^)(void *bytes, NSUInteger length))deallocator;

@property(readonly) NSUInteger length;
/// May be NULL if the length is 0.
@property(readonly) const void *bytes NS_RETURNS_INNER_POINTER;
/// Copies at most `length` bytes.
- (void)getBytes:(void *)destination length:(NSUInteger)length;
- (void)getBytes:(void *)destination range:(NSRange)range;
- (BOOL)isEqualToData:(nullable NSData *)other;
- (NSData *)subdataWithRange:(NSRange)range;
/// {NSNotFound, 0} if there is no match. Empty data is found nowhere.
- (NSRange)rangeOfData:(NSData *)sought options:(NSDataSearchOptions)options range:(NSRange)range;
- (void)enumerateByteRangesUsingBlock:(void (^)(const void *bytes, NSRange range, BOOL *stop))block;
@end

@interface NSData (Base64)
/// These give nil for what is not base64, or lacks its padding.
- (nullable instancetype)initWithBase64EncodedString:(NSString *)string
                                             options:(NSDataBase64DecodingOptions)options;
- (nullable instancetype)initWithBase64EncodedData:(NSData *)data
                                           options:(NSDataBase64DecodingOptions)options;
- (NSString *)base64EncodedStringWithOptions:(NSDataBase64EncodingOptions)options;
- (NSData *)base64EncodedDataWithOptions:(NSDataBase64EncodingOptions)options;
@end

/// A subclass with contents of its own also overrides the first two properties.
@interface NSMutableData : NSData
/// Valid until the length changes.
@property(readonly) void *mutableBytes NS_RETURNS_INNER_POINTER;
/// New bytes are zero.
@property NSUInteger length;

+ (instancetype)dataWithCapacity:(NSUInteger)capacity;
- (instancetype)initWithCapacity:(NSUInteger)capacity;
/// These give nil if there is not that much memory.
+ (nullable instancetype)dataWithLength:(NSUInteger)length;
- (nullable instancetype)initWithLength:(NSUInteger)length;

- (void)increaseLengthBy:(NSUInteger)extra;
- (void)appendBytes:(const void *)bytes length:(NSUInteger)length;
- (void)appendData:(nullable NSData *)other;
- (void)setData:(nullable NSData *)other;
/// In these three the range must start within the data, and may reach beyond its end.
/// NULL stands for zeros.
- (void)replaceBytesInRange:(NSRange)range
                  withBytes:(nullable const void *)bytes
                     length:(NSUInteger)length;
- (void)replaceBytesInRange:(NSRange)range withBytes:(const void *)bytes;
- (void)resetBytesInRange:(NSRange)range;
@end

NS_ASSUME_NONNULL_END
#endif
#endif
