//! The other attributes on an item. One that is a macro may rewrite the item, so the device's copy
//! must be made after it has.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, Meta, Token};

use crate::errors::Errors;
use crate::syntax::runtime;

/// rustc's own attributes for items. No macro can take these names.
const BUILT_IN: &str = "allow automatically_derived cfg cold collapse_debuginfo deny deprecated doc \
    expect export_name forbid ignore inline instruction_set link_section macro_export macro_use \
    must_use no_implicit_prelude no_mangle non_exhaustive path repr should_panic target_feature \
    track_caller unsafe warn";
const TOOLS: [&str; 5] = ["clippy", "diagnostic", "miri", "rust_analyzer", "rustfmt"];

/// Whether an attribute is known to leave its item as it is written.
pub fn is_inert(meta: &Meta) -> bool {
    if let Some((_, attributes)) = conditional(meta) {
        return attributes.iter().all(is_inert);
    }
    match meta.path().get_ident() {
        Some(name) => BUILT_IN.split(' ').any(|known| name == known),
        None => meta
            .path()
            .segments
            .first()
            .is_some_and(|first| TOOLS.iter().any(|tool| first.ident == tool)),
    }
}

/// The condition and the attributes of a `cfg_attr`.
pub fn conditional(meta: &Meta) -> Option<(TokenStream, Vec<Meta>)> {
    let list = meta.require_list().ok().filter(|list| list.path.is_ident("cfg_attr"))?;
    let mut tokens = list.tokens.clone().into_iter();
    let is_comma =
        |token: &TokenTree| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ',');
    let condition = tokens.by_ref().take_while(|token| !is_comma(token)).collect();
    let attributes =
        Punctuated::<Meta, Token![,]>::parse_terminated.parse2(tokens.collect()).ok()?;
    Some((condition, attributes.into_iter().collect()))
}

/// What `#[kernel]` or `#[device]` does next.
pub enum Turn {
    /// It expands, with these options.
    Now(TokenStream),
    /// It gives this item back, with itself as the last attribute.
    Later(TokenStream),
}

/// Lets the attribute macros below `#[name(options)]` go first, as rustc expands from the top.
pub fn turn(name: &str, options: TokenStream, item: &TokenStream, errors: &mut Errors) -> Turn {
    let split =
        |input: ParseStream| Ok((Attribute::parse_outer(input)?, input.parse::<TokenStream>()?));
    let (attributes, rest) = split.parse2(item.clone()).unwrap_or_default();
    let mut tokens = options.clone().into_iter();
    // An `@` before the options says that it has waited once.
    if matches!(tokens.next(), Some(TokenTree::Punct(mark)) if mark.as_char() == '@') {
        let message =
            format!("this attribute may change the item after `#[{name}]` has translated it");
        for attribute in attributes.iter().filter(|attribute| !is_inert(&attribute.meta)) {
            errors.at(attribute, &message);
        }
        return Turn::Now(tokens.collect());
    }
    if attributes.iter().all(|attribute| is_inert(&attribute.meta)) {
        return Turn::Now(options);
    }
    let (runtime, name) = (runtime(), Ident::new(name, proc_macro2::Span::call_site()));
    Turn::Later(quote!(#(#attributes)* #[#runtime::#name(@ #options)] #rest))
}

/// rustc expands a method's attributes only after that of its `impl` or trait. This gives an item
/// for each one that is a macro, which is an error if the attribute applies.
pub fn refuse_macros_on_method(attributes: &[Attribute]) -> TokenStream {
    fn refuse(meta: &Meta, conditions: &[TokenStream]) -> TokenStream {
        let message = "`#[device]` cannot see what an attribute macro makes of a method: put it on \
                       the whole item, or on a #[device] function that the method calls";
        match conditional(meta) {
            Some((condition, inner)) => {
                let conditions = [conditions, &[condition]].concat();
                inner.iter().map(|meta| refuse(meta, &conditions)).collect()
            }
            None if is_inert(meta) => TokenStream::new(),
            None => {
                let error = syn::Error::new_spanned(meta, message).into_compile_error();
                quote!(#(#[cfg(#conditions)])* #error)
            }
        }
    }
    attributes.iter().map(|attribute| refuse(&attribute.meta, &[])).collect()
}
