fn main() {
    omp_codegen::build();
}
