//! A series for each object that is not healthy, up to a limit.

use std::{cmp::Reverse, collections::BTreeMap};

use prometheus_client::{
    metrics::{family::Family, gauge::Gauge},
    registry::Registry,
};

use crate::{
    api::{ObjectId, text},
    status::{Assessment, Verdict},
};

/// A reason is a controller's text, and Prometheus may be set to refuse a scrape with a long label.
const LONGEST_REASON: usize = 128;

pub struct UnhealthyObjects {
    series: Family<[(&'static str, String); 6], Gauge>,
    omitted: Gauge,
    limit: usize,
    objects: BTreeMap<ObjectId, Status>,
    has_changed: bool,
}

#[derive(Clone, PartialEq)]
struct Status {
    verdict: Verdict,
    /// The worst among the copies that are OutOfSync.
    own_verdict: Option<Verdict>,
    reason: String,
}

impl UnhealthyObjects {
    pub fn new(registry: &mut Registry, limit: usize) -> Self {
        let (series, omitted) = (Family::default(), Gauge::default());
        registry.register(
            "unhealthy_object",
            "A hub object that is Failing or Unknown",
            series.clone(),
        );
        registry.register(
            "unhealthy_objects_omitted",
            "Unhealthy objects that have no series because of --max-object-series",
            omitted.clone(),
        );
        Self {
            series,
            omitted,
            limit,
            objects: BTreeMap::new(),
            has_changed: false,
        }
    }

    /// Takes an object's new verdict, or with `None` its deletion.
    pub fn judged(&mut self, id: &ObjectId, assessment: Option<&Assessment>) {
        let unhealthy = assessment.filter(|it| it.verdict != Verdict::Healthy);
        let new = unhealthy.map(Status::of);
        self.has_changed |= self.objects.remove(id) != new;
        self.objects.extend(new.map(|new| (id.clone(), new)));
    }

    /// Failures come first, and then the order is by name, so that every replica exports the same.
    pub fn publish(&mut self) {
        if !std::mem::take(&mut self.has_changed) {
            return;
        }
        let mut objects: Vec<(&ObjectId, &Status)> = self.objects.iter().collect();
        objects.sort_by_key(|(_, it)| Reverse(it.own_verdict.max(Some(it.verdict))));
        self.omitted
            .set(objects.len().saturating_sub(self.limit) as i64);
        self.series.clear();
        for (id, status) in objects.into_iter().take(self.limit) {
            let own_verdict = status.own_verdict.map(|it| it.to_string());
            let labels = [
                ("kind", id.kind.to_string()),
                ("namespace", id.key.namespace.clone()),
                ("name", id.key.name.clone()),
                ("verdict", status.verdict.to_string()),
                ("own_verdict", own_verdict.unwrap_or_default()),
                ("reason", status.reason.clone()),
            ];
            self.series.get_or_create(&labels).set(1);
        }
    }
}

impl Status {
    fn of(assessment: &Assessment) -> Self {
        let reason = text::printable(
            assessment
                .cause()
                .map_or("", |member| &member.judgement.reason),
        );
        let own = assessment
            .members
            .iter()
            .filter_map(|it| assessment.own_verdict(it));
        Self {
            verdict: assessment.verdict,
            own_verdict: own.map(|own| own.verdict).max(),
            reason: text::shorten(&reason, LONGEST_REASON).into(),
        }
    }
}
