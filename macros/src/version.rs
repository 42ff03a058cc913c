//! Keeps one release's macros from writing code for another's runtime.

use proc_macro2::TokenStream;
use quote::quote;
use syn::LitStr;

use crate::syntax::private;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// An item that has the runtime's own macros, which it pins, [`expect`] this version. A program
/// can get others only by depending on this crate directly.
pub fn check() -> TokenStream {
    let private = private();
    quote!(#private::expect_version!(#VERSION);)
}

pub fn expect(version: TokenStream) -> syn::Result<TokenStream> {
    let version: LitStr = syn::parse2(version)?;
    if version.value() == VERSION {
        return Ok(TokenStream::new());
    }
    let message = format!(
        "this macro is from warpsmith-macros {}, but warpsmith is version {VERSION}; remove \
         warpsmith-macros from Cargo.toml, and use the macros that warpsmith exports",
        version.value()
    );
    Err(syn::Error::new(version.span(), message))
}

pub fn with_path() -> TokenStream {
    let path = env!("CARGO_MANIFEST_DIR");
    quote!((#VERSION, #path))
}
