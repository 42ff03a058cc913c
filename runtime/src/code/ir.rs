//! The body of a descriptor: a tree of statements, whose leaves are CUDA C with holes.
//!
//! The macros write it and the runtime reads it, so both crates compile this one file. It travels
//! as a byte string, which costs rustc far less than a constant of these types would.

use nanoserde::{DeBin, SerBin};

/// The number of an entry in the descriptor's table of what rustc found out.
pub type FillId = u32;

/// A place in the Rust source. `file` counts the descriptor's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, DeBin, SerBin)]
pub struct Site {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    /// Panics here are reported at the caller, as under `#[track_caller]`.
    pub blames_caller: bool,
}

#[derive(Clone, Debug, DeBin, SerBin)]
pub enum Body {
    /// A kernel or a helper.
    Routine(Routine),
    /// An intrinsic's expression, which is written in the place of each call.
    Template(Code),
}

/// A function or a closure.
#[derive(Clone, Debug, DeBin, SerBin)]
pub struct Routine {
    pub parameters: Vec<Parameter>,
    pub result: FillId,
    /// The variables that can change, those of its closures included.
    pub mutable: Vec<String>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug, DeBin, SerBin)]
pub struct Parameter {
    pub name: String,
    /// None for a helper's closure or generic iterator, whose type only C++ knows.
    pub ty: Option<FillId>,
}

/// Statements are in Rust's order of evaluation. The parts of an expression may be evaluated in any.
#[derive(Clone, Debug, DeBin, SerBin)]
pub struct Statement {
    pub kind: Kind,
    pub site: Site,
}

#[derive(Clone, Debug, DeBin, SerBin)]
pub enum Kind {
    /// No two variables of a function have the same name.
    Declare(Declared, String, Option<Code>),
    Evaluate(Code),
    Assign(Code, Code),
    If(Code, Vec<Statement>, Vec<Statement>),
    Loop(Loop),
    /// A scope with a label after it, so that a `goto` there passes no declaration.
    Labelled(Vec<Statement>, String),
    Goto(String),
    Break,
    Continue,
    Return(Option<Code>),
    Panic(Code),
    Closure {
        name: String,
        by_move: bool,
        /// The variables that it must copy to outlive the routine that makes it.
        held: Vec<String>,
        routine: Routine,
    },
    /// The two sides of a compound assignment, whose order depends on their types.
    Ordered {
        order: FillId,
        place: Vec<Statement>,
        value: Vec<Statement>,
    },
    /// Statements whose bounds checks might be made once, before them.
    Hoistable {
        region: Region,
        checks: Vec<Check>,
        body: Vec<Statement>,
    },
    PerPlatform {
        gpu: Vec<Statement>,
        cpu: Vec<Statement>,
    },
}

#[derive(Clone, Copy, Debug, DeBin, SerBin)]
pub enum Declared {
    Typed(FillId),
    Auto,
    /// Another name for a place.
    Alias,
}

#[derive(Clone, Debug, DeBin, SerBin)]
pub struct Loop {
    pub header: Header,
    pub unroll: Unroll,
    /// The macros leave this to the polling pass.
    pub poll: Poll,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug, DeBin, SerBin)]
pub enum Header {
    /// Without a condition it is a `loop`.
    While(Option<Code>, Option<Counter>),
    Count {
        ty: FillId,
        counter: String,
        start: Code,
        end: Code,
    },
    Items {
        iterator: Code,
        counter: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, DeBin, SerBin)]
pub enum Unroll {
    Default,
    Fully,
    By(FillId),
}

/// How a loop looks for another thread's panic.
#[derive(Clone, Copy, Debug, PartialEq, DeBin, SerBin)]
pub enum Poll {
    Never,
    /// Once, if it is about to count very far.
    BeforeLongCount,
    /// After every so many iterations.
    ByCount,
    /// Whenever the clock says so, which takes no register.
    ByClock,
}

/// The variable of `while counter TEST limit { .. counter STEP= amount; .. }`, which nothing else
/// assigns to.
#[derive(Clone, Debug, DeBin, SerBin)]
pub struct Counter {
    pub test: FillId,
    pub limit_is_zero: bool,
    pub step: FillId,
    pub amount: Amount,
    /// The methods that the loop calls on it.
    pub methods: Vec<FillId>,
}

#[derive(Clone, Copy, Debug, DeBin, SerBin)]
pub enum Amount {
    /// A literal that fits every integer type.
    Small(i8),
    /// `counter OPERATOR 1`.
    CounterWithOne(FillId),
    Unknown,
}

#[derive(Clone, Debug, DeBin, SerBin)]
pub enum Region {
    /// With a test, free of effects, of whether it has a first iteration.
    Loop(Code),
    /// Neighbouring statements.
    Run,
}

/// A bounds check whose index can be computed before the region.
#[derive(Clone, Debug, DeBin, SerBin)]
pub struct Check {
    /// That of its `Hole::Index`.
    pub access: FillId,
    /// What is indexed, if that is a variable from before the region.
    pub sequence: Option<Code>,
    /// That variable can change. In a closure it has another name than in `Routine::mutable`.
    pub is_mutable: bool,
    pub index: Formula,
    /// The conditions under which it is reached.
    pub guards: Vec<Formula>,
    /// The statement that would gain by hoisting it, if one would.
    pub beneficiary: Option<u32>,
}

/// An expression without effects, if its operators turn out to be those of integers.
#[derive(Clone, Debug, DeBin, SerBin)]
pub enum Formula {
    /// A constant, an invariant variable, or the interval that a loop's counter runs through.
    Leaf(Code),
    Operator(FillId, Vec<Formula>),
    Cast(FillId, Box<Formula>),
    Not(Box<Formula>),
    All(Vec<Formula>),
    Any(Vec<Formula>),
    /// The parts of an array, a tuple or the like.
    Parts(Vec<Formula>),
}

