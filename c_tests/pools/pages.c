// The pages: their header, the placeholder, boundaries, the chain, scribbling and hysteresis.
#include "pool_page.h"
#include "racing.h"

static void debugger_offsets(void) {
    CHECK_EQ(sizeof(Page), PAGE_BYTES);
    CHECK_EQ(objc_debug_autoreleasepoolpage_magic_offset, offsetof(Page, magic));
    CHECK_EQ(objc_debug_autoreleasepoolpage_next_offset, offsetof(Page, next));
    CHECK_EQ(objc_debug_autoreleasepoolpage_thread_offset, offsetof(Page, thread));
    CHECK_EQ(objc_debug_autoreleasepoolpage_parent_offset, offsetof(Page, parent));
    CHECK_EQ(objc_debug_autoreleasepoolpage_child_offset, offsetof(Page, child));
    CHECK_EQ(objc_debug_autoreleasepoolpage_depth_offset, offsetof(Page, depth));
    CHECK_EQ(objc_debug_autoreleasepoolpage_hiwat_offset, offsetof(Page, high_water));
    CHECK_EQ(objc_debug_autoreleasepoolpage_begin_offset, 56);
}

static void placeholder(void) {
    for (int repeat = 0; repeat < 2; repeat++) {
        CHECK_PTR_EQ(objc_autoreleasePoolPush(), PLACEHOLDER);
        objc_autorelease(nil);
        objc_autoreleasePoolPop(PLACEHOLDER);
    }
    CHECK_PTR_EQ(_objc_autoreleasePoolPush(), PLACEHOLDER);
    void *inner = objc_autoreleasePoolPush();
    Page *page = page_of(inner);
    CHECK_PTR_EQ(inner, &page->slots[1]);
    CHECK(!page->slots[0] && !page->slots[1]);
    autorelease_probes(3);
    _objc_autoreleasePoolPop(PLACEHOLDER);
    CHECK_ALIVE(0);
    CHECK_PTR_EQ(objc_autoreleasePoolPush(), &page->slots[0]);
}

static void check_header(const Page *page, const Page *parent, unsigned depth) {
    CHECK_EQ(page->magic, 0xA1A1A1A1);
    CHECK(!memcmp(page->words, "AUTORELEASE!", sizeof page->words));
    CHECK(pthread_equal(page->thread, pthread_self()));
    CHECK_PTR_EQ(page_of((void *)page), page);
    CHECK_PTR_EQ(page->parent, parent);
    CHECK_EQ(page->depth, depth);
}

static void chain(void) {
    use_a_pool();
    void *outer = objc_autoreleasePoolPush();
    Page *first = page_of(outer);
    check_header(first, NULL, 0);
    autorelease_probes(PAGE_SLOTS - 1);
    CHECK(slots_used(first) == PAGE_SLOTS && !first->child);

    // The same object again takes a slot again.
    id object = new_probe();
    for (int i = 0; i < PAGE_SLOTS; i++) objc_retainAutorelease(object);
    Page *second = first->child;
    check_header(second, first, 1);
    CHECK(slots_used(second) == PAGE_SLOTS && !second->child);
    for (int i = 0; i < PAGE_SLOTS; i++) {
        CHECK_PTR_EQ((uintptr_t)second->slots[i] & objc_debug_autoreleasepoolpage_ptr_mask, object);
    }

    void *inner = objc_autoreleasePoolPush();
    check_header(page_of(inner), second, 2);
    CHECK_PTR_EQ(inner, &second->child->slots[0]);
    objc_autoreleasePoolPop(inner);
    CHECK_EQ(count_of(object), 1 + PAGE_SLOTS);

    objc_autoreleasePoolPop(outer);
    objc_release(object);
    CHECK_ALIVE(0);
    CHECK_EQ(slots_used(first), 0);
    for (int i = 0; i < PAGE_SLOTS; i++) CHECK_PTR_EQ(first->slots[i], 0xA3A3A3A3A3A3A3A3);
}

static int pages_kept_after_pop(long slots_below) {
    void *outer = objc_autoreleasePoolPush();
    autorelease_probes(slots_below - 1);
    void *inner = objc_autoreleasePoolPush();
    autorelease_probes(3 * PAGE_SLOTS);
    CHECK_EQ(pages_from(page_of(inner)), 4);
    objc_autoreleasePoolPop(inner);
    int pages = pages_from(page_of(inner));
    objc_autoreleasePoolPop(outer);
    CHECK_EQ(pages_from(page_of(inner)), 1);
    return pages;
}

static void hysteresis(void) {
    CHECK_EQ(pages_kept_after_pop(251), 1);
    CHECK_EQ(pages_kept_after_pop(252), 2);
    CHECK_EQ(pages_kept_after_pop(PAGE_SLOTS - 1), 2);
}

static void check_own_slot_is_gone(id self) {
    id *slot = (id *)PROBE(self)->number;
    CHECK_PTR_EQ(*slot, 0xA3A3A3A3A3A3A3A3);
    CHECK_PTR_EQ(page_of(slot)->next, slot);
    mark('d');
}

static void slot_goes_before_the_release(void) {
    use_a_pool();
    id *pool = objc_autoreleasePoolPush();
    objc_autorelease(new_probe_that(check_own_slot_is_gone, (long)(pool + 1)));
    objc_autoreleasePoolPop(pool);
    CHECK_TRAIL("d");
}

int main(void) {
    debugger_offsets();
    on_another_thread(placeholder);
    on_another_thread(chain);
    on_another_thread(hysteresis);
    on_another_thread(slot_goes_before_the_release);
    CHECK_ALIVE(0);
}
