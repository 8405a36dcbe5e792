//! Runs every program `tests/kernels/<area>/<name>.asc` as its comments direct.

mod markers;

use std::path::{Path, PathBuf};
use std::{env, fs};

use libtest_mimic::{Failed, Trial};
use serde_json::Value;
use walkdir::WalkDir;

use self::markers::Expectation;
use crate::support::{Folder, Run, repository};

const HOSTILE_SCHEDULES: [&str; 3] = ["hostile", "hostile=1", "hostile=2"];

pub fn tests() -> Vec<Trial> {
    let mut trials = trials![every_code_has_a_pinned_report];
    for path in files_ending("asc") {
        let name = path.strip_prefix(repository("tests/kernels")).unwrap().with_extension("").display().to_string();
        for (number, wanted) in markers::variants(&String::from_utf8_lossy(&fs::read(&path).unwrap())) {
            let variant = Variant { path: path.clone(), number };
            trials.push(Trial::test(format!("{name}::{number}"), move || variant.check(&wanted?)));
        }
    }
    trials
}

fn files_ending(ending: &str) -> Vec<PathBuf> {
    let entries = WalkDir::new(repository("tests/kernels")).min_depth(2).max_depth(2).sort_by_file_name();
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == ending)).collect()
}

fn every_code_has_a_pinned_report() {
    let pinned: String = files_ending("stderr").iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    let list = Folder::new().asctwin(&["explain"]).exits_with(0).stdout;
    let codes = list.lines().skip(1).filter_map(|row| row.split(' ').next());
    let unpinned: Vec<_> = codes.filter(|code| !pinned.contains(&format!("[{code}]: "))).collect();
    assert!(unpinned.is_empty(), "no `.stderr` file holds a report of {unpinned:?}");
}

struct Variant {
    path: PathBuf,
    number: u32,
}

impl Variant {
    fn run(&self, folder: &Folder, wanted: &Expectation, flags: &[&str]) -> Run {
        let mut command = folder.asctwin_in(self.path.parent().unwrap());
        command.arg("run").arg(self.path.file_name().unwrap());
        command.args(["-I", "../cases"]).args(&wanted.flags).args(flags).arg("--json").arg(folder.path("report.json"));
        if !wanted.rejections.is_empty() {
            command.arg(format!("-DREJECTED={}", self.number));
        }
        Run::of(command.arg("--").arg(self.number.to_string()))
    }

    fn check(&self, wanted: &Expectation) -> Result<(), Failed> {
        let folder = Folder::new();
        let run = self.run(&folder, wanted, &[]);
        let complaints = if wanted.rejections.is_empty() {
            let report = fs::read(folder.path("report.json")).map_err(|_| format!("there is no report\n{run}"))?;
            self.complaints_about_run(
                &run,
                serde_json::from_slice::<Value>(&report)?["findings"].as_array().unwrap(),
                wanted,
            )
        } else {
            self.complaints_about_build(&run, &wanted.rejections)
        };
        if !complaints.is_empty() {
            return Err(format!("{}\n{run}", complaints.join("\n")).into());
        }
        self.compare_stream("stdout", &run.stdout)?;
        self.compare_stream("stderr", &run.stderr)?;
        if wanted.is_ordered() { self.check_under_hostile_schedules(&folder, wanted, &run) } else { Ok(()) }
    }

    /// The twin itself warns of a byte that differs, so the same report means the same bytes after every launch.
    fn check_under_hostile_schedules(&self, folder: &Folder, wanted: &Expectation, usual: &Run) -> Result<(), Failed> {
        let report = folder.read("report.json");
        for schedule in HOSTILE_SCHEDULES {
            let run = self.run(folder, wanted, &["--schedule", schedule]);
            if (run.status, &run.stdout, &folder.read("report.json")) != (usual.status, &usual.stdout, &report) {
                return Err(format!("it has no race finding, yet differs under `--schedule {schedule}`\n{run}").into());
            }
        }
        Ok(())
    }

    /// The line of a finding or of a related place, if it is in this program's own file.
    fn line_of(&self, place: &Value) -> Option<u64> {
        place["line"]
            .as_u64()
            .filter(|_| place["file"].as_str().map(Path::new).and_then(Path::file_name) == self.path.file_name())
    }

    fn complaints_about_run(&self, run: &Run, findings: &[Value], wanted: &Expectation) -> Vec<String> {
        let text = |place: &Value, key: &str| place[key].as_str().unwrap().to_owned();
        let title = |finding: &Value| format!("{}[{}]", text(finding, "severity"), text(finding, "code"));
        let states = |stated: &markers::StatedFinding, finding: &Value| {
            stated.title == title(finding)
                && text(finding, "message").contains(&stated.text)
                && stated.line.is_none_or(|line| self.line_of(finding) == Some(line))
        };
        let mut complaints = Vec::new();
        for stated in wanted.findings.iter().filter(|stated| !findings.iter().any(|finding| states(stated, finding))) {
            let place = stated.line.map_or("anywhere".into(), |line| format!("at line {line}"));
            complaints.push(format!("missing {place}: {} {}", stated.title, stated.text));
        }
        let is_stated = |finding: &Value| wanted.findings.iter().any(|stated| states(stated, finding));
        for finding in findings.iter().filter(|finding| !wanted.takes_any_findings && !is_stated(finding)) {
            let place = self.line_of(finding).map_or("in another file".into(), |line| format!("at line {line}"));
            complaints.push(format!("not stated {place}: {} {}", title(finding), text(finding, "message")));
        }
        for (line, label) in &wanted.related {
            let mut places = findings.iter().flat_map(|finding| finding["related"].as_array().unwrap());
            if !places.any(|place| self.line_of(place) == Some(*line) && text(place, "label").contains(label)) {
                complaints.push(format!("missing at line {line}: a related place `{label}`"));
            }
        }
        let status = wanted.status.unwrap_or(wanted.has_errors().into());
        if run.status != Some(status) {
            complaints.push(format!("wanted the status {status}"));
        }
        if wanted.is_clean && !run.stdout.lines().any(|line| line == "ok") && !self.pinned("stdout").exists() {
            complaints.push("wanted `ok`".into());
        }
        complaints
    }

    fn complaints_about_build(&self, run: &Run, rejections: &[(u64, String)]) -> Vec<String> {
        let name = self.path.file_name().unwrap().display();
        let is_reported = |(line, text): &&(u64, String)| {
            run.stderr.contains(text) && run.stderr.contains(&format!("{name}:{line}:"))
        };
        let missing = rejections.iter().filter(|rejection| !is_reported(rejection));
        let missing = missing.map(|(line, text)| format!("wanted `{text}` for line {line}"));
        missing.chain((run.status != Some(2)).then(|| "wanted the status 2".into())).collect()
    }

    fn pinned(&self, stream: &str) -> PathBuf {
        self.path.with_extension(if self.number == 0 { stream.to_owned() } else { format!("{}.{stream}", self.number) })
    }

    fn compare_stream(&self, stream: &str, actual: &str) -> Result<(), Failed> {
        let file = self.pinned(stream);
        let Ok(expected) = fs::read_to_string(&file) else { return Ok(()) };
        let actual = actual.replace(repository("").to_str().unwrap(), "");
        if env::var_os("BLESS").is_some() {
            return Ok(fs::write(file, actual)?);
        }
        if actual == expected {
            return Ok(());
        }
        Err(format!("{} differs; BLESS=1 rewrites it\n--- expected\n{expected}--- actual\n{actual}", file.display())
            .into())
    }
}
