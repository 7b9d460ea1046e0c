; targets: x86_64 aarch64
; opt: -passes=rewrite-statepoints-for-gc
; ldflags: -lstdc++
; flags: -global-isel=false
; also: asm static
; Every call that is not a leaf becomes a statepoint, at which all objects move.

%object = type { ptr, ptr addrspace(1), ptr addrspace(1), i64 }

@__LLVM_StackMaps = external global i8
declare void @use_stack_maps(ptr) "gc-leaf-function"
declare void @show(i64) "gc-leaf-function"
declare void @collect()
declare void @collect_and_throw(i32)
declare ptr addrspace(1) @allocate(i64)
declare double @many(i8 signext, double, i64, i64, i64, i64, i64, i64, i64, i64)
declare i32 @__gxx_personality_v0(...)

define internal i64 @value(ptr addrspace(1) %object) "gc-leaf-function" {
  %field = getelementptr %object, ptr addrspace(1) %object, i32 0, i32 3
  %value = load i64, ptr addrspace(1) %field
  ret i64 %value
}

; The addresses of the fields are derived pointers, which live across calls without their base.
define ptr addrspace(1) @tree(i64 %depth, i64 %label) gc "statepoint-example" {
  %is_leaf = icmp eq i64 %depth, 0
  br i1 %is_leaf, label %leaf, label %inner
leaf:
  ret ptr addrspace(1) null
inner:
  %node = call ptr addrspace(1) @allocate(i64 %label)
  %left = getelementptr %object, ptr addrspace(1) %node, i32 0, i32 1
  %right = getelementptr %object, ptr addrspace(1) %node, i32 0, i32 2
  %less = sub i64 %depth, 1
  %even = shl i64 %label, 1
  %odd = or i64 %even, 1
  %first = call ptr addrspace(1) @tree(i64 %less, i64 %even)
  %second = call ptr addrspace(1) @tree(i64 %less, i64 %odd)
  store ptr addrspace(1) %first, ptr addrspace(1) %left
  store ptr addrspace(1) %second, ptr addrspace(1) %right
  ret ptr addrspace(1) %node
}

define i64 @sum(ptr addrspace(1) %root) "frame-pointer"="all" gc "coreclr" {
entry:
  br label %loop
loop:
  %node = phi ptr addrspace(1) [ %root, %entry ], [ %next, %body ]
  %total = phi i64 [ 0, %entry ], [ %more, %body ]
  %is_end = icmp eq ptr addrspace(1) %node, null
  br i1 %is_end, label %done, label %body
body:
  %left = getelementptr %object, ptr addrspace(1) %node, i32 0, i32 1
  %child = load ptr addrspace(1), ptr addrspace(1) %left
  %below = call i64 @sum(ptr addrspace(1) %child)
  call void @collect()
  %own = call i64 @value(ptr addrspace(1) %node)
  %both = add i64 %below, %own
  %more = add i64 %total, %both
  %right = getelementptr %object, ptr addrspace(1) %node, i32 0, i32 2
  %next = load ptr addrspace(1), ptr addrspace(1) %right
  br label %loop
done:
  ret i64 %total
}

; A pointer that walks through an object, and one that is chosen from two objects.
define i64 @interior(i1 %which) gc "statepoint-example" {
entry:
  %a = call ptr addrspace(1) @allocate(i64 258)
  %b = call ptr addrspace(1) @allocate(i64 772)
  %in_a = getelementptr i8, ptr addrspace(1) %a, i64 24
  %in_b = getelementptr i8, ptr addrspace(1) %b, i64 24
  %start = select i1 %which, ptr addrspace(1) %in_a, ptr addrspace(1) %in_b
  br label %loop
loop:
  %at = phi ptr addrspace(1) [ %start, %entry ], [ %next, %loop ]
  %total = phi i64 [ 0, %entry ], [ %more, %loop ]
  call void @collect()
  %byte = load i8, ptr addrspace(1) %at
  %wide = zext i8 %byte to i64
  %more = add i64 %total, %wide
  %next = getelementptr i8, ptr addrspace(1) %at, i64 1
  %is_end = icmp eq i8 %byte, 0
  br i1 %is_end, label %done, label %loop
done:
  ret i64 %total
}

