//! Calls. Each goes to the callee's *twin*: a hidden function with the same signature, which rustc
//! finds as it finds the original and whose result carries the callee's descriptor.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprCall, ExprMethodCall, ExprPath, Ident, PathArguments, parse_quote};

use super::host_names::HostName;
use super::place::Access;
use super::scope::Key;
use super::{Checked, Checker, Context, Hole};
use crate::rustc::confirms_calls;
use crate::spawn::{Spawn, called_before};
use crate::std_traits;
use crate::syntax::{bare_expr, hidden, is_capitalised, last_ident, name, start, twin_name};
use crate::tree::{Fill, Form, Kind, Place};

/// std's free functions that have twins in the runtime.
const STD_FUNCTIONS: &str = "align_of from_fn max min replace size_of swap take transmute";
/// Those of `std::iter`.
const ITER_FUNCTIONS: &str = "empty from_fn once repeat repeat_with successors zip";
/// Those of the crates that are its features.
const FOREIGN_FUNCTIONS: &str = "bvec2 bvec3 bvec3a bvec4 bvec4a c32 c64 ivec2 ivec3 ivec4 mat3 mat4 \
                                 quat uvec2 uvec3 uvec4 vec2 vec3 vec3a vec4";
const LOWERCASE_TYPES: &str =
    "bf16 bool char f16 f32 f64 i128 i16 i32 i64 i8 isize str u128 u16 u32 u64 u8 usize";

fn is_lowercase_type(name: &Ident) -> bool {
    LOWERCASE_TYPES.split(' ').any(|ty| name == ty)
}

fn spelt(path: &syn::Path) -> String {
    Vec::from_iter(path.segments.iter().map(|segment| name(&segment.ident))).join("::")
}

/// The path of a twin.
struct Twin {
    path: TokenStream,
    /// The path in std of the trait's method that the callee was taken for by its name.
    in_std: Option<TokenStream>,
}

