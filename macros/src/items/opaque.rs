//! Results that are written as `impl Trait`. Their real type has no device traits, so a twin returns
//! one that stands for it (see the runtime's `lang::std::iter::opaque`).

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{GenericArgument, Generics, PathArguments, TraitBound, Type};

use super::bounds::{self, Bounds};
use crate::check::{Returns, as_list};
use crate::syntax::{bare_type, last_ident, private};

pub enum Opaque<'a> {
    Iterator { item: &'a Type, bounds: &'a Bounds },
    IntoIterator { item: &'a Type },
    Closure(&'a TraitBound),
}

impl<'a> Opaque<'a> {
    /// None if `ty` has no `impl Trait` in it.
    pub fn of(ty: &'a Type) -> Option<syn::Result<Self>> {
        let is_anonymous = |ty| bounds::unnamed_parts(ty, &Generics::default()).anonymous;
        let refuse = |message| Some(Err(syn::Error::new_spanned(ty, message)));
        let Type::ImplTrait(syn::TypeImplTrait { bounds, .. }) = bare_type(ty) else {
            let message = "a #[device] function can return `impl Trait` only as its whole result: \
                           return the parts from a function each";
            return refuse(message).filter(|_| is_anonymous(ty));
        };
        let item = bounds::arguments(bounds).find_map(|argument| match argument {
            GenericArgument::AssocType(given) if given.ident == "Item" => Some(&given.ty),
            _ => None,
        });
        Some(Ok(match (bounds::closure_bound(bounds), item) {
            (Some(bound), _) => Self::Closure(bound),
            _ if !bounds::iterates(bounds) => {
                return refuse(
                    "of `impl Trait`s, a #[device] function can return only an iterator or a closure: name the type",
                );
            }
            (_, Some(item)) if !is_anonymous(item) => {
                match bounds::has_trait(bounds, "IntoIterator") {
                    true => Self::IntoIterator { item },
                    false => Self::Iterator { item, bounds },
                }
            }
            _ => {
                return refuse(
                    "a #[device] function must name its items' type: `impl Iterator<Item = T>`",
                );
            }
        }))
    }

    /// The type that stands for it, and the runtime's `Tie` between the two.
    pub fn stand_in(&self) -> (TokenStream, TokenStream) {
        let private = private();
        let (name, item) = match self {
            Self::Iterator { item, .. } => (quote!(Returned), item),
            Self::IntoIterator { item } => (quote!(Deferred), item),
            Self::Closure(bound) => return (bounds::pointer_type(bound), quote!(())),
        };
        (quote!(#private::opaque::#name<#item>), quote!(#private::Yielding<#item>))
    }

    pub fn returns(&self) -> Returns {
        match self {
            Self::Iterator { item, bounds } => {
                let promised = [
                    ("DoubleEndedIterator", "Back"),
                    ("ExactSizeIterator", "Len"),
                    ("Clone", "Cloned"),
                ];
                let ways = promised.into_iter().filter(|(name, _)| bounds::has_trait(bounds, name));
                let ways =
                    ways.map(|(_, way)| format_ident!("{way}")).map(|way| quote!(__ws::fill::#way));
                Returns::Items { item: quote!(#item), ways: Some(as_list(ways)) }
            }
            Self::IntoIterator { item } => Returns::Items { item: quote!(#item), ways: None },
            Self::Closure(bound) => Returns::Closure {
                pointer: bounds::pointer_type(bound),
                arity: match bound.path.segments.last().map(|last| &last.arguments) {
                    Some(PathArguments::Parenthesized(list)) => list.inputs.len(),
                    _ => 0,
                },
                is_once: last_ident(&bound.path) == "FnOnce",
            },
        }
    }
}
