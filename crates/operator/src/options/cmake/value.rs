//! Text in which parts may be missing. A variable that is not set, or whose value is not known, leaves a mark.

const UNSET: char = '\u{e000}';
const UNKNOWN: char = '\u{e001}';
const END: char = '\u{e002}';

/// CMake takes it for empty, but the project may expect a `-D` to set it.
pub fn unset(name: &str) -> String {
    format!("{UNSET}{name}{END}")
}

pub fn unknown(name: &str) -> String {
    format!("{UNKNOWN}{name}{END}")
}

/// A word that may or may not be there.
pub fn doubted(word: &str) -> String {
    unknown("") + word.trim_start_matches(&unknown(""))
}

/// The vendor's scripts, and CMake with its `_FLAGS`, hand a word such as "-mllvm -x" to a shell.
pub fn words_in(word: &str) -> Vec<String> {
    let sure = word.trim_start_matches(&unknown(""));
    let text = sure.strip_prefix("SHELL:").unwrap_or(sure).trim();
    let is_several = text.split_whitespace().skip(1).any(|part| part.starts_with('-'));
    let parts = if is_several { text.split_whitespace().collect() } else { vec![text] };
    parts.into_iter().map(|part| if sure == word { part.to_owned() } else { doubted(part) }).collect()
}

pub fn is_known(word: &str) -> bool {
    !word.contains([UNSET, UNKNOWN])
}

/// The text as CMake would have it, if that is known.
pub fn resolved(word: &str) -> Option<String> {
    let parts = word.split(UNSET).map(|part| part.split_once(END).map_or(part, |(_, rest)| rest));
    (!word.contains(UNKNOWN)).then(|| parts.collect())
}

/// Whether it comes to nothing.
pub fn is_unset(word: &str) -> bool {
    resolved(word).is_some_and(|text| text.is_empty())
}

/// For a message.
pub fn spelled(word: &str) -> String {
    word.replace(&unknown(""), "").replace([UNSET, UNKNOWN], "${").replace(END, "}")
}

/// One generator expression, for the device's language in a release build.
fn generated(expression: &str) -> String {
    let (head, rest) = expression.split_once(':').unwrap_or((expression, ""));
    let has = |wanted: &str| u8::from(rest.split(',').any(|it| it.eq_ignore_ascii_case(wanted))).to_string();
    match head {
        "1" | "BUILD_INTERFACE" => rest.to_owned(),
        "0" | "INSTALL_INTERFACE" => String::new(),
        "COMPILE_LANGUAGE" => has("ASC"),
        "CONFIG" => has("Release"),
        "NOT" if is_known(rest) => has("0"),
        "BOOL" if resolved(rest).is_some() => u8::from(!is_false(&resolved(rest).unwrap_or_default())).to_string(),
        _ if !is_known(head) => rest.split(';').map(doubted).collect::<Vec<_>>().join(";"),
        _ if rest.contains(crate::options::AUTO_SYNC) => doubted(rest),
        _ => unknown(head),
    }
}

pub fn is_false(text: &str) -> bool {
    let text = text.to_ascii_uppercase();
    ["", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND"].contains(&text.as_str()) || text.ends_with("-NOTFOUND")
}

/// Works out each `$<...>`, which may span several words.
pub fn without_generators(words: &[String]) -> Vec<String> {
    let mut text = words.join(";");
    while let Some((start, length)) = text.rfind("$<").and_then(|start| Some((start, text[start..].find('>')?))) {
        text.replace_range(start..=start + length, &generated(&text[start + 2..start + length]));
    }
    text.split(';').filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
