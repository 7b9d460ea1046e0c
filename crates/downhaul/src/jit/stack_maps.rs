//! Reads `.llvm_stackmaps`, as "Stack maps and patch points in LLVM" describes version 3.

/// What is live at a statepoint, a stack map or a patchpoint.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StackMap {
    /// The number that the IR gave it.
    pub id: u64,
    /// For a statepoint, the return address of its call. For the others, their first byte.
    pub address: usize,
    /// The address of its function.
    pub function: usize,
    /// How far the function has moved the stack pointer since its entry, if that is fixed.
    pub frame_size: Option<u64>,
    /// A statepoint has three constants, its `"deopt"` values, and then pairs of a base and a derived
    /// pointer. The last of the constants is the number of `"deopt"` locations.
    pub locations: Vec<Location>,
    /// The registers that the code in a patchpoint must keep.
    pub live_outs: Vec<LiveOut>,
}

/// Where one value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// How many bytes it has there.
    pub size: u16,
    /// How to find it.
    pub place: Place,
}

/// How to find a value. Registers have DWARF's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// It is in this register.
    Register(u16),
    /// It is this register plus this offset: the address of an `alloca`.
    Direct(u16, i32),
    /// It is in memory, at this register plus this offset.
    Indirect(u16, i32),
    /// It is this number.
    Constant(i64),
}

/// A register whose value may be needed after a patchpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LiveOut {
    /// DWARF's number for it.
    pub register: u16,
    /// How many of its bytes matter.
    pub size: u8,
}

const VERSION: u8 = 3;

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn take<const N: usize, T>(&mut self, convert: fn([u8; N]) -> T) -> Option<T> {
        let (bytes, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(convert(*bytes))
    }

    fn list<T>(&mut self, count: u64, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..count).map(|_| item(self)).collect()
    }

    /// A section's length is a multiple of 8 too.
    fn align(&mut self) {
        self.0 = &self.0[self.0.len() % 8..];
    }

    /// A count that follows two reserved bytes.
    fn count(&mut self) -> Option<u64> {
        self.take(u16::from_ne_bytes).and(self.take(u16::from_ne_bytes)).map(u64::from)
    }

    fn location(&mut self, constants: &[i64]) -> Option<Location> {
        let [kind, _] = self.take(|bytes: [u8; 2]| bytes)?;
        let (size, register) = (self.take(u16::from_ne_bytes)?, self.take(u16::from_ne_bytes)?);
        let offset = self.take(u16::from_ne_bytes).and(self.take(i32::from_ne_bytes))?;
        let place = match kind {
            1 => Place::Register(register),
            2 => Place::Direct(register, offset),
            3 => Place::Indirect(register, offset),
            4 => Place::Constant(offset.into()),
            5 => Place::Constant(*constants.get(offset as usize)?),
            _ => return None,
        };
        Some(Location { size, place })
    }

    fn live_out(&mut self) -> Option<LiveOut> {
        let register = self.take(u16::from_ne_bytes)?;
        self.take(|[_, size]| size).map(|size| LiveOut { register, size })
    }

    fn table(&mut self, maps: &mut Vec<StackMap>) -> Option<()> {
        self.take(|[version, _, _, _]| version).filter(|&version| version == VERSION)?;
        let counts = self.list(3, |it| it.take(u32::from_ne_bytes))?;
        let functions =
            self.list(counts[0].into(), |it| it.list(3, |it| it.take(u64::from_ne_bytes)))?;
        let constants = self.list(counts[1].into(), |it| it.take(i64::from_ne_bytes))?;
        for fields in functions {
            let (function, frame_size) =
                (fields[0] as usize, Some(fields[1]).filter(|&it| it != !0));
            for _ in 0..fields[2] {
                let (id, offset) = (self.take(u64::from_ne_bytes)?, self.take(u32::from_ne_bytes)?);
                let locations =
                    self.count().and_then(|n| self.list(n, |it| it.location(&constants)))?;
                self.align();
                let live_outs = self.count().and_then(|count| self.list(count, Self::live_out))?;
                self.align();
                let address = function.wrapping_add(offset as usize);
                maps.push(StackMap { id, address, function, frame_size, locations, live_outs });
            }
        }
        Some(())
    }
}

/// `None` if a module has put something else into a section of that name.
pub(super) fn parse(sections: &[Vec<u8>]) -> Option<Vec<StackMap>> {
    let mut maps = Vec::new();
    for section in sections {
        let mut reader = Reader(section);
        while !reader.0.is_empty() {
            reader.table(&mut maps)?;
        }
    }
    maps.sort_by_key(|map| map.address);
    Some(maps)
}
