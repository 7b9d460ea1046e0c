//! Knows which registers are not ready yet, and waits before an instruction that touches one.
//!
//! The hardware does not wait for a load. It only counts those that are under way: vector loads in
//! `vmcnt`, and local and scalar ones in `lgkmcnt`. Vector loads end in order, and so do local
//! accesses, so one is done once its counter is no more than its *age*, the number that followed it.
//! A scalar or a flat one is sure to be done only at zero. Stores are counted in `vscnt`.
//!
//! Nothing is under way at the target of a backward branch, so one forward pass is enough.

use mc::CodeBuffer;
use mir::{PReg, RegSet};

use super::words::sopp;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counter {
    Loads,
    Local,
    Stores,
}

/// No wait needs a counter to be higher, and one more means not to wait.
const OLDEST: u8 = 62;

#[derive(Clone, Copy)]
struct Pending {
    register: PReg,
    counter: Counter,
    is_in_order: bool,
    age: u8,
}

#[derive(Clone, Default)]
pub struct Waits {
    pending: Vec<Pending>,
    /// All their registers.
    busy: RegSet,
    /// For each counter, whether it may be above zero.
    is_counting: [bool; 3],
    /// The results of transcendental instructions, each with how many more vector instructions must
    /// pass before one may read it.
    slow: Vec<(PReg, u8)>,
}

impl Waits {
    /// For where any stores may be under way.
    pub fn unknown() -> Self {
        Self { is_counting: [false, true, true], ..Self::default() }
    }

    /// Notes an access, which may give `result`.
    pub fn start(&mut self, counter: Counter, is_in_order: bool, result: Option<PReg>) {
        for earlier in self
            .pending
            .iter_mut()
            .filter(|it| is_in_order && it.is_in_order && it.counter == counter)
        {
            earlier.age = OLDEST.min(earlier.age + 1);
        }
        self.is_counting[counter as usize] = true;
        if let Some(register) = result {
            self.pending.push(Pending { register, counter, is_in_order, age: 0 });
            self.busy.insert(register);
        }
    }

    /// Comes before an instruction that reads or writes `registers`.
    pub fn need(&mut self, code: &mut CodeBuffer, registers: RegSet) {
        if !(registers & self.busy).is_empty() {
            let most = |counter| {
                self.pending
                    .iter()
                    .filter(|it| it.counter == counter && registers.touches(it.register))
                    .map(|it| it.age)
                    .min()
            };
            self.wait(code, [most(Counter::Loads), most(Counter::Local)]);
        }
    }

    fn wait(&mut self, code: &mut CodeBuffer, limits @ [loads, local]: [Option<u8>; 2]) {
        const NO_EXPORTS: u32 = 7;
        let field = |limit: Option<u8>| u32::from(limit.unwrap_or(OLDEST + 1));
        code.instruction32(sopp(9, field(loads) << 10 | field(local) << 4 | NO_EXPORTS), |text| {
            text.push("s_waitcnt");
            loads.into_iter().for_each(|count| write!(text, " vmcnt({count})"));
            local.into_iter().for_each(|count| write!(text, " lgkmcnt({count})"));
        });
        self.pending.retain(|it| limits[it.counter as usize].is_none_or(|limit| it.age < limit));
        self.busy = self.pending.iter().fold(RegSet::EMPTY, |all, it| all | it.register.units());
        (0..2).for_each(|at| self.is_counting[at] &= limits[at] != Some(0));
    }

    /// Waits for every load, and every access to local memory.
    pub fn finish_loads(&mut self, code: &mut CodeBuffer) {
        if let [loads, local, _] = self.is_counting
            && (loads || local)
        {
            self.wait(code, [loads.then_some(0), local.then_some(0)]);
        }
    }

    pub fn finish_all(&mut self, code: &mut CodeBuffer) {
        self.finish_loads(code);
        if std::mem::take(&mut self.is_counting[Counter::Stores as usize]) {
            code.instruction32(0xbc7c_0000, |text| text.push("s_waitcnt_vscnt null, 0x0"));
        }
    }

    /// A caller may leave anything under way.
    pub fn enter_function(code: &mut CodeBuffer) -> Self {
        code.instruction32(sopp(9, 0), |text| text.push("s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)"));
        Self { is_counting: [false, false, true], ..Self::default() }
    }

    /// Leaves no register unready.
    pub fn settle(&mut self, code: &mut CodeBuffer) {
        self.need(code, self.busy);
    }

    /// Takes in what may be under way on another path.
    pub fn join(&mut self, other: &Self) {
        for &new in &other.pending {
            let is_same = |it: &&mut Pending| {
                (it.register, it.counter, it.is_in_order)
                    == (new.register, new.counter, new.is_in_order)
            };
            match self.pending.iter_mut().find(is_same) {
                Some(own) => own.age = own.age.min(new.age),
                None => self.pending.push(new),
            }
        }
        self.busy |= other.busy;
        (0..3).for_each(|at| self.is_counting[at] |= other.is_counting[at]);
    }

    /// Comes before each vector instruction. One that reads the result of a transcendental one too soon
    /// would get the old value.
    pub fn before_vector(
        &mut self,
        code: &mut CodeBuffer,
        sources: RegSet,
        slow_result: Option<PReg>,
    ) {
        const DISTANCE: u8 = 6;
        if self.slow.iter().any(|it| sources.touches(it.0)) {
            self.finish_slow(code);
        }
        self.slow.retain_mut(|it| {
            it.1 -= 1;
            it.1 > 0
        });
        self.slow.extend(slow_result.map(|it| (it, DISTANCE)));
    }

    /// Comes before each branch too.
    pub fn finish_slow(&mut self, code: &mut CodeBuffer) {
        if !self.slow.is_empty() {
            code.instruction32(sopp(8, 0xfff), |text| text.push("s_waitcnt_depctr 0xfff"));
            self.slow.clear();
        }
    }
}
