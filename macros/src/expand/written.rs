//! The *note* that starts a body that has been expanded: `expanded_from!({ body } samples)`.
//!
//! It has the body as it was written, so that the host's copy gets rustc's own errors, lints and
//! panics. It also has a name in each hygiene that is a macro's own.

use proc_macro2::{Ident, Span, TokenTree};
use quote::ToTokens;
use syn::{Block, Expr, ImplItem, Item, Macro, Stmt, TraitItem, parse_quote};

use super::Subject;
use super::origins::Origins;
use crate::parse;
use crate::syntax::{hygiene, last_ident, private};

pub fn is_note(call: &Macro) -> bool {
    last_ident(&call.path) == "expanded_from"
        && call.path.segments.iter().any(|segment| segment.ident == "__private")
}

fn note(body: &mut Block) -> Option<&mut Macro> {
    match body.stmts.first_mut()? {
        Stmt::Macro(call) if is_note(&call.mac) => Some(&mut call.mac),
        _ => None,
    }
}

/// Takes the note out of a body, and gives what was written, unless a macro there names one of the
/// `captures` itself. That would be the host's variable, and not the kernel's view of it.
pub fn take(body: &mut Block, captures: &[Ident]) -> Option<Block> {
    let note = note(body)?.clone();
    body.stmts.remove(0);
    let captures = Vec::from_iter(captures.iter().map(|name| hygiene(name.span())));
    if !captures.is_empty() && samples(&note).any(|own| captures.contains(&hygiene(own))) {
        return None;
    }
    parse::block(note.tokens.into_iter().next()?.into()).ok()
}

pub fn samples(note: &Macro) -> impl Iterator<Item = Span> {
    note.tokens.clone().into_iter().skip(1).map(|sample| sample.span())
}

/// Gives a note to each body that has none yet.
pub(super) fn keep(subject: &mut Subject) {
    let private = private();
    for body in bodies(subject) {
        if note(body).is_none() {
            let note = parse_quote!(#private::expanded_from!(#body););
            body.stmts.insert(0, note);
        }
    }
}

pub(super) fn list_origins(subject: &mut Subject, origins: &Origins) {
    for note in bodies(subject).into_iter().filter_map(note) {
        note.tokens.extend(origins.own().map(|span| TokenTree::from(Ident::new("x", span))));
    }
}

fn bodies(subject: &mut Subject) -> Vec<&mut Block> {
    match subject {
        Subject::Item(Item::Fn(function)) => vec![&mut function.block],
        Subject::Item(Item::Impl(block)) => {
            let bodies = block.items.iter_mut().filter_map(|item| match item {
                ImplItem::Fn(method) => Some(&mut method.block),
                _ => None,
            });
            bodies.collect()
        }
        Subject::Item(Item::Trait(definition)) => {
            let bodies = definition.items.iter_mut().filter_map(|item| match item {
                TraitItem::Fn(method) => method.default.as_mut(),
                _ => None,
            });
            bodies.collect()
        }
        Subject::Item(_) => Vec::new(),
        Subject::Closure(expr) => Vec::from_iter(closure_body(expr)),
    }
}

fn closure_body(expr: &mut Expr) -> Option<&mut Block> {
    match expr {
        Expr::Group(inner) => closure_body(&mut inner.expr),
        Expr::Paren(inner) => closure_body(&mut inner.expr),
        Expr::Closure(closure) => {
            if !matches!(&*closure.body, Expr::Block(block) if block.label.is_none()) {
                let value = closure.body.to_token_stream();
                *closure.body = parse_quote!({ #value });
            }
            let Expr::Block(body) = &mut *closure.body else { return None };
            Some(&mut body.block)
        }
        _ => None,
    }
}
