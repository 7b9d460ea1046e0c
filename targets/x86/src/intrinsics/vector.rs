//! The intrinsics that are one instruction of the [vector table](crate::inst::vector).
//!
//! Without its dots, the name of such an intrinsic is nearly always the instruction's mnemonic. Its types
//! give the length. Its arguments are the instruction's sources, and then whichever it has of an
//! immediate, a vector for the lanes that are off, a mask, and a rounding mode:
//!
//! ```text
//! avx512.mask.getmant.ps.512(a, 3, others, mask, 8)  →  vgetmantps $3, {sae}, a, others {mask}
//! ```

use ir::Result;
use lower::{Builder, IntrinsicCall, Values};
use mir::generic::Custom;
use mir::{LowType, Opcode, Operand, Ty, op};
use target::Feature;

use super::{Name, lacking};
use crate::inst::vector::{self, Layout, Quirks, Rounding, Row};
use crate::inst::{Cc, Length, Mode, Size, *};
use crate::subtarget::{
    AVX, AVX512, AVX512BW, AVX512DQ, AVX512VL, FEATURES, Subtarget, VAES, VPCLMULQDQ,
};

const NONE: Operand = Operand::NONE;

/// The rows that intrinsics name, each with the feature that it needs beyond those that the start of
/// the name and the row itself ask for. Of two with one mnemonic, the first that fits is taken.
#[rustfmt::skip]
const FAMILIES: &[(&str, &[Opcode])] = &[
    ("", &[
        PSHUFB, PACKSS, PACKUS, PAVG, PMADDWD, PMADDUBSW, PMULHW, PMULHUW, PMULHRSW, PSADBW, PMOVMSK,
        PSLL_BY, PSRL_BY, PSRA_BY, PSLLV, PSRLV, PSRAV, PSIGN, PHADD, PHSUB, PHADDSW, PHSUBSW,
        PHMINPOSUW, MPSADBW, DBPSADBW, PTERNLOG, PCONFLICT, PMULTISHIFT, PSHUFBITQMB, PBROADCASTM,
        PERM, PERM_NARROW, PERMT2, PERMIL, INSERTPS, VBLENDV, BLENDV, PEXPAND, PCOMPRESS, PTEST, VTEST,
        PCMPISTRI, PCMPISTRM, PCMPESTRI, PCMPESTRM, KADD, KTEST, EXTRQ, INSERTQ,
        PMOV2, PMOV4, PMOV8, PMOVS2, PMOVS4, PMOVS8, PMOVUS2, PMOVUS4, PMOVUS8,
        PMADD52L, PMADD52H, PDPBUSD, PDPBUSDS, PDPWSSD, PDPWSSDS,
        FADD, FSUB, FMUL, FDIV, FMIN, FMAX, FSQRT, FSQRT_LOW, FCMP, FCMP_MASK, ADDSUB, HADD, HSUB,
        RCP, RCP_LOW, RSQRT, RSQRT_LOW, RCP14, RCP14_LOW, RSQRT14, RSQRT14_LOW, DPPS, DPPD, DPBF16PS,
        ROUND, ROUND_LOW, RNDSCALE, RNDSCALE_LOW, GETEXP, GETEXP_LOW, GETMANT, GETMANT_LOW, REDUCE,
        REDUCE_LOW, SCALEF, RANGE, FIXUPIMM, FPCLASS, FMADD213, FMADDSUB213, FMADDC, FCMADDC, FMULC, FCMULC,
        CVT2SD, CVT2SS, CVTSH2SS, CVT2SH, CVT2SI, CVT2SI64, CVTT2SI, CVTT2SI64, CVT2USI, CVT2USI64,
        CVTT2USI, CVTT2USI64, CVTSI2, CVTSI642, CVTUSI2, CVTUSI642,
        CVTDQ2PS, CVTPS2DQ, CVTTPS2DQ, CVTPS2PD, CVTPD2PS, CVTPD2DQ, CVTTPD2DQ, CVTUDQ2PS, CVTPS2UDQ,
        CVTTPS2UDQ, CVTPD2UDQ, CVTTPD2UDQ, CVTQQ2PS, CVTQQ2PD, CVTUQQ2PS, CVTUQQ2PD, CVTPS2QQ, CVTPD2QQ,
        CVTTPS2QQ, CVTTPD2QQ, CVTPS2UQQ, CVTPD2UQQ, CVTTPS2UQQ, CVTTPD2UQQ,
        CVTPH2PSX, CVTPS2PHX, CVTPH2PD, CVTPD2PH, CVTW2PH, CVTUW2PH, CVTDQ2PH, CVTUDQ2PH, CVTQQ2PH,
        CVTUQQ2PH, CVTPH2W, CVTPH2UW, CVTPH2DQ, CVTPH2UDQ, CVTPH2QQ, CVTPH2UQQ, CVTTPH2W, CVTTPH2UW,
        CVTTPH2DQ, CVTTPH2UDQ, CVTTPH2QQ, CVTTPH2UQQ, CVTNE2PS2BF16, CVTNEPS2BF16,
    ]),
    ("f16c", &[CVTPH2PS, CVTPS2PH]),
    ("aes", &[AESENC, AESENCLAST, AESDEC, AESDECLAST, AESIMC, AESKEYGEN]),
    ("pclmul", &[PCLMULQDQ]),
    ("gfni", &[GF2P8MULB, GF2P8AFFINE, GF2P8INVERSE]),
    ("sha", &[SHA1NEXTE, SHA1MSG1, SHA1MSG2, SHA1RNDS4, SHA256RNDS2, SHA256MSG1, SHA256MSG2]),
    ("sha512", &[SHA512RNDS2, SHA512MSG1, SHA512MSG2]),
    ("sm3", &[SM3MSG1, SM3MSG2, SM3RNDS2]),
    ("sm4", &[SM4KEY4, SM4RNDS4]),
    ("avxvnniint8", &[PDPBSSD, PDPBSSDS, PDPBSUD, PDPBSUDS, PDPBUUD, PDPBUUDS]),
    ("avxvnniint16", &[PDPWSUD, PDPWSUDS, PDPWUSD, PDPWUSDS, PDPWUUD, PDPWUUDS]),
    ("avxneconvert", &[BCSTNEBF16, BCSTNESH, CVTNEEBF16, CVTNEOBF16, CVTNEEPH, CVTNEOPH]),
];

