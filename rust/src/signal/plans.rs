//! The transform plans that a device keeps.

use crate::error::Result;
use crate::runtime::vkfft::{Plan, Problem};
use crate::runtime::{Attachment, Buffer, Device};
use std::cell::RefCell;
use std::rc::Rc;

const MAX_PLANS: usize = 64;
/// The plans but the newest may keep this fraction of the memory budget.
const BUDGET_SHARE: usize = 8;

/// The most recently used comes first.
#[derive(Default)]
struct Plans(RefCell<Vec<(Problem, Rc<Plan>)>>);

impl Attachment for Plans {
    fn trim(&self) {
        self.0.take();
    }

    fn cached_bytes(&self) -> usize {
        self.0.borrow().iter().map(|(_, plan)| plan.bytes()).sum()
    }
}

impl Plans {
    fn get(&self, device: &Device, problem: Problem) -> Result<Rc<Plan>> {
        let known = self.0.borrow().iter().position(|entry| entry.0 == problem);
        if let Some(place) = known {
            let mut plans = self.0.borrow_mut();
            plans[..=place].rotate_right(1);
            return Ok(plans[0].1.clone());
        }
        // Planning may run short of memory and trim the plans, so they are not borrowed meanwhile.
        let plan = Rc::new(Plan::new(device, &problem)?);
        let (mut plans, mut bytes) = (self.0.borrow_mut(), 0);
        plans.truncate(MAX_PLANS - 1);
        plans.retain(|(_, plan)| {
            bytes += plan.bytes();
            bytes <= device.budget_bytes() / BUDGET_SHARE
        });
        plans.insert(0, (problem, plan.clone()));
        Ok(plan)
    }
}

pub fn get(device: &Device, problem: Problem) -> Result<Rc<Plan>> {
    device.attachment::<Plans>().get(device, problem)
}

/// Transforms `input` into a new buffer of `bytes`.
pub fn run(device: &Device, problem: Problem, input: &Buffer, bytes: usize) -> Result<Buffer> {
    let plan = get(device, problem)?;
    let output = device.alloc(bytes)?;
    plan.run(device, input, &output)?;
    Ok(output)
}