impl Checker<'_> {
    pub(super) fn call(&mut self, call: &ExprCall, context: Context<'_>) -> Checked {
        let path = match bare_expr(&call.func) {
            Expr::Path(path) if self.local(path).is_none() => path,
            closure => return self.call_closure(closure, call),
        };
        if is_capitalised(last_ident(&path.path)) {
            let (parts, shadows) = self.parts(&call.args, context);
            return self.construct(&path.path, None, parts, &quote!(#path(#(#shadows),*)));
        }
        let span = start(&call.func);
        let segments = path.path.segments.iter().map(|segment| name(&segment.ident));
        if path.qself.is_none() && segments.eq(self.setting.own_path.iter().cloned()) {
            return self.refuse_recursion(path);
        }
        if let Some(method_call) = self.as_method_call(path, call) {
            return self.method_call(&method_call);
        }
        let (called, host_name) = (last_ident(&path.path), self.host_name(path));
        let (mut twin, name_span) = (self.twin(path, call.args.first()), called.span());
        // Only the original gives a host name's twin its generic arguments.
        let confirmed =
            (confirms_calls() || host_name.is_some()).then(|| self.original(path, &twin));
        let (hole, mut as_call) = (self.hole_at(name_span), TokenStream::new());
        let mut callable = None;
        let callee = match &host_name {
            Some(name @ HostName { what, .. }) => {
                twin.path = name.twin(called, std_twin(&path.path, call.args.first()));
                (callable, as_call) = (Some(quote!(#what.callable())), quote!(#what.call));
                name.callee(hole, self)
            }
            None if self.outermost => self.fill("outermost_callee", &[hole], name_span),
            None => self.fill("callee", &[hole], name_span),
        };
        let (arguments, shadows) = self.parts(&call.args, Context::default());

        let (twin, parentheses) = (twin.path, call.paren_token.span.join());
        let Some((pair, original, origin)) = confirmed else {
            let shadow = quote_spanned!(parentheses=> #twin(#(#shadows),*).result(#hole));
            let form = Form::Call { callee, origin: None };
            return self.checked(Kind::Apply(form, arguments), span, shadow);
        };
        // Both calls of the twin have one span, so that an error in them is shown once.
        let original = callable.unwrap_or(original);
        let [host, device, result] =
            ["host", "twin", "call"].map(|name| self.temporary_name(name, span));
        let values: Vec<_> = (0..arguments.len())
            .map(|n| self.temporary_name(&format!("argument{n}"), span))
            .collect();
        let dead = values.iter().map(|_| quote_spanned!(span=> __ws::dead()));
        let pair = quote_spanned!(name_span=> __ws::called(#pair, #original, #twin));
        let on_host = quote_spanned!(parentheses=> #host(#(#values),*));
        // With the user's span, this block would count against their `forbid(unsafe_code)`.
        let on_host = quote!(unsafe { #on_host });
        let shadow = quote_spanned!(parentheses=> ({
            let (#host, #device) = #pair;
            let #result = #as_call(#device(#(#shadows),*));
            let (#(#values,)*) = (#(#dead,)*);
            #as_call(#device(#(#values),*)).gives(#on_host);
            #result.result(#hole)
        }));
        self.checked(Kind::Apply(Form::Call { callee, origin }, arguments), span, shadow)
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Checked {
        let (method, span) = (&call.method, call.method.span());
        if let Some(spawn) = Spawn::of(call) {
            return self.spawn(&spawn);
        }
        if let Some((_, kernel)) = called_before(call).filter(|_| method == "launch") {
            self.fallbacks.launched(&spelt(&kernel.path));
        }
        let on_self =
            matches!(bare_expr(&call.receiver), Expr::Path(path) if path.path.is_ident("self"));
        if on_self && self.setting.own_path == ["Self".to_owned(), name(method)] {
            return self.refuse_recursion(method);
        }
        let (hole, text) = (self.hole_at(span), name(method));
        let callee = self.raw_fill(quote_spanned!(span=> __ws::fill::method(#hole, #text)));
        let ((Checked { tree: place, shadow: receiver, .. }, (mut operands, shadows)), operator) =
            self.with_operator(method, |this| {
                let receiver = this.place(&call.receiver, Access::Receiver(hole, callee));
                (receiver, this.parts(&call.args, Context::default()))
            });
        operands.insert(0, self.node(Kind::Receiver(callee, place), span));

        let (fallback, twin, generics) =
            (self.fallbacks.method(method), twin_name(method), &call.turbofish);
        let [subject, result, earlier, owner] =
            ["subject", "call", "earlier", "owner"].map(|name| self.temporary_name(name, span));
        let receiver = quote_spanned!(start(&call.receiver)=> __ws::receiver(&#receiver));
        let parentheses = call.paren_token.span.join();
        if !confirms_calls() {
            let shadow = quote_spanned!(parentheses=> ({
                #operator
                #receiver.#twin #generics(#(#shadows),*).result_on(#hole, __ws::hole::<__ws::hiders::Opaque>())
            }));
            return self.checked(Kind::Apply(Form::Method(callee), operands), span, shadow);
        }
        let search = quote_spanned!(span=> __ws::receivers::search(#subject, &#result, __decoys::Unused).__earlier());
        let decoys = self.decoys.call(method, &earlier);
        let shadow = quote_spanned!(parentheses=> ({
            #fallback
            #operator
            let mut #subject = #receiver;
            let #result = #subject.#twin #generics(#(#shadows),*);
            let (#earlier, #owner) = #search;
            #decoys
            #result.result_on(#hole, #owner)
        }));
        self.checked(Kind::Apply(Form::Method(callee), operands), span, shadow)
    }

    /// In a trait's `fn sqrt(self)`, `f32::sqrt(x)` means std's, but the two twins would be ambiguous
    /// by path. As a method call on a value of that type it means the same, and std's comes first.
    fn as_method_call(&self, path: &ExprPath, call: &ExprCall) -> Option<ExprMethodCall> {
        let segments: Vec<_> = path.path.segments.iter().collect();
        let (owner, method) = match (&path.qself, &segments[..]) {
            (Some(qself), [method]) => (qself.ty.to_token_stream(), method),
            (None, [owner, method]) if owner.ident == "Self" || is_lowercase_type(&owner.ident) => {
                (quote!(#owner), method)
            }
            _ => return None,
        };
        let mut arguments = call.args.iter();
        let first = arguments
            .next()
            .filter(|_| self.setting.own_trait_method == Some(name(&method.ident)))?;
        let value = hidden("receiver");
        Some(parse_quote!(({ let #value: #owner = #first; #value }).#method(#(#arguments),*)))
    }

    fn call_closure(&mut self, closure: &Expr, call: &ExprCall) -> Checked {
        let span = start(closure);
        let Checked { tree: place, shadow: function, .. } = self.place(closure, Access::Call);
        let (mut operands, shadows) = self.parts(&call.args, Context::default());
        // A call may change the closure, so it must not be made on a copy.
        let kind = if let Place::Local(local) = place {
            Kind::Callable(local)
        } else {
            Kind::Borrow { place, is_shared: false }
        };
        operands.insert(0, self.node(kind, span));
        let shadow = quote_spanned!(span=> (#function)(#(#shadows),*));
        self.checked(Kind::Apply(Form::CallClosure, operands), span, shadow)
    }

    /// A function that is named but not called.
    pub(super) fn function_value(&mut self, path: &ExprPath) -> Checked {
        let is_new =
            |name: &&Ident| self.free_names.iter().all(|known| Key::of(known) != Key::of(name));
        let free = path.path.get_ident().filter(|_| path.qself.is_none()).filter(is_new).cloned();
        self.free_names.extend(free);
        let (twin, span) = (self.twin(path, None), last_ident(&path.path).span());
        let ((hole, original, origin), twin) = (self.original(path, &twin), twin.path);
        let pair = quote_spanned!(span=> __ws::pair(#hole, #original, #twin));
        let kind = Kind::Function(self.fill("function", &[hole], span), origin);
        self.checked(kind, span, quote!(#pair.0))
    }

    /// A variable for the shadow of a call. Like a hole, it keeps its errors at `span`.
    fn temporary_name(&self, name: &str, span: Span) -> Ident {
        Ident::new(&format!("__{name}"), self.anchor.located_at(span))
    }

    fn refuse_recursion(&mut self, call: impl ToTokens) -> Checked {
        self.refuse(
            call,
            "a kernel cannot recurse, as its stack has a fixed size: use a loop and an array",
        )
    }

    /// A hole for a function and its twin, a shadow of the function, and the fill by which the linker
    /// confirms that they belong together: a host function can hide another and not its twin.
    fn original(&mut self, path: &ExprPath, twin: &Twin) -> (Hole, TokenStream, Option<Fill>) {
        let span = last_ident(&path.path).span();
        let hole = self.hole_at(span);
        match &twin.in_std {
            Some(in_std) => (hole, quote_spanned!(span=> __ws::same(#path, #in_std)), None),
            None => (hole, quote!(#path), Some(self.fill("origin", &[hole], span))),
        }
    }

    fn twin(&mut self, path: &ExprPath, first_argument: Option<&Expr>) -> Twin {
        let segments = &path.path.segments;
        let owner = segments.iter().rev().nth(1).map(|segment| &segment.ident);
        let is_type = |owner: &Ident| is_capitalised(owner) || is_lowercase_type(owner);
        if path.qself.is_some() || owner.is_some_and(is_type) {
            self.associated_twin(path, owner)
        } else {
            self.free_twin(path, first_argument)
        }
    }

    fn associated_twin(&mut self, path: &ExprPath, owner: Option<&Ident>) -> Twin {
        let function = last_ident(&path.path);
        let twin = twin_name(function);
        // Users' own types often have these names.
        let owner = owner.filter(|owner| *owner != "Sum" && *owner != "Product");
        if let Some((owner, in_std)) =
            owner.and_then(|owner| Some((owner, std_traits::original(owner)?)))
        {
            let in_std = Some(quote!(#in_std::#function));
            return Twin { path: quote!(__ws::by_path::#owner::#twin), in_std };
        }
        let ((), mut fallback) = self.with_operator(function, |_| ());
        fallback.extend(self.fallbacks.method(function));
        let mut path = path.clone();
        // std's module `char` has functions of the type's, under the same names.
        if ["core", "std"]
            .iter()
            .any(|root| spelt(&path.path) == format!("{root}::char::{function}"))
        {
            path = parse_quote!(::core::primitive::char::#function);
        }
        path.path.segments.last_mut().expect("a path has a segment").ident = twin;
        Twin {
            path: if fallback.is_empty() { quote!(#path) } else { quote!(({ #fallback #path })) },
            in_std: None,
        }
    }

    /// A free function's twin hangs on a struct of the same name, which `use` brings along through
    /// any rename. Where there is none, the outer `__Callee` is left unhidden.
    fn free_twin(&mut self, path: &ExprPath, first_argument: Option<&Expr>) -> Twin {
        let mut import = path.path.clone();
        let last = import.segments.last_mut().expect("a path has a segment");
        let generics = std::mem::replace(&mut last.arguments, PathArguments::None);
        let function = last.ident.clone();
        let span = function.span();
        let otherwise = std_twin(&import, first_argument).unwrap_or(quote!(__ws::HostOnly));
        let fallback = self.fallbacks.function(&spelt(&import));
        let twin = quote_spanned!(span=> { use #import as __Callee; __Callee::__dev #generics });
        Twin {
            path: quote_spanned!(span=> ({ #fallback type __Callee = #otherwise; #twin })),
            in_std: None,
        }
    }
}

/// What the twin hangs on, if `path` ends as that of a function with a twin in the runtime does.
fn std_twin(path: &syn::Path, argument: Option<&Expr>) -> Option<TokenStream> {
    let function = last_ident(path);
    let is_in = |names: &str| names.split(' ').any(|known| function == known);
    // `array` has a `from_fn` too. rustc refuses a wrong answer.
    let may_iterate = match (path.segments.iter().rev().nth(1), argument.map(bare_expr)) {
        _ if !is_in(STD_FUNCTIONS) => true,
        (_, Some(Expr::Closure(closure))) => closure.inputs.is_empty(),
        (module, _) => module.is_some_and(|module| module.ident == "iter"),
    };
    let module = match () {
        () if is_in(ITER_FUNCTIONS) && may_iterate => quote!(iter),
        () if is_in(STD_FUNCTIONS) => quote!(functions),
        () if is_in(FOREIGN_FUNCTIONS) => quote!(foreign_functions),
        () => return None,
    };
    Some(quote!(__ws::#module::#function))
}
