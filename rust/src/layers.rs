//! Tests that the imports between the crate's modules, and between the files of the pipeline, only go one way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Each of these modules may use only those before it.
const LAYERS: &[&str] = &[
    "ops",
    "ir",
    "rewrite",
    "schedule",
    "runtime",
    "codegen",
    "run",
    "array",
    "order",
    "linalg",
    "signal",
    "random",
    "placement",
    "loops",
    "functions",
    "ffi",
];
const PIPELINE: &[&str] = &["ir", "rewrite", "schedule", "codegen", "run"];

/// Returns the source of each file in a module, under its path such as `run::memory::limits`.
fn sources(module: &str) -> BTreeMap<String, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut found, mut open) = (BTreeMap::new(), vec![root.join(module)]);
    while let Some(path) = open.pop() {
        if path.is_dir() {
            open.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let relative: PathBuf = path.strip_prefix(&root).unwrap().with_extension("");
            let name = relative.to_str().unwrap().trim_end_matches("/mod").replace('/', "::");
            let source = std::fs::read_to_string(&path).unwrap();
            found.insert(name, source.split("#[cfg(test)]\nmod tests {").next().unwrap().into());
        }
    }
    assert!(!found.is_empty(), "{module} has no files");
    found
}

/// Returns the full paths that a file's source names through `crate::` or `super::`.
fn imports(file: &str, source: &str) -> Vec<String> {
    let parent = file.rsplit_once("::").map_or(String::new(), |(parent, _)| format!("{parent}::"));
    let after = |prefix: &str, base: &str| -> Vec<String> {
        let path = |rest: &str| {
            rest.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c))
                .next()
                .map(|path| format!("{base}{path}"))
        };
        source.split(prefix).skip(1).filter_map(path).collect()
    };
    [after("crate::", ""), after("super::", &parent)].concat()
}

#[test]
fn each_layer_uses_only_earlier_ones() {
    for (rank, layer) in LAYERS.iter().enumerate() {
        for (file, source) in sources(layer) {
            for path in imports(&file, &source) {
                let module = path.split("::").next().unwrap();
                assert!(!LAYERS[rank + 1..].contains(&module), "{file} uses {path}");
            }
        }
    }
}

#[test]
fn the_files_of_the_pipeline_have_no_import_cycle() {
    let files: BTreeMap<_, _> = PIPELINE.iter().flat_map(|module| sources(module)).collect();
    let file_of = |path: String| {
        let holds = |file: &&String| format!("{path}::").starts_with(&format!("{file}::"));
        files.keys().filter(holds).max_by_key(|file| file.len()).cloned()
    };
    let mut uses: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (file, source) in files.iter().filter(|(file, _)| !file.ends_with("::tests")) {
        let children = files.keys().filter(|other| {
            other.rsplit_once("::").is_some_and(|(parent, own)| parent == file && own != "tests")
        });
        let used = imports(file, source).into_iter().filter_map(file_of).chain(children.cloned());
        uses.insert(file.clone(), used.filter(|other| other != file).collect());
    }
    assert!(
        uses["schedule::fuse"].contains("schedule::snapshot")
            && uses["run::job"].contains("codegen")
    );
    // The files that use none of the rest are taken away, until only a cycle could be left.
    while let Some(leaf) =
        uses.iter().find(|(_, used)| used.iter().all(|file| !uses.contains_key(file)))
    {
        uses.remove(&leaf.0.clone());
    }
    assert!(uses.is_empty(), "there is a cycle among {:?}", uses.keys());
}
