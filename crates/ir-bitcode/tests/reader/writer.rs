//! Writes bitcode that LLVM's own tools never would.

pub enum Entry {
    Record(u64, Vec<u64>),
    Block(u64, Vec<Entry>),
}

pub fn record(code: u64, operands: &[u64]) -> Entry {
    Entry::Record(code, operands.into())
}

/// A file with these top-level blocks, and no abbreviations.
pub fn write(blocks: &[Entry]) -> Vec<u8> {
    let mut bits = Bits::default();
    bits.fixed(u32::from_le_bytes(*b"BC\xc0\xde").into(), 32);
    blocks.iter().for_each(|block| bits.entry(block));
    let byte = |bits: &[bool]| bits.iter().rev().fold(0, |byte, &bit| byte << 1 | u8::from(bit));
    bits.0.chunks(8).map(byte).collect()
}

#[derive(Default)]
struct Bits(Vec<bool>);

impl Bits {
    fn fixed(&mut self, value: u64, width: u32) {
        self.0.extend((0..width).map(|bit| value >> bit & 1 == 1));
    }

    fn vbr(&mut self, mut value: u64, width: u32) {
        loop {
            self.fixed(value, width - 1);
            value >>= width - 1;
            self.0.push(value != 0);
            if value == 0 {
                return;
            }
        }
    }

    fn align(&mut self) {
        self.0.resize(self.0.len().next_multiple_of(32), false);
    }

    fn entry(&mut self, entry: &Entry) {
        match entry {
            Entry::Record(code, operands) => {
                self.fixed(3, 2);
                self.vbr(*code, 6);
                self.vbr(operands.len() as u64, 6);
                operands.iter().for_each(|&operand| self.vbr(operand, 6));
            }
            Entry::Block(id, entries) => {
                let mut contents = Self::default();
                entries.iter().for_each(|entry| contents.entry(entry));
                contents.fixed(0, 2);
                contents.align();
                self.fixed(1, 2);
                self.vbr(*id, 8);
                self.vbr(2, 4);
                self.align();
                self.fixed(contents.0.len() as u64 / 32, 32);
                self.0.extend(contents.0);
            }
        }
    }
}
