//! `#[device]` on a `macro_rules!`, which gets a copy of each rule to tell its expansion with. So it
//! is rustc that matches the arguments, and keeps the hygiene.

use proc_macro2::TokenTree;
use quote::quote;
use syn::ItemMacro;

use super::relay;
use crate::{Expansion, std_macros};

pub fn expand(mut definition: ItemMacro) -> Expansion {
    if let Some(name) = definition.ident.as_ref().filter(|name| std_macros::is_reserved(name)) {
        let message =
            format!("device code takes `{name}!` for std's macro: give yours another name");
        return Err(syn::Error::new_spanned(name, message));
    }
    let rules = &definition.mac.tokens;
    let group = |token| if let TokenTree::Group(group) = token { Some(group) } else { None };
    let groups: Vec<_> = rules.clone().into_iter().filter_map(group).collect();
    let (pairs, _) = groups.as_chunks();
    let copies = pairs.iter().map(|[matcher, expansion]| relay::arm(&matcher.stream(), expansion));
    let probe = relay::probe_arm();
    // The user's rules come last, for they might match anything.
    definition.mac.tokens = quote!(#probe #(#copies)* #rules);
    Ok(quote!(#[allow(unused_macro_rules)] #definition))
}
