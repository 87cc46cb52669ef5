//! Scilab's syntax tree, as plain data. Whatever the compiler has no use for is `Other`.

use std::fmt::{self, Display};
use std::rc::Rc;

/// A deeper tree is left to the interpreter, because Scilab's stack may be as small as 1 MB.
pub const MAX_DEPTH: usize = 100;

/// Each kind of node that has children lists them.
#[repr(u8)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SyntaxKind {
    Other,
    /// Uses `handle` and `text`.
    Name,
    Number,
    /// Uses `number`.
    Boolean,
    Text,
    Dollar,
    Colon,
    /// The function or matrix, and then the arguments.
    Call,
    /// The struct and the field's name.
    Field,
    /// One or two operands. `text` is the operator as it is written.
    Operator,
    /// The start, the step and the end.
    Range,
    /// A `List` for each row.
    Brackets,
    List,
    /// The target and the value.
    Assignment,
    Sequence,
    /// The test, the first branch, and perhaps the second.
    If,
    /// The test and the body.
    While,
    /// The counter, its values and the body.
    For,
    /// The value, each `Case`, and perhaps the default branch.
    Select,
    /// The value and the branch.
    Case,
    Break,
    Continue,
    Return,
    /// A `List` of inputs, a `List` of outputs, and the body.
    Function,
}

/// The gateway hands a tree over as a list of these, in which each node is followed by its children.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: SyntaxKind,
    pub children: usize,
    pub line: u32,
    pub is_verbose: bool,
    pub number: f64,
    pub handle: u64,
    pub text: &'a str,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Name {
    /// The gateway knows the variable by this number.
    pub handle: u64,
    pub text: Rc<str>,
}

/// A place is a variable, or a field of the struct that a variable holds.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub name: Name,
    pub fields: Vec<Rc<str>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operator {
    Plus,
    Minus,
    Times,
    Over,
    Under,
    Power,
    DotTimes,
    DotOver,
    DotUnder,
    DotPower,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    And,
    Or,
    AndThen,
    OrElse,
    Negation,
    Not,
    Transpose,
    Adjoint,
}

/// Each operator has its symbol, its count of operands, and its precedence.
const OPERATORS: &[(Operator, &str, usize, u8)] = {
    use Operator::*;
    &[
        (Or, "|", 2, 1),
        (OrElse, "||", 2, 1),
        (And, "&", 2, 2),
        (AndThen, "&&", 2, 2),
        (Equal, "==", 2, 3),
        (NotEqual, "<>", 2, 3),
        (Less, "<", 2, 3),
        (LessEqual, "<=", 2, 3),
        (Greater, ">", 2, 3),
        (GreaterEqual, ">=", 2, 3),
        (Plus, "+", 2, 4),
        (Minus, "-", 2, 4),
        (Times, "*", 2, 5),
        (Over, "/", 2, 5),
        (Under, "\\", 2, 5),
        (DotTimes, ".*", 2, 5),
        (DotOver, "./", 2, 5),
        (DotUnder, ".\\", 2, 5),
        (Negation, "-", 1, 5),
        (Not, "~", 1, 6),
        (Power, "^", 2, 7),
        (DotPower, ".^", 2, 7),
        (Transpose, ".'", 1, 8),
        (Adjoint, "'", 1, 8),
    ]
};