/// What a mask does to the lanes that are off.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Masking {
    None,
    Merging,
    Zeroing,
    /// It keeps them from memory, or clears their bits in a result that is a mask.
    Only,
}

/// The `number` and `detail` of a `TARGET_PURE` or `TARGET_EFFECT`. Its uses are any address, the
/// operation's sources, and any mask.
#[derive(Clone, Copy)]
pub struct Request {
    pub opcode: Opcode,
    pub mode: Mode,
    pub masking: Masking,
    pub byte: u8,
    pub rounding: Rounding,
    pub has_address: bool,
    /// The result is this condition of the flags.
    pub cc: Option<Cc>,
}

impl Request {
    /// Tells the number from those of other intrinsics.
    const MARK: i32 = 1 << 30;

    pub fn is_one(number: i32) -> bool {
        number >= Self::MARK
    }

    fn number_and_detail(self) -> (i32, u8) {
        let fields = [
            (self.opcode.index() - Opcode::FIRST_TARGET) as i32,
            i32::from(self.byte) << 10,
            (self.mode.size() as i32) << 18,
            (self.mode.length() as i32) << 21,
            (self.masking as i32) << 23,
            (self.rounding as i32) << 25,
            i32::from(self.has_address) << 28,
        ];
        (
            fields.into_iter().fold(Self::MARK, |all, field| all | field),
            self.cc.map_or(0, |cc| cc as u8 + 1),
        )
    }

    pub fn of(number: i32, detail: u8) -> Self {
        let field = |shift: u32, bits: u32| number as usize >> shift & ((1 << bits) - 1);
        Self {
            opcode: Opcode::target(field(0, 10) as u16),
            byte: field(10, 8) as u8,
            mode: Mode::from(Size::ALL[field(18, 3)]) | Length::ALL[field(21, 2)],
            masking: [Masking::None, Masking::Merging, Masking::Zeroing, Masking::Only]
                [field(23, 2)],
            rounding: Rounding::ALL[field(25, 3)],
            has_address: field(28, 1) != 0,
            cc: detail.checked_sub(1).map(|cc| Cc::ALL[usize::from(cc)]),
        }
    }
}

