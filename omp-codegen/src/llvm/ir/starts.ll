; The two ways in which a kernel's threads start.

declare void @__omp_run_combined(ptr, ptr)
declare void @__omp_run_serial(ptr, ptr)

define [2 x ptr] @starts() {
  ret [2 x ptr] [ptr @__omp_run_combined, ptr @__omp_run_serial]
}
