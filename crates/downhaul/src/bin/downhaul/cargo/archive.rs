//! Compiles the bitcode members of an rlib or a static library.

use std::error::Error;
use std::fs::File;
use std::io::Cursor;
use std::path::Path;

use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember};
use object::read::archive::ArchiveFile;
use object::{ReadCache, ReadRef};

use super::fault::Fault;
use super::generator::{Generator, is_bitcode};
use crate::{Failure, files};

/// The archive with an object for each module, or `None` if it has no module.
pub fn compile(path: &Path, generator: &Generator) -> Result<Option<Vec<u8>>, Fault> {
    let fault = |error| cannot_rewrite(path, error);
    if !has_bitcode(path).map_err(fault)? {
        return Ok(None);
    }
    let bytes = files::read(path)?;
    let mut members = members(&bytes).map_err(fault)?;
    let modules: Vec<_> = members.iter().map(|it| it.1).filter(|it| is_bitcode(it)).collect();
    let objects = generator.compile(&modules)?;
    let places = members.iter_mut().filter(|member| is_bitcode(member.1));
    places.zip(&objects).for_each(|(member, object)| member.1 = object);
    Ok(Some(write(&members).map_err(fault)?))
}

/// The rlib at `path`, with the metadata that the rlib `other` has.
pub fn with_metadata_of(other: &[u8], path: &Path) -> Result<Vec<u8>, Failure> {
    let bytes = files::read(path)?;
    let rewrite = || {
        let is_metadata = |member: &Member| member.0 == b"lib.rmeta";
        let metadata = members(other)?.into_iter().find(is_metadata).ok_or("it has no metadata")?;
        let members = members(&bytes)?.into_iter();
        write(&members.map(|it| if is_metadata(&it) { metadata } else { it }).collect::<Vec<_>>())
    };
    rewrite().map_err(|error| cannot_rewrite(path, error))
}

fn cannot_rewrite(path: &Path, error: Box<dyn Error>) -> Failure {
    Failure(format!("error: cannot rewrite {}: {error}", path.display()))
}

/// Every link asks this of every library, so it reads only the start of each member.
fn has_bitcode(path: &Path) -> Result<bool, Box<dyn Error>> {
    let file = ReadCache::new(File::open(path)?);
    for member in ArchiveFile::parse(&file)?.members() {
        let (start, size) = member?.file_range();
        if file.read_bytes_at(start, size.min(4)).is_ok_and(is_bitcode) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A name and the content.
type Member<'a> = (&'a [u8], &'a [u8]);

fn members(bytes: &[u8]) -> Result<Vec<Member<'_>>, Box<dyn Error>> {
    let members = ArchiveFile::parse(bytes)?.members();
    members.map(|member| Ok(member.and_then(|it| Ok((it.name(), it.data(bytes)?)))?)).collect()
}

fn write(members: &[Member]) -> Result<Vec<u8>, Box<dyn Error>> {
    let members = members.iter().map(|&(name, content)| {
        NewArchiveMember::new(content, &DEFAULT_OBJECT_READER, String::from_utf8_lossy(name).into())
    });
    let (members, mut bytes) = (members.collect::<Vec<_>>(), Cursor::new(Vec::new()));
    ar_archive_writer::write_archive_to_stream(
        &mut bytes,
        &members,
        ArchiveKind::Gnu,
        false,
        None,
    )?;
    Ok(bytes.into_inner())
}
