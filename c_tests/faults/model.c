// Seeded random operations, done both to the runtime and to a simple model of it. After each one,
// they must agree on what is alive, every count, every weak variable and every association.
#include "isa_fields.h"
#include "racing.h"

enum { OBJECTS = 12, VARIABLES = 24, KEYS = 3, STACK = 4000, NONE = -1, BOUNDARY = -2 };

static struct {
    id real;
    long count; // all references, or 0 once it is dead
    long owned; // those that the test may release
    int associated[KEYS];
} objects[OBJECTS];

static struct {
    id real;
    int target;
} weak[VARIABLES], strong;

static struct {
    int object;
    void *token;
} stack[STACK];

static int height;
static char keys[KEYS];
static Class classes[3];
static unsigned short generator[3];
static long seed, step;

#define AGREE(condition) CHECK_MSG(condition, "seed %ld, step %ld: %s", seed, step, #condition)

static int below(int limit) { return nrand48(generator) % limit; }
static id real(int object) { return object == NONE ? nil : objects[object].real; }

static int any_object(void) {
    int object = below(OBJECTS);
    return objects[object].count ? object : NONE;
}

static void model_release(int object);

static void model_store(int *place, int object) {
    int old = *place;
    if ((*place = object) != NONE) objects[object].count++;
    model_release(old);
}

static void model_release(int object) {
    if (object == NONE || --objects[object].count) return;
    for (int key = 0; key < KEYS; key++) model_store(&objects[object].associated[key], NONE);
    for (int i = 0; i < VARIABLES; i++) {
        if (weak[i].target == object) weak[i].target = NONE;
    }
}

static void create(void) {
    int object = below(OBJECTS);
    if (objects[object].count) return;
    objects[object].real = below(4) ? new_probe() : new_raw_probe();
    objects[object].count = objects[object].owned = 1;
    for (int key = 0; key < KEYS; key++) objects[object].associated[key] = NONE;
}

static void retain(void) {
    int object = any_object(), times = below(4) ? 1 : below(400);
    if (object == NONE) return;
    retain_times(real(object), times);
    objects[object].count += times;
    objects[object].owned += times;
}

static void give_up(int object, long times) {
    release_times(real(object), times);
    objects[object].owned -= times;
    while (times--) model_release(object);
}

static void release(void) {
    int object = below(OBJECTS), owned = objects[object].owned;
    give_up(object, below(2) ? owned : below(owned + 1));
}

static void note_autorelease(int object) {
    if (object == NONE) return;
    objects[object].count++;
    stack[height++].object = object;
}

static void autorelease(void) {
    int object = any_object();
    for (int times = below(30) ? 1 : 600; times > 0 && height < STACK; times--) {
        (below(2) ? objc_retainAutorelease : objc_retainAutoreleaseReturnValue)(real(object));
        note_autorelease(object);
    }
}

static void push(void) {
    if (height == STACK) return;
    stack[height].token = objc_autoreleasePoolPush();
    stack[height++].object = BOUNDARY;
}

static void pop_to(int boundary) {
    objc_autoreleasePoolPop(stack[boundary].token);
    while (height > boundary) {
        if (stack[--height].object != BOUNDARY) model_release(stack[height].object);
    }
}

static void pop(void) {
    int boundary = below(height);
    while (stack[boundary].object != BOUNDARY) boundary--;
    pop_to(boundary);
    if (height == 0) push();
}

static void store_strong(void) {
    int object = any_object();
    objc_storeStrong(&strong.real, real(object));
    model_store(&strong.target, object);
}

static void store_weak(void) {
    int variable = below(VARIABLES), object = weak[variable].target = any_object();
    AGREE(objc_storeWeak(&weak[variable].real, real(object)) == real(object));
}

static void load_weak(void) {
    int variable = below(VARIABLES);
    if (height == STACK) return;
    AGREE(objc_loadWeak(&weak[variable].real) == real(weak[variable].target));
    note_autorelease(weak[variable].target);
}

static void copy_or_move_weak(void) {
    int from = below(VARIABLES), to = (from + 1 + below(VARIABLES - 1)) % VARIABLES,
        moves = below(4) == 0;
    objc_destroyWeak(&weak[to].real);
    (moves ? objc_moveWeak : objc_copyWeak)(&weak[to].real, &weak[from].real);
    weak[to].target = weak[from].target;
    if (moves) weak[from].target = NONE;
}

static void associate(void) {
    int owner = any_object(), value = any_object(), key = below(KEYS);
    if (owner == NONE) return;
    // An object holds only later ones, so that there are no cycles.
    if (value <= owner) value = NONE;
    objc_setAssociatedObject(real(owner), &keys[key], real(value),
                             OBJC_ASSOCIATION_RETAIN_NONATOMIC);
    model_store(&objects[owner].associated[key], value);
}

static void remove_associations(void) {
    int owner = any_object();
    objc_removeAssociatedObjects(real(owner));
    for (int key = 0; owner != NONE && key < KEYS; key++)
        model_store(&objects[owner].associated[key], NONE);
}

static void change_class(void) { object_setClass(real(any_object()), classes[below(3)]); }

static void compare(void) {
    long alive = 0;
    for (int i = 0; i < OBJECTS; i++) alive += objects[i].count > 0;
    AGREE(objects_alive() == alive);
    for (int i = 0; i < OBJECTS; i++) {
        if (!objects[i].count) continue;
        AGREE(is_alive(real(i)) && count_of(real(i)) == objects[i].count);
        for (int key = 0; key < KEYS; key++) {
            AGREE(objc_getAssociatedObject(real(i), &keys[key]) ==
                  real(objects[i].associated[key]));
        }
    }
    for (int i = 0; i < VARIABLES; i++) AGREE(weak[i].real == real(weak[i].target));
}

static void run_one_seed(void) {
    static void (*const operations[])(void) = {
        create, create, retain, release, release, release, autorelease, push, pop, store_strong,
        store_weak, store_weak, load_weak, copy_or_move_weak, copy_or_move_weak, associate,
        associate, remove_associations, change_class,
    };
    generator[0] = generator[1] = generator[2] = ++seed;
    push();
    for (step = 0; step < scaled(5000); step++) {
        operations[below(sizeof operations / sizeof *operations)]();
        compare();
    }
    pop_to(0);
    objc_storeStrong(&strong.real, nil);
    model_store(&strong.target, NONE);
    for (int object = 0; object < OBJECTS; object++) give_up(object, objects[object].owned);
    compare();
    CHECK_ALIVE(0);
}

int main(void) {
    classes[0] = probe_class();
    classes[1] = overriding("Own", "retain", AS_IMP(probe_retain));
    classes[2] = subclass(probe_class(), "OS_object");
    strong.target = NONE;
    for (int i = 0; i < VARIABLES; i++) weak[i].target = NONE;
    for (int i = 0; i < 8; i++) run_one_seed();
    for (int i = 0; i < 8; i++) on_another_thread(run_one_seed);
}
