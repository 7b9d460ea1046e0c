//! The attributes that are strings. [`ir::Keyword`] has the others.

use super::{Places, Request, Targets, honoured, inert, refused};

const CODE: Places = Places::CODE;
const CODE_OR_CALL: Places = Places::CODE.union(Places::CALL);
const X86: Targets = Targets::X86;
const AARCH64: Targets = Targets::AARCH64;
const ARM: Targets = Targets::ARM;
const MIPS: Targets = Targets::MIPS;
const RISCV: Targets = Targets::RISCV;
/// The targets for which LLVM clears registers, and the others.
const HARDENED: Targets = X86.union(AARCH64);
const UNHARDENED: Targets = HARDENED.complement();
const PATCHABLE: Targets = HARDENED.union(RISCV);
const UNPATCHABLE: Targets = PATCHABLE.complement();

pub static ATTRIBUTES: &[Request] = &[
    honoured("target-cpu"),
    honoured("target-features"),
    honoured("use-soft-float"),
    honoured("disable-tail-calls"),
    honoured("no-jump-tables"),
    honoured("long-call").on(MIPS),
    honoured("short-call").on(MIPS),
    refused("mips16", CODE, "-mips16").on(MIPS),
    refused("micromips", CODE, "-mmicromips").on(MIPS),
    inert("nomips16"),
    inert("nomicromips"),
    honoured("tune-cpu").on(X86),
    inert("tune-cpu").on(X86.complement()),
    honoured("min-legal-vector-width").on(X86),
    inert("min-legal-vector-width").on(X86.complement()),
    honoured("prefer-vector-width").on(X86),
    inert("prefer-vector-width").on(X86.complement()),
    inert("fmv-features"),
    // Messages.
    honoured("dontcall-error"),
    honoured("dontcall-warn"),
    honoured("warn-stack-size"),
    // The frame.
    honoured("frame-pointer"),
    honoured("stackrealign"),
    honoured("no-realign-stack"),
    honoured("stack-protector-buffer-size"),
    honoured("probe-stack").on(X86.union(AARCH64).union(RISCV)),
    refused("probe-stack", CODE, "-fstack-clash-protection").on(ARM.union(MIPS)),
    honoured("stack-probe-size"),
    inert("no-stack-arg-probe"),
    refused("split-stack", CODE, "-fsplit-stack"),
    // Conventions.
    honoured("interrupt").on(ARM),
    refused("interrupt", CODE, "__attribute__((interrupt))").on(MIPS),
    honoured("interrupt").on(RISCV),
    inert("save-fp"),
    refused("no_caller_saved_registers", CODE, "__attribute__((no_caller_saved_registers))")
        .on(X86),
    refused(
        "no_callee_saved_registers",
        CODE_OR_CALL,
        "__attribute__((no_callee_saved_registers))",
    )
    .on(X86),
    refused("cmse_nonsecure_entry", CODE, "-mcmse").on(ARM),
    refused("cmse_nonsecure_call", Places::CALL, "-mcmse").on(ARM),
    // SME. A caller need do nothing for a callee that keeps its mode and state to itself.
    refused("aarch64_pstate_sm_enabled", CODE_OR_CALL, "__arm_streaming").on(AARCH64),
    refused("aarch64_pstate_sm_compatible", CODE, "__arm_streaming_compatible").on(AARCH64),
    refused("aarch64_pstate_sm_body", CODE, "__arm_locally_streaming").on(AARCH64),
    refused("aarch64_za_state_agnostic", CODE, "__arm_agnostic").on(AARCH64),
    refused("aarch64_new_za", CODE, "__arm_new").on(AARCH64),
    refused("aarch64_new_zt0", CODE, "__arm_new").on(AARCH64),
    refused("aarch64_in_za", CODE_OR_CALL, "__arm_in").on(AARCH64),
    refused("aarch64_in_zt0", CODE_OR_CALL, "__arm_in").on(AARCH64),
    refused("aarch64_out_za", CODE_OR_CALL, "__arm_out").on(AARCH64),
    refused("aarch64_out_zt0", CODE_OR_CALL, "__arm_out").on(AARCH64),
    refused("aarch64_inout_za", CODE_OR_CALL, "__arm_inout").on(AARCH64),
    refused("aarch64_inout_zt0", CODE_OR_CALL, "__arm_inout").on(AARCH64),
    refused("aarch64_preserves_za", CODE_OR_CALL, "__arm_preserves").on(AARCH64),
    refused("aarch64_preserves_zt0", CODE_OR_CALL, "__arm_preserves").on(AARCH64),
    refused("aarch64_pstate_za_new", CODE, "__arm_new_za").on(AARCH64),
    refused("aarch64_pstate_za_shared", CODE_OR_CALL, "__arm_shared_za").on(AARCH64),
    refused("aarch64_pstate_za_preserved", CODE, "__arm_preserves_za").on(AARCH64),
    inert("aarch64_zt0_undef"),
    // Hardening.
    honoured("sign-return-address").on(AARCH64),
    honoured("sign-return-address-key").on(AARCH64),
    honoured("branch-target-enforcement").on(AARCH64),
    refused("sign-return-address", CODE, "-mbranch-protection").on(ARM),
    refused("branch-target-enforcement", CODE, "-mbranch-protection").on(ARM),
    refused("branch-protection-pauth-lr", CODE, "-mbranch-protection=pac-ret+pc").on(AARCH64),
    inert("guarded-control-stack"),
    refused("hw-shadow-stack", CODE, "-fcf-protection").on(RISCV),
    refused("ptrauth-returns", CODE, "-fptrauth-returns").on(AARCH64),
    refused("ptrauth-calls", CODE, "-fptrauth-calls").on(AARCH64),
    refused("ptrauth-auth-traps", CODE, "-fptrauth-auth-traps").on(AARCH64),
    refused("ptrauth-indirect-gotos", CODE, "-fptrauth-indirect-gotos").on(AARCH64),
    refused("aarch64-jump-table-hardening", CODE, "-faarch64-jump-table-hardening").on(AARCH64),
    honoured("zero-call-used-regs").on(HARDENED),
    refused("zero-call-used-regs", CODE, "-fzero-call-used-regs").on(UNHARDENED),
    refused("indirect-tls-seg-refs", CODE, "-mno-tls-direct-seg-refs"),
    // Instrumentation.
    honoured("instrument-function-entry"),
    honoured("instrument-function-entry-inlined"),
    honoured("instrument-function-exit"),
    honoured("instrument-function-exit-inlined"),
    honoured("fentry-call").on(X86),
    refused("fentry-call", CODE, "-mfentry").on(X86.complement()),
    refused("patchable-function", CODE, "-fms-hotpatch"),
    honoured("patchable-function-entry").on(PATCHABLE),
    refused("patchable-function-entry", CODE, "-fpatchable-function-entry").on(UNPATCHABLE),
    honoured("patchable-function-prefix").on(PATCHABLE),
    refused("patchable-function-prefix", CODE, "-fpatchable-function-entry").on(UNPATCHABLE),
    honoured("patchable-function-entry-section"),
    refused("function-instrument", CODE, "-fxray-instrument"),
    refused("xray-instruction-threshold", CODE, "-fxray-instrument"),
    refused("trap-func-name", Places::TRAP, "-ftrap-function"),
    // These only adjust what is refused above.
    inert("xray-ignore-loops"),
    inert("xray-log-args"),
    inert("xray-skip-entry"),
    inert("xray-skip-exit"),
    // Sections. Readers refuse the four that variables have.
    refused("implicit-section-name", CODE, "#pragma clang section"),
    refused("bss-section", CODE, "#pragma clang section"),
    refused("data-section", CODE, "#pragma clang section"),
    refused("relro-section", CODE, "#pragma clang section"),
    refused("rodata-section", CODE, "#pragma clang section"),
    // Liberties with floats and vectors, which are not taken.
    inert("approx-func-fp-math"),
    inert("denormal-fp-math"),
    inert("denormal-fp-math-f32"),
    inert("less-precise-fpmad"),
    inert("no-infs-fp-math"),
    inert("no-nans-fp-math"),
    inert("no-signed-zeros-fp-math"),
    inert("no-trapping-math"),
    inert("reciprocal-estimates"),
    inert("unsafe-fp-math"),
    // For passes over IR.
    inert("alloc-family"),
    inert("alloc-variant-zeroed"),
    inert("deopt-lowering"),
    inert("gc-leaf-function"),
    inert("modular-format"),
    inert("no-builtins"),
    inert("no-inline-line-tables"),
    inert("profile-sample-accurate"),
    inert("statepoint-id"),
    inert("statepoint-num-patch-bytes"),
    inert("use-sample-profile"),
    inert("vector-function-abi-variant"),
    // For Windows.
    inert("allow_direct_access_in_hot_patch_function"),
    inert("guard_nocf"),
    inert("loader-replaceable"),
    inert("marked_for_windows_hot_patching"),
    inert("safeseh"),
    inert("thunk"),
];
