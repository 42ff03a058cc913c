//! With whom code synchronises. Intrinsics declare that, and it flows to all that calls them,
//! through helpers and closures.

use std::ptr;
use std::rc::Rc;

use nanoserde::DeBin;
use rustc_hash::FxHashMap;

use super::walk::reachable;
use super::{captured_calls, origin};
use crate::code::function::{Fill, Function, Kind as FunctionKind, Length};
use crate::code::ir::{
    Body, Code, Declared, FillId, Fragment, Header, Hole, Kind, Parameter, Routine, Statement,
};
use crate::code::link::LinkError;

/// How far an operation reaches. Each level allows all that those before it do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Effect {
    /// It computes, and may read memory.
    #[default]
    None,
    /// It writes memory, without regard to other threads.
    Memory,
    /// It may hear from any other thread, but waits for none.
    Atomic,
    /// It waits for the other lanes of its warp.
    Warp,
    /// It waits for other threads of its block.
    Block,
    /// It waits for other blocks, or nobody knows what it does.
    Wider,
}

/// What running some code may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Summary {
    pub effect: Effect,
    /// It runs a loop that is written in Rust.
    pub loops: bool,
    /// It stores to a slice or through a reference, so perhaps to global memory.
    pub stores: bool,
    /// It is a closure whose result may hold others, and all the above counts those too.
    pub returns_closures: bool,
}

impl Summary {
    const UNKNOWN: Self =
        Self { effect: Effect::Wider, loops: true, stores: true, returns_closures: true };

    pub fn of(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self::default(), |all, part| Self {
            effect: all.effect.max(part.effect),
            loops: all.loops || part.loops,
            stores: all.stores || part.stores,
            returns_closures: all.returns_closures || part.returns_closures,
        })
    }

    /// Of a closure that does this, and whose result holds closures that do `kept`.
    fn with(self, kept: Option<Self>) -> Self {
        kept.map_or(self, |kept| Self { returns_closures: true, ..Self::of([self, kept]) })
    }

    /// Whether other threads must reach it together with this one.
    pub fn is_collective(self) -> bool {
        self.effect >= Effect::Warp
    }
}

impl From<Effect> for Summary {
    fn from(effect: Effect) -> Self {
        Self { effect, stores: effect == Effect::Memory, ..Self::default() }
    }
}

/// A function, given closures with certain effects.
pub struct Instance {
    pub function: &'static Function,
    pub body: Rc<Body>,
    pub summary: Summary,
    /// What calling each of its arguments may do.
    given: Vec<Summary>,
    /// What each call reaches, unless that is built in.
    callees: FxHashMap<FillId, Rc<Instance>>,
    /// What the users' iterators in each iteration may do.
    iterations: FxHashMap<FillId, Summary>,
    /// What calling the closures in its result may do, if that can hold any.
    kept: Option<Summary>,
    /// For each variable that may hold a closure, as an iterator does, what calling that may do.
    closures: FxHashMap<String, Summary>,
}

/// The instances of one program.
#[derive(Default)]
pub struct Analysis {
    bodies: FxHashMap<*const Function, Rc<Body>>,
    instances: FxHashMap<(*const Function, Vec<Summary>), Rc<Instance>>,
    /// The functions being analysed, outermost first.
    callers: Vec<&'static Function>,
}

impl Analysis {
    pub fn body(&mut self, function: &'static Function) -> Rc<Body> {
        let read = || {
            let mut body = Body::deserialize_bin(function.body).expect("the macros wrote it");
            if let Body::Routine(routine) = &mut body {
                captured_calls::resolve(function, routine);
            }
            body.into()
        };
        Rc::clone(self.bodies.entry(function).or_insert_with(read))
    }

