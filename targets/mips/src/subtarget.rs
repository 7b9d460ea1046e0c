//! The CPU and features of one function.

use basis::{Arch, FloatAbi, Options, Os};
use ir::{Error, FunctionAttributes, Result};
use mir::{RegSet, Ty};
use target::{FeatureSet, Features};

use crate::features::*;
use crate::regs::{FloatFile, N64_CLOBBERS};

/// The width of floating-point registers that the code assumes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatMode {
    Soft,
    Fp32,
    /// The code works with either width.
    FpXx,
    Fp64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subtarget {
    pub features: FeatureSet,
    /// The type of pointers and of general registers: `S32` under o32, and `S64` under n64.
    pub word: Ty,
    /// The release of MIPS32 or MIPS64: 1, 2, 3 or 5.
    pub release: u8,
    pub float: FloatMode,
    /// Odd floating-point registers may hold singles.
    pub odd_singles: bool,
    pub nan2008: bool,
    /// `abs.fmt` and `neg.fmt` change only the sign, even of a NaN.
    pub abs2008: bool,
    pub big_endian: bool,
    pub pic: bool,
    /// The code can call and be called by position-independent code.
    pub abicalls: bool,
    /// The GOT may be larger than 64 KiB.
    pub xgot: bool,
    pub long_calls: bool,
    /// Every symbol's address is the sign extension of 32 bits.
    pub short_symbols: bool,
    /// A division is followed by a trap that tests its divisor.
    pub checks_divisors: bool,
}

const SUPPORTED: &str = "Downhaul writes o32 code for releases 1 to 5 of MIPS32, and with a `mips64` \
    or `mips64el` triple n64 code for those of MIPS64";

/// The first feature, or lack of one, that the ABI does not allow.
fn misfit(set: &FeatureSet, is_64_bit: bool) -> Option<&'static str> {
    let wanted: &[_] = match is_64_bit {
        true => &[(MIPS64, "-mips64"), (FPXX, "fpxx"), (NO_ODD_SINGLES, "nooddspreg")],
        false => &[(R1, "-mips32"), (GP64, "gp64")],
    };
    wanted.iter().find(|(feature, name)| set.has(*feature) != name.starts_with('-')).map(|it| it.1)
}

impl Subtarget {
    pub fn new(options: &Options, function: &FunctionAttributes) -> Result<Self> {
        let refuse = |what: &str, name: &str| {
            Err(Error::new(format!("unsupported MIPS {what} `{name}`")).with_help(SUPPORTED))
        };
        let is_64_bit = matches!(options.triple.arch, Arch::Mips { is_64_bit: true, .. });
        let mut chosen = Features::new(options, function);
        if is_64_bit && matches!(chosen.cpu, "" | "generic") {
            chosen.cpu = "mips64";
        }
        let features = chosen.resolve(&FEATURES, []);
        let fault = |set: &FeatureSet| FEATURES.refused(set).or(misfit(set, is_64_bit));
        if let Some(name) = fault(&features) {
            return match FEATURES.cpu(chosen.cpu).as_ref().and_then(fault) {
                Some(_) => refuse("CPU", chosen.cpu),
                None => refuse("feature", name),
            };
        }
        let has = |feature| features.has(feature);
        let short_symbols = !is_64_bit || has(SYM32);
        // Stubs and PLT entries hold addresses of 32 bits. So code with longer ones is either
        // position-independent, as GCC and clang make it, or apart from all code that is.
        let is_alone = options.triple.os == Os::None && !options.is_pic() && !short_symbols;
        let abicalls = !has(NO_ABICALLS) && !is_alone;
        let releases = [(R5, 5), (R3, 3), (R2, 2)];
        let subtarget = Self {
            features,
            word: if is_64_bit { Ty::S64 } else { Ty::S32 },
            release: releases.iter().find(|row| has(row.0)).map_or(1, |row| row.1),
            float: match () {
                () if has(SOFT_FLOAT) || options.float_abi == Some(FloatAbi::Soft) => {
                    FloatMode::Soft
                }
                () if has(FPXX) => FloatMode::FpXx,
                () if has(FP64) => FloatMode::Fp64,
                () => FloatMode::Fp32,
            },
            odd_singles: !has(NO_ODD_SINGLES),
            nan2008: has(NAN2008),
            abs2008: has(ABS2008),
            big_endian: options.triple.is_big_endian(),
            pic: options.is_pic() || abicalls && !short_symbols,
            abicalls,
            xgot: has(XGOT),
            long_calls: has(LONG_CALLS),
            short_symbols,
            checks_divisors: options.check_zero_division,
        };
        subtarget.check()?;
        Ok(subtarget)
    }

    fn check(&self) -> Result<()> {
        if self.float == FloatMode::Fp64 && !self.has_r2() && !self.is_64_bit() {
            let error = Error::new("the feature `fp64` needs MIPS32 release 2");
            return Err(error.with_help("add -mcpu=mips32r2"));
        }
        if self.pic && !self.abicalls {
            let error =
                Error::new("position-independent code cannot have the feature `noabicalls`");
            return Err(error.with_help("use -relocation-model=static"));
        }
        Ok(())
    }

    /// Refuses a function that cannot be in an object that is marked as `module` is.
    pub fn check_against(&self, module: &Self) -> Result<()> {
        let widths = [self.float, module.float];
        if widths.contains(&FloatMode::Fp32) && widths.contains(&FloatMode::Fp64) {
            let error = Error::new("one object cannot hold functions with and without `fp64`");
            return Err(error.with_help("give every function the same floating-point features"));
        }
        Ok(())
    }

    #[inline]
    pub fn has_r2(&self) -> bool {
        self.release >= 2
    }

    #[inline]
    pub fn is_64_bit(&self) -> bool {
        self.word == Ty::S64
    }

    pub fn has_fpu(&self) -> bool {
        self.float != FloatMode::Soft
    }

    /// Whether a general register can be copied to or from the upper half of a double. Release 1
    /// reaches that half as the odd register, which FPXX forbids.
    pub fn moves_upper_halves(&self) -> bool {
        self.has_r2() || self.float == FloatMode::Fp32
    }

    /// What a call may change.
    pub fn clobbers(&self) -> RegSet {
        if self.is_64_bit() { N64_CLOBBERS } else { self.float_file().clobbers() }
    }

    pub fn float_file(&self) -> FloatFile {
        match self.float {
            _ if !self.odd_singles => FloatFile::Even,
            FloatMode::Fp64 => FloatFile::Wide,
            _ => FloatFile::Paired,
        }
    }
}
