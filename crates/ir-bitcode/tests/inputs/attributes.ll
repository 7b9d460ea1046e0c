; Every attribute that changes code, among some in each form that do not.
source_filename = "attributes"

declare zeroext i8 @integers(i8 signext, i16 zeroext, i32 inreg, i8 returned, i32 noundef)
declare void @pointers(ptr sret({ i64, i8 }) align 16, ptr byval([3 x i8]) alignstack(8), ptr nest, ptr byref(i32))
declare void @in_place(ptr inalloca(i32))
declare void @prepared(ptr preallocated(i32))
declare swiftcc void @swift(ptr swiftself, ptr swifterror, ptr swiftasync)
declare range(i32 0, 8) i32 @ranges(i128 range(i128 -1, 18446744073709551617) signext, ptr initializes((0, 4), (8, 12)) inreg)
declare noalias align 8 ptr @hints(ptr nonnull dereferenceable(8) captures(none) "key"="value", float nofpclass(nan)) allockind("alloc") memory(read)

declare void @a() nounwind noreturn cold
declare void @b() returns_twice naked uwtable
declare void @c() noinline optnone uwtable(sync) ssp
declare void @d() optsize minsize noredzone sspstrong
declare void @e() noimplicitfloat nonlazybind sspreq nocf_check
declare void @f() safestack shadowcallstack speculative_load_hardening fn_ret_thunk_extern
declare void @g() alignstack(32) "zebra" "target-cpu"="x86-64" "frame-pointer"="all" "empty"=""

declare coldcc void @cold()
declare tailcc void @tail()
declare preserve_mostcc void @most()
declare arm_aapcs_vfpcc void @vfp()
declare x86_regcallcc void @registers()
declare cc 1023 void @last()

define void @calls(ptr %p) nounwind {
  %n = call zeroext i8 @integers(i8 signext 1, i16 2, i32 inreg 3, i8 4, i32 noundef 5) nounwind "no-builtins"
  call cc 1023 void @last() noreturn
  ret void
}
