/* Classes, methods, instance variables, properties, protocols and associated objects. */
#ifndef ARCRT_OBJC_RUNTIME_H
#define ARCRT_OBJC_RUNTIME_H

#include "objc.h"

OBJC_BEGIN_DECLS

struct objc_method_description {
    SEL name;
    const char *types;
};

/** One attribute of a declared property, such as {"T", "@"} or {"N", ""}. */
typedef struct {
    const char *name;
    const char *value;
} objc_property_attribute_t;

/** What objc_enumerateClasses() calls. It is a block, so only clang with -fblocks can make one. */
#ifdef __BLOCKS__
typedef void (^objc_class_enumerator)(Class cls, BOOL *stop);
#else
typedef const void *objc_class_enumerator;
#endif

/** For objc_setHook_getClass(). */
typedef BOOL (*objc_hook_getClass)(const char *name, Class OBJC_UNRETAINED *cls);

/** For objc_enumerateClasses(): the classes that were made at run time. */
#define OBJC_DYNAMIC_CLASSES ((const void *)-1)

/** How an object holds a value that is associated with it. */
typedef uintptr_t objc_AssociationPolicy;
enum {
    OBJC_ASSOCIATION_ASSIGN = 0,
    OBJC_ASSOCIATION_RETAIN_NONATOMIC = 1,
    OBJC_ASSOCIATION_COPY_NONATOMIC = 3,
    OBJC_ASSOCIATION_RETAIN = 0x301,
    OBJC_ASSOCIATION_COPY = 0x303
};

/* A GNUstep small object has its tag in these bits, and its payload above them. */
#define OBJC_SMALL_OBJECT_MASK 7
#define OBJC_SMALL_OBJECT_SHIFT 3

/* The characters of a type encoding. */
#define _C_VOID 'v'
#define _C_BOOL 'B'
#define _C_CHR 'c'
#define _C_UCHR 'C'
#define _C_SHT 's'
#define _C_USHT 'S'
#define _C_INT 'i'
#define _C_UINT 'I'
#define _C_LNG 'l'
#define _C_ULNG 'L'
#define _C_LNG_LNG 'q'
#define _C_ULNG_LNG 'Q'
#define _C_INT128 't'
#define _C_UINT128 'T'
#define _C_FLT 'f'
#define _C_DBL 'd'
#define _C_LNG_DBL 'D'
#define _C_ID '@'
#define _C_CLASS '#'
#define _C_SEL ':'
#define _C_CHARPTR '*'
#define _C_ATOM '%'
#define _C_UNDEF '?'
#define _C_PTR '^'
#define _C_BFLD 'b'
#define _C_COMPLEX 'j'
#define _C_ATOMIC 'A'
#define _C_VECTOR '!'
#define _C_ARY_B '['
#define _C_ARY_E ']'
#define _C_STRUCT_B '{'
#define _C_STRUCT_E '}'
#define _C_UNION_B '('
#define _C_UNION_E ')'
#define _C_CONST 'r'
#define _C_IN 'n'
#define _C_INOUT 'N'
#define _C_OUT 'o'
#define _C_BYCOPY 'O'
#define _C_BYREF 'R'
#define _C_ONEWAY 'V'

#if !__has_feature(objc_arc)
/* Apple declares these two here. objc-arc.h describes them. */
id objc_loadWeak(id *variable);
id objc_storeWeak(id *variable, id value);
#endif

/* `make headers` generates this part from src/ffi/runtime. */

/**
 * Attaches `value` to `owner` under the address `key`, until the owner dies. Nil removes the key.
 */
void objc_setAssociatedObject(id owner, const void *key, id value, objc_AssociationPolicy policy);

/**
 * The value attached under `key`, or nil. With an atomic policy it is retained and autoreleased.
 */
id objc_getAssociatedObject(id owner, const void *key);

/**
 * Removes every association of `owner`.
 */
void objc_removeAssociatedObjects(id owner);

/**
 * Returns code for a method that calls a copy of `block`, with `self` and then the method's
 * arguments but no selector. NULL if `block` is nil, or the system gives no executable memory.
 */
IMP imp_implementationWithBlock(id block);

/**
 * The block behind a result of `imp_implementationWithBlock`, or nil for any other code.
 */
id imp_getBlock(IMP method);

/**
 * Releases the block behind a result of `imp_implementationWithBlock`, which must not be called
 * again. Returns NO for any other code.
 */
BOOL imp_removeBlock(IMP method);

