//! Values that are used as places, and how long Rust lets them live.

use quote::quote;
use syn::Expr;

use super::expr::number;
use super::place::Access;
use super::{Checked, Checker, Context};
use crate::syntax::{bare_expr, is_capitalised, last_ident, name, start};
use crate::tree::Place;

impl Checker<'_> {
    pub(super) fn temporary(&mut self, expr: &Expr, access: Access) -> Checked<Place> {
        let name = match expr {
            Expr::Path(path) => name(last_ident(&path.path)),
            _ => String::new(),
        };
        let is_named = matches!(expr, Expr::Path(_) | Expr::Const(_));
        let is_scalar = number(expr).is_some()
            || matches!(expr, Expr::Binary(_) | Expr::Cast(_) | Expr::Unary(_));
        // Rust gives a borrowed constant a place that lasts for ever.
        let (may_be_static, method) = match access {
            Access::Assign if is_named => {
                let message = format!(
                    "a kernel cannot write to `{name}`, which is the host's: pass a `&mut` slice"
                );
                return self.refuse(expr, message).map(|error| Place::Temporary(Box::new(error)));
            }
            Access::Read => (is_named, None),
            Access::Receiver(_, method) => (!is_scalar, Some(method)),
            Access::Borrow { mutable, .. } => (!mutable, None),
            Access::Assign | Access::Call => (false, None),
        };
        if may_be_static && self.is_constant(expr, false) {
            let (fill, shadow) = self.constant(expr, &name, start(expr));
            return Checked::new(Place::Static(fill, method), shadow);
        }
        let first_fill = self.fills.len();
        let temporary =
            self.computed(expr, matches!(access, Access::Borrow { leaves_branch: true, .. }));
        if !(may_be_static && self.is_constant(expr, true)) {
            return temporary;
        }
        let (operations, shadow) = (first_fill..self.fills.len(), temporary.shadow);
        let (constant, value) = self.host_value(quote!(#expr), "", start(expr));
        let place =
            Place::Promoted { constant, operations, method, otherwise: Box::new(temporary.tree) };
        Checked::new(place, quote!(__ws::Unhinted(#shadow).like(#value)))
    }

    fn computed(&mut self, expr: &Expr, leaves_branch: bool) -> Checked<Place> {
        let value = self.expr(expr, Context { leaves_branch, ..Context::default() });
        if !leaves_branch {
            return value.map(|value| Place::Temporary(Box::new(value)));
        }
        let ((hole, ty), shadow) = (self.typed_hole(start(expr)), value.shadow);
        Checked::new(
            Place::Extended(ty, Box::new(value.tree)),
            quote!(__ws::Unhinted(#shadow).val(#hole)),
        )
    }

    /// Whether `expr` is made of literals and constants alone. An operator or an index counts
    /// only with `arithmetic`, for it may be a user's and not `const`.
    fn is_constant(&self, expr: &Expr, arithmetic: bool) -> bool {
        let constant = |expr: &Expr| self.is_constant(expr, arithmetic);
        let is_item = |path: &syn::ExprPath| {
            self.local(path).is_none() && is_capitalised(last_ident(&path.path))
        };
        match bare_expr(expr) {
            expr if number(expr).is_some() => true,
            Expr::Lit(_) | Expr::Const(_) => true,
            Expr::Path(path) => is_item(path),
            Expr::Array(array) => array.elems.iter().all(constant),
            Expr::Tuple(tuple) => tuple.elems.iter().all(constant),
            Expr::Repeat(repeat) => constant(&repeat.expr),
            Expr::Struct(literal) => literal
                .fields
                .iter()
                .map(|field| &field.expr)
                .chain(literal.rest.as_deref())
                .all(constant),
            Expr::Call(call) => {
                matches!(bare_expr(&call.func), Expr::Path(path) if is_item(path))
                    && call.args.iter().all(constant)
            }
            Expr::Reference(reference) => {
                reference.mutability.is_none() && constant(&reference.expr)
            }
            Expr::Field(field) => constant(&field.base),
            Expr::Range(range) => {
                arithmetic && range.start.iter().chain(&range.end).all(|bound| constant(bound))
            }
            Expr::Index(index) => arithmetic && constant(&index.expr) && constant(&index.index),
            Expr::Cast(cast) => constant(&cast.expr),
            Expr::Unary(unary) => arithmetic && constant(&unary.expr),
            Expr::Binary(binary) => arithmetic && constant(&binary.left) && constant(&binary.right),
            _ => false,
        }
    }
}
