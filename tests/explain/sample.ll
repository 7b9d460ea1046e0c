define i32 @scale(ptr %items, i32 %factor) {
entry:
  %last = alloca i32
  br label %loop

loop:                                             ; preds = %entry, %loop
  %at = phi ptr [ %items, %entry ], [ %next, %loop ]
  %next = getelementptr i32, ptr %at, i32 1
  %item = load volatile i32, ptr %at
  %product = mul i32 %item, %factor ; a comment
  store volatile i32 %product, ptr %last
  %large = icmp sgt i32 %product, 1000
  br i1 %large, label %loop, label %done

done:
  call void @consume(ptr %last)
  ret i32 %product
}

declare void @consume(ptr)

define void @clear(ptr %place) {
  store i32 0, ptr %place
  ret void
}

%"<u>" = type { i32 }

define void @"</script><i>&amp;"(%"<u>" %value) {
"<b>;":
  %"<i>" = alloca i32
  store volatile i32 1, ptr %"<i>"
  call void @"</script><i>&amp;"(%"<u>" %value)
  ret void
}
