//! The `?` operator.

use proc_macro2::Span;
use quote::quote_spanned;
use syn::{ExprTry, Ident, ReturnType, Type, parse_quote_spanned};

use super::{Checked, Checker, Context};
use crate::syntax::{bare_type, last_ident};

/// What `?` returns. Where that is written out, `?` is a plain `match`, through which the linker
/// can follow a reference.
#[derive(Clone, Copy, Default)]
pub enum EarlyReturn {
    Option,
    Result,
    #[default]
    Inferred,
}

impl EarlyReturn {
    pub fn of(output: &ReturnType) -> Self {
        let ReturnType::Type(_, ty) = output else { return Self::Inferred };
        match bare_type(ty) {
            Type::Path(ty) if last_ident(&ty.path) == "Option" => Self::Option,
            Type::Path(ty) if last_ident(&ty.path) == "Result" => Self::Result,
            _ => Self::Inferred,
        }
    }
}

impl Checker<'_> {
    pub(super) fn question_mark(&mut self, attempt: &ExprTry, context: Context<'_>) -> Checked {
        let (operand, span) = (&attempt.expr, attempt.question_token.span);
        let value = Ident::new("value", Span::mixed_site().located_at(span));
        let (option, result) = (
            quote_spanned!(span=> ::core::option::Option),
            quote_spanned!(span=> ::core::result::Result),
        );
        let desugared = match self.setting.early_return {
            EarlyReturn::Option => parse_quote_spanned! {span=>
                match #operand { #option::Some(#value) => #value, _ => return #option::None }
            },
            EarlyReturn::Result => parse_quote_spanned! {span=>
                match #operand {
                    #result::Ok(#value) => #value,
                    #result::Err(#value) => return #result::Err(::core::convert::From::from(#value)),
                }
            },
            EarlyReturn::Inferred => parse_quote_spanned! {span=>
                match __ws::ops::Try::branch(#operand) {
                    #result::Ok(#value) => #value,
                    #result::Err(#value) => return __ws::ops::FromResidual::from_residual(#value),
                }
            },
        };
        self.expr(&desugared, context)
    }
}
