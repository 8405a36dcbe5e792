//! What `asctwin profile` shows: the timeline's results at the user's lines, with advice.

mod advice;
mod files;
mod lines;
mod page;
mod profile;
mod summary;
mod text;

use asctwin_arch::Chip;
use asctwin_check::SyncAdviser;
use asctwin_settings::ProfileSettings;
use asctwin_timeline::Timeline;

pub use files::{Error, Export, FILE_NAME, Folder, check_folder, read};
pub use lines::Lines;
pub use profile::Profile;
pub use summary::{line_costs, pipes};

/// Writes the profile's folder, and gives the text for the terminal.
pub fn publish(
    timeline: &Timeline,
    adviser: &SyncAdviser,
    chip: &Chip,
    settings: &ProfileSettings,
    export: Export,
) -> Result<String, Error> {
    // The baseline may be the very folder that is about to be written.
    let baseline = settings.baseline.as_deref().map(read).transpose()?;
    let (totals, measured) = timeline.take_results();
    let mut lines = Lines::default();
    let profile = summary::profile(chip, &totals, &measured, adviser, &mut lines);
    let mut text = text::describe(&profile, baseline.as_ref(), &mut lines.sources);
    files::write(profile, baseline.as_ref(), &measured, &mut lines, settings, export)?;
    text += &format!("wrote {}, trace.json and the CSV files\n", settings.output.join(files::PAGE).display());
    Ok(text)
}
