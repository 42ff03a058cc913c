//! Which borrowed values rustc may promote to statics, which live for ever.
//!
//! rustc promotes a value that is computed from constants alone and is assigned in one place. So it
//! sees through blocks, and through branches of which all but one diverge. Taking too much for a
//! constant is harmless: nothing can tell a shared reference to a static from one to an equal value.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, ExprPath, parse_quote};

use super::Checker;
use super::expr::number;
use super::operators::is_assignment;
use super::outcomes::Outcomes;
use crate::syntax::{bare_expr, is_capitalised, last_ident};
use crate::tree::{Fill, Promotable};

/// The functions that a kernel can call and whose calls rustc promotes.
const FUNCTIONS: [&str; 2] = ["align_of", "size_of"];

/// A value that is a constant if its conditions hold.
pub struct Candidate {
    /// An expression of that value, without the statements and branches that were around its parts.
    pub value: Expr,
    pub conditions: Vec<(Promotable, Fill)>,
}

impl Checker<'_> {
    /// Whether `expr` is made of literals and constants alone, and so needs no translating.
    pub(super) fn is_constant(&self, expr: &Expr) -> bool {
        self.constant_parts(expr)
            .is_some_and(|parts| parts.iter().all(|part| self.is_constant(part)))
    }

    /// `expr` must have been checked.
    pub(super) fn candidate(&self, expr: &Expr) -> Option<Candidate> {
        let mut conditions = Vec::new();
        let value = self.promotable(expr, &mut conditions)?;
        Some(Candidate { value, conditions })
    }

    fn is_item(&self, path: &ExprPath) -> bool {
        self.local(path).is_none() && is_capitalised(last_ident(&path.path))
    }

    /// The parts of an expression that is a constant if they are, whatever their types.
    fn constant_parts<'e>(&self, expr: &'e Expr) -> Option<Vec<&'e Expr>> {
        Some(match bare_expr(expr) {
            expr if number(expr).is_some() => Vec::new(),
            Expr::Lit(_) | Expr::Const(_) => Vec::new(),
            Expr::Macro(call) if crate::std_macros::is_constant(&call.mac) => Vec::new(),
            Expr::Path(path) if self.is_item(path) => Vec::new(),
            Expr::Array(array) => array.elems.iter().collect(),
            Expr::Tuple(tuple) => tuple.elems.iter().collect(),
            Expr::Repeat(repeat) => vec![&repeat.expr],
            Expr::Struct(literal) => {
                let fields = literal.fields.iter().map(|field| &field.expr);
                fields.chain(literal.rest.as_deref()).collect()
            }
            Expr::Call(call) if callee(call).is_some_and(|path| self.is_item(path)) => {
                call.args.iter().collect()
            }
            Expr::Reference(reference) if reference.mutability.is_none() => vec![&reference.expr],
            Expr::Field(field) => vec![&field.base],
            Expr::Cast(cast) => vec![&cast.expr],
            _ => return None,
        })
    }

    fn promotable(&self, expr: &Expr, conditions: &mut Vec<(Promotable, Fill)>) -> Option<Expr> {
        let expr = bare_expr(expr);
        let (parts, operation) = match expr {
            _ if let Some(parts) = self.constant_parts(expr) => (parts, None),
            Expr::Range(range) => {
                (range.start.iter().chain(&range.end).map(|end| &**end).collect(), None)
            }
            Expr::Index(index) => (vec![&*index.expr, &index.index], self.operation(expr)),
            Expr::Unary(unary) => (vec![&*unary.expr], self.operation(expr)),
            Expr::Binary(binary) if is_assignment(binary.op) => return Some(parse_quote!(())),
            Expr::Binary(binary) => (vec![&*binary.left, &binary.right], self.operation(expr)),
            Expr::Call(call)
                if let Some(path) = callee(call).filter(|_| call.args.is_empty())
                    && FUNCTIONS.iter().any(|name| last_ident(&path.path) == name) =>
            {
                (Vec::new(), Some(self.operation(expr)?))
            }
            Expr::Block(_) | Expr::Unsafe(_) | Expr::If(_) | Expr::Match(_) | Expr::Loop(_) => {
                return self.only_outcome(expr, conditions);
            }
            Expr::Assign(_) | Expr::ForLoop(_) | Expr::While(_) => return Some(parse_quote!(())),
            _ => return None,
        };
        conditions.extend(operation.map(|fill| (Promotable::BuiltIn, fill)));
        let values = parts.iter().map(|part| self.promotable(part, conditions));
        let values: Vec<Expr> = values.collect::<Option<_>>()?;
        let mut whole = expr.clone();
        parts_mut(&mut whole).into_iter().zip(values).for_each(|(part, value)| *part = value);
        Some(whole)
    }

    /// The value of control flow that has one constant outcome, beside calls that may return `!`.
    fn only_outcome(&self, flow: &Expr, conditions: &mut Vec<(Promotable, Fill)>) -> Option<Expr> {
        let Outcomes { found, may_be_unit, .. } = Outcomes::of(flow)?;
        let mut only = (found.is_empty() && may_be_unit).then(|| parse_quote!(()));
        for (outcome, items) in found {
            let mut own = Vec::new();
            match (self.promotable(outcome, &mut own), outcome) {
                (Some(value), _) if only.is_none() => only = Some(with_items(&items, value)),
                (None, Expr::Call(_) | Expr::MethodCall(_)) => {
                    own = vec![(Promotable::Diverges, self.operation(outcome)?)]
                }
                _ => return None,
            }
            conditions.extend(own);
        }
        only
    }
}

fn callee(call: &syn::ExprCall) -> Option<&ExprPath> {
    if let Expr::Path(path) = bare_expr(&call.func) { Some(path) } else { None }
}

/// `value`, inside blocks that declare these items.
fn with_items(blocks: &[TokenStream], value: Expr) -> Expr {
    let blocks = blocks.iter().filter(|items| !items.is_empty());
    blocks.rfold(value, |value, items| Expr::Verbatim(quote!(({ #items #value }))))
}

/// The operands of an expression, in the order of the source.
fn parts_mut(expr: &mut Expr) -> Vec<&mut Expr> {
    match expr {
        Expr::Array(syn::ExprArray { elems: parts, .. })
        | Expr::Tuple(syn::ExprTuple { elems: parts, .. })
        | Expr::Call(syn::ExprCall { args: parts, .. }) => parts.iter_mut().collect(),
        Expr::Repeat(syn::ExprRepeat { expr: part, .. })
        | Expr::Reference(syn::ExprReference { expr: part, .. })
        | Expr::Field(syn::ExprField { base: part, .. })
        | Expr::Cast(syn::ExprCast { expr: part, .. })
        | Expr::Unary(syn::ExprUnary { expr: part, .. }) => vec![part],
        Expr::Index(syn::ExprIndex { expr: left, index: right, .. })
        | Expr::Binary(syn::ExprBinary { left, right, .. }) => vec![left, right],
        Expr::Range(range) => {
            range.start.iter_mut().chain(&mut range.end).map(|end| &mut **end).collect()
        }
        Expr::Struct(literal) => {
            let fields = literal.fields.iter_mut().map(|field| &mut field.expr);
            fields.chain(literal.rest.as_deref_mut()).collect()
        }
        _ => Vec::new(),
    }
}
