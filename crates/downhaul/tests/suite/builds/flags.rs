//! The flags that distributions and platforms add, each checked by what a linker or a debugger
//! makes of the objects.

use libtest_mimic::Trial;
use xtask::TARGETS;

use super::Project;
use crate::process::{Run, text};
use crate::{Outcome, named, trials_of};

pub fn trials() -> Vec<Trial> {
    let tests = named![
        a_debugger_reads_split_and_compressed_dwarf,
        split_dwarf_is_valid_on_each_target,
        thread_locals_are_emulated,
        thread_locals_have_descriptors,
        loads_from_the_got_may_stay_unrelaxed,
        stack_usage_is_reported,
        sections_without_unique_names_are_collected,
        only_insignificant_addresses_are_folded,
        the_it_instruction_is_implied,
    ];
    trials_of("flags", &tests)
}

const DEBUGGED: &str = r#"
struct pair { int low, high; } global = {1, 2};
__thread int own = 5;
__attribute__((noinline)) void stop(void) { __asm__ volatile(""); }
__attribute__((noinline)) int work(int dead, int live) {
  int sum = live + global.high + own;
  own = dead;
  stop();
  return sum;
}
int main(int count, char **words) { return work(77, count) != 8; }
"#;

fn a_debugger_reads_split_and_compressed_dwarf() -> Outcome {
    let project = Project::new("c")?;
    project.write("a.c", DEBUGGED)?;
    for flags in ["-gz", "-gz=zstd -gdwarf-4", "-gsplit-dwarf", "-gz -gsplit-dwarf -O0"] {
        project.run(&format!("rm -f a.dwo; downhaul cc -O2 -g {flags} -c a.c && cc a.o"))?;
        project.expect_own_objects()?;
        assert_eq!(project.has("a.dwo"), flags.contains("split"));
        let details = project.run("readelf -t a.o $(ls *.dwo); readelf -p .comment a.o")?;
        assert_eq!(details.contains("COMPRESSED"), flags.contains("-gz"), "{flags}: {details}");
        assert!(details.contains("Downhaul "), "{details}");
        let printed = project.run(
            "gdb-multiarch -batch -nx -ex 'b stop' -ex run -ex up -ex 'p sum' -ex 'p dead' \
             -ex 'p global' -ex 'p own' a.out",
        )?;
        let expected = "$1 = 8\n$2 = 77\n$3 = {low = 1, high = 2}\n$4 = 77\n";
        assert!(printed.ends_with(expected), "{flags}: {printed}");
    }
    Ok(())
}

fn split_dwarf_is_valid_on_each_target() -> Outcome {
    let project = Project::new("c")?;
    project.write("a.c", DEBUGGED)?;
    for target in &TARGETS {
        let cc = format!("downhaul cc --target={} {}", target.triple, target.c_flags.join(" "));
        project.run(&format!("{cc} -O2 -g -gz -gsplit-dwarf -c a.c"))?;
        project.run("llvm-dwarfdump-22 --verify a.o a.dwo")?;
        assert!(project.run("readelf -r a.dwo")?.contains("no relocations"), "{}", target.name);
    }
    Ok(())
}

const VARIABLES: &str = "
__thread long long first = 40;
__thread char zeros[100];
static __thread int hidden = 1;
int next(void) { return ++hidden + zeros[99]; }";

const THREADS: &str = r#"
#include <pthread.h>
#include <stdio.h>
extern __thread long long first;
int next(void);
static void *run(void *unused) { printf("%lld ", first += next()); return 0; }
int main(void) {
  pthread_t thread;
  run(0);
  pthread_create(&thread, 0, run, 0);
  pthread_join(thread, 0);
  run(0);
}"#;

fn threads() -> Outcome<Project> {
    let project = Project::new("c")?;
    project.write("a.c", VARIABLES)?;
    project.write("b.c", THREADS)?;
    Ok(project)
}

fn thread_locals_are_emulated() -> Outcome {
    let project = threads()?;
    for target in &TARGETS {
        let flags =
            format!("--target={} {} -femulated-tls", target.triple, target.c_flags.join(" "));
        for (first, second) in [("downhaul cc", "clang-22"), ("clang-22", "downhaul cc")] {
            project
                .run(&format!("{first} {flags} -g -c a.c && {second} {flags} b.c a.o -pthread"))?;
            let printed = target.launch(&project.path().join("a.out")).succeed()?;
            assert_eq!(text(&printed), "42 42 45 ", "{}", target.name);
        }
    }
    for (level, is_emulated) in [(21, true), (29, false)] {
        let module = format!("clang-22 --target=aarch64-linux-android{level} -c -emit-llvm a.c");
        let symbols = project.run(&format!("{module} && downhaul -filetype=obj a.bc && nm a.o"))?;
        assert_eq!(symbols.contains("__emutls_v.first"), is_emulated, "{symbols}");
    }
    Ok(())
}

