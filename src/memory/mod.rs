//! The memory manager: counts, side tables, weak references, pools, associations, instances.
