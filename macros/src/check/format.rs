//! Format strings. Rust's own `format!` does the formatting, on the host, so all that is needed
//! here is the list of values: every name in the string is replaced by a position.

use syn::ext::IdentExt;
use syn::{Expr, ExprLit, Ident, Lit, LitStr, parse_quote};

use crate::syntax::bare_expr;

pub struct Format {
    pub text: LitStr,
    pub values: Vec<Expr>,
}

impl Format {
    /// From the arguments of a `format!`-like macro.
    pub fn parse(arguments: &[Expr]) -> syn::Result<Option<Self>> {
        let Some((first, rest)) = arguments.split_first() else { return Ok(None) };
        let Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) = bare_expr(first) else {
            return Err(syn::Error::new_spanned(
                first,
                "in a kernel a format string must be a string literal",
            ));
        };
        let (mut names, mut values): (Vec<Option<String>>, Vec<Expr>) =
            rest.iter().map(named).unzip();
        let mut position = |name: &str| -> syn::Result<usize> {
            if let Some(known) = names.iter().position(|known| known.as_deref() == Some(name)) {
                return Ok(known);
            }
            let mut variable =
                syn::parse::Parser::parse_str(Ident::parse_any, name).map_err(|_| {
                    syn::Error::new_spanned(
                        text,
                        format!("`{name}` in this format string is no variable"),
                    )
                })?;
            variable.set_span(text.span());
            names.push(Some(name.to_owned()));
            values.push(parse_quote!(#variable));
            Ok(values.len() - 1)
        };

        let (source, mut numbered) = (text.value(), String::new());
        let mut rest = source.as_str();
        while let Some((before, after)) = rest.split_once('{') {
            numbered.extend([before, "{"]);
            if let Some(after) = after.strip_prefix('{') {
                numbered.push('{');
                rest = after;
                continue;
            }
            let (argument, after) = after.split_at(after.find([':', '}']).unwrap_or(after.len()));
            let (options, after) = after.split_at(options_length(after));
            if options.trim_end().ends_with('p') {
                return Err(syn::Error::new_spanned(
                    text,
                    "a kernel cannot print an address: print an index",
                ));
            }
            numbered += &renumber(argument.trim_end(), &mut position)?;
            for piece in options.split_inclusive('$') {
                match piece.strip_suffix('$') {
                    Some(piece) => numbered += &(renumber(piece, &mut position)? + "$"),
                    None => numbered += piece,
                }
            }
            rest = after;
        }
        Ok(Some(Self { text: LitStr::new(&(numbered + rest), text.span()), values }))
    }
}

fn named(argument: &Expr) -> (Option<String>, Expr) {
    match argument {
        Expr::Assign(assign) if let Expr::Path(path) = &*assign.left => {
            (path.path.get_ident().map(crate::syntax::name), (*assign.right).clone())
        }
        _ => (None, argument.clone()),
    }
}

/// The length of the `:options` at the start of `text`. A fill character may be anything, even `}`.
fn options_length(text: &str) -> usize {
    let mut characters = text.char_indices();
    let skipped = match (characters.next(), characters.next(), characters.next()) {
        (Some((_, ':')), Some(_), Some((alignment, '<' | '^' | '>'))) => alignment,
        _ => 0,
    };
    skipped + text[skipped..].find('}').unwrap_or(text.len() - skipped)
}

/// `text` with the name at its end, if there is one, replaced by its position.
fn renumber(
    text: &str,
    position: &mut impl FnMut(&str) -> syn::Result<usize>,
) -> syn::Result<String> {
    let word = text.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
    let name = text[word..].trim_start_matches(|c: char| c.is_ascii_digit());
    if name.is_empty() {
        return Ok(text.to_owned());
    }
    Ok(format!("{}{}", &text[..text.len() - name.len()], position(name)?))
}