#[derive(PartialEq, Eq, Hash)]
pub enum Expr {
    /// A double, as its bits.
    Number(u64),
    Boolean(bool),
    /// The name has a handle if the string is an argument of `global`, and otherwise 0.
    Text(Name),
    Name(Name),
    Dollar,
    Colon,
    Call(Box<Expr>, Vec<Expr>),
    Field(Box<Expr>, Rc<str>),
    Operation(Operator, Vec<Expr>),
    Range(Box<[Expr; 3]>),
    Brackets(Vec<Vec<Expr>>),
    List(Vec<Expr>),
    Other,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Statement {
    pub line: u32,
    pub action: Action,
}

pub type Body = Vec<Statement>;

#[derive(PartialEq, Eq, Hash)]
pub enum Action {
    Assign { targets: Vec<Expr>, value: Expr, is_verbose: bool },
    Evaluate(Expr),
    If(Expr, Body, Body),
    While(Expr, Body),
    For(Name, Expr, Body),
    Select(Expr, Vec<(Expr, Body)>, Body),
    Break,
    Continue,
    Return,
}

#[derive(PartialEq, Eq)]
pub struct Function {
    pub inputs: Vec<Name>,
    pub outputs: Vec<Name>,
    pub body: Body,
}

/// This says how some statements assign to a place.
pub struct Write {
    pub place: Place,
    pub is_replaced: bool,
    /// Some of its elements are assigned under an index that is not a literal number.
    pub has_computed_index: bool,
}

struct Tree<'a>(Token<'a>, Vec<Tree<'a>>);

impl<'a> Tree<'a> {
    fn read(tokens: &mut dyn Iterator<Item = Token<'a>>, depth: usize) -> Option<Self> {
        let token = tokens.next().filter(|_| depth < MAX_DEPTH)?;
        let children = (0..token.children).map(|_| Self::read(tokens, depth + 1));
        Some(Self(token, children.collect::<Option<_>>()?))
    }

    fn name(&self) -> Option<Name> {
        (self.0.kind == SyntaxKind::Name)
            .then(|| Name { handle: self.0.handle, text: self.0.text.into() })
    }

    fn expr(&self) -> Expr {
        let all = |trees: &[Self]| trees.iter().map(Self::expr).collect();
        match (self.0.kind, &self.1[..]) {
            (SyntaxKind::Name, []) => self.name().map_or(Expr::Other, Expr::Name),
            (SyntaxKind::Number, []) => Expr::Number(self.0.number.to_bits()),
            (SyntaxKind::Boolean, []) => Expr::Boolean(self.0.number != 0.0),
            (SyntaxKind::Text, []) => {
                Expr::Text(Name { handle: self.0.handle, text: self.0.text.into() })
            }
            (SyntaxKind::Dollar, []) => Expr::Dollar,
            (SyntaxKind::Colon, []) => Expr::Colon,
            (SyntaxKind::Call, [head, rest @ ..]) => Expr::Call(head.expr().into(), all(rest)),
            (SyntaxKind::Field, [head, field]) => {
                field.name().map_or(Expr::Other, |name| Expr::Field(head.expr().into(), name.text))
            }
            (SyntaxKind::Operator, operands) => OPERATORS
                .iter()
                .find(|row| row.1 == self.0.text && row.2 == operands.len())
                .map_or(Expr::Other, |row| Expr::Operation(row.0, all(operands))),
            (SyntaxKind::Range, [start, step, end]) => {
                Expr::Range([start, step, end].map(Self::expr).into())
            }
            (SyntaxKind::Brackets, rows) => {
                Expr::Brackets(rows.iter().map(|row| all(&row.1)).collect())
            }
            (SyntaxKind::List, items) => Expr::List(all(items)),
            _ => Expr::Other,
        }
    }

    fn body(&self) -> Body {
        match self.0.kind {
            SyntaxKind::Sequence => self.1.iter().flat_map(Self::body).collect(),
            _ => vec![self.statement()],
        }
    }

    fn statement(&self) -> Statement {
        let action = match (self.0.kind, &self.1[..]) {
            (SyntaxKind::Assignment, [target, value]) => {
                let targets = match target.expr() {
                    Expr::List(targets) => targets,
                    only => vec![only],
                };
                Action::Assign { targets, value: value.expr(), is_verbose: self.0.is_verbose }
            }
            (SyntaxKind::If, [test, first, rest @ ..]) => Action::If(
                test.expr().into_test(),
                first.body(),
                rest.iter().flat_map(Self::body).collect(),
            ),
            (SyntaxKind::While, [test, body]) => {
                Action::While(test.expr().into_test(), body.body())
            }
            (SyntaxKind::For, [counter, values, body]) => match counter.name() {
                Some(counter) => Action::For(counter, values.expr(), body.body()),
                None => Action::Evaluate(Expr::Other),
            },
            (SyntaxKind::Select, [value, branches @ ..]) => {
                let (mut cases, mut default) = (Vec::new(), Vec::new());
                for branch in branches {
                    match (branch.0.kind, &branch.1[..]) {
                        (SyntaxKind::Case, [value, body]) => {
                            cases.push((value.expr(), body.body()))
                        }
                        _ => default = branch.body(),
                    }
                }
                Action::Select(value.expr(), cases, default)
            }
            (SyntaxKind::Break, _) => Action::Break,
            (SyntaxKind::Continue, _) => Action::Continue,
            (SyntaxKind::Return, _) => Action::Return,
            _ => Action::Evaluate(self.expr()),
        };
        Statement { line: self.0.line, action }
    }
}

impl Statement {
    pub fn read<'a>(mut tokens: impl Iterator<Item = Token<'a>>) -> Option<Self> {
        Some(Tree::read(&mut tokens, 0)?.statement())
    }

