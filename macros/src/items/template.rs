//! Intrinsics: functions of the runtime whose device version is a C++ expression.
//!
//! One is declared as `effect, "template"`. The effect is `none`, `memory`, `atomic`, `warp`, `block` or
//! `wider`, as the runtime's `Effect` explains. A third word may follow: `full_barrier` for
//! `__syncthreads`, or `view` or `views` for a result that refers only into the first argument, or a
//! variant of the runtime's `Feature`.
//!
//! In a template, `$0`, `$1`.. are the arguments, each at most once; `$site` is the caller's
//! `ws::Site`; `$T` or `$N` is a generic parameter, `$Self` and `$Return` are those types; `$clone` is
//! the function `T::clone`; `$readonly` says whether `$0` is known to refer to read-only memory;
//! `$unique` is a number for the call site, and `$shared` the kernel's cursor
//! in dynamic shared memory. `${fill}` is a function or an iteration as a value, and `${fill}0` applies it
//! to an argument; `$items0` is an argument as a C++ iterator. The constant `HEADER` in the function's scope names the C++ that it needs.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::{FnArg, Ident, LitStr, Signature, Token, Type, WherePredicate, parse_quote};

use super::descriptor::Descriptor;
use super::{bounds, signature};
use crate::check::{Checker, Setting};
use crate::errors::Errors;
use crate::ir::{Body, Code, Hole, code};
use crate::syntax::{bare_type, is_capitalised, private};

const EFFECTS: [(&str, &str); 6] = [
    ("none", "None"),
    ("memory", "Memory"),
    ("atomic", "Atomic"),
    ("warp", "Warp"),
    ("block", "Block"),
    ("wider", "Wider"),
];

pub struct Template {
    /// A variant of the runtime's `Effect`.
    effect: Ident,
    text: String,
    is_full_barrier: bool,
    /// A variant of the runtime's `Gives`.
    gives: Ident,
    feature: Option<Ident>,
}

impl Parse for Template {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let missing = input.error(
            "an intrinsic declares its effect first: `none`, `memory`, `atomic`, `warp`, `block` or `wider`",
        );
        let word = input.parse::<Option<Ident>>()?;
        let known =
            EFFECTS.iter().find(|(known, _)| word.as_ref().is_some_and(|word| word == known));
        let effect = format_ident!("{}", known.ok_or(missing)?.1);
        input.parse::<Token![,]>()?;
        let text = input.parse::<LitStr>()?.value();
        input.parse::<Option<Token![,]>>()?;
        let mut property = input.parse::<Option<Ident>>()?;
        let feature = property.take_if(|word| is_capitalised(word));
        let (is_full_barrier, gives) = match property {
            None => (false, "Anything"),
            Some(word) if word == "full_barrier" => (true, "Anything"),
            Some(word) if word == "view" => (false, "View"),
            Some(word) if word == "views" => (false, "Views"),
            Some(word) => {
                return Err(syn::Error::new_spanned(word, "an intrinsic has no such property"));
            }
        };
        Ok(Self { effect, text, is_full_barrier, gives: format_ident!("{gives}"), feature })
    }
}

impl Template {
    pub fn takes_dynamic_shared(&self) -> bool {
        self.text.contains("$shared")
    }
}

/// The target of a parameter that is a reference. Its argument may need coercing, which C++ does not
/// do for a template.
fn coerced<'a>(input: &'a FnArg, signature: &Signature) -> Option<&'a Type> {
    let FnArg::Typed(typed) = input else { return None };
    let Type::Reference(reference) = bare_type(&typed.ty) else { return None };
    (!bounds::unnamed_parts(&reference.elem, &signature.generics).opaque).then_some(&reference.elem)
}

