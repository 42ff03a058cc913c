//! Parses a macro's input, minding the fragments of a `macro_rules!` around it.
//!
//! A fragment arrives in an invisible group, which rustc ignores in a macro's output: there
//! `$sum * 3` would multiply only the last term. So the groups are made visible or taken away.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::visit_mut::VisitMut;
use syn::{DeriveInput, Expr, Item, Lifetime, Macro, Path, PathArguments, QSelf, Type, TypePath};

use crate::syntax::{bare_type, is_capitalised, last_ident};

pub fn item(tokens: TokenStream) -> syn::Result<Item> {
    parse(tokens, Ungroup::visit_item_mut)
}

pub fn derive_input(tokens: TokenStream) -> syn::Result<DeriveInput> {
    parse(tokens, Ungroup::visit_derive_input_mut)
}

pub fn expr(tokens: TokenStream) -> syn::Result<Expr> {
    parse(tokens, Ungroup::visit_expr_mut)
}

fn parse<T: syn::parse::Parse>(
    tokens: TokenStream,
    visit: fn(&mut Ungroup, &mut T),
) -> syn::Result<T> {
    // syn cannot read a lifetime in a group as a loop's label.
    let unwrap =
        |group: &Group| syn::parse2::<Lifetime>(group.stream()).ok().map(|_| group.stream());
    let mut parsed = syn::parse2(replace_fragments(tokens, &unwrap, &mut 0))?;
    visit(&mut Ungroup, &mut parsed);
    Ok(parsed)
}

/// Puts parentheses around the expression fragments among tokens that are not parsed yet.
pub fn parenthesise(tokens: TokenStream) -> TokenStream {
    let enclose = |group: &Group| match syn::parse2(group.stream()).ok()? {
        Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Reference(_) | Expr::Unary(_) => {
            let mut visible = Group::new(Delimiter::Parenthesis, parenthesise(group.stream()));
            visible.set_span(group.span());
            Some(TokenTree::Group(visible).into())
        }
        _ => None,
    };
    replace_fragments(tokens, &enclose, &mut 0)
}

struct Ungroup;

impl VisitMut for Ungroup {
    /// syn prints the parentheses that precedence needs.
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        while let Expr::Group(group) = expr {
            *expr = std::mem::replace(&mut *group.expr, Expr::PLACEHOLDER);
        }
        syn::visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_expr_path_mut(&mut self, path: &mut syn::ExprPath) {
        unqualify_variant(&mut path.qself, &mut path.path);
        syn::visit_mut::visit_expr_path_mut(self, path);
    }

    fn visit_expr_struct_mut(&mut self, literal: &mut syn::ExprStruct) {
        unqualify_variant(&mut literal.qself, &mut literal.path);
        syn::visit_mut::visit_expr_struct_mut(self, literal);
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        call.tokens = parenthesise(std::mem::take(&mut call.tokens));
    }
}

/// Makes `Shape::Circle` of `<Shape>::Circle`, as `$shape::Circle` arrives: no pattern can hold that.
fn unqualify_variant(qself: &mut Option<QSelf>, path: &mut Path) {
    let is_variant = |path: &Path| path.segments.len() == 1 && is_capitalised(last_ident(path));
    let Some(Type::Path(TypePath { qself: None, path: owner })) =
        qself.as_ref().map(|qself| bare_type(&qself.ty))
    else {
        return;
    };
    if is_variant(path) {
        let mut whole = owner.clone();
        for segment in &mut whole.segments {
            if let PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
                arguments.colon2_token.get_or_insert_default();
            }
        }
        whole.segments.extend(path.segments.clone());
        (*qself, *path) = (None, whole);
    }
}

fn replace_fragments(
    tokens: TokenStream,
    replace: &dyn Fn(&Group) -> Option<TokenStream>,
    count: &mut usize,
) -> TokenStream {
    let each = |token| {
        let TokenTree::Group(group) = token else { return TokenStream::from(token) };
        if group.delimiter() == Delimiter::None
            && let Some(replacement) = replace(&group)
        {
            *count += 1;
            return replacement;
        }
        let before = *count;
        let mut copy =
            Group::new(group.delimiter(), replace_fragments(group.stream(), replace, count));
        copy.set_span(group.span());
        // A copy loses the spans of the two delimiters.
        TokenTree::Group(if *count == before { group } else { copy }).into()
    };
    tokens.into_iter().map(each).collect()
}
