//! An emulator of RDNA 3's compute units, for waves of 32 lanes.
//!
//! It runs a linked code object from `llvm-objdump`'s listing and `llvm-readelf`'s metadata, so it shares
//! nothing with the encoder. It is stricter than the hardware. It fails on a register that is used
//! before its wait, a barrier with stores under way, and anything beyond what the descriptor asks for.

mod arithmetic;
mod listing;
mod memory;
mod scalar;
mod vector;
mod wave;

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use object::read::elf::ElfFile64;
use object::{
    Object, ObjectSegment, ObjectSymbol, ObjectSymbolTable, RelocationFlags, RelocationTarget,
};

use crate::Outcome;
use crate::process::{Run, text};
use listing::Instruction;
use memory::Memory;
use wave::{State, Wave};

type Fallible<T = ()> = Result<T, String>;

/// Where things are loaded. The buffers lie across multiples of 4 GiB, so that a lost carry shows.
const IMAGE: u64 = 0x7e00_0000_0000;
const ARGUMENTS: u64 = 0x7d00_0000_0000;
const PACKET: u64 = 0x7c00_0000_0000;
const BUFFERS: [u64; 2] = [0x1234_ffff_ff00, 0x2345_ffff_fe00];
/// What the runtime gives each local pointer among the arguments, and a stack that may grow.
const ADDED_LOCAL_BYTES: usize = 1024;
const DYNAMIC_STACK_BYTES: usize = 1 << 14;
const MOST_STEPS: u64 = 20_000_000;

#[derive(Clone, Copy, Hash)]
pub struct Launch {
    pub groups: [u32; 3],
    pub items: [u32; 3],
}

/// How many instructions all waves ran, and how many of those only advise the scheduler.
#[derive(Clone, Copy, Default)]
pub struct Count {
    pub all: u64,
    pub hints: u64,
}

struct Argument {
    kind: String,
    offset: usize,
    size: usize,
}

pub struct Program {
    code: Vec<listing::Line>,
    image: Vec<u8>,
    descriptors: HashMap<String, u64>,
    arguments: HashMap<String, Vec<Argument>>,
    /// Objects of two compilers cannot know each other's registers and stacks.
    pub is_mixed: bool,
}

/// The lines of a kernel's entry in the metadata, by its name.
pub fn metadata(object: &Path) -> Outcome<HashMap<String, Vec<String>>> {
    let notes = text(&Command::new("llvm-readelf-22").arg("--notes").arg(object).succeed()?);
    let entries = notes.split("\n  - ").skip(1).filter_map(|entry| {
        let entry = format!("    {entry}");
        let lines = entry.lines().take_while(|line| line.starts_with("    "));
        let lines: Vec<_> = lines.map(str::to_owned).collect();
        let name = lines.iter().find_map(|line| line.strip_prefix("    .name:"))?.trim().to_owned();
        Some((name, lines))
    });
    Ok(entries.collect())
}

fn arguments_in(lines: &[String]) -> Vec<Argument> {
    let values = |key| lines.iter().filter_map(move |line| Some(line.split_once(key)?.1.trim()));
    let numbers = |key| values(key).filter_map(|value: &str| value.parse().ok());
    let all = values(".value_kind:").zip(numbers(".offset:").zip(numbers(" .size:")));
    all.map(|(kind, (offset, size))| Argument { kind: kind.to_owned(), offset, size }).collect()
}

impl Program {
    pub fn load(path: &Path) -> Outcome<Self> {
        const RELATIVE: u32 = 13;
        let bytes = fs::read(path)?;
        let file = ElfFile64::<object::Endianness>::parse(&*bytes)?;
        let mut image = Vec::new();
        for segment in file.segments() {
            let (start, data) = (segment.address() as usize, segment.data()?);
            image.resize(image.len().max(start + segment.size() as usize), 0);
            image[start..start + data.len()].copy_from_slice(data);
        }
        for (place, relocation) in file.dynamic_relocations().into_iter().flatten() {
            let base = match (relocation.target(), relocation.flags(), file.dynamic_symbol_table())
            {
                (_, RelocationFlags::Elf { r_type }, _) if r_type.0 == RELATIVE => 0,
                (RelocationTarget::Symbol(index), _, Some(table)) => {
                    table.symbol_by_index(index)?.address()
                }
                _ => return Err("the emulator does not know a relocation".into()),
            };
            let value = (IMAGE + base).wrapping_add_signed(relocation.addend());
            image[place as usize..][..8].copy_from_slice(&value.to_le_bytes());
        }
        let descriptors = file
            .dynamic_symbols()
            .filter_map(|it| Some((it.name().ok()?.strip_suffix(".kd")?.to_owned(), it.address())));
        let code =
            listing::parse(&text(&Command::new("llvm-objdump-22").arg("-d").arg(path).succeed()?));
        Ok(Self {
            descriptors: descriptors.collect(),
            arguments: metadata(path)?
                .into_iter()
                .map(|(name, lines)| (name, arguments_in(&lines)))
                .collect(),
            is_mixed: false,
            code,
            image,
        })
    }

