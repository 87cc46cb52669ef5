//! `rand(G)`: Scilab's own numbers, computed on the device. The macro `%gpu_rand` reads and sets
//! Scilab's generator, and these rows do the arithmetic.
//!
//! The generator is linear congruential, so its state any number of draws ahead is computed directly.
//! Normal numbers come in pairs, by Marsaglia's polar method: each attempt takes two draws, and fails
//! if that point is outside the unit disc. Scilab holds the second of a pair until it is asked for.

use super::random::{Law, law, sampler};
use super::shapes::random_model;
use super::{Call, Function, MANY, Output, Outputs};
use crate::array::arrange::precision_of;
use crate::array::concat::concatenate;
use crate::elem::{Elem, Scalar};
use crate::error::{Error, Result};
use crate::fallback::Fallback;
use crate::ops::{Op, Sign};
use crate::run::Array;
use crate::runtime::Device;
use crate::shape::Shape;
use parking_lot::Mutex;
use smallvec::smallvec;
use std::f64::consts::FRAC_PI_4;
use std::rc::Rc;

/// As in `congruential.cl`.
const MULTIPLIER: u32 = 843_314_861;
const INCREMENT: u32 = 453_816_693;
const PERIOD: u32 = 1 << 31;

/// Of a seed, and a draw's number from 0.
static UNIFORM: Law = [
    sampler(Elem::F64, "rand_uniform_double($0, $1)", Sign::clear, 40),
    sampler(Elem::F32, "rand_uniform_float($0, $1)", Sign::clear, 40),
];
/// Of a seed, and an attempt's number from 0.
static SUCCEEDS: Op = sampler(Elem::Bool, "lcg_succeeds($0, $1)", Sign::clear, 40);
/// Of a seed, and an attempt's number from 1. A pair shares its logarithm, so it is made as one complex number.
static NORMAL_PAIR: Law = [
    sampler(Elem::C64, "rand_normal_pair_double($0, $1 - 1)", Sign::unknown, 90),
    sampler(Elem::C32, "rand_normal_pair_float($0, $1 - 1)", Sign::unknown, 90),
];

#[derive(Clone, Copy, PartialEq)]
struct Seed(u32);

/// The effect of some draws on a seed: a factor, and then a term.
#[derive(Clone, Copy)]
struct Leap(u32, u32);

impl Leap {
    /// Those of 1, 2, 4 and so on draws, each with that count.
    fn doubling() -> impl Iterator<Item = (u32, Self)> {
        let twice =
            |&Self(a, c): &Self| Some(Self(a.wrapping_mul(a), a.wrapping_mul(c).wrapping_add(c)));
        (0..PERIOD.ilog2())
            .map(|bit| 1 << bit)
            .zip(std::iter::successors(Some(Self(MULTIPLIER, INCREMENT)), twice))
    }

    fn of(draws: u32) -> Self {
        Self::doubling()
            .filter(|(count, _)| draws & count != 0)
            .fold(Self(1, 0), |Self(a, c), (_, next)| {
                Self(a.wrapping_mul(next.0), Seed(c).after(next).0)
            })
    }
}

impl Seed {
    fn argument(call: &Call, k: usize) -> Result<Self> {
        Ok(Self(call.number(k)? as i64 as u32 % PERIOD))
    }

    fn after(self, leap: Leap) -> Self {
        Self(self.0.wrapping_mul(leap.0).wrapping_add(leap.1) % PERIOD)
    }

    /// How many draws lead to the other. A leap of 2^k draws flips bit k and keeps the lower ones.
    fn draws_to(mut self, other: Self) -> u32 {
        let mut draws = 0;
        for (count, leap) in Leap::doubling() {
            if (self.0 ^ other.0) & count != 0 {
                (self, draws) = (self.after(leap), draws + count);
            }
        }
        draws
    }

    /// From -1 to 1.
    fn coordinate(self) -> f64 {
        2.0 * f64::from(self.0) / f64::from(PERIOD) - 1.0
    }

    fn on(self, device: &Rc<Device>) -> Array {
        Array::constant(device, Shape::scalar(), Scalar::Whole(self.0.into()), Elem::U32)
    }
}

/// Where `rand(G)` last found a held number's pair, and where it last left the generator.
struct Trail {
    pair: Option<Seed>,
    left: Seed,
}

static TRAIL: Mutex<Trail> = Mutex::new(Trail { pair: None, left: Seed(0) });

pub fn rows() -> Vec<Function> {
    vec![
        Function::replaces("rand", 1..=MANY, |call| {
            let last = call.args.len() - 1;
            random_model(call, last + usize::from(call.text(last).and_then(law).is_none()))?;
            Err(Error::Declined(Fallback::InMacro))
        }),
        Function::own("%gpu_uniform", 2..=2, uniform).outputs(3),
        Function::own("%gpu_normal", 2..=3, normal).outputs(3),
        Function::own("%gpu_held_pair", 2..=2, held_pair).outputs(2),
    ]
}

