#include "Ranges.h"
#include "strings/Strings.h"

@interface NSIndexSet () {
  @package
    Ranges _ranges;
}
@end

static const NSRange EVERY_INDEX = {0, NSNotFound};

static const Ranges *ranges_of(id self, SEL _cmd, NSIndexSet *set) {
    static const Ranges none;
    if (!set) return &none;
    if (object_getClass(set) != object_getClass(self) && ![set isKindOfClass:[NSIndexSet class]]) {
        FAIL("%s is not an index set", object_getClassName(set));
    }
    return &set->_ranges;
}

static void add_range(NSIndexSet *self, SEL _cmd, NSRange range) {
    if (range.length > 0) require_range(self, _cmd, range, "limit", NSNotFound);
    ranges_add(&self->_ranges, range);
}

/// The part of any range that can hold indexes.
static inline NSRange clipped(NSRange range) {
    NSUInteger start = MIN(range.location, (NSUInteger)NSNotFound);
    return NSMakeRange(start, MIN(range.length, NSNotFound - start));
}

static inline NSUInteger first_from(const Ranges *ranges, NSUInteger index) {
    size_t place = ranges_find(ranges, index);
    return place < ranges->count ? MAX(index, ranges->all[place].location) : NSNotFound;
}

static inline NSUInteger last_before(const Ranges *ranges, NSUInteger end) {
    size_t place = ranges_find(ranges, end);
    if (place < ranges->count && ranges->all[place].location < end) return end - 1;
    return place > 0 ? NSMaxRange(ranges->all[place - 1]) - 1 : NSNotFound;
}

@implementation NSIndexSet

- (void)dealloc {
    ranges_clear(&_ranges);
    [super dealloc];
}

#pragma mark Making

- (instancetype)initWithIndexesInRange:(NSRange)range {
    SCOPED id unfinished = self = [self init];
    add_range(self, _cmd, range);
    unfinished = nil;
    return self;
}

- (instancetype)initWithIndex:(NSUInteger)index {
    return [self initWithIndexesInRange:NSMakeRange(index, 1)];
}

- (instancetype)initWithIndexSet:(NSIndexSet *)other {
    SCOPED id unfinished = self = [self init];
    ranges_copy(&_ranges, ranges_of(self, _cmd, other));
    unfinished = nil;
    return self;
}

+ (instancetype)indexSet {
    return [[self new] autorelease];
}

+ (instancetype)indexSetWithIndex:(NSUInteger)index {
    return [[[self alloc] initWithIndex:index] autorelease];
}

+ (instancetype)indexSetWithIndexesInRange:(NSRange)range {
    return [[[self alloc] initWithIndexesInRange:range] autorelease];
}

- (id)copyWithZone:(NSZone *)zone {
    if (object_getClass(self) == [NSIndexSet class]) return [self retain];
    return [[NSIndexSet allocWithZone:zone] initWithIndexSet:self];
}

- (id)mutableCopyWithZone:(NSZone *)zone {
    return [[NSMutableIndexSet allocWithZone:zone] initWithIndexSet:self];
}

#pragma mark Reading

- (NSUInteger)count {
    return _ranges.total;
}

- (NSUInteger)firstIndex {
    return _ranges.count ? _ranges.all[0].location : NSNotFound;
}

- (NSUInteger)lastIndex {
    return _ranges.count ? NSMaxRange(_ranges.all[_ranges.count - 1]) - 1 : NSNotFound;
}

- (NSUInteger)indexGreaterThanIndex:(NSUInteger)index {
    return index < NSNotFound ? first_from(&_ranges, index + 1) : NSNotFound;
}

- (NSUInteger)indexGreaterThanOrEqualToIndex:(NSUInteger)index {
    return first_from(&_ranges, index);
}

- (NSUInteger)indexLessThanIndex:(NSUInteger)index {
    return last_before(&_ranges, index);
}

- (NSUInteger)indexLessThanOrEqualToIndex:(NSUInteger)index {
    return last_before(&_ranges, index + (index < NSNotFound));
}

