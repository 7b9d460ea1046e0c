//! The records of a COFF file. One that has more than 65,279 sections is a *big object*, with another
//! header and wider symbols, which `object`'s writer cannot make.

use mc::Error;
use object::endian::{I32, LittleEndian as LE, U16, U32};
use object::pe::{self, Machine, SymbolClass, SymbolSection, SymbolType};
use object::pod::{Pod, bytes_of};

const SHORT_NAME: usize = pe::IMAGE_SIZEOF_SHORT_NAME;
const BIG_OBJECT_VERSION: u16 = 2;

pub(super) fn in_32_bits(number: impl TryInto<u32>) -> Result<u32, Error> {
    let too_large = |_| Error::Unsupported("the object is past COFF's limit of 4 GiB".into());
    number.try_into().map_err(too_large)
}

/// The names that do not fit their records. It starts with its own size.
pub(super) struct Strings(Vec<u8>);

#[derive(Clone, Copy)]
pub(super) enum Name {
    Short([u8; SHORT_NAME]),
    Long(u32),
}

impl Strings {
    pub fn new() -> Self {
        Self(vec![0; 4])
    }

    /// In a section's header, a `/` would start the place of a long name.
    pub fn add(&mut self, name: &[u8]) -> Name {
        let mut short = [0; SHORT_NAME];
        if (1..=SHORT_NAME).contains(&name.len()) && name[0] != b'/' {
            short[..name.len()].copy_from_slice(name);
            return Name::Short(short);
        }
        let offset = self.0.len() as u32;
        self.0.extend_from_slice(name);
        self.0.push(0);
        Name::Long(offset)
    }

    pub fn finish(mut self) -> Result<Vec<u8>, Error> {
        let size = in_32_bits(self.0.len())?;
        self.0[..4].copy_from_slice(&size.to_le_bytes());
        Ok(self.0)
    }
}

impl Name {
    fn in_symbol(self) -> [u8; SHORT_NAME] {
        match self {
            Self::Short(name) => name,
            Self::Long(offset) => (u64::from(offset) << 32).to_le_bytes(),
        }
    }

    /// An offset is in decimal while that fits, and then in base 64.
    pub fn in_section(self) -> [u8; SHORT_NAME] {
        const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        match self {
            Self::Short(name) => name,
            Self::Long(offset @ ..10_000_000) => {
                let text = format!("/{offset}");
                std::array::from_fn(|at| text.as_bytes().get(at).copied().unwrap_or(0))
            }
            Self::Long(offset) => std::array::from_fn(|at| match at {
                0 | 1 => b'/',
                _ => DIGITS[(offset >> (6 * (7 - at))) as usize % 64],
            }),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Symbol {
    pub name: Name,
    pub value: u32,
    pub section: SymbolSection,
    pub ty: SymbolType,
    pub class: SymbolClass,
}

/// The symbol table, in which each auxiliary record takes the place of a symbol.
pub(super) struct Records {
    pub is_big: bool,
    pub bytes: Vec<u8>,
    pub count: u32,
}

impl Records {
    pub fn new(sections: usize) -> Self {
        Self { is_big: sections > pe::IMAGE_SYM_SECTION_MAX.into(), bytes: Vec::new(), count: 0 }
    }

    /// Gives its index.
    pub fn add(&mut self, symbol: Symbol) -> u32 {
        self.start(symbol, 0)
    }

    pub fn add_with(&mut self, symbol: Symbol, auxiliary: &impl Pod) -> u32 {
        let (start, index) = (self.bytes.len(), self.start(symbol, 1));
        let end = 2 * self.bytes.len() - start;
        self.bytes.extend_from_slice(bytes_of(auxiliary));
        self.bytes.resize(end, 0);
        index
    }

    fn start(&mut self, symbol: Symbol, number_of_aux_symbols: u8) -> u32 {
        let (name, value) = (symbol.name.in_symbol(), U32::new(LE, symbol.value));
        let (typ, storage_class) = (U16::new(LE, symbol.ty), symbol.class);
        if self.is_big {
            let section_number = I32::new(LE, symbol.section);
            let record = pe::ImageSymbolEx {
                name,
                value,
                section_number,
                typ,
                storage_class,
                number_of_aux_symbols,
            };
            self.bytes.extend_from_slice(bytes_of(&record));
        } else {
            let section_number = U16::new(LE, symbol.section.0 as u16);
            let record = pe::ImageSymbol {
                name,
                value,
                section_number,
                typ,
                storage_class,
                number_of_aux_symbols,
            };
            self.bytes.extend_from_slice(bytes_of(&record));
        }
        let index = self.count;
        self.count += 1 + u32::from(number_of_aux_symbols);
        index
    }

    /// The file's header, if this table starts at `offset`.
    pub fn header(&self, machine: Machine, sections: u32, offset: u32) -> Vec<u8> {
        let (machine, zero) = (U16::new(LE, machine), U32::new(LE, 0));
        let (pointer_to_symbol_table, number_of_symbols) =
            (U32::new(LE, offset), U32::new(LE, self.count));
        if self.is_big {
            return bytes_of(&pe::AnonObjectHeaderBigobj {
                sig1: U16::new(LE, pe::IMAGE_FILE_MACHINE_UNKNOWN),
                sig2: U16::new(LE, u16::MAX),
                version: U16::new(LE, BIG_OBJECT_VERSION),
                machine,
                time_date_stamp: zero,
                class_id: pe::ANON_OBJECT_HEADER_BIGOBJ_CLASS_ID,
                size_of_data: zero,
                flags: zero,
                meta_data_size: zero,
                meta_data_offset: zero,
                number_of_sections: U32::new(LE, sections),
                pointer_to_symbol_table,
                number_of_symbols,
            })
            .to_vec();
        }
        bytes_of(&pe::ImageFileHeader {
            machine,
            number_of_sections: U16::new(LE, sections as u16),
            time_date_stamp: zero,
            pointer_to_symbol_table,
            number_of_symbols,
            size_of_optional_header: U16::new(LE, 0),
            characteristics: U16::new(LE, pe::FileFlags(0)),
        })
        .to_vec()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_far_name_of_a_section_is_in_base_64() {
        assert_eq!(&Name::Long(4).in_section(), b"/4\0\0\0\0\0\0");
        assert_eq!(&Name::Long(9_999_999).in_section(), b"/9999999");
        assert_eq!(&Name::Long(10_000_000).in_section(), b"//AAmJaA");
    }
}
