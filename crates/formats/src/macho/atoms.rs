//! Decides which symbols are written, and so where atoms start.

use mc::image::{Image, ImageFixup, Meaning, Place, SectionIndex, Slot, SymbolIndex};
use mc::object::Definition;
use mc::{Access, Binding, Error, FixupKind, SectionKind, Symbol, SymbolKind};

/// Leaves to the linker each distance that may span two atoms. It comes before resolving.
pub(super) fn pair_differences(image: &mut Image<'_>) -> Result<(), Error> {
    for difference in std::mem::take(&mut image.differences) {
        let (value, base) = (difference.value, difference.value.base);
        let base = match (value.symbol, base.expect("a difference has a base")) {
            (
                Symbol::BlockAddress { function, .. },
                Symbol::BlockAddress { function: other, .. },
            ) if function == other => {
                image.differences.push(difference);
                continue;
            }
            (_, base) => base,
        };
        let (offset, slot) = (difference.offset, difference.slot);
        let halves = [(value.symbol, value.addend), (base, 0)];
        for (kind, (symbol, addend)) in FixupKind::pair(value.size).into_iter().zip(halves) {
            let (kind, symbol) = (Meaning::Known(kind), Some(image.symbol(symbol)?));
            let slot = Slot { size: 0, ..slot };
            let fixup = ImageFixup { offset, addend, kind, symbol, slot };
            image.section(difference.section).fixups.push(fixup);
        }
    }
    Ok(())
}

pub(super) struct Atoms {
    /// For each of the image's symbols.
    pub is_written: Vec<bool>,
    /// For each section, the offset and the symbol of each atom, in order.
    starts: Vec<Vec<(u64, SymbolIndex)>>,
}

impl Atoms {
    /// `has_atoms` is false for the sections that are left out, and for debug information.
    pub fn find(image: &mut Image<'_>, has_atoms: &[bool]) -> Self {
        let mut atoms = Self { is_written: Vec::new(), starts: vec![Vec::new(); has_atoms.len()] };
        for (index, symbol) in (0..).zip(&image.symbols) {
            let definition = image.object.globals.get(index as usize).map(|it| it.definition);
            let is_private = symbol.binding == Binding::Private;
            let is_written = match (symbol.place, definition) {
                (Place::Section(at), _) if !has_atoms[at as usize] => false,
                (Place::Section(_), Some(Definition::Alias { .. })) => !is_private,
                (Place::Section(at), _) => {
                    let is_code = image.sections[at as usize].header.access == Access::Execute;
                    let starts = match definition {
                        Some(_) => true,
                        None if is_private => {
                            symbol.needed && !is_code && symbol.kind != SymbolKind::Section
                        }
                        None => !matches!(symbol.name, b"$x" | b"$d"),
                    };
                    atoms.starts[at as usize].extend(starts.then_some((symbol.value, index)));
                    starts
                }
                (Place::Common | Place::Absolute, _) => symbol.needed || !is_private,
                _ => symbol.needed,
            };
            atoms.is_written.push(is_written);
        }
        atoms.starts.iter_mut().for_each(|starts| starts.sort_unstable());
        atoms.add_missing(image, has_atoms);
        atoms
    }

    /// Each section starts with an atom, and so does each table that a frame points to.
    fn add_missing(&mut self, image: &mut Image<'_>, has_atoms: &[bool]) {
        let sections = (0..).zip(has_atoms).filter(|it| *it.1);
        let mut wanted: Vec<(SectionIndex, u64)> = sections.map(|it| (it.0, 0)).collect();
        let frames = image.sections.iter().filter(|it| it.header.kind == SectionKind::Frames);
        for fixup in frames.flat_map(|section| &section.fixups) {
            if let Some(symbol) = fixup.symbol.map(|index| &image.symbols[index as usize])
                && let Place::Section(section) = symbol.place
            {
                wanted.push((section, symbol.value.wrapping_add_signed(fixup.addend)));
            }
        }
        wanted.retain(|&(section, offset)| {
            self.starts[section as usize].binary_search_by_key(&offset, |it| it.0).is_err()
        });
        wanted.sort_unstable();
        wanted.dedup();
        for (section, offset) in wanted {
            let label = image.add_label(Place::Section(section), offset);
            self.starts[section as usize].push((offset, label));
            self.is_written.push(true);
        }
        self.starts.iter_mut().for_each(|starts| starts.sort_unstable());
    }

    /// The offset and the symbol of the atom that holds `offset`, or that is nearest to it.
    #[inline]
    pub fn at(&self, section: SectionIndex, offset: i64) -> Option<(i64, SymbolIndex)> {
        let starts = &self.starts[section as usize];
        let after = starts.partition_point(|start| start.0 as i64 <= offset);
        starts.get(after.saturating_sub(1)).map(|&(start, symbol)| (start as i64, symbol))
    }
}
