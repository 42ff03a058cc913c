//! The macros of std that a kernel may use. Those of users have been expanded already.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Ident, Macro, Pat, Token, parse_quote_spanned};

use super::format::Format;
use super::{Checked, Checker, Context};
use crate::expand::written;
use crate::syntax::{last_ident, start};
use crate::tree::Kind;
use crate::{assertion, std_macros};

/// The text of a `panic!` or `println!`: the user's own, if any, between ours.
#[derive(Default)]
struct Message {
    before: TokenStream,
    /// Goes before the user's text.
    separator: &'static str,
    format: Option<Format>,
    /// A format string, and its values.
    after: (&'static str, Vec<Expr>),
}

impl Checker<'_> {
    pub(super) fn macro_call(&mut self, call: &Macro, context: Context<'_>) -> Checked {
        let name = last_ident(&call.path);
        if written::is_note(call) {
            self.scopes.note_macros(written::samples(call));
            return self.checked(Kind::Unit, name.span(), quote!(()));
        }
        if std_macros::is_constant(call) {
            return self.constant_expr(&parse_quote_spanned!(call.path.span()=> (#call)), "");
        }
        let Checked { tree, shadow, hole } = match self.known_macro(call, name, context) {
            Ok(checked) => checked,
            Err(error) => return self.refuse_with(&error),
        };
        // If the name means another macro here, this import is ambiguous and rustc refuses it.
        let path = &call.path;
        let import = (path.segments.len() > 1).then(|| quote!(use #path;));
        let confirmation = (!std_macros::is_in_std(path))
            .then(|| quote!({ #import { use __ws::macros::*; use #name as _; } }));
        Checked { tree, shadow: quote!(({ #confirmation #shadow })), hole }
    }

    fn known_macro(
        &mut self,
        call: &Macro,
        name: &Ident,
        context: Context<'_>,
    ) -> syn::Result<Checked> {
        let (text, span) = (name.to_string(), call.path.span());
        let arguments = || -> syn::Result<Vec<Expr>> {
            Ok(call
                .parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?
                .into_iter()
                .collect())
        };
        let (panics, before, separator, after) = match text.as_str() {
            "print" => (false, "", "", ""),
            "println" => (false, "", "", "\n"),
            "panic" if call.tokens.is_empty() => (true, "explicit panic", "", ""),
            "panic" => (true, "", "", ""),
            "unreachable" => (true, "internal error: entered unreachable code", ": ", ""),
            "unimplemented" => (true, "not implemented", ": ", ""),
            "todo" => (true, "not yet implemented", ": ", ""),
            "assert" => return self.assert(call, &arguments()?),
            "assert_eq" | "assert_ne" => {
                return self.assert_comparison(call, &arguments()?, text == "assert_eq");
            }
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => {
                let name = Ident::new(&text["debug_".len()..], span);
                let always =
                    Macro { path: parse_quote_spanned!(span=> ::core::#name), ..call.clone() };
                let guarded =
                    parse_quote_spanned!(span=> if ::core::cfg!(debug_assertions) { #always; });
                return Ok(self.expr(&guarded, Context::STATEMENT));
            }
            "matches" => {
                return Ok(self.expr(
                    &call.parse_body_with(|input: ParseStream| matches(input, span))?,
                    context,
                ));
            }
            "ptx" => return self.ptx(call),
            "vec" | "format" => {
                let instead = if text == "vec" {
                    "use an array"
                } else {
                    "`println!` and `panic!` can format"
                };
                let message = format!("`{text}!` allocates, and a kernel has no heap: {instead}");
                return Err(syn::Error::new_spanned(call, message));
            }
            _ => return Err(unknown_macro(call)),
        };
        let format = Format::parse(&arguments()?)?;
        Ok(self.report(
            panics,
            Message { before: quote!(#before), separator, format, after: (after, Vec::new()) },
            span,
        ))
    }

    fn assert(&mut self, call: &Macro, arguments: &[Expr]) -> syn::Result<Checked> {
        let Some((condition, rest)) = arguments.split_first() else {
            return Err(syn::Error::new_spanned(call, "`assert!` needs a condition"));
        };
        let format = Format::parse(rest)?;
        let before = match format {
            Some(_) => quote!(""),
            None => assertion::message(call, condition).into_token_stream(),
        };
        let span = call.path.span();
        Ok(self.panic_unless(condition, Message { before, format, ..Message::default() }, span))
    }

    fn assert_comparison(
        &mut self,
        call: &Macro,
        arguments: &[Expr],
        equal: bool,
    ) -> syn::Result<Checked> {
        let [left, right, rest @ ..] = arguments else {
            return Err(syn::Error::new_spanned(
                call,
                "this assertion needs two values to compare",
            ));
        };
        let (format, span) = (Format::parse(rest)?, call.path.span());
        let variable = |name: &str, value: &Expr| {
            Ident::new(name, Span::mixed_site().located_at(start(value)))
        };
        let (a, b) = (variable("left", left), variable("right", right));
        let bindings: syn::Block =
            parse_quote_spanned!(span=> { let #a = &(#left); let #b = &(#right); });
        let operator = if equal { quote_spanned!(span=> ==) } else { quote_spanned!(span=> !=) };
        let before = format!("assertion `left {operator} right` failed");
        let after = (
            "\n  left: {:?}\n right: {:?}",
            vec![parse_quote_spanned!(span=> *#a), parse_quote_spanned!(span=> *#b)],
        );
        let message = Message { before: quote!(#before), separator: ": ", format, after };
        Ok(self.after_statements(&bindings, |this| {
            this.panic_unless(&parse_quote_spanned!(span=> *#a #operator *#b), message, span)
        }))
    }

    fn panic_unless(&mut self, condition: &Expr, message: Message, span: Span) -> Checked {
        let failed = self.operand(&parse_quote_spanned!(span=> !(#condition)));
        let panic = self.conditionally(|this| this.report(true, message, span));
        let (test, then) = (failed.shadow, panic.shadow);
        let conditions = vec![crate::tree::Condition::Holds(failed.tree)];
        let kind = Kind::If { conditions, then: Box::new(panic.tree), otherwise: None };
        self.checked(kind, span, quote!((if #test { #then })))
    }

    fn report(&mut self, panics: bool, message: Message, span: Span) -> Checked {
        let Message { before, separator, format, after: (after, closing) } = message;
        let own = format.iter().flat_map(|format| &format.values);
        let count = own.clone().count();
        let (values, shadows) = self.parts(own.chain(&closing), Context::default());

        let names: Vec<Ident> = (0..values.len())
            .map(|index| format_ident!("value{index}", span = Span::mixed_site()))
            .collect();
        let (own_names, closing_names) = names.split_at(count);
        let own = format.iter().map(
            |Format { text, .. }| quote!(+ #separator + &::std::format!(#text, #(*#own_names),*)),
        );
        let text = quote!(::std::string::String::from(#before) #(#own)* + &::std::format!(#after, #(#closing_names),*));
        let (pattern, list) = (
            as_list(names.iter().map(|name| quote!(#name))),
            as_list(shadows.iter().map(|value| quote!(&#value))),
        );

        let hole = self.hole();
        let message = self.fill("message", &[hole], span);
        let never = panics.then(|| quote!(loop {}));
        let shadow = quote!(({ __ws::message(#hole, #list, |#pattern| #text); #never }));
        self.checked(Kind::Report { panics, message, values }, span, shadow)
    }
}

/// `(a, (b, ()))`, which unlike a tuple has no greatest length.
pub fn as_list(items: impl DoubleEndedIterator<Item = TokenStream>) -> TokenStream {
    items.rfold(quote!(()), |rest, item| quote!((#item, #rest)))
}

fn matches(input: ParseStream, span: Span) -> syn::Result<Expr> {
    let value: Expr = input.parse()?;
    input.parse::<Token![,]>()?;
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let guard = input
        .parse::<Option<Token![if]>>()?
        .map(|_| input.parse::<Expr>())
        .transpose()?
        .into_iter();
    input.parse::<Option<Token![,]>>()?;
    Ok(parse_quote_spanned!(span=> match (#value) { #pattern #(if #guard)* => true, _ => false }))
}

fn unknown_macro(call: &Macro) -> syn::Error {
    let name = last_ident(&call.path);
    let instead = match name.to_string().as_str() {
        "dbg" | "eprint" | "eprintln" | "write" | "writeln" => "use `println!`",
        "addr_of" | "addr_of_mut" => "use a reference",
        "asm" => "use `ptx!`",
        "cfg_select" => "use `#[cfg]`",
        _ => "use it on the host, and pass the result in",
    };
    syn::Error::new_spanned(&call.path, format!("a kernel cannot use `{name}!`: {instead}"))
}