    fn index_of(&self, address: u64) -> Option<usize> {
        self.code.binary_search_by_key(&address, |it| IMAGE + it.address).ok()
    }

    /// The 16 words of a kernel's descriptor.
    pub fn descriptor(&self, kernel: &str) -> Fallible<[u32; 16]> {
        let start =
            *self.descriptors.get(kernel).ok_or(format!("`{kernel}` has no descriptor"))? as usize;
        Ok(std::array::from_fn(|at| memory::number(&self.image[start + 4 * at..][..4]) as u32))
    }

    /// Gives the first two pointers the two buffers, and the next argument `n`. Byte `j` of any further
    /// one, which is number `i` of all, is `17 * i + j`. Also gives the size of local memory.
    fn fill_arguments(&self, kernel: &str, launch: Launch, n: u32) -> Fallible<(Vec<u8>, usize)> {
        let [local_bytes, _, size, ..] = self.descriptor(kernel)?;
        let (mut segment, mut local_bytes) =
            (vec![0xcd; (size as usize).next_multiple_of(16)], local_bytes as usize);
        for (index, Argument { kind, offset, size }) in self.arguments[kernel].iter().enumerate() {
            let dimension = usize::from(kind.as_bytes()[kind.len() - 1].wrapping_sub(b'x'));
            let value = match kind.trim_end_matches(['x', 'y', 'z']) {
                "global_buffer" => BUFFERS[index.min(1)],
                "by_value" if index == 2 => n.into(),
                "by_value" => {
                    (0..*size).for_each(|at| segment[offset + at] = (17 * index + at) as u8);
                    continue;
                }
                "dynamic_shared_pointer" => {
                    local_bytes = local_bytes.next_multiple_of(16) + ADDED_LOCAL_BYTES;
                    (local_bytes - ADDED_LOCAL_BYTES) as u64
                }
                "hidden_block_count_" => launch.groups[dimension].into(),
                "hidden_group_size_" => launch.items[dimension].into(),
                _ => 0,
            };
            segment[*offset..][..*size].copy_from_slice(&value.to_le_bytes()[..*size]);
        }
        Ok((segment, local_bytes))
    }

    /// Runs a kernel, and gives what it leaves in its first buffer, which starts as zeros.
    pub fn run(
        &self,
        kernel: &str,
        launch: Launch,
        input: &[u8],
        n: u32,
    ) -> Fallible<(Vec<u8>, Count)> {
        let descriptor = self.descriptor(kernel)?;
        let (arguments, local_bytes) = self.fill_arguments(kernel, launch, n)?;
        let mut packet = vec![0; 64];
        for at in 0..3 {
            packet[4 + 2 * at..][..2].copy_from_slice(&(launch.items[at] as u16).to_le_bytes());
            packet[12 + 4 * at..][..4]
                .copy_from_slice(&(launch.items[at] * launch.groups[at]).to_le_bytes());
        }
        let buffers = [(BUFFERS[0], vec![0; input.len()]), (BUFFERS[1], input.to_vec())];
        let regions = buffers.into_iter().chain([
            (ARGUMENTS, arguments),
            (IMAGE, self.image.clone()),
            (PACKET, packet),
        ]);
        let (mut memory, mut count) =
            (Memory { regions: regions.collect(), local: Vec::new() }, Count::default());
        let distance = u64::from(descriptor[4]) | u64::from(descriptor[5]) << 32;
        let entry = (IMAGE + self.descriptors[kernel]).wrapping_add(distance);
        let entry = self
            .index_of(entry)
            .filter(|_| entry.is_multiple_of(256))
            .ok_or("the entry is misplaced")?;
        for group in 0..launch.groups.iter().product() {
            // The launch adds some at the end, which a variable without a size stands for.
            memory.local = vec![
                0xa5;
                local_bytes
                    + ADDED_LOCAL_BYTES * usize::from(kernel.contains("dynamic"))
            ];
            let firsts = (0..launch.items.iter().product()).step_by(32);
            let start = |first| {
                self.start_wave(
                    &descriptor,
                    entry,
                    launch,
                    coordinates(group, launch.groups),
                    first,
                )
            };
            self.run_group(firsts.map(start).collect(), &mut memory, &mut count)?;
        }
        Ok((memory.regions.swap_remove(0).1, count))
    }

