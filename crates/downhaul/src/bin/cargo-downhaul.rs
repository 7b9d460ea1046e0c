//! `cargo downhaul`: runs Cargo in a target folder of its own, with the `downhaul` that lies beside
//! this program in front of rustc and rustdoc.

#[path = "downhaul/cargo/protocol.rs"]
mod protocol;
#[path = "downhaul/successor.rs"]
mod successor;

use std::error::Error;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::{env, fs};

use serde_json::Value;

const HELP: &str = "\
Runs Cargo with Downhaul as the code generator.

Usage: cargo downhaul [CARGO'S OPTIONS] COMMAND [ITS OPTIONS]

COMMAND is any of Cargo's, such as build, run or test, or an alias, or an external one.
What it builds goes into the folder `downhaul` within Cargo's target folder.";

/// Cargo's commands that build and may run the user's programs. An external one obeys no `--config`.
const OWN_COMMANDS: [&str; 9] =
    ["b", "bench", "build", "install", "r", "run", "rustc", "t", "test"];

/// The options before a command's name whose value may be the next word.
const VALUED: [&str; 5] = ["--color", "--config", "--explain", "-C", "-Z"];

/// The keys under `build` that name a program for Downhaul to stand in front of. Each has the
/// variable that overrides it, the link that takes its place, and the variable that keeps it.
const WRAPPED: [(&str, &str, &str, &str); 2] = [
    ("rustc-wrapper", "RUSTC_WRAPPER", protocol::RUSTC_LINK, protocol::INNER_WRAPPER),
    ("rustdoc", "RUSTDOC", protocol::RUSTDOC_LINK, protocol::INNER_RUSTDOC),
];

/// Keeps a folder out of backups. Cargo writes it only into folders that it makes itself.
const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    // Cargo passes the subcommand's name on.
    let mut arguments = env::args_os().skip(1).peekable();
    arguments.next_if(|first| first == "downhaul");
    let request = Request::new(arguments);
    let print = |text: &str| Ok(writeln!(io::stdout(), "{text}").map(|()| ExitCode::SUCCESS)?);
    let ended = match request.arguments.first().map(|first| first.to_str().unwrap_or("?")) {
        Some("-h" | "--help") => print(HELP),
        Some("help") if request.arguments.len() == 1 => print(HELP),
        Some("-V" | "--version") => print(concat!("cargo-downhaul ", env!("CARGO_PKG_VERSION"))),
        Some(_) => run(&request),
        None => Err(format!("a command is missing\n\n{HELP}").into()),
    };
    ended.unwrap_or_else(|error| {
        _ = writeln!(io::stderr(), "error: {error}");
        ExitCode::FAILURE
    })
}

#[derive(Default)]
struct Request {
    /// All but `--target-dir` and `--config`.
    arguments: Vec<OsString>,
    /// Its name, and where among the arguments its own start.
    command: Option<(String, usize)>,
    configuring: Vec<OsString>,
    manifest: Option<OsString>,
    target_folder: Option<PathBuf>,
    wants_help: bool,
}

impl Request {
    fn new(mut arguments: impl Iterator<Item = OsString>) -> Self {
        let mut request = Self::default();
        while let Some(argument) = arguments.next() {
            let text = argument.to_str().unwrap_or_default();
            let (name, joined) = text.split_once('=').map_or((text, None), |it| (it.0, Some(it.1)));
            let is_valued = matches!(name, "--target-dir" | "--manifest-path" | "--config")
                || request.command.is_none() && VALUED.contains(&name);
            let next = (is_valued && joined.is_none()).then(|| arguments.next()).flatten();
            let value = joined.map(OsString::from).or(next.clone());
            let words = [argument.clone()].into_iter().chain(next);
            match name {
                "--target-dir" => {
                    request.target_folder = value.map(PathBuf::from);
                    continue;
                }
                "--manifest-path" => request.manifest = value,
                "--config" if request.takes_configuration() => {
                    request.configuring.extend(words);
                    continue;
                }
                "-h" | "--help" => request.wants_help = true,
                _ if !name.starts_with('-') && request.command.is_none() => {
                    request.command = Some((text.into(), request.arguments.len() + 1));
                }
                _ => {}
            }
            request.arguments.extend(words);
            if text == "--" {
                break;
            }
        }
        request.arguments.extend(arguments);
        request
    }

    /// Whether a `--config` here is Cargo's, and not that of an external command.
    fn takes_configuration(&self) -> bool {
        self.command.as_ref().is_none_or(|command| OWN_COMMANDS.contains(&command.0.as_str()))
    }

    /// Starts Cargo on a question. If the question fails, so will the command, which says why.
    fn ask(&self, question: impl FnOnce(&mut Command) -> &mut Command) -> Result<Child> {
        let mut cargo = cargo();
        question(cargo.args(&self.configuring)).stdin(Stdio::null()).stderr(Stdio::null());
        Ok(cargo.stdout(Stdio::piped()).spawn().map_err(cannot_run)?)
    }
}

fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

fn cannot_run(error: io::Error) -> String {
    format!("cannot run Cargo: {error}")
}

