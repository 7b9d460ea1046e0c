; Every linkage, and every other property of a global.
source_filename = "dir/gl\C3\B6bals.c"
target triple = "aarch64-unknown-linux-gnu"

module asm "first:"
module asm "\09second"

$shared = comdat any
$unique = comdat nodeduplicate

@0 = private unnamed_addr constant i8 0
@1 = internal local_unnamed_addr global i8 1
@"odd \22name\FF" = global i8 2
@declared = external global i32
@weakly_declared = extern_weak hidden global i32
@elsewhere = available_externally global i32 1
@once = linkonce global i32 2, comdat($shared)
@shared = linkonce_odr hidden global i32 3, comdat
@weak = weak protected global i32 4, section "a section", align 64
@unique = weak_odr dso_local global i32 5, section ".other", comdat
@common = common global i32 0, align 4
@llvm.used = appending global [1 x ptr] [ptr @weak], section "llvm.metadata"
@general = thread_local global i32 0
@dynamic = thread_local(localdynamic) global i32 0
@initial = external thread_local(initialexec) global i32
@exec = internal thread_local(localexec) global i32 0
@far = addrspace(256) externally_initialized global i32 0

@alias = alias i32, ptr @weak
@inside = internal unnamed_addr alias i8, getelementptr (i8, ptr @weak, i64 1)
@threaded = weak hidden thread_local(initialexec) alias i32, ptr @general
@bound = dso_local alias void (), ptr @decorated
@chosen = ifunc void (), ptr @resolver
@near = weak_odr dso_local ifunc void (), ptr @resolver

declare extern_weak void @maybe()
declare dso_local i32 @personality(...)
declare void @unusual(<vscale x 4 x i32>, ppc_fp128)

define internal ptr @resolver() unnamed_addr {
  %space = load i32, ptr addrspace(256) @far, align 4
  ret ptr @decorated
}

define protected void @decorated() section ".text.hot" comdat($shared) align 32 prefix i32 7 prologue i8 -112 personality ptr @personality {
  ret void
}

define available_externally void @inlined() {
  ret void
}

define private void @2() {
  ret void
}
