; The metadata that changes code: module flags, idents and the arguments of intrinsics.
source_filename = "metadata"

define i64 @first(double %x) strictfp {
  %shared = call i64 @llvm.read_register.i64(metadata !10)
  %own = call i64 @llvm.read_register.i64(metadata !11)
  %again = call i64 @llvm.read_register.i64(metadata !11)
  %sum = call double @llvm.experimental.constrained.fadd.f64(double %x, double %x, metadata !"round.upward", metadata !"fpexcept.strict") strictfp
  call void @llvm.experimental.noalias.scope.decl(metadata !12)
  ret i64 %own, !annotation !10
}

define i1 @second(double %x) strictfp {
  call void @llvm.write_register.i64(metadata !10, i64 0)
  %less = call i1 @llvm.experimental.constrained.fcmp.f64(double %x, double %x, metadata !"olt", metadata !"fpexcept.strict") strictfp
  ret i1 %less
}

declare i64 @llvm.read_register.i64(metadata) nounwind
declare void @llvm.write_register.i64(metadata, i64) nounwind
declare double @llvm.experimental.constrained.fadd.f64(double, double, metadata, metadata) nounwind
declare i1 @llvm.experimental.constrained.fcmp.f64(double, double, metadata, metadata) nounwind
declare void @llvm.experimental.noalias.scope.decl(metadata) nounwind

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.ident = !{!4, !5}
!other = !{!10}

!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i32 1, !"zero", i32 0}
!2 = !{i32 1, !"target-abi", !"o32"}
!3 = !{i32 5, !"list", !{!"ignored"}}
!4 = !{!"one compiler"}
!5 = !{!"another"}
!10 = !{!"rsp"}
!11 = !{!"rbp"}
!12 = !{!13}
!13 = distinct !{!13, !14}
!14 = distinct !{!14}
