; The start of one kernel, and what the optimiser may assume of the primitives that each device supplies later.

declare void @__omp_run(ptr, ptr)
declare void @"$BODY"(ptr)

define void @main(ptr %control, ptr noalias readonly %arguments) convergent norecurse nounwind {
  call void @__omp_run(ptr @"$BODY", ptr %arguments)
  ret void
}

; What the pass adds calls of.
define [6 x ptr] @helpers() {
  ret [6 x ptr] [ptr @is_first, ptr @fill, ptr @own_word, ptr @__omp_pass_begin, ptr @__omp_pass_end, ptr @__omp_pass_pin]
}

define i1 @is_first() alwaysinline nounwind {
  %thread = call i32 @__omp_gpu_thread()
  %is_first = icmp eq i32 %thread, 0
  ret i1 %is_first
}

; The team's `memset`.
define void @fill(ptr %variable, i8 %byte, i32 %words) alwaysinline nounwind {
start:
  %thread = call i32 @__omp_gpu_thread()
  %threads = call i32 @__omp_gpu_threads()
  %is_in_team = icmp ult i32 %thread, %threads
  call void @llvm.assume(i1 %is_in_team)
  %wide = zext i8 %byte to i64
  %value = mul i64 %wide, u0x0101010101010101
  br label %test
test:
  %index = phi i32 [%thread, %start], [%next, %store]
  %is_inside = icmp ult i32 %index, %words
  br i1 %is_inside, label %store, label %done
store:
  %word = getelementptr inbounds i64, ptr %variable, i32 %index
  store i64 %value, ptr %word
  %next = add nuw nsw i32 %index, %threads
  br label %test
done:
  ret void
}

define ptr @own_word(ptr %table) alwaysinline nounwind {
  %thread = call i32 @__omp_gpu_thread()
  %word = getelementptr inbounds ptr, ptr %table, i32 %thread
  ret ptr %word
}

define float @__omp_gpu_add_f32(ptr %place, float %addend) alwaysinline nounwind {
  %old = atomicrmw fadd ptr %place, float %addend monotonic
  ret float %old
}

define double @__omp_gpu_add_f64(ptr %place, double %addend) alwaysinline nounwind {
  %old = atomicrmw fadd ptr %place, double %addend monotonic
  ret double %old
}

declare zeroext i1 @__omp_pass_has_heap() #0
declare ptr @__omp_pass_control() #0
declare i64 @__omp_pass_static(ptr, i64) #1
declare i64 @__omp_pass_lock(ptr, i64) #1
declare ptr @__omp_pass_member() #4
declare void @__omp_pass_set_member(ptr) #2
declare void @__omp_pass_alike_in_threads(ptr, i64, i64) #3
declare void @__omp_pass_alike_in_teams(ptr, i64, i64) #3
declare void @__omp_pass_begin() convergent nounwind
declare void @__omp_pass_end() convergent nounwind
declare void @__omp_pass_pin(ptr) nounwind
declare void @__omp_pass_test_at_start(i1 zeroext) #2
declare void @__omp_pass_prints() #2
declare void @__omp_pass_claims() #2
declare void @__omp_pass_gives_up() #2

declare range(i32 0, 1024) i32 @__omp_gpu_thread() #0
declare range(i32 0, 1024) i32 @__omp_pass_thread_at_fork() #0
declare range(i32 1, 1025) i32 @__omp_gpu_threads() #0
declare range(i32 0, 2147483647) i32 @__omp_gpu_team() #0
declare range(i32 1, -2147483648) i32 @__omp_gpu_teams() #0
declare i32 @__omp_gpu_ballot(i32) #3
declare i32 @__omp_gpu_shuffle(i32, i32, i32) #3

attributes #0 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #1 = { nocallback nomerge nounwind willreturn memory(inaccessiblemem: readwrite) }
attributes #2 = { nocallback nounwind willreturn memory(inaccessiblemem: readwrite) }
attributes #3 = { convergent nocallback nounwind memory(inaccessiblemem: readwrite) }
attributes #4 = { nocallback nounwind willreturn memory(inaccessiblemem: read) }
