//! Functions and closures: their parameters and results.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprClosure, Pat};

use super::control::function_label;
use super::scope::shadow_name;
use super::{Checked, Checker, Context, EarlyReturn, Hole};
use crate::syntax::hidden;
use crate::tree::{Closure, Fill, Function, Kind, Mode, Parameter, Pattern, Routine};

/// A function's parameter.
pub struct Input {
    pub pattern: Pat,
    /// An expression of its type, for the shadow.
    pub value: TokenStream,
    pub source: Source,
    pub span: Span,
}

pub enum Source {
    /// The type of `value` is a device type, or one of std's iterators.
    Typed,
    /// The same, for a kernel's parameter.
    Host,
    /// A closure or an iterator of the caller, whose type only C++ knows.
    Opaque,
    /// A kernel's closure from the host, whose own type is that of this expression.
    HostClosure(TokenStream),
}

/// A function's result, and where its type is written.
pub struct Output {
    pub kind: Returns,
    pub span: Span,
}

pub enum Returns {
    /// The type of this expression.
    Typed(TokenStream),
    /// The same, for a generic closure or iterator.
    Parameter(TokenStream),
    /// An `impl Iterator` that can be used in these `ways` too, or without them an `impl IntoIterator`.
    Items { item: TokenStream, ways: Option<TokenStream> },
    /// An `impl Fn` with the signature of this function pointer.
    Closure { pointer: TokenStream, arity: usize, is_once: bool },
}

impl Checker<'_> {
    pub fn function(
        &mut self,
        inputs: &[Input],
        result: &Output,
        body: &Expr,
    ) -> Checked<Function> {
        let (span, variable) = (result.span, hidden("result"));
        let hole = self.hole_at(span);
        let opaque = quote!(__ws::Fill::Opaque);
        let (fill, expected) = match &result.kind {
            Returns::Typed(value) => (
                quote_spanned!(span=> __ws::fill::passed(#hole)),
                quote!(let mut #variable = #value;),
            ),
            Returns::Parameter(value) => (opaque, quote!(let mut #variable = #value;)),
            Returns::Items { item, ways } => (
                match ways {
                    Some(ways) => {
                        quote_spanned!(span=> __ws::fill::returned(#hole, __ws::hole::<#ways>()))
                    }
                    None => quote_spanned!(span=> __ws::fill::deferred(#hole)),
                },
                quote!(let #variable; __ws::opaque::yields(#hole, __ws::hole::<#item>());),
            ),
            Returns::Closure { pointer, arity, is_once } => {
                self.returns_fn_once = *is_once;
                // Only a bound like this one tells a closure the types of its parameters.
                let types = Vec::from_iter((0..*arity).map(|index| format_ident!("A{index}")));
                let expect = quote!(fn __expect<#(#types,)* R>(_: fn(#(#types),*) -> R, _: __ws::Hole<impl ::core::ops::FnOnce(#(#types),*) -> R>) {});
                (
                    opaque,
                    quote!(let #variable; { #expect __expect(__ws::dead::<#pointer>(), #hole); }),
                )
            }
        };
        let fill = self.raw_fill(fill);
        let (mut routine, bindings, value) = self.routine(inputs, (hole, fill), body);
        routine.may_return_closures =
            matches!(result.kind, Returns::Items { .. } | Returns::Closure { .. });
        let locals = std::mem::take(&mut self.scopes.locals);
        Checked::new(
            Function { locals, uses: std::mem::take(&mut self.scopes.uses), routine },
            quote!(#expected #bindings #variable = #value;),
        )
    }

    pub(super) fn closure(&mut self, closure: &ExprClosure) -> Checked {
        if let Some(keyword) = closure.asyncness {
            return self.refuse(
                keyword,
                "a kernel cannot be async: it has no executor, so call the code directly",
            );
        }
        let (mut inputs, mut declarations) = (Vec::new(), Vec::new());
        for (index, written) in closure.inputs.iter().enumerate() {
            let (pattern, annotation) = match written {
                Pat::Type(typed) => (&*typed.pat, Some(&typed.ty).into_iter()),
                pattern => (pattern, None.into_iter()),
            };
            let argument = hidden(&format!("argument{index}"));
            declarations.push(quote!(#argument #(: #annotation)*));
            let (pattern, value) = (pattern.clone(), quote!(#argument));
            inputs.push(Input { pattern, value, source: Source::Typed, span: written.span() });
        }
        let span = closure.or1_token.span;
        let (first_local, first_use) = (self.scopes.locals.len(), self.scopes.uses.len());
        let outer = self.setting.clone();
        self.setting.track_caller = false;
        self.setting.early_return = EarlyReturn::of(&closure.output);
        let hole = self.hole_at(span);
        let result = (hole, self.fill("passed", &[hole], span));
        let (routine, bindings, value) =
            self.conditionally(|this| this.routine(&inputs, result, &closure.body));
        self.setting = outer;
        let captures = self.scopes.uses[first_use..].iter().any(|used| used.local < first_local);
        if self.returns_fn_once && captures && closure.capture.is_none() {
            let message =
                "where a #[device] function returns `impl FnOnce`, its closures must be `move`";
            self.errors.at(closure.or1_token, message);
        }

        let ExprClosure { lifetimes, capture, output, .. } = closure;
        // Each closure is borrow-checked on its own, so each needs its own `loop {}`.
        let shadow = quote_spanned!(span=> (#lifetimes #capture |#(#declarations),*| #output { loop {} #bindings #value }));
        let uses = first_use..self.scopes.uses.len();
        let closure = Closure { by_move: capture.is_some(), first_local, uses, routine };
        self.checked(Kind::Closure(Box::new(closure)), span, shadow)
    }

    /// The tree, the shadow's statements that bind the parameters, and the shadow of the body.
    fn routine(
        &mut self,
        inputs: &[Input],
        (hole, result): (Hole, Fill),
        body: &Expr,
    ) -> (Routine, TokenStream, TokenStream) {
        let (parameters, bindings) = super::unzip(inputs.iter().map(|input| self.parameter(input)));
        let Checked { tree: body, shadow, .. } = self.expr(body, Context::STATEMENT);
        let label = function_label();
        let value = quote!(__ws::val(#hole, #label: { #shadow }));
        (
            Routine { parameters, result, may_return_closures: true, body },
            quote!(#(#bindings)*),
            value,
        )
    }

    fn parameter(&mut self, input: &Input) -> Checked<Parameter> {
        let pattern = self.pattern(&input.pattern, false);
        let (mut value, mut ty) = (input.value.clone(), None);
        match &input.source {
            Source::Typed | Source::Host => {
                let how = if let Source::Host = input.source { "parameter" } else { "passed" };
                let hole = self.hole_at(input.span);
                let fill = self.fill(how, &[hole], input.span);
                (value, ty) = (quote!(__ws::Unhinted(#value).val(#hole)), Some(fill));
                if let Pattern::Bind { local, mode: Mode::Value, .. } = pattern.tree {
                    self.scopes.holes[local] = Some(hole);
                }
            }
            Source::HostClosure(closure) => {
                let hole = self.hole();
                value = quote!(({ __ws::val(#hole, #closure); #value }));
                ty = Some(self.fill("closure", &[hole], input.span));
            }
            Source::Opaque => {}
        }
        let mut written = input.pattern.clone();
        if let Pat::Ident(binding) = &mut written {
            binding.ident = shadow_name(&binding.ident);
        }
        let (value, ties) = (Self::tie_scrutinee(&value, [&pattern]), pattern.ties);
        Checked::new(Parameter { ty, pattern: pattern.tree }, quote!(let #written = #value; #ties))
    }
}
