; run: x86_64
; run: i686
; run: x86_64 -mcpu=pentium9
; run: x86_64 -mattr=+lvi-cfi
; run: i686 -code-model=large

define x86_regcallcc void @dispatch() {
  ret void
}
