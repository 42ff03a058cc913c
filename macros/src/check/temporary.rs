//! Values that are used as places, and how long Rust lets them live.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Expr;

use super::expr::number;
use super::place::Access;
use super::promotion::Candidate;
use super::{Checked, Checker, Context, Hole};
use crate::syntax::{last_ident, name, start};
use crate::tree::{Fill, Form, Kind, Place, Promotable};

impl Checker<'_> {
    pub(super) fn temporary(&mut self, expr: &Expr, access: Access) -> Checked<Place> {
        let name = match expr {
            Expr::Path(path) => name(last_ident(&path.path)),
            _ => String::new(),
        };
        let is_named = matches!(expr, Expr::Path(_) | Expr::Const(_));
        // Rust gives a borrowed constant a place that lasts for ever.
        let (may_be_static, method) = match access {
            Access::Assign if is_named => {
                let message = format!(
                    "a kernel cannot write to `{name}`, which is the host's: pass a `&mut` slice"
                );
                return self.refuse(expr, message).map(|error| Place::Temporary(Box::new(error)));
            }
            Access::Read => (is_named, None),
            Access::Receiver(_, method) => (true, Some(method)),
            Access::Borrow { mutable, .. } => (!mutable, None),
            Access::Assign | Access::Call => (false, None),
        };
        // Most methods of numbers take them by value, and then they need no place.
        let is_scalar_receiver = method.is_some()
            && (number(expr).is_some()
                || matches!(expr, Expr::Binary(_) | Expr::Cast(_) | Expr::Unary(_)));
        let is_hinted = matches!(access, Access::Borrow { .. }) && may_coerce_elements(expr);

        if may_be_static && !is_scalar_receiver && self.is_constant(expr) {
            let (fill, shadow) = match is_hinted {
                true => self.hinted_constant(&quote!(#expr), &quote!(const { #expr }), expr),
                false => self.constant_value(expr, &name, start(expr)),
            };
            return Checked::new(Place::Static(fill, method), shadow);
        }
        let leaves_branch = matches!(access, Access::Borrow { leaves_branch: true, .. });
        let temporary = self.computed(expr, leaves_branch, is_hinted);
        let candidate = may_be_static.then(|| self.candidate(expr)).flatten();
        let Some(Candidate { value, mut conditions }) = candidate else { return temporary };
        conditions.extend(method.map(|method| (Promotable::Unchanged, method)));
        conditions.extend(method.filter(|_| is_scalar_receiver).map(|m| (Promotable::Borrows, m)));

        let shadow = temporary.shadow;
        let (constant, shadow) = if is_hinted {
            self.hinted_constant(&shadow, &quote!(#value), expr)
        } else {
            let (constant, value) = self.host_value(quote!(#value), "", start(expr));
            (constant, quote!(__ws::Unhinted(#shadow).like(#value)))
        };
        let otherwise = Box::new(temporary.tree);
        Checked::new(Place::Promoted { constant, conditions, otherwise }, shadow)
    }

    fn computed(&mut self, expr: &Expr, leaves_branch: bool, is_hinted: bool) -> Checked<Place> {
        let (context, span) = (Context { leaves_branch, ..Context::default() }, start(expr));
        let value = match expr {
            Expr::Array(array) if is_hinted => {
                let ((parts, shadows), hole) = (self.parts(&array.elems, context), self.hole());
                let make = Form::Make(self.fill("aggregate", &[hole], span), None);
                let shadow = hinted(&quote_spanned!(span=> [#(#shadows),*]), hole);
                self.checked(Kind::Apply(make, parts), span, shadow)
            }
            _ => self.expr(expr, context),
        };
        if !leaves_branch {
            return value.map(|value| Place::Temporary(Box::new(value)));
        }
        let ((hole, ty), shadow) = (self.typed_hole(span), value.shadow);
        let shadow = match is_hinted {
            true => hinted(&shadow, hole),
            false => quote!(__ws::Unhinted(#shadow).val(#hole)),
        };
        Checked::new(Place::Extended(ty, Box::new(value.tree)), shadow)
    }

    /// The constant `value` of `expr`, whose type is that of `shadow` after the expected type has
    /// coerced its elements.
    fn hinted_constant(
        &mut self,
        shadow: &TokenStream,
        value: &TokenStream,
        expr: &Expr,
    ) -> (Fill, TokenStream) {
        let span = start(expr);
        let (ty, hole) = (self.hole(), self.hole_at(span));
        let fill = self.raw_fill(quote_spanned!(span=> __ws::fill::constant(#hole, "")));
        let (shadow, constant) =
            (hinted(shadow, ty), quote_spanned!(span=> __ws::constant_of(#ty, #hole, || #value)));
        (fill, quote!((if true { #shadow } else { #constant })))
    }
}

/// Whether this is an array like that in `&[&[1, 2], &[3]]`, whose elements the type that is expected
/// of the reference may coerce.
fn may_coerce_elements(expr: &Expr) -> bool {
    matches!(expr, Expr::Array(array) if array.elems.iter().any(|part| number(part).is_none()))
}

/// Ties `hole` to `shadow`. The type that is expected under a `&` passes into a branch, but not
/// through a function.
fn hinted(shadow: &TokenStream, hole: Hole) -> TokenStream {
    quote!((if true { #shadow } else { __ws::get(#hole) }))
}
