; run: mips

define void @handler() "interrupt"="eic" {
  ret void
}
