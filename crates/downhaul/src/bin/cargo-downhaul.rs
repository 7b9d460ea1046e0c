//! `cargo downhaul`: runs Cargo in a target folder of its own, with the `downhaul` that lies beside
//! this program in front of rustc and rustdoc.

#[path = "downhaul/cargo/protocol.rs"]
mod protocol;
#[path = "downhaul/successor.rs"]
mod successor;

use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use serde_json::Value;

const HELP: &str = "\
Runs Cargo with Downhaul as the code generator.

Usage: cargo downhaul build|run|test [CARGO'S OPTIONS]

What it builds goes into the folder `downhaul` within Cargo's target folder.";

/// Options that bear on where the target folder is, with whether each takes a value.
const LOCATING: [(&str, bool); 5] = [
    ("--config", true),
    ("--manifest-path", true),
    ("--frozen", false),
    ("--locked", false),
    ("--offline", false),
];

/// Keeps a folder out of backups. Cargo writes it only into folders that it makes itself.
const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    // Cargo passes the subcommand's name on.
    let mut arguments = env::args_os().skip(1).peekable();
    arguments.next_if(|first| first == "downhaul");
    let subcommand = arguments.next().unwrap_or_default();
    let print = |text: &str| Ok(writeln!(io::stdout(), "{text}").map(|()| ExitCode::SUCCESS)?);
    let ended = match &*subcommand.to_string_lossy() {
        "build" | "run" | "test" => run(&subcommand, Request::new(arguments)),
        "-h" | "--help" | "help" => print(HELP),
        "-V" | "--version" => print(concat!("cargo-downhaul ", env!("CARGO_PKG_VERSION"))),
        "" => Err(format!("a command is missing\n\n{HELP}").into()),
        other => Err(format!("there is no command `{other}`\n\n{HELP}").into()),
    };
    ended.unwrap_or_else(|error| {
        _ = writeln!(io::stderr(), "error: {error}");
        ExitCode::FAILURE
    })
}

/// The arguments that follow the subcommand.
#[derive(Default)]
struct Request {
    /// All but `--target-dir`.
    arguments: Vec<OsString>,
    locating: Vec<OsString>,
    target_folder: Option<PathBuf>,
    wants_help: bool,
}

impl Request {
    fn new(mut arguments: impl Iterator<Item = OsString>) -> Self {
        let mut request = Self::default();
        while let Some(argument) = arguments.next() {
            let text = argument.to_str().unwrap_or_default();
            let (name, joined) = text.split_once('=').map_or((text, None), |it| (it.0, Some(it.1)));
            if name == "--target-dir" {
                let folder = joined.map(OsString::from).or_else(|| arguments.next());
                request.target_folder = folder.map(PathBuf::from);
                continue;
            }
            request.wants_help |= matches!(text, "-h" | "--help");
            request.arguments.push(argument.clone());
            if text == "--" {
                break;
            }
            if let Some(&(_, takes_value)) = LOCATING.iter().find(|option| option.0 == name) {
                let value = (takes_value && joined.is_none()).then(|| arguments.next()).flatten();
                request.arguments.extend(value.clone());
                request.locating.extend([argument].into_iter().chain(value));
            }
        }
        request.arguments.extend(arguments);
        request
    }
}

fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

fn run(subcommand: &OsStr, request: Request) -> Result<ExitCode> {
    let cannot_run = |error| format!("cannot run Cargo: {error}");
    let mut command = cargo();
    command.arg(subcommand);
    if !request.wants_help {
        let mut query = cargo();
        query
            .args(["metadata", "--no-deps", "--format-version=1", "--quiet"])
            .args(request.locating);
        let answer = query.stderr(Stdio::inherit()).output().map_err(cannot_run)?;
        if !answer.status.success() {
            return Ok(ExitCode::from(answer.status.code().unwrap_or(1) as u8));
        }
        redirect(&mut command, &serde_json::from_slice(&answer.stdout)?, request.target_folder)?;
    }
    Err(cannot_run(successor::exec(command.args(request.arguments))).into())
}

/// The settings go in `--config` and not in the environment, so that a test or program that runs
/// Cargo itself gets the ordinary one.
fn redirect(cargo: &mut Command, metadata: &Value, chosen: Option<PathBuf>) -> Result<()> {
    let configured = metadata["target_directory"].as_str().ok_or("Cargo names no target folder")?;
    let parent = path::absolute(chosen.unwrap_or(configured.into()))?;
    let folder = parent.join("downhaul");
    let links = folder.join("wrappers");
    let program =
        env::current_exe()?.with_file_name("downhaul").with_extension(env::consts::EXE_EXTENSION);
    if !program.exists() {
        return Err(format!("{} is missing", program.display()).into());
    }
    _ = fs::remove_dir_all(links.join(protocol::TARGETS));
    let prepare = || {
        make_target_folder(&parent)?;
        make_target_folder(&folder)?;
        protocol::link(&program, &links, protocol::RUSTC_LINK.as_ref())?;
        protocol::link(&program, &links, protocol::RUSTDOC_LINK.as_ref())
    };
    prepare().map_err(|error| format!("cannot write in {}: {error}", folder.display()))?;

    let mut settings = vec![
        ("rustc-wrapper", links.join(protocol::RUSTC_LINK)),
        ("rustdoc", links.join(protocol::RUSTDOC_LINK)),
    ];
    if let Some(builds) = metadata["build_directory"].as_str().filter(|it| *it != configured) {
        settings.push(("build-dir", Path::new(builds).join("downhaul")));
    }
    for (key, path) in settings {
        // JSON's strings are TOML's too.
        cargo.arg("--config").arg(format!("build.{key}={}", serde_json::to_string(&path)?));
    }
    cargo.arg("--target-dir").arg(folder);

    for (own, inner) in
        [("RUSTC_WRAPPER", protocol::INNER_WRAPPER), ("RUSTDOC", protocol::INNER_RUSTDOC)]
    {
        let is_users = |program: &OsString| {
            let name = Path::new(program).file_name();
            name.is_some_and(|name| name != protocol::RUSTC_LINK && name != protocol::RUSTDOC_LINK)
        };
        cargo.env_remove(own).env_remove(inner);
        cargo.envs(env::var_os(own).filter(is_users).map(|program| (inner, program)));
    }
    Ok(())
}

fn make_target_folder(folder: &Path) -> io::Result<()> {
    if folder.exists() {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    fs::write(folder.join("CACHEDIR.TAG"), CACHE_TAG)
}
