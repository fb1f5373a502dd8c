; Where the threads of every kernel start.

declare void @__omp_run(ptr, ptr)

define ptr @starts() {
  ret ptr @__omp_run
}
