//! What compiled code needs beyond objects: loading, blocks, exceptions, properties, locks.
