//! Tidies generated Rust, for whoever has to read a failure.

/// `expr` without the parentheses around it, for where it cannot be misread.
pub fn bare(expr: &str) -> &str {
    let Some(inner) = expr.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) else {
        return expr;
    };
    let mut depth = 0;
    for character in inner.chars() {
        match (character, depth) {
            (')' | ',', 0) => return expr,
            ('(' | '[' | '{', _) => depth += 1,
            (')' | ']' | '}', _) => depth -= 1,
            _ => {}
        }
    }
    if inner.is_empty() { expr } else { inner }
}

pub fn indent(source: &str) -> String {
    let (mut depth, mut text) = (0, String::new());
    for line in source.lines().map(str::trim) {
        text += &format!("{}{line}\n", "    ".repeat(depth - usize::from(line.starts_with('}'))));
        depth = depth + line.matches('{').count() - line.matches('}').count();
    }
    text
}
