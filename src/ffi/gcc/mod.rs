//! The exports that only GCC's runtime has. Its own headers declare them, and ours do not.

mod compiler;
mod runtime;
mod threads;