    /// Returns the expressions and the bodies that the statement holds.
    fn parts(&self) -> (Vec<&Expr>, Vec<&Body>) {
        match &self.action {
            Action::Assign { targets, value, .. } => {
                (targets.iter().chain([value]).collect(), Vec::new())
            }
            Action::Evaluate(value) => (vec![value], Vec::new()),
            Action::If(test, first, second) => (vec![test], vec![first, second]),
            Action::While(head, body) | Action::For(_, head, body) => (vec![head], vec![body]),
            Action::Select(value, cases, default) => (
                cases.iter().map(|case| &case.0).chain([value]).collect(),
                cases.iter().map(|case| &case.1).chain([default]).collect(),
            ),
            Action::Break | Action::Continue | Action::Return => (Vec::new(), Vec::new()),
        }
    }

    /// Counts the nodes in one round of a loop, if each loop inside it takes so many rounds.
    pub fn weight(&self, inner_rounds: f64) -> f64 {
        let (exprs, bodies) = self.parts();
        let inner = bodies.into_iter().flatten().map(|statement| {
            let is_loop = matches!(statement.action, Action::For(..) | Action::While(..));
            statement.weight(inner_rounds) * if is_loop { inner_rounds } else { 1.0 }
        });
        1.0 + exprs.into_iter().map(Expr::weight).chain(inner).sum::<f64>()
    }
}

impl Function {
    pub fn read<'a>(mut tokens: impl Iterator<Item = Token<'a>>) -> Option<Self> {
        let tree = Tree::read(&mut tokens, 0)?;
        let names = |list: &Tree| list.1.iter().map(Tree::name).collect::<Option<_>>();
        match (tree.0.kind, &tree.1[..]) {
            (SyntaxKind::Function, [inputs, outputs, body]) => {
                Some(Self { inputs: names(inputs)?, outputs: names(outputs)?, body: body.body() })
            }
            _ => None,
        }
    }
}

/// Returns the statements and all those inside them.
pub fn flattened(body: &[Statement]) -> Vec<&Statement> {
    let mut all = Vec::new();
    for statement in body {
        all.push(statement);
        all.extend(statement.parts().1.into_iter().flat_map(|inner| flattened(inner)));
    }
    all
}

/// Returns each place that the statements assign to, once.
pub fn writes(body: &[Statement]) -> Vec<Write> {
    let mut found: Vec<Write> = Vec::new();
    let mut note = |place: Option<Place>, indices: Option<&[Expr]>| {
        let Some(place) = place else { return };
        let at = found.iter().position(|write| write.place == place).unwrap_or_else(|| {
            found.push(Write { place, is_replaced: false, has_computed_index: false });
            found.len() - 1
        });
        let is_computed = |index: &Expr| !matches!(index, Expr::Number(_));
        found[at].is_replaced |= indices.is_none();
        found[at].has_computed_index |= indices.unwrap_or_default().iter().any(is_computed);
    };
    for statement in flattened(body) {
        match &statement.action {
            Action::For(counter, ..) => note(Some(counter.into()), None),
            Action::Assign { targets, .. } => targets.iter().for_each(|target| match target {
                Expr::Call(head, indices) => note(head.place(), Some(indices)),
                whole => note(whole.place(), None),
            }),
            _ => {}
        }
    }
    found
}

