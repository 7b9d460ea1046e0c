; run: mips

define x86_regcallcc void @dispatch() {
  ret void
}
