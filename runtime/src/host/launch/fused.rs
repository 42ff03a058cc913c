//! Makes one closure for a kernel out of many, whose number and order are known only at run time.

use std::marker::PhantomData;
use std::mem::{MaybeUninit, transmute};
use std::rc::Rc;

use crate::code::{ClosureCode, Fill, FusedCall, FusionPlan, Location};
use crate::host::{ArgumentList, DeviceFn};

/// A `device_fn!` whose type and lifetime are forgotten.
#[derive(Clone)]
pub struct Part {
    code: ClosureCode,
    captures: Rc<dyn Captures>,
    blamed: Option<Location>,
    pub may_panic: bool,
}

impl Part {
    pub fn new<Signature: 'static>(closure: impl DeviceFn<Signature> + 'static) -> Self {
        // SAFETY: the closure borrows nothing.
        unsafe { Self::borrowing(closure) }
    }

    /// # Safety
    ///
    /// No kernel is given the part once a borrow of the closure has ended.
    pub unsafe fn borrowing<Signature: 'static, F: DeviceFn<Signature>>(closure: F) -> Self {
        let Fill::Closure(captures, callee) = F::FILL else { unreachable!("parts do not nest") };
        let code = ClosureCode { captures, function: callee() };
        let held: Rc<dyn Captures + '_> = Rc::new(Held(MaybeUninit::new(closure), PhantomData));
        // SAFETY: only the lifetime changes. Dropping a `MaybeUninit` touches no borrow, and the
        // caller answers for every other use.
        let captures = unsafe { transmute::<Rc<dyn Captures + '_>, Rc<dyn Captures>>(held) };
        Self { code, captures, blamed: None, may_panic: true }
    }

    pub fn may_panic(self, may_panic: bool) -> Self {
        Self { may_panic, ..self }
    }

    /// Makes the closure's panics name this line.
    pub fn blaming(self, line: Location) -> Self {
        Self { blamed: Some(line), ..self }
    }
}

trait Captures {
    fn push<'l>(&'l self, arguments: &mut ArgumentList<'l>);
}

struct Held<F, Signature>(MaybeUninit<F>, PhantomData<Signature>);

impl<F: DeviceFn<Signature>, Signature> Captures for Held<F, Signature> {
    fn push<'l>(&'l self, arguments: &mut ArgumentList<'l>) {
        // SAFETY: it was made from a closure, whose borrows last while kernels are given it.
        unsafe { self.0.assume_init_ref() }.push(arguments);
    }
}

/// A [`FusionPlan`] with the values that its closures captured. Its types are checked only by the C++
/// compiler, so it is for the library, whose typed interface has made them fit.
pub struct Fused {
    plan: FusionPlan,
    captures: Vec<Rc<dyn Captures>>,
}

impl Fused {
    pub fn new(arguments: usize, vector_len: usize, blamed: Option<Location>) -> Self {
        Self {
            plan: FusionPlan { arguments, vector_len, calls: Vec::new(), blamed },
            captures: Vec::new(),
        }
    }

    /// The number of the last call's result.
    pub fn last(&self) -> usize {
        self.plan.arguments + self.plan.calls.len() - 1
    }

    /// Adds a call with these values, and gives the number of its result.
    pub fn call(&mut self, part: Part, inputs: Vec<usize>) -> usize {
        self.add(part, inputs, false)
    }

    /// Adds a call for each element of these values, and gives the number of the array of results.
    pub fn call_elementwise(&mut self, part: Part, inputs: Vec<usize>) -> usize {
        self.add(part, inputs, true)
    }

    fn add(&mut self, part: Part, inputs: Vec<usize>, elementwise: bool) -> usize {
        let Part { code: closure, captures, blamed, .. } = part;
        self.captures.push(captures);
        self.plan.calls.push(FusedCall { closure, inputs, elementwise, blamed });
        self.last()
    }
}

/// A kernel can take one of these.
#[diagnostic::do_not_recommend]
impl<Signature> DeviceFn<Signature> for &Fused {
    const FILL: Fill = Fill::FusionPlan;

    fn push<'l>(&self, arguments: &mut ArgumentList<'l>)
    where
        Self: 'l,
    {
        arguments.plan = Some(&self.plan);
        self.captures.iter().for_each(|captures| captures.push(arguments));
    }
}