impl Expr {
    pub fn place(&self) -> Option<Place> {
        match self {
            Self::Name(name) => Some(name.into()),
            Self::Field(head, field) => Some(head.place()?.with_field(field)),
            _ => None,
        }
    }

    /// At the top of a test, Scilab runs `&` as `&&` and `|` as `||`.
    fn into_test(self) -> Self {
        let (operator, operands) = match self {
            Self::Operation(Operator::And | Operator::AndThen, both) => (Operator::AndThen, both),
            Self::Operation(Operator::Or | Operator::OrElse, both) => (Operator::OrElse, both),
            other => return other,
        };
        Self::Operation(operator, operands.into_iter().map(Self::into_test).collect())
    }

    fn weight(&self) -> f64 {
        let sum = |exprs: &[Self]| exprs.iter().map(Self::weight).sum::<f64>();
        1.0 + match self {
            Self::Call(head, arguments) => 2.0 + head.weight() + sum(arguments),
            Self::Field(head, _) => head.weight(),
            Self::Operation(_, items) | Self::List(items) => sum(items),
            Self::Range(parts) => sum(&parts[..]),
            Self::Brackets(rows) => rows.iter().map(|row| sum(row)).sum(),
            _ => 0.0,
        }
    }

    fn precedence(&self) -> u8 {
        match self {
            Self::Operation(operator, _) => operator.row().3,
            Self::Range(_) => 0,
            _ => u8::MAX,
        }
    }
}

impl Operator {
    fn row(self) -> &'static (Self, &'static str, usize, u8) {
        OPERATORS.iter().find(|row| row.0 == self).expect("each operator has a row")
    }
}

impl Place {
    pub fn with_field(mut self, field: &Rc<str>) -> Self {
        self.fields.push(field.clone());
        self
    }

    /// Tells whether one of two different places is a part of the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        let shared = self.fields.iter().zip(&other.fields).all(|(a, b)| a == b);
        self.name == other.name && shared && self.fields.len() != other.fields.len()
    }
}

impl From<&Name> for Place {
    fn from(name: &Name) -> Self {
        Self { name: name.clone(), fields: Vec::new() }
    }
}

impl Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.name.text)?;
        self.fields.iter().try_for_each(|field| write!(out, ".{field}"))
    }
}

impl Display for Operator {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.row().1)
    }
}

impl Display for Expr {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let list = |items: &[Self]| items.iter().map(Self::to_string).collect::<Vec<_>>().join(",");
        let operand = |operand: &Self, is_right: bool| match operand.precedence()
            < self.precedence() + u8::from(is_right)
        {
            true => format!("({operand})"),
            false => operand.to_string(),
        };
        match self {
            Self::Number(bits) => write!(out, "{}", f64::from_bits(*bits)),
            Self::Boolean(holds) => out.write_str(if *holds { "%t" } else { "%f" }),
            Self::Text(string) => write!(out, "\"{}\"", string.text),
            Self::Name(name) => out.write_str(&name.text),
            Self::Dollar => out.write_str("$"),
            Self::Colon => out.write_str(":"),
            Self::Call(head, arguments) => write!(out, "{head}({})", list(arguments)),
            Self::Field(head, field) => write!(out, "{head}.{field}"),
            Self::Operation(operator, operands) => match (operator, &operands[..]) {
                (Operator::Transpose | Operator::Adjoint, [only]) => {
                    write!(out, "{}{operator}", operand(only, false))
                }
                (_, [a, b]) => write!(out, "{}{operator}{}", operand(a, false), operand(b, true)),
                _ => write!(out, "{operator}{}", operand(&operands[0], true)),
            },
            Self::Range(parts) => match &**parts {
                [start, Self::Number(step), end] if *step == 1f64.to_bits() => {
                    write!(out, "{start}:{end}")
                }
                [start, step, end] => write!(out, "{start}:{step}:{end}"),
            },
            Self::Brackets(rows) => {
                write!(out, "[{}]", rows.iter().map(|row| list(row)).collect::<Vec<_>>().join(";"))
            }
            Self::List(items) => write!(out, "({})", list(items)),
            Self::Other => out.write_str("..."),
        }
    }
}
