//! The type that the host passes for a kernel's parameter, or for a field of one.
//!
//! Slices are spelt out so that buffers coerce to them and their elements are inferred. The
//! runtime's `Arguments` has the last word, so a wrong reading here is a compile error.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{
    GenericArgument, Generics, Ident, Lifetime, PathArguments, Type, WherePredicate, parse_quote,
};

use crate::syntax::{bare_type, private, runtime};

/// The host's types, and the bounds that those need.
pub struct Counterparts<'a> {
    generics: &'a Generics,
    pub predicates: Vec<WherePredicate>,
    /// In a struct, the type parameters that stand for its nested ones. With a projection as a field's
    /// type, it would be invariant.
    pub nested: Option<Vec<Nested>>,
}

pub struct Nested {
    pub parameter: Ident,
    pub in_kernel: Type,
    pub on_host: Type,
}

impl<'a> Counterparts<'a> {
    pub fn new(generics: &'a Generics) -> Self {
        Self { generics, predicates: Vec::new(), nested: None }
    }

    /// Each reference in `ty` must have its lifetime written.
    pub fn of(&mut self, ty: &Type) -> syn::Result<Type> {
        let Some(lifetime) = first_lifetime(ty) else {
            self.predicates.push(is_data(ty));
            return Ok(ty.clone());
        };
        let mut host = bare_type(ty).clone();
        match &mut host {
            Type::Reference(reference) if let Type::Slice(slice) = bare_type(&reference.elem) => {
                *reference.elem = self.of_elements(&slice.elem)?;
            }
            Type::Array(array) => *array.elem = self.of(&array.elem)?,
            Type::Path(path) if let Some(view) = self.view(path, &lifetime) => return Ok(view),
            Type::Path(path) => match option_of(path) {
                Some(inner) => *inner = self.of(inner)?,
                None => return Ok(self.projection(ty, &lifetime)),
            },
            Type::Macro(_) => return Ok(self.projection(ty, &lifetime)),
            Type::Tuple(_) => {
                let message = "a kernel cannot take a tuple of slices: use a struct with \
                               `#[derive(DeviceType, Arguments)]`";
                return Err(syn::Error::new_spanned(ty, message));
            }
            _ => return Err(not_a_parameter(ty)),
        }
        Ok(host)
    }

