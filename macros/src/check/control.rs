//! Branches, loops and jumps.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Lifetime;
use syn::{
    Attribute, BinOp, Block, Expr, ExprForLoop, ExprIf, ExprMatch, Meta, RangeLimits, parse_quote,
};

use super::{Checked, Checker, Context, unzip};
use crate::syntax::{bare_expr, hidden, is_in_kernel_module, last_ident, start};
use crate::tree::{Arm, Condition, Header, Kind, Unroll};

/// The label of the block that stands for a function in the shadow, where `return` cannot be used.
pub fn function_label() -> Lifetime {
    Lifetime::new("'function", Span::mixed_site())
}

impl Checker<'_> {
    /// An `if`, `match`, loop or labelled block whose value has somewhere to go.
    pub(super) fn branching(&mut self, expr: &Expr) -> Checked {
        let span = start(expr);
        let (kind, shadow) = match expr {
            Expr::If(branch) => self.if_expr(branch),
            Expr::Match(choice) => self.match_expr(choice),
            Expr::ForLoop(each) => self.for_loop(each),
            Expr::Block(block) => self.conditionally(|this| {
                let (label, written) =
                    (this.scopes.declare_target(block.label.as_ref(), false), &block.label);
                let Checked { tree, shadow, .. } = this.block(&block.block, Context::BRANCH);
                (Kind::Labelled(label, Box::new(tree)), quote!(#written { #shadow }))
            }),
            Expr::Loop(forever) => {
                self.any_loop(&forever.attrs, forever.label.as_ref(), &forever.body, |_| {
                    (Header::While(Vec::new()), quote!(loop), TokenStream::new())
                })
            }
            Expr::While(until) => {
                self.any_loop(&until.attrs, until.label.as_ref(), &until.body, |this| {
                    let (conditions, shadow) = this.conditions(&until.cond);
                    (Header::While(conditions), quote!(while #shadow), TokenStream::new())
                })
            }
            _ => unreachable!("`expr` sends nothing else here"),
        };
        self.checked(kind, span, quote!((#shadow)))
    }

    /// The links of a chain of `&&`, whose `let`s bind names in the current scope.
    fn conditions(&mut self, chain: &Expr) -> (Vec<Condition>, TokenStream) {
        let mut links = Vec::new();
        split_chain(chain, &mut links);
        if !links.iter().any(|link| matches!(link, Expr::Let(_))) {
            links = vec![chain];
        }
        let (conditions, shadows) = unzip(links.into_iter().map(|link| match link {
            Expr::Let(test) => {
                let (place, written) = (self.scrutinee(&test.expr, [&*test.pat]), &test.pat);
                let pattern = self.pattern(written, true);
                let (shadow, ties) = (Self::tie_scrutinee(&place.shadow, [&pattern]), pattern.ties);
                let condition =
                    Condition::Matches(pattern.tree, place.tree, self.site(test.let_token.span));
                Checked::new(condition, quote!(let #written = #shadow && { #ties true }))
            }
            _ => self.operand(link).map(Condition::Holds),
        }));
        (conditions, quote!(#(#shadows)&&*))
    }

    fn if_expr(&mut self, branch: &ExprIf) -> (Kind, TokenStream) {
        let ((conditions, test), then) = self.conditionally(|this| {
            (this.conditions(&branch.cond), this.block(&branch.then_branch, Context::BRANCH))
        });
        let otherwise = branch.else_branch.as_ref();
        let otherwise =
            otherwise.map(|(_, rest)| self.conditionally(|this| this.expr(rest, Context::BRANCH)));
        let (then_shadow, else_shadow) = (then.shadow, otherwise.iter().map(|rest| &rest.shadow));
        let shadow = quote!(if #test { #then_shadow } #(else { #else_shadow })*);
        let otherwise = otherwise.map(|rest| Box::new(rest.tree));
        (Kind::If { conditions, then: Box::new(then.tree), otherwise }, shadow)
    }

    fn match_expr(&mut self, choice: &ExprMatch) -> (Kind, TokenStream) {
        let mut place = self.scrutinee(&choice.expr, choice.arms.iter().map(|arm| &arm.pat));
        let whole = self.tie_place(&mut place, start(&choice.expr));
        let (arms, shadows) = unzip(choice.arms.iter().map(|arm| {
            self.conditionally(|this| {
                let (pattern, written) = (this.pattern(&arm.pat, true), &arm.pat);
                let (guard, test) = arm.guard.as_ref().map(|(_, guard)| this.conditions(guard)).unzip();
                let Checked { tree: body, shadow, .. } = this.expr(&arm.body, Context::BRANCH);
                let (root, test, ties) = (pattern.root.into_iter(), test.into_iter(), pattern.ties);
                let shadow = quote!(#written #(if #test)* => { #(__ws::same(#whole, #root);)* #ties #shadow });
                let site = this.site(arm.fat_arrow_token.spans[0]);
                Checked::new(Arm { pattern: pattern.tree, guard: guard.unwrap_or_default(), body, site }, shadow)
            })
        }));
        let scrutinee = place.shadow;
        (Kind::Match(place.tree, arms), quote!(match #scrutinee { #(#shadows)* }))
    }

    /// `header` gives the loop's header, its shadow, and statements to begin the shadow's body.
    fn any_loop(
        &mut self,
        attributes: &[Attribute],
        written: Option<&syn::Label>,
        body: &Block,
        header: impl FnOnce(&mut Self) -> (Header, TokenStream, TokenStream),
    ) -> (Kind, TokenStream) {
        let (unroll, unroll_shadow) = self.unroll(attributes);
        self.conditionally(|this| {
            let label = this.scopes.declare_target(written, true);
            let first_use = this.scopes.uses.len();
            let (header, header_shadow, ties) = header(this);
            let Checked { tree, shadow, .. } = this.block(body, Context::STATEMENT);
            let uses = first_use..this.scopes.uses.len();
            let kind = Kind::Loop { label, unroll, header, body: Box::new(tree), uses };
            (kind, quote!(#written #header_shadow { #unroll_shadow #ties #shadow }))
        })
    }

    fn unroll(&mut self, attributes: &[Attribute]) -> (Unroll, TokenStream) {
        let Some(attribute) =
            attributes.iter().find(|attribute| attribute.path().is_ident("unroll"))
        else {
            return (Unroll::Default, TokenStream::new());
        };
        match (&attribute.meta, attribute.parse_args::<Expr>()) {
            (Meta::Path(_), _) => (Unroll::Fully, TokenStream::new()),
            (_, Ok(times)) => {
                let (fill, shadow) =
                    self.constant_value(&parse_quote!((#times) as u32), "", start(&times));
                (Unroll::By(fill), quote!(#shadow;))
            }
            _ => (
                Unroll::Default,
                self.refuse(attribute, "write `#[unroll]`, or `#[unroll(4)]` with a constant")
                    .shadow,
            ),
        }
    }

    fn for_loop(&mut self, each: &ExprForLoop) -> (Kind, TokenStream) {
        let span = start(&each.expr);
        let counted = match bare_expr(&each.expr) {
            Expr::Range(range) if matches!(range.limits, RangeLimits::HalfOpen(_)) => {
                range.start.as_ref().zip(range.end.as_ref())
            }
            _ => None,
        };
        let hole = self.hole();
        let (mut operands, shadows) = match counted {
            Some((start, end)) => self.parts([&**start, &**end], Context::default()),
            None => self.parts([&*each.expr], Context::default()),
        };
        let (fill, items) = match &shadows[..] {
            [start, end] => {
                (self.fill("counter", &[hole], span), quote!(__ws::val(#hole, #start)..#end))
            }
            _ => (
                self.fill("items", &[hole], span),
                quote_spanned!(span=> __ws::val(#hole, #(#shadows)*)),
            ),
        };
        self.any_loop(&each.attrs, each.label.as_ref(), &each.body, |this| {
            let (checked, written, item) =
                (this.pattern(&each.pat, false), &each.pat, hidden("item"));
            let (value, ties) = (Self::tie_scrutinee(&quote!(#item), [&checked]), checked.ties);
            let (pattern, last) =
                (checked.tree, Box::new(operands.pop().expect("one or two were checked")));
            let header = match operands.pop() {
                Some(start) => {
                    Header::Count { ty: fill, pattern, start: Box::new(start), end: last }
                }
                None => Header::Iterate {
                    header: fill,
                    pattern,
                    items: last,
                    counts: counts(&each.expr),
                },
            };
            (header, quote!(for #item in #items), quote!(let #written = #value; #ties))
        })
    }

    pub(super) fn jump(&mut self, expr: &Expr) -> Checked {
        let span = start(expr);
        let (written, value) = match expr {
            Expr::Break(jump) => (jump.label.as_ref(), jump.expr.as_ref()),
            Expr::Continue(jump) => (jump.label.as_ref(), None),
            Expr::Return(jump) => (None, jump.expr.as_ref()),
            _ => unreachable!("`expr` sends nothing else here"),
        };
        let value = value.map(|value| self.expr(value, Context::STATEMENT));
        let (value, shadow) = value.map(|value| (Box::new(value.tree), value.shadow)).unzip();
        let (kind, shadow) = match (expr, self.scopes.target(written)) {
            (Expr::Return(_), _) => {
                let label = function_label();
                (Kind::Return(value), quote_spanned!(span=> (break #label #shadow)))
            }
            (Expr::Break(_), Some(label)) => {
                (Kind::Break(label, value), quote_spanned!(span=> (break #written #shadow)))
            }
            (_, Some(label)) => (Kind::Continue(label), quote_spanned!(span=> (continue #written))),
            (_, None) => return self.refuse(expr, "there is no such loop or label to jump to"),
        };
        self.checked(kind, span, shadow)
    }
}

fn counts(items: &Expr) -> bool {
    match bare_expr(items) {
        Expr::Range(range) => range.end.is_some(),
        Expr::MethodCall(call) => {
            ["step_by", "rev", "skip", "take"].iter().any(|name| call.method == name)
                && counts(&call.receiver)
        }
        Expr::Call(call) if let Expr::Path(function) = bare_expr(&call.func) => {
            is_in_kernel_module(&function.path) && last_ident(&function.path) == "stride"
        }
        _ => false,
    }
}

fn split_chain<'e>(chain: &'e Expr, links: &mut Vec<&'e Expr>) {
    match chain {
        Expr::Binary(binary) if matches!(binary.op, BinOp::And(_)) => {
            split_chain(&binary.left, links);
            links.push(&binary.right);
        }
        _ => links.push(chain),
    }
}