/// A C++ expression.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, DeBin, SerBin)]
pub struct Code(pub Vec<Fragment>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, DeBin, SerBin)]
pub enum Fragment {
    /// Nothing that a user wrote is in it: names are holes, and strings are fills.
    Text(String),
    /// With its operands.
    Hole(Hole, Vec<Code>),
}

/// Text that depends on types, or that the linker must know the meaning of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, DeBin, SerBin)]
pub enum Hole {
    Variable(String),
    /// A field of its operand, through any references.
    Member(String),
    Deref,
    Borrow {
        /// False if it is mutable, or if that is not known.
        is_shared: bool,
    },
    /// The place in a `ws::Captured`, which is followed by the place that it was made of.
    Captured,
    /// A copy of the value in a place.
    Read,
    Type(FillId),
    Site(Site),
    /// Around its operand, unless the context makes them needless.
    Parentheses,
    /// The conjunction of its operands.
    All,
    /// Its operands as arguments, each on a line and each only once.
    Set,
    /// Whether a routine with this result may return a closure.
    IsOpaque(FillId),

    /// A type, and a number in decimal with its sign.
    Literal(FillId, String),
    Constant(FillId),
    /// A constant as a place, and the method that is called on it, if any.
    Static(FillId, Option<FillId>),
    /// The same if all the conditions hold, and otherwise its operand.
    Promoted(FillId, Vec<(Promotable, FillId)>),
    /// Whether its operand matches the constant.
    Equals(FillId),

    /// A struct or variant. Without names, its operands are in the fields' order. With them, one
    /// more operand is the base of struct update syntax.
    Make(FillId, Option<Vec<String>>),
    IsVariant(FillId),
    Field(FillId, FieldName),
    /// Its operand, without the references of this type.
    Peel(FillId),
    /// A pattern's binding of this type, which borrows if the pattern has passed a reference.
    Bind(FillId),

    /// A call by path, whose receiver is an operand like any other.
    Call(FillId, Site),
    /// Its first operand is a `Receiver`.
    Method(FillId, Site),
    /// Its operand, as this method takes the place before its dot.
    Receiver(FillId),
    /// Whether this method takes `&mut self`.
    Mutates(FillId),
    /// An overloaded operator borrows its first `borrowed` operands.
    Operator {
        callee: FillId,
        site: Site,
        borrowed: u8,
    },
    /// An operator on integers that wraps, whatever the crate's setting.
    Wrapping(FillId),
    /// Rust reports a plain index at the `start` of the expression, and any other at the `bracket`.
    Index {
        access: FillId,
        start: Site,
        bracket: Site,
        is_hoisted: bool,
    },
    /// A call of its first operand, a closure, and a number that no other such call has.
    Invoke(u32, Site),
    /// A function that is passed as a value.
    Function(FillId, Site),
    /// What `into_iter` makes of its operand.
    Iterate(FillId, Site),
    /// No text, but the check that a twin stands for the function that a path means.
    Origin(FillId, Site),
    /// Its last operand is the grid.
    Spawn {
        child: FillId,
        site: Site,
        after: bool,
    },
    /// A report's number, and the function that writes its operands.
    Message(FillId),
    /// The types are those of its operands, of which the first is the result, and whether each is a constant.
    Ptx {
        instructions: FillId,
        types: Vec<(FillId, bool)>,
    },
    /// Whether all threads of the block find that all its operands hold.
    BlockVote,

    /// The rest are for templates.
    Argument(u32),
    CallerSite,
    /// Whether the first argument is known to refer to read-only memory.
    IsReadOnly,
    /// A number for the call.
    CallNumber,
    /// How much of the dynamic shared memory the kernel has taken.
    SharedCursor,
    /// A function or an iteration that the intrinsic uses for its caller: applied to its operand, or
    /// without one as a value.
    Callback(FillId),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, DeBin, SerBin)]
pub enum FieldName {
    Named(String),
    /// The last field of a tuple is 1.
    FromEnd(u32),
}

/// What must be true of an operator or a call for a borrowed value to be a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, DeBin, SerBin)]
pub enum Promotable {
    /// It is the language's own, or `size_of` or `align_of`.
    BuiltIn,
    /// It returns `!`, so its branch gives no value.
    Diverges,
    /// The method does not take `&mut self`.
    Unchanged,
    /// The method takes `self` by reference.
    Borrows,
}

/// Joins texts, holes and other code.
macro_rules! code {
    ($($part:expr),* $(,)?) => {{
        let mut code = Code::default();
        $(code.0.extend(Code::from($part).0);)*
        code
    }};
}
pub(crate) use code;

impl Hole {
    pub fn of(self, operands: impl IntoIterator<Item = Code>) -> Code {
        Code(vec![Fragment::Hole(self, operands.into_iter().collect())])
    }
}

impl Code {
    pub fn join(parts: impl IntoIterator<Item = Code>, separator: &str) -> Code {
        let mut joined = Vec::new();
        for (index, part) in parts.into_iter().enumerate() {
            joined.extend((index > 0).then(|| Fragment::Text(separator.to_owned())));
            joined.extend(part.0);
        }
        Code(joined)
    }
}

impl From<&str> for Code {
    fn from(text: &str) -> Self {
        Code(vec![Fragment::Text(text.to_owned())])
    }
}

impl From<Hole> for Code {
    fn from(hole: Hole) -> Self {
        hole.of([])
    }
}

impl From<&Code> for Code {
    fn from(code: &Code) -> Self {
        code.clone()
    }
}
