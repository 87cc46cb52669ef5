//! What is known of a node before it is computed, and how doubts about it are settled.
//!
//! In Scilab, real or complex follows the values. A node such as `sqrt(x)` is guessed real, and
//! its kernel raises a flag on an element that proves it wrong. A slice of a complex matrix is
//! guessed complex, and looked at only when the answer matters.
//!
//! A flag proves nothing unless the kernel saw every element. So whatever reads only part of a
//! node calls `settle_guesses` on it first.

use super::Layout;
use super::node::{Array, Edges, Expr, walk};
use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::ops::operators::HAS_IMAGINARY_PART;
use crate::ops::reductions::{ALL, ANY};
use crate::ops::{Few, Form, Op, Sign, TurnsComplex, Yields};
use crate::shape::Shape;
use std::cell::Cell;

/// Elements looked at for an imaginary part before all of them are.
const SAMPLE_LEN: usize = 1024;
/// After looking at so many parts of one matrix, a look at all of it may spare the rest.
const LOOKS_BEFORE_SURVEY: u32 = 6;

#[derive(Default)]
struct Imaginary {
    looks: Cell<u32>,
    is_everywhere: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guess {
    Open,
    Real,
    Complex,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Traits {
    pub elem: Elem,
    pub sign: Sign,
    /// Its values rest on a guess that something is real.
    pub guessed: bool,
    pub may_turn_complex: bool,
    pub may_turn_real: bool,
}

impl Traits {
    pub fn certain(elem: Elem) -> Self {
        Self {
            elem,
            sign: if elem.is_unsigned() { Sign::PlusSigned } else { Sign::Any },
            guessed: false,
            may_turn_complex: false,
            may_turn_real: false,
        }
    }

    pub fn infer(expr: &Expr, inputs: &[Array], guess: Guess) -> Self {
        let first = || inputs[0].traits.get();
        let mut traits = match expr {
            Expr::Const(value, elem) => {
                let negative = value.parts().0.is_sign_negative();
                Self {
                    sign: if negative { Sign::Any } else { Sign::PlusSigned },
                    ..Self::certain(*elem)
                }
            }
            Expr::Iota => Self::certain(Elem::U32),
            Expr::Map(op, _) => Self::of_map(op, inputs, guess),
            Expr::Cast(_, elem) if elem.is_float() => {
                Self { elem: elem.complex_like(first().elem), ..first() }
            }
            Expr::Cast(_, elem) | Expr::Launched(_, elem) => Self::certain(*elem),
            Expr::Narrow(_) if guess == Guess::Real => Self::certain(first().elem.real()),
            Expr::Narrow(_) => Self { may_turn_real: guess == Guess::Open, ..first() },
            Expr::Fold(fold) if fold.yields_position => Self::certain(Elem::U32),
            Expr::View(..) | Expr::Fold(_) | Expr::Compact { .. } => first(),
            Expr::Pieces(..) => Self::joined(inputs),
            Expr::Formula(..) => Self::certain(Self::joined(inputs).elem),
            Expr::Undecided(..) => Self { may_turn_real: true, ..Self::certain(first().elem) },
        };
        traits.guessed |= inputs.iter().any(|input| input.traits.get().guessed);
        if !traits.elem.is_float() || traits.elem.is_complex() {
            traits.sign = Self::certain(traits.elem).sign;
        }
        traits
    }

    /// Of a value that is complex if any of these is.
    fn joined(parts: &[Array]) -> Self {
        let (mut joined, mut stays_complex) = (Self::certain(Elem::Bool), false);
        for part in parts.iter().map(|part| part.traits.get()) {
            joined.elem = joined.elem.promote(part.elem);
            joined.sign = joined.sign.min(part.sign);
            joined.may_turn_complex |= part.may_turn_complex;
            stays_complex |= part.elem.is_complex() && !part.may_turn_real;
        }
        joined.may_turn_complex &= !stays_complex;
        joined.may_turn_real = joined.elem.is_complex() && !stays_complex;
        joined
    }

    fn of_map(op: &Op, inputs: &[Array], guess: Guess) -> Self {
        let follows_inputs = op.yields == Yields::Common && guess != Guess::Complex;
        let sign = |input: &Array| {
            let input = input.traits.get();
            if input.may_turn_complex && !follows_inputs { Sign::Any } else { input.sign }
        };
        let signs: Few<_> = inputs.iter().map(sign).collect();
        let elem = form(op, inputs, guess).result;
        let open = open_condition(op, inputs, guess).is_some();
        let joined = if follows_inputs { Self::joined(inputs) } else { Self::certain(elem) };
        Self {
            elem,
            sign: (op.sign)(&signs),
            guessed: open,
            may_turn_complex: open || joined.may_turn_complex,
            may_turn_real: joined.may_turn_real,
        }
    }
}

pub(super) fn form(op: &Op, inputs: &[Array], guess: Guess) -> Form {
    let elems: Few<_> = inputs.iter().map(Array::elem).collect();
    op.form(&elems, guess == Guess::Complex)
        .expect("operand types are checked when a node is built")
}

/// The condition that a kernel must watch for, while this node is only guessed to be real.
pub(super) fn open_condition(op: &Op, inputs: &[Array], guess: Guess) -> Option<&'static str> {
    match op.turns_complex {
        TurnsComplex::Never => None,
        _ if guess != Guess::Open || inputs.iter().any(|input| input.elem().is_complex()) => None,
        TurnsComplex::BelowZero(_) if inputs[0].traits.get().sign != Sign::Any => None,
        TurnsComplex::BelowZero(condition) | TurnsComplex::Where(condition) => Some(condition),
    }
}

impl Array {
    /// The element type for certain, at the price of a kernel if it was a guess.
    pub fn settled_elem(&self) -> Result<Elem> {
        self.settle_narrowing()?;
        if self.traits.get().may_turn_complex {
            self.buffer()?;
        }
        Ok(self.elem())
    }

