//! Making a register from the bytes of others, which may be narrower or wider.
//!
//! A `SHUFFLE` takes two registers of its own width. So wider sources are halved and narrower ones
//! grown, unless it is cheaper to work at their width. Then the sources are merged in turn.

use mir::{LowType, Operand, Ty, op};
use smallvec::SmallVec;

use crate::builder::Packing;
use crate::legalize::vectors::halves;
use crate::{Builder, Values};

/// A register or constant and one of its bytes, or nothing for a byte that may be anything.
pub type Pick = Option<(Operand, u8)>;
pub type Picks = SmallVec<[Pick; 64]>;

/// The bytes within which wide registers move any byte cheaply.
const SEGMENT: usize = 16;

fn register_of(bytes: usize) -> Ty {
    Ty::V16S8.with_bits(8 * bytes as u32)
}

fn width_of(b: &Builder, source: Operand) -> usize {
    halves::type_of(b, source, Ty::V16S8).bytes() as usize
}

/// The different things that `key` makes of the picks from registers, in order.
fn distinct<T: PartialEq>(picks: &[Pick], key: impl Fn(Operand, u8) -> T) -> SmallVec<[T; 8]> {
    let mut found = SmallVec::new();
    for &(source, at) in picks.iter().flatten().filter(|pick| !pick.0.is_constant()) {
        let key = key(source, at);
        if !found.contains(&key) {
            found.push(key);
        }
    }
    found
}

/// Whether the picks are constants, or an aligned run of one register.
fn is_run(picks: &[Pick]) -> bool {
    let width = picks.len();
    let is_in_place = |(at, pick): (usize, &Pick)| {
        pick.is_none_or(|(source, from)| !source.is_constant() && usize::from(from) % width == at)
    };
    match distinct(picks, |source, at| (source, usize::from(at) / width)).len() {
        0 => true,
        count => count == 1 && picks.iter().enumerate().all(is_in_place),
    }
}

/// A register of `bytes`, each of which is what `pick` gives for its index.
pub fn gather_with(b: &mut Builder, bytes: u32, pick: impl Fn(usize) -> Pick) -> Operand {
    gather(b, (0..bytes as usize).map(pick).collect())
}

/// A register that has a byte for each pick.
pub fn gather(b: &mut Builder, mut picks: Picks) -> Operand {
    let (width, piece) = (picks.len(), register_of(picks.len()));
    let sources = distinct(&picks, |source, _| source);
    let widths = sources.iter().map(|&source| width_of(b, source));
    let (narrowest, widest) =
        (widths.clone().min().unwrap_or(width), widths.max().unwrap_or(width));
    let parts = distinct(&picks, |source, at| (source, usize::from(at) / width));
    if let [(source, index)] = parts[..]
        && widest >= width
        && is_run(&picks)
    {
        return part_of(b, source, width, index);
    } else if widest > width && (width < SEGMENT || parts.len() > 2 && sources.len() == 1) {
        picks.resize(2 * width, None);
        let wide = gather(b, picks);
        return halves::half(b, register_of(2 * width), wide, false);
    }
    let (low, high) = picks.split_at(width / 2);
    let is_joined =
        |source: &Operand| b.definition(*source).is_some_and(|it| it.opcode == op::CONCAT);
    let is_high_unused = high.iter().all(Option::is_none);
    let goes_by_halves = widest < width && (is_high_unused || sources.len() > 1 && width > SEGMENT)
        || (narrowest < width || sources.iter().any(is_joined)) && is_run(low) && is_run(high);
    if goes_by_halves && b.rules.has_type(piece.half()) {
        let low = gather(b, low.into());
        let high = if is_high_unused { Operand::NONE } else { gather(b, high.into()) };
        return halves::concat(b, piece, low, high);
    }
    if width > SEGMENT && parts.len() > 2 {
        align_segments(b, &mut picks);
    }
    for (source, index) in distinct(&picks, |source, at| (source, usize::from(at) / width)) {
        let part = part_of(b, source, width, index);
        let own = picks.iter_mut().flatten();
        let own = own.filter(|pick| pick.0 == source && usize::from(pick.1) / width == index);
        own.for_each(|pick| *pick = (part, (usize::from(pick.1) % width) as u8));
    }
    merge(b, picks)
}

/// The register of `width` bytes at `index` in `source`, which grows if it is narrower.
fn part_of(b: &mut Builder, mut source: Operand, width: usize, index: usize) -> Operand {
    let mut own = width_of(b, source);
    while own > width {
        own /= 2;
        source = halves::half(b, register_of(2 * own), source, (index * width) & own != 0);
    }
    halves::fit(b, source, register_of(width))
}

