; Every instruction, with each of its forms.
source_filename = "instructions"
target triple = "x86_64-unknown-linux-gnu"

@type_info = external constant ptr

declare i32 @personality(...)
declare i32 @variadic(ptr, ...)
declare fastcc float @fast(float)
declare void @nothing()
declare void @llvm.assume(i1) nounwind

define i32 @integers(i32 %a, i32 %b) {
  %add = add nuw nsw i32 %a, %b
  %sub = sub i32 %add, 1
  %mul = mul nsw i32 %sub, -7
  %udiv = udiv exact i32 %mul, %a
  %sdiv = sdiv i32 %udiv, %b
  %urem = urem i32 %sdiv, %a
  %srem = srem i32 %urem, %b
  %shl = shl i32 %srem, 3
  %lshr = lshr i32 %shl, %a
  %ashr = ashr exact i32 %lshr, %b
  %and = and i32 %ashr, 0
  %or = or disjoint i32 %and, %a
  %xor = xor i32 %or, -2147483648
  %frozen = freeze i32 %xor
  ret i32 %frozen
}

define void @floats(double %a, <2 x float> %v) {
  %add = fadd fast double %a, 1.5
  %sub = fsub double %add, %a
  %mul = fmul nnan double %sub, -0.0
  %div = fdiv double %mul, 0.0
  %rem = frem double %div, %a
  %neg = fneg double %rem
  %fast.neg = fneg nsz <2 x float> %v
  %lanes = fdiv <2 x float> %v, %fast.neg
  ret void
}

define void @casts(i32 %i, float %f, ptr %p) {
  %trunc = trunc nuw i32 %i to i7
  %zext = zext nneg i32 %i to i64
  %sext = sext i32 %i to i128
  %fptoui = fptoui float %f to i32
  %fptosi = fptosi float %f to i16
  %uitofp = uitofp i32 %i to double
  %sitofp = sitofp i32 %i to x86_fp80
  %fptrunc = fptrunc float %f to half
  %fpext = fpext nnan float %f to fp128
  %ptrtoint = ptrtoint ptr %p to i64
  %ptrtoaddr = ptrtoaddr ptr %p to i64
  %inttoptr = inttoptr i64 %zext to ptr
  %bitcast = bitcast float %f to <2 x bfloat>
  %space = addrspacecast ptr %p to ptr addrspace(256)
  ret void
}

define void @comparisons(i8 %i, float %f, <4 x ptr> %v) {
  %eq = icmp eq i8 %i, 1
  %ne = icmp ne i8 %i, 2
  %ugt = icmp samesign ugt i8 %i, 3
  %sle = icmp sle i8 %i, -1
  %false = fcmp false float %f, %f
  %olt = fcmp fast olt float %f, 1.0
  %true = fcmp true float %f, %f
  %lanes = icmp ult <4 x ptr> %v, zeroinitializer
  %scalar = select i1 %eq, i8 %i, i8 undef
  %flagged = select nnan i1 %ne, float %f, float poison
  %vector = select <4 x i1> %lanes, <4 x ptr> %v, <4 x ptr> zeroinitializer
  ret void
}

define void @memory(ptr %p, i64 %n, <2 x i64> %offsets, ptr addrspace(257) %far) {
  %one = alloca i32, align 4
  %many = alloca { i8, i64 }, i64 %n, align 4294967296
  %error = alloca swifterror ptr, align 8
  %arguments = alloca inalloca <{ i32, i8 }>, align 1
  %plain = load i32, ptr %one, align 2
  %volatile = load volatile <3 x i8>, ptr %p, align 1
  store i32 %plain, ptr %p, align 16
  store volatile { i8, i64 } { i8 1, i64 2 }, ptr %many, align 8
  %same = getelementptr i8, ptr %p
  %field = getelementptr inbounds nuw { i8, [4 x i64] }, ptr %p, i64 %n, i32 1, i8 2
  %spread = getelementptr i32, ptr %p, <2 x i64> %offsets
  %moved = getelementptr i32, <2 x ptr> %spread, i64 1
  %farther = getelementptr i8, ptr addrspace(257) %far, i32 8
  %argument = va_arg ptr %p, double
  ret void
}

