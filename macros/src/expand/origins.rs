//! Where the tokens of expansions come from, which their hygiene tells.
//!
//! A macro's own tokens are moved to its outermost call, where Rust reports their panics. Its
//! arguments keep their places, and get back the hygiene that they had before a store marked them.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;

use super::relay::Answer;
use crate::syntax::hygiene;
use crate::{parse, std_macros};

/// A span of each hygiene among the tokens.
pub fn samples(tokens: TokenStream) -> Vec<Span> {
    fn add(tokens: TokenStream, seen: &mut BTreeSet<String>, samples: &mut Vec<Span>) {
        for token in tokens {
            if seen.insert(hygiene(token.span())) {
                samples.push(token.span());
            }
            if let TokenTree::Group(group) = token {
                add(group.stream(), seen, samples);
            }
        }
    }
    let mut samples = Vec::new();
    add(tokens, &mut BTreeSet::new(), &mut samples);
    samples
}

#[derive(Clone, Copy)]
struct Origin {
    /// Has the hygiene that the tokens arrive with.
    sample: Span,
    /// Has the hygiene that they should have.
    resolved: Span,
    /// For a macro's own tokens, its outermost call.
    call: Option<Span>,
}

/// By the hygiene of their samples.
#[derive(Default)]
pub struct Origins(BTreeMap<String, Origin>);

impl Origins {
    /// Notes the tokens of the answer for a `call`, whose arguments had the samples `sent`.
    pub fn add(&mut self, call: Span, sent: &[Span], answer: &Answer) {
        let (call, mut arguments) = (self.restored(call, true), BTreeSet::new());
        for (&before, &sample) in sent.iter().zip(&answer.samples) {
            let (old, new) = (hygiene(before), hygiene(sample));
            if old != new {
                let origin = match self.0.get(&old) {
                    Some(origin) => Origin { sample, ..*origin },
                    None => Origin { sample, resolved: before, call: None },
                };
                self.0.insert(new.clone(), origin);
            }
            arguments.insert(new);
        }
        for sample in samples(answer.tokens.to_token_stream()) {
            let key = hygiene(sample);
            if !arguments.contains(&key) {
                self.0.insert(key, Origin { sample, resolved: sample, call: Some(call) });
            }
        }
    }

    /// A span of each hygiene that is a macro's own.
    pub fn own(&self) -> impl Iterator<Item = Span> {
        self.0.values().filter(|origin| origin.call.is_some()).map(|origin| origin.resolved)
    }

    fn restored(&self, span: Span, moves: bool) -> Span {
        let Some(origin) = self.0.get(&hygiene(span)) else { return span };
        origin.resolved.located_at(origin.call.filter(|_| moves).unwrap_or(span))
    }

    pub fn restore(&self, tokens: TokenStream) -> TokenStream {
        if self.0.is_empty() { tokens } else { self.respan(tokens, true) }
    }

    fn respan(&self, tokens: TokenStream, moves: bool) -> TokenStream {
        let (original, mut restored) = (Vec::from_iter(tokens), Vec::<TokenTree>::new());
        for (at, mut token) in original.iter().cloned().enumerate() {
            let (span, called) = (token.span(), std_macros::called_after(&original[..at]));
            if let TokenTree::Group(group) = &token {
                let contents = match called {
                    Some(name) if !std_macros::is_translated(name) && name != "concat" => {
                        self.arguments(group.stream())
                    }
                    _ => self.respan(group.stream(), moves),
                };
                token = Group::new(group.delimiter(), contents).into();
            }
            token.set_span(self.restored(span, moves));
            let is_location = called.is_some_and(std_macros::is_location);
            restored.push(token);
            // `line!()` must seem to be written at the call, or it would give the attribute's line.
            if is_location && let Some(call) = self.0.get(&hygiene(span)).and_then(|it| it.call) {
                let is_path = |token: &&mut TokenTree| match token {
                    TokenTree::Punct(mark) => mark.as_char() == ':',
                    other => ["core", "std"].contains(&other.to_string().as_str()),
                };
                let (before, own) = restored.split_at_mut(at - 2);
                let path = before.iter_mut().rev().take_while(is_path);
                path.chain(own).for_each(|token| token.set_span(call));
            }
        }
        restored.into_iter().collect()
    }

    /// The arguments of a macro that is left to rustc. A copy of them would no longer have opaque
    /// fragments, so one is made only to undo a store's marks.
    fn arguments(&self, tokens: TokenStream) -> TokenStream {
        let is_marked = |span: &Span| {
            let key = hygiene(*span);
            self.0.get(&key).is_some_and(|origin| hygiene(origin.resolved) != key)
        };
        match samples(tokens.clone()).iter().any(is_marked) {
            true => parse::parenthesise(self.respan(tokens, false)),
            false => tokens,
        }
    }

    pub fn from_tokens(tokens: TokenStream) -> Self {
        let tokens = Vec::from_iter(tokens);
        let origin = |[sample, resolved, call]: &[TokenTree; 3]| {
            let call = (call.to_string() == "call").then(|| call.span());
            (
                hygiene(sample.span()),
                Origin { sample: sample.span(), resolved: resolved.span(), call },
            )
        };
        Self(tokens.as_chunks().0.iter().map(origin).collect())
    }
}

impl ToTokens for Origins {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        for &Origin { sample, resolved, call } in self.0.values() {
            let call = call.map_or(("none", sample), |call| ("call", call));
            let parts = [("x", sample), ("x", resolved), call];
            tokens.extend(parts.map(|(name, span)| TokenTree::from(Ident::new(name, span))));
        }
    }
}