fn run(request: &Request) -> Result<ExitCode> {
    let mut command = cargo();
    let Some((name, own_start)) = request.command.as_ref().filter(|_| !request.wants_help) else {
        return Err(cannot_run(successor::exec(command.args(&request.arguments))).into());
    };
    // Stable Cargo has no other way to say, and builds nothing here.
    let configuration = request.ask(|cargo| {
        cargo.env("RUSTC_BOOTSTRAP", "1");
        cargo.args(["-Zunstable-options", "config", "get", "build", "--show-origin"])
    })?;
    let metadata = request.ask(|cargo| {
        cargo.args(["metadata", "--no-deps", "--format-version=1"]);
        cargo.args(request.manifest.iter().flat_map(|path| ["--manifest-path".as_ref(), &**path]))
    })?;
    let metadata: Value =
        serde_json::from_slice(&metadata.wait_with_output()?.stdout).unwrap_or_default();
    let configuration = String::from_utf8(configuration.wait_with_output()?.stdout)?;

    // As in Cargo, `install` builds in a temporary folder, and so does all that has no project.
    let configured = metadata["target_directory"].as_str().filter(|_| name != "install");
    let mut temporary = None;
    let parent = match request.target_folder.clone().or(configured.map(PathBuf::from)) {
        Some(folder) => path::absolute(folder)?,
        None => temporary.insert(tempfile::tempdir()?).path().to_owned(),
    };
    let folder = parent.join("downhaul");
    let links = make_links(&parent, &folder)?;
    let mut settings = vec![("target-dir", "CARGO_TARGET_DIR", folder)];
    let builds = metadata["build_directory"].as_str();
    if let Some(builds) = builds.filter(|&it| configured.is_some_and(|target| target != it)) {
        settings.push(("build-dir", "CARGO_BUILD_BUILD_DIR", Path::new(builds).join("downhaul")));
    }
    for (key, variable, link, inner) in WRAPPED {
        // Under another `cargo downhaul`, the user's program is already where it belongs.
        match users_program(key, variable, &configuration) {
            Some(program) if program.ends_with(link) => &mut command,
            Some(program) => command.env(inner, program),
            None => command.env_remove(inner),
        };
        settings.push((key, variable, links.join(link)));
    }
    let is_own = request.takes_configuration();
    let mut overrides = Vec::<OsString>::new();
    for (key, variable, path) in settings {
        // With `--config`, a test or program that runs Cargo itself gets the ordinary one.
        if is_own {
            // JSON's strings are TOML's too.
            let setting = format!("build.{key}={}", serde_json::to_string(&path)?);
            overrides.extend(["--config".into(), setting.into()]);
            command.env_remove(variable);
        } else {
            command.env(variable, path);
        }
    }
    let (before, after) = request.arguments.split_at(if is_own { *own_start } else { 0 });
    command.args(before).args(&request.configuring).args(overrides).args(after);
    if temporary.is_none() {
        return Err(cannot_run(successor::exec(&mut command)).into());
    }
    Ok(ExitCode::from(command.status().map_err(cannot_run)?.code().unwrap_or(1) as u8))
}

/// The program that plain Cargo would run for `build.KEY`. A line of `configuration` is
/// `build.KEY = "VALUE" # ORIGIN`.
fn users_program(key: &str, variable: &str, configuration: &str) -> Option<PathBuf> {
    let configured = || {
        let start = format!("build.{key} = ");
        let (value, origin) =
            configuration.lines().find_map(|line| line.strip_prefix(&start))?.rsplit_once(" # ")?;
        let value = serde_json::from_str(value).unwrap_or(value.trim_matches('\'').to_owned());
        // A path starts from the folder that holds `.cargo`.
        let root = Path::new(origin).ancestors().nth(2).filter(|_| value.contains('/'));
        Some(root.unwrap_or(Path::new("")).join(value))
    };
    let given = env::var_os(variable).or(env::var_os(format!("CARGO_BUILD_{variable}")));
    let program = given.map(PathBuf::from).or_else(configured)?;
    match program.components().count() {
        0 => None,
        1 => Some(program),
        _ => path::absolute(program).ok(),
    }
}

/// Gives the folder of the links through which Cargo runs `downhaul`.
fn make_links(parent: &Path, folder: &Path) -> Result<PathBuf> {
    let links = folder.join("wrappers");
    let program =
        env::current_exe()?.with_file_name("downhaul").with_extension(env::consts::EXE_EXTENSION);
    if !program.exists() {
        return Err(format!("{} is missing", program.display()).into());
    }
    _ = fs::remove_dir_all(links.join(protocol::TARGETS));
    let prepare = || {
        make_target_folder(parent)?;
        make_target_folder(folder)?;
        WRAPPED.iter().try_for_each(|row| protocol::link(&program, &links, row.2.as_ref()))
    };
    prepare().map_err(|error| format!("cannot write in {}: {error}", folder.display()))?;
    Ok(links)
}

fn make_target_folder(folder: &Path) -> io::Result<()> {
    if folder.exists() {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    fs::write(folder.join("CACHEDIR.TAG"), CACHE_TAG)
}
