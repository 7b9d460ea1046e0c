//! The bar chart in the manual.

const ROW: usize = 26;
const LEFT: f64 = 80.0;
const LONGEST_BAR: f64 = 420.0;

/// A bar for each name and multiple.
pub fn draw(title: &str, bars: &[(&str, f64)]) -> String {
    let scale = LONGEST_BAR / bars.iter().map(|bar| bar.1).fold(1.0, f64::max);
    let height = (bars.len() + 2) * ROW;
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="570" height="{height}" font-family="sans-serif" font-size="14">
<rect width="100%" height="100%" fill="#fff"/>
<text x="10" y="22" font-weight="bold">{title}</text>
"##
    );
    for (row, (name, multiple)) in bars.iter().enumerate() {
        let (top, width) = ((row + 1) * ROW + 12, multiple * scale);
        let (baseline, end) = (top + 14, LEFT + width + 6.0);
        svg += &format!(
            r##"<text x="10" y="{baseline}">{name}</text><rect x="{LEFT}" y="{top}" width="{width:.0}" height="18" fill="#2b6cb0"/><text x="{end:.0}" y="{baseline}">{multiple:.1}×</text>
"##
        );
    }
    svg + "</svg>\n"
}
