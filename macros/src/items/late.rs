//! The type parameters that a stand-in can take the place of, so that std's bounds are enough on the host.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    GenericArgument, GenericParam, Generics, Ident, PathArguments, TraitBound, TypeParamBound,
    WherePredicate,
};

use super::bounds::{Bounds, bounds_of, closure_bound, device_traits, has_trait, is_named};
use crate::std_traits::{device_trait_for_bound, method_of_operator};
use crate::syntax::{last_ident, private};

/// A stand-in has these if its type does.
const PASSED_ON: [&str; 9] =
    ["AnyBits", "Copy", "Debug", "DeviceData", "DeviceType", "Display", "Send", "Sized", "Sync"];

/// The field of the runtime's `Operators` for a trait.
fn field_for(name: &Ident) -> Option<String> {
    match &*device_trait_for_bound(name)?.to_string() {
        "PartialEq" => Some("partial_eq".into()),
        "PartialOrd" => Some("partial_ord".into()),
        name @ ("Clone" | "Default" | "Ord") => Some(name.to_lowercase()),
        name => method_of_operator(name),
    }
}

/// Whether a stand-in for `parameter` meets `bound`: an operator must have it on both sides, and give it.
fn is_met(bound: &TraitBound, parameter: &Ident) -> bool {
    let Some(last) = bound.path.segments.last() else { return false };
    let arguments = match &last.arguments {
        PathArguments::None => Vec::new(),
        PathArguments::AngleBracketed(list) => Vec::from_iter(&list.args),
        PathArguments::Parenthesized(_) => return false,
    };
    let is_itself = |argument: &&GenericArgument| match argument {
        GenericArgument::Type(ty) | GenericArgument::AssocType(syn::AssocType { ty, .. }) => {
            is_named(ty, parameter)
        }
        _ => false,
    };
    let has_output =
        method_of_operator(&last.ident.to_string()).is_some_and(|name| !name.ends_with("_assign"));
    let names_output =
        arguments.iter().any(|argument| matches!(argument, GenericArgument::AssocType(_)));
    (PASSED_ON.iter().any(|name| last.ident == name) || field_for(&last.ident).is_some())
        && arguments.iter().all(is_itself)
        && has_output == names_output
        && matches!(bound.modifier, syn::TraitBoundModifier::None)
}

fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == *name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}

/// A function nested in this one could not.
pub fn mentions_self(function: &syn::ItemFn) -> bool {
    mentions(function.to_token_stream(), &Ident::new("Self", function.sig.ident.span()))
}

/// Whether `generics` still hold with a stand-in for `parameter`.
pub fn is_replaceable(parameter: &Ident, generics: &Generics) -> bool {
    let is_free = |bounds: &Bounds| {
        closure_bound(bounds).is_some() || !mentions(bounds.to_token_stream(), parameter)
    };
    let mut others = generics.type_params().filter(|other| other.ident != *parameter);
    let mut clause = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    bounds_of(parameter, generics).iter().all(|bound| match bound {
        TypeParamBound::Trait(bound) => is_met(bound, parameter),
        other => matches!(other, TypeParamBound::Lifetime(_)),
    }) && others.all(|other| is_free(&other.bounds))
        && clause.all(|predicate| match predicate {
            WherePredicate::Type(predicate) => {
                is_named(&predicate.bounded_ty, parameter)
                    || is_free(&predicate.bounds)
                        && !mentions(predicate.bounded_ty.to_token_stream(), parameter)
            }
            _ => true,
        })
}

/// Whether every number meets the bounds on `parameter`.
pub fn takes_numbers(parameter: &Ident, generics: &Generics) -> bool {
    const OF_SOME: &str = "Eq Ord Neg Not BitAnd BitOr BitXor Shl Shr";
    let bounds = bounds_of(parameter, generics);
    let has = |name: &str| has_trait(&bounds, name) || has_trait(&bounds, &format!("{name}Assign"));
    let is_num = bounds.len() == 1 && has("Num") && generics.where_clause.is_none();
    is_num || is_replaceable(parameter, generics) && !OF_SOME.split(' ').any(has)
}

/// The arguments for `generics` but their lifetimes, with `replace`'s choice for each type parameter.
pub fn arguments(generics: &Generics, replace: impl Fn(&Ident) -> TokenStream) -> Vec<TokenStream> {
    let argument = |parameter: &GenericParam| match parameter {
        GenericParam::Type(parameter) => Some(replace(&parameter.ident)),
        GenericParam::Const(parameter) => Some(parameter.ident.to_token_stream()),
        GenericParam::Lifetime(_) => None,
    };
    generics.params.iter().filter_map(argument).collect()
}

/// The parameters of a kernel for which the host needs no bound that the kernel's author has not written.
pub fn parameters(generics: &Generics) -> Vec<Ident> {
    let has_any = |name: &Ident, traits: &str| {
        traits.split(' ').any(|wanted| has_trait(&bounds_of(name, generics), wanted))
    };
    let names = Vec::from_iter(generics.type_params().map(|parameter| &parameter.ident));
    // A type that holds a stand-in can be shown to be data only if its other parameters are.
    let is_settled = |name: &&Ident| {
        has_any(name, "DeviceData AnyBits Zeroable Num Int Float SortKey Sortable Fn")
    };
    let is_late = |name: &&Ident| {
        !device_traits(&bounds_of(name, generics)).is_empty() && is_replaceable(name, generics)
    };
    match names.iter().all(is_settled) {
        true => names.into_iter().filter(is_late).cloned().collect(),
        false => Vec::new(),
    }
}

/// Refuses a type that has one of the bounds on `parameter` only on the host.
pub fn check(parameter: &Ident, generics: &Generics) -> TokenStream {
    let private = private();
    let check = |bound: &TypeParamBound| {
        let TypeParamBound::Trait(TraitBound { path, .. }) = bound else { return None };
        let field = Ident::new(&field_for(last_ident(path))?, path.span());
        let message = format!(
            "this `{parameter}` has `{}` only on the host: derive it beside `DeviceType`, or put \
             `#[device]` on its `impl`, and give the type itself the bounds of that `impl`",
            last_ident(path)
        );
        let table = quote!(<<#parameter as #private::DeviceType>::Table as #private::probe::Operated>::OPERATORS);
        Some(
            quote_spanned!(path.span()=> const { ::core::assert!(!#table.#field.is_empty(), #message) };),
        )
    };
    bounds_of(parameter, generics).iter().filter_map(check).collect()
}
