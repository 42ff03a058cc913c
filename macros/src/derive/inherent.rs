//! The host-only methods that a type has in its crate's source files.
//!
//! `items::hiders` asks rustc for the methods that hide a trait's. It cannot ask about every type
//! of a generic `impl`, nor about a method that is private to another module, so these are added.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use syn::{Ident, ImplItem, ItemImpl, Signature, Type};

use super::source::{MARK, Source, files_that_may_implement};
use crate::syntax::{bare_type, last_ident, name};

/// The functions in the inherent `impl`s of `ty` that lack `#[device]`, as entries of the
/// runtime's `Known`.
pub fn host_methods(source: &Source, ty: &Ident) -> Vec<TokenStream> {
    let mut methods = Vec::new();
    for file in files_that_may_implement(&name(ty)).into_iter().chain([source.0.clone()]) {
        search(file, ty, true, &TokenStream::new(), &mut methods);
    }
    methods
}

/// `is_ours` says whether the name `ty` means the derive's type around this scope, and `cfgs` are the
/// attributes that it depends on.
fn search(
    scope: TokenStream,
    ty: &Ident,
    is_ours: bool,
    cfgs: &TokenStream,
    methods: &mut Vec<TokenStream>,
) {
    let tokens: Vec<_> = scope.into_iter().collect();
    let is_word =
        |token: &TokenTree, word: &str| matches!(token, TokenTree::Ident(ident) if ident == word);
    let is_type = |token: &TokenTree| matches!(token, TokenTree::Ident(ident) if ident == ty);
    let declares = |pair: &[TokenTree]| {
        (is_word(&pair[0], "struct") || is_word(&pair[0], "enum")) && is_type(&pair[1])
    };
    let is_ours =
        if tokens.windows(2).any(declares) { tokens.iter().any(is_marked) } else { is_ours };

    // Each piece ends an item, or is part of one.
    let ends_item = |token: &TokenTree| match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        TokenTree::Punct(mark) => mark.as_char() == ';',
        _ => false,
    };
    for piece in tokens.split_inclusive(ends_item) {
        let own_cfgs = leading_cfgs(piece);
        let cfgs = quote!(#cfgs #own_cfgs);
        if is_ours && piece.iter().any(is_type) && piece.iter().any(|token| is_word(token, "impl"))
        {
            let block = syn::parse2(piece.iter().cloned().collect());
            let entries = block.iter().flat_map(|block| host_functions(block, ty));
            methods.extend(entries.map(|entry| quote!(#cfgs #entry)));
        }
        let is_device_mod = || {
            syn::parse2::<syn::ItemMod>(piece.iter().cloned().collect())
                .is_ok_and(|module| is_device(&module.attrs))
        };
        if let Some(TokenTree::Group(group)) = piece.last()
            && !(piece.iter().any(|token| is_word(token, "mod")) && is_device_mod())
        {
            search(group.stream(), ty, is_ours, &cfgs, methods);
        }
    }
}

fn leading_cfgs(item: &[TokenTree]) -> TokenStream {
    let is_cfg = |pair: &&[TokenTree]| {
        matches!(&pair[1], TokenTree::Group(group)
            if matches!(group.stream().into_iter().next(), Some(TokenTree::Ident(name)) if name == "cfg"))
    };
    let is_attribute =
        |pair: &&[TokenTree]| matches!(&pair[0], TokenTree::Punct(mark) if mark.as_char() == '#');
    item.chunks_exact(2).take_while(is_attribute).filter(is_cfg).flatten().cloned().collect()
}

fn is_marked(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket && group.to_string().contains(MARK))
}

fn is_device(attributes: &[syn::Attribute]) -> bool {
    attributes.iter().any(|attribute| last_ident(attribute.path()) == "device")
}

fn host_functions(block: &ItemImpl, ty: &Ident) -> Vec<TokenStream> {
    let is_own =
        matches!(bare_type(&block.self_ty), Type::Path(path) if last_ident(&path.path) == ty);
    if !is_own || is_device(&block.attrs) || block.trait_.is_some() {
        return Vec::new();
    }
    let function = |item: &ImplItem| match item {
        ImplItem::Fn(function) => {
            let cfgs = function.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
            let entry = entry(&function.sig);
            Some(quote!(#(#cfgs)* #entry))
        }
        _ => None,
    };
    block.items.iter().filter_map(function).collect()
}

fn entry(signature: &Signature) -> TokenStream {
    let takes = match signature.receiver().map(|receiver| bare_type(&receiver.ty)) {
        None => quote!(Other),
        Some(Type::Reference(reference)) if reference.mutability.is_some() => quote!(Mutable),
        Some(Type::Reference(_)) => quote!(Shared),
        Some(_) => quote!(Value),
    };
    let name = name(&signature.ident);
    quote!((#name, __ws::hiders::Takes::#takes))
}
