//! Reads a 1x1 result. The host takes the last steps of a reduction, since each would cost a
//! launch on the device, and a kernel to compile.

use super::array::Array;
use super::evaluate::{advance, take_step};
use super::storage::Place;
use crate::elem::{Elem, Scalar};
use crate::error::Result;
use crate::ir::Expr;
use crate::ops::functions::SQRT;
use crate::ops::operators::DIVIDE;
use crate::runtime::Mailbox;
use crate::schedule::tuning::PEEKED_LEN;
use crate::schedule::{Goal, Work};

/// This is an operation that the host rounds as the device does.
enum LastStep {
    Convert,
    Divide(f64),
    Root,
}

impl Array {
    /// Returns the value of a 1x1 array.
    pub fn scalar(&self) -> Result<Scalar> {
        self.scalar_beside(&[])
    }

    /// Does as `scalar`. The kernel may begin on some of `others` too.
    pub fn scalar_beside(&self, others: &[Self]) -> Result<Scalar> {
        if let Some(value) = self.finish_on_host(others)? {
            return Ok(value);
        }
        let (base, offset, _) = self.within_base()?;
        if base.len() >= PEEKED_LEN
            && !self.device.info.is_cpu
            && base.work() == Work::Map(base.len())
        {
            // The host waits for this element alone, and goes on while the device computes the rest.
            while self.is_pending() {
                advance(std::slice::from_ref(self), &Goal::Peek, None)?;
            }
            let value = self.scalar()?;
            return base.buffer().map(|_| value);
        }
        let place = base.place()?;
        let (elem, size) = (self.elem(), self.elem().bytes());
        let bytes = offset * size..(offset + 1) * size;
        Ok(match place {
            Place::Device(buffer) => {
                Scalar::from_bytes(elem, &self.device.download::<u8>(&buffer, bytes)?)
            }
            Place::Host(all) => Scalar::from_bytes(elem, &all[bytes]),
        })
    }

    fn finish_on_host(&self, others: &[Self]) -> Result<Option<Scalar>> {
        if self.as_fold().is_some() {
            return self.combine_partials(others);
        }
        let Some((source, step)) = self.last_step() else { return Ok(self.as_constant()) };
        let (re, im) = source.scalar()?.parts();
        let value = match step {
            LastStep::Convert => Scalar::Float(re, im),
            LastStep::Divide(divisor) => Scalar::Float(re / divisor, im / divisor),
            LastStep::Root if re < 0.0 || self.elem().is_complex() => return Ok(None),
            LastStep::Root => Scalar::real(re.sqrt()),
        };
        Ok(value.convert(self.elem()))
    }

    fn last_step(&self) -> Option<(Self, LastStep)> {
        let (source, step) = match &*self.expr()? {
            Expr::Cast(source, elem) if elem.is_float() => (source.clone(), LastStep::Convert),
            Expr::Map(op, inputs) if **op == DIVIDE && self.elem().is_double() => {
                let divisor = inputs[1].as_constant().filter(|_| !inputs[1].elem().is_complex())?;
                (inputs[0].clone(), LastStep::Divide(divisor.parts().0))
            }
            Expr::Map(op, inputs) if **op == SQRT && self.elem() == Elem::F64 => {
                (inputs[0].clone(), LastStep::Root)
            }
            _ => return None,
        };
        Some((source, step))
    }

    fn combine_partials(&self, others: &[Self]) -> Result<Option<Scalar>> {
        self.resolve_demotion()?;
        while let Some(fold) = self.as_fold().filter(|fold| !fold.yields_position) {
            let Some(combine) = fold.reduction.on_host else { break };
            let Some(mailbox) = &self.task::<Mailbox>() else {
                drop(fold);
                take_step(self, others)?;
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
