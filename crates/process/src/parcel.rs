//! A finding on its way from a forked child, whose sites have other numbers but whose code has the same addresses.

use std::collections::BTreeSet;

use asctwin_arch::{Pipe, Space};
use asctwin_model::{Code, CoreId, Finding, Related, Severity, Site, Span, Stack, Subject, lasting};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Parcel {
    code: Code,
    severity: Severity,
    place: Place,
    related: Vec<Place>,
    help: Option<String>,
    kernel: Option<String>,
    cores: BTreeSet<CoreId>,
    count: u64,
}

#[derive(Serialize, Deserialize)]
struct Place {
    words: String,
    stack: Stack,
    subject: Option<OwnedSubject>,
}

#[derive(Serialize, Deserialize)]
struct OwnedSubject {
    api: String,
    parameter: String,
    is_element: bool,
    pipe: Pipe,
    write: bool,
    space: Space,
    span: (u64, u64),
}

impl Parcel {
    pub fn of(finding: &Finding) -> Self {
        let Finding { code, severity, message, site, subject, related, help, kernel, cores, count } = finding.clone();
        let place = Place::of(Related { site, label: message, subject });
        Self {
            code,
            severity,
            place,
            related: related.into_iter().map(Place::of).collect(),
            help,
            kernel,
            cores,
            count,
        }
    }

    pub fn into_finding(self) -> Finding {
        let Self { code, severity, place, related, help, kernel, cores, count } = self;
        let Related { site, label: message, subject } = place.into_related();
        let related = related.into_iter().map(Place::into_related).collect();
        Finding { code, severity, message, site, subject, related, help, kernel, cores, count }
    }
}

impl Place {
    fn of(Related { site, label, subject }: Related) -> Self {
        let owned = |Subject { api, parameter, is_element, pipe, write, space, span }| {
            let (api, parameter) = (api.to_owned(), parameter.to_owned());
            OwnedSubject { api, parameter, is_element, pipe, write, space, span: (span.start, span.end) }
        };
        Self { words: label, stack: site.stack(), subject: subject.map(owned) }
    }

    fn into_related(self) -> Related {
        let borrowed = |OwnedSubject { api, parameter, is_element, pipe, write, space, span: (start, end) }| Subject {
            api: lasting(&api),
            parameter: lasting(&parameter),
            is_element,
            pipe,
            write,
            space,
            span: Span { start, end },
        };
        Related { site: Site::intern(&self.stack), label: self.words, subject: self.subject.map(borrowed) }
    }
}
