//! The macros with which the runtime says what std's methods and the GPU's own operations do.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Block, Generics, Ident, ItemFn, ItemTrait, Signature, Token, TraitItem, Type,
    Visibility, WherePredicate, parse_quote,
};

use super::bounds;
use super::twin::{Body, Function, Owner, free_twin};
use crate::Expansion;
use crate::errors::Errors;
use crate::syntax::{allow_lints, bare_type, name, private, twin_name};

/// `#[intrinsic(effect, "template")]` on a free function, whose body is what the host does.
pub fn intrinsic(template: TokenStream, item: TokenStream, errors: &mut Errors) -> Expansion {
    let (item, body): (ItemFn, _) = (syn::parse2(item)?, Body::Template(syn::parse2(template)?));
    let function =
        Function { attributes: &item.attrs, signature: &item.sig, body, owner: Owner::Module };
    let twin = free_twin(&function, &item.vis, errors);
    Ok(quote!(#item #twin))
}

/// `callee!(fn ..)`: the device's version of a method in a device trait.
pub fn callee(function: TokenStream) -> Expansion {
    let (method, mut errors): (Method, _) = (syn::parse2(function)?, Errors::default());
    let callee = method.function(Owner::Std(&parse_quote!(Self)))?.callee(&mut errors);
    Ok(quote!({ #errors #callee }))
}

/// `#[twins(Name)] impl Type { .. }` makes the trait `Name` of twins for std's methods of that type,
/// and a constant `Name` that lists them. With `inherent` they win over a user's trait, as std's do.
/// `#[bound(T: Trait)]` below it bounds each method, so that the `impl` can hang on `Supports` alone.
/// `#[twins] trait` adds twins to a trait of the runtime's own.
pub fn twins(options: TokenStream, item: TokenStream, errors: &mut Errors) -> Expansion {
    let options = Punctuated::<Ident, Token![,]>::parse_terminated.parse2(options)?;
    match options.first() {
        Some(name) => std_twins(name, options.len() > 1, &syn::parse2(item)?, errors),
        None => trait_twins(syn::parse2(item)?, errors),
    }
}

/// A method with a body in the kernel language, or with `#[cuda(effect, "template")]`.
struct Method {
    attributes: Vec<Attribute>,
    signature: Signature,
    block: Option<Block>,
}

impl Parse for Method {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let syn::TraitItemFn { attrs, sig, default, .. } = input.parse()?;
        Ok(Self { attributes: attrs, signature: sig, block: default })
    }
}

impl Method {
    fn function<'a>(&'a self, owner: Owner<'a>) -> syn::Result<Function<'a>> {
        let body =
            match (self.attributes.iter().find(|attribute| is_template(attribute)), &self.block) {
                (Some(template), _) => Body::Template(template.parse_args()?),
                (None, Some(block)) => Body::Rust(block),
                (None, None) => {
                    return Err(syn::Error::new_spanned(
                        &self.signature,
                        "this needs a body or `#[cuda]`",
                    ));
                }
            };
        Ok(Function { attributes: &self.attributes, signature: &self.signature, body, owner })
    }
}

fn is_template(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cuda")
}

struct StdImpl {
    generics: Generics,
    ty: Type,
    methods: Vec<Method>,
}

impl Parse for StdImpl {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let bounds = attributes.iter().filter(|attribute| attribute.path().is_ident("bound"));
        let bounds: Vec<WherePredicate> =
            bounds.map(Attribute::parse_args).collect::<Result<_, _>>()?;
        input.parse::<Token![impl]>()?;
        let (generics, ty): (Generics, _) = (input.parse()?, input.parse()?);
        let generics = Generics { where_clause: input.parse()?, ..generics };
        let (inside, mut methods);
        syn::braced!(inside in input);
        methods = Vec::new();
        while !inside.is_empty() {
            let mut method: Method = inside.parse()?;
            method.signature.generics.make_where_clause().predicates.extend(bounds.clone());
            methods.push(method);
        }
        Ok(Self { generics, ty, methods })
    }
}

fn std_twins(
    trait_name: &Ident,
    inherent: bool,
    block: &StdImpl,
    errors: &mut Errors,
) -> Expansion {
    let StdImpl { generics, ty, methods } = block;
    let (parameters, arguments, predicates) = generics.split_for_impl();
    let (private, allow_lints) = (private(), allow_lints());
    let is_blanket = generics.type_params().any(|parameter| bounds::is_named(ty, &parameter.ident));
    let (mut declarations, mut definitions, mut forwards) = (Vec::new(), Vec::new(), Vec::new());
    for method in methods {
        let function = method.function(Owner::Std(ty))?;
        let twin = twin_name(&method.signature.ident);
        // A translated body needs the types of the `impl` too.
        let needed = if let Body::Rust(_) = function.body {
            bounds::device_predicates(generics)
        } else {
            Vec::new()
        };
        let bound = |twin: &mut Signature| {
            twin.generics.make_where_clause().predicates.extend(needed.clone())
        };
        definitions.push(function.twin(twin.clone(), bound, &Visibility::Inherited, errors));

        let (mut signature, names) = function.twin_signature(twin.clone());
        bound(&mut signature);
        let receiver = signature.receiver().map(|_| quote!(#private::dead(),));
        let (_, own_arguments, _) = signature.generics.split_for_impl();
        let own_arguments =
            signature.generics.lifetimes().next().is_none().then(|| own_arguments.as_turbofish());
        let call =
            quote!(<#ty as #trait_name #arguments>::#twin #own_arguments(#receiver #(#names),*));
        // A method that borrows loses to a trait's that does not, so it must not come first.
        let by_value = signature.receiver().is_some_and(|receiver| receiver.reference.is_none());
        if is_blanket {
            forwards.push(quote!(#signature { #call }));
        } else if by_value {
            forwards.push(quote!(pub #signature { #call }));
        }
        declarations.push(signature);
    }
    let sized = (!matches!(bare_type(ty), Type::Slice(_))).then(|| quote!(: Sized));
    let first_stop = inherent.then(|| {
        // Inherent impls for any `T` would overlap. Those families have no method that borrows.
        let as_trait = is_blanket.then(|| quote!(#trait_name #arguments for));
        quote!(#allow_lints impl #parameters #as_trait #private::Method<#ty> #predicates { #(#forwards)* })
    });
    let names = methods.iter().map(|method| name(&method.signature.ident));
    Ok(quote! {
        #allow_lints
        pub trait #trait_name #generics #sized #predicates { #(#declarations;)* }
        #allow_lints
        pub const #trait_name: &[&str] = &[#(#names),*];
        #allow_lints
        impl #parameters #trait_name #arguments for #ty #predicates { #(#definitions)* }
        #first_stop
    })
}

fn trait_twins(mut definition: ItemTrait, errors: &mut Errors) -> Expansion {
    let (private, mut twins) = (private(), Vec::new());
    for item in &mut definition.items {
        let TraitItem::Fn(item) = item else { continue };
        if item.attrs.iter().any(is_template) {
            let method =
                Method { attributes: item.attrs.clone(), signature: item.sig.clone(), block: None };
            let bound = |twin: &mut Signature| {
                twin.generics
                    .make_where_clause()
                    .predicates
                    .push(parse_quote!(Self: #private::DeviceType))
            };
            let function = method.function(Owner::Trait { name: &definition.ident, path: None })?;
            twins.push(function.twin(
                twin_name(&item.sig.ident),
                bound,
                &Visibility::Inherited,
                errors,
            ));
            item.attrs.retain(|attribute| !is_template(attribute));
        }
    }
    definition.items.extend(twins.into_iter().map(TraitItem::Verbatim));
    Ok(quote!(#definition))
}
