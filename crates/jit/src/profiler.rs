//! Names for `perf`, which reads them from a file named after the process.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;

use basis::{Error, Result};
use mc::SymbolKind;
use mc::image::Image;

use crate::layout::Layout;
use crate::symbols::Location;

/// The address, the size and the name of each function.
pub fn lines(image: &Image, layout: &Layout) -> String {
    let functions = image.symbols.iter().enumerate().filter(|it| it.1.kind == SymbolKind::Function);
    let line = |(index, symbol): (usize, &mc::image::ImageSymbol)| {
        let Location::Address(address) = layout.locate(image, index)? else { return None };
        Some(format!("{address:x} {:x} {}\n", symbol.size, symbol.name.escape_ascii()))
    };
    functions.filter_map(line).collect()
}

pub fn append(lines: &str) -> Result<()> {
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let file = File::options().create(true).append(true).custom_flags(libc::O_NOFOLLOW).open(&path);
    file.and_then(|mut file| file.write_all(lines.as_bytes()))
        .map_err(|error| Error::new(format!("cannot write {path}: {error}")))
}
