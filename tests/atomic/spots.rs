//! Threads update shared places.
