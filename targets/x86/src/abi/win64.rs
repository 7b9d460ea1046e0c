//! Microsoft's x64 convention: every argument takes one 8-byte position, and the first four
//! positions are registers, with a home on the stack.
//!
//! `vectorcall` also has vectors in the first six SSE registers, each by its position. A struct of up
//! to four floats or vectors, which clang marks `inreg`, takes those that are left in the end.

use ir::{Align, Convention, Error, ParamFlags, Result};
use lower::abi::{CallLayout, PassedLeaf, Passing, Shape};
use mir::{LowType, PReg, RegSet, Ty};

use super::{Assigner, Piece, take};
use crate::regs::{FIRST_XMM, R8, R9, R10, R11, RAX, RCX, RDX, xmm};

/// That of libgcc's routines, which unlike functions of the IR take an `i128` as C does. No module can
/// name it, as LLVM's numbers end at 1023.
pub const RUNTIME: Convention = Convention(u16::MAX);
const VECTORCALL_REGISTERS: u8 = 6;
pub const GPRS: [PReg; 4] = [RCX, RDX, R8, R9];
pub const HOME_BYTES: u32 = 32;
pub const VOLATILE: RegSet =
    RegSet::of(&[RAX, RCX, RDX, R8, R9, R10, R11]).union(RegSet::range(FIRST_XMM, FIRST_XMM + 5));

#[derive(Default)]
pub struct State {
    home_bytes: u32,
    is_runtime: bool,
    /// That of the next argument.
    position: u8,
    /// How many arguments there have been.
    arguments: usize,
    mirrors: Vec<(PReg, PReg)>,
    /// The members of `vectorcall`'s structs: the argument, the leaf, and its piece.
    members: Vec<(usize, usize, Piece)>,
    /// The SSE registers that hold arguments.
    vectors: RegSet,
}

impl State {
    pub fn new(home_bytes: u32, is_runtime: bool) -> Self {
        Self { home_bytes, is_runtime, ..Self::default() }
    }
}

