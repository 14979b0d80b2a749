//! Gives back the type that a dump leaves off each entry of the constant pool.

use mir_syntax::ast::FloatType;

use super::Notes;
use super::header::scalar;

/// From `1.000000e+00, align=4`.
pub(super) fn row(number: u32, printed: &str, notes: &mut Notes) -> String {
    let (value, alignment) = printed.rsplit_once(", align=").unwrap_or((printed, ""));
    let bytes = alignment.parse().unwrap_or(8);
    notes.insert("The dump does not give the types of constants, so they are told from their values and alignments.");
    let constant = type_of(value, bytes).map(|ty| format!("{ty} {value}")).unwrap_or_else(|| {
        notes.insert("Constants that cannot be read back are zero.");
        format!("i{} 0", 8 * u64::from(bytes))
    });
    format!("- {{ id: {number}, value: {}, alignment: {bytes} }}", scalar(&constant))
}

/// `bytes` is the alignment, which is the size of most constants.
fn type_of(value: &str, bytes: u32) -> Option<String> {
    let element = |list: &'_ str| list.split(' ').next().filter(|ty| bits(ty).is_some()).map(str::to_owned);
    let is_float = value.contains('.') || value.starts_with("0x");
    if let Some(inner) = value.strip_prefix("splat (") {
        let ty = element(inner)?;
        Some(format!("<{} x {ty}>", (8 * u64::from(bytes) / bits(&ty)?).max(2)))
    } else if let Some(list) = value.strip_prefix(['<', '[']).filter(|list| !list.contains(['(', '<', '['])) {
        Some(format!("{}{} x {}{}", &value[..1], list.split(',').count(), element(list)?, list.chars().last()?))
    } else if value == "zeroinitializer" {
        Some(format!("<{bytes} x i8>"))
    } else if value.starts_with('@') {
        Some("ptr".into())
    } else if value.contains([' ', '(']) || !value.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        None
    } else if is_float {
        let by_size = if bytes == 4 { FloatType::Float } else { FloatType::Double };
        Some(FloatType::of_literal(value).unwrap_or(by_size).name().into())
    } else {
        Some(format!("i{}", 8 * u64::from(bytes)))
    }
}

fn bits(ty: &str) -> Option<u64> {
    match ty {
        "half" | "bfloat" => Some(16),
        "float" => Some(32),
        "double" | "ptr" => Some(64),
        _ => ty.strip_prefix('i')?.parse().ok().filter(|&bits| bits > 0),
    }
}
