; The variable has no slot. It is a parameter of the block where two values of it meet.
; run: x86_64 -stop-after=legalizer
; run: aarch64 -stop-after=legalizer

declare swiftcc void @fails(ptr swiftself, ptr swifterror)

define swiftcc ptr @tries(i1 %wanted, ptr %self) {
  %error = alloca swifterror ptr
  store ptr null, ptr %error
  br i1 %wanted, label %call, label %end
call:
  call swiftcc void @fails(ptr swiftself %self, ptr swifterror %error)
  br label %end
end:
  %found = load ptr, ptr %error
  ret ptr %found
}
