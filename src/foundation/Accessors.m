// Finds the method or ivar for a key, and remembers it.
#include "Keys.h"
#include "strings/Strings.h"

#include <objc/encoding.h>
#include <objc/slot.h>

/// Spells a name for the key, in `name`. A prefix that ends in a letter capitalises the key.
static const char *spell(char *name, const char *prefix, const char *key, const char *suffix) {
    char *start = stpcpy(name, prefix);
    strcpy(stpcpy(start, key), suffix);
    if (start > name && start[-1] != '_' && *start >= 'a' && *start <= 'z') *start ^= 0x20;
    return name;
}

static bool find_method(Accessor *accessor, Class class, const char *name, bool is_setter) {
    SEL selector = sel_registerName(name);
    Method method = class_getInstanceMethod(class, selector);
    const char *type = method ? method_getTypeEncoding(method) : NULL;
    if (!type) return false;
    // The result, the receiver and the selector come before a setter's argument.
    for (int skipped = 0; is_setter && skipped < 3; skipped++) type = objc_skip_argspec(type);
    type = objc_skip_type_qualifiers(type);
    *accessor = (Accessor){class_getMethodImplementation(class, selector), selector, NULL, type};
    return *type != 'v' && *type != '\0';
}

static bool find_ivar(Accessor *accessor, id object, const char *name) {
    // A tagged object has no memory, and the isa is not a plain pointer.
    if (_objc_isTaggedPointer(object) || strcmp(name, "isa") == 0) return false;
    Ivar ivar = class_getInstanceVariable(object_getClass(object), name);
    if (!ivar || ![[object class] accessInstanceVariablesDirectly]) return false;
    const char *type = objc_skip_type_qualifiers(ivar_getTypeEncoding(ivar) ?: "?");
    *accessor = (Accessor){.ivar = ivar, .type = type};
    return true;
}

static bool search(Accessor *accessor, id object, NSString *string, bool is_setter) {
    static const char *const getters[] = {"get", "", "is", "_", NULL};
    static const char *const setters[] = {"set", "_set", NULL};
    static const char *const ivars[] = {"_", "_is", "", "is", NULL};
    LOCAL_TEXT(text, string);
    size_t size;
    FREED void *key = text_to_utf8(text, REFUSE_INVALID, &size);
    if (!key || size == 0 || strlen(key) != size || strchr(key, ':')) return false;
    FREED void *name = reallocate(NULL, size + sizeof "_set:", 1);
    for (const char *const *prefix = is_setter ? setters : getters; *prefix; prefix++) {
        spell(name, *prefix, key, is_setter ? ":" : "");
        if (find_method(accessor, object_getClass(object), name, is_setter)) return true;
    }
    for (const char *const *prefix = ivars; *prefix; prefix++) {
        if (find_ivar(accessor, object, spell(name, *prefix, key, ""))) return true;
    }
    return false;
}

/// An accessor that was found. The table holds no other keys, so the program's classes bound its
/// size. It takes no lock, and owns its strings, since a class may be disposed of.
typedef struct Known {
    const struct Known *next;
    Class class;
    NSString *key;
    bool is_setter;
    /// For an ivar, `selector` is that of the usual method.
    Accessor accessor;
    const char *ivar_name;
    /// `objc_method_cache_version`, which changes when a class is disposed of.
    uint64_t version;
} Known;

enum { BUCKET_BITS = 9 };
static _Atomic(const Known *) buckets[1 << BUCKET_BITS];

/// False if the class has changed since.
static inline bool recall(Accessor *accessor, id object, const Known *known) {
    *accessor = known->accessor;
    if (accessor->method) {
        return class_getMethodImplementation(known->class, accessor->selector) == accessor->method;
    }
    if (class_respondsToSelector(known->class, accessor->selector)) return false;
    // Relaxed: whoever disposed of the class has ordered that before the birth of this object.
    bool is_same_class =
        atomic_load_explicit(&objc_method_cache_version, memory_order_relaxed) == known->version;
    return is_same_class || find_ivar(accessor, object, known->ivar_name);
}

static void remember(_Atomic(const Known *) *bucket, Known known) {
    Accessor *accessor = &known.accessor;
    const char *ivar_name = accessor->ivar ? ivar_getName(accessor->ivar) : "";
    if (accessor->ivar) {
        const char *key = [known.key UTF8String];
        FREED void *name = reallocate(NULL, strlen(key) + sizeof "set:", 1);
        accessor->selector = sel_registerName(known.is_setter ? spell(name, "set", key, ":") : key);
    }
    Known *added =
        reallocate(NULL, sizeof known + strlen(ivar_name) + strlen(accessor->type) + 2, 1);
    known.ivar_name = strcpy((char *)(added + 1), ivar_name);
    accessor->type = strcpy((char *)(added + 1) + strlen(ivar_name) + 1, accessor->type);
    known.key = [known.key copy];
    *added = known;
    // Threads that race may each add the key, which does no harm.
    while (!atomic_compare_exchange_weak(bucket, &added->next, added)) continue;
}

bool find_accessor(Accessor *accessor, id object, NSString *key, bool is_setter) {
    Class class = object_getClass(object);
    uintptr_t hash = _objc_isTaggedPointer(key) ? (uintptr_t)key : [key hash];
    _Atomic(const Known *) *bucket =
        &buckets[((uintptr_t)class ^ hash) * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS)];
    // Acquire: pairs with the exchange in `remember` on another thread, and publishes the entries.
    for (const Known *known = atomic_load_explicit(bucket, memory_order_acquire); known;
         known = known->next) {
        if (known->class == class && known->is_setter == is_setter &&
            objects_equal(known->key, key)) {
            return recall(accessor, object, known) || search(accessor, object, key, is_setter);
        }
    }
    if (!search(accessor, object, key, is_setter)) return false;
    remember(bucket,
             (Known){NULL, class, key, is_setter, *accessor, NULL, objc_method_cache_version});
    return true;
}
