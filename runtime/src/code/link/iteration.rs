//! Turns what Rust can iterate over into the iterators of `lang/std/iter`.

use std::fmt::Write;

use super::frame::{CallSite, Operands};
use super::functors::parameter_names;
use super::{LinkError, Linker};
use crate::code::function::{Form, Function};
use crate::code::iterable::{Iteration, Source, Wanted};

impl Linker {
    pub(super) fn iterate(
        &mut self,
        iteration: Iteration,
        at: CallSite<'_>,
        mut value: String,
    ) -> Result<String, LinkError> {
        let Iteration { of: mut iterable, wanted, header, .. } = iteration;
        self.include(header);
        if wanted == Wanted::Deferred {
            let items = Iteration { wanted: Wanted::Items, ..iteration };
            let (parameter, site) = (parameter_names(1), self.site(at));
            let items = self.iterate(items, at.passed_on(), parameter.concat())?;
            let start = self.functor("into_iter", &parameter, &items, &site);
            return Ok(format!("ws::iter::deferred({value}, {start})"));
        }
        for (name, method) in iteration.methods() {
            self.define_overload(name, method(), at)?;
        }
        if let Source::Converted(conversion, result) = iterable.source {
            (value, iterable) = (self.call_plainly(conversion(), at, vec![value])?, result);
        }
        Ok(match (iterable.source, wanted) {
            (Source::Std | Source::Own { .. }, Wanted::Iterator) => value,
            (Source::Own { is_fused }, _) => {
                format!("ws::iter::own<{}, {is_fused}>({value}, {})", self.version(), self.site(at))
            }
            _ => format!("ws::into_iter({value}, {})", self.site(at)),
        })
    }

    /// Tells apart the copies that a program may have of one helper.
    fn version(&mut self) -> usize {
        self.versions.number((self.running, self.blamed))
    }

    /// Writes the function by which `ws::iter::Own` calls a user's `method`. No helper's name begins with `_`.
    fn define_overload(
        &mut self,
        name: &str,
        method: &'static Function,
        at: CallSite<'_>,
    ) -> Result<(), LinkError> {
        let Form::Typed(receiver) = method.receiver.form else { unreachable!("it takes `self`") };
        let (version, receiver) = (self.version(), self.ty(receiver));
        let head = format!("WS_FN auto _{name}(ws::iter::Version<{version}>, {receiver} items");
        if self.overloads.insert(head.clone()) {
            let arity = self.analysis.instance(method, Vec::new())?.routine().parameters.len();
            let arguments = ["items", "n"].map(String::from)[..arity].to_vec();
            let call = self.call_plainly(method, at.passed_on(), arguments)?;
            let _ =
                writeln!(self.helpers, "{head}, usize n, ws::Site caller) {{ return {call}; }}\n");
        }
        Ok(())
    }

    /// A call whose arguments hold no closure.
    fn call_plainly(
        &mut self,
        function: &'static Function,
        at: CallSite<'_>,
        texts: Vec<String>,
    ) -> Result<String, LinkError> {
        let callee = self.analysis.instance(function, Vec::new())?;
        Ok(self.call_instance(&callee, at, Operands { texts, provenances: Vec::new() })?.bare())
    }
}
