//! An initialiser as it will lie in memory. The section depends on what it holds, so it is built
//! here first and then handed over.

use ir::{CastOp, Constant, ConstantRef, Error, GlobalId, Module, Result, Type, TypeId, Value};
use mc::{DataWriter, Symbol};

use super::fold::{Folded, Folder, not_relocatable, zero_extended};

/// From this length on, zeros take no memory.
const LONG_RUN: u64 = 256;
/// A `splat` or an expression of any length is short to write, but takes work for each lane.
const LARGEST_UNLISTED_VECTOR: u64 = 1 << 20;

/// What lies between two runs of plain bytes.
#[derive(Clone, Copy)]
enum Gap {
    Zeros(u64),
    Address { size: u8, symbol: Symbol, base: Option<Symbol>, addend: i64 },
}

#[derive(Default)]
pub(super) struct Image {
    bytes: Vec<u8>,
    /// Each gap, with the count of `bytes` before it.
    gaps: Vec<(usize, Gap)>,
    /// The total size of the gaps.
    gap_bytes: u64,
}

impl Image {
    /// Replaces the image with `value`, padded to `size`.
    pub fn fill(&mut self, folder: &mut Folder, value: Value, size: u64) -> Result<()> {
        self.bytes.clear();
        self.gaps.clear();
        self.gap_bytes = 0;
        let big_endian = folder.scope.module.types.data_layout().big_endian;
        Filler { image: self, folder, big_endian }.value(value)?;
        self.pad_to(size);
        Ok(())
    }

    pub fn size(&self) -> u64 {
        self.bytes.len() as u64 + self.gap_bytes
    }

    /// Each symbol that the image refers to, with the one that is subtracted from it.
    pub fn addresses(&self) -> impl Iterator<Item = (Symbol, Option<Symbol>)> {
        self.gaps.iter().filter_map(|&(_, gap)| match gap {
            Gap::Address { symbol, base, .. } => Some((symbol, base)),
            Gap::Zeros(_) => None,
        })
    }

    pub fn is_zero(&self) -> bool {
        self.addresses().next().is_none() && self.bytes.iter().all(|&byte| byte == 0)
    }

    /// Whether the last character, and no other, is zero.
    pub fn is_string(&self, character_size: usize) -> bool {
        let mut characters = self.bytes.chunks(character_size);
        let end = characters.position(|character| character.iter().all(|&byte| byte == 0));
        self.gaps.is_empty() && end.is_some() && characters.next().is_none()
    }

    /// All the bytes, unless there is an address among them.
    pub fn flatten(&self) -> Option<Vec<u8>> {
        let (mut flat, mut done) = (Vec::new(), 0);
        for &(position, gap) in &self.gaps {
            let Gap::Zeros(count) = gap else { return None };
            flat.extend_from_slice(&self.bytes[done..position]);
            flat.resize(flat.len() + count as usize, 0);
            done = position;
        }
        flat.extend_from_slice(&self.bytes[done..]);
        Some(flat)
    }

    pub fn write(&self, module: &Module, mut data: DataWriter) -> Result<()> {
        if self.is_zero() {
            data.zeros(self.size());
            return Ok(());
        }
        let mut done = 0;
        for &(position, gap) in &self.gaps {
            if done < position {
                data.bytes(&self.bytes[done..position]);
            }
            done = position;
            match gap {
                Gap::Zeros(count) => data.zeros(count),
                Gap::Address { size, symbol, base: None, addend } => {
                    data.address(size, symbol, addend)
                        .map_err(|why| Error::new(why.to_string()))?;
                }
                Gap::Address { size, symbol, base: Some(base), addend } => {
                    if may_need_plt(module, symbol) {
                        data.plt_difference(size, symbol, base, addend);
                    } else {
                        data.difference(size, symbol, base, addend);
                    }
                }
            }
        }
        if done < self.bytes.len() {
            data.bytes(&self.bytes[done..]);
        }
        Ok(())
    }

    fn pad_to(&mut self, size: u64) {
        match size.saturating_sub(self.size()) {
            count @ ..LONG_RUN => self.bytes.resize(self.bytes.len() + count as usize, 0),
            count => self.push_gap(count, Gap::Zeros(count)),
        }
    }

    fn push_gap(&mut self, size: u64, gap: Gap) {
        self.gaps.push((self.bytes.len(), gap));
        self.gap_bytes += size;
    }
}

/// The distance to a function of another module is that to its PLT entry.
pub(super) fn may_need_plt(module: &Module, symbol: Symbol) -> bool {
    let Symbol::Global(index) = symbol else { return false };
    let global = &module.globals[GlobalId::from_u32(index)];
    global.function().is_some() && !global.dso_local
}

struct Filler<'f, 'a> {
    image: &'f mut Image,
    folder: &'f mut Folder<'a>,
    big_endian: bool,
}

