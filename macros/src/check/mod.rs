//! Checks a function's body. Syntax that has no exact translation is refused here. Whatever depends
//! on a type is left to rustc: beside the tree, each construct yields its *shadow*, a copy in dead
//! code that ties holes to the types that matter (see the runtime's `code::holes`).

mod attempt;
mod calls;
mod control;
mod decoys;
mod expr;
mod fallbacks;
mod format;
mod holes;
mod host_names;
mod macros;
mod operator_methods;
mod operators;
mod outcomes;
mod pattern;
mod place;
mod promotion;
mod ptx;
mod routine;
mod scope;
mod spawn;
mod statement;
mod temporary;

use std::collections::HashMap;
use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Ident;

use crate::errors::Errors;
use crate::syntax::hidden;
use crate::tree::{Expr, Fill, Kind, Site};
pub use attempt::EarlyReturn;
use holes::{Hole, Holes};
pub use host_names::HostNames;
pub use macros::as_list;
pub use routine::{Input, Output, Returns, Source};
pub use scope::Key;

/// A piece of the tree, and its shadow.
pub struct Checked<T = Expr> {
    pub tree: T,
    pub shadow: TokenStream,
    /// A hole that already has this expression's type.
    hole: Option<Hole>,
}

impl<T> Checked<T> {
    fn new(tree: T, shadow: TokenStream) -> Self {
        Self { tree, shadow, hole: None }
    }

    fn map<U>(self, change: impl FnOnce(T) -> U) -> Checked<U> {
        Checked { tree: change(self.tree), shadow: self.shadow, hole: self.hole }
    }
}

/// What surrounds an expression.
#[derive(Clone, Copy, Default)]
struct Context<'a> {
    /// Its value goes straight to a variable, a `return` or nowhere, so control flow needs no
    /// variable of its own.
    has_destination: bool,
    /// It is part of a branch's value, so a temporary that it borrows may outlive the branch.
    leaves_branch: bool,
    /// It is being cast to this type, which gives a literal its own.
    cast: Option<&'a syn::Type>,
}

impl Context<'_> {
    const STATEMENT: Self = Self { has_destination: true, leaves_branch: false, cast: None };
    const BRANCH: Self = Self { has_destination: true, leaves_branch: true, cast: None };

    /// The context of a field or element of this expression.
    fn part(self) -> Self {
        Self { leaves_branch: self.leaves_branch, ..Self::default() }
    }
}

/// What the function being checked may and may not do.
#[derive(Clone, Default)]
pub struct Setting {
    pub is_kernel: bool,
    pub track_caller: bool,
    pub early_return: EarlyReturn,
    /// In a `device_fn!`, a name that is called may be a variable of the host's.
    pub host_names: Option<HostNames>,
    /// The name of the trait method being defined, if it takes `self` by value.
    pub own_trait_method: Option<String>,
    /// The path by which it would call itself: its name, after `Self` for a method.
    pub own_path: Vec<String>,
}

pub struct Checker<'a> {
    errors: &'a mut Errors,
    setting: Setting,
    /// Each thread passes here at most once, and all in the same order.
    outermost: bool,
    /// It returns an `impl FnOnce`, which may have moved any variable.
    returns_fn_once: bool,
    /// The operators whose methods' twins are in scope, if their originals are.
    operator_methods: Vec<String>,
    /// How many expressions enclose the one being checked.
    depth: usize,
    /// A span of the user's, whose hygiene the holes take. With the macro's own, rustc would move
    /// their errors to the attribute.
    anchor: Span,
    holes: Holes,
    fills: Vec<TokenStream>,
    files: Vec<String>,
    scopes: scope::Scopes,
    fallbacks: fallbacks::Fallbacks,
    decoys: decoys::Decoys,
    /// Parts of the shadow that must wait until inference has seen all the rest.
    last: Vec<TokenStream>,
    /// The lowercase names that were used as values and are no variables.
    free_names: Vec<Ident>,
    /// Each call of a name that may be the host's variable.
    called_names: Vec<Ident>,
    /// The fill of each operator, index and call that has been checked, by its expression's address.
    operations: HashMap<*const syn::Expr, Option<Fill>>,
}

/// The parts of a descriptor that checking yields.
pub struct Findings {
    /// Statements that declare the holes and tie them.
    pub shadow: TokenStream,
    pub fills: Vec<TokenStream>,
    pub files: Vec<String>,
}

impl<'a> Checker<'a> {
    pub fn new(setting: Setting, anchor: Span, errors: &'a mut Errors) -> Self {
        Self {
            errors,
            outermost: setting.is_kernel,
            setting,
            returns_fn_once: false,
            operator_methods: Vec::new(),
            depth: 0,
            anchor,
            holes: Holes::new(),
            fills: Vec::new(),
            files: Vec::new(),
            scopes: scope::Scopes::default(),
            fallbacks: fallbacks::Fallbacks::default(),
            decoys: decoys::Decoys::default(),
            last: Vec::new(),
            free_names: Vec::new(),
            called_names: Vec::new(),
            operations: HashMap::new(),
        }
    }

