//! `#[derive(DeviceType)]`.

pub mod arguments;
mod derived;
mod inherent;
mod operators;
mod repr;
mod siblings;
mod sorting;
mod source;

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Fields, Generics, Ident, Member, Type, parse_quote};

use crate::Expansion;
use crate::syntax::{allow_lints, member_name, name, private};
use repr::Repr;
use siblings::Siblings;
use source::Source;

/// A struct, or one variant of an enum.
struct Variant<'a> {
    name: &'a Ident,
    /// `Self` or `Self::Name`.
    path: TokenStream,
    fields: Vec<(Member, &'a Type)>,
    /// A constant expression of type `i128`.
    discriminant: TokenStream,
    is_default: bool,
}

impl<'a> Variant<'a> {
    fn of_struct(name: &'a Ident, fields: &'a Fields) -> Self {
        let fields = fields.members().zip(fields.iter().map(|field| &field.ty)).collect();
        Self { name, path: quote!(Self), fields, discriminant: quote!(0i128), is_default: true }
    }

    /// A pattern for this variant, and the names that it gives to the fields.
    fn pattern(&self, prefix: &str) -> (TokenStream, Vec<Ident>) {
        let names: Vec<Ident> = self
            .fields
            .iter()
            .map(|(member, _)| format_ident!("{prefix}_{}", member_name(member)))
            .collect();
        (self.make(&names), names)
    }

    fn make(&self, values: impl IntoIterator<Item = impl quote::ToTokens>) -> TokenStream {
        let (path, members, values) =
            (&self.path, self.fields.iter().map(|(member, _)| member), values.into_iter());
        quote!(#path { #(#members: #values),* })
    }
}

struct Definition<'a> {
    input: &'a DeriveInput,
    /// The type's own, with the bound that each type parameter is a device type.
    generics: Generics,
    variants: Vec<Variant<'a>>,
    is_enum: bool,
}

