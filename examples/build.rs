//! Builds the target regions into kernels.

fn main() {
    omp_codegen::build();
}