/// An argument or a result.
type Typed = (LowType, Operand);

fn is_mask(ty: LowType) -> bool {
    ty.is_vector() && ty.bits == 1
}

fn is_data(ty: LowType) -> bool {
    ty.is_vector() && ty.bits >= 8
}

/// The mnemonic that a name stands for, without a leading `v`, and the condition that it asks for.
fn mnemonic(name: &Name, call: &IntrinsicCall) -> (String, Option<Cc>) {
    let mut text = name.rest.trim_end_matches(".round").trim_end_matches(".mem").replace('.', "");
    text = text.trim_start_matches('v').to_owned();
    if let Some(bare) = ["128", "256"].iter().find_map(|width| text.strip_suffix(width)) {
        text = bare.to_owned();
    }
    let [first, result] = [call.arguments.first().map(|it| it.0), call.results.first().copied()]
        .map(|ty| ty.map_or(0, |ty| (ty.bits.clamp(8, 64).ilog2() - 3) as usize));
    let letter = |lane: usize| ["b", "w", "d", "q"][lane];
    let format = ["", "ph", "ps", "pd"][result];
    let starts = |start: &str| text.starts_with(start);
    let conditions: &[_] = match () {
        () if starts("pcmp") => &[
            ("stria", Cc::A),
            ("stric", Cc::B),
            ("strio", Cc::O),
            ("stris", Cc::S),
            ("striz", Cc::E),
        ],
        () => &[("testz", Cc::E), ("testc", Cc::B), ("testnzc", Cc::A)],
    };
    if let Some(&(word, cc)) = conditions.iter().find(|it| text.contains(it.0)) {
        return (text.replace(word, &word[..4]), Some(cc));
    }
    let mnemonic = match &*text {
        "permps" => "permd".to_owned(),
        "broadcastmb" => "pbroadcastmb2q".to_owned(),
        "broadcastmw" => "pbroadcastmw2d".to_owned(),
        "compress" | "expand" => format!("p{text}{}", letter(first)),
        "sitofp" | "uitofp" => {
            let sign = if starts("u") { "u" } else { "" };
            format!("cvt{sign}{}2{format}", ["", "w", "dq", "qq"][first])
        }
        "fmaddf16" | "fmaddf32" | "fmaddf64" => format!("fmadd213s{}", &format[1..]),
        _ if starts("conflict") => format!("p{text}"),
        _ if starts("permvar") => format!("perm{}", letter(first)),
        _ if starts("permi2var") => format!("permt2{}", letter(first)),
        _ if starts("permilvar") => format!("permil{format}"),
        _ if starts("fmaddp") || starts("fmaddsub") => text.replace('p', "213p"),
        // The types tell the size of the integer.
        _ if starts("cvt") => text.replace("64", "").replace("32", ""),
        _ => text,
    };
    (mnemonic, None)
}

/// `None` if no row has the name.
pub(super) fn lower(
    target: &Subtarget,
    b: &mut Builder,
    name: &Name,
    call: &IntrinsicCall,
) -> Option<Result<Vec<Operand>>> {
    let (mnemonic, cc) = mnemonic(name, call);
    let rows = FAMILIES.iter().flat_map(|family| family.1.iter().map(|&opcode| (family.0, opcode)));
    let named = rows.filter_map(|(feature, opcode)| {
        Some((feature, opcode, vector::row(opcode).mode_named(&mnemonic)?))
    });
    let mut error = None;
    for (feature, opcode, mode) in named {
        let request = Request {
            opcode,
            mode,
            masking: Masking::None,
            byte: 0,
            rounding: Rounding::Current,
            has_address: false,
            cc,
        };
        let Some(parsed) = Parsed::new(target, b, name, call, request) else {
            error.get_or_insert_with(|| call.mistyped());
            continue;
        };
        match FEATURES
            .find(feature)
            .filter(|&it| !target.has(it))
            .or_else(|| parsed.missing_feature(target))
        {
            Some(feature) => error = Some(lacking(call, feature)),
            None if parsed.request.mode.length().bytes() * 8 > target.vector_bits => {
                let message = format!(
                    "`llvm.{}` needs vectors of 512 bits, which this function does not use",
                    call.name
                );
                error =
                    Some(ir::Error::new(message).with_help("raise its \"min-legal-vector-width\""));
            }
            None => {
                return Some(Ok(b
                    .record_intrinsic(call)
                    .unwrap_or_else(|| parsed.build(b, call.results))));
            }
        }
    }
    error.map(Err)
}

