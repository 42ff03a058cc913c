//! `#[kernel]`: a function that takes the host's counterparts of the parameters and gives a launch.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{
    Expr, Generics, Ident, Item, Lifetime, Pat, ReturnType, TraitBound, Type, TypeParamBound,
    parse_quote,
};

use super::bounds::{MakeClosuresCopy, pointer_type};
use super::descriptor::{Code, Descriptor, unspelt};
use super::{bounds, host_copy, late, signature};
use crate::check::{Input, Setting, Source};
use crate::counterpart::{BorrowFor, Counterparts, first_lifetime, not_a_parameter};
use crate::errors::Errors;
use crate::syntax::{bare_type, hidden, is_capitalised, last_ident, name, private, runtime};
use crate::{Expansion, spawn, std_traits};

pub fn expand(options: TokenStream, item: TokenStream, errors: &mut Errors) -> Expansion {
    let item = crate::parse::item(item)?;
    let confirmations = std_traits::confirm_traits(&item);
    let Item::Fn(mut item) = item else {
        return Err(syn::Error::new(Span::call_site(), "`#[kernel]` goes on a function"));
    };
    if let Some(receiver) = item.sig.receiver() {
        return Err(syn::Error::new_spanned(
            receiver,
            "a kernel cannot take `self`: make it a free function",
        ));
    }
    signature::check(&item.sig, errors);
    if let ReturnType::Type(_, ty) = &item.sig.output
        && **ty != parse_quote!(())
    {
        errors.at(
            ty,
            "a kernel returns nothing, for many threads run it: write results to a `&mut` slice",
        );
    }
    let mut descriptor =
        Descriptor::new(name(&item.sig.ident), item.sig.ident.span(), kind(options, errors));

    let mut launcher = Launcher::new(&item.sig.generics);
    let mut inputs = Vec::new();
    for (pattern, ty) in signature::parameters(&item.sig) {
        inputs.push(launcher.add(pattern, ty, errors));
    }
    let (private, runtime, closures) =
        (private(), runtime(), Vec::from_iter(launcher.closures.iter().map(|own| &own.name)));
    descriptor.unspelt =
        (!closures.is_empty()).then(|| quote!(#private::hole_of(&(#(&#closures,)*))));
    let body = Expr::Block(syn::ExprBlock {
        attrs: Vec::new(),
        label: None,
        block: (*item.block).clone(),
    });
    let setting =
        Setting { is_kernel: true, own_path: vec![name(&item.sig.ident)], ..Setting::default() };
    let code = Code { setting, inputs, result: signature::result_value(&item.sig), body: &body };
    let function = descriptor.translate("function", code, errors);
    // A kernel that spawns itself would get a stand-in for its stand-in, without end.
    let is_late = !spawn::is_in(&item.block) && !late::mentions_self(&item);
    let function = if is_late { launcher.with_stand_ins(function) } else { function };

    // `#[expect]` belongs with the code that it is about, and the docs with what users call.
    let is = |attribute: &syn::Attribute, name: &str| attribute.path().is_ident(name);
    let attributes: Vec<_> =
        item.attrs.iter().filter(|attribute| !is(attribute, "expect")).cloned().collect();
    item.attrs.retain(|attribute| !is(attribute, "doc"));
    let visibility = std::mem::replace(&mut item.vis, syn::Visibility::Inherited);
    let (name, unsafety) = (item.sig.ident.clone(), item.sig.unsafety);
    item.sig.constness = None;
    item.sig.ident = quote::format_ident!("__kernel_{name}", span = name.span());
    if spawn::is_in(&item.block) {
        MakeClosuresCopy.visit_signature_mut(&mut item.sig);
        bounds::add_device_predicates(&mut item.sig.generics);
    }
    host_copy::prepare(&mut item.block);
    let Launcher { mut generics, parameters, pushes, .. } = launcher;
    let (lifetime, arguments, kernel) =
        (launch_lifetime(), hidden("__arguments"), hidden("__kernel"));
    generics.params.insert(0, parse_quote!(#lifetime));
    let (generics, _, predicates) = generics.split_for_impl();
    Ok(quote! {
        // Checked by rustc but never run: from many threads, its `&mut` would be aliased.
        #[doc(hidden)]
        #[allow(dead_code, clippy::large_types_passed_by_value, clippy::multiple_bound_locations)]
        #[allow(clippy::type_repetition_in_bounds)]
        #item

        #(#attributes)*
        #[allow(clippy::multiple_bound_locations, clippy::needless_lifetimes, clippy::elidable_lifetime_names)]
        #[allow(clippy::too_many_arguments, clippy::type_repetition_in_bounds, clippy::used_underscore_binding)]
        #[allow(clippy::large_types_passed_by_value)]
        #visibility #unsafety fn #name #generics(#(#parameters),*) -> #runtime::Launch<#lifetime> #predicates {
            #confirmations
            {
                struct Inner;
                #private::inventory::submit!(#private::KernelPath(::core::any::type_name::<Inner>));
            }
            let #kernel = #function;
            #[allow(unused_mut)]
            let mut #arguments = #private::ArgumentList::new();
            #(#pushes)*
            #arguments.finish(#kernel)
        }
    })
}

/// An expression of the runtime's `Kind`, from the attribute's options.
fn kind(options: TokenStream, errors: &mut Errors) -> TokenStream {
    let (mut threads, mut min_blocks, mut cluster) = (None::<Expr>, None::<Expr>, None::<Expr>);
    let (mut fast_math, mut starts_early) = (false, false);
    let parser = syn::meta::parser(|option| {
        match option.path.get_ident().map(name).as_deref() {
            Some("threads") => threads = Some(option.value()?.parse()?),
            Some("min_blocks") => min_blocks = Some(option.value()?.parse()?),
            Some("cluster") => cluster = Some(option.value()?.parse()?),
            Some("fast_math") => fast_math = true,
            Some("starts_early") => starts_early = true,
            _ => {
                return Err(option.error(
                    "a kernel's options are `threads = N`, `min_blocks = N`, `cluster = N`, `fast_math` and `starts_early`",
                ));
            }
        }
        Ok(())
    });
    if let Err(error) = parser.parse2(crate::parse::parenthesise(options)) {
        errors.push(error);
    }
    if let (None, Some(blocks)) = (&threads, &min_blocks) {
        errors.at(blocks, "`min_blocks` needs `threads`, to know how large a block is");
    }
    let count = |value: Option<Expr>, check: &str| match value {
        Some(value) => {
            let check = Ident::new(check, value.span());
            quote_spanned!(value.span()=> __ws::fill::#check((#value) as i128))
        }
        None => quote!(::core::option::Option::None),
    };
    let [threads, min_blocks] = [threads, min_blocks].map(|value| count(value, "launch_bound"));
    let cluster = count(cluster, "cluster_size");
    quote!(__ws::Kind::Kernel {
        threads: #threads,
        min_blocks: #min_blocks,
        cluster: #cluster,
        fast_math: #fast_math,
        starts_early: #starts_early,
    })
}

fn launch_lifetime() -> Lifetime {
    Lifetime::new("'launch", Span::mixed_site())
}

/// The host's side of a kernel's signature.
struct Launcher {
    written: Generics,
    generics: Generics,
    parameters: Vec<TokenStream>,
    /// Statements that hand each parameter to the launch.
    pushes: Vec<TokenStream>,
    closures: Vec<Closure>,
}

/// A parameter that takes a `device_fn!`.
struct Closure {
    name: Ident,
    host_type: TokenStream,
    pointer: TokenStream,
}

impl Launcher {
    fn new(written: &Generics) -> Self {
        let mut generics = written.clone();
        bounds::add_device_predicates(&mut generics);
        let inline = generics.params.iter_mut().filter_map(|parameter| match parameter {
            syn::GenericParam::Type(parameter) => Some(&mut parameter.bounds),
            _ => None,
        });
        let in_clause =
            generics.where_clause.iter_mut().flat_map(|clause| &mut clause.predicates).filter_map(
                |predicate| match predicate {
                    syn::WherePredicate::Type(predicate) => Some(&mut predicate.bounds),
                    _ => None,
                },
            );
        for list in inline.chain(in_clause) {
            if let Some(bound) = bounds::closure_bound(list).map(host_closure_bounds) {
                *list = bound;
            }
        }
        let (parameters, pushes, closures) = Default::default();
        Self { written: written.clone(), generics, parameters, pushes, closures }
    }

    fn add(&mut self, pattern: Pat, ty: &Type, errors: &mut Errors) -> Input {
        let (private, span) = (private(), ty.span());
        let variable = match &pattern {
            Pat::Ident(binding) => {
                Ident::new(&format!("{}", binding.ident).replace("r#", "r_"), Span::mixed_site())
            }
            _ => hidden(&format!("__argument{}", self.parameters.len())),
        };
        let argument = Ident::new(&variable.to_string(), variable.span().located_at(span));
        let arguments = hidden("__arguments");
        let mut input =
            Input { pattern, value: quote!(__ws::dead::<#ty>()), source: Source::Host, span };
        let closure_bounds = match bare_type(ty) {
            Type::ImplTrait(anonymous) => anonymous.bounds.clone(),
            Type::Path(path) if let Some(name) = path.path.get_ident() => {
                bounds::bounds_of(name, &self.written)
            }
            _ => bounds::Bounds::new(),
        };
        let (host_type, push) = match (bare_type(ty), bounds::closure_bound(&closure_bounds)) {
            (bare, Some(bound)) => {
                if last_ident(&bound.path) != "Fn" {
                    errors.at(
                        &bound.path,
                        "all of a kernel's threads share its closure, so it must be `Fn`",
                    );
                }
                let (all, position, pointer) =
                    (unspelt(), syn::Index::from(self.closures.len()), pointer_type(bound));
                input.source =
                    Source::HostClosure(quote!(__ws::closure_of::<_, #pointer>(#all.#position)));
                input.value = quote!(__ws::dead::<#pointer>());
                let bounds = host_closure_bounds(bound);
                let host_type =
                    if let Type::ImplTrait(_) = bare { quote!(impl #bounds) } else { quote!(#ty) };
                let push =
                    quote!(#private::push_closure::<_, #pointer>(&#argument, &mut #arguments););
                self.closures.push(Closure {
                    name: variable.clone(),
                    host_type: host_type.clone(),
                    pointer,
                });
                (host_type, push)
            }
            _ if let Some(view) = self.view(ty) => (
                quote!(impl #private::IntoView<#view>),
                quote_spanned!(span=> #arguments.add::<#ty>(#private::IntoView::<#view>::into_view(#argument));),
            ),
            _ => match self.counterpart(ty) {
                Ok(host) => {
                    let mut ty = ty.clone();
                    BorrowFor(launch_lifetime()).visit_type_mut(&mut ty);
                    (quote!(#host), quote_spanned!(span=> #arguments.add::<#ty>(#argument);))
                }
                Err(error) => {
                    let error = error.into_compile_error();
                    input.value = quote!({ #error });
                    (quote!(#ty), quote!(let _ = #argument;))
                }
            },
        };
        self.parameters.push(quote!(#variable: #host_type));
        self.pushes.push(push);
        input
    }

    /// Where it can, drops the device's bounds, and describes the kernel for stand-ins that meet them.
    fn with_stand_ins(&mut self, function: TokenStream) -> TokenStream {
        let (late, private, written) = (late::parameters(&self.written), private(), &self.written);
        if late.is_empty() {
            return function;
        }
        let (mut described, lifetime) = (self.generics.clone(), launch_lifetime());
        described.params.insert(0, parse_quote!(#lifetime));
        let (generics, _, predicates) = described.split_for_impl();
        let mut added = bounds::device_predicates(written);
        added.retain(|added| {
            matches!(added, syn::WherePredicate::Type(added) if late.iter().any(|name| bounds::is_named(&added.bounded_ty, name)))
        });
        let clause = &mut self.generics.make_where_clause().predicates;
        *clause = clause.iter().filter(|own| !added.contains(own)).cloned().collect();

        let arguments = late::arguments(written, |name| {
            if late.contains(name) {
                quote!(#private::Late<#name>)
            } else if bounds::closure_bound(&bounds::bounds_of(name, written)).is_some() {
                quote!(_)
            } else {
                quote!(#name)
            }
        });
        let checks = late.iter().map(|name| late::check(name, written));
        let parameters =
            self.closures.iter().map(|Closure { name, host_type, .. }| quote!(#name: #host_type));
        let closures = self.closures.iter().map(
            |Closure { name, pointer, .. }| quote!(#private::Retyped::<_, #pointer>::new(#name)),
        );
        quote! {{
            #(#checks)*
            #[allow(clippy::extra_unused_lifetimes)]
            fn __describe #generics(#(#parameters),*) -> &'static #private::Function #predicates {
                #function
            }
            __describe::<#(#arguments),*>(#(#closures),*)
        }}
    }

    /// What an array or a view becomes, for a parameter with a shape.
    fn view(&mut self, ty: &Type) -> Option<Type> {
        let Type::Path(path) = bare_type(ty) else { return None };
        let mut counterparts = Counterparts::new(&self.written);
        let view = counterparts.view(path, &launch_lifetime())?;
        self.generics.make_where_clause().predicates.extend(counterparts.predicates);
        Some(view)
    }

    /// The type that the host passes for any other parameter that is no closure.
    fn counterpart(&mut self, ty: &Type) -> syn::Result<Type> {
        let (mut borrowed, mut counterparts) = (ty.clone(), Counterparts::new(&self.written));
        BorrowFor(launch_lifetime()).visit_type_mut(&mut borrowed);
        let host = match bare_type(&borrowed) {
            Type::ImplTrait(_) => return Err(not_a_parameter(ty)),
            // A struct's lifetime may be left out.
            Type::Path(path)
                if is_capitalised(last_ident(&path.path))
                    && first_lifetime(&borrowed).is_none()
                    && !counterparts.is_generic(ty) =>
            {
                counterparts.projection(ty, &launch_lifetime())
            }
            _ => counterparts.of(&borrowed)?,
        };
        self.generics.make_where_clause().predicates.extend(counterparts.predicates);
        Ok(host)
    }
}

/// The bounds of a `device_fn!` that can stand for a closure with `bound`.
fn host_closure_bounds(bound: &TraitBound) -> bounds::Bounds {
    let (runtime, pointer) = (runtime(), pointer_type(bound));
    [parse_quote!(#runtime::DeviceFn<#pointer>), TypeParamBound::Lifetime(launch_lifetime())]
        .into_iter()
        .collect()
}
