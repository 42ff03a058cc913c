//! Small questions about syntax, and the names that generated code uses.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Expr, Ident, Member, Path, Type};

/// The runtime's modules that are in scope in every kernel.
pub const KERNEL_MODULES: [&str; 7] =
    ["atomic", "block", "grid", "mem", "shared", "thread", "warp"];

pub fn is_in_kernel_module(path: &Path) -> bool {
    path.segments.len() == 2 && KERNEL_MODULES.iter().any(|module| path.segments[0].ident == module)
}

/// The crate that generated code refers to.
pub fn runtime() -> TokenStream {
    crate::runtime_path::get()
}

pub fn private() -> TokenStream {
    let runtime = runtime();
    quote!(#runtime::__private)
}

/// A variable that the user's code cannot see.
pub fn hidden(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// Spans cannot be compared, but moved to one place their descriptions differ only by hygiene.
pub fn hygiene(span: Span) -> String {
    format!("{:?}", span.located_at(Span::call_site()))
}

/// The name of a method's twin. With a longer prefix, rustc would take all short names for misspellings
/// of a missing one, and spend seconds on trying each.
pub fn twin_name(method: &Ident) -> Ident {
    format_ident!("__d_{}", method.unraw(), span = method.span())
}

/// Silences the lints that the user's own copy of the code has already been through.
pub fn allow_lints() -> TokenStream {
    quote! {
        #[allow(
            deprecated, irrefutable_let_patterns, non_local_definitions, nonstandard_style,
            overflowing_literals, private_bounds, private_interfaces, trivial_casts,
            trivial_numeric_casts, unreachable_pub, unused, unused_qualifications, unused_results,
            unstable_name_collisions,
            clippy::all, clippy::nursery, clippy::pedantic, clippy::restriction
        )]
    }
}

pub fn name(ident: &Ident) -> String {
    ident.unraw().to_string()
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(ident) => name(ident),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

pub fn last_ident(path: &Path) -> &Ident {
    &path.segments.last().expect("a path has a segment").ident
}

/// Whether a name is spelt as a type's, variant's or constant's is. Wherever this decides how
/// something is translated, the shadow is written so that rustc refuses a wrong answer.
pub fn is_capitalised(ident: &Ident) -> bool {
    name(ident).trim_start_matches('_').starts_with(char::is_uppercase)
}

pub fn has_attribute(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| attribute.path().is_ident(name))
}

/// Without parentheses, visible or from a `macro_rules!` fragment.
pub fn bare_expr(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => bare_expr(&inner.expr),
        Expr::Group(inner) => bare_expr(&inner.expr),
        _ => expr,
    }
}

pub fn bare_type(ty: &Type) -> &Type {
    match ty {
        Type::Paren(inner) => bare_type(&inner.elem),
        Type::Group(inner) => bare_type(&inner.elem),
        _ => ty,
    }
}

/// The start of an operation. A macro's `$a + $b` starts at its call, to whose name the `+` has been moved.
pub fn operation_start(first_operand: &Expr, operator: Span) -> Span {
    let first = start(first_operand);
    let position = |span: Span| (span.unwrap().line(), span.unwrap().column());
    let is_name = |text: String| !text.starts_with(|c: char| "+-*/%^&|<>=![".contains(c));
    let is_moved =
        position(operator) < position(first) && operator.source_text().is_some_and(is_name);
    if is_moved { operator } else { first }
}

/// The span of an expression's first token, which is where Rust reports its panics.
pub fn start(expr: &Expr) -> Span {
    use syn::spanned::Spanned;
    match expr {
        Expr::Assign(e) => start(&e.left),
        Expr::Binary(e) => start(&e.left),
        Expr::Block(e) => e.block.brace_token.span.open(),
        Expr::Call(e) => start(&e.func),
        Expr::Cast(e) => start(&e.expr),
        Expr::Closure(e) => e.or1_token.span,
        Expr::Field(e) => start(&e.base),
        Expr::ForLoop(e) => e.for_token.span,
        Expr::Group(e) => start(&e.expr),
        Expr::If(e) => e.if_token.span,
        Expr::Index(e) => start(&e.expr),
        Expr::Loop(e) => e.loop_token.span,
        Expr::Match(e) => e.match_token.span,
        Expr::MethodCall(e) => start(&e.receiver),
        Expr::Paren(e) => e.paren_token.span.join(),
        Expr::While(e) => e.while_token.span,
        _ => expr.span(),
    }
}
