//! Reading a 1x1 result. The host takes the last steps of a reduction, since each would cost a
//! launch on the device, and a kernel to compile.

use super::evaluate::{Strided, take_step};
use super::node::{Array, Expr};
use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::ops::functions::SQRT;
use crate::ops::operators::DIVIDE;

/// An operation that the host rounds as the device does.
enum Step {
    Convert,
    Divide(f64),
    Root,
}

impl Array {
    /// The value of a 1x1 array.
    pub fn scalar(&self) -> Result<Scalar> {
        if let Some(value) = self.finish_on_host()? {
            return Ok(value);
        }
        let Strided { buffer, offset, .. } = self.strided()?;
        let size = self.elem().bytes();
        let bytes = self.device.download::<u8>(&buffer, offset * size..(offset + 1) * size)?;
        Ok(Scalar::from_bytes(self.elem(), &bytes))
    }

    fn finish_on_host(&self) -> Result<Option<Scalar>> {
        if self.as_fold().is_some() {
            return self.combine_partials();
        }
        let Some((source, step)) = self.last_step() else { return Ok(self.as_constant()) };
        let (re, im) = source.scalar()?.parts();
        let value = match step {
            Step::Convert => Scalar::Float(re, im),
            Step::Divide(divisor) => Scalar::Float(re / divisor, im / divisor),
            Step::Root if re < 0.0 || self.elem().is_complex() => return Ok(None),
            Step::Root => Scalar::real(re.sqrt()),
        };
        Ok(value.convert(self.elem()))
    }

    fn last_step(&self) -> Option<(Self, Step)> {
        let (source, step) = match &*self.expr()? {
            Expr::Cast(source, elem) if elem.is_float() => (source.clone(), Step::Convert),
            Expr::Map(op, inputs) if std::ptr::eq(*op, &DIVIDE) && self.elem().is_double() => {
                let divisor = inputs[1].as_constant().filter(|_| !inputs[1].elem().is_complex())?;
                (inputs[0].clone(), Step::Divide(divisor.parts().0))
            }
            Expr::Map(op, inputs) if std::ptr::eq(*op, &SQRT) && self.elem() == Elem::F64 => {
                (inputs[0].clone(), Step::Root)
            }
            _ => return None,
        };
        Some((source, step))
    }

    fn combine_partials(&self) -> Result<Option<Scalar>> {
        self.settle_narrowing()?;
        while let Some(fold) = self.as_fold().filter(|fold| !fold.yields_position) {
            let Some(combine) = fold.reduction.on_host else { break };
            let Some(mailbox) = &fold.mailbox else {
                drop(fold);
                take_step(self, &[])?;
                continue;
            };
            fn total<T: Copy + Into<f64>>(
                partials: &[T],
                step: usize,
                combine: fn(f64, f64) -> f64,
            ) -> f64 {
                let parts = partials.iter().step_by(step).map(|&part| part.into());
                parts.reduce(combine).unwrap_or(f64::NAN)
            }
            let (device, len) = (&self.device, fold.len);
            let (re, im) = match self.elem() {
                Elem::F64 => (total(&device.collect::<f64>(mailbox, len)?, 1, combine), 0.0),
                Elem::F32 => (total(&device.collect::<f32>(mailbox, len)?, 1, combine), 0.0),
                Elem::U32 => (total(&device.collect::<u32>(mailbox, len)?, 1, combine), 0.0),
                Elem::Bool => (total(&device.collect::<u8>(mailbox, len)?, 1, combine), 0.0),
                Elem::C64 => {
                    let parts = device.collect::<f64>(mailbox, 2 * len)?;
                    (total(&parts, 2, combine), total(&parts[1..], 2, combine))
                }
                _ => break,
            };
            return Ok(Scalar::Float(re, im).convert(self.elem()));
        }
        Ok(None)
    }
}
