//! `grand(G, ...)`: Scilab's own numbers, computed on the device. The macro `%gpu_grand` reads and sets
//! Scilab's generator. The model `G` gives only a shape, a precision and a device.

use super::floats::{decimal, expect_floats};
use super::shapes::{count_sizes, random_model};
use super::{Call, Function, MANY, Output, Outputs};
use crate::array::arrange::precision_of;
use crate::dialect::Settings;
use crate::elem::Scalar;
use crate::error::{Error, Result, require};
use crate::fallback::{Fallback, Reason};
use crate::random::{Law, Scaling, Twister};
use crate::run::Array;
use crate::shape::Shape;
use smallvec::smallvec;

/// Scilab refuses a range of more whole numbers than this.
const MOST_WHOLE_NUMBERS: f64 = 2_147_483_561.0;

pub fn rows() -> Vec<Function> {
    vec![
        Function::replaces("grand", 2..=MANY, grand).note(
            "laws other than \"def\", \"unf\", \"uin\", \"nor\" and \"exp\"; generators other than \"mt\"",
        ),
        Function::own("%gpu_twister", 4..=6, twister).outputs(2),
    ]
}

fn grand(call: &mut Call) -> Result<Outputs> {
    let count = count_sizes(call);
    let model = random_model(call, count)?;
    expect_floats(call, 0)?;
    require(Settings::current().grand_is_twister, Reason::Form)?;
    let (law, scaling) = law(call, count, 0)?;
    let (device, elem) = (model.device(), model.elem());
    match law {
        Some(_) => Err(Error::Declined(Fallback::InMacro)),
        None => {
            let value = Scalar::real(scaling.term);
            Output::Gpu(Array::constant(device, model.shape().clone(), value, elem)).only()
        }
    }
}

/// Takes the generator's state, the most words that follow the first of an exponential number, and the
/// arguments of `grand`. Gives the numbers and the new state.
fn twister(call: &mut Call) -> Result<Outputs> {
    let generator = Twister::from_numbers(&call.numbers(0)?);
    let (law, scaling) = law(call, 3, call.number(1)? as u32)?;
    let (law, generator) = law.zip(generator).ok_or(Error::fallback(Reason::Value))?;
    let model = call.array(2)?;
    let (shape, elem) = (model.shape().clone(), precision_of(&model));
    let (numbers, generator) = law.draw(scaling, generator, model.device(), shape, elem)?;
    let state = generator.numbers();
    Ok(smallvec![Output::Gpu(numbers), Output::Numbers(Shape::column(state.len())?, state)])
}

/// Reads the law that argument `k` names, and the parameters after it. A range of one whole number has no
/// law, since Scilab draws nothing for it.
fn law(call: &Call, k: usize, most_words: u32) -> Result<(Option<Law>, Scaling)> {
    let name = call.text(k).ok_or(Error::fallback(Reason::Form))?;
    let parameters: Vec<_> =
        (k + 1..call.args.len()).map(|k| decimal(call, k)).collect::<Result<_>>()?;
    let is_int32 = |x: f64| f64::from(x as i32) == x;
    // Adding a negative zero changes no number.
    let (law, factor, term) = match (name, &parameters[..]) {
        ("def", []) => (Some(Law::Uniform), 1.0, -0.0),
        ("unf", &[low, high]) => (Some(Law::Uniform), high - low, low),
        ("nor", &[mean, deviation]) => (Some(Law::Normal), deviation, mean),
        ("exp", &[mean]) => (Some(Law::Exponential(most_words)), mean, -0.0),
        ("uin", &[low, high]) => {
            let count = high - low + 1.0;
            let is_valid = (1.0..=MOST_WHOLE_NUMBERS).contains(&count);
            require(is_valid && is_int32(low) && is_int32(high), Reason::Value)?;
            ((count > 1.0).then_some(Law::Whole(count as u32)), 1.0, low)
        }
        _ => return Err(Error::fallback(Reason::Form)),
    };
    require(factor >= 0.0, Reason::Value)?;
    Ok((law, Scaling { factor, term }))
}