define i64 @lanes() gc "statepoint-example" {
  %a = call ptr addrspace(1) @allocate(i64 30)
  %b = call ptr addrspace(1) @allocate(i64 4)
  %half = insertelement <2 x ptr addrspace(1)> zeroinitializer, ptr addrspace(1) %a, i32 0
  %pair = insertelement <2 x ptr addrspace(1)> %half, ptr addrspace(1) %b, i32 1
  call void @collect()
  call void @collect()
  %first = extractelement <2 x ptr addrspace(1)> %pair, i32 0
  %second = extractelement <2 x ptr addrspace(1)> %pair, i32 1
  %x = call i64 @value(ptr addrspace(1) %first)
  %y = call i64 @value(ptr addrspace(1) %second)
  %result = sub i64 %x, %y
  ret i64 %result
}

define i64 @unwinding(i32 %throws) gc "statepoint-example" personality ptr @__gxx_personality_v0 {
  %both = call ptr addrspace(1) @allocate(i64 100)
  %returned = call ptr addrspace(1) @allocate(i64 20)
  %caught = call ptr addrspace(1) @allocate(i64 3)
  invoke void @collect_and_throw(i32 %throws) to label %normal unwind label %pad
normal:
  %late = invoke ptr addrspace(1) @allocate(i64 5000) to label %after unwind label %pad
after:
  %x = call i64 @value(ptr addrspace(1) %late)
  %y = call i64 @value(ptr addrspace(1) %returned)
  %xy = add i64 %x, %y
  br label %done
pad:
  %token = landingpad token catch ptr null
  call void @collect()
  %z = call i64 @value(ptr addrspace(1) %caught)
  br label %done
done:
  %part = phi i64 [ %xy, %after ], [ %z, %pad ]
  %rest = call i64 @value(ptr addrspace(1) %both)
  %result = add i64 %part, %rest
  ret i64 %result
}

; Arguments on the stack, in a frame that is realigned and grows.
define i64 @crowded(i64 %n) gc "statepoint-example" {
  %aligned = alloca i64, align 64
  %grown = alloca i64, i64 %n
  store volatile i64 9, ptr %aligned
  store volatile i64 8, ptr %grown
  %kept = call ptr addrspace(1) @allocate(i64 7000)
  %small = trunc i64 %n to i8
  %negative = sub i8 0, %small
  %float = call double @many(i8 signext %negative, double 0.5, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 %n)
  %doubled = fmul double %float, 2.0
  %x = fptosi double %doubled to i64
  %y = call i64 @value(ptr addrspace(1) %kept)
  %z = load volatile i64, ptr %grown
  %xy = add i64 %x, %y
  %result = add i64 %xy, %z
  ret i64 %result
}

define i64 @deoptimizing(i64 %wide, i32 %narrow, double %float) gc "statepoint-example" {
  %local = alloca i64
  store i64 55, ptr %local
  %only_in_state = call ptr addrspace(1) @allocate(i64 61)
  %kept = call ptr addrspace(1) @allocate(i64 62)
  call void @collect() "statepoint-id"="77" [ "deopt"(i32 -1, i64 5000000000, i64 %wide, i32 %narrow, double %float, ptr %local, ptr addrspace(1) %only_in_state, ptr addrspace(1) %kept, ptr addrspace(1) null) ]
  call void @collect() "statepoint-id"="77" [ "deopt"(ptr addrspace(1) %only_in_state, i64 %wide) ]
  %result = call i64 @value(ptr addrspace(1) %kept)
  ret i64 %result
}

; Without a collector, no pass rewrites the call.
define void @plain_deopt(i64 %value) {
  call void @collect() [ "deopt"(i64 %value, i32 2) ]
  ret void
}

define i32 @main() gc "statepoint-example" {
  call void @use_stack_maps(ptr @__LLVM_StackMaps)
  %tree = call ptr addrspace(1) @tree(i64 5, i64 1)
  %1 = call i64 @interior(i1 true)
  call void @show(i64 %1)
  %2 = call i64 @interior(i1 false)
  call void @show(i64 %2)
  %3 = call i64 @lanes()
  call void @show(i64 %3)
  %4 = call i64 @unwinding(i32 0)
  call void @show(i64 %4)
  %5 = call i64 @unwinding(i32 1)
  call void @show(i64 %5)
  %6 = call i64 @crowded(i64 11)
  call void @show(i64 %6)
  %7 = call i64 @deoptimizing(i64 -12345678912, i32 321, double 1.5)
  call void @show(i64 %7)
  call void @plain_deopt(i64 %7)
  %8 = call i64 @sum(ptr addrspace(1) %tree)
  call void @show(i64 %8)
  ret i32 0
}