pub fn expand(item: TokenStream) -> Expansion {
    let input = crate::parse::derive_input(item)?;
    let repr = Repr::of(&input.attrs)?;
    let variants = match &input.data {
        Data::Struct(data) => vec![Variant::of_struct(&input.ident, &data.fields)],
        Data::Enum(data) if data.variants.is_empty() => {
            return Err(syn::Error::new_spanned(
                &input.ident,
                "an enum without variants has no values for a kernel to hold",
            ));
        }
        Data::Enum(data) => variants(data, &repr),
        Data::Union(data) => {
            return Err(syn::Error::new_spanned(
                data.union_token,
                "a kernel cannot hold a union: use an enum, or `to_bits` and `from_bits`",
            ));
        }
    };
    let mut generics = input.generics.clone();
    generics
        .make_where_clause()
        .predicates
        .extend(crate::items::device_predicates(&input.generics));
    let definition = Definition {
        input: &input,
        generics,
        variants,
        is_enum: matches!(input.data, Data::Enum(_)),
    };
    let source = Source::read().unwrap_or_default();
    let siblings = Siblings::of(&input.attrs, &source.attributes());
    let parts = [
        definition.device_type(&repr, &source),
        definition.crosses(),
        definition.levels(&repr),
        definition.sorting(&repr, &siblings, &source),
        definition.refusals(),
        definition.inherent_methods(&source),
        definition.derived_traits(&siblings),
    ];
    let (allow_lints, private) = (allow_lints(), private());
    Ok(quote!(#allow_lints const _: () = { use #private as __ws; #(#parts)* };))
}

fn variants<'a>(data: &'a syn::DataEnum, repr: &Repr) -> Vec<Variant<'a>> {
    let integer = repr.discriminant_type();
    let (mut base, mut offset) = (quote!(0i128), 0i128);
    let variant = |variant: &'a syn::Variant| {
        if let Some((_, value)) = &variant.discriminant {
            (base, offset) = (quote!(::core::convert::identity::<#integer>(#value) as i128), 0);
        }
        let (name, discriminant) = (&variant.ident, quote!((#base).wrapping_add(#offset)));
        offset += 1;
        let is_default = crate::syntax::has_attribute(&variant.attrs, "default");
        Variant {
            path: quote!(Self::#name),
            discriminant,
            is_default,
            ..Variant::of_struct(name, &variant.fields)
        }
    };
    data.variants.iter().map(variant).collect()
}

impl Definition<'_> {
    fn field_types(&self) -> impl Iterator<Item = &Type> {
        self.variants.iter().flat_map(|variant| &variant.fields).map(|(_, ty)| *ty)
    }

    /// `impl Trait for Self`, which holds only where `bounds` do. The `for<'_>` lets rustc accept a
    /// bound that is plainly false.
    fn header<'t>(
        &self,
        name: &TokenStream,
        bounds: impl IntoIterator<Item = (&'t Type, TokenStream)>,
    ) -> TokenStream {
        let mut generics = self.generics.clone();
        let predicates = bounds
            .into_iter()
            .map(|(ty, bound)| -> syn::WherePredicate { parse_quote!(for<'__any> #ty: #bound) });
        generics.make_where_clause().predicates.extend(predicates);
        let ((parameters, arguments, predicates), ty) =
            (generics.split_for_impl(), &self.input.ident);
        quote!(impl #parameters #name for #ty #arguments #predicates)
    }

    fn device_type(&self, repr: &Repr, source: &Source) -> TokenStream {
        let as_device_type = |ty: &Type| quote_spanned!(ty.span()=> <#ty as __ws::DeviceType>);
        let fields = |variant: &Variant<'_>| {
            let fields = variant.fields.iter().map(|(member, ty)| {
                let (name, ty) = (member_name(member), as_device_type(ty));
                let offset = if self.is_enum {
                    quote!(0)
                } else {
                    quote!(::core::mem::offset_of!(Self, #member))
                };
                quote!(__ws::Field { name: #name, offset: #offset, ty: #ty::TYPE })
            });
            quote!(&[#(#fields),*])
        };
        let own_name = name(&self.input.ident);
        let identity = quote!(__ws::Identity::of::<Self>(#own_name));
        let shape = if self.is_enum {
            let variants = self.variants.iter().map(|variant| {
                let (name, discriminant, fields) =
                    (name(variant.name), &variant.discriminant, fields(variant));
                quote!(__ws::Variant { name: #name, discriminant: #discriminant, fields: #fields })
            });
            let repr = repr.descriptor();
            quote!(__ws::Shape::Enum(#identity, #repr, &[#(#variants),*]))
        } else {
            let fields = fields(&self.variants[0]);
            quote!(__ws::Shape::Struct(#identity, #fields))
        };

        let (mut writes, mut reads) = (Vec::new(), Vec::new());
        for (variant, number) in self.variants.iter().zip(0u64..) {
            let (pattern, names) = variant.pattern("field");
            let types: Vec<_> = variant.fields.iter().map(|(_, ty)| as_device_type(ty)).collect();
            let tag = self.is_enum.then(|| quote!(words.word(#number);));
            writes.push(quote!(#pattern => { #tag #(#types::flatten(#names, words);)* }));
            reads.push(variant.make(types.iter().map(|ty| quote!(#ty::rebuild(words)))));
        }
        let (last, numbers) = (reads.pop(), 0usize..);
        let read = quote!(match words.variant(<Self as __ws::DeviceType>::TYPE) { #(#numbers => #reads,)* _ => #last });
        let header = self.header(&quote!(__ws::DeviceType), []);
        let ((definition, nominal), (table, operators)) =
            (self.nominal(), self.table(repr, source));
        quote! {
            #definition
            #operators
            unsafe #header {
                const TYPE: &'static __ws::Type = &__ws::Type {
                    size: ::core::mem::size_of::<Self>(),
                    align: ::core::mem::align_of::<Self>(),
                    shape: #shape,
                };
                type Peeled = Self;
                type Nominal = #nominal;
                type Table = #table where Self: 'static;
                fn flatten(&self, words: &mut __ws::Writer) { match self { #(#writes)* } }
                unsafe fn rebuild(words: &mut __ws::Reader<'_>) -> Self { unsafe { #read } }
            }
        }
    }

    fn may_be_data(&self, repr: &Repr) -> bool {
        self.generics.lifetimes().next().is_none() && (!self.is_enum || repr.is_fixed())
    }

    /// `#[derive(Arguments)]` says how a type with a lifetime crosses.
    fn crosses(&self) -> TokenStream {
        if self.generics.lifetimes().next().is_some() {
            return TokenStream::new();
        }
        let header = self.header(&quote!(__ws::Crosses), []);
        quote!(#header { type By = __ws::ByValue; })
    }

    /// `DeviceData`, `Zeroable` and `AnyBits`, where the fields have them.
    fn levels(&self, repr: &Repr) -> TokenStream {
        if !self.may_be_data(repr) {
            return TokenStream::new();
        }
        let own: Type = parse_quote!(Self);
        let level = |level: TokenStream| {
            let plain = quote!(
                ::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync + 'static
            );
            let header = self.header(
                &level,
                self.field_types().map(|ty| (ty, level.clone())).chain([(&own, plain)]),
            );
            quote!(unsafe #header {})
        };
        let any_bits = (!self.is_enum).then(|| level(quote!(__ws::AnyBits)));
        let data = level(quote!(__ws::DeviceData));
        let zeroable =
            if self.is_enum { self.zeroable_enum() } else { level(quote!(__ws::Zeroable)) };
        quote!(#data #zeroable #any_bits)
    }

    /// It holds if a variant has the discriminant 0, and each field of that has a zero.
    fn zeroable_enum(&self) -> TokenStream {
        let is_zero = |variants: &[Variant<'_>]| -> Type {
            let discriminants = variants.iter().map(|variant| &variant.discriminant);
            parse_quote!(__ws::IsZero<{ __ws::includes_zero(&[#(#discriminants),*]) }>)
        };
        let mut bounds = vec![
            (parse_quote!(Self), quote!(__ws::DeviceData)),
            (is_zero(&self.variants), quote!(__ws::Certainly)),
        ];
        for variant in self.variants.iter().filter(|variant| !variant.fields.is_empty()) {
            let admits = variant.fields.iter().map(|(_, ty)| quote!(__ws::Admits<#ty>));
            bounds.push((is_zero(std::slice::from_ref(variant)), quote!(#(#admits)+*)));
        }
        let bounds = bounds.iter().map(|(ty, bound)| (ty, bound.clone()));
        let header = self.header(&quote!(__ws::Zeroable), bounds);
        quote!(#[diagnostic::do_not_recommend] unsafe #header {})
    }

    fn inherent_methods(&self, source: &Source) -> TokenStream {
        let ((parameters, arguments, predicates), ty) =
            (self.input.generics.split_for_impl(), &self.input.ident);
        let methods = inherent::host_methods(source, ty);
        quote! {
            #[allow(unexpected_cfgs)]
            impl #parameters __ws::hiders::Inherent for #ty #arguments #predicates {
                const OWNER: &'static __ws::hiders::Owner = &__ws::hiders::Owner::of::<Self>(&[#(#methods),*]);
            }
        }
    }

    /// Impls that conflict with each other if the type has one of the traits that run unseen.
    fn refusals(&self) -> TokenStream {
        let ((parameters, arguments, predicates), ty) =
            (self.input.generics.split_for_impl(), &self.input.ident);
        let refusals = ["Drop", "Deref"].map(|unseen| {
            let (unseen, marker) = (format_ident!("{unseen}"), format_ident!("ADeviceTypeCannotImplement{unseen}"));
            let own = quote_spanned!(ty.span()=> impl #parameters #marker for #ty #arguments #predicates {});
            quote!(trait #marker {} #[allow(drop_bounds)] impl<T: ::core::ops::#unseen> #marker for T {} #own)
        });
        quote!(#(#refusals)*)
    }
}
