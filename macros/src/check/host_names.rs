//! The names that a `device_fn!` calls, each of which is a function or another `device_fn!` (see the
//! runtime's `host::launch::called`).

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{ExprPath, Ident};

use super::{Checker, Hole};
use crate::syntax::{KERNEL_MODULES, hidden, name};
use crate::tree::Fill;

/// Empty while the calls are being found.
#[derive(Clone, Default)]
pub struct HostNames {
    /// For each call in turn, a shadow of what its name is, and the parameter that would hold it.
    pub calls: Vec<(TokenStream, usize)>,
}

pub struct HostName {
    pub what: TokenStream,
    parameter: usize,
}

impl Checker<'_> {
    /// None unless `path` could be a variable of the host's.
    pub(super) fn host_name(&mut self, path: &ExprPath) -> Option<HostName> {
        let names = self.setting.host_names.as_ref()?;
        let called = path.path.get_ident().filter(|_| path.qself.is_none())?;
        if self.scopes.may_hide(called) || KERNEL_MODULES.iter().any(|module| called == module) {
            return None;
        }
        let known = names.calls.get(self.called_names.len()).cloned();
        self.called_names.push(called.clone());
        known.map(|(what, parameter)| HostName { what, parameter })
    }
}

impl HostName {
    /// `std_twin` is what the twin hangs on if the name has none of its own.
    pub fn twin(&self, called: &Ident, std_twin: Option<TokenStream>) -> TokenStream {
        let (span, what) = (called.span(), &self.what);
        let otherwise = std_twin.unwrap_or(quote!(__ws::called::NoTwin));
        // An import must find something, and must not see a variable.
        let item = Ident::new_raw(&name(called), hidden("item").span().located_at(span));
        let twin = quote_spanned!(span=> { fn #item() {} use #item as __Callee; __Callee::__dev });
        quote_spanned!(span=> __ws::called::Found(&#what, { type __Callee = #otherwise; #twin }).twin())
    }

    pub fn callee(&self, hole: Hole, checker: &mut Checker<'_>) -> Fill {
        let parameter = self.parameter;
        checker.raw_fill(quote!(__ws::fill::callee_or_capture(#hole, #parameter)))
    }
}
