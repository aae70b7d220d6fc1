// Reading and writing an object's values by name.
#ifndef ARCRT_FOUNDATION_NSKEYVALUECODING_H
#define ARCRT_FOUNDATION_NSKEYVALUECODING_H

#include "NSDictionary.h"
#include "NSException.h"

#ifdef __OBJC__
NS_ASSUME_NONNULL_BEGIN

/// Raised for a key that an object has no accessor or ivar for.
FOUNDATION_EXPORT NSExceptionName const NSUndefinedKeyException;

/// Numbers and structs travel as NSNumber and NSValue. An array, a set or an ordered set passes a
/// key on to each of its objects, and a dictionary looks it up.
@interface NSObject (NSKeyValueCoding)
/// Tries the methods `getKey`, `key`, `isKey` and `_key`, then the ivars `_key`, `_isKey`, `key`
/// and `isKey`.
- (nullable id)valueForKey:(NSString *)key;
/// Tries the methods `setKey:` and `_setKey:`, then those ivars.
- (void)setValue:(nullable id)value forKey:(NSString *)key;
/// Keys with dots between them. After a collection may come an operator, such as `@sum`.
- (nullable id)valueForKeyPath:(NSString *)path;
- (void)setValue:(nullable id)value forKeyPath:(NSString *)path;
/// In these two, NSNull stands for nil.
- (NSDictionary<NSString *, id> *)dictionaryWithValuesForKeys:(NSArray<NSString *> *)keys;
- (void)setValuesForKeysWithDictionary:(NSDictionary<NSString *, id> *)values;

/// YES, unless a class overrides it to keep its ivars to itself.
@property(class, readonly) BOOL accessInstanceVariablesDirectly;
/// Unless overridden, these two raise NSUndefinedKeyException.
- (nullable id)valueForUndefinedKey:(NSString *)key;
- (void)setValue:(nullable id)value forUndefinedKey:(NSString *)key;
/// For nil in place of a number or a struct. Unless overridden, raises NSInvalidArgumentException.
- (void)setNilValueForKey:(NSString *)key;
@end

NS_ASSUME_NONNULL_END
#endif
#endif
