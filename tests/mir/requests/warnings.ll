; run: x86_64 -filetype=null

declare void @doubtful(ptr) "dontcall-warn"="use the other one"

define void @large() "warn-stack-size"="100" {
  %buffer = alloca [200 x i8]
  call void @doubtful(ptr %buffer), !srcloc !0
  ret void
}

define void @small() "warn-stack-size"="100" {
  br i1 false, label %never, label %done
never:
  call void @doubtful(ptr null)
  ret void
done:
  ret void
}

!0 = !{i64 77}
