//! The function whose holes are being filled.

use std::cell::{Cell, RefCell};

use crate::code::function::Function;
use crate::code::ir::{Code, Declared, FillId, Site, Statement};
use crate::code::passes::{Instance, Provenance, Variables};

pub struct Frame<'a> {
    pub instance: &'a Instance,
    pub function: &'static Function,
    /// For a kernel or a helper.
    variables: Option<RefCell<Variables>>,
    /// Until a store may have come, no load has one to pass. It then stays an ordinary load, of which
    /// the compiler understands more.
    pub is_after_store: Cell<bool>,
    /// For an intrinsic, the call that it is written into, and the arguments.
    inlined_at: Option<CallSite<'a>>,
    pub arguments: Operands,
}

/// The filled operands of a call.
#[derive(Default)]
pub struct Operands {
    pub texts: Vec<String>,
    /// It may be shorter.
    pub provenances: Vec<Provenance>,
}

/// Where a call is made.
#[derive(Clone, Copy)]
pub struct CallSite<'a> {
    pub frame: &'a Frame<'a>,
    /// The call's own fill, which no other call in the function shares.
    pub fill: FillId,
    pub site: Site,
}

impl CallSite<'_> {
    /// For code that is written elsewhere, and gets this place as its variable `caller`.
    pub fn passed_on(self) -> Self {
        Self { site: Site { blames_caller: true, ..self.site }, ..self }
    }
}

impl<'a> Frame<'a> {
    pub fn new(instance: &'a Instance, arguments: &[Provenance]) -> Self {
        let function = instance.function;
        let variables = Some(Variables::new(function, instance.routine(), arguments).into());
        Self {
            instance,
            function,
            variables,
            is_after_store: true.into(),
            inlined_at: None,
            arguments: Operands::default(),
        }
    }

    pub fn inlined(instance: &'a Instance, at: CallSite<'a>, arguments: Operands) -> Self {
        Self {
            instance,
            function: instance.function,
            variables: None,
            is_after_store: true.into(),
            inlined_at: Some(at),
            arguments,
        }
    }

    pub fn declare(&self, declared: Declared, name: &str, value: Option<&Code>) {
        self.variables.iter().for_each(|known| known.borrow_mut().declare(declared, name, value));
    }

    /// Notes the stores in statements that have run, or that will be repeated.
    pub fn note_stores(&self, statements: &[Statement]) {
        let is_after = self.is_after_store.get() || self.instance.of_statements(statements).stores;
        self.is_after_store.set(is_after);
    }

    /// Unknown where nothing would be gained by knowing. `stores`: the call that takes `code` may store.
    pub fn provenance(&self, code: &Code, stores: bool) -> Provenance {
        let variables = self.variables.as_ref().filter(|_| stores || self.is_after_store.get());
        variables.map(|known| known.borrow().of(code)).unwrap_or_default()
    }

    pub fn at(&self, fill: FillId, site: Site) -> CallSite<'_> {
        CallSite { frame: self, fill, site }
    }

    pub fn caller(&self) -> CallSite<'a> {
        self.inlined_at.expect("only a template asks for its caller")
    }
}
