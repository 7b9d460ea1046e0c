//! Makes the pointers in an assembler's `.eh_frame` relative to their places.
//!
//! GNU `as` for MIPS writes only absolute ones, which a position-independent file would have to
//! relocate in a read-only section. GNU ld converts them, and lld refuses them. Each becomes a
//! distance in 4 bytes. Where it had 8, the rest of its record moves down and is padded with
//! `DW_CFA_nop`, so every record stays where it is. The layout is that of the Linux Standard Base,
//! section 10.6.1.

use mc::Model;
use rustc_hash::FxHashMap;

/// The parts of a `DW_EH_PE_*` byte, and their values for a distance in 4 bytes.
const INDIRECT: u8 = 0x80;
const APPLICATION: u8 = 0x70;
const FORMAT: u8 = 0x07;
const RELATIVE_4: u8 = 0x1b;

/// What has become of the offsets in the section.
#[derive(Default)]
pub(super) struct Conversion {
    /// Where the pointers were, in order.
    pointers: Vec<usize>,
    /// In order, from which offset on the bytes have moved down how far.
    shifts: Vec<(usize, usize)>,
}

impl Conversion {
    /// Where a byte is now, and whether a pointer starts with it.
    pub fn find(&self, offset: u64) -> (u64, bool) {
        let offset = offset as usize;
        let earlier = &self.shifts[..self.shifts.partition_point(|shift| shift.0 <= offset)];
        let moved = offset - earlier.last().map_or(0, |shift| shift.1);
        (moved as u64, self.pointers.binary_search(&offset).is_ok())
    }
}

/// The sizes of the pointers in the FDEs of one CIE.
#[derive(Clone, Copy, Default)]
struct Sizes {
    code: usize,
    lsda: Option<usize>,
}

struct Converter<'a> {
    old: &'a [u8],
    /// How much of that has been copied.
    read: usize,
    new: Vec<u8>,
    model: &'a Model,
    done: Conversion,
}

/// Changes nothing unless it can change all.
pub(super) fn make_relative(frames: &mut [u8], model: &Model) -> Option<Conversion> {
    let (new, done) = (Vec::with_capacity(frames.len()), Conversion::default());
    let mut it = Converter { old: frames, read: 0, new, model, done };
    let mut cies = FxHashMap::default();
    while it.read < it.old.len() {
        let start = it.read;
        let end = start + 4 + model.endian.read(it.copy(4)?) as usize;
        if end > it.read {
            match model.endian.read(it.copy(4)?) as usize {
                0 => _ = cies.insert(start, it.cie()?),
                distance => it.fde(*cies.get(&(start + 4).checked_sub(distance)?)?)?,
            }
        }
        it.copy(end.checked_sub(it.read)?)?;
        it.new.resize(end, 0);
        it.done.shifts.push((end, 0));
    }
    let Converter { new, done, .. } = it;
    frames.copy_from_slice(&new);
    Some(done)
}

impl<'a> Converter<'a> {
    fn copy(&mut self, count: usize) -> Option<&'a [u8]> {
        let bytes = self.old.get(self.read..)?.get(..count)?;
        self.new.extend_from_slice(bytes);
        self.read += count;
        Some(bytes)
    }

    fn copy_through(&mut self, is_last: fn(&u8) -> bool) -> Option<&'a [u8]> {
        self.copy(self.old[self.read..].iter().position(is_last)? + 1)
    }

    /// Keeps the low 4 bytes of an integer.
    fn shorten(&mut self, size: usize) -> Option<()> {
        let endian = self.model.endian;
        let value = endian.read(self.old.get(self.read..)?.get(..size)?);
        endian.append(&mut self.new, 4, value);
        self.read += size;
        self.done.shifts.push((self.read, self.read - self.new.len()));
        Some(())
    }

    fn pointer(&mut self, size: usize) -> Option<()> {
        self.done.pointers.push(self.read);
        self.shorten(size)
    }

    /// Changes an encoding, and gives the size of its pointers.
    fn encoding(&mut self) -> Option<usize> {
        let encoding = self.copy(1)?[0];
        *self.new.last_mut()? = encoding & INDIRECT | RELATIVE_4;
        match encoding & (APPLICATION | FORMAT) {
            0 => Some(self.model.pointer_size.into()),
            3 => Some(4),
            4 => Some(8),
            _ => None,
        }
    }

    /// Converts the augmentation's data by `convert`, and mends the size that comes before that.
    fn augmentation(&mut self, convert: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let (at, shift) = (self.new.len(), self.read - self.new.len());
        let size = Some(self.copy(1)?[0]).filter(u8::is_ascii)?;
        convert(self)?;
        self.new[at] = size.checked_sub((self.read - self.new.len() - shift) as u8)?;
        Some(())
    }

    fn cie(&mut self) -> Option<Sizes> {
        let _version = self.copy(1)?;
        let letters = self.copy_through(|&byte| byte == 0)?.strip_prefix(b"z")?;
        // The two alignments, and the return address's register.
        (0..3).try_for_each(|_| self.copy_through(u8::is_ascii).map(drop))?;
        let mut sizes = Sizes::default();
        self.augmentation(|it| {
            for letter in letters {
                match letter {
                    b'P' => it.encoding().and_then(|size| it.pointer(size))?,
                    b'L' => sizes.lsda = Some(it.encoding()?),
                    b'R' => sizes.code = it.encoding()?,
                    _ => {}
                }
            }
            Some(())
        })?;
        (sizes.code != 0).then_some(sizes)
    }

    fn fde(&mut self, Sizes { code, lsda }: Sizes) -> Option<()> {
        self.pointer(code)?;
        self.shorten(code)?;
        self.augmentation(|it| lsda.map_or(Some(()), |size| it.pointer(size)))
    }
}
