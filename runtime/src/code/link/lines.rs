//! `#line` directives, by which compilers, sanitizers and profilers name the Rust line.

use std::fmt::Write;

/// A directive for the next line, followed by a newline.
pub fn directive(file: &str, line: &str) -> String {
    format!("#line {line} {}\n", super::literals::string(file))
}

/// `text` without the directives, and parts of them, that say nothing new.
pub fn without_repeats(text: &str) -> String {
    let mut tidy = String::new();
    let (mut current_file, mut next_line) = ("", 0u32);
    for line in text.lines() {
        let directive = line.strip_prefix("#line ").and_then(|rest| rest.split_once(' '));
        let Some((Ok(number), file)) = directive.map(|(number, file)| (number.parse(), file))
        else {
            next_line += 1;
            // The preprocessor skips one side of an `#ifdef`, with its directives.
            if matches!(line.trim_start(), "#else" | "#endif") {
                current_file = "";
            }
            let _ = writeln!(tidy, "{line}");
            continue;
        };
        if file != current_file {
            let _ = writeln!(tidy, "{line}");
        } else if number != next_line {
            let _ = writeln!(tidy, "#line {number}");
        }
        (current_file, next_line) = (file, number);
    }
    tidy
}
