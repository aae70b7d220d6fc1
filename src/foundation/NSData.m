#include "strings/Strings.h"
#include "strings/TextSearch.h"

@interface NSData () {
  @package
    uint8_t *_bytes;
    size_t _length;
    /// 0 unless the bytes are for `free`.
    size_t _capacity;
    void (^_deallocator)(void *, NSUInteger);
}
@end

static Class data_class, mutable_data_class;

/// Asks a subclass, which may keep its bytes elsewhere.
static inline Text contents_of(NSData *data) {
    Class class = object_getClass(data);
    bool is_plain = class == data_class || class == mutable_data_class;
    return ascii_text((is_plain ? data->_bytes : [data bytes]) ?: (const void *)"",
                      is_plain ? data->_length : [data length]);
}

static Text slice_of(NSData *self, SEL _cmd, NSRange range) {
    Text contents = contents_of(self);
    require_range(self, _cmd, range, "length", contents.length);
    return text_slice(contents, range.location, range.length);
}

@implementation NSData

+ (void)initialize {
    if (self != [NSData class]) return;
    data_class = self;
    // By name, since a message would wait for a thread that is initialising the subclass.
    mutable_data_class = (Class)objc_getRequiredClass("NSMutableData");
}

- (void)dealloc {
    if (_capacity > 0) free(_bytes);
    if (_deallocator) {
        _deallocator(_bytes, _length);
        [_deallocator release];
    }
    [super dealloc];
}

#pragma mark Making

- (instancetype)initWithBytes:(const void *)bytes length:(NSUInteger)length {
    if (length == 0) return self;
    if (!bytes) FAIL_TO_INITIALIZE("the bytes are NULL, but the length is %lu", length);
    if (!(_bytes = length <= NSIntegerMax ? malloc(length) : NULL)) {
        FAIL_TO_INITIALIZE("there is no memory for %lu bytes", length);
    }
    memcpy(_bytes, bytes, _length = _capacity = length);
    return self;
}

- (instancetype)initWithData:(NSData *)data {
    Text contents = contents_of(data);
    return [self initWithBytes:contents.units length:contents.length];
}

- (instancetype)initWithBytesNoCopy:(void *)bytes length:(NSUInteger)length {
    return [self initWithBytesNoCopy:bytes length:length freeWhenDone:YES];
}

- (instancetype)initWithBytesNoCopy:(void *)bytes
                             length:(NSUInteger)length
                       freeWhenDone:(BOOL)frees {
    if (object_getClass(self) != data_class && [self isKindOfClass:mutable_data_class]) {
        FREED void *unwanted = frees ? bytes : NULL;
        return [self initWithBytes:bytes length:length];
    }
    if (!bytes && length > 0) {
        FAIL_TO_INITIALIZE("the bytes are NULL, but the length is %lu", length);
    }
    _bytes = bytes;
    _length = length;
    _capacity = frees ? length ?: 1 : 0;
    return self;
}

- (instancetype)initWithBytesNoCopy:(void *)bytes
                             length:(NSUInteger)length
                        deallocator:(void (^)(void *, NSUInteger))deallocator {
    self = [self initWithBytesNoCopy:bytes length:length freeWhenDone:NO];
    if (self && ![self isKindOfClass:mutable_data_class]) {
        _deallocator = [deallocator copy];
    } else if (deallocator) {
        deallocator(bytes, length);
    }
    return self;
}

+ (instancetype)data {
    return [[[self alloc] init] autorelease];
}

+ (instancetype)dataWithBytes:(const void *)bytes length:(NSUInteger)length {
    return [[[self alloc] initWithBytes:bytes length:length] autorelease];
}

+ (instancetype)dataWithData:(NSData *)data {
    return [[[self alloc] initWithData:data] autorelease];
}

+ (instancetype)dataWithBytesNoCopy:(void *)bytes length:(NSUInteger)length {
    return [self dataWithBytesNoCopy:bytes length:length freeWhenDone:YES];
}

