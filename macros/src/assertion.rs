//! The message of an `assert!` that has only a condition. Tokens have lost the spacing that it shows.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Expr, Macro};

use crate::parse;

/// After these, as after an operator, comes an operand.
const KEYWORDS: [&str; 8] = ["as", "else", "if", "in", "let", "match", "mut", "unsafe"];

pub fn message(call: &Macro, condition: &Expr) -> String {
    let shown = || spaced(parse::shown(condition.clone()).into_token_stream());
    let text = as_written(call).unwrap_or_else(shown);
    format!("assertion failed: {text}")
}

/// The source text on one line, unless a macro has filled in parts of it.
fn as_written(call: &Macro) -> Option<String> {
    let text = call.delimiter.span().join().source_text().filter(|text| !text.contains('$'))?;
    let mut joined = String::new();
    for line in text.strip_prefix('(')?.strip_suffix(')')?.lines().map(str::trim) {
        let is_tight =
            joined.is_empty() || joined.ends_with(['(', '[']) || line.starts_with(['.', ')', ']']);
        joined.extend([if is_tight { "" } else { " " }, line]);
    }
    Some(joined.trim_end().trim_end_matches(',').to_owned())
}

/// An expression's tokens, spaced as rustc prints all but the rarest.
fn spaced(tokens: TokenStream) -> String {
    let (mut text, mut tokens) = (String::new(), tokens.into_iter().peekable());
    let (mut follows_operand, mut open_generics) = (false, 0);
    while let Some(token) = tokens.next() {
        let mut word = match &token {
            TokenTree::Group(group) => match (group.delimiter(), spaced(group.stream())) {
                (Delimiter::Parenthesis, inside) => format!("({inside})"),
                (Delimiter::Bracket, inside) => format!("[{inside}]"),
                (Delimiter::Brace, inside) => format!("{{ {inside} }}"),
                (Delimiter::None, inside) => inside,
            },
            other => other.to_string(),
        };
        let TokenTree::Punct(mut mark) = token else {
            if follows_operand && !word.starts_with(['(', '[']) {
                text.push(' ');
            }
            follows_operand = !KEYWORDS.contains(&word.as_str());
            text.extend([word.as_str(), if follows_operand { "" } else { " " }]);
            continue;
        };
        while mark.spacing() == Spacing::Joint
            && let Some(TokenTree::Punct(next)) =
                tokens.next_if(|it| matches!(it, TokenTree::Punct(_)))
        {
            word.push(next.as_char());
            mark = next;
        }
        let opens = word == "<" && (open_generics > 0 || !follows_operand);
        let closes = word == ">" && open_generics > 0;
        open_generics += i32::from(opens) - i32::from(closes);
        let (before, after) = match word.as_str() {
            "," | ";" | ":" => ("", " "),
            "." | ".." | "..=" | "::" | "!" | "?" => ("", ""),
            _ if opens || closes || !follows_operand => ("", ""),
            _ => (" ", " "),
        };
        text.extend([before, &word, after]);
        follows_operand = closes || word == "?";
    }
    text.trim_end().to_owned()
}
