//! The macros of the crate `warpsmith`, which translate Rust to CUDA C.
//!
//! A function passes through `expand`, `parse`, `check`, `lower` and `emit`. A macro sees tokens
//! and no types, so the CUDA C that comes out has holes, which rustc's own inference fills.

// The examples in `docs` need the runtime, so the suite tests them and not this crate.

mod assertion;
mod attributes;
mod check;
mod counterpart;
mod derive;
mod emit;
mod errors;
mod expand;
mod ir;
mod items;
mod lower;
mod overflow;
mod parse;
mod runtime_path;
mod rustc;
mod spawn;
mod std_macros;
mod std_traits;
mod syntax;
mod tree;
mod version;

use proc_macro::TokenStream;
use quote::quote;

use attributes::Turn;
use errors::Errors;

/// Makes a function a GPU kernel. Calling it gives a `Launch`.
///
/// A parameter is `&[T]` or `&mut [T]`, for which the host passes a `Slice<T>`; plain data, passed
/// by value; a struct of those with [`Arguments`]; or `impl Fn(..)`, for which the host passes a `device_fn!`.
///
/// | Option | Meaning |
/// |---|---|
/// | `threads = N` | Blocks have exactly `N` threads, which the launch enforces |
/// | `min_blocks = N` | With `threads`: use few enough registers that `N` blocks fit on a multiprocessor |
/// | `fast_math` | Floats may be fused, flushed and approximated |
/// | `starts_early` | Its blocks may be put in place while the kernel before still runs, to wait there for its end |
///
#[cfg_attr(not(doctest), doc = include_str!("../docs/kernel.md"))]
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    last_attribute("kernel", options, item)
}

/// Lets kernels call a function, the methods of an `impl` or a trait, or a `macro_rules!`. On a
/// `mod`, it applies to each of those inside.
///
/// It all stays ordinary Rust for the host. Every `impl` of a `#[device]` trait needs the attribute.
///
#[cfg_attr(not(doctest), doc = include_str!("../docs/device.md"))]
#[proc_macro_attribute]
pub fn device(options: TokenStream, item: TokenStream) -> TokenStream {
    last_attribute("device", options, item)
}

/// Lets kernels hold values of a struct or enum, and use its derived `Clone`, `Default`, `PartialEq`,
/// `PartialOrd` and `Ord`.
///
/// The type is also `DeviceData` and `AnyBits` where its fields allow.
///
#[cfg_attr(not(doctest), doc = include_str!("../docs/derive.md"))]
#[proc_macro_derive(DeviceType)]
pub fn derive_device_type(item: TokenStream) -> TokenStream {
    checking_version(function_like(item, derive::expand))
}

/// Lets a kernel take a struct that holds slices. For a `Scene`, it makes the `SceneArgs` that the
/// host passes, whose slices are `&Slice<T>` and `&mut Slice<T>`.
///
/// A field is whatever a kernel's parameter can be, a closure aside. The struct needs `DeviceType` too.
///
#[cfg_attr(not(doctest), doc = include_str!("../docs/arguments.md"))]
#[proc_macro_derive(Arguments)]
pub fn derive_arguments(item: TokenStream) -> TokenStream {
    checking_version(function_like(item, derive::arguments::expand))
}

/// Makes a closure on the host, for a kernel's `impl Fn` parameter: `device_fn!(move |x: f32| x * k)`.
///
/// Its parameters need types. It captures plain data by value, and buffers as read-only slices.
///
#[cfg_attr(not(doctest), doc = include_str!("../docs/device_fn.md"))]
#[proc_macro]
pub fn device_fn(closure: TokenStream) -> TokenStream {
    expand_first("device_fn", quote!(), closure.into())
}

#[doc(hidden)]
#[proc_macro]
pub fn expand_macros(answers: TokenStream) -> TokenStream {
    function_like(answers, expand::resume)
}

#[doc(hidden)]
#[proc_macro]
pub fn translate_expanded(input: TokenStream) -> TokenStream {
    match expand::finished(input.into()) {
        Ok((name, options, input)) => translate(&name.to_string(), options, input),
        Err(error) => error.into_compile_error().into(),
    }
}

#[doc(hidden)]
#[proc_macro]
pub fn store_answers(answers: TokenStream) -> TokenStream {
    function_like(answers, expand::relay::store)
}

#[doc(hidden)]
#[proc_macro]
pub fn answer_cfg(question: TokenStream) -> TokenStream {
    function_like(question, expand::answer_cfg)
}

#[doc(hidden)]
#[proc_macro]
pub fn expanded_from(_: TokenStream) -> TokenStream {
    TokenStream::new()
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn intrinsic(template: TokenStream, item: TokenStream) -> TokenStream {
    attribute(template, item, items::library::intrinsic)
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn twins(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(options, item, items::library::twins)
}

#[doc(hidden)]
#[proc_macro]
pub fn callee(function: TokenStream) -> TokenStream {
    function_like(function, items::library::callee)
}

#[doc(hidden)]
#[proc_macro]
pub fn find_hiders(request: TokenStream) -> TokenStream {
    function_like(request, items::hiders::expand)
}

#[doc(hidden)]
#[proc_macro]
pub fn device_impl(choices: TokenStream) -> TokenStream {
    items::module::chosen_impl(choices.into(), true).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn host_impl(choices: TokenStream) -> TokenStream {
    items::module::chosen_impl(choices.into(), false).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn expect_version(version: TokenStream) -> TokenStream {
    function_like(version, version::expect)
}

#[doc(hidden)]
#[proc_macro]
pub fn version_and_path(_: TokenStream) -> TokenStream {
    version::with_path().into()
}

fn checking_version(items: TokenStream) -> TokenStream {
    [version::check().into(), items].into_iter().collect::<TokenStream>()
}

type Expansion = syn::Result<proc_macro2::TokenStream>;

type Expander = fn(proc_macro2::TokenStream, proc_macro2::TokenStream, &mut Errors) -> Expansion;

/// Expands the attribute `name` once the item's other attribute macros have been.
fn last_attribute(name: &str, options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    match attributes::turn(name, options.into(), &item.clone().into(), &mut errors) {
        Turn::Later(item) => item.into(),
        Turn::Now(options) => {
            let mut expanded = expand_first(name, options, item.into());
            expanded.extend([TokenStream::from(quote!(#errors))]);
            expanded
        }
    }
}

type Tokens = proc_macro2::TokenStream;

/// Translates the input of the macro `name` once the macros and conditions in it have been expanded.
fn expand_first(name: &str, options: Tokens, input: Tokens) -> TokenStream {
    expand::start(name, &options, &input)
        .map_or_else(|| translate(name, options, input), Into::into)
}

fn translate(name: &str, options: Tokens, input: Tokens) -> TokenStream {
    let expand = match name {
        "device_fn" => return function_like(input.into(), items::closure::expand),
        "kernel" => items::kernel::expand,
        _ => items::device::expand,
    };
    checking_version(attribute(options.into(), input.into(), expand))
}

/// Keeps the item if it cannot be expanded, so that an editor goes on working.
fn attribute(options: TokenStream, item: TokenStream, expand: Expander) -> TokenStream {
    let (mut errors, item) = (Errors::default(), proc_macro2::TokenStream::from(item));
    let expanded = expand(options.into(), item.clone(), &mut errors).unwrap_or_else(|error| {
        errors.push(error);
        item
    });
    quote!(#expanded #errors).into()
}

fn function_like(
    input: TokenStream,
    expand: fn(proc_macro2::TokenStream) -> Expansion,
) -> TokenStream {
    expand(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