/**
 * The type encoding of the method that `block` would make, for the caller to `free`. NULL unless
 * the block's first parameter is an object.
 */
char *block_copyIMPTypeEncoding_np(id block);

/**
 * For a Foundation: makes its root class the superclass of `_NSBlock`, and so of all blocks.
 * Only the first call has an effect, and returns YES.
 */
BOOL objc_create_block_classes_as_subclasses_of(Class superclass);

/**
 * The object's class, or a class's metaclass. Nil for nil.
 */
Class object_getClass(id object);

/**
 * Whether the object is a class or a metaclass.
 */
BOOL object_isClass(id object);

/**
 * The class's name, or "nil".
 */
const char *class_getName(Class cls);

/**
 * The superclass. Nil for a root class and for Nil.
 */
Class class_getSuperclass(Class cls);

/**
 * Whether it is a metaclass. NO for Nil.
 */
BOOL class_isMetaClass(Class cls);

/**
 * The size of an instance, which is a multiple of 8. It is 0 for Nil.
 */
size_t class_getInstanceSize(Class cls);

/**
 * The number that class_setVersion() stored, or 0.
 */
int class_getVersion(Class cls);

/**
 * Stores a number with the class, for archivers.
 */
void class_setVersion(Class cls, int version);

/**
 * Gives a class another superclass, and returns the old one. No ivar moves, so the two should
 * have the same ivars. A Nil argument changes nothing.
 */
Class class_setSuperclass(Class cls, Class superclass);

/**
 * The class with this name, or Nil. It tries no alias, and only the hook of objc_setHook_getClass().
 */
Class objc_lookUpClass(const char *name);

/**
 * Has `hook` asked for each class that is looked up by name and is not registered. It answers YES
 * after storing the class, and should otherwise pass the question to the hook before it. That one
 * is never NULL, and is stored in `*previous` before `hook` can be called.
 */
void objc_setHook_getClass(objc_hook_getClass hook, objc_hook_getClass *previous);

/**
 * The class with this name or alias. If there is none, it asks the hook of
 * objc_setHook_getClass(), and then _objc_lookup_class.
 */
Class objc_getClass(const char *name);

/**
 * The metaclass of the class that objc_getClass() finds, or Nil.
 */
Class objc_getMetaClass(const char *name);

/**
 * Like objc_getClass(), but a missing class is fatal.
 */
Class objc_getRequiredClass(const char *name);

/**
 * Stores up to `count` of the registered classes in `buffer`, which may be NULL. Returns how many
 * it stored, or how many there are if it was given no room.
 */
int objc_getClassList(Class *buffer, int count);

/**
 * The registered classes, ending with Nil, for the caller to free(). `count` may be NULL.
 */
Class *objc_copyClassList(unsigned int *count);

/**
 * Makes objc_getClass() find the class by another name too. NO if another class has that name.
 */
BOOL class_registerAlias_np(Class cls, const char *alias);

/**
 * The class that an alias stands for, or Nil.
 */
Class alias_getClass(const char *alias);

/**
 * Makes a class and its metaclass, each followed by `extra_bytes` of zeroes. A Nil superclass
 * makes a root class. Add ivars and methods, then call objc_registerClassPair(). Returns Nil if
 * the name is taken.
 */
Class objc_allocateClassPair(Class superclass, const char *name, size_t extra_bytes);

/**
 * Finishes a class from objc_allocateClassPair(), and lets it be found by name.
 */
void objc_registerClassPair(Class cls);

/**
 * Frees a class from objc_allocateClassPair(), which must have no instances. Any other class, and
 * one with subclasses, is reported and kept.
 */
void objc_disposeClassPair(Class cls);

/**
 * Makes and registers a class with the same superclass, ivars, methods, properties and protocols
 * as `original`. Returns Nil if the name is taken.
 */
Class objc_duplicateClass(Class original, const char *name, size_t extra_bytes);

/**
 * Chooses whether a C++ exception whose type is an Objective-C class selects its handler by the
 * object's real class (nonzero, the default) or by that type. Returns the previous choice. Clang
 * throws every object with the type `id`, which always goes by the real class.
 */
int objc_set_apple_compatible_objcxx_exceptions(int enabled);

/**
 * Called by `for (... in ...)` when the collection has changed. It goes to the handler, or else to
 * another library's function of this name, such as GNUstep Base's. With neither it is fatal.
 */
void objc_enumerationMutation(id collection);

