//! From a message to its code: caches, lookup, `+initialize`, forwarding and the sends.
