; The SSE2 intrinsics that crates such as glam use on any x86-64, in plain IR. `portable` redirects calls to these.

define linkonce_odr <4 x float> @__omp_x86.sse.min.ps(<4 x float> %a, <4 x float> %b) alwaysinline {
  %first = fcmp olt <4 x float> %a, %b
  %result = select <4 x i1> %first, <4 x float> %a, <4 x float> %b
  ret <4 x float> %result
}

define linkonce_odr <4 x float> @__omp_x86.sse.max.ps(<4 x float> %a, <4 x float> %b) alwaysinline {
  %first = fcmp ogt <4 x float> %a, %b
  %result = select <4 x i1> %first, <4 x float> %a, <4 x float> %b
  ret <4 x float> %result
}

define linkonce_odr <2 x double> @__omp_x86.sse2.min.pd(<2 x double> %a, <2 x double> %b) alwaysinline {
  %first = fcmp olt <2 x double> %a, %b
  %result = select <2 x i1> %first, <2 x double> %a, <2 x double> %b
  ret <2 x double> %result
}

define linkonce_odr <2 x double> @__omp_x86.sse2.max.pd(<2 x double> %a, <2 x double> %b) alwaysinline {
  %first = fcmp ogt <2 x double> %a, %b
  %result = select <2 x i1> %first, <2 x double> %a, <2 x double> %b
  ret <2 x double> %result
}

; Bits 0 and 1 of the predicate choose among equal, less, less or equal, and unordered. Bit 2 negates.
define linkonce_odr <4 x float> @__omp_x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 %predicate) alwaysinline {
  %equal = fcmp oeq <4 x float> %a, %b
  %less = fcmp olt <4 x float> %a, %b
  %at_most = fcmp ole <4 x float> %a, %b
  %unordered = fcmp uno <4 x float> %a, %b
  %bit0 = trunc i8 %predicate to i1
  %half = lshr i8 %predicate, 1
  %bit1 = trunc i8 %half to i1
  %quarter = lshr i8 %predicate, 2
  %bit2 = trunc i8 %quarter to i1
  %low = select i1 %bit0, <4 x i1> %less, <4 x i1> %equal
  %high = select i1 %bit0, <4 x i1> %unordered, <4 x i1> %at_most
  %plain = select i1 %bit1, <4 x i1> %high, <4 x i1> %low
  %negated = xor <4 x i1> %plain, splat (i1 true)
  %holds = select i1 %bit2, <4 x i1> %negated, <4 x i1> %plain
  %mask = sext <4 x i1> %holds to <4 x i32>
  %result = bitcast <4 x i32> %mask to <4 x float>
  ret <4 x float> %result
}

; What does not fit becomes `i32::MIN`.
define linkonce_odr <4 x i32> @__omp_x86.sse2.cvttps2dq(<4 x float> %a) alwaysinline {
  %size = call <4 x float> @llvm.fabs.v4f32(<4 x float> %a)
  %fits = fcmp olt <4 x float> %size, splat (float 2147483648.0)
  %whole = fptosi <4 x float> %a to <4 x i32>
  %result = select <4 x i1> %fits, <4 x i32> %whole, <4 x i32> splat (i32 -2147483648)
  ret <4 x i32> %result
}

define linkonce_odr void @__omp_x86.sse2.pause() alwaysinline {
  call void @__omp_gpu_pause()
  ret void
}

declare void @__omp_gpu_pause()