    /// `arguments` says what calling each argument may do. Those after its end hold no closure.
    pub fn instance(
        &mut self,
        function: &'static Function,
        mut arguments: Vec<Summary>,
    ) -> Result<Rc<Instance>, LinkError> {
        while arguments.pop_if(|last| *last == Summary::default()).is_some() {}
        let key = (ptr::from_ref(function), arguments);
        if let Some(known) = self.instances.get(&key) {
            return Ok(Rc::clone(known));
        }
        if let Some(start) = self.callers.iter().position(|&caller| ptr::eq(caller, function)) {
            let cycle = self.callers[start..].iter().chain([&function]);
            let cycle = cycle.map(|function| format!("`{}`", function.name)).collect();
            return Err(LinkError::Recursion { cycle, at: function.defined_at });
        }
        self.callers.push(function);
        let instance = Rc::new(self.analyse(function, &key.1)?);
        self.callers.pop();
        self.instances.insert(key, Rc::clone(&instance));
        Ok(instance)
    }

    fn analyse(
        &mut self,
        function: &'static Function,
        arguments: &[Summary],
    ) -> Result<Instance, LinkError> {
        let body = self.body(function);
        let (summary, callees, iterations, kept, closures) = Default::default();
        let mut instance = Instance {
            function,
            body: Rc::clone(&body),
            summary,
            given: arguments.to_vec(),
            callees,
            iterations,
            kept,
            closures,
        };
        instance.summary = match (&*body, function.kind) {
            (Body::Template(code), FunctionKind::Intrinsic { effect, .. }) => {
                self.follow_calls(&mut instance, code)?;
                // It may call any closure that it is given, and keep it, as `map` does.
                let callbacks = instance.callees.values().map(|callee| callee.as_closure());
                let iterations = instance.iterations.values().copied();
                let kept =
                    Summary::of(callbacks.chain(iterations).chain(arguments.iter().copied()));
                instance.kept = Some(kept);
                Summary::of([effect.into(), kept])
            }
            (Body::Routine(routine @ Routine { parameters, body, .. }), _) => {
                let is_closure = |ty: FillId| !matches!(function.fill(ty), Fill::Type(_));
                for (parameter, &argument) in parameters.iter().zip(arguments) {
                    if parameter.ty.is_none_or(is_closure) {
                        instance.closures.insert(parameter.name.clone(), argument);
                    }
                }
                self.follow_statements(&mut instance, body)?;
                self.follow_iteration(&mut instance, routine.result)?;
                instance.kept = instance.returned_by(routine);
                instance.of_statements(body)
            }
            (Body::Template(_), _) => unreachable!("only an intrinsic has a template"),
        };
        Ok(instance)
    }

    /// One pass will do: a variable's first value fixes its C++ type, and so the closures in it.
    fn follow_statements(
        &mut self,
        instance: &mut Instance,
        statements: &[Statement],
    ) -> Result<(), LinkError> {
        for statement in statements {
            if let Kind::Closure { routine, .. } = &statement.kind {
                // An iterator that a closure is given may hold any other.
                let is_opaque = |ty| instance.function.is_opaque(ty);
                let opaque = routine.parameters.iter().filter(|p| p.ty.is_some_and(is_opaque));
                let opaque = Vec::from_iter(opaque.map(|p| (p.name.clone(), Summary::UNKNOWN)));
                instance.closures.extend(opaque);
            }
            let (codes, blocks) = statement.parts();
            codes.into_iter().try_for_each(|code| self.follow_calls(instance, code))?;
            blocks.into_iter().try_for_each(|block| self.follow_statements(instance, block))?;
            let (name, held) = match &statement.kind {
                Kind::Closure { name, routine, .. } => (
                    name,
                    instance.of_statements(&routine.body).with(instance.returned_by(routine)),
                ),
                Kind::Declare(Declared::Auto | Declared::Alias, name, Some(value)) => {
                    (name, instance.closures_in(value))
                }
                _ => continue,
            };
            if held != Summary::default() {
                instance.closures.insert(name.clone(), held);
            }
        }
        Ok(())
    }

