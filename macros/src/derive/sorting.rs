//! How a type sorts: as a `SortKey`, by the bits of its derived `Ord`, or by comparing.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Type, parse_quote};

use super::source::{Source, files_that_may_implement, may_implement};
use super::{Definition, Repr, Siblings, Variant};
use crate::syntax::{name, runtime};

impl Definition<'_> {
    pub(super) fn sorting(&self, repr: &Repr, siblings: &Siblings, source: &Source) -> TokenStream {
        let (ty, derives_ord) = (&self.input.ident, siblings.condition("Ord"));
        let is_key = match self.generics.params.is_empty() {
            true => quote!({ use __ws::Unprobed as _; <__ws::SortProbe<#ty>>::IS_SORT_KEY }),
            false if self.seems_only_ord(derives_ord.is_some(), source) => quote!(false),
            false => return self.path(&quote!(true), None),
        };
        let compared = self.path(&is_key, None);
        let has_bits =
            self.may_be_data(repr) && (self.is_enum || self.field_types().next().is_some());
        let Some(condition) = derives_ord.filter(|_| has_bits) else { return compared };
        let fields = nested(self.field_types().map(ToTokens::to_token_stream).collect());
        let (derived, key) = (self.path(&is_key, Some(fields)), self.normalised_key());
        quote!(#[cfg(not(#condition))] #compared #[cfg(#condition)] #derived #[cfg(#condition)] __ws::if_sorting! { #key })
    }

    /// A constant cannot ask whether a generic type is a `SortKey`, so its `impl`s are looked for in the
    /// source. If the one of `SortKey` is missed there, it is an error and the order does not change.
    fn seems_only_ord(&self, derives_ord: bool, source: &Source) -> bool {
        let ty = name(&self.input.ident);
        let is_found = |of: &str, in_files_with: &str| {
            let files = files_that_may_implement(in_files_with).into_iter();
            files.chain([source.0.clone()]).any(|file| may_implement(file, Some(of), &ty))
        };
        (derives_ord || is_found("Ord", &ty)) && !is_found("SortKey", "SortKey")
    }

    /// With `fields`, the type derives `Ord` from them. They may be private, so only a bound names them.
    fn path(&self, is_key: &TokenStream, fields: Option<TokenStream>) -> TokenStream {
        let (mut generics, mut bits) = (self.generics.clone(), quote!(__ws::SortPath<false>));
        if let Some(fields) = fields {
            bits = quote!(__Bits);
            generics.params.push(parse_quote!(#bits: __ws::SortJoin));
            let bound = parse_quote!(for<'__any> #fields: __ws::HasPath<OrdHasBits = #bits>);
            generics.make_where_clause().predicates.push(bound);
        }
        let ((parameters, _, predicates), (_, arguments, _), ty) =
            (generics.split_for_impl(), self.generics.split_for_impl(), &self.input.ident);
        let choice = quote!(<__ws::SortPath<#is_key> as __ws::SortChoice<#bits>>);
        quote! {
            impl #parameters __ws::HasPath for #ty #arguments #predicates {
                type SortPath = #choice::SortPath;
                type OrdHasBits = #choice::OrdHasBits;
            }
        }
    }

    /// The bits of a derived `Ord`: those of the variant, and then of each field in turn.
    fn normalised_key(&self) -> TokenStream {
        let types = |variant: &Variant<'_>| {
            nested(variant.fields.iter().map(|(_, ty)| quote!(#ty)).collect())
        };
        let values = |variant: &Variant<'_>| {
            let (pattern, names) = variant.pattern("own");
            (pattern, nested(names.iter().map(|name| quote!(#name)).collect()))
        };
        let (key_type, key) = if self.is_enum {
            let (mut list_type, mut list) = (quote!(()), quote!(()));
            for variant in self.variants.iter().filter(|variant| !variant.fields.is_empty()) {
                let (ty, (pattern, fields)) = (types(variant), values(variant));
                let option = quote!(::core::option::Option);
                list_type = quote!((#option<#ty>, #list_type));
                list = quote!((match { self } { #pattern => #option::Some(#fields), _ => #option::None }, #list));
            }
            let ranks = self.variants.iter().enumerate().map(|(number, Variant { path, .. })| {
                quote!(#path { .. } => const { __ws::rank_of(<Self as __ws::DeviceType>::TYPE, #number) },)
            });
            let bits = self.variants.len().next_power_of_two().ilog2();
            let key_type = quote!(__ws::VariantKey::<#list_type, #bits>);
            let key = quote!(#key_type { rank: match self { #(#ranks)* }, fields: #list });
            (key_type, key)
        } else {
            let (pattern, fields) = values(&self.variants[0]);
            (types(&self.variants[0]), quote!({ let #pattern = self; #fields }))
        };
        let (own, key_type): (Type, Type) = (parse_quote!(Self), parse_quote!(#key_type));
        let is_derived = quote!(__ws::DeviceData + __ws::HasPath<SortPath = __ws::DerivedPath>);
        let normalised = quote!(__ws::NormalisedKey);
        let header =
            self.header(&normalised, [(&own, is_derived), (&key_type, normalised.clone())]);
        let runtime = runtime();
        quote! {
            #[#runtime::device]
            #header {
                const WIDTH: u32 = <#key_type as #normalised>::WIDTH;

                fn word(self, low: i32) -> u64 {
                    <#key_type as #normalised>::word(#key, low)
                }
            }
        }
    }
}

/// The parts as a tuple, or as tuples of tuples if std has none so long. Nothing is a key of no bits.
fn nested(mut parts: Vec<TokenStream>) -> TokenStream {
    const LONGEST: usize = 12;
    if parts.is_empty() {
        return quote!([u8; 0]);
    }
    while parts.len() > LONGEST {
        parts = parts.chunks(LONGEST).map(|chunk| quote!((#(#chunk,)*))).collect();
    }
    quote!((#(#parts,)*))
}
