//! Builds the kernels.

fn main() {
    omp_codegen::build();
}
