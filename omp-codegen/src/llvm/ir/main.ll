; The start of one kernel, and what the optimiser may assume of the primitives that each device supplies later.

declare void @__omp_run_$MODE(ptr, ptr)
declare void @"$BODY"(ptr)

define void @main(ptr %control, ptr noalias readonly %arguments) convergent norecurse nounwind {
  call void @__omp_run_$MODE(ptr @"$BODY", ptr %arguments)
  ret void
}

; What the answers in `requests` call.
define [2 x ptr] @helpers() {
  ret [2 x ptr] [ptr @run_if, ptr @own_word]
}

define void @run_if(i32 %wanted, i32 %number, ptr %job, ptr %memory) alwaysinline convergent nounwind {
  %is_it = icmp eq i32 %wanted, %number
  br i1 %is_it, label %run, label %done
run:
  call void %job(ptr %memory)
  br label %done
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
declare ptr @__omp_pass_replace_member(ptr) #2
declare void @__omp_pass_forks() #2
declare void @__omp_pass_prints() #2
declare void @__omp_pass_claims() #2
declare void @__omp_pass_gives_up() #2

declare range(i32 0, 1024) i32 @__omp_gpu_thread() #0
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