impl Filler<'_, '_> {
    /// Appends the start of `value`. The caller pads it to its size with zeros.
    fn value(&mut self, value: Value) -> Result<()> {
        let ConstantRef { ty, constant, table } = self.folder.constant(value)?;
        let types = &self.folder.scope.module.types;
        let start = self.image.size();
        match (constant, &types[ty]) {
            (_, Type::Unsupported(name)) => {
                return Err(Error::new(format!("unsupported type {name} in a variable")));
            }
            (Constant::Zero | Constant::Undef, _) => {}
            _ if types.layout(ty).size == 0 => {}
            // A bitcast is a store and a load.
            (Constant::Cast(CastOp::Bitcast, operand), _) => self.value(operand)?,
            (Constant::Aggregate(fields), Type::Struct { .. }) => {
                for (&field, layout) in table.values[fields].iter().zip(&types.layout(ty).fields) {
                    self.image.pad_to(start + layout.offset);
                    self.value(field)?;
                }
            }
            (Constant::Aggregate(elements), &Type::Array { element, .. }) => {
                let stride = types.layout(element).size;
                for (index, &element) in (0..).zip(&table.values[elements]) {
                    self.image.pad_to(start + index * stride);
                    self.value(element)?;
                }
            }
            (
                Constant::Data(bytes),
                &(Type::Array { element, .. } | Type::Vector { element, .. }),
            ) => {
                self.little_endian(&table.bytes[bytes], self.width(element)? as usize / 8);
            }
            (_, Type::Vector { .. })
                if types.layout(ty).size > LARGEST_UNLISTED_VECTOR
                    && !matches!(constant, Constant::Aggregate(_)) =>
            {
                let message = "a vector constant that does not list its lanes is limited to 1 MiB";
                return Err(Error::new(message));
            }
            (_, &Type::Vector { element, lanes }) => self.vector(value, element, lanes)?,
            _ => self.scalar(value, 0)?,
        }
        Ok(())
    }

    fn width(&self, ty: TypeId) -> Result<u32> {
        self.folder.scope.module.types.scalar_bits(ty).ok_or_else(not_relocatable)
    }

    /// Appends integers of `size` bytes each, in the target's order.
    fn little_endian(&mut self, integers: &[u8], size: usize) {
        let start = self.image.bytes.len();
        self.image.bytes.extend_from_slice(integers);
        if self.big_endian && size > 1 {
            self.image.bytes[start..].chunks_mut(size).for_each(<[u8]>::reverse);
        }
    }

    /// Appends a scalar, or one lane of a vector, in as few bytes as hold it.
    fn scalar(&mut self, value: Value, lane: u32) -> Result<()> {
        let ConstantRef { ty, constant, table } = self.folder.constant(value)?;
        let bits = self.width(self.folder.lane_type(ty))?;
        let size = bits.div_ceil(8) as usize;
        match constant {
            Constant::Zero | Constant::Undef => self.image.pad_to(self.image.size() + size as u64),
            Constant::Aggregate(lanes) => self.scalar(table.values[lanes][lane as usize], 0)?,
            Constant::Splat(each) => self.scalar(each, 0)?,
            Constant::Bits(bits) if size <= 8 => {
                self.little_endian(&bits.to_le_bytes()[..size], size)
            }
            Constant::WideBits(words) => {
                let bytes = table.words[words].iter().flat_map(|word| word.to_le_bytes());
                self.little_endian(&bytes.take(size).collect::<Vec<_>>(), size);
            }
            _ => match self.folder.fold(value, lane)? {
                folded if folded.is_number() => {
                    self.little_endian(
                        &zero_extended(folded.number, bits).to_le_bytes()[..size],
                        size,
                    );
                }
                folded => self.address(folded, bits)?,
            },
        }
        Ok(())
    }

    fn address(&mut self, folded: Folded, bits: u32) -> Result<()> {
        let Some(symbol) = folded.plus.filter(|_| matches!(bits, 8 | 16 | 32 | 64 | 128)) else {
            return Err(not_relocatable());
        };
        let whole = (bits / 8) as u8;
        // An address in a wider integer is zero-extended. A difference may be negative.
        let size = match folded.minus {
            None => whole.min(self.folder.scope.module.types.data_layout().pointer_bytes),
            Some(_) if whole <= 8 => whole,
            Some(_) => return Err(not_relocatable()),
        };
        let end = self.image.size() + u64::from(whole);
        if self.big_endian {
            self.image.pad_to(end - u64::from(size));
        }
        let gap = Gap::Address { size, symbol, base: folded.minus, addend: folded.number as i64 };
        self.image.push_gap(size.into(), gap);
        self.image.pad_to(end);
        Ok(())
    }

    /// A vector lies in memory as one integer without padding. Its first lane is the lowest on a
    /// little-endian target, and the highest on a big-endian one.
    fn vector(&mut self, value: Value, element: TypeId, lanes: u32) -> Result<()> {
        let bits = self.width(element)?;
        if bits % 8 == 0 {
            let (start, gaps) = (self.image.bytes.len(), self.image.gaps.len());
            let mut rest = 0..lanes;
            if let Constant::Splat(_) = self.folder.constant(value)?.constant {
                rest.next().map(|lane| self.scalar(value, lane)).transpose()?;
                if self.image.gaps.len() == gaps {
                    let repeats = self.image.bytes[start..].repeat(rest.len());
                    self.image.bytes.extend(repeats);
                    return Ok(());
                }
            }
            return rest.try_for_each(|lane| self.scalar(value, lane));
        }
        let mut packed = vec![0; (bits as usize * lanes as usize).div_ceil(8)];
        for lane in 0..lanes {
            let folded = self.folder.fold(value, lane)?;
            if !folded.is_number() {
                return Err(not_relocatable());
            }
            let first =
                if self.big_endian { lanes - 1 - lane } else { lane } as usize * bits as usize;
            for bit in (0..bits as usize).filter(|bit| folded.number >> bit & 1 != 0) {
                packed[(first + bit) / 8] |= 1 << ((first + bit) % 8);
            }
        }
        self.little_endian(&packed, packed.len());
        Ok(())
    }
}
