//! Element-wise operations and reductions as rows of data. The code generator, the type rules,
//! the Scilab overloads and the manual's table all derive from these rows.
//!
//! In a row's OpenCL text, `$0`, `$1`, ... are the operands; `codegen::text` lists the other
//! placeholders. Helper functions come from the libraries in `codegen/`.

pub mod functions;
pub mod operators;
pub mod reductions;

use crate::elem::Elem;

const MAX_OPERANDS: usize = 6;

/// One item for each operand of an operation.
pub type Few<T> = arrayvec::ArrayVec<T, MAX_OPERANDS>;

/// What is known of a real value's sign, weakest first. NaN satisfies each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sign {
    Any,
    /// Includes -0, whose reciprocal is negative.
    NotBelowZero,
    PlusSigned,
}

impl Sign {
    pub fn unknown(_: &[Self]) -> Self {
        Self::Any
    }

    pub fn clear(_: &[Self]) -> Self {
        Self::PlusSigned
    }

    pub fn weakest(operands: &[Self]) -> Self {
        operands.iter().copied().min().unwrap_or(Self::Any)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Yields {
    /// The operands' common type.
    Common,
    Boolean,
    /// The real type of the operands' precision.
    Real,
    Complex,
    Exactly(Elem),
}

/// The real operands for which Scilab gives a complex result, as an OpenCL condition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TurnsComplex {
    Never,
    /// The condition can hold only where the first operand is negative.
    BelowZero(&'static str),
    Where(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Booleans {
    Refused,
    AsNumbers,
    /// Text for operands that are all boolean.
    Own(&'static str),
}

/// An empty text means that the device does not take such operands, and Scilab answers instead.
pub struct Op {
    /// Scilab's function or operator. A profile leaves out an operation with no name.
    pub name: &'static str,
    pub arity: usize,
    pub yields: Yields,
    pub real: &'static str,
    pub complex: &'static str,
    /// Texts for (complex, real) and (real, complex). Without them the real operand is widened,
    /// which for a product would make NaN of infinity times its zero imaginary part. Two real
    /// operands that turn complex take the second text.
    pub mixed: Option<[&'static str; 2]>,
    pub integer: &'static str,
    pub booleans: Booleans,
    /// An integer beside a float is widened, where arithmetic would truncate the float.
    pub widens_integers: bool,
    /// The first operand is a boolean condition and takes no part in the common type.
    pub conditional: bool,
    pub turns_complex: TurnsComplex,
    pub sign: fn(&[Sign]) -> Sign,
    /// In additions. Reading an element from memory costs about 16.
    pub cost: usize,
}

/// Rows are statics, so each is known by its address.
macro_rules! known_by_address {
    ($row:ty) => {
        impl PartialEq for $row {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl Eq for $row {}

        impl std::hash::Hash for $row {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self, state);
            }
        }
    };
}
known_by_address!(Op);
known_by_address!(reductions::Reduction);

/// How an operation applies to operands of given types.
pub struct Form {
    pub text: &'static str,
    /// The type that `$T` stands for.
    pub work: Elem,
    /// The types to which the operands are converted first.
    pub operands: [Elem; MAX_OPERANDS],
    pub result: Elem,
}

impl Op {
    pub const UNARY: Self = Self {
        name: "",
        arity: 1,
        yields: Yields::Common,
        real: "",
        complex: "",
        mixed: None,
        integer: "",
        booleans: Booleans::Refused,
        widens_integers: false,
        conditional: false,
        turns_complex: TurnsComplex::Never,
        sign: Sign::unknown,
        cost: 1,
    };
    pub const BINARY: Self = Self { arity: 2, ..Self::UNARY };

    /// `turned_complex` asks for the complex form even of real operands.
    pub fn form(&self, elems: &[Elem], turned_complex: bool) -> Option<Form> {
        let (condition, values) = elems.split_at(usize::from(self.conditional));
        let is_plain = !turned_complex && values.iter().all(|&elem| elem == Elem::F64);
        if is_plain && condition.is_empty() && self.yields == Yields::Common {
            let (text, work) = (self.real, Elem::F64);
            return (!text.is_empty()).then_some(Form {
                text,
                work,
                operands: [work; MAX_OPERANDS],
                result: work,
            });
        }
        let mut work =
            values.iter().copied().reduce(|a, b| if a == b { a } else { self.common(a, b) })?;
        let text = match self.booleans {
            Booleans::Own(text) if work == Elem::Bool => text,
            Booleans::Own(_) | Booleans::Refused if values.contains(&Elem::Bool) => "",
            _ if work.is_int() && values.iter().any(|elem| elem.is_complex()) => "",
            _ if work.is_int() => self.integer,
            _ if work.is_complex() || turned_complex => {
                work = work.complex();
                self.complex
            }
            _ => {
                work = if work == Elem::Bool { Elem::F64 } else { work };
                self.real
            }
        };
        let mut form = Form {
            text,
            work,
            operands: [work; MAX_OPERANDS],
            result: match self.yields {
                Yields::Common => work,
                Yields::Boolean => Elem::Bool,
                Yields::Real => work.real(),
                Yields::Complex => work.complex(),
                Yields::Exactly(elem) => elem,
            },
        };
        form.operands[..condition.len()].copy_from_slice(condition);
        if let (Some(texts), [a, b]) = (self.mixed, values)
            && work.is_complex()
            && !(a.is_complex() && b.is_complex())
        {
            form.text = texts[usize::from(!a.is_complex())];
            form.operands[usize::from(a.is_complex())] = work.real();
        }
        (!text.is_empty()).then_some(form)
    }

    fn common(&self, a: Elem, b: Elem) -> Elem {
        match (a.is_int(), b.is_int()) {
            _ if !self.widens_integers => a.promote(b),
            (true, false) if b.is_float() => b,
            (false, true) if a.is_float() => a,
            (true, true)
                if self.yields == Yields::Boolean && a.is_unsigned() != b.is_unsigned() =>
            {
                if [a, b].contains(&Elem::U64) { Elem::F64 } else { Elem::I64 }
            }
            _ => a.promote(b),
        }
    }
}
