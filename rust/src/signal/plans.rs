//! The transform plans that a device keeps.

use crate::cache::Cache;
use crate::error::Result;
use crate::runtime::vkfft::{Plan, Problem};
use crate::runtime::{Attachment, Buffer, Device};
use std::rc::Rc;

const MAX_PLANS: usize = 64;
/// The plans may keep this fraction of the memory budget, or the newest one whatever it takes.
const BUDGET_SHARE: usize = 8;

/// A plan weighs 1, and 1 more for each 64th of the plans' share of the memory that it takes.
#[derive(Default)]
struct FourierPlans(Cache<Problem, Rc<Plan>, MAX_PLANS>);

impl Attachment for FourierPlans {
    fn trim(&self) {
        self.0.clear();
    }

    fn cached_bytes(&self) -> usize {
        self.0.sum(|plan| plan.bytes())
    }
}

pub fn get(device: &Device, problem: Problem) -> Result<Rc<Plan>> {
    let plans = device.attachment::<FourierPlans>();
    if let Some(known) = plans.0.get(&problem) {
        return Ok(known);
    }
    let plan = Rc::new(Plan::new(device, &problem)?);
    let weight = 1 + plan.bytes() * BUDGET_SHARE * MAX_PLANS / device.budget_bytes();
    plans.0.insert_weighted(problem, plan.clone(), weight);
    Ok(plan)
}

/// Transforms `input` into a new buffer of `bytes`.
pub fn run(device: &Device, problem: Problem, input: &Buffer, bytes: usize) -> Result<Buffer> {
    let plan = get(device, problem)?;
    let output = device.alloc(bytes)?;
    plan.run(device, input, &output)?;
    Ok(output)
}
