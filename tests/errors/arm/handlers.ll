; run: -mtriple=thumbv4t-none-eabi
; run: armv7

define void @known() "interrupt"="IRQ" {
  ret void
}

define void @unknown() "interrupt"="NMI" {
  ret void
}
