; The entry and the primitives for NVIDIA's GPUs. The runtime's `inside::gpu` says what each one does.

declare void @main(ptr, ptr)

; The back end knows that a pointer read from a `byval` parameter points to global memory.
define ptx_kernel void @$NAME(ptr %control, ptr byval([$SIZE x i8]) align $ALIGN %arguments) convergent nounwind {
  call void @main(ptr %control, ptr %arguments)
  ret void
}

define i32 @__omp_gpu_thread() {
  %value = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  ret i32 %value
}

define i32 @__omp_gpu_threads() {
  %value = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  ret i32 %value
}

define i32 @__omp_gpu_team() {
  %value = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  ret i32 %value
}

define i32 @__omp_gpu_teams() {
  %value = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
  ret i32 %value
}

; The barrier is not the aligned one, since threads may reach it at different places in the code.
define i32 @__omp_gpu_barrier(i32 %vote) convergent {
  %votes = icmp ne i32 %vote, 0
  %count = call i32 @llvm.nvvm.barrier.cta.red.popc.all(i32 0, i1 %votes)
  ret i32 %count
}

define i32 @__omp_gpu_ballot(i32 %lanes) convergent {
  %live = call i32 @llvm.nvvm.vote.ballot.sync(i32 %lanes, i1 true)
  ret i32 %live
}

define i32 @__omp_gpu_shuffle(i32 %lanes, i32 %value, i32 %source) convergent {
  %other = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 %lanes, i32 %value, i32 %source, i32 31)
  ret i32 %other
}

define void @__omp_gpu_pause() {
  call void @llvm.nvvm.nanosleep(i32 32)
  ret void
}

define void @__omp_gpu_exit() noreturn {
  call void asm sideeffect "exit;", "~{memory}"()
  unreachable
}