/**
 * Sets the function that objc_enumerationMutation() calls. If that returns, the loop goes on.
 * NULL removes it.
 */
void objc_setEnumerationMutationHandler(void (*handler)(id collection));

/**
 * Whether the runtime has one of the features in objc/capabilities.h.
 */
int objc_test_capability(int capability);

/**
 * In developer mode (objc/developer.h), a loaded class replaces an earlier one of its name. If
 * their superclass and ivars are the same, the earlier one gets its methods. If not, the name
 * passes to the new class.
 */
void objc_setDeveloperMode_np(int mode);

/**
 * The path of the file that defines the class. NULL for a class that was made at run time.
 */
const char *class_getImageName(Class cls);

/**
 * The paths of the loaded files that hold Objective-C code, ending with NULL. The caller must
 * free() the array, but not the strings.
 */
const char **objc_copyImageNames(unsigned int *count);

/**
 * The names of the classes in one of those files, ending with NULL. The caller must free() the
 * array, but not the strings.
 */
const char **objc_copyClassNamesForImage(const char *path, unsigned int *count);

/**
 * Calls `block` with the classes of one image, until it sets its flag. `image` is a handle from
 * dlopen(), OBJC_DYNAMIC_CLASSES for the classes made at run time, or NULL for the image that holds
 * the block's code. Each other argument, unless NULL, is a condition that a class must meet.
 */
void objc_enumerateClasses(const void *image,
                           const char *name_prefix,
                           Protocol *conforming_to,
                           Class subclassing,
                           objc_class_enumerator block);

/**
 * A zeroed instance with a count of 1 and `extra` bytes after its ivars. Nil if there is no memory
 * or a constructor fails, and after a report if the size overflows.
 */
id class_createInstance(Class cls, size_t extra) OBJC_RETURNS_RETAINED;

/**
 * Fills `results` with up to `count` instances, which have raw isas, and returns how many it made.
 */
unsigned int class_createInstances(Class cls, size_t extra, OBJC_UNRETAINED id *results, unsigned int count);

/**
 * Makes an instance in `bytes`, which must be zeroed, and sized and aligned for the class.
 */
id objc_constructInstance(Class cls, void *bytes) OBJC_RETURNS_RETAINED;

/**
 * Runs the object's destructors, releases its associations and clears its weak variables, but
 * frees nothing. Returns the memory.
 */
void *objc_destructInstance(id value);

/**
 * objc_destructInstance(), and then frees the object. It sends no `dealloc`, and returns nil.
 */
id object_dispose(id value);

/**
 * The extra bytes of an instance or class. NULL for nil and for a tagged pointer.
 */
void *object_getIndexedIvars(id value);

/**
 * Changes an object's class, keeping its count, weak references and associations. Returns the old
 * class. With nil, a tagged pointer or Nil nothing changes.
 */
Class object_setClass(id value, Class cls);

/**
 * Makes `cls` the class of the pointers whose low three bits are `tag`, from 1 to 7. NO if the tag
 * is invalid or taken.
 */
BOOL objc_registerSmallObjectClass_np(Class cls, size_t tag);

/**
 * Adds an ivar between objc_allocateClassPair() and objc_registerClassPair(). NO at any other
 * time, if the class has an ivar of that name, or if an instance would reach 2 GiB.
 */
BOOL class_addIvar(Class cls,
                   const char *name,
                   size_t size,
                   uint8_t log2_alignment,
                   const char *types);

/**
 * The class's own or inherited ivar of this name, or NULL.
 */
Ivar class_getInstanceVariable(Class cls, const char *name);

/**
 * Like class_getInstanceVariable(), for the metaclass. Only the root class's ivars are found.
 */
Ivar class_getClassVariable(Class cls, const char *name);

/**
 * The class's own ivars, ending with NULL, for the caller to free(). NULL if there are none.
 * `count` may be NULL.
 */
Ivar *class_copyIvarList(Class cls, unsigned int *count);

/**
 * The ivar's name.
 */
const char *ivar_getName(Ivar ivar);

/**
 * The encoding of the ivar's type.
 */
const char *ivar_getTypeEncoding(Ivar ivar);

/**
 * The ivar's distance from the start of an instance.
 */
ptrdiff_t ivar_getOffset(Ivar ivar);

/**
 * Which words of the class's own ivars are strong, or NULL if none is. In each byte the high half
 * counts words to skip, and the low half words that are strong. A zero ends it.
 */
