//! The names of an architecture, and `.riscv.attributes` (RISC-V ELF psABI, "Attributes").

use target::{FeatureSet, Support};

use crate::features::{E, FEATURES, I};
use crate::subtarget::Platform;

const TAG_FILE: u8 = 1;
const TAG_STACK_ALIGN: u8 = 4;
const TAG_ARCH: u8 = 5;

/// The order of the extensions of one letter, and of the second letters of those that start with `z`.
const ORDER: &str = "iemafdqlcbkjtpvnh";

/// The extensions that are not at version 1.0.
const VERSIONS: [(&str, &str); 13] = [
    ("2p1", "i a"),
    ("2p0", "e m c zicntr zicsr zifencei zihintpause zihpm"),
    ("2p2", "f d q xwchc"),
    ("5p0", "xandesbfhcvt xandesperf xandesvpackfph"),
    ("0p1", "zibi xqciio xrivosvisni xrivosvizip xsfmclic xsfsclic"),
    ("0p2", "xqcibi xqcicm xqcics xqcilb xqcili xqcilia xqcisim xqcisls"),
    ("0p3", "svukte xqccmp xqciac xqcicli xqcilo xqcisync"),
    ("0p4", "xqcicsr"),
    ("0p6", "smpmpmt xqcilsm"),
    ("0p7", "xqcia"),
    ("0p8", "xqcibm"),
    ("0p10", "xqciint"),
    ("0p13", "xqci"),
];

/// What GNU `as` 2.40 knows. It refuses an architecture that has any other extension.
const KNOWN_TO_AS: &str = "i e m a f d q c h zicbom zicbop zicboz zicsr zifencei zihintpause zmmul \
    zawrs zfh zfhmin zfinx zdinx zhinx zhinxmin zba zbb zbc zbkb zbkc zbkx zbs zk zkn zknd zkne \
    zknh zkr zks zksed zksh zkt ztso smaia smepmp smstateen ssaia sscofpmf ssstateen sstc svinval \
    svnapot svpbmt xtheadba xtheadbb xtheadbs xtheadcmo xtheadcondmov xtheadfmemidx xtheadmac \
    xtheadmemidx xtheadmempair xtheadsync";

fn has_word(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|word| word == name)
}

/// The base and the extensions among `features`, in their canonical order.
fn extensions(mut features: FeatureSet) -> Vec<&'static str> {
    let is_embedded = features.has(E);
    FEATURES.toggle(&mut features, I, !is_embedded);
    let features = features.iter().filter(|&it| FEATURES.support(it) != Support::Tuning);
    let names = features.map(|it| FEATURES.name(it).trim_start_matches("experimental-"));
    let mut names: Vec<_> =
        names.filter(|name| name.len() == 1 || name.starts_with(['z', 's', 'x'])).collect();
    names.sort_unstable_by_key(|&name| match name.split_at(1) {
        (letter, "") => (0, ORDER.find(letter), name),
        ("z", rest) => (1, ORDER.find(&rest[..1]), name),
        _ => (2, None, name),
    });
    names
}

/// Those that GNU `as` is told of. LLVM's assembler always takes the instructions of `zicsr` and
/// `zifencei`, so programs count on that.
pub fn for_assembler(mut features: FeatureSet) -> Vec<&'static str> {
    for always in ["zicsr", "zifencei"] {
        FEATURES.toggle(&mut features, FEATURES.feature(always), true);
    }
    extensions(features).into_iter().filter(|name| has_word(KNOWN_TO_AS, name)).collect()
}

/// Such as `rv64i2p1_m2p0_zba1p0`.
pub fn architecture(platform: &Platform, extensions: &[&str]) -> String {
    let versioned = extensions.iter().map(|&name| {
        let listed = VERSIONS.iter().find(|row| has_word(row.1, name)).map(|row| row.0);
        format!("{name}{}", listed.unwrap_or("1p0"))
    });
    format!("rv{}{}", platform.word.bits(), versioned.collect::<Vec<_>>().join("_"))
}

pub fn section(platform: &Platform) -> Vec<u8> {
    let architecture = architecture(platform, &extensions(platform.features));
    let align = platform.stack_align().bytes() as u8;
    let tags = [&[TAG_STACK_ALIGN, align, TAG_ARCH], architecture.as_bytes(), b"\0"].concat();
    let length = |header: usize, body: &[u8]| ((header + body.len()) as u32).to_le_bytes();
    let vendor = [&b"riscv\0"[..], &[TAG_FILE], &length(5, &tags), &tags].concat();
    [&b"A"[..], &length(4, &vendor), &vendor].concat()
}