- (NSUInteger)getIndexes:(NSUInteger *)indexes
                maxCount:(NSUInteger)capacity
            inIndexRange:(NSRangePointer)range {
    NSRange wanted = range ? clipped(*range) : EVERY_INDEX;
    NSUInteger count = 0, end = NSMaxRange(wanted);
    for (size_t place = ranges_find(&_ranges, wanted.location);
         place < _ranges.count && _ranges.all[place].location < end && count < capacity; place++) {
        NSRange part = NSIntersectionRange(_ranges.all[place], wanted);
        for (size_t i = 0; i < part.length && count < capacity; i++) {
            indexes[count++] = part.location + i;
        }
    }
    if (range && count > 0) {
        *range = NSMakeRange(indexes[count - 1] + 1, end - indexes[count - 1] - 1);
    }
    return count;
}

- (BOOL)containsIndex:(NSUInteger)index {
    return ranges_contain(&_ranges, NSMakeRange(index, 1));
}

- (BOOL)containsIndexesInRange:(NSRange)range {
    return range.length > 0 && ranges_contain(&_ranges, range);
}

- (BOOL)containsIndexes:(NSIndexSet *)other {
    return ranges_contain_all(&_ranges, ranges_of(self, _cmd, other));
}

- (BOOL)intersectsIndexesInRange:(NSRange)range {
    return first_from(&_ranges, range.location) < NSMaxRange(clipped(range));
}

- (NSUInteger)countOfIndexesInRange:(NSRange)range {
    range = clipped(range);
    NSUInteger count = 0;
    for (size_t place = ranges_find(&_ranges, range.location);
         place < _ranges.count && _ranges.all[place].location < NSMaxRange(range); place++) {
        count += NSIntersectionRange(_ranges.all[place], range).length;
    }
    return count;
}

- (NSUInteger)hash {
    return _ranges.total * 31 + [self firstIndex] + [self lastIndex] * 7919;
}

- (BOOL)isEqual:(id)object {
    return [self isEqualToIndexSet:object];
}

- (BOOL)isEqualToIndexSet:(NSIndexSet *)other {
    return [other isKindOfClass:[NSIndexSet class]] && ranges_equal(&_ranges, &other->_ranges);
}

- (NSString *)description {
    NSMutableString *text = [NSMutableString stringWithString:[super description]];
    if (_ranges.count == 0) return [text stringByAppendingString:@"(no indexes)"];
    [text appendFormat:@"[number of indexes: %zu (in %zu ranges), indexes: (", _ranges.total,
                       _ranges.count];
    for (size_t i = 0; i < _ranges.count; i++) {
        [text appendFormat:@"%s%lu", i > 0 ? " " : "", _ranges.all[i].location];
        if (_ranges.all[i].length > 1) [text appendFormat:@"-%lu", NSMaxRange(_ranges.all[i]) - 1];
    }
    return [text stringByAppendingString:@")]"];
}

#pragma mark Enumerating

// Each goes through a copy, so that the block may change the set.

- (void)enumerateIndexesUsingBlock:(void (^)(NSUInteger, BOOL *))block {
    [self enumerateIndexesInRange:EVERY_INDEX options:0 usingBlock:block];
}

- (void)enumerateIndexesWithOptions:(NSEnumerationOptions)options
                         usingBlock:(void (^)(NSUInteger, BOOL *))block {
    [self enumerateIndexesInRange:EVERY_INDEX options:options usingBlock:block];
}

- (void)enumerateIndexesInRange:(NSRange)range
                        options:(NSEnumerationOptions)options
                     usingBlock:(void (^)(NSUInteger, BOOL *))block {
    REQUIRE_NONNULL(block);
    range = clipped(range);
    size_t first = ranges_find(&_ranges, range.location);
    size_t end = MIN(ranges_find(&_ranges, NSMaxRange(range)) + 1, _ranges.count);
    if (first >= end) return;
    LOCAL_RANGES(copy);
    ranges_copy(&copy, &(Ranges){.all = _ranges.all + first, .count = end - first});
    bool is_reverse = options & NSEnumerationReverse;
    BOOL stop = NO;
    for (size_t step = 0; step < copy.count && !stop; step++) {
        NSRange part =
            NSIntersectionRange(copy.all[is_reverse ? copy.count - 1 - step : step], range);
        for (size_t i = 0; i < part.length && !stop; i++) {
            block(is_reverse ? NSMaxRange(part) - 1 - i : part.location + i, &stop);
        }
    }
}

