//! `gpuRand`. A number is a function of a key and of its position in that key's stream, so
//! it is pending like any other element, and the same however it is computed.

use super::call::gpu;
use super::memory::requested_shape;
use super::{Call, Function, MANY, Outputs};
use crate::array::elementwise::binary;
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::fallback::Fallback;
use crate::ops::operators::ADD;
use crate::ops::{Op, Sign, Yields};
use crate::run::Array;
use crate::runtime::Device;
use crate::shape::Shape;
use parking_lot::Mutex;
use std::rc::Rc;

/// Every whole double below this is exact.
const SEED_LIMIT: f64 = (1u64 << 53) as f64;

pub(super) const fn sampler(
    elem: Elem,
    integer: &'static str,
    sign: fn(&[Sign]) -> Sign,
    cost: usize,
) -> Op {
    Op { yields: Yields::Exactly(elem), integer, sign, cost, ..Op::BINARY }
}

/// Operations on a position and a key, in double and in single precision.
pub(super) type Law = [Op; 2];

static UNIFORM: Law = [
    sampler(Elem::F64, "rnd_uniform_double($0, $1)", Sign::clear, 40),
    sampler(Elem::F32, "rnd_uniform_float($0, $1)", Sign::clear, 40),
];
static NORMAL: Law = [
    sampler(Elem::F64, "rnd_normal_double($0, $1)", Sign::unknown, 90),
    sampler(Elem::F32, "rnd_normal_float($0, $1)", Sign::unknown, 90),
];

struct Stream {
    key: u64,
    position: u64,
}

/// That of `gpuRand`, shared by all devices.
static STREAM: Mutex<Stream> = Mutex::new(Stream { key: 0, position: 0 });

impl Stream {
    fn draw(
        &mut self,
        device: &Rc<Device>,
        shape: Shape,
        law: &'static Law,
        elem: Elem,
    ) -> Result<Array> {
        if shape.len() == 0 {
            return Ok(Array::constant(device, shape, Scalar::ZERO, elem));
        }
        device.check_fits(shape.len(), elem)?;
        let offsets = Array::iota(device, shape).cast(Elem::U64);
        let whole = |value: u64| offsets.scalar_like(Scalar::Whole(value.into()));
        let positions = binary(&ADD, &offsets, &whole(self.position))?;
        self.position = self.position.wrapping_add(offsets.len() as u64);
        binary(&law[usize::from(elem.is_single())], &positions, &whole(self.key))
    }
}

pub fn rows() -> Vec<Function> {
    vec![Function::own("gpuRand", 1..=MANY, gpu_rand)]
}

pub(super) fn law(name: &str) -> Option<&'static Law> {
    match name {
        "uniform" | "u" => Some(&UNIFORM),
        "normal" | "n" => Some(&NORMAL),
        _ => None,
    }
}

fn gpu_rand(call: &mut Call) -> Result<Outputs> {
    if call.text(0) == Some("seed") {
        return seed(call);
    }
    let (mut chosen, mut elem, mut count) = (&UNIFORM, Elem::F64, call.args.len());
    while let Some(option) = call.text(count - 1).filter(|_| count > 1) {
        count -= 1;
        match (option, law(option)) {
            ("single", _) => elem = Elem::F32,
            ("double", _) => elem = Elem::F64,
            (_, Some(law)) => chosen = law,
            _ => {
                let options = r#""uniform", "normal", "single" or "double""#;
                return Err(Error::wrong_value(count, options));
            }
        }
    }
    let shape = requested_shape(call, count)?;
    gpu(STREAM.lock().draw(&call.device()?, shape, chosen, elem)?)
}

fn seed(call: &Call) -> Result<Outputs> {
    if call.args.len() != 2 {
        return Err(Error::InputCount("2".into()));
    }
    let key = match call.number(1) {
        Ok(seed) if seed.fract() == 0.0 && (0.0..SEED_LIMIT).contains(&seed) => seed as u64,
        Ok(_) | Err(Error::Declined(Fallback::Host(_))) => {
            return Err(Error::wrong_value(1, "A whole number from 0 to 2^53 - 1"));
        }
        Err(other) => return Err(other),
    };
    *STREAM.lock() = Stream { key, position: 0 };
    Ok(Outputs::new())
}
