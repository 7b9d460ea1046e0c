//! Programs in D, Fortran and Zig, each through its real front end.

use libtest_mimic::Trial;
use xtask::project;

use super::Project;
use crate::{Outcome, named, trials_of};

pub fn trials() -> Vec<Trial> {
    trials_of("front_ends", &named![d, fortran, zig])
}

/// `front_end` writes `a.bc`.
fn check(front_end: &str, linker: &str, expected: &str) -> Outcome {
    let project = Project::new("front-ends")?;
    project.run(front_end)?;
    for level in [0, 2] {
        project.run(&format!("downhaul -O{level} -filetype=obj -relocation-model=pic a.bc"))?;
        assert_eq!(project.run(&format!("{linker} a.o && ./a.out"))?, expected);
    }
    Ok(())
}

fn d() -> Outcome {
    check("ldc2 -g -output-bc -of=a.bc shapes.d", "ldc2 -of=a.out", "42 3\n")
}

fn fortran() -> Outcome {
    check("flang-22 -g -fPIC -c -emit-llvm nested.f90 -o a.bc", "flang-22", "42 T\n")
}

fn zig() -> Outcome {
    let line = format!(
        "'{}' build-obj -fllvm -fstrip -fPIC -fstack-check -fno-emit-bin -femit-llvm-bc=a.bc \
         -target {}-linux.5.10-gnu.2.31 --cache-dir cache --global-cache-dir cache sums.zig",
        project().join(xtask::ZIG).display(),
        std::env::consts::ARCH,
    );
    check(&line, "cc", "42 7\n")
}
