//! Where the operations that the builder is asked for go: into legal code, or into a record of the
//! requests themselves, which `-stop-after=irtranslator` prints. In a record every leaf is one
//! register, whatever its type.

use cranelift_entity::SecondaryMap;
use mir::generic::Recorded;
use mir::{LowType, Operand, Role, Ty, VReg};

use super::Builder;
use crate::IntrinsicCall;

pub(crate) enum Sink {
    Code,
    /// Has the type that each register stands for.
    Record(SecondaryMap<VReg, Option<LowType>>),
}

impl Sink {
    #[inline]
    pub fn records(&self) -> bool {
        matches!(self, Self::Record(_))
    }

    pub fn take_types(&mut self) -> SecondaryMap<VReg, Option<LowType>> {
        match self {
            Self::Code => SecondaryMap::new(),
            Self::Record(types) => std::mem::take(types),
        }
    }
}

impl Builder<'_> {
    /// Sends an operation to the sink: `legalize` builds it, or it is recorded under `name`.
    #[inline(always)]
    pub(crate) fn perform<const N: usize>(
        &mut self,
        name: &'static str,
        result: Option<LowType>,
        uses: [Operand; N],
        legalize: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        if self.sink.records() { self.record(name, result, &{ uses }) } else { legalize(self) }
    }

    /// The same for an operation that has no result.
    #[inline(always)]
    pub(crate) fn perform_effect<const N: usize>(
        &mut self,
        name: &'static str,
        uses: [Operand; N],
        legalize: impl FnOnce(&mut Self),
    ) {
        if self.sink.records() { _ = self.record(name, None, &{ uses }) } else { legalize(self) }
    }

    /// The same for any number of uses.
    pub(crate) fn perform_on_all(
        &mut self,
        name: &'static str,
        result: LowType,
        uses: impl Iterator<Item = Operand>,
        legalize: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        match self.sink {
            Sink::Code => legalize(self),
            Sink::Record(_) => self.record(name, Some(result), &uses.collect::<Vec<_>>()),
        }
    }

    /// The same for an operation whose results are `ty` and `i1`.
    pub(crate) fn perform_with_flag<const N: usize>(
        &mut self,
        name: &'static str,
        ty: LowType,
        uses: [Operand; N],
        legalize: impl FnOnce(&mut Self) -> [Operand; 2],
    ) -> [Operand; 2] {
        if !self.sink.records() {
            return legalize(self);
        }
        let results = self.record_all(name, &[ty, LowType::I1], &uses);
        [results[0], results[1]]
    }

    /// The results of a target's intrinsic, if it is only to be recorded.
    pub fn record_intrinsic(&mut self, call: &IntrinsicCall) -> Option<Vec<Operand>> {
        self.sink.records().then(|| {
            let uses: Vec<_> = call.arguments.iter().map(|argument| argument.1).collect();
            self.record_all("intrinsic", call.results, &uses)
        })
    }

    /// A value as a jump, a call or a return takes it. In code, that is in a register.
    #[inline]
    pub(crate) fn as_argument(&mut self, value: Operand, ty: Ty) -> Operand {
        match value.vreg() {
            Some(_) if self.extends_signs() && ty == Ty::S32 => self.narrowed(value),
            None if !self.sink.records() => self.in_vreg(value, ty),
            _ => value,
        }
    }

    /// Says that a new register stands for a whole `ty`.
    #[inline]
    pub(crate) fn note_type(&mut self, value: Operand, ty: LowType) {
        if let (Sink::Record(types), Some(vreg)) = (&mut self.sink, value.vreg()) {
            types[vreg] = Some(ty);
            // It has no spare bits, so nothing needs to clear them.
            self.known_zero_from(value, ty.bits);
        }
    }

    #[cold]
    fn record(&mut self, name: &'static str, ty: Option<LowType>, uses: &[Operand]) -> Operand {
        self.record_all(name, ty.as_slice(), uses).pop().unwrap_or(Operand::NONE)
    }

    fn record_all(
        &mut self,
        name: &'static str,
        types: &[LowType],
        uses: &[Operand],
    ) -> Vec<Operand> {
        let results = types.iter().map(|&ty| self.assemble(ty, &mut |b, ty| b.vreg(ty)));
        let results: Vec<_> = results.collect();
        let start = self.function.list_items.len();
        results.iter().for_each(|&value| self.list_registers(value, Role::DEF));
        uses.iter().for_each(|&value| self.list_registers(value, Role::USE));
        let (list, name) = (self.function.close_list(start), self.runtime_symbol(name, true));
        self.push(Recorded { list, name });
        results
    }
}
