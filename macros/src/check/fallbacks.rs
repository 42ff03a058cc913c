//! Words the error for a call that has no twin.
//!
//! A fallback is a trait that has the missing twin but that nothing implements, for lack of a bound.
//! It never competes with a real twin, and where there is none rustc shows that bound's message.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::Ident;

use crate::rustc::confirms_calls;
use crate::syntax::{name, private, twin_name};

const ALLOCATING_METHODS: [&str; 6] =
    ["collect", "concat", "into_boxed_slice", "to_owned", "to_string", "to_vec"];
const USE_INSTEAD: &str = "use an array, shared memory or a buffer from the host";

#[derive(Default)]
pub struct Fallbacks {
    /// The modules that hold the fallbacks with messages of their own, by twin and message.
    worded: BTreeMap<(String, String, String), Ident>,
    methods: BTreeSet<String>,
    /// The functions on whose results `launch` is called.
    launched: BTreeSet<String>,
}

impl Fallbacks {
    pub fn launched(&mut self, path: &str) {
        self.launched.insert(path.to_owned());
    }

    /// An import that explains a missing twin of the function `path`.
    pub fn function(&mut self, path: &str) -> TokenStream {
        if self.launched.contains(path) {
            let note = "a kernel writes `child(arguments).spawn(grid)`";
            return self.worded("__dev".to_owned(), "only the host can `launch`".to_owned(), note);
        }
        let message = format!("`{path}` is not a #[device] function, so a kernel cannot call it");
        let note =
            "put `#[device]` on its definition, or call it on the host and pass the result in";
        self.worded("__dev".to_owned(), message, note)
    }

    /// An import, perhaps empty, that explains a missing twin of a method or associated function.
    pub fn method(&mut self, method: &Ident) -> TokenStream {
        let (twin, method) = (twin_name(method).to_string(), name(method));
        if ALLOCATING_METHODS.contains(&method.as_str()) {
            return self.worded(
                twin,
                format!("`{method}` allocates, and a kernel has no heap"),
                USE_INSTEAD,
            );
        }
        self.methods.insert(twin);
        TokenStream::new()
    }

    fn worded(&mut self, twin: String, message: String, note: &str) -> TokenStream {
        if !confirms_calls() {
            return TokenStream::new();
        }
        let fresh = format_ident!("__fallback{}", self.worded.len());
        let module = self.worded.entry((twin, message, note.to_owned())).or_insert(fresh);
        quote!(use #module::Fallback as _;)
    }
}

impl ToTokens for Fallbacks {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        if !confirms_calls() {
            return;
        }
        for ((twin, message, note), module) in &self.worded {
            let twin = format_ident!("{twin}");
            tokens.extend(quote! {
                mod #module {
                    #[diagnostic::on_unimplemented(message = #message, label = "only the host can call this", note = #note)]
                    pub trait OnDevice {}
                    pub trait Fallback { fn #twin(&self) {} }
                    impl<T: OnDevice + ?Sized> Fallback for T {}
                }
            });
        }
        let (private, twins) = (private(), self.methods.iter().map(|twin| format_ident!("{twin}")));
        tokens.extend(quote! {
            trait __Fallback { #(fn #twins(&self) {})* }
            impl<T: #private::Supports<#private::HostOnly> + ?Sized> __Fallback for T {}
        });
    }
}
