//! Brings the runtime's modules, such as `thread`, into the scope of each body that names them.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;

use crate::runtime_path;
use crate::syntax::{KERNEL_MODULES, allow_lints, runtime};

/// Imports the kernel's modules that `body` names, so that `thread` is not std's there.
pub fn imports(body: &impl quote::ToTokens) -> TokenStream {
    let (runtime, modules) = (runtime(), named_modules(body));
    if modules.is_empty() {
        return TokenStream::new();
    }
    quote!(#[allow(unused_imports)] use #runtime::{#(#modules),*};)
}

/// The body's own imports hide the file's, which rustc would then report as unused. This uses each
/// of those. It is harmless where there is none, for a `use` needs only one of its namespaces.
pub fn use_hidden_imports(body: &impl quote::ToTokens) -> TokenStream {
    let file = proc_macro::Span::call_site().local_file();
    let source = file.and_then(|file| std::fs::read_to_string(file).ok()).unwrap_or_default();
    // Only names that the file imports by name: one from two globs would be ambiguous.
    let start =
        runtime_path::dependency().map_or("use ".to_owned(), |name| format!("use {name}::"));
    let lists = source.split(&start).skip(1).filter_map(|rest| rest.split(';').next());
    let words: Vec<&str> =
        lists.flat_map(|list| list.split(|c: char| !c.is_alphanumeric())).collect();
    let hidden: Vec<_> = named_modules(body)
        .into_iter()
        .filter(|name| words.contains(&name.to_string().as_str()))
        .collect();
    if hidden.is_empty() {
        return TokenStream::new();
    }
    let allow_lints = allow_lints();
    quote!(#allow_lints mod __imports { use super::*; #(fn #hidden() {} use self::#hidden as _;)* })
}

fn named_modules(body: &impl quote::ToTokens) -> Vec<Ident> {
    let mut named = BTreeSet::new();
    find_modules(body.to_token_stream(), &mut named);
    named.iter().map(|module| format_ident!("{module}")).collect()
}

/// Works on tokens, to see into macro calls.
fn find_modules(tokens: TokenStream, named: &mut BTreeSet<&'static str>) {
    use proc_macro2::TokenTree::{Group, Ident, Punct};
    let tokens: Vec<_> = tokens.into_iter().collect();
    let is_separator = |at: usize| matches!(tokens.get(at..at + 2), Some([Punct(a), Punct(b)]) if a.as_char() == ':' && b.as_char() == ':');
    let mut imported = Vec::new();
    let mut in_import = false;
    for (at, token) in tokens.iter().enumerate() {
        match token {
            Group(group) if !in_import => find_modules(group.stream(), named),
            Ident(word) if word == "use" => in_import = true,
            Punct(mark) if mark.as_char() == ';' => in_import = false,
            Ident(word)
                if let Some(&module) = KERNEL_MODULES.iter().find(|module| word == module) =>
            {
                if is_separator(at + 1) && !at.checked_sub(2).is_some_and(is_separator) {
                    named.insert(module);
                } else if in_import && !is_separator(at + 1) {
                    imported.push(module);
                }
            }
            _ => {}
        }
    }
    // The body's own import of that name stands.
    named.retain(|module| !imported.contains(module));
}
