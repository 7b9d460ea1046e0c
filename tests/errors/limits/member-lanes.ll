; The lanes of an aggregate's vectors count as its members.
; run: x86_64

define [5 x <16384 x i1>] @same([5 x <16384 x i1>] %value) {
  ret [5 x <16384 x i1>] %value
}
