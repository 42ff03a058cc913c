//! The bounds that a generic function needs on the device, beyond those that its author wrote.

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{
    Constraint, GenericArgument, Generics, Ident, PathArguments, Token, TraitBound, Type,
    TypeParam, TypeParamBound, WherePredicate, parse_quote,
};

use crate::std_traits;
use crate::syntax::{bare_type, last_ident, private};

pub type Bounds = Punctuated<TypeParamBound, Token![+]>;

fn traits(bounds: &Bounds) -> impl Iterator<Item = &TraitBound> {
    bounds.iter().filter_map(|bound| {
        if let TypeParamBound::Trait(bound) = bound { Some(bound) } else { None }
    })
}

/// The bound like `Fn(A) -> R` among `bounds`.
pub fn closure_bound(bounds: &Bounds) -> Option<&TraitBound> {
    traits(bounds).find(|bound| {
        matches!(
            bound.path.segments.last().map(|last| &last.arguments),
            Some(PathArguments::Parenthesized(_))
        )
    })
}

/// `fn(A) -> R` for `Fn(A) -> R`.
pub fn pointer_type(bound: &TraitBound) -> TokenStream {
    let Some(PathArguments::Parenthesized(arguments)) =
        bound.path.segments.last().map(|last| &last.arguments)
    else {
        unreachable!("a closure's bound has parentheses");
    };
    let lifetimes = &bound.lifetimes;
    quote!(#lifetimes fn #arguments)
}

/// All the bounds on a type parameter, wherever they are written.
pub fn bounds_of(parameter: &Ident, generics: &Generics) -> Bounds {
    let inline = generics
        .type_params()
        .filter(|declared| declared.ident == *parameter)
        .map(|declared| &declared.bounds);
    let in_clause = generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(
        |predicate| match predicate {
            WherePredicate::Type(predicate) if is_named(&predicate.bounded_ty, parameter) => {
                Some(&predicate.bounds)
            }
            _ => None,
        },
    );
    inline.chain(in_clause).flatten().cloned().collect()
}

pub fn is_named(ty: &Type, name: &Ident) -> bool {
    matches!(bare_type(ty), Type::Path(path) if path.qself.is_none() && path.path.is_ident(name))
}

/// Whether a type with `bounds` is iterated over.
pub fn iterates(bounds: &Bounds) -> bool {
    traits(bounds).any(|bound| std_traits::iterates(last_ident(&bound.path)))
}

/// Whether only C++ may know a type with `bounds`.
pub fn is_opaque(bounds: &Bounds) -> bool {
    closure_bound(bounds).is_some() || iterates(bounds)
}

pub fn has_trait(bounds: &Bounds, name: &str) -> bool {
    traits(bounds).any(|bound| last_ident(&bound.path) == name)
}

/// What is in the angle brackets of `bounds`.
pub fn arguments(bounds: &Bounds) -> impl Iterator<Item = &GenericArgument> {
    traits(bounds).flat_map(arguments_of)
}

fn arguments_of(bound: &TraitBound) -> impl Iterator<Item = &GenericArgument> {
    let list = match bound.path.segments.last().map(|last| &last.arguments) {
        Some(PathArguments::AngleBracketed(list)) => Some(&list.args),
        _ => None,
    };
    list.into_iter().flatten()
}

/// For each operator or other trait of std among `bounds`, a bound on its device trait.
pub fn device_traits(bounds: &Bounds) -> Vec<TypeParamBound> {
    let (private, mut needed) = (private(), Vec::new());
    let is_iterator = iterates(bounds) && !has_trait(bounds, "IntoIterator");
    for bound @ TraitBound { lifetimes, .. } in traits(bounds) {
        let Some(mut name) = std_traits::device_trait_for_bound(last_ident(&bound.path)) else {
            continue;
        };
        if name == "Clone" && iterates(bounds) {
            name = Ident::new(if is_iterator { "Bitwise" } else { "Cloneable" }, name.span());
        }
        let types = arguments_of(bound).filter(|part| matches!(part, GenericArgument::Type(_)));
        needed.push(parse_quote!(#lifetimes #private::ops::#name<#(#types),*>));
        for argument in arguments_of(bound).filter(|_| std_traits::iterates(&name)) {
            if let GenericArgument::Constraint(Constraint { ident, bounds: own, .. }) = argument {
                let (iterated, own) = (iterated_trait(bounds), device_traits(own));
                needed
                    .extend(own.iter().map(|own| parse_quote!(#lifetimes #iterated<#ident: #own>)));
            }
        }
    }
    if is_iterator && !has_trait(bounds, "Iterator") {
        needed.push(parse_quote!(#private::ops::Iterator));
    }
    needed
}

/// The trait of std that has the `Item` of a type with `bounds`.
fn iterated_trait(bounds: &Bounds) -> TokenStream {
    match has_trait(bounds, "IntoIterator") {
        true => quote!(::core::iter::IntoIterator),
        false => quote!(::core::iter::Iterator),
    }
}

/// That the items of a type with `bounds` are device types, unless those say what they are.
fn device_items(bounds: &Bounds) -> Option<TypeParamBound> {
    let is_given = arguments(bounds).any(|argument| match argument {
        GenericArgument::AssocType(given) => given.ident == "Item",
        GenericArgument::Constraint(given) => given.ident == "Item" && is_opaque(&given.bounds),
        _ => false,
    });
    let (private, iterated) = (private(), iterated_trait(bounds));
    (iterates(bounds) && !is_given).then(|| parse_quote!(#iterated<Item: #private::DeviceType>))
}

/// That a type with `bounds` is one that a kernel can hold. Closures are C++'s own and need nothing.
fn device_type(bounds: &Bounds) -> Option<TypeParamBound> {
    let private = private();
    let may_be_unsized =
        traits(bounds).any(|bound| matches!(bound.modifier, syn::TraitBoundModifier::Maybe(_)));
    let bound = if may_be_unsized {
        parse_quote!(#private::Pointee)
    } else {
        parse_quote!(#private::DeviceType)
    };
    closure_bound(bounds).is_none().then_some(bound)
}

/// What a trait's associated type with `bounds` needs.
pub fn of_associated_type(bounds: &Bounds) -> Vec<TypeParamBound> {
    let private = private();
    let held = if iterates(bounds) {
        Some(parse_quote!(#private::fill::Passable))
    } else {
        device_type(bounds)
    };
    held.into_iter().chain(device_items(bounds)).chain(device_traits(bounds)).collect()
}

/// For the generics of a type, a trait, an `impl` or a kernel.
pub fn device_predicates(generics: &Generics) -> Vec<WherePredicate> {
    predicates(generics, device_type)
}

/// For those of a helper, which can also take iterators that are no device types.
pub fn helper_predicates(generics: &Generics) -> Vec<WherePredicate> {
    predicates(generics, passed_type)
}

fn passed_type(bounds: &Bounds) -> Option<TypeParamBound> {
    device_type(bounds).filter(|_| !iterates(bounds))
}

fn predicates(
    generics: &Generics,
    held: fn(&Bounds) -> Option<TypeParamBound>,
) -> Vec<WherePredicate> {
    let in_clause = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let in_clause = Vec::from_iter(in_clause.filter_map(|predicate| match predicate {
        WherePredicate::Type(predicate) => Some(predicate),
        _ => None,
    }));
    let mut predicates = Vec::new();
    for TypeParam { ident: name, bounds: inline, .. } in generics.type_params() {
        let (bounds, item): (_, Type) = (bounds_of(name, generics), parse_quote!(#name::Item));
        let has_opaque_items =
            in_clause.iter().any(|own| own.bounded_ty == item && is_opaque(&own.bounds));
        let items = device_items(&bounds).filter(|_| !has_opaque_items);
        let traits = device_traits(if iterates(&bounds) { &bounds } else { inline });
        let needed = held(&bounds).into_iter().chain(items).chain(traits);
        predicates.extend(needed.map(|bound| -> WherePredicate { parse_quote!(#name: #bound) }));
    }
    for syn::PredicateType { lifetimes, bounded_ty, bounds, .. } in in_clause {
        let parameter = generics.type_params().find(|own| is_named(bounded_ty, &own.ident));
        if !parameter.is_some_and(|own| iterates(&bounds_of(&own.ident, generics))) {
            let needed = device_items(bounds).into_iter().chain(device_traits(bounds));
            predicates.extend(
                needed.map(|bound| -> WherePredicate {
                    parse_quote!(#lifetimes #bounded_ty: #bound)
                }),
            );
        }
    }
    predicates
}

pub fn add_device_predicates(generics: &mut Generics) {
    let predicates = device_predicates(generics);
    generics.make_where_clause().predicates.extend(predicates);
}

/// Adds the device's bounds to each `impl Trait` in a parameter's type.
pub fn add_to_anonymous(ty: &mut Type) {
    struct Adder;
    impl VisitMut for Adder {
        fn visit_type_impl_trait_mut(&mut self, anonymous: &mut syn::TypeImplTrait) {
            syn::visit_mut::visit_type_impl_trait_mut(self, anonymous);
            let bounds = &anonymous.bounds;
            let needed = passed_type(bounds).into_iter().chain(device_items(bounds));
            let needed = Vec::from_iter(needed.chain(device_traits(bounds)));
            anonymous.bounds.extend(needed);
        }
        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            self.visit_type_mut(&mut reference.elem);
            let target = &reference.elem;
            if let Type::ImplTrait(_) = bare_type(target) {
                *reference.elem = parse_quote!((#target));
            }
        }
    }
    Adder.visit_type_mut(ty);
}

/// Lets a kernel give its closure to several children, as the host can a `device_fn!`.
pub struct MakeClosuresCopy;

impl MakeClosuresCopy {
    fn add_to(bounds: &mut Bounds) {
        if closure_bound(bounds).is_some() {
            bounds.insert(0, parse_quote!(::core::marker::Copy));
        }
    }
}

impl VisitMut for MakeClosuresCopy {
    fn visit_type_impl_trait_mut(&mut self, anonymous: &mut syn::TypeImplTrait) {
        Self::add_to(&mut anonymous.bounds);
    }
    fn visit_type_param_mut(&mut self, parameter: &mut syn::TypeParam) {
        Self::add_to(&mut parameter.bounds);
    }
    fn visit_predicate_type_mut(&mut self, predicate: &mut syn::PredicateType) {
        Self::add_to(&mut predicate.bounds);
    }
}

/// What a type has in it that its author cannot, or the linker cannot, name.
#[derive(Default)]
pub struct Unnamed {
    pub anonymous: bool,
    /// A closure, or a generic iterator.
    pub opaque: bool,
}

pub fn unnamed_parts(ty: &Type, generics: &Generics) -> Unnamed {
    struct Finder<'a>(&'a Generics, Unnamed);
    impl Visit<'_> for Finder<'_> {
        fn visit_type_impl_trait(&mut self, anonymous: &syn::TypeImplTrait) {
            self.1.anonymous = true;
            self.1.opaque |= is_opaque(&anonymous.bounds);
        }
        fn visit_type_path(&mut self, path: &syn::TypePath) {
            self.1.opaque |= is_opaque_parameter(path, self.0);
            syn::visit::visit_type_path(self, path);
        }
    }
    let mut finder = Finder(generics, Unnamed::default());
    finder.visit_type(ty);
    finder.1
}

/// Whether `path` is one of these generics that is a closure or an iterator, or the `IntoIter` of one.
pub fn is_opaque_parameter(path: &syn::TypePath, generics: &Generics) -> bool {
    let segments = Vec::from_iter(path.path.segments.iter().map(|segment| &segment.ident));
    match (&path.qself, &segments[..]) {
        (None, [name]) => is_opaque(&bounds_of(name, generics)),
        (None, [name, part]) => *part == "IntoIter" && iterates(&bounds_of(name, generics)),
        _ => false,
    }
}
