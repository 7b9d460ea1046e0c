; run: x86_64 -filetype=obj

define void @f() !dbg !3 {
  call void asm ".macro broken\0Afrobnicate\0A.endm", ""(), !dbg !5
  call void asm "nop\0Abroken", ""(), !dbg !6
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "source.c", directory: "/")
!3 = distinct !DISubprogram(name: "f", file: !2, line: 1, type: !4, unit: !1, spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 2, column: 5, scope: !3)
!6 = !DILocation(line: 7, column: 5, scope: !3)
