//! Applies the `#[cfg]`s and `#[cfg_attr]`s inside an item, by the values that rustc gives.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, Meta};

use super::Subject;
use super::nodes::{Member, visit_arguments};
use super::relay::{self, Answer, Question};
use crate::Expansion;
use crate::attributes::conditional;
use crate::syntax::private;

/// A question for each different condition.
pub fn pending(subject: &mut Subject) -> Vec<Question> {
    let private = private();
    let question = |condition| Question::new(quote!(#private::answer_cfg), condition);
    unknown(subject).into_values().map(question).collect()
}

/// Answers one of those questions.
pub fn answer(question: TokenStream) -> Expansion {
    let (condition, reply) = relay::asked(question)?;
    let (yes, no) = (reply(quote!(true)), reply(quote!()));
    Ok(quote!(#[cfg(#condition)] #yes #[cfg(not(#condition))] #no))
}

/// Returns whether the answers were about conditions.
pub fn apply(subject: &mut Subject, answers: &[Answer]) -> bool {
    let values = answers.iter().map(|answer| !answer.tokens.stream().is_empty());
    let known: BTreeMap<_, _> = unknown(subject).into_keys().zip(values).collect();
    let were_asked = !known.is_empty();
    if were_asked {
        subject.visit(&mut Conditions { known, unknown: BTreeMap::new() });
    }
    were_asked
}

fn unknown(subject: &mut Subject) -> BTreeMap<String, TokenStream> {
    let mut conditions = Conditions { known: BTreeMap::new(), unknown: BTreeMap::new() };
    subject.visit(&mut conditions);
    conditions.unknown
}

/// Applies the conditions that are known and notes the others, both by their text.
struct Conditions {
    known: BTreeMap<String, bool>,
    unknown: BTreeMap<String, TokenStream>,
}

impl Conditions {
    fn value(&mut self, condition: &TokenStream) -> Option<bool> {
        let text = condition.to_string();
        let value = self.known.get(&text).copied();
        if value.is_none() {
            self.unknown.entry(text).or_insert_with(|| condition.clone());
        }
        value
    }

    fn keeps(&mut self, member: &mut impl Member) -> bool {
        let mut is_kept = true;
        member.with_attributes(&mut |attributes| {
            attributes.retain(|attribute| match &attribute.meta {
                Meta::List(list) if list.path.is_ident("cfg") => {
                    let value = self.value(&list.tokens);
                    is_kept &= value != Some(false);
                    value.is_none()
                }
                _ => true,
            });
        });
        is_kept
    }

    fn filter<T: Member, P: Default>(&mut self, list: &mut Punctuated<T, P>) {
        let pairs = std::mem::take(list).into_pairs();
        *list = pairs.filter_map(|mut pair| self.keeps(pair.value_mut()).then_some(pair)).collect();
    }
}

impl VisitMut for Conditions {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        for attribute in std::mem::take(attributes) {
            match conditional(&attribute.meta) {
                Some((condition, inner)) if let Some(holds) = self.value(&condition) => {
                    let inner = inner.into_iter().filter(|_| holds);
                    attributes.extend(inner.map(|meta| Attribute { meta, ..attribute.clone() }));
                }
                _ => attributes.push(attribute),
            }
        }
    }

    fn visit_item_impl_mut(&mut self, block: &mut syn::ItemImpl) {
        block.items.retain_mut(|item| self.keeps(item));
        visit_mut::visit_item_impl_mut(self, block);
    }

    fn visit_item_trait_mut(&mut self, definition: &mut syn::ItemTrait) {
        definition.items.retain_mut(|item| self.keeps(item));
        visit_mut::visit_item_trait_mut(self, definition);
    }

    fn visit_signature_mut(&mut self, signature: &mut syn::Signature) {
        self.filter(&mut signature.generics.params);
        self.filter(&mut signature.inputs);
        visit_mut::visit_signature_mut(self, signature);
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        block.stmts.retain_mut(|statement| self.keeps(statement));
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Array(array) => self.filter(&mut array.elems),
            Expr::Call(call) => self.filter(&mut call.args),
            Expr::Closure(closure) => self.filter(&mut closure.inputs),
            Expr::Match(choice) => choice.arms.retain_mut(|arm| self.keeps(arm)),
            Expr::MethodCall(call) => self.filter(&mut call.args),
            Expr::Struct(literal) => self.filter(&mut literal.fields),
            Expr::Tuple(tuple) => self.filter(&mut tuple.elems),
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_pat_struct_mut(&mut self, pattern: &mut syn::PatStruct) {
        self.filter(&mut pattern.fields);
        visit_mut::visit_pat_struct_mut(self, pattern);
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        visit_arguments(self, call);
    }

    /// An inner item is rustc's to configure.
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
