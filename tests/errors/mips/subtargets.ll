; run: -mtriple=mips-linux-gnu -mcpu=mips32r6
; run: -mtriple=mips-linux-gnu -mcpu=mips2
; run: -mtriple=mips-linux-gnu -mattr=+micromips
; run: -mtriple=mips-linux-gnu -mattr=+single-float
; run: -mtriple=mips-linux-gnu -mcpu=mips32 -mattr=+fp64
; run: -mtriple=mips-linux-gnu -mattr=+noabicalls -relocation-model=pic
; run: -mtriple=mips-linux-gnu -code-model=large
; run: -mtriple=mips-linux-gnu -mcpu=mips64r2
; run: -mtriple=mips64-linux-gnuabi64 -mcpu=mips32r2
; run: -mtriple=mips64-linux-gnuabi64 -mattr=+fpxx
; run: -mtriple=mips64-linux-gnuabi64 -target-abi=n32
; run: -mtriple=mips-linux-gnuabin32

define void @f() {
  ret void
}
