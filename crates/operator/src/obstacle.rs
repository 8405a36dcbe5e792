//! Why a run has no verdict, where the user's code and not the tool is the cause.

#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("{function} refuses these arguments{}", after_colon(log))]
    Refused { function: &'static str, log: String },
    #[error("{function} did not return:\n{log}")]
    Crashed { function: &'static str, log: String },
    #[error("{function} did not return within {seconds} s{}", after_colon(log))]
    TimedOut { function: &'static str, seconds: f64, log: String },
    #[error("the device would find no kernel for the tiling key {key}: {reason}")]
    NoKernel { key: u64, reason: String },
    #[error("the reference failed:\n{0}")]
    BrokenReference(String),
}

fn after_colon(log: &str) -> String {
    if log.is_empty() { String::new() } else { format!(":\n{log}") }
}
