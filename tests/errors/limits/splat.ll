; The variable is within the limit on data, but each of its lanes would be worked out.
; run: x86_64

@ones = constant <2147483647 x i1> splat (i1 true)