const uint8_t *class_getIvarLayout(Class cls);

/**
 * Like class_getIvarLayout(), for weak ivars.
 */
const uint8_t *class_getWeakIvarLayout(Class cls);

/**
 * Stores a copy for class_getIvarLayout(), before objc_registerClassPair(). It changes no
 * ivar's ownership.
 */
void class_setIvarLayout(Class cls, const uint8_t *layout);

/**
 * Like class_setIvarLayout(), for weak ivars.
 */
void class_setWeakIvarLayout(Class cls, const uint8_t *layout);

/**
 * The ivar's value, with no retain unless it is weak: that is retained and autoreleased. Nil for
 * nil and for a tagged pointer.
 */
id object_getIvar(id object, Ivar ivar);

/**
 * Stores as compiled code would into a strong or weak ivar, and with no retain into any other.
 */
void object_setIvar(id object, Ivar ivar, id value);

/**
 * Like object_setIvar(), but an ivar of unknown ownership is taken as strong.
 */
void object_setIvarWithStrongDefault(id object, Ivar ivar, id value);

/**
 * Finds an ivar by name, and returns it or NULL. `*value` gets the value of an object or pointer
 * ivar, and the address of any other.
 */
Ivar object_getInstanceVariable(id object,
                                const char *name,
                                void **value)
OBJC_SYMBOL(arcrt_get_instance_variable);

/**
 * Sets an ivar by name, as object_setIvar() does, and returns it or NULL. `value` is the value for
 * an object or pointer ivar, and points to the value for any other.
 */
Ivar object_setInstanceVariable(id object,
                                const char *name,
                                void *value)
OBJC_SYMBOL(arcrt_set_instance_variable);

/**
 * Like object_setInstanceVariable(), but an ivar of unknown ownership is taken as strong.
 */
Ivar object_setInstanceVariableWithStrongDefault(id object, const char *name, void *value);

/**
 * The symbol behind object_getInstanceVariable(). In a binary that was built against libobjc2's
 * headers, that call gives the address of every ivar instead.
 */
Ivar arcrt_get_instance_variable(id object, const char *name, void **value);

/**
 * The symbol behind object_setInstanceVariable(). In a binary that was built against libobjc2's
 * headers, that call takes the address of every value instead.
 */
Ivar arcrt_set_instance_variable(id object, const char *name, void *value);

/**
 * A copy of the object and of its `extra` extra bytes, with a count of 1. It retains its strong
 * ivars and registers its weak ones, runs no constructors, and has no associations. Nil and tagged
 * pointers are returned as they are.
 */
id object_copy(id object, size_t extra) OBJC_RETURNS_RETAINED;

/**
 * Whether instances have a method for the selector. It runs no resolver and no +initialize.
 */
BOOL class_respondsToSelector(Class cls, SEL selector);

/**
 * The class's own or inherited method, or NULL. If there is none, the class's resolver is asked.
 */
Method class_getInstanceMethod(Class cls, SEL selector);

/**
 * Like class_getInstanceMethod(), for a class method. `cls` may be the metaclass.
 */
Method class_getClassMethod(Class cls, SEL selector);

/**
 * The code that an instance would run for the selector, after +initialize. With no method it is
 * _objc_msgForward, or what the program's __objc_msg_forward2 hook answers for a nil receiver.
 */
IMP class_getMethodImplementation(Class cls, SEL selector);

/**
 * Apple's older name for class_getMethodImplementation().
 */
IMP class_lookupMethod(Class cls, SEL selector);

/**
 * Like class_getMethodImplementation(), for a result that comes back in memory.
 */
IMP class_getMethodImplementation_stret(Class cls, SEL selector);

/**
 * The class's own methods, ending with NULL, for the caller to free(). NULL if there are none.
 * `count` may be NULL.
 */
Method *class_copyMethodList(Class cls, unsigned int *count);

/**
 * Adds a method, which may override an inherited one. NO if the class has its own of that name.
 * `types` is copied, and may be NULL. With a NULL `imp` the method forwards.
 */
BOOL class_addMethod(Class cls, SEL selector, IMP imp, const char *types);

/**
 * Changes the class's own method and returns its old code, or else adds one and returns NULL. A
 * NULL `imp` adds one that forwards, and changes none.
 */
IMP class_replaceMethod(Class cls, SEL selector, IMP imp, const char *types);

/**
 * The method's selector, which has its types.
 */
SEL method_getName(Method method);

