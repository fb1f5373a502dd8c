//! OpenMP for stable Rust.
