//! How questions reach rustc, and their answers come back.
//!
//! A question is a call of a macro that has an [`arm`] for it. That arm calls the next macro with
//! its answer added, so a *chain* of them ends with all the answers. Each link counts against
//! rustc's recursion limit. So many questions are asked in short chains side by side, of which each
//! ends by defining a *store*: a macro that gives all of that chain's answers as one link.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Delimiter, Group, Ident, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use crate::Expansion;
use crate::syntax::{allow_lints, hidden, private, runtime};

/// How much of the recursion limit may go to chains before they are replaced by stores.
pub const CHAINED: usize = 16;
const ANSWERS_IN_A_STORE: usize = 8;

/// Each question starts with this. A macro without the arm fails with "no rules expected" and the
/// token at fault, so it is repeated for longer than most rules could match it.
const GREETING: &str = "device code to call this macro: put #[device] on its `macro_rules!`";
const GREETINGS: usize = 6;

pub struct Question {
    /// The macro to ask.
    pub path: TokenStream,
    pub arguments: TokenStream,
    /// Spans that come back with the answer, to show what the way back does to hygiene.
    pub samples: Vec<Span>,
    /// Those of the path and the arguments, if the user wrote this call.
    pub written: Option<(Span, Span)>,
}

impl Question {
    pub fn new(path: TokenStream, arguments: TokenStream) -> Self {
        Self { path, arguments, samples: Vec::new(), written: None }
    }

    fn greeting(&self) -> TokenStream {
        let mut greeting = Literal::string(GREETING);
        greeting.set_span(self.written.map_or_else(Span::call_site, |(path, _)| path));
        std::iter::repeat_n(TokenTree::from(greeting), GREETINGS).collect()
    }
}

pub struct Answer {
    pub samples: Vec<Span>,
    pub tokens: Group,
}

