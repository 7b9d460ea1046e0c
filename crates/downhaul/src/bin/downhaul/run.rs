//! `downhaul run`, and standing in for `lli`: runs a module's `main` in this process.

use std::env;
use std::ffi::{CString, OsString, c_char, c_int};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{mem, ptr};

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use downhaul::jit::{self, Jit, Settings};
use downhaul::{FramePointer, OptLevel, Options};

use crate::compile::{self, value};
use crate::flags::{one_of, switch, valued, with_double_dashes};
use crate::{Failure, files, heap, terminal};

pub fn command() -> Command {
    Command::new("run").about("Run a module's main in this process, as lli does").defer(arguments)
}

fn arguments(command: Command) -> Command {
    let paths = |arg: Arg| arg.action(ArgAction::Append).value_parser(value_parser!(PathBuf));
    command.args_override_self(true).args([
        Arg::new("program")
            .value_names(["INPUT", "ARGUMENTS"])
            .help("A module, as text or bitcode, and the program's arguments; - is standard input")
            .num_args(0..)
            .trailing_var_arg(true)
            .value_parser(value_parser!(OsString)),
        compile::level(),
        compile::optimize_ir(),
        paths(valued("load", "LIBRARY", "Load a shared library first")).alias("dlopen"),
        paths(valued("extra-module", "MODULE", "Link a further module with the input")),
        valued("entry-function", "NAME", "The function to run").default_value("main"),
        valued("fake-argv0", "NAME", "The program's name [default: INPUT]")
            .value_parser(value_parser!(OsString)),
        valued("mcpu", "CPU", "The CPU of functions that name none").default_value("native"),
        valued("mattr", "+A,-B", "Turn features on or off").action(ArgAction::Append),
        valued("frame-pointer", "WHICH", "Which functions keep a frame pointer")
            .value_parser(one_of(FramePointer::NAMES.iter().copied())),
        switch("gdb", "Tell gdb of the program's functions and debug information"),
        switch("perf-map", "Tell perf the names of the program's functions"),
        switch("verify-machineinstrs", "Check machine IR after each stage"),
        // These choose among `lli`'s engines, or say what the JIT must decide.
        valued("jit-kind", "KIND", "").value_parser(["orc", "orc-lazy", "mcjit"]).hide(true),
        valued("jit-linker", "KIND", "").hide(true),
        valued("relocation-model", "MODEL", "").hide(true),
        valued("code-model", "MODEL", "").hide(true),
        switch("force-interpreter", "").hide(true),
    ])
}

/// `None` unless the command line is that of `downhaul run` or of `lli`.
pub fn if_asked() -> Option<Result<ExitCode, Failure>> {
    let mut words = env::args_os();
    let program = words.next()?;
    let name = Path::new(&program).file_name()?.to_str().unwrap_or_default();
    let is_lli = name == "lli" || name.starts_with("lli-");
    if !is_lli && words.next()? != "run" {
        return None;
    }
    let parser = arguments(Command::new(if is_lli { "lli" } else { "downhaul run" }))
        .about(command().get_about().cloned().unwrap_or_default())
        .version(env!("CARGO_PKG_VERSION"));
    let words = split(&parser, [program].into_iter().chain(words).collect());
    let print =
        |text: String| files::write("-".as_ref(), text.as_bytes()).map(|()| ExitCode::SUCCESS);
    Some(match parser.try_get_matches_from(words) {
        Ok(matches) => run(&matches),
        Err(error) if error.use_stderr() => Err(Failure(error.to_string())),
        Err(request) if request.kind() == ErrorKind::DisplayVersion && is_lli => {
            print(crate::llc::version().replace("llc", "lli"))
        }
        Err(help) => print(terminal::help(&help)),
    })
}

