//! Checks that the manual's page on what runs where is what the table says.

use super::{Function, Role, TABLE, topics};

const INTRODUCTION: &str = "\
<!-- Written by `make generate` from the table in rust/src/functions. -->
# What runs where

Every Scilab function takes GPU matrices. Those in the tables below run on the device, as do
extraction, insertion and deletion with any kind of index. Any other function gets regular copies
of its GPU arguments, runs on the host and returns regular values. So do the forms listed here as
running on the host, and some rare ones, such as those with empty matrices.

A solver such as `ode`, `optim` or `cvode` runs on the host. The function that it calls may compute on
the device and return a GPU matrix.

On the device, a sparse matrix has only `sparse`, `full`, `spget`, `sum`, `diag`, products, sums and
differences with another, transposes, negation and scaling by a real number.

`gpuStats().host_calls` counts the calls that ran on the host, and
[`gpuProfile`](reference.md#gpuprofile) names them. The toolbox's own functions are in the
[reference](reference.md).
";

/// The sections of the functions that are grouped by role, whatever their topic.
const BY_ROLE: [(Role, &str, &str); 2] = [
    (
        Role::Query,
        "Sizes, types and arrangement",
        "These copy nothing to the host, and GPU matrices inside a container stay on the device.",
    ),
    (
        Role::Transparent,
        "Containers and variables",
        "These store, show or pass on a GPU matrix, which stays on the device.",
    ),
];

fn computes(function: &Function) -> bool {
    matches!(function.role, Role::Replaces | Role::UnaryOperator | Role::BinaryOperator)
        && !function.name.starts_with('%')
}

fn names<'a>(functions: impl Iterator<Item = &'a Function>) -> String {
    functions.map(|function| format!("`{}`", function.name)).collect::<Vec<_>>().join(", ")
}

fn topic_section(heading: &str, mut functions: Vec<Function>) -> String {
    functions.retain(computes);
    if functions.is_empty() {
        return String::new();
    }
    let mut text =
        format!("\n## {heading}\n\n| Function | Cases that run on the host |\n|---|---|\n");
    functions.sort_by_key(|function| function.note);
    for alike in functions.chunk_by(|a, b| a.note == b.note) {
        text += &format!(
            "| {} | {} |\n",
            names(alike.iter()).replace('|', "\\|"),
            if alike[0].note.is_empty() { "none" } else { alike[0].note }
        );
    }
    text
}

#[test]
fn the_table_of_functions_has_not_drifted() {
    let mut page = INTRODUCTION.to_owned();
    page.extend(topics().into_iter().map(|(heading, rows)| topic_section(heading, rows)));
    for (role, heading, meaning) in BY_ROLE {
        let functions = TABLE.iter().filter(|row| row.role == role && !row.name.starts_with('%'));
        page += &format!("\n## {heading}\n\n{meaning}\n\n{}\n", names(functions));
    }
    crate::generated::check("docs/functions.md", &page);
}
