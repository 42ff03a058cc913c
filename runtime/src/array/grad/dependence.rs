//! The arrays on which an expression's value depends, as far as a gradient can tell.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Rule;
use crate::array::eval::array;
use crate::array::eval::load::Stored;
use crate::array::graph::node::{Kind, Node};
use crate::host::memory::lineage::{Lineage, Source};
use crate::{Error, Result};

/// An array that is read only where the derivative is zero, as in a comparison or through `detach`, is
/// not among these.
pub struct Dependences<'n> {
    /// Each with its node.
    operands: Vec<(&'n Source, &'n Node)>,
    captures: Vec<&'n Source>,
}

impl<'n> Dependences<'n> {
    pub fn of(root: &'n Rc<Node>) -> Self {
        let mut found = Self { operands: Vec::new(), captures: Vec::new() };
        let (mut seen, mut pending) = (FxHashSet::default(), vec![root]);
        while let Some(node) = pending.pop() {
            if !seen.insert(node.identity()) {
                continue;
            }
            if let Kind::Array(_, source) = &node.kind {
                found.operands.push((source, node));
            }
            if let Rule::Captures(sources) = &node.rule {
                found.captures.extend(sources);
            }
            pending.extend(node.differentiable_inputs().map(|(_, input)| input));
        }
        found
    }

    /// The lineage of an array that is computed from the expression.
    pub fn lineage(&self) -> Lineage {
        self.lineage_with(None)
    }

    /// The same for one that also keeps a part of what it held.
    pub fn lineage_with(&self, kept: Option<Source>) -> Lineage {
        let operands = self.operands.iter().map(|&(source, _)| source);
        Lineage::new(operands.chain(self.captures.iter().copied()).cloned().chain(kept))
    }

    /// Refuses a variable on which the value depends in a way that the expression does not show.
    pub fn check(&self, variable: &Source, elements: &dyn Stored) -> Result<()> {
        let refuse = |problem| Err(Error::Gradient { problem });
        let own = elements.addresses();
        let is_alias = |(_, node): &&(_, &Node)| {
            let other = array(node).filter(|&other| !std::ptr::addr_eq(other, elements));
            let addresses = other.map(Stored::addresses);
            addresses.is_some_and(|other| other.start.max(own.start) < other.end.min(own.end))
        };
        if let Some((_, Node { shape, .. })) = self.operands.iter().find(is_alias) {
            return refuse(format!(
                "the expression also uses the variable's elements through another array, of shape \
                 {shape:?}; use only views of the variable, or `array.detach()` if the other is \
                 meant as a constant"
            ));
        }
        if let Some((_, Node { shape, .. })) =
            self.operands.iter().find(|(array, _)| variable.leads_to(array))
        {
            return refuse(format!(
                "the expression uses an array of shape {shape:?} that was computed from the \
                 variable, and none passes through a stored result; use the expression that made \
                 the array, or `array.detach()` if it is meant as a constant"
            ));
        }
        if self.captures.iter().any(|array| variable.is(array) || variable.leads_to(array)) {
            return refuse(
                "a closure captures the variable, or an array that was computed from it, and none \
                 passes through a capture; make the array an operand, or capture \
                 `array.detach().eval()?` if it is meant as a constant"
                    .into(),
            );
        }
        Ok(())
    }
}
