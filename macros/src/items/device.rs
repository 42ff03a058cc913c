//! `#[device]` on a function, an `impl` or a trait.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Ident, ImplItem, Item, ItemFn, ItemImpl, ItemTrait, TraitItem, Visibility, parse_quote};

use super::twin::{Body, Function, Owner, free_twin};
use super::{bounds, hiders, host_copy, iterators};
use crate::attributes::refuse_macros_on_method;
use crate::errors::Errors;
use crate::syntax::{allow_lints, last_ident, name, private, twin_name};
use crate::{Expansion, std_traits};

/// Traits of std that have no device version, and what to do instead.
const HOST_TRAITS: [(&str, &str); 3] = [
    ("Drop", "a kernel runs no destructors"),
    ("Deref DerefMut", "write a method that returns the reference"),
    ("Debug Display", "leave the attribute off, for a kernel's messages are formatted on the host"),
];

pub fn expand(options: TokenStream, item: TokenStream, errors: &mut Errors) -> Expansion {
    if !options.is_empty() {
        errors.at(options, "`#[device]` takes no options");
    }
    let item = crate::parse::item(item)?;
    let confirmations = std_traits::confirm_traits(&item);
    let expanded = match item {
        Item::Fn(ref function) if let Some(receiver) = function.sig.receiver() => {
            errors.at(receiver, "put `#[device]` on the whole `impl`, not on its methods");
            return Ok(quote!(#function));
        }
        Item::Fn(function) => free_function(function, errors),
        Item::Impl(block) if block.trait_.is_none() => inherent_impl(block, errors),
        Item::Impl(block) => trait_impl(block, errors)?,
        Item::Trait(definition) => device_trait(definition, errors),
        Item::Mod(module) => return Ok(super::module::expand(module)),
        Item::Macro(rules) if rules.ident.is_some() => crate::expand::definition::expand(rules)?,
        _ => {
            return Err(syn::Error::new(
                Span::call_site(),
                "`#[device]` goes on a function, an `impl`, a trait, a `macro_rules!` or a `mod`; a struct or enum takes `#[derive(DeviceType)]`",
            ));
        }
    };
    Ok(quote!(#expanded #confirmations))
}

fn free_function(mut item: ItemFn, errors: &mut Errors) -> TokenStream {
    let function = Function {
        attributes: &item.attrs,
        signature: &item.sig,
        body: Body::Rust(&item.block),
        owner: Owner::Module,
    };
    let twin = free_twin(&function, &item.vis, errors);
    host_copy::prepare(&mut item.block);
    quote!(#item #twin)
}

/// What `make` gives for each method of `block`, whose bodies are then left fit for the host.
pub(super) fn each_method(
    block: &mut ItemImpl,
    errors: &mut Errors,
    mut make: impl FnMut(&Function<'_>, &Visibility, &mut Errors) -> TokenStream,
) -> Vec<TokenStream> {
    let owner = match &block.trait_ {
        Some((_, path, _)) => {
            let is_stds = std_traits::original(last_ident(path)).is_some();
            Owner::Trait { name: &block.self_ty, path: (!is_stds).then_some(path) }
        }
        None => Owner::Inherent(&block.self_ty),
    };
    let mut made = Vec::new();
    for item in &mut block.items {
        match item {
            ImplItem::Fn(method) => {
                made.push(refuse_macros_on_method(&method.attrs));
                let function = Function {
                    attributes: &method.attrs,
                    signature: &method.sig,
                    body: Body::Rust(&method.block),
                    owner,
                };
                made.push(make(&function, &method.vis, errors));
                host_copy::prepare(&mut method.block);
            }
            ImplItem::Macro(call) => errors.at(call, UNSEEN_METHODS),
            _ => {}
        }
    }
    made
}

const UNSEEN_METHODS: &str =
    "`#[device]` cannot see the methods that this makes: use a `#[device] macro_rules!`";

fn method_twin(
    function: &Function<'_>,
    visibility: &Visibility,
    errors: &mut Errors,
) -> TokenStream {
    function.twin(twin_name(&function.signature.ident), |_| (), visibility, errors)
}

fn inherent_impl(mut block: ItemImpl, errors: &mut Errors) -> TokenStream {
    let twins = each_method(&mut block, errors, |function, visibility, errors| {
        let (twin, attributes) =
            (method_twin(function, visibility, errors), function.twin_attributes());
        let flag = hiders::twin_flag(&function.signature.ident);
        quote!(#twin #attributes #visibility const #flag: bool = true;)
    });
    let mut generics = block.generics.clone();
    bounds::add_device_predicates(&mut generics);
    let ((parameters, _, predicates), ty, allow_lints) =
        (generics.split_for_impl(), &block.self_ty, allow_lints());
    quote!(#block #allow_lints impl #parameters #ty #predicates { #(#twins)* })
}

/// A required method that only `#[device]` supplies. Without it, an `impl` that lacked the attribute
/// could override a method on the host and leave the default on the device.
fn marker() -> TokenStream {
    let (name, private) = (hiders::function_name(), private());
    quote!(#[doc(hidden)] fn #name() -> &'static #private::hiders::Hiders where Self: Sized)
}

fn trait_impl(mut block: ItemImpl, errors: &mut Errors) -> Expansion {
    let path = block.trait_.as_ref().map(|(_, path, _)| path).expect("inherent impls go elsewhere");
    let name = last_ident(path);
    if let Some((_, instead)) =
        HOST_TRAITS.iter().find(|(names, _)| names.split(' ').any(|known| name == known))
    {
        return Err(syn::Error::new_spanned(
            path,
            format!("`{name}` cannot be implemented for kernels: {instead}"),
        ));
    }
    if name == "Copy" || name == "Eq" || name == "FusedIterator" {
        return Ok(quote!(#block));
    }
    let written = path.segments.last().expect("a path has a segment");
    if let Some(device_impls) = iterators::device_impls(&block, written, errors) {
        each_method(&mut block, &mut Errors::default(), |_, _, _| TokenStream::new());
        return Ok(quote!(#block #device_impls));
    }
    if std_traits::original(name).is_some() {
        let mut bounded = block.clone();
        if name == "Index" || name == "IndexMut" {
            AsIndex(path).visit_item_impl_mut(&mut bounded);
        }
        bounds::add_device_predicates(&mut bounded.generics);
        let device_trait = device_trait_impl(&mut bounded, errors);
        each_method(&mut block, &mut Errors::default(), |_, _, _| TokenStream::new());
        return Ok(quote!(#block #device_trait));
    }
    let (marker, hiders) = (marker(), hiders::of_device_trait(&block, path));
    let path = path.clone();
    let twins = hiders::through_trait(&path, &each_method(&mut block, errors, method_twin));
    block.items.extend([quote!(#marker { __HIDERS }), twins].map(ImplItem::Verbatim));
    bounds::add_device_predicates(&mut block.generics);
    block.attrs.push(
        parse_quote!(#[allow(clippy::multiple_bound_locations, clippy::type_repetition_in_bounds)]),
    );
    // Inside the `impl` its trait is in scope, even in a module, and would answer for the decoy.
    let private = private();
    Ok(quote!(const _: () = { const __HIDERS: &#private::hiders::Hiders = #hiders; #block };))
}

/// Spells out what an `impl` of `Index` or `IndexMut` gets from std's trait and not from the device trait.
struct AsIndex<'a>(&'a syn::Path);

impl VisitMut for AsIndex<'_> {
    fn visit_impl_item_fn_mut(&mut self, method: &mut syn::ImplItemFn) {
        method.attrs.push(parse_quote!(#[track_caller]));
        syn::visit_mut::visit_impl_item_fn_mut(self, method);
    }

    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        if *ty == parse_quote!(Self::Output) {
            let arguments = self.0.segments.last().map(|last| &last.arguments);
            *ty = parse_quote!(<Self as ::core::ops::Index #arguments>::Output);
        }
        syn::visit_mut::visit_type_mut(self, ty);
    }
}

/// The `impl` of the device trait of the trait of std that `block` implements.
pub fn device_trait_impl(block: &mut ItemImpl, errors: &mut Errors) -> TokenStream {
    let (private, allow_lints) = (private(), allow_lints());
    let constants = each_method(block, errors, |function, _, errors| {
        let method = &function.signature.ident;
        let constant = Ident::new(&name(method).to_uppercase(), method.span());
        let (attributes, callee) = (function.twin_attributes(), function.callee(errors));
        if ["max", "min", "clamp"].iter().any(|optional| method == optional) {
            let constant = quote::format_ident!("OWN_{constant}");
            return quote!(#attributes const #constant: ::core::option::Option<#private::Callee> = ::core::option::Option::Some(#callee););
        }
        quote!(#attributes const #constant: #private::Callee = #callee;)
    });
    let (parameters, _, predicates) = block.generics.split_for_impl();
    let (device_trait, ty) =
        (block.trait_.as_ref().and_then(|(_, path, _)| path.segments.last()), &block.self_ty);
    let hiders = device_trait.and_then(|device_trait| hiders::of_std_trait(block, device_trait));
    let hiders =
        hiders.map(|hiders| quote!(const HIDERS: &'static #private::hiders::Hiders = #hiders;));
    let family = device_trait.filter(|device_trait| device_trait.ident == "Ord").map(|_| {
        quote!(#allow_lints impl #parameters #private::Supports<#private::ops::Ordered> for #ty #predicates {})
    });
    quote!(#allow_lints #[diagnostic::do_not_recommend] impl #parameters #private::ops::#device_trait for #ty #predicates { #hiders #(#constants)* } #family)
}

fn device_trait(mut definition: ItemTrait, errors: &mut Errors) -> TokenStream {
    let private = private();
    let mut predicates = bounds::device_predicates(&definition.generics);
    // `Sized` keeps the trait usable as `dyn` on the host.
    predicates.push(parse_quote!(Self: ::core::marker::Sized + #private::DeviceType));
    let (name, (_, arguments, _)) = (&definition.ident, definition.generics.split_for_impl());
    let (path, method_names) = (parse_quote!(#name #arguments), hiders::method_names(&definition));
    let mut twins = Vec::new();
    for item in &mut definition.items {
        match item {
            TraitItem::Fn(method) => {
                twins.push(refuse_macros_on_method(&method.attrs));
                let body = method.default.as_ref().map_or(Body::Missing, Body::Rust);
                let function = Function {
                    attributes: &method.attrs,
                    signature: &method.sig,
                    body,
                    owner: Owner::Trait { name: &definition.ident, path: Some(&path) },
                };
                let bound = |twin: &mut syn::Signature| {
                    twin.generics.make_where_clause().predicates.extend(predicates.clone())
                };
                twins.push(function.twin(
                    twin_name(&method.sig.ident),
                    bound,
                    &Visibility::Inherited,
                    errors,
                ));
                method.default.iter_mut().for_each(host_copy::prepare);
            }
            TraitItem::Type(associated) => {
                let needed = bounds::of_associated_type(&associated.bounds);
                associated.bounds.extend(needed);
            }
            TraitItem::Macro(call) => errors.at(call, UNSEEN_METHODS),
            _ => {}
        }
    }
    let (marker, device_traits) = (marker(), bounds::device_traits(&definition.supertraits));
    definition.supertraits.extend(device_traits);
    definition.items.extend(
        twins.into_iter().chain([super::module::required(&marker)]).map(TraitItem::Verbatim),
    );
    quote!(#definition #method_names)
}
