//! `ptx!`: inline PTX, with Rust that does the same for the CPU device.

use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Ident, LitStr, Macro, Token, parse_quote};

use super::{Checked, Checker, Context};
use crate::syntax::name;
use crate::tree::Kind;

/// `"instructions", name = value, .., else otherwise`
struct Ptx {
    instructions: LitStr,
    names: Vec<Ident>,
    values: Vec<Expr>,
    otherwise: Expr,
}

impl Parse for Ptx {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let instructions = input.parse()?;
        let (mut names, mut values) = (Vec::new(), Vec::new());
        loop {
            input.parse::<Option<Token![,]>>()?;
            if input.is_empty() {
                return Err(
                    input.error("`ptx!` must end with `else` and what the CPU device does instead")
                );
            }
            if input.parse::<Option<Token![else]>>()?.is_some() {
                let otherwise = input.parse()?;
                input.parse::<Option<Token![,]>>()?;
                return Ok(Self { instructions, names, values, otherwise });
            }
            names.push(input.parse()?);
            input.parse::<Token![=]>()?;
            values.push(input.parse()?);
        }
    }
}

impl Checker<'_> {
    pub(super) fn ptx(&mut self, call: &Macro) -> syn::Result<Checked> {
        let Ptx { instructions, names, values, otherwise } = call.parse_body()?;
        let (text, span) = (numbered(&instructions, &names)?, instructions.span());
        let bindings = parse_quote!({ let (#(#names,)*) = (#(#values,)*); });
        Ok(self.after_statements(&bindings, |this| {
            let instructions = this.raw_fill(quote!(__ws::Fill::Text(#text)));
            let (mut operands, mut ties) = (Vec::new(), Vec::new());
            for name in &names {
                let (hole, local) =
                    (this.hole(), this.scopes.resolve(name).expect("just bound").local);
                operands.push((local, this.fill("register", &[hole], name.span())));
                ties.push(quote!(__ws::place(#hole, &#name);));
            }
            let hole = this.hole();
            let result = this.fill("register", &[hole], span);
            let Checked { tree, shadow, .. } =
                this.conditionally(|this| this.expr(&otherwise, Context::STATEMENT));
            let kind = Kind::Ptx { instructions, operands, result, otherwise: Box::new(tree) };
            this.checked(
                kind,
                span,
                quote_spanned!(span=> ({ #(#ties)* __ws::val(#hole, #shadow) })),
            )
        }))
    }
}

/// The instructions in the syntax of C's `asm`, where the result is `%0` and the operands follow.
fn numbered(instructions: &LitStr, names: &[Ident]) -> syn::Result<String> {
    let (source, mut text) = (instructions.value().replace('%', "%%"), String::new());
    let mut rest = source.as_str();
    while let Some((before, after)) = rest.split_once('{') {
        text += &before.replace("}}", "}");
        if let Some(after) = after.strip_prefix('{') {
            text.push('{');
            rest = after;
            continue;
        }
        let (operand, after) = after.split_once('}').unwrap_or((after, ""));
        let position =
            names.iter().position(|known| name(known) == operand).map(|position| position + 1);
        let Some(position) = position.or((operand == "out").then_some(0)) else {
            let message = format!(
                "`{{{operand}}}` is neither `{{out}}` nor an operand; write `{{{{` for PTX's own brace"
            );
            return Err(syn::Error::new_spanned(instructions, message));
        };
        text += &format!("%{position}");
        rest = after;
    }
    Ok(text + &rest.replace("}}", "}"))
}
