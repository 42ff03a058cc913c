//! Finds a method that rustc would come to before the twin's original.
//!
//! A *decoy* is a method of the same name that every type has by value. The shadow calls it on each
//! type that rustc tries before the twin's receiver (see the runtime's `code::receivers`). Another
//! trait's method there is ambiguous with the decoy, and an inherent one gives the wrong type.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Ident, Index};

use crate::syntax::{name, private};

/// How many types the runtime's search gives.
const EARLIER_TYPES: u32 = 9;

#[derive(Default)]
pub struct Decoys(BTreeMap<String, Ident>);

impl Decoys {
    /// A statement that compiles only if no field of the tuple `earlier` has a `method` of its own.
    pub fn call(&mut self, method: &Ident, earlier: &Ident) -> TokenStream {
        self.0.entry(name(method)).or_insert_with(|| method.clone());
        let span = method.span();
        let fields = (0..EARLIER_TYPES).map(|index| Index { index, span });
        quote_spanned!(span=> {
            use __decoys::TheMethodThatAKernelWouldCall as _;
            __ws::receivers::all_decoys((#(#earlier.#fields.#method(),)*));
        })
    }
}

impl ToTokens for Decoys {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        if self.0.is_empty() {
            return;
        }
        let private = private();
        let decoy = |method| quote!(fn #method(self) -> NotHidden { NotHidden });
        let decoys: Vec<_> = self.0.values().map(decoy).collect();
        tokens.extend(crate::runtime_path::in_module(quote! {
            mod __decoys {
                use #private::receivers::NotHidden;
                pub trait TheMethodThatAKernelWouldCall: ::core::marker::Sized { #(#decoys)* }
                impl<T> TheMethodThatAKernelWouldCall for T {}
                // Its own decoys win over a trait that every type has, such as `Into`.
                pub struct Unused;
                impl Unused { #(pub #decoys)* }
            }
        }));
    }
}