/// Options end at the input. What follows it is the program's, whatever it looks like.
fn split(parser: &Command, mut words: Vec<OsString>) -> Vec<OsString> {
    let mut at = 1;
    while let Some(option) = words.get(at).and_then(|word| word.to_str()?.strip_prefix('-')) {
        let name = option.strip_prefix('-').unwrap_or(option);
        if name.is_empty() {
            break;
        }
        let is_named = |arg: &&Arg| {
            let aliases = arg.get_all_aliases().unwrap_or_default();
            arg.get_long() == Some(name)
                || aliases.contains(&name)
                || arg.get_short().is_some_and(|letter| name.chars().eq([letter]))
        };
        let takes_next = parser.get_arguments().find(is_named);
        at += 1 + usize::from(takes_next.is_some_and(Arg::is_allow_hyphen_values_set));
    }
    let rest = words.split_off(at.min(words.len()));
    let mut words = with_double_dashes(parser, words);
    words.extend(rest.first().filter(|first| *first != "--").map(|_| "--".into()));
    words.extend(rest);
    words
}

fn options(matches: &ArgMatches) -> Options {
    let features = matches.get_many::<String>("mattr").unwrap_or_default();
    let mut options = Options::default();
    options.cpu = value(matches, "mcpu").unwrap_or_default();
    options.features = features.map(String::as_str).collect::<Vec<_>>().join(",");
    options.frame_pointer = value(matches, "frame-pointer").unwrap_or(FramePointer::None);
    options.opt_level = value(matches, "level").unwrap_or(OptLevel::O2);
    options.optimize_ir = value(matches, "optimize-ir") == Some(true);
    options.verify_mir = value(matches, "verify-machineinstrs") == Some(true);
    options
}

fn run(matches: &ArgMatches) -> Result<ExitCode, Failure> {
    let paths = |name| matches.get_many::<PathBuf>(name).unwrap_or_default();
    let mut words = matches.get_many::<OsString>("program").unwrap_or_default().cloned();
    let input = PathBuf::from(words.next().unwrap_or("-".into()));
    let failed = |error| compile::report(&error, &input);
    paths("load").try_for_each(jit::load_library).map_err(failed)?;

    let (mut settings, options) = (Settings::default(), options(matches));
    settings.debugger = value(matches, "gdb") == Some(true);
    settings.perf_map = value(matches, "perf-map") == Some(true);
    let jit = Jit::new(settings);
    let compile = |path: &PathBuf| {
        let module = jit.compile(&files::read(path)?, &options);
        let module = module.map_err(|error| compile::report(&error, path))?;
        for warning in module.warnings() {
            terminal::report(&warning.report(&files::name_of(path)).to_string());
        }
        Ok(module)
    };
    let modules = [&input].into_iter().chain(paths("extra-module")).map(compile);
    let modules = modules.collect::<Result<Vec<_>, _>>()?;
    restore_process();
    jit.link(modules).map_err(failed)?;

    let entry: String = value(matches, "entry-function").unwrap_or_default();
    let Some(main) = jit.lookup(&entry) else {
        let name = files::name_of(&input);
        return Err(Failure(format!("error: {name} has no function `@{entry}` to run")));
    };
    let name = value(matches, "fake-argv0").unwrap_or(input.into_os_string());
    // SAFETY: the user has asked to run this function as `main`.
    unsafe { call(mem::transmute::<ptr::NonNull<_>, Main>(main), [name].into_iter().chain(words)) }
}

/// Undoes what Rust's runtime and the compilation have done to the process.
fn restore_process() {
    heap::expect_program();
    for signal in [libc::SIGPIPE, libc::SIGSEGV, libc::SIGBUS] {
        // SAFETY: the default action needs no handler.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

type Main = unsafe extern "C-unwind" fn(c_int, *mut *mut c_char, *mut *mut c_char) -> c_int;

/// Runs `main` and exits, with the code still loaded for other threads and for what `exit` runs.
unsafe fn call(main: Main, words: impl Iterator<Item = OsString>) -> ! {
    unsafe extern "C" {
        static environ: *mut *mut c_char;
    }
    let words = words.map(|word| CString::new(word.into_vec()).unwrap_or_default().into_raw());
    let mut words: Vec<_> = words.chain([ptr::null_mut()]).collect();
    unsafe { libc::exit(main(words.len() as c_int - 1, words.as_mut_ptr(), environ)) }
}
