//! Loops, labelled blocks, and the jumps out of them.

use super::pattern::Match;
use super::{Destination, Lowerer};
use crate::ir::{self, Declared, Header, Kind};
use crate::tree::{self, Condition, Expr, Label, Unroll};

/// A loop or labelled block that is being written.
pub struct Target {
    label: Label,
    is_loop: bool,
    destination: Destination,
    /// The C++ labels for `break` and `continue`, once something needs them.
    end: Option<String>,
    next: Option<String>,
}

impl Lowerer<'_> {
    pub(super) fn labelled(&mut self, label: &Label, body: &Expr, destination: &Destination) {
        let lower = |this: &mut Self| this.block(|this| this.deliver(body, destination));
        let (body, target) = self.with_target(label, false, destination, lower);
        self.append_with_label(body, target.end);
    }

    fn with_target<T>(
        &mut self,
        label: &Label,
        is_loop: bool,
        destination: &Destination,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> (T, Target) {
        self.targets.push(Target {
            label: label.clone(),
            is_loop,
            destination: destination.clone(),
            end: None,
            next: None,
        });
        let lowered = lower(self);
        (lowered, self.targets.pop().expect("pushed above"))
    }

    fn append_with_label(&mut self, statements: Vec<ir::Statement>, label: Option<String>) {
        match label {
            Some(label) => self.push(Kind::Labelled(statements, label)),
            None => self.append(statements),
        }
    }

    pub(super) fn jump(&mut self, label: &Label, value: Option<&Expr>, is_break: bool) {
        // rustc refuses a jump out of a closure.
        let Some(index) = self.targets.iter().rposition(|target| target.label == *label) else {
            return;
        };
        if let Some(value) = value {
            self.deliver(value, &self.targets[index].destination.clone());
        }
        if self.targets.iter().rposition(|target| target.is_loop) == Some(index) {
            return self.push(if is_break { Kind::Break } else { Kind::Continue });
        }
        let (known, suffix) = if is_break {
            (&self.targets[index].end, "end")
        } else {
            (&self.targets[index].next, "next")
        };
        let name = known.clone().unwrap_or_else(|| self.fresh(&format!("{}_{suffix}", label.name)));
        let target = &mut self.targets[index];
        *(if is_break { &mut target.end } else { &mut target.next }) = Some(name.clone());
        self.push(Kind::Goto(name));
    }

    pub(super) fn any_loop(
        &mut self,
        label: &Label,
        unroll: Option<&Unroll>,
        header: &tree::Header,
        body: &Expr,
        destination: &Destination,
    ) {
        let run = |this: &mut Self| this.deliver(body, &Destination::Nowhere);
        let ((statements, header), target) = match header {
            tree::Header::While(conditions) => {
                self.with_target(label, true, destination, |this| this.while_loop(conditions, &run))
            }
            tree::Header::Count { ty, pattern, start, end } => {
                let [start, end] = &self.operands([&**start, &**end])[..] else {
                    unreachable!("two operands")
                };
                let end = self.settle(end.clone()).text;
                self.with_target(label, true, destination, |this| {
                    this.apart(|this| {
                        let counter = this.receive(pattern, "i", false);
                        run(this);
                        Header::Count { ty: *ty, counter, start: start.text.clone(), end }
                    })
                })
            }
            tree::Header::Iterate { header, pattern, items } => {
                let items = format!(
                    "«include {header}»ws::iterate({}, «site {}»)",
                    self.value(items).text,
                    self.site
                );
                let iterator = self.declare(Declared::Auto, "items", Some(items)).text;
                self.with_target(label, true, destination, |this| {
                    this.apart(|this| {
                        let counter = this.fresh("step");
                        let (bindings, item) =
                            this.apart(|this| this.receive(pattern, "item", true));
                        this.push(Kind::Declare(
                            Declared::Auto,
                            item,
                            Some(format!("{iterator}.get({counter})")),
                        ));
                        this.append(bindings);
                        run(this);
                        Header::Items { iterator: iterator.clone(), counter }
                    })
                })
            }
        };
        let unroll = unroll.map(|unroll| match unroll {
            Unroll::Fully => String::new(),
            Unroll::By(times) => format!(" «constant {times}»"),
        });
        let body = self.block(|this| this.append_with_label(statements, target.next));
        let whole = vec![self.statement(Kind::Loop { header, unroll, body })];
        self.append_with_label(whole, target.end);
    }

    fn while_loop(
        &mut self,
        conditions: &[Condition],
        body: &dyn Fn(&mut Self),
    ) -> (Vec<ir::Statement>, Header) {
        self.apart(|this| {
            let mut header = Header::Forever;
            for condition in conditions {
                let (test, binding) = match condition {
                    Condition::Holds(condition) => (Some(this.value(condition).text), None),
                    Condition::Matches(pattern, place, _) => {
                        let place = this.scrutinee(place);
                        (Match::of(pattern, &place).test(), Some((pattern, place)))
                    }
                };
                match test {
                    Some(test) if this.current.is_empty() && matches!(header, Header::Forever) => {
                        header = Header::While(test)
                    }
                    Some(test) => {
                        let stop = this.block(|this| this.push(Kind::Break));
                        this.push(Kind::If(format!("!{test}"), stop, Vec::new()));
                    }
                    None => {}
                }
                binding.iter().for_each(|(pattern, place)| this.bind(pattern, place));
            }
            body(this);
            header
        })
    }
}
