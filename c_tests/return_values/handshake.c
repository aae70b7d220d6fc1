// Each pairing of a callee's call with a caller's, with the claim in its place and out of it.
#include "pool_page.h"

typedef id Call(id);

// claim(give(object)), with the two return addresses 8 bytes apart, or 12 for `claim_late`.
id claim_at_once(id object, Call *give, Call *claim),
    claim_late(id object, Call *give, Call *claim);

#if defined(__x86_64__)
#define DEFINE_CALLER(name, padding)                                                        \
    __asm__(".pushsection .text\n" name ": push %rbx; mov %rdx, %rbx; call *%rsi\n"         \
            "mov %rax, %rdi; .fill 3 + " padding ", 1, 0x90; call *%rbx; pop %rbx; ret\n"   \
            ".popsection")
#else
#define DEFINE_CALLER(name, padding)                                                        \
    __asm__(".pushsection .text\n.p2align 2\n" name ": stp x19, x30, [sp, -16]!\n"          \
            "mov x19, x2; blr x1; .rept 1 + " padding " / 4; mov x29, x29; .endr\n"         \
            "blr x19; ldp x19, x30, [sp], 16; ret\n.popsection")
#endif
DEFINE_CALLER("claim_at_once", "0");
DEFINE_CALLER("claim_late", "4");

static long pooled(id object) { return objc_arc_autorelease_count_for_object_np(object); }

// `given` and `kept` are the references that the callee takes from its caller and the claim
// returns.
static void check_pairing(Call *give, long given, Call *claim, long kept) {
    void *pool = objc_autoreleasePoolPush();
    id object = new_probe();
    retain_times(object, 2 * given);
    CHECK_PTR_EQ(claim_at_once(object, give, claim), object);
    CHECK_EQ(pooled(object), 0);
    CHECK_EQ(count_of(object), 1 + given + kept);

    CHECK_PTR_EQ(claim_late(object, give, claim), object);
    CHECK_EQ(pooled(object), 1);
    CHECK_EQ(count_of(object), 2 + 2 * kept);
    objc_autoreleasePoolPop(pool);
    CHECK_ALIVE(1);
    release_times(object, 1 + 2 * kept);
    CHECK_ALIVE(0);
}

static id give_nothing(id object) { return object; }

// The same call site runs again, and this time its callee hands nothing over.
static void an_offer_is_good_only_once(void) {
    void *pool = objc_autoreleasePoolPush();
    id object = objc_autorelease(new_probe());
    claim_at_once(object, objc_retainAutoreleaseReturnValue,
                  objc_unsafeClaimAutoreleasedReturnValue);
    claim_at_once(object, give_nothing, objc_unsafeClaimAutoreleasedReturnValue);
    CHECK_ALIVE(1);

    // Here the first claim is of some other object, and fails.
    claim_at_once(object, objc_retainAutoreleaseReturnValue, give_nothing);
    objc_unsafeClaimAutoreleasedReturnValue((id)probe_class());
    claim_at_once(object, give_nothing, objc_unsafeClaimAutoreleasedReturnValue);
    CHECK_EQ(pooled(object), 2);
    objc_autoreleasePoolPop(pool);
}

static void unsafe_claim_frees_at_once(void) {
    claim_at_once(new_named('d'), objc_autoreleaseReturnValue,
                  objc_unsafeClaimAutoreleasedReturnValue);
    CHECK_TRAIL("d");
}

static void overrides_are_skipped_or_sent_once(void) {
    void *pool = objc_autoreleasePoolPush();
    id object = new_instance(marking_class());
    SEND(id, object, "self");
    claim_at_once(object, objc_autoreleaseReturnValue, objc_retainAutoreleasedReturnValue);
    CHECK_TRAIL("");
    claim_late(object, objc_autoreleaseReturnValue, objc_retainAutoreleasedReturnValue);
    CHECK_TRAIL("+a");
    objc_autoreleasePoolPop(pool);
    CHECK_TRAIL("-");
    _objc_rootRelease(object);
}

int main(void) {
    const struct {
        Call *call;
        long references;
    } gives[] = {{objc_autoreleaseReturnValue, 1}, {objc_retainAutoreleaseReturnValue, 0}},
      claims[] = {{objc_retainAutoreleasedReturnValue, 1},
                  {objc_claimAutoreleasedReturnValue, 1},
                  {objc_unsafeClaimAutoreleasedReturnValue, 0}};
    for (int give = 0; give < 2; give++) {
        for (int claim = 0; claim < 3; claim++) {
            check_pairing(gives[give].call, gives[give].references, claims[claim].call,
                          claims[claim].references);
        }
    }
    an_offer_is_good_only_once();
    unsafe_claim_frees_at_once();
    overrides_are_skipped_or_sent_once();
    CHECK_ALIVE(0);
}
