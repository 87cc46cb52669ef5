//! `gpuProfile`.

use super::{Call, Function, Output, Outputs};
use crate::error::{Error, Result};
use crate::profile::{self, Step, Total};

pub fn rows() -> Vec<Function> {
    vec![
        Function::own("gpuProfile", 0..=1, gpu_profile),
        // Takes a function's name, the seconds that it ran on the host, and the file and line of its call.
        Function::hook("host time", 4..=4, |call| {
            let (reason, seconds) = (call.session.end_host_call(), call.number(1)?);
            let name = call.text(0).unwrap_or_default().into();
            let place = (call.text(2).unwrap_or_default().into(), call.number(3)? as usize);
            profile::because(reason.words(), || {
                profile::record("host call", name, place, 0, seconds)
            });
            Ok(Outputs::new())
        }),
    ]
}

fn gpu_profile(call: &mut Call) -> Result<Outputs> {
    match call.text(0) {
        Some("start") => {
            call.session.started_devices().try_for_each(|device| device.finish())?;
            profile::start();
        }
        Some("stop") => profile::stop(),
        Some("report") => return Output::Print(table()).only(),
        None if call.args.is_empty() => return records().only(),
        _ => return Err(Error::wrong_value(0, "\"start\", \"stop\" or \"report\"")),
    }
    Ok(Outputs::new())
}

fn gigabytes_per_second(total: &Total) -> f64 {
    total.bytes as f64 / total.seconds / 1e9
}

fn records() -> Output {
    let row = |(step, total): (Step, Total)| {
        let texts = [step.kind, &step.name, &step.reason].map(Output::text);
        let numbers =
            [total.count as f64, total.seconds, total.bytes as f64, gigabytes_per_second(&total)];
        let place = [Output::text(step.file), Output::count(step.line)];
        texts.into_iter().chain(numbers.map(Output::number)).chain(place).collect()
    };
    let names = vec!["kind", "name", "reason", "count", "seconds", "bytes", "gbps", "file", "line"];
    Output::Records(names, profile::totals().into_iter().map(row).collect())
}

fn table() -> String {
    let mut text =
        format!("{:>10} {:>7} {:>7}  {:<9}  what (why)\n", "ms", "count", "GB/s", "kind");
    for (Step { kind, name, reason, file, line }, total) in profile::totals() {
        let rate = if total.bytes > 0 {
            format!("{:.1}", gigabytes_per_second(&total))
        } else {
            "-".into()
        };
        let why = if reason.is_empty() { String::new() } else { format!(" ({reason})") };
        let file = file.rsplit('/').next().unwrap_or_default();
        let place = match (line, file) {
            (0, _) => String::new(),
            (_, "") => format!(", line {line}"),
            _ => format!(", line {line} of {file}"),
        };
        text += &format!(
            "{:10.3} {:7} {rate:>7}  {kind:<9}  {name}{place}{why}\n",
            1e3 * total.seconds,
            total.count
        );
    }
    text
}
