//! Expressions: the dispatch over all of them, and literals, paths, casts and aggregates.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Expr, ExprCast, ExprPath, ExprRange, ExprStruct, GenericArgument, Lit, PathArguments, Type,
    UnOp,
};

use super::place::Access;
use super::{Checked, Checker, Context, Hole, unzip};
use crate::syntax::{bare_expr, bare_type, is_capitalised, last_ident, member_name, name, start};
use crate::tree::{Fill, Form, Kind, Place};

/// Each level takes stack in this macro, in the linker and in the C++ compilers.
const DEEPEST: usize = 200;

impl Checker<'_> {
    pub(super) fn operand(&mut self, expr: &Expr) -> Checked {
        self.expr(expr, Context::default())
    }

    pub(super) fn expr(&mut self, expr: &Expr, context: Context<'_>) -> Checked {
        if self.depth == DEEPEST {
            let message = format!(
                "a kernel's code can nest at most {DEEPEST} levels deep: give a part of this a name"
            );
            return self.refuse_with(&syn::Error::new(start(expr), message));
        }
        self.depth += 1;
        let checked = self.any_expr(expr, context);
        self.depth -= 1;
        let operation = match checked.tree.kind {
            Kind::Apply(
                Form::Operator { callee, .. } | Form::Call { callee, .. } | Form::Method(callee),
                _,
            ) => Some(callee),
            Kind::Read(Place::Index { how, .. }) => Some(how),
            _ => None,
        };
        self.operations.insert(bare_expr(expr), operation);
        checked
    }

    fn any_expr(&mut self, expr: &Expr, context: Context<'_>) -> Checked {
        if let Expr::Paren(paren) = expr {
            let mut inner = self.expr(&paren.expr, context);
            // Rust reports an operator's panic at the parenthesis.
            if let Kind::Apply(Form::Operator { .. }, _) = inner.tree.kind {
                inner.tree.site = self.site(start(expr));
            }
            return inner;
        }
        let expr = bare_expr(expr);
        let span = start(expr);
        if let Some(number) = number(expr) {
            return self.number(expr, number, context.cast);
        }
        match expr {
            Expr::Lit(literal) => match &literal.lit {
                Lit::Bool(truth) => self.checked(Kind::Bool(truth.value), span, quote!(#truth)),
                _ => self.constant_expr(expr, ""),
            },
            Expr::Const(_) => self.constant_expr(expr, ""),
            Expr::Path(path) if self.local(path).is_none() => self.item_path(expr, path),
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => self.read(expr),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => self.read(expr),
            Expr::Reference(reference) => self.borrow(reference, context),
            Expr::Unary(unary) => self.unary(unary, context),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Assign(assign) => self.assign(assign),
            Expr::Cast(cast) => self.cast(cast, context),
            Expr::Call(call) => self.call(call, context),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Closure(closure) => self.closure(closure),
            Expr::Macro(call) => self.macro_call(&call.mac, context),

            Expr::Tuple(tuple) if tuple.elems.is_empty() => {
                self.checked(Kind::Unit, span, quote!(()))
            }
            Expr::Tuple(tuple) => {
                let (parts, shadows) = self.parts(&tuple.elems, context);
                self.aggregate(parts, span, &quote_spanned!(span=> (#(#shadows,)*)))
            }
            Expr::Array(array) => {
                let (parts, shadows) = self.parts(&array.elems, context);
                self.aggregate(parts, span, &quote_spanned!(span=> [#(#shadows),*]))
            }
            Expr::Repeat(repeat) => {
                let Checked { tree, shadow, .. } = self.operand(&repeat.expr);
                let ((hole, ty), length) = (self.typed_hole(span), &repeat.len);
                let kind = Kind::Apply(Form::Repeat(ty), vec![tree]);
                self.tied(kind, hole, span, &quote!(__ws::repeat(#shadow, [(); #length])))
            }
            Expr::Range(range) => self.range(range, span),
            Expr::Struct(literal) => self.struct_literal(literal, context),

            Expr::Block(block) if block.label.is_none() => self.block(&block.block, context),
            Expr::Unsafe(block) => self.unsafe_block(block, context),
            Expr::Block(_) | Expr::If(_) | Expr::Match(_) | Expr::Loop(_) => {
                let branching = self.branching(expr);
                self.with_destination(branching, context, span)
            }
            Expr::While(_) | Expr::ForLoop(_) => self.branching(expr),
            Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) => self.jump(expr),
            Expr::Try(attempt) => self.question_mark(attempt, context),

            Expr::Async(_) | Expr::Await(_) => self.refuse(
                expr,
                "a kernel cannot be async: it has no executor, so call the code directly",
            ),
            Expr::RawAddr(_) => {
                self.refuse(expr, "a kernel has no raw pointers: use a reference or an index")
            }
            _ => self.refuse(expr, "this kind of expression cannot be translated for a kernel"),
        }
    }

    /// Gives control flow a variable to leave its value in, unless its context has one.
    pub(super) fn with_destination(
        &mut self,
        flow: Checked,
        context: Context<'_>,
        span: Span,
    ) -> Checked {
        if context.has_destination {
            return flow;
        }
        let (hole, ty) = self.typed_hole(span);
        self.tied(Kind::Typed(ty, Box::new(flow.tree)), hole, span, &flow.shadow)
    }

    /// An expression whose type is that of `hole`.
    pub(super) fn tied(
        &mut self,
        kind: Kind,
        hole: Hole,
        span: Span,
        shadow: &TokenStream,
    ) -> Checked {
        let shadow = quote_spanned!(span=> __ws::val(#hole, #shadow));
        Checked { tree: self.node(kind, span), shadow, hole: Some(hole) }
    }

    fn number(&mut self, expr: &Expr, number: Number<'_>, cast: Option<&Type>) -> Checked {
        let span = start(expr);
        let (hole, ty) = self.typed_hole(span);
        // Under a cast a bare literal takes its type from the target, which passing through a hole
        // would hide: `3_000_000_000 as u64` would become an `i32`.
        let cast = cast.filter(|target| {
            number.literal.suffix().is_empty() && !matches!(target, Type::Infer(_))
        });
        let shadow = match (cast, number.literal) {
            (Some(target), Lit::Int(_)) => {
                quote!(__ws::identity::<<#target as __ws::CastTarget>::Int>(#expr))
            }
            (Some(target), Lit::Float(_)) => {
                quote!(__ws::identity::<<#target as __ws::CastTarget>::Float>(#expr))
            }
            _ => quote!(#expr),
        };
        let shadow = quote_spanned!(span=> __ws::Unhinted(#shadow).val(#hole));
        Checked { tree: self.node(Kind::Number(ty, number.digits), span), shadow, hole: Some(hole) }
    }

    pub(super) fn constant_expr(&mut self, expr: &Expr, name: &str) -> Checked {
        let span = start(expr);
        let (fill, shadow) = self.constant(expr, name, span);
        self.checked(Kind::Constant(fill), span, shadow)
    }

    /// A path that is no variable: a constant, a unit variant, a constructor or a function.
    fn item_path(&mut self, expr: &Expr, path: &ExprPath) -> Checked {
        let last = last_ident(&path.path);
        if !is_capitalised(last) {
            return self.function_value(path);
        }
        let span = start(expr);
        let (hole, name) = (self.hole_at(span), name(last));
        let fill = self.raw_fill(match self.is_at_hand(expr) {
            true => quote_spanned!(span=> __ws::fill::named_value(#hole, #name, #expr)),
            false => quote_spanned!(span=> __ws::fill::named(#hole, #name)),
        });
        let shadow = quote_spanned!(span=> __ws::constant(#hole, || const { #expr }));
        self.checked(Kind::Constant(fill), span, shadow)
    }

    /// Whether this is arithmetic on constants that a fill, which is outside the body's scopes, can name too.
    pub(super) fn is_at_hand(&self, expr: &Expr) -> bool {
        match bare_expr(expr) {
            Expr::Path(ExprPath { qself: None, path, .. }) => self.is_outside(path),
            Expr::Binary(binary) => self.is_at_hand(&binary.left) && self.is_at_hand(&binary.right),
            Expr::Cast(cast) => self.is_type_outside(&cast.ty) && self.is_at_hand(&cast.expr),
            expr => number(expr).is_some(),
        }
    }

    fn is_outside(&self, path: &syn::Path) -> bool {
        let is_type = |argument: &GenericArgument| match argument {
            GenericArgument::Type(ty) => self.is_type_outside(ty),
            _ => false,
        };
        let are_outside = |segment: &syn::PathSegment| match &segment.arguments {
            PathArguments::AngleBracketed(list) => list.args.iter().all(is_type),
            others => others.is_none(),
        };
        path.segments.iter().all(are_outside) && !self.scopes.may_hide(&path.segments[0].ident)
    }

    fn is_type_outside(&self, ty: &Type) -> bool {
        matches!(bare_type(ty), Type::Path(ty) if ty.qself.is_none() && self.is_outside(&ty.path))
    }

    fn cast(&mut self, cast: &ExprCast, context: Context<'_>) -> Checked {
        let target = bare_type(&cast.ty);
        if let Type::Ptr(_) = target {
            return self
                .refuse(target, "a kernel has no raw pointers: use a reference or an index");
        }
        let source = self.expr(&cast.expr, Context { cast: Some(target), ..context.part() });
        if let Kind::Function(..) = source.tree.kind {
            return self.refuse(
                cast,
                "a kernel has no function pointers: pass the function as an `impl Fn`",
            );
        }
        let (hole, ty) = self.typed_hole(target.span());
        let (span, shadow) = (start(&cast.expr), source.shadow);
        let shadow = quote_spanned!(span=> __ws::Unhinted((#shadow) as #target).val(#hole));
        Checked {
            tree: self.node(Kind::Apply(Form::Cast(ty), vec![source.tree]), span),
            shadow,
            hole: Some(hole),
        }
    }

    pub(super) fn parts<'e>(
        &mut self,
        parts: impl IntoIterator<Item = &'e Expr>,
        whole: Context<'_>,
    ) -> (Vec<crate::tree::Expr>, Vec<TokenStream>) {
        unzip(parts.into_iter().map(|part| self.expr(part, whole.part())))
    }

    fn aggregate(
        &mut self,
        parts: Vec<crate::tree::Expr>,
        span: Span,
        shadow: &TokenStream,
    ) -> Checked {
        let hole = self.hole();
        let fill = self.fill("aggregate", &[hole], span);
        self.tied(Kind::Apply(Form::Make(fill, None), parts), hole, span, shadow)
    }

    fn range(&mut self, range: &ExprRange, span: Span) -> Checked {
        let bounds = range.start.iter().chain(&range.end).map(|bound| &**bound);
        let (bounds, shadows) = self.parts(bounds, Context::default());
        let (start, end) = shadows.split_at(range.start.iter().count());
        let limits = range.limits;
        self.aggregate(bounds, span, &quote!(#((#start))* #limits #((#end))*))
    }

    fn struct_literal(&mut self, literal: &ExprStruct, context: Context<'_>) -> Checked {
        let members: Vec<_> = literal.fields.iter().map(|field| &field.member).collect();
        let names: Vec<String> = members.iter().map(|member| member_name(member)).collect();
        let (mut parts, shadows) =
            self.parts(literal.fields.iter().map(|field| &field.expr), context);
        let base = literal.rest.as_ref().map(|base| {
            let Checked { tree, shadow, .. } = self.place(base, Access::Read);
            self.note_destructured(&tree, base);
            parts.push(self.node(Kind::Base(tree), start(base)));
            quote!(..#shadow)
        });
        let path = &literal.path;
        self.construct(path, Some(names), parts, &quote!(#path { #(#members: #shadows,)* #base }))
    }

    /// A value of the struct or variant that `path` names.
    pub(super) fn construct(
        &mut self,
        path: &syn::Path,
        names: Option<Vec<String>>,
        parts: Vec<crate::tree::Expr>,
        shadow: &TokenStream,
    ) -> Checked {
        let (hole, span) = (self.hole(), last_ident(path).span());
        let (fill, probe): (Fill, _) = self.variant(hole, path, span);
        let mut made = self.tied(Kind::Apply(Form::Make(fill, names), parts), hole, span, shadow);
        let value = made.shadow;
        made.shadow = quote!(({ #probe #value }));
        made
    }
}

pub struct Number<'a> {
    literal: &'a Lit,
    /// In decimal, with its sign.
    pub digits: String,
}

/// A literal that is a number, a byte or a character. A minus sign is part of it, as `-128i8` needs.
pub fn number(expr: &Expr) -> Option<Number<'_>> {
    let (sign, unsigned) = match bare_expr(expr) {
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => ("-", bare_expr(&unary.expr)),
        other => ("", other),
    };
    let Expr::Lit(syn::ExprLit { lit: literal, .. }) = unsigned else { return None };
    let digits = match literal {
        Lit::Int(int) => int.base10_digits().to_owned(),
        Lit::Float(float) => float.base10_digits().to_owned(),
        Lit::Byte(byte) => byte.value().to_string(),
        Lit::Char(character) => u32::from(character.value()).to_string(),
        _ => return None,
    };
    // A `macro_rules!` can hand over a literal that has its own sign.
    let doubly_negative = !sign.is_empty() && digits.starts_with('-');
    (!doubly_negative).then(|| Number { literal, digits: format!("{sign}{digits}") })
}
