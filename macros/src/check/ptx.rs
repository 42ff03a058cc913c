//! `ptx!`: inline PTX, with Rust that does the same for the CPU device.

use proc_macro2::Span;
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Ident, LitStr, Macro, Token, parse_quote};

use super::holes::Hole;
use super::{Checked, Checker, Context};
use crate::syntax::name;
use crate::tree::{Fill, Kind, PtxOperand};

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
        let (Template { text, parts }, span) =
            (Template::parse(&instructions, &names)?, instructions.span());
        let bindings = parse_quote!({ let (#(#names,)*) = (#(#values,)*); });
        Ok(self.after_statements(&bindings, |this| {
            let instructions = this.raw_fill(quote!(__ws::Fill::Text(#text)));
            let (mut operands, mut ties) = (Vec::new(), Vec::new());
            for ((name, value), parts) in names.iter().zip(&values).zip(&parts[1..]) {
                let (hole, local) =
                    (this.hole(), this.scopes.resolve(name).expect("just bound").local);
                ties.push(quote!(__ws::place(#hole, &#name);));
                let constant = matches!(value, Expr::Const(_)).then(|| {
                    let Checked { tree, shadow, .. } = this.expr(value, Context::STATEMENT);
                    ties.push(quote!(__ws::val(#hole, #shadow);));
                    tree
                });
                let ty = this.register(hole, parts, name.span());
                operands.push(PtxOperand { local, ty, constant });
            }
            let hole = this.hole();
            let result = this.register(hole, &parts[0], span);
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

    fn register(&mut self, hole: Hole, parts: &[Vec<usize>], span: Span) -> Fill {
        let (hole, parts) = (hole.at(span), parts.iter().map(|path| quote!(&[#(#path),*])));
        self.raw_fill(quote_spanned!(span=> __ws::fill::register(#hole, &[#(#parts),*])))
    }
}

/// The instructions in the syntax of C's `asm`, but with `%{2.0}` for part 0 of operand 2. The result is operand 0.
struct Template {
    text: String,
    /// For each operand, the paths to the parts that are named.
    parts: Vec<Vec<Vec<usize>>>,
}

impl Template {
    fn parse(instructions: &LitStr, names: &[Ident]) -> syn::Result<Self> {
        let (source, mut text) = (instructions.value().replace('%', "%%"), String::new());
        let (mut rest, mut parts) = (source.as_str(), vec![Vec::new(); 1 + names.len()]);
        while let Some((before, after)) = rest.split_once('{') {
            text += &before.replace("}}", "}");
            if let Some(after) = after.strip_prefix('{') {
                text.push('{');
                rest = after;
                continue;
            }
            let (written, after) = after.split_once('}').unwrap_or((after, ""));
            let mut words = written.split('.');
            let operand = words.next().unwrap_or_default();
            let position =
                names.iter().position(|known| name(known) == operand).map(|position| position + 1);
            let position = position.or((operand == "out").then_some(0));
            let (Some(position), Ok(path)) = (position, words.map(str::parse).collect()) else {
                let message = format!(
                    "`{{{written}}}` is neither `{{out}}` nor an operand; write `{{{{` for PTX's own brace"
                );
                return Err(syn::Error::new_spanned(instructions, message));
            };
            text += &format!("%{{{position}{}}}", &written[operand.len()..]);
            parts[position].push(path);
            rest = after;
        }
        Ok(Self { text: text + &rest.replace("}}", "}"), parts })
    }
}