/**
 * The same as method_getName().
 */
SEL method_getTypedSelector_np(Method method);

/**
 * The encoding of the method's result and arguments.
 */
const char *method_getTypeEncoding(Method method);

/**
 * The method's code.
 */
IMP method_getImplementation(Method method);

/**
 * Changes the method's code, and returns the old. A NULL argument changes nothing.
 */
IMP method_setImplementation(Method method, IMP imp);

/**
 * Gives each method the other's code. A NULL argument changes nothing.
 */
void method_exchangeImplementations(Method a, Method b);

/**
 * Empties the method caches of a class and its subclasses, or of every class if given Nil. The
 * runtime's own calls never make this necessary.
 */
void _objc_flush_caches(Class cls);

/**
 * How many arguments the method takes, counting self and _cmd.
 */
unsigned int method_getNumberOfArguments(Method method);

/**
 * GCC's name for method_getNumberOfArguments().
 */
unsigned int method_get_number_of_arguments(Method method);

/**
 * The encoding of the result's type, for the caller to free().
 */
char *method_copyReturnType(Method method);

/**
 * The encoding of an argument's type, for the caller to free(). Argument 0 is self. NULL if there
 * is no such argument.
 */
char *method_copyArgumentType(Method method, unsigned int index);

/**
 * Fills `buffer` with the encoding of the result's type, as strncpy() would.
 */
void method_getReturnType(Method method, char *buffer, size_t size);

/**
 * Fills `buffer` with the encoding of an argument's type, as strncpy() would, or with zeroes if
 * there is no such argument.
 */
void method_getArgumentType(Method method, unsigned int index, char *buffer, size_t size);

/**
 * The method's selector and extended signature, valid for as long as the method is.
 */
struct objc_method_description *method_getDescription(Method method);

/**
 * The property of this name in the class, a superclass or a protocol that they adopt, or NULL. A
 * metaclass has the class properties.
 */
objc_property_t class_getProperty(Class cls, const char *name);

/**
 * The properties of the class itself, its categories and the protocols that they adopt, ending with
 * NULL, for the caller to free().
 */
objc_property_t *class_copyPropertyList(Class cls, unsigned int *count);

/**
 * Declares a property, and copies the strings. It adds no accessors. NO if the class has a
 * property of its own with that name. An attribute whose value is NULL is left out: give a flag "".
 */
BOOL class_addProperty(Class cls,
                       const char *name,
                       const objc_property_attribute_t *attributes,
                       unsigned int count);

/**
 * Changes the attributes of the class's own property, or else adds one.
 */
void class_replaceProperty(Class cls,
                           const char *name,
                           const objc_property_attribute_t *attributes,
                           unsigned int count);

/**
 * The property's name, or NULL for NULL.
 */
const char *property_getName(objc_property_t property);

/**
 * The property's attribute string, such as "T@,C,N,V_name", or NULL for NULL.
 */
const char *property_getAttributes(objc_property_t property);

/**
 * One attribute's value, for the caller to free(). It is "" for a flag, and NULL if absent.
 */
char *property_copyAttributeValue(objc_property_t property, const char *name);

/**
 * The attributes, ending with {NULL, NULL}. One free() releases the array and its strings.
 */
objc_property_attribute_t *property_copyAttributeList(objc_property_t property,
                                                      unsigned int *count);

/**
 * The registered protocol with this name, or NULL.
 */
Protocol *objc_getProtocol(const char *name);

/**
 * The registered protocols, ending with NULL, for the caller to free(). `count` may be NULL.
 */
Protocol *OBJC_UNRETAINED *objc_copyProtocolList(unsigned int *count);

/**
 * The protocol's name, or "nil".
 */
const char *protocol_getName(Protocol *protocol);

/**
 * Whether both are protocols, and have the same name.
 */
BOOL protocol_isEqual(Protocol *protocol, Protocol *other);

/**
 * Whether the protocol is `other`, or adopts it directly or through others.
 */
BOOL protocol_conformsToProtocol(Protocol *protocol, Protocol *other);

/**
 * The protocols that it adopts directly, ending with NULL, for the caller to free().
 */
Protocol *OBJC_UNRETAINED *protocol_copyProtocolList(Protocol *protocol, unsigned int *count);

/**
 * A method of the protocol or of one that it adopts. Both fields are NULL if there is none.
 */
struct objc_method_description protocol_getMethodDescription(Protocol *protocol,
                                                             SEL selector,
                                                             BOOL is_required,
                                                             BOOL is_instance);

