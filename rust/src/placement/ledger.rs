//! Each site, which is a call's place in the program, has a ledger of what placing its results has been worth.
//!
//! Every placed matrix has an origin: the site at which it, or the matrix that it was computed from, went
//! to the device. The time that later calls on it save is credited to that site, and its downloads are
//! debited. So a matrix that is stepped many times earns its upload, and one that keeps coming back to the
//! host stops being sent.

use super::prices::Prices;
use super::work::Work;
use crate::cache::Cache;
use std::cell::Cell;
use std::rc::Rc;

const CACHED_SITES: usize = 4096;
/// Regular operands go to the device for this many times the cost of sending them. A single light
/// operation does not save that much.
const FIRST_MARGIN: f64 = 6.0;
/// A site that has lost time is tried again once it has passed up this many times the loss.
const BACK_OFF: f64 = 16.0;
/// A balance stops at this time and a few transfers, so that an old profit cannot hide a new loss for long.
const LEAST_CAP: f64 = 1e6;

#[derive(Default)]
struct Ledger {
    balance: Cell<f64>,
    /// The site has passed up so much by staying on the host.
    forgone: Cell<f64>,
}

/// This says where a call's operands are.
#[derive(Clone, Copy, Default)]
pub struct Operands {
    /// Running on the device would take uploads of this long.
    pub upload: f64,
    /// Running on the host would take transfers of this long.
    pub download: f64,
    /// The largest operand that is on the device alone has this origin.
    pub origin: Option<u64>,
}

#[derive(Default)]
pub struct Ledgers(Cache<u64, Rc<Ledger>, CACHED_SITES>);

impl Ledgers {
    fn of(&self, site: u64) -> Rc<Ledger> {
        self.0.get_or_insert_with(site, Rc::default)
    }

    /// Returns the origin of a call's results if the call should run on the device, and records that choice.
    pub fn choose(
        &self,
        site: u64,
        work: &Work,
        operands: Operands,
        prices: &Prices,
    ) -> Option<u64> {
        let Operands { upload, download, origin } = operands;
        let gain = prices.gain(work);
        let advantage = gain + download;
        let credit = |ledger: &Ledger, balance: f64| {
            let cap = LEAST_CAP + 2.0 * FIRST_MARGIN * prices.upload(8 * work.len as usize);
            ledger.balance.set((balance + gain - upload).min(cap.max(balance)));
        };
        // Work on what is there already stays until its losses would have paid for the way back.
        if let Some(origin) = origin.filter(|_| upload == 0.0) {
            let ledger = self.of(origin);
            let stays = gain >= 0.0 || ledger.balance.get() + advantage >= 0.0;
            return stays.then(|| credit(&ledger, ledger.balance.get())).map(|()| origin);
        }
        let ledger = self.of(site);
        let (profit, loss) = (ledger.balance.get().max(0.0), (-ledger.balance.get()).max(0.0));
        let margin = if download > 0.0 { 1.0 } else { FIRST_MARGIN };
        if advantage + profit + ledger.forgone.get() <= margin * upload + BACK_OFF * loss {
            ledger.forgone.update(|forgone| forgone + advantage.max(0.0));
            return None;
        }
        ledger.forgone.set(0.0);
        credit(&ledger, profit);
        Some(site)
    }

    pub fn debit(&self, origin: u64, time: f64) {
        self.of(origin).balance.update(|balance| balance - time);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PRICES: Prices = Prices::GPU;

    fn regular(len: usize) -> Operands {
        Operands { upload: PRICES.upload(8 * len), ..Operands::default() }
    }

    fn placed(len: usize, origin: u64) -> Operands {
        Operands { upload: 0.0, download: PRICES.download(8 * len), origin: Some(origin) }
    }

    fn sum(len: usize) -> Work {
        Work::over(len as f64, 2.0)
    }

    #[test]
    fn a_matrix_goes_for_repeated_or_costly_work_only() {
        let (ledgers, len) = (Ledgers::default(), 1 << 22);
        let visits = [(); 2].map(|()| ledgers.choose(1, &sum(len), regular(len), &PRICES));
        assert_eq!(visits, [None, Some(1)]);
        assert_eq!(
            ledgers.choose(2, &Work::over(len as f64, 12.0), regular(len), &PRICES),
            Some(2)
        );
    }

    #[test]
    fn a_round_trip_that_loses_is_seldom_tried() {
        let (ledgers, len, prices) = (Ledgers::default(), 1 << 20, Prices::of_cpu(2));
        let operands = Operands { upload: prices.upload(8 * len), ..Operands::default() };
        let trial = |_: &usize| {
            let origin = ledgers.choose(1, &sum(len), operands, &prices);
            origin.inspect(|&origin| ledgers.debit(origin, prices.download(8 * len))).is_some()
        };
        assert!((1..30).contains(&(0..1000).filter(trial).count()));
    }

    #[test]
    fn small_work_leaves_the_device_unless_large_work_pays_for_it() {
        let (ledgers, large) = (Ledgers::default(), 1 << 20);
        let small_step = |_: &usize| ledgers.choose(2, &sum(10), placed(10, 1), &PRICES).is_some();
        for _ in 0..100 {
            assert_eq!(ledgers.choose(3, &sum(large), placed(large, 1), &PRICES), Some(1));
            assert_eq!((0..50).take_while(small_step).count(), 50);
        }
        assert!((0..100_000).take_while(small_step).count() < 10_000);
    }

    #[test]
    fn a_cpu_leaves_large_products_to_the_blas() {
        let operands = Operands { origin: Some(1), download: 1e6, upload: 0.0 };
        let choose =
            |prices| Ledgers::default().choose(1, &Work::product([1e3; 3]), operands, &prices);
        assert_eq!([choose(Prices::GPU), choose(Prices::of_cpu(8))], [Some(1), None]);
    }
}
