; Every such call is reported, an `invoke` too, with its line in the source.
; run: x86_64

declare void @forbidden() "dontcall-error"="must not be called"

define void @twice() personality ptr @twice !dbg !3 {
  call void @forbidden(), !dbg !4
  invoke void @forbidden() to label %done unwind label %pad, !dbg !5
done:
  ret void
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "twice.c", directory: "/")
!3 = distinct !DISubprogram(name: "twice", file: !2, line: 1, unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 2, column: 3, scope: !3)
!5 = !DILocation(line: 3, column: 5, scope: !3)
