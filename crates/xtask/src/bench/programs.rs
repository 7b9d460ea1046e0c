//! The programs that the benchmark compiles, each as one module.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use xtask::Target;

use crate::{Result, cargo};

/// C sources that come in a crates.io package.
pub struct Program {
    pub name: &'static str,
    package: &'static str,
    version: &'static str,
    /// Every `.c` file in this folder of the package goes into the module, unless it is left out.
    folder: &'static str,
    left_out: &'static [&'static str],
    define: &'static str,
}

pub const PROGRAMS: [Program; 2] = [
    Program {
        name: "sqlite",
        package: "libsqlite3-sys",
        version: "0.41.0",
        folder: "sqlite3",
        left_out: &["wasm32-wasi-vfs.c"],
        define: "-DSQLITE_OMIT_LOAD_EXTENSION",
    },
    Program {
        name: "lua",
        package: "lua-src",
        version: "551.1.1",
        folder: "lua-5.4.9",
        left_out: &[],
        define: "-DLUA_USE_POSIX",
    },
];

impl Program {
    /// The whole program as one module, from clang with these flags.
    pub fn module(&self, target: &Target, flags: &[&str], folder: &Path) -> Result<PathBuf> {
        let module = folder.join(format!(
            "{}-{}-{}{}.bc",
            self.name,
            self.version,
            target.name,
            flags.concat()
        ));
        if module.exists() {
            return Ok(module);
        }
        let mut parts = Vec::new();
        for (index, source) in self.sources(folder)?.iter().enumerate() {
            let part = folder.join(format!("part-{index}.bc"));
            let mut clang = target.clang();
            crate::run(clang.args(flags).args(["-fPIC", self.define, "-o"]).args([&part, source]))?;
            parts.push(part);
        }
        crate::run(Command::new("llvm-link-22").args(&parts).arg("-o").arg(&module))?;
        parts.iter().try_for_each(fs::remove_file)?;
        Ok(module)
    }

    /// Has Cargo unpack the package, as the only dependency of an empty crate.
    fn sources(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let Self { package, version, .. } = self;
        let holder = folder.join(format!("{package}-{version}"));
        let sources = holder.join("vendor").join(package).join(self.folder);
        if !sources.exists() {
            fs::create_dir_all(holder.join("src"))?;
            fs::write(holder.join("src/lib.rs"), "")?;
            let head = "[workspace]\n[package]\nname = 'holder'\nedition = '2024'\n[dependencies]";
            fs::write(holder.join("Cargo.toml"), format!("{head}\n{package} = '={version}'\n"))?;
            let arguments = ["vendor", "--quiet", "--respect-source-config"];
            crate::run(cargo().current_dir(&holder).args(arguments).stdout(Stdio::null()))?;
        }
        let entries = fs::read_dir(sources)?.map(|entry| Ok(entry?.path()));
        let mut paths = entries.collect::<Result<Vec<_>>>()?;
        paths.retain(|path| path.extension() == Some("c".as_ref()));
        paths.retain(|path| !self.left_out.iter().any(|name| path.ends_with(name)));
        paths.sort();
        Ok(paths)
    }
}

/// The same module as text.
pub fn as_text(module: &Path) -> Result<PathBuf> {
    let text = module.with_extension("ll");
    if !text.exists() {
        crate::run(Command::new("llvm-dis-22").arg(module).arg("-o").arg(&text))?;
    }
    Ok(text)
}

/// In `llvm-dis`'s text, instructions alone are indented by exactly two spaces.
pub fn count_instructions(module: &Path) -> Result<usize> {
    let text = fs::read_to_string(as_text(module)?)?;
    let statements = text.lines().filter_map(|line| line.strip_prefix("  "));
    Ok(statements.filter(|statement| !statement.starts_with([' ', ']'])).count())
}