/// The arguments of a call, by what they mean to an instruction.
struct Parsed {
    request: Request,
    row: &'static Row,
    sources: Vec<Typed>,
    address: Option<Typed>,
    others: Option<Typed>,
    mask: Option<Typed>,
    /// It has an argument for what only EVEX can say, even if that says nothing.
    is_evex: bool,
}

impl Parsed {
    /// Nothing if the types do not suit the row.
    fn new(
        target: &Subtarget,
        b: &Builder,
        name: &Name,
        call: &IntrinsicCall,
        mut request: Request,
    ) -> Option<Self> {
        let (row, mut arguments) = (vector::row(request.opcode), call.arguments.to_vec());
        let is_string = matches!(row.layout, Layout::StringIndex | Layout::StringMask);
        request.has_address = row.has(Quirks::ONLY_MEMORY) || name.rest.ends_with(".mem");
        let address =
            request.has_address.then(|| (!arguments.is_empty()).then(|| arguments.remove(0)));
        let mut count = row.layout.sources() - usize::from(row.has(Quirks::ONLY_MEMORY));
        if is_string {
            // The two strings come before their lengths.
            arguments.sort_by_key(|argument| !argument.0.is_vector());
            count = if matches!(request.opcode, PCMPESTRI | PCMPESTRM) { 4 } else { 2 };
        } else if let ([only], RCP_LOW | RSQRT_LOW) = (&arguments[..], request.opcode) {
            arguments.push(*only);
        }
        let mut rest = arguments.split_off(count.min(arguments.len())).into_iter().peekable();
        let mut it = Self {
            request,
            row,
            sources: arguments,
            address: address.flatten(),
            others: None,
            mask: None,
            is_evex: false,
        };
        let constant =
            |(ty, value): Typed| b.function.signed(value, Ty::S32).filter(|_| ty.is_int());
        let mut lacks_byte = row.has(Quirks::BYTE);
        for _ in 0..2 {
            if let Some(byte) = rest.next_if(|next| lacks_byte && next.0.is_int()) {
                (it.request.byte, lacks_byte) = (constant(byte)? as u8, false);
            }
            it.others = it.others.or_else(|| rest.next_if(|next| is_data(next.0)));
            if it.mask.is_none()
                && (name.is_masked || it.others.is_some())
                && (!lacks_byte || it.others.is_some())
            {
                it.mask = Some(
                    rest.next()
                        .filter(|mask| is_mask(mask.0) || mask.0.is_int() && mask.0.bits >= 8)?,
                );
            }
        }
        let rounding = rest.next();
        it.is_evex = it.mask.is_some() || rounding.is_some();
        it.request.rounding = match rounding.map_or(Some(4), constant)? {
            4 => Rounding::Current,
            mode @ 8..12 if row.has(Quirks::ROUNDS) => Rounding::ALL[mode as usize - 6],
            8 | 12 if row.has(Quirks::QUIET) => Rounding::Quiet,
            _ => return None,
        };
        let is_whole = it.sources.len() == count
            && !lacks_byte
            && rest.next().is_none()
            && it.address.is_some() == request.has_address;
        (is_whole && it.settle(target, name, call.results)).then_some(it)
    }

