; run: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -O2 -stop-after=regbankselect
; run: -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -O2 -filetype=asm

; Both values of the PHI are uniform, but lanes come by different ways.
define amdgpu_kernel void @join(ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %is_low = icmp ult i32 %id, %n
  br i1 %is_low, label %low, label %end

low:
  %twice = mul i32 %n, %n
  br label %end

end:
  %value = phi i32 [ %n, %entry ], [ %twice, %low ]
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; Lanes leave the inner count at different times. The outer one stays a scalar, with a scalar branch.
define amdgpu_kernel void @loops(ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %outer

outer:
  %round = phi i32 [ 0, %entry ], [ %next_round, %after ]
  br label %inner

inner:
  %count = phi i32 [ %round, %outer ], [ %next, %inner ]
  %next = add i32 %count, 3
  %goes_on = icmp ult i32 %next, %id
  br i1 %goes_on, label %inner, label %after

after:
  store i32 %next, ptr addrspace(1) %out
  %next_round = add i32 %round, 1
  %is_last = icmp eq i32 %next_round, %n
  br i1 %is_last, label %end, label %outer

end:
  ret void
}
