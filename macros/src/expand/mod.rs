//! Expands the users' macros and `#[cfg]`s in an item, before anything is translated.
//!
//! A procedural macro sees neither a macro's expansion nor a condition's value, so rustc is asked.
//! In each *round*, the item goes along with the questions and comes back to [`resume`] with their
//! answers. When none is left, it is translated as any other.

mod calls;
mod conditions;
pub mod definition;
mod nodes;
mod origins;
pub mod relay;
pub mod written;

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{Expr, Item, LitInt};

use crate::errors::Errors;
use crate::syntax::private;
use crate::{Expansion, parse, std_macros};
use origins::Origins;
use relay::{Answer, Question};

pub use conditions::answer as answer_cfg;

/// The most calls in one item. A macro that calls itself twice would otherwise never finish.
const MOST_CALLS: usize = 10_000;

/// The first round for the input of the macro `name`, if that has anything to expand.
pub fn start(name: &str, options: &TokenStream, input: &TokenStream) -> Option<TokenStream> {
    if !may_need_expansion(input.clone()) {
        return None;
    }
    let name = Ident::new(name, Span::call_site());
    let subject = Subject::parse(&name, input.clone()).ok()?;
    let (options, origins) = (options.clone(), Origins::default());
    let mut state = State { name, options, depth: 0, calls: 0, origins, subject };
    let subject = &mut state.subject;
    written::keep(subject);
    let has_questions = !conditions::pending(subject).is_empty() || calls::has_any(subject);
    has_questions.then(|| state.next_round(Errors::default()))
}

/// Takes the answers of a round, and starts the next.
pub fn resume(input: TokenStream) -> Expansion {
    let (state, answers) = relay::received(input)?;
    let (mut state, mut errors): (State, _) = (syn::parse2(state)?, Errors::default());
    state.apply(answers, &mut errors);
    // For the methods that macros have made.
    written::keep(&mut state.subject);
    Ok(state.next_round(errors))
}

/// The name, the options and the input of the user's macro, after the last round.
pub fn finished(input: TokenStream) -> syn::Result<(Ident, TokenStream, TokenStream)> {
    let parts =
        |input: ParseStream| Ok((input.parse()?, input.parse::<Group>()?.stream(), input.parse()?));
    parts.parse2(input)
}

/// A quick look at the tokens, which spares most items from being parsed twice.
fn may_need_expansion(tokens: TokenStream) -> bool {
    let tokens = Vec::from_iter(tokens);
    tokens.iter().enumerate().any(|(at, token)| {
        let TokenTree::Group(group) = token else { return false };
        let before = &tokens[..at];
        std_macros::called_after(before).is_some_and(|name| !std_macros::is_reserved(name))
            || matches!(before, [.., TokenTree::Ident(name)] if name == "cfg" || name == "cfg_attr")
            || may_need_expansion(group.stream())
    })
}

/// What is being expanded: an item, or the closure of a `device_fn!`.
enum Subject {
    Item(Item),
    Closure(Expr),
}

impl Subject {
    fn parse(name: &Ident, tokens: TokenStream) -> syn::Result<Self> {
        let tokens = parse::open_fragments(tokens);
        if name == "device_fn" {
            return syn::parse2(tokens).map(Self::Closure);
        }
        match syn::parse2(tokens)? {
            item @ (Item::Fn(_) | Item::Impl(_) | Item::Trait(_)) => Ok(Self::Item(item)),
            other => Err(syn::Error::new_spanned(other, "this item has no code of its own")),
        }
    }

    /// Goes past the visitor's `visit_item_mut`, which is left with the items inside a body.
    fn visit(&mut self, visitor: &mut impl VisitMut) {
        match self {
            Self::Item(item) => syn::visit_mut::visit_item_mut(visitor, item),
            Self::Closure(closure) => visitor.visit_expr_mut(closure),
        }
    }
}

impl ToTokens for Subject {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::Item(item) => item.to_tokens(tokens),
            Self::Closure(closure) => closure.to_tokens(tokens),
        }
    }
}

/// All that one round hands to the next.
struct State {
    /// `kernel`, `device` or `device_fn`, with the span of the user's attribute or call.
    name: Ident,
    options: TokenStream,
    /// How much of rustc's recursion limit the rounds have taken.
    depth: usize,
    calls: usize,
    origins: Origins,
    subject: Subject,
}

impl State {
    /// Conditions come first, for a macro may exist only where it is called.
    fn next_round(mut self, mut errors: Errors) -> TokenStream {
        let mut questions = conditions::pending(&mut self.subject);
        let mut probe = TokenStream::new();
        if questions.is_empty() {
            questions = self.pending_calls(&mut errors);
            probe = relay::probe(&questions);
        }
        let is_closure = matches!(self.subject, Subject::Closure(_));
        let next = if questions.is_empty() {
            self.finish()
        } else {
            let (stores, questions) = relay::gather(questions, &mut self.depth);
            let chain = relay::ask(&questions, &self.to_token_stream());
            quote!(#stores #chain)
        };
        if is_closure { quote!({ #errors #probe #next }) } else { quote!(#errors #probe #next) }
    }

    fn pending_calls(&mut self, errors: &mut Errors) -> Vec<Question> {
        let mut questions = calls::pending(&mut self.subject, self.depth < relay::CHAINED, errors);
        self.calls += questions.len();
        if self.calls > MOST_CALLS {
            let message =
                format!("device code can have at most {MOST_CALLS} calls of macros in one item");
            errors.push(syn::Error::new(self.name.span(), message));
            calls::abandon(&mut self.subject);
            questions.clear();
        }
        questions
    }

    fn apply(&mut self, answers: Vec<Answer>, errors: &mut Errors) {
        if !conditions::apply(&mut self.subject, &answers) {
            calls::apply(&mut self.subject, answers, &mut self.origins, errors);
        }
    }

    /// A call with the span of the user's, to which the translation's own tokens will then belong.
    fn finish(mut self) -> TokenStream {
        written::list_origins(&mut self.subject, &self.origins);
        let Self { name, options, .. } = &self;
        let subject = self.origins.restore(self.subject.to_token_stream());
        let respan = |mut token: TokenTree| {
            token.set_span(name.span());
            token
        };
        let private = TokenStream::from_iter(private().into_iter().map(respan));
        quote_spanned!(name.span()=> #private::translate_expanded! { #name (#options) #subject })
    }
}

impl ToTokens for State {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { name, options, depth, calls, origins, subject } = self;
        tokens.extend(quote!(#name (#options) #depth #calls [#origins] #subject));
    }
}

impl Parse for State {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (name, options) = (input.parse()?, input.parse::<Group>()?.stream());
        let number = || input.parse::<LitInt>()?.base10_parse();
        let (depth, calls) = (number()?, number()?);
        let origins = Origins::from_tokens(input.parse::<Group>()?.stream());
        let subject = Subject::parse(&name, input.parse()?)?;
        Ok(Self { name, options, depth, calls, origins, subject })
    }
}