- (void)enumerateRangesUsingBlock:(void (^)(NSRange, BOOL *))block {
    REQUIRE_NONNULL(block);
    LOCAL_RANGES(copy);
    ranges_copy(&copy, &_ranges);
    BOOL stop = NO;
    for (size_t i = 0; i < copy.count && !stop; i++) block(copy.all[i], &stop);
}

- (NSUInteger)indexPassingTest:(BOOL (^)(NSUInteger, BOOL *))test {
    REQUIRE_NONNULL(test);
    __block NSUInteger found = NSNotFound;
    [self enumerateIndexesUsingBlock:^(NSUInteger index, BOOL *stop) {
        if (!test(index, stop)) return;
        found = index;
        *stop = YES;
    }];
    return found;
}

- (NSIndexSet *)indexesPassingTest:(BOOL (^)(NSUInteger, BOOL *))test {
    REQUIRE_NONNULL(test);
    NSIndexSet *passed = [NSIndexSet indexSet];
    [self enumerateIndexesUsingBlock:^(NSUInteger index, BOOL *stop) {
        if (test(index, stop)) ranges_add(&passed->_ranges, NSMakeRange(index, 1));
    }];
    return passed;
}

@end

@implementation NSMutableIndexSet

- (void)addIndex:(NSUInteger)index {
    add_range(self, _cmd, NSMakeRange(index, 1));
}

- (void)addIndexesInRange:(NSRange)range {
    add_range(self, _cmd, range);
}

- (void)addIndexes:(NSIndexSet *)other {
    const Ranges *theirs = ranges_of(self, _cmd, other);
    if (theirs->count == 1) return ranges_add(&_ranges, theirs->all[0]);
    ranges_combine(&_ranges, theirs, COMBINE_UNION);
}

- (void)removeIndex:(NSUInteger)index {
    ranges_remove(&_ranges, clipped(NSMakeRange(index, 1)));
}

- (void)removeIndexesInRange:(NSRange)range {
    ranges_remove(&_ranges, clipped(range));
}

- (void)removeIndexes:(NSIndexSet *)other {
    const Ranges *theirs = ranges_of(self, _cmd, other);
    if (theirs->count == 1) return ranges_remove(&_ranges, theirs->all[0]);
    ranges_combine(&_ranges, theirs, COMBINE_DIFFERENCE);
}

- (void)removeAllIndexes {
    ranges_clear(&_ranges);
}

- (void)shiftIndexesStartingAtIndex:(NSUInteger)index by:(NSInteger)distance {
    if (index >= NSNotFound) return;
    NSUInteger last = [self lastIndex], fall = distance < 0 ? -(NSUInteger)distance : 0;
    if (distance > 0 && last != NSNotFound && last >= index &&
        last + (NSUInteger)distance >= NSNotFound) {
        FAIL_RANGE("index %lu cannot move up by %ld", last, distance);
    }
    NSRange staying = NSMakeRange(0, index - MIN(index, fall));
    NSRange moving = clipped(NSMakeRange(MAX(index, fall), NSNotFound));
    Ranges shifted = {0};
    for (size_t i = 0; i < _ranges.count && _ranges.all[i].location < staying.length; i++) {
        ranges_add(&shifted, NSIntersectionRange(_ranges.all[i], staying));
    }
    for (size_t i = ranges_find(&_ranges, moving.location); i < _ranges.count; i++) {
        NSRange part = NSIntersectionRange(_ranges.all[i], moving);
        ranges_add(&shifted, NSMakeRange(part.location + (NSUInteger)distance, part.length));
    }
    ranges_clear(&_ranges);
    _ranges = shifted;
}

@end
