; The runtime's functions that only generated code calls. Naming them here has them linked in.

declare void @__omp_run_combined(ptr, ptr)
declare void @__omp_run_serial(ptr, ptr)
declare i1 @__omp_is_serial()

define [3 x ptr] @roots() {
  ret [3 x ptr] [ptr @__omp_run_combined, ptr @__omp_run_serial, ptr @__omp_is_serial]
}
