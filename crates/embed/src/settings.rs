//! Settings from an embedding program. A key that would be dropped is refused.

use anyhow::{Context, bail, ensure};
use asctwin_settings::Settings;
use serde_json::{Map, Value};

/// These are the report of a whole program, in one form or another. An embedding program is handed its reports.
const FOR_PROGRAMS: [&str; 4] = ["report_path", "sarif_path", "npuchk", "mssanitizer"];

/// What the flags of `asctwin run` or `asctwin env` ask for, but for the files of a whole program.
pub fn inherited() -> anyhow::Result<Settings> {
    Ok(Settings::inherited()?.without_outputs())
}

/// `base`, with each key that the JSON object `changes` has.
pub fn changed(base: &Settings, changes: Option<&str>) -> anyhow::Result<Settings> {
    let Some(changes) = changes else { return Ok(base.clone()) };
    let changes: Map<_, _> = serde_json::from_str(changes).context("the settings are not a JSON object")?;
    let (mut merged, mut settings) = (serde_json::to_value(base)?, base.clone());
    for (key, value) in &changes {
        ensure!(!FOR_PROGRAMS.contains(&key.as_str()), "a session takes no `{key}`: it hands its report to its caller");
        merged[key] = value.clone();
        settings = serde_json::from_value(merged.clone()).with_context(|| format!("`{key}` is not valid"))?;
    }
    if let Some(key) = unknown_key(&changes, &serde_json::to_value(&settings)?) {
        bail!("there is no setting `{key}`");
    }
    ensure!(settings.jobs != Some(0), "`jobs` must be at least 1");
    ensure!(settings.timeout.is_none_or(|seconds| seconds > 0.0), "`timeout` must be more than 0 seconds");
    Ok(settings)
}

fn unknown_key(given: &Map<String, Value>, understood: &Value) -> Option<String> {
    given.iter().find_map(|(key, value)| match understood.get(key) {
        None => Some(key.clone()),
        Some(inner) => unknown_key(value.as_object()?, inner).map(|inner| format!("{key}.{inner}")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_that_are_not_given_stay() {
        let base = Settings { poison: true, timeout: Some(1.0), ..Settings::default() };
        let settings = changed(&base, Some(r#"{"jobs": 2, "timeout": null}"#)).unwrap();
        assert_eq!(settings, Settings { poison: true, jobs: Some(2), ..Settings::default() });
    }

    #[test]
    fn each_error_names_its_key() {
        for (json, words) in [
            ("[]", "not a JSON object"),
            (r#"{"job": 2}"#, "no setting `job`"),
            (r#"{"values": {"precise": true}}"#, "no setting `values.precise`"),
            (r#"{"allow": ["race"]}"#, "`allow` is not valid"),
            (r#"{"jobs": 0}"#, "`jobs` must be"),
            (r#"{"timeout": -1}"#, "`timeout` must be"),
            (r#"{"report_path": "a.json"}"#, "takes no `report_path`"),
        ] {
            let error = changed(&Settings::default(), Some(json)).unwrap_err().to_string();
            assert!(error.contains(words), "{json}: {error}");
        }
    }
}
