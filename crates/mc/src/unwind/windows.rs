//! The `UNWIND_INFO` of Microsoft's "x64 exception handling": the steps of a prologue, last first.

use super::step::UnwindStep;
use crate::error::Error;

const VERSION: u8 = 1;
/// The routine that follows is called both to search for a handler and to unwind.
const HAS_HANDLER: u8 = 3 << 3;

const PUSH_NONVOL: u8 = 0;
const ALLOC_LARGE: u8 = 1;
const ALLOC_SMALL: u8 = 2;
const SET_FPREG: u8 = 3;
const SAVE_XMM128: u8 = 8;
const SAVE_XMM128_FAR: u8 = 9;

const RETURN_ADDRESS_BYTES: u32 = 8;

/// The number that instructions have for a general register.
fn general(dwarf: u16) -> u8 {
    [0, 2, 1, 3, 6, 7, 5, 4].get(usize::from(dwarf)).copied().unwrap_or(dwarf as u8)
}

/// Appends the record. `steps` come in order, each with the offset after its instruction.
pub(crate) fn encode(
    steps: impl DoubleEndedIterator<Item = (u32, UnwindStep)> + Clone,
    has_handler: bool,
    bytes: &mut Vec<u8>,
) -> Result<(), Error> {
    // Registers are saved at offsets from the stack pointer as the last of these steps leaves it.
    let depth = steps.clone().fold(RETURN_ADDRESS_BYTES, |depth, (_, step)| match step {
        UnwindStep::Push { pushed, .. } => depth + pushed.size(),
        UnwindStep::Allocate(size) => depth + size,
        _ => depth,
    });
    let (start, mut size, mut frame_register) = (bytes.len(), 0, 0);
    bytes.extend([0; 4]);
    for (offset, step) in steps.rev() {
        let mut code = |operation: u8, detail: u8, rest: &[u8]| {
            size = size.max(offset);
            bytes.extend([offset as u8, detail << 4 | operation]);
            bytes.extend_from_slice(rest);
        };
        match step {
            UnwindStep::Push { pushed, .. } => code(PUSH_NONVOL, general(pushed.first), &[]),
            UnwindStep::Allocate(size @ ..=128) => code(ALLOC_SMALL, (size / 8 - 1) as u8, &[]),
            UnwindStep::Allocate(size) => match u16::try_from(size / 8) {
                Ok(words) => code(ALLOC_LARGE, 0, &words.to_le_bytes()),
                Err(_) => code(ALLOC_LARGE, 1, &size.to_le_bytes()),
            },
            UnwindStep::CopyToFramePointer(register) => {
                frame_register = general(register);
                code(SET_FPREG, 0, &[]);
            }
            UnwindStep::Save { register, offset } => {
                let number = (register - gimli::X86_64::XMM0.0) as u8;
                let above = depth.wrapping_add_signed(offset);
                match u16::try_from(above / 16).ok().filter(|_| above % 16 == 0) {
                    Some(places) => code(SAVE_XMM128, number, &places.to_le_bytes()),
                    None => code(SAVE_XMM128_FAR, number, &above.to_le_bytes()),
                }
            }
            // An unwinder knows an epilogue by its instructions.
            _ => {}
        }
    }
    let size = u8::try_from(size).map_err(|_| {
        Error::Unsupported("the prologue is longer than the 255 bytes that Windows allows".into())
    })?;
    let count = (bytes.len() - start - 4) / 2;
    let version = if has_handler { VERSION | HAS_HANDLER } else { VERSION };
    bytes[start..start + 4].copy_from_slice(&[version, size, count as u8, frame_register]);
    bytes.resize(bytes.len() + count % 2 * 2, 0);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::unwind::Pushed;

    #[test]
    fn each_size_has_its_own_form() {
        let encoded = |size, saved_at| {
            let push = UnwindStep::Push { pushed: Pushed::one(4, 8), ends_run: true };
            let save = UnwindStep::Save { register: 23, offset: saved_at };
            let (steps, mut bytes) =
                ([(1, push), (8, UnwindStep::Allocate(size)), (13, save)], vec![]);
            encode(steps.into_iter(), false, &mut bytes).map(|()| bytes).unwrap()
        };
        assert_eq!(encoded(128, -32), [1, 13, 4, 0, 13, 0x68, 7, 0, 8, 0xf2, 1, 0x60]);
        assert_eq!(encoded(144, -32), [1, 13, 5, 0, 13, 0x68, 8, 0, 8, 1, 18, 0, 1, 0x60, 0, 0]);
        assert_eq!(
            encoded(1 << 20, -16),
            [1, 13, 7, 0, 13, 0x69, 0, 0, 16, 0, 8, 0x11, 0, 0, 16, 0, 1, 0x60, 0, 0]
        );
    }
}
