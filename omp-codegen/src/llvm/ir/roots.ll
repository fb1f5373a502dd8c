; The runtime's functions that the pass adds calls of. Naming them here has them linked in.

declare void @__omp_team_wait()
declare void @__omp_start_over_unless(i1)
declare ptr @__omp_alloc(i64, i64)
declare ptr @__omp_alloc_zeroed(i64, i64)
declare ptr @__omp_realloc(ptr, i64, i64, i64)
declare void @__omp_dealloc(ptr, i64, i64)
declare void @__omp_alloc_error_handler(i64, i64)
declare void @__omp_no_alloc_shim_is_unstable_v2()

define [8 x ptr] @roots() {
  ret [8 x ptr] [
    ptr @__omp_team_wait,
    ptr @__omp_start_over_unless,
    ptr @__omp_alloc,
    ptr @__omp_alloc_zeroed,
    ptr @__omp_realloc,
    ptr @__omp_dealloc,
    ptr @__omp_alloc_error_handler,
    ptr @__omp_no_alloc_shim_is_unstable_v2
  ]
}
