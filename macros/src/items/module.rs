//! `#[device]` on a `mod`: each item in it that can take the attribute gets it.

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Item, ItemImpl, ItemMod, Meta, PathArguments, Token, parse_quote};

use crate::attributes::conditional;
use crate::std_traits;
use crate::syntax::{allow_lints, last_ident, private, runtime};

pub fn expand(mut module: ItemMod) -> TokenStream {
    let runtime = runtime();
    for item in module.content.iter_mut().flat_map(|(_, items)| items) {
        let attributes = match item {
            Item::Fn(function) => &mut function.attrs,
            Item::Impl(block) => &mut block.attrs,
            Item::Macro(rules) if rules.ident.is_some() => &mut rules.attrs,
            Item::Mod(inner) if inner.content.is_some() => &mut inner.attrs,
            Item::Trait(definition) => &mut definition.attrs,
            _ => continue,
        };
        if attributes.iter().any(|attribute| is_exempt(&attribute.meta)) {
            continue;
        }
        // The item's other attributes may be macros, which must go first.
        attributes.push(parse_quote!(#[#runtime::device]));
        if let Item::Impl(block) = item
            && let Some(choice) = by_its_trait(block)
        {
            *item = Item::Verbatim(choice);
        }
    }
    quote!(#module)
}

/// Whether an item with this attribute has ours already, or is a test.
fn is_exempt(meta: &Meta) -> bool {
    if let Some((_, attributes)) = conditional(meta) {
        return attributes.iter().any(is_exempt);
    }
    let name = last_ident(meta.path());
    ["bench", "device", "kernel", "test"].iter().any(|known| name == known)
        || name == "cfg"
            && meta.require_list().and_then(|list| list.parse_args()).is_ok_and(needs_test)
}

fn needs_test(condition: Meta) -> bool {
    match condition {
        Meta::List(list) if list.path.is_ident("all") => {
            let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
            parts.into_iter().flatten().any(needs_test)
        }
        other => other == parse_quote!(test),
    }
}

/// Leaves a marked `impl` to the host unless its trait is a #[device] one. Such a trait has a macro
/// of its own name, which the import then brings along to hide the other.
fn by_its_trait(block: &ItemImpl) -> Option<TokenStream> {
    let mut path = block.trait_.as_ref()?.1.clone();
    if std_traits::original(last_ident(&path)).is_some() {
        return None;
    }
    path.segments.iter_mut().for_each(|segment| segment.arguments = PathArguments::None);
    let mut unmarked = block.clone();
    unmarked.attrs.pop();
    let conditions = block.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    let (private, allow_lints) = (private(), allow_lints());
    Some(quote! {
        #(#conditions)*
        const _: () = {
            #allow_lints
            use #private::host_impl as __Trait;
            {
                #allow_lints
                use #path as __Trait;
                __Trait!([#private::device_impl] { #block } { #unmarked })
            }
        };
    })
}

/// The marked or the unmarked `impl`, which end the input.
pub fn chosen_impl(input: TokenStream, is_marked: bool) -> TokenStream {
    Vec::from_iter(input).into_iter().nth_back(is_marked.into()).into_iter().collect()
}

/// A hidden method that a #[device] trait requires. To rustdoc the trait has no macro, so an `impl`
/// in a module goes unmarked, and must be able to do without.
pub fn required(declaration: &TokenStream) -> TokenStream {
    quote!(#[cfg(not(doc))] #declaration; #[cfg(doc)] #declaration { loop {} })
}
