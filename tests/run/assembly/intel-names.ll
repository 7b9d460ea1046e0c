; targets: x86_64
; also: asm
; skip: optimize-ir, which drops what only assembly names
; Symbols that are named like the keywords and registers of Intel syntax.
module asm ".intel_syntax"
module asm ".text"
module asm "typed: mov eax, dword ptr [rip + far]"
module asm "ret"
module asm ".att_syntax"

@format = constant [7 x i8] c"%d %d\0A\00"
@far = internal global i32 7
@BYTE = internal global i32 100
@xmm3 = internal global i32 2000
@callee = global ptr @typed
declare i32 @printf(ptr, ...)
declare hidden i32 @typed()

define internal void @word() naked {
  call void asm "add $$1, %eax; ret", ""()
  unreachable
}

define internal i32 @rax() {
  ret i32 30
}

define i32 @main() {
  %a = call i32 asm alignstack inteldialect "call ${1:P}; call ${2:c}; add eax, dword ptr [rip + ${3:c}]; add eax, $4", "=&{eax},s,s,s,*m,~{flags}"(ptr @rax, ptr @word, ptr @BYTE, ptr elementtype(i32) @xmm3)
  %callee = load volatile ptr, ptr @callee
  %b = call i32 %callee()
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b)
  ret i32 0
}