fn loads_from_the_got_may_stay_unrelaxed() -> Outcome {
    let project = threads()?;
    let source = "echo 'int x = 42; int main(void) { return x != 42; }' > got.c";
    for (name, plain) in [("x86_64", "R_X86_64_GOTPCREL"), ("i686", "R_386_GOT32")] {
        let target = TARGETS.iter().find(|it| it.name == name).ok_or("no such target")?;
        let cc = format!("downhaul cc --target={} -fPIC", target.triple);
        let listed = format!("{cc} -Wa,-mrelax-relocations=no -c got.c && readelf -rW got.o");
        let relocations = project.run(&format!("{source} && {listed} && {cc} got.o"))?;
        assert!(relocations.split_whitespace().any(|word| word == plain), "{relocations}");
        target.launch(&project.path().join("a.out")).succeed()?;
    }
    Ok(())
}

fn thread_locals_have_descriptors() -> Outcome {
    let project = threads()?;
    for target in TARGETS.iter().filter(|it| ["x86_64", "i686"].contains(&it.name)) {
        let cc = format!("downhaul cc --target={} -fPIC -mtls-dialect=gnu2", target.triple);
        for making in ["-c a.c b.c", "-fno-integrated-as -c a.c b.c"] {
            let relocations = project.run(&format!("{cc} {making} && readelf -rW a.o"))?;
            assert!(relocations.contains("DESC_CALL") && !relocations.contains("tls_get_addr"));
            for link in ["a.o b.o".into(), format!("-shared a.o -o a.so && {cc} b.o $PWD/a.so")] {
                project.run(&format!("{cc} -pthread {link}"))?;
                let printed = target.launch(&project.path().join("a.out")).succeed()?;
                assert_eq!(text(&printed), "42 42 45 ", "{}", target.name);
            }
        }
    }
    Ok(())
}

fn stack_usage_is_reported() -> Outcome {
    let project = Project::new("c")?;
    let source = "void use(char *);\nvoid f(void) { char a[800]; use(a); }\n\
                  void g(int n) { char a[n]; use(a); }";
    project.write("a.c", source)?;
    let report = project.run("downhaul cc -g -fstack-usage -c a.c && cat a.su")?;
    let fields: Vec<_> = report.split_whitespace().collect();
    let ["a.c:2:f", size, "static", "a.c:3:g", _, "dynamic"] = fields[..] else {
        panic!("{report}")
    };
    assert!((800..850).contains(&size.parse::<u32>()?), "{report}");
    Ok(())
}

fn sections_without_unique_names_are_collected() -> Outcome {
    let project = Project::new("c")?;
    let source = "void missing(void); void (*unused_data)(void) = missing; int used = 1;
        void unused(void) { missing(); }
        int main(void) { return used - 1; }";
    project.write("a.c", source)?;
    let cc = "downhaul cc -ffunction-sections -fdata-sections -fno-unique-section-names";
    for way in ["", "-fno-integrated-as"] {
        project.run(&format!("{cc} {way} -c a.c && cc -Wl,--gc-sections a.o && ./a.out"))?;
        assert!(!project.run("readelf -SW a.o")?.contains("used"));
    }
    Ok(())
}

fn only_insignificant_addresses_are_folded() -> Outcome {
    let project = Project::new("c")?;
    let functions = ["a()", "b()", "c() unnamed_addr", "d() unnamed_addr"]
        .map(|heading| format!("define i32 @{heading} {{ ret i32 7 }}\n"));
    let list = "@all = global [4 x ptr] [ptr @a, ptr @b, ptr @c, ptr @d]";
    project.write("a.ll", &(functions.concat() + list))?;
    let main =
        "extern void *all[]; int main(void) { return all[0] == all[1] || all[2] != all[3]; }";
    project.write("b.c", main)?;
    project.run("downhaul -filetype=obj -relocation-model=pic -function-sections -addrsig a.ll")?;
    project.run("clang-22 -fuse-ld=lld-22 -Wl,--icf=safe a.o b.c && ./a.out").map(drop)
}

fn the_it_instruction_is_implied() -> Outcome {
    let project = Project::new("c")?;
    project.write("a.c", r#"void f(void) { __asm__("moveq r0, r1" ::: "r0"); }"#)?;
    let cc = "downhaul cc --target=thumbv7-linux-gnueabihf -mthumb -c a.c";
    project.fail(cc)?;
    let code = project.run(&format!("{cc} -mimplicit-it=always && llvm-objdump-22 -d a.o"))?;
    assert!(code.contains("it\teq"), "{code}");
    Ok(())
}
