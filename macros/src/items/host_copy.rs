//! The user's own body, which is kept so that rustc checks it and the host can run it.

use quote::quote;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Expr, Ident, Item, Stmt, parse_quote};

use super::modules;
use crate::errors::Errors;
use crate::expand::written;
use crate::spawn::Spawn;

/// Makes a body of the kernel language fit for rustc.
pub fn prepare(body: &mut Block) {
    prepare_closure(body, &[]);
}

pub fn prepare_closure(body: &mut Block, captures: &[Ident]) {
    let imports = modules::imports(body);
    let uses = (!imports.is_empty()).then(|| modules::use_hidden_imports(body));
    ForHost { captures, taken: 0 }.visit_block_mut(body);
    if let Some(uses) = uses {
        body.stmts.insert(0, Stmt::Item(Item::Verbatim(quote!(#imports #uses))));
    }
}

/// Takes out what only kernels have: hints on loops, and spawns.
struct ForHost<'a> {
    captures: &'a [Ident],
    taken: usize,
}

impl VisitMut for ForHost<'_> {
    /// Puts the calls of macros back, unless they have some of those.
    fn visit_block_mut(&mut self, block: &mut Block) {
        let written = written::take(block, self.captures);
        let before = self.taken;
        syn::visit_mut::visit_block_mut(self, block);
        if let Some(mut written) = written {
            let mut outside_macros = Self { taken: 0, ..*self };
            outside_macros.visit_block_mut(&mut written);
            if outside_macros.taken == self.taken - before {
                *block = written;
            }
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::ForLoop(syn::ExprForLoop { attrs, body, .. })
        | Expr::Loop(syn::ExprLoop { attrs, body, .. })
        | Expr::While(syn::ExprWhile { attrs, body, .. }) = expr
        {
            let hints = attrs.extract_if(.., |attribute| attribute.path().is_ident("unroll"));
            let hints = Vec::from_iter(hints);
            self.taken += hints.len();
            // Keeps what the hint names from being reported as unused.
            for times in hints.iter().filter_map(|hint| hint.parse_args::<Expr>().ok()) {
                body.stmts.insert(0, parse_quote!(let _ = #times;));
            }
        }
        syn::visit_mut::visit_expr_mut(self, expr);
        if let Expr::MethodCall(call) = expr
            && let Some(spawn) = Spawn::of(call)
        {
            *expr = spawn.for_host();
            self.taken += 1;
        }
    }

    /// An inner function has its own attribute to do this.
    fn visit_item_mut(&mut self, _: &mut Item) {}
}

/// Refuses a `#[cfg]` that is left, as it is on nothing that could be taken out.
pub fn refuse_conditional_code(body: &Expr, errors: &mut Errors) {
    struct Finder<'a>(&'a mut Errors);
    impl Visit<'_> for Finder<'_> {
        fn visit_attribute(&mut self, attribute: &Attribute) {
            if attribute.path().is_ident("cfg") {
                self.0.at(
                    attribute,
                    "`#[cfg]` cannot go on a part of an expression: put it on a block",
                );
            }
        }
        fn visit_item(&mut self, _: &Item) {}
    }
    Finder(errors).visit_expr(body);
}
