//! What `?` and `try_fold` ask of an `Option` or a `Result`. std's traits for that are not stable.

use warpsmith_macros::{callee, device};

use crate::code::{DeviceType, Fill};

#[diagnostic::on_unimplemented(
    message = "in a kernel, only an `Option` or a `Result` can stop early, not `{Self}`",
    label = "neither of those"
)]
#[device]
pub trait Try: DeviceType {
    type Output;
    /// What is left of it without an output.
    type Residual;

    /// The function that gives its output as an `Option`.
    const OUTPUT: Fill = Fill::Function(
        callee!(
            fn output(attempt: Self) -> Option<Self::Output> {
                Try::branch(attempt).ok()
            }
        ),
        1,
    );
    const FROM_OUTPUT: Fill;

    #[expect(clippy::missing_errors_doc, reason = "the `Err` is what `?` returns")]
    fn branch(attempt: Self) -> Result<Self::Output, Self::Residual>;
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot return early from `?` with `{Self}`",
    label = "only the host can do this",
    note = "put `#[device]` on the `impl From` that converts the error"
)]
#[device]
pub trait FromResidual<Residual> {
    fn from_residual(residual: Residual) -> Self;
}

#[device]
impl<T> Try for Option<T> {
    type Output = T;
    type Residual = ();
    const FROM_OUTPUT: Fill = Fill::Function(
        callee!(
            fn some(output: T) -> Self {
                Some(output)
            }
        ),
        1,
    );

    fn branch(attempt: Self) -> Result<T, ()> {
        attempt.ok_or(())
    }
}

#[device]
impl<T> FromResidual<()> for Option<T> {
    fn from_residual((): ()) -> Self {
        None
    }
}

#[device]
impl<T, E> Try for Result<T, E> {
    type Output = T;
    type Residual = (E,);
    const FROM_OUTPUT: Fill = Fill::Function(
        callee!(
            fn ok(output: T) -> Self {
                Ok(output)
            }
        ),
        1,
    );

    fn branch(attempt: Self) -> Result<T, (E,)> {
        attempt.map_err(|error| (error,))
    }
}

#[device]
impl<T, E, F: From<E>> FromResidual<(E,)> for Result<T, F> {
    fn from_residual((error,): (E,)) -> Self {
        Err(F::from(error))
    }
}
