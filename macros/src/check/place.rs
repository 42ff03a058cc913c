//! Places: what can be assigned to, borrowed or matched on.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprIndex, ExprPath, ExprReference, UnOp};

use super::scope::{Resolved, shadow_name};
use super::{Checked, Checker, Context, Hole};
use crate::syntax::{bare_expr, last_ident, member_name, operation_start, start};
use crate::tree::{Change, Fill, Kind, Place, Use};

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
        self.checked(
            Kind::Borrow { place: tree, is_shared: mutability.is_none() },
            span,
            quote_spanned!(span=> (&#mutability #shadow)),
        )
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
        let change = match access {
            Access::Read | Access::Borrow { mutable: false, .. } => Change::None,
            Access::Receiver(_, method) => Change::Method(method),
            Access::Call => Change::Contents,
            Access::Assign | Access::Borrow { .. } => Change::Value,
        };
        self.scopes.uses.extend(use_of(
            &place.tree,
            change,
            matches!(access, Access::Borrow { .. }),
        ));
        place
    }

    /// Notes that `place`, which has just been checked, is taken apart.
    pub(super) fn note_destructured(&mut self, place: &Place, expr: &Expr) {
        if let (Some(_), Some(used)) = (place.path(), self.scopes.uses.last_mut()) {
            used.destructured_at = Some(start(expr));
        }
    }

    /// A place, where `access` may be to only a part of it.
    fn base(&mut self, expr: &Expr, access: Access) -> Checked<Place> {
        let expr = bare_expr(expr);
        // An earlier expression may have had this address.
        self.operations.remove(&std::ptr::from_ref(expr));
        match expr {
            Expr::Path(path) if let Some(resolved) = self.local(path) => {
                self.variable(last_ident(&path.path), &resolved, access)
            }
            Expr::Field(field) => {
                let (Checked { tree, shadow, .. }, member) =
                    (self.base(&field.base, access), &field.member);
                Checked::new(
                    Place::Field(Box::new(without_derefs(tree)), member_name(member)),
                    quote!(#shadow.#member),
                )
            }
            Expr::Index(index) => {
                let place = self.index(index, access);
                if let Place::Index { how, .. } = place.tree {
                    self.operations.insert(expr, Some(how));
                }
                place
            }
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
        // Only a variable has an address.
        let shadow = match resolved.doubtful {
            true => quote!((*{ &raw const #variable; __ws::place(__ws::hole(), &#variable) })),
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
        let span = operation_start(&index.expr, index.bracket_token.span.join());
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
}

/// The variable that `place` is reached from, and what a `change` of the place is to it.
fn use_of(place: &Place, change: Change, is_borrow: bool) -> Option<Use> {
    fn walk(place: &Place, change: Change) -> Option<Use> {
        match place {
            Place::Local(local) => Some(Use {
                local: *local,
                fields: Vec::new(),
                change,
                is_whole: true,
                is_borrow: false,
                is_dereferenced: false,
                destructured_at: None,
            }),
            Place::Field(base, field) => walk(base, change).map(|mut used| {
                used.fields.extend(used.is_whole.then(|| field.clone()));
                used
            }),
            Place::Index { base, .. } => {
                let change = if let Change::Value = change { Change::Contents } else { change };
                Some(Use { is_whole: false, ..walk(base, change)? })
            }
            Place::Deref(pointer) if let Kind::Read(pointer) = &pointer.kind => {
                let used = walk(pointer, Change::None)?;
                let is_dereferenced = used.is_whole || used.is_dereferenced;
                Some(Use { is_whole: false, is_dereferenced, ..used })
            }
            _ => None,
        }
    }
    walk(place, change).map(|used| Use { is_borrow, ..used })
}

/// A field's base without its `*`s, which are implied: `(*a).b` is the path `a.b`.
fn without_derefs(base: Place) -> Place {
    match base {
        Place::Deref(pointer) if matches!(pointer.kind, Kind::Read(_)) => match pointer.kind {
            Kind::Read(pointer) => without_derefs(pointer),
            _ => unreachable!("the guard has seen it"),
        },
        other => other,
    }
}
