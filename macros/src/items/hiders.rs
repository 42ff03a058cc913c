//! Asks rustc, at the `impl` of a trait, which of its methods are hidden by the type's own.
//!
//! `Type::m` means an inherent `m` if there is one. In a module with no trait in scope but a decoy,
//! it otherwise means the decoy's. The answers are data (see the runtime's `code::hiders`), so that
//! nothing fails until a kernel makes such a call.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{
    Expr, GenericArgument, Generics, Ident, ItemImpl, ItemTrait, Lifetime, Path, PathArguments,
    PathSegment, Token, TraitItem, Type, Visibility, parse_quote,
};

use super::bounds::is_named;
use crate::std_traits::without_arguments;
use crate::syntax::{allow_lints, bare_type, name, private, runtime};
use crate::{Expansion, std_traits};

/// Those of `Iterator` and its kin that have twins.
const ITERATOR_METHODS: &str = "all any by_ref chain cloned copied count cycle enumerate filter filter_map \
    find find_map flat_map flatten fold for_each fuse inspect into_iter is_sorted is_sorted_by is_sorted_by_key \
    last len map map_while max max_by max_by_key min min_by min_by_key next next_back nth nth_back peekable \
    position product reduce rev rfind rfold rposition scan skip skip_while step_by sum take take_while \
    try_fold try_for_each zip";

/// The function of a #[device] trait that gives an `impl`'s hiders. Its name is for the error that
/// rustc gives where it is missing.
pub fn function_name() -> Ident {
    format_ident!("the_trait_and_each_impl_need_the_device_attribute")
}

/// The constant by which an inherent `impl` says that its `method` has a twin.
pub fn twin_flag(method: &Ident) -> Ident {
    format_ident!("__has_twin_{}", method)
}

