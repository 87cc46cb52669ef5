//! Turns the OpenCL text of a row in `ops` into the IR, so that a function is defined once for kernels and for
//! the host. It reads real expressions, and helper functions that only declare, test and return.

use crate::codegen::helper_source;
use crate::loops::build::Builder;
use crate::loops::ir::Val;
use crate::loops::prim::{Kind, Prim};

/// The binary operators of C come in the order of their precedence, weakest first.
const LEVELS: &[&[&str]] =
    &[&["||"], &["&&"], &["&"], &["==", "!="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "/"]];

struct Reader<'a> {
    b: &'a Builder,
    text: &'a str,
    names: Vec<(&'a str, Val)>,
}

/// Returns the value of a row's text for real doubles, unless the text needs more of C than is read here.
pub fn evaluate(b: &Builder, text: &str, operands: &[Val]) -> Option<Val> {
    let names = ["$0", "$1"].into_iter().zip(operands.iter().copied()).collect();
    let mut reader = Reader { b, text, names };
    reader.expression().filter(|_| reader.text.trim().is_empty())
}

pub fn as_bool(b: &Builder, val: Val) -> Val {
    if b.kind(val) == Kind::Bool { val } else { b.not_equal(val, Val::float(0.0)) }
}

pub fn as_float(b: &Builder, val: Val) -> Val {
    if b.kind(val) == Kind::Bool { b.select(val, Val::float(1.0), Val::float(0.0)) } else { val }
}

impl<'a> Reader<'a> {
    fn take(&mut self, symbol: &str) -> Option<()> {
        let rest = self.text.trim_start().strip_prefix(symbol)?;
        (symbol != "&" || !rest.starts_with('&')).then(|| self.text = rest)
    }

    /// Takes a name or a number.
    fn word(&mut self) -> Option<&'a str> {
        let text = self.text.trim_start();
        let len =
            text.find(|c: char| !c.is_alphanumeric() && !"_$.".contains(c)).unwrap_or(text.len());
        self.text = &text[len..];
        (len > 0).then(|| &text[..len])
    }

    fn expression(&mut self) -> Option<Val> {
        let test = self.binary(0)?;
        if self.take("?").is_none() {
            return Some(test);
        }
        let first = self.expression()?;
        self.take(":")?;
        let second = self.expression()?;
        Some(self.select(test, first, second))
    }

    fn select(&self, test: Val, first: Val, second: Val) -> Val {
        self.b.select(as_bool(self.b, test), as_float(self.b, first), as_float(self.b, second))
    }

    fn binary(&mut self, level: usize) -> Option<Val> {
        let Some(symbols) = LEVELS.get(level) else { return self.unary() };
        let (b, mut left) = (self.b, self.binary(level + 1)?);
        while let Some(symbol) = symbols.iter().find(|symbol| self.take(symbol).is_some()) {
            let right = self.binary(level + 1)?;
            let (x, y) = (as_float(b, left), as_float(b, right));
            left = match *symbol {
                "||" => b.or(as_bool(b, left), as_bool(b, right)),
                "&&" => b.and(as_bool(b, left), as_bool(b, right)),
                "&" => b.to_float(b.apply(Prim::IntAnd, &[b.to_int(x), b.to_int(y)])),
                "==" => b.equal(x, y),
                "!=" => b.not_equal(x, y),
                "<=" => b.less_equal(x, y),
                ">=" => b.less_equal(y, x),
                "<" => b.less(x, y),
                ">" => b.less(y, x),
                "+" => b.add(x, y),
                "-" => b.subtract(x, y),
                "*" => b.multiply(x, y),
                _ => b.divide(x, y),
            };
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<Val> {
        let b = self.b;
        if self.take("-").is_some() {
            return Some(b.negate(as_float(b, self.unary()?)));
        } else if self.take("!").is_some() {
            return Some(b.not(as_bool(b, self.unary()?)));
        } else if self.take("($R)").or_else(|| self.take("(R)")).is_some() {
            return Some(as_float(b, self.unary()?));
        } else if self.take("(int)").is_some() {
            return Some(b.apply(Prim::Trunc, &[as_float(b, self.unary()?)]));
        } else if self.take("(").is_some() {
            return self.expression().filter(|_| self.take(")").is_some());
        } else if self.take("F(").is_some() {
            let name = self.word()?;
            self.take(")")?;
            return self.call_helper(name);
        }
        match self.word()? {
            "NAN" => Some(Val::float(f64::NAN)),
            "INFINITY" => Some(Val::float(f64::INFINITY)),
            word if word.starts_with(|c: char| c.is_ascii_digit()) => {
                word.parse().ok().map(Val::float)
            }
            word if word.ends_with("_$R") => self.call_helper(word.strip_suffix("_$R")?),
            word => match self.names.iter().rfind(|known| known.0 == word) {
                Some(known) => Some(known.1),
                None => self.call(word),
            },
        }
    }

    fn arguments(&mut self) -> Option<Vec<Val>> {
        self.take("(")?;
        let mut arguments = vec![as_float(self.b, self.expression()?)];
        while self.take(",").is_some() {
            arguments.push(as_float(self.b, self.expression()?));
        }
        self.take(")").map(|()| arguments)
    }

    fn call(&mut self, name: &str) -> Option<Val> {
        match (name, &self.arguments()?[..]) {
            ("isinf", &[x]) => Some(self.b.equal(self.b.abs(x), Val::float(f64::INFINITY))),
            ("isfinite", &[x]) => Some(self.b.is_finite(x)),
            (_, arguments) => {
                let prim = Prim::named(name).filter(|prim| prim.arity() == arguments.len())?;
                Some(self.b.apply(prim, arguments))
            }
        }
    }

    fn call_helper(&mut self, name: &str) -> Option<Val> {
        let mut helper = Reader { b: self.b, text: helper_source(name)?, names: Vec::new() };
        for (k, argument) in self.arguments()?.into_iter().enumerate() {
            helper.take(if k == 0 { "(" } else { "," })?;
            helper.word().filter(|kind| ["R", "int"].contains(kind))?;
            let parameter = helper.word()?;
            helper.names.push((parameter, argument));
        }
        helper.take(")")?;
        helper.take("{")?;
        helper.statements()
    }

    /// Returns what the rest of a helper function returns. Both sides of a test are computed.
    fn statements(&mut self) -> Option<Val> {
        match self.word()? {
            "return" => self.expression().filter(|_| self.take(";").is_some()),
            "if" => {
                let test = self.unary()?;
                self.word().filter(|word| *word == "return")?;
                let early = self.expression()?;
                self.take(";")?;
                let late = self.statements()?;
                Some(self.select(test, early, late))
            }
            "R" | "int" => {
                let name = self.word()?;
                self.take("=")?;
                let value = as_float(self.b, self.expression()?);
                self.take(";")?;
                self.names.push((name, value));
                self.statements()
            }
            _ => None,
        }
    }
}
