//! `#[derive(Arguments)]`: the struct that the host passes for one that holds slices.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{Data, DeriveInput, Fields, Generics, Ident, Lifetime, Type, parse_quote};

use crate::Expansion;
use crate::counterpart::{BorrowFor, Counterparts, Nested, first_lifetime};
use crate::syntax::{allow_lints, name, private, runtime};

pub fn expand(item: TokenStream) -> Expansion {
    let input = crate::parse::derive_input(item)?;
    let Data::Struct(data) = &input.data else {
        let message = "`Arguments` is derived for a struct; for a choice, give it `Option` fields";
        return Err(syn::Error::new_spanned(&input.ident, message));
    };
    if input.generics.lifetimes().next().is_none() {
        let message = "this struct has no lifetime, so it holds no slice: a kernel takes it with \
                       `#[derive(Clone, Copy, DeviceType)]` alone";
        return Err(syn::Error::new_spanned(&input.ident, message));
    }
    let (mut fields, mut counterparts) = (data.fields.clone(), Counterparts::new(&input.generics));
    counterparts.nested = Some(Vec::new());
    for field in &mut fields {
        field.ty = counterparts.of(&field.ty)?;
        field.attrs.retain(|attribute| attribute.path().is_ident("doc"));
    }
    let host = format_ident!("{}Args", name(&input.ident), span = input.ident.span());

    let (nested, private) = (counterparts.nested.unwrap_or_default(), private());
    let with_nested = |mut generics: Generics| {
        for Nested { parameter, in_kernel, on_host } in &nested {
            generics.params.push(parse_quote!(#parameter = #on_host));
            let stands_for = parse_quote!(#parameter: #private::HostArguments<InKernel = #in_kernel> + #private::Crosses<By = #private::InParts>);
            // A field would have implied the bounds that its type needs.
            let lifetime = first_lifetime(in_kernel);
            let outlives = parse_quote!(#in_kernel: #lifetime);
            generics
                .make_where_clause()
                .predicates
                .extend::<[syn::WherePredicate; 2]>([stands_for, outlives]);
        }
        generics
    };
    let mut bounded = input.generics.clone();
    let needed = crate::items::device_predicates(&input.generics);
    bounded
        .make_where_clause()
        .predicates
        .extend(needed.into_iter().chain(counterparts.predicates));

    let (declared, (own, (_, arguments, _))) =
        (with_nested(input.generics.clone()), (&input.ident, input.generics.split_for_impl()));
    let parts = [
        in_parts(own, &input.generics),
        in_parts(&host, &declared),
        kernel_side(own, &host, &bounded),
        host_side(&quote!(#own #arguments), &host, &with_nested(bounded), &fields),
        copy(&host, &declared, &fields),
    ];
    let (definition, allow_lints) = (definition(&input, &host, &declared, &fields), allow_lints());
    Ok(quote!(#definition #allow_lints const _: () = { use #private as __ws; #(#parts)* };))
}

fn definition(
    input: &DeriveInput,
    host: &Ident,
    generics: &Generics,
    fields: &Fields,
) -> TokenStream {
    let (visibility, predicates) = (&input.vis, &generics.where_clause);
    let doc = format!("What the host passes for a kernel's [`{}`].", name(&input.ident));
    let body = match fields {
        Fields::Named(_) => quote!(#predicates #fields),
        _ => quote!(#fields #predicates;),
    };
    quote! {
        #[doc = #doc]
        #[allow(dead_code, missing_debug_implementations)]
        #visibility struct #host #generics #body
    }
}

fn in_parts(name: &Ident, generics: &Generics) -> TokenStream {
    let (parameters, arguments, predicates) = generics.split_for_impl();
    quote!(impl #parameters __ws::Crosses for #name #arguments #predicates { type By = __ws::InParts; })
}

fn kernel_side(own: &Ident, host: &Ident, generics: &Generics) -> TokenStream {
    let launch = Lifetime::new("'launch", Span::mixed_site());
    let (_, arguments, _) = generics.split_for_impl();
    let mut host: Type = parse_quote!(#host #arguments);
    let mut generics = generics.clone();
    let outlives: Vec<syn::WherePredicate> = generics
        .type_params()
        .map(|syn::TypeParam { ident, .. }| parse_quote!(#ident: #launch))
        .collect();
    let mut borrow = BorrowFor(launch.clone());
    borrow.visit_type_mut(&mut host);
    borrow.visit_where_clause_mut(generics.make_where_clause());
    generics.make_where_clause().predicates.extend(outlives);
    generics.params.insert(0, parse_quote!(#launch));
    let ((parameters, _, predicates), runtime) = (generics.split_for_impl(), runtime());
    quote! {
        #[diagnostic::do_not_recommend]
        unsafe impl #parameters #runtime::Arguments<#launch> for #own #arguments #predicates {
            type Host = #host;
        }
    }
}

fn host_side(own: &TokenStream, host: &Ident, generics: &Generics, fields: &Fields) -> TokenStream {
    let (parameters, arguments, predicates) = generics.split_for_impl();
    let (members, types) = (Vec::from_iter(fields.members()), fields.iter().map(|field| &field.ty));
    let launch = Lifetime::new("'launch", Span::mixed_site());
    quote! {
        #[diagnostic::do_not_recommend]
        unsafe impl #parameters __ws::HostArguments for #host #arguments #predicates {
            type InKernel = #own;
            const PASSING: &'static __ws::Passing = &__ws::passing::<Self>(
                __ws::Carrier::Fields(&[#(<#types as __ws::HostArguments>::PASSING),*]),
            );
            #[inline]
            fn push<#launch>(self, __list: &mut __ws::ArgumentList<#launch>) where Self: #launch {
                #(__ws::HostArguments::push(self.#members, __list);)*
            }
            fn stand_in() -> Self {
                Self { #(#members: __ws::HostArguments::stand_in()),* }
            }
        }
    }
}

/// Without a `&mut` it is `Copy`, so that a `device_fn!` can capture it. The `for<'_>` lets rustc
/// accept a bound that is plainly false.
fn copy(host: &Ident, generics: &Generics, fields: &Fields) -> TokenStream {
    let mut generics = generics.clone();
    let bounds = fields.iter().map(|syn::Field { ty, .. }| -> syn::WherePredicate {
        parse_quote!(for<'__any> #ty: ::core::marker::Copy)
    });
    generics.make_where_clause().predicates.extend(bounds);
    let (parameters, arguments, predicates) = generics.split_for_impl();
    quote! {
        impl #parameters ::core::marker::Copy for #host #arguments #predicates {}
        impl #parameters ::core::clone::Clone for #host #arguments #predicates {
            fn clone(&self) -> Self { *self }
        }
    }
}
