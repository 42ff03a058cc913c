//! Operators and assignment.

use proc_macro2::Span;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprAssign, ExprBinary, ExprUnary, Ident, Pat, UnOp, parse_quote_spanned};

use super::place::Access;
use super::{Checked, Checker, Context, Hole};
use crate::syntax::{bare_expr, operation_start, start};
use crate::tree::{Form, Kind, Place};

enum Class {
    Arithmetic,
    Comparison,
    Assignment,
}

/// The method of std that an operator stands for.
fn method(operator: BinOp) -> Option<(&'static str, Class)> {
    use Class::{Arithmetic, Assignment, Comparison};
    Some(match operator {
        BinOp::Add(_) => ("add", Arithmetic),
        BinOp::Sub(_) => ("sub", Arithmetic),
        BinOp::Mul(_) => ("mul", Arithmetic),
        BinOp::Div(_) => ("div", Arithmetic),
        BinOp::Rem(_) => ("rem", Arithmetic),
        BinOp::BitAnd(_) => ("bitand", Arithmetic),
        BinOp::BitOr(_) => ("bitor", Arithmetic),
        BinOp::BitXor(_) => ("bitxor", Arithmetic),
        BinOp::Shl(_) => ("shl", Arithmetic),
        BinOp::Shr(_) => ("shr", Arithmetic),
        BinOp::Eq(_) => ("eq", Comparison),
        BinOp::Ne(_) => ("ne", Comparison),
        BinOp::Lt(_) => ("lt", Comparison),
        BinOp::Le(_) => ("le", Comparison),
        BinOp::Gt(_) => ("gt", Comparison),
        BinOp::Ge(_) => ("ge", Comparison),
        BinOp::AddAssign(_) => ("add_assign", Assignment),
        BinOp::SubAssign(_) => ("sub_assign", Assignment),
        BinOp::MulAssign(_) => ("mul_assign", Assignment),
        BinOp::DivAssign(_) => ("div_assign", Assignment),
        BinOp::RemAssign(_) => ("rem_assign", Assignment),
        BinOp::BitAndAssign(_) => ("bitand_assign", Assignment),
        BinOp::BitOrAssign(_) => ("bitor_assign", Assignment),
        BinOp::BitXorAssign(_) => ("bitxor_assign", Assignment),
        BinOp::ShlAssign(_) => ("shl_assign", Assignment),
        BinOp::ShrAssign(_) => ("shr_assign", Assignment),
        _ => return None,
    })
}

pub fn is_assignment(operator: BinOp) -> bool {
    matches!(method(operator), Some((_, Class::Assignment)))
}

