//! Checks the metadata that a registry shows on a package's page.

use std::fs;
use std::path::Path;

use jzon::JsonValue;

use crate::Result;

/// The most keywords, and the most categories, that a registry takes.
const MOST_LABELS: usize = 5;

/// Fails if a package, as `cargo metadata` describes it, lacks something that its page needs.
pub fn check(package: &JsonValue) -> Result<()> {
    let fault = |what: &str| Err(format!("`{}` {what}", package["name"]).into());
    for labels in ["keywords", "categories"] {
        if !(1..=MOST_LABELS).contains(&package[labels].len()) {
            return fault(&format!("needs from 1 to {MOST_LABELS} {labels}"));
        }
    }
    if !package["features"].is_empty() && package["metadata"]["docs"]["rs"].is_null() {
        return fault("does not say which features its hosted documentation has");
    }
    let Some(readme) = package["readme"].as_str() else { return fault("has no README") };
    let manifest = package["manifest_path"].to_string();
    let text = fs::read_to_string(Path::new(&manifest).with_file_name(readme))?;
    let mut targets =
        ["](", "]: ", "src=\"", "href=\""].into_iter().flat_map(|start| text.split(start).skip(1));
    if targets.any(|target| !target.starts_with("https://") && !target.starts_with('#')) {
        return fault("has a relative link in its README, which a registry's page cannot follow");
    }
    Ok(())
}