impl Assigner<'_> {
    /// A routine gives an `i128` back in `xmm0`. Says whether this is one.
    pub(super) fn wide_runtime_result(&mut self, value: &mut Passing) -> bool {
        let is_runtime = self.win64.as_ref().is_some_and(|state| state.is_runtime);
        match &mut value.leaves[..] {
            [leaf] if is_runtime && leaf.ty == LowType::I128 => leaf.in_register(Ty::V2S64, xmm(0)),
            _ => return false,
        }
        true
    }

    pub(super) fn win64_argument(&mut self, value: &mut Passing) -> Result<()> {
        let mut state = self.win64.take().unwrap_or_default();
        let mut dedicated = self.dedicated_register(value);
        let is_vectorcall = self.convention == Convention::X86_VECTORCALL;
        let is_homogeneous = is_vectorcall && value.is_aggregate && value.has(ParamFlags::IN_REG);
        for (index, leaf) in value.leaves.iter_mut().enumerate() {
            // The upper bits of a narrow argument may be anything.
            leaf.trusted = false;
            let (piece, count) = self.cut(leaf)?;
            let is_sse = !matches!(piece, Piece::Integer(_));
            if let Shape::ByVal { bytes, align } = leaf.shape {
                leaf.shape = Shape::Copied { bytes, align: align.max(Align::covering(16)) };
                self.take_position(&mut state, leaf, Ty::S64);
            } else if state.is_runtime && leaf.ty == LowType::I128 {
                (leaf.shape, leaf.align) = (Shape::Indirect, Align::covering(16));
                self.take_position(&mut state, leaf, Ty::S64);
            } else if is_vectorcall && is_sse {
                self.vectorcall_leaf(
                    &mut state,
                    (leaf, is_homogeneous.then_some(index)),
                    piece,
                    count,
                )?;
            } else if let Some(register) = dedicated.take() {
                leaf.in_register(piece.ty(), register);
            } else {
                self.by_position(&mut state, leaf, piece, count);
            }
        }
        state.arguments += 1;
        self.win64 = Some(state);
        Ok(())
    }

    /// What is larger than a position goes by address, a piece at a time.
    fn by_position(&mut self, state: &mut State, leaf: &mut PassedLeaf, piece: Piece, count: u32) {
        let mut ty = piece.ty();
        if piece.bytes() > 8 {
            let (mut pieces, bytes) = (leaf.clone(), piece.bytes().next_power_of_two());
            (0..count).for_each(|index| piece.put_at(&mut pieces, index * bytes));
            (leaf.shape, leaf.pieces, ty) =
                (Shape::Scattered { bytes }, Some(pieces.into()), Ty::S64);
        }
        (0..count).for_each(|_| self.take_position(state, leaf, ty));
    }

    /// The registers of the next position, which it uses up.
    fn next_position(&mut self, state: &mut State) -> (Option<PReg>, Option<PReg>) {
        let count =
            if self.convention == Convention::X86_VECTORCALL { VECTORCALL_REGISTERS } else { 4 };
        let vector = self.sse(count).nth(state.position.into());
        state.position = state.position.saturating_add(1);
        self.taken |= vector.map_or(RegSet::EMPTY, PReg::units);
        (take(&mut self.taken, GPRS), vector)
    }

    fn take_position(&mut self, state: &mut State, leaf: &mut PassedLeaf, ty: Ty) {
        match self.next_position(state) {
            (Some(general), _) if ty.is_int() => leaf.in_register(ty, general),
            (Some(general), Some(vector)) => {
                // `va_arg` reads the home of the general register.
                state.mirrors.extend(self.is_variadic.then_some((vector, general)));
                state.vectors |= vector.units();
                leaf.in_register(ty, vector);
            }
            _ => leaf.on_stack(ty, self.reserve(8, 8)),
        }
    }

    /// `member` is the leaf's index in a struct that waits for its registers.
    fn vectorcall_leaf(
        &mut self,
        state: &mut State,
        (leaf, member): (&mut PassedLeaf, Option<usize>),
        piece: Piece,
        count: u32,
    ) -> Result<()> {
        let fits = u32::from(state.position) + count <= VECTORCALL_REGISTERS.into();
        if let Some(index) = member {
            state.members.extend((0..count).map(|_| (state.arguments, index, piece)));
            if index == 0 && matches!(self.next_position(state), (None, Some(_))) {
                self.reserve(8, 8);
            }
        } else if fits && piece != Piece::Extended {
            for _ in 0..count {
                let (general, vector) = self.next_position(state);
                vector.into_iter().for_each(|vector| piece.put_in(leaf, vector));
                state.vectors |= vector.map_or(RegSet::EMPTY, PReg::units);
                self.reserve(if general.is_none() { 8 } else { 0 }, 8);
            }
        } else if state.position >= VECTORCALL_REGISTERS {
            self.by_position(state, leaf, piece, count);
        } else {
            return Err(Error::new(format!("`vectorcall` cannot pass a `{}` here", leaf.ty)));
        }
        if state.members.len() as u32 + state.vectors.count()
            > self.sse(VECTORCALL_REGISTERS).count() as u32
        {
            return Err(Error::new("`vectorcall` has too few registers for its `inreg` structs"));
        }
        Ok(())
    }

    pub(super) fn finish_win64(&mut self, layout: &mut CallLayout) {
        let registers = self.sse(VECTORCALL_REGISTERS);
        let Some(state) = &mut self.win64 else { return };
        let free = registers.filter(|&register| !state.vectors.touches(register));
        let hidden = usize::from(layout.demoted.is_some());
        for (&(argument, leaf, piece), register) in state.members.iter().zip(free) {
            piece.put_in(&mut layout.params[argument - hidden].leaves[leaf], register);
            layout.argument_registers |= register.units();
        }
        (layout.home_bytes, layout.mirrors) =
            (state.home_bytes, std::mem::take(&mut state.mirrors));
    }
}