/// Takes a model and the seed. Gives the numbers, the seed before the last of them, and whether to
/// look for a held number.
fn uniform(call: &mut Call) -> Result<Outputs> {
    let (model, seed) = (call.array(0)?, Seed::argument(call, 1)?);
    let (device, len) = (model.device(), model.len() as u32);
    let law = &UNIFORM[usize::from(precision_of(&model).is_single())];
    let numbers =
        Array::map(law, &[&seed.on(device), &Array::iota(device, model.shape().clone())])?;

    // Looking at a held number costs all the draws since its pair. So a loop looks again only when
    // the program has drawn a fair share of that itself, or has most likely set a new seed.
    let mut trail = TRAIL.lock();
    let left = trail.left;
    trail.pair.take_if(|pair| left.draws_to(seed) > pair.draws_to(left).min(PERIOD / 64) / 8);
    trail.left = seed.after(Leap::of(len));
    let before_last = seed.after(Leap::of(len.wrapping_sub(1)));
    Ok(smallvec![
        Output::Gpu(numbers),
        Output::count(before_last.0),
        Output::boolean(trail.pair.is_none())
    ])
}

/// Takes the seed and the number that Scilab held. Gives the seed before that number's pair, and the
/// count of the draws since the pair.
fn held_pair(call: &mut Call) -> Result<Outputs> {
    let (mut second, held) = (Seed::argument(call, 0)?, call.number(1)?);
    let back = Leap::of(PERIOD - 1);
    for since in 0..PERIOD {
        let first = second.after(back);
        let (x, y) = (first.coordinate(), second.coordinate());
        let square = x * x + y * y;
        if square <= 1.0
            && (y * (-2.0 * square.ln() / square).sqrt() - held).abs() <= 1e-14 * held.abs()
        {
            let pair = first.after(back);
            TRAIL.lock().pair = Some(pair);
            return Ok(smallvec![Output::count(pair.0), Output::count(since)]);
        }
        second = first;
    }
    Err(Error::Internal("this Scilab has another generator".into()))
}

/// Takes a model, the seed, and the number that Scilab held, if any. Gives the numbers, the seed
/// before their last pair, and how many of that pair they include.
fn normal(call: &mut Call) -> Result<Outputs> {
    let (model, seed) = (call.array(0)?, Seed::argument(call, 1)?);
    let (device, elem) = (model.device(), precision_of(&model));
    TRAIL.lock().pair = None;
    let mut parts = Vec::new();
    if call.args.len() > 2 {
        parts.push(Array::constant(device, Shape::scalar(), Scalar::real(call.number(2)?), elem));
    }
    let fresh = model.len().saturating_sub(parts.len());
    let (mut last_pair, mut taken) = (seed, 0);
    if fresh > 0 {
        let pairs = Shape::new(&[2, fresh.div_ceil(2)])?;
        let attempts = successes(device, seed, pairs.columns())?;
        let last = attempts.run_from(pairs.columns() - 1, Shape::scalar())?.scalar()?.parts().0;
        (last_pair, taken) = (seed.after(Leap::of(2 * (last as u32 - 1))), 2 - fresh % 2);
        let law = &NORMAL_PAIR[usize::from(elem.is_single())];
        let buffer = Array::map(law, &[&seed.on(device), &attempts])?.buffer()?;
        let numbers = Array::from_buffer(device, pairs, elem, buffer);
        parts.push(numbers.run_from(0, Shape::column(fresh)?)?);
    }
    let numbers = concatenate(&parts, 0)?.reshape(model.shape().clone());
    Ok(smallvec![Output::Gpu(numbers), Output::count(last_pair.0), Output::count(taken)])
}

/// The numbers, from 1, of the first attempts that succeed, as a row.
fn successes(device: &Rc<Device>, seed: Seed, wanted: usize) -> Result<Array> {
    // That is over six standard deviations.
    let margin = 4 * wanted.isqrt() + 16;
    let mut attempts = (wanted as f64 / FRAC_PI_4) as usize;
    loop {
        attempts += margin;
        let numbers = Array::iota(device, Shape::column(attempts)?);
        let found = Array::map(&SUCCEEDS, &[&seed.on(device), &numbers])?.positions()?;
        if found.len() >= wanted {
            return found.run_from(0, Shape::row(wanted)?);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_leap_is_as_many_draws() {
        let start = Seed(12345);
        let mut seed = start;
        for draws in 0..1000 {
            assert!(start.after(Leap::of(draws)) == seed);
            assert_eq!(start.draws_to(seed), draws);
            assert!(seed.after(Leap::of(PERIOD - draws)) == start);
            seed = seed.after(Leap(MULTIPLIER, INCREMENT));
        }
    }
}
