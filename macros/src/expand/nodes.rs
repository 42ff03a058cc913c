//! Reaches the parts of a syntax tree that syn has no one way to reach.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Arm, Attribute, Expr, FieldPat, FieldValue, FnArg, GenericParam, ImplItem, Macro, Pat, Stmt,
    Token, TraitItem,
};

use crate::syntax::last_ident;
use crate::{assertion, std_macros};

/// A member of a list, which its attributes can take out of that.
pub trait Member {
    fn with_attributes(&mut self, change: &mut dyn FnMut(&mut Vec<Attribute>));
}

/// A node's own attributes are the first that a visitor comes to.
struct First<'a>(Option<Change<'a>>);

type Change<'a> = &'a mut dyn FnMut(&mut Vec<Attribute>);

impl VisitMut for First<'_> {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        if let Some(change) = self.0.take() {
            change(attributes);
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if self.0.is_some() {
            visit_mut::visit_expr_mut(self, expr);
        }
    }
}

macro_rules! members {
    ($($node:ident $visit:ident)*) => {$(
        impl Member for $node {
            fn with_attributes(&mut self, change: &mut dyn FnMut(&mut Vec<Attribute>)) {
                First(Some(change)).$visit(self);
            }
        }
    )*};
}
members! {
    Arm visit_arm_mut Expr visit_expr_mut FieldPat visit_field_pat_mut FieldValue visit_field_value_mut
    FnArg visit_fn_arg_mut GenericParam visit_generic_param_mut ImplItem visit_impl_item_mut
    Pat visit_pat_mut Stmt visit_stmt_mut TraitItem visit_trait_item_mut
}

/// Visits the code among the arguments of one of std's macros. A mistake in them is left for later.
pub fn visit_arguments(visitor: &mut impl VisitMut, call: &mut Macro) {
    let name = last_ident(&call.path);
    if !std_macros::is_translated(name) {
        return;
    }
    let pattern_at = (name == "matches").then_some(2);
    spell_out_message(call);
    let Ok(parts) = call.parse_body_with(|input: ParseStream| parts(input, pattern_at)) else {
        return;
    };
    let visit = |part| match part {
        Part::Expr(mut expr) => {
            visitor.visit_expr_mut(&mut expr);
            expr.into_token_stream()
        }
        Part::Pattern(mut pattern) => {
            visitor.visit_pat_mut(&mut pattern);
            pattern.into_token_stream()
        }
        Part::Separator(token) => token.into(),
    };
    call.tokens = parts.into_iter().map(visit).collect::<TokenStream>();
}

/// An assertion shows its condition as it is before any expansion.
fn spell_out_message(call: &mut Macro) {
    let name = last_ident(&call.path);
    if (name == "assert" || name == "debug_assert")
        && let Ok(arguments) = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
        && let [condition] = Vec::from_iter(&arguments)[..]
    {
        let message = assertion::message(call, condition);
        call.tokens = quote!(#condition, "{}", #message);
    }
}

enum Part {
    Expr(Expr),
    Pattern(Pat),
    /// A comma, the `if` of a guard, or the `else` of a `ptx!`.
    Separator(TokenTree),
}

fn parts(input: ParseStream, pattern_at: Option<usize>) -> syn::Result<Vec<Part>> {
    let mut parts = Vec::new();
    while !input.is_empty() {
        let follows_pattern = matches!(parts.last(), Some(Part::Pattern(_)));
        parts.push(if follows_pattern || input.peek(Token![,]) || input.peek(Token![else]) {
            Part::Separator(input.parse()?)
        } else if pattern_at == Some(parts.len()) {
            Part::Pattern(Pat::parse_multi_with_leading_vert(input)?)
        } else {
            Part::Expr(input.parse()?)
        });
    }
    Ok(parts)
}