+ (instancetype)dataWithBytesNoCopy:(void *)bytes
                             length:(NSUInteger)length
                       freeWhenDone:(BOOL)frees {
    return [[[self alloc] initWithBytesNoCopy:bytes length:length freeWhenDone:frees] autorelease];
}

- (id)copyWithZone:(NSZone *)zone {
    // Borrowed bytes may be gone before the copy is.
    bool owns_bytes = _capacity > 0 || _deallocator || _length == 0;
    if (object_getClass(self) == data_class && owns_bytes) return [self retain];
    return [[NSData allocWithZone:zone] initWithData:self];
}

- (id)mutableCopyWithZone:(NSZone *)zone {
    return [[NSMutableData allocWithZone:zone] initWithData:self];
}

#pragma mark Reading

- (NSUInteger)length {
    return _length;
}

- (const void *)bytes {
    return _bytes;
}

- (void)getBytes:(void *)destination length:(NSUInteger)length {
    Text contents = contents_of(self);
    text_copy(text_slice(contents, 0, least(length, contents.length)), destination, false);
}

- (void)getBytes:(void *)destination range:(NSRange)range {
    text_copy(slice_of(self, _cmd, range), destination, false);
}

- (NSData *)subdataWithRange:(NSRange)range {
    return [NSData dataWithBytes:slice_of(self, _cmd, range).units length:range.length];
}

- (NSRange)rangeOfData:(NSData *)sought options:(NSDataSearchOptions)options range:(NSRange)range {
    REQUIRE_NONNULL(sought);
    Text contents = contents_of(self);
    require_range(self, _cmd, range, "length", contents.length);
    LOCAL_SEARCH(search, contents_of(sought),
                 NSLiteralSearch | (options & NSDataSearchBackwards ? NSBackwardsSearch : 0) |
                     (options & NSDataSearchAnchored ? NSAnchoredSearch : 0));
    return search_in(&search, contents, range);
}

- (void)enumerateByteRangesUsingBlock:(void (^)(const void *, NSRange, BOOL *))block {
    REQUIRE_NONNULL(block);
    Text contents = contents_of(self);
    if (contents.length > 0) block(contents.units, NSMakeRange(0, contents.length), &(BOOL){NO});
}

/// Of the length and both ends, so that it takes constant time.
- (NSUInteger)hash {
    enum { END = 32 };
    Text contents = contents_of(self);
    if (contents.length <= 2 * END) return text_hash(contents);
    return text_hash(text_slice(contents, 0, END)) * 31 + (uint32_t)contents.length +
           text_hash(text_slice(contents, contents.length - END, END));
}

- (BOOL)isEqual:(id)object {
    return [self isEqualToData:object];
}

- (BOOL)isEqualToData:(NSData *)other {
    if (other == self) return YES;
    if (object_getClass(other) != data_class && ![other isKindOfClass:data_class]) return NO;
    return text_equal(contents_of(self), contents_of(other));
}

- (NSString *)description {
    Text contents = contents_of(self);
    LOCAL_BUFFER(out);
    size_t spaces = contents.length ? (contents.length - 1) / 4 : 0;
    char *next = buffer_extend(&out, 2 * contents.length + spaces + 2, false);
    *next++ = '<';
    for (size_t i = 0; i < contents.length; i++) {
        if (i > 0 && i % 4 == 0) *next++ = ' ';
        *next++ = "0123456789abcdef"[text_at(contents, i) / 16];
        *next++ = "0123456789abcdef"[text_at(contents, i) % 16];
    }
    *next = '>';
    return string_from_buffer(&out);
}

@end

@implementation NSMutableData

@dynamic length;

+ (instancetype)dataWithCapacity:(NSUInteger)capacity {
    return [[[self alloc] initWithCapacity:capacity] autorelease];
}

+ (instancetype)dataWithLength:(NSUInteger)length {
    return [[[self alloc] initWithLength:length] autorelease];
}