    fn start_wave(
        &self,
        descriptor: &[u32; 16],
        entry: usize,
        launch: Launch,
        group: [u32; 3],
        first: u32,
    ) -> Wave {
        let [_, stack_bytes, .., first_word, second_word, properties, _] = *descriptor;
        let is_set = |word: u32, bit: u32| word >> bit & 1 != 0;
        let added = if is_set(properties, 11) || self.is_mixed { DYNAMIC_STACK_BYTES } else { 0 };
        let stack_bytes = if is_set(second_word, 0) { stack_bytes as usize + added } else { 0 };
        let registers = if self.is_mixed { 256 } else { 8 * (first_word as usize % 64 + 1) };
        let mut wave = Wave::new(entry, registers, stack_bytes, first_word >> 16 & 3);
        let pointers = [(1, PACKET), (2, 0), (3, ARGUMENTS), (4, 1)]
            .into_iter()
            .filter(|it| is_set(properties, it.0));
        for (at, word) in pointers.flat_map(|it| [it.1 as u32, (it.1 >> 32) as u32]).enumerate() {
            wave.scalars[at] = word;
        }
        let ids = (7..).zip(group).filter(|it| is_set(second_word, it.0));
        for (at, (_, id)) in (second_word as usize >> 1 & 31..).zip(ids) {
            wave.scalars[at] = id;
        }
        let lanes = (launch.items.iter().product::<u32>() - first).min(32);
        wave.scalars[listing::EXEC] = u32::MAX >> (32 - lanes);
        for lane in 0..lanes {
            let ids = coordinates(first + lane, launch.items)
                .into_iter()
                .take((second_word as usize >> 11 & 3) + 1);
            wave.vectors[0][lane as usize] =
                ids.zip([0, 10, 20]).map(|(id, shift)| id << shift).sum();
        }
        wave
    }

    /// The waves take short turns, so that a missing barrier shows.
    fn run_group(&self, mut waves: Vec<Wave>, memory: &mut Memory, count: &mut Count) -> Fallible {
        const TURN: usize = 61;
        while waves.iter().any(|it| it.state != State::Ended) {
            if waves.iter().all(|it| it.state != State::Running) {
                waves
                    .iter_mut()
                    .filter(|it| it.state == State::AtBarrier)
                    .for_each(|it| it.state = State::Running);
            }
            for wave in waves.iter_mut().rev() {
                for _ in 0..TURN {
                    if wave.state != State::Running {
                        break;
                    }
                    let inst = self.code[wave.next].instruction();
                    wave.next += 1;
                    count.all += 1;
                    count.hints += u64::from(inst.name == "s_delay_alu" || inst.name == "s_clause");
                    self.step(wave, inst, memory).map_err(|fault| {
                        format!("{fault}, at {:x}: {}", inst.address, inst.text)
                    })?;
                }
            }
            if count.all > MOST_STEPS {
                return Err("the kernel does not end".to_owned());
            }
        }
        Ok(())
    }

    fn step(&self, wave: &mut Wave, inst: &Instruction, memory: &mut Memory) -> Fallible {
        match inst.name.split_once('_').map_or("", |it| it.0) {
            "v" => vector::run(wave, inst)?,
            "s" if !inst.name.starts_with("s_load") => {
                if let Some(address) = scalar::run(wave, inst, IMAGE + inst.address)? {
                    wave.next = self.index_of(address).ok_or("it jumps to no instruction")?;
                }
            }
            _ => memory.run(wave, inst)?,
        }
        wave.fault.take().map_or(Ok(()), Err)
    }
}

fn coordinates(index: u32, [x, y, _]: [u32; 3]) -> [u32; 3] {
    [index % x, index / x % y, index / x / y]
}
