//! A function as `check` leaves it: names resolved, sugar removed, and a fill wherever the CUDA C
//! depends on a type.

pub use crate::ir::{FieldName, FillId as Fill, Promotable, Site, Unroll};

pub type LocalId = usize;

pub struct Function {
    pub locals: Vec<Local>,
    /// Every use of a variable, in the order of the source.
    pub uses: Vec<Use>,
    pub routine: Routine,
}

pub struct Use {
    pub local: LocalId,
    /// The path into the variable, as far as it is made of fields.
    pub fields: Vec<String>,
    pub change: Change,
    /// It is of the path itself, and not of an element or of what the path refers to.
    pub is_whole: bool,
    pub is_borrow: bool,
    /// It goes on from the path by a `*`, which passes only one reference.
    pub is_dereferenced: bool,
    /// Where a pattern or a `..base` takes the place apart, and so may use only some of it.
    pub destructured_at: Option<proc_macro2::Span>,
}

#[derive(Clone, Copy)]
pub enum Change {
    None,
    /// If this method takes `&mut self`.
    Method(Fill),
    /// Of what the path holds or refers to.
    Contents,
    /// Of the path's own value.
    Value,
}

pub struct Closure {
    pub by_move: bool,
    /// The variables before this one are from outside.
    pub first_local: LocalId,
    /// Its part of the function's `uses`.
    pub uses: std::ops::Range<usize>,
    pub routine: Routine,
}

/// A function or a closure.
pub struct Routine {
    pub parameters: Vec<Parameter>,
    pub result: Fill,
    /// Its result may hold closures that it makes, if that turns out to be opaque.
    pub may_return_closures: bool,
    pub body: Expr,
}

pub struct Parameter {
    /// None for a closure or a generic iterator, whose type only C++ knows.
    pub ty: Option<Fill>,
    pub pattern: Pattern,
}

pub struct Local {
    pub name: String,
    pub mutable: bool,
    /// Whether anything may hold a `&mut` to it.
    pub exposed: bool,
}

pub struct Expr {
    pub kind: Kind,
    pub site: Site,
}

