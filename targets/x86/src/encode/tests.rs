//! Every member of the vector table against `llvm-mc`: at each length, in each encoding, with low and
//! high registers, masks, broadcasts, rounding modes and displacements.

use std::io::Write;
use std::process::{Command, Stdio};

use mc::{Addends, CodeBuffer, DataFixups, Endian, EntryState, FunctionStart, Model, Symbol};
use mir::PReg;
use target::FeatureSet;

use super::INSTRUCTION_SET;
use super::assembler::Assembler;
use super::operands::{Address, Arg};
use super::prefixes::Vector;
use crate::features::{AVX, AVX512VL, FEATURES};
use crate::inst::vector::{Layout, Quirks, ROWS, Rounding, Row, Width};
use crate::inst::{Length, Mode, Size};
use crate::regs::{FIRST_MASK, RBP, RCX, xmm};

fn mask(number: u8) -> PReg {
    PReg::new(FIRST_MASK + number)
}

/// A row's instruction on the registers that have these numbers, or with `r/m` at `address`.
fn instruction(
    row: &'static Row,
    mode: Mode,
    numbers: [u8; 3],
    address: Option<Address>,
) -> Vector {
    let register = |number: u8, general, of_masks| match () {
        () if row.has(general) => Arg::from(PReg::new(number % 16)),
        () if row.has(of_masks) => mask(number % 8).into(),
        () => xmm(number).into(),
    };
    let mut to = register(numbers[0], Quirks::TO_GENERAL, Quirks::TO_MASK);
    let first = if row.is_on_masks() { mask(numbers[1] % 8) } else { xmm(numbers[1]) }.into();
    let mut last = register(numbers[2], Quirks::FROM_GENERAL, Quirks::FROM_MASK);
    let is_store = matches!(row.layout, Layout::Store | Layout::StoreMasked | Layout::Scatter);
    if let Some(address) = address {
        *(if is_store { &mut to } else { &mut last }) = address.into();
    }
    let sources = match row.layout {
        Layout::Unary | Layout::Store | Layout::Digit(_) | Layout::Scatter => vec![last],
        Layout::Blend => vec![first, last, xmm(numbers[2]).into()],
        _ => vec![first, last],
    };
    Vector { byte: 1, ..Vector::new(row, mode, to, &sources) }
}

fn forms(row: &'static Row, mode: Mode, has_evex: bool) -> Vec<Vector> {
    let is_indexed = matches!(row.layout, Layout::Gather | Layout::Scatter);
    let numbers = match has_evex {
        true => [[17, 2, 27], [9, 30, 20], [26, 19, 4]],
        false => [[1, 2, 3], [9, 2, 12], [1, 14, 11]],
    };
    let mut forms = Vec::new();
    for (numbers, displacement) in numbers.into_iter().zip([-128, 192, 3]) {
        let index = Some(if is_indexed { xmm(numbers[1] ^ 8) } else { PReg::new(numbers[0] % 16) });
        let base = if displacement < 0 { RBP } else { PReg::new(RCX.unit() + 8) };
        let address = Address { index, log2_scale: 2, ..Address::at(base, displacement) };
        if !is_indexed && !row.has(Quirks::ONLY_MEMORY) {
            forms.push(instruction(row, mode, numbers, None));
        }
        if !row.has(Quirks::NO_MEMORY) {
            forms.push(instruction(row, mode, numbers, Some(address)));
        }
        if has_evex && row.broadcasts(mode) {
            forms.push(instruction(row, mode | Mode::BROADCAST, numbers, Some(address)));
        }
    }
    if has_evex && is_indexed {
        for form in &mut forms {
            form.mask = Some(mask(3));
            form.sources =
                [form.sources[usize::from(row.layout == Layout::Gather)], Arg::None, Arg::None];
        }
    } else if has_evex {
        let first = forms[0];
        if !row.has(Quirks::UNMASKED) {
            forms.extend(forms.clone().iter().map(|&it| Vector { mask: Some(mask(5)), ..it }));
            if !row.has(Quirks::TO_MASK) && !matches!(first.to, Arg::Memory(_)) {
                forms.push(Vector { mask: Some(mask(2)), mode: mode | Mode::ZEROING, ..first });
            }
        }
        // A double holds any integer of 32 bits.
        let is_exact = row.rm == Width::Bytes(4) && mode.size() == Size::Quad;
        if matches!(mode.length(), Length::Scalar | Length::Z)
            && row.has(Quirks::QUIET)
            && !is_exact
        {
            let modes = if row.has(Quirks::ROUNDS) { 2..6 } else { 1..2 };
            forms.extend(Rounding::ALL[modes].iter().map(|&rounding| Vector { rounding, ..first }));
        }
    }
    forms
}