pub fn predicates(signature: &Signature) -> Vec<WherePredicate> {
    let (private, targets) =
        (private(), signature.inputs.iter().filter_map(|input| coerced(input, signature)));
    targets.map(|target| parse_quote!(#target: #private::Pointee)).collect()
}

pub fn describe(
    mut descriptor: Descriptor,
    to: &str,
    template: &Template,
    signature: &Signature,
    errors: &mut Errors,
) -> TokenStream {
    let mut checker = Checker::new(Setting::default(), descriptor.span, errors);
    let mut shadow = TokenStream::new();
    let mut pieces = template.text.split('$');
    let mut code = Code::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        if let Some((callback, rest)) = callback(piece, signature, &mut checker) {
            code = code![code, callback, rest];
            continue;
        }
        let (word, rest) =
            piece.split_at(piece.find(|c: char| !c.is_alphanumeric()).unwrap_or(piece.len()));
        let mut spell = |ty: TokenStream| {
            Code::from(Hole::Type(checker.raw_fill(quote!(__ws::fill::ty(__ws::hole::<#ty>())))))
        };
        let hole = match (word, word.parse::<u32>()) {
            (_, Ok(index)) => {
                let input = signature.inputs.get(index as usize);
                match input.and_then(|input| coerced(input, signature)) {
                    Some(target) => code![spell(quote!(&#target)), "(", Hole::Argument(index), ")"],
                    None => Hole::Argument(index).into(),
                }
            }
            ("site", _) => Hole::CallerSite.into(),
            ("readonly", _) => Hole::IsReadOnly.into(),
            ("unique", _) => Hole::CallNumber.into(),
            ("shared", _) => Hole::SharedCursor.into(),
            ("clone", _) => {
                let clone = quote!(__ws::Fill::Function(<T as __ws::ops::Clone>::CLONE, 1));
                Hole::Callback(checker.raw_fill(clone)).into()
            }
            ("Return", _) => {
                let result = signature::result_type(signature);
                spell(quote!(#result))
            }
            _ => {
                let name = format_ident!("{word}", span = signature.ident.span());
                if signature.generics.const_params().any(|parameter| parameter.ident == name) {
                    let (fill, value) =
                        checker.constant_value(&syn::parse_quote!(#name), "", name.span());
                    shadow.extend(quote!(#value;));
                    Hole::Constant(fill).into()
                } else {
                    spell(quote!(#name))
                }
            }
        };
        code = code![code, hole, rest];
    }
    let Template { effect, is_full_barrier, gives, feature, .. } = template;
    let feature = match feature {
        Some(feature) => quote!(::core::option::Option::Some(__ws::Feature::#feature)),
        None => quote!(::core::option::Option::None),
    };
    descriptor.kind = quote!(__ws::Kind::Intrinsic {
        header: HEADER,
        effect: __ws::Effect::#effect,
        is_full_barrier: #is_full_barrier,
        gives: __ws::Gives::#gives,
        feature: #feature,
    });
    descriptor.finish(to, &Body::Template(code), checker.finish(&shadow), &TokenStream::new())
}

/// The hole of `{fill}`, `{fill}0` or `items0` at the start of `piece`, and what follows that.
fn callback<'p>(
    piece: &'p str,
    signature: &Signature,
    checker: &mut Checker<'_>,
) -> Option<(Code, &'p str)> {
    let (written, rest) = match piece.strip_prefix('{') {
        Some(piece) => piece.split_once('}').map(|(fill, rest)| (Some(fill), rest))?,
        None => (None, piece.strip_prefix("items")?),
    };
    let index = rest.chars().next().and_then(|digit| digit.to_digit(10));
    let fill = match written {
        Some(fill) => fill.parse().ok()?,
        None => {
            let ty = signature::parameters(signature)[index? as usize].1;
            quote!(__ws::fill::items(__ws::hole::<#ty>()))
        }
    };
    let argument = index.map(|index| Hole::Argument(index).into());
    Some((
        Hole::Callback(checker.raw_fill(fill)).of(argument),
        &rest[usize::from(index.is_some())..],
    ))
}