    fn of_elements(&mut self, element: &Type) -> syn::Result<Type> {
        if let Type::Reference(_) = bare_type(element) {
            let slice = self.of(element)?;
            return Ok(parse_quote!([#slice]));
        }
        self.predicates.push(is_data(element));
        let runtime = runtime();
        Ok(parse_quote!(#runtime::Slice<#element>))
    }

    /// The host's type for one that it makes of an array or a view.
    pub fn view(&mut self, path: &syn::TypePath, lifetime: &Lifetime) -> Option<Type> {
        let last = path.path.segments.last()?;
        let PathArguments::AngleBracketed(list) = &last.arguments else { return None };
        let arguments = list.args.iter().filter(|a| !matches!(a, GenericArgument::Lifetime(_)));
        let [GenericArgument::Type(element), others @ ..] = &Vec::from_iter(arguments)[..] else {
            return None;
        };
        let view = match (&*last.ident.to_string(), others.len()) {
            ("NdSlice", 1) => quote!(NdView),
            ("NdSliceMut", 1) => quote!(NdViewMut),
            ("TensorMap", 3 | 4) => quote!(tile::TensorMapArgs),
            ("TensorMapMut", 3 | 4) => quote!(tile::TensorMapMutArgs),
            _ => return None,
        };
        self.predicates.push(is_data(element));
        let runtime = runtime();
        Some(parse_quote!(#runtime::#view<#lifetime, #element, #(#others),*>))
    }

    /// Asks the runtime's trait, as for a struct.
    pub fn projection(&mut self, ty: &Type, lifetime: &Lifetime) -> Type {
        let arguments = spanned_like(ty, quote!(::Arguments));
        let on_host =
            Type::Verbatim(quote_spanned!(ty.span()=> <#ty as #arguments<#lifetime>>::Host));
        let (is_generic, private) = (self.is_generic(ty), private());
        // An `Option` of it must be known to hold slices.
        let in_parts = quote!(#private::Crosses<By = #private::InParts>);
        let Some(nested) = &mut self.nested else {
            self.predicates.extend(
                is_generic.then(|| parse_quote!(#ty: #arguments<#lifetime, Host: #in_parts>)),
            );
            return on_host;
        };
        let parameter = format_ident!("Nested{}Args", nested.len());
        nested.push(Nested { parameter: parameter.clone(), in_kernel: ty.clone(), on_host });
        self.predicates.push(
            parse_quote!(#ty: #arguments<#lifetime, Host: #private::HostArguments<InKernel = #ty> + #in_parts>),
        );
        parse_quote!(#parameter)
    }

    /// Whether `ty` mentions a type or const parameter.
    pub fn is_generic(&self, ty: &Type) -> bool {
        struct Finder<'a>(&'a Generics, bool);
        impl Visit<'_> for Finder<'_> {
            fn visit_ident(&mut self, name: &Ident) {
                self.1 |= self.0.type_params().any(|parameter| parameter.ident == *name)
                    || self.0.const_params().any(|parameter| parameter.ident == *name);
            }
            fn visit_macro(&mut self, _: &syn::Macro) {
                self.1 |= !self.0.params.is_empty();
            }
        }
        let mut finder = Finder(self.generics, false);
        finder.visit_type(ty);
        finder.1
    }
}

pub fn not_a_parameter(ty: &Type) -> syn::Error {
    let message = "a kernel takes `&[T]`, `&mut [T]`, plain data by value or `impl Fn`: \
                   pass this by value, or as a slice";
    syn::Error::new_spanned(ty, message)
}

/// The `T` of `Option<T>`.
fn option_of(path: &mut syn::TypePath) -> Option<&mut Type> {
    let last = path.path.segments.last_mut().filter(|last| last.ident == "Option")?;
    let PathArguments::AngleBracketed(list) = &mut last.arguments else { return None };
    match list.args.first_mut()? {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    }
}

/// The first lifetime for which `ty` borrows. Data may mention `'static`, as in a `PhantomData`.
pub fn first_lifetime(ty: &Type) -> Option<Lifetime> {
    struct Finder(Option<Lifetime>);
    impl Visit<'_> for Finder {
        fn visit_lifetime(&mut self, lifetime: &Lifetime) {
            if self.0.is_none() && lifetime.ident != "static" {
                self.0 = Some(lifetime.clone());
            }
        }
        fn visit_type_bare_fn(&mut self, _: &syn::TypeBareFn) {}
    }
    let mut finder = Finder(None);
    finder.visit_type(ty);
    finder.0
}

/// Makes whatever it visits borrow for one lifetime.
pub struct BorrowFor(pub Lifetime);

impl VisitMut for BorrowFor {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident != "static" {
            *lifetime = self.0.clone();
        }
    }

    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        if reference.lifetime.is_none() || matches!(bare_type(&reference.elem), Type::Slice(_)) {
            reference.lifetime = Some(self.0.clone());
        }
        syn::visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_type_bare_fn_mut(&mut self, _: &mut syn::TypeBareFn) {}
}

fn is_data(ty: &Type) -> WherePredicate {
    let data = spanned_like(ty, quote!(::DeviceData));
    parse_quote!(#ty: #data)
}

/// A path in the runtime, spanned so that an error points at `ty`.
fn spanned_like(ty: &Type, path: TokenStream) -> TokenStream {
    let respan = |mut token: proc_macro2::TokenTree| {
        token.set_span(ty.span());
        token
    };
    runtime().into_iter().chain(path).map(respan).collect()
}
