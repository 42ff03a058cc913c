//! Parses a macro's input, minding the fragments of a `macro_rules!` around it.
//!
//! A fragment arrives in an invisible group, which rustc ignores in a macro's output: there
//! `$sum * 3` would multiply only the last term. So the groups are made visible or taken away.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote_spanned;
use syn::parse::Parser;
use syn::visit_mut::VisitMut;
use syn::{
    Block, DeriveInput, Expr, Item, Lifetime, Macro, Pat, Path, PathArguments, QSelf, Type,
    TypePath,
};

use crate::std_macros;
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

pub fn block(tokens: TokenStream) -> syn::Result<Block> {
    parse(tokens, Ungroup::visit_block_mut)
}

/// An expression as rustc shows it, with parentheses only around the fragments that need them.
pub fn shown(mut expr: Expr) -> Expr {
    Ungroup { enters_macros: false }.visit_expr_mut(&mut expr);
    expr
}

fn parse<T: syn::parse::Parse>(
    tokens: TokenStream,
    visit: fn(&mut Ungroup, &mut T),
) -> syn::Result<T> {
    let mut parsed = syn::parse2(open_fragments(tokens))?;
    visit(&mut Ungroup { enters_macros: true }, &mut parsed);
    Ok(parsed)
}

/// Takes away the groups that syn would misread, and leaves the others.
pub fn open_fragments(tokens: TokenStream) -> TokenStream {
    let open = |group: &Group| {
        let contents = group.stream();
        match contents.clone().into_iter().next()? {
            // A loop's label.
            TokenTree::Punct(_) if syn::parse2::<Lifetime>(contents.clone()).is_ok() => {
                Some(contents)
            }
            TokenTree::Ident(word) if word == "let" => {
                let contents = open_fragments(contents);
                Some(quote_spanned!(group.span()=> #contents;))
            }
            // syn sees through a pattern's group, and so would split `x @ $either`.
            _ => {
                let pattern = Pat::parse_multi_with_leading_vert.parse2(contents).ok()?;
                matches!(pattern, Pat::Or(_)).then(|| visible(group))
            }
        }
    };
    replace_fragments(tokens, &open, &mut 0)
}

fn visible(group: &Group) -> TokenStream {
    let mut visible = Group::new(Delimiter::Parenthesis, parenthesise(group.stream()));
    visible.set_span(group.span());
    TokenTree::Group(visible).into()
}

/// Puts parentheses around the expression fragments among tokens that are not parsed yet.
pub fn parenthesise(tokens: TokenStream) -> TokenStream {
    let enclose = |group: &Group| match syn::parse2(group.stream()).ok()? {
        Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Reference(_) | Expr::Unary(_) => {
            Some(visible(group))
        }
        _ => None,
    };
    replace_fragments(tokens, &enclose, &mut 0)
}

struct Ungroup {
    /// The tokens are for rustc, and not for a reader.
    enters_macros: bool,
}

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
        if self.enters_macros && std_macros::is_translated(last_ident(&call.path)) {
            call.tokens = parenthesise(std::mem::take(&mut call.tokens));
        }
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
    let tokens = Vec::from_iter(tokens);
    let each = |(at, token): (usize, TokenTree)| {
        // Tokens that reach another macro untouched keep their fragments, which its rules may tell.
        let is_ours =
            || std_macros::called_after(&tokens[..at]).is_none_or(std_macros::is_translated);
        let group = match token {
            TokenTree::Group(group) if is_ours() => group,
            other => return TokenStream::from(other),
        };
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
    tokens.iter().cloned().enumerate().map(each).collect()
}
