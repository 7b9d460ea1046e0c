; run: x86_64 -mattr=-sse
; run: x86_64 -mattr=-sse2
; run: x86_64 -mattr=-sse2,-x87
; run: x86_64 -mattr=-x87

define float @narrow(fp128 %quad, x86_fp80 %extended) {
  ret float 1.0
}
