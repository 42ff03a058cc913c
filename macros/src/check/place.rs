//! Places: what can be assigned to, borrowed or matched on.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprIndex, ExprPath, ExprReference, UnOp};

use super::expr::number;
use super::scope::{Resolved, shadow_name};
use super::{Checked, Checker, Context, Hole};
use crate::syntax::{bare_expr, is_capitalised, last_ident, member_name, name, start};
use crate::tree::{Fill, Kind, Place, Use};

/// What is done with a place.
#[derive(Clone, Copy)]
pub enum Access {
    Read,
    Borrow {
        mutable: bool,
        leaves_branch: bool,
    },
    Assign,
    /// It is a closure and is called, which may change it.
    Call,
    /// A method is called on it, and only rustc knows whether that takes `&mut self`.
    Receiver(Hole, Fill),
}

impl Checker<'_> {
    pub(super) fn local(&self, path: &ExprPath) -> Option<Resolved> {
        self.scopes.resolve(path.path.get_ident().filter(|_| path.qself.is_none())?)
    }

    pub(super) fn read(&mut self, expr: &Expr) -> Checked {
        let place = self.place(expr, Access::Read);
        self.value_of(place, expr)
    }

    fn value_of(&mut self, place: Checked<Place>, expr: &Expr) -> Checked {
        place.map(|place| self.node(Kind::Read(place), start(expr)))
    }

    pub(super) fn borrow(&mut self, reference: &ExprReference, context: Context<'_>) -> Checked {
        let (mutability, span) = (reference.mutability, reference.and_token.span);
        let access =
            Access::Borrow { mutable: mutability.is_some(), leaves_branch: context.leaves_branch };
        let Checked { tree, shadow, .. } = self.place(&reference.expr, access);
        self.checked(Kind::Borrow(tree), span, quote_spanned!(span=> (&#mutability #shadow)))
    }

    pub(super) fn is_place(&self, expr: &Expr) -> bool {
        match bare_expr(expr) {
            Expr::Path(path) => self.local(path).is_some(),
            Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
            Expr::Field(_) | Expr::Index(_) => true,
            _ => false,
        }
    }

    pub(super) fn place(&mut self, expr: &Expr, access: Access) -> Checked<Place> {
        let place = self.base(expr, access);
        if let (&Place::Local(local), Access::Assign | Access::Borrow { mutable: true, .. }) =
            (&place.tree, access)
        {
            self.scopes.uses.push((local, Use::Replace));
        }
        place
    }

    /// A place, where `access` may be to only a part of it.
    fn base(&mut self, expr: &Expr, access: Access) -> Checked<Place> {
        let expr = bare_expr(expr);
        match expr {
            Expr::Path(path) if let Some(resolved) = self.local(path) => {
                self.variable(last_ident(&path.path), &resolved, access)
            }
            Expr::Field(field) => {
                let (Checked { tree, shadow, .. }, member) =
                    (self.base(&field.base, access), &field.member);
                Checked::new(
                    Place::Field(Box::new(tree), member_name(member)),
                    quote!(#shadow.#member),
                )
            }
            Expr::Index(index) => self.index(index, access),
            Expr::Unary(unary) if let UnOp::Deref(star) = unary.op => {
                let Checked { tree, shadow, .. } = if self.is_place(&unary.expr) {
                    let pointer = self.base(&unary.expr, access);
                    self.value_of(pointer, &unary.expr)
                } else {
                    self.operand(&unary.expr)
                };
                Checked::new(Place::Deref(Box::new(tree)), quote!((#star #shadow)))
            }
            _ => self.temporary(expr, access),
        }
    }

    fn variable(
        &mut self,
        ident: &syn::Ident,
        resolved: &Resolved,
        access: Access,
    ) -> Checked<Place> {
        let (local, variable) = (resolved.local, shadow_name(ident));
        if let Access::Borrow { mutable: true, .. } | Access::Receiver(..) = access {
            self.scopes.locals[local].exposed = true;
        }
        let reads = matches!(access, Access::Read | Access::Borrow { mutable: false, .. });
        self.scopes.uses.push((local, if reads { Use::Read } else { Use::Change }));
        // Only a variable can be assigned to.
        let shadow = match resolved.doubtful {
            true => quote!((*{ #variable = __ws::dead(); __ws::place(__ws::hole(), &#variable) })),
            false => quote!(#variable),
        };
        Checked { tree: Place::Local(local), shadow, hole: self.scopes.holes[local] }
    }

    /// A hole with the type of `place`, whose shadow is changed to tie it if need be.
    pub(super) fn tie_place(&mut self, place: &mut Checked<Place>, span: Span) -> Hole {
        let hole = self.tie_in_place(place, span);
        if let Place::Local(local) = place.tree {
            self.scopes.holes[local] = Some(hole);
        }
        hole
    }

    /// Like `tie_place`, for any expression that must be neither moved nor coerced.
    pub(super) fn tie_in_place<T>(&mut self, checked: &mut Checked<T>, span: Span) -> Hole {
        checked.hole.unwrap_or_else(|| {
            let (hole, shadow) = (self.hole(), &checked.shadow);
            // Spanned as the original is, so that an error in both copies is shown once.
            let arguments = quote_spanned!(shadow.clone().into_iter().last().map_or(span, |last| last.span())=> (#hole, &#shadow));
            let place = quote_spanned!(span=> *__ws::place #arguments);
            checked.shadow = quote!((#place));
            hole
        })
    }

    fn index(&mut self, index: &ExprIndex, access: Access) -> Checked<Place> {
        let span = start(&index.expr);
        let mut base = self.base(&index.expr, access);
        let base_hole = self.tie_place(&mut base, span).at(span);
        let mut position = self.operand(&index.index);
        let position_hole = self.tie_operand(&mut position, start(&index.index));
        let access: TokenStream = match access {
            Access::Read | Access::Call | Access::Borrow { mutable: false, .. } => {
                quote!(__ws::hole::<((), __ws::Shared)>())
            }
            Access::Assign | Access::Borrow { .. } => quote!(__ws::hole::<((), __ws::Exclusive)>()),
            Access::Receiver(call, _) => quote!(#call),
        };
        let how = self.raw_fill(
            quote_spanned!(span=> __ws::fill::index(#base_hole, #position_hole, #access)),
        );
        let (base_shadow, position_shadow) = (base.shadow, position.shadow);
        let sites = [span, index.bracket_token.span.open()].map(|span| self.site(span));
        Checked::new(
            Place::Index { how, base: Box::new(base.tree), index: Box::new(position.tree), sites },
            quote_spanned!(index.bracket_token.span.join()=> #base_shadow[#position_shadow]),
        )
    }

    /// A value where a place is needed.
    fn temporary(&mut self, expr: &Expr, access: Access) -> Checked<Place> {
        let span = start(expr);
        let name = match expr {
            Expr::Path(path) => name(last_ident(&path.path)),
            _ => String::new(),
        };
        let is_named = matches!(expr, Expr::Path(_) | Expr::Const(_));
        // Rust gives a borrowed constant a place that lasts for ever.
        let is_static = match access {
            Access::Assign if is_named => {
                let message = format!(
                    "a kernel cannot write to `{name}`, which is the host's: pass a `&mut` slice"
                );
                return self.refuse(expr, message).map(|error| Place::Temporary(Box::new(error)));
            }
            Access::Assign | Access::Call | Access::Borrow { mutable: true, .. } => false,
            Access::Read => is_named && self.is_constant(expr, false),
            Access::Receiver(..) => number(expr).is_none() && self.is_constant(expr, false),
            Access::Borrow { .. } => self.is_constant(expr, self.setting.returns_borrow),
        };
        if is_static {
            let (fill, shadow) = self.constant(expr, &name, span);
            let method = if let Access::Receiver(_, method) = access { Some(method) } else { None };
            return Checked::new(Place::Static(fill, method), shadow);
        }
        let outlives = match access {
            Access::Borrow { leaves_branch, .. } => leaves_branch || self.is_constant(expr, true),
            _ => false,
        };
        let value = self.expr(expr, Context { leaves_branch: outlives, ..Context::default() });
        if !outlives {
            return value.map(|value| Place::Temporary(Box::new(value)));
        }
        let ((hole, ty), shadow) = (self.typed_hole(span), value.shadow);
        Checked::new(
            Place::Extended(ty, Box::new(value.tree)),
            quote!(__ws::Unhinted(#shadow).val(#hole)),
        )
    }

    /// Whether `expr` is made of literals and constants alone. An operator counts only with
    /// `arithmetic`, for it may be a user's and not `const`.
    fn is_constant(&self, expr: &Expr, arithmetic: bool) -> bool {
        let constant = |expr: &Expr| self.is_constant(expr, arithmetic);
        let is_item =
            |path: &ExprPath| self.local(path).is_none() && is_capitalised(last_ident(&path.path));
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
            Expr::Cast(cast) => constant(&cast.expr),
            Expr::Unary(unary) => arithmetic && constant(&unary.expr),
            Expr::Binary(binary) => arithmetic && constant(&binary.left) && constant(&binary.right),
            _ => false,
        }
    }
}
