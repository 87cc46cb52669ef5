//! Listing, choosing, diagnosing and resetting devices.

use super::{Call, Function, Output, Outputs};
use crate::error::{Error, Result};
use crate::runtime::diagnose::{Diagnosis, Finding};
use crate::runtime::{DeviceInfo, Inventory};
use crate::shape::Shape;

type Fields = Vec<(&'static str, Output)>;

pub fn rows() -> Vec<Function> {
    vec![
        Function::own("gpuDevices", 0..=0, gpu_devices),
        Function::own("gpuDevice", 0..=1, gpu_device),
        Function::own("gpuReset", 0..=0, |call| {
            call.session.reset();
            Ok(Outputs::new())
        }),
        Function::own("%gpu_diagnose", 0..=0, diagnose),
    ]
}

fn gpu_devices(call: &mut Call) -> Result<Outputs> {
    let survey = Inventory::take()?;
    survey.warn_of_broken();
    let current = call.session.current().map(|info| info.number);
    let described = survey.devices.iter().map(|info| describe(info, current == Some(info.number)));
    records(described.collect::<Result<_>>()?).only()
}

fn gpu_device(call: &mut Call) -> Result<Outputs> {
    let device = match (call.args, call.text(0), call.number(0)) {
        ([], ..) => call.session.device()?,
        (_, Some(part), _) if !part.trim().is_empty() => {
            let part = part.to_owned();
            call.session.choose(&part)?
        }
        (.., Ok(number)) if (1.0..100.0).contains(&number) && number.fract() == 0.0 => {
            call.session.choose(&number.to_string())?
        }
        _ => return Err(Error::wrong_value(0, "A device's index or part of its name")),
    };
    Output::record(describe(&device.info, true)?).only()
}

fn describe(info: &DeviceInfo, current: bool) -> Result<Fields> {
    let row = |sizes: &[usize]| -> Result<_> {
        Ok(Output::Numbers(Shape::row(sizes.len())?, sizes.iter().map(|&n| n as f64).collect()))
    };
    Ok(vec![
        ("index", Output::count(info.number)),
        ("name", Output::text(&info.name)),
        ("platform", Output::text(&info.platform)),
        ("driver", Output::text(&info.driver)),
        ("version", Output::text(&info.version)),
        ("kind", Output::text(if info.is_cpu { "cpu" } else { "gpu" })),
        ("current", Output::boolean(current)),
        ("memory", Output::count(info.memory_bytes)),
        ("fp64", Output::boolean(info.fp64)),
        ("compute_units", Output::count(info.compute_units)),
        ("max_buffer", Output::count(info.max_buffer_bytes)),
        ("local_memory", Output::count(info.local_bytes)),
        ("max_group", Output::count(info.max_group)),
        ("max_image2d", row(&info.max_image_2d)?),
        ("max_image3d", row(&info.max_image_3d)?),
    ])
}

fn diagnose(_: &mut Call) -> Result<Outputs> {
    let Diagnosis { loader, misnamed, findings, advice, text } = Diagnosis::run();
    let ok = !misnamed && findings.iter().any(|finding| finding.failed.is_empty());
    let fields = |finding: Finding| {
        vec![
            ("index", Output::count(finding.number)),
            ("name", Output::text(finding.name)),
            ("driver", Output::text(finding.driver)),
            ("ok", Output::boolean(finding.failed.is_empty())),
            ("failed", Output::text(finding.failed)),
            ("error", Output::text(finding.error)),
            ("advice", Output::text(finding.advice)),
        ]
    };
    Output::record([
        ("ok", Output::boolean(ok)),
        ("loader", Output::boolean(loader)),
        ("devices", records(findings.into_iter().map(fields).collect())),
        ("advice", Output::Text(advice)),
        ("text", Output::Text(text)),
    ])
    .only()
}

fn records(rows: Vec<Fields>) -> Output {
    let names = rows.first().into_iter().flatten().map(|field| field.0).collect();
    let values = |row: Fields| row.into_iter().map(|field| field.1).collect();
    Output::Records(names, rows.into_iter().map(values).collect())
}
