//! CoreCLR's clauses. No runtime is at hand, so they are decoded, and their meaning is compared with
//! that of `llc`'s: for each call, the handlers that an exception would meet.

use std::collections::BTreeMap;
use std::process::Command;

use libtest_mimic::Trial;

use crate::folder::Folder;
use crate::process::{DOWNHAUL, Run, text};
use crate::{Outcome, named, trials_of};

/// Each call has a callee of its own, by which it and its funclet are known.
const MODULE: &str = r#"
target triple = "x86_64-pc-windows-coreclr"
declare void @ProcessCLRException()
declare ptr @llvm.eh.exceptionpointer.p0(token)
declare void @c1()  declare void @c2()  declare void @c3(ptr)  declare void @c4()  declare void @c5()
declare void @c6()  declare void @c7()  declare void @c8()  declare void @c9()
define void @f() personality ptr @ProcessCLRException {
  invoke void @c1() to label %next unwind label %switch
next:
  invoke void @c2() to label %done unwind label %finally
switch:
  %s = catchswitch within none [label %first, label %second] unwind label %finally
first:
  %a = catchpad within %s [i32 11]
  %e = call ptr @llvm.eh.exceptionpointer.p0(token %a)
  invoke void @c3(ptr %e) [ "funclet"(token %a) ] to label %more unwind label %fault
more:
  invoke void @c4() [ "funclet"(token %a) ] to label %leave unwind label %finally
leave:
  catchret from %a to label %next
fault:
  %t = cleanuppad within %a [i32 0]
  invoke void @c5() [ "funclet"(token %t) ] to label %dead unwind label %finally
dead:
  unreachable
second:
  %b = catchpad within %s [i32 22]
  call void @c6() [ "funclet"(token %b) ]
  catchret from %b to label %done
finally:
  %c = cleanuppad within none []
  invoke void @c7() [ "funclet"(token %c) ] to label %end unwind label %inner
inner:
  %i = catchswitch within %c [label %third] unwind to caller
third:
  %d = catchpad within %i [i32 33]
  call void @c8() [ "funclet"(token %d) ]
  catchret from %d to label %end
end:
  cleanupret from %c unwind to caller
done:
  call void @c9()
  ret void
}
"#;

pub fn trials() -> Vec<Trial> {
    trials_of("windows", &named![coreclr_clauses_mean_what_llcs_do])
}

/// A clause's flags and its class.
type Handler = (u32, u32);

fn meaning(
    folder: &Folder,
    compiler: &str,
    level: &str,
) -> Outcome<BTreeMap<String, Vec<Handler>>> {
    folder.command(compiler, &format!("{level} -filetype=obj clr.ll -o clr.obj")).succeed()?;
    let dump = |flags: &str| {
        let mut objdump = Command::new("llvm-objdump-22");
        objdump
            .args(flags.split(' '))
            .arg(folder.path().join("clr.obj"))
            .succeed()
            .map(|it| text(&it))
    };
    // A call returns to the end of its relocation.
    let returns = dump("-r -j .text")?;
    let returns =
        returns.lines().filter_map(|line| match *line.split_whitespace().collect::<Vec<_>>() {
            [offset, _, callee] if callee.starts_with('c') => {
                Some((u32::from_str_radix(offset, 16).ok()? + 4, callee.to_owned()))
            }
            _ => None,
        });
    let returns: Vec<_> = returns.collect();
    let data = dump("-s -j .xdata")?;
    let rows = data.lines().filter(|line| line.starts_with(' ')).map(|line| &line[6..41]);
    let words = rows.flat_map(str::split_whitespace).map(|word| u32::from_str_radix(word, 16));
    let words: Vec<_> = words.map(|word| word.map(u32::swap_bytes)).collect::<Result<_, _>>()?;
    let table = &words[words.iter().position(|&word| word == u32::MAX).ok_or("no mark")? + 1..];
    let (ends, rest) = table[1..].split_at(table[0] as usize + 1);
    let clauses = rest[1..].as_chunks::<6>().0;
    assert_eq!((ends.len(), clauses.len()), (6, rest[0] as usize));
    let handlers_of = |address: u32| {
        let around = clauses.iter().filter(|[_, start, end, ..]| (*start..*end).contains(&address));
        let handlers = around.map(|&[flags, _, _, start, end, class]| {
            // `llc` leaves the bounds of a handler to relocations.
            assert!(compiler != DOWNHAUL || ends.windows(2).any(|pair| pair == [start, end]));
            (flags, class)
        });
        handlers.collect()
    };
    Ok(returns.iter().map(|(address, callee)| (callee.clone(), handlers_of(*address))).collect())
}

fn coreclr_clauses_mean_what_llcs_do() -> Outcome {
    let folder = Folder::new()?;
    folder.write("clr.ll", MODULE)?;
    let expected = meaning(&folder, "llc-22", "-O2")?;
    assert_eq!((expected.len(), expected["c1"].len()), (9, 3));
    for level in ["-O0", "-O2"] {
        assert_eq!(meaning(&folder, DOWNHAUL, level)?, expected);
    }
    Ok(())
}
