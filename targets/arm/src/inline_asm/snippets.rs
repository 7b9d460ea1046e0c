//! The operations that are spelled as inline assembly.

use lower::assembly::{FloatControl, Purpose, Snippet};
use mir::LowType;

use crate::legal::CALL_COUNTER;
use crate::subtarget::Subtarget;

pub fn float_controls(cpu: Subtarget) -> Vec<FloatControl> {
    let (save, load) = ("vmrs ip, fpscr\n\tstr ip, [$0]", "ldr ip, [$0]\n\tvmsr fpscr, ip");
    cpu.has_vfp().then(|| FloatControl::new(save, load, 22)).into_iter().collect()
}

pub fn snippet(purpose: Purpose) -> Option<Snippet> {
    Some(match purpose {
        Purpose::Read { register, ty } => Snippet::new(transfer(register, ty, true)?, "=r"),
        Purpose::Write { register, ty, .. } => {
            Snippet::new(transfer(register, ty, false)?, "r,~{memory},~{cc}")
        }
        // The routine pops the address, and keeps `r0` to `r3`.
        Purpose::CountCall(CALL_COUNTER) => {
            Snippet::new("push {$0}\n\tbl __gnu_mcount_nc", "r,~{r12},~{lr},~{cc},~{memory}")
        }
        Purpose::Intrinsic { name, arguments } => {
            let mnemonic = name.strip_prefix("arm.")?;
            let numbers: Vec<_> = arguments.iter().map(|argument| argument.1).collect();
            match (mnemonic, &numbers[..]) {
                ("mrc" | "mrc2", &[Some(p), Some(a), Some(n), Some(m), Some(b)]) => {
                    Snippet::new(format!("{mnemonic} p{p}, #{a}, $0, c{n}, c{m}, #{b}"), "=r")
                }
                ("mcr" | "mcr2", &[Some(p), Some(a), _, Some(n), Some(m), Some(b)]) => {
                    let template = format!("{mnemonic} p{p}, #{a}, $2, c{n}, c{m}, #{b}");
                    Snippet::new(template, "i,i,r,~{memory}")
                }
                ("mcrr" | "mcrr2", &[Some(p), Some(a), _, _, Some(m)]) => {
                    let template = format!("{mnemonic} p{p}, #{a}, $2, $3, c{m}");
                    Snippet::new(template, "i,i,r,r,~{memory}")
                }
                ("cdp" | "cdp2", &[Some(p), Some(a), Some(d), Some(n), Some(m), Some(b)]) => {
                    let template = format!("{mnemonic} p{p}, #{a}, c{d}, c{n}, c{m}, #{b}");
                    Snippet::new(template, "~{memory}")
                }
                (
                    "ldc" | "ldcl" | "ldc2" | "ldc2l" | "stc" | "stcl" | "stc2" | "stc2l",
                    &[Some(p), Some(d), _],
                ) => Snippet::new(format!("{mnemonic} p{p}, c{d}, [$2]"), "i,i,r,~{memory}"),
                ("dbg", [Some(option)]) => Snippet::new(format!("dbg #{option}"), ""),
                ("undefined", [Some(number)]) => Snippet::new(format!("udf #{number}"), ""),
                ("vcvtr" | "vcvtru", [_]) => {
                    let sign = if mnemonic == "vcvtr" { 's' } else { 'u' };
                    Snippet::new(format!("vcvtr.{sign}32.f{} $0, $1", arguments[0].0.bits), "=t,w")
                }
                ("get.fpscr", []) => Snippet::new("vmrs $0, fpscr", "=r"),
                ("set.fpscr", [_]) => Snippet::new("vmsr fpscr, $0", "r"),
                _ => return None,
            }
        }
        Purpose::CountCall(_) => return None,
    })
}

/// The instruction between `$0` and a register, named as in ACLE's "Special register intrinsics".
fn transfer(register: &str, ty: LowType, is_read: bool) -> Option<String> {
    let register = register.to_ascii_lowercase();
    let choose = |read, write| if is_read { read } else { write };
    Some(match (&register.split(':').collect::<Vec<_>>()[..], ty) {
        ([unit, a, n, m, b], LowType::I32) => {
            let unit = unit.trim_start_matches('c');
            format!("{} {unit}, #{a}, $0, {n}, {m}, #{b}", choose("mrc", "mcr"))
        }
        ([unit, a, m], LowType::I64) => {
            let unit = unit.trim_start_matches('c');
            format!("{} {unit}, #{a}, ${{0:Q}}, ${{0:R}}, {m}", choose("mrrc", "mcrr"))
        }
        ([name], LowType::I32) => {
            let float = if name.starts_with("fp") || name.starts_with("mvfr") { "v" } else { "" };
            match is_read {
                true => format!("{float}mrs $0, {name}"),
                false => format!("{float}msr {name}, $0"),
            }
        }
        _ => return None,
    })
}
