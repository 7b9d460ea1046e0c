//! The symbol table: local symbols, then those that others can see, then the undefined ones.

use mc::image::{Image, ImageSymbol, Place};
use mc::object::Definition;
use mc::{Binding, Error, Visibility};
use object::macho::*;
use object::write::macho::Nlist;

use super::atoms::Atoms;

/// A relocation has 24 bits for its symbol.
const MOST_SYMBOLS: usize = 1 << 24;
/// A common symbol has four bits for the logarithm of its alignment.
const MOST_COMMON_ALIGNMENT: u64 = 1 << 15;

/// Where a section of the image lies.
#[derive(Clone, Copy, Default)]
pub(super) struct Home {
    /// That of the file's section, from one on.
    pub number: u8,
    pub address: u64,
}

pub(super) struct SymbolTable {
    pub entries: Vec<Nlist>,
    pub names: Vec<u8>,
    /// How many there are of each of the three kinds.
    pub counts: [u32; 3],
    /// The final index of each of the image's symbols.
    pub indices: Vec<u32>,
}

fn rank(symbol: &ImageSymbol<'_>) -> usize {
    match symbol.place {
        _ if symbol.is_local() => 0,
        Place::Section(_) | Place::Absolute => 1,
        _ => 2,
    }
}

impl SymbolTable {
    pub fn new(image: &Image<'_>, atoms: &Atoms, homes: &[Home]) -> Result<Self, Error> {
        let indices = vec![0; image.symbols.len()];
        let mut table = Self { entries: Vec::new(), names: vec![0], counts: [0; 3], indices };
        for wanted in 0..3 {
            for (index, symbol) in image.symbols.iter().enumerate() {
                if atoms.is_written[index] && rank(symbol) == wanted {
                    table.indices[index] = table.entries.len() as u32;
                    table.counts[wanted] += 1;
                    let n_strx = table.add_name(symbol, index);
                    table.entries.push(Nlist { n_strx, ..entry(image, symbol, homes)? });
                }
            }
        }
        if table.entries.len() > MOST_SYMBOLS {
            let message = format!("a Mach-O object cannot have over {MOST_SYMBOLS} symbols");
            return Err(Error::Unsupported(message));
        }
        table.mark_other_entries(image, atoms);
        table.names.resize(table.names.len().next_multiple_of(8), 0);
        Ok(table)
    }

    /// A linker drops the names that start with `l`, once they have marked their atoms.
    fn add_name(&mut self, symbol: &ImageSymbol<'_>, index: usize) -> u32 {
        let offset = self.names.len() as u32;
        match (symbol.binding, symbol.name) {
            (Binding::Private, []) => self.names.extend(format!("ltmp{index}").bytes()),
            (Binding::Private, _) => self.names.push(b'l'),
            _ => {}
        }
        self.names.extend_from_slice(symbol.name);
        self.names.push(0);
        offset
    }

    /// A function after its prefix data, and an alias of the middle of something, start no atom.
    fn mark_other_entries(&mut self, image: &Image<'_>, atoms: &Atoms) {
        let prefixed = image.object.functions.iter().filter(|it| it.prefix.is_some());
        let mut inner: Vec<_> = prefixed.map(|placed| placed.global).collect();
        inner.sort_unstable();
        let is_inner = |symbol: &ImageSymbol<'_>| {
            let Place::Section(section) = symbol.place else { return false };
            atoms.at(section, symbol.value as i64).is_some_and(|(start, atom)| {
                start != symbol.value as i64 || inner.binary_search(&atom).is_ok()
            })
        };
        for (index, global) in image.object.globals.iter().enumerate() {
            let may_be_inner =
                !inner.is_empty() || matches!(global.definition, Definition::Alias { .. });
            if may_be_inner && atoms.is_written[index] && is_inner(&image.symbols[index]) {
                self.entries[self.indices[index] as usize].n_desc |= N_ALT_ENTRY;
            }
        }
    }
}

fn entry(image: &Image<'_>, symbol: &ImageSymbol<'_>, homes: &[Home]) -> Result<Nlist, Error> {
    let flag = |is_set: bool, flag| if is_set { flag } else { SymbolDesc(0) };
    let is_weak = symbol.binding == Binding::Weak;
    let (kind, n_sect, n_value, n_desc) = match symbol.place {
        Place::Section(at) => {
            let Home { number, address } = homes[at as usize];
            let kept = flag(image.sections[at as usize].header.is_retained, N_NO_DEAD_STRIP);
            (N_SECT, number, address.wrapping_add(symbol.value), kept | flag(is_weak, N_WEAK_DEF))
        }
        Place::Absolute => (N_ABS, 0, symbol.value, SymbolDesc(0)),
        Place::Common if symbol.value > MOST_COMMON_ALIGNMENT => {
            let name = symbol.name.escape_ascii();
            let message = format!("Mach-O cannot align the common `{name}` to more than 32 KiB");
            return Err(Error::Unsupported(message));
        }
        Place::Common => (N_UNDF, 0, symbol.size, SymbolDesc((symbol.value.ilog2() as u16) << 8)),
        _ => (N_UNDF, 0, 0, flag(is_weak, N_WEAK_REF)),
    };
    let scope = match symbol.visibility {
        _ if symbol.is_local() => SymbolFlags(0),
        Visibility::Hidden if symbol.place != Place::Undefined => N_EXT | N_PEXT,
        _ => N_EXT,
    };
    Ok(Nlist { n_strx: 0, n_type: scope.with_type(kind), n_sect, n_desc, n_value })
}
