// The runtime's memory paths, each as a `Work` on objects of its own.
#pragma once
#include "measure.h"

Work retain_and_release, store_strong, create_and_free, create_and_autorelease, push_and_pop,
    return_and_claim, load_weak, create_with_weak_reference, get_atomic_property,
    set_atomic_property, create_with_association, copy_and_release_block, synchronize;

// The same, on an object of the caller's.
void retain_and_release_object(void *object, long count);
void load_weak_to_object(void *object, long count);
void synchronize_on_object(void *object, long count);