define void @atomics(ptr %p, i32 %i, float %f) {
  %unordered = load atomic i32, ptr %p unordered, align 4
  %acquired = load atomic volatile i32, ptr %p syncscope("singlethread") acquire, align 8
  store atomic i32 %i, ptr %p monotonic, align 4
  store atomic volatile i32 %i, ptr %p release, align 4
  fence acq_rel
  fence syncscope("singlethread") seq_cst
  %a = cmpxchg ptr %p, i32 %i, i32 1 monotonic monotonic, align 4
  %b = cmpxchg weak volatile ptr %p, i32 %i, i32 2 release acquire, align 16
  %c = cmpxchg ptr %p, ptr %p, ptr null monotonic acquire, align 8
  %d = cmpxchg ptr %p, i8 1, i8 2 acquire seq_cst, align 1
  %xchg = atomicrmw volatile xchg ptr %p, i32 %i seq_cst, align 8
  %add = atomicrmw add ptr %p, i32 %i monotonic, align 4
  %sub = atomicrmw sub ptr %p, i32 %i acquire, align 4
  %and = atomicrmw and ptr %p, i32 %i release, align 4
  %nand = atomicrmw nand ptr %p, i32 %i acq_rel, align 4
  %or = atomicrmw or ptr %p, i32 %i seq_cst, align 4
  %xor = atomicrmw xor ptr %p, i32 %i seq_cst, align 4
  %max = atomicrmw max ptr %p, i32 %i seq_cst, align 4
  %min = atomicrmw min ptr %p, i32 %i seq_cst, align 4
  %umax = atomicrmw umax ptr %p, i32 %i seq_cst, align 4
  %umin = atomicrmw umin ptr %p, i32 %i seq_cst, align 4
  %fadd = atomicrmw fadd ptr %p, float %f seq_cst, align 4
  %fsub = atomicrmw fsub ptr %p, float %f seq_cst, align 4
  %fmax = atomicrmw fmax ptr %p, float %f seq_cst, align 4
  %fmin = atomicrmw fmin ptr %p, float %f seq_cst, align 4
  %inc = atomicrmw uinc_wrap ptr %p, i32 %i seq_cst, align 4
  %dec = atomicrmw udec_wrap ptr %p, i32 %i seq_cst, align 4
  %cond = atomicrmw usub_cond ptr %p, i32 %i seq_cst, align 4
  %sat = atomicrmw usub_sat ptr %p, i32 %i seq_cst, align 4
  %fmaximum = atomicrmw fmaximum ptr %p, float %f seq_cst, align 4
  %fminimum = atomicrmw fminimum ptr %p, float %f seq_cst, align 4
  ret void
}

define { i8, [2 x float] } @members({ i8, [2 x float] } %s, <4 x i16> %v, i8 %index) {
  %member = extractvalue { i8, [2 x float] } %s, 1, 0
  %changed = insertvalue { i8, [2 x float] } %s, float %member, 1, 1
  %lane = extractelement <4 x i16> %v, i8 %index
  %with = insertelement <4 x i16> %v, i16 %lane, i64 3
  %short = shufflevector <4 x i16> %v, <4 x i16> %with, <3 x i32> <i32 7, i32 poison, i32 0>
  %splat = shufflevector <4 x i16> %v, <4 x i16> poison, <8 x i32> zeroinitializer
  ret { i8, [2 x float] } %changed
}

define i32 @calls(ptr %p, i32 %i) {
  call void @nothing()
  notail call void %p()
  %f = tail call fast fastcc float @fast(float 1.0)
  %n = call i32 (ptr, ...) @variadic(ptr %p, float %f, i8 signext 3, ptr byval(i64) align 8 %p)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 16), "nonnull"(ptr %p) ]
  %r = call i32 asm sideeffect alignstack inteldialect "mov $0, $1", "=r,*m"(ptr elementtype(i32) %p)
  call void asm unwind "", ""()
  %again = musttail call i32 @calls(ptr %p, i32 %r)
  ret i32 %again
}

define void @exceptions() personality ptr @personality {
  %n = invoke i32 (ptr, ...) @variadic(ptr null, i32 1) to label %second unwind label %catch
second:
  %f = invoke fastcc float @fast(float 2.0) cold to label %done unwind label %cleanup
catch:
  %caught = landingpad { ptr, i32 } catch ptr @type_info filter [1 x ptr] [ptr @type_info] catch ptr null
  unreachable
cleanup:
  %thrown = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %thrown
done:
  ret void
}

define float @control(i128 %wide, i1 %flag) {
entry:
  switch i128 %wide, label %loop [ i128 0, label %indirect
                                   i128 -18446744073709551617, label %goto ]
loop:
  %x = phi nnan float [ 0.0, %entry ], [ %next, %loop ], [ 1.0, %indirect ], [ 2.0, %goto ]
  %next = fadd float %x, 1.0
  br i1 %flag, label %loop, label %done
indirect:
  indirectbr ptr blockaddress(@control, %loop), [label %loop, label %done]
goto:
  %out = callbr i32 asm "jmp ${1:l}", "=r,!i"() to label %done [label %loop]
done:
  ret float 0.0
}

; Each operand is defined in a block that comes later in the input.
define i64 @forward(ptr %q) {
entry:
  br label %definitions
uses:
  %sum = add i64 %n, %n
  %loaded = load i64, ptr %p, align 8
  store i64 %n, ptr %p, align 8
  %address = getelementptr i8, ptr %p, i64 %n
  %narrow = trunc i64 %n to i8
  %less = icmp slt i64 %n, %sum
  %chosen = select i1 %flag, i64 %n, i64 %n
  %result = call i32 (ptr, ...) %p(ptr %p, i64 %n)
  %room = alloca i8, i64 %n, align 1
  br i1 %flag, label %exit, label %cases
cases:
  switch i64 %n, label %exit []
exit:
  ret i64 %n
definitions:
  %p = load ptr, ptr %q, align 8
  %n = load i64, ptr %q, align 8
  %flag = load i1, ptr %q, align 1
  br label %uses
}
