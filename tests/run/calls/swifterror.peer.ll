declare swiftcc i32 @fails(i32, ptr swiftself, ptr swifterror)

define swiftcc i32 @peer(i32 %n, ptr swiftself %self, ptr swifterror %error) {
  %other = getelementptr i8, ptr %self, i32 16
  %low = call swiftcc i32 @fails(i32 %n, ptr swiftself %other, ptr swifterror %error)
  %result = add i32 %low, 1
  ret i32 %result
}