fn encode(it: &Vector, features: &FeatureSet) -> (String, String) {
    let mut code = CodeBuffer::new(&Model {
        pointer_size: 8,
        endian: Endian::Little,
        write_field: |_, _, _, _| false,
        addends: Addends::Explicit,
        data: DataFixups::among(|_| false),
        has_local_aliases: true,
        entry: EntryState {
            stack_pointer: gimli::X86_64::RSP,
            return_address: gimli::X86_64::RA,
            depth: 8,
        },
        unwinding: mc::Unwinding::Ehabi,
    });
    let instruction_set = &INSTRUCTION_SET;
    code.begin(FunctionStart {
        instruction_set,
        blocks: 0,
        alignment: 1,
        listing: true,
        unwinds: false,
    });
    let symbol = Symbol::Global(0);
    Assembler { code: &mut code, is_64_bit: true, windows: None, symbol }.vector(it, features);
    let function = code.finish(None).unwrap();
    let bytes: Vec<_> = function.code().iter().map(|byte| format!("{byte:#04x}")).collect();
    let listing = function.listing().unwrap();
    let line = listing.lines().find(|line| line.contains('%')).unwrap();
    (line.trim().to_owned(), bytes.join(","))
}

/// What `llvm-mc` makes of each line.
fn llvm_mc(action: &str, lines: impl Iterator<Item = String>) -> Vec<String> {
    let input: String = lines.map(|line| line + "\n").collect();
    let mut command = Command::new("llvm-mc-22");
    command.args(["-triple=x86_64", action]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let writer = std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    let output = child.wait_with_output().unwrap();
    writer.join().unwrap().unwrap();
    assert!(output.status.success());
    let text = String::from_utf8(output.stdout).unwrap();
    text.lines()
        .filter(|line| line.contains('%') && !line.trim().starts_with('#'))
        .map(str::to_owned)
        .collect()
}

#[test]
fn the_vector_table_agrees_with_llvm_mc() {
    let sse = FEATURES.cpu("x86-64").unwrap();
    let mut cases = Vec::new();
    for row in ROWS.iter().filter(|row| !matches!(row.layout, Layout::Fill | Layout::Constant)) {
        for shortest in row.modes() {
            let longest =
                if shortest.length() == Length::Scalar { Length::Scalar } else { row.lengths[1] };
            for length in
                Length::ALL.into_iter().filter(|it| (shortest.length()..=longest).contains(it))
            {
                let (mode, mut features) = (shortest.with_length(length), sse);
                let variant = row.variant(mode);
                let has_sse =
                    !row.name(mode, false)[0].starts_with(['v', 'k']) && length <= Length::X;
                if has_sse && !variant.is_evex_only && row.layout != Layout::Blend {
                    cases.extend(forms(row, mode, false).iter().map(|it| encode(it, &features)));
                }
                FEATURES.toggle(&mut features, AVX, true);
                if !variant.is_evex_only && length < Length::Z {
                    cases.extend(forms(row, mode, false).iter().map(|it| encode(it, &features)));
                }
                if let Some(feature) = variant.evex {
                    FEATURES.toggle(&mut features, feature, true);
                    FEATURES.toggle(&mut features, AVX512VL, true);
                    cases.extend(forms(row, mode, true).iter().map(|it| encode(it, &features)));
                }
            }
        }
    }
    let assembled = llvm_mc("--show-encoding", cases.iter().map(|case| case.0.clone()));
    let theirs = assembled.iter().map(|line| line.rsplit_once("encoding: ").unwrap().1.to_owned());
    let theirs = llvm_mc("--disassemble", theirs);
    let ours = llvm_mc("--disassemble", cases.iter().map(|case| format!("[{}]", case.1)));
    assert_eq!([theirs.len(), ours.len()], [cases.len(); 2]);
    let wrong =
        cases.iter().zip(theirs.iter().zip(&ours)).filter(|(_, (theirs, ours))| theirs != ours);
    assert_eq!(wrong.take(20).collect::<Vec<_>>(), []);
}