    fn follow_calls(&mut self, instance: &mut Instance, code: &Code) -> Result<(), LinkError> {
        for (hole, operands) in code.holes() {
            origin::confirm(instance.function, hole)?;
            let Some(fill) = hole.callee() else { continue };
            let callee = match instance.function.fill(fill) {
                Fill::Index(None, ..) => continue,
                Fill::Iteration(_) => {
                    self.follow_iteration(instance, fill)?;
                    continue;
                }
                _ => instance.function.callee(fill),
            };
            let arguments = match (hole, callee.kind) {
                (_, FunctionKind::Primitive(..)) => continue,
                (_, FunctionKind::Missing(owner)) => {
                    let is_users = |caller: &&&Function| !caller.module.starts_with("warpsmith::");
                    let caller = self.callers.iter().rfind(is_users).unwrap_or(&self.callers[0]);
                    let (owner, name, at) = (owner(), callee.name, caller.defined_at);
                    return Err(LinkError::HostTrait { owner, name, at });
                }
                (Hole::Function(..), _) => self.with_closures(callee, Summary::UNKNOWN),
                // The closures that the intrinsic was given may be passed on.
                (Hole::Callback(_), _) if !operands.is_empty() => instance.given.clone(),
                (Hole::Callback(_), _) => {
                    self.with_closures(callee, Summary::of(instance.given.iter().copied()))
                }
                _ => operands.iter().map(|operand| instance.closures_in(operand)).collect(),
            };
            let callee = self.instance(callee, arguments)?;
            instance.callees.insert(fill, callee);
        }
        Ok(())
    }

    fn follow_iteration(&mut self, instance: &mut Instance, fill: FillId) -> Result<(), LinkError> {
        if let Fill::Iteration(iteration) = instance.function.fill(fill) {
            let each = iteration
                .callees()
                .map(|callee| Ok(self.instance(callee(), Vec::new())?.as_closure()));
            instance.iterations.insert(fill, Summary::of(each.collect::<Result<Vec<_>, _>>()?));
        }
        Ok(())
    }

    /// The arguments of a helper that is passed as a value, and may be called with closures that do `held`.
    fn with_closures(&mut self, function: &'static Function, held: Summary) -> Vec<Summary> {
        let Body::Routine(routine) = &*self.body(function) else { return Vec::new() };
        let parameters = routine.parameters.iter();
        let is_opaque = |p: &Parameter| p.ty.is_none_or(|ty| function.is_opaque(ty));
        parameters.map(|p| if is_opaque(p) { held } else { Summary::default() }).collect()
    }
}

impl Instance {
    pub fn routine(&self) -> &Routine {
        let Body::Routine(routine) = &*self.body else { unreachable!("it is no intrinsic") };
        routine
    }

    pub fn callee(&self, fill: FillId) -> Option<&Rc<Instance>> {
        self.callees.get(&fill)
    }

    pub fn of_statements(&self, statements: &[Statement]) -> Summary {
        Summary::of(reachable(statements).into_iter().map(|statement| {
            let codes = statement.parts().0.into_iter().map(|code| self.of_code(code));
            let stores = Summary { stores: self.is_store(statement), ..Summary::default() };
            Summary::of(codes.chain([self.of_looping(statement), stores]))
        }))
    }

    /// An array is taken for local or shared memory.
    fn is_store(&self, statement: &Statement) -> bool {
        let place = match &statement.kind {
            // The place of a compound assignment is found first, and given a name.
            Kind::Assign(place, _) | Kind::Declare(Declared::Alias, _, Some(place)) => place,
            Kind::Evaluate(Code(only))
                if let [Fragment::Hole(Hole::Operator { borrowed: 1, .. }, operands)] =
                    &only[..] =>
            {
                &operands[0]
            }
            _ => return false,
        };
        self.may_be_global(place)
    }

    fn may_be_global(&self, place: &Code) -> bool {
        let [Fragment::Hole(hole, operands)] = &place.0[..] else { return false };
        match *hole {
            Hole::Deref => true,
            Hole::Index { access, .. }
                if !matches!(self.function.fill(access), Fill::Index(_, _, Length::Fixed(_))) =>
            {
                true
            }
            Hole::Index { .. } | Hole::Member(_) => self.may_be_global(&operands[0]),
            _ => false,
        }
    }