/// The capacity is only a hint, and growing is cheap without it.
- (instancetype)initWithCapacity:(__unused NSUInteger)capacity {
    return [super init];
}

- (instancetype)initWithLength:(NSUInteger)length {
    if (length == 0) return self;
    if (!(_bytes = length <= NSIntegerMax ? calloc(length, 1) : NULL)) {
        [self release];
        return nil;
    }
    _length = _capacity = length;
    return self;
}

/// At least doubles, so that appends take amortised constant time.
static void reserve(NSMutableData *self, SEL _cmd, size_t length) {
    if (length <= self->_capacity) return;
    size_t capacity = greatest(greatest(length, 2 * self->_capacity), 56UL);
    void *bytes = capacity <= NSIntegerMax ? realloc(self->_bytes, capacity) : NULL;
    if (!bytes) FAIL("there is no memory for %zu bytes", length);
    self->_bytes = bytes;
    self->_capacity = capacity;
}

#pragma mark What a subclass may override

- (void *)mutableBytes {
    return _bytes;
}

- (void)setLength:(NSUInteger)length {
    reserve(self, _cmd, length);
    if (length > _length) memset(_bytes + _length, 0, length - _length);
    _length = length;
}

#pragma mark The rest

/// SIZE_MAX if it is more, which no allocation can meet.
static inline size_t sum(size_t left, size_t right) {
    return left > SIZE_MAX - right ? SIZE_MAX : left + right;
}

static void replace(NSMutableData *self, SEL _cmd, NSRange range, const void *bytes, size_t size) {
    Text old = contents_of(self);
    require_range(self, _cmd, NSMakeRange(range.location, 0), "length", old.length);
    size_t removed = least(range.length, old.length - range.location);
    size_t tail = old.length - range.location - removed, length = sum(old.length - removed, size);
    // The new bytes may be among those that move.
    bool is_own = size > 0 && (uintptr_t)bytes - (uintptr_t)old.units < old.length;
    FREED void *held = is_own ? memcpy(reallocate(NULL, size, 1), bytes, size) : NULL;
    if (length > old.length) [self setLength:length];
    if (length > 0) {
        uint8_t *gap = (uint8_t *)[self mutableBytes] + range.location;
        if (size != removed) memmove(gap + size, gap + removed, tail);
        bytes ? memcpy(gap, held ?: bytes, size) : memset(gap, 0, size);
    }
    if (length < old.length) [self setLength:length];
}

- (void)appendBytes:(const void *)bytes length:(NSUInteger)size {
    if (size == 0) return;
    REQUIRE_NONNULL(bytes);
    // A subclass that keeps its bytes elsewhere has no room here.
    if (size > _capacity - _length) {
        if (object_getClass(self) != mutable_data_class ||
            (uintptr_t)bytes - (uintptr_t)_bytes < _length) {
            return replace(self, _cmd, NSMakeRange([self length], 0), bytes, size);
        }
        reserve(self, _cmd, sum(_length, size));
    }
    uint8_t *end = _bytes + _length;
    _length += size;
    memcpy(end, bytes, size);
}

- (void)appendData:(NSData *)other {
    Text contents = contents_of(other);
    [self appendBytes:contents.units length:contents.length];
}

- (void)increaseLengthBy:(NSUInteger)extra {
    [self setLength:sum([self length], extra)];
}

- (void)setData:(NSData *)other {
    Text contents = contents_of(other);
    replace(self, _cmd, NSMakeRange(0, [self length]), contents.units, contents.length);
}

- (void)replaceBytesInRange:(NSRange)range withBytes:(const void *)bytes length:(NSUInteger)length {
    replace(self, _cmd, range, bytes, length);
}

- (void)replaceBytesInRange:(NSRange)range withBytes:(const void *)bytes {
    replace(self, _cmd, range, bytes, range.length);
}

- (void)resetBytesInRange:(NSRange)range {
    replace(self, _cmd, range, NULL, range.length);
}

@end
