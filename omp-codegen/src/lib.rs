//! Builds target regions into kernels.
