//! A type's `#[repr]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, Meta, Token};

#[derive(Default)]
pub struct Repr {
    c: bool,
    integer: Option<Ident>,
}

impl Repr {
    pub fn of(attributes: &[Attribute]) -> syn::Result<Self> {
        let mut repr = Self::default();
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("repr")) {
            for hint in
                attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)?
            {
                let name = hint.path().require_ident()?;
                match name.to_string().as_str() {
                    "C" => repr.c = true,
                    "packed" => {
                        let message = "a GPU cannot read the misaligned fields of a packed struct: remove `packed`";
                        return Err(syn::Error::new_spanned(hint, message));
                    }
                    integer if integer.starts_with(['i', 'u']) => repr.integer = Some(name.clone()),
                    _ => {}
                }
            }
        }
        Ok(repr)
    }

    /// Whether the language says how an enum with this is laid out.
    pub fn is_fixed(&self) -> bool {
        self.c || self.integer.is_some()
    }

    pub fn discriminant_type(&self) -> TokenStream {
        self.integer.as_ref().map_or(quote!(isize), |integer| quote!(#integer))
    }

    /// An expression of the runtime's `Repr`.
    pub fn descriptor(&self) -> TokenStream {
        let tag =
            self.integer.as_ref().map_or(quote!(::core::ffi::c_int), |integer| quote!(#integer));
        let tag = quote!(<#tag as __ws::DeviceType>::TYPE.scalar());
        match self {
            Self { c: true, .. } => quote!(__ws::Repr::C(#tag)),
            Self { integer: Some(_), .. } => quote!(__ws::Repr::Int(#tag)),
            _ => quote!(__ws::Repr::Rust),
        }
    }
}