pub enum Kind {
    Unit,
    Bool(bool),
    /// In decimal, with its sign.
    Number(Fill, String),
    Constant(Fill),
    /// A function passed as a value, and the check that its twin is really its own.
    Function(Fill, Option<Fill>),
    Read(Place),
    Borrow {
        place: Place,
        is_shared: bool,
    },
    /// A variable that holds the closure being called.
    Callable(LocalId),
    /// The place before a method's dot, as that method takes it.
    Receiver(Fill, Place),
    /// The `..base` of a struct literal.
    Base(Place),
    /// Evaluates its operands from left to right, and then combines them.
    Apply(Form, Vec<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Assign(Place, Box<Expr>),
    CompoundAssign {
        operator: Fill,
        order: Fill,
        place: Place,
        value: Box<Expr>,
    },
    Closure(Box<Closure>),
    /// `panic!`, or else `println!`.
    Report {
        panics: bool,
        message: Fill,
        values: Vec<Expr>,
    },
    Ptx {
        instructions: Fill,
        operands: Vec<PtxOperand>,
        result: Fill,
        otherwise: Box<Expr>,
    },

    /// Gives the value of control flow a type, and so a variable to be left in.
    Typed(Fill, Box<Expr>),
    Block(Vec<Statement>, Option<Box<Expr>>),
    Labelled(Label, Box<Expr>),
    If {
        conditions: Vec<Condition>,
        then: Box<Expr>,
        otherwise: Option<Box<Expr>>,
    },
    Match(Place, Vec<Arm>),
    Loop {
        label: Label,
        unroll: Unroll,
        header: Header,
        body: Box<Expr>,
        /// Its part of the function's `uses`.
        uses: std::ops::Range<usize>,
    },
    Break(Label, Option<Box<Expr>>),
    Continue(Label),
    Return(Option<Box<Expr>>),
}

pub enum Form {
    Call {
        callee: Fill,
        origin: Option<Fill>,
    },
    Method(Fill),
    /// The last operand is the grid.
    Spawn {
        child: Fill,
        after: bool,
    },
    /// The first operand is the closure.
    CallClosure,
    /// An overloaded operator borrows its first `borrowed` operands.
    Operator {
        callee: Fill,
        borrowed: u8,
    },
    Cast(Fill),
    /// A struct, tuple, array, range or variant, with the fields' names if the source has them.
    /// One more operand is the `..base`.
    Make(Fill, Option<Vec<String>>),
    Repeat(Fill),
}

pub enum Place {
    Local(LocalId),
    Field(Box<Place>, String),
    Deref(Box<Expr>),
    Index {
        how: Fill,
        base: Box<Place>,
        index: Box<Expr>,
        /// The start of the expression, and its bracket.
        sites: [Site; 2],
    },
    Temporary(Box<Expr>),
    /// A temporary that may outlive the branch that makes it.
    Extended(Fill, Box<Expr>),
    /// A constant, and the method that is called on it, if any.
    Static(Fill, Option<Fill>),
    /// A static too, if the linker finds that all `conditions` hold.
    Promoted {
        constant: Fill,
        conditions: Vec<(Promotable, Fill)>,
        otherwise: Box<Place>,
    },
}

impl Place {
    /// The variable and the fields, if the place is made of nothing else.
    pub fn path(&self) -> Option<(LocalId, Vec<String>)> {
        match self {
            Self::Local(local) => Some((*local, Vec::new())),
            Self::Field(base, field) => {
                let (local, mut fields) = base.path()?;
                fields.push(field.clone());
                Some((local, fields))
            }
            _ => None,
        }
    }
}

pub enum Statement {
    Let {
        ty: Option<Fill>,
        pattern: Pattern,
        value: Option<Place>,
        otherwise: Option<Expr>,
        site: Site,
    },
    Expr(Expr),
}

pub enum Condition {
    Holds(Expr),
    Matches(Pattern, Place, Site),
}

pub struct Arm {
    pub pattern: Pattern,
    pub guard: Vec<Condition>,
    pub body: Expr,
    pub site: Site,
}

/// Tells a function's loops and labelled blocks apart.
#[derive(Clone, PartialEq)]
pub struct Label {
    pub id: usize,
    pub name: String,
}

pub enum Header {
    While(Vec<Condition>),
    Count {
        ty: Fill,
        pattern: Pattern,
        start: Box<Expr>,
        end: Box<Expr>,
    },
    /// With `counts`, the items are written as a range that only rises or only falls.
    Iterate {
        header: Fill,
        pattern: Pattern,
        items: Box<Expr>,
        counts: bool,
    },
}

#[derive(Clone)]
pub enum Pattern {
    Wild,
    Bind {
        local: LocalId,
        mode: Mode,
        and: Box<Pattern>,
    },
    Deref(Box<Pattern>),
    Or(Vec<Pattern>),
    /// Each comparison is a C++ operator and its right operand.
    Compare(Fill, Vec<(&'static str, Bound)>),
    /// The type of the place, and a constant or unit variant.
    Constant(Fill, Fill),
    /// A struct or variant, or with no fill a plain tuple.
    Fields(Option<Fill>, Vec<(FieldName, Pattern)>),
    Slice {
        front: Vec<Pattern>,
        rest: Option<Box<Pattern>>,
        back: Vec<Pattern>,
    },
}

#[derive(Clone, Copy)]
pub enum Mode {
    Value,
    Reference,
    /// Whichever gives the binding this type.
    Inferred(Fill),
}

#[derive(Clone)]
pub enum Bound {
    Number(String),
    Constant(Fill),
}

pub struct PtxOperand {
    pub local: LocalId,
    pub ty: Fill,
    /// The `const` block that is its value, if it has one.
    pub constant: Option<Expr>,
}
