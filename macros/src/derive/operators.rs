//! The table in which generic host code finds a type's device traits.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Ident, parse_quote};

use super::source::{Source, files_that_may_implement, may_implement};
use super::{Definition, Repr};
use crate::items::late;
use crate::syntax::name;

impl Definition<'_> {
    /// The items that the type's `Nominal` needs, and that type.
    pub(super) fn nominal(&self) -> (TokenStream, TokenStream) {
        let generics = &self.input.generics;
        let types = Vec::from_iter(generics.type_params().map(|parameter| &parameter.ident));
        if types.is_empty() {
            return (TokenStream::new(), quote!(Self));
        }
        let (names, kinds): (Vec<_>, Vec<_>) =
            generics.const_params().map(|parameter| (&parameter.ident, &parameter.ty)).unzip();
        (
            quote!(pub struct __Definition<#(const #names: #kinds),*>;),
            quote!((__Definition<#(#names),*>, #(*const <#types as __ws::Pointee>::NominalTarget),*)),
        )
    }

    /// Asking about each number takes rustc 40 ms, and finds nothing more where all is derived.
    fn may_have_impl(&self, source: &Source) -> bool {
        let ty = name(&self.input.ident);
        let mut files = files_that_may_implement(&ty).into_iter().chain([source.0.clone()]);
        source.0.is_empty() || files.any(|file| may_implement(file, None, &ty))
    }

    /// The type's `Table`, and its `impl`.
    pub(super) fn table(&self, repr: &Repr, source: &Source) -> (TokenStream, TokenStream) {
        if !self.may_be_data(repr) {
            return (quote!(__ws::probe::Unoperated), TokenStream::new());
        }
        let (generics, ty) = (&self.input.generics, &self.input.ident);
        let is_replaced = |name: &Ident| late::is_replaceable(name, generics);
        let arguments = late::arguments(generics, |name| match is_replaced(name) {
            true => quote!(__ws::probe::Assumed<#name>),
            false => quote!(#name),
        });
        let asked = match Vec::from_iter(generics.type_params().map(|own| &own.ident))[..] {
            [only]
                if late::takes_numbers(only, generics)
                    && (!is_replaced(only) || self.may_have_impl(source)) =>
            {
                let is_it = |own: &syn::GenericParam| matches!(own, syn::GenericParam::Type(_));
                let (before, from) =
                    arguments.split_at(generics.params.iter().position(is_it).unwrap_or(0));
                let (otherwise, after) = (&from[0], &from[1..]);
                quote!([#ty<#(#before,)*] #only or #otherwise, [#(, #after)*>])
            }
            _ => quote!(#ty<#(#arguments),*>),
        };
        let header =
            self.header(&quote!(__ws::probe::Operated), [(&parse_quote!(Self), quote!('static))]);
        let operators = quote!(
            const OPERATORS: &'static __ws::probe::Operators = __ws::operators_of!(#asked);
        );
        (quote!(Self), quote!(#header { #operators }))
    }
}