    /// Works out the length and the masking, and says whether all the types fit.
    fn settle(&mut self, target: &Subtarget, name: &Name, results: &[LowType]) -> bool {
        let (row, request) = (self.row, &mut self.request);
        let all =
            self.sources.iter().chain(&self.others).map(|it| it.0).chain(results.iter().copied());
        let widest = all.clone().filter(|&ty| is_data(ty)).map(|ty| ty.store_bytes()).max();
        let length = Length::holding(widest.unwrap_or(0));
        let is_scalar = request.mode.length() == Length::Scalar;
        request.mode = request.mode.with_length(if is_scalar || row.is_on_masks() {
            Length::Scalar
        } else {
            length
        });
        let general_bits =
            if row.variant(request.mode).wide == vector::Wide::Always { 64 } else { 32 };
        let is_general =
            |ty: LowType| ty == LowType::int(general_bits) && general_bits <= target.word.bits();
        let is_register = |ty: LowType| match is_data(ty) {
            true => {
                matches!(ty.total_bits(), 128 | 256 | 512)
                    && ty.bits.is_power_of_two()
                    && ty.bits <= 64
            }
            false => {
                is_scalar
                    && ty.float.is_some()
                    && !ty.is_vector()
                    && ty.store_bytes() == request.mode.size().bytes()
            }
        };
        let last = self.sources.len().saturating_sub(1);
        let sources_fit = self.sources.iter().enumerate().all(|(at, &(ty, _))| match row.layout {
            _ if row.is_on_masks() => {
                is_mask(ty) && u32::from(ty.lanes) == 8 * request.mode.size().bytes()
            }
            Layout::StringIndex | Layout::StringMask if at >= 2 => ty == LowType::I32,
            _ if at == last && row.has(Quirks::FROM_GENERAL) => is_general(ty),
            _ if row.has(Quirks::FROM_MASK) => ty == LowType::I8 || ty == LowType::I16,
            _ => is_register(ty),
        });
        let result_fits = match *results {
            [] => self.address.is_some() && row.layout == Layout::Store,
            [ty] if request.cc.is_some() || row.layout == Layout::StringIndex => ty == LowType::I32,
            [ty] if row.has(Quirks::TO_GENERAL) => is_general(ty),
            [ty] if row.has(Quirks::TO_MASK) => {
                is_mask(ty) && ty.lanes.is_power_of_two() && ty.lanes <= 64
                    || is_scalar && ty == LowType::I8
            }
            [ty] => {
                is_register(ty)
                    && row.layout != Layout::Test
                    && self.others.is_none_or(|it| it.0 == ty)
            }
            _ => false,
        };
        request.masking = match (self.mask, self.others) {
            (None, _) => Masking::None,
            _ if results.is_empty() || row.has(Quirks::TO_MASK) => Masking::Only,
            _ if name.is_zeroing => Masking::Zeroing,
            _ => Masking::Merging,
        };
        let has_destination = self.others.is_some() != (row.layout == Layout::Ternary);
        let mask_fits = self.mask.is_none_or(|(ty, _)| {
            !row.has(Quirks::UNMASKED)
                && ty.total_bits().is_power_of_two()
                && ty.total_bits() <= 64
                && (request.masking == Masking::Only && self.others.is_none() || has_destination)
        });
        let length_fits = match is_scalar || row.is_on_masks() {
            true => length == Length::X,
            false => {
                (row.lengths[0]..=row.lengths[1]).contains(&length)
                    && (request.rounding == Rounding::Current || length == Length::Z)
            }
        };
        let has_encoding = !self.is_evex || row.variant(request.mode).evex.is_some();
        let is_wanted = request.opcode != VBLENDV || target.has(AVX);
        sources_fit
            && result_fits
            && mask_fits
            && length_fits
            && has_encoding
            && is_wanted
            && self.address.is_none_or(|it| it.0 == target.word.into())
    }

    fn missing_feature(&self, target: &Subtarget) -> Option<Feature> {
        let Request { opcode, mode, byte, .. } = self.request;
        let (variant, length) = (self.row.variant(mode), mode.length());
        let is_evex = self.is_evex || variant.is_evex_only || length == Length::Z;
        let late_vex = self.row.late_vex.filter(|&it| !is_evex && target.has(it));
        let is_evex = is_evex || self.row.late_vex.is_some() && late_vex.is_none();
        let needed = [
            variant
                .evex
                .filter(|&it| is_evex || length == Length::Y && [VAES, VPCLMULQDQ].contains(&it)),
            is_evex.then_some(if matches!(length, Length::X | Length::Y) {
                AVX512VL
            } else {
                AVX512
            }),
            (length == Length::Y || opcode == FCMP && byte >= 8).then_some(AVX),
            self.row.is_on_masks().then_some(if mode.size() <= Size::Word {
                AVX512DQ
            } else {
                AVX512BW
            }),
            self.mask.filter(|it| it.0.total_bits() > 16).map(|_| AVX512BW),
        ];
        needed.into_iter().flatten().find(|&feature| !target.has(feature))
    }