    /// `loop {}` keeps the borrow checker and the const checker out of `shadow`, where the holes
    /// outlive the references in them and nothing is const.
    pub fn finish(self, shadow: &TokenStream) -> Findings {
        let (before, after) = self.holes.declarations();
        let (fallbacks, decoys, last) = (self.fallbacks, self.decoys, self.last);
        let last = (!last.is_empty()).then(|| quote!(if false { loop {} #(#last)* }));
        let shadow = quote! {
            #before
            if false {
                #fallbacks
                #decoys
                loop {}
                #shadow
            }
            #after
            #last
        };
        Findings { shadow, fills: self.fills, files: self.files }
    }

    /// The names from outside that were used as values, and each call of one.
    pub fn free_names(self) -> (Vec<Ident>, Vec<Ident>) {
        (self.free_names, self.called_names)
    }

    /// The fill that says what a checked operator, index or call does.
    fn operation(&self, expr: &syn::Expr) -> Option<Fill> {
        *self.operations.get(&std::ptr::from_ref(expr))?
    }

    fn hole(&mut self) -> Hole {
        self.hole_at(self.anchor)
    }

    fn hole_at(&mut self, span: Span) -> Hole {
        self.holes.add(self.anchor.located_at(span))
    }

    /// Adds an expression of type `Fill` to the descriptor.
    pub fn raw_fill(&mut self, fill: TokenStream) -> Fill {
        self.fills.push(fill);
        self.fills.len() as Fill - 1
    }

    /// Adds a fill made from `holes` by the runtime's function `how`, whose bounds rustc reports at `span`.
    fn fill(&mut self, how: &str, holes: &[Hole], span: Span) -> Fill {
        let how = Ident::new(how, span);
        let holes = holes.iter().map(|hole| hole.at(span));
        self.raw_fill(quote_spanned!(span=> __ws::fill::#how(#(#holes),*)))
    }

    /// A new hole, and the fill for its type.
    fn typed_hole(&mut self, span: Span) -> (Hole, Fill) {
        let hole = self.hole_at(span);
        (hole, self.fill("ty", &[hole], span))
    }

    /// A constant that rustc evaluates, and a shadow expression of its type.
    pub fn constant(
        &mut self,
        value: impl ToTokens,
        name: &str,
        span: Span,
    ) -> (Fill, TokenStream) {
        self.host_value(quote_spanned!(span=> const { #value }), name, span)
    }

    /// The same for an expression, whose value goes straight into the fill if it can.
    pub fn constant_value(
        &mut self,
        value: &syn::Expr,
        name: &str,
        span: Span,
    ) -> (Fill, TokenStream) {
        if !self.is_at_hand(value) {
            return self.constant(value, name, span);
        }
        let hole = self.hole_at(span);
        let fill = quote_spanned!(span=> __ws::fill::constant_value(#hole, #name, #value));
        (self.raw_fill(fill), quote_spanned!(span=> __ws::constant(#hole, || const { #value })))
    }

    /// The same for an expression that the linker evaluates, and that need not be `const`.
    fn host_value(&mut self, value: TokenStream, name: &str, span: Span) -> (Fill, TokenStream) {
        let hole = self.hole_at(span);
        let fill = self.raw_fill(quote_spanned!(span=> __ws::fill::constant(#hole, #name)));
        (fill, quote_spanned!(span=> __ws::constant(#hole, || #value)))
    }

    /// The fill for the struct or variant that `path` names, in the type of `hole`, and its shadow.
    fn variant(&mut self, hole: Hole, path: &syn::Path, span: Span) -> (Fill, TokenStream) {
        // No import can make this the name of a variant.
        if path.is_ident("Self") {
            return (self.fill("aggregate", &[hole], span), TokenStream::new());
        }
        let (probe, value) = (self.hole(), hidden("value"));
        let test = quote!(|#value| match #value { #path { .. } => true, _ => false });
        (self.fill("variant", &[hole, probe], span), quote!(__ws::probe(#hole, #probe, #test);))
    }

    pub fn site(&mut self, span: Span) -> Site {
        let span = span.unwrap();
        let name = span.file();
        let file = self.files.iter().position(|known| *known == name).unwrap_or_else(|| {
            self.files.push(name);
            self.files.len() - 1
        });
        Site {
            file: file as u32,
            line: span.line() as u32,
            column: span.column() as u32,
            blames_caller: self.setting.track_caller,
        }
    }

    fn node(&mut self, kind: Kind, span: Span) -> Expr {
        Expr { kind, site: self.site(span) }
    }

    fn checked(&mut self, kind: Kind, span: Span, shadow: TokenStream) -> Checked {
        Checked::new(self.node(kind, span), shadow)
    }

    /// An error in place of an expression. In the shadow it keeps rustc from adding errors that
    /// follow from it, while those that do not are still found.
    fn refuse(&mut self, tokens: impl ToTokens, message: impl Display) -> Checked {
        self.refuse_with(&syn::Error::new_spanned(tokens, message))
    }

    fn refuse_with(&mut self, error: &syn::Error) -> Checked {
        let shadow = error.to_compile_error();
        self.checked(Kind::Unit, error.span(), quote!({ #shadow }))
    }

    /// Checks code that some threads may skip or repeat.
    fn conditionally<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outermost = std::mem::replace(&mut self.outermost, false);
        let checked = self.scoped(check);
        self.outermost = outermost;
        checked
    }

    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.scopes.depth();
        let checked = check(self);
        self.scopes.leave_to(depth);
        checked
    }
}

/// Splits a list into its trees and its shadows.
fn unzip<T>(list: impl IntoIterator<Item = Checked<T>>) -> (Vec<T>, Vec<TokenStream>) {
    list.into_iter().map(|checked| (checked.tree, checked.shadow)).unzip()
}
