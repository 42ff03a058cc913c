//! `device_fn!`: a closure made on the host for a kernel to call. It is a helper function whose first
//! parameters are the captures.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprClosure, Ident, Pat, ReturnType, parse_quote};

use super::descriptor::{Code, Descriptor, unspelt};
use super::host_copy;
use crate::Expansion;
use crate::check::{
    Checker, EarlyReturn, HostNames, Input, Key, Output, Returns, Setting, Source, as_list,
};
use crate::errors::Errors;
use crate::syntax::{bare_expr, hidden, private};

pub fn expand(input: TokenStream) -> Expansion {
    let expr = crate::parse::expr(input)?;
    let Expr::Closure(closure) = bare_expr(&expr) else {
        return Err(syn::Error::new_spanned(
            expr,
            "`device_fn!` takes a closure, such as `move |x: f32| x * k`",
        ));
    };
    let (mut own_inputs, mut types) = (Vec::new(), Vec::new());
    for parameter in &closure.inputs {
        let Pat::Type(syn::PatType { pat, ty, .. }) = parameter else {
            return Err(syn::Error::new_spanned(
                parameter,
                "a parameter of a `device_fn!` needs its type: `|x: f32|`",
            ));
        };
        own_inputs.push(Input {
            pattern: (**pat).clone(),
            value: quote!(__ws::dead::<#ty>()),
            source: Source::Typed,
            span: ty.span(),
        });
        types.push(ty);
    }
    let Names { captures, calls, called } = Names::of(closure, &own_inputs)?;
    let all = unspelt();
    let hidden_names = (0..called.len()).map(|index| hidden(&format!("callee{index}")));
    let parameters = Vec::from_iter(captures.iter().cloned().chain(hidden_names));
    let captured = parameters.iter().enumerate().map(|(position, name)| {
        let rest = std::iter::repeat_n(syn::Index::from(1), position);
        Input {
            pattern: parse_quote!(#name),
            value: quote!(((#all.0) #(.#rest)*).0),
            source: Source::Opaque,
            span: name.span(),
        }
    });
    let host_names = calls.iter().enumerate().map(|(index, name)| {
        let first = called.iter().position(|&first| Key::of(&calls[first]) == Key::of(name));
        let index = syn::Index::from(index);
        (quote!((#all.2).#index), captures.len() + first.expect("each name has a first call"))
    });
    let host_names = Some(HostNames { calls: host_names.collect() });
    let sites = Vec::from_iter((0..calls.len()).map(|index| hidden(&format!("called{index}"))));

    let (private, span) = (private(), closure.or1_token.span);
    let (list, signature, host) = (hidden("captures"), hidden("signature"), hidden("host"));
    let arguments: Vec<_> = types.iter().map(|_| quote!(#private::dead())).collect();
    let mut descriptor = Descriptor::new(
        "closure".to_owned(),
        span,
        quote!(__ws::Kind::Helper { track_caller: false, inline: true }),
    );
    descriptor.unspelt = Some(quote!(#private::closure_types(&#list, #signature, (#(#sites.1,)*))));
    let result = Output { kind: Returns::Typed(quote!((#all.1)(#(#arguments),*))), span };
    let code = Code {
        setting: Setting {
            early_return: EarlyReturn::of(&closure.output),
            host_names,
            ..Setting::default()
        },
        inputs: captured.chain(own_inputs).collect(),
        result,
        body: &closure.body,
    };
    let mut errors = Errors::default();
    let describe = descriptor.translate("describe", code, &mut errors);

    let values = captures
        .iter()
        .map(|name| quote_spanned!(name.span()=> #private::Capture::capture(&#name)));
    let values = as_list(
        values.chain(called.iter().map(|&first| &sites[first]).map(|site| quote!(#site.0))),
    );
    let names = as_list(parameters.iter().map(|name| quote!(#name)));
    let (examined, on_host) = (calls.iter().map(examine), for_host(quote!(#closure), &calls));
    let output =
        if let ReturnType::Type(_, ty) = &closure.output { quote!(#ty) } else { quote!(_) };
    let mut checked: syn::Block = parse_quote!({
        let #names = #private::in_kernel(&#list);
        let #host = #on_host;
        _ = #private::same(#private::get(#signature)(#(#arguments),*), #host(#(#arguments),*));
    });
    host_copy::prepare_closure(&mut checked, &captures);
    Ok(quote! {{
        #errors
        #(let #sites = #examined;)*
        let #list = #values;
        let #signature = #private::hole::<fn(#(#types),*) -> #output>();
        // The closure itself, for rustc to check with the types that the kernel will see.
        if false #checked
        #private::Closure::new(#describe, #list, #signature)
    }})
}

/// The names that a closure's body takes from outside.
struct Names {
    /// Those that it uses as values, which are variables.
    captures: Vec<Ident>,
    /// The name in each call of another.
    calls: Vec<Ident>,
    /// For each such name, its first call.
    called: Vec<usize>,
}

impl Names {
    /// Finds them by checking the body without them.
    fn of(closure: &ExprClosure, inputs: &[Input]) -> syn::Result<Self> {
        let mut errors = Errors::default();
        let setting = Setting { host_names: Some(HostNames::default()), ..Setting::default() };
        let mut checker = Checker::new(setting, closure.span(), &mut errors);
        let result = Output { kind: Returns::Typed(TokenStream::new()), span: closure.span() };
        checker.function(inputs, &result, &closure.body);
        let (captures, mut calls) = checker.free_names();
        if let Some(name) = captures.iter().find(|name| *name == "self") {
            let message =
                "a `device_fn!` cannot capture `self`: copy what it needs into a variable";
            return Err(syn::Error::new_spanned(name, message));
        }
        calls.retain(|name| !captures.contains(name));
        let is_first =
            |&at: &usize| calls[..at].iter().all(|name| Key::of(name) != Key::of(&calls[at]));
        let called = (0..calls.len()).filter(is_first).collect();
        Ok(Self { captures, calls, called })
    }
}

/// A pair of what a closure keeps of a name that it calls, and what that name is.
fn examine(name: &Ident) -> TokenStream {
    let private = private();
    quote!({ #[allow(unused_imports)] use #private::called::{AsItem as _, AsVariable as _}; #private::called::Called(&#name).__examine() })
}

/// The host cannot call a `device_fn!`, so its copy of the closure calls what stands for each name in `calls`.
fn for_host(tokens: TokenStream, calls: &[Ident]) -> TokenStream {
    let is_same =
        |a: &Ident, b: &Ident| a == b && format!("{:?}", a.span()) == format!("{:?}", b.span());
    let each = |token| match token {
        TokenTree::Ident(name) if calls.iter().any(|called| is_same(called, &name)) => {
            let examined = examine(&name);
            quote_spanned!(name.span()=> (#examined).1.callable())
        }
        TokenTree::Group(group) => {
            let mut copy = Group::new(group.delimiter(), for_host(group.stream(), calls));
            copy.set_span(group.span());
            TokenTree::Group(copy).into()
        }
        other => other.into(),
    };
    if calls.is_empty() { tokens } else { tokens.into_iter().map(each).collect() }
}
