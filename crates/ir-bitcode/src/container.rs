//! The outermost level of a file: the wrapper, the producer, the module and the string table.

use std::ops::RangeInclusive;

use ir::{Error, Position, Result};

use crate::bits::Cursor;
use crate::record::malformed;
use crate::stream::{Block, ENTER_BLOCK, Operands, Span, block_id};

const MAGIC: &[u8] = b"BC\xc0\xde";
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";
const RELEASES: RangeInclusive<u32> = 14..=22;

/// Whether `bytes` begin like bitcode, bare or in the wrapper.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

/// What wrote the file, such as `LLVM22.1.0`.
#[derive(Clone, Default)]
pub struct Producer(String);

impl Producer {
    fn release(&self) -> Option<u32> {
        self.0.strip_prefix("LLVM")?.split('.').next()?.parse().ok()
    }

    fn help(&self) -> String {
        let (first, last) = RELEASES.into_inner();
        let known = format!("the bitcode of LLVM {first} to {last} is supported");
        match self.0.as_str() {
            "" => known,
            name => format!("this file comes from {}, and {known}", name.escape_debug()),
        }
    }

    /// Names the producer, where it is a likely cause of `error`.
    pub fn explain(&self, error: Error) -> Error {
        let known = self.release().is_some_and(|release| RELEASES.contains(&release));
        if known || error.0.help.is_some() { error } else { error.with_help(self.help()) }
    }

    fn read(block: &mut Block) -> Result<Self> {
        const NAME: u32 = 1;
        const EPOCH: u32 = 2;
        let mut producer = Self::default();
        let mut epoch = 0;
        while let Some(code) = block.next_record()? {
            match code {
                NAME => producer.0 = String::from_utf8_lossy(&block.text()?).into_owned(),
                EPOCH => epoch = block.record(&mut Operands::default())?.next()?,
                _ => block.skip_operands()?,
            }
        }
        // A later release may give old records new meanings, which would go unnoticed.
        if epoch != 0 || producer.release().is_some_and(|release| release > *RELEASES.end()) {
            return Err(Error::new("the bitcode has a newer format").with_help(producer.help()));
        }
        Ok(producer)
    }
}

pub struct Container<'a> {
    /// The input up to the end of the bitstream, so that bit offsets are those of the file.
    pub bytes: &'a [u8],
    pub producer: Producer,
    pub module: Span,
    /// The names of globals and comdats.
    pub strings: &'a [u8],
}

impl<'a> Container<'a> {
    pub fn open(input: &'a [u8]) -> Result<Self> {
        let mut cursor = unwrap(input).map_err(|error| error.at(Position::Bit(0)))?;
        let bytes = cursor.bytes;
        let end = bytes.len() as u64 * 8;
        let mut producer = Producer::default();
        let (mut module, mut strings) = (None, None);
        // Archivers and linkers leave padding after the last block.
        loop {
            let at = Position::Bit(cursor.position);
            if cursor.position + 64 > end || cursor.fixed(2) != ENTER_BLOCK {
                break;
            }
            let span = Span::read(&mut cursor, end).map_err(|error| error.at(at))?;
            let block = Block::new(bytes, span, &[]);
            match span.id {
                block_id::IDENTIFICATION => producer = block.locate_errors(Producer::read)?,
                block_id::MODULE if module.is_some() => return Err(several_modules().at(at)),
                block_id::MODULE => module = Some(span),
                block_id::STRING_TABLE => strings = Some(block.locate_errors(read_string_table)?),
                _ => {}
            }
        }
        let at = Position::Bit(cursor.position.min(end));
        if bytes.get((cursor.position / 8) as usize..).is_some_and(is_bitcode) {
            return Err(several_modules().at(at));
        }
        let module = module.ok_or_else(|| malformed("the file holds no module").at(at))?;
        Ok(Self { bytes, producer, module, strings: strings.unwrap_or_default() })
    }
}

fn several_modules() -> Error {
    Error::new("the bitcode holds more than one module").with_help(
        "compile without -fsplit-lto-unit, or take the modules apart with llvm-modextract",
    )
}

/// A cursor after the magic number of the bitstream.
fn unwrap(input: &[u8]) -> Result<Cursor<'_>> {
    // Lists in the data model count in 32 bits.
    if u32::try_from(input.len()).is_err() {
        return Err(Error::new("the bitcode is larger than the limit of 4 GiB"));
    }
    let (mut bytes, mut start) = (input, 0);
    if input.starts_with(WRAPPER_MAGIC) {
        // The header has the magic number, a version, the offset, the size and a CPU type.
        let mut header = Cursor { bytes, position: 64 };
        start = header.fixed(32);
        let end = usize::try_from(start + header.fixed(32)).ok().filter(|_| start % 4 == 0);
        bytes = (end.and_then(|end| input.get(..end)))
            .ok_or_else(|| malformed("the wrapper's offset or size does not fit the file"))?;
    }
    if !bytes[start as usize..].starts_with(MAGIC) {
        return Err(malformed("the magic number is missing"));
    }
    Ok(Cursor { bytes, position: start * 8 + 32 })
}

fn read_string_table<'a>(block: &mut Block<'a, '_>) -> Result<&'a [u8]> {
    match block.next_record()? {
        Some(_) => block.visit_operands(|_| {}),
        None => Ok(&[]),
    }
}
