; What LLVM 14 to 18 write and later versions no longer accept.
%node = type { %node*, %holder*, void (%node)*, [2 x %node]* }
%holder = type { %node, { %holder }*, <2 x %node*>, i8 addrspace(256)* }
%hidden = type opaque

@outside = external global %hidden
@list = global %node zeroinitializer
@text = constant [3 x i8] c"hi\00"
@first = global i8* getelementptr inbounds ([3 x i8], [3 x i8]* @text, i32 0, inrange i32 1)
@chosen = global i64 select (i1 icmp ult (i8* bitcast (%node* @list to i8*), i8* null), i64 zext (i32 ptrtoint (%node* @list to i32) to i64), i64 shl (i64 ptrtoint (%node* @list to i64), i64 1))
@same = alias i8, bitcast (%node* @list to i8*)

declare void @old(...) argmemonly readnone
declare void @llvm.dbg.declare(metadata, metadata, metadata)

define i32 (i8*)* @pick(%holder* nocapture byval(%holder) %h, x86_mmx %m) !dbg !0 {
  call void @llvm.dbg.declare(metadata %holder* %h, metadata !0, metadata !DIExpression(DW_OP_deref)), !dbg !0
  %cast = bitcast %holder* %h to i32 (i8*)**
  %f = load i32 (i8*)*, i32 (i8*)** %cast, align 8
    #dbg_value(!DIArgList(i32 1, ptr %f), !0, !DIExpression(), !0)
  call void bitcast (void (...)* @old to void (i32)*)(i32 1)
  ret i32 (i8*)* %f
  uselistorder %holder* %h, { 1, 0 }
}

uselistorder %node* @list, { 1, 0 }
!0 = distinct !DISubprogram(name: "pick(", flags: DIFlagPrototyped | DIFlagPublic)
^0 = module: (path: "a.o", hash: (0, 0, 0, 0, 0))
^1 = blockcount: 1
