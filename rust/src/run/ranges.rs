//! Tells whether a computed index is within range, without a kernel where its bounds allow.
//!
//! Where a loop keeps making indices from the same materialised arrays, those are measured once.

use super::array::Array;
use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::ir::{Bounds, Walk};
use crate::ops::functions::ISNAN;
use crate::ops::operators::SELECT;
use crate::ops::reductions::{GREATEST, LEAST};
use std::cell::Cell;
use std::slice::from_ref;

/// Measuring an array costs what checking an index does. A loop's round may well check a few indices
/// that come from its own new values.
const CHECKS_BEFORE_MEASURING: u32 = 6;

/// So many indices were checked for want of an array's bounds.
#[derive(Default)]
struct Checks(Cell<u32>);

impl Array {
    /// Tells whether the values, once truncated, are surely numbers from 1 up to `extent`.
    pub fn lies_within(&self, extent: usize) -> Result<bool> {
        let is_within = || self.bounds().lie_within(extent);
        Ok(is_within() || (self.measure_sources()? && is_within()))
    }

    /// Returns the least and the greatest real value, with `nan` for each NaN. This waits for the device.
    pub fn extremes(&self, nan: Scalar) -> Result<[f64; 2]> {
        let values =
            Self::map(&SELECT, &[&Self::map(&ISNAN, &[self])?, &self.scalar_like(nan), self])?;
        let [least, greatest] = [&LEAST, &GREATEST].map(|reduction| values.fold_all(reduction));
        Ok([least.scalar_beside(from_ref(&greatest))?, greatest.scalar()?].map(|end| end.parts().0))
    }

    /// Returns whether the array's bounds are worth working out again.
    fn measure_sources(&self) -> Result<bool> {
        let (pending, mut sources): (Vec<_>, Vec<_>) =
            Walk::below(self).into_iter().partition(Self::is_pending);
        sources.retain(|source| source.bounds().may_be_nan);
        let count_check = |source: &Self| {
            let checks = source.memo::<Checks>();
            checks.0.update(|checks| checks.saturating_add(1));
            if source.elem() == Elem::F64 { checks.0.get() } else { 0 }
        };
        if sources
            .iter()
            .map(count_check)
            .min()
            .is_some_and(|checks| checks != CHECKS_BEFORE_MEASURING)
        {
            return Ok(false);
        }
        for source in sources {
            let bounds = Bounds::around(&source.extremes(Scalar::real(f64::INFINITY))?);
            source.facts().bounds.set(Some(bounds));
        }
        pending
            .iter()
            .filter(|node| node.is_pending() && node.elem() == Elem::F64)
            .for_each(|node| node.facts().bounds.set(None));
        Ok(true)
    }
}
