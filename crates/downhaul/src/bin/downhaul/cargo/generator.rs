//! Compiles a crate's codegen units, with rustc's own back-end settings.
//!
//! An incremental build of rustc's hands over every unit again, changed or not. So objects are kept
//! beside its cache, each under the hash of all that it depends on.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::panic::resume_unwind;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::{env, fs, io, thread};

use downhaul::{Error, Options};
use serde_json::json;
use twox_hash::XxHash3_128;

use super::fault::Fault;
use crate::back_end::Treatment;
use crate::back_end::fallback::Reason;
use crate::back_end::rustc::{self, Origin};
use crate::{Failure, files, jobserver};

/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xc0\xde")
}

/// What rustc's command line and its target say, and its bitcode does not.
pub struct Settings {
    /// The crate's name.
    pub name: String,
    /// Names and values.
    pub options: Vec<(Origin, String, String)>,
    /// Whether the IR comes without LLVM's passes, for Downhaul to optimise.
    pub optimizes_ir: bool,
    /// Whether warnings are unwanted, as for a dependency from a registry.
    pub is_quiet: bool,
    /// A folder for this crate alone, if the build is incremental.
    pub cache: Option<PathBuf>,
}

impl Settings {
    pub fn code_options(&self) -> Result<Options, Reason> {
        let mut options = rustc::options(&self.options)?;
        options.optimize_ir = self.optimizes_ir;
        Ok(options)
    }

    /// Only what bears on the code, since a variable of the environment has a limit.
    pub fn to_json(&self) -> String {
        let cache = self.cache.as_ref().and_then(|folder| folder.to_str());
        let options = self.options.iter().filter(|(origin, name, _)| {
            !matches!(rustc::treatment(*origin, name), None | Some(Treatment::Passed))
        });
        let options: Vec<_> = options.map(|it| (it.0 as usize, &it.1, &it.2)).collect();
        json!([self.name, options, self.optimizes_ir, self.is_quiet, cache]).to_string()
    }

    pub fn from_json(text: &str) -> Option<Self> {
        let (name, options, optimizes_ir, is_quiet, cache): (_, Vec<(usize, _, _)>, _, _, _) =
            serde_json::from_str(text).ok()?;
        let origins = [Origin::Target, Origin::Stable, Origin::Unstable];
        let options = options.into_iter().map(|it| Some((*origins.get(it.0)?, it.1, it.2)));
        Some(Self { name, options: options.collect::<Option<_>>()?, optimizes_ir, is_quiet, cache })
    }
}

/// Shows the report of a warning.
type Warn<'a> = &'a (dyn Fn(&str) + Sync);

pub struct Generator<'a> {
    /// What messages call the input.
    name: String,
    options: Options,
    warn: Warn<'a>,
    cache: Option<Cache>,
}

struct Cache {
    folder: PathBuf,
    /// The hash of the options and of which Downhaul this is.
    seed: u64,
    used: Mutex<HashSet<PathBuf>>,
}

impl<'a> Generator<'a> {
    /// One crate may be both a library and a program. Each `product` has its own part of the cache.
    pub fn new(settings: Settings, product: &str, warn: Warn<'a>) -> Result<Self, Fault> {
        let options = settings.code_options()?;
        let warn: Warn = if settings.is_quiet { &|_| {} } else { warn };
        let cache = settings.cache.map(|folder| {
            Cache::open(folder.join(product), &options).map_err(|error| {
                Failure(format!("error: cannot keep objects in {}: {error}", folder.display()))
            })
        });
        Ok(Self {
            name: format!("crate {}", settings.name),
            options,
            warn,
            cache: cache.transpose()?,
        })
    }

    /// The object of each module. A thread is added whenever the jobserver has a token free.
    pub fn compile(&self, modules: &[&[u8]]) -> Result<Vec<Vec<u8>>, Fault> {
        let mut options = self.options.clone();
        options.threads = (modules.len() > 1).then_some(NonZeroUsize::MIN);
        let next = AtomicUsize::new(0);
        let compile_next = || {
            let index = next.fetch_add(1, Relaxed);
            Some((index, self.compile_one(modules.get(index)?, &options)))
        };
        let processors = jobserver::processors();
        let mut results = thread::scope(|scope| {
            let (mut results, mut helpers) = (Vec::new(), Vec::new());
            loop {
                while helpers.len() + 1
                    < processors.min(modules.len().saturating_sub(next.load(Relaxed)))
                    && let Some(token) = jobserver::try_token()
                    && let Ok(helper) =
                        thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
                            let _token = token;
                            std::iter::from_fn(&compile_next).collect::<Vec<_>>()
                        })
                {
                    helpers.push(helper);
                }
                let Some(result) = compile_next() else { break };
                results.push(result);
            }
            for helper in helpers {
                results.extend(helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
            }
            results
        });
        results.sort_unstable_by_key(|result| result.0);
        results.into_iter().map(|result| result.1).collect()
    }

    fn compile_one(&self, module: &[u8], options: &Options) -> Result<Vec<u8>, Fault> {
        let entry = self.cache.as_ref().map(|cache| cache.entry(module));
        if let Some(object) = entry.as_ref().and_then(|path| fs::read(path).ok()) {
            return Ok(object);
        }
        let result = jobserver::compile(module, options);
        for warning in result.as_ref().map_or_else(Error::warnings, |output| &output.warnings) {
            (self.warn)(&warning.report(&self.name).to_string());
        }
        let compiled = result.map_err(|error| Fault {
            failure: Failure(error.report(&self.name).to_string()),
            reason: Reason::of(&error),
        })?;
        // An object from the cache would come without its warnings.
        if let Some(path) = entry.filter(|_| compiled.warnings.is_empty()) {
            files::write(&path, &compiled.bytes)?;
        }
        Ok(compiled.bytes)
    }

    /// Leaves in the cache only the objects of this build.
    pub fn forget_unused(self) {
        let Some(Cache { folder, used, .. }) = self.cache else { return };
        let used = used.into_inner().unwrap_or_else(PoisonError::into_inner);
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        for path in entries.map(|entry| entry.path()).filter(|path| !used.contains(path)) {
            _ = fs::remove_file(path);
        }
    }
}

impl Cache {
    fn open(folder: PathBuf, options: &Options) -> io::Result<Self> {
        fs::create_dir_all(&folder)?;
        let program = env::current_exe()?.metadata()?;
        let identity = format!("{options:?} {} {:?}", program.len(), program.modified()?);
        let seed = XxHash3_128::oneshot(identity.as_bytes()) as u64;
        Ok(Self { folder, seed, used: Mutex::default() })
    }

    fn entry(&self, module: &[u8]) -> PathBuf {
        let hash = XxHash3_128::oneshot_with_seed(self.seed, module);
        let path = self.folder.join(format!("{hash:032x}.o"));
        self.used.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
        path
    }
}
