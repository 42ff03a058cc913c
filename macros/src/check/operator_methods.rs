//! Operators that are called as methods, as in `a.add(b)`.
//!
//! Such a call means std's only where its trait is in scope, and elsewhere often means a user's own method.
//! So the shadow asks rustc, and declares a trait of the twin that holds only in the first case.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;

use super::Checker;
use crate::std_traits;
use crate::syntax::{name, twin_name};

impl Checker<'_> {
    /// Checks the parts of a call of `method`, and gives the items that must be in scope around it.
    pub(super) fn with_operator<T>(
        &mut self,
        method: &Ident,
        check: impl FnOnce(&mut Self) -> T,
    ) -> (T, TokenStream) {
        let text = name(method);
        // A second such trait inside the first would be ambiguous with it.
        let operator =
            std_traits::operator_with(&text).filter(|_| !self.operator_methods.contains(&text));
        self.operator_methods.push(text);
        let checked = check(self);
        self.operator_methods.pop();
        (checked, operator.map(|operator| twin_in_scope(operator, method)).unwrap_or_default())
    }
}

fn twin_in_scope(operator: &str, method: &Ident) -> TokenStream {
    let (name, twin) = (format_ident!("{operator}"), twin_name(method));
    let method = format_ident!("{method}", span = proc_macro2::Span::call_site());
    let is_binary = !matches!(operator, "Neg" | "Not");
    let right = Vec::from_iter(is_binary.then(|| quote!(R)));
    let unit = is_binary.then(|| quote!(()));
    let original = quote!(::core::ops::#name<#(#right)*>);
    let described = format_ident!("{}", method.to_string().to_uppercase());
    let described = quote!(__ws::by_path::#described<Self #(, #right)*>);
    let (receiver, result) = match operator.ends_with("Assign") {
        true => (quote!(&mut), quote!((), #described, __ws::Exclusive, &mut Self)),
        false => (quote!(), quote!(<Self as #original>::Output, #described, __ws::Shared, Self)),
    };
    quote! {
        const __IS_IN_SCOPE: bool = __ws::by_path::is_in_scope(&|| __ws::by_path::Probe.#method(#unit));
        trait __Operator<#(#right)*>: #original + ::core::marker::Sized {
            fn #twin(#receiver self #(, _: #right)*) -> __ws::Call<#result> {
                __ws::dead()
            }
        }
        impl<L: #original + __ws::Supports<__ws::by_path::InScope<__IS_IN_SCOPE>>, #(#right)*> __Operator<#(#right)*> for L {}
    }
}
