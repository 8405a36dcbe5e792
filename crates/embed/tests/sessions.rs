//! Sessions from Rust, whose kernels are closures.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use asctwin_embed::Embedder;
use asctwin_machine::Launch;
use asctwin_model::{Code, KernelType, Outcome};
use asctwin_session::{Session, current, make_current};
use asctwin_settings::Settings;

fn new_session() -> Arc<Session> {
    Session::new(Settings::default(), Embedder::owner()).unwrap()
}

fn launch(session: &Session, kernel: impl Fn() + Send + Sync + 'static) -> Outcome {
    session.with_device(|device, site| {
        let launch = Launch {
            kernel: "closure".to_owned(),
            kernel_type: KernelType::AivOnly,
            blocks: 1,
            auto_sync: false,
            deterministic: false,
            site,
            body: Arc::new(move |_| kernel()),
        };
        session.launch(device, launch).unwrap()
    })
}

/// Each session keeps to itself, and outlives a panic.
fn main() {
    let (first, second) = (new_session(), new_session());
    make_current(&second);
    assert_eq!(
        launch(&first, || _ = current().state::<AtomicU32>().fetch_add(1, Ordering::Relaxed)),
        Outcome::Finished
    );
    assert_eq!([&first, &second].map(|session| session.state::<AtomicU32>().load(Ordering::Relaxed)), [1, 0]);

    assert_eq!(launch(&second, || panic!("a fault of ours")), Outcome::Stopped);
    second.refuse("the disk is full");
    let findings = second.take_report().findings;
    assert!(findings.iter().all(|finding| finding.code == Code::Unsupported));
    assert!(findings[0].message.ends_with("a fault of ours") && findings[1].message == "the disk is full");
    assert!(second.take_report().findings.is_empty() && first.take_report().findings.is_empty());
    assert_eq!(launch(&second, || ()), Outcome::Finished);

    let (state, successor) =
        (Arc::downgrade(&second.state::<Mutex<String>>()), second.reset(Settings::default()).unwrap());
    drop(second);
    assert!(Arc::ptr_eq(&current(), &successor) && state.upgrade().is_none());
}
