; ldflags: -lstdc++
; also: asm
; skip: boards

declare void @llvm.gcroot(ptr, ptr)
declare ptr @llvm.gcread(ptr, ptr)
declare void @llvm.gcwrite(ptr, ptr, ptr)
declare ptr @allocate(i64)
declare i64 @value(ptr) nounwind
declare ptr @left(ptr) nounwind
declare void @collect_and_throw(i32)
declare void @show(i64)
declare void @show_chain()
declare void @catching(ptr)
declare i32 @__gxx_personality_v0(...)

@tag = constant i32 44

define ptr @list(i64 %length) gc "shadow-stack" {
  %head = alloca ptr
  call void @llvm.gcroot(ptr %head, ptr null)
  %is_end = icmp eq i64 %length, 0
  br i1 %is_end, label %end, label %more
end:
  ret ptr null
more:
  %new = call ptr @allocate(i64 %length)
  store ptr %new, ptr %head
  %less = sub i64 %length, 1
  %rest = call ptr @list(i64 %less)
  %moved = load ptr, ptr %head
  %field = call ptr @left(ptr %moved)
  call void @llvm.gcwrite(ptr %rest, ptr %moved, ptr %field)
  ret ptr %moved
}

; The first root is never written.
define void @inner(i32 %throws) gc "shadow-stack" {
  %unused = alloca ptr
  %described = alloca ptr
  call void @llvm.gcroot(ptr %unused, ptr null)
  call void @llvm.gcroot(ptr %described, ptr @tag)
  %new = call ptr @allocate(i64 8)
  store ptr %new, ptr %described
  call void @collect_and_throw(i32 %throws)
  call void @show_chain()
  ret void
}

define void @outer(i32 %throws) gc "shadow-stack" personality ptr @__gxx_personality_v0 {
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  invoke void @inner(i32 %throws) to label %done unwind label %pad
done:
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call void @show_chain()
  resume { ptr, i32 } %exception
}

define i32 @main() gc "shadow-stack" {
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  %list = call ptr @list(i64 20)
  store ptr %list, ptr %root
  call void @outer(i32 0)
  call void @catching(ptr @outer)
  %first = load ptr, ptr %root
  %field = call ptr @left(ptr %first)
  %second = call ptr @llvm.gcread(ptr %first, ptr %field)
  %value = call i64 @value(ptr %second)
  call void @show(i64 %value)
  ret i32 0
}
