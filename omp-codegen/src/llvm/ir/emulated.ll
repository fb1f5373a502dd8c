; The entry and the primitives for the emulated device. Each primitive calls the emulator, whose address is the first
; word of the control block, with its number in the runtime's `device::emulated::team::Call`.

@emulator = internal thread_local global ptr null

declare void @main(ptr, ptr)

define void @$NAME(ptr %control, ptr %arguments) nounwind {
  %emulator = load ptr, ptr %control
  store ptr %emulator, ptr @emulator
  call void @main(ptr %control, ptr %arguments)
  ret void
}

define internal i32 @call(i32 %number, i32 %a, i32 %b, i32 %c) {
  %emulator = load ptr, ptr @emulator
  %result = call i32 %emulator(i32 %number, i32 %a, i32 %b, i32 %c)
  ret i32 %result
}

define i32 @__omp_gpu_thread() {
  %value = call i32 @call(i32 0, i32 0, i32 0, i32 0)
  ret i32 %value
}

define i32 @__omp_gpu_threads() {
  %value = call i32 @call(i32 1, i32 0, i32 0, i32 0)
  ret i32 %value
}

define i32 @__omp_gpu_team() {
  %value = call i32 @call(i32 2, i32 0, i32 0, i32 0)
  ret i32 %value
}

define i32 @__omp_gpu_teams() {
  %value = call i32 @call(i32 3, i32 0, i32 0, i32 0)
  ret i32 %value
}

define i32 @__omp_gpu_barrier(i32 %vote) {
  %count = call i32 @call(i32 4, i32 %vote, i32 0, i32 0)
  ret i32 %count
}

define i32 @__omp_gpu_ballot(i32 %lanes) {
  %live = call i32 @call(i32 5, i32 %lanes, i32 0, i32 0)
  ret i32 %live
}

define i32 @__omp_gpu_shuffle(i32 %lanes, i32 %value, i32 %source) {
  %other = call i32 @call(i32 6, i32 %lanes, i32 %value, i32 %source)
  ret i32 %other
}

define void @__omp_gpu_pause() {
  call i32 @call(i32 7, i32 0, i32 0, i32 0)
  ret void
}

define void @__omp_gpu_exit() noreturn {
  call i32 @call(i32 8, i32 0, i32 0, i32 0)
  unreachable
}
