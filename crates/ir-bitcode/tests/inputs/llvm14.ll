; What only older releases write: typed pointers, and constant expressions that are now gone.
; llvm14.bc is made from this file with `llvm-as-14 llvm14.ll`.
source_filename = "llvm14"
target triple = "x86_64-unknown-linux-gnu"

; The writer breaks this cycle with a member whose type it defines later.
%owner = type { %holder*, void (%owner)* }
%holder = type { i8, %owner }

@owner = global %owner zeroinitializer
@holder = global %holder { i8 1, %owner { %holder* @holder, void (%owner)* null } }
@text = constant [3 x i8] c"hi\00"
@maybe = extern_weak global i8
@start = global i8* getelementptr inbounds ([3 x i8], [3 x i8]* @text, i64 0, i64 1)
@table = global { [2 x i8*] } zeroinitializer
@slot = global i8** getelementptr inbounds ({ [2 x i8*] }, { [2 x i8*] }* @table, i32 0, inrange i32 0, i32 1)
@cast = global i32* bitcast (%owner* @owner to i32*)

define i64 @expressions(%holder* byval(%holder) %copy, i64 addrspace(256)* %far) uwtable readonly {
  %field = getelementptr %holder, %holder* %copy, i32 0, i32 0
  %wide = bitcast i8* %field to i64*
  store i64 udiv (i64 ptrtoint (i8* @maybe to i64), i64 3), i64* %wide, align 8
  store i64 select (i1 icmp eq (i8* @maybe, i8* null), i64 1, i64 2), i64 addrspace(256)* %far, align 8
  store i64 zext (i1 icmp ne (i8* @maybe, i8* null) to i64), i64* %wide, align 8
  %old = atomicrmw add i64* %wide, i64 1 seq_cst, align 8
  %pair = cmpxchg i64* %wide, i64 %old, i64 0 seq_cst monotonic, align 8
  call void asm "incq $0", "=*m"(i64* elementtype(i64) %wide)
  callbr void asm "jmp ${0:l}", "i"(i8* blockaddress(@expressions, %out)) to label %next [label %out]
next:
  ret i64 %old
out:
  ret i64 0
}
