//! Errors and warnings.

use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use downhaul::{Error, ErrorKind, Location, Warning};
use libc::size_t;

/// The kind of a message that stops nothing.
pub const DOWNHAUL_WARNING: u32 = 0;
/// The input or the options are wrong, or are not supported.
pub const DOWNHAUL_ERROR: u32 = 1;
/// A bug in Downhaul.
pub const DOWNHAUL_INTERNAL_ERROR: u32 = 2;

/// A later version may add fields at its end.
#[repr(C)]
pub struct DownhaulMessage {
    kind: u32,
    /// In text IR, from 1. Otherwise 0, and so is the column.
    line: u32,
    column: u32,
    /// What is wrong.
    text: *const c_char,
    /// The same with its place and its help, as the command prints it.
    report: *const c_char,
    /// The function or variable at fault, or NULL.
    global: *const c_char,
    /// What to do about it, or NULL.
    help: *const c_char,
    /// For a warning, the name that clang's -W flags use. Otherwise NULL.
    name: *const c_char,
    /// The first number of the `!srcloc` at fault, or 0.
    cookie: u64,
}

/// What one call has to say.
#[derive(Default)]
pub struct DownhaulMessages {
    list: Vec<DownhaulMessage>,
    /// What the messages point to.
    strings: Vec<CString>,
}

/// Runs `work`, which gives `None` after it has said why, and hands over what it has said.
pub unsafe fn answer<T>(
    messages: *mut *mut DownhaulMessages,
    work: impl FnOnce(&mut DownhaulMessages) -> Option<T>,
) -> Option<T> {
    let mut said = DownhaulMessages::default();
    let result = catch_unwind(AssertUnwindSafe(|| work(&mut said))).unwrap_or_else(|_| {
        said.add_plain(DOWNHAUL_INTERNAL_ERROR, "internal error: a panic");
        None
    });
    if let Some(messages) = unsafe { messages.as_mut() } {
        said.list.sort_by_key(|message| message.kind == DOWNHAUL_WARNING);
        *messages = if said.list.is_empty() { ptr::null_mut() } else { Box::into_raw(said.into()) };
    }
    result
}

/// Adds an error or a warning, which have methods of the same names.
macro_rules! add {
    ($said:expr, $kind:expr, $it:expr, $name:expr, $file:expr) => {{
        let (line, column) = match $it.location() {
            Some(Location::Text { line, column }) => (line as u32, column as u32),
            _ => (0, 0),
        };
        let report = $it.report($file).to_string();
        let strings = [Some($it.message()), Some(&report), $it.global(), $it.help(), $name];
        $said.add($kind, [line, column], strings, $it.cookie().unwrap_or(0));
    }};
}

impl DownhaulMessages {
    fn add(&mut self, kind: u32, [line, column]: [u32; 2], texts: [Option<&str>; 5], cookie: u64) {
        let [text, report, global, help, name] = texts.map(|text| {
            let Some(text) = text else { return ptr::null() };
            self.strings.push(CString::new(text.replace('\0', "\\00")).unwrap_or_default());
            self.strings[self.strings.len() - 1].as_ptr()
        });
        self.list.push(DownhaulMessage {
            kind,
            line,
            column,
            text,
            report,
            global,
            help,
            name,
            cookie,
        });
    }

    fn add_plain(&mut self, kind: u32, text: &str) {
        self.add(kind, [0; 2], [Some(text), Some(&format!("error: {text}")), None, None, None], 0);
    }

    pub fn refuse<T>(&mut self, text: &str) -> Option<T> {
        self.add_plain(DOWNHAUL_ERROR, text);
        None
    }

    /// `file` is what reports call the input.
    pub fn warn(&mut self, warnings: &[Warning], file: &str) {
        warnings.iter().for_each(|it| add!(self, DOWNHAUL_WARNING, it, Some(it.name()), file));
    }

    pub fn take<T>(&mut self, result: Result<T, Error>, file: &str) -> Option<T> {
        let note = |error: &Error| {
            for it in [error].into_iter().chain(error.others()) {
                let kind = if it.kind() == ErrorKind::Internal {
                    DOWNHAUL_INTERNAL_ERROR
                } else {
                    DOWNHAUL_ERROR
                };
                add!(self, kind, it, None, file);
            }
            self.warn(error.warnings(), file);
        };
        result.inspect_err(note).ok()
    }
}

/// Errors come first. It gives NULL past the last message, and for a list that is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_messages_get(
    messages: *const DownhaulMessages,
    index: size_t,
) -> *const DownhaulMessage {
    unsafe { messages.as_ref() }
        .and_then(|it| it.list.get(index))
        .map_or(ptr::null(), ptr::from_ref)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn downhaul_messages_free(messages: *mut DownhaulMessages) {
    if !messages.is_null() {
        drop(unsafe { Box::from_raw(messages) });
    }
}
