; An error passes to and from `llc`'s code, through loops, an `invoke` and a tail call.
; targets: x86_64 aarch64 armv7 thumbv7 thumbv5

@format = private constant [10 x i8] c"%d %p %p\0A\00"

declare i32 @printf(ptr, ...)
declare i32 @__gcc_personality_v0(...)
declare swiftcc i32 @peer(i32, ptr swiftself, ptr swifterror)

; Fails, with an error made of `self`, if `n` is a multiple of four.
define swiftcc i32 @fails(i32 %n, ptr swiftself %self, ptr swifterror %error) {
  %low = and i32 %n, 3
  %is_bad = icmp eq i32 %low, 0
  br i1 %is_bad, label %bad, label %end
bad:
  %object = getelementptr i8, ptr %self, i32 %n
  store ptr %object, ptr %error
  call i32 (ptr, ...) @printf(ptr @format, i32 %n, ptr %self, ptr %object)
  br label %end
end:
  ret i32 %low
}

define swiftcc i32 @forwards(i32 %n, ptr swiftself %self, ptr swifterror %error) {
  %result = tail call swiftcc i32 @peer(i32 %n, ptr swiftself %self, ptr swifterror %error)
  ret i32 %result
}

define swiftcc i32 @retries(i32 %from, ptr swifterror %error) personality ptr @__gcc_personality_v0 {
entry:
  %own = alloca swifterror ptr
  store ptr null, ptr %own
  br label %loop
loop:
  %n = phi i32 [ %from, %entry ], [ %next, %called ]
  %next = add i32 %n, 1
  invoke swiftcc i32 @forwards(i32 %n, ptr swiftself inttoptr (i32 256 to ptr), ptr swifterror %error)
      to label %between unwind label %pad
between:
  invoke swiftcc i32 @fails(i32 %next, ptr swiftself inttoptr (i32 512 to ptr), ptr swifterror %own)
      to label %called unwind label %pad
called:
  %found = load ptr, ptr %error
  %is_fine = icmp eq ptr %found, null
  br i1 %is_fine, label %loop, label %end
end:
  %other = load ptr, ptr %own
  call i32 (ptr, ...) @printf(ptr @format, i32 %n, ptr %found, ptr %other)
  ret i32 %n
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

define i32 @main() {
  br label %later
later:
  %error = alloca swifterror ptr
  store ptr null, ptr %error
  %n = call swiftcc i32 @retries(i32 5, ptr swifterror %error)
  %found = load ptr, ptr %error
  call i32 (ptr, ...) @printf(ptr @format, i32 %n, ptr %found, ptr null)
  ret i32 0
}