/// The arms by which a `macro_rules!` answers with `expansion` for arguments that fit `matcher`.
pub fn arm(matcher: &TokenStream, expansion: &Group) -> TokenStream {
    let samples = hidden("__samples");
    link(matcher, &quote!([$($#samples)*] #expansion))
}

fn link(matcher: &TokenStream, answers: &TokenStream) -> TokenStream {
    let [again, samples, next, input, earlier] =
        ["__again", "__samples", "__next", "__input", "__earlier"].map(hidden);
    quote! {
        (#GREETING $($#again:literal)* (#matcher) [$($#samples:tt)*] [$($#next:tt)*] ($($#input:tt)*) $($#earlier:tt)*) => {
            $($#next)*! { $($#input)* $($#earlier)* #answers }
        };
    }
}

/// For a procedural macro: a question's arguments, and what makes the next call from an answer.
pub fn asked(
    input: TokenStream,
) -> syn::Result<(TokenStream, impl Fn(TokenStream) -> TokenStream)> {
    let mut tokens = input.into_iter().skip(GREETINGS);
    let mut group = || contents(tokens.next());
    let (arguments, samples, next, input) = (group()?, group()?, group()?, group()?);
    let earlier: TokenStream = tokens.collect();
    Ok((arguments, move |answer| quote!(#next! { #input #earlier [#samples] { #answer } })))
}

/// The arm by which a macro answers the [`probe`].
pub fn probe_arm() -> TokenStream {
    let again = hidden("__again");
    quote!((#GREETING $($#again:literal)*) => { [(); 0] };)
}

/// An item that is an error if a macro lacks the arms. One that accepts any tokens might otherwise
/// drop a question, and with it the user's item.
pub fn probe(questions: &[Question]) -> TokenStream {
    let macros: BTreeMap<_, _> =
        questions.iter().rev().map(|question| (question.path.to_string(), question)).collect();
    if macros.is_empty() {
        return TokenStream::new();
    }
    let calls = macros.values().map(|question| {
        let (path, greeting) = (&question.path, question.greeting());
        let span = question.written.map_or_else(Span::call_site, |(path, _)| path);
        quote_spanned!(span=> confirm({ #path! { #greeting } });)
    });
    let (name, allow_lints) = (unique_name("macros", 0), allow_lints());
    quote! {
        #allow_lints
        fn #name() {
            #[diagnostic::on_unimplemented(
                message = "device code cannot call this macro",
                label = "put `#[device]` on its `macro_rules!`"
            )]
            trait DeviceMacro {}
            #[diagnostic::do_not_recommend]
            impl DeviceMacro for [(); 0] {}
            fn confirm(_: impl DeviceMacro) {}
            #(#calls)*
        }
    }
}

/// Items that define stores, and few enough questions for the `depth` so far, to which they are added.
pub fn gather(mut questions: Vec<Question>, depth: &mut usize) -> (TokenStream, Vec<Question>) {
    let (private, mut stores, mut count) = (private(), TokenStream::new(), 0);
    while questions.len() > CHAINED.saturating_sub(*depth).max(1) {
        let store = |questions| {
            count += 1;
            let name = unique_name("answers", count).into_token_stream();
            stores.extend(chain(questions, quote!(#private::store_answers), &name));
            Question::new(name, TokenStream::new())
        };
        questions = questions.chunks(ANSWERS_IN_A_STORE).map(store).collect();
    }
    *depth += questions.len() + 1;
    (stores, questions)
}

/// The end of a chain that defines a store.
pub fn store(input: TokenStream) -> Expansion {
    let mut tokens = input.into_iter();
    let name = contents(tokens.next())?;
    let arm = link(&TokenStream::new(), &tokens.collect());
    Ok(quote!(macro_rules! #name { #arm }))
}

/// A chain that takes `state` and the answers to the next round.
pub fn ask(questions: &[Question], state: &TokenStream) -> TokenStream {
    let runtime = runtime();
    chain(questions, quote!(#runtime::expand_macros), state)
}

/// The state and the answers at the end of that chain.
pub fn received(input: TokenStream) -> syn::Result<(TokenStream, Vec<Answer>)> {
    let mut tokens = input.into_iter();
    let (state, mut answers) = (contents(tokens.next())?, Vec::new());
    while let Some(samples) = tokens.next() {
        let samples = contents(Some(samples))?.into_iter().map(|sample| sample.span()).collect();
        answers.push(Answer { samples, tokens: group(tokens.next())? });
    }
    Ok((state, answers))
}

fn chain(questions: &[Question], end: TokenStream, payload: &TokenStream) -> TokenStream {
    let (mut path, mut input) = (end, quote!({ #payload }));
    for question in questions.iter().rev() {
        let greeting = question.greeting();
        let mut arguments = Group::new(Delimiter::Parenthesis, question.arguments.clone());
        arguments.set_span(question.written.map_or(arguments.span(), |(_, written)| written));
        let samples = question.samples.iter().map(|&span| Ident::new("x", span));
        input = quote!(#greeting #arguments [#(#samples)*] [#path] (#input));
        path = question.path.clone();
    }
    let mut input = Group::new(Delimiter::Brace, input);
    // rustc blames a chain's first call for all of it, which is right only if it has no other.
    if let [Question { written: Some((_, arguments)), .. }] = questions {
        input.set_span(*arguments);
    }
    quote!(#path! #input)
}

/// Each call of a procedural macro has a hygiene of its own, which this span describes.
fn unique_name(kind: &str, number: usize) -> Ident {
    let mut hasher = DefaultHasher::new();
    format!("{:?}", Span::call_site()).hash(&mut hasher);
    format_ident!("__{kind}_{:x}_{number}", hasher.finish())
}

fn group(token: Option<TokenTree>) -> syn::Result<Group> {
    match token {
        Some(TokenTree::Group(group)) => Ok(group),
        _ => Err(syn::Error::new(Span::call_site(), format!("no rules expected {GREETING}"))),
    }
}

fn contents(token: Option<TokenTree>) -> syn::Result<TokenStream> {
    Ok(group(token)?.stream())
}
