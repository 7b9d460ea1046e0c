; run: x86_64 -filetype=obj

define void @f0() align 268435456 { ret void }
define void @f1() align 268435456 { ret void }
define void @f2() align 268435456 { ret void }
define void @f3() align 268435456 { ret void }
define void @f4() align 268435456 { ret void }
define void @f5() align 268435456 { ret void }
define void @f6() align 268435456 { ret void }
define void @f7() align 268435456 { ret void }
define void @f8() align 268435456 { ret void }
