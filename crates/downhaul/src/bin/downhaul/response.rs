//! Response files, as GCC, clang and LLVM's tools read them: `@FILE` stands for the words in `FILE`.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::{Failure, files};

/// Replaces each `@FILE`, also within such a file. One that names no file stays as it is.
pub fn expand(arguments: &[OsString]) -> Result<Vec<OsString>, Failure> {
    let mut expanded = Vec::new();
    expand_within(&mut Vec::new(), arguments.to_vec(), &mut expanded)?;
    Ok(expanded)
}

fn expand_within(
    open: &mut Vec<PathBuf>,
    arguments: Vec<OsString>,
    expanded: &mut Vec<OsString>,
) -> Result<(), Failure> {
    for argument in arguments {
        let Some(path) = file_of(&argument).filter(|path| path.exists()) else {
            expanded.push(argument);
            continue;
        };
        if open.iter().any(|outer| outer == path) {
            let path = path.display();
            return Err(Failure(format!("error: the response file {path} includes itself")));
        }
        let words = split(&files::read(path)?).ok_or_else(|| {
            Failure(format!("error: {} has an open quote, or is not UTF-8", path.display()))
        })?;
        open.push(path.to_owned());
        expand_within(open, words, expanded)?;
        open.pop();
    }
    Ok(())
}

/// The `FILE` of `@FILE`.
pub fn file_of(argument: &OsStr) -> Option<&Path> {
    let name = argument.as_encoded_bytes().strip_prefix(b"@")?;
    // SAFETY: an `OsStr` may be cut right after ASCII.
    Some(Path::new(unsafe { OsStr::from_encoded_bytes_unchecked(name) }))
}

/// Unlike in a shell, a backslash escapes any byte within either kind of quotes, and `#` is plain.
fn split(text: &[u8]) -> Option<Vec<OsString>> {
    let mut bytes = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).iter().copied();
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    while let Some(byte) = bytes.next() {
        if quote.is_none() && byte.is_ascii_whitespace() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match byte {
            0 => return None,
            b'\\' => word.push(bytes.next().unwrap_or(byte)),
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ => word.push(byte),
        }
    }
    quote.is_none().then(|| words.into_iter().chain(word).map(crate::host::os_string).collect())?
}

/// The text of a response file that holds these words.
pub fn join<'a>(words: impl Iterator<Item = &'a OsStr>) -> Vec<u8> {
    let mut text = Vec::new();
    for word in words {
        text.push(b'"');
        for &byte in word.as_encoded_bytes() {
            text.extend(matches!(byte, b'"' | b'\\').then_some(b'\\'));
            text.push(byte);
        }
        text.extend(b"\"\n");
    }
    text
}
