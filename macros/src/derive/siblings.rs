//! Finds out what else a type derives.
//!
//! A derived `PartialEq` can be given a device version and a hand-written one must not be, but rustc
//! removes a `#[derive]` before calling its macros and no trait tells the two apart. So the attribute
//! is read back from the source file. Where that fails no trait is found, and using one in a kernel
//! is a compile error.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, Path, Token};

use crate::syntax::last_ident;

/// Put into the source text in front of this derive, to find it again among the tokens.
const MARK: &str = "__warpsmith_is_here";

/// The names of std's derives on the item. `visible` are the attributes that rustc has left on it.
pub fn derives(visible: &[Attribute]) -> Vec<String> {
    let written = attributes_in_source().unwrap_or_default();
    let paths = visible.iter().chain(&written).flat_map(derived_paths);
    let is_std = |path: &Path| {
        path.segments.len() == 1
            || ["core", "std"].iter().any(|root| path.segments[0].ident == root)
    };
    paths.filter(is_std).map(|path| last_ident(&path).to_string()).collect()
}

fn derived_paths(attribute: &Attribute) -> Vec<Path> {
    let list = attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated);
    list.ok().filter(|_| attribute.path().is_ident("derive")).into_iter().flatten().collect()
}

fn attributes_in_source() -> Option<Vec<Attribute>> {
    let span = proc_macro::Span::call_site();
    let source = std::fs::read_to_string(span.local_file()?).ok()?;
    let source = source.trim_start_matches('\u{feff}');
    let line: usize =
        source.split_inclusive('\n').take(span.line().checked_sub(1)?).map(str::len).sum();
    let (column, _) = source[line..].char_indices().nth(span.column().checked_sub(1)?)?;
    let (before, after) = source.split_at(line + column);
    // The file may not be what was compiled, as for a doc test.
    let own_text = span.source_text()?;
    if !after.starts_with(&own_text) || before.rsplit('\n').next()?.trim_start().starts_with("//") {
        return None;
    }
    let tokens = format!("{before}{MARK}, {after}").parse().ok()?;
    Attribute::parse_outer.parse2(marked_run(tokens)?).ok()
}

/// The run of outer attributes of which one holds the mark.
fn marked_run(tokens: TokenStream) -> Option<TokenStream> {
    let (mut run, mut is_marked) = (TokenStream::new(), false);
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let is_brackets = |next: &TokenTree| matches!(next, TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket);
        match &token {
            TokenTree::Punct(pound)
                if pound.as_char() == '#'
                    && let Some(brackets) = tokens.next_if(is_brackets) =>
            {
                is_marked |= brackets.to_string().contains(MARK);
                run.extend([token, brackets]);
            }
            _ if is_marked => break,
            TokenTree::Group(group) if let Some(found) = marked_run(group.stream()) => {
                return Some(found);
            }
            _ => run = TokenStream::new(),
        }
    }
    is_marked.then_some(run)
}