    fn build(mut self, b: &mut Builder, results: &[LowType]) -> Vec<Operand> {
        let (row, mut request) = (self.row, self.request);
        match request.opcode {
            PERM | PERM_NARROW => self.sources.reverse(),
            FMADDC | FCMADDC => self.sources.rotate_right(1),
            _ => {}
        }
        let mut uses: Values = self.address.iter().map(|it| it.1).collect();
        let mask =
            self.mask.map(|mask| in_mask_register(b, mask)).filter(|it| it.1 != Operand::ALL_ONES);
        match (mask, self.others.map(|others| in_register(b, others))) {
            (None, _) => request.masking = Masking::None,
            (_, Some((_, Operand::ZERO))) => request.masking = Masking::Zeroing,
            (_, others) => uses.extend(others.map(|(ty, value)| b.in_vreg(value, ty))),
        }
        for (at, &source) in self.sources.iter().enumerate() {
            let (ty, value) = if row.has(Quirks::FROM_MASK) {
                in_mask_register(b, source)
            } else {
                in_register(b, source)
            };
            let may_be_constant = ty.bits() == 8 * request.mode.length().bytes()
                && (at > 0 || self.sources.len() > 1);
            uses.push(if may_be_constant { value } else { b.in_vreg(value, ty) });
        }
        uses.extend(mask.map(|(ty, value)| b.in_vreg(value, ty)));
        let held = results.first().map(|&ty| {
            match ty.is_int() && row.has(Quirks::TO_MASK) && request.cc.is_none() {
                true => LowType::I1.with_lanes(ty.bits as u16),
                false => carrier(b, ty),
            }
        });
        let ty = held.map_or(Ty::V4S32, |held| register_type(b, held));
        let (opcode, (number, detail)) = (
            if request.has_address { op::TARGET_EFFECT } else { op::TARGET_PURE },
            request.number_and_detail(),
        );
        let [a, second, c, d] = std::array::from_fn(|at| uses.get(at).copied().unwrap_or(NONE));
        let result = if held.is_some() { b.vreg(ty) } else { NONE };
        b.push(Custom { opcode, ty, detail, result, a, b: second, c, number, d });
        held.zip(results.first())
            .map(|(held, &ty)| out_of_register(b, held, ty, result))
            .into_iter()
            .collect()
    }
}

/// The type in which a value lies in a vector or mask register. Floats of 16 bits may have none of
/// their own, and then go as integers, or as the first lane of those.
fn carrier(b: &Builder, ty: LowType) -> LowType {
    match ty.float.is_some() && ty.bits == 16 && b.piece_type(ty).is_none() {
        true => LowType::I16.with_lanes(ty.lanes.max(8)),
        false => ty,
    }
}

fn register_type(b: &Builder, ty: LowType) -> Ty {
    b.piece_type(ty).or(ty.exact()).unwrap_or(Ty::S32)
}

fn in_register(b: &mut Builder, (ty, value): Typed) -> (Ty, Operand) {
    let held = carrier(b, ty);
    let bits = b.bitcast(ty, if held == ty { ty } else { ty.with_int(16) }, value);
    (register_type(b, held), if held.lanes == ty.lanes { bits } else { b.splat(held, bits) })
}

fn out_of_register(b: &mut Builder, held: LowType, ty: LowType, value: Operand) -> Operand {
    if held.total_bits() == ty.total_bits() {
        return b.bitcast(held, ty, value);
    }
    let lane = b.lane(held, value, 0);
    b.bitcast(held.lane(), ty, lane)
}

fn in_mask_register(b: &mut Builder, (ty, value): Typed) -> (Ty, Operand) {
    let mask = LowType::I1.with_lanes(ty.total_bits() as u16);
    (register_type(b, mask), b.bitcast(ty, mask, value))
}
