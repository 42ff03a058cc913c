//! std's own `impl`s of `Sum` and `Product`.

use warpsmith_macros::callee;

use super::ITERATOR_HEADER as HEADER;
use super::traits::{self, Product, Sum};
use crate::code::{Callee, DeviceType};
use crate::lang::std::num::Num;

macro_rules! totals {
    ($($name:ident $method:ident $template:literal)*) => {$(
        totals!(@number $name $method $template, T);
        totals!(@number $name $method $template, &'a T);

        #[diagnostic::do_not_recommend]
        impl<T: $name<U>, U: DeviceType> $name<Option<U>> for Option<T> {
            fn $method<I: traits::Iterator<Item = Option<U>>>() -> Callee {
                callee!(fn $method<I: Iterator>(items: I) -> Self {
                    let mut is_whole = true;
                    let total: T = items.map_while(|item| { is_whole &= item.is_some(); item }).$method();
                    is_whole.then_some(total)
                })
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: $name<U>, U: DeviceType, E: DeviceType> $name<Result<U, E>> for Result<T, E> {
            fn $method<I: traits::Iterator<Item = Result<U, E>>>() -> Callee {
                callee!(fn $method<I: Iterator>(items: I) -> Self {
                    let mut error = None;
                    let total: T = items.map_while(|item| item.map_err(|found| error = Some(found)).ok()).$method();
                    if let Some(error) = error { Err(error) } else { Ok(total) }
                })
            }
        }
    )*};
    (@number $name:ident $method:ident $template:literal, $item:ty) => {
        #[diagnostic::do_not_recommend]
        impl<'a, T: Num> $name<$item> for T {
            fn $method<I: traits::Iterator<Item = $item>>() -> Callee {
                callee!(#[cuda(none, $template)] fn $method(items: I) -> T;)
            }
        }
    };
}
totals! {
    Sum sum "ws::iter::sum<$T>($items0, $site)"
    Product product "ws::iter::product<$T>($items0, $site)"
}
