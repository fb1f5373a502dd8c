//! The directives of the `omp` crate.
