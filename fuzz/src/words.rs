//! Changes to IR text that often leave it valid, which random bytes almost never do.

use fastrand::Rng;

/// Words that can stand for each other.
const KINDS: &[&str] = &[
    "i1 i2 i7 i8 i16 i24 i31 i32 i33 i48 i64 i65 i96 i128 i129 i256 i1000 ptr",
    "half bfloat float double fp128 x86_fp80",
    "0 1 2 3 4 5 7 8 9 16 17 31 32 33 63 64 65 127 128 255 256 4095 4096 65535 65536 1048576 -1 -2 \
     -128 -32769 2147483647 2147483648 -2147483648 4294967295 4294967296 9223372036854775807 \
     -9223372036854775808",
    "undef poison zeroinitializer null true false",
    "add sub mul udiv sdiv urem srem and or xor shl lshr ashr",
    "fadd fsub fmul fdiv frem",
    "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat",
    "trunc zext sext bitcast fptosi fptoui sitofp uitofp fpext fptrunc ptrtoint inttoptr",
    "eq ne ult ule ugt uge slt sle sgt sge",
    "oeq one olt ole ogt oge ord uno ueq une",
    "unordered monotonic acquire release acq_rel seq_cst",
    "smin smax umin umax scmp ucmp sadd uadd ssub usub smul umul sshl ushl",
    "ctlz cttz abs ctpop bswap bitreverse fshl fshr",
    "private internal weak weak_odr linkonce linkonce_odr common external extern_weak hidden \
     protected dso_local thread_local available_externally",
    "zeroext signext inreg noundef returned nest swiftself swifterror swiftasync",
    "ccc fastcc coldcc tailcc swiftcc swifttailcc preserve_mostcc preserve_allcc",
    "tail musttail notail",
    "nounwind noinline optnone naked sspreq sspstrong uwtable returns_twice noreturn minsize",
];

/// What any scalar type can become.
const SHAPES: &[&str] = &[
    "<1 x T>",
    "<2 x T>",
    "<3 x T>",
    "<4 x T>",
    "<8 x T>",
    "<16 x T>",
    "<33 x T>",
    "[0 x T]",
    "[3 x T]",
    "{T, T}",
    "<{i8, T}>",
    "{}",
];

fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_-%@".contains(letter)
}

/// Replaces a word with one of its kind: once, throughout its line, or everywhere.
pub fn replace(text: &str, rng: &mut Rng) -> Option<String> {
    let mut pieces: Vec<_> = text.split_inclusive(|letter| !is_word(letter)).collect();
    let word_of = |piece| str::trim_end_matches(piece, |letter| !is_word(letter));
    let (at, new) = (0..50).find_map(|_| {
        let at = rng.choice(0..pieces.len())?;
        Some((at, alternative(word_of(pieces[at]), &pieces, rng)?))
    })?;
    let old = word_of(pieces[at]);
    let ends_line = |piece: &&str| piece.ends_with('\n');
    let reach = match rng.u8(..3) {
        0 => at..at + 1,
        1 => {
            let start = pieces[..at].iter().rposition(ends_line).map_or(0, |end| end + 1);
            start..pieces[at..].iter().position(ends_line).map_or(pieces.len(), |end| at + end + 1)
        }
        _ => 0..pieces.len(),
    };
    let changed = pieces[reach.clone()].iter().map(|&piece| match word_of(piece) == old {
        true => format!("{new}{}", &piece[old.len()..]),
        false => piece.to_owned(),
    });
    let changed: String = changed.collect();
    pieces.splice(reach, [&*changed]);
    Some(pieces.concat())
}

fn alternative(word: &str, pieces: &[&str], rng: &mut Rng) -> Option<String> {
    let any = |kind: &'static str, rng: &mut Rng| rng.choice(Vec::from_iter(kind.split(' ')));
    if let Some(sigil) = word.chars().next().filter(|letter| "%@".contains(*letter)) {
        let other = pieces[rng.usize(..pieces.len())..].iter().find(|it| it.starts_with(sigil))?;
        let name = other.trim_end_matches(|letter| !is_word(letter));
        return Some(if rng.bool() { name } else { any(KINDS[rng.usize(2..4)], rng)? }.to_owned());
    }
    let has_word = |&kind: &usize| KINDS[kind].split(' ').any(|known| known == word);
    let kind = match rng.choice(Vec::from_iter((0..KINDS.len()).filter(has_word))) {
        Some(0 | 1) if rng.u8(..3) == 0 => {
            return Some(rng.choice(SHAPES)?.replace('T', any(KINDS[rng.usize(..2)], rng)?));
        }
        Some(kind) => kind,
        None => word.parse::<i128>().ok().map(|_| 2)?,
    };
    any(KINDS[kind], rng).map(str::to_owned)
}
