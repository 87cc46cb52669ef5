//! Type inference, with speculation on real or complex.
//!
//! In Scilab, real or complex follows the values. A node such as `sqrt(x)` is speculated to be real,
//! and its kernel raises a flag on an element that proves otherwise. A slice of a complex matrix is
//! taken to be complex, and is looked at only when the answer matters.
//!
//! A flag proves nothing unless the kernel saw every element. So whatever reads only part of a node
//! must first resolve the speculations below it.

use super::expr::Expr;
use crate::elem::Elem;
use crate::ops::{Few, Op, Sign, TurnsComplex, Yields};

/// This is what a kernel has found out about a node that could be real or complex.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Speculation {
    Open,
    Real,
    Complex,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type {
    pub elem: Elem,
    pub sign: Sign,
    pub speculation: Speculation,
    /// The values rest on an open speculation that something is real.
    pub is_speculative: bool,
    pub may_turn_complex: bool,
    pub may_turn_real: bool,
}

impl Type {
    pub fn certain(elem: Elem) -> Self {
        Self {
            elem,
            sign: if elem.is_unsigned() { Sign::PlusSigned } else { Sign::Any },
            speculation: Speculation::Open,
            is_speculative: false,
            may_turn_complex: false,
            may_turn_real: false,
        }
    }

    /// Infers an expression's type from the types of its inputs, in their order.
    pub fn infer<N>(expr: &Expr<N>, inputs: &[Self], speculation: Speculation) -> Self {
        let mut own = match expr {
            Expr::Const(value, elem) => {
                let negative = value.parts().0.is_sign_negative();
                let sign = if negative { Sign::Any } else { Sign::PlusSigned };
                Self { sign, ..Self::certain(*elem) }
            }
            Expr::Iota => Self::certain(Elem::U32),
            Expr::Map(op, _) => return Self::of_map(op, inputs.iter().copied(), speculation),
            Expr::Cast(_, elem) if elem.is_float() => {
                Self { elem: elem.complex_like(inputs[0].elem), ..inputs[0] }
            }
            Expr::Cast(_, elem) | Expr::Custom(_, elem) => Self::certain(*elem),
            Expr::Demote(_) => match speculation {
                Speculation::Real => Self::certain(inputs[0].elem.real()),
                _ => Self { may_turn_real: speculation == Speculation::Open, ..inputs[0] },
            },
            Expr::Fold(fold) if fold.yields_position => Self::certain(Elem::U32),
            Expr::View(..) | Expr::Fold(_) | Expr::Masked(_) => inputs[0],
            Expr::Pieces(..) => Self::joined(inputs),
            Expr::Formula(..) => Self::certain(Self::joined(inputs).elem),
            Expr::Transform(_) => Self { may_turn_real: true, ..Self::certain(inputs[0].elem) },
        };
        own.speculation = speculation;
        own.is_speculative |= inputs.iter().any(|input| input.is_speculative);
        if !own.elem.is_float() || own.elem.is_complex() {
            own.sign = Self::certain(own.elem).sign;
        }
        own
    }

    /// Returns the type of a value that is complex if any of its parts is.
    fn joined(parts: &[Self]) -> Self {
        let (mut joined, mut stays_complex) = (Self::certain(Elem::Bool), false);
        for part in parts {
            joined.elem = joined.elem.promote(part.elem);
            joined.sign = joined.sign.min(part.sign);
            joined.may_turn_complex |= part.may_turn_complex;
            stays_complex |= part.elem.is_complex() && !part.may_turn_real;
        }
        joined.may_turn_complex &= !stays_complex;
        joined.may_turn_real = joined.elem.is_complex() && !stays_complex;
        joined
    }

    /// Does as `infer` for a map. Nearly every node is one, so this makes a single pass.
    #[inline]
    pub fn of_map(
        op: &Op,
        inputs: impl Iterator<Item = Self> + Clone,
        speculation: Speculation,
    ) -> Self {
        let is_complex = speculation == Speculation::Complex;
        let follows_inputs = op.yields == Yields::Common && !is_complex;
        let (mut signs, mut elems, mut is_speculative) = (Few::new(), Few::new(), false);
        let (mut may_turn_complex, mut has_complex, mut stays_complex) = (false, false, false);
        for input in inputs.clone() {
            signs.push(if input.may_turn_complex && !follows_inputs {
                Sign::Any
            } else {
                input.sign
            });
            elems.push(input.elem);
            is_speculative |= input.is_speculative;
            may_turn_complex |= input.may_turn_complex;
            has_complex |= input.elem.is_complex();
            stays_complex |= input.elem.is_complex() && !input.may_turn_real;
        }
        let elem = op
            .form(&elems, is_complex)
            .expect("operand types are checked when a node is built")
            .result;
        let (is_open, may_follow) =
            (speculation.needs_check(op, inputs), follows_inputs && !stays_complex);
        Self {
            elem,
            sign: if elem.is_float() && !elem.is_complex() {
                (op.sign)(&signs)
            } else {
                Self::certain(elem).sign
            },
            speculation,
            is_speculative: is_speculative || is_open,
            may_turn_complex: is_open || (may_follow && may_turn_complex),
            may_turn_real: may_follow && has_complex,
        }
    }
}

impl Speculation {
    /// Tells whether a kernel must watch for operands that make the operation's result complex.
    pub fn needs_check(self, op: &Op, mut inputs: impl Iterator<Item = Type> + Clone) -> bool {
        match op.turns_complex {
            TurnsComplex::Never => false,
            _ if self != Self::Open || inputs.clone().any(|input| input.elem.is_complex()) => false,
            TurnsComplex::BelowZero(_) => {
                inputs.next().is_some_and(|first| first.sign == Sign::Any)
            }
            TurnsComplex::Where(_) => true,
        }
    }
}
