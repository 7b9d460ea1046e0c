//! Build systems, ccache and distcc, with `CC="downhaul cc"`.

use std::fs::{self, Permissions};
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Duration;
use std::{io, thread};

use libtest_mimic::Trial;

use super::Project;
use crate::process::{DOWNHAUL, text};
use crate::{Outcome, named, trials_of};

const COMPILERS: &str = "export CC='downhaul cc' CXX='downhaul c++'";

pub fn trials() -> Vec<Trial> {
    trials_of("builds", &named![make, cmake, meson, autoconf, ccache, distcc])
}

fn make() -> Outcome {
    let project = Project::new("c")?;
    assert_eq!(project.run(&format!("{COMPILERS}; make -s -j2 && ./main"))?, "area 42\n");
    let after_a_change = project.run("make -q && make -n -W area.h")?;
    assert!(after_a_change.contains("area.c") && after_a_change.contains("main.c"));
    project.expect_own_objects()
}

fn cmake() -> Outcome {
    let project = Project::new("c")?;
    let log =
        project.run(&format!("{COMPILERS}; cmake -B out && cmake --build out && out/main"))?;
    assert!(log.contains("CXX compiler identification is Clang") && log.ends_with("area 42\n"));
    // CMake learns these from what `-v` prints.
    let [found] = &project.files("CMakeCXXCompiler.cmake")[..] else { panic!("{log}") };
    let found = text(&project.read(found)?);
    assert!(found.contains("IMPLICIT_LINK_LIBRARIES \"stdc++;"), "{found}");
    assert!(found.contains("IMPLICIT_INCLUDE_DIRECTORIES \"/usr/"), "{found}");
    project.expect_own_objects()
}

fn meson() -> Outcome {
    let project = Project::new("c")?;
    let log = project.run(&format!("{COMPILERS}; meson setup out && ninja -C out && out/main"))?;
    assert!(log.ends_with("area 42\n"), "{log}");
    project.expect_own_objects()
}

fn autoconf() -> Outcome {
    let line = "autoconf && ./configure --host=arm-linux-gnueabihf --build=$(cc -dumpmachine) \
                CC='downhaul cc --target=arm-linux-gnueabihf'";
    let log = Project::new("c")?.run(line)?;
    for answer in ["accepts -g... yes", "printf... yes", "no_such_function... no", "long... 4"] {
        assert!(log.contains(answer), "{log}");
    }
    Ok(())
}

fn ccache() -> Outcome {
    let project = Project::new("c")?;
    let printed = project.run(
        "export CC='ccache downhaul cc' CCACHE_DIR=$PWD/cache CCACHE_CONFIGPATH=/dev/null
         export CCACHE_COMPILERCHECK='%compiler% --version; %compiler% cc --version'
         make -s && rm main *.o *.d && make -s && ./main && ccache --print-stats",
    )?;
    let count = |name: &str| -> u32 {
        let rows = printed.lines().filter_map(|line| line.split_once('\t'));
        rows.filter(|row| row.0 == name).filter_map(|row| row.1.parse::<u32>().ok()).sum()
    };
    assert!(printed.starts_with("area 42\n"), "{printed}");
    assert_eq!(count("cache_miss"), 2, "{printed}");
    assert_eq!(count("direct_cache_hit") + count("preprocessed_cache_hit"), 2, "{printed}");
    project.expect_own_objects()
}

/// The test holds the port itself and starts `distccd` for each connection, as `inetd` does.
fn distcc() -> Outcome {
    let (project, server) = (Project::new("c")?, Project(tempfile::tempdir()?));
    // Started by root, `distccd` becomes a user who may not reach the checkout.
    fs::set_permissions(server.path(), Permissions::from_mode(0o755))?;
    let program = server.path().join("downhaul");
    server.run(&format!("cp '{DOWNHAUL}' . && echo '{}' >allowed", program.display()))?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    listener.set_nonblocking(true)?;

    let mut client = project.shell("make -s CC='distcc downhaul cc'");
    client.env("DISTCC_HOSTS", listener.local_addr()?.to_string()).env("DISTCC_FALLBACK", "0");
    let mut client = client.env("DISTCC_DIR", project.path()).spawn()?;
    let mut log = String::new();
    while client.try_wait()?.is_none() {
        let socket = match listener.accept() {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                thread::sleep(Duration::from_millis(10));
                continue;
            }
            accepted => OwnedFd::from(accepted?.0),
        };
        let mut daemon = server.shell("distccd --inetd --allow 127.0.0.1 --log-stderr --verbose");
        daemon.env("DISTCC_CMDLIST", server.path().join("allowed"));
        daemon.stdin(socket.try_clone()?).stdout(socket).stderr(Stdio::piped());
        log += &text(&daemon.output()?.stderr);
    }
    assert!(client.wait()?.success(), "{log}");
    assert_eq!(log.matches("COMPILE_OK").count(), 2, "{log}");
    assert_eq!(project.run("./main")?, "area 42\n");
    project.expect_own_objects()
}
