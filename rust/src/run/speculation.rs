//! Finds out whether an array is real or complex, where the type so far is a speculation.

use super::array::Array;
use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::ir::{Edges, Expr, Layout, Speculation, Walk};
use crate::ops::operators::HAS_IMAGINARY_PART;
use crate::ops::reductions::{ALL, ANY};
use crate::rewrite::simplify::materialised_base;
use crate::shape::Shape;
use std::cell::Cell;

/// So many elements are looked at for an imaginary part before all of them are.
const SAMPLE_LEN: usize = 1024;
/// After a look at so many parts of one matrix, a look at all of it may spare the rest.
const LOOKS_AT_PARTS: u32 = 6;

#[derive(Default)]
struct Looks(Cell<u32>);

impl Array {
    /// Returns the element type for certain, at the price of a kernel if it was a speculation.
    pub fn resolved_elem(&self) -> Result<Elem> {
        self.resolve_demotion()?;
        if self.may_turn_complex() {
            self.buffer()?;
        }
        Ok(self.elem())
    }

    pub fn stays_complex(&self) -> bool {
        self.elem().is_complex() && !self.ty().may_turn_real
    }

    pub fn may_turn_complex(&self) -> bool {
        self.ty().may_turn_complex
    }

    /// Materialises the array if its values rest on a speculation that something is real.
    pub(super) fn resolve_speculations(&self) -> Result<()> {
        if self.ty().is_speculative {
            self.buffer()?;
        }
        Ok(())
    }

    /// Looks at the imaginary parts on which the array's being complex depends.
    pub(super) fn resolve_demotion(&self) -> Result<()> {
        if !self.ty().may_turn_real {
            return Ok(());
        }
        for node in Walk::new(std::slice::from_ref(self), Edges::Demotable) {
            node.run_transform()?;
            let source = match node.expr().as_deref() {
                Some(Expr::Demote(source)) if node.ty().speculation == Speculation::Open => {
                    source.clone()
                }
                _ => continue,
            };
            let is_complex = source.has_imaginary_part()?;
            node.resolve_speculation(if is_complex {
                Speculation::Complex
            } else {
                Speculation::Real
            });
            if !self.ty().may_turn_real {
                break;
            }
        }
        Ok(())
    }

    fn has_imaginary_part(&self) -> Result<bool> {
        let holds = |reduction, values: &Self| -> Result<bool> {
            let imaginary = Self::map(&HAS_IMAGINARY_PART, &[values])?;
            Ok(imaginary.fold_all(reduction).scalar()? == Scalar::ONE)
        };
        if !self.resolved_elem()?.is_complex() {
            return Ok(false);
        }
        if let Some(base) = materialised_base(self) {
            let looks = base.memo::<Looks>();
            looks.0.update(|looks| looks.saturating_add(1));
            if looks.0.get() == LOOKS_AT_PARTS {
                base.facts().is_all_imaginary.set(holds(&ALL, &base)?);
            }
        }
        if self.len() > 64 * SAMPLE_LEN {
            let spread = Layout::strided(0, [(SAMPLE_LEN, (self.len() / SAMPLE_LEN) as i64)]);
            if holds(&ANY, &self.view(Shape::column(SAMPLE_LEN)?, spread)?)? {
                return Ok(true);
            }
        }
        holds(&ANY, self)
    }
}
