//! A function's twin: it has the same signature, and returns the function's descriptor in a type.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Attribute, Block, Expr, FnArg, Ident, Path, Signature, Type, parse_quote};

use super::descriptor::{Code, Descriptor, unspelt};
use super::opaque::Opaque;
use super::template::Template;
use super::{bounds, hiders, signature, template};
use crate::check::{EarlyReturn, Input, Setting, Source};
use crate::errors::Errors;
use crate::syntax::{allow_lints, bare_type, has_attribute, hidden, name, private};

pub enum Body<'a> {
    Rust(&'a Block),
    /// An intrinsic's C++ expression.
    Template(Template),
    /// A trait's required method.
    Missing,
}

pub struct Function<'a> {
    pub attributes: &'a [Attribute],
    pub signature: &'a Signature,
    pub body: Body<'a>,
    pub owner: Owner<'a>,
}

#[derive(Clone, Copy)]
pub enum Owner<'a> {
    Module,
    Inherent(&'a Type),
    /// A trait, or an `impl` of one, with the name to show for it. For a #[device] trait, `path` is
    /// its path with its arguments.
    Trait {
        name: &'a dyn ToTokens,
        path: Option<&'a Path>,
    },
    /// The runtime's twins of std's methods on a type. Their panics name the caller.
    Std(&'a Type),
}

impl Function<'_> {
    /// The twin's signature under `name`, and the names of its parameters other than `self`.
    pub fn twin_signature(&self, name: Ident) -> (Signature, Vec<Ident>) {
        let private = private();
        let mut twin = Signature {
            ident: name,
            constness: None,
            asyncness: None,
            unsafety: None,
            abi: None,
            ..self.signature.clone()
        };
        let mut names = Vec::new();
        for input in &mut twin.inputs {
            match input {
                FnArg::Typed(typed) => {
                    let name = hidden(&format!("argument{}", names.len()));
                    (*typed.pat, typed.attrs) = (parse_quote!(#name), Vec::new());
                    names.push(name);
                    if !matches!(self.body, Body::Template(_)) {
                        bounds::add_to_anonymous(&mut typed.ty);
                    }
                }
                FnArg::Receiver(receiver) if receiver.reference.is_none() => {
                    receiver.mutability = None
                }
                FnArg::Receiver(_) => {}
            }
        }
        match &self.body {
            Body::Template(_) => twin
                .generics
                .make_where_clause()
                .predicates
                .extend(template::predicates(self.signature)),
            _ => twin
                .generics
                .make_where_clause()
                .predicates
                .extend(bounds::helper_predicates(&self.signature.generics)),
        }
        let access = match &self.body {
            Body::Template(template) if template.takes_dynamic_shared() => quote!(Outermost),
            _ if signature::takes_mutable_self(self.signature) => quote!(Exclusive),
            _ => quote!(Shared),
        };
        let (result, receiver) = (signature::result_type(self.signature), self.receiver_type());
        let call = |result| quote!(#private::Call<#result, impl #private::Describe, #private::#access, #receiver>);
        let output = match Opaque::of(&result) {
            None => call(quote!(#result)),
            Some(Err(_)) => call(quote!(#private::Never)),
            Some(Ok(opaque)) => {
                let (result, tie) = opaque.stand_in();
                let call = call(result);
                quote!(#private::Returning<#call, #tie>)
            }
        };
        twin.output = parse_quote!(-> #output);
        (twin, names)
    }

    fn receiver_type(&self) -> TokenStream {
        match (self.signature.receiver(), self.owner) {
            (None, _) => quote!(()),
            // These twins are also on a wrapper of the type, which is then their `Self`.
            (Some(receiver), Owner::Std(ty)) if receiver.reference.is_none() => quote!(#ty),
            (Some(receiver), _) => receiver.ty.to_token_stream(),
        }
    }

    /// Attributes for whatever stands for this function: it must come and go with it.
    pub fn twin_attributes(&self) -> TokenStream {
        let conditions =
            self.attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
        let allow_lints = allow_lints();
        quote!(#(#conditions)* #[doc(hidden)] #allow_lints)
    }

    /// The twin as an item of an `impl` or trait. `adjust` may change its signature.
    pub fn twin(
        &self,
        name: Ident,
        adjust: impl FnOnce(&mut Signature),
        visibility: &syn::Visibility,
        errors: &mut Errors,
    ) -> TokenStream {
        let (mut signature, names) = self.twin_signature(name);
        adjust(&mut signature);
        let attributes = self.twin_attributes();
        let body = match self.body {
            Body::Missing => return super::module::required(&quote!(#attributes #signature)),
            _ if let Some(Ok(_)) = Opaque::of(&signature::result_type(self.signature)) => {
                self.describe("returning", Some(&names), errors)
            }
            _ => self.describe("twin", Some(&names), errors),
        };
        quote!(#attributes #visibility #signature #body)
    }

    /// An expression of the runtime's type `Callee`, for a function that has no twin.
    pub fn callee(&self, errors: &mut Errors) -> TokenStream {
        let descriptor = self.describe("function", None, errors);
        quote!(|| #descriptor)
    }

    /// `arguments` are the twin's parameters, through which anonymous types can be had.
    fn describe(&self, to: &str, arguments: Option<&[Ident]>, errors: &mut Errors) -> TokenStream {
        signature::check(self.signature, errors);
        let track_caller =
            has_attribute(self.attributes, "track_caller") || matches!(self.owner, Owner::Std(_));
        let inline =
            !self.attributes.iter().any(|attribute| *attribute == parse_quote!(#[inline(never)]));
        let kind = quote!(__ws::Kind::Helper { track_caller: #track_caller, inline: #inline });
        let mut descriptor = Descriptor::new(self.full_name(), self.signature.ident.span(), kind);
        descriptor.receiver = self.receiver();
        let block = match &self.body {
            Body::Rust(block) => *block,
            Body::Template(text) => {
                return template::describe(descriptor, to, text, self.signature, errors);
            }
            Body::Missing => unreachable!("a required method has no descriptor"),
        };

        let (mut inputs, mut anonymous) = (Vec::new(), Vec::new());
        let receivers = self.signature.receiver().iter().count();
        for (index, (pattern, ty)) in signature::parameters(self.signature).into_iter().enumerate()
        {
            let unnamed = bounds::unnamed_parts(ty, &self.signature.generics);
            let value = match arguments.filter(|_| unnamed.anonymous) {
                Some(arguments) => {
                    let (all, position) = (unspelt(), syn::Index::from(anonymous.len()));
                    anonymous.push(&arguments[index - receivers]);
                    quote!(#all.#position)
                }
                None => quote!(__ws::dead::<#ty>()),
            };
            let source = if unnamed.opaque { Source::Opaque } else { Source::Typed };
            inputs.push(Input { pattern, value, source, span: ty.span() });
        }
        let private = private();
        descriptor.unspelt =
            (!anonymous.is_empty()).then(|| quote!(#private::hole_of(&(#(#anonymous,)*))));

        let own_path = match self.owner {
            Owner::Module => vec![name(&self.signature.ident)],
            Owner::Inherent(_) => vec!["Self".to_owned(), name(&self.signature.ident)],
            Owner::Trait { .. } | Owner::Std(_) => Vec::new(),
        };
        let takes_value =
            self.signature.receiver().is_some_and(|receiver| receiver.reference.is_none());
        let setting = Setting {
            is_kernel: false,
            track_caller,
            early_return: EarlyReturn::of(&self.signature.output),
            own_trait_method: (matches!(self.owner, Owner::Trait { .. }) && takes_value)
                .then(|| name(&self.signature.ident)),
            own_path,
            host_names: None,
        };
        let body =
            Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block: block.clone() });
        let code =
            Code { setting, inputs, result: signature::result_value(self.signature), body: &body };
        descriptor.translate(to, code, errors)
    }

    fn full_name(&self) -> String {
        let function = name(&self.signature.ident);
        let owner = match self.owner {
            Owner::Module => return function,
            Owner::Std(ty) if *ty == parse_quote!(Self) => return function,
            Owner::Inherent(ty) | Owner::Std(ty) => ty.to_token_stream(),
            Owner::Trait { name, .. } => name.to_token_stream(),
        };
        format!("{}::{function}", owner.to_string().replace(' ', ""))
    }

    fn receiver(&self) -> TokenStream {
        let Some(receiver) = self.signature.receiver() else { return quote!(__ws::Receiver::NONE) };
        let (ty, mutable) = (&receiver.ty, signature::takes_mutable_self(self.signature));
        let form = match (&self.body, bare_type(ty), self.owner) {
            (Body::Template(_), Type::Reference(_), Owner::Std(owner))
                if matches!(bare_type(owner), Type::Slice(_)) =>
            {
                quote!(Slice)
            }
            (Body::Template(_), Type::Reference(_), _) => quote!(Reference),
            (Body::Template(_), ..) => quote!(Value),
            _ => quote::quote_spanned!(ty.span()=> Typed(__ws::fill::type_of(__ws::hole::<#ty>()))),
        };
        let hiders = match self.owner {
            Owner::Trait { path: Some(path), .. } => {
                let function = hiders::function_name();
                quote!(::core::option::Option::Some(<Self as #path>::#function))
            }
            _ => quote!(::core::option::Option::None),
        };
        quote!(__ws::Receiver { form: __ws::Form::#form, mutable: #mutable, hiders: #hiders })
    }
}

/// A free function's twin, on a struct that shares its name and so follows it through every `use`.
pub fn free_twin(
    function: &Function<'_>,
    visibility: &syn::Visibility,
    errors: &mut Errors,
) -> TokenStream {
    let name = &function.signature.ident;
    let twin = function.twin(parse_quote!(__dev), |_| (), visibility, errors);
    let attributes = function.twin_attributes();
    quote! {
        #attributes
        #[allow(missing_copy_implementations, missing_debug_implementations)]
        #visibility struct #name {}
        #attributes
        impl #name { #twin }
    }
}
