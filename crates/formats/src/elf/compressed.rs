//! Sections with `SHF_COMPRESSED`: a header, and then the compressed bytes.

use std::io::Write;

use flate2::write::ZlibEncoder;
use mc::image::{Rope, Run};
use mc::{Compression, Error, Model};
use object::elf;
use ruzstd::encoding::{CompressionLevel, compress};

/// `None` if it would be no smaller.
pub(super) fn contents(
    rope: &Rope<'_>,
    alignment: u64,
    compression: Compression,
    model: &Model,
) -> Result<Option<Vec<u8>>, Error> {
    let mut plain = Vec::new();
    rope.for_each(|run| match run {
        Run::Borrowed(bytes) => plain.extend_from_slice(bytes),
        Run::Zeros(count) => plain.resize(plain.len() + count as usize, 0),
    });
    let word = usize::from(model.pointer_size);
    let mut bytes = vec![0; 3 * word];
    model.endian.write(&mut bytes[word..2 * word], rope.size());
    model.endian.write(&mut bytes[2 * word..], alignment);
    let kind = match compression {
        Compression::Zlib => {
            let mut encoder = ZlibEncoder::new(&mut bytes, flate2::Compression::fast());
            encoder.write_all(&plain)?;
            encoder.finish()?;
            elf::ELFCOMPRESS_ZLIB
        }
        Compression::Zstd => {
            compress(&plain[..], &mut bytes, CompressionLevel::Fastest);
            elf::ELFCOMPRESS_ZSTD
        }
    };
    model.endian.write(&mut bytes[..4], kind.0.into());
    Ok((bytes.len() < plain.len()).then_some(bytes))
}
