; What is known of a value's upper bits crosses blocks, so that later extensions vanish.
; run: armv7 -O2 -stop-after=legalizer

; Both inputs are zero-extended bytes, so the mask does nothing.
define i32 @through_a_phi(i1 zeroext %which, ptr %address, i8 zeroext %given) {
entry:
  %wide = zext i8 %given to i32
  br i1 %which, label %load, label %join
load:
  %byte = load i8, ptr %address
  %loaded = zext i8 %byte to i32
  br label %join
join:
  %merged = phi i32 [ %wide, %entry ], [ %loaded, %load ]
  %masked = and i32 %merged, 255
  ret i32 %masked
}

; The loop's variable is compared signed, and both its inputs come extended.
define signext i16 @round_a_loop(i16 signext %first) {
entry:
  br label %loop
loop:
  %value = phi i16 [ %first, %entry ], [ %next, %again ]
  %done = icmp slt i16 %value, 0
  br i1 %done, label %exit, label %again
again:
  %next = call signext i16 @step(i16 signext %value)
  br label %loop
exit:
  ret i16 %value
}

; Two of three users want the sign, so the sum is extended that way once.
define i32 @as_most_users_want(i8 %a, i8 %b, i1 zeroext %which) {
entry:
  %sum = add i8 %a, %b
  br i1 %which, label %signed, label %mixed
signed:
  %negative = icmp slt i8 %sum, 0
  %flag = zext i1 %negative to i32
  ret i32 %flag
mixed:
  call void @take(i8 signext %sum)
  %unsigned = zext i8 %sum to i32
  ret i32 %unsigned
}

declare signext i16 @step(i16 signext)
declare void @take(i8 signext)
