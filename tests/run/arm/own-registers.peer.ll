declare arm_aapcscc i32 @ours(ptr nest, i32, ptr swiftself)

define arm_aapcscc i32 @sum(ptr nest %chain, ptr %unused, i32 %x) {
  %number = ptrtoint ptr %chain to i32
  %sum = add i32 %number, %x
  ret i32 %sum
}

define arm_aapcscc i32 @theirs(ptr nest %chain, i32 %x, ptr swiftself %self) {
  %first = ptrtoint ptr %chain to i32
  %last = ptrtoint ptr %self to i32
  %some = add i32 %first, %x
  %sum = add i32 %some, %last
  ret i32 %sum
}

define i32 @call_ours() {
  %result = call arm_aapcscc i32 @ours(ptr nest inttoptr (i32 400 to ptr), i32 50, ptr swiftself inttoptr (i32 6 to ptr))
  ret i32 %result
}