/**
 * The signature that protocol_getMethodDescription() finds, with class names and block signatures.
 */
const char *_protocol_getMethodTypeEncoding(Protocol *protocol,
                                            SEL selector,
                                            BOOL is_required,
                                            BOOL is_instance);

/**
 * The protocol's own methods of one kind, ending with {NULL, NULL}, for the caller to free().
 */
struct objc_method_description *protocol_copyMethodDescriptionList(Protocol *protocol,
                                                                   BOOL is_required,
                                                                   BOOL is_instance,
                                                                   unsigned int *count);

/**
 * A property of the protocol or of one that it adopts, or NULL.
 */
objc_property_t protocol_getProperty(Protocol *protocol,
                                     const char *name,
                                     BOOL is_required,
                                     BOOL is_instance);

/**
 * The protocol's own required instance properties, ending with NULL, for the caller to free().
 */
objc_property_t *protocol_copyPropertyList(Protocol *protocol, unsigned int *count);

/**
 * Like protocol_copyPropertyList(), for any kind of property.
 */
objc_property_t *protocol_copyPropertyList2(Protocol *protocol,
                                            unsigned int *count,
                                            BOOL is_required,
                                            BOOL is_instance);

/**
 * Whether the class or a superclass adopts the protocol, directly or through others.
 */
BOOL class_conformsToProtocol(Class cls, Protocol *protocol);

/**
 * Makes the class adopt the protocol. NO if it conforms already.
 */
BOOL class_addProtocol(Class cls, Protocol *protocol);

/**
 * The protocols that the class itself and its categories adopt, ending with NULL, for the caller
 * to free().
 */
Protocol *OBJC_UNRETAINED *class_copyProtocolList(Class cls, unsigned int *count);

/**
 * Makes a protocol. Add to it, then call objc_registerProtocol(). NULL if the name is taken.
 */
Protocol *objc_allocateProtocol(const char *name);

/**
 * Finishes a protocol from objc_allocateProtocol(), and lets it be found by name. Later changes
 * are reported and ignored.
 */
void objc_registerProtocol(Protocol *protocol);

/**
 * Adds a method to a protocol under construction. `types` is copied.
 */
void protocol_addMethodDescription(Protocol *protocol,
                                   SEL name,
                                   const char *types,
                                   BOOL is_required,
                                   BOOL is_instance);

/**
 * Makes a protocol under construction adopt another, which must be registered.
 */
void protocol_addProtocol(Protocol *protocol, Protocol *addition);

/**
 * Adds a property to a protocol under construction, as class_addProperty() does to a class.
 */
void protocol_addProperty(Protocol *protocol,
                          const char *name,
                          const objc_property_attribute_t *attributes,
                          unsigned int count,
                          BOOL is_required,
                          BOOL is_instance);

/**
 * Adds a method to this object alone, which object_getClass() does not reveal. NO if it has its
 * own of that name, and for nil, a tagged pointer or a block. A class gets a class method.
 */
BOOL object_addMethod_np(id object, SEL selector, IMP imp, const char *types);

/**
 * Changes the object's own method and returns its old code, or else adds one and returns NULL.
 */
IMP object_replaceMethod_np(id object, SEL selector, IMP imp, const char *types);

/**
 * A new instance of the object's class, with zeroed ivars, that keeps the object alive and
 * inherits the methods that are added to it. The caller owns it.
 */
id object_clone_np(id object) OBJC_RETURNS_RETAINED;

/**
 * The object that object_clone_np() made this one from, or nil.
 */
id object_getPrototype_np(id object);

/**
 * The selector with this name and these types, which are copied if they are new. NULL types give
 * the untyped one.
 */
SEL sel_registerTypedName_np(const char *name, const char *types);

/**
 * The selector's types, or NULL if it has none.
 */
const char *sel_getType_np(SEL selector);

/**
 * Stores up to `count` of the signatures that are in use with a name. Returns how many there are.
 */
unsigned int sel_copyTypes_np(const char *name, const char **types, unsigned int count);

/**
 * Like sel_copyTypes_np(), with a selector for each signature.
 */
unsigned int sel_copyTypedSelectors_np(const char *name, SEL *selectors, unsigned int count);

/* End of the generated part. */

OBJC_END_DECLS

/* Sources written for libobjc2 expect these too. */
#include "encoding.h"
#include "message.h"
#include "slot.h"

#endif