    pub fn stays_complex(&self) -> bool {
        self.elem().is_complex() && !self.traits.get().may_turn_real
    }

    pub fn may_turn_complex(&self) -> bool {
        self.traits.get().may_turn_complex
    }

    pub(super) fn settle_guesses(&self) -> Result<()> {
        if self.traits.get().guessed {
            self.buffer()?;
        }
        Ok(())
    }

    /// Looks at the imaginary parts on which its being complex depends.
    pub(super) fn settle_narrowing(&self) -> Result<()> {
        if !self.traits.get().may_turn_real {
            return Ok(());
        }
        for node in walk(std::slice::from_ref(self), Edges::Doubtful) {
            node.resolve()?;
            let source = match node.expr().as_deref() {
                Some(Expr::Narrow(source)) if node.guess.get() == Guess::Open => source.clone(),
                _ => continue,
            };
            node.decide(if source.has_imaginary_part()? { Guess::Complex } else { Guess::Real });
            if !self.traits.get().may_turn_real {
                break;
            }
        }
        Ok(())
    }

    /// Whether it is part of a matrix of which every element is known to have an imaginary part.
    pub(super) fn is_surely_imaginary(&self) -> bool {
        self.stored_whole().is_some_and(|whole| whole.memo::<Imaginary>().is_everywhere.get())
    }

    fn stored_whole(&self) -> Option<Self> {
        match &*self.expr()? {
            Expr::View(whole, _) if !whole.is_pending() => Some(whole.clone()),
            _ => None,
        }
    }

    fn has_imaginary_part(&self) -> Result<bool> {
        let any = |values: &Self| -> Result<bool> {
            let imaginary = Self::map(&HAS_IMAGINARY_PART, &[values])?;
            Ok(imaginary.fold_all(&ANY).scalar()? == Scalar::ONE)
        };
        if !self.settled_elem()?.is_complex() {
            return Ok(false);
        }
        if let Some(whole) = self.stored_whole() {
            let known = whole.memo::<Imaginary>();
            known.looks.update(|looks| looks.saturating_add(1));
            if known.looks.get() == LOOKS_BEFORE_SURVEY {
                let everywhere = Self::map(&HAS_IMAGINARY_PART, &[&whole])?.fold_all(&ALL);
                known.is_everywhere.set(everywhere.scalar()? == Scalar::ONE);
            }
        }
        if self.len() > 64 * SAMPLE_LEN {
            let spread = Layout::strided(0, [(SAMPLE_LEN, (self.len() / SAMPLE_LEN) as i64)]);
            if any(&self.view(Shape::column(SAMPLE_LEN)?, spread)?)? {
                return Ok(true);
            }
        }
        any(self)
    }

    pub(super) fn decide(&self, guess: Guess) {
        self.guess.set(guess);
        // A passed check also spares the next function of the same operand its own.
        if guess == Guess::Real
            && let Some(Expr::Map(op, inputs)) = self.expr().as_deref()
            && let (TurnsComplex::BelowZero(_), [operand]) = (op.turns_complex, &inputs[..])
        {
            operand
                .traits
                .update(|traits| Traits { sign: traits.sign.max(Sign::NotBelowZero), ..traits });
        }
        self.refresh_traits();
    }

    /// Infers its traits again, and those of the nodes that read it.
    pub(super) fn refresh_traits(&self) {
        let old = self.traits.get();
        let new = match self.expr() {
            Some(expr) => Traits::infer(&expr, &expr.inputs(), self.guess.get()),
            None => Traits { sign: old.sign, ..Traits::certain(old.elem) },
        };
        if new != old {
            self.traits.set(new);
            self.users().iter().for_each(Self::refresh_traits);
        }
    }
}
