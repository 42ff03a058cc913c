//! Reading a function's signature.

use quote::quote;
use syn::spanned::Spanned;
use syn::{FnArg, Pat, ReturnType, Signature, Type, parse_quote};

use super::{bounds, opaque};
use crate::check::{Output, Returns};
use crate::errors::Errors;
use crate::syntax::{bare_type, private};

/// Refuses what no function on the device can be.
pub fn check(signature: &Signature, errors: &mut Errors) {
    if let Some(keyword) = signature.asyncness {
        errors.at(
            keyword,
            "a kernel cannot be async: it has no executor, and a launch is asynchronous already",
        );
    }
    if let Some(dots) = &signature.variadic {
        errors.at(dots, "a kernel cannot take a variable number of arguments: pass a slice");
    }
}

/// Each parameter's pattern and type, `self` among them.
pub fn parameters(signature: &Signature) -> Vec<(Pat, &Type)> {
    let parameters = signature.inputs.iter().map(|input| match input {
        FnArg::Typed(typed) => ((*typed.pat).clone(), &*typed.ty),
        FnArg::Receiver(receiver) => {
            let mutability = receiver.mutability.filter(|_| receiver.reference.is_none());
            let ident = syn::Ident::new("self", receiver.self_token.span);
            (
                Pat::Ident(syn::PatIdent {
                    attrs: Vec::new(),
                    by_ref: None,
                    mutability,
                    ident,
                    subpat: None,
                }),
                &*receiver.ty,
            )
        }
    });
    parameters.collect()
}

/// The result's type as a generic argument can name it.
pub fn result_type(signature: &Signature) -> Type {
    let private = private();
    match &signature.output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, ty) if matches!(bare_type(ty), Type::Never(_)) => {
            parse_quote!(#private::Never)
        }
        ReturnType::Type(_, ty) => (**ty).clone(),
    }
}

/// What the shadow must know of the result.
pub fn result_value(signature: &Signature) -> Output {
    let (ty, span) = match &signature.output {
        ReturnType::Type(_, ty) => (bare_type(ty), ty.span()),
        ReturnType::Default => (&parse_quote!(()), signature.ident.span()),
    };
    let mut target = ty;
    while let Type::Reference(reference) = target {
        target = bare_type(&reference.elem);
    }
    let kind = match (opaque::Opaque::of(ty), target) {
        (Some(Ok(opaque)), _) => opaque.returns(),
        (Some(Err(error)), _) => {
            let error = error.into_compile_error();
            Returns::Typed(quote!({ #error }))
        }
        (_, Type::Never(_)) => Returns::Typed(quote!(__ws::dead::<__ws::Diverges>())),
        (_, Type::Path(path)) if bounds::is_opaque_parameter(path, &signature.generics) => {
            Returns::Parameter(quote!(__ws::dead::<#ty>()))
        }
        _ => Returns::Typed(quote!(__ws::dead::<#ty>())),
    };
    Output { kind, span }
}

pub fn takes_mutable_self(signature: &Signature) -> bool {
    signature
        .receiver()
        .is_some_and(|r| matches!(bare_type(&r.ty), Type::Reference(to) if to.mutability.is_some()))
}
