; The table of a program's kernels. Its constants are appended.

%list = type { ptr, i64 }
; The region, instance, name and PTX; the slots; the full form, if any; the id, argument size and alignment,
; needs and threads; the emulated code.
%entry = type { %list, %list, %list, %list, %list, %list, i64, i64, i64, i64, i64, ptr }

@image = private constant { %list, %list, i64 } { $ENTRIES, $REQUIRES, i64 $SM }

; The version in the name is that of the layout above, and of all else that the runtime and the pass agree on.
declare extern_weak void @__omp_register_image_1(ptr)

define internal void @register() {
  %has_runtime = icmp ne ptr @__omp_register_image_1, null
  br i1 %has_runtime, label %call, label %done
call:
  call void @__omp_register_image_1(ptr @image)
  br label %done
done:
  ret void
}

; Through the C API, `llvm.global_ctors` goes to `.ctors`, which lld never runs.
@__omp_constructor = hidden global ptr @register, section ".init_array", align 8