/// Has each segment of the result pick from the same segment of its sources, where the picks are
/// finer than 32 bits. That moves each segment once, and often by its load.
fn align_segments(b: &mut Builder, picks: &mut Picks) {
    let place = |(at, pick): (usize, &Pick)| pick.map(|(_, from)| (at, usize::from(from)));
    let mut places = picks.iter().enumerate().filter_map(place);
    if places.clone().all(|(at, from)| at % 4 == from % 4)
        || places.all(|(at, from)| at / SEGMENT == from / SEGMENT)
    {
        return;
    }
    let segment = |source: Operand, at: u8| (source, usize::from(at) / SEGMENT);
    let needs: Vec<_> = picks.chunks(SEGMENT).map(|own| distinct(own, segment)).collect();
    let whole = Packing { piece: register_of(picks.len()), count: 1 };
    let aligned = (0..needs.iter().map(|own| own.len()).max().unwrap_or(0)).map(|rank| {
        let segments = needs.iter().map(|own| match own.get(rank) {
            Some(&(source, index)) => part_of(b, source, SEGMENT, index),
            None => Operand::ZERO,
        });
        let segments = segments.collect();
        halves::regroup(b, segments, Ty::V16S8, whole)[0]
    });
    let aligned: Values = aligned.collect();
    for (at, pick) in picks.iter_mut().enumerate() {
        let own = &needs[at / SEGMENT];
        if let Some((source, from)) = *pick
            && let Some(rank) = own.iter().position(|&it| it == segment(source, from))
        {
            let from = at / SEGMENT * SEGMENT + usize::from(from) % SEGMENT;
            *pick = Some((aligned[rank], from as u8));
        }
    }
}

/// Shuffles in one source after another, each as wide as the result, and the constants last.
fn merge(b: &mut Builder, mut picks: Picks) -> Operand {
    let (width, mut sources) = (picks.len() as u8, distinct(&picks, |source, _| source));
    let known = |pick: &Pick| pick.and_then(|(source, at)| b.function.constants.byte(source, at));
    let bytes: SmallVec<[_; 64]> = picks.iter().map(|pick| known(pick).unwrap_or(0)).collect();
    let has_constants = picks.iter().any(|pick| known(pick).is_some());
    let constant = b.function.constants.vector(&bytes);
    if sources.is_empty() {
        return constant;
    }
    for (at, pick) in (0..).zip(&mut picks).filter(|it| it.1.is_some_and(|it| it.0.is_constant())) {
        *pick = Some((constant, at));
    }
    sources.extend(has_constants.then_some(constant));
    let mut gathered = sources[0];
    for &next in &sources[1.min(sources.len() - 1)..] {
        let step = picks.iter().map(|&pick| match pick {
            Some((source, at)) if source == gathered => at,
            Some((source, at)) if source == next => width + at,
            _ => u8::MAX,
        });
        let step: SmallVec<[u8; 64]> = step.collect();
        let defined = || (0..).zip(&step).filter(|it| *it.1 != u8::MAX);
        if defined().any(|(at, &from)| at != from) {
            let pooled = b.function.constants.vector(&step);
            let second = if next == gathered { Operand::ZERO } else { next };
            gathered = b.define(op::SHUFFLE, register_of(width.into()), [gathered, second, pooled]);
            defined().for_each(|(at, _)| picks[usize::from(at)] = Some((gathered, at)));
        }
    }
    gathered
}

/// The packed `ty` whose bytes are the first `each` of each of `parts`, in turn.
pub fn chain(b: &mut Builder, ty: LowType, parts: &[Operand], each: u32) -> Operand {
    let Some(Packing { piece, count }) = b.packing(ty) else { return parts[0] };
    let (width, each, total) = (piece.bytes() as usize, each as usize, ty.store_bytes() as usize);
    let pieces = (0..count as usize).map(|index| {
        gather_with(b, piece.bytes(), |at| {
            let at = Some(index * width + at).filter(|&at| at < total)?;
            Some((*parts.get(at / each)?, (at % each) as u8))
        })
    });
    let pieces: Values = pieces.collect();
    b.pack(&pieces)
}

/// The narrowest register that starts with the `length` bytes at `start` in a packed vector.
pub fn window(b: &mut Builder, ty: LowType, value: Operand, start: u32, length: u32) -> Operand {
    let width = b.packing(ty).map_or(length, |packing| packing.piece.bytes());
    let (register, start) = (b.piece(value, start / width), start % width);
    let pick = |at: usize| (at < length as usize).then(|| (register, (start as usize + at) as u8));
    gather_with(b, b.rules.register_bits(8 * length) / 8, pick)
}
