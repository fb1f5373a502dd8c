; The entry and the primitives for AMD's GPUs. A wavefront of 64 lanes is two of the runtime's warps of 32.

@votes = internal addrspace(3) global i32 undef

declare void @main(ptr, ptr)

define amdgpu_kernel void @$NAME(ptr addrspace(1) %control, ptr addrspace(4) byref([$SIZE x i8]) align $ALIGN %arguments) convergent nounwind {
  %flat_control = addrspacecast ptr addrspace(1) %control to ptr
  %flat_arguments = addrspacecast ptr addrspace(4) %arguments to ptr
  call void @main(ptr %flat_control, ptr %flat_arguments)
  ret void
}

define i32 @__omp_gpu_thread() {
  %value = call i32 @llvm.amdgcn.workitem.id.x()
  ret i32 %value
}

; HSA's dispatch packet has the size of a work-group at byte 4, and that of the grid at byte 12.
define i32 @__omp_gpu_threads() {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %field = getelementptr i8, ptr addrspace(4) %packet, i64 4
  %size = load i16, ptr addrspace(4) %field
  %value = zext i16 %size to i32
  ret i32 %value
}

define i32 @__omp_gpu_team() {
  %value = call i32 @llvm.amdgcn.workgroup.id.x()
  ret i32 %value
}

define i32 @__omp_gpu_teams() {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %field = getelementptr i8, ptr addrspace(4) %packet, i64 12
  %grid = load i32, ptr addrspace(4) %field
  %threads = call i32 @__omp_gpu_threads()
  %value = udiv i32 %grid, %threads
  ret i32 %value
}

define internal void @synchronise() convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

define i32 @__omp_gpu_barrier(i32 %vote) convergent {
  call void @synchronise()
  store atomic i32 0, ptr addrspace(3) @votes syncscope("workgroup") monotonic, align 4
  call void @synchronise()
  atomicrmw add ptr addrspace(3) @votes, i32 %vote syncscope("workgroup") monotonic
  call void @synchronise()
  %count = load i32, ptr addrspace(3) @votes
  ret i32 %count
}

define internal i32 @first_lane() {
  %thread = call i32 @__omp_gpu_thread()
  %first = and i32 %thread, 32
  ret i32 %first
}

define i32 @__omp_gpu_ballot(i32 %lanes) convergent {
  %wavefront = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %first = call i32 @first_lane()
  %shift = zext i32 %first to i64
  %shifted = lshr i64 %wavefront, %shift
  %warp = trunc i64 %shifted to i32
  %live = and i32 %warp, %lanes
  ret i32 %live
}

define i32 @__omp_gpu_shuffle(i32 %lanes, i32 %value, i32 %source) convergent {
  %first = call i32 @first_lane()
  %lane = or i32 %first, %source
  %offset = shl i32 %lane, 2
  %other = call i32 @llvm.amdgcn.ds.bpermute(i32 %offset, i32 %value)
  ret i32 %other
}

define void @__omp_gpu_pause() {
  call void @llvm.amdgcn.s.sleep(i32 1)
  ret void
}

define void @__omp_gpu_exit() noreturn {
  call void @llvm.amdgcn.endpgm()
  unreachable
}