impl Checker<'_> {
    /// A hole with the type of `operand`, whose shadow is changed to tie it if need be.
    pub(super) fn tie_operand(&mut self, operand: &mut Checked, span: Span) -> Hole {
        if let Kind::Read(_) = operand.tree.kind {
            return self.tie_borrowed(operand, span);
        }
        operand.hole.unwrap_or_else(|| {
            let (hole, shadow) = (self.hole(), &operand.shadow);
            operand.shadow = quote_spanned!(span=> __ws::val(#hole, #shadow));
            hole
        })
    }

    fn tie_borrowed(&mut self, operand: &mut Checked, span: Span) -> Hole {
        let hole = self.tie_in_place(operand, span);
        if let Kind::Read(Place::Local(local)) = operand.tree.kind {
            self.scopes.holes[local] = Some(hole);
        }
        hole
    }

    pub(super) fn unary(&mut self, unary: &ExprUnary, context: Context<'_>) -> Checked {
        let (operator, span) = (unary.op, unary.op.span());
        let mut operand =
            self.expr(&unary.expr, Context { cast: context.cast, ..Context::default() });
        let hole = self.tie_borrowed(&mut operand, span);
        let callee =
            self.fill(if let UnOp::Not(_) = operator { "not" } else { "neg" }, &[hole], span);
        let kind = Kind::Apply(Form::Operator { callee, borrowed: 0 }, vec![operand.tree]);
        let shadow = operand.shadow;
        self.checked(kind, span, quote_spanned!(span=> (#operator __ws::Unhinted(#shadow).0)))
    }

    pub(super) fn binary(&mut self, binary: &ExprBinary) -> Checked {
        let (operator, span) = (binary.op, operation_start(&binary.left, binary.op.span()));
        let (method, class) = match (operator, method(operator)) {
            (BinOp::And(_) | BinOp::Or(_), _) => return self.lazy(binary),
            (_, Some((method, Class::Assignment))) => return self.compound_assign(binary, method),
            (_, Some(known)) => known,
            (_, None) => {
                return self.refuse(operator, "this operator cannot be translated for a kernel");
            }
        };
        let mut side = |expr: &Expr| {
            let mut operand = self.operand(expr);
            let hole = self.tie_operand(&mut operand, start(expr));
            (operand.tree, operand.shadow, hole)
        };
        let (left, left_shadow, left_hole) = side(&binary.left);
        let (right, right_shadow, right_hole) = side(&binary.right);
        let callee = self.fill(method, &[left_hole, right_hole], operator.span());
        let borrowed = if let Class::Comparison = class { 2 } else { 0 };
        let kind = Kind::Apply(Form::Operator { callee, borrowed }, vec![left, right]);
        self.checked(kind, span, quote_spanned!(span=> (#left_shadow #operator #right_shadow)))
    }

    fn lazy(&mut self, binary: &ExprBinary) -> Checked {
        let left = self.operand(&binary.left);
        let right = self.conditionally(|this| this.operand(&binary.right));
        let (operator, left_shadow, right_shadow) = (binary.op, left.shadow, right.shadow);
        let combine = if let BinOp::And(_) = operator { Kind::And } else { Kind::Or };
        let kind = combine(Box::new(left.tree), Box::new(right.tree));
        self.checked(kind, start(&binary.left), quote!((#left_shadow #operator #right_shadow)))
    }

    fn compound_assign(&mut self, binary: &ExprBinary, method: &str) -> Checked {
        let (symbol, span) = (binary.op, operation_start(&binary.left, binary.op.span()));
        let mut place = self.place(&binary.left, Access::Assign);
        let place_hole = self.tie_place(&mut place, span);
        let mut value = self.operand(&binary.right);
        let value_hole = self.tie_operand(&mut value, start(&binary.right));
        let operator = self.fill(method, &[place_hole, value_hole], symbol.span());

        let order_hole = self.hole();
        self.last.push(quote!(__ws::operands(#place_hole, #value_hole).order(#order_hole);));
        let order = self.fill("order", &[order_hole], span);

        let (place_shadow, value_shadow) = (place.shadow, value.shadow);
        let kind = Kind::CompoundAssign {
            operator,
            order,
            place: place.tree,
            value: Box::new(value.tree),
        };
        self.checked(kind, span, quote_spanned!(span=> (#place_shadow #symbol #value_shadow)))
    }

    pub(super) fn assign(&mut self, assign: &ExprAssign) -> Checked {
        let (span, right) = (start(&assign.left), &assign.right);
        if is_destructuring(&assign.left) {
            let mut targets = Vec::new();
            let pattern = as_pattern(&assign.left, &mut targets);
            let (places, parts): (Vec<&Expr>, Vec<Ident>) = targets.into_iter().unzip();
            let block =
                parse_quote_spanned!(span=> { let #pattern = #right; #(#places = #parts;)* });
            return self.block(&block, Context::STATEMENT);
        }
        let known_before = self.scopes.holes.clone();
        let value = self.operand(right);
        // rustc infers the place first, so that cannot use the holes which the value ties.
        self.scopes.holes[..known_before.len()].copy_from_slice(&known_before);
        let place = self.place(&assign.left, Access::Assign);
        let (place_shadow, value_shadow) = (place.shadow, value.shadow);
        let kind = Kind::Assign(place.tree, Box::new(value.tree));
        self.checked(kind, span, quote_spanned!(span=> (#place_shadow = #value_shadow)))
    }
}

fn is_destructuring(left: &Expr) -> bool {
    matches!(
        bare_expr(left),
        Expr::Array(_) | Expr::Call(_) | Expr::Infer(_) | Expr::Struct(_) | Expr::Tuple(_)
    )
}

/// The left side of a destructuring assignment as a pattern, with a variable for each of `targets`.
fn as_pattern<'e>(left: &'e Expr, targets: &mut Vec<(&'e Expr, Ident)>) -> Pat {
    let span = start(left);
    let mut each = |parts: &mut dyn Iterator<Item = &'e Expr>| -> Vec<Pat> {
        parts.map(|part| as_pattern(part, targets)).collect()
    };
    match bare_expr(left) {
        Expr::Infer(_) => parse_quote_spanned!(span=> _),
        Expr::Range(range) if range.start.is_none() && range.end.is_none() => {
            parse_quote_spanned!(span=> ..)
        }
        Expr::Tuple(tuple) => {
            let parts = each(&mut tuple.elems.iter());
            parse_quote_spanned!(span=> (#(#parts,)*))
        }
        Expr::Array(array) => {
            let parts = each(&mut array.elems.iter());
            parse_quote_spanned!(span=> [#(#parts),*])
        }
        Expr::Call(call) if let Expr::Path(path) = bare_expr(&call.func) => {
            let parts = each(&mut call.args.iter());
            parse_quote_spanned!(span=> #path(#(#parts),*))
        }
        Expr::Struct(literal) => {
            let parts = each(&mut literal.fields.iter().map(|field| &field.expr));
            let (path, members) = (&literal.path, literal.fields.iter().map(|field| &field.member));
            parse_quote_spanned!(span=> #path { #(#members: #parts,)* .. })
        }
        place => {
            let part =
                Ident::new(&format!("part{}", targets.len()), Span::mixed_site().located_at(span));
            targets.push((place, part.clone()));
            parse_quote_spanned!(span=> #part)
        }
    }
}
