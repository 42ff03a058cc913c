//! Finds the calls of users' macros, and puts their expansions in their places.
//!
//! Those in types and constants stay, as it is rustc that reads them.

use proc_macro2::{Group, Span};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream, Parser};
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Block, Expr, ExprParen, Ident, ImplItem, Item, Macro, MacroDelimiter, Pat, PatParen, Stmt,
    Token, TraitItem, parse_quote, token,
};

use super::nodes::visit_arguments;
use super::origins::{self, Origins};
use super::relay::{Answer, Question};
use super::{Subject, written};
use crate::errors::Errors;
use crate::syntax::last_ident;
use crate::{parse, std_macros};

pub fn has_any(subject: &mut Subject) -> bool {
    let mut found = false;
    let mut note = |_: &Macro, _: Option<&Inner>| {
        found = true;
        Outcome::Stays
    };
    subject.visit(&mut Calls::new(&mut note, &mut Errors::default()));
    found
}

/// A question for each call of this round. With `singly`, a call that makes methods has its own
/// round, so that rustc blames the right call for the errors and the host's panics in them.
pub fn pending(subject: &mut Subject, singly: bool, errors: &mut Errors) -> Vec<Question> {
    let (mut questions, mut imported) = (Vec::new(), Vec::new());
    let mut ask = |call: &Macro, inner: Option<&Inner>| match inner {
        None => {
            questions.push(question(call));
            Outcome::Stays
        }
        Some(Inner { is_macro, name }) => {
            // A definition has an error of its own.
            imported.extend((!is_macro).then(|| name.clone()));
            Outcome::Refused
        }
    };
    let mut calls = Calls::new(&mut ask, errors);
    subject.visit(&mut calls);
    if singly && calls.makes_items {
        questions.truncate(1);
    }
    for name in imported {
        errors.at(name, "device code finds its macros outside the function: move this there");
    }
    questions
}

fn question(call: &Macro) -> Question {
    Question {
        samples: origins::samples(call.tokens.clone()),
        written: Some((start(call), call.delimiter.span().join())),
        ..Question::new(call.path.to_token_stream(), call.tokens.clone())
    }
}

fn start(call: &Macro) -> Span {
    call.path.leading_colon.map_or(call.path.segments[0].ident.span(), |colons| colons.spans[0])
}

pub fn apply(
    subject: &mut Subject,
    answers: Vec<Answer>,
    known: &mut Origins,
    errors: &mut Errors,
) {
    let mut answers = answers.into_iter();
    let mut replace = |call: &Macro, _: Option<&Inner>| {
        let Some(answer) = answers.next() else { return Outcome::Stays };
        known.add(start(call), &origins::samples(call.tokens.clone()), &answer);
        Outcome::Becomes(answer.tokens)
    };
    subject.visit(&mut Calls::new(&mut replace, errors));
}

/// Takes all calls out, after an error.
pub fn abandon(subject: &mut Subject) {
    subject.visit(&mut Calls::new(&mut |_, _| Outcome::Refused, &mut Errors::default()));
}

enum Outcome {
    Stays,
    Becomes(Group),
    Refused,
}

/// A name that the body declares. Outside, where the questions are asked, it could mean another.
struct Inner {
    name: Ident,
    is_macro: bool,
}

type Decide<'a> = dyn FnMut(&Macro, Option<&Inner>) -> Outcome + 'a;

struct Calls<'a> {
    /// Is given each call, and the declaration in the body that its path starts with.
    decide: &'a mut Decide<'a>,
    errors: &'a mut Errors,
    declared: Vec<Inner>,
    /// The calls were among the items of an `impl` or trait, and its bodies have to wait.
    makes_items: bool,
}

impl<'a> Calls<'a> {
    fn new(decide: &'a mut Decide<'a>, errors: &'a mut Errors) -> Self {
        Self { decide, errors, declared: Vec::new(), makes_items: false }
    }

    /// What replaces the call, if anything. `nothing` does after an error, and brings no other.
    fn expansion<T>(
        &mut self,
        call: &Macro,
        parse: impl FnOnce(ParseStream, Span) -> syn::Result<T>,
        nothing: impl FnOnce() -> T,
    ) -> Option<T> {
        if !is_users(call) {
            return None;
        }
        let root = call.path.segments.first().filter(|_| call.path.leading_colon.is_none());
        let inner = self.declared.iter().find(|it| root.is_some_and(|root| root.ident == it.name));
        match (self.decide)(call, inner) {
            Outcome::Stays => None,
            Outcome::Refused => Some(nothing()),
            Outcome::Becomes(tokens) => {
                let parser = |input: ParseStream| parse(input, tokens.span());
                Some(parser.parse2(parse::open_fragments(tokens.stream())).unwrap_or_else(
                    |error| {
                        let name = last_ident(&call.path);
                        self.errors
                            .at(name, format!("what `{name}!` makes does not fit here: {error}"));
                        nothing()
                    },
                ))
            }
        }
    }

    fn items<T: Parse>(&mut self, items: &mut Vec<T>, as_call: impl Fn(&T) -> Option<&Macro>) {
        let parse = |input: ParseStream, _| {
            std::iter::from_fn(|| (!input.is_empty()).then(|| input.parse())).collect()
        };
        for item in std::mem::take(items) {
            let call = as_call(&item).filter(|call| is_users(call));
            self.makes_items |= call.is_some();
            let made = call.and_then(|call| self.expansion(call, parse, Vec::new));
            items.extend(made.unwrap_or_else(|| vec![item]));
        }
    }

