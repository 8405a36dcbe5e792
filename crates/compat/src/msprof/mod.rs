//! The files of the vendor's `msprof op` and of its simulator, which every profile's folder has.

mod chrome;
mod device_csv;
mod simulator_csv;
mod words;

use std::path::Path;

use asctwin_profile::{Error, Folder, Lines, Profile};
use asctwin_settings::ProfileSettings;
use asctwin_timeline::Measured;

use self::words::VendorCore;

const BASIC_INFO: &str = "OpBasicInfo.csv";
pub(crate) const TRACE: &str = "trace.json";

/// It is an `asctwin_profile::Export`.
pub fn write(
    folder: &mut Folder,
    profile: &Profile,
    measured: &[Measured],
    lines: &mut Lines,
    settings: &ProfileSettings,
) -> Result<(), Error> {
    table(folder, BASIC_INFO, device_csv::basic_info(measured))?;
    for launch in measured {
        let kernel = launch.launch.kernel.replace(|letter: char| !letter.is_alphanumeric(), "_");
        let inside = if measured.len() == 1 { String::new() } else { format!("{kernel}/{}/", launch.ordinal - 1) };
        for (name, rows) in device_csv::tables(launch) {
            table(folder, &format!("{inside}{name}.csv"), rows)?;
        }
        for core in VendorCore::chosen(launch, settings) {
            let stem = format!("{inside}simulator/{0}/{0}", core.name());
            table(folder, &format!("{stem}_instr_exe.csv"), simulator_csv::instructions(launch, core.core, lines))?;
            table(folder, &format!("{stem}_code_exe.csv"), simulator_csv::code(launch, core.core, lines))?;
        }
    }
    folder.file(TRACE, |file| chrome::write(file, profile, measured, lines, settings))
}

/// Whether `write` can give a file this name, whatever the kernels and cores.
pub fn can_write(name: &Path) -> bool {
    let parts: Vec<_> = name.iter().map(|part| part.to_str().unwrap_or_default()).collect();
    let is_of_launch = |parts: &[&str]| match parts {
        [table] => table.strip_suffix(".csv").is_some_and(device_csv::is_table),
        ["simulator", core, table] => matches!(table.strip_prefix(core), Some("_instr_exe.csv" | "_code_exe.csv")),
        _ => false,
    };
    match &parts[..] {
        [BASIC_INFO | TRACE] => true,
        [_kernel, launch, inside @ ..] if launch.parse::<u64>().is_ok() => is_of_launch(inside),
        parts => is_of_launch(parts),
    }
}

fn table(folder: &mut Folder, name: &str, rows: impl IntoIterator<Item = Vec<String>>) -> Result<(), Error> {
    folder.file(name, |file| {
        let mut table = csv::Writer::from_writer(file);
        rows.into_iter().try_for_each(|row| table.write_record(row))?;
        table.flush()
    })
}

fn header(names: &str) -> Vec<String> {
    names.split(',').map(str::to_owned).collect()
}

/// A spreadsheet would run a cell that starts as a formula does.
pub(crate) fn as_text(cell: &str) -> String {
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{cell}") } else { cell.to_owned() }
}