/// An `impl` does not name the methods that it leaves at their defaults. So a #[device] trait has a
/// macro of its own name, which follows it through every `use` and passes its methods' names on.
pub fn method_names(definition: &ItemTrait) -> TokenStream {
    let ItemTrait { ident, vis, items, .. } = definition;
    let methods = items.iter().filter_map(|item| match item {
        TraitItem::Fn(method) => method.sig.receiver().map(|_| &method.sig.ident),
        _ => None,
    });
    // A method may have a version for each of several `cfg`s.
    let methods = BTreeSet::from_iter(methods).into_iter();
    // Exported macros all share the crate's root.
    let mut hasher = DefaultHasher::new();
    format!("{:?} {:?}", Span::call_site(), ident.span()).hash(&mut hasher);
    let unique = format_ident!("__methods_of_{}_{:x}", ident, hasher.finish());
    let export = matches!(vis, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    let allow_lints = allow_lints();
    quote! {
        #[doc(hidden)] #allow_lints #export
        macro_rules! #unique {
            ({ $($twins:tt)* }) => { $($twins)* };
            ([$($then:tt)*] $($rest:tt)*) => { $($then)*!(#ident #(#methods)*; $($rest)*) };
        }
        // To rustdoc, it would make each link to the trait ambiguous.
        #[cfg(not(doc))] #[doc(hidden)] #allow_lints
        #vis use #unique as #ident;
    }
}

/// An `impl`'s twins, passed through the macro of its trait. If that lacks `#[device]`, no error names them.
pub fn through_trait(path: &Path, twins: &[TokenStream]) -> TokenStream {
    let (path, private) = (without_arguments(path), private());
    quote!(#private::twins_of! { [#path] { #(#twins)* } })
}

/// An expression of the hiders of an `impl` of the #[device] trait at `path`.
pub fn of_device_trait(block: &ItemImpl, path: &Path) -> TokenStream {
    let (path, private) = (without_arguments(path), private());
    let subject = Subject::new(&block.self_ty, block);
    quote! {{
        #[cfg(not(doc))] let __found = #path!([#private::find_hiders] #subject);
        #[cfg(doc)] let __found = &#private::hiders::Hiders::NONE;
        __found
    }}
}

/// The same for a trait of std, if a kernel can call its methods with a dot.
pub fn of_std_trait(block: &ItemImpl, written: &PathSegment) -> Option<TokenStream> {
    let source = match &written.arguments {
        PathArguments::AngleBracketed(list)
            if let Some(GenericArgument::Type(ty)) = list.args.first() =>
        {
            ty
        }
        _ => &block.self_ty,
    };
    let written_name = written.ident.to_string();
    let operator = std_traits::method_of_operator(&written_name);
    let (trait_name, methods, ty) = match written_name.as_str() {
        name if let Some(method) = &operator => (name, method.as_str(), &*block.self_ty),
        "Iterator" => ("Iterator", ITERATOR_METHODS, &*block.self_ty),
        "IntoIterator" => ("IntoIterator", "into_iter", &*block.self_ty),
        "Clone" => ("Clone", "clone clone_from", &*block.self_ty),
        "PartialEq" => ("PartialEq", "eq ne", &*block.self_ty),
        "PartialOrd" => ("PartialOrd", "partial_cmp lt le gt ge", &*block.self_ty),
        "Ord" => ("Ord", "cmp max min clamp", &*block.self_ty),
        "Into" => ("Into", "into", &*block.self_ty),
        "TryInto" => ("TryInto", "try_into", &*block.self_ty),
        "From" => ("Into", "into", source),
        "TryFrom" => ("TryInto", "try_into", source),
        _ => return None,
    };
    let methods: Vec<_> = methods.split(' ').map(|method| format_ident!("{method}")).collect();
    Some(find(trait_name, &methods, &Subject::new(ty, block)))
}

/// `find_hiders!(Trait method..; subject)`, which a trait's own macro calls.
pub fn expand(request: TokenStream) -> Expansion {
    let parse = |input: ParseStream| {
        let (trait_name, mut methods) = (input.parse::<Ident>()?, Vec::new());
        while input.parse::<Option<Token![;]>>()?.is_none() {
            methods.push(input.parse()?);
        }
        let subject = Subject { kind: input.parse()?, ty: input.parse()? };
        Ok(find(&name(&trait_name), &methods, &subject))
    };
    parse.parse2(request)
}

/// The type of an `impl`, written so that a sample can stand for its type parameters.
struct Subject {
    /// `concrete`, `generic`, or `blanket` if it is nothing but a parameter.
    kind: Ident,
    ty: Type,
}

impl Subject {
    fn new(ty: &Type, block: &ItemImpl) -> Self {
        let mut inner = bare_type(ty);
        while let Type::Reference(reference) = inner {
            inner = bare_type(&reference.elem);
        }
        let is_blanket =
            block.generics.type_params().any(|parameter| is_named(inner, &parameter.ident));
        let (mut ty, mut sampler) = (inner.clone(), Sampler { block, is_generic: false });
        sampler.visit_type_mut(&mut ty);
        let kind = match (is_blanket, sampler.is_generic) {
            (true, _) => "blanket",
            (false, true) => "generic",
            (false, false) => "concrete",
        };
        Self { kind: format_ident!("{kind}"), ty }
    }

    fn samples(&self) -> Vec<TokenStream> {
        let (runtime, std) = (runtime(), |ty| format_ident!("{ty}"));
        let primitives = |list: &'static str| {
            list.split(' ').map(std).map(|ty| quote!(::core::primitive::#ty)).collect::<Vec<_>>()
        };
        match name(&self.kind).as_str() {
            "concrete" => vec![quote!(())],
            "generic" => primitives("i32 f32"),
            // One of each family of std's types that have the same methods.
            _ => [
                primitives("bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize"),
                vec![quote!(#runtime::half::f16), quote!(#runtime::half::bf16)],
                vec![quote!([u8; 0]), quote!(&'static [u8]), quote!(::core::cmp::Ordering)],
                vec![quote!(::core::option::Option<u8>), quote!(::core::result::Result<u8, u8>)],
                vec![quote!(::core::ops::Range<u8>), quote!(::core::ops::RangeInclusive<u8>)],
            ]
            .concat(),
        }
    }
}

impl ToTokens for Subject {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { kind, ty } = self;
        tokens.extend(quote!(#kind #ty));
    }
}

/// Takes an `impl`'s parameters out of a type.
struct Sampler<'a> {
    block: &'a ItemImpl,
    is_generic: bool,
}

impl Sampler<'_> {
    fn generics(&self) -> &Generics {
        &self.block.generics
    }

    /// The same for the arguments of a macro that makes a type.
    fn sampled(&mut self, tokens: TokenStream) -> TokenStream {
        let sample = |token| match token {
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), self.sampled(group.stream())).into_token_stream()
            }
            TokenTree::Ident(ident) if let Some(value) = self.constant(&ident.clone().into()) => {
                value.into_token_stream()
            }
            TokenTree::Ident(ident) if self.generics().type_params().any(|p| p.ident == ident) => {
                let mut ty = parse_quote!(#ident);
                self.visit_type_mut(&mut ty);
                ty.into_token_stream()
            }
            other => other.into_token_stream(),
        };
        tokens.into_iter().map(sample).collect()
    }

    /// A value for the const parameter that `path` names, if it names one.
    fn constant(&self, path: &Path) -> Option<Expr> {
        let (private, mut parameters) = (private(), self.generics().const_params());
        let ty = &parameters.find(|parameter| path.is_ident(&parameter.ident))?.ty;
        Some(parse_quote!({ <#ty as #private::hiders::Zero>::ZERO }))
    }
}

impl VisitMut for Sampler<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        if is_named(ty, &format_ident!("Self"))
            && !is_named(&self.block.self_ty, &format_ident!("Self"))
        {
            *ty = (*self.block.self_ty).clone();
        }
        let starts_with = |parameter: &syn::TypeParam| match &*ty {
            Type::Path(path) if let Some(qself) = &path.qself => {
                is_named(&qself.ty, &parameter.ident)
            }
            Type::Path(path) => path.path.segments[0].ident == parameter.ident,
            _ => false,
        };
        if self.generics().type_params().any(starts_with) {
            let private = private();
            (*ty, self.is_generic) =
                (parse_quote!(<__Sample as #private::hiders::Late<'__late>>::Type), true);
        } else {
            syn::visit_mut::visit_type_mut(self, ty);
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        call.tokens = self.sampled(std::mem::take(&mut call.tokens));
    }

    fn visit_generic_argument_mut(&mut self, argument: &mut GenericArgument) {
        match argument {
            GenericArgument::Type(Type::Path(ty)) if let Some(value) = self.constant(&ty.path) => {
                *argument = GenericArgument::Const(value);
            }
            _ => syn::visit_mut::visit_generic_argument_mut(self, argument),
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Path(path) if let Some(value) = self.constant(&path.path) => *expr = value,
            _ => syn::visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        *lifetime = parse_quote!('static);
    }

    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        reference.lifetime = Some(parse_quote!('static));
        self.visit_type_mut(&mut reference.elem);
    }
}

/// An expression of type `&Hiders`. The subject may be local to a function, where the module cannot
/// name it, so it gets there as an associated type.
fn find(trait_name: &str, methods: &[Ident], subject: &Subject) -> TokenStream {
    let (private, allow_lints) = (private(), allow_lints());
    let (flags, names): (Vec<_>, Vec<_>) =
        methods.iter().map(|method| (twin_flag(method), name(method))).unzip();
    let (mut aliases, mut found) = (Vec::new(), Vec::new());
    for (index, sample) in subject.samples().iter().enumerate() {
        let alias = format_ident!("Sample{index}");
        aliases.push(quote!(type #alias = Sampled<Tag, #sample, { Trial::<Tag, #sample>::FITS }>;));
        found.push(quote!(#({
            let found = hole();
            if false {
                loop {}
                Item(<Only<#alias, { !#alias::#flags && !is_known::<#alias>(#names) }>>::#methods).__examine(found);
            }
            hider::<#alias, _>(#names, found)
        },)*));
    }
    let (ty, is_blanket) = (&subject.ty, subject.kind == "blanket");
    let module = crate::runtime_path::in_module(quote! {
        #allow_lints
        #[no_implicit_prelude]
        mod __hiders {
            use #private::hiders::probe::{Hiders, Item, Only, Sampled, Trial, hider, hole, is_known};
            use #private::hiders::probe::{AnyItem as _, Function as _, Unfit as _};
            pub(super) struct Tag;
            trait Decoy { #(const #methods: bool = false; const #flags: bool = false;)* }
            impl<T: ?::core::marker::Sized> Decoy for T {}
            #(#aliases)*
            pub(super) const FOUND: &Hiders =
                &Hiders { trait_name: #trait_name, is_blanket: #is_blanket, found: &[#(#found)*] };
        }
    });
    quote! {{
        #module
        #allow_lints
        impl<__Sample: for<'__late> #private::hiders::Late<'__late>> #private::hiders::Subject<__Sample> for __hiders::Tag {
            type Pointer = for<'__late> fn(&'__late #ty);
        }
        __hiders::FOUND
    }}
}