    /// What a loop does beyond its expressions and its body.
    pub fn of_looping(&self, statement: &Statement) -> Summary {
        let Kind::Loop(whole) = &statement.kind else { return Summary::default() };
        match &whole.header {
            Header::Items { iterator, .. } => Summary { loops: true, ..self.closures_in(iterator) },
            _ => Summary { loops: true, ..Summary::default() },
        }
    }

    fn of_code(&self, code: &Code) -> Summary {
        Summary::of(code.holes().into_iter().map(|(hole, operands)| self.of_hole(hole, operands)))
    }

    /// What a hole does once its operands have been evaluated.
    pub fn of_hole(&self, hole: &Hole, operands: &[Code]) -> Summary {
        match hole {
            Hole::Invoke(..) => Summary::of(operands.iter().map(|part| self.closures_in(part))),
            // A child's threads may meet, and call the closures that are linked with its parent.
            Hole::Spawn { .. } => Effect::Atomic.into(),
            Hole::Message(_) => Effect::Memory.into(),
            Hole::BlockVote => Effect::Block.into(),
            Hole::Ptx { .. } => Effect::Wider.into(),
            Hole::Function(..) => Summary::default(),
            Hole::Iterate(fill, _) => self.iterations[fill],
            _ => self.called_by(hole).map(|callee| callee.summary).unwrap_or_default(),
        }
    }

    pub fn called_by(&self, hole: &Hole) -> Option<&Rc<Instance>> {
        self.callee(hole.callee()?)
    }

    /// What calling the closures in the value of `code` may do.
    pub fn closures_in(&self, code: &Code) -> Summary {
        Summary::of(code.0.iter().map(|fragment| {
            let Fragment::Hole(hole, operands) = fragment else { return Summary::default() };
            let in_operands = || Summary::of(operands.iter().map(|part| self.closures_in(part)));
            let callee = self.called_by(hole);
            match hole {
                Hole::Variable(name) => self.closures.get(name).copied(),
                Hole::Function(..) => callee.map(|callee| callee.as_closure()),
                Hole::Call(..) | Hole::Method(..) => callee.and_then(|callee| callee.kept),
                Hole::Iterate(fill, _) => Some(Summary::of([in_operands(), self.iterations[fill]])),
                Hole::Invoke(..) => Some(in_operands()).filter(|called| called.returns_closures),
                // These give device types, which hold no closure.
                Hole::Operator { .. } | Hole::Index { .. } | Hole::Make(..) => None,
                _ => Some(in_operands()),
            }
            .unwrap_or_default()
        }))
    }

    /// What calling the closures in the result of `routine` may do, if that is opaque.
    fn returned_by(&self, routine: &Routine) -> Option<Summary> {
        self.function.is_opaque(routine.result).then(|| {
            let values = reachable(&routine.body).into_iter().filter_map(|statement| {
                match &statement.kind {
                    Kind::Return(value) => Some(self.closures_in(value.as_ref()?)),
                    _ => None,
                }
            });
            Summary::of(values.chain(self.iterations.get(&routine.result).copied()))
        })
    }

    /// Its summary when it is passed as a value. That of an intrinsic has what it keeps already.
    fn as_closure(&self) -> Summary {
        self.summary.with(self.kept.filter(|_| matches!(*self.body, Body::Routine(_))))
    }
}

impl Hole {
    /// The fill that says which function it calls or names.
    fn callee(&self) -> Option<FillId> {
        match *self {
            Hole::Call(fill, _)
            | Hole::Method(fill, _)
            | Hole::Function(fill, _)
            | Hole::Iterate(fill, _)
            | Hole::Callback(fill)
            | Hole::Operator { callee: fill, .. }
            | Hole::Index { access: fill, .. } => Some(fill),
            _ => None,
        }
    }
}