    fn statement(&mut self, statement: &Stmt, is_last: bool) -> Option<Vec<Stmt>> {
        let (call, semicolon) = match statement {
            Stmt::Macro(call) => (&call.mac, call.semi_token),
            Stmt::Expr(Expr::Macro(call), Some(semicolon)) => (&call.mac, Some(*semicolon)),
            _ => return None,
        };
        let nothing = || vec![Stmt::Expr(unreachable(), None)];
        let mut made = self.expansion(call, |input, _| Block::parse_within(input), nothing)?;
        let semicolon = semicolon.or_else(|| (!is_last).then(|| Token![;](start(call))));
        match made.last_mut() {
            // Braces keep it a statement, as it is for rustc.
            Some(Stmt::Expr(Expr::Macro(last), None))
                if semicolon.is_none() && is_users(&last.mac) =>
            {
                last.mac.delimiter =
                    MacroDelimiter::Brace(token::Brace(*last.mac.delimiter.span()));
            }
            Some(
                Stmt::Expr(_, end @ None)
                | Stmt::Macro(syn::StmtMacro { semi_token: end @ None, .. }),
            ) => {
                *end = semicolon;
            }
            _ => {}
        }
        Some(made)
    }
}

impl VisitMut for Calls<'_> {
    fn visit_item_impl_mut(&mut self, block: &mut syn::ItemImpl) {
        self.items(&mut block.items, |item| match item {
            ImplItem::Macro(call) => Some(&call.mac),
            _ => None,
        });
        if !self.makes_items {
            visit_mut::visit_item_impl_mut(self, block);
        }
    }

    fn visit_item_trait_mut(&mut self, definition: &mut syn::ItemTrait) {
        self.items(&mut definition.items, |item| match item {
            TraitItem::Macro(call) => Some(&call.mac),
            _ => None,
        });
        if !self.makes_items {
            visit_mut::visit_item_trait_mut(self, definition);
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        let (outer, count) = (self.declared.len(), block.stmts.len());
        for statement in &block.stmts {
            if let Stmt::Item(item) = statement {
                Declarations(&mut self.declared).visit_item(item);
            }
        }
        for (index, mut statement) in std::mem::take(&mut block.stmts).into_iter().enumerate() {
            if let Some(made) = self.statement(&statement, index + 1 == count) {
                block.stmts.extend(made);
                continue;
            }
            match &mut statement {
                Stmt::Expr(Expr::Macro(call), Some(_)) => self.visit_macro_mut(&mut call.mac),
                other => self.visit_stmt_mut(other),
            }
            block.stmts.push(statement);
        }
        self.declared.truncate(outer);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Macro(call)
                if let Some(made) = self.expansion(&call.mac, operand, unreachable) =>
            {
                *expr = made;
            }
            Expr::Const(_) => {}
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_pat_mut(&mut self, pat: &mut Pat) {
        match pat {
            Pat::Macro(call)
                if let Some(made) = self.expansion(&call.mac, pattern, || parse_quote!(_)) =>
            {
                *pat = made;
            }
            _ => visit_mut::visit_pat_mut(self, pat),
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        visit_arguments(self, call);
    }

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
    fn visit_generics_mut(&mut self, _: &mut syn::Generics) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
    fn visit_impl_item_const_mut(&mut self, _: &mut syn::ImplItemConst) {}
    fn visit_item_mut(&mut self, _: &mut Item) {}
    fn visit_trait_item_const_mut(&mut self, _: &mut syn::TraitItemConst) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}

fn is_users(call: &Macro) -> bool {
    !std_macros::is_known(call) && !written::is_note(call)
}

fn unreachable() -> Expr {
    parse_quote!(::core::unreachable!())
}

/// An expansion that stays one operand, whatever surrounds it.
fn operand(input: ParseStream, span: Span) -> syn::Result<Expr> {
    let expr = input.parse()?;
    // rustc has a lint for it, and otherwise ignores it.
    input.parse::<Option<Token![;]>>()?;
    Ok(match expr {
        Expr::Array(_)
        | Expr::Group(_)
        | Expr::Lit(_)
        | Expr::Paren(_)
        | Expr::Path(_)
        | Expr::Tuple(_) => expr,
        _ => Expr::Paren(ExprParen {
            attrs: Vec::new(),
            paren_token: token::Paren(span),
            expr: Box::new(expr),
        }),
    })
}

fn pattern(input: ParseStream, span: Span) -> syn::Result<Pat> {
    Ok(match Pat::parse_multi_with_leading_vert(input)? {
        pat @ (Pat::Or(_) | Pat::Range(_)) => Pat::Paren(PatParen {
            attrs: Vec::new(),
            paren_token: token::Paren(span),
            pat: Box::new(pat),
        }),
        pat => pat,
    })
}

/// Collects the names by which an item in a body could lead to a macro.
struct Declarations<'a>(&'a mut Vec<Inner>);

impl Declarations<'_> {
    fn add(&mut self, name: &Ident, is_macro: bool) {
        self.0.push(Inner { name: name.clone(), is_macro });
    }
}

impl Visit<'_> for Declarations<'_> {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Macro(definition) => {
                definition.ident.iter().for_each(|name| self.add(name, true))
            }
            Item::Mod(module) => self.add(&module.ident, false),
            Item::Use(import) => self.visit_use_tree(&import.tree),
            _ => {}
        }
    }

    fn visit_use_path(&mut self, path: &syn::UsePath) {
        let first = self.0.len();
        self.visit_use_tree(&path.tree);
        for inner in self.0[first..].iter_mut().filter(|inner| inner.name == "self") {
            inner.name = path.ident.clone();
        }
    }

    fn visit_use_name(&mut self, name: &syn::UseName) {
        self.add(&name.ident, false);
    }

    fn visit_use_rename(&mut self, rename: &syn::UseRename) {
        self.add(&rename.rename, false);
    }
}
