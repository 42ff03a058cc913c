//! A function's descriptor: the constant from which the runtime's linker makes CUDA C.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Expr, Lifetime};

use super::{host_copy, modules};
use crate::check::{Checked, Checker, Findings, Input, Output, Setting};
use crate::errors::Errors;
use crate::ir::Body;
use crate::syntax::{allow_lints, hidden, private};
use crate::{emit, lower};

pub struct Descriptor {
    pub name: String,
    pub span: Span,
    /// An expression of the runtime's `Kind`.
    pub kind: TokenStream,
    /// An expression of the runtime's `Receiver`.
    pub receiver: TokenStream,
    /// A `Hole` for the types that the shadow cannot spell, which it gets from `unspelt()`.
    pub unspelt: Option<TokenStream>,
}

/// A function in the kernel language.
pub struct Code<'a> {
    pub setting: Setting,
    pub inputs: Vec<Input>,
    pub result: Output,
    pub body: &'a Expr,
}

/// A value of the descriptor's unspelt types, for a shadow.
pub fn unspelt() -> TokenStream {
    let hole = hidden("unspelt");
    quote!(__ws::get(#hole))
}

impl Descriptor {
    pub fn new(name: String, span: Span, kind: TokenStream) -> Self {
        Self { name, span, kind, receiver: quote!(__ws::Receiver::NONE), unspelt: None }
    }

    /// Checks, lowers and emits `code`, and passes its descriptor to the runtime's function `to`.
    pub fn translate(&self, to: &str, code: Code<'_>, errors: &mut Errors) -> TokenStream {
        host_copy::refuse_conditional_code(code.body, errors);
        let mut checker = Checker::new(code.setting, self.span, errors);
        let Checked { tree, shadow, .. } = checker.function(&code.inputs, &code.result, code.body);
        let imports = modules::imports(code.body);
        let findings = checker.finish(&quote!(#imports use __ws::methods::*; #shadow));
        let body = lower::lower(&tree, self.span).map(Body::Routine).unwrap_or_else(|error| {
            errors.push(error);
            Body::Template(Default::default())
        });
        self.finish(to, &body, findings, &imports)
    }

    /// The descriptor is a closure around a `const` block so that it sees the function's generics.
    /// The fills see the body's `imports`.
    pub fn finish(
        &self,
        to: &str,
        body: &Body,
        findings: Findings,
        imports: &TokenStream,
    ) -> TokenStream {
        let Self { name, kind, receiver, unspelt, .. } = self;
        let (Findings { shadow, fills, files }, body) = (findings, emit::body(body));
        let (span, overflow_checks) = (self.span.unwrap(), crate::overflow::checks());
        let (file, line, column) = (span.file(), span.line() as u32, span.column() as u32);
        let (private, allow_lints, to) =
            (private(), allow_lints(), syn::Ident::new(to, Span::call_site()));
        let (hole, result, label) = (
            hidden("unspelt"),
            hidden("described"),
            Lifetime::new("'described", Span::mixed_site()),
        );
        let function = quote! {
            &__ws::Function {
                name: #name,
                module: ::core::module_path!(),
                defined_at: __ws::Location { file: #file, line: #line, column: #column },
                kind: #kind,
                receiver: #receiver,
                overflow_checks: #overflow_checks,
                body: #body,
                files: &[#(#files),*],
                fills: { #imports &[#(#fills),*] },
            }
        };
        let none = quote!(#private::NOTHING_UNSPELT);
        let described = match unspelt {
            None => quote!(#shadow __ws::Described { function: #function, unspelt: #none }),
            Some(_) => quote! {
                #label: {
                    let #hole = __ws::hole();
                    // Tells inference the unspelt types before the shadow needs them.
                    if false {
                        loop {}
                        break #label __ws::Described { function: __ws::dead(), unspelt: #hole };
                    }
                    #shadow
                    __ws::Described { function: #function, unspelt: #hole }
                }
            },
        };
        let unspelt = unspelt.as_ref().unwrap_or(&none);
        quote! {{
            #allow_lints
            let #result = #private::#to(#unspelt, || const { use #private as __ws; #described });
            #result
        }}
    }
}
