//! `#[device]` on an `impl` of `Iterator`, `IntoIterator`, `Sum` and their kin.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Generics, ImplItem, ItemImpl, PathSegment};

use super::device::each_method;
use super::{bounds, hiders};
use crate::errors::Errors;
use crate::syntax::{allow_lints, name, private};

/// Each trait, with the methods that std's adaptors call and that a kernel's do too.
const TRANSLATED: [(&str, &str); 6] = [
    ("Iterator", "next nth"),
    ("DoubleEndedIterator", "next_back nth_back"),
    ("ExactSizeIterator", "len"),
    ("IntoIterator", "into_iter"),
    ("Sum", "sum"),
    ("Product", "product"),
];

/// The `impl`s of the device traits, if `block` is of one of these traits.
pub fn device_impls(
    block: &ItemImpl,
    written: &PathSegment,
    errors: &mut Errors,
) -> Option<TokenStream> {
    let (trait_name, translated) =
        TRANSLATED.into_iter().find(|(name, _)| written.ident == name)?;
    let (private, allow_lints, ty) = (private(), allow_lints(), &block.self_ty);
    let hiders = hiders::of_std_trait(block, written);
    let mut bounded = with_only(block, translated, errors);
    bounds::add_device_predicates(&mut bounded.generics);
    let generics = bounded.generics.clone();
    let (parameters, _, predicates) = generics.split_for_impl();
    let header =
        |name: TokenStream| quote!(#allow_lints impl #parameters #name for #ty #predicates);
    let device_trait = header(quote!(#private::ops::#written));

    let methods = each_method(&mut bounded, errors, |function, _, errors| {
        let (method, callee) = (&function.signature.ident, function.callee(errors));
        let attributes = function.attributes.iter().filter(|own| own.path().is_ident("cfg"));
        let (text, mut own): (_, Generics) = (name(method), function.signature.generics.clone());
        let iterators = Vec::from_iter(own.type_params().map(|parameter| parameter.ident.clone()));
        let clause = own.make_where_clause();
        clause.predicates.extend(
            iterators.iter().map(|it| -> syn::WherePredicate {
                syn::parse_quote!(#it: #private::ops::Iterator)
            }),
        );
        let clause = clause.clone();
        match trait_name {
            "Sum" | "Product" => {
                quote!(#(#attributes)* fn #method #own() -> #private::Callee #clause { #callee })
            }
            _ => quote!(#(#attributes)* (#text, #private::identity::<#private::Callee>(#callee)),),
        }
    });
    if let "Sum" | "Product" = trait_name {
        return Some(quote!(#device_trait { #(#methods)* }));
    }

    // In an `impl` of this, `Self::Item` means what it does in the user's.
    let (original, own_trait) = (&block.trait_.as_ref()?.1, header(quote!(__Own)));
    let own = quote!(<Self as __Own>::METHODS);
    let iterable = |source, methods| {
        quote! {
            const ITERABLE: &'static #private::iterable::Iterable =
                &#private::iterable::Iterable { source: #source, is_reference: false, methods: #methods, hiders: #hiders };
        }
    };
    let impls = match trait_name {
        "Iterator" => {
            let is_fused = quote!({ use #private::ops::Unfused as _; <#private::ops::Fusing<Self>>::IS_FUSED });
            let iterable =
                iterable(quote!(#private::iterable::Source::Own { is_fused: #is_fused }), own);
            let family = header(quote!(#private::Supports<#private::Iterating>));
            let predicates = predicates.iter().flat_map(|clause| &clause.predicates);
            quote! {
                #device_trait { #iterable }
                #family {}
                #allow_lints impl #parameters #private::ops::Bitwise for #ty
                where #(#predicates,)* for<'__any> Self: ::core::marker::Copy + #private::ops::Cloneable {}
            }
        }
        "IntoIterator" => {
            let result = quote!(<Self::IntoIter as #private::ops::Iterator>::ITERABLE);
            let iterable = iterable(
                quote!(#private::iterable::Source::Converted(#own.own[0].1, #result)),
                quote!(#result.methods),
            );
            quote!(#device_trait { #iterable })
        }
        _ => quote!(#device_trait { const METHODS: &'static #private::iterable::Methods = #own; }),
    };
    let list = quote!(#private::iterable::Methods);
    Some(quote! {
        #allow_lints
        const _: () = {
            trait __Own: #original { const METHODS: &'static #list; }
            #own_trait { const METHODS: &'static #list = &#list { own: &[#(#methods)*], parts: &[] }; }
            #impls
        };
    })
}

/// `block` with no methods but the `translated` ones. Overriding another would change what the host does.
fn with_only(block: &ItemImpl, translated: &str, errors: &mut Errors) -> ItemImpl {
    let mut block = block.clone();
    block.items.retain(|item| {
        let ImplItem::Fn(syn::ImplItemFn { sig: syn::Signature { ident, .. }, .. }) = item else {
            return true;
        };
        let is_translated = translated.split(' ').any(|known| ident == known);
        // A kernel asks `len` where std's adaptors would ask for the hint.
        if !is_translated && ident != "size_hint" {
            errors.at(
                ident,
                format!(
                    "a kernel's iterators cannot call your own `{ident}`: leave it to its default"
                ),
            );
        }
        is_translated
    });
    if translated == "len" && block.items.is_empty() {
        errors.at(
            &block.self_ty,
            "a kernel does not call `size_hint`: write `fn len(&self) -> usize` in this `impl` too",
        );
    }
    block
}
