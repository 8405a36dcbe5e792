//! Results as JUnit XML.

use asctwin_compare::escape_markup;

pub struct Entry {
    pub name: String,
    pub seconds: f64,
    pub ending: Ending,
}

pub enum Ending {
    Passed,
    Skipped(String),
    Failed { kind: String, message: String, text: String },
}

fn counts<'a>(entries: impl Iterator<Item = &'a Entry> + Clone) -> String {
    let failures = entries.clone().filter(|entry| matches!(entry.ending, Ending::Failed { .. })).count();
    let skipped = entries.clone().filter(|entry| matches!(entry.ending, Ending::Skipped(_))).count();
    format!("tests=\"{}\" failures=\"{failures}\" errors=\"0\" skipped=\"{skipped}\"", entries.count())
}

fn test_case(suite: &str, Entry { name, seconds, ending }: &Entry) -> String {
    let body = match ending {
        Ending::Passed => String::new(),
        Ending::Skipped(reason) => format!("<skipped message=\"{}\"/>", escape_markup(reason)),
        Ending::Failed { kind, message, text } => {
            let [kind, message, text] = [kind, message, text].map(|it| escape_markup(it));
            format!("<failure type=\"{kind}\" message=\"{message}\">{text}</failure>")
        }
    };
    let name = escape_markup(name);
    format!("<testcase classname=\"{suite}\" name=\"{name}\" time=\"{seconds:.3}\">{body}</testcase>\n")
}

/// Each suite comes with its name.
pub fn document(suites: &[(String, Vec<Entry>)]) -> String {
    let suite = |(name, entries): &(String, Vec<Entry>)| {
        let name = escape_markup(name);
        let cases: String = entries.iter().map(|entry| test_case(&name, entry)).collect();
        format!("<testsuite name=\"{name}\" {}>\n{cases}</testsuite>\n", counts(entries.iter()))
    };
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n{}</testsuites>\n",
        counts(suites.iter().flat_map(|(_, entries)| entries)),
        String::from_iter(suites.iter().map(suite))
    )
}
